//! Cutting one large vector into parts with the limit lines.
//!
//! The steps N2, N1, k2 and k1 are taken in that order. A range is tiled by runs of light steps,
//! and by single heavy steps that are cut along the next; so a pair of limits is set only when
//! the one before it allows one value. The range comes from a window around the whole region,
//! so the parts miss nothing, whatever the weights say.

use std::ops::RangeInclusive;

use super::layout::TOO_LARGE;
use super::plan::Slice;
use super::work::Work;
use crate::{Element, Limits, Modulus, StepRange, Vector};

/// The points at which the weight of a long row is sampled.
const ROW_SAMPLES: usize = 64;

/// Limits, each with the number of units that it should fill.
type Parts<'a> = Box<dyn Iterator<Item = (Limits, f64)> + Send + 'a>;

/// A vector, with the steps that have been fixed so far.
#[derive(Clone, Copy)]
pub(super) struct Knife<'a> {
    slice: &'a Slice,
    modulus: Modulus,
    vector: Vector,
    /// The work in the whole vector.
    work: Work,
    ranges: [Option<StepRange>; 4],
    /// How many of the ranges hold one step.
    depth: usize,
}

impl<'a> Knife<'a> {
    pub fn new(slice: &'a Slice, modulus: Modulus, vector: Vector, work: Work) -> Self {
        Self {
            slice,
            modulus,
            vector,
            work,
            ranges: [None; 4],
            depth: 0,
        }
    }

    /// Cuts what is left, which fills this many units, into parts of about one.
    pub fn cut(self, units: f64) -> Parts<'a> {
        let (first, mut weights) = self.weights();
        let total: f64 = weights.iter().sum();
        if total <= 0.0 {
            return Box::new(std::iter::once((self.limits(), units)));
        }
        weights
            .iter_mut()
            .for_each(|weight| *weight *= units / total);
        let mut start = first;
        Box::new(runs(&weights).into_iter().flat_map(move |(steps, units)| {
            let mut part = self;
            part.ranges[self.depth] = Some((start, start + steps - 1));
            part.depth += 1;
            start += steps;
            if steps == 1 && units > TOO_LARGE && part.depth < 4 {
                part.cut(units)
            } else {
                Box::new(std::iter::once((part.limits(), units)))
            }
        }))
    }

    fn limits(&self) -> Limits {
        let [n2, n1, k2, k1] = self.ranges;
        Limits { n2, n1, k2, k1 }
    }

    /// The first value of the next step, and the weights of all its values.
    fn weights(&self) -> (i64, Vec<f64>) {
        let (ball, modulus) = (&self.slice.ball, self.modulus);
        let [along, across] = modulus.basis();
        let (window, origin) = match self.depth {
            0 | 1 => (ball.a5_window(), self.vector[4]),
            _ => (ball.a2_window(), self.vector[1]),
        };
        let list = |steps: RangeInclusive<i64>, weight: &dyn Fn(i64) -> f64| {
            (*steps.start(), steps.map(weight).collect())
        };
        if self.depth.is_multiple_of(2) {
            list(window.rows(modulus, origin), &|row| {
                let origin = origin + across * row;
                let steps = window.row(modulus, origin);
                let stride = steps.clone().count() / ROW_SAMPLES + 1;
                let samples = steps.skip(stride / 2).step_by(stride);
                samples
                    .map(|step| self.weight(origin + along * step) * stride as f64)
                    .sum()
            })
        } else {
            let (row, _) = self.ranges[self.depth - 1].expect("the row has been fixed");
            let origin = origin + across * row;
            list(window.row(modulus, origin), &|step| {
                self.weight(origin + along * step)
            })
        }
    }

    /// The weight of a value of the coefficient that is being cut.
    fn weight(&self, z: Element) -> f64 {
        let Slice { ball, shape, .. } = self.slice;
        let [tuples, polynomials] = match self.depth {
            0 | 1 if z != Element::ZERO => shape.weights_of_a5(ball.scaled_a5(z)),
            2 | 3 if ball.holds_a2(z) => [1.0, shape.weight_of_p2(ball.scaled_p2(z))],
            _ => [0.0; 2],
        };
        let work = Work {
            tuples: self.work.tuples * tuples,
            polynomials: self.work.polynomials * polynomials,
            ..Work::default()
        };
        work.seconds()
    }
}

/// Tiles the steps with runs, as (length, weight): heavy steps alone, the others in runs of
/// equal weight near 1.
fn runs(weights: &[f64]) -> Vec<(i64, f64)> {
    let mut runs = Vec::new();
    for stretch in weights.chunk_by(|&a, &b| a.max(b) <= TOO_LARGE) {
        let total: f64 = stretch.iter().sum();
        let count = total.round().max(1.0);
        let (mut before, mut current) = (0.0, None);
        for &weight in stretch {
            // A step joins the run in which its middle falls.
            let middle = (before + weight / 2.0) / total.max(f64::MIN_POSITIVE);
            let run = Some((middle * count).min(count - 1.0) as u64);
            match runs.last_mut() {
                Some((steps, sum)) if run == current || weight == 0.0 && current.is_some() => {
                    *steps += 1;
                    *sum += weight;
                }
                _ => {
                    runs.push((1, weight));
                    current = run;
                }
            }
            before += weight;
        }
    }
    runs
}

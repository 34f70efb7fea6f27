//! From a base field and a set of primes to units that hold a generator of every field.
//!
//! A *target* is an exponent of the relative discriminant at each prime of K above S. A plan is a
//! function of its arguments alone, and is the same on every machine.

mod cost;
mod estimate;
pub(super) mod local;
pub(super) mod parts;
mod selmer;
pub(super) mod slices;

use std::collections::BTreeMap;
use std::sync::Arc;

use rug::Integer;
use rug::ops::Pow;

pub use cost::CANDIDATES_A_SECOND;
pub use estimate::Estimate;

use super::bounds::martinet;
use super::limits::{self, OutOfReach};
use super::slice::Slice;
use super::unit::{SliceText, Unit};
use crate::QuadraticField;
use crate::generation::Outline;
use crate::generation::ideal::Prime;
use crate::generation::structure::Structure;
use slices::Slicer;

/// The time of a part on one core, unless units are shorter than eight of these.
const PART_SECONDS: f64 = 0.25;

/// A unit takes no further slice once its slices have so many numbers, which bounds its memory.
const UNIT_NUMBERS: usize = 100_000;

/// The search over one base field.
#[derive(Debug)]
pub struct Plan {
    field: QuadraticField,
    primes: Vec<u32>,
    /// The primes of K above S.
    pub(super) above: Vec<Prime>,
    /// For each of them, the ways to ramify, by exponent.
    structures: Vec<BTreeMap<u32, Vec<Structure>>>,
    /// The largest norm D of a relative discriminant that is wanted.
    largest_norm: u128,
}

impl Plan {
    /// For the fields unramified outside `primes`, with |disc| at most `max_disc` if that is given.
    /// The primes are in rising order, and include those that ramify in K.
    pub fn new(
        field: QuadraticField,
        primes: &[u32],
        max_disc: Option<&Integer>,
    ) -> Result<Self, OutOfReach> {
        limits::check_field(field, primes)?;
        let above: Vec<_> = primes
            .iter()
            .flat_map(|&p| Prime::above(field, p))
            .collect();
        let structures: Vec<_> = above.iter().map(|prime| prime.place.structures()).collect();
        let power = |(prime, all): (&Prime, &BTreeMap<u32, _>)| {
            Integer::from(prime.place.norm).pow(all.keys().max().unwrap_or(&0))
        };
        let mut largest: Integer = above.iter().zip(&structures).map(power).product();
        if let Some(wanted) = largest_norm(&field.discriminant().into(), max_disc) {
            largest = largest.min(wanted);
        }
        limits::check_bound(martinet(field.discriminant() as f64, largest.to_f64()))?;
        Ok(Self {
            field,
            primes: primes.to_vec(),
            above,
            structures,
            largest_norm: largest.to_u128().expect("the bound keeps D under 2⁹³"),
        })
    }

    /// The order of magnitude of the search over a base field of any size, found at once.
    pub fn outline(outline: &Outline, max_disc: Option<&Integer>) -> Estimate {
        estimate::outlined(outline, max_disc)
    }

    /// The figures of [`Self::units`], found without cutting slices into parts.
    pub fn estimate(&self, unit_seconds: f64) -> Estimate {
        let (mut sum, mut all_numbers) = (Estimate::default(), 0.0);
        for (text, size) in self.slices(unit_seconds) {
            let parts = (size.seconds / part_seconds(unit_seconds)).round().max(1.0);
            let numbers = numbers(&text) as f64;
            all_numbers += numbers;
            sum = sum
                + Estimate {
                    units: 0.0,
                    parts,
                    candidates: size.candidates,
                    seconds: size.seconds,
                    bytes: parts * estimate::PART_BYTES
                        + 4.0 * numbers * (1.0 + size.seconds / unit_seconds),
                };
        }
        sum.units = (sum.seconds / unit_seconds + all_numbers / UNIT_NUMBERS as f64).ceil();
        // Each unit has three files, which take whole blocks.
        sum.bytes += sum.units * 8192.0;
        sum
    }

    /// The units, each estimated at about `unit_seconds` on one core, or less.
    pub fn units(&self, unit_seconds: f64) -> impl Iterator<Item = Unit> + Send {
        let parts_of = move |(mut text, size): (SliceText, _)| {
            let slice = Slice::new(self.field, &self.primes, &text);
            let parts = parts::parts(slice, size, part_seconds(unit_seconds));
            let (mut from, text) = (std::mem::take(&mut text.from), Arc::new(text));
            parts.map(move |part| {
                (
                    text.clone(),
                    std::mem::replace(&mut from, part.2.clone()),
                    part,
                )
            })
        };
        let mut parts = self.slices(unit_seconds).flat_map(parts_of).peekable();
        std::iter::from_fn(move || {
            let (mut slices, mut seconds, mut all_numbers) = (Vec::<SliceText>::new(), 0.0, 0);
            while let Some((text, from, part)) = parts.next_if(|(_, from, _)| {
                slices.is_empty()
                    || seconds < unit_seconds && (all_numbers < UNIT_NUMBERS || !from.is_empty())
            }) {
                if slices.is_empty() || from.is_empty() {
                    all_numbers += numbers(&text);
                    slices.push(SliceText {
                        from,
                        ..(*text).clone()
                    });
                }
                seconds += f64::from(part.0) / 1e6;
                slices.last_mut()?.parts.push(part);
            }
            (!slices.is_empty()).then(|| Unit {
                field: self.field,
                primes: self.primes.clone(),
                slices,
            })
        })
    }

    fn slices(&self, unit_seconds: f64) -> impl Iterator<Item = (SliceText, cost::Size)> + Send {
        let mut slicer = Slicer::new(self, part_seconds(unit_seconds));
        self.targets()
            .flat_map(move |exponents| slicer.slices(&exponents))
    }

    /// The targets whose D is wanted, void or not, in lexicographic order.
    pub(super) fn targets(&self) -> impl Iterator<Item = Vec<u32>> + Send {
        let next = |last: &Vec<u32>| {
            let mut exponents = last.clone();
            for i in (0..exponents.len()).rev() {
                if let Some((&higher, _)) = self.structures[i].range(exponents[i] + 1..).next() {
                    exponents[i] = higher;
                    if self.norm(&exponents) <= self.largest_norm {
                        return Some(exponents);
                    }
                }
                exponents[i] = 0;
            }
            None
        };
        std::iter::successors(
            (self.largest_norm > 0).then(|| vec![0; self.above.len()]),
            next,
        )
    }

    /// D, or the largest `u128` if it is larger.
    fn norm(&self, exponents: &[u32]) -> u128 {
        let power = |(prime, &d): (&Prime, &u32)| u128::from(prime.place.norm).saturating_pow(d);
        self.above
            .iter()
            .zip(exponents)
            .map(power)
            .fold(1, u128::saturating_mul)
    }
}

/// The largest D with D·|dK|⁵ ≤ `max_disc`.
fn largest_norm(field_discriminant: &Integer, max_disc: Option<&Integer>) -> Option<Integer> {
    max_disc.map(|most| most / field_discriminant.clone().abs().pow(5))
}

fn part_seconds(unit_seconds: f64) -> f64 {
    (unit_seconds / 8.0).clamp(1e-4, PART_SECONDS)
}

/// About how many short numbers the text of a slice is worth, without its parts.
fn numbers(text: &SliceText) -> usize {
    60 + 3 * text.characters.len()
        + text
            .congruences
            .iter()
            .map(|at| at.classes.len())
            .sum::<usize>()
}

//! A unit, ready to be searched by many threads.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::centring::{generator, shifted};
use super::outcome::Span;
use super::slice::Slice;
use super::unit::{Key, Unit};
use crate::audit::splitting;
use crate::{Decic, Element, FieldTests, Quintic, Verdict, plain};

/// The parts of a unit, numbered from 0 through all its slices. A clone shares them.
#[derive(Clone)]
pub struct Region(Arc<Shared>);

struct Shared {
    unit: Unit,
    tests: OnceLock<FieldTests>,
    slices: Vec<Entry>,
    /// The microseconds and the candidates before each part, and after the last.
    sums: Vec<(u64, f64)>,
}

struct Entry {
    first_part: usize,
    cuts: Vec<Key>,
    /// Prepared when it is first searched.
    slice: OnceLock<Slice>,
}

impl Region {
    /// The region of a unit.
    pub fn new(unit: Unit) -> Self {
        let (mut sums, mut slices) = (vec![(0, 0.0)], Vec::new());
        for text in &unit.slices {
            slices.push(Entry {
                first_part: sums.len() - 1,
                cuts: text.cuts(),
                slice: OnceLock::new(),
            });
            for part in &text.parts {
                let (time, candidates) = sums[sums.len() - 1];
                sums.push((time + u64::from(part.0), candidates + part.1 as f64));
            }
        }
        Self(Arc::new(Shared {
            unit,
            tests: OnceLock::new(),
            slices,
            sums,
        }))
    }

    /// The unit.
    pub fn unit(&self) -> &Unit {
        &self.0.unit
    }

    /// The number of parts.
    pub fn part_count(&self) -> usize {
        self.0.sums.len() - 1
    }

    /// The estimated time of some parts on one core.
    pub fn microseconds(&self, parts: Range<usize>) -> u64 {
        self.0.sums[parts.end].0 - self.0.sums[parts.start].0
    }

    /// The estimated number of quintics of some parts that lie in the region.
    pub fn candidates(&self, parts: Range<usize>) -> f64 {
        self.0.sums[parts.end].1 - self.0.sums[parts.start].1
    }

    /// Some parts, slice by slice.
    pub fn spans(&self, parts: Range<usize>) -> impl Iterator<Item = Span<'_>> {
        let Shared {
            unit,
            tests,
            slices,
            ..
        } = &*self.0;
        let first = slices.partition_point(|entry| entry.first_part <= parts.start) - 1;
        (slices.iter().zip(&unit.slices).skip(first)).map_while(move |(entry, text)| {
            let start = parts.start.saturating_sub(entry.first_part);
            let end = parts
                .end
                .saturating_sub(entry.first_part)
                .min(text.parts.len());
            (start < end).then(|| Span {
                slice: entry
                    .slice
                    .get_or_init(|| Slice::new(unit.field, &unit.primes, text)),
                cuts: &entry.cuts[start..=end],
                tests: tests.get_or_init(|| FieldTests::new(unit.field, &unit.primes)),
            })
        })
    }

    /// Whether the quintic is a witness of some part.
    pub fn has_witness(&self, g: &Quintic) -> bool {
        (self.0.slices.iter().zip(&self.unit().slices))
            .filter(|(_, text)| text.a1() == g.0[0])
            .flat_map(|(entry, text)| {
                self.spans(entry.first_part..entry.first_part + text.parts.len())
            })
            .any(|span| span.admits(g) && span.slice.passes_sieve(g) && span.slice.accepts(g))
    }

    /// Checks by the plain field tests that a decic gives a field unramified outside S, and that it
    /// stands for a witness of the unit. The error says which is false.
    pub fn confirm(&self, decic: &Decic) -> Result<(), String> {
        let Unit { field, primes, .. } = self.unit();
        if decic.0[0] != 1 {
            return Err("it is not monic".into());
        }
        match plain::judge(decic, primes) {
            Verdict::Reducible => return Err("it is reducible".into()),
            Verdict::Ramified => return Err("a prime outside the set ramifies in its field".into()),
            Verdict::Unramified => {}
        }
        let stands_for_witness = |h: &Quintic| {
            let is_small =
                h.0.iter()
                    .all(|a| a.u.unsigned_abs().max(a.v.unsigned_abs()) < 1 << 30);
            let origins = || [*h, shifted(*field, h, Element::new(0, -1))];
            is_small
                && field.length_squared(h.0[0]) < 1 << 16
                && origins()
                    .iter()
                    .any(|g| generator(*field, g) == *h && self.has_witness(g))
        };
        let quintics = splitting::quintics(decic, &plain::discriminant(decic), *field);
        if quintics.iter().any(stands_for_witness) {
            Ok(())
        } else {
            Err("it is the decic of no witness of the unit".into())
        }
    }
}

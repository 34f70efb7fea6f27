//! Searches a GetDecics unit. A batch is a range of positions.

use getdecics_cpu::getdecics::{Reference, Sieve};
use martinet::getdecics::{Backend, Batch, Counts, Position, Region, Report};
use martinet::{Control, Decic, Element, Stage, Verdict};
use serde::{Deserialize, Serialize};

use super::GetDecics;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::getdecics::GpuBackend;
use crate::method::{
    BackendKind, BackendOptions, Batches, Cut, Done, Findings, Pending, Searching, known_units,
};

/// The versions of a checkpoint that lies between two pairs (a5, a2), and inside one.
const BETWEEN_PAIRS: u32 = 1;
const INSIDE_PAIR: u32 = 3;

/// What a stretch of a unit holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct Found {
    /// The first position not yet searched.
    pub next: Position,
    /// The first a3 not yet searched, if the pair at that position has been begun.
    pub next_a3: Option<Element>,
    pub counts: Counts,
    /// In search order.
    pub decics: Vec<Decic>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    vector: u64,
    a5: [i64; 2],
    a2: [i64; 2],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    a3: Option<[i64; 2]>,
    counts: [u64; 4],
    decics: Vec<[i64; 11]>,
}

/// The four counters, in the order of the tests.
pub(super) fn counters(counts: Counts) -> [u64; 4] {
    [counts.inspected, counts.square_discriminant, counts.irreducible, counts.unramified]
}

impl From<Found> for Saved {
    fn from(Found { next, next_a3, counts, decics }: Found) -> Self {
        let pair = |element: Element| [element.u, element.v];
        let (a5, a2, a3) = (pair(next.a5), pair(next.a2), next_a3.map(pair));
        let decics = decics.iter().map(|decic| decic.0).collect();
        Self { vector: next.vector, a5, a2, a3, counts: counters(counts), decics }
    }
}

impl From<Saved> for Found {
    fn from(Saved { vector, a5, a2, a3, counts, decics }: Saved) -> Self {
        let [inspected, square_discriminant, irreducible, unramified] = counts;
        let element = |[u, v]: [i64; 2]| Element::new(u, v);
        Self {
            next: Position { vector, a5: element(a5), a2: element(a2) },
            next_a3: a3.map(element),
            counts: Counts { inspected, square_discriminant, irreducible, unramified },
            decics: decics.into_iter().map(Decic).collect(),
        }
    }
}

impl Default for Found {
    fn default() -> Self {
        Self { next: Position::START, next_a3: None, counts: Counts::default(), decics: Vec::new() }
    }
}

impl Findings for Found {
    fn append(&mut self, next: Self) {
        (self.next, self.next_a3) = (next.next, next.next_a3);
        self.counts += next.counts;
        self.decics.extend(next.decics);
    }

    fn decics_since(&self, cursor: &mut usize) -> Vec<Decic> {
        self.decics[std::mem::replace(cursor, self.decics.len())..].to_vec()
    }
}

impl Searching for GetDecics {
    type Found = Found;
    type Batch = Batch;
    type Backend = dyn Backend + Send;

    const KNOWN_UNITS: &[[&str; 3]] = known_units!("imaginary", "real", "split");

    fn backend(
        options: &BackendOptions,
        gpu: Option<Gpu>,
        threads: usize,
    ) -> Result<Box<Self::Backend>> {
        let BackendOptions { backend, no_sieve, simd, .. } = *options;
        Ok(match gpu {
            Some(gpu) => Box::new(GpuBackend::new(gpu, threads, no_sieve, options.capacity())?),
            None if backend == BackendKind::Reference => Box::new(Reference),
            None => Box::new(Sieve::new(simd.unwrap_or_default(), no_sieve)),
        })
    }

    fn batch_cost(backend: &Self::Backend) -> f64 {
        backend.batch_cost()
    }

    fn batches(region: &Region, found: &Found) -> Batches<Self> {
        let (mut batches, end) = (region.finer_batches(found.next, found.next_a3), region.end());
        let cut =
            move |batch: Batch| Cut { cost: batch.cost(), is_last: batch.end() >= end, batch };
        Box::new(move |_, cost| batches.next(cost).map(cut))
    }

    /// A back end applies the first field test, and the other two follow here.
    fn start<'a>(
        backend: &'a Self::Backend,
        batch: Batch,
        control: &'a Control,
    ) -> Result<Pending<'a, Self>> {
        let pending = backend.start(&batch, control)?;
        Ok(Box::new(move || {
            let result = pending()?;
            Stage::FieldTests.enter();
            let mut found =
                Found { next: batch.end(), next_a3: batch.end_a3(), ..Found::default() };
            found.counts.inspected = result.inspected;
            for quintic in &result.passed {
                control.check()?;
                let verdict = backend.judge(batch.region(), quintic);
                found.counts.square_discriminant += 1;
                found.counts.irreducible += u64::from(verdict != Verdict::Reducible);
                if verdict == Verdict::Unramified {
                    found.counts.unramified += 1;
                    found.decics.push(quintic.decic(batch.region().unit().field));
                }
            }
            Ok(found)
        }))
    }

    fn done(region: &Region, found: &Found) -> Done {
        Done {
            share: region.fraction_within(found.next, found.next_a3),
            polynomials: found.counts.inspected as f64,
            words: format!("{} polynomials", found.counts.inspected),
        }
    }

    fn report(_: &Region, Found { decics, counts, .. }: Found, seconds: u64) -> Report {
        Report { decics, counts, seconds }
    }

    fn version(found: &Found) -> u32 {
        found.next_a3.map_or(BETWEEN_PAIRS, |_| INSIDE_PAIR)
    }

    fn fault(_: &Region, Found { counts, decics, .. }: &Found, _: bool) -> Option<&'static str> {
        let agree =
            counters(*counts).iter().rev().is_sorted() && counts.unramified == decics.len() as u64;
        (!agree).then_some("its counters disagree")
    }
}

//! The tuned search: rows, a bit sieve, and an exact test of the few survivors.

mod discriminant;
mod points;
mod rows;
mod tables;

use std::cell::RefCell;

use anyhow::Result;
use martinet::{
    Backend, Bands, Batch, Control, Element, Family, Harvest, Pending, Quintic, Stage, Stopped,
};

use self::points::PointSieve;
use self::rows::{Segments, bits};
use self::tables::RowSieve;
use crate::simd::{Floats, InstructionSet, Vectorised};

/// Tables cost about as much as testing this many points one at a time.
const POINTS_FOR_TABLES: u64 = 16;

/// The tuned CPU back end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sieve {
    instructions: InstructionSet,
    audit: bool,
}

impl Sieve {
    /// A sieve in these instructions. With `audit` it drops nothing, and every polynomial goes
    /// through the exact test.
    pub fn new(instructions: InstructionSet, audit: bool) -> Self {
        Self {
            instructions,
            audit,
        }
    }

    /// Searches a batch on this thread.
    pub fn search(&self, batch: &Batch, control: &Control) -> Result<Harvest, Stopped> {
        thread_local! {
            static SEGMENTS: RefCell<Segments> = RefCell::new(Segments::new());
        }
        SEGMENTS.with_borrow_mut(|segments| {
            self.instructions.run(Work {
                batch,
                control,
                segments,
                audit: self.audit,
            })
        })
    }
}

impl Backend for Sieve {
    fn describe(&self) -> String {
        format!("cpu ({})", self.instructions)
    }

    fn batch_cost(&self) -> f64 {
        if self.audit { 5e4 } else { 1e7 }
    }

    fn start<'a>(&'a self, batch: &Batch, control: &'a Control) -> Result<Pending<'a>> {
        let batch = batch.clone();
        Ok(Box::new(move || Ok(self.search(&batch, control)?)))
    }
}

struct Work<'a> {
    batch: &'a Batch,
    control: &'a Control,
    segments: &'a mut Segments,
    audit: bool,
}

impl Vectorised for Work<'_> {
    type Output = Result<Harvest, Stopped>;

    #[inline(always)]
    fn run<F: Floats>(self) -> Self::Output {
        let Work {
            batch,
            control,
            segments,
            audit,
        } = self;
        let region = batch.region();
        let (field, lattice) = (region.unit().field, region.lattice());
        let mut sifter = Sifter::<F> {
            batch,
            rows: RowSieve::new(&region.sieve_primes().rows, lattice),
            points: PointSieve::new(&region.sieve_primes().points),
            audit,
            tabulated: false,
            inspected: 0,
            passed: Vec::new(),
        };
        let (mut bands, mut a3_values) = (Bands::default(), Vec::new());
        (segments.len, segments.points) = (0, 0);
        Stage::Bounds.enter();
        for family in batch.families() {
            Stage::Rows.enter();
            family.list_a3(field, lattice, &mut a3_values);
            for &a3 in &a3_values {
                if !bands.describe(field, lattice, &family, a3) {
                    continue;
                }
                let admits = |column, row| {
                    family
                        .thresholds
                        .admits_a4(field, &quintic(batch, &family, a3, column, row))
                };
                sifter.tabulated = false;
                let mut row = bands.rows[0];
                while row <= bands.rows[1] {
                    rows::solve::<F>(&bands, family.origin, row, segments, &admits);
                    row += F::LANES as i32;
                    if row > bands.rows[1] || segments.len > Segments::FULL {
                        sifter.drain(&family, a3, segments, control)?;
                    }
                }
            }
            Stage::Bounds.enter();
        }
        Ok(Harvest::sorted(sifter.inspected, sifter.passed))
    }
}

#[inline]
fn quintic(batch: &Batch, family: &Family, a3: Element, column: i32, row: i32) -> Quintic {
    let a4 = batch
        .region()
        .lattice()
        .point(family.a4_origin, column.into(), row.into());
    Quintic([family.a1, family.a2, a3, a4, family.a5])
}

/// Takes segments through both stages of the sieve and the exact test.
struct Sifter<'a, F> {
    batch: &'a Batch,
    rows: RowSieve<'a, F>,
    points: PointSieve<'a, F>,
    audit: bool,
    /// Whether the tables are those of the current tuple.
    tabulated: bool,
    inspected: u64,
    passed: Vec<(u64, Quintic)>,
}

impl<F: Floats> Sifter<'_, F> {
    #[inline(always)]
    fn drain(
        &mut self,
        family: &Family,
        a3: Element,
        segments: &mut Segments,
        control: &Control,
    ) -> Result<(), Stopped> {
        control.check()?;
        self.inspected += segments.points;
        let by_table = !self.audit && self.rows.is_useful() && segments.points >= POINTS_FOR_TABLES;
        if by_table && !self.tabulated {
            Stage::Tables.enter();
            self.rows.tabulate(family, a3);
            self.tabulated = true;
        }
        Stage::Sieve.enter();
        if by_table {
            self.rows.sift(segments);
        }
        for at in 0..segments.len {
            for bit in bits(segments.masks[at]) {
                let (column, row) = (
                    segments.columns[at] as i32 + bit as i32,
                    segments.rows[at] as i32,
                );
                let quintic = quintic(self.batch, family, a3, column, row);
                if self.audit || self.points.may_pass(family, a3, quintic.0[3]) {
                    Stage::ExactTest.enter();
                    control.check()?;
                    if self
                        .batch
                        .region()
                        .field_tests()
                        .has_square_discriminant(&quintic)
                    {
                        self.passed.push((family.vector, quintic));
                    }
                    Stage::Sieve.enter();
                }
            }
        }
        (segments.len, segments.points) = (0, 0);
        Stage::Rows.enter();
        Ok(())
    }
}

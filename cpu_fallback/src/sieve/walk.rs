//! Takes families through the stages of the sieve.
//!
//! Each stage runs over some dozens of tuples before the next begins. The code of all stages
//! together overflows a first-level cache, the more so when two threads share a core.

use martinet::{Bands, Control, Element, Family, Quintic, Region, Stage, Stopped};

use super::points::PointSieve;
use super::segments::{Run, Segments, bits};
use super::siblings::{Window, are_siblings};
use super::tables::RowSieve;
use super::{Census, rows};
use crate::simd::{Floats, Vectorised};

/// With fewer points than this, testing them one at a time costs less than any tables.
const POINTS_FOR_TABLES: u64 = 10;

/// The counts, and the quintics that pass with their vectors.
pub type Outcome = Result<(Census, Vec<(u64, Quintic)>), Stopped>;

pub struct Work<'a> {
    pub region: &'a Region,
    pub families: &'a mut dyn Iterator<Item = Family>,
    pub control: &'a Control,
    pub segments: Segments,
    pub audit: bool,
    /// Whether to put every point through the row primes, and through nothing else.
    pub census_only: bool,
}

impl Vectorised for Work<'_> {
    type Output = Outcome;

    #[inline(always)]
    fn run<F: Floats>(self) -> Outcome {
        let (field, lattice) = (self.region.unit().field, self.region.lattice());
        let primes = self.region.sieve_primes();
        let mut walk = Walk::<F> {
            work: self,
            rows: RowSieve::new(&primes.rows, lattice),
            points: PointSieve::new(&primes.points),
            tuple: 0,
            pieces: Vec::new(),
            census: Census::default(),
            passed: Vec::new(),
        };
        let (mut bands, mut a3_values) = (Bands::default(), Vec::new());
        let mut window = Window::default();
        Stage::Bounds.enter();
        while window.refill(walk.work.families) {
            Stage::Rows.enter();
            for siblings in window.sorted().chunk_by(|a, b| are_siblings(a, b)) {
                walk.work.control.check()?;
                siblings[0].list_a3(field, lattice, &mut a3_values);
                for &a3 in &a3_values {
                    // Tuples without points reach no later check.
                    walk.work.control.check()?;
                    walk.list_tuple(siblings, a3, &mut bands)?;
                }
            }
            Stage::Bounds.enter();
        }
        walk.drain()?;
        Stage::Bounds.enter();
        Ok((walk.census, walk.passed))
    }
}

/// The points of a tuple in one class of a4, or some rows of them if they are many.
struct Piece {
    /// The number of the tuple, which siblings share.
    tuple: u64,
    /// The quintic that steps count from.
    origin: Quintic,
    vector: u64,
    run: Run,
}

/// Work under way.
struct Walk<'a, F: Floats> {
    work: Work<'a>,
    rows: RowSieve<'a, F>,
    points: PointSieve<'a, F>,
    /// How many tuples have been begun.
    tuple: u64,
    /// The owners of the segments, in their order.
    pieces: Vec<Piece>,
    census: Census,
    passed: Vec<(u64, Quintic)>,
}

impl<F: Floats> Walk<'_, F> {
    /// Lists the points of one tuple, in each class of a4.
    #[inline(always)]
    fn list_tuple(
        &mut self,
        siblings: &[&Family],
        a3: Element,
        bands: &mut Bands,
    ) -> Result<(), Stopped> {
        let (field, lattice) = (self.work.region.unit().field, self.work.region.lattice());
        self.tuple += 1;
        let mut described = false;
        for family in siblings {
            let has_box = if described {
                bands.move_origin(family.origin)
            } else {
                bands.describe(field, lattice, family, a3)
            };
            if has_box {
                described = true;
                self.list_rows(family, a3, bands)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn list_rows(&mut self, family: &Family, a3: Element, bands: &Bands) -> Result<(), Stopped> {
        let (field, lattice) = (self.work.region.unit().field, self.work.region.lattice());
        let admits = |column, row| {
            family
                .thresholds
                .admits_a4(field, &family.quintic(lattice, a3, column, row))
        };
        let mut row = bands.rows[0];
        while row <= bands.rows[1] {
            let segments = &mut self.work.segments;
            rows::solve::<F>(bands, family.origin, row, segments, &admits);
            row += F::LANES as i32;
            if (row > bands.rows[1] || segments.run_is_long())
                && let Some(run) = segments.end_run::<F>()
            {
                self.census.inspected += run.points;
                self.pieces.push(Piece {
                    tuple: self.tuple,
                    origin: family.quintic(lattice, a3, 0, 0),
                    vector: family.vector,
                    run,
                });
                if segments.is_long() {
                    self.drain()?;
                }
            }
        }
        Ok(())
    }

    /// Takes the pieces through both stages of the sieve and the exact test.
    #[inline(always)]
    fn drain(&mut self) -> Result<(), Stopped> {
        self.work.control.check()?;
        if !self.work.audit && self.rows.is_useful() {
            self.sift_rows();
        }
        Stage::Sieve.enter();
        let (mut piece, len) = (0, self.work.segments.len());
        for start in (0..len).step_by(32) {
            for offset in bits(self.work.segments.occupied::<F>(start)) {
                let at = start + offset as usize;
                while at >= self.pieces[piece].run.segments.end {
                    piece += 1;
                }
                self.test_points(piece, at)?;
            }
        }
        self.work.segments.clear();
        self.pieces.clear();
        Stage::Rows.enter();
        Ok(())
    }

    #[inline(always)]
    fn sift_rows(&mut self) {
        for pieces in self.pieces.chunk_by(|a, b| a.tuple == b.tuple) {
            // A census is compared with a card's, which uses every prime.
            let points = if self.work.census_only {
                u64::MAX
            } else {
                pieces.iter().map(|piece| piece.run.points).sum()
            };
            if points >= POINTS_FOR_TABLES {
                Stage::Tables.enter();
                self.rows.tabulate(&pieces[0].origin, points);
                Stage::Sieve.enter();
                for Piece { origin, run, .. } in pieces {
                    self.rows.move_origin(origin.0[3]);
                    self.rows
                        .sift(&mut self.work.segments, run.segments.clone());
                }
            }
        }
    }

    /// Takes what is left of one segment through the point sieve and the exact test.
    #[inline(always)]
    fn test_points(&mut self, piece: usize, at: usize) -> Result<(), Stopped> {
        let (work, piece) = (&self.work, &self.pieces[piece]);
        let (region, segments) = (work.region, &work.segments);
        let (first, row) = (segments.columns[at] as i32, segments.rows[at] as i32);
        for bit in bits(segments.masks[at]) {
            self.census.left_by_rows += 1;
            let (mut quintic, column) = (piece.origin, first + bit as i32);
            let a4 = &mut quintic.0[3];
            *a4 = region.lattice().point(*a4, column.into(), row.into());
            if !work.census_only && (work.audit || self.points.may_pass(piece.tuple, &quintic)) {
                Stage::ExactTest.enter();
                work.control.check()?;
                if region.field_tests().has_square_discriminant(&quintic) {
                    self.passed.push((piece.vector, quintic));
                }
                Stage::Sieve.enter();
            }
        }
        Ok(())
    }
}

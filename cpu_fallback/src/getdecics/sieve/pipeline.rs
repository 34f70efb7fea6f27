//! Takes families through the stages of the sieve.
//!
//! Each stage runs over some dozens of tuples before the next begins. The code of all stages
//! together overflows a first-level cache, the more so when two threads share a core.

use martinet::getdecics::{Bands, Family, Region};
use martinet::{Control, Element, Quintic, Stage, Stopped};

use super::points::PointSieve;
use super::rows;
use super::segments::{SegmentGroup, Segments};
use super::tables::RowSieve;
use crate::bits::bits;
use crate::simd::{Floats, Vectorised};

/// With fewer points than this, testing them one at a time costs less than any tables.
const POINTS_FOR_TABLES: u64 = 10;

/// How many consecutive families are compared by [`tuples_key`]. Those that share their tuples come
/// from vectors that lie close together.
pub const BUFFER_LENGTH: usize = 256;

/// Within a region, this decides all of a family but `vector`, `a4_origin` and `origin`. The
/// families of one vector are already in this order.
///
/// Families that differ only in the class of a4 have the same tuples, with the same bands and the
/// same tables. In a sparse unit, where a tuple has few points of any one class, these are most of
/// the work.
#[inline(always)]
pub fn tuples_key(family: &Family) -> impl Ord + use<> {
    ([family.a1, family.a5, family.a2, family.a3_corner], family.a3_box)
}

/// How many quintics there are before and after the first stage of the sieve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageCounts {
    /// The quintics in the region.
    pub inspected: u64,
    /// Those that the row primes do not rule out.
    pub left_by_rows: u64,
}

/// The counts, and the quintics that pass with their vectors.
pub type Sieved = Result<(StageCounts, Vec<(u64, Quintic)>), Stopped>;

/// The search of some families of a region.
pub struct FamilySearch<'a> {
    pub region: &'a Region,
    pub families: &'a mut dyn Iterator<Item = Family>,
    pub control: &'a Control,
    pub segments: Segments,
    pub audit: bool,
    /// Whether to put every point through the row primes, and through nothing else.
    pub counts_only: bool,
}

impl Vectorised for FamilySearch<'_> {
    type Output = Sieved;

    #[inline(always)]
    fn run<F: Floats>(self) -> Sieved {
        let (field, lattice) = (self.region.unit().field, self.region.lattice());
        let primes = self.region.sieve_primes();
        let mut pipeline = Pipeline::<F> {
            search: self,
            rows: RowSieve::new(&primes.rows, lattice),
            points: PointSieve::new(&primes.points),
            tuple: 0,
            owners: Vec::new(),
            counts: StageCounts::default(),
            passed: Vec::new(),
        };
        let (mut bands, mut a3_values, mut buffer) = (Bands::default(), Vec::new(), Vec::new());
        loop {
            Stage::Bounds.enter();
            buffer.clear();
            buffer.extend(pipeline.search.families.take(BUFFER_LENGTH));
            if buffer.is_empty() {
                break;
            }
            Stage::Rows.enter();
            let mut sorted: Vec<&Family> = buffer.iter().collect();
            sorted.sort_by_key(|family| tuples_key(family));
            for families in sorted.chunk_by(|a, b| tuples_key(a) == tuples_key(b)) {
                pipeline.search.control.check()?;
                families[0].list_a3(field, lattice, &mut a3_values);
                for &a3 in &a3_values {
                    // Tuples without points reach no later check.
                    pipeline.search.control.check()?;
                    pipeline.list_tuple(families, a3, &mut bands)?;
                }
            }
        }
        pipeline.drain()?;
        Stage::Bounds.enter();
        Ok((pipeline.counts, pipeline.passed))
    }
}

/// The points of a tuple in one class of a4, or some rows of them if they are many.
struct TupleSegments {
    /// The number of the tuple, which several families may share.
    tuple: u64,
    /// The quintic that steps count from.
    origin: Quintic,
    vector: u64,
    group: SegmentGroup,
}

/// A search under way.
struct Pipeline<'a, F: Floats> {
    search: FamilySearch<'a>,
    rows: RowSieve<'a, F>,
    points: PointSieve<'a, F>,
    /// How many tuples have been begun.
    tuple: u64,
    /// The owners of the segments, in their order.
    owners: Vec<TupleSegments>,
    counts: StageCounts,
    passed: Vec<(u64, Quintic)>,
}

impl<F: Floats> Pipeline<'_, F> {
    /// Lists the points of one tuple, in each class of a4.
    #[inline(always)]
    fn list_tuple(
        &mut self,
        families: &[&Family],
        a3: Element,
        bands: &mut Bands,
    ) -> Result<(), Stopped> {
        let (field, lattice) = (self.search.region.unit().field, self.search.region.lattice());
        self.tuple += 1;
        let mut described = false;
        for family in families {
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
        let (field, lattice) = (self.search.region.unit().field, self.search.region.lattice());
        let admits = |column, row| {
            family.thresholds.admits_a4(field, &family.quintic(lattice, a3, column, row))
        };
        let mut row = bands.rows[0];
        while row <= bands.rows[1] {
            let segments = &mut self.search.segments;
            rows::solve::<F>(bands, family.origin, row, segments, &admits);
            row += F::LANES as i32;
            if (row > bands.rows[1] || segments.group_is_long())
                && let Some(group) = segments.end_group::<F>()
            {
                self.counts.inspected += group.points;
                self.owners.push(TupleSegments {
                    tuple: self.tuple,
                    origin: family.quintic(lattice, a3, 0, 0),
                    vector: family.vector,
                    group,
                });
                if segments.is_long() {
                    self.drain()?;
                }
            }
        }
        Ok(())
    }

    /// Takes the segments that are listed through both stages of the sieve and the exact test.
    #[inline(always)]
    fn drain(&mut self) -> Result<(), Stopped> {
        self.search.control.check()?;
        if !self.search.audit && self.rows.is_useful() {
            self.sift_rows();
        }
        Stage::Sieve.enter();
        let (mut owner, len) = (0, self.search.segments.len());
        for start in (0..len).step_by(32) {
            for offset in bits(self.search.segments.occupied::<F>(start)) {
                let at = start + offset as usize;
                while at >= self.owners[owner].group.segments.end {
                    owner += 1;
                }
                self.test_points(owner, at)?;
            }
        }
        self.search.segments.clear();
        self.owners.clear();
        Stage::Rows.enter();
        Ok(())
    }

    #[inline(always)]
    fn sift_rows(&mut self) {
        for owners in self.owners.chunk_by(|a, b| a.tuple == b.tuple) {
            // These counts are compared with those of a card, which uses every prime.
            let points = if self.search.counts_only {
                u64::MAX
            } else {
                owners.iter().map(|owner| owner.group.points).sum()
            };
            if points >= POINTS_FOR_TABLES {
                Stage::Tables.enter();
                self.rows.tabulate(&owners[0].origin, points);
                Stage::Sieve.enter();
                for TupleSegments { origin, group, .. } in owners {
                    self.rows.move_origin(origin.0[3]);
                    self.rows.sift(&mut self.search.segments, group.segments.clone());
                }
            }
        }
    }

    /// Takes what is left of one segment through the point sieve and the exact test.
    #[inline(always)]
    fn test_points(&mut self, owner: usize, at: usize) -> Result<(), Stopped> {
        let (search, owner) = (&self.search, &self.owners[owner]);
        let (region, segments) = (search.region, &search.segments);
        let (first, row) = (segments.columns[at] as i32, segments.rows[at] as i32);
        for bit in bits(segments.masks[at]) {
            self.counts.left_by_rows += 1;
            let (mut quintic, column) = (owner.origin, first + bit as i32);
            let a4 = &mut quintic.0[3];
            *a4 = region.lattice().point(*a4, column.into(), row.into());
            if !search.counts_only && (search.audit || self.points.may_pass(owner.tuple, &quintic))
            {
                Stage::ExactTest.enter();
                search.control.check()?;
                if region.field_tests().has_square_discriminant(&quintic) {
                    self.passed.push((owner.vector, quintic));
                }
                Stage::Sieve.enter();
            }
        }
        Ok(())
    }
}

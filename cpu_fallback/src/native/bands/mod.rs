//! The fast search of a band: each point of the cover that the resultant bound leaves takes the
//! index test.
//!
//! Proofs: "The index test" and "The signature" in docs/proofs.md.

mod norms;
mod resultant;
mod trials;

use martinet::native::bands::{Band, Digests, Quartic, Quartics};
use martinet::native::{Family, Slice, Span, widen};
use martinet::{Control, Quintic, Stage, Stopped};

use self::norms::add_norms;
use self::resultant::ResultantTest;
use self::trials::{Sort, Trials};
use super::cover::choice::ChosenCover;
use super::cover::polygons::{Cover, NO_POLYGON, Sides, Weight, plane_nanoseconds};
use super::sieve::plane_box::PlaneBox;
use super::sieve::planes::moved;
use crate::native::columns::{Choice, Columns};
use crate::simd::{Floats, InstructionSet, Vectorised, Words};

/// About the nanoseconds that a closer cover saves for each point, as the resultant bound drops most.
const POINT: f32 = 2.0;

/// So many points are tested or put in buckets at a time, and so many wait for their trials.
const WAITING: usize = 512;
const POINTS: usize = 1 << 16;

/// The quintics of a cover of the parts that [may be witnesses](Band::may_be_witness).
pub(super) fn survivors(
    span: &Span,
    band: &Band,
    instructions: InstructionSet,
    control: &Control,
) -> Result<Vec<Quintic>, Stopped> {
    let (slice, trials) = (span.slice, Trials::new(&band.test));
    let cover = ChosenCover::new(&slice.geometry, instructions);
    let resultant = ResultantTest::new(&slice.geometry, band.real_embeddings() == 2);
    let (points, planes, passed, survivors) = Default::default();
    let mut search = BandSearch {
        slice,
        band,
        instructions,
        cover,
        trials,
        resultant,
        points,
        planes,
        passed,
        survivors,
    };
    span.each_family(|family| {
        instructions.run(FamilySearch { search: &mut search, family, control })
    })?;
    search.finish_planes();
    Ok(search.survivors)
}

struct BandSearch<'a> {
    slice: &'a Slice,
    band: &'a Band,
    instructions: InstructionSet,
    cover: ChosenCover,
    trials: Option<Trials<'a>>,
    resultant: ResultantTest,
    /// The values of a5, less the anchor's, that this test has left since the trials were last finished. A *point* is a place in this list.
    points: Columns<u32, 2>,
    planes: Vec<Plane>,
    /// Each point that has passed the index test, with each D that it may have.
    passed: Vec<(u32, u64)>,
    survivors: Vec<Quintic>,
}

/// The plane of the points from `start` on.
#[derive(Clone, Copy)]
struct Plane {
    start: usize,
    /// Its a2 … a4, and the anchor's a5.
    origin: [[i32; 2]; 4],
    quartic: Quartic,
}

impl BandSearch<'_> {
    /// What holds the values of e on a plane, if any can have the real roots that are wanted.
    #[inline(always)]
    fn polygon<F: Floats>(&self, family: &Family, a4: [i32; 2]) -> Option<Sides> {
        let slice = self.slice;
        match self.band.real_embeddings() {
            2 => {
                let [x, x_radius] = slice.e_range_of_real_roots(family, a4, 0)?;
                let ([y, y_radius], mut polygon) =
                    (slice.e_range_of_real_roots(family, a4, 1)?, NO_POLYGON);
                self.cover.directions.widen(&mut polygon, [x, y], [x_radius, y_radius]);
                return Some(polygon);
            }
            1 => _ = (0..2).find_map(|i| slice.e_range_of_real_roots(family, a4, i))?,
            _ => {}
        }
        self.cover.polygon::<F>(moved(family.scaled[2], &self.slice.geometry.d_by_a4, a4))
    }

    /// Takes the points of the last plane, which has the digests.
    #[inline(always)]
    fn search_points<F: Floats>(&mut self, digests: &Digests, largest: u128) {
        let (band, Plane { start, quartic, .. }) = (self.band, self.planes[self.planes.len() - 1]);
        self.points.choose::<F>(start, start, &WithoutRoot(&digests[..band.roots.digested]));
        let is_plain = band.takes_every_sign() && !band.square_norm && largest < Trials::LIMIT;
        let (plane, points) = ((self.slice.field, &quartic), (&self.points, start));
        let is_done = match self.trials.as_mut().filter(|_| is_plain) {
            Some(trials) => add_norms::<F>(plane, points, largest as u64, &mut trials.waiting),
            None => false,
        };
        if !is_done {
            self.search_singly(largest);
        }
        if let Some(trials) = self.trials.as_mut().filter(|it| it.waiting.count >= WAITING) {
            self.instructions.run(Sort { trials, empties: false });
        }
    }

    /// The same for any band and plane, one point at a time.
    #[inline(never)]
    fn search_singly(&mut self, largest: u128) {
        let (band, Plane { start, quartic, .. }) = (self.band, self.planes[self.planes.len() - 1]);
        let [us, vs] = self.points.columns.each_ref().map(|own| &own[start..self.points.count]);
        for (point, (&u, &v)) in (start as u32..).zip(us.iter().zip(vs)) {
            match (band.norm(quartic.at(widen([u as i32, v as i32])), largest), &mut self.trials) {
                (Some(norm @ ..Trials::LIMIT), Some(trials)) => trials.add(norm as u64, point),
                (Some(norm), _) => self
                    .passed
                    .extend(band.test.quotients(norm).into_iter().map(|own| (point, own))),
                (None, _) => {}
            }
        }
    }

    /// Makes the trials that still wait, and keeps the points that may be witnesses.
    #[inline(never)]
    fn finish_planes(&mut self) {
        if let Some(trials) = &mut self.trials {
            self.instructions.run(Sort { trials, empties: true });
            self.passed.append(&mut trials.passed);
        }
        for (point, own) in self.passed.drain(..) {
            let point = point as usize;
            let plane = &self.planes[self.planes.partition_point(|it| it.start <= point) - 1];
            let change = widen(self.points.columns.each_ref().map(|it| it[point] as i32));
            let [a2, a3, a4, a5] = plane.origin.map(widen);
            let g = Quintic([self.slice.a1, a2, a3, a4, a5 + change]);
            if self.band.may_be_witness(&g, own, &plane.quartic, change) {
                self.survivors.push(g);
            }
        }
        self.planes.clear();
        self.points.count = 0;
    }
}

/// The points at which none of these digests of a plane becomes 0.
struct WithoutRoot<'a>(&'a [u32]);

impl Choice<2> for WithoutRoot<'_> {
    #[inline(always)]
    fn lanes<W: Words>(&self, &[u, v]: &[W; 2]) -> u32 {
        // The digest of the change in a5, with 0 moved to the greatest `i32`.
        let top = W::splat(i32::MAX as u32);
        let (own, mut greatest) = (u + (v << 16) + top, W::splat(0));
        for &digest in self.0 {
            greatest = greatest.max(own + W::splat(digest));
        }
        !(greatest - top).zero_lanes()
    }
}

struct FamilySearch<'a, 'b> {
    search: &'b mut BandSearch<'a>,
    family: &'b Family,
    control: &'b Control,
}

impl Vectorised for FamilySearch<'_, '_> {
    type Output = Result<(), Stopped>;

    #[inline(always)]
    fn run<F: Floats>(self) -> Self::Output {
        let Self { search, family, control } = self;
        control.check()?;
        Stage::Bounds.enter();
        let (slice, real_embeddings) = (search.slice, search.band.real_embeddings());
        let geometry = &slice.geometry;
        let points = 0.8 * family.e_radii[0] * family.e_radii[1] * geometry.a5_density;
        let weight = if real_embeddings > 0 { 0.1 } else { 1.0 } * POINT * points
            / plane_nanoseconds(points);
        let d_ranges =
            if real_embeddings > 0 { slice.d_ranges_of_real_roots(family) } else { [None; 2] };
        let rectangle = match d_ranges {
            [Some(first), Some(second)] if real_embeddings == 2 => [first, second],
            _ if (d_ranges.iter().flatten().count() as u32) < real_embeddings => return Ok(()),
            _ if search.cover.take::<F>(family, Weight { classes: weight, laid_out: 0.0 }) => {
                search.cover.rectangle()
            }
            _ => return Ok(()),
        };
        Stage::Sieve.enter();
        let quartics = Quartics::new(slice.field, slice.a1, &family.centred);
        search.resultant.take_family(family);
        let (largest, digests) =
            (search.band.largest_in(family), search.band.roots.of_family(family));
        for a4 in slice.a4_values(family, [0; 2], rectangle) {
            let Some(polygon) = search.polygon::<F>(family, a4) else {
                continue;
            };
            control.check()?;
            let sides =
                search.cover.measure_from(moved(family.scaled[3], &geometry.e_by_a4, a4), polygon);
            let plane = PlaneBox::around::<F>(geometry, a4, &sides);
            search.resultant.take_plane(family, a4);
            for top in (0..plane.size[1]).step_by(F::LANES) {
                let (start, listed) =
                    (search.points.count, search.resultant.list_rows::<F>(&plane, top));
                if listed < WAITING && top + (F::LANES as i32) < plane.size[1] {
                    continue;
                }
                search.resultant.test::<F>(&mut search.points);
                if search.points.count > start {
                    let [a2, a3, [u, v], a5] = family.anchor;
                    let (origin, quartic) =
                        ([a2, a3, [u + a4[0], v + a4[1]], a5], quartics.plane(widen(a4)));
                    search.planes.push(Plane { start, origin, quartic });
                    search.search_points::<F>(&search.band.roots.moved(&digests, 2, a4), largest);
                }
                if search.points.count >= POINTS {
                    search.finish_planes();
                }
            }
        }
        Ok(())
    }
}

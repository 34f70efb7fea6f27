//! The fast search of a band: each point of the cover that the resultant bound leaves takes the
//! index test.
//!
//! Proofs: "The index test" and "The signature" in docs/proofs.md.

mod resultant;
mod trials;

use martinet::native::bands::{Band, Quartic, Quartics, norm_and_negatives};
use martinet::native::{Family, SLABS, Slice, Span};
use martinet::{Control, Element, Quintic, Stage, Stopped};

use self::resultant::{Points, ResultantTest};
use self::trials::{Sort, Trials};
use super::cover::choice::ChosenCover;
use super::cover::polygons::{Cover, NO_POLYGON, Sides, plane_nanoseconds};
use super::sieve::plane_box::PlaneBox;
use super::sieve::planes::moved;

use crate::simd::{Floats, InstructionSet, Vectorised};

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
    /// What that test has left since the trials were last finished. A *point* is a place in this list.
    points: Points<u32>,
    planes: Vec<Plane>,
    /// Each point that has passed the index test, with each D that it may have.
    passed: Vec<(u32, u64)>,
    survivors: Vec<Quintic>,
}

/// The plane of the points from `start` on.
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

    /// Takes the points of the last plane that the resultant bound has left, from this one on.
    #[inline(never)]
    fn search_points(&mut self, start: usize, largest: u128) {
        let (band, quartic) = (self.band, self.planes[self.planes.len() - 1].quartic);
        let (field, signs, [us, vs]) = (self.slice.field, band.signs(), &self.points.coordinates);
        let points = (start as u32..).zip(us[start..self.points.count].iter().zip(&vs[start..]));
        let mut least_left = 1;
        if let Some(trials) = self.trials.as_mut().filter(|_| !band.square_norm) {
            let (room, mut kept, mut all) = (trials.room(self.points.count - start), 0, 0);
            let most = largest.min(Trials::LIMIT - 1) as u64;
            for (point, (&u, &v)) in points.clone() {
                let (norm, negatives) =
                    norm_and_negatives(field, quartic.at(element([u as i32, v as i32])));
                // A branch here would be guessed wrongly too often.
                room[kept] = (norm as u64, point);
                kept += usize::from(
                    (norm.wrapping_sub(1) < u128::from(most)) & (signs >> negatives & 1 == 1),
                );
                all |= norm;
            }
            (trials.count, least_left) = (trials.count + kept, Trials::LIMIT);
            if trials.count >= WAITING {
                self.instructions.run(Sort { trials, empties: false });
            }
            if all.min(largest) < Trials::LIMIT {
                return;
            }
        }
        for (point, (&u, &v)) in points {
            let norm = band.norm(quartic.at(element([u as i32, v as i32])), largest);
            if let Some(norm) = norm.filter(|&norm| norm >= least_left) {
                self.passed.extend(band.test.quotients(norm).into_iter().map(|own| (point, own)));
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
            let change = element(self.points.coordinates.each_ref().map(|it| it[point] as i32));
            let [a2, a3, a4, a5] = plane.origin.map(element);
            let g = Quintic([self.slice.a1, a2, a3, a4, a5 + change]);
            if self.band.may_be_witness(&g, own, &plane.quartic, change) {
                self.survivors.push(g);
            }
        }
        self.planes.clear();
        self.points.count = 0;
    }
}

fn element([u, v]: [i32; 2]) -> Element {
    Element::new(u.into(), v.into())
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
            _ if search.cover.take::<F>(family, weight) => search.cover.rectangle(),
            _ => return Ok(()),
        };
        Stage::Sieve.enter();
        let quartics = Quartics::new(slice.field, slice.a1, &family.centred);
        search.resultant.take_family(family);
        let largest = search.band.largest_in(family);
        for a4 in slice.a4_values(family, [0; 2], rectangle) {
            let Some(mut sides) = search.polygon::<F>(family, a4) else {
                continue;
            };
            control.check()?;
            let (e, [by_x, by_y]) =
                (moved(family.scaled[3], &geometry.e_by_a4, a4), &search.cover.directions.0);
            for k in 0..2 * SLABS {
                sides[k] += geometry.slab_margins[k % SLABS] - (by_x[k] * e[0] + by_y[k] * e[1]);
            }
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
                        ([a2, a3, [u + a4[0], v + a4[1]], a5], quartics.plane(element(a4)));
                    search.planes.push(Plane { start, origin, quartic });
                    search.search_points(start, largest);
                }
                if search.points.count >= POINTS {
                    search.finish_planes();
                }
            }
        }
        Ok(())
    }
}

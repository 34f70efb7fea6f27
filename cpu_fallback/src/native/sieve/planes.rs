//! Walks a family: its classes, the values of a4 in its cover, and the planes of each.
//!
//! Proof: "From a cover to lattice points" in docs/proofs.md.

use martinet::native::{Family, Ideal, Lift, MAX_CONGRUENCES, SLABS, Slice};
use martinet::{Control, Quintic, Stage, Stopped};

use super::blocks::BlockSieve;
use super::last_stage::LastStage;
use super::plane_box::{PlaneBox, ends};
use super::points::PointSieve;
use super::wheel::WheelSieve;
use crate::bits::bits;
use crate::native::cover::choice::ChosenCover;
use crate::native::cover::polygons::{Cover, Sides, plane_nanoseconds};
use crate::simd::{Floats, InstructionSet, Vectorised};

/// The most points along each side of a box. The tests of this crate make it small, so that a plane
/// that the reference can search has several boxes.
const BOX_SIDE: i32 = if cfg!(test) { 20 } else { 4096 };

/// For one δ at a time, a sheet goes by single points if the boxes of its planes hold at most so many.
const FEW_POINTS: f32 = 80.0;

/// The first stage takes all δ together, or one at a time.
enum FirstStage<'a> {
    Together(Box<BlockSieve<'a>>),
    Apart(Box<WheelSieve<'a>>),
}

impl<'a> FirstStage<'a> {
    fn last_stage(&mut self) -> &mut LastStage<'a> {
        match self {
            Self::Together(blocks) => &mut blocks.last_stage,
            Self::Apart(wheel) => &mut wheel.last_stage,
        }
    }
}

/// The classes of a family at one prime that share their a4.
#[derive(Clone, Copy, Default)]
struct Group<'a> {
    lifts: &'a [Lift],
    /// For each, a bit for each δ that it fits.
    fits: &'a [u32],
    /// The union of these.
    any: u32,
}

/// An element of a coset of a5, and a bit for each δ that it fits.
type Coset = ([i32; 2], u32);

/// What the families of a slice share.
pub(super) struct Workspace<'a> {
    slice: &'a Slice,
    cover: ChosenCover,
    first_stage: FirstStage<'a>,
    points: PointSieve,
    /// For each prime, the family's classes.
    by_a4: [Vec<Group<'a>>; MAX_CONGRUENCES],
    /// The cosets of a5 that go with one class of a4, those that the wheel leaves of them on a
    /// sheet, and room for a third list.
    before_wheel: Vec<Coset>,
    cosets: Vec<Coset>,
    spare: Vec<Coset>,
}

impl<'a> Workspace<'a> {
    pub fn new(slice: &'a Slice, instructions: InstructionSet) -> Self {
        Self {
            slice,
            cover: ChosenCover::new(&slice.geometry, instructions),
            first_stage: match slice.separates {
                false => FirstStage::Together(BlockSieve::new(slice).into()),
                true => FirstStage::Apart(WheelSieve::new(slice).into()),
            },
            points: PointSieve::new(slice),
            by_a4: Default::default(),
            before_wheel: Vec::new(),
            cosets: Vec::new(),
            spare: Vec::new(),
        }
    }

    pub fn into_survivors(mut self) -> Vec<Quintic> {
        std::mem::take(&mut self.first_stage.last_stage().survivors)
    }

    /// The number of classes that would take as long as the family's, if all δ were taken together.
    #[inline(always)]
    fn weight(&self, family: &Family, ranges: &[[u32; 2]]) -> f32 {
        let slice = self.slice;
        if !slice.separates {
            return ranges.iter().map(|[start, end]| (end - start) as f32).product();
        }
        let (mut by_delta, mut a4_classes) = ([1.0; 32], 1.0);
        for range in ranges.iter().map(|&[start, end]| start as usize..end as usize) {
            let mut counts = [0; 32];
            for &fits in &slice.fits[range.clone()] {
                bits(fits).for_each(|j| counts[j as usize % 32] += 1);
            }
            (0..32).for_each(|j| by_delta[j] *= counts[j] as f32);
            a4_classes *= slice.lifts()[range].chunk_by(|x, y| x.a4 == y.a4).count() as f32;
        }
        let wheel = slice.wheel.iter().flatten().map(|ideal| Ideal::passing(ideal.p) as f32);
        let planes = by_delta[..slice.square_classes].iter().sum::<f32>() * wheel.product::<f32>();
        // About the points of a plane in a close cover.
        let points = 0.8 * family.e_radii[0] * family.e_radii[1] * slice.geometry.a5_density;
        let side = points.sqrt();
        let blocks = (side / 32.0 + 1.0) * (side / 8.0 + 1.0);
        let blocks = if slice.negative.is_some() { 0.3 * blocks + 0.5 } else { blocks };
        let by_blocks = 8.0 * blocks * planes + 300.0 * planes.min(a4_classes);
        (by_blocks / plane_nanoseconds(points)).min(planes)
    }

    /// Lists the cosets of a5 on a sheet that fit one of some δ.
    #[inline(always)]
    fn list_cosets(&mut self, family: &Family, a4: [i32; 2], chosen: &[Group], deltas: u32) {
        let (slice, cosets) = (self.slice, &mut self.cosets);
        let mut extend = |cosets: &mut Vec<_>, lifts: &[Lift], fits: &[u32]| {
            let longer = &mut self.spare;
            longer.clear();
            for (lift, fits) in lifts.iter().zip(fits) {
                let each = cosets.iter().map(|&(sum, own): &Coset| (add(sum, lift.a5), own & fits));
                longer.extend(each.filter(|&(_, fits)| fits != 0));
            }
            std::mem::swap(cosets, longer);
        };
        if self.before_wheel.is_empty() {
            self.before_wheel.push(([0; 2], deltas));
            for (group, _) in chosen.iter().zip(&slice.wheel).filter(|(_, it)| it.is_none()) {
                extend(&mut self.before_wheel, group.lifts, group.fits);
            }
        }
        cosets.clone_from(&self.before_wheel);
        for (group, ideal) in chosen.iter().zip(&slice.wheel) {
            if let Some(ideal) = ideal {
                extend(cosets, group.lifts, &slice.wheel_fits(ideal, family, a4, group.lifts));
            }
        }
    }

    /// Searches the planes whose class at each prime is in the chosen group.
    #[inline(always)]
    fn search_classes<F: Floats>(
        &mut self,
        family: &Family,
        chosen: &[Group],
        control: &Control,
    ) -> Result<(), Stopped> {
        let geometry = &self.slice.geometry;
        let all = u32::MAX >> (32 - self.slice.square_classes);
        let deltas = chosen.iter().fold(all, |deltas, group| deltas & group.any);
        if deltas == 0 {
            return Ok(());
        }
        let a4_lift = chosen.iter().fold([0; 2], |sum, group| add(sum, group.lifts[0].a4));
        let has_wheel = self.slice.wheel.iter().any(Option::is_some);
        let mut is_taken = false;
        self.before_wheel.clear();
        for a4 in self.slice.a4_values(family, a4_lift, self.cover.rectangle()) {
            let d = moved(family.scaled[2], &geometry.d_by_a4, a4);
            let polygon = match &mut self.first_stage {
                FirstStage::Apart(wheel) if geometry.is_real == 1 => {
                    self.cover.staircase::<F>(d, &mut wheel.staircase.steps)
                }
                _ => self.cover.polygon::<F>(d),
            };
            let Some(polygon) = polygon else {
                continue;
            };
            if self.before_wheel.is_empty() || has_wheel {
                self.list_cosets(family, a4, chosen, deltas);
                is_taken = false;
            }
            let e = moved(family.scaled[3], &geometry.e_by_a4, a4);
            if self.sieve_planes::<F>(family, a4, e, &polygon, control)? {
                continue;
            } else if let FirstStage::Apart(wheel) = &mut self.first_stage {
                if !std::mem::replace(&mut is_taken, true) {
                    wheel.take_cosets(&self.cosets);
                }
                wheel.sieve::<F>(family, a4, e, &polygon, &self.cover.directions, control)?;
            }
        }
        Ok(())
    }

    /// Sieves the planes of a sheet one by one. Returns false if they are rather for the wheel, which
    /// may then find some survivors a second time.
    #[inline(always)]
    fn sieve_planes<F: Floats>(
        &mut self,
        family: &Family,
        a4: [i32; 2],
        e: [f32; 2],
        polygon: &Sides,
        control: &Control,
    ) -> Result<bool, Stopped> {
        let (geometry, [columns, rows]) =
            (&self.slice.geometry, [0, SLABS / 2].map(|k| polygon[k] + polygon[SLABS + k]));
        let points = (columns * rows + 4.0) * self.cosets.len() as f32;
        if self.slice.separates && (columns.max(rows) > 7.9 || points > FEW_POINTS) {
            return Ok(false);
        }
        for &(a5, fits) in &self.cosets {
            let e = moved(e, &geometry.e_by_a5, a5);
            let (mut sides, [by_x, by_y]) = (*polygon, &self.cover.directions.0);
            for k in 0..2 * SLABS {
                sides[k] += geometry.slab_margins[k % SLABS] - (by_x[k] * e[0] + by_y[k] * e[1]);
            }
            let [columns, rows] = ends::<F>(&sides);
            let mut y = rows[0];
            while y < rows[1] {
                let mut x = columns[0];
                while x < columns[1] {
                    control.check()?;
                    let size = [columns[1] - x, rows[1] - y].map(|rest| rest.min(BOX_SIDE));
                    let plane_box = &PlaneBox::new(geometry, a4, a5, &sides, [x, y], size);
                    let last_stage = self.first_stage.last_stage();
                    if !self.points.sieve::<F>(last_stage, family, plane_box, fits) {
                        match &mut self.first_stage {
                            FirstStage::Together(blocks) => {
                                blocks.sieve::<F>(family, plane_box, fits)
                            }
                            FirstStage::Apart(_) => return Ok(false),
                        }
                    }
                    x += BOX_SIDE;
                }
                y += BOX_SIDE;
            }
        }
        Ok(true)
    }
}

/// The search of one family.
pub(super) struct FamilySearch<'a, 'b> {
    pub workspace: &'b mut Workspace<'a>,
    pub family: &'b Family,
    pub control: &'b Control,
}

impl Vectorised for FamilySearch<'_, '_> {
    type Output = Result<(), Stopped>;

    #[inline(always)]
    fn run<F: Floats>(self) -> Self::Output {
        let Self { workspace, family, control } = self;
        control.check()?;
        let slice = workspace.slice;
        let ranges = &family.congruence_classes[..slice.geometry.primes as usize];
        Stage::Bounds.enter();
        let classes = workspace.weight(family, ranges);
        if classes == 0.0 || !workspace.cover.take::<F>(family, classes) {
            return Ok(());
        }
        Stage::Sieve.enter();
        workspace.first_stage.last_stage().forget_family();
        for (by_a4, &[start, end]) in workspace.by_a4.iter_mut().zip(ranges) {
            let mut rest = &slice.fits[start as usize..];
            by_a4.clear();
            for lifts in slice.lifts()[start as usize..end as usize].chunk_by(|x, y| x.a4 == y.a4) {
                let fits = rest.split_off(..lifts.len()).expect("one for each lift");
                by_a4.push(Group { lifts, fits, any: fits.iter().fold(0, |any, own| any | own) });
            }
        }
        let mut digits = [0; MAX_CONGRUENCES];
        loop {
            control.check()?;
            let mut chosen = [Group::default(); MAX_CONGRUENCES];
            for i in 0..ranges.len() {
                chosen[i] = workspace.by_a4[i][digits[i]];
            }
            workspace.search_classes::<F>(family, &chosen[..ranges.len()], control)?;
            let Some(i) = (0..ranges.len()).find(|&i| digits[i] + 1 < workspace.by_a4[i].len())
            else {
                return Ok(());
            };
            digits[..i].fill(0);
            digits[i] += 1;
        }
    }
}

#[inline(always)]
fn add(x: [i32; 2], y: [i32; 2]) -> [i32; 2] {
    [x[0] + y[0], x[1] + y[1]]
}

#[inline(always)]
pub(in crate::native) fn moved(
    point: [f32; 2],
    [by_u, by_v]: &[[f32; 2]; 2],
    [u, v]: [i32; 2],
) -> [f32; 2] {
    [0, 1].map(|i| point[i] + (u as f32 * by_u[i] + v as f32 * by_v[i]))
}

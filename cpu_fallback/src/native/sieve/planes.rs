//! Walks a family: its classes, the values of a4 in its cover, and the planes of each.
//!
//! Proof: "From a cover to lattice points" in docs/proofs.md.

use martinet::native::{Family, Ideal, Lift, MAX_CONGRUENCES, Slice};
use martinet::{Control, Quintic, Stage, Stopped};

use super::boxes::BoxSieve;
use super::last_stage::LastStage;
use super::layouts::Layouts;
use super::spokes::Spokes;
use super::tables::IDEALS;
use super::wheel::WheelSieve;
use crate::bits::bits;
use crate::native::cover::choice::ChosenCover;
use crate::native::cover::polygons::{Cover, Weight, plane_nanoseconds};
use crate::simd::{Floats, InstructionSet, Vectorised};

/// So many values of a4 are listed at a time.
const SHEETS: usize = 16;

/// The first stage takes all δ together, or one at a time.
enum FirstStage<'a> {
    Together(Box<BoxSieve<'a>>),
    Apart(Box<WheelSieve<'a>>),
}

impl<'a> FirstStage<'a> {
    fn last_stage(&mut self) -> &mut LastStage<'a> {
        match self {
            Self::Together(boxes) => &mut boxes.blocks.last_stage,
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
pub(super) type Coset = ([i32; 2], u32);

/// What the families of a slice share.
pub(super) struct Workspace<'a> {
    slice: &'a Slice,
    cover: ChosenCover,
    first_stage: FirstStage<'a>,
    /// For each prime, the family's classes.
    by_a4: [Vec<Group<'a>>; MAX_CONGRUENCES],
    /// The cosets of a5 that go with one class of a4, and room for a second list.
    cosets: Vec<Coset>,
    spare: Vec<Coset>,
    spokes: Spokes<'a>,
}

impl<'a> Workspace<'a> {
    pub fn new(slice: &'a Slice, instructions: InstructionSet) -> Self {
        let (by_a4, cosets, spare, spokes) = Default::default();
        let first_stage = match slice.separates && Layouts::can_serve(slice) {
            false => FirstStage::Together(BoxSieve::new(slice).into()),
            true => FirstStage::Apart(WheelSieve::new(slice, 4 * instructions.lanes()).into()),
        };
        let cover = ChosenCover::new(&slice.geometry, instructions);
        Self { slice, cover, first_stage, by_a4, cosets, spare, spokes }
    }

    pub fn into_survivors(mut self) -> Vec<Quintic> {
        std::mem::take(&mut self.first_stage.last_stage().survivors)
    }

    #[inline(always)]
    fn weight(&self, family: &Family, ranges: &[[u32; 2]]) -> Weight {
        let slice = self.slice;
        if let FirstStage::Together(_) = self.first_stage {
            let classes = ranges.iter().map(|[start, end]| (end - start) as f32).product();
            return Weight { classes, laid_out: 0.0 };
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
        let by_blocks = (15.0 + 5.0 * blocks) * planes + 40.0 * planes.min(a4_classes);
        Weight { classes: by_blocks / plane_nanoseconds(points), laid_out: a4_classes }
    }

    /// Lists the cosets of a5 that fit one of some δ. A wheel adds its own residues.
    #[inline(always)]
    fn list_cosets(&mut self, chosen: &[Group], deltas: u32) {
        let has_wheel = matches!(self.first_stage, FirstStage::Apart(_));
        self.cosets.clear();
        self.cosets.push(([0; 2], deltas));
        for (group, _) in
            chosen.iter().zip(&self.slice.wheel).filter(|it| !has_wheel || it.1.is_none())
        {
            self.spare.clear();
            for (lift, fits) in group.lifts.iter().zip(group.fits) {
                for &(sum, own) in self.cosets.iter().filter(|it| it.1 & fits != 0) {
                    self.spare.push((add(sum, lift.a5), own & fits));
                }
            }
            std::mem::swap(&mut self.cosets, &mut self.spare);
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
        let mut values = self.slice.a4_values(family, a4_lift, self.cover.rectangle());
        let (mut sheets, mut is_listed) = ([([0; 2], [0.0; 2]); SHEETS], false);
        loop {
            let mut count = 0;
            for (sheet, a4) in sheets.iter_mut().zip(values.by_ref()) {
                (*sheet, count) = ((a4, moved(family.scaled[2], &geometry.d_by_a4, a4)), count + 1);
            }
            if count > 0 && !std::mem::replace(&mut is_listed, true) {
                self.list_cosets(chosen, deltas);
            }
            if let FirstStage::Apart(wheel) = &self.first_stage {
                wheel.layouts.fetch(&self.cover, sheets[..count].iter().map(|&(_, d)| d));
            }
            for &(a4, d) in &sheets[..count] {
                match &mut self.first_stage {
                    FirstStage::Apart(wheel) => {
                        let classes = (&self.cosets[..], deltas, &mut self.spokes);
                        wheel.take_sheet::<F>(&self.cover, family, (a4, d), classes, control)?
                    }
                    FirstStage::Together(boxes) => boxes.take_sheet::<F>(
                        &self.cover,
                        family,
                        (a4, d),
                        &self.cosets,
                        control,
                    )?,
                }
            }
            if count < SHEETS {
                return Ok(());
            }
        }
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
        let weight = workspace.weight(family, ranges);
        if weight.classes == 0.0 || !workspace.cover.take::<F>(family, weight) {
            return Ok(());
        }
        Stage::Sieve.enter();
        workspace.first_stage.last_stage().forget_family();
        if let FirstStage::Apart(wheel) = &mut workspace.first_stage {
            workspace.spokes.take_family(slice, family);
            wheel.take_family(&workspace.cover, family);
        }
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
                break;
            };
            digits[..i].fill(0);
            digits[i] += 1;
        }
        match &mut workspace.first_stage {
            FirstStage::Apart(wheel) => wheel.sieve_waiting::<F, IDEALS>(family, control),
            FirstStage::Together(_) => Ok(()),
        }
    }
}

#[inline(always)]
pub(super) fn add(x: [i32; 2], y: [i32; 2]) -> [i32; 2] {
    [x[0] + y[0], x[1] + y[1]]
}

#[inline(always)]
pub(in crate::native) fn moved(
    point: [f32; 2],
    [by_u, by_v]: &[[f32; 2]; 2],
    [u, v]: [i32; 2],
) -> [f32; 2] {
    let [u, v] = [u as f32, v as f32];
    [point[0] + (u * by_u[0] + v * by_v[0]), point[1] + (u * by_u[1] + v * by_v[1])]
}

//! The last stage of the sieve, which tests one quintic at every ideal.

use martinet::Quintic;
use martinet::native::{
    Discriminant, Family, Ideal, MAX_IDEALS, PossibleClasses, RowSieve, Slice, widen,
};

/// The last stage of the sieve, and what passed it.
pub(super) struct LastStage<'a> {
    pub slice: &'a Slice,
    /// The indices of the ideals, those of the wheel and of the first stage last.
    order: Vec<usize>,
    /// Counts the families, from 1.
    pub family_number: u64,
    /// For each ideal, a discriminant and the family that it belongs to.
    discriminants: [(u64, Discriminant); MAX_IDEALS],
    pub survivors: Vec<Quintic>,
}

impl<'a> LastStage<'a> {
    pub fn new(slice: &'a Slice, first_stage: &RowSieve) -> Self {
        let mut order: Vec<_> = (0..slice.ideals.len()).collect();
        let is_of_wheel = |i: usize| {
            let own = &slice.ideals[i];
            slice.wheel.iter().flatten().any(|it| (it.p, it.root) == (own.p, own.root))
        };
        // Of the first stage, a small family leaves out the largest.
        let in_first = |i: usize| first_stage.ideals.iter().position(|it| it.index as usize == i);
        order.sort_by_key(|&i| (is_of_wheel(i), in_first(i).map(std::cmp::Reverse)));
        Self {
            slice,
            order,
            family_number: 0,
            discriminants: [Default::default(); MAX_IDEALS],
            survivors: Vec::new(),
        }
    }

    /// To be called before each family.
    pub fn forget_family(&mut self) {
        self.family_number += 1;
    }

    /// The ideal with this index, and the discriminant of the family there.
    #[inline(always)]
    pub fn discriminant(&mut self, family: &Family, index: usize) -> (&'a Ideal, &Discriminant) {
        let (ideal, (number, discriminant)) =
            (&self.slice.ideals[index], &mut self.discriminants[index]);
        if *number != self.family_number {
            let [b, c] = [0, 1].map(|k| ideal.residue(family.centred[k]));
            (*number, *discriminant) = (self.family_number, Discriminant::new(ideal, b, c));
        }
        (ideal, discriminant)
    }

    /// Keeps the quintic whose a4 and a5 exceed the anchor's by these, if it passes at every ideal
    /// with a δ that has a bit in `deltas`.
    pub fn sieve(&mut self, family: &Family, a4: [i32; 2], a5: [i32; 2], deltas: u32) {
        let slice = self.slice;
        let [a4_change, a5_change] = [a4, a5].map(widen);
        let d = family.centred[2] + a4_change * 625;
        let e = family.centred[3] + a5_change * 3125 - slice.field.mul(slice.a1, a4_change) * 625;
        let mut possible = PossibleClasses::new(slice.square_classes).among(deltas);
        for k in 0..self.order.len() {
            let (ideal, discriminant) = self.discriminant(family, self.order[k]);
            if !possible.add(ideal, discriminant.at(ideal, ideal.residue(d), ideal.residue(e))) {
                return;
            }
        }
        if possible.passes() {
            self.survivors.push(slice.quintic(family, a4, a5));
        }
    }
}

//! The residues of a5 that the wheel leaves on a sheet. A *spoke* is one at each of its ideals.
//!
//! Proof: "The labels of the congruence classes" in docs/proofs.md.

use martinet::native::{Family, Ideal, MAX_WHEEL_NORM, Slice, widen};

use super::planes::add;
use crate::bits::bits;

struct WheelIdeal<'a> {
    ideal: &'a Ideal,
    /// That of 3125.
    inverse: u32,
    /// The lift of each residue of a5, and a bit for each that the slice lists.
    lifts: [[i32; 2]; MAX_WHEEL_NORM],
    listed: u32,
    /// The [masks](Slice::wheel_masks) of each residue of d, and a bit for each that are the family's.
    masks: [[u64; 2]; MAX_WHEEL_NORM],
    known: u32,
    /// On the sheet in hand, a bit for each residue of a5 that is left, for each character of δ.
    left: [u32; 2],
}

#[derive(Default)]
pub(super) struct Spokes<'a> {
    ideals: Vec<WheelIdeal<'a>>,
    /// The last list, and room for another.
    lists: [Vec<[i32; 2]>; 2],
}

impl<'a> Spokes<'a> {
    pub fn take_family(&mut self, slice: &'a Slice, family: &Family) {
        // All the families of a slice have the same classes at these ideals.
        let wheel = slice.wheel.iter().zip(family.congruence_classes);
        for (ideal, [start, end]) in
            wheel.filter_map(|it| Some((it.0.as_ref()?, it.1))).skip(self.ideals.len())
        {
            let inverse = ideal.inverse(3125 % ideal.p).expect("an ideal that is not above 5");
            let (mut lifts, mut listed) = ([[0; 2]; MAX_WHEEL_NORM], 0);
            for lift in &slice.lifts()[start as usize..end as usize] {
                let residue = ideal.residue(widen(lift.a5));
                (lifts[residue as usize], listed) = (lift.a5, listed | 1 << residue);
            }
            let (masks, known, left) = Default::default();
            self.ideals.push(WheelIdeal { ideal, inverse, lifts, listed, masks, known, left });
        }
        self.ideals.iter_mut().for_each(|own| own.known = 0);
    }

    /// Takes the sheet whose a4 exceeds the anchor's by this.
    #[inline(always)]
    pub fn take_sheet(&mut self, slice: &Slice, family: &Family, a4: [i32; 2]) {
        for own in &mut self.ideals {
            let [d, e] = slice.wheel_residues(own.ideal, family, a4);
            if own.known >> d & 1 == 0 {
                own.masks[d as usize] = Slice::wheel_masks(own.ideal, family, d);
                own.known |= 1 << d;
            }
            let (shift, [first, second]) =
                (own.ideal.reduce((e * own.inverse).into()), own.masks[d as usize]);
            own.left =
                [(first >> shift) as u32 & own.listed, (second >> shift) as u32 & own.listed];
        }
    }

    /// What each spoke of the sheet for a δ adds to a5.
    #[inline(always)]
    pub fn of(&mut self, delta: u32) -> &[[i32; 2]] {
        if self.ideals.is_empty() {
            return &[[0; 2]];
        }
        let [list, longer] = &mut self.lists;
        list.clear();
        list.push([0; 2]);
        for own in &self.ideals {
            longer.clear();
            for residue in bits(own.left[(own.ideal.characters >> delta & 1) as usize]) {
                for &sum in &*list {
                    longer.push(add(sum, own.lifts[residue as usize]));
                }
            }
            std::mem::swap(list, longer);
        }
        list
    }
}

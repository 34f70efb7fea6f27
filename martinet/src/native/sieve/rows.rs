//! The first stage of the sieve, which takes a row of a plane at a time: its ideals, and the
//! linear forms that give a plane's residues at them.
//!
//! Two ideals are of one *type* if, over all the classes δ of a slice, their characters always
//! agree or always differ. At the ideals where every δ has one character, Δ must have it too. At
//! the ideals of any other type, Δ must agree with the first δ at all of them or at none.
//!
//! Proof: "The first stage of the sieve" in docs/proofs.md.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};

use super::ideals::Ideal;
use crate::Element;

/// An ideal of the first stage. Its norm is under 128, and it holds neither vector of the basis
/// e1, e2 of the lattice of a5. The *position* of a quintic is the residue of 3125e/(3125·e1), so
/// that a step along a row adds 1 to it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct RowIdeal {
    /// The norm.
    pub p: u32,
    /// The index among the slice's ideals.
    pub index: u32,
    /// The residue of 3125·e1.
    pub unit: u32,
    /// Its inverse.
    pub inverse: u32,
    /// What a step from one row to the next adds to the position.
    pub step: u32,
    /// 1 if the first δ is no square here, else 0.
    pub character: u32,
    /// The [`RowIdeal::fraction`]s that the four limbs of a change in a4 add to 625d.
    pub d_by_a4: [u32; 4],
    /// The same for what they add to the position.
    pub position_by_a4: [u32; 4],
    /// The same for a change in a5.
    pub position_by_a5: [u32; 4],
}

/// The four *limbs* of an element with coordinates under 2³⁰: the low 15 bits and the rest of each.
#[inline]
pub fn limbs([u, v]: [i32; 2]) -> [u32; 4] {
    [u & 0x7fff, u >> 15, v & 0x7fff, v >> 15].map(i32::cast_unsigned)
}

impl RowIdeal {
    /// A residue r as r/p in 32 bits. Sums wrap as residues do. A sum of up to 2²⁰ fractions is
    /// wrong by less than 2⁻¹², which is far from the 1/(2p) that would change its residue.
    #[inline]
    pub fn fraction(p: u32, residue: u32) -> u32 {
        ((u64::from(residue) << 32) / u64::from(p)) as u32
    }

    fn new((index, ideal): (usize, &Ideal), a1: Element, basis: [Element; 2]) -> Option<Self> {
        let p = ideal.p;
        let [unit, second] = basis.map(|e| ideal.residue(e * 3125));
        let inverse = ideal.inverse(unit).filter(|_| p < 128 && second != 0)?;
        let form = |factor: Element, scale: u32| ideal.form(ideal.residue(factor) * scale);
        Some(Self {
            p,
            index: index as u32,
            unit,
            inverse,
            step: second * inverse % p,
            character: ideal.characters & 1,
            d_by_a4: form(Element::new(625, 0), 1),
            position_by_a4: form(a1 * -625, inverse),
            position_by_a5: form(Element::new(3125, 0), inverse),
        })
    }
}

/// The ideals of the first stage, by type.
#[derive(Clone, Debug)]
pub struct RowSieve {
    /// The ideals, those of one type together.
    pub ideals: Vec<RowIdeal>,
    /// Where each type ends. The first, which may be empty, is that of one character.
    pub ends: Vec<usize>,
    /// The share of all quintics that is expected to pass.
    pub rate: f64,
}

impl RowSieve {
    /// The most ideals.
    pub const MAX_IDEALS: usize = 24;

    /// Chooses ideals until about the share `rate` of all quintics passes, or none is left.
    pub(in crate::native) fn new(
        ideals: &[Ideal],
        classes: usize,
        a1: Element,
        basis: [Element; 2],
        rate: f64,
    ) -> Self {
        let mut types = BTreeMap::from([(0, Vec::new())]);
        for (index, ideal) in ideals.iter().enumerate() {
            let flip = (ideal.characters & 1).wrapping_neg() >> (32 - classes);
            let row_ideal = RowIdeal::new((index, ideal), a1, basis);
            types.entry(ideal.characters ^ flip).or_default().extend(row_ideal);
        }
        let mut types: Vec<_> = types.into_values().collect();
        types[1..].sort_by_key(|ideals| usize::MAX - ideals.len());

        let mut sieve = Self { ideals: Vec::new(), ends: Vec::new(), rate };
        let mut passing = 1.0;
        for (i, ideals) in types.into_iter().enumerate() {
            // The first ideal of another type only tells which way the rest must go.
            let room = Self::MAX_IDEALS - sieve.ideals.len();
            if i > 0 && (passing < 4.0 * rate || ideals.len().min(room) < 2) {
                break;
            }
            passing *= if i > 0 { 2.0 } else { 1.0 };
            for ideal in ideals.into_iter().take(room) {
                if passing > rate {
                    passing *= Ideal::passing(ideal.p);
                    sieve.ideals.push(ideal);
                }
            }
            sieve.ends.push(sieve.ideals.len());
        }
        sieve.rate = passing;
        sieve
    }
}

impl Ideal {
    /// The [`RowIdeal::fraction`]s that the four limbs of an element add to its product with a
    /// residue.
    pub fn form(&self, factor: u32) -> [u32; 4] {
        [1, 1 << 15, self.root, self.root << 15].map(|limb| {
            RowIdeal::fraction(self.p, self.reduce(i64::from(limb) * i64::from(factor)))
        })
    }
}

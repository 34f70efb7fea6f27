//! The prime ideals of the sieve.
//!
//! Proof: "The sieve" in docs/proofs.md.

use bytemuck::{Pod, Zeroable};

use crate::native::limits::IDEAL_NORMS;
use crate::primes::is_prime;
use crate::{Element, QuadraticField};

/// A prime ideal of degree 1 and norm p, with 7 ≤ p < 2⁹. In a wheel p may be 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Ideal {
    /// The norm.
    pub p: u32,
    /// The residue of w.
    pub root: u32,
    /// ⌊2⁶⁴/p⌋.
    pub reciprocal: u64,
    /// Bit r mod 32 of word ⌊r/32⌋ is set if r is no square.
    pub non_residues: [u32; 32],
    /// Bit j is set if the j-th square class δ of the slice is no square here.
    pub characters: u32,
    padding: u32,
}

impl Ideal {
    /// From its norm, the residue of w, and its characters.
    pub fn new([p, root]: [u32; 2], characters: u32) -> Self {
        let mut non_residues = [0; 32];
        (1..p).for_each(|r| non_residues[r as usize / 32] |= 1 << (r % 32));
        for r in (1..p).map(|x| x * x % p) {
            non_residues[r as usize / 32] &= !(1 << (r % 32));
        }
        Self { p, root, reciprocal: u64::MAX / u64::from(p), non_residues, characters, padding: 0 }
    }

    /// Norm and root of each ideal outside S that can serve, by rising norm.
    pub(in crate::native) fn all(
        field: QuadraticField,
        primes: &[u32],
    ) -> impl Iterator<Item = [u32; 2]> {
        let is_root = move |&[p, r]: &[u32; 2]| {
            field.norm(Element::new(-i64::from(r), 1)) % i64::from(p) == 0
        };
        (7..IDEAL_NORMS)
            .filter(|p| is_prime(*p) && !primes.contains(p))
            .flat_map(move |p| (0..p).map(move |r| [p, r]).filter(is_root))
    }

    /// For other δ.
    pub(in crate::native) fn with_characters(self, characters: u32) -> Self {
        Self { characters, ..self }
    }

    /// x mod p, for |x| < 2⁶¹.
    #[inline]
    pub fn reduce(&self, x: i64) -> u32 {
        let p = u64::from(self.p);
        let x = (x as u64).wrapping_add(p << (p.leading_zeros() - 2));
        let rest = x - ((u128::from(x) * u128::from(self.reciprocal)) >> 64) as u64 * p;
        rest.min(rest.wrapping_sub(p)) as u32
    }

    /// The residue of an element whose coordinates are under 2⁵⁰.
    #[inline]
    pub fn residue(&self, z: Element) -> u32 {
        self.reduce(z.u + z.v * i64::from(self.root))
    }

    /// The inverse of a residue, unless that is zero.
    pub fn inverse(&self, residue: u32) -> Option<u32> {
        (1..self.p).find(|x| self.reduce(i64::from(x * residue)) == 1)
    }

    /// The share of the quintics that pass an ideal of this norm with one δ: Δ vanishes for about one in p,
    /// and half of the others have the character of δ.
    pub fn passing(p: u32) -> f64 {
        0.5 + 0.5 / f64::from(p)
    }

    /// A bit for each δ that a residue of Δ leaves possible, and perhaps others beyond the last δ.
    #[inline]
    pub(in crate::native) fn agreeing(&self, residue: u32) -> u32 {
        let agreeing = self.characters ^ u32::from(self.is_non_residue(residue)).wrapping_sub(1);
        agreeing | u32::from(residue != 0).wrapping_sub(1)
    }

    /// Whether a residue is no square.
    #[inline]
    pub fn is_non_residue(&self, r: u32) -> bool {
        self.non_residues[r as usize / 32 % 32] >> (r % 32) & 1 == 1
    }
}

/// How many of these ideals a sieve needs, so that a Δ that vanishes at all of them is zero. Under
/// Martinet's bound B, the norm of Δ is at most (B/4)²⁰.
pub(in crate::native) fn fewest_ideals(ideals: &[[u32; 2]], bound: f64) -> usize {
    let mut rest = (0..20).fold(2.0, |product, _| product * bound / 4.0);
    let is_short = |&&[p, _]: &&[u32; 2]| {
        rest /= f64::from(p);
        rest > 1.0
    };
    1 + ideals.iter().take_while(is_short).count()
}

/// How many of them leave at most about `most` of so many quintics.
pub(in crate::native) fn ideals_to_leave(
    ideals: &[[u32; 2]],
    mut quintics: f64,
    most: f64,
) -> usize {
    let is_needed = |&&[p, _]: &&[u32; 2]| {
        let before = quintics;
        quintics *= Ideal::passing(p);
        before > most
    };
    ideals.iter().take_while(is_needed).count()
}

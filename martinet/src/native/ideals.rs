//! The ideals of the sieve, and the quadratic character of Δ = disc g modulo each.

use bytemuck::{Pod, Zeroable};

use super::limits::IDEAL_NORMS;
use super::row_sieve::RowIdeal;
use crate::{Element, QuadraticField};

/// A prime ideal of degree 1 and norm p, with 7 ≤ p < 2⁹.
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
    /// Bit j is set if the j-th class of the slice is no square here.
    pub characters: u32,
    padding: u32,
}

impl Ideal {
    pub(super) fn new([p, root]: [u32; 2], characters: u32) -> Self {
        let mut non_residues = [0; 32];
        (1..p).for_each(|r| non_residues[r as usize / 32] |= 1 << (r % 32));
        for r in (1..p).map(|x| x * x % p) {
            non_residues[r as usize / 32] &= !(1 << (r % 32));
        }
        Self {
            p,
            root,
            reciprocal: u64::MAX / u64::from(p),
            non_residues,
            characters,
            padding: 0,
        }
    }

    /// Norm and root of each ideal outside S that can serve, by rising norm.
    pub(super) fn all(field: QuadraticField, primes: &[u32]) -> impl Iterator<Item = [u32; 2]> {
        let is_root = move |&[p, r]: &[u32; 2]| {
            field.norm(Element::new(-i64::from(r), 1)) % i64::from(p) == 0
        };
        (7..IDEAL_NORMS)
            .filter(|p| is_prime(*p) && !primes.contains(p))
            .flat_map(move |p| (0..p).map(move |r| [p, r]).filter(is_root))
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

    /// The [`RowIdeal::fraction`]s that the four pieces of an element add to its product with a residue.
    pub fn form(&self, factor: u32) -> [u32; 4] {
        [1, 1 << 15, self.root, self.root << 15].map(|piece| {
            RowIdeal::fraction(self.p, self.reduce(i64::from(piece) * i64::from(factor)))
        })
    }

    /// Whether a residue is no square.
    #[inline]
    pub fn is_non_residue(&self, r: u32) -> bool {
        self.non_residues[r as usize / 32 % 32] >> (r % 32) & 1 == 1
    }
}

pub(super) fn is_prime(n: u32) -> bool {
    n > 1 && (2..=n.isqrt()).all(|d| !n.is_multiple_of(d))
}

/// The discriminant of x⁵ + b·x³ + c·x² + d·x + e modulo an ideal, for fixed b and c: the
/// coefficients of d², d³, d⁴; of e, d·e, d²·e, d³·e; of e², d·e², d²·e²; and of e³.
#[derive(Clone, Copy, Debug, Default)]
pub struct Discriminant(pub [u32; 11]);

impl Discriminant {
    /// For the residues b and c.
    #[inline]
    pub fn new(ideal: &Ideal, b: u32, c: u32) -> Self {
        let (b, c) = (i64::from(b), i64::from(c));
        let (b3, c2) = (b * b * b, c * c);
        let terms = [
            -c2 * (4 * b3 + 27 * c2),
            b * (16 * b3 + 144 * c2),
            -128 * b * b,
            c * c2 * (16 * b3 + 108 * c2),
            -b * c * (72 * b3 + 630 * c2),
            560 * b * b * c,
            -1600 * c,
            b * b * (108 * b3 + 825 * c2),
            2250 * c2 - 900 * b3,
            2000 * b,
            -3750 * b * c,
        ];
        Self(terms.map(|term| ideal.reduce(term)))
    }

    /// The coefficients of 1, e, e² and e³ at the residue d. That of e⁴ is 3125.
    #[inline]
    pub fn quartic(&self, ideal: &Ideal, d: u32) -> [u32; 4] {
        let (k, d) = (self.0.map(i64::from), i64::from(d));
        [
            ideal.reduce((((256 * d + k[2]) * d + k[1]) * d + k[0]) * d * d),
            ideal.reduce(((k[6] * d + k[5]) * d + k[4]) * d + k[3]),
            ideal.reduce((k[9] * d + k[8]) * d + k[7]),
            self.0[10],
        ]
    }

    /// The value at the residues d and e.
    #[inline]
    pub fn at(&self, ideal: &Ideal, d: u32, e: u32) -> u32 {
        let (k, e) = (self.quartic(ideal, d).map(i64::from), i64::from(e));
        ideal.reduce((((3125 * e + k[3]) * e + k[2]) * e + k[1]) * e + k[0])
    }
}

/// What the ideals that were tried so far say about one quintic.
#[derive(Clone, Copy, Debug)]
pub struct Verdicts {
    /// The classes that Δ can still have.
    classes: u32,
    vanishes: bool,
}

impl Verdicts {
    /// Before any ideal, for a slice with from 1 to 32 classes.
    #[inline]
    pub fn new(classes: usize) -> Self {
        Self {
            classes: u32::MAX >> (32 - classes),
            vanishes: true,
        }
    }

    /// Takes in the residue of Δ at one more ideal. Returns whether a class is left.
    #[inline]
    pub fn add(&mut self, ideal: &Ideal, residue: u32) -> bool {
        let agreeing = ideal.characters ^ u32::from(ideal.is_non_residue(residue)).wrapping_sub(1);
        self.classes &= agreeing | u32::from(residue != 0).wrapping_sub(1);
        self.vanishes &= residue == 0;
        self.classes != 0
    }

    /// After all the ideals: whether the quintic passes the sieve.
    #[inline]
    pub fn passes(self) -> bool {
        self.classes != 0 && !self.vanishes
    }
}

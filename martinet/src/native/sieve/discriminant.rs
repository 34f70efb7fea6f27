//! The discriminant Δ of a quintic modulo the ideals of the sieve, and the square classes that its
//! residues leave possible.
//!
//! Proof: "The sieve" in docs/proofs.md.

use super::ideals::Ideal;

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
        let [constant, linear, quadratic] = self.unreduced(d);
        [ideal.reduce(constant), ideal.reduce(linear), ideal.reduce(quadratic), self.0[10]]
    }

    /// The first three. As norms are under 2¹⁰, they are under 2⁵⁹, 2⁴¹ and 2³¹.
    #[inline(always)]
    fn unreduced(&self, d: u32) -> [i64; 3] {
        let (k, d) = (|i: usize| i64::from(self.0[i]), i64::from(d));
        [
            (((256 * d + k(2)) * d + k(1)) * d + k(0)) * (d * d),
            ((k(6) * d + k(5)) * d + k(4)) * d + k(3),
            (k(9) * d + k(8)) * d + k(7),
        ]
    }

    /// The value at the residues d and e.
    #[inline]
    pub fn at(&self, ideal: &Ideal, d: u32, e: u32) -> u32 {
        let ([constant, linear, quadratic], e) = (self.unreduced(d), i64::from(e));
        ideal.reduce(
            (((3125 * e + i64::from(self.0[10])) * e + quadratic) * e + linear) * e + constant,
        )
    }
}

/// The square classes δ that the Δ of one quintic can still have, after the ideals tried so far.
#[derive(Clone, Copy, Debug)]
pub struct PossibleClasses {
    /// Bit j is set while Δ can have class j.
    classes: u32,
    /// Whether Δ has been zero at every ideal.
    vanishes: bool,
}

impl PossibleClasses {
    /// Before any ideal, for a slice with from 1 to 32 classes.
    #[inline]
    pub fn new(classes: usize) -> Self {
        Self { classes: u32::MAX >> (32 - classes), vanishes: true }
    }

    /// Without the classes that have no bit here.
    #[inline]
    pub fn among(self, classes: u32) -> Self {
        Self { classes: self.classes & classes, ..self }
    }

    /// Takes in the residue of Δ at one more ideal. Returns whether a class is left.
    #[inline]
    pub fn add(&mut self, ideal: &Ideal, residue: u32) -> bool {
        self.classes &= ideal.agreeing(residue);
        self.vanishes &= residue == 0;
        self.classes != 0
    }

    /// After all the ideals: whether the quintic passes the sieve.
    #[inline]
    pub fn passes(self) -> bool {
        self.left() != 0
    }

    /// After all the ideals: a bit for each class with which the quintic passes.
    #[inline]
    pub fn left(self) -> u32 {
        if self.vanishes { 0 } else { self.classes }
    }
}

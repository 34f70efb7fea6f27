//! The discriminant Δ of a quintic modulo prime ideals, one to a lane, as a polynomial in a4.
//!
//! Residues are whole numbers held in `f32`. With p < 1000 a reduced one is at most 501, so a sum
//! of 32 products stays under 2²³ and every step is exact.

use martinet::getdecics::SplitPrime;
use martinet::{Element, Quintic};

use crate::simd::{Floats, MAX_LANES};

/// The terms of Δ: a coefficient, and the exponents of a1 … a5.
#[rustfmt::skip]
const TERMS: [(i16, [u8; 5]); 59] = [
    (3125, [0, 0, 0, 0, 4]), (108, [0, 5, 0, 0, 2]), (2250, [1, 2, 0, 0, 3]), (-27, [2, 4, 0, 0, 2]),
    (-1600, [3, 1, 0, 0, 3]), (256, [5, 0, 0, 0, 3]), (-3750, [0, 1, 1, 0, 3]), (-630, [1, 3, 1, 0, 2]),
    (2000, [2, 0, 1, 0, 3]), (144, [3, 2, 1, 0, 2]), (825, [0, 2, 2, 0, 2]), (560, [2, 1, 2, 0, 2]),
    (-128, [4, 0, 2, 0, 2]), (16, [0, 3, 3, 0, 1]), (-900, [1, 0, 3, 0, 2]), (-4, [2, 2, 3, 0, 1]),
    (-72, [1, 1, 4, 0, 1]), (16, [3, 0, 4, 0, 1]), (108, [0, 0, 5, 0, 1]), (-900, [0, 3, 0, 1, 2]),
    (-2500, [1, 0, 0, 1, 3]), (1020, [2, 2, 0, 1, 2]), (-192, [4, 1, 0, 1, 2]), (-72, [0, 4, 1, 1, 1]),
    (-2050, [1, 1, 1, 1, 2]), (18, [2, 3, 1, 1, 1]), (160, [3, 0, 1, 1, 2]), (2250, [0, 0, 2, 1, 2]),
    (356, [1, 2, 2, 1, 1]), (-80, [3, 1, 2, 1, 1]), (-630, [0, 1, 3, 1, 1]), (24, [2, 0, 3, 1, 1]),
    (2000, [0, 1, 0, 2, 2]), (24, [1, 3, 0, 2, 1]), (-50, [2, 0, 0, 2, 2]), (-6, [3, 2, 0, 2, 1]),
    (560, [0, 2, 1, 2, 1]), (-746, [2, 1, 1, 2, 1]), (144, [4, 0, 1, 2, 1]), (-4, [0, 3, 2, 2, 0]),
    (1020, [1, 0, 2, 2, 1]), (1, [2, 2, 2, 2, 0]), (18, [1, 1, 3, 2, 0]), (-4, [3, 0, 3, 2, 0]),
    (-27, [0, 0, 4, 2, 0]), (16, [0, 4, 0, 3, 0]), (160, [1, 1, 0, 3, 1]), (-4, [2, 3, 0, 3, 0]),
    (-36, [3, 0, 0, 3, 1]), (-1600, [0, 0, 1, 3, 1]), (-80, [1, 2, 1, 3, 0]), (18, [3, 1, 1, 3, 0]),
    (144, [0, 1, 2, 3, 0]), (-6, [2, 0, 2, 3, 0]), (-128, [0, 2, 0, 4, 0]), (144, [2, 1, 0, 4, 0]),
    (-27, [4, 0, 0, 4, 0]), (-192, [1, 0, 1, 4, 0]), (256, [0, 0, 0, 5, 0]),
];

/// How many powers of a3 go with each power of a4.
const A3_POWERS: [usize; 6] = [6, 4, 5, 3, 2, 1];

/// Coordinates are split at this many bits, to keep their products with residues under 2²².
const SPLIT: u32 = 13;

/// An odd modulus in each lane.
#[derive(Clone, Copy)]
pub struct Moduli<F> {
    negated: F,
    reciprocal: F,
}

impl<F: Floats> Moduli<F> {
    #[inline(always)]
    pub fn new(p: F) -> Self {
        Self { negated: F::splat(0.0) - p, reciprocal: F::splat(1.0) / p }
    }

    /// A residue of x, for |x| < 2²⁴ − p and p ≥ 5. It is at most p/2 + 2, and is the one nearest
    /// to zero if |x| < 2²¹.
    #[inline(always)]
    pub fn reduce(self, x: F) -> F {
        // Adding 1.5·2²³ rounds to a whole number.
        let rounder = F::splat(12_582_912.0);
        (x.mul_add(self.reciprocal, rounder) - rounder).mul_add(self.negated, x)
    }
}

/// Δ at a vector of prime ideals, with its variables fixed one after another as they change.
pub struct Discriminant<F> {
    pub moduli: Moduli<F>,
    /// The residues of 2¹³, w and 2¹³·w.
    weights: [F; 3],
    /// The polynomial is in a4 divided by this.
    step: Element,
    a1: Option<Element>,
    /// The coefficient of each term, with a1 and the step taken in.
    terms: [F; TERMS.len()],
    a2_and_a5: Option<[Element; 2]>,
    /// The coefficients by power of a4, then of a3.
    in_a3: [[F; 6]; 6],
}

impl<F: Floats> Discriminant<F> {
    /// For the ideals given as a prime and an index above it, repeated to fill the lanes.
    #[inline(always)]
    pub fn new(ideals: &[(&SplitPrime, usize)], step: Element) -> Self {
        let (mut primes, mut weights) = ([0.0; MAX_LANES], [[0.0; MAX_LANES]; 3]);
        for (lane, &(prime, ideal)) in ideals.iter().cycle().take(F::LANES).enumerate() {
            primes[lane] = prime.p as f32;
            [weights[0][lane], weights[1][lane], weights[2][lane]] = prime.weights(ideal);
        }
        let (moduli, zero) = (Moduli::new(F::load(&primes)), F::splat(0.0));
        Self {
            moduli,
            weights: [F::load(&weights[0]), F::load(&weights[1]), F::load(&weights[2])],
            step,
            a1: None,
            terms: [zero; TERMS.len()],
            a2_and_a5: None,
            in_a3: [[zero; 6]; 6],
        }
    }

    /// The residue of an element with coordinates under 2²⁶.
    #[inline(always)]
    pub fn residue(&self, z: Element) -> F {
        assert!(z.u.abs().max(z.v.abs()) < 1 << (2 * SPLIT));
        let low = |x: i64| (x as i32 & ((1 << SPLIT) - 1)) as f32;
        let high = |x: i64| (x as i32 >> SPLIT) as f32;
        let u = F::splat(high(z.u)).mul_add(self.weights[0], F::splat(low(z.u)));
        let v = F::splat(high(z.v)).mul_add(self.weights[2], F::splat(low(z.v)) * self.weights[1]);
        self.moduli.reduce(u + v)
    }

    /// The coefficients of Δ for the tuple of a quintic, from the constant one up.
    #[inline(always)]
    pub fn coefficients(&mut self, &Quintic([a1, a2, a3, _, a5]): &Quintic) -> [F; 6] {
        if self.a1 != Some(a1) {
            self.fix_a1(a1);
        }
        if self.a2_and_a5 != Some([a2, a5]) {
            self.fix_a2_and_a5(a2, a5);
        }
        self.fix_a3(a3)
    }

    #[inline(always)]
    fn powers(&self, z: Element) -> [F; 6] {
        let mut powers = [F::splat(1.0); 6];
        powers[1] = self.residue(z);
        for k in 2..6 {
            powers[k] = self.moduli.reduce(powers[k / 2] * powers[k - k / 2]);
        }
        powers
    }

    #[inline(always)]
    fn fix_a1(&mut self, a1: Element) {
        let (of_a1, of_step) = (self.powers(a1), self.powers(self.step));
        for (term, &(coefficient, [e1, _, _, e4, _])) in self.terms.iter_mut().zip(&TERMS) {
            let monomial = self.moduli.reduce(of_a1[e1 as usize] * of_step[e4 as usize]);
            *term = self.moduli.reduce(monomial * F::splat(coefficient.into()));
        }
        (self.a1, self.a2_and_a5) = (Some(a1), None);
    }

    #[inline(always)]
    fn fix_a2_and_a5(&mut self, a2: Element, a5: Element) {
        let (of_a2, of_a5) = (self.powers(a2), self.powers(a5));
        let mut sums = [[F::splat(0.0); 6]; 6];
        // Written out, the terms have constant exponents, and share their monomials.
        macro_rules! add_terms {
            ($($index:literal)*) => {$({
                let [_, e2, e3, e4, e5] = TERMS[$index].1.map(usize::from);
                let product = of_a2[e2] * of_a5[e5];
                let monomial = if e2 * e5 == 0 { product } else { self.moduli.reduce(product) };
                sums[e4][e3] = monomial.mul_add(self.terms[$index], sums[e4][e3]);
            })*};
        }
        add_terms!(
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
            32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58
        );
        for (e4, &count) in A3_POWERS.iter().enumerate() {
            for (reduced, &sum) in self.in_a3[e4].iter_mut().zip(&sums[e4]).take(count) {
                *reduced = self.moduli.reduce(sum);
            }
        }
        self.a2_and_a5 = Some([a2, a5]);
    }

    #[inline(always)]
    fn fix_a3(&self, a3: Element) -> [F; 6] {
        let powers = self.powers(a3);
        let mut in_a4 = powers;
        for (e4, &count) in A3_POWERS.iter().enumerate() {
            let mut sum = self.in_a3[e4][0];
            for (&coefficient, &power) in self.in_a3[e4].iter().zip(&powers).take(count).skip(1) {
                sum = coefficient.mul_add(power, sum);
            }
            in_a4[e4] = self.moduli.reduce(sum);
        }
        in_a4
    }
}

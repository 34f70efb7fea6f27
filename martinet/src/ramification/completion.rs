//! The completion of K at a prime P: valuations, and classes modulo squares.
//!
//! Proof: "Local square classes" in docs/proofs.md.

use super::discriminant::{Large, times};
use super::prime::PrimeIdeal;
use super::structure::Place;
use crate::integers::residues::{Prime, Ring};
use crate::powers::power;
use crate::{Element, Modulus, QuadraticField};

/// A class modulo squares, as a vector over the field of two elements. Bit 0 is the parity of the
/// valuation, and the class of a product is the XOR. It is under 16.
pub(crate) type LocalClass = u8;

/// A set of classes: bit c is set if it holds the class c.
pub(crate) type LocalClasses = u16;

/// The completion at a prime above a p ≤ 2¹⁶, of a field with |dK| ≤ 2¹².
#[derive(Clone, Debug)]
pub(crate) struct Completion {
    pub field: QuadraticField,
    pub place: Place,
    pub prime: Prime,
    /// The greatest power of p up to 2²⁵. A product of residues modulo it fits 62 bits.
    modulus: i64,
    /// Valuations from this on are not told apart in a residue.
    pub precision: u32,
    /// Above 2, the class of each unit by its coordinates modulo 8.
    units: [LocalClass; 64],
    class_of_p: LocalClass,
    /// Entry k holds the classes of the units that are 1 modulo Pᵏ. Later ones are squares.
    near_one: Vec<LocalClasses>,
}

impl Completion {
    pub fn new(field: QuadraticField, ideal: &PrimeIdeal) -> Self {
        let (place, p) = (ideal.place, i64::from(ideal.place.p));
        let w = (place.norm == p as u64).then(|| -ideal.powers[1].basis()[1].u);
        let prime = Prime::new(Ring::new(field, p), w);
        let digits = (1_i64 << 25).ilog(p);
        let mut this = Self {
            field,
            place,
            prime,
            modulus: p.pow(digits),
            precision: place.ramification * (digits - 1) + 1,
            units: [0; 64],
            class_of_p: 0,
            near_one: vec![0b101],
        };
        if p == 2 {
            this.classify_units(&ideal.powers[..=2 * place.ramification as usize + 1]);
        }
        // p is p/γ times the unit γ or, if it ramifies, (p/γ)² times the unit γ²/p.
        let square = field.mul(prime.cofactor, prime.cofactor);
        this.class_of_p = match place.ramification {
            1 => 1 | this.class_of_unit(prime.cofactor),
            _ => this.class_of_unit(Element::new(square.u / p, square.v / p)),
        };
        this
    }

    /// A unit is a square if it is one modulo 4P, the last of these powers, which divides 8.
    fn classify_units(&mut self, powers: &[Modulus]) {
        let (field, fine) = (self.field, powers[powers.len() - 1]);
        let all = (0..64).map(|i| Element::new(i % 8, i / 8));
        let units: Vec<_> = all.filter(|&x| !self.prime.divides(x)).collect();
        let mut known: Vec<_> = units.iter().map(|&x| (fine.reduce(field.mul(x, x)), 0)).collect();
        let mut bit = 2;
        for &x in &units {
            if known.iter().all(|&(y, _)| y != fine.reduce(x)) {
                let coset = |&(y, class): &(_, u8)| (fine.reduce(field.mul(x, y)), class | bit);
                known.extend(known.clone().iter().map(coset));
                bit *= 2;
            }
            let own = known.iter().find(|&&(y, _)| y == fine.reduce(x));
            self.units[(x.u + 8 * x.v) as usize] = own.expect("1 is a square").1;
        }
        let near = |power: &Modulus| {
            let near = units.iter().filter(|&&x| power.reduce(x - Element::ONE) == Element::ZERO);
            near.fold(0, |set, &x| set | 1 << self.class_of_unit(x))
        };
        self.near_one = powers.iter().map(near).collect();
    }

    /// A residue with coordinates under 2²⁵ in size, which is right modulo P^`precision`.
    pub fn reduce(&self, x: Element) -> Element {
        let is_short = x.u.abs().max(x.v.abs()) < self.modulus;
        if is_short { x } else { Element::new(x.u % self.modulus, x.v % self.modulus) }
    }

    fn class_of_unit(&self, x: Element) -> LocalClass {
        let p = i64::from(self.place.p);
        if p == 2 {
            return self.units[((x.u & 7) + 8 * (x.v & 7)) as usize];
        }
        // In a field of p² elements, the squares are those whose norm is a square.
        let x = self.prime.of(x);
        let residue = if self.prime.w.is_some() { x.u } else { self.field.norm(x) }.rem_euclid(p);
        if power(residue, p as u64 / 2, |x, y| x * y % p) == 1 { 0 } else { 2 }
    }

    /// The valuation and the class of an element that is not zero.
    pub fn split_large(&self, mut x: Large) -> (u32, LocalClass) {
        assert!(x != [0, 0], "zero has no class");
        let (p, mut valuation, mut class) = (self.place.p, 0, 0);
        // A residue gives the class if it also holds the unit modulo 4P. Until then x lies in P.
        let is_known = |&(own, _): &(u32, _)| own + 2 * self.place.valuation(2) < self.precision;
        loop {
            let [u, v] = x.each_ref().map(|c| c.mod_u(self.modulus as u32));
            if let Some(rest) = self.split(Element::new(u.into(), v.into())).filter(is_known) {
                return (valuation + rest.0, class ^ rest.1);
            } else if u % p == 0 && v % p == 0 {
                (valuation, class) = (valuation + self.place.ramification, class ^ self.class_of_p);
            } else {
                (x, valuation, class) =
                    (times(self.field, x, self.prime.cofactor), valuation + 1, class ^ 1);
            }
            x.iter_mut().for_each(|c| c.div_exact_u_mut(p));
        }
    }

    /// The valuation and the class of some element that is congruent to x modulo P^`precision`.
    /// `None` if x lies in that power.
    pub fn split(&self, x: Element) -> Option<(u32, LocalClass)> {
        // Division by a constant is quicker.
        match self.place.p {
            2 => self.split_above(2, x),
            3 => self.split_above(3, x),
            5 => self.split_above(5, x),
            p => self.split_above(p.into(), x),
        }
    }

    #[inline(always)]
    fn split_above(&self, p: i64, x: Element) -> Option<(u32, LocalClass)> {
        let (mut x, mut valuation, mut class) = (self.reduce(x), 0, 0);
        let is_multiple = |x: Element| x.u % p == 0 && x.v % p == 0;
        while valuation < self.precision {
            if is_multiple(x) {
                (valuation, class) = (valuation + self.place.ramification, class ^ self.class_of_p);
            } else if let Some(product) =
                Some(self.field.mul(x, self.prime.cofactor)).filter(|&y| is_multiple(y))
            {
                (x, valuation, class) = (self.reduce(product), valuation + 1, class ^ 1);
            } else {
                return Some((valuation, class ^ self.class_of_unit(x)));
            }
            x = Element::new(x.u / p, x.v / p);
        }
        None
    }

    /// The classes of the units that are 1 modulo Pᵏ.
    pub fn near_one(&self, k: u32) -> LocalClasses {
        self.near_one.get(k as usize).map_or(1, |&set| set)
    }

    /// The exponent of P in the discriminant of the extension by a square root of the class.
    pub fn conductor(&self, class: LocalClass) -> u32 {
        let two = self.place.valuation(2);
        let is_near = |j: &u32| self.near_one(2 * (two - j)) >> class & 1 == 1;
        (0..=two).find(is_near).map_or(2 * two + 1, |j| 2 * j)
    }

    /// The classes that the discriminant of an algebra can have, if P has this exponent in it. By
    /// Stickelberger's theorem that discriminant is a square modulo 4.
    pub fn of_exponent(&self, exponent: u32) -> LocalClasses {
        let all = members(product(self.near_one(0), 1 << (exponent % 2)));
        all.filter(|&class| self.conductor(class) <= exponent).fold(0, |set, c| set | 1 << c)
    }
}

/// The classes of a set.
pub(crate) fn members(mut set: LocalClasses) -> impl Iterator<Item = LocalClass> {
    std::iter::from_fn(move || {
        let class = (set != 0).then(|| set.trailing_zeros() as LocalClass);
        set &= set.wrapping_sub(1);
        class
    })
}

/// The products of a class from each set.
pub(crate) fn product(x: LocalClasses, y: LocalClasses) -> LocalClasses {
    members(x).flat_map(|c| members(y).map(move |d| c ^ d)).fold(0, |set, c| set | 1 << c)
}

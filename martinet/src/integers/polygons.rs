//! The integers at one prime P of K, from the Newton polygons of g about its clusters of roots.
//!
//! Proof: "The integers of a field" in docs/proofs.md.

use std::array::from_fn;

use super::residues::{MAX_MODULUS, Polynomial, Prime, Repeated, Ring};
use super::round_two::enlargements;
use crate::{Element, Quintic};

/// An integer of L: a polynomial in α, lowest coefficient first, over a power of a prime.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fraction {
    pub numerator: [Element; 5],
    pub denominator: i64,
}

/// The quintic g at P.
pub(crate) struct Local {
    prime: Prime,
    /// Modulo p^`digits`.
    ring: Ring,
    digits: u32,
    g: Polynomial,
    /// v(Δ).
    valuation: u32,
}

/// The numbers `centre` + `scale`·x, for integral x, where v(`scale`) is the `depth`. There g is
/// f(x) times a constant whose valuation is the `height`, and f has a coefficient outside P.
struct Disc {
    f: Polynomial,
    centre: Element,
    scale: Element,
    depth: u32,
    height: u32,
}

/// Four roots of f that lie about the two of a quadratic φ, where x is 0 at the `centre`. Valuations are
/// counted in halves.
#[derive(Clone, Copy)]
struct Four {
    f: Polynomial,
    centre: Element,
    /// φ = x² + b·x + c, as [c, b].
    tail: [Element; 2],
    /// At these roots, the valuations of x and of the quotient of f by φ², and the least of φ.
    x: u32,
    fifth: u32,
    level: u32,
}

/// The exponent of P in the index so far, and the integers that make it up.
struct Found<'a> {
    index: u32,
    fractions: &'a mut Vec<Fraction>,
}

impl Local {
    /// With enough digits for any g whose Δ has this valuation, as far as they fit.
    pub fn new(prime: Prime, g: &Quintic, valuation: u32) -> Self {
        let p = prime.p();
        let (mut modulus, mut digits) = (p * p, 2);
        while digits * prime.ramification < valuation && modulus <= MAX_MODULUS / p {
            (modulus, digits) = (modulus * p, digits + 1);
        }
        let ring = Ring::new(prime.ring.field, modulus);
        let g = from_fn(|k| if k == 5 { Element::ONE } else { ring.reduce(g.0[4 - k]) });
        Self { prime, ring, digits, g, valuation }
    }

    /// An element of P divided by p/γ. It is known modulo one power of P less.
    fn lowered(&self, x: Element) -> Element {
        let (product, p) = (self.ring.mul(x, self.prime.cofactor), self.prime.p());
        Element::new(product.u / p, product.v / p)
    }

    /// The power of P to which a residue is known after so many divisions.
    fn precision(&self, divisions: u32) -> u32 {
        // The product with γ is reduced before it is divided, which may cost a whole digit once.
        let spent = if divisions == 0 { 0 } else { divisions + self.prime.ramification - 1 };
        (self.digits * self.prime.ramification).saturating_sub(spent)
    }

    /// Dedekind's criterion.
    pub fn is_maximal(&self) -> bool {
        // Whether the remainder of g by a repeated factor modulo P lies outside P².
        let is_far = |tail: &[Element]| {
            let mut g = self.g;
            self.ring.divide(&mut g, tail);
            g[..tail.len()].iter().any(|&c| !self.prime.divides(self.lowered(c)))
        };
        match self.prime.repeated(&self.g) {
            Repeated::Roots(roots) => roots.into_iter().flatten().all(|root| is_far(&[-root])),
            Repeated::Quadratic(tail) => is_far(&tail),
        }
    }

    /// The exponent of P in the index of α. Adds integers that, with the order of α, span one that
    /// is maximal at P. `None` if a number does not fit.
    pub fn enlarge(&self, g: &Quintic, fractions: &mut Vec<Fraction>) -> Option<u32> {
        let before = fractions.len();
        self.enlarge_by_polygons(fractions).or_else(|| {
            fractions.truncate(before);
            self.enlarge_by_round_two(g, fractions)
        })
    }

    /// The same, or `None` if polygons do not settle it.
    pub fn enlarge_by_polygons(&self, fractions: &mut Vec<Fraction>) -> Option<u32> {
        let disc =
            Disc { f: self.g, centre: Element::ZERO, scale: Element::ONE, depth: 0, height: 0 };
        let mut found = Found { index: 0, fractions };
        self.descend(&disc, &mut found).map(|()| found.index)
    }

    /// `None` if polygons do not settle the disc, or the digits run out.
    fn descend(&self, disc: &Disc, found: &mut Found) -> Option<()> {
        match self.prime.repeated(&disc.f) {
            Repeated::Roots(roots) => {
                roots.into_iter().flatten().try_for_each(|root| self.cluster(disc, root, found))
            }
            Repeated::Quadratic(tail) => {
                let mut four =
                    Four { f: disc.f, centre: disc.centre, tail, x: 0, fifth: 0, level: 2 };
                if self.reaches(disc, &four)? {
                    found.index += 2;
                    self.climb(disc, &mut four, found)?;
                    self.add_quotients(disc, &four, found)?;
                }
                Some(())
            }
        }
    }

    /// The roots of f that have the residue `root`.
    fn cluster(&self, disc: &Disc, root: Element, found: &mut Found) -> Option<()> {
        let mut f = disc.f;
        let mut size = 0;
        loop {
            self.ring.divide(&mut f[size..], &[-root]);
            if !self.prime.divides(f[size]) {
                break;
            }
            size += 1;
        }
        // `inner` of the roots are nearer by a whole power of P, and there f has the valuation
        // `least`. A valuation is followed only as far as it can matter.
        let (mut valuations, mut least, mut inner) = ([0; 6], size, size);
        for k in (0..size).rev() {
            let mut c = f[k];
            while valuations[k] + k < least {
                (self.precision(disc.height + valuations[k] as u32) > 0).then_some(())?;
                if self.prime.divides(c) {
                    (c, valuations[k]) = (self.lowered(c), valuations[k] + 1);
                } else {
                    (least, inner) = (valuations[k] + k, k);
                }
            }
        }
        let centre = self.ring.add_product(disc.centre, disc.scale, root);
        let mut quotient = self.g;
        for j in 1..size {
            let chord =
                |a: usize, b: usize| (valuations[a] * (b - j) + valuations[b] * (j - a)) / (b - a);
            let chords = (inner..j).flat_map(|a| (j + 1..=size).map(move |b| chord(a, b)));
            let ordinate =
                if j <= inner { least - j } else { chords.fold(valuations[j], usize::min) };
            if ordinate == 0 {
                break;
            }
            found.index += ordinate as u32;
            self.ring.divide(&mut quotient[j - 1..], &[-centre]);
            let numerator = from_fn(|k| quotient.get(j + k).copied().unwrap_or_default());
            self.add(
                numerator,
                disc.height + ordinate as u32 - disc.depth * j as u32,
                found.fractions,
            )?;
        }
        if size - inner == 4 && least - inner == 2 {
            let (tail, fifth) = ([Element::ZERO; 2], inner as u32);
            let mut four = Four { f, centre, tail, x: 1, fifth, level: 2 };
            self.climb(disc, &mut four, found)?;
            return if four.level > 2 { self.add_quotients(disc, &four, found) } else { Some(()) };
        } else if inner < 2 || self.valuation < 2 * found.index + 2 {
            return Some(());
        }
        let height = disc.height + least as u32;
        (self.precision(height) > 0).then_some(())?;
        let mut factor = Element::ONE;
        for k in 0..6 {
            if k > size {
                self.ring.divide(&mut f[k..], &[-root]);
            }
            f[k] = (0..least).fold(self.ring.mul(f[k], factor), |c, _| self.lowered(c));
            factor = self.ring.mul(factor, self.prime.uniformiser);
        }
        let scale = self.ring.mul(disc.scale, self.prime.uniformiser);
        self.descend(&Disc { f, centre, scale, depth: disc.depth + 1, height }, found)
    }

    /// Whether φ has at least its level at the four roots. `None` if the digits run out.
    fn reaches(&self, disc: &Disc, four: &Four) -> Option<bool> {
        let mut f = four.f;
        self.ring.divide(&mut f, &four.tail);
        self.ring.divide(&mut f[2..], &four.tail);
        for (k, mut c) in (0..4).zip(f) {
            let halves = (2 - k / 2) * four.level + four.fifth - k % 2 * four.x;
            for done in 0..halves.div_ceil(2) {
                (self.precision(disc.height + done) > 0).then_some(())?;
                if !self.prime.divides(c) {
                    return Some(false);
                }
                c = self.lowered(c);
            }
        }
        Some(true)
    }

    /// Changes φ one digit at a time, until no quadratic has a higher level. Each half adds 1 to the index.
    fn climb(&self, disc: &Disc, four: &mut Four, found: &mut Found) -> Option<()> {
        let step = 2 - four.x;
        'levels: while self.valuation >= 2 * (found.index + step) {
            // The values of each coefficient of φ, if its term can have the valuation of the level.
            let values = |k: usize| {
                let (halves, own) = (four.level - k as u32 * four.x, four.tail[k]);
                let power = (0..halves / 2)
                    .fold(Element::ONE, |x, _| self.ring.mul(x, self.prime.uniformiser));
                let digits = self.prime.all()?.take(if halves % 2 == 0 { usize::MAX } else { 1 });
                Some(digits.map(move |digit| self.ring.add_product(own, digit, power)))
            };
            for c in values(0)? {
                for b in values(1)? {
                    let next = Four { tail: [c, b], level: four.level + step, ..*four };
                    if self.reaches(disc, &next)? {
                        (*four, found.index) = (next, found.index + step);
                        continue 'levels;
                    }
                }
            }
            break;
        }
        Some(())
    }

    /// Adds the integers that come from the quotient of g by φ, and from x times it.
    fn add_quotients(&self, disc: &Disc, four: &Four, found: &mut Found) -> Option<()> {
        let (ring, centre, mut quotient) = (&self.ring, four.centre, self.g);
        let [c, b] = four.tail.map(|it| ring.mul(it, disc.scale));
        let rest = ring.reduce(b - centre);
        let tail =
            [ring.add_product(ring.mul(c, disc.scale), rest, -centre), ring.reduce(rest - centre)];
        ring.divide(&mut quotient, &tail);
        let first: [Element; 5] = from_fn(|k| quotient.get(k + 2).copied().unwrap_or_default());
        let second = from_fn(|k| ring.add_product(first[(k + 4) % 5], first[k], -centre));
        let halves = 2 * disc.height + four.level + four.fifth;
        self.add(first, halves / 2 - 2 * disc.depth, found.fractions)?;
        self.add(second, (halves + four.x) / 2 - disc.depth, found.fractions)
    }

    fn enlarge_by_round_two(&self, g: &Quintic, fractions: &mut Vec<Fraction>) -> Option<u32> {
        let steps =
            (self.prime.p() < 1 << 23).then(|| enlargements(&self.prime, g, self.valuation / 2))?;
        // Each element of the basis is a monic polynomial over a power of the uniformiser.
        let mut basis: [_; 5] = from_fn(|j| (from_fn(|k| Element::new((k == j).into(), 0)), 0));
        for step in steps {
            for (j, vector) in (0..5).rev().filter_map(|j| Some((j, step[j]?))) {
                let (mut numerator, exponent): ([Element; 5], u32) = basis[j];
                for (&(lower, times), c) in basis[..j].iter().zip(vector) {
                    let c =
                        (times..exponent).fold(c, |c, _| self.ring.mul(c, self.prime.uniformiser));
                    numerator = from_fn(|k| self.ring.add_product(numerator[k], c, lower[k]));
                }
                basis[j] = (numerator, exponent + 1);
            }
        }
        let add =
            |(numerator, exponent)| self.add(numerator, exponent, fractions).map(|()| exponent);
        basis.into_iter().map(add).sum()
    }

    /// Adds the multiples of `numerator` by the inverse of P to this power.
    fn add(&self, numerator: [Element; 5], exponent: u32, to: &mut Vec<Fraction>) -> Option<()> {
        let digits = exponent.div_ceil(self.prime.ramification);
        let denominator = (digits <= self.digits).then(|| self.prime.p().pow(digits))?;
        let cofactors = if self.prime.ramification == 2 { exponent % 2 } else { exponent };
        let factor =
            (0..cofactors).fold(Element::ONE, |x, _| self.ring.mul(x, self.prime.cofactor));
        // If p splits, w is congruent to a rational integer modulo every power of P.
        let is_split = self.prime.w.is_some() && self.prime.ramification == 1;
        let count = if exponent == 0 { 0 } else { 2 - usize::from(is_split) };
        for &factor in &[factor, self.ring.mul(factor, Element::new(0, 1))][..count] {
            let numerator = numerator.map(|c| self.ring.mul(c, factor));
            to.push(Fraction { numerator, denominator });
        }
        Some(())
    }
}

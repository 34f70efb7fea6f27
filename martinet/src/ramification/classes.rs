//! The congruence classes of quintics, modulo a power of one prime P, that a way of ramifying
//! allows.
//!
//! Over the completion at P, the quintic of an integer is the product of one characteristic
//! polynomial from each completion above P. The classes are found by multiplying out all such
//! products.
//!
//! Proof: "The congruences" in docs/proofs.md.

use super::completion::{LocalClasses, product};
use super::prime::PrimeIdeal;
use super::structure::{Detail, Factor, Structure, Valuation};
use crate::{Element, Modulus, QuadraticField, ideal};

/// The residues of a2 … a5 modulo a power of P. Classes sort by a2 first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Class(u64);

impl Class {
    /// The class of the coefficients a2 … a5 modulo a power of P.
    pub fn new(power: Modulus, coefficients: &[Element]) -> Self {
        let push = |bits: u64, &x| bits << 16 | ideal::index(power, x) as u64;
        Self(coefficients.iter().fold(0, push))
    }

    /// The class with these indices, which are under 2¹⁶.
    pub fn of_indices(indices: [usize; 4]) -> Self {
        Self(indices.iter().fold(0, |bits, &i| bits << 16 | i as u64))
    }

    /// The indices of the four residues.
    pub fn indices(self) -> [usize; 4] {
        [48, 32, 16, 0].map(|shift| (self.0 >> shift & 0xffff) as usize)
    }

    /// Whether two classes have the same residues of their first so many coefficients, from 1 to 4.
    pub fn agrees(self, other: Self, count: usize) -> bool {
        (self.0 ^ other.0) >> (64 - 16 * count) == 0
    }

    /// The image of a class modulo `from` under reduction modulo its divisor `to`.
    pub fn reduce(self, from: Modulus, to: Modulus) -> Self {
        Self::new(to, &self.indices().map(|i| ideal::residue(from, i as i64)))
    }
}

/// The classes in order, each once.
pub(crate) fn sorted(mut classes: Vec<Class>) -> Vec<Class> {
    classes.sort_unstable();
    classes.dedup();
    classes.shrink_to_fit();
    classes
}

/// A polynomial of degree up to 5 from its leading coefficient down, padded with zeros. Products
/// of such rows are rows of products, as long as the degree stays below 6.
type Polynomial = [Element; 6];

const ONE: Polynomial = {
    let mut one = [Element::ZERO; 6];
    one[0] = Element::ONE;
    one
};

/// The label of the polynomials whose coefficients after the first are congruent to b, and which
/// belong to a non-unit of this completion, or to the unramified part. `None` if there is no such
/// polynomial. If the residue degree is 2, b is empty.
pub(crate) trait Labelling: Fn(Option<Factor>, &[Element]) -> Option<LocalClasses> {}

impl<L: Fn(Option<Factor>, &[Element]) -> Option<LocalClasses>> Labelling for L {}

/// The integers of K modulo P^level.
pub(crate) struct ResidueRing<'a> {
    field: QuadraticField,
    prime: &'a PrimeIdeal,
    pub level: usize,
    /// P^level.
    pub ideal: Modulus,
}

impl<'a> ResidueRing<'a> {
    pub fn new(field: QuadraticField, prime: &'a PrimeIdeal, level: usize) -> Self {
        Self { field, prime, level, ideal: prime.powers[level] }
    }

    /// The classes of the quintics with this a1 that factor as one of the structures demands.
    pub fn classes(&self, structures: &[Structure], detail: Detail, a1: Element) -> Vec<Class> {
        if self.level == 0 {
            return vec![Class(0)];
        }
        let mut classes = Vec::new();
        let unlabelled = |_, _: &[Element]| Some(1);
        self.each_product(structures, detail, a1, &unlabelled, |class, _| classes.push(class));
        sorted(classes)
    }

    /// Visits those classes, some of them several times, each time with the label of one way to
    /// factor. The level is not 0.
    pub fn each_product(
        &self,
        structures: &[Structure],
        detail: Detail,
        a1: Element,
        labelling: &impl Labelling,
        mut visit: impl FnMut(Class, LocalClasses),
    ) {
        let shifts: Vec<_> = ideal::residues(self.prime.powers[1]).collect();
        for structure in structures {
            // The last factor takes the one first coefficient that gives a1. It is the
            // unramified part if there is one, which may be any monic polynomial.
            let unramified = 5 - structure.iter().map(|f| f.e * f.f).sum::<u32>() as usize;
            let (first, last, shifts, cases) = match structure.split_last() {
                Some((&last, first)) if unramified == 0 => {
                    (first, Some(last), &shifts[..], self.prime.place.cases(last, detail))
                }
                _ => {
                    let free = vec![Valuation::AtLeast(0); unramified];
                    (&structure[..], None, &[Element::ZERO][..], vec![free])
                }
            };
            let mut cases = self.cases(&cases);
            let firsts: Vec<_> = cases.iter_mut().map(|it| std::mem::take(&mut it[0])).collect();
            self.each_head(first, detail, labelling, &mut |head, label| {
                for (choices, allowed) in cases.iter_mut().zip(&firsts) {
                    for &a in shifts {
                        let b1 = self.reduce(a1 - head[1] + a * choices.len() as i64);
                        if allowed.binary_search(&b1).is_err() {
                            continue;
                        }
                        choices[0].clear();
                        choices[0].push(b1);
                        each_choice(choices, |b| {
                            if let Some(own) = labelling(last, b) {
                                let quintic = self.mul(head, &self.shifted(b, a));
                                visit(self.class(&quintic), product(label, own));
                            }
                        });
                    }
                }
            });
        }
    }

    /// Takes the class of a g with a1 = 0 to that of g(x − a), for the a that gives this a1. The classes have
    /// these moduli, each of which divides the one before it and P^level. 5 is not in P.
    pub fn mover(&self, moduli: [Modulus; 4], a1: Element) -> impl Fn([u16; 4]) -> Class {
        let norm = self.ideal.norm();
        let fifth = (0..5).map(|k| 1 + k * norm).find(|n| n % 5 == 0).expect("5 is a unit") / 5;
        let a = self.reduce(a1 * -fifth);
        // For each coefficient and each of its residues, what that adds to the coefficients of g(x − a).
        let terms: [Vec<Polynomial>; 4] = std::array::from_fn(|k| {
            let power = self.shifted(&[Element::ZERO; 5][..3 - k], a);
            let term = |x| {
                let mut leading = [Element::ZERO; 6];
                leading[k + 2] = x;
                self.mul(&leading, &power)
            };
            ideal::residues(moduli[k]).map(term).collect()
        });
        let leading = self.shifted(&[Element::ZERO; 5], a);
        let indices = moduli.map(|to| {
            Vec::from_iter(ideal::residues(self.ideal).map(|x| ideal::index(to, x) as usize))
        });
        move |class| {
            let sum =
                |l: usize| (0..4).fold(leading[l], |it, k| it + terms[k][class[k] as usize][l]);
            Class::of_indices([0, 1, 2, 3].map(|k| indices[k][self.index(self.reduce(sum(k + 2)))]))
        }
    }

    /// As [`Modulus::reduce`], for coordinates under 2⁴⁶, and with few divisions or none.
    #[inline(always)]
    fn reduce(&self, x: Element) -> Element {
        let [Element { u: m11, .. }, Element { u: m12, v: m22 }] = self.ideal.basis();
        if self.prime.place.p == 2 {
            let steps = x.v >> m22.trailing_zeros();
            return Element::new((x.u - steps * m12) & (m11 - 1), x.v & (m22 - 1));
        }
        let steps = if m22 == 1 { x.v } else { x.v.div_euclid(m22) };
        Element::new((x.u - steps * m12).rem_euclid(m11), x.v - steps * m22)
    }

    /// That of a reduced element.
    fn index(&self, x: Element) -> usize {
        (x.u + self.ideal.basis()[0].u * x.v) as usize
    }

    /// That of a quintic with reduced coefficients.
    fn class(&self, g: &Polynomial) -> Class {
        Class::of_indices([2, 3, 4, 5].map(|k| self.index(g[k])))
    }

    /// The choices of each case. At a low level two may be the same, and are given once.
    fn cases(&self, cases: &[Vec<Valuation>]) -> Vec<Vec<Vec<Element>>> {
        let mut all: Vec<_> = cases.iter().map(|case| self.choices(case)).collect();
        all.dedup();
        all
    }

    /// For each valuation, the residues that can have it, in order.
    fn choices(&self, case: &[Valuation]) -> Vec<Vec<Element>> {
        let reaches =
            |x, nu: u32| self.prime.powers[self.level.min(nu as usize)].reduce(x) == Element::ZERO;
        let residues = |&valuation: &Valuation| {
            let can_have = |&x: &Element| match valuation {
                Valuation::Exactly(nu) if (nu as usize) < self.level => {
                    reaches(x, nu) && !reaches(x, nu + 1)
                }
                _ => reaches(x, valuation.least()),
            };
            ideal::residues(self.ideal).filter(can_have).collect()
        };
        case.iter().map(residues).collect()
    }

    /// Visits every product of one characteristic polynomial from each factor.
    fn each_head(
        &self,
        factors: &[Factor],
        detail: Detail,
        labelling: &impl Labelling,
        visit: &mut dyn FnMut(&Polynomial, LocalClasses),
    ) {
        let Some((&factor, before)) = factors.split_last() else {
            return visit(&ONE, 1);
        };
        let mut heads = Vec::new();
        self.each_head(before, detail, labelling, &mut |g, label| heads.push((*g, label)));
        let mut times = |h: Polynomial, own| match before {
            [] => visit(&h, own),
            _ => heads.iter().for_each(|(g, label)| visit(&self.mul(g, &h), product(*label, own))),
        };
        let shifts: Vec<_> = ideal::residues(self.prime.powers[1]).collect();
        for choices in self.cases(&self.prime.place.cases(factor, detail)) {
            if factor.f == 1 {
                each_choice(&choices, |b| {
                    if let Some(label) = labelling(Some(factor), b) {
                        shifts.iter().for_each(|&a| times(self.shifted(b, a), label));
                    }
                });
            } else if let Some(label) = labelling(Some(factor), &[]) {
                self.each_norm(&choices, |h| times(h, label));
            }
        }
    }

    /// Visits the norms of (x − a)² + b1·(x − a) + b2 from the unramified quadratic extension, whose
    /// integers are z0 + z1·y with y² = y + s.
    fn each_norm(&self, choices: &[Vec<Element>], mut visit: impl FnMut(Polynomial)) {
        let mul = |x, y| self.reduce(self.field.mul(x, y));
        let prime = self.prime.powers[1];
        let digits: Vec<_> = ideal::residues(prime).collect();
        // y ↦ y² − y takes 0 and 1 to the same value, so it misses another.
        let s = *(digits.iter())
            .find(|&&s| digits.iter().all(|&y| prime.reduce(mul(y, y) - y) != s))
            .expect("a map that is not one to one is not onto");
        let times = |x: [Element; 2], z: [Element; 2]| {
            let top = mul(x[1], z[1]);
            [mul(x[0], z[0]) + mul(s, top), mul(x[0], z[1]) + mul(x[1], z[0]) + top]
        };
        let coordinates = [&digits, &digits, &choices[0], &choices[0], &choices[1], &choices[1]];
        each_choice(&coordinates.map(Vec::clone), |z| {
            let (a, b1, b2) = ([z[0], z[1]], [z[2], z[3]], [z[4], z[5]]);
            let constant = times(a, [a[0] - b1[0], a[1] - b1[1]]);
            let [h0, h1] = [0, 1].map(|i| {
                let mut h = if i == 0 { ONE } else { [Element::ZERO; 6] };
                (h[1], h[2]) = (b1[i] - a[i] * 2, constant[i] + b2[i]);
                h
            });
            // N(h0 + h1·y) = h0² + h0·h1 − s·h1².
            let [h00, h01, h11] = [(h0, h0), (h0, h1), (h1, h1)].map(|(g, h)| self.mul(&g, &h));
            visit(std::array::from_fn(|k| h00[k] + h01[k] - mul(s, h11[k])));
        });
    }

    /// h(x − a), for the monic h with the further coefficients b.
    fn shifted(&self, b: &[Element], a: Element) -> Polynomial {
        let mut h = ONE;
        h[1..=b.len()].copy_from_slice(b);
        if a != Element::ZERO {
            for last in (1..=b.len()).rev() {
                for k in 1..=last {
                    h[k] = self.reduce(h[k] - self.field.mul(a, h[k - 1]));
                }
            }
        }
        h
    }

    fn mul(&self, g: &Polynomial, h: &Polynomial) -> Polynomial {
        let mut product = [Element::ZERO; 6];
        for (j, &y) in h.iter().enumerate().filter(|it| *it.1 != Element::ZERO) {
            for (sum, &x) in product[j..].iter_mut().zip(g) {
                *sum = *sum + if y == Element::ONE { x } else { self.field.mul(x, y) };
            }
        }
        product.iter_mut().for_each(|x| *x = self.reduce(*x));
        product
    }
}

/// Visits every way of taking one element from each of up to six lists. No list is empty.
fn each_choice(lists: &[Vec<Element>], mut visit: impl FnMut(&[Element])) {
    let (mut positions, mut choice) = ([0; 6], [Element::ZERO; 6]);
    choice.iter_mut().zip(lists).for_each(|(own, list)| *own = list[0]);
    loop {
        visit(&choice[..lists.len()]);
        let Some(turning) = (0..lists.len()).rfind(|&i| positions[i] + 1 < lists[i].len()) else {
            return;
        };
        positions[turning] += 1;
        positions[turning + 1..].fill(0);
        for i in turning..lists.len() {
            choice[i] = lists[i][positions[i]];
        }
    }
}

//! The order that is maximal at a prime P, by the Round 2 algorithm of Pohst and Zassenhaus over the
//! completion at P. It needs p < 2²³.
//!
//! Proof: "The exact exponent" in docs/proofs.md.

use std::array::from_fn;

use rug::Integer;
use rug::ops::Pow;

use super::divisor::{Divisor, Number};
use super::residues::Prime;
use crate::powers::power;
use crate::{Element, Quintic};

/// The steps from the order of g to one that is maximal at P, or has P to the power `enough` in
/// its index. In each, the elements of the basis with an entry give way to those entries divided by
/// the uniformiser. Entry j has no coordinate beyond j.
pub(crate) fn enlargements(prime: &Prime, g: &Quintic, enough: u32) -> Vec<Basis> {
    // A step costs two digits, and most raise the index by several. So few digits are tried first.
    let (p, digits) = (prime.p() as u64, 2 * enough);
    let [short, long] = [24, 50].map(|bits| (1_u64 << bits).ilog(p).min(digits));
    (Ring::<i64>::enlargements(prime, g, enough, short))
        .or_else(|| Ring::<i128>::enlargements(prime, g, enough, long))
        .or_else(|| Ring::<Integer>::enlargements(prime, g, enough, digits))
        .expect("each step raises the index")
}

/// An element of an order, by its coordinates in the basis.
type Vector<T> = [T; 5];

/// The products of the elements of a basis.
type Table<T> = [[Vector<T>; 5]; 5];

/// A basis of a subspace modulo P. Entry j, if there is one, has the coordinate 1 at j, and 0 at
/// the places of the other entries.
pub(crate) type Basis = [Option<Vector<Element>>; 5];

/// The integers of K modulo a power of p, as pairs of coordinates. In `i64` that power is under 2²⁴,
/// and the norm of w is at most 2¹⁰, so a sum of six products is under 2⁶². In `i128` it is under
/// 2⁵⁰, and such a sum under 2¹¹⁴.
struct Ring<'a, N> {
    prime: &'a Prime,
    modulus: Divisor<N>,
    p: Divisor<N>,
    /// p divided by the uniformiser.
    cofactor: [N; 2],
}

impl<'a, N: Number> Ring<'a, N> {
    fn new(prime: &'a Prime, modulus: Integer) -> Self {
        let unit = prime.ring.field.mul(prime.uniformiser, prime.cofactor).u / prime.p();
        let inverse = Integer::from(unit).invert(&modulus).expect("p divides the norm once");
        let number = |x: Integer| N::try_from(x).ok().expect("a residue that fits");
        let cofactor = [prime.cofactor.u, prime.cofactor.v];
        let cofactor = cofactor.map(|c| number(inverse.clone() * c % &modulus));
        let [modulus, p] = [modulus, prime.p().into()].map(|it| Divisor::new(number(it)));
        Self { prime, modulus, p, cofactor }
    }

    fn lift(x: Element) -> [N; 2] {
        [x.u.into(), x.v.into()]
    }

    /// Modulo p.
    fn residue(&self, x: &[N; 2]) -> Element {
        let [u, v] = x.clone().map(|c| c.modulo(&self.p).try_into().ok().expect("under p"));
        Element::new(u, v)
    }

    /// `sum` plus the products of the pairs.
    fn dot<'b>(&self, sum: [N; 2], pairs: impl Iterator<Item = ([N; 2], &'b [N; 2])>) -> [N; 2]
    where
        N: 'b,
    {
        let sum = pairs.fold(sum, |sum, (x, y)| self.add_product(sum, x, y));
        sum.map(|c| c.modulo(&self.modulus))
    }

    #[inline(always)]
    fn add_product(&self, [u, v]: [N; 2], [a, b]: [N; 2], other: &[N; 2]) -> [N; 2] {
        let [t, n] = [self.prime.ring.field.t(), self.prime.ring.field.n()].map(N::from);
        let [c, d] = other.clone();
        let top = b.clone() * d.clone();
        [u + a.clone() * c.clone() - top.clone() * n, v + a * d + b * c + top * t]
    }

    fn mul(&self, x: [N; 2], y: &[N; 2]) -> [N; 2] {
        self.dot(Self::lift(Element::ZERO), std::iter::once((x, y)))
    }

    /// An element of P divided by the uniformiser. It is known to one digit less.
    fn divide(&self, x: [N; 2]) -> [N; 2] {
        self.mul(x, &self.cofactor).map(|c| c / self.p.value.clone())
    }

    /// The sum of some vectors with small factors.
    fn combine<'b>(
        &self,
        factors: &Vector<Element>,
        vector: impl Fn(usize) -> &'b Vector<[N; 2]>,
    ) -> Vector<[N; 2]>
    where
        N: 'b,
    {
        let mut sum = [Element::ZERO; 5].map(Self::lift);
        for i in (0..5).filter(|&i| factors[i] != Element::ZERO) {
            let factor = Self::lift(factors[i]);
            sum = from_fn(|l| self.add_product(sum[l].clone(), factor.clone(), &vector(i)[l]));
        }
        sum.map(|x| x.map(|c| c.modulo(&self.modulus)))
    }

    /// The coordinates of y in the basis whose entries are replaced by those of `basis`.
    fn rebased(&self, y: &Vector<[N; 2]>, basis: &Basis) -> Vector<[N; 2]> {
        from_fn(|l| {
            let factor = |j: usize| Some(-basis[j]?[l]).filter(|&x| x != Element::ZERO);
            let others = (0..5).filter_map(|j| Some((Self::lift(factor(j)?), &y[j])));
            if basis[l].is_some() { y[l].clone() } else { self.dot(y[l].clone(), others) }
        })
    }

    /// `None` if the digits run out.
    fn enlargements(
        prime: &'a Prime,
        g: &Quintic,
        mut enough: u32,
        digits: u32,
    ) -> Option<Vec<Basis>> {
        let this = (digits >= 2).then(|| Self::new(prime, Integer::from(prime.p()).pow(digits)))?;
        let (mut table, mut steps) = (this.table(g), Vec::new());
        for _ in 0..digits / 2 {
            let multipliers = this.multipliers(&table);
            let gain = multipliers.iter().flatten().count() as u32;
            steps.push(multipliers);
            if gain == 0 || gain >= enough {
                return Some(steps);
            }
            enough -= gain;
            table = this.enlarged(&table, &multipliers);
        }
        None
    }

    /// The table of the order of g.
    fn table(&self, g: &Quintic) -> Table<[N; 2]> {
        let tail = g.0.map(|a| self.mul(Self::lift(-a), &Self::lift(Element::ONE)));
        let mut powers = vec![unit_vector(0).map(Self::lift)];
        for k in 0..8 {
            let last = &powers[k];
            powers.push(from_fn(|l| {
                let shifted = if l == 0 { Self::lift(Element::ZERO) } else { last[l - 1].clone() };
                self.dot(shifted, std::iter::once((last[4].clone(), &tail[4 - l])))
            }));
        }
        from_fn(|i| from_fn(|j| powers[i + j].clone()))
    }

    /// The x of the order that, divided by the uniformiser, take its radical into itself.
    fn multipliers(&self, table: &Table<[N; 2]>) -> Basis {
        let residues = from_fn(|i| from_fn(|j| from_fn(|l| self.residue(&table[i][j][l]))));
        let radical = radical(self.prime, &residues);
        if radical.iter().all(Option::is_none) {
            return radical;
        }
        // The radical has the basis of these vectors, and of the uniformiser times the others.
        let mut conditions = Vec::with_capacity(25);
        for (j, vector) in radical.iter().enumerate() {
            let vector = vector.unwrap_or(unit_vector(j).map(|x| self.prime.uniformiser * x.u));
            let products: [Vector<Element>; 5] = from_fn(|i| {
                let y = self.rebased(&self.combine(&vector, |k| &table[i][k]), &radical);
                from_fn(|l| match radical[l] {
                    Some(_) => self.residue(&y[l]),
                    None => self.residue(&self.divide(y[l].clone())),
                })
            });
            conditions.extend((0..5).map(|l| products.map(|product| product[l])));
        }
        kernel(self.prime, conditions)
    }

    /// The table of the order in whose basis each multiplier, divided by the uniformiser, stands in
    /// its place.
    fn enlarged(&self, table: &Table<[N; 2]>, multipliers: &Basis) -> Table<[N; 2]> {
        let vectors: [_; 5] = from_fn(|j| multipliers[j].unwrap_or(unit_vector(j)));
        let half: Table<_> = from_fn(|a| from_fn(|k| self.combine(&vectors[a], |i| &table[i][k])));
        let is_new = |j: usize| i32::from(multipliers[j].is_some());
        let product = |a: usize, b: usize| {
            let y = self.rebased(&self.combine(&vectors[b], |k| &half[a][k]), multipliers);
            from_fn(|l| match is_new(a) + is_new(b) - is_new(l) {
                -1 => self.mul(Self::lift(self.prime.uniformiser), &y[l]),
                times => (0..times).fold(y[l].clone(), |x, _| self.divide(x)),
            })
        };
        let mut products = half.clone();
        for (a, b) in (0..5).flat_map(|a| (a..5).map(move |b| (a, b))) {
            products[a][b] = product(a, b);
            products[b][a] = products[a][b].clone();
        }
        products
    }
}

fn unit_vector(j: usize) -> Vector<Element> {
    from_fn(|l| Element::new((l == j).into(), 0))
}

/// The nilpotent elements of an algebra modulo P: the kernel of a power of Frobenius' map.
/// Coordinates are reduced only modulo p, which is quicker.
fn radical(prime: &Prime, table: &Table<Element>) -> Basis {
    let (ring, norm) = (&prime.ring, prime.norm());
    let exponent = norm.pow(4_u64.ilog(norm) + 1);
    let mul = |x: Vector<Element>, y: Vector<Element>| {
        let mut sum = [Element::ZERO; 5];
        for (i, j) in (0..25).map(|k| (k / 5, k % 5)) {
            if x[i] != Element::ZERO && y[j] != Element::ZERO {
                let factor = ring.mul(x[i], y[j]);
                sum = from_fn(|l| sum[l] + ring.field.mul(factor, table[i][j][l]));
            }
        }
        sum.map(|x| ring.reduce(x))
    };
    let images: [_; 5] = from_fn(|i| power(unit_vector(i), exponent, mul));
    kernel(prime, (0..5).map(|l| images.map(|image| image[l])).collect())
}

/// The vectors on which all these linear forms vanish modulo P.
fn kernel(prime: &Prime, mut forms: Vec<Vector<Element>>) -> Basis {
    let (ring, mut pivots): (_, Basis) = (&prime.ring, [None; 5]);
    for j in 0..5 {
        let is_unit = |x: Element| x != Element::ZERO && !prime.divides(x);
        let Some(row) = forms.iter().position(|form| is_unit(form[j])) else {
            continue;
        };
        let form = forms.swap_remove(row);
        // The exponent is −1 modulo the order of the group, and is not 0.
        let inverse = power(form[j], 2 * prime.norm() - 3, |x, y| ring.mul(x, y));
        let form = form.map(|x| ring.mul(x, inverse));
        let others = forms.iter_mut().chain(pivots.iter_mut().flatten());
        for other in others.filter(|other| other[j] != Element::ZERO) {
            *other = from_fn(|l| ring.reduce(other[l] - ring.field.mul(other[j], form[l])));
        }
        pivots[j] = Some(form);
    }
    // Before its pivot a form lies in P, but need not be 0.
    let form = |l: usize, j: usize| pivots[l].filter(|_| l < j);
    let solution = |j: usize| from_fn(|l| form(l, j).map_or(unit_vector(j)[l], |form| -form[j]));
    from_fn(|j| pivots[j].is_none().then(|| solution(j)))
}

//! The congruences of a slice: classes of (a2, a3, a4, a5) at each prime of K, which the Chinese
//! remainder theorem combines as they are needed.
//!
//! Proof: "The congruences" in docs/proofs.md.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::classes::Classes;
use super::limits::MAX_CONGRUENCES;
use super::stored::StoredCongruence;
use crate::ramification::prime::PrimeIdeal;
use crate::{Element, Lattice, Modulus, QuadraticField, ideal};

/// The lift of a class at one prime to the integers of K: an a4 and an a5 that lie in the class at
/// that prime, and are zero at the other primes. By the Chinese remainder theorem, the sums of one
/// lift from each prime give all the allowed cosets of a4 and a5. Coordinates (u, v) are under 2²¹.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Lift {
    /// The lift of the residue of a4.
    pub a4: [i32; 2],
    /// The lift of the residue of a5.
    pub a5: [i32; 2],
}

impl Lift {
    /// Fills the empty list `sums` with every sum of one `a5` from each list. No list is empty.
    fn sum_a5(runs: &[&[Self]], sums: &mut Vec<[i32; 2]>) {
        let add = |x: [i32; 2], y: [i32; 2]| [x[0] + y[0], x[1] + y[1]];
        sums.push([0; 2]);
        for run in runs {
            let count = sums.len();
            for lift in &run[1..] {
                (0..count).for_each(|i| sums.push(add(sums[i], lift.a5)));
            }
            sums[..count].iter_mut().for_each(|sum| *sum = add(*sum, run[0].a5));
        }
    }
}

/// For each prime, the classes that agree with the coefficients chosen so far.
pub(super) type Ranges = [Range<u32>; MAX_CONGRUENCES];

/// The classes at all the primes, in one list.
#[derive(Clone, Debug)]
pub(super) struct Congruences {
    /// The moduli of a2 … a5 at each prime.
    moduli: Vec<[Modulus; 4]>,
    pub all: Ranges,
    indices: Vec<[u16; 4]>,
    /// The lattices in whose cosets a2 … a5 lie.
    pub lattices: [Lattice; 4],
    /// For each prime, the lift of each residue of a3.
    a3_lifts: Vec<Vec<Element>>,
    pub lifts: Vec<Lift>,
}

impl Congruences {
    pub fn new(field: QuadraticField, all_stored: &[StoredCongruence]) -> Self {
        let decode = |stored: &StoredCongruence| {
            let prime = PrimeIdeal::above(field, stored.p).swap_remove(stored.prime);
            let classes = Classes::decode(&prime, stored).expect("the unit was checked");
            (prime, classes)
        };
        let locals: Vec<_> = all_stored.iter().map(decode).collect();
        Self::of(field, &locals.iter().map(|(prime, classes)| (prime, classes)).collect::<Vec<_>>())
    }

    pub fn of(field: QuadraticField, locals: &[(&PrimeIdeal, &Classes)]) -> Self {
        let product = |k: usize, left_out: Option<usize>| {
            let others = (0..locals.len()).filter(|&i| Some(i) != left_out);
            others.fold(ideal::whole_ring(), |m, i| ideal::product(field, m, locals[i].1.moduli[k]))
        };
        let wholes = [0, 1, 2, 3].map(|k| product(k, None));
        let count = locals.iter().map(|(_, classes)| classes.list.len()).sum();
        let mut this = Self {
            moduli: locals.iter().map(|(_, classes)| classes.moduli).collect(),
            all: Default::default(),
            indices: Vec::with_capacity(count),
            lattices: wholes.map(|m| Lattice::new(field, m).expect("a small modulus")),
            a3_lifts: Vec::new(),
            lifts: Vec::with_capacity(count),
        };
        for (i, (prime, classes)) in locals.iter().enumerate() {
            let [a3, a4, a5] = [1, 2, 3].map(|k| {
                let one = prime.idempotent(field, classes.levels[k].into(), product(k, Some(i)));
                let lift =
                    |x| this.lattices[k].nearest_to_zero(wholes[k].reduce(field.mul(one, x)));
                ideal::residues(classes.moduli[k]).map(lift).collect::<Vec<_>>()
            });
            let start = this.indices.len() as u32;
            this.all[i] = start..start + classes.list.len() as u32;
            this.indices.extend(&classes.list);
            let [a4, a5] = [a4, a5].map(|lifts| Vec::from_iter(lifts.into_iter().map(narrow)));
            let lift = |&[.., x, y]: &[u16; 4]| Lift { a4: a4[x as usize], a5: a5[y as usize] };
            this.lifts.extend(classes.list.iter().map(lift));
            this.a3_lifts.push(a3);
        }
        this
    }

    /// The number of primes.
    pub fn len(&self) -> usize {
        self.moduli.len()
    }

    /// Those of the classes that allow x as the coefficient a(k + 2), if each prime has any. The
    /// classes must already agree in the coefficients before it.
    pub fn narrowed(&self, ranges: &Ranges, k: usize, x: Element) -> Option<Ranges> {
        let mut ranges = ranges.clone();
        for (range, moduli) in ranges.iter_mut().zip(&self.moduli) {
            let index = ideal::index(moduli[k], x) as u16;
            let list = &self.indices[range.start as usize..range.end as usize];
            let before = list.partition_point(|class| class[k] < index) as u32;
            let up_to = list.partition_point(|class| class[k] <= index) as u32;
            *range = (before < up_to).then_some(range.start + before..range.start + up_to)?;
        }
        Some(ranges)
    }

    /// The cosets of a3 among classes that share their a2: an element of each, and its classes.
    pub fn a3_cosets(&self, ranges: &Ranges) -> Vec<(Element, Ranges)> {
        let mut cosets = vec![(Element::ZERO, ranges.clone())];
        for (i, range) in ranges.iter().enumerate().take(self.len()) {
            let mut start = range.start;
            let mut longer = Vec::new();
            while start < range.end {
                let rest = &self.indices[start as usize..range.end as usize];
                let end = start + rest.partition_point(|class| class[1] == rest[0][1]) as u32;
                longer.extend(cosets.iter().cloned().map(|(sum, mut ranges)| {
                    ranges[i] = start..end;
                    (sum + self.a3_lifts[i][usize::from(rest[0][1])], ranges)
                }));
                start = end;
            }
            cosets = longer;
        }
        cosets
    }

    /// The cosets of a5 among classes that share their a2, a3 and a4: an element of each.
    pub fn a5_cosets(&self, ranges: &Ranges) -> Vec<[i32; 2]> {
        let run = |range: &Range<u32>| &self.lifts[range.start as usize..range.end as usize];
        let runs: Vec<_> = ranges[..self.len()].iter().map(run).collect();
        let mut sums = Vec::new();
        Lift::sum_a5(&runs, &mut sums);
        sums
    }

    /// The number of ways to take one class from each prime.
    pub fn count(&self, ranges: &Ranges) -> f64 {
        ranges[..self.len()].iter().map(|range| range.len() as f64).product()
    }
}

/// The coordinates (u, v) of an element that is known to have small ones.
#[inline]
pub(super) fn narrow(z: Element) -> [i32; 2] {
    [z.u, z.v].map(|x| x.try_into().expect("a coordinate under 2³¹"))
}

/// The element with these coordinates (u, v).
#[inline]
pub fn widen([u, v]: [i32; 2]) -> Element {
    Element::new(u.into(), v.into())
}

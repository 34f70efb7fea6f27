//! The congruence vectors of one target, and their division into units.
//!
//! The vectors with one a1 and one class of a2 form a *set*. By the Chinese remainder theorem it is
//! the product of one list of classes from each prime, so any vector can be had from its index, and
//! none is stored.
//!
//! Proof: "The units" in docs/getdecics.md.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::cut::{TOO_LARGE, VectorCutter};
use super::plan::{Target, digits};
use super::workload::Workload;
use crate::getdecics::unit::{Limits, Unit, Vector};
use crate::ramification::classes::Class;
use crate::{Element, Modulus, ideal};

/// The most vectors that a unit aims at before those with no a5 are dropped. However wrong the
/// estimates are, no unit gets twice as many.
const UNIT_CANDIDATES: f64 = 50_000.0;

/// The vectors with one a1, given by its slice, and with a2 in the class of `c2`.
struct VectorSet {
    slice: usize,
    c2: Element,
    len: usize,
    /// The work in each vector that is kept.
    work: Workload,
    /// The units that the whole set fills.
    units: f64,
}

/// The division of a target into units of about equal cost.
pub struct Partition<'a> {
    target: Target<'a>,
    task_size: u64,
    modulus: Modulus,
    /// For each prime and residue, the element of that class that is 0 at the other primes.
    lifts: Vec<Vec<Element>>,
    /// For each slice, the classes that hold an a5, where they have been listed.
    constant_terms: Vec<Option<HashSet<Element>>>,
    /// Those whose vectors are grouped come first, then those whose vectors are cut.
    sets: Vec<VectorSet>,
    /// The units filled before each set of the first kind, and by all of them.
    filled: Vec<f64>,
}

impl<'a> Target<'a> {
    /// Divides the target into units that take about as long as `task_size` polynomials do in a
    /// typical large unit.
    pub fn partition(self, task_size: u64) -> Partition<'a> {
        let (field, modulus) = (self.plan.field, self.modulus(None));
        let lifts = self.powers(&self.levels).enumerate().map(|(i, power)| {
            let one = self.plan.primes[i].idempotent(field, self.levels[i], self.modulus(Some(i)));
            ideal::residues(power).map(|x| modulus.reduce(field.mul(one, x))).collect()
        });
        let constant_terms = self.slices.iter().map(|slice| {
            let held = slice.ball.a5_rectangle().integers().filter(|&a5| slice.ball.holds_a5(a5));
            let classes = held.map(|a5| modulus.reduce(a5));
            slice.lists_a5(modulus.norm() as f64).then(|| classes.collect())
        });
        let mut partition = Partition {
            lifts: lifts.collect(),
            constant_terms: constant_terms.collect(),
            target: self,
            task_size,
            modulus,
            sets: Vec::new(),
            filled: vec![0.0],
        };
        let (small, large): (Vec<_>, Vec<_>) = (0..partition.target.slices.len())
            .flat_map(|slice| partition.sets_of(slice))
            .partition(|set| set.work.units(task_size) <= TOO_LARGE);
        for (b, set) in small.iter().enumerate() {
            partition.filled.push(partition.filled[b] + set.units);
        }
        partition.sets = small.into_iter().chain(large).collect();
        partition
    }
}

impl<'a> Partition<'a> {
    /// The sets of one a1 whose class of a2 is needed.
    fn sets_of(&self, index: usize) -> Vec<VectorSet> {
        let slice = &self.target.slices[index];
        if self.constant_terms[index].as_ref().is_some_and(HashSet::is_empty)
            || self.target.classes(index).any(<[_]>::is_empty)
        {
            return Vec::new();
        }
        let period = self.target.period(&self.target.levels);
        let mut classes = BTreeMap::<Element, (bool, f64, f64)>::new();
        for a2 in slice.ball.a2_rectangle().integers().filter(|&a2| slice.ball.holds_a2(a2)) {
            let (needed, count, weight) = classes.entry(self.modulus.reduce(a2)).or_default();
            *needed |= slice.ball.needs_a2(a2, period);
            *count += 1.0;
            *weight += slice.profile.weight_of_p2(slice.ball.scaled_p2(a2));
        }
        let norm = self.modulus.norm() as f64;
        let set = |(c2, (needed, count, weight))| {
            let len: usize = self.classes_with_a2(index, c2).map(<[_]>::len).product();
            let work = slice.vector_work(norm, count, weight);
            let each = work.units(self.task_size) * slice.share_with_a5(norm);
            (needed && len > 0).then_some(VectorSet {
                slice: index,
                c2,
                len,
                work,
                units: each.max(1.0 / UNIT_CANDIDATES) * len as f64,
            })
        };
        classes.into_iter().filter_map(set).collect()
    }

    /// For each prime, the classes of a slice that agree with c2.
    fn classes_with_a2(&self, slice: usize, c2: Element) -> impl Iterator<Item = &'a [Class]> {
        let powers = self.target.powers(&self.target.levels);
        powers.zip(self.target.classes(slice)).map(move |(power, classes)| {
            let residue = ideal::index(power, c2) as usize;
            let from = |residue| classes.partition_point(|class| class.indices()[0] < residue);
            &classes[from(residue)..from(residue + 1)]
        })
    }

    /// The vectors of a set with these indices, except those whose class holds no a5.
    fn vectors(&self, set: &VectorSet, indices: Range<usize>) -> impl Iterator<Item = Vector> {
        let lists: Vec<_> = self.classes_with_a2(set.slice, set.c2).collect();
        let (a1, c2) = (self.target.slices[set.slice].ball.a1, set.c2);
        let constant_terms = self.constant_terms[set.slice].as_ref();
        indices.filter_map(move |index| {
            let mut sums = [Element::ZERO; 3];
            let choices = digits(index, lists.iter().map(|classes| classes.len()));
            for ((classes, lifts), choice) in lists.iter().zip(&self.lifts).zip(choices) {
                for (sum, &residue) in sums.iter_mut().zip(&classes[choice].indices()[1..]) {
                    *sum = *sum + lifts[residue];
                }
            }
            let [c3, c4, c5] = sums.map(|sum| self.modulus.reduce(sum));
            constant_terms.is_none_or(|held| held.contains(&c5)).then_some([a1, c2, c3, c4, c5])
        })
    }

    /// The target's units, found as they are asked for.
    pub fn planned_units(&self) -> impl Iterator<Item = PlannedUnit<'_>> {
        let planned = move |vectors, part| PlannedUnit { partition: self, vectors, part };
        let grouped = self.filled.len() - 1;
        let total = self.filled[grouped];
        let count = total.round().max(1.0) as u64;
        let boundary = move |k: u64| {
            if k < count { self.position(total * k as f64 / count as f64) } else { (grouped, 0) }
        };
        let groups = (0..count).map(move |k| boundary(k)..boundary(k + 1));
        let large = self.sets.iter().enumerate().skip(grouped);
        let parts = large.flat_map(move |(b, set)| {
            (0..set.len).flat_map(move |i| {
                let slice = &self.target.slices[set.slice];
                (self.vectors(set, i..i + 1))
                    .map(move |vector| VectorCutter::new(slice, self.modulus, vector, set.work))
                    .flat_map(|cutter| cutter.cut(self.task_size))
                    .map(move |part| planned((b, i)..(b, i + 1), Some(part)))
            })
        });
        let groups = groups.filter(|vectors| !vectors.is_empty());
        groups.map(move |vectors| planned(vectors, None)).chain(parts)
    }

    /// The set, and the index in it, at which the grouped vectors have filled this many units.
    /// It never falls as `units` rises, so that the groups tile the sets.
    fn position(&self, units: f64) -> (usize, usize) {
        let b = self.filled[1..].partition_point(|&end| end <= units);
        if b + 1 == self.filled.len() {
            return (b, 0);
        }
        let VectorSet { len, units: whole, .. } = self.sets[b];
        (b, len.min(((units - self.filled[b]) / whole * len as f64).round() as usize))
    }
}

#[cfg(test)]
impl Partition<'_> {
    /// The vector that a quintic falls in, as a unit, without going through all of them.
    pub(super) fn unit_of(&self, quintic: &crate::Quintic) -> Option<Unit> {
        let [a1, a2, ..] = quintic.0;
        let set = self.sets.iter().find(|set| {
            self.target.slices[set.slice].ball.a1 == a1 && set.c2 == self.modulus.reduce(a2)
        })?;
        let (mut index, mut stride) = (0, 1);
        for (i, classes) in self.classes_with_a2(set.slice, set.c2).enumerate() {
            let power = self.target.plan.primes[i].powers[self.target.levels[i]];
            index += stride * classes.binary_search(&Class::new(power, &quintic.0[1..])).ok()?;
            stride *= classes.len();
        }
        let vector = self.vectors(set, index..index + 1).next()?;
        Some(self.target.unit(self.modulus, vec![vector], Limits::default()))
    }
}

/// A unit whose vectors have not been listed yet. Several can be built at once, on different
/// threads.
pub struct PlannedUnit<'a> {
    partition: &'a Partition<'a>,
    /// From one set and index to another.
    vectors: Range<(usize, usize)>,
    /// For a part of one vector, its limits and its work.
    part: Option<(Limits, Workload)>,
}

impl PlannedUnit<'_> {
    /// The unit and the work in it. `None` if it turns out to have no vector.
    pub fn build(&self) -> Option<(Unit, Workload)> {
        let (partition, Range { start, end }) = (self.partition, &self.vectors);
        let mut vectors = Vec::new();
        let mut work = Workload::default();
        for (b, set) in partition.sets.iter().enumerate().take(end.0 + 1).skip(start.0) {
            let first = if b == start.0 { start.1 } else { 0 };
            let last = if b == end.0 { end.1 } else { set.len };
            let before = vectors.len();
            vectors.extend(partition.vectors(set, first..last));
            work = work + set.work * (vectors.len() - before) as f64;
        }
        let (limits, mut work) = self.part.unwrap_or((Limits::default(), work));
        work.vectors = vectors.len() as f64;
        let unit = partition.target.unit(partition.modulus, vectors, limits);
        (!unit.vectors.is_empty()).then_some((unit, work))
    }
}

//! Checks a list of decics against a region without searching it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::region::{Position, Region, search_order};
use super::unit::Vector;
use crate::{Decic, Element, Verdict, factorisation, plain};

/// Proof that a list of decics is not the result of a unit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("polynomial {} {cause}: {decic}", index + 1)]
pub struct FalseListing {
    index: usize,
    decic: Decic,
    cause: &'static str,
}

/// Where the search meets a quintic: its vector, then [`search_order`].
type Occurrence = (usize, [Element; 4]);

impl Region {
    /// Proves that the search finds each of `decics`, in this order and exactly as often as it is
    /// listed, and returns where. A true result is never refused, but neither is one that lacks
    /// every copy of some decic.
    ///
    /// It stops at the first false entry, so a list costs at most what the true one does.
    pub fn locate(&self, decics: &[Decic]) -> Result<Vec<Position>, FalseListing> {
        let mut vectors_by_class: HashMap<Vector, Vec<usize>> = HashMap::new();
        for (index, &vector) in self.unit().vectors.iter().enumerate() {
            vectors_by_class.entry(self.class(vector)).or_default().push(index);
        }
        let refuse = |index, cause| FalseListing { index, decic: decics[index], cause };

        // The occurrences of each decic that no entry has taken yet, last first.
        let mut free: HashMap<Decic, Vec<Occurrence>> = HashMap::new();
        let mut taken: Vec<Occurrence> = Vec::new();
        for (index, decic) in decics.iter().enumerate() {
            let refuse = |cause| refuse(index, cause);
            let occurrences = match free.entry(*decic) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(self.occurrences(decic, &vectors_by_class).map_err(refuse)?)
                }
            };
            let occurrence = occurrences
                .pop()
                .ok_or_else(|| refuse("is listed more often than the search finds it"))?;
            if taken.last() >= Some(&occurrence) {
                return Err(refuse("is out of search order, or an earlier copy of it is missing"));
            }
            taken.push(occurrence);
        }
        if let Some(index) = decics.iter().position(|decic| !free[decic].is_empty()) {
            return Err(refuse(index, "is listed less often than the search finds it"));
        }
        let position =
            |(vector, [a5, a2, ..]): Occurrence| Position { vector: vector as u64, a5, a2 };
        Ok(taken.into_iter().map(position).collect())
    }

    /// What a quintic shares with the vectors whose congruences it meets.
    fn class(&self, mut coefficients: Vector) -> Vector {
        for c in &mut coefficients[1..] {
            *c = self.unit().modulus.reduce(*c);
        }
        coefficients
    }

    /// Every occurrence of the decic in the search, last first; or why there is none.
    fn occurrences(
        &self,
        decic: &Decic,
        vectors_by_class: &HashMap<Vector, Vec<usize>>,
    ) -> Result<Vec<Occurrence>, &'static str> {
        let unit = self.unit();
        let discriminant = plain::discriminant(decic);
        if !plain::is_square_apart_from(&discriminant, &unit.primes) {
            return Err("fails the polynomial discriminant test");
        }
        let quintics = factorisation::quintics(decic, &discriminant, unit.field);
        if quintics.is_empty() {
            return Err("is not the norm of any small quintic over the unit's base field");
        }
        let mut occurrences = Vec::new();
        for quintic in &quintics {
            let vectors = vectors_by_class.get(&self.class(quintic.0)).into_iter().flatten();
            let inspecting = vectors.filter(|&&vector| self.contains(vector, quintic));
            occurrences.extend(inspecting.map(|&vector| (vector, search_order(quintic))));
        }
        if occurrences.is_empty() {
            return Err("is not in the unit's region");
        }
        occurrences.sort_unstable_by(|a, b| b.cmp(a));
        // The dearest test comes last, when the region has bounded the coefficients.
        match plain::judge(decic, &unit.primes) {
            Verdict::Reducible => Err("is reducible"),
            Verdict::Ramified => Err("defines a field that is ramified outside S"),
            Verdict::Unramified => Ok(occurrences),
        }
    }
}

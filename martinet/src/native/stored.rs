//! A slice, its congruences and its parts, in the form in which a plan makes them and a unit stores
//! them.

use serde::{Deserialize, Serialize};

use super::congruences::widen;
use crate::{Element, Quintic};

/// A slice as a unit states it, with those of its parts that the unit holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredSlice {
    /// D, the norm of the relative discriminant.
    pub discriminant_norm: u128,
    pub a1: [i32; 2],
    /// The sieve takes so many ideals from the start of [`super::sieve::ideals::Ideal::all`].
    pub ideals: usize,
    /// For each class δ, bit i is set if it is no square at ideal i.
    pub characters: Vec<u64>,
    pub congruences: Vec<StoredCongruence>,
    /// Where the first part begins.
    pub from: Vec<i32>,
    pub parts: Vec<StoredPart>,
}

/// The classes at one prime of K.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredCongruence {
    pub p: u32,
    /// 0, or 1 for the second prime above a p that splits.
    pub prime: usize,
    /// The powers of the prime modulo which a2 … a5 are taken.
    pub levels: [u8; 4],
    /// The numbers of the classes: the first, and then each one less the one before.
    pub classes: Vec<u64>,
}

/// The estimated microseconds and candidates of a part, and where it ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct StoredPart(pub u32, pub u64, pub Vec<i32>);

/// A position in a slice, whose quintics are ordered by the coordinates a2.v, a2.u, a3.v, a3.u and
/// a4.v. A part holds the quintics from one key up to the next.
pub(super) type Key = [i32; 5];

impl StoredSlice {
    pub fn a1(&self) -> Element {
        widen(self.a1)
    }

    /// The start of each part, and the end of the last.
    pub fn cuts(&self) -> Vec<Key> {
        let key = |numbers: &[i32]| std::array::from_fn(|i| *numbers.get(i).unwrap_or(&i32::MIN));
        let end = |StoredPart(.., until): &StoredPart| match until.len() {
            0 => [i32::MAX; 5],
            _ => key(until),
        };
        std::iter::once(key(&self.from)).chain(self.parts.iter().map(end)).collect()
    }
}

/// The position of a quintic in its slice.
pub(super) fn key(Quintic([_, a2, a3, a4, _]): &Quintic) -> Key {
    [a2.v, a2.u, a3.v, a3.u, a4.v].map(|x| x as i32)
}

//! Divides units into shards of about equal cost, in the same way on every machine.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ffi::OsStr;
use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::error::Error;

/// One of several shares of about equal cost. It is read from `I/N`, where I counts from 0.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: usize,
    count: usize,
}

/// All that decides the shard of a unit: its cost, then a digest of its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight(u64, [u8; 16]);

impl Weight {
    pub fn new(name: &OsStr, cost: u64) -> Self {
        let digest = Sha256::digest(name.as_encoded_bytes());
        Self(cost.max(1), std::array::from_fn(|i| digest[i]))
    }
}

impl Shard {
    /// Whether each unit belongs to this shard. The costliest unit goes first, and each to the
    /// shard with the least so far, so no two shards differ by more than the cost of one unit.
    ///
    /// The jobs of one search may run different releases, so this rule must never change.
    pub(super) fn select(self, units: &[Weight]) -> Vec<bool> {
        let mut order: Vec<_> = (0..units.len()).collect();
        order.sort_unstable_by_key(|&unit| Reverse(units[unit]));
        let empty = (0..self.count.min(units.len())).map(|shard| Reverse((0, shard)));
        let mut shards: BinaryHeap<Reverse<(u128, usize)>> = empty.collect();
        let mut selected = vec![false; units.len()];
        for unit in order {
            let mut lightest = shards.peek_mut().expect("there is a shard");
            let Reverse((cost, shard)) = &mut *lightest;
            *cost += u128::from(units[unit].0);
            selected[unit] = *shard == self.index;
        }
        selected
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = |text: &str| text.trim().parse().ok();
        Err(Error::BadInput(match text.split_once('/').map(|(i, n)| (number(i), number(n))) {
            Some((Some(index), Some(count))) if index < count => return Ok(Self { index, count }),
            Some((Some(_), Some(count @ 1..))) => {
                format!("shards count from 0, so the last of {count} is {}/{count}", count - 1)
            }
            _ => "expected I/N, such as 0/4 for the first of four shards".into(),
        }))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weights(costs: impl Iterator<Item = u64>) -> Vec<Weight> {
        let weight = |(i, cost)| Weight::new(format!("unit{i}").as_ref(), cost);
        costs.enumerate().map(weight).collect()
    }

    /// The one shard of each unit.
    fn shards(units: &[Weight], count: usize) -> Vec<usize> {
        let all: Vec<_> = (0..count).map(|index| Shard { index, count }.select(units)).collect();
        let owner = |unit: usize| {
            let owners: Vec<_> = (0..count).filter(|&shard| all[shard][unit]).collect();
            assert_eq!(owners.len(), 1);
            owners[0]
        };
        (0..units.len()).map(owner).collect()
    }

    #[test]
    fn shards_are_disjoint_even_and_independent_of_the_order_of_the_units() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (length, count) in [(0, 2), (3, 7), (100, 1), (100, 3), (1000, 16)] {
            let mut units = weights((0..length).map(|_| rng.u64(..1000) >> rng.u32(..10)));
            let owners = shards(&units, count);
            let mut costs = vec![0; count];
            (owners.iter().zip(&units)).for_each(|(&shard, unit)| costs[shard] += unit.0);
            let spread = costs.iter().max().unwrap() - costs.iter().min().unwrap();
            assert!(spread <= units.iter().max().map_or(0, |unit| unit.0));
            units.reverse();
            assert!(shards(&units, count).iter().eq(owners.iter().rev()));
        }
    }

    #[test]
    fn the_rule_has_not_changed() {
        let units = weights([5, 9, 5, 5, 1, 0, 20, 5].into_iter());
        assert_eq!(shards(&units, 3), [2, 1, 2, 2, 1, 1, 0, 1]);
    }
}

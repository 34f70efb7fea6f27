//! A random choice among the batches of a GetDecics unit, each as likely as any other.

use std::fmt;
use std::hash::{BuildHasher, RandomState};

/// A choice among the parts of a unit. It holds none of them, so its size is fixed.
pub struct Sample {
    parts: u64,
    chosen: u64,
    seed: u64,
}

impl Sample {
    /// Chooses this share of the parts, rounded up.
    pub fn draw(parts: u64, fraction: f64) -> Self {
        Self {
            parts,
            chosen: (fraction * parts as f64).ceil() as u64,
            seed: unforeseeable_seed(),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.chosen == self.parts
    }

    /// The chosen ones among all the parts.
    pub fn of<T>(&self, parts: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        let choices = choices(self.parts, self.chosen, self.seed);
        (parts.zip(choices)).filter_map(|(part, take)| take.then_some(part))
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} parts", self.chosen, self.parts)
    }
}

/// The keys of a `RandomState` come from the system's entropy, so no sender can foresee them.
pub fn unforeseeable_seed() -> u64 {
    RandomState::new().hash_one(())
}

/// Proof that a result is false. It ends the search of a sample early.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(pub String);

/// `total` answers of which `wanted` are yes, every such sequence being equally likely.
fn choices(total: u64, mut wanted: u64, seed: u64) -> impl Iterator<Item = bool> {
    let mut random = fastrand::Rng::with_seed(seed);
    (1..=total).rev().map(move |left| {
        let take = random.u64(..left) < wanted;
        wanted -= u64::from(take);
        take
    })
}

#[cfg(test)]
mod tests {
    use super::choices;

    #[test]
    fn every_part_is_as_likely_as_any_other() {
        let mut taken = [0; 10];
        for seed in 0..10_000 {
            let choices: Vec<bool> = choices(10, 3, seed).collect();
            assert_eq!(choices.iter().filter(|&&take| take).count(), 3);
            taken
                .iter_mut()
                .zip(choices)
                .for_each(|(sum, take)| *sum += u32::from(take));
        }
        assert!(
            taken.iter().all(|sum| (2800..3200).contains(sum)),
            "{taken:?}"
        );
    }
}

//! What is found in a unit whose parts are searched whole.

use martinet::Decic;
use martinet::native::Outcome;
use serde::{Deserialize, Serialize};

use super::Findings;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    /// The number of witnesses, their hash and the decics, for each finished part.
    parts: Vec<(u64, u64, Vec<[i64; 11]>)>,
}

impl Parts {
    pub fn new(outcomes: &[Outcome]) -> Self {
        let entry = |it: &Outcome| (it.witnesses, it.hash, it.decics.iter().map(|f| f.0).collect());
        Self { parts: outcomes.iter().map(entry).collect() }
    }

    pub fn count(&self) -> usize {
        self.parts.len()
    }

    pub fn outcomes(self) -> Vec<Outcome> {
        let decics = |all: Vec<_>| all.into_iter().map(Decic).collect();
        let outcome = |(witnesses, hash, all)| Outcome { witnesses, hash, decics: decics(all) };
        self.parts.into_iter().map(outcome).collect()
    }

    /// Why a unit of so many parts cannot be in this state, if it cannot.
    pub fn fault(&self, all: usize, is_finished: bool) -> Option<&'static str> {
        (self.count() > all || is_finished && self.count() < all)
            .then_some("its number of parts is wrong")
    }
}

impl Findings for Parts {
    fn append(&mut self, next: Self) {
        self.parts.extend(next.parts);
    }

    fn decics_since(&self, cursor: &mut usize) -> Vec<Decic> {
        let new = &self.parts[std::mem::replace(cursor, self.count())..];
        new.iter().flat_map(|part| &part.2).copied().map(Decic).collect()
    }
}

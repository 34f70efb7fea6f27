//! The digests of a certificate of version 1.
//!
//! The parts of a search are numbered through all its units. A *block* is a run of parts with one
//! short hash, and a *group* is a run of units with a digest of them and one of their results.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::fields::expected::Evidence;
use crate::method::Listing;
use crate::monitor::Monitor;

/// The hexadecimal digits of a block's hash.
const HASH_DIGITS: usize = 8;

/// With these, the digests take at most 19 kB and the hashes 280 kB.
const MOST_GROUPS: u64 = 128;
const MOST_BLOCKS: u64 = 1 << 15;

const BLOCKS_IN_A_LINE: usize = 16;

/// Takes items of text, and gives the SHA-256 of each run of so many.
pub struct Groups {
    size: u64,
    taken: u64,
    open: Sha256,
    digests: Vec<String>,
}

impl Groups {
    pub fn new(size: u64) -> Self {
        Self { size, taken: 0, open: Sha256::new(), digests: Vec::new() }
    }

    /// Adds a digest, as a line of hexadecimal digits.
    pub fn add_digest(&mut self, digest: [u8; 32]) {
        self.add(hex::encode(digest) + "\n");
    }

    fn add(&mut self, item: impl AsRef<[u8]>) {
        self.open.update(item);
        self.taken += 1;
        if self.taken == self.size {
            self.close();
        }
    }

    fn close(&mut self) {
        if std::mem::take(&mut self.taken) > 0 {
            self.digests.push(format!("{:x}", self.open.finalize_reset()));
        }
    }

    pub fn finish(mut self) -> Vec<String> {
        self.close();
        self.digests
    }
}

/// Of the whole search.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub units: u64,
    pub parts: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Digests {
    pub units_in_a_group: u64,
    /// For each group.
    pub units_sha256: Vec<String>,
    pub results_sha256: Vec<String>,
    pub parts_in_a_block: u64,
    /// The hashes of the blocks, joined and cut into lines.
    block_hashes: Vec<String>,
}

impl Digests {
    pub fn of(search: &Evidence, monitor: &Monitor) -> Result<(Counts, Self)> {
        let parts = search.entries.iter().filter_map(|it| it.parts).sum();
        let counts = Counts { units: search.entries.len() as u64, parts };
        let step = monitor.step("certifying", "results", counts.units);
        let listings = search.listings().map(|it| step.advance(1).and(it));
        Ok((counts, Self::of_listings(counts, listings)?))
    }

    fn of_listings(
        counts: Counts,
        listings: impl Iterator<Item = Result<Listing>>,
    ) -> Result<Self> {
        let units_in_a_group = counts.units.div_ceil(MOST_GROUPS).max(1);
        let parts_in_a_block = counts.parts.div_ceil(MOST_BLOCKS).max(1);
        let [mut units, mut results, mut blocks] =
            [units_in_a_group, units_in_a_group, parts_in_a_block].map(Groups::new);
        for listing in listings {
            let Listing { unit, digest, parts, .. } = listing?;
            unit.into_iter().for_each(|unit| units.add(unit.digest + "\n"));
            results.add_digest(digest);
            parts.iter().for_each(|part| blocks.add(part));
        }
        let joined = |hashes: &[String]| hashes.iter().map(|hash| &hash[..HASH_DIGITS]).collect();
        let block_hashes = blocks.finish().chunks(BLOCKS_IN_A_LINE).map(joined).collect();
        let (units_sha256, results_sha256) = (units.finish(), results.finish());
        Ok(Self { units_in_a_group, units_sha256, results_sha256, parts_in_a_block, block_hashes })
    }

    /// How they disagree with the counts, if they do.
    pub fn fault(&self, Counts { units, parts }: Counts) -> Option<&'static str> {
        let runs = |all: u64, each| (each > 0).then(|| all.div_ceil(each) as usize);
        let (groups, hashes) = (runs(units, self.units_in_a_group), self.block_hashes.concat());
        let blocks = (hashes.is_ascii() && hashes.len().is_multiple_of(HASH_DIGITS))
            .then_some(hashes.len() / HASH_DIGITS);
        if [&self.units_sha256, &self.results_sha256].map(|d| Some(d.len())) != [groups; 2] {
            return Some("it does not have two digests for each group of units");
        }
        (blocks.is_none() || blocks != runs(parts, self.parts_in_a_block))
            .then_some("it does not have one hash for each block of parts")
    }

    /// The hash of each block.
    pub fn block_hashes(&self) -> Vec<String> {
        let digits = self.block_hashes.concat();
        let hash = |at| digits[at..at + HASH_DIGITS].into();
        (0..digits.len()).step_by(HASH_DIGITS).map(hash).collect()
    }
}

/// The hash of a block whose parts have these lines.
pub fn block_hash(parts: &[String]) -> String {
    format!("{:.HASH_DIGITS$x}", Sha256::digest(parts.concat()))
}

#[cfg(test)]
mod tests {
    use martinet::native::{Outcome, Report};

    use super::*;
    use crate::method::Files;
    use crate::method::native_v1::NativeV1;

    #[test]
    fn the_size_does_not_grow_with_the_search() {
        let report = Report { unit: [0; 32], parts: vec![Outcome::default(); 32], seconds: 0 };
        let (counts, listing) =
            (Counts { units: 4096, parts: 4096 * 32 }, || NativeV1::listing(&report));
        let digests = Digests::of_listings(counts, (0..4096).map(|_| Ok(listing()))).unwrap();
        assert_eq!(digests.fault(counts), None);
        assert_eq!(digests.block_hashes().len() as u64, MOST_BLOCKS);
        assert_eq!(digests.block_hashes()[9], block_hash(&listing().parts[..4]));
        assert!(serde_json::to_string_pretty(&digests).unwrap().len() < 299_000);
    }
}

//! The interface of the back ends that search GetDecics' units.

use super::region::{Batch, Region, search_order};
use crate::{Control, Device, Quintic, Verdict};

/// What a back end found in a batch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BatchResult {
    /// The number of quintics in the batch.
    pub inspected: u64,
    /// Those that pass the discriminant test, in search order.
    pub passed: Vec<Quintic>,
}

impl BatchResult {
    /// The result for quintics found in any order, each with the index of its vector.
    pub fn sorted(inspected: u64, mut passed: Vec<(u64, Quintic)>) -> Self {
        passed.sort_unstable_by_key(|(vector, quintic)| (*vector, search_order(quintic)));
        Self { inspected, passed: passed.into_iter().map(|(_, quintic)| quintic).collect() }
    }
}

/// A batch under way. Calling it waits for its result; dropping it abandons the batch.
pub type Pending<'a> = Box<dyn FnOnce() -> anyhow::Result<BatchResult> + 'a>;

/// A way of searching GetDecics' units.
pub trait Backend: Device {
    /// The [`Batch::cost`] that suits this back end for its next batch.
    fn batch_cost(&self) -> f64;

    /// Starts on a batch. Both steps fail with [`crate::Stopped`] soon after `control` is stopped.
    fn start<'a>(&'a self, batch: &Batch, control: &'a Control) -> anyhow::Result<Pending<'a>>;

    /// Applies the irreducibility and field tests to a quintic that passed the first.
    fn judge(&self, region: &Region, quintic: &Quintic) -> Verdict {
        region.field_tests().judge(quintic)
    }
}

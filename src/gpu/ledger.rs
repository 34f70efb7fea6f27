//! The account of one card's allocations, reported at debug level.

use std::sync::{Arc, Mutex};

/// What has been allocated on one card. It logs its balance when the card is closed.
#[derive(Default)]
pub struct Ledger(Mutex<Balance>);

#[derive(Default)]
struct Balance {
    allocations: u64,
    releases: u64,
    bytes: usize,
    peak_bytes: usize,
}

/// One live allocation in a [`Ledger`].
pub struct Entry {
    ledger: Arc<Ledger>,
    bytes: usize,
}

impl Ledger {
    /// Records an allocation until the entry is dropped.
    pub fn enter(self: &Arc<Self>, kind: &str, bytes: usize) -> Entry {
        let mut balance = self.0.lock().unwrap();
        balance.allocations += 1;
        balance.bytes += bytes;
        balance.peak_bytes = balance.peak_bytes.max(balance.bytes);
        log::debug!(
            "ledger: {bytes} bytes of {kind} memory, {} in all",
            balance.bytes
        );
        Entry {
            ledger: Arc::clone(self),
            bytes,
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut balance = self.ledger.0.lock().unwrap();
        balance.releases += 1;
        balance.bytes -= self.bytes;
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        let balance = self.0.lock().unwrap();
        log::debug!(
            "ledger closed: {} allocations, {} releases, peak {} bytes, {} bytes left",
            balance.allocations,
            balance.releases,
            balance.peak_bytes,
            balance.bytes
        );
    }
}

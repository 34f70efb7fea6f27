//! The sizes of the buffers.

/// The room in the buffers of one pass.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    /// The number of lists of tuples, and of candidates.
    pub lists: usize,
    pub families: usize,
    pub tuples: usize,
    pub candidates: usize,
    pub survivors: usize,
}

impl Capacity {
    /// The room for each of so many `streams`. Together they take under 80 MB on the card and 26 MB
    /// of unified memory, or 90 and 80 MB without the sieve, when every polynomial is a survivor.
    ///
    /// Drivers allocate in pieces of 1 or 2 MiB, which the larger buffers just fill. No buffer has
    /// more than `most` entries.
    pub fn new(streams: usize, no_sieve: bool, most: usize) -> Self {
        // With three, the card has a pass to begin while the host learns that one has ended.
        let lists = streams.min(3);
        let share = |total: usize| total / streams.max(8);
        let unsieved = (1 << 19) / streams;
        Self {
            lists,
            families: most.min(share(63_000)),
            tuples: most.min(161_000 / lists),
            candidates: most.min(if no_sieve { unsieved } else { 312_000 / lists }),
            survivors: most.min(if no_sieve { unsieved } else { share(1 << 16) }),
        }
    }
}

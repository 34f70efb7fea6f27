//! The paths and names that version 0.1.0 gave to what is now in [`crate::getdecics`]. Programs
//! that use them keep working, which `tests/released.rs` checks.

#[doc(hidden)]
pub use crate::getdecics::{
    Backend, Band, Bands, Batch, BatchResult as Harvest, Batches, Bound, Counts, FalseListing,
    Families, Family, Limits, Pending, Position, PrimeSet, RangeError, Region, Report, Scale,
    SievePrimes, SplitPrime, StepRange, Thresholds, Unit, Vector,
};

/// Now [`crate::getdecics::generation`].
#[doc(hidden)]
pub mod generation {
    pub use crate::BaseField as Outline;
    pub use crate::getdecics::generation::{
        Estimate, Partition as Layout, Plan, PlannedUnit as Draft, Target, Workload as Work,
    };
}

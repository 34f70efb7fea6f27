//! The estimated cost of the parts of a region. The unit of cost is the time of one polynomial.
//!
//! Costs set the lengths of batches and the progress that is shown, and no result depends on them.

use super::Region;

/// The set-up of a vector, a family and a tuple, each in polynomials' worth of time.
pub(super) const VECTOR_COST: f64 = 1000.0;
const FAMILY_COST: f64 = 600.0;
const TUPLE_COST: f64 = 500.0;

/// The values of a2 and rows of a5 that can be listed in a small part of a second.
pub(super) const MOST_LISTED: f64 = 2e7;

impl Region {
    /// About how many values of a2 and rows of a5 [`Self::pair_ranges`] goes through, at most.
    pub(super) fn listing_size(&self, vector: usize) -> f64 {
        let (unit, bound) = (self.unit(), self.bound(vector));
        let height = (bound.a5_length as f64 / unit.field.discriminant().abs() as f64).sqrt();
        bound.c * bound.c / self.covolume() + 3.0 * height / unit.modulus.basis()[1].v as f64
    }

    /// The mean cost of a family. The range of a3 has an area in proportion to C³.
    pub(super) fn family_cost(&self, vector: usize) -> f64 {
        let c = self.bound(vector).c;
        FAMILY_COST + 0.025 * c * c * c / self.covolume() * self.tuple_cost(vector)
    }

    /// The mean cost of a tuple. The range of a4 has an area in proportion to C⁴.
    pub(super) fn tuple_cost(&self, vector: usize) -> f64 {
        let c = self.bound(vector).c;
        TUPLE_COST + 0.002 * c * c * c * c / self.covolume()
    }

    /// The area for each point of the modulus.
    fn covolume(&self) -> f64 {
        let unit = self.unit();
        unit.modulus.norm() as f64 * (unit.field.discriminant().abs() as f64).sqrt()
    }
}

//! The region of a unit: which quintics are inspected, and in what order.
//!
//! Martinet's bound C on the sum of the squared absolute values of all ten roots limits a2 and a5
//! ([`bound`]). Given a5, Pohst's bounds on the power sums limit a3 and a4 ([`pohst`],
//! [`thresholds`]). Here p_k is the k-th power sum of the roots of the quintic, s_k is that of the
//! decic, and b1 … b10 are the coefficients of the decic.
//!
//! The search fixes a5 and a2, which gives a *family*, and then a3, which gives a *tuple*. The a4
//! of a tuple are the points of a lattice in a plane, and [`band`] finds them a row at a time.

mod band;
mod batch;
mod bound;
mod coefficients;
mod cost;
mod expansion;
mod family;
mod pairs;
mod pohst;
mod position;
mod progress;
mod range;
mod template;
mod thresholds;
mod tuples;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Arc, OnceLock};

use super::sieve_primes::SievePrimes;
use super::unit::Unit;
use crate::{Element, FieldTests, Lattice, Quintic};
pub use band::{Band, Bands};
pub use batch::{Batch, Batches};
pub use bound::Bound;
pub use family::Family;
pub use pairs::Families;
pub use position::Position;
pub(super) use position::search_order;
pub use range::RangeError;
pub use thresholds::Thresholds;

/// A unit whose ranges have been checked, with all that is computed once for it. Clones share it.
#[derive(Clone)]
pub struct Region(Arc<Shared>);

struct Shared {
    unit: Unit,
    lattice: Lattice,
    bounds: BTreeMap<Element, Bound>,
    sieve_primes: OnceLock<SievePrimes>,
    field_tests: OnceLock<FieldTests>,
    /// The estimated cost before each vector, and of the whole unit.
    costs: OnceLock<Vec<f64>>,
}

impl Region {
    /// The region of `unit`, unless a quantity could leave the range that holds it.
    pub fn new(unit: Unit) -> Result<Self, RangeError> {
        let lattice = Lattice::new(unit.field, unit.modulus).ok_or(RangeError::LargeModulus)?;
        let radical = Bound::radical(&unit);
        let mut bounds = BTreeMap::new();
        for (vector, &[a1, ..]) in (1..).zip(&unit.vectors) {
            if let Entry::Vacant(entry) = bounds.entry(a1) {
                let bound = Bound::new(&unit, &radical, a1).ok_or(RangeError::Bound { vector })?;
                range::check(entry.insert(bound), &lattice, vector)?;
            }
        }
        Ok(Self(Arc::new(Shared {
            unit,
            lattice,
            bounds,
            sieve_primes: OnceLock::new(),
            field_tests: OnceLock::new(),
            costs: OnceLock::new(),
        })))
    }

    /// Whether both are clones of one region.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The unit.
    pub fn unit(&self) -> &Unit {
        &self.0.unit
    }

    /// The modulus in a reduced basis.
    #[doc(hidden)]
    pub fn lattice(&self) -> &Lattice {
        &self.0.lattice
    }

    /// Martinet's bound for the vector with this index.
    #[doc(hidden)]
    pub fn bound(&self, vector: usize) -> &Bound {
        &self.0.bounds[&self.unit().vectors[vector][0]]
    }

    /// The primes to sieve with.
    #[doc(hidden)]
    pub fn sieve_primes(&self) -> &SievePrimes {
        self.0.sieve_primes.get_or_init(|| SievePrimes::new(self.unit(), self.lattice()))
    }

    /// The three tests, for this base field and set of primes.
    pub fn field_tests(&self) -> &FieldTests {
        self.0.field_tests.get_or_init(|| FieldTests::new(self.unit().field, &self.unit().primes))
    }

    /// Whether the vector with this index inspects `quintic`, whatever its coefficients.
    pub fn contains(&self, vector: usize, quintic: &Quintic) -> bool {
        let (unit, bound) = (self.unit(), self.bound(vector));
        let [a1, a2, a3, _, a5] = quintic.0;
        // No coefficient of the region is near these sizes, and below them the tests are in range.
        let small = |z: Element, bits: u32| {
            let root = (unit.field.discriminant().abs().isqrt() + 1).unsigned_abs();
            z.u.unsigned_abs().max(z.v.unsigned_abs().saturating_mul(root)) < 1 << bits
        };
        a1 == unit.vectors[vector][0]
            && small(a2, 18)
            && quintic.0.iter().all(|&z| small(z, 26))
            && (2..=5).all(|k| self.coset(vector, k).holds(quintic.0[k - 1]))
            && bound.admits_a2(a2)
            && Thresholds::new(bound, a5).is_some_and(|thresholds| {
                thresholds.admits_a3(unit.field, [a1, a2, a3])
                    && thresholds.admits_a4(unit.field, quintic)
            })
    }
}

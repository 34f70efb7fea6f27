//! Whether a field lies in a scope, and a scope in others.

use std::collections::BTreeSet;

use martinet::BaseField;
use rug::Integer;

use super::{Scope, Subfield, has_field};

/// Whether a condition allows a value. An empty list allows any.
pub(crate) fn allows<T: PartialEq>(list: &[T], value: &T) -> bool {
    list.is_empty() || list.contains(value)
}

impl Scope {
    /// Whether a discriminant is within the bounds, if there are any.
    pub fn is_within_bound(&self, discriminant: &Integer) -> bool {
        let size = discriminant.as_abs();
        self.max_disc().is_none_or(|most| *size <= *most.get())
            && self.min_disc().is_none_or(|least| *size >= *least.get())
    }

    /// Whether a field is within the bounds, and has a signature and a group of the scope.
    pub fn admits(&self, discriminant: &Integer, real_places: u32, group: u32) -> bool {
        self.is_within_bound(discriminant)
            && allows(self.real_places(), &real_places)
            && allows(self.groups(), &group)
    }

    /// True only if each of its fields is in one of the others.
    pub(crate) fn is_within(&self, others: &[Self]) -> bool {
        let narrows = |own: &[u32], other: &[u32]| {
            other.is_empty() || !own.is_empty() && own.iter().all(|it| other.contains(it))
        };
        let most_primes = self.num_primes().unwrap_or(self.primes.len());
        let is_below = |most| self.max_disc().is_some_and(|own| own <= most);
        let wider = Vec::from_iter(others.iter().filter(|other| {
            narrows(&self.primes, &other.primes)
                && other.num_primes().is_none_or(|most| most_primes <= most)
                && narrows(self.groups(), other.groups())
                && narrows(self.real_places(), other.real_places())
                && other.min_disc() <= self.min_disc()
                && other.max_disc().is_none_or(is_below)
        }));
        let held = wider.iter().flat_map(|it| &it.base_fields);
        let held = BTreeSet::from_iter(held.map(BaseField::discriminant));
        let mut needed = self.base_fields.iter().filter(|it| self.may_contain(it));
        !wider.is_empty() && needed.all(|it| held.contains(it.discriminant()))
    }

    /// Why a field with these ramified primes is outside the scope, if they show that.
    pub(crate) fn excludes_primes(&self, ramified: &[Integer]) -> Option<String> {
        let is_foreign =
            |p: &&Integer| !self.primes.is_empty() && self.primes.iter().all(|q| *p != q);
        let are_many = self.num_primes().is_some_and(|most| ramified.len() > most);
        let foreign = ramified.iter().find(is_foreign).map(|p| format!("where {p} ramifies"));
        foreign.or_else(|| are_many.then(|| format!("where {} primes ramify", ramified.len())))
    }

    /// The same for its subfields, given by the discriminant of any polynomial of the quadratic one, and
    /// by whether there is a quintic one.
    pub(crate) fn excludes_subfields(
        &self,
        quadratic: Option<&Integer>,
        has_quintic: bool,
    ) -> Option<String> {
        let contains = |field: &BaseField| match field.is_rational() {
            true => has_quintic,
            false => quadratic.is_some_and(|own| has_field(field, own)),
        };
        let cause = match (self.subfield(), quadratic) {
            (Subfield::Quintic, _) => "which has no quintic subfield",
            (Subfield::Quadratic, None) => "which has no quadratic subfield",
            (Subfield::Any, None) => "which has no proper subfield",
            (_, Some(_)) => "which contains no base field of the search",
        };
        (!self.base_fields.iter().any(contains)).then(|| cause.into())
    }
}

//! Choosing some rows of a table.

use std::collections::BTreeSet;

use super::field::Field;
use crate::error::Result;
use crate::scope::pasted::PastedPolynomial;
use crate::scope::{Bound, Scope, Subfield, allows};

/// Conditions on a field. It must meet each that is set, with any of the values of a list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// The primes outside which it is unramified.
    pub primes: Vec<u32>,
    /// The n of its Galois group 10Tn.
    pub groups: Vec<u32>,
    /// Its numbers of real places, and of pairs of complex ones.
    pub signatures: Vec<[u32; 2]>,
    /// A polynomial of its quadratic subfield, spelt as for [`Scope::containing`](crate::Scope::containing).
    pub base_fields: Vec<String>,
    /// The least |disc|.
    pub min_disc: Option<Bound>,
    /// The greatest |disc|.
    pub max_disc: Option<Bound>,
}

impl Filter {
    /// The flag of a condition that names fields outside a scope, if one does.
    #[doc(hidden)]
    pub fn beyond(&self, scope: &Scope) -> Option<&'static str> {
        let primes = BTreeSet::from_iter(&self.primes);
        let by_primes = primes.iter().any(|p| !allows(scope.primes(), p))
            || scope.num_primes().is_some_and(|most| primes.len() > most);
        let has_group = |n: &u32| allows(scope.groups(), n) && scope.subfield().has_group(*n);
        let has_signature = |[places, _]: &[u32; 2]| allows(scope.real_places(), places);
        let has_base_field =
            |text| scope.has_every_base_field() || scope.clone().containing([text]).is_ok();
        let conditions = [
            ("--primes", by_primes),
            ("--group", !self.groups.iter().all(has_group)),
            ("--signature", !self.signatures.iter().all(has_signature)),
            ("--field", !self.base_fields.iter().all(has_base_field)),
            ("--min-disc", self.min_disc.as_ref().is_some_and(|own| Some(own) < scope.min_disc())),
            ("--max-disc", scope.max_disc().is_some_and(|it| self.max_disc.as_ref() > Some(it))),
        ];
        conditions.into_iter().find_map(|(flag, is_beyond)| is_beyond.then_some(flag))
    }

    /// The widest scope with these conditions that lies within some scopes together.
    pub(super) fn within(&self, scopes: &[Scope]) -> Option<Scope> {
        let narrowed = |subfield| {
            let scope = match &self.primes[..] {
                [] => Scope::discriminant_up_to(self.max_disc.clone()?),
                primes => Scope::unramified_outside(BTreeSet::from_iter(primes.iter().copied())),
            };
            let scope = (scope.and_then(|it| it.containing(&self.base_fields)))
                .and_then(|it| it.with_subfield(subfield)?.with_groups(self.groups.iter().copied()))
                .and_then(|it| it.with_signatures(self.signatures.iter().copied()));
            let scope = self.max_disc.iter().cloned().fold(scope.ok()?, Scope::up_to);
            Some(self.min_disc.iter().cloned().fold(scope, Scope::at_least))
        };
        let all = [Subfield::Any, Subfield::Quadratic, Subfield::Quintic].into_iter();
        // A named base field drops the fields with no quadratic subfield.
        let kept = all.filter(|it| self.base_fields.is_empty() || *it == Subfield::Quadratic);
        kept.filter_map(narrowed).find(|it| self.beyond(it).is_none() && it.is_within(scopes))
    }

    /// Fails unless each of the base fields can be read.
    pub fn check(&self) -> Result<()> {
        self.quadratics().map(drop)
    }

    pub(super) fn quadratics(&self) -> Result<Vec<PastedPolynomial<2>>> {
        self.base_fields.iter().map(|text| PastedPolynomial::irreducible(text)).collect()
    }

    /// Whether with a field it keeps all the smaller ones of the same group and signature.
    pub(super) fn keeps_minima(&self) -> bool {
        self.primes.is_empty() && self.base_fields.is_empty() && self.min_disc.is_none()
    }

    /// Whether a field meets the conditions that need no subfields.
    pub(super) fn admits(&self, field: &Field) -> bool {
        let size = field.discriminant().as_abs();
        field.is_unramified_outside(&self.primes)
            && allows(&self.groups, &field.group())
            && allows(&self.signatures, &field.signature())
            && self.min_disc.as_ref().is_none_or(|least| *size >= *least.get())
            && self.max_disc.as_ref().is_none_or(|most| *size <= *most.get())
    }
}

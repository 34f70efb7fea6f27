//! All that the units of a search follow from.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use crate::directory::limits::refusal;
use crate::error::{Error, Result};
use crate::method::{Estimate, KINDS, Kind, Planning};
use crate::monitor::Monitor;
use crate::scope::{Bound, Conditions, Scope, StoredScope};
use crate::with_method;

const TASK_SIZES: RangeInclusive<f64> = 1e3..=1e16;

/// What is asked, by which method, and in units of what size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredHeader", into = "StoredHeader")]
pub struct Header {
    pub scope: Scope,
    pub kind: &'static Kind,
    /// The size that the units aim at, in polynomials.
    pub task_size: u64,
    /// The upper bounds that the search had before it was raised, in rising order.
    pub earlier_bounds: Vec<Bound>,
}

/// The names of units and the checksums of certificates depend on the order of these members.
#[derive(Serialize, Deserialize)]
struct StoredHeader {
    primes: Vec<u32>,
    base_fields: Vec<String>,
    every_base_field: bool,
    task_size: u64,
    /// Absent from version 1.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    native: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    max_disc: Option<Bound>,
    /// The manifest's version, from 3 on. It tells the method.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    method: Option<u64>,
    #[serde(flatten)]
    conditions: Conditions,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    earlier_bounds: Vec<Bound>,
}

impl Header {
    /// With no `task_size`, the units have the method's usual size.
    pub fn new(scope: Scope, kind: &'static Kind, task_size: Option<f64>) -> Result<Self> {
        let task_size = task_size.unwrap_or(kind.task_size as f64);
        let (least, most) = TASK_SIZES.into_inner();
        let cause = || format!("--task-size: expected a number from {least:e} to {most:e}");
        let header = Self { scope, kind, task_size: task_size as u64, earlier_bounds: Vec::new() };
        TASK_SIZES.contains(&task_size).then_some(header).ok_or_else(|| Error::BadInput(cause()))
    }

    /// The search in *stages*, one for each bound that it has had. Each begins above the one before.
    pub fn stages(&self) -> Vec<Self> {
        let (mut stages, mut rest) = (Vec::new(), self.scope.clone());
        let stage = |scope| Self { scope, earlier_bounds: Vec::new(), ..*self };
        for bound in &self.earlier_bounds {
            stages.push(stage(rest.clone().up_to(bound.clone())));
            rest = rest.at_least(bound.next());
        }
        stages.push(stage(rest));
        stages
    }

    /// What this becomes in a directory that holds another search: that one, if it is the same; that one
    /// raised, if only its bound is lower; or that one as it was, if it has been raised from this.
    pub fn after(&self, other: &Self) -> Option<Self> {
        let is_alike = (self.kind, self.task_size) == (other.kind, other.task_size);
        if self.scope == other.scope {
            return is_alike.then(|| other.clone());
        }
        let bound = other.scope.max_disc().filter(|_| is_alike && self.kind.raises)?;
        let is_own = |earlier: &Bound| other.scope.clone().up_to(earlier.clone()) == self.scope;
        if let Some(stage) = other.earlier_bounds.iter().position(is_own) {
            let earlier_bounds = other.earlier_bounds[..stage].into();
            return Some(Self { earlier_bounds, ..self.clone() });
        }
        let earlier_bounds = [&other.earlier_bounds[..], std::slice::from_ref(bound)].concat();
        (self.scope.clone().up_to(bound.clone()) == other.scope)
            .then(|| Self { earlier_bounds, ..self.clone() })
    }

    /// The method of a unit.
    pub fn kind_of(&self, entry: &Entry) -> &'static Kind {
        self.kind.over(&self.scope.base_fields()[entry.base_field])
    }

    /// The methods over its base fields, in their order.
    pub fn kinds(&self) -> Vec<&'static Kind> {
        let mut kinds =
            Vec::from_iter(self.scope.base_fields().iter().map(|it| self.kind.over(it)));
        kinds.dedup();
        kinds
    }

    /// The version of its certificates, if it has any.
    pub fn certificate_version(&self) -> Option<u64> {
        self.kind.certificate_version.map(|own| if self.scope.is_simple() { own } else { 3 })
    }

    /// The size of the search. If it has too many sets of primes, the refusal says how many it may have.
    pub fn estimate(&self, monitor: &Monitor) -> Result<Estimate> {
        let mut whole = self.estimate_stages(monitor)?;
        if let Some(reason) = refusal(&whole).filter(|_| self.scope.num_primes().is_some()) {
            let advice = self.largest_part(self.scope.primes().len() - 1, monitor)?;
            whole.refusal = Some(reason + &advice);
        }
        Ok(whole)
    }

    /// A sentence to append, on how many of a range's first primes are not refused, up to `all`.
    pub fn largest_part(&self, all: usize, monitor: &Monitor) -> Result<String> {
        let (mut fewest, mut most, mut advice) = (1, all, String::new());
        while fewest <= most {
            // Small parts are quick to estimate. If they pass, a bound may well admit all.
            let count = match (fewest, (fewest + most) / 2) {
                (..32, middle) => middle.min(2 * fewest),
                (_, middle) if most < all => middle,
                _ => all,
            };
            let (scope, primes) = self.scope.with_first_primes(count);
            let part = Self { scope, ..self.clone() };
            if refusal(&part.estimate_stages(monitor)?).is_some() {
                most = count - 1;
                continue;
            } else if !part.scope.base_fields().is_empty() {
                advice = format!(" The largest part that is not refused is --primes {primes}.");
            }
            fewest = count + 1;
        }
        Ok(advice)
    }

    fn estimate_stages(&self, monitor: &Monitor) -> Result<Estimate> {
        let mut stages = self.stages();
        let mut whole = stages.pop().expect("there is a stage").estimate_stage(monitor)?;
        for stage in stages {
            // Its base fields are the first of those of the whole.
            for ((_, sum), (_, own)) in
                whole.rows.iter_mut().zip(stage.estimate_stage(monitor)?.rows)
            {
                *sum = *sum + own;
            }
        }
        Ok(whole)
    }

    fn estimate_stage(&self, monitor: &Monitor) -> Result<Estimate> {
        let by = |kind: &Kind| {
            // The units of each method are as many times their usual size as is asked of the search.
            let [asked, own, usual] =
                [self.task_size, kind.task_size, self.kind.task_size].map(u128::from);
            let scope = self.scope.over(|it| self.kind.over(it) == kind);
            with_method!(kind, M => M::estimate(&scope, (asked * own / usual) as u64, monitor))
        };
        let mut estimate = by(self.kind)?;
        // Only Q can have another method, and it comes first.
        if let Some(other) = self.kinds().into_iter().find(|&kind| kind != self.kind) {
            let Estimate { rows, refusal, .. } = by(other)?;
            estimate.rows.splice(..0, rows);
            estimate.refusal = estimate.refusal.or(refusal);
        }
        Ok(estimate)
    }
}

impl From<Header> for StoredHeader {
    fn from(Header { scope, kind, task_size, earlier_bounds }: Header) -> Self {
        let StoredScope { primes, base_fields, every_base_field, max_disc, conditions } =
            scope.into();
        let (native, method) =
            (kind.manifest_version > 1, Some(kind.manifest_version).filter(|&it| it > 2));
        Self {
            primes,
            base_fields,
            every_base_field,
            task_size,
            native,
            max_disc,
            method,
            conditions,
            earlier_bounds,
        }
    }
}

impl TryFrom<StoredHeader> for Header {
    type Error = Error;

    fn try_from(stored: StoredHeader) -> Result<Self> {
        let StoredHeader { primes, base_fields, every_base_field, max_disc, conditions, .. } =
            stored;
        let StoredHeader { task_size, native, method, earlier_bounds, .. } = stored;
        let scope: Scope =
            StoredScope { primes, base_fields, every_base_field, max_disc, conditions }
                .try_into()?;
        let version = method.unwrap_or(1 + u64::from(native));
        let kind = KINDS.iter().find(|kind| kind.manifest_version == version);
        let kind = *kind.ok_or_else(|| Error::BadInput("its method is unknown".into()))?;
        // Before version 3 there was only one kind of scope.
        let is_answered = match method {
            Some(_) => (kind.answers)(&scope),
            None => !scope.primes().is_empty() && !scope.has_conditions(),
        };
        let bounds = earlier_bounds.iter().chain(scope.max_disc());
        let is_raised = kind.raises && bounds.is_sorted_by(|x, y| x < y);
        if !(is_answered && (is_raised || earlier_bounds.is_empty())) {
            return Err(Error::BadInput(format!("it is not of a {kind} search")));
        }
        Ok(Self { earlier_bounds, ..Self::new(scope, kind, Some(task_size as f64))? })
    }
}

//! What the search by primes has of its own.

use martinet::BaseField;
use martinet::native::v2::Search;
use martinet::native::{self, CANDIDATES_A_SECOND, Tuning};

use super::files::is_native;
use super::plan::size;
use super::ranged::Question;
use crate::method::size::{beyond, in_range};
use crate::method::{Estimate, Kind, known_units};
use crate::scope::{Bound, Scope, Subfield};

/// Larger searches are only roughly estimated, and refused.
const MAX_CANDIDATES: f64 = 1e24;

pub struct ByPrimes;

impl Question for ByPrimes {
    const KIND: &'static Kind = &Kind {
        name: "native",
        flag: "--native",
        recognises: is_native,
        answers: |scope| !scope.primes().is_empty() && scope.subfield() != Subfield::Quintic,
        raises: false,
        gap: None,
        has_parts: true,
        task_size: 10u64.pow(13),
        manifest_version: 3,
        checkpoint_versions: &[4],
        certificate_version: Some(2),
        pieces: &["parts"],
        polynomials: "candidates",
        counts_exactly: false,
    };

    const KNOWN_UNITS: &[[&str; 3]] = known_units!("native/imaginary-2", "native/real-2");
    const CARD_UNITS: &[[&str; 3]] = known_units!("native/imaginary", "native/real");
    const CANDIDATES_A_SECOND: f64 = CANDIDATES_A_SECOND;

    fn rough_estimate(scope: &Scope) -> Estimate {
        rough_estimate(Self::KIND, scope, MAX_CANDIDATES)
    }

    fn search(scope: &Scope, base_field: &BaseField) -> Result<Search, String> {
        // Whatever searches the units, they are cut for the processor.
        let (field, bound) = (in_range(base_field)?, scope.max_disc().map(Bound::get));
        let search = match base_field.ramified() {
            Some(primes) => Search::ramified_at(field, primes, bound, Tuning::PROCESSOR),
            None => Search::new(field, scope.primes(), bound, Tuning::PROCESSOR),
        };
        search.map_err(|error| beyond(base_field, error))
    }
}

/// The order of magnitude of a search, which is refused past so many candidates.
pub fn rough_estimate(kind: &'static Kind, scope: &Scope, most: f64) -> Estimate {
    let roughly = |field: &_| {
        let own = || native::Plan::rough_estimate(field, scope.max_disc().map(Bound::get));
        size(scope.may_contain(field).then(own).unwrap_or_default())
    };
    let estimate = Estimate::new(kind, scope.base_fields(), roughly);
    let refusal =
        || format!("The limit is {most:e} candidates: bound the discriminant with --max-disc.");
    Estimate { refusal: (estimate.total().polynomials > most).then(refusal), ..estimate }
}

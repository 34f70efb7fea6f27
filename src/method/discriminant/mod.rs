//! The search by discriminant, whose mathematics is [`martinet::native::bands`]. Its files, back
//! ends and checks are those of the search by primes.

use martinet::BaseField;
use martinet::native::bands::Bands;
use martinet::native::v2::Search;
use rug::Integer;

use super::native::{Question, Ranged, is_native};
use super::size::{beyond, in_range};
use super::{Estimate, Kind, known_units};
use crate::scope::{Bound, Scope, Subfield, fifth_power};

/// The method.
pub type Discriminant = Ranged<ByDiscriminant>;

pub struct ByDiscriminant;

/// The only groups in which N(Δ) is no square in K.
const FULL_GROUPS: [u32; 2] = [33, 43];

impl Question for ByDiscriminant {
    const KIND: &'static Kind = &Kind {
        name: "discriminant",
        flag: "--native",
        recognises: |text| is_native(text) && text.contains(r#""bands""#),
        answers: |scope| {
            scope.max_disc().is_some()
                && scope.num_primes().is_none()
                && scope.subfield() != Subfield::Quintic
        },
        raises: true,
        gap: None,
        has_parts: true,
        task_size: 10u64.pow(9),
        manifest_version: 4,
        checkpoint_versions: &[4],
        certificate_version: Some(3),
        pieces: &["parts"],
        polynomials: "candidates",
        counts_exactly: false,
    };

    const KNOWN_UNITS: &[[&str; 3]] = known_units!("discriminant/imaginary", "discriminant/real");
    const CANDIDATES_A_SECOND: f64 = 2.5e6;

    fn rough_estimate(scope: &Scope) -> Estimate {
        let roughly = |field: &BaseField| {
            let (most, wanted) = (norm_of(scope.max_disc(), field), scope.real_places());
            let own = || Bands::rough_estimate(field, most.to_f64(), wanted);
            super::native::size(scope.may_contain(field).then(own).unwrap_or_default())
        };
        Estimate::new(Self::KIND, scope.base_fields(), roughly)
    }

    fn search(scope: &Scope, base_field: &BaseField) -> Result<Search, String> {
        let (field, wanted) = (in_range(base_field)?, scope.real_places().iter().copied());
        let below = scope
            .min_disc()
            .map(|least| Integer::from(least.get() - 1u32) / fifth_power(base_field));
        let bands = Bands {
            least_norm: below
                .map_or(1, |norm| norm.to_u64().map_or(u64::MAX, |it| it.saturating_add(1))),
            real_places: wanted.filter(|&places| places > 0 && field.discriminant() > 0).collect(),
            square_norm: !scope.groups().is_empty()
                && !scope.groups().iter().any(|it| FULL_GROUPS.contains(it)),
        };
        let most = norm_of(scope.max_disc(), base_field).to_u128().unwrap_or(u128::MAX);
        Search::by_discriminant(field, scope.primes(), most, bands)
            .map_err(|error| beyond(base_field, error))
    }
}

/// The greatest D within a bound.
fn norm_of(bound: Option<&Bound>, base_field: &BaseField) -> Integer {
    bound.expect("the method answers only such scopes").get() / fifth_power(base_field)
}

//! The base fields that no field of a scope can contain, and why.

use martinet::BaseField;
use rug::Integer;

use super::{Bound, Scope, Subfield, fifth_power};

impl Scope {
    /// False only if no field of the scope can contain this base field.
    pub(crate) fn may_contain(&self, base_field: &BaseField) -> bool {
        self.obstacle(base_field).is_none()
    }

    fn obstacle(&self, base_field: &BaseField) -> Option<&'static str> {
        let lacks = |subfield: Subfield| {
            !self.groups().is_empty() && !self.groups().iter().any(|&n| subfield.has_group(n))
        };
        if base_field.is_rational() {
            return lacks(Subfield::Quintic)
                .then_some("no field with such a group has a quintic subfield");
        }
        let (discriminant, ramified) = (base_field.discriminant(), base_field.ramified());
        let further = ramified.into_iter().flatten().filter(|&&p| !discriminant.is_divisible_u(p));
        let power = further.fold(fifth_power(base_field), |power, p| power * p);
        let is_real = *discriminant > 0;
        let has_multiple = |most: &Bound| {
            let greatest = Integer::from(most.get() / &power) * &power;
            greatest > 0 && self.is_within_bound(&greatest)
        };
        let is_odd_one_out = |places: &u32| (*places > 0) != is_real;
        if !self.max_disc().is_none_or(has_multiple) {
            Some(
                "the discriminant of a decic field is a multiple of the fifth power of that of its quadratic subfield, and the bounds allow none",
            )
        } else if lacks(Subfield::Quadratic) {
            Some("no field with such a group has a quadratic subfield")
        } else if self.real_places().is_empty() || !self.real_places().iter().all(is_odd_one_out) {
            None
        } else if is_real {
            Some("a decic field that contains a real quadratic field has a real place")
        } else {
            Some("a field that contains an imaginary quadratic field has no real place")
        }
    }

    /// Why the scope has no field, if that is known without a search.
    pub fn why_empty(&self) -> Option<String> {
        let mut reasons: Vec<_> =
            self.base_fields.iter().map(|field| self.obstacle(field)).collect::<Option<_>>()?;
        reasons.sort_unstable();
        reasons.dedup();
        let none = "the discriminant of a decic field with a quadratic subfield is at least 3^5";
        Some(if reasons.is_empty() { none.into() } else { reasons.join("; and ") })
    }
}

//! The exponent of a prime P in the discriminant of the algebra K[x]/(g).
//!
//! Proof: "The exact exponent" in docs/proofs.md.

use super::completion::Completion;
use crate::Quintic;
use crate::integers::polygons::Local;
use crate::integers::round_two::enlargements;

/// Whether P has this exponent, for a quintic whose discriminant has this valuation.
pub(crate) fn has_exponent(local: &Completion, g: &Quintic, valuation: u32, exponent: u32) -> bool {
    has_exponent_by_polygons(local, g, valuation, exponent).unwrap_or_else(|| {
        let index = (valuation - exponent) / 2;
        let steps = enlargements(&local.prime, g, index + 1);
        steps.into_iter().flatten().flatten().count() as u32 == index
    })
}

/// The same, if Newton polygons settle it. They are far quicker than Round 2.
pub(crate) fn has_exponent_by_polygons(
    local: &Completion,
    g: &Quintic,
    valuation: u32,
    exponent: u32,
) -> Option<bool> {
    if valuation < 2 || valuation < exponent || valuation % 2 != exponent % 2 {
        return Some(valuation == exponent);
    }
    let index = Local::new(local.prime, g, valuation).enlarge_by_polygons(&mut Vec::new())?;
    Some(index == (valuation - exponent) / 2)
}

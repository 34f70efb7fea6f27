//! What the methods share whose units are ranges of quintics.

use std::marker::PhantomData;

use martinet::BaseField;
use martinet::native::v2::Search;

use crate::method::{Estimate, Kind};
use crate::scope::Scope;

/// The method that searches ranges of quintics for one kind of question.
pub struct Ranged<Q>(PhantomData<Q>);

/// What one such method has of its own.
pub trait Question: 'static {
    const KIND: &'static Kind;

    /// The units of the self-test, each with its name and its result.
    const KNOWN_UNITS: &[[&str; 3]];

    /// Units of version 1 that a card must search too. They have far more witnesses for their work,
    /// and so show more faults of a kernel.
    const CARD_UNITS: &[[&str; 3]] = &[];

    /// About how many candidates one core takes in a second.
    const CANDIDATES_A_SECOND: f64;

    /// The size of a search as far as it is known at once, with its refusal if that shows one.
    fn rough_estimate(scope: &Scope) -> Estimate;

    /// The search over a base field that [may have fields](Scope::may_contain), or the reason for
    /// refusing it.
    fn search(scope: &Scope, base_field: &BaseField) -> Result<Search, String>;
}

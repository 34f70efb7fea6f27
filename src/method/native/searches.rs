//! The searches over base fields that are in use. Each remembers the congruences that it has listed,
//! so all units of a base field share one.

use std::sync::Arc;

use martinet::Recent;
use martinet::native::Tuning;
use martinet::native::v2::{Search, Unit};

/// By tuning and blank unit. The last two are kept, for a card and the processor, and those of open units.
static RECENT: Recent<(Tuning, Unit), Arc<Search>, 2> = Recent::new();

/// The search that a unit belongs to, with these shortcuts.
pub fn search_of(unit: &Unit, tuning: Tuning) -> Arc<Search> {
    let new = || Search::of_unit(unit, tuning).expect("a unit is checked when it is read").into();
    RECENT.get((tuning, unit.blank()), new)
}

/// Lets the processor use the congruences that the planner has listed for a unit.
pub fn remember(planned: &Arc<Search>, unit: &Unit) {
    RECENT.get((Tuning::PROCESSOR, unit.blank()), || planned.clone());
}

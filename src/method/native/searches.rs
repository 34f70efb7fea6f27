//! The searches over base fields that are in use. Each remembers the congruences that it has listed,
//! so all units of a base field share one.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use martinet::native::Tuning;
use martinet::native::v2::{Search, Unit};

/// Enough for the end of one base field and the start of the next, on a card and on the processor.
/// Those that are in use are kept too.
const KEPT: usize = 4;

/// The search that a unit belongs to, with these shortcuts.
pub fn search_of(unit: &Unit, tuning: Tuning) -> Arc<Search> {
    let new = || Search::of_unit(unit, tuning).expect("a unit is checked when it is read").into();
    recent_or(unit, tuning, new)
}

/// Lets the processor use the congruences that the planner has listed for a unit.
pub fn remember(planned: &Arc<Search>, unit: &Unit) {
    recent_or(unit, Tuning::PROCESSOR, || planned.clone());
}

fn recent_or(unit: &Unit, tuning: Tuning, new: impl FnOnce() -> Arc<Search>) -> Arc<Search> {
    static RECENT: Mutex<VecDeque<(Tuning, Arc<Search>)>> = Mutex::new(VecDeque::new());
    let mut recent = RECENT.lock().expect("nothing panics under this lock");
    let known = recent.iter().position(|(own, search)| *own == tuning && search.has_unit(unit));
    let search: Arc<_> =
        known.and_then(|i| recent.remove(i)).map_or_else(new, |(_, search)| search);
    recent.push_front((tuning, search.clone()));
    let mut places = 0..;
    recent.retain(|(_, search)| places.next() < Some(KEPT) || Arc::strong_count(search) > 1);
    search
}

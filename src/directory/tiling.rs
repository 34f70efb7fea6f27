//! Whether the ranges that results state tile their rows: each is [of its row](is_of_row), and
//! none is [apart](is_apart) from the one before it.

use std::ops::Range;
use std::sync::OnceLock;

use super::manifest::{Entry, Header};
use super::supply::cutter;
use crate::method::{Extent, Place};

type Whole = OnceLock<Result<Extent, String>>;

/// The whole search of each row, by stage and base field. Each is planned when it is first wanted.
pub struct Rows(Vec<(Header, Vec<Whole>)>);

impl Rows {
    pub fn new(header: &Header) -> Self {
        let wholes = |stage: Header| {
            let wholes = stage.scope.base_fields().iter().map(|_| OnceLock::new()).collect();
            (stage, wholes)
        };
        Self(header.stages().into_iter().map(wholes).collect())
    }

    /// Says why an extent cannot be that of the unit with an index, if it cannot.
    pub fn check(&self, entries: &[Entry], index: usize, own: &Extent) -> Result<(), String> {
        let Entry { stage, base_field, .. } = entries[index];
        let (stage, wholes) = &self.0[stage];
        let plan =
            || cutter(stage, base_field, 1).map(|it| it.1.whole()).map_err(|why| why.to_string());
        let whole = wholes.get(base_field).ok_or("its unit is not of its stage")?;
        let is_own = is_of_row(whole.get_or_init(plan).as_ref()?, entries, index, own);
        is_own.then_some(()).ok_or_else(|| "it is the result of another unit".into())
    }
}

/// Whether an extent lies in the whole search of a unit's row, and begins or ends that if the unit
/// is the first or the last there.
pub(super) fn is_of_row(whole: &Extent, entries: &[Entry], index: usize, own: &Extent) -> bool {
    let is_inner =
        |other: usize| entries.get(other).is_some_and(|it| it.shares_row(&entries[index]));
    let Range { start, end } = &whole.range;
    own.search == whole.search
        && (is_inner(index.wrapping_sub(1)) || own.range.start == *start)
        && if is_inner(index + 1) { own.range.end <= *end } else { own.range.end == *end }
}

/// Whether a unit does not begin where the one before it in its row ends, if both ranges are known.
pub fn is_apart<'a>(
    entries: &[Entry],
    index: usize,
    range: impl Fn(usize) -> Option<&'a Range<Place>>,
) -> bool {
    let before = index.checked_sub(1).filter(|&it| entries[it].shares_row(&entries[index]));
    before.and_then(&range).zip(range(index)).is_some_and(|(last, own)| last.end != own.start)
}

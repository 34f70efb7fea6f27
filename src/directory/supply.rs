//! Makes the units of a ranged search when they are wanted.
//!
//! The manifest gives each unit a share of the time of its *row*, which is one stage over one base
//! field, and the planner turns shares into places. Another release may have turned them otherwise.
//! So the units that exist, as files or inside results, fix the ends of their neighbours, and those
//! between two of them share out what is left there.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use log::warn;
use rayon::prelude::*;

use super::costs::Listed;
use super::manifest::{Entry, Header, Manifest};
use super::sharing::Presence;
use super::tiling::is_of_row;
use crate::error::{Context, Error, Result};
use crate::method::{Cutter, Extent, Kind, Place, Planning};
use crate::monitor::Monitor;
use crate::os::durable::{Survives, cannot_write};
use crate::os::{stray, text};
use crate::with_method;

/// The units that each thread makes at once. With the size of a unit, this bounds the memory used.
const UNITS_FOR_A_THREAD: usize = 8;

/// Where a search keeps its manifest and its units, and its results if that is known.
#[derive(Clone, Copy)]
pub struct Folders<'a> {
    pub units: &'a Path,
    pub results: Option<&'a Path>,
}

impl Folders<'_> {
    pub(super) fn result(self, entry: &Entry) -> Option<PathBuf> {
        Some(self.results?.join(format!("{}.out", entry.name)))
    }

    /// The files of the units that there are, and then those of the results.
    pub(crate) fn files(self) -> impl Iterator<Item = PathBuf> {
        let places = [(Some(self.units), "dat"), (self.results, "out")].into_iter();
        places.filter_map(|(folder, ending)| stray::files_in(folder?, ending, 1).ok()).flatten()
    }

    /// Writes the wanted units that are not there, on the threads of the current pool. `written` gets
    /// each in order. A unit that is not ranged can only be checked.
    pub fn write(
        self,
        is_wanted: impl FnMut(usize, &Entry) -> bool,
        mut written: impl FnMut(&Entry) -> Result<()>,
        monitor: &Monitor,
    ) -> Result<()> {
        let keep = self.keeper(Survives::PowerCut);
        self.each_row(is_wanted, monitor, |entries, wanted, row| {
            let mut done =
                |entry: &Entry| entry.check_file(self.units).and_then(|()| written(entry));
            let Some(mut row) = row else { return done(&entries[0]) };
            for some in wanted.chunks(UNITS_FOR_A_THREAD * rayon::current_num_threads()) {
                let sources = Vec::from_iter(some.iter().map(|&index| (index, row.source(index))));
                let write =
                    |(i, source): &(usize, _)| keep(&entries[*i], &row.text(source, monitor)?);
                sources.par_iter().try_for_each(write)?;
                for (index, source) in sources {
                    row.add(index, source);
                    done(&entries[index])?;
                }
            }
            Ok(())
        })
    }

    /// Gives `take` the wanted units in order. Each is made, and written unless it has its result,
    /// when the one before has been taken.
    pub(super) fn feed(
        self,
        is_wanted: impl FnMut(usize, &Entry) -> bool,
        mut take: impl FnMut(Listed) -> Result<()>,
        monitor: &Monitor,
    ) -> Result<()> {
        let keep = self.keeper(Survives::Kill);
        let listed = |it: &Entry, text| Listed {
            path: it.path(self.units),
            cost: it.microseconds as f64,
            text,
        };
        self.each_row(is_wanted, monitor, |entries, wanted, row| {
            let Some(mut row) = row else { return take(listed(&entries[0], None)) };
            wanted.iter().try_for_each(|&index| {
                let source = row.source(index);
                let text = row.text(&source, monitor)?;
                if !matches!(source.origin, Origin::Result(_)) {
                    keep(&entries[index], &text)?;
                }
                row.add(index, source);
                take(listed(&entries[index], Some(text)))
            })
        })
    }

    /// Visits each row that has wanted units, with their indices in it. Units that are not ranged come
    /// one by one and without a [`Row`]: they need no neighbours, and can be too many to hold.
    fn each_row(
        self,
        mut is_wanted: impl FnMut(usize, &Entry) -> bool,
        monitor: &Monitor,
        mut visit: impl FnMut(&[Entry], &[usize], Option<Row>) -> Result<()>,
    ) -> Result<()> {
        let manifest = Manifest::open(self.units)?;
        let (stages, mut before) = (manifest.header().stages(), 0);
        let (is_ranged, mut entries) = (stages[0].kind.is_ranged(), manifest.peekable());
        while let Some(first) = entries.next() {
            monitor.check()?;
            let mut row = vec![first?];
            while let Some(next) = entries
                .next_if(|it| is_ranged && it.as_ref().map_or(true, |it| it.shares_row(&row[0])))
            {
                row.push(next?);
            }
            let wanted = Vec::from_iter((0..row.len()).filter(|&i| is_wanted(before + i, &row[i])));
            if !wanted.is_empty() {
                let ranged = is_ranged.then(|| Row::new(self, &stages[row[0].stage], &row));
                visit(&row, &wanted, ranged.transpose()?)?;
            }
            before += row.len();
        }
        Ok(())
    }

    /// What writes a unit, unless it is there. It enters the folder for the first that it writes.
    fn keeper(self, survives: Survives) -> impl Fn(&Entry, &str) -> Result<()> {
        let presence = OnceLock::new();
        move |entry, text| {
            let path = entry.path(self.units);
            if let Ok(Some(Ok(old))) = text::read_own(&path) {
                if old.split_whitespace().eq(text.split_whitespace()) {
                    return Ok(());
                }
                let path = path.display();
                warn!("{path}: it is damaged, or does not fit the search; it is written again");
            }
            let entered =
                Presence::once(&presence, self.units).context(|| cannot_write(self.units));
            entered?.replace(&path, text.as_bytes(), survives)
        }
    }
}

/// The method over a base field of a stage, and what cuts its search into about so many units.
pub(super) fn cutter(
    stage: &Header,
    base_field: usize,
    units: usize,
) -> Result<(&'static Kind, Box<dyn Cutter>)> {
    let cause = || Error::BadInput("the manifest has a unit that is not of its stage".into());
    let field = stage.scope.base_fields().get(base_field).ok_or_else(cause)?;
    let kind = stage.kind.over(field);
    Ok((kind, with_method!(kind, M => M::cutter(&stage.scope, field, units as u64))?))
}

/// The text and the extent of the unit that a file holds, or holds the result of.
pub(super) fn stated(kind: &Kind, file: &Path) -> Option<(String, Extent)> {
    let text = text::read_own(file).ok()??.ok()?;
    with_method!(kind, M => M::stated(&text))
}

/// The range of a unit, and where the unit comes from.
struct Source {
    range: Range<Place>,
    origin: Origin,
}

enum Origin {
    /// Its own file, with its text.
    Unit(String),
    /// Likewise its result.
    Result(String),
    /// It is to be made, between these shares. With the shift of its end.
    New(Range<f64>, f64),
}

/// The end of a unit that exists, or of the row: the number of units before it, and its place.
type Anchor = (usize, Place);

struct Row<'a> {
    folders: Folders<'a>,
    entries: &'a [Entry],
    kind: &'static Kind,
    cutter: Box<dyn Cutter>,
    whole: Extent,
    /// The manifest's share of the time before each unit, and 1.
    shares: Vec<f64>,
    /// The units that have a file or a result, each with its range once that has been read.
    known: BTreeMap<usize, OnceLock<Option<Range<Place>>>>,
    /// By how much the planner's share before an anchor exceeds the manifest's.
    shifts: HashMap<Anchor, f64>,
}

impl<'a> Row<'a> {
    fn new(folders: Folders<'a>, stage: &Header, entries: &'a [Entry]) -> Result<Self> {
        let (kind, cutter) = cutter(stage, entries[0].base_field, entries.len())?;
        let mut shares = vec![0.0];
        for (index, entry) in entries.iter().enumerate() {
            shares.push(shares[index] + entry.microseconds.max(1) as f64);
        }
        let (all, whole) = (shares[entries.len()], cutter.whole());
        shares.iter_mut().for_each(|share| *share /= all);
        let ends = [(0, whole.range.start.clone()), (entries.len(), whole.range.end.clone())];
        let (known, shifts) = (BTreeMap::new(), ends.into_iter().map(|end| (end, 0.0)).collect());
        let mut row = Self { folders, entries, kind, cutter, whole, shares, known, shifts };
        row.look_for(0..entries.len());
        Ok(row)
    }

    /// A unit's result and its file. The result comes first, as it is worth more.
    fn files(&self, index: usize) -> impl Iterator<Item = (PathBuf, bool)> + use<> {
        let entry = &self.entries[index];
        let result = self.folders.result(entry).map(|file| (file, true));
        result.into_iter().chain([(entry.path(self.folders.units), false)])
    }

    fn look_for(&mut self, indices: Range<usize>) {
        for index in indices {
            if !self.known.contains_key(&index) && self.files(index).any(|it| it.0.exists()) {
                self.known.insert(index, OnceLock::new());
            }
        }
    }

    /// The first of those that holds a range of this search that fits, and ends the row if it must.
    fn stored(&self, index: usize, fits: impl Fn(&Place) -> bool) -> Option<Source> {
        self.files(index).find_map(|(file, is_result)| {
            let (text, own) = stated(self.kind, &file)?;
            let origin = if is_result { Origin::Result(text) } else { Origin::Unit(text) };
            (is_of_row(&self.whole, self.entries, index, &own) && fits(&own.range.start))
                .then_some(Source { range: own.range, origin })
        })
    }

    /// The units among these that exist, with their ranges.
    fn ranges(
        &self,
        indices: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = (usize, &Range<Place>)> {
        self.known.range(indices).filter_map(|(&index, range)| {
            let read = || self.stored(index, |_| true).map(|it| it.range);
            Some((index, range.get_or_init(read).as_ref()?))
        })
    }

    /// What there is of a unit, unless that does not follow on the units before it. So one pass
    /// through a row leaves units that tile it.
    fn source(&mut self, index: usize) -> Source {
        let (count, whole) = (self.entries.len(), self.whole.range.clone());
        // Other processes may have made them meanwhile.
        self.look_for(index.saturating_sub(1)..count.min(index + 2));
        let last = self.ranges(0..index).next_back();
        let low = last.map_or((0, whole.start), |(i, range)| (i + 1, range.end.clone()));
        let fits = |start: &Place| if low.0 == index { *start == low.1 } else { *start >= low.1 };
        if let Some(stored) = self.stored(index, fits) {
            self.known.insert(index, Some(stored.range.clone()).into());
            return stored;
        }
        self.known.insert(index, None.into());
        let next = self.ranges(index + 1..count).find(|(_, range)| range.start >= low.1);
        let high = next.map_or((count, whole.end), |(i, range)| (i, range.start.clone()));

        let ([first, last], shares) = ([&low, &high].map(|it| self.shift(it)), &self.shares);
        let slope = (last - first) / (shares[high.0] - shares[low.0]);
        let shifts = [index, index + 1].map(|i| first + slope * (shares[i] - shares[low.0]));
        let [start, end] = [0, 1].map(|i| shares[index + i] + shifts[i]);
        let place =
            |i: usize, share, least: &Place| match [&low, &high].into_iter().find(|it| it.0 == i) {
                Some((_, place)) => place.clone(),
                None => self.cutter.place_at(share).clamp(least.clone(), high.1.clone()),
            };
        let from = place(index, start, &low.1);
        let until = place(index + 1, end, &from);
        Source { range: from..until, origin: Origin::New(start..end, shifts[1]) }
    }

    /// It is exactly 0 if this planner cuts there too. Then a unit does not depend on which others exist.
    fn shift(&mut self, anchor @ (index, place): &Anchor) -> f64 {
        let (cutter, share) = (&self.cutter, self.shares[*index]);
        *self.shifts.entry(anchor.clone()).or_insert_with(|| {
            match cutter.place_at(share) == *place {
                true => 0.0,
                false => cutter.share_before(place) - share,
            }
        })
    }

    fn text(&self, Source { range, origin }: &Source, monitor: &Monitor) -> Result<String> {
        monitor.check()?;
        match origin {
            Origin::Unit(text) | Origin::Result(text) => Ok(text.clone()),
            Origin::New(shares, _) => {
                self.cutter.unit(shares.clone(), range.clone(), monitor.control())
            }
        }
    }

    /// Notes that a new unit exists now.
    fn add(&mut self, index: usize, Source { range, origin }: Source) {
        if let Origin::New(_, shift) = origin {
            self.shifts.insert((index + 1, range.end.clone()), shift);
            self.known.insert(index, Some(range).into());
        }
    }
}

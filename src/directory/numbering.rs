//! The manifest of a ranged search. It names the units and shares the time out among them, and
//! leaves their ranges to whoever makes them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::manifest::{self, Entry, Header, Manifest, NOTE, is_name, name_of, parts_of};
use super::supply::{Folders, cutter, stated};
use crate::error::Result;
use crate::method::{Estimate, Size};
use crate::monitor::Monitor;

/// If the first unit of a search would take over `LONG` seconds, one of `SHORT` seconds comes before
/// it. So a result shows at once that all is well set up.
const LONG: f64 = 60.0;
const SHORT: f64 = 0.25;

/// The text of the manifest. What the folders hold keeps its names, whatever estimates gave them.
pub(super) fn manifest(
    header: &Header,
    estimate: &Estimate,
    folders: Folders,
    monitor: &Monitor,
) -> Result<Vec<u8>> {
    let (stages, mut writer) = (header.stages(), manifest::Writer::new(Vec::new(), header)?);
    let (kept, entries) = earlier(header, folders);
    for entry in entries {
        writer.push(&entry?)?;
    }
    let files = if kept < stages.len() { files_by_stem(folders) } else { HashMap::new() };
    let mut is_first = kept == 0;
    for (stage, own) in stages.iter().enumerate().skip(kept) {
        let mut rows =
            Vec::from_iter(sizes(own, (header, estimate), monitor)?.into_iter().enumerate());
        // Of several sets of primes, the cheap ones come first.
        if header.scope.num_primes().is_some() {
            rows.sort_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds));
        }
        let tag = own.tag(&[]);
        for (base_field, size) in rows.into_iter().filter(|(_, size)| size.units > 0.0) {
            monitor.check()?;
            let stem = own.stem(base_field);
            let has_short = std::mem::take(&mut is_first) && size.seconds > LONG * size.units;
            let planned = size.units as u64 + u64::from(has_short);
            let (count, mut names) = match files.get(&stem) {
                Some(files) => adopt(own, base_field, files, planned)?,
                None => (planned, BTreeMap::new()),
            };
            let short = if has_short && count > 1 { SHORT / size.seconds } else { 0.0 };
            let others = (1.0 - short) / (count - u64::from(short > 0.0)) as f64;
            for number in 1..=count {
                let part = size * if number == 1 && short > 0.0 { short } else { others };
                let name = names.remove(&number).unwrap_or_else(|| name_of(&stem, number, &tag));
                let parts = Some((part.pieces[0].round() as u64).max(1));
                writer.push(&Entry { parts, stage, ..Entry::new(name, base_field, part) })?;
            }
        }
    }
    Ok(writer.finish()?)
}

/// The size of a stage over each of its base fields, given the whole search and its estimate.
fn sizes(stage: &Header, all: (&Header, &Estimate), monitor: &Monitor) -> Result<Vec<Size>> {
    let own = (stage != all.0).then(|| stage.estimate(monitor)).transpose()?;
    Ok(own.as_ref().unwrap_or(all.1).rows.iter().map(|&(_, size)| size).collect())
}

/// The number of the first stages that a whole manifest in the folders has, and their units.
fn earlier(header: &Header, folders: Folders) -> (usize, impl Iterator<Item = Result<Entry>>) {
    let files = folders.results.map(|it| it.join(NOTE)).into_iter();
    let is_usable = |it: Manifest| header.after(it.header()).is_some() && it.is_whole();
    let manifest = (files.chain([folders.units.join(manifest::FILE_NAME)]))
        .find(|file| Manifest::open(file).is_ok_and(is_usable))
        .and_then(|file| Manifest::open(&file).ok());
    let stages = manifest.iter().flat_map(|it| it.header().stages());
    let kept = stages.zip(header.stages()).take_while(|(old, new)| old == new).count();
    let is_kept = move |entry: &Result<Entry>| entry.as_ref().map_or(true, |it| it.stage < kept);
    (kept, manifest.into_iter().flatten().filter(is_kept))
}

/// The units and then the results in the folders.
fn files_by_stem(folders: Folders) -> HashMap<String, Vec<PathBuf>> {
    let mut by_stem = HashMap::<_, Vec<_>>::new();
    for file in folders.files() {
        if let Some((stem, ..)) = unit_name(&file).and_then(parts_of) {
            by_stem.entry(stem.into()).or_default().push(file);
        }
    }
    by_stem
}

fn unit_name(file: &Path) -> Option<&str> {
    file.file_stem()?.to_str().filter(|name| is_name(name))
}

/// For a row whose manifest is lost: a number of units that leaves room for those of these files that
/// are its own, and their names by their numbers.
fn adopt(
    stage: &Header,
    base_field: usize,
    files: &[PathBuf],
    planned: u64,
) -> Result<(u64, BTreeMap<u64, String>)> {
    let (kind, cutter) = cutter(stage, base_field, 1)?;
    let whole = cutter.whole();
    let own = |file: &PathBuf| {
        let (name, (_, extent)) = unit_name(file).zip(stated(kind, file))?;
        let (_, number, tag) = parts_of(name)?;
        (extent.search == whole.search && (1..1 << 20).contains(&number) && tag.len() == 12)
            .then(|| (number, (name.to_owned(), extent.range.end == whole.range.end)))
    };
    let found = BTreeMap::from_iter(files.iter().filter_map(own));
    let count = match found.last_key_value() {
        Some((&last, (_, true))) => last,
        last => planned.max(last.map_or(0, |(last, _)| last + 1)),
    };
    Ok((count, found.into_iter().map(|(number, (name, _))| (number, name)).collect()))
}

/// The estimate without the units that have a result in the folders, if any has.
pub fn left(
    header: &Header,
    estimate: &Estimate,
    folders: Folders,
    monitor: &Monitor,
) -> Result<Option<Estimate>> {
    // By stage and base field: the microseconds that are done, and all.
    let (stages, mut sums) = (header.stages(), BTreeMap::<_, BTreeMap<_, [f64; 2]>>::new());
    for entry in earlier(header, folders).1 {
        let entry = entry?;
        let [done, all] = sums.entry(entry.stage).or_default().entry(entry.base_field).or_default();
        let own = entry.microseconds.max(1) as f64;
        *done += if folders.result(&entry).is_some_and(|it| it.is_file()) { own } else { 0.0 };
        *all += own;
    }
    if !sums.values().flat_map(BTreeMap::values).any(|[done, _]| *done > 0.0) {
        return Ok(None);
    }
    let mut left = estimate.clone();
    left.rows.iter_mut().for_each(|(_, size)| *size = Size::default());
    for (stage, own) in stages.iter().enumerate() {
        let rows = left.rows.iter_mut().zip(sizes(own, (header, estimate), monitor)?);
        for (base_field, ((_, sum), size)) in rows.enumerate() {
            let [done, all] =
                *sums.get(&stage).and_then(|it| it.get(&base_field)).unwrap_or(&[0.0, 1.0]);
            *sum = *sum + size * (1.0 - done / all);
        }
    }
    Ok(Some(left))
}

//! The cost of each unit of a run, which weighs the shards and the progress bar.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use log::warn;

use super::inputs::name;
use super::manifest::{Manifest, manifests};
use super::shard::{Shard, Weight};
use crate::error::Result;
use crate::os::text;

/// A unit that has not been opened.
#[derive(Clone)]
pub struct Listed {
    pub path: PathBuf,
    /// Its expected time, in any measure that the units of a run share.
    pub cost: f64,
    /// Its text, if that has been read and is wanted again.
    pub(super) text: Option<String>,
}

impl Listed {
    pub(crate) fn new(path: PathBuf, cost: f64) -> Self {
        Self { path, cost, text: None }
    }

    /// Its text, unless that cannot be read.
    pub fn peek(&mut self) -> Option<&str> {
        self.text = self.take_text().ok();
        self.text.as_deref()
    }

    pub fn take_text(&mut self) -> Result<String> {
        self.text.take().map_or_else(|| text::read(&self.path), Ok)
    }

    /// Puts the unit back for later. Only a file can be read again, and not a pipe.
    pub fn keeping(self, text: String) -> Self {
        Self { text: (!self.path.is_file()).then_some(text), ..self }
    }
}

/// The size of a run.
#[derive(Clone, Copy)]
pub struct Total {
    pub units: usize,
    /// The sum of their costs.
    pub cost: f64,
    /// Whether the costs are a manifest's microseconds. If not, each is 1.
    pub from_manifest: bool,
}

/// The units of the shard, with the costs that the manifests beside them give. A unit that is in
/// none is taken to cost the mean of the others.
pub fn with_costs(units: Vec<PathBuf>, shard: Option<Shard>) -> Result<(Vec<Listed>, Total)> {
    let mut costs = vec![None; units.len()];
    // A manifest can be long, and one unit needs no weight.
    if units.len() > 1 {
        let places = (units.iter().map(|unit| (unit.parent(), name(unit))).zip(0..)).collect();
        for folder in units.iter().flat_map(|unit| unit.parent()).collect::<HashSet<_>>() {
            match read_costs(folder, &places) {
                Ok(found) => found.into_iter().for_each(|(i, cost)| costs[i] = Some(cost)),
                // Other shards might be able to read it, and would divide the units otherwise.
                Err(error) if shard.is_some() => return Err(error),
                Err(error) => warn!("{error}; the units are taken to cost the same"),
            }
        }
    }
    let known = costs.iter().flatten().count();
    let sum: u128 = costs.iter().flatten().map(|&cost| u128::from(cost)).sum();
    let mean = sum.checked_div(known as u128).unwrap_or(1) as u64;
    let costs = costs.iter().map(|cost| cost.unwrap_or(mean));

    let selected = shard.map(|shard| {
        let weights = (units.iter().zip(costs.clone())).map(|(u, cost)| Weight::new(name(u), cost));
        shard.select(&weights.collect::<Vec<_>>())
    });
    let listed: Vec<_> = (units.into_iter().zip(costs).enumerate())
        .filter(|&(index, _)| selected.as_ref().is_none_or(|all| all[index]))
        .map(|(_, (path, cost))| Listed::new(path, cost as f64))
        .collect();
    let (units, cost) = (listed.len(), listed.iter().map(|unit| unit.cost).sum());
    Ok((listed, Total { units, cost, from_manifest: known > 0 }))
}

/// The index and the cost of each unit that is in the manifest of this folder, if it has one.
fn read_costs(
    folder: &Path,
    places: &HashMap<(Option<&Path>, &OsStr), usize>,
) -> Result<Vec<(usize, u64)>> {
    let ([_, manifest], mut costs) = (manifests(folder), Vec::new());
    if manifest.is_file() {
        for entry in Manifest::open(&manifest)? {
            let entry = entry?;
            let place = places.get(&(Some(folder), entry.name.as_ref()));
            costs.extend(place.map(|&index| (index, entry.microseconds)));
        }
    }
    Ok(costs)
}

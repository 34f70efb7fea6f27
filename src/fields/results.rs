//! Many result files, of which some are refused.

use std::collections::HashSet;
use std::mem::replace;
use std::path::PathBuf;

use martinet::Decic;
use rayon::prelude::*;

use super::expected::{CheckedResult, ExpectedResults};
use super::input::Input;
use crate::error::{Error, Result};
use crate::method::result;
use crate::monitor::Monitor;
use crate::os;

/// Files are read in groups, which end at so many, or with the file that brings them to this size.
const GROUP_FILES: usize = 1000;
const GROUP_BYTES: u64 = 16 << 20;

/// The files behind a table.
pub struct Results {
    pub files: Vec<Input>,
    /// `None` for a file that is refused.
    accepted: Vec<Option<Accepted>>,
}

struct Accepted {
    /// If its search is known.
    checked: Option<CheckedResult>,
    /// Its [gain](crate::method::Listing::gain).
    gain: Option<f64>,
}

impl Results {
    /// Reads the files, and hands on their decics, each with the index of its file. A file that is
    /// not a whole result is refused, as is one that fails the check of its search. The others are still read.
    pub fn read(
        mut files: Vec<Input>,
        search: Option<&ExpectedResults>,
        mut take: impl FnMut(Vec<(Decic, usize)>) -> Result<()>,
        monitor: &Monitor,
    ) -> Result<Self> {
        // Of the paths that lead to one file and are named after one unit, the first is kept. A file
        // that cannot be looked at is refused when it is read.
        let mut seen = HashSet::new();
        files.retain(|file| {
            let unit = search.map(|it| it.index(&file.path));
            os::file_identity(file.content()).map_or(true, |own| seen.insert((own, unit)))
        });
        drop(seen);
        let step = monitor.step("reading", "results", files.len() as u64);
        let list = |file: &Input| {
            let listing = result::parse(&file.path, &file.text()?)?;
            let checked = search.map(|it| it.check(file, &listing, monitor)).transpose();
            let checked = checked.map_err(|why| Error::in_file(&file.path, why))?;
            Result::<_>::Ok((Accepted { checked, gain: listing.gain }, listing.decics))
        };
        let (mut rest, mut accepted) = (&files[..], Vec::new());
        while !rest.is_empty() {
            let sizes = rest.iter().map(|file| file.content().metadata().map_or(0, |it| it.len()));
            let totals =
                sizes.scan(0_u64, |total, size| Some(replace(total, total.saturating_add(size))));
            let count = totals.take(GROUP_FILES).take_while(|&before| before < GROUP_BYTES).count();
            let group = rest.split_off(..count).expect("they were counted");
            let listed = group.par_iter().map(|file| monitor.check().map(|()| list(file)));
            let mut decics = Vec::new();
            for listed in listed.collect::<Result<Vec<_>>>()? {
                let (own, listed) = listed.inspect_err(|error| log::error!("{error}")).ok().unzip();
                decics
                    .extend(listed.unwrap_or_default().into_iter().map(|it| (it, accepted.len())));
                accepted.push(own);
            }
            take(decics)?;
            step.advance(count as u64)?;
        }
        Ok(Self { files, accepted })
    }

    /// Marks files as false, saying why once for each.
    pub fn refuse(&mut self, mut indices: Vec<usize>, cause: &str) {
        indices.sort_unstable();
        for index in indices {
            if self.accepted.get_mut(index).and_then(Option::take).is_some() {
                log::error!("{}: {cause}", self.files[index].path.display());
            }
        }
    }

    /// The path of each file, unless it is refused.
    pub fn paths(&self) -> impl Iterator<Item = Option<&PathBuf>> {
        self.files.iter().zip(&self.accepted).map(|(file, it)| it.as_ref().and(Some(&file.path)))
    }

    pub fn refused(&self) -> usize {
        self.paths().filter(Option::is_none).count()
    }

    /// The sum of the gains of those that are not refused, if one is a survey's.
    pub fn gain(&self) -> Option<f64> {
        self.accepted.iter().flatten().filter_map(|it| it.gain).reduce(|sum, gain| sum + gain)
    }

    /// The index of each file that is not refused, and what the check of its search gave.
    pub fn checked(&self) -> impl Iterator<Item = (usize, &CheckedResult)> {
        (0..).zip(&self.accepted).filter_map(|(i, it)| Some((i, it.as_ref()?.checked.as_ref()?)))
    }
}

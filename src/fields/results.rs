//! Many result files, of which some are refused.

use std::collections::HashSet;
use std::hash::Hash;
use std::mem::replace;
use std::path::Path;

use martinet::Decic;
use rayon::prelude::*;

use super::input::Input;
use crate::error::{Error, Result};
use crate::method::{Listing, result};
use crate::monitor::Monitor;
use crate::os;

/// Files are read in groups, which end at so many, or with the file that brings them to this size.
const GROUP_FILES: usize = 1000;
const GROUP_BYTES: u64 = 16 << 20;

/// The files behind a table, each with what its check gave.
pub struct Results<T> {
    pub files: Vec<Input>,
    /// `None` for a file that is refused.
    checked: Vec<Option<T>>,
    /// The [gain](Listing::gain) of each.
    gains: Vec<Option<f64>>,
}

impl<T: Send> Results<T> {
    /// Reads the files, and hands on their decics, each with the index of its file. A file that is
    /// not a whole result is refused, as is one that fails `check`. The others are still read.
    pub fn read(
        files: Vec<Input>,
        check: impl Fn(&Input, &Listing) -> Result<T, String> + Sync,
        mut take: impl FnMut(Vec<(Decic, usize)>) -> Result<()>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (step, mut checked) =
            (monitor.step("reading", "results", files.len() as u64), Vec::new());
        let mut gains = Vec::new();
        let list = |file: &Input| {
            let listing = result::parse(&file.path, &file.text()?)?;
            let checked = check(file, &listing).map_err(|why| Error::in_file(&file.path, why))?;
            Result::<_>::Ok((checked, (listing.decics, listing.gain)))
        };
        let mut rest = &files[..];
        while !rest.is_empty() {
            let sizes = rest.iter().map(|file| file.content().metadata().map_or(0, |it| it.len()));
            let totals =
                sizes.scan(0_u64, |total, size| Some(replace(total, total.saturating_add(size))));
            let count = totals.take(GROUP_FILES).take_while(|&before| before < GROUP_BYTES).count();
            let (group, mut decics) =
                (rest.split_off(..count).expect("they were counted"), Vec::new());
            let listed = group.par_iter().map(|file| monitor.check().map(|()| list(file)));
            for listed in listed.collect::<Result<Vec<_>>>()? {
                let (own, listed) = listed.inspect_err(|error| log::error!("{error}")).ok().unzip();
                let (listed, gain) = listed.unwrap_or_default();
                decics.extend(listed.into_iter().map(|decic| (decic, checked.len())));
                gains.push(gain);
                checked.push(own);
            }
            take(decics)?;
            step.advance(count as u64)?;
        }
        Ok(Self { files, checked, gains })
    }
}

impl<T> Results<T> {
    /// Marks files as false, saying why once for each.
    pub fn refuse(&mut self, indices: &[usize], cause: &str) {
        for &index in indices {
            if self.checked.get_mut(index).and_then(Option::take).is_some() {
                log::error!("{}: {cause}", self.files[index].path.display());
            }
        }
    }

    pub fn is_accepted(&self, index: usize) -> bool {
        self.checked[index].is_some()
    }

    pub fn refused(&self) -> usize {
        self.files.len() - self.accepted().count()
    }

    /// The sum of the gains of those that are not refused, if one is a survey's.
    pub fn gain(&self) -> Option<f64> {
        self.accepted().filter_map(|(index, _)| self.gains[index]).reduce(|sum, gain| sum + gain)
    }

    /// The index of each file that is not refused, and what its check gave.
    pub fn accepted(&self) -> impl Iterator<Item = (usize, &T)> {
        self.checked.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)))
    }
}

/// Of the paths that lead to one file and have the same `role`, keeps the first.
pub fn keep_each_file_once<R: Eq + Hash>(files: &mut Vec<Input>, role: impl Fn(&Path) -> R) {
    let mut seen = HashSet::new();
    // A file that cannot be looked at is refused when it is read.
    files.retain(|file| {
        os::file_identity(file.content()).map_or(true, |own| seen.insert((own, role(&file.path))))
    });
}

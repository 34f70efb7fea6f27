//! The directory of a survey. In place of a manifest it has a note of each round, among the results.
//! A note lists the units of its round, whose own files are written when their turn comes.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use martinet::native::v2::{Report, Unit};
use serde::{Deserialize, Serialize};

use super::{Folders, results_in};
use crate::error::{Context, Error, Result};
use crate::os::durable::cannot_write;
use crate::os::{stray, text};
use crate::scope::Scope;

const FORMAT: &str = "getdecics survey";
const VERSION: u64 = 2;

/// The note of a round.
#[derive(Serialize, Deserialize)]
pub struct Round {
    format: String,
    version: u64,
    pub scope: Scope,
    /// What follows it in its file: a line for each unit.
    #[serde(skip)]
    lines: String,
}

fn file(results: &Path, number: usize) -> PathBuf {
    results.join(format!("round-{number}.json"))
}

/// The round that a file is [named](Round::unit_name) after.
fn round_of(file: &Path) -> Option<usize> {
    file.file_name()?.to_str()?.strip_prefix('R')?.split_once("_K")?.0.parse().ok()
}

fn damaged(note: &Path, cause: &str) -> Error {
    let advice = "without it, `getdecics fields` still prints what was found";
    Error::in_file(note, format!("this is not the note of a survey ({cause}); {advice}"))
}

impl Round {
    /// The first round of the survey that a directory or its folder of results holds, if it holds one.
    pub fn first(directory: &Path) -> Result<Option<Self>> {
        Self::read(&results_in(directory), 1)
    }

    /// The round with a number from 1, if it has been begun.
    pub fn read(results: &Path, number: usize) -> Result<Option<Self>> {
        let path = file(results, number);
        if !path.is_file() {
            return Ok(None);
        }
        let text = text::read(&path)?;
        let mut values = serde_json::Deserializer::from_str(&text).into_iter::<Self>();
        let round = values.next().ok_or_else(|| damaged(&path, "it is empty"))?;
        let round = round.map_err(|error| damaged(&path, &error.to_string()))?;
        let Self { format, version, .. } = &round;
        if format != FORMAT || !(1..=VERSION).contains(version) {
            return Err(damaged(&path, &format!("it is a {format:?} of version {version}")));
        }
        Ok(Some(Self { lines: text[values.byte_offset()..].into(), ..round }))
    }

    /// Its units, given the folders of units and of results, and its number. A note of version 1 lists
    /// none, and its round has those that have left a file.
    pub fn units(&self, [units, results]: [&Path; 2], number: usize) -> Result<Vec<Unit>> {
        if self.version > 1 {
            let bad = |cause| damaged(&file(results, number), &format!("in a unit, {cause}"));
            let lines = self.lines.lines().filter(|line| !line.trim().is_empty());
            return lines.map(|line| Unit::parse(line).map_err(|it| bad(it.cause))).collect();
        }
        let files = Folders { units, results: Some(results) }.files();
        let stated = |file: PathBuf| {
            let text = text::read(&file).ok()?;
            let unit = Unit::parse(&text).or_else(|_| Report::parse(&text).map(|it| it.unit));
            unit.ok().map(|unit| (Self::unit_name(number, &unit), unit))
        };
        let own = files.filter(|file| round_of(file) == Some(number)).filter_map(stated);
        Ok(BTreeMap::from_iter(own).into_values().collect())
    }

    /// The same for a survey that is to go on. Fails if the round has left work but no note, since
    /// that work would not be of the round as it is planned anew, and would count twice.
    pub fn resume(results: &Path, number: usize) -> Result<Option<Self>> {
        let is_begun = |ending| {
            let files = stray::files_in(results, ending, 1).unwrap_or_default();
            files.iter().any(|file| round_of(file) >= Some(number))
        };
        // In this order, since another process writes the note first.
        let is_begun =
            file(results, number + 1).exists() || ["out", "checkpoint"].into_iter().any(is_begun);
        match Self::read(results, number)? {
            None if is_begun => {
                let cause = format!("the note of round {number} is lost: choose another --out-dir");
                Err(Error::in_file(results, cause))
            }
            round => Ok(round),
        }
    }

    /// The name of a unit of the round with a number.
    pub fn unit_name(number: usize, unit: &Unit) -> String {
        let field = unit.field.discriminant().to_string().replace('-', "m");
        format!("R{number:03}_K{field}_{}", hex::encode(&unit.digest()[..6]))
    }

    /// Fails if the directory holds a survey, and so can hold no search.
    pub fn refuse_in(directory: &Path) -> Result<()> {
        let cause =
            "it holds a survey: give `search --survey` to go on, or choose another --out-dir";
        Self::first(directory)?.map_or(Ok(()), |_| Err(Error::in_file(directory, cause)))
    }

    /// Begins a round of these units, unless another process has just done so. Gives the round as it stands.
    pub fn begin(results: &Path, number: usize, scope: &Scope, units: &[Unit]) -> Result<Self> {
        let lines = units.iter().map(Unit::to_string).collect();
        let round = Self { format: FORMAT.into(), version: VERSION, scope: scope.clone(), lines };
        let path = file(results, number);
        let write = || -> io::Result<()> {
            fs::create_dir_all(results)?;
            // Unlike the usual temporary file, this has the permissions of any new one.
            let mut draft =
                tempfile::Builder::new().make_in(results, |it| fs::File::create_new(it))?;
            write!(draft, "{}\n{}", serde_json::to_string(&round)?, round.lines)?;
            draft.as_file().sync_all()?;
            draft.persist_noclobber(&path).map(drop).map_err(|it| it.error)
        };
        match write() {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                Self::read(results, number)?.ok_or(error).context(|| cannot_write(&path))
            }
            written => written.map(|()| round).context(|| cannot_write(&path)),
        }
    }
}

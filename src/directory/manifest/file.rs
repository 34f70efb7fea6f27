//! Writes and reads the lines of a manifest.

use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::entry::Entry;
use super::header::Header;
use crate::directory::limits::MAX_UNITS;
use crate::error::{Error, Result};
use crate::os::text;

/// The manifest's name in the directory of a search.
pub const FILE_NAME: &str = "manifest.jsonl";

/// The two folders in the directory of a whole search.
pub const UNITS: &str = "units";
pub const RESULTS: &str = "results";

/// In the folder of results: the manifest of a ranged search, or else its first line.
pub const NOTE: &str = "search.json";

const FORMAT: &str = "getdecics manifest";
/// The version that is written for any ranged method. Each method has its own earlier one.
const RANGED: u64 = 6;
/// Room for a header with all 2,047 base fields of ten primes.
const MAX_LINE: u64 = 1 << 17;

/// The files that may tell which search a directory of units holds: its manifest, whole or not.
pub fn manifests(directory: &Path) -> [PathBuf; 2] {
    [partial(&directory.join(FILE_NAME)), directory.join(FILE_NAME)]
}

/// The name of a list while it is being written.
pub fn partial(list: &Path) -> PathBuf {
    let mut name = list.as_os_str().to_owned();
    name.push(".partial");
    name.into()
}

/// The first line. The version is read before anything that it could change.
#[derive(Serialize, Deserialize)]
struct Opening<T> {
    format: String,
    version: u64,
    #[serde(flatten)]
    header: T,
}

/// The last line.
#[derive(PartialEq, Serialize, Deserialize)]
struct Closing {
    end: u64,
    sha256: String,
}

/// Writes a manifest line by line.
pub struct Writer<W> {
    sink: W,
    digest: Sha256,
    units: u64,
    /// The line that is not written yet, and the unit that would join it.
    open: Option<(Entry, Option<Entry>)>,
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    pub fn new(sink: W, header: &Header) -> io::Result<Self> {
        let mut writer = Self { sink, digest: Sha256::new(), units: 0, open: None };
        let version = if header.kind.is_ranged() { RANGED } else { header.kind.manifest_version };
        writer.write_line(&Opening { format: FORMAT.into(), version, header }).map(|()| writer)
    }

    /// Adds a unit.
    pub fn push(&mut self, entry: &Entry) -> io::Result<()> {
        self.units += 1;
        let mut line = entry.clone();
        match self.open.take() {
            Some((open, next)) if next.as_ref() == Some(entry) => {
                line = Entry { more: open.more + 1, ..open };
            }
            open => open.map_or(Ok(()), |(open, _)| self.write_line(&open))?,
        }
        self.open = Some((line, entry.sha256.is_none().then(|| entry.next()).flatten()));
        Ok(())
    }

    /// Writes the closing line, which declares that every unit has been listed.
    pub fn finish(mut self) -> io::Result<W> {
        self.open.take().map_or(Ok(()), |(open, _)| self.write_line(&open))?;
        self.write_line(&closing(self.units, &self.digest))?;
        Ok(self.sink)
    }

    fn write_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        let line = serde_json::to_string(value)?;
        self.digest.update(&line);
        writeln!(self.sink, "{line}")
    }
}

impl Header {
    /// The first line of the manifest.
    pub fn line(&self) -> io::Result<Vec<u8>> {
        Ok(Writer::new(Vec::new(), self)?.sink)
    }
}

fn closing(units: u64, digest: &Sha256) -> Closing {
    Closing { end: units, sha256: format!("{:x}", digest.clone().finalize()) }
}

/// Reads a manifest: the header at once, then the units as an iterator.
///
/// The list is known to be whole only when the iterator has ended without an error.
pub struct Manifest {
    header: Header,
    lines: Lines,
    digest: Sha256,
    units: u64,
    /// What is left of the last line.
    rest: Option<Entry>,
    ended: bool,
}

impl Manifest {
    /// Opens a manifest, given its file or the directory of its search.
    pub fn open(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { &path.join(FILE_NAME) } else { path };
        Self::new(Box::new(text::open(path)?), path)
    }

    fn new(source: Box<dyn BufRead + Send>, path: &Path) -> Result<Self> {
        let mut lines = Lines { source, path: path.to_owned(), number: 0 };
        let line = lines.next()?.unwrap_or_default();
        let opening = serde_json::from_str::<Opening<()>>(&line).ok();
        let Some(Opening { version, .. }) = opening.filter(|it| it.format == FORMAT) else {
            return Err(lines.error("this is not a manifest from `getdecics generate`"));
        };
        if !(1..=RANGED).contains(&version) {
            let known = format!("this program reads versions 1 to {RANGED}");
            return Err(lines.error(format!("the manifest has version {version}, and {known}")));
        }
        let header @ Header { kind, .. } = lines.parse(&line)?;
        if kind.manifest_version != version && !(version == RANGED && kind.is_ranged()) {
            return Err(lines.error("the manifest is damaged: its header is not of its version"));
        }
        let digest = Sha256::new_with_prefix(&line);
        Ok(Self { header, lines, digest, units: 0, rest: None, ended: false })
    }

    /// What the search covers.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Whether it reads to its end.
    pub fn is_whole(mut self) -> bool {
        std::iter::from_fn(|| self.next_line().transpose()).all(|line| line.is_ok())
    }

    fn next_entry(&mut self) -> Result<Option<Entry>> {
        let next = if self.rest.is_some() { self.rest.take() } else { self.next_line()? };
        let Some(entry) = next else { return Ok(None) };
        if let Some(more) = entry.more.checked_sub(1) {
            let next = entry.next().ok_or_else(|| self.lines.error("the name has no number"))?;
            self.rest = Some(Entry { more, ..next });
        }
        let sha256 = entry.sha256.filter(|_| !self.header.kind.is_ranged());
        Ok(Some(Entry { sha256, more: 0, ..entry }))
    }

    fn next_line(&mut self) -> Result<Option<Entry>> {
        let Some(line) = self.lines.next()? else {
            return Err(self.lines.error("the manifest is cut short: its closing line is missing"));
        };
        if line.starts_with(r#"{"end""#) {
            if self.lines.parse::<Closing>(&line)? != closing(self.units, &self.digest) {
                return Err(self.lines.error("the manifest has been changed since it was written"));
            }
            return match self.lines.next()? {
                Some(_) => Err(self.lines.error("text follows the closing line")),
                None => Ok(None),
            };
        }
        let entry: Entry = self.lines.parse(&line)?;
        if let Some(fault) = entry.fault(&self.header) {
            return Err(self.lines.error(fault));
        }
        // An estimate may be some units short.
        if entry.more > 0 && self.units as f64 + entry.more as f64 > 2.0 * MAX_UNITS {
            return Err(self.lines.error("the manifest has too many units"));
        }
        self.digest.update(&line);
        self.units += 1 + entry.more as u64;
        Ok(Some(entry))
    }
}

impl Iterator for Manifest {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let item = self.next_entry().transpose();
        self.ended = !matches!(item, Some(Ok(_)));
        item
    }
}

/// The lines that are not blank, without surrounding space.
struct Lines {
    source: Box<dyn BufRead + Send>,
    path: PathBuf,
    number: u64,
}

impl Lines {
    fn next(&mut self) -> Result<Option<String>> {
        loop {
            let mut line = String::new();
            self.number += 1;
            let length = (self.source.by_ref().take(MAX_LINE).read_line(&mut line))
                .map_err(|error| self.error(error))?;
            if length as u64 == MAX_LINE {
                return Err(self.error("the line is too long for a manifest"));
            }
            let text = line.trim();
            if length == 0 || !text.is_empty() {
                return Ok((length > 0).then(|| text.to_owned()));
            }
        }
    }

    fn parse<T: DeserializeOwned>(&self, line: &str) -> Result<T> {
        serde_json::from_str(line).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column", " at column");
            self.error(format!("the manifest is damaged: {cause}"))
        })
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::BadInput(format!("{}:{}: {cause}", self.path.display(), self.number))
    }
}

#[cfg(test)]
mod tests;

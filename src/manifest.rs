//! The manifest of a generated search: what it covers, and every unit that belongs to it.
//!
//! The file is JSON Lines, so that it is written and read in constant memory: a [`Header`], one
//! [`Entry`] for each unit, and a closing line with the SHA-256 of all that came before. A
//! manifest that was cut short or edited therefore never reads to its end without an error.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use rug::Integer;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::failure::BadInput;
use crate::input::read_text;
use crate::kind::{Identity, Kind};
use crate::max_disc::MaxDisc;

/// The manifest's name in the directory of a search.
pub const FILE_NAME: &str = "manifest.jsonl";

/// What a claim of completeness has to add, unless the search is native.
pub const QUINTIC_SUBFIELD_GAP: &str = "A field that also has a quintic subfield can escape this \
    method; take those from tables of quintic fields.";

const FORMAT: &str = "getdecics manifest";
/// The versions. Each search is written in the earliest that can describe it.
const GETDECICS: u64 = 1;
const NATIVE: u64 = 2;

/// Room for a header with all 1,023 base fields of ten primes.
const MAX_LINE: u64 = 1 << 16;

/// Well inside BOINC's 254 bytes, which must also hold the suffixes of results and their files.
const MAX_NAME: usize = 128;

/// What a search covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// S, in rising order.
    pub primes: Vec<u32>,
    /// The base fields searched, as polynomials in PARI's syntax.
    pub base_fields: Vec<String>,
    /// Whether these are all the quadratic fields unramified outside S.
    pub every_base_field: bool,
    /// The size that the units aim at, in polynomials.
    pub task_size: u64,
    /// Whether the units are native ones. Since version 2.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub native: bool,
    /// The search is only for fields whose discriminant is no larger. Since version 2.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_disc: Option<MaxDisc>,
}

impl Header {
    /// The kind of the units.
    pub fn kind(&self) -> Kind {
        if self.native {
            Kind::Native
        } else {
            Kind::GetDecics
        }
    }

    /// The fields searched for, as a phrase that begins with "the decic fields".
    pub fn scope(&self) -> String {
        let primes: Vec<_> = self.primes.iter().map(u32::to_string).collect();
        let subfield = if self.every_base_field {
            "a quadratic field".into()
        } else {
            format!("the field of {}", self.base_fields.join(" or of "))
        };
        let bound = self.max_disc.as_ref();
        format!(
            "the decic fields{} that contain {subfield} and are unramified outside {{{}}}",
            bound.map_or(String::new(), |bound| format!(" with |disc| <= {bound}")),
            primes.join(", ")
        )
    }

    /// Whether a discriminant is within the bound, if there is one.
    pub fn is_within(&self, discriminant: &Integer) -> bool {
        (self.max_disc.as_ref()).is_none_or(|bound| *discriminant.as_abs() <= *bound.get())
    }

    /// The first line of the manifest.
    pub fn line(&self) -> io::Result<Vec<u8>> {
        Ok(Writer::new(Vec::new(), self)?.sink)
    }

    fn version(&self) -> u64 {
        if self.native || self.max_disc.is_some() {
            NATIVE
        } else {
            GETDECICS
        }
    }
}

/// One unit of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The workunit's name: ASCII letters, digits, `-` and `_`. Its file is this with `.dat`.
    pub name: String,
    /// Its base field, as an index into [`Header::base_fields`].
    pub base_field: usize,
    /// The SHA-256 of its file, in lower-case hexadecimal. A native result names its unit by this.
    pub sha256: String,
    /// The estimated number of polynomials, or of candidates in a native unit.
    pub polynomials: u64,
    /// The estimated time on one core.
    pub microseconds: u64,
    /// The number of parts of a native unit. Since version 2.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parts: Option<u64>,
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
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    pub fn new(sink: W, header: &Header) -> io::Result<Self> {
        let mut writer = Self {
            sink,
            digest: Sha256::new(),
            units: 0,
        };
        writer.write_line(&Opening {
            format: FORMAT.to_owned(),
            version: header.version(),
            header,
        })?;
        Ok(writer)
    }

    /// Adds a unit.
    pub fn push(&mut self, entry: &Entry) -> io::Result<()> {
        self.units += 1;
        self.write_line(entry)
    }

    /// Writes the closing line, which declares that every unit has been listed.
    pub fn finish(mut self) -> io::Result<W> {
        self.write_line(&closing(self.units, &self.digest))?;
        Ok(self.sink)
    }

    fn write_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        let line = serde_json::to_string(value)?;
        self.digest.update(&line);
        writeln!(self.sink, "{line}")
    }
}

fn closing(units: u64, digest: &Sha256) -> Closing {
    Closing {
        end: units,
        sha256: format!("{:x}", digest.clone().finalize()),
    }
}

/// Reads a manifest: the header at once, then the units as an iterator.
///
/// The list is known to be whole only when the iterator has ended without an error.
pub struct Manifest<R = BufReader<File>> {
    header: Header,
    lines: Lines<R>,
    digest: Sha256,
    units: u64,
    ended: bool,
}

impl Manifest {
    /// Opens a manifest, given its file or the directory of its search.
    pub fn open(path: &Path) -> Result<Self, BadInput> {
        let path = if path.is_dir() {
            &path.join(FILE_NAME)
        } else {
            path
        };
        let file =
            File::open(path).map_err(|error| BadInput(format!("{}: {error}", path.display())))?;
        Self::new(BufReader::new(file), path)
    }
}

impl<R: BufRead> Manifest<R> {
    fn new(source: R, path: &Path) -> Result<Self, BadInput> {
        let mut lines = Lines {
            source,
            path: path.to_owned(),
            number: 0,
        };
        let line = lines.next()?.unwrap_or_default();
        let version = serde_json::from_str::<Opening<()>>(&line)
            .ok()
            .filter(|opening| opening.format == FORMAT)
            .ok_or_else(|| lines.error("this is not a manifest from `getdecics generate`"))?
            .version;
        if !(GETDECICS..=NATIVE).contains(&version) {
            return Err(lines.error(format!(
                "the manifest has version {version}, and this program reads versions {GETDECICS} \
                 and {NATIVE}"
            )));
        }
        let header: Header = lines.parse(&line)?;
        if header.version() != version {
            return Err(lines.error("the manifest is damaged: its header is not of its version"));
        }
        Ok(Self {
            header,
            lines,
            digest: Sha256::new_with_prefix(&line),
            units: 0,
            ended: false,
        })
    }

    /// What the search covers.
    pub fn header(&self) -> &Header {
        &self.header
    }

    fn next_entry(&mut self) -> Result<Option<Entry>, BadInput> {
        let Some(line) = self.lines.next()? else {
            return Err(self
                .lines
                .error("the manifest is cut short: its closing line is missing"));
        };
        if line.starts_with(r#"{"end""#) {
            if self.lines.parse::<Closing>(&line)? != closing(self.units, &self.digest) {
                return Err(self
                    .lines
                    .error("the manifest has been changed since it was written"));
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
        self.digest.update(&line);
        self.units += 1;
        Ok(Some(entry))
    }
}

impl<R: BufRead> Iterator for Manifest<R> {
    type Item = Result<Entry, BadInput>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let item = self.next_entry().transpose();
        self.ended = !matches!(item, Some(Ok(_)));
        item
    }
}

impl Entry {
    /// The unit's file, in the directory of its search.
    pub fn path(&self, directory: &Path) -> PathBuf {
        directory.join(format!("{}.dat", self.name))
    }

    pub fn identity(&self) -> Identity {
        match self.parts {
            Some(parts) => Identity::Native {
                digest: self.sha256.clone(),
                parts,
            },
            None => Identity::GetDecics,
        }
    }

    /// Fails unless the unit's file is the one that was generated, however it has been saved since.
    pub fn check_file(&self, directory: &Path) -> Result<(), BadInput> {
        let path = self.path(directory);
        let text = read_text(&path)?.replace("\r\n", "\n");
        if format!("{:x}", Sha256::digest(text.trim_end().to_owned() + "\n")) == self.sha256 {
            return Ok(());
        }
        let cause = "its checksum is not the one in the manifest";
        Err(BadInput(format!("{}: {cause}", path.display())))
    }

    fn fault(&self, header: &Header) -> Option<&'static str> {
        let safe = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let hexadecimal = |c: char| matches!(c, '0'..='9' | 'a'..='f');
        if !(1..=MAX_NAME).contains(&self.name.len()) || !self.name.chars().all(safe) {
            Some("a unit's name must be 1 to 128 ASCII letters, digits, `-` or `_`")
        } else if self.sha256.len() != 64 || !self.sha256.chars().all(hexadecimal) {
            Some("a SHA-256 must be 64 lower-case hexadecimal digits")
        } else if self.base_field >= header.base_fields.len() {
            Some("the unit's base field is not in the header")
        } else if self.parts.is_some() != header.native {
            Some("a native unit, and no other, must have a number of parts")
        } else {
            None
        }
    }
}

/// The lines that are not blank, without surrounding space or a byte-order mark.
struct Lines<R> {
    source: R,
    path: PathBuf,
    number: u64,
}

impl<R: BufRead> Lines<R> {
    fn next(&mut self) -> Result<Option<String>, BadInput> {
        loop {
            let mut line = String::new();
            self.number += 1;
            let length = (self.source.by_ref().take(MAX_LINE).read_line(&mut line))
                .map_err(|error| self.error(error))?;
            if length as u64 == MAX_LINE {
                return Err(self.error("the line is too long for a manifest"));
            }
            let text = line.trim_start_matches('\u{feff}').trim();
            if length == 0 || !text.is_empty() {
                return Ok((length > 0).then(|| text.to_owned()));
            }
        }
    }

    fn parse<T: DeserializeOwned>(&self, line: &str) -> Result<T, BadInput> {
        serde_json::from_str(line).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column", " at column");
            self.error(format!("the manifest is damaged: {cause}"))
        })
    }

    fn error(&self, cause: impl std::fmt::Display) -> BadInput {
        BadInput(format!("{}:{}: {cause}", self.path.display(), self.number))
    }
}

#[cfg(test)]
mod tests;

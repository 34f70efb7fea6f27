//! The certificate of a complete table: one JSON file, which `docs/formats.md` describes.
//!
//! Version 2 states the ranges of its blocks: see `tiling.rs`. So does version 3, which may bind a
//! table in place of listing its fields. Version 1 has digests of the planner's units for blocks: see
//! `digests.rs` and `replanning.rs`. `check.rs` confirms the fields, and `sampling.rs` chooses the blocks
//! that are searched again.

mod check;
mod digests;
mod draw;
mod replanning;
mod sampling;
mod survey;
mod tiling;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use self::check::Verdict;
use self::digests::{Counts, Digests};
pub use self::sampling::Sampling;
use crate::directory::manifest::Header;
use crate::error::{Error, Result};
use crate::fields::Table;
use crate::fields::input::{CERTIFICATE_FORMAT, Holds, Input};
use crate::fields::spool::Spool;
use crate::monitor::Monitor;
use crate::os::durable::{self, Destination};
use crate::scope::Scope;

const VERSION: u64 = 3;

/// A certificate lists no more fields than this, unless it is for one set of primes and a quadratic
/// subfield.
const MOST_LISTED: usize = 10_000;

/// This program, as a certificate names it.
pub const PROGRAM: &str = concat!("getdecics ", env!("CARGO_PKG_VERSION"));

/// The certificate of a complete table, which anyone can [check](Self::check). It lists the fields,
/// or for a scope without primes [binds a table](Self::binds_a_table) that lies beside it.
///
/// ```
/// use getdecics::{Certificate, Monitor, Table};
///
/// let certificate = Certificate::read("tables/certificates/5.json")?;
/// assert_eq!(certificate.scope().primes(), [5]);
/// let monitor = Monitor::default();
/// let table = Table::read(["tables/5.tsv"], &monitor)?;
/// assert_eq!(certificate.table_digest(), table.digest(&monitor)?);
/// # Ok::<(), getdecics::Error>(())
/// ```
#[derive(Serialize, Deserialize)]
pub struct Certificate {
    format: String,
    version: u64,
    /// In words.
    claim: String,
    /// The program that wrote it, and its version.
    program: String,
    /// The command that makes the search again.
    command: String,
    /// The claim's scope as data, and all that the units follow from.
    search: Header,
    /// Only in version 1.
    #[serde(flatten)]
    counts: Option<Counts>,
    /// An estimate of the whole search.
    core_seconds: u64,
    table_sha256: String,
    /// The `polredabs` polynomials, in the order of the table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fields: Option<Spool<String>>,
    /// Their number, if they are not listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    field_count: Option<usize>,
    /// Where their table then is, if that is known.
    #[serde(skip)]
    table: Option<PathBuf>,
    #[serde(flatten)]
    blocks: Blocks,
    /// Of the compact JSON of all this, with an empty string here.
    sha256: String,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "its blocks are missing or of the wrong form")]
enum Blocks {
    Digests(Digests),
    Tiling {
        /// The lines of the blocks over each base field.
        blocks: Vec<Vec<String>>,
    },
}

impl Certificate {
    /// The certificate of the complete table of a native search, as it was made from the results.
    pub fn of(table: &Table, monitor: &Monitor) -> Result<Self> {
        table.require_complete()?;
        let digest = table.completeness().and_then(|it| it.table_sha256.clone());
        let lacking =
            || Error::BadInput("a certificate needs the results, and all their fields".into());
        let (search, table_sha256) = table.evidence.as_ref().zip(digest).ok_or_else(lacking)?;
        let header @ Header { kind, .. } = &search.header;
        let cause = format!(
            "a certificate needs a native search: {kind} results have no witnesses to check"
        );
        let version = header.certificate_version().ok_or(Error::BadInput(cause))?;
        let (counts, blocks) = match version {
            1 => Digests::of(search, monitor)
                .map(|(counts, it)| (Some(counts), Blocks::Digests(it)))?,
            _ => (None, Blocks::Tiling { blocks: tiling::blocks(search, monitor)? }),
        };
        let names = table.fields().map(|it| Ok(monitor.check().and(it)?.polynomial().to_string()));
        let microseconds =
            search.entries.iter().map(|it| it.microseconds).fold(0, u64::saturating_add);
        let binds = header.scope.primes().is_empty()
            || !header.scope.is_simple() && table.len() > MOST_LISTED;
        let fields = (!binds).then(|| Spool::of(names)).transpose()?;
        let mut certificate = Self {
            format: CERTIFICATE_FORMAT.into(),
            version,
            claim: claim(header, table.len()),
            program: PROGRAM.into(),
            command: command(header),
            search: header.clone(),
            counts,
            core_seconds: microseconds.div_ceil(1_000_000),
            table_sha256,
            fields,
            field_count: binds.then_some(table.len()),
            table: None,
            blocks,
            sha256: String::new(),
        };
        certificate.seal().map(|_| certificate)
    }

    /// Reads a certificate from a file or a pipe. One that is damaged, or disagrees with itself,
    /// gives [`Error::Invalid`]. A file that does not even open as one makes no claim, and is bad input.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let input = Input::new(path.as_ref())?;
        let mut certificate: Self = match input.json("certificate", VERSION)? {
            Err(why) if input.holds() == Holds::Certificate => Err(Error::Invalid(why.to_string())),
            read => read,
        }?;
        let stated = certificate.seal()?;
        let (path, named) = (path.as_ref(), path.as_ref().with_extension("tsv"));
        let (folder, name) = (durable::folder(path), named.file_name().unwrap_or_default());
        let of_search = path.ends_with("certificate.json").then(|| folder.join("table.tsv"));
        let is_apart = folder.canonicalize().is_ok_and(|it| it.ends_with("certificates"));
        let above = is_apart.then(|| folder.join("..").join(name));
        let mut beside = [Some(folder.join(name)), above, of_search].into_iter().flatten();
        certificate.table = beside.find(|table| certificate.binds_a_table() && table.is_file());
        match certificate.fault(&stated) {
            Some(why) => Err(Error::Invalid(format!("{}: {why}", path.display()))),
            None => Ok(certificate),
        }
    }

    /// Whether it has only the number and the digest of its fields. Their table is then looked for
    /// under its own name with `.tsv`, beside it or beside its folder `certificates`, and as `table.tsv`
    /// beside a `certificate.json`.
    pub fn binds_a_table(&self) -> bool {
        self.fields.is_none()
    }

    /// Says where else that table is. A check then fails unless it has the stated digest.
    pub fn with_table(self, table: impl Into<PathBuf>) -> Self {
        Self { table: Some(table.into()), ..self }
    }

    fn len(&self) -> usize {
        self.fields.as_ref().map(Spool::len).or(self.field_count).unwrap_or(0)
    }

    /// How it disagrees with itself, if it does.
    fn fault(&self, checksum: &str) -> Option<&'static str> {
        let is_version =
            |text: &str| text.bytes().all(|it| it.is_ascii_alphanumeric() || b".-+".contains(&it));
        if self.format != CERTIFICATE_FORMAT {
            Some("this is not a certificate")
        } else if self.sha256 != checksum {
            Some("its checksum is wrong: it has been changed since it was written")
        } else if self.fields.is_some() == self.field_count.is_some()
            || self.binds_a_table() && self.version < 3
        {
            Some("it must either list its fields or bind their table")
        } else if self.claim != claim(&self.search, self.len()) {
            Some("its claim is not that of its search and its number of fields")
        } else if !self.program.strip_prefix("getdecics ").is_some_and(is_version) {
            Some("its program is not getdecics with a version")
        } else if self.command != command(&self.search) {
            Some("its command is not that of its search")
        } else if self.search.certificate_version() != Some(self.version) {
            Some("its search is not of its version")
        } else {
            match (self.version, self.counts, &self.blocks) {
                (1, Some(counts), Blocks::Digests(digests)) => digests.fault(counts),
                (2.., None, Blocks::Tiling { .. }) => None,
                _ => Some("its blocks are not of its version"),
            }
        }
    }

    /// Sets the checksum, and gives the one that it had.
    fn seal(&mut self) -> Result<String> {
        let (stated, mut hasher) = (std::mem::take(&mut self.sha256), Sha256::new());
        serde_json::to_writer(&mut hasher, self).map_err(io::Error::from)?;
        self.sha256 = hex::encode(hasher.finalize());
        Ok(stated)
    }

    /// Writes the text of its file.
    pub fn write(&self, out: impl Write) -> Result<()> {
        let mut out = BufWriter::new(out);
        serde_json::to_writer_pretty(&mut out, self).map_err(io::Error::from)?;
        Ok(writeln!(out).and_then(|()| out.flush())?)
    }

    /// Replaces a file whole, at the end of any links, or writes into a pipe or a device.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Destination::new(path.as_ref()).write(|out| self.write(out))?;
        log::info!("wrote the certificate {}", path.as_ref().display());
        Ok(())
    }

    /// The fields that it claims to list.
    pub fn scope(&self) -> &Scope {
        &self.search.scope
    }

    /// The [digest](crate::Table::digest) of their table.
    pub fn table_digest(&self) -> &str {
        &self.table_sha256
    }

    /// The claim, with what identifies the table, for a paper to quote.
    pub fn citation(&self) -> String {
        let (claim, program) = (self.claim.trim_end_matches('.'), &self.program);
        format!("{claim} (computed by {program}; table SHA-256 {}).", self.table_sha256)
    }
}

fn claim(Header { scope, .. }: &Header, fields: usize) -> String {
    format!("Up to isomorphism, the number of {scope} is exactly {fields}.")
}

fn command(Header { scope, task_size, .. }: &Header) -> String {
    format!("getdecics search {} --task-size {task_size} --out-dir DIR", scope.flags())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The fixture must never be regenerated. Its plan is older than any release, so it can only be read.
    #[test]
    fn a_version_1_certificate_is_read() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/certificate-1.json");
        let certificate = Certificate::read(&path).unwrap();
        assert_eq!(certificate.search.scope.primes(), [11]);
        assert!(
            certificate
                .fields
                .as_ref()
                .unwrap()
                .iter()
                .next()
                .unwrap()
                .unwrap()
                .starts_with("x^10 - x^9 + x^8")
        );
        assert!(matches!(certificate.blocks, Blocks::Digests(it) if it.block_hashes().len() == 45));
    }
}

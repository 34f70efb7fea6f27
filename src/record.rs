//! The record of the GetDecics units that were finished in a directory.
//!
//! A GetDecics result does not name its unit. So each one written adds a line to the record: a
//! digest of the unit and the result together. A cut result, or that of a unit since changed,
//! matches no line. A native result names its unit and has a checksum, so it needs no record.
//!
//! Lines that two machines append to one file can overwrite each other. So processes that run at
//! the same time each add to a file of their own, and the record is all of these together.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::checkpoint::Fingerprint;
use crate::files::bounded::{self, Unreadable};
use crate::files::durable::{Survives, cannot_write};
use crate::sharing::{Claim, Presence};
use crate::system;

pub const FILE_NAME: &str = ".getdecics-finished";
const VERSION: u32 = 1;
const LINE_LENGTH: usize = 66;

/// The lines that a record held when it was last read.
#[derive(Default)]
pub struct Record {
    lines: HashSet<[u8; LINE_LENGTH]>,
    /// The size that each of its files then had.
    sizes: Vec<u64>,
}

impl Record {
    /// Reads the record of a directory, which is empty if there is none.
    pub fn read(directory: &Path) -> Result<Self> {
        let mut record = Self::default();
        record.update(directory, |path, unreadable| {
            bail!("cannot read {}: {unreadable}", path.display())
        })?;
        Ok(record)
    }

    /// Reads what has been added, and leaves any file that cannot be a record to `unreadable`.
    pub fn update(
        &mut self,
        directory: &Path,
        unreadable: impl Fn(&Path, Unreadable) -> Result<()>,
    ) -> Result<()> {
        for number in 0.. {
            let path = file(directory, number);
            self.sizes.resize(self.sizes.len().max(number + 1), 0);
            // The last line may have been only half written.
            let offset = self.sizes[number].saturating_sub(LINE_LENGTH as u64);
            let keep = |line: &[u8]| {
                let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
                self.lines.extend(<[u8; LINE_LENGTH]>::try_from(line));
            };
            let read = bounded::each_line(&path, offset, keep);
            match read.with_context(|| format!("cannot read {}", path.display()))? {
                Some(Ok(size)) => self.sizes[number] = size,
                Some(Err(why)) => unreadable(&path, why)?,
                None => break,
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Whether this text was written as the result of that unit.
    pub fn ties(&self, unit: Fingerprint, result: &[u8]) -> bool {
        self.lines.contains(line(unit, result).as_bytes())
    }
}

/// A file of the record to which no other process adds.
pub struct Recorder {
    path: PathBuf,
    _claim: Claim,
}

impl Recorder {
    /// Takes the first file that is free.
    pub fn claim(directory: &Path, presence: &Presence) -> Result<Self> {
        let mut number = 0;
        loop {
            // Readers stop at the first number that has no file.
            let path = file(directory, number);
            open(&path)?;
            if let Some(_claim) = presence.claim(format!("/record {number}").as_bytes())? {
                return Ok(Self { path, _claim });
            }
            number += 1;
        }
    }

    pub fn append(&self, unit: Fingerprint, result: &[u8], survives: Survives) -> Result<()> {
        // Opened anew, because a network file system shows others only what has been closed.
        let mut file = open(&self.path)?;
        // The line end comes first, so that a line cut by a full disk does not spoil the next.
        file.write_all(format!("\n{}", line(unit, result)).as_bytes())
            .and_then(|()| match survives {
                Survives::PowerCut => file.sync_data(),
                Survives::Kill => Ok(()),
            })
            .with_context(|| cannot_write(&self.path))
    }
}

/// Opens a file of the record for appending, and creates it if need be.
pub fn open(path: &Path) -> Result<File> {
    system::open_to_append(path).with_context(|| cannot_write(path))
}

fn file(directory: &Path, number: usize) -> PathBuf {
    match number {
        0 => directory.join(FILE_NAME),
        _ => directory.join(format!("{FILE_NAME}-{number}")),
    }
}

fn line(unit: Fingerprint, result: &[u8]) -> String {
    format!("{VERSION} {}", unit.seal(result))
}

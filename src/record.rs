//! The record of the GetDecics units that were finished in a directory.
//!
//! A GetDecics result does not name its unit. So each one written adds a line to the record: a
//! digest of the unit and the result together. A cut result, or that of a unit since changed,
//! matches no line. A native result names its unit and has a checksum, so it needs no record.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::Path;

use crate::checkpoint::Fingerprint;

pub const FILE_NAME: &str = ".getdecics-finished";
const VERSION: u32 = 1;

/// The lines that a record held when it was read.
pub struct Record(HashSet<Box<[u8]>>);

impl Record {
    /// Reads the record of a directory, which is empty if there is none.
    pub fn read(directory: &Path) -> io::Result<Self> {
        let mut lines = HashSet::new();
        match File::open(directory.join(FILE_NAME)) {
            Ok(file) => {
                for line in BufReader::new(file).split(b'\n') {
                    lines.insert(line?.trim_ascii().into());
                }
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
        lines.remove(&[][..]);
        Ok(Self(lines))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether this text was written as the result of that unit.
    pub fn ties(&self, unit: Fingerprint, result: &[u8]) -> bool {
        self.0.contains(line(unit, result).as_bytes())
    }
}

/// Adds a result to a record that is open for appending.
pub fn append(mut record: &File, unit: Fingerprint, result: &[u8]) -> io::Result<()> {
    // The line end comes first, so that a line cut by a full disk does not spoil the next.
    record.write_all(format!("\n{}", line(unit, result)).as_bytes())
}

fn line(unit: Fingerprint, result: &[u8]) -> String {
    format!("{VERSION} {}", unit.seal(result))
}

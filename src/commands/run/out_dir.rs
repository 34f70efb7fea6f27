//! The directory of results, and its record of which are finished.
//!
//! A result does not name its unit. So each one written adds a line to the record: a digest of the
//! unit and the result together. A unit is finished only if its result still matches a line, which
//! a cut result, or that of a unit since changed, does not. Losing lines costs only time.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use log::warn;
use martinet::Report;

use super::inputs;
use crate::checkpoint::{Checkpoint, CheckpointFile, Fingerprint, durable};

const RECORD: &str = ".getdecics-finished";
const RECORD_VERSION: u32 = 1;

pub struct OutDir {
    path: PathBuf,
    record: File,
    /// The lines that the record held at the start.
    finished: HashSet<Box<[u8]>>,
}

/// Where one unfinished unit's checkpoint and result go.
pub struct UnitFiles {
    pub checkpoint: CheckpointFile,
    result: PathBuf,
    unit: Fingerprint,
}

impl OutDir {
    pub fn open(path: PathBuf) -> Result<Self> {
        let read_record = || -> io::Result<_> {
            fs::create_dir_all(&path)?;
            let mut options = File::options();
            let record = options
                .read(true)
                .append(true)
                .create(true)
                .open(path.join(RECORD))?;
            let lines = BufReader::new(&record)
                .split(b'\n')
                .map(|line| Ok(line?.into()));
            let finished = lines.collect::<io::Result<_>>()?;
            Ok((record, finished))
        };
        let (record, finished) =
            read_record().with_context(|| format!("cannot keep results in {}", path.display()))?;
        Ok(Self {
            path,
            record,
            finished,
        })
    }

    /// The unit's files and the point to go on from, or `None` if it is finished.
    pub fn begin(
        &self,
        input: &Path,
        unit: Fingerprint,
    ) -> Result<Option<(UnitFiles, Checkpoint)>> {
        let stem = self.path.join(inputs::name(input));
        let result = durable::with_suffix(&stem, ".out");
        let checkpoint = durable::with_suffix(&stem, ".checkpoint");
        match fs::read(&result) {
            Ok(text) if self.finished.contains(record_line(unit, &text).as_bytes()) => {
                durable::remove(&checkpoint)?;
                return Ok(None);
            }
            // Left in place, it would pass for this unit's result if the run were interrupted.
            Ok(_) => warn!(
                "{}: not known to be the whole result of {}; it is set aside as {}",
                result.display(),
                input.display(),
                durable::set_aside(&result)?.display()
            ),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => {
                return Err(error).with_context(|| format!("cannot read {}", result.display()));
            }
        }
        let (checkpoint, start) = CheckpointFile::open(checkpoint, unit)?;
        let files = UnitFiles {
            checkpoint,
            result,
            unit,
        };
        Ok(Some((files, start)))
    }

    /// Records and writes the result, then drops the checkpoint.
    pub fn finish(&self, files: UnitFiles, report: &Report) -> Result<()> {
        let text = report.to_string().into_bytes();
        // The line end comes first, so that a line cut by a full disk does not spoil the next.
        let line = format!("\n{}", record_line(files.unit, &text));
        // Waiting for the disk can take longer than a small unit, which a power cut only makes us
        // search again. So wait only for a unit that was worth a checkpoint.
        let precious = files.checkpoint.exists();
        (&self.record)
            .write_all(line.as_bytes())
            .and_then(|()| {
                if precious {
                    self.record.sync_data()
                } else {
                    Ok(())
                }
            })
            .with_context(|| format!("cannot write {}", self.path.join(RECORD).display()))?;
        if precious {
            durable::replace(&files.result, &text)?;
        } else {
            durable::replace_without_sync(&files.result, &text)?;
        }
        files.checkpoint.remove()
    }
}

fn record_line(unit: Fingerprint, result: &[u8]) -> String {
    format!("{RECORD_VERSION} {}", unit.seal(result))
}

//! The directory of results, and its record of which are finished.
//!
//! A GetDecics result does not name its unit. So each one written adds a line to the record: a digest of the
//! unit and the result together. A unit is finished only if its result still matches a line, which
//! a cut result, or that of a unit since changed, does not. Losing lines costs only time.
//!
//! A native result names its unit and has a checksum, so it needs no record.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use log::warn;
use martinet::{Decic, native};

use super::inputs;
use crate::checkpoint::{Checkpoint, CheckpointFile, Fingerprint, durable};
use crate::input::read_untrusted_report;
use crate::kind::{Kind, Region, Report, Unit, hexadecimal};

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

    fn file(&self, input: &Path, ending: &str) -> PathBuf {
        durable::with_suffix(&self.path.join(inputs::name(input)), ending)
    }

    /// `None` unless the unit is finished; then the decics of its result, if that is a native one.
    ///
    /// Anything else under the result's name is set aside. Left in place, it would pass for this
    /// unit's result if the run were interrupted.
    pub fn finished(&self, input: &Path, unit: &Unit) -> Result<Option<Vec<Decic>>> {
        let result = self.file(input, ".out");
        let cannot_read = || format!("cannot read {}", result.display());
        if !result.try_exists().with_context(cannot_read)? {
            return Ok(None);
        }
        let verdict = match unit {
            Unit::GetDecics(region) => {
                let text = fs::read(&result).with_context(cannot_read)?;
                let line = record_line(Fingerprint::of_getdecics(region.unit()), &text);
                let (result, input) = (result.display(), input.display());
                (self.finished.contains(line.as_bytes()).then(Vec::new))
                    .ok_or_else(|| format!("{result}: not known to be the whole result of {input}"))
            }
            Unit::Native(unit) => native_decics(&result, unit)?,
        };
        match verdict {
            Ok(decics) => durable::remove(&self.file(input, ".checkpoint")).map(|()| Some(decics)),
            Err(why) => {
                let aside = durable::set_aside(&result)?;
                warn!("{why}; it is set aside as {}", aside.display());
                Ok(None)
            }
        }
    }

    /// The files of an unfinished unit, and the point to go on from.
    pub fn begin(&self, input: &Path, region: &Region) -> Result<(UnitFiles, Checkpoint)> {
        let (checkpoint, start) = CheckpointFile::open(self.file(input, ".checkpoint"), region)?;
        let files = UnitFiles {
            checkpoint,
            result: self.file(input, ".out"),
            unit: Fingerprint::of(region),
        };
        Ok((files, start))
    }

    /// Records and writes the result, then drops the checkpoint.
    pub fn finish(&self, files: UnitFiles, report: &Report) -> Result<()> {
        let text = report.to_string().into_bytes();
        // Waiting for the disk can take longer than a small unit, which a power cut only makes us
        // search again. So wait only for a unit that was worth a checkpoint.
        let precious = files.checkpoint.exists();
        if report.kind() == Kind::GetDecics {
            self.record(&record_line(files.unit, &text), precious)
                .with_context(|| format!("cannot write {}", self.path.join(RECORD).display()))?;
        }
        if precious {
            durable::replace(&files.result, &text)?;
        } else {
            durable::replace_without_sync(&files.result, &text)?;
        }
        files.checkpoint.remove()
    }

    fn record(&self, line: &str, sync: bool) -> io::Result<()> {
        // The line end comes first, so that a line cut by a full disk does not spoil the next.
        (&self.record).write_all(format!("\n{line}").as_bytes())?;
        if sync {
            self.record.sync_data()
        } else {
            Ok(())
        }
    }
}

/// The decics of a file, or why it is not the result of the unit.
fn native_decics(result: &Path, unit: &native::Unit) -> Result<Result<Vec<Decic>, String>> {
    let report = read_untrusted_report(result)?.map_err(|damage| damage.0);
    Ok(report.and_then(|report| {
        match report.foreign_to(Kind::Native, &hexadecimal(&unit.digest())) {
            Some(why) => Err(format!("{}: {why}", result.display())),
            None => Ok(report.decics()),
        }
    }))
}

fn record_line(unit: Fingerprint, result: &[u8]) -> String {
    format!("{RECORD_VERSION} {}", unit.seal(result))
}

//! The directory of results, and which of its units are finished.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use log::warn;
use martinet::Decic;

use super::inputs;
use crate::checkpoint::{Checkpoint, CheckpointFile, Fingerprint, durable};
use crate::input::read_untrusted_report;
use crate::kind::{Kind, Region, Report};
use crate::record::{self, Record};

pub struct OutDir {
    path: PathBuf,
    record: File,
    /// What the record held at the start.
    finished: Record,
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
                .append(true)
                .create(true)
                .open(path.join(record::FILE_NAME))?;
            Ok((record, Record::read(&path)?))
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
    pub fn finished(&self, input: &Path, region: &Region) -> Result<Option<Vec<Decic>>> {
        let result = self.file(input, ".out");
        let cannot_read = || format!("cannot read {}", result.display());
        if !result.try_exists().with_context(cannot_read)? {
            return Ok(None);
        }
        let verdict = match region {
            Region::GetDecics(_) => {
                let text = fs::read(&result).with_context(cannot_read)?;
                let (result, input) = (result.display(), input.display());
                (self
                    .finished
                    .ties(Fingerprint::of(region), &text)
                    .then(Vec::new))
                .ok_or_else(|| format!("{result}: not known to be the whole result of {input}"))
            }
            Region::Native(_) => own_decics(&result, region)?,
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
            let record = self.path.join(record::FILE_NAME);
            record::append(&self.record, files.unit, &text)
                .and_then(|()| {
                    if precious {
                        self.record.sync_data()
                    } else {
                        Ok(())
                    }
                })
                .with_context(|| format!("cannot write {}", record.display()))?;
        }
        if precious {
            durable::replace(&files.result, &text)?;
        } else {
            durable::replace_without_sync(&files.result, &text)?;
        }
        files.checkpoint.remove()
    }
}

/// The decics of a file, or why it is not the result of the unit.
fn own_decics(result: &Path, region: &Region) -> Result<Result<Vec<Decic>, String>> {
    let report = read_untrusted_report(result)?.map_err(|damage| damage.0);
    Ok(
        report.and_then(|report| match report.foreign_to(&region.identity()) {
            Some(why) => Err(format!("{}: {why}", result.display())),
            None => Ok(report.decics()),
        }),
    )
}

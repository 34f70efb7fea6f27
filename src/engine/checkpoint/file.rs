//! Reading, replacing and setting aside the file of a checkpoint.

use std::path::{Path, PathBuf};

use log::debug;

use super::format::{Checkpoint, Rejection};
use crate::error::{Context, Error, Result};
use crate::method::Method;
use crate::os::{durable, text};

impl<M: Method> Checkpoint<M> {
    /// What the file holds for this unit, or `None` if there is no file.
    pub fn read(path: &Path, unit: &M::Unit) -> Result<Option<Result<Self, Rejection>>> {
        let found = text::read_own(path).context(|| format!("cannot read {}", path.display()))?;
        Ok(found.map(|text| Self::decode(&text?, unit)))
    }
}

/// Replaces a file in a way that survives a power cut.
type Replace = Box<dyn Fn(&Path, &[u8]) -> Result<()> + Send + Sync>;

/// The place where one unit's checkpoint is kept.
pub struct CheckpointFile<M: Method> {
    path: PathBuf,
    replace: Replace,
    fingerprint: [u8; 32],
    /// What the file holds, and whether that is all. `None` if there is no file.
    saved: Option<(M::Found, bool)>,
}

impl<M: Method> CheckpointFile<M> {
    /// Reads the checkpoint. Gives the start of the unit if there is none, or if it is damaged or
    /// foreign, in which case it is set aside with a warning.
    pub fn open(path: PathBuf, unit: &M::Unit, replace: Replace) -> Result<(Self, Checkpoint<M>)> {
        let stored = match Checkpoint::<M>::read(&path, unit)?.transpose() {
            Ok(stored) => stored,
            Err(why) => {
                let why = format!("{}: {why}, so the unit starts again", path.display());
                durable::set_aside(&path, &why).map(|()| None)?
            }
        };
        let saved = stored.as_ref().map(|it| (it.found.clone(), it.finished));
        let file = Self { path, replace, fingerprint: M::fingerprint(unit), saved };
        Ok((file, stored.unwrap_or_else(Checkpoint::start)))
    }

    /// Whether the file holds a checkpoint.
    pub fn exists(&self) -> bool {
        self.saved.is_some()
    }

    /// Replaces the checkpoint, unless the search has not moved. On failure the old one stays.
    pub fn save(&mut self, checkpoint: Checkpoint<M>) -> Result<()> {
        let start = Default::default();
        let (found, finished) = self.saved.as_ref().unwrap_or(&start);
        if (found, *finished) != (&checkpoint.found, checkpoint.finished) {
            (self.replace)(&self.path, checkpoint.encode(&self.fingerprint).as_bytes())
                .context(|| "cannot save a checkpoint (any earlier one is kept)")?;
            self.saved = Some((checkpoint.found, checkpoint.finished));
            debug!("{}: saved", self.path.display());
        }
        Ok(())
    }

    /// Deletes the checkpoint of a unit whose result is safe.
    pub fn remove(self) -> Result<()> {
        durable::remove(&self.path)
    }

    /// Saves a search that has ended early for this reason. If that is a faulty card, nothing it
    /// computed can be trusted, and the earlier checkpoint is set aside instead.
    pub fn save_after(&mut self, reason: &Error, checkpoint: Checkpoint<M>) -> Result<()> {
        if !reason.is_faulty_card() {
            return self.save(checkpoint).context(|| reason);
        }
        let why = format!("{}: it may hold the work of a faulty card", self.path.display());
        self.saved.take().map_or(Ok(()), |_| durable::set_aside(&self.path, &why))
    }
}

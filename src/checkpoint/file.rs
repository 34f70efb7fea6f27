//! Reading, replacing and setting aside the file of a checkpoint.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use log::{debug, warn};

use super::fingerprint::Fingerprint;
use super::format::{self, Rejection};
use super::state::Checkpoint;
use crate::dispatch::{Progress, Reach};
use crate::files::bounded;
use crate::files::durable::{self, Survives};
use crate::gpu::{DeviceError, DeviceErrorKind};
use crate::kind::Region;
use crate::sharing::Presence;

impl Checkpoint {
    /// What the file holds for this unit, or `None` if there is no file.
    pub fn read(path: &Path, region: &Region) -> Result<Option<Result<Self, Rejection>>> {
        let found =
            bounded::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(found.map(|bytes| format::decode(&bytes?, Fingerprint::of(region))?.within(region)))
    }

    /// Refuses a state that this unit cannot be in.
    fn within(self, region: &Region) -> Result<Self, Rejection> {
        match (region, &self.progress) {
            (Region::GetDecics(_), Progress::GetDecics(_)) => Ok(self),
            (Region::Native(region), Progress::Native(parts)) => {
                let (done, all) = (parts.len(), region.part_count());
                if done > all || (self.finished && done < all) {
                    return Err(Rejection::Damaged("its number of parts is wrong"));
                }
                Ok(self)
            }
            _ => Err(Rejection::Foreign),
        }
    }
}

/// The place where one unit's checkpoint is kept.
pub struct CheckpointFile {
    path: PathBuf,
    /// `None` where no other process can be.
    presence: Option<Presence>,
    unit: Fingerprint,
    exists: bool,
    /// How far the last checkpoint goes, or else the start, and whether it is finished.
    saved: (Reach, bool),
}

impl CheckpointFile {
    /// Reads the checkpoint. Gives the start of the unit if there is none, or if it is damaged or
    /// foreign, in which case it is set aside with a warning.
    pub fn open(
        path: PathBuf,
        region: &Region,
        presence: Option<Presence>,
    ) -> Result<(Self, Checkpoint)> {
        let found = match Checkpoint::read(&path, region)?.transpose() {
            Ok(found) => found,
            Err(rejection) => {
                let aside = durable::set_aside(&path)?;
                let (path, aside) = (path.display(), aside.display());
                warn!("{path}: {rejection}; it is set aside as {aside} and the unit starts again");
                None
            }
        };
        let exists = found.is_some();
        let start = found.unwrap_or_else(|| Checkpoint::start(region.kind()));
        let file = Self {
            path,
            presence,
            unit: Fingerprint::of(region),
            exists,
            saved: (start.progress.reach(), start.finished),
        };
        Ok((file, start))
    }

    /// Whether the file holds a checkpoint.
    pub fn exists(&self) -> bool {
        self.exists
    }

    /// Replaces the checkpoint, unless the search has not moved. On failure the old one stays.
    pub fn save(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let reach = checkpoint.progress.reach();
        if (reach, checkpoint.finished) == self.saved {
            return Ok(());
        }
        let bytes = format::encode(checkpoint, self.unit);
        match &self.presence {
            Some(presence) => presence.replace(&self.path, &bytes, Survives::PowerCut),
            None => durable::replace(&self.path, &bytes),
        }
        .context("cannot save a checkpoint (any earlier one is kept)")?;
        (self.exists, self.saved) = (true, (reach, checkpoint.finished));
        debug!("{}: saved at {reach}", self.path.display());
        Ok(())
    }

    /// Deletes the checkpoint of a unit whose result is safe.
    pub fn remove(self) -> Result<()> {
        durable::remove(&self.path)
    }

    /// Saves a search that has ended early for this reason. If that is a faulty card, nothing it
    /// computed can be trusted, and the earlier checkpoint is set aside instead.
    pub fn save_after(&mut self, reason: &anyhow::Error, checkpoint: &Checkpoint) -> Result<()> {
        if !is_faulty_card(reason) {
            return self.save(checkpoint).with_context(|| format!("{reason:#}"));
        }
        self.saved = (Progress::start(checkpoint.progress.kind()).reach(), false);
        if std::mem::take(&mut self.exists) {
            let aside = durable::set_aside(&self.path)?;
            let (path, aside) = (self.path.display(), aside.display());
            warn!("{path}: it may hold the work of a faulty card, and is set aside as {aside}");
        }
        Ok(())
    }
}

/// Whether a search ended because a card broke down or gave a wrong answer.
pub fn is_faulty_card(reason: &anyhow::Error) -> bool {
    let error = reason.downcast_ref::<DeviceError>();
    error.is_some_and(|error| error.kind == DeviceErrorKind::Failed)
}

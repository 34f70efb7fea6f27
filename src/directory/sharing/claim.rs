//! A claim is a file that holds the id of its process, and that only one process can create.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::notice;
use super::process_files::{ProcessFiles, in_folder};
use crate::error::{Error, Result};
use crate::os::{self, text};

const ENDING: &str = "claim";

/// A claim that holds no id for longer than this is of a process that was killed as it made it.
const TIME_TO_WRITE: Duration = Duration::from_secs(2);

impl ProcessFiles {
    pub(super) fn claim_path(&self, name: &[u8]) -> PathBuf {
        (self.folder).join(format!("{:.32x}.{ENDING}", Sha256::digest(name)))
    }

    pub(super) fn is_claimed(&self, name: &[u8]) -> bool {
        let path = self.claim_path(name);
        holder(&path).is_some_and(|id| self.holds(&id, &path))
    }

    fn holds(&self, id: &str, claim: &Path) -> bool {
        match id {
            "" => notice::is_younger(claim, TIME_TO_WRITE, self.now()),
            _ => self.lives(id),
        }
    }

    pub(super) fn take(&self, path: &Path) -> Result<bool> {
        loop {
            match in_folder(&self.folder, || Ok(os::retry_while_held(|| File::create_new(path))?)) {
                Ok(mut file) => {
                    let written = file.write_all(self.id.as_bytes()).and_then(|()| os::close(file));
                    if written.is_err() {
                        let _ = fs::remove_file(path);
                    }
                    return Ok(written.map(|()| true)?);
                }
                Err(Error::Io(error)) if error.kind() == ErrorKind::AlreadyExists => {
                    if !self.clear_if_dead(path)? {
                        return Ok(false);
                    }
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Removes a claim whose process is dead. Returns whether there is a point in claiming now.
    fn clear_if_dead(&self, path: &Path) -> Result<bool> {
        let Some(id) = holder(path) else {
            return Ok(true);
        };
        // Of two that find it dead, the slower must not remove the new claim of the faster. So
        // the removal is claimed too.
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let removal = self.claim_path(&[name, id.as_bytes()].concat());
        if self.holds(&id, path) || !self.take(&removal)? {
            return Ok(false);
        }
        let is_unchanged = holder(path).as_ref() == Some(&id) && !self.holds(&id, path);
        let removed = is_unchanged.then(|| os::remove_file(path));
        self.give_up(&removal);
        Ok(removed.transpose().map(|_| true)?)
    }

    pub(super) fn give_up(&self, path: &Path) {
        if holder(path).as_ref() == Some(&self.id) {
            // If this fails, the claim ends with the process.
            let _ = os::remove_file(path);
        }
    }

    /// Removes what killed processes have left, unless another process can do so later.
    pub(super) fn tidy(&self) -> Result<()> {
        let (mut claims, mut dead) = (Vec::new(), Vec::new());
        let drafts = fs::read_dir(&self.drafts).into_iter().flatten();
        for entry in fs::read_dir(&self.folder)?.chain(drafts) {
            let entry = entry?;
            match entry.file_name().to_string_lossy().split_once('.') {
                Some((_, ending)) if ending == ENDING => claims.push(entry.path()),
                Some((id, _)) if id == self.id => {}
                Some((id, _)) if self.lives(id) => return Ok(()),
                _ => dead.push(entry.path()),
            }
        }
        for claim in claims {
            self.clear_if_dead(&claim)?;
        }
        Ok(dead.iter().try_for_each(fs::remove_file)?)
    }
}

/// The id in a claim, which is empty if it has none; or `None` if there is no claim.
fn holder(path: &Path) -> Option<String> {
    let is_id = |id: &str| id.len() <= 64 && id.bytes().all(|it| it.is_ascii_hexdigit());
    match text::read_own(path) {
        Ok(Some(Ok(id))) if is_id(&id) => Some(id),
        Ok(None) if !path.is_symlink() => None,
        _ => Some(String::new()),
    }
}

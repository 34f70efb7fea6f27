//! The stay of this process in a directory, and the claims that it holds there.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use log::debug;

use super::notice::{self, Activity, Notice};
use super::process_files::{DRAFTS, FOLDER, ProcessFiles};
use crate::engine::lock;
use crate::error::{Context, Result};
use crate::os::durable::{Survives, cannot_write};

/// The least and the greatest time between two writings of a notice. It grows with the process's age.
const RENEWAL: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(5)];

/// This process in a directory. Clones share it, and the last to go removes its files.
#[derive(Clone)]
pub struct Presence(Arc<NoticeWriter>);

struct NoticeWriter {
    files: Arc<ProcessFiles>,
    /// The thread that writes the notice again and again, until the sender is dropped.
    renewer: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Presence {
    /// Enters a directory, which must exist.
    pub fn enter(directory: &Path) -> Result<Self> {
        let files = Arc::new(ProcessFiles {
            folder: directory.join(FOLDER),
            drafts: directory.join(DRAFTS),
            id: notice::new_id(),
            notice: Mutex::new(Notice::of_this_process()),
        });
        let mut writer = NoticeWriter { files: files.clone(), renewer: None };
        files.renew()?;
        let (sender, ended) = mpsc::channel();
        let thread = thread::Builder::new().stack_size(256 << 10).spawn(move || {
            let start = Instant::now();
            let pause = || (start.elapsed() / 10).clamp(RENEWAL[0], RENEWAL[1]);
            while ended.recv_timeout(pause()) == Err(RecvTimeoutError::Timeout) {
                // If the disk is full or gone, the next result or checkpoint will say so.
                if let Err(error) = files.renew() {
                    debug!("cannot write to {}: {error}", files.folder.display());
                }
            }
        })?;
        writer.renewer = Some((sender, thread));
        Ok(Self(Arc::new(writer)))
    }

    /// The one in a cell. The first call enters the directory.
    pub fn once<'a>(cell: &'a OnceLock<Self>, directory: &Path) -> Result<&'a Self> {
        let entered = cell.get().cloned().map_or_else(|| Self::enter(directory), Ok)?;
        Ok(cell.get_or_init(|| entered))
    }

    /// Sets what the notice will say of the work.
    pub fn report(&self, activity: Activity) {
        lock(&self.0.files.notice).activity = Some(activity);
    }

    /// Replaces a file of the directory.
    pub fn replace(&self, path: &Path, content: &[u8], survives: Survives) -> Result<()> {
        let files = &self.0.files;
        files.replace(&files.drafts, path, content, survives).context(|| cannot_write(path))
    }

    /// Claims what has this name, unless a living process has.
    pub fn claim(&self, name: &[u8]) -> Result<Option<Claim>> {
        let (files, path) = (&self.0.files, self.0.files.claim_path(name));
        let is_taken = files.take(&path).context(|| cannot_write(&files.folder))?;
        Ok(is_taken.then(|| Claim { presence: self.clone(), path }))
    }

    /// Whether a living process has claimed it.
    pub fn is_claimed(&self, name: &[u8]) -> bool {
        self.0.files.is_claimed(name)
    }
}

impl Drop for NoticeWriter {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.renewer.take() {
            drop(sender);
            let _ = thread.join();
        }
        // What cannot be removed is of a dead process, and hinders nobody.
        let _ = self.files.tidy();
        let _ = fs::remove_file(notice::path(&self.files.folder, &self.files.id));
        let _ = [&self.files.drafts, &self.files.folder].map(fs::remove_dir);
    }
}

/// The right to work on something. Dropping it gives the right up.
pub struct Claim {
    pub presence: Presence,
    path: PathBuf,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.presence.0.files.give_up(&self.path);
    }
}

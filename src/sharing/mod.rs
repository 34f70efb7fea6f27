//! Lets processes share a directory, on one machine or on many, with no file locks.
//!
//! Each keeps a [`Notice`] in a hidden folder, and makes a [`Claim`] there on what it works on. A
//! claim holds for as long as its process lives. Claims only save doing the same work twice: every
//! file is written under a name of its writer's own and then renamed, so it is whole even if a
//! process that was taken for dead goes on.

mod claim;
mod notice;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use log::debug;

pub use self::claim::Claim;
pub use self::notice::{Activity, Notice};
use crate::checkpoint::durable::{self, Outlast};

const FOLDER: &str = ".getdecics-running";

/// The least and the greatest time between two writings of a notice. It grows with the process's age.
const RENEWAL: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(5)];

/// This process in a directory. Clones share it, and the last to go removes its files.
#[derive(Clone)]
pub struct Presence(Arc<Renewed>);

struct Renewed {
    own: Arc<Own>,
    /// The thread that writes the notice again and again, until the sender is dropped.
    renewer: Option<(Sender<()>, JoinHandle<()>)>,
}

/// The files of one process.
struct Own {
    folder: PathBuf,
    /// Begins the names of its notice and its drafts.
    id: String,
    notice: Mutex<Notice>,
}

impl Presence {
    /// Enters a directory, which must exist.
    pub fn enter(directory: &Path) -> io::Result<Self> {
        let own = Arc::new(Own {
            folder: directory.join(FOLDER),
            id: notice::new_id(),
            notice: Mutex::new(Notice::of_this_process()),
        });
        let mut renewed = Renewed {
            own: own.clone(),
            renewer: None,
        };
        own.renew()?;
        let (sender, ended) = mpsc::channel();
        let thread = thread::Builder::new()
            .stack_size(256 << 10)
            .spawn(move || {
                let start = Instant::now();
                let pause = || (start.elapsed() / 10).clamp(RENEWAL[0], RENEWAL[1]);
                while ended.recv_timeout(pause()) == Err(RecvTimeoutError::Timeout) {
                    // If the disk is full or gone, the next result or checkpoint will say so.
                    if let Err(error) = own.renew() {
                        debug!("cannot write to {}: {error}", own.folder.display());
                    }
                }
            })?;
        renewed.renewer = Some((sender, thread));
        Ok(Self(Arc::new(renewed)))
    }

    /// Sets what the notice will say of the work.
    pub fn report(&self, activity: Activity) {
        self.0.own.notice.lock().expect(UNPOISONED).activity = Some(activity);
    }

    /// Replaces a file of the directory.
    pub fn replace(&self, path: &Path, content: &[u8], outlast: Outlast) -> Result<()> {
        (self.0.own.replace(path, content, outlast)).with_context(|| durable::cannot_write(path))
    }

    /// Claims what has this name, unless a living process has.
    pub fn claim(&self, name: &[u8]) -> Result<Option<Claim>> {
        Claim::take(self, name).with_context(|| durable::cannot_write(&self.0.own.folder))
    }

    /// Whether a living process has claimed it.
    pub fn is_claimed(&self, name: &[u8]) -> bool {
        self.0.own.is_claimed(name)
    }
}

const UNPOISONED: &str = "nothing panics while it holds the notice";

impl Own {
    fn renew(&self) -> io::Result<()> {
        let text = serde_json::to_vec(&*self.notice.lock().expect(UNPOISONED))?;
        let path = notice::path(&self.folder, &self.id);
        self.replace(&path, &text, Outlast::Process)
    }

    fn replace(&self, path: &Path, content: &[u8], outlast: Outlast) -> io::Result<()> {
        let draft = (self.folder).join(format!("{}.{:08x}.tmp", self.id, fastrand::u32(..)));
        self.in_folder(|| durable::replace_through(&draft, path, content, outlast))
    }

    /// Makes a file in the folder, which another process may remove whenever it is empty.
    fn in_folder<T>(&self, make: impl Fn() -> io::Result<T>) -> io::Result<T> {
        for _ in 0..8 {
            match make() {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                outcome => return outcome,
            }
            match fs::create_dir(&self.folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                outcome => outcome?,
            }
        }
        make()
    }

    /// The time by the file system's clock, which the machines share, up to a renewal ago.
    fn now(&self) -> SystemTime {
        let own = fs::metadata(notice::path(&self.folder, &self.id));
        (own.and_then(|file| file.modified())).unwrap_or_else(|_| SystemTime::now())
    }

    fn lives(&self, id: &str) -> bool {
        id == self.id || notice::of_living(&self.folder, id, self.now()).is_some()
    }

    /// Removes what killed processes have left, unless another process can do so later.
    fn tidy(&self) -> io::Result<()> {
        let (mut claims, mut dead) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            match entry.file_name().to_string_lossy().split_once('.') {
                Some((_, ending)) if ending == claim::ENDING => claims.push(entry.path()),
                Some((id, _)) if id == self.id => {}
                Some((id, _)) if self.lives(id) => return Ok(()),
                _ => dead.push(entry.path()),
            }
        }
        for claim in claims {
            self.clear_if_dead(&claim)?;
        }
        dead.iter().try_for_each(fs::remove_file)
    }
}

impl Drop for Renewed {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.renewer.take() {
            drop(sender);
            let _ = thread.join();
        }
        // What cannot be removed is of a dead process, and hinders nobody.
        let _ = self.own.tidy();
        let _ = fs::remove_file(notice::path(&self.own.folder, &self.own.id));
        let _ = fs::remove_dir(&self.own.folder);
    }
}

/// The notices of the processes that are at work in a directory. Nothing is written.
pub fn living(directory: &Path) -> Vec<Notice> {
    let (folder, now) = (directory.join(FOLDER), SystemTime::now());
    let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    let notice = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        notice::of_living(&folder, name.strip_suffix(notice::ENDING)?, now)
    };
    entries.filter_map(notice).collect()
}

#[cfg(test)]
mod tests;

//! The files that one process keeps in the hidden folders of a directory.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use super::notice::{self, Notice};
use crate::engine::lock;
use crate::error::{Error, Result};
use crate::os::durable::{self, Survives};

/// Holds notices and claims, which may be deleted once no process runs.
pub const FOLDER: &str = ".getdecics-running";

/// Holds the files of the directory until they are whole.
pub const DRAFTS: &str = ".getdecics-drafts";

/// The files of one process.
pub struct ProcessFiles {
    pub folder: PathBuf,
    pub drafts: PathBuf,
    /// Begins the names of its notice and its drafts.
    pub id: String,
    pub notice: Mutex<Notice>,
}

impl ProcessFiles {
    pub fn renew(&self) -> Result<()> {
        let text = serde_json::to_vec(&*lock(&self.notice)).map_err(io::Error::from)?;
        let path = notice::path(&self.folder, &self.id);
        self.replace(&self.folder, &path, &text, Survives::Kill)
    }

    /// By way of a draft in one of the folders.
    pub fn replace(
        &self,
        folder: &Path,
        path: &Path,
        text: &[u8],
        survives: Survives,
    ) -> Result<()> {
        let drafts = (folder, &*format!("{}.", self.id));
        in_folder(folder, || {
            durable::replace_shared(drafts, path, survives, |out| Ok(out.write_all(text)?))
        })
    }

    /// The time by the file system's clock, which the machines share, up to a renewal ago.
    pub fn now(&self) -> SystemTime {
        let own = fs::metadata(notice::path(&self.folder, &self.id));
        (own.and_then(|file| file.modified())).unwrap_or_else(|_| SystemTime::now())
    }

    pub fn lives(&self, id: &str) -> bool {
        id == self.id || notice::of_living(&self.folder, id, self.now()).is_some()
    }
}

/// Makes a file in a folder that another process may remove whenever it is empty.
pub fn in_folder<T>(folder: &Path, make: impl Fn() -> Result<T>) -> Result<T> {
    for _ in 0..8 {
        match make() {
            Err(Error::Io(error)) if error.kind() == ErrorKind::NotFound => {}
            outcome => return outcome,
        }
        match fs::create_dir(folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            outcome => outcome?,
        }
    }
    make()
}

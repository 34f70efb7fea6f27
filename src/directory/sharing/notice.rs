//! The file by which a process shows that it lives, and what it is doing.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::os::{self, Process, text};

pub const ENDING: &str = ".json";
const VERSION: u32 = 1;

/// A process on another machine is taken for dead if its notice is older than this.
const SILENCE: Duration = Duration::from_secs(30);

/// The default stands for a notice that cannot be read, of which only the age is known.
#[derive(Default, Serialize, Deserialize)]
pub struct Notice {
    version: u32,
    pub host: String,
    pub pid: u32,
    process: Option<Process>,
    /// `None` unless it is searching the units of a manifest.
    pub activity: Option<Activity>,
}

/// How a search is going.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Activity {
    /// As `--shard` gave it.
    pub shard: Option<String>,
    /// The seconds that one core would take, by the manifest, for what is done in a second.
    pub cores: f64,
    /// The share that is done of each unit under way, by name.
    pub units: BTreeMap<String, f64>,
}

impl Notice {
    pub(super) fn of_this_process() -> Self {
        let (host, pid, process) = (os::host_name(), std::process::id(), Process::current());
        Self { version: VERSION, host, pid, process, activity: None }
    }
}

/// A name that no other process has. Its random part comes from the system, as the clocks and the
/// process numbers of the machines of a cluster can agree.
pub fn new_id() -> String {
    format!("{:016x}", rand::random::<u64>())
}

pub fn path(folder: &Path, id: &str) -> PathBuf {
    folder.join(format!("{id}{ENDING}"))
}

/// The notice of a process, unless that is dead.
pub fn of_living(folder: &Path, id: &str, now: SystemTime) -> Option<Notice> {
    let path = path(folder, id);
    // Reading comes first, since it makes a network file system ask its server for the time too.
    let read = || serde_json::from_str(&text::read_own(&path).ok()??.ok()?).ok();
    let notice = read().filter(|notice: &Notice| notice.version == VERSION);
    let notice = notice.unwrap_or_default();
    let runs = notice.process.as_ref().and_then(Process::runs);
    (runs.unwrap_or_else(|| is_younger(&path, SILENCE, now))).then_some(notice)
}

/// Whether the file was written so near that time. A clock may have been set back since.
pub fn is_younger(path: &Path, age: Duration, now: SystemTime) -> bool {
    let written = fs::metadata(path).and_then(|file| file.modified());
    written.is_ok_and(|written| match now.duration_since(written) {
        Ok(past) => past < age,
        Err(future) => future.duration() < SILENCE,
    })
}

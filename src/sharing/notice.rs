//! The file by which a process shows that it lives, and what it is doing.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::state;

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

/// What tells a process from every other, in Linux's `/proc`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Process {
    /// Equal for processes that can see each other: the boot, the mount of `/proc` and the user.
    view: String,
    number: u32,
    /// In ticks since the boot.
    started: u64,
}

impl Process {
    /// The process of this name in `/proc`, unless it has ended.
    fn find(name: &str) -> Option<Self> {
        static VIEW: LazyLock<Option<String>> = LazyLock::new(|| {
            let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
            let own = fs::metadata("/proc/self").ok()?;
            Some(format!("{} {} {}", boot.trim(), own.dev(), own.uid()))
        });
        let stat = fs::read(format!("/proc/{name}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let mut values = stat.rsplit_once(") ")?.1.split(' ');
        values.next().filter(|state| !["Z", "X"].contains(state))?;
        Some(Self {
            view: VIEW.clone()?,
            number: stat.split(' ').next()?.parse().ok()?,
            started: values.nth(18)?.parse().ok()?,
        })
    }

    /// Whether it still runs, if this process can tell.
    fn runs(&self) -> Option<bool> {
        let is_visible = Self::find("self")?.view == self.view;
        is_visible.then(|| Self::find(&self.number.to_string()).as_ref() == Some(self))
    }
}

impl Notice {
    pub(super) fn of_this_process() -> Self {
        Self {
            version: VERSION,
            host: rustix::system::uname().nodename().to_string_lossy().into(),
            pid: std::process::id(),
            process: Process::find("self"),
            activity: None,
        }
    }
}

/// A name that no other process has. Its random part comes from the system, as the clocks and the
/// process numbers of the machines of a cluster can agree.
pub fn new_id() -> String {
    use std::hash::{BuildHasher, RandomState};
    format!("{:016x}", RandomState::new().hash_one(std::process::id()))
}

pub fn path(folder: &Path, id: &str) -> PathBuf {
    folder.join(format!("{id}{ENDING}"))
}

/// The notice of a process, unless that is dead.
pub fn of_living(folder: &Path, id: &str, now: SystemTime) -> Option<Notice> {
    let path = path(folder, id);
    // Reading comes first, since it makes a network file system ask its server for the time too.
    let read = || serde_json::from_slice(&state::read(&path).ok()??.ok()?).ok();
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

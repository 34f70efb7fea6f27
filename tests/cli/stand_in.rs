//! Runs programs against the stand-in for NVIDIA's driver. `tests/stand_in/cuda.cpp` lists the
//! variables that inject faults, and the lines of its log.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::NamedTempFile;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stand_in");

/// The directory that holds the stand-in `libcuda.so.1`, which is built on first use.
pub fn library_directory() -> &'static Path {
    static DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| build("stand-in", &[]));
    &DIRECTORY
}

/// Builds it with these further flags, unless that has been done, and gives its directory.
pub fn build(name: &str, flags: &[&str]) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&directory).unwrap();
    let lock = File::create(directory.join("lock")).unwrap();
    lock.lock().unwrap();
    // It takes seconds, and tests that enter a namespace start this program again.
    let written = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let files = Path::new(SOURCES).read_dir().unwrap();
    // The build writes this file whenever a kernel changes.
    let kernels = Path::new(env!("OUT_DIR")).join("kernels.cl");
    let this = Path::new(env!("CARGO_MANIFEST_DIR")).join(file!());
    let mut sources = files.map(|file| file.unwrap().path()).chain([kernels, this]);
    if sources.all(|source| written(&source) < written(&directory.join("libcuda.so.1"))) {
        return directory;
    }
    let kernels = env!("GETDECICS_KERNELS").replace(',', ") ENTRY(");
    let status = Command::new("g++")
        .current_dir(SOURCES)
        .args(["-std=c++17", "-O2", "-Wall", "-fno-strict-aliasing"])
        .args(["-shared", "-fPIC", "-pthread", "-fvisibility=hidden"])
        .arg(format!("-DKERNELS=ENTRY({kernels})"))
        .args(flags)
        .args(["-I", env!("OUT_DIR")])
        .args(["cuda.cpp", "kernels.cpp", "-o"])
        .arg(directory.join("new.so"))
        .status()
        .expect("the stand-in driver needs g++");
    assert!(status.success(), "the stand-in driver does not compile");
    // Another test process may be using the old one.
    fs::rename(directory.join("new.so"), directory.join("libcuda.so.1")).unwrap();
    directory
}

/// The stand-in's log of the commands that it is attached to.
pub struct StandIn {
    log: NamedTempFile,
}

impl StandIn {
    /// Makes the command, and the programs that it starts, load the stand-in.
    pub fn attach(command: &mut Command) -> StandIn {
        let log = NamedTempFile::new().unwrap();
        command.env("LD_LIBRARY_PATH", library_directory()).env("STAND_IN_LOG", log.path());
        StandIn { log }
    }

    /// What follows the first word, in each line so far that begins with `event`.
    pub fn events(&self, event: &str) -> Vec<String> {
        let log = fs::read_to_string(self.log.path()).unwrap();
        log.lines()
            .filter_map(|line| Some(line.strip_prefix(event)?.strip_prefix(' ')?.into()))
            .collect()
    }

    /// A total at the last exit: `calls`, `allocations`, `launches` or `live`.
    pub fn total(&self, name: &str) -> usize {
        let totals = self.events("exit").pop().expect("the program exited");
        let mut totals = totals.split(' ').filter_map(|it| it.split_once('='));
        let (_, total) = totals.find(|(key, _)| *key == name).unwrap();
        total.parse().unwrap()
    }
}

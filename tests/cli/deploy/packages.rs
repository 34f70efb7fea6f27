//! Running `scripts/package` on the program under test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

use super::repository;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_getdecics");

pub fn package(program: &Path, out: &Path, options: &[&str]) -> Output {
    let mut command = Command::new(repository().join("scripts/package"));
    command.arg("--program").arg(program).arg("--out-dir").arg(out).args(options);
    // The usual level takes seconds for a program that is not optimised.
    command.env("GZIP", "-1").output().unwrap()
}

/// Both archives, unpacked.
pub struct Packages {
    pub project: PathBuf,
    pub anonymous: PathBuf,
    pub folder: TempDir,
}

impl Packages {
    /// With only the versions for the processor and OpenCL.
    pub fn new() -> Self {
        Self::with(&[])
    }

    /// With the CUDA version too, if the program can be one.
    pub fn all() -> Self {
        Self::with(if cfg!(feature = "cuda") { &["--cuda-program", PROGRAM] } else { &[] })
    }

    fn with(options: &[&str]) -> Self {
        let folder = TempDir::with_prefix("é & ").unwrap();
        let output = package(PROGRAM.as_ref(), &folder.path().join("dist"), options);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let printed = String::from_utf8(output.stdout).unwrap();
        let [project, anonymous] = ["project", "anonymous"].map(|kind| {
            let archive = printed.lines().find(|line| line.ends_with(&format!("-{kind}.tar.gz")));
            let target = folder.path().join(kind);
            fs::create_dir(&target).unwrap();
            let status =
                Command::new("tar").args(["-xzf", archive.unwrap()]).current_dir(&target).status();
            assert!(status.unwrap().success());
            target
        });
        Self { project, anonymous, folder }
    }

    /// The folders `apps/GetDecics/VERSION/PLATFORM__CLASS`, in order.
    pub fn app_versions(&self) -> Vec<PathBuf> {
        entries(&entries(&self.project.join("apps/GetDecics"))[0])
    }
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

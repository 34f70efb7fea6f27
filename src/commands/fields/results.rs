//! Finding and reading many result files.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use martinet::Decic;
use rayon::prelude::*;

use crate::failure::BadInput;
use crate::input::read_report;
use crate::kind::Report;

/// Files parsed at a time, which bounds the memory that repeated decics take.
const CHUNK: usize = 1024;

/// Some of the files of a [`Results`].
pub type Sources = BTreeSet<usize>;

/// The files behind a table.
pub struct Results {
    paths: Vec<PathBuf>,
    refused: Sources,
}

impl Results {
    /// Reads the files, and gives each distinct decic with those that list it. A file that is not
    /// a whole result is refused, as is one in which `fault` finds one. The others are still read.
    pub fn read(
        paths: Vec<PathBuf>,
        fault: impl Fn(&Path, &Report) -> Option<String> + Sync,
    ) -> (Self, Vec<(Decic, Sources)>) {
        let mut decics: BTreeMap<[i64; 11], Sources> = BTreeMap::new();
        let mut refused = Sources::new();
        let list = |path: &PathBuf| {
            let report = read_report(path)?;
            match fault(path, &report) {
                Some(why) => Err(BadInput(format!("{}: {why}", path.display()))),
                None => Ok(report.decics()),
            }
        };
        let lists = paths
            .chunks(CHUNK)
            .flat_map(|chunk| chunk.par_iter().map(list).collect::<Vec<_>>());
        for (index, list) in lists.enumerate() {
            match list {
                Ok(list) => {
                    for decic in list {
                        decics.entry(decic.0).or_default().insert(index);
                    }
                }
                Err(error) => {
                    log::error!("{error}");
                    refused.insert(index);
                }
            }
        }
        let decics = decics
            .into_iter()
            .map(|(decic, sources)| (Decic(decic), sources));
        (Self { paths, refused }, decics.collect())
    }

    /// Marks files as false, saying why once for each.
    pub fn refuse(&mut self, sources: &Sources, cause: &str) {
        for &index in sources {
            if self.refused.insert(index) {
                log::error!("{}: {cause}", self.paths[index].display());
            }
        }
    }

    pub fn refused(&self) -> usize {
        self.refused.len()
    }

    pub fn accepted(&self) -> impl Iterator<Item = &Path> {
        let accepted = (0..self.paths.len()).filter(|index| !self.refused.contains(index));
        accepted.map(|index| self.paths[index].as_path())
    }

    pub fn paths(&self, sources: &Sources) -> impl Iterator<Item = &Path> {
        sources.iter().map(|&index| self.paths[index].as_path())
    }
}

/// The unit that a result belongs to: `NAME.out` is the result of `NAME.dat`.
pub fn unit_name(result: &Path) -> Option<&str> {
    result.file_stem()?.to_str()
}

/// The files named, and every `*.out` below the directories named, each once.
pub fn find(arguments: &[PathBuf]) -> Result<Vec<PathBuf>, BadInput> {
    let mut paths = Vec::new();
    for argument in arguments {
        if fs::metadata(argument)
            .map_err(unreadable(argument))?
            .is_dir()
        {
            let start = paths.len();
            walk(argument, &mut paths)?;
            paths[start..].sort();
        } else {
            paths.push(argument.clone());
        }
    }
    let mut seen = HashSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    Ok(paths)
}

/// Links to directories are not followed, so the walk ends.
fn walk(directory: &Path, paths: &mut Vec<PathBuf>) -> Result<(), BadInput> {
    for entry in fs::read_dir(directory).map_err(unreadable(directory))? {
        let entry = entry.map_err(unreadable(directory))?;
        let path = entry.path();
        if entry.file_type().map_err(unreadable(&path))?.is_dir() {
            walk(&path, paths)?;
        } else if path.extension().is_some_and(|extension| extension == "out") {
            paths.push(path);
        }
    }
    Ok(())
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> BadInput {
    move |error| BadInput(format!("{}: {error}", path.display()))
}

//! Tells the user's files in a directory from what other systems and tools leave there.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// Whether a file that may end in `.dat` or `.out` is none of ours: macOS's `._NAME`, the lock of
/// an editor or an office program, or the log of `nohup` or of a Slurm job.
fn is_stray_file(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    let job = (name.strip_prefix("slurm-")).and_then(|rest| rest.strip_suffix(".out"));
    ["._", ".#", "~$"].iter().any(|mark| name.starts_with(mark))
        || name == "nohup.out"
        || job.is_some_and(|job| job.chars().all(|c| c.is_ascii_digit() || c == '_'))
}

/// Whether a folder belongs to the system. Snapshots and wastebaskets hold copies of results.
fn is_stray_folder(name: &OsStr) -> bool {
    const FOLDERS: [&str; 6] = [
        "lost+found",
        "__MACOSX",
        "@eaDir",
        "#recycle",
        "$RECYCLE.BIN",
        "System Volume Information",
    ];
    name.as_encoded_bytes().starts_with(b".") || FOLDERS.iter().any(|folder| name == *folder)
}

/// Whether a path leads to a directory, a pipe or the like, which is then said to be left out. A
/// link that leads nowhere may stand for a file that is missed, so it is left to its reader.
fn is_irregular(entry: &DirEntry) -> bool {
    let path = entry.path();
    let is_irregular =
        !entry.file_type().is_file() && path.metadata().is_ok_and(|it| !it.is_file());
    if is_irregular {
        log::warn!("{}: it is not a regular file, and is left out", path.display());
    }
    is_irregular
}

/// The user's files with this extension, down to this depth below a directory, in order of name.
/// Links to directories are not followed.
pub fn files_in(directory: &Path, extension: &str, depth: usize) -> io::Result<Vec<PathBuf>> {
    let is_folder = |entry: &DirEntry| entry.file_type().is_dir() && entry.depth() < depth;
    let is_own = |entry: &DirEntry| {
        let is_named =
            entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
        is_named && !is_folder(entry) && !is_stray_file(entry.file_name())
    };
    let walk = WalkDir::new(directory).min_depth(1).max_depth(depth).into_iter();
    let mut paths = Vec::new();
    for entry in walk.filter_entry(|it| !(is_folder(it) && is_stray_folder(it.file_name()))) {
        match entry.map_err(|error| (error.depth(), error)) {
            Ok(entry) if is_own(&entry) && !is_irregular(&entry) => paths.push(entry.into_path()),
            Ok(_) => {}
            Err((0, error)) => return Err(error.into_io_error().expect("no link is followed")),
            // Another process has removed it since it was listed.
            Err((_, error)) if error.path().is_some_and(|path| !path.exists()) => {}
            Err((_, error)) => log::warn!("{error}; it is left out"),
        }
    }
    paths.sort_unstable();
    Ok(paths)
}

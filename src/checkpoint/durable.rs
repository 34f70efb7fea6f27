//! Replacing a file so that a reader finds the old content or the new, never part of either.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Replaces the file in a way that survives a power cut.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    write_and_rename(path, content, File::sync_all)?;
    // Some file systems cannot sync a directory. A rename that they lose leaves the old file whole.
    let _ = File::open(Path::new(".").join(path).with_file_name(".")).and_then(|d| d.sync_all());
    Ok(())
}

/// Replaces the file in a way that survives the end of the process, without waiting for the disk.
pub fn replace_without_sync(path: &Path, content: &[u8]) -> Result<()> {
    write_and_rename(path, content, |_| Ok(()))
}

fn write_and_rename(path: &Path, content: &[u8], sync: fn(&File) -> io::Result<()>) -> Result<()> {
    // The name is fixed, so that what a killed process leaves is reused by the next.
    let draft = with_suffix(path, ".tmp");
    let written = File::create(&draft).and_then(|mut file| {
        file.write_all(content)?;
        sync(&file)?;
        fs::rename(&draft, path)
    });
    if written.is_err() {
        let _ = fs::remove_file(&draft);
    }
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Moves a file that must not be used out of the way, and gives its new path.
pub fn set_aside(path: &Path) -> Result<PathBuf> {
    let aside = with_suffix(path, ".rejected");
    fs::rename(path, &aside).with_context(|| format!("cannot set aside {}", path.display()))?;
    Ok(aside)
}

/// Deletes the file, if there is one, and any draft of it.
pub fn remove(path: &Path) -> Result<()> {
    for path in [&with_suffix(path, ".tmp"), path] {
        match fs::remove_file(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            other => other.with_context(|| format!("cannot remove {}", path.display()))?,
        }
    }
    Ok(())
}

/// The path with text added to its last name, whatever dots that holds.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

//! Reads files up to a limit on their size, whatever has taken their place.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use crate::system;

/// The size of the largest file that is read.
pub const MAX_BYTES: u64 = 64 << 20;
/// The size of the largest file that grows line by line. It has room for 10⁷ units.
const MAX_LIST_BYTES: u64 = 1 << 30;
/// A longer line of such a file is passed over.
const MAX_LINE: u64 = 1 << 24;

/// Why something cannot be one of our files, and so is not read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    /// Opening a pipe would wait for ever.
    #[error("it is not a regular file")]
    Irregular,
    #[error("the file is larger than the limit of {} MiB", .0 >> 20)]
    Oversized(u64),
}

/// The size of a file, or `None` if there is none.
fn size(path: &Path, limit: u64) -> io::Result<Option<Result<u64, Unreadable>>> {
    match fs::metadata(path) {
        Ok(file) if !file.is_file() => Ok(Some(Err(Unreadable::Irregular))),
        Ok(file) if file.len() > limit => Ok(Some(Err(Unreadable::Oversized(limit)))),
        Ok(file) => Ok(Some(Ok(file.len()))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// The content of a file, or `None` if it is too large.
pub fn bytes(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_BYTES {
        return Ok(None);
    }
    // A pipe has no size to ask for.
    let mut bytes = Vec::with_capacity(size as usize);
    let mut limited = file.take(MAX_BYTES);
    limited.read_to_end(&mut bytes)?;
    Ok((limited.into_inner().read(&mut [0])? == 0).then_some(bytes))
}

/// The content of a file of our own, or `None` if there is none.
pub fn read(path: &Path) -> io::Result<Option<Result<Vec<u8>, Unreadable>>> {
    match size(path, MAX_BYTES)? {
        Some(Ok(_)) => match system::retry_while_held(|| bytes(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => Ok(Some(bytes?.ok_or(Unreadable::Oversized(MAX_BYTES)))),
        },
        Some(Err(unreadable)) => Ok(Some(Err(unreadable))),
        None => Ok(None),
    }
}

/// Visits the lines of a file from an offset on, without the space around them. Gives the size
/// that the file had, or `None` if there is none.
pub fn each_line(
    path: &Path,
    offset: u64,
    mut visit: impl FnMut(&[u8]),
) -> io::Result<Option<Result<u64, Unreadable>>> {
    let found = size(path, MAX_LIST_BYTES)?;
    if let Some(Ok(_)) = found {
        let mut file = system::retry_while_held(|| File::open(path))?;
        file.seek(SeekFrom::Start(offset))?;
        let (mut file, mut line) = (BufReader::new(file.take(MAX_LIST_BYTES)), Vec::new());
        while file.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? > 0 {
            if line.len() as u64 == MAX_LINE {
                file.skip_until(b'\n')?;
            } else {
                visit(line.trim_ascii());
            }
            line.clear();
        }
    }
    Ok(found)
}

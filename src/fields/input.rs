//! A file that the user has named, of any size, which can be read more than once.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::column::Column;
use super::download;
use crate::error::{Error, Result};
use crate::os::TEMPORARY;
use crate::os::text::{self, cannot_read};

/// The member `format` of a certificate.
pub const CERTIFICATE_FORMAT: &str = "getdecics certificate";

/// What a file holds, by how it opens.
#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Certificate,
    JsonTable,
    /// A table of lines.
    Rows,
    /// The LMFDB's search results.
    Download,
    /// Such as a result or a unit.
    OtherJson,
    Other,
}

pub struct Input {
    pub path: PathBuf,
    /// What came through a pipe.
    copy: Option<NamedTempFile>,
    holds: OnceLock<Holds>,
}

impl Input {
    /// Nothing is read, unless the path leads to a pipe or a device, or is `-` for stdin.
    pub fn new(path: &Path) -> Result<Self> {
        let mut input = Self::file(path.to_owned());
        let is_stdin = path == Path::new("-");
        let kind = || path.metadata().map_err(|error| cannot_read(path, error));
        if is_stdin || kind().map(|kind| !kind.is_file() && !kind.is_dir())? {
            input.copy_pipe(is_stdin).map_err(|error| cannot_read(path, error))?;
        }
        Ok(input)
    }

    fn copy_pipe(&mut self, is_stdin: bool) -> io::Result<()> {
        let mut pipe: Box<dyn Read> =
            if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(&self.path)?) };
        let mut file = self.copy.insert(crate::os::scratch_file()?).as_file().try_clone()?;
        io::copy(&mut (&mut pipe).take(text::MAX_BYTES + 1), &mut file)?;
        // Only tables and certificates may be longer, so `/dev/zero` comes to an end.
        if self.holds() != Holds::Other {
            io::copy(&mut pipe, &mut file)?;
        }
        Ok(())
    }

    pub fn file(path: PathBuf) -> Self {
        Self { path, copy: None, holds: OnceLock::new() }
    }

    /// Where its bytes are.
    pub fn content(&self) -> &Path {
        self.copy.as_ref().map_or(&self.path, NamedTempFile::path)
    }

    pub fn open(&self) -> Result<BufReader<impl Read + use<>>> {
        text::open(self.content())
    }

    pub fn holds(&self) -> Holds {
        *self.holds.get_or_init(|| {
            let mut opening = Vec::new();
            let _ = self.open().map(|text| text.take(1 << 16).read_to_end(&mut opening));
            let opening = String::from_utf8_lossy(&opening).to_ascii_lowercase();
            let has = |word: &str| opening.contains(word);
            let has_rows = has(Column::Polredabs.name()) || has("\"fields\"") && !has("\"format\"");
            match (opening.trim_start().starts_with('{'), has_rows) {
                _ if has(&format!("{CERTIFICATE_FORMAT:?}")) => Holds::Certificate,
                (true, true) => Holds::JsonTable,
                (true, false) => Holds::OtherJson,
                _ if download::opens(&opening) => Holds::Download,
                (false, true) => Holds::Rows,
                (false, false) => Holds::Other,
            }
        })
    }

    pub fn is_table(&self) -> bool {
        matches!(self.holds(), Holds::JsonTable | Holds::Rows | Holds::Download)
    }

    /// All of a result.
    pub fn text(&self) -> Result<String> {
        text::read_result(self.content()).map_err(|error| match self.copy {
            Some(_) => error.context(self.path.display()),
            None => error,
        })
    }

    /// Parses a JSON object that is `what` of a version up to the `latest`. The outer error says that it cannot be
    /// read or has another version, the inner one that it is damaged.
    pub fn json<T: DeserializeOwned>(&self, what: &str, latest: u64) -> Result<Result<T>> {
        #[derive(Deserialize)]
        struct Opening {
            version: u64,
        }
        if let Ok(Opening { version }) = serde_json::from_reader(self.open()?)
            && !(1..=latest).contains(&version)
        {
            let cause = format!(
                "the {what} cannot be read: it has version {version}, and the latest is {latest}"
            );
            return Err(Error::in_file(&self.path, cause));
        }
        let error = match serde_json::from_reader(self.open()?) {
            Ok(value) => return Ok(Ok(value)),
            Err(error) if error.is_io() => return Err(cannot_read(&self.path, error.into())),
            Err(error) => error,
        };
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
        // A full disk is no fault of the file.
        if cause.starts_with(TEMPORARY) {
            return Err(Error::Failed(cause.into()));
        }
        Ok(Err(self.bad(format!("{line}:{}: this is not a whole {what}: {cause}", column.max(1)))))
    }

    pub fn bad(&self, cause: impl std::fmt::Display) -> Error {
        Error::BadInput(format!("{}:{cause}", self.path.display()))
    }
}

//! The answers of PARI/GP, kept in a file so that naming can stop and go on.
//!
//! Each line has a version, a checksum, a call and its answer, between tabs. Losing or damaging
//! lines costs only time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use log::debug;
use sha2::{Digest, Sha256};

const FILE_NAME: &str = ".getdecics-names";
const VERSION: u32 = 1;

pub struct Kept {
    path: PathBuf,
    /// By call.
    answers: Mutex<HashMap<String, String>>,
}

impl Kept {
    pub fn open(directory: &Path) -> Self {
        let path = directory.join(FILE_NAME);
        let lines = (File::open(&path).into_iter())
            .flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
        let answers = lines.filter_map(|bytes| {
            let text = str::from_utf8(&bytes).ok()?.trim_end();
            let (call, answer) = text.splitn(3, '\t').nth(2)?.split_once('\t')?;
            (text == line(call, answer)).then(|| (call.into(), answer.into()))
        });
        Self {
            answers: Mutex::new(answers.collect()),
            path,
        }
    }

    pub fn get(&self, call: &str) -> Option<String> {
        self.answers().get(call).cloned()
    }

    pub fn add(&self, new: impl Iterator<Item = (String, String)>) {
        let (mut answers, mut text) = (self.answers(), String::new());
        for (call, answer) in new {
            // The line end comes first, so that a line that was cut does not spoil the next.
            text = text + "\n" + &line(&call, &answer);
            answers.insert(call, answer);
        }
        let file = File::options().append(true).create(true).open(&self.path);
        if let Err(error) = file.and_then(|mut file| file.write_all(text.as_bytes())) {
            debug!("cannot keep names in {}: {error}", self.path.display());
        }
    }

    fn answers(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.answers.lock().expect("another thread panicked")
    }
}

fn line(call: &str, answer: &str) -> String {
    let body = format!("{call}\t{answer}");
    format!("{VERSION}\t{:.16x}\t{body}", Sha256::digest(&body))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first release that kept names wrote the fixture, which must never be regenerated.
    #[test]
    fn version_1_is_read() {
        let directory = tempfile::tempdir().unwrap();
        let text = include_str!("../../tests/fixtures/version-1.names");
        std::fs::write(directory.path().join(FILE_NAME), text).unwrap();
        let answer =
            Kept::open(directory.path()).get("canonical([1, 0, 0, 0, 0, 0, 0, 0, 0, 0, -5120])");
        assert_eq!(
            answer.unwrap(),
            r#"{"field": [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, -5]}"#
        );
    }
}

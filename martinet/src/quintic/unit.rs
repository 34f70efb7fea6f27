//! A unit, its result, and their files.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::question::Question;
use crate::SyntaxError;
use crate::native::report::{self, Opening};
use crate::native::{Outcome, syntax_error};

const FORMAT: &str = "getdecics quintic unit";
const VERSION: u64 = 1;
const OPENING: Opening = ("# getdecics quintic result", VERSION);

/// Consecutive ranges of the positions of a search. It displays as its file, which is one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// It defines the search.
    pub question: Question,
    /// Where the first part begins, and where each ends.
    pub cuts: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: String,
    version: u64,
    question: Question,
    cuts: Vec<u64>,
}

impl Unit {
    /// The most parts of a unit.
    pub const MAX_PARTS: usize = 4096;

    /// Whether a text opens as a unit or a result of this search does, of any version.
    pub fn recognises(text: &str) -> bool {
        let text = text.trim_start();
        text.starts_with(OPENING.0) || text.starts_with('{') && text.contains(FORMAT)
    }

    /// Reads a unit. Its question is checked when its [`Search`](super::Search) is made.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let error = |cause: String| Err(SyntaxError::of_line(1, cause));
        if text.trim_start().starts_with(OPENING.0) {
            return error("this looks like a result, not a workunit".into());
        }
        let any: serde_json::Value = serde_json::from_str(text).map_err(syntax_error)?;
        if any["format"] != FORMAT || any["version"] != VERSION {
            return error(format!("this program reads only version {VERSION} of {FORMAT:?}"));
        }
        let File { question, cuts, .. } = serde_json::from_str(text).map_err(syntax_error)?;
        if !cuts.is_sorted() || !(2..=Self::MAX_PARTS + 1).contains(&cuts.len()) {
            let most = Self::MAX_PARTS;
            return error(format!("the cuts must be in order, and make 1 to {most} parts"));
        }
        Ok(Self { question, cuts })
    }

    /// The number of its parts.
    pub fn parts(&self) -> usize {
        self.cuts.len() - 1
    }

    /// The positions of one.
    pub fn part(&self, index: usize) -> Range<u64> {
        self.cuts[index]..self.cuts[index + 1]
    }

    /// The SHA-256 of the unit as it is displayed, however its file was saved.
    pub fn digest(&self) -> [u8; 32] {
        Sha256::digest(self.to_string()).into()
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { question, cuts } = self.clone();
        let file = File { format: FORMAT.into(), version: VERSION, question, cuts };
        writeln!(f, "{}", serde_json::to_string(&file).map_err(|_| fmt::Error)?)
    }
}

/// The result of a unit, laid out as a native one. Two true results differ only in their time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// The unit that was searched.
    pub unit: Unit,
    /// The outcome of each part, in order.
    pub parts: Vec<Outcome>,
    /// Whole seconds spent, summed over restarts.
    pub seconds: u64,
}

impl Report {
    /// Reads a complete result, and checks it against its closing checksum.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        if text.trim_start().starts_with('{') {
            return Err(SyntaxError::of_line(1, "this looks like a workunit, not a result"));
        }
        let (unit, parts, seconds) =
            report::read_with_unit(text, OPENING, Unit::parse, Unit::parts)?;
        Ok(Self { unit, parts, seconds })
    }

    /// The SHA-256 of the file without its last two lines, which is the same for all true results.
    pub fn digest(&self) -> [u8; 32] {
        Sha256::digest(self.findings()).into()
    }

    fn findings(&self) -> String {
        report::findings(OPENING, &self.unit.to_string(), &self.parts)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        report::write(f, &self.findings(), self.seconds)
    }
}

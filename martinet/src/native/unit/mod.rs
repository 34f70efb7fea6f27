//! A native unit and its file.

pub(super) mod check;

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::stored::StoredSlice;
use crate::{QuadraticField, SyntaxError};

pub(super) const FORMAT: &str = "getdecics native unit";
const VERSION: u64 = 1;

/// A list of parts over one base field, made by a [`Plan`](super::Plan) or read from a file. It
/// displays as its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// The base field K.
    pub field: QuadraticField,
    /// The set S of the primes that may ramify, in rising order.
    pub primes: Vec<u32>,
    pub(super) slices: Vec<StoredSlice>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File<Slices> {
    format: String,
    version: u64,
    /// The trace and the norm of w.
    field: [i64; 2],
    primes: Vec<u32>,
    slices: Slices,
}

impl Unit {
    /// Whether the text opens as a native unit does, and not as one of GetDecics.
    pub fn is_native(text: &str) -> bool {
        text.trim_start().starts_with('{')
    }

    /// The version of the native unit in a text.
    pub fn version(text: &str) -> Result<u64, SyntaxError> {
        #[derive(Deserialize)]
        struct Opening {
            format: String,
            version: u64,
        }
        let Opening { format, version } = serde_json::from_str(text).map_err(syntax_error)?;
        let cause = format!("the format is {format:?}, not {FORMAT:?}");
        if format == FORMAT { Ok(version) } else { Err(SyntaxError::of_line(1, cause)) }
    }

    /// Reads a unit, and checks that it is within the ranges of the search.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        check_version(text, VERSION)?;
        let file: File<Vec<StoredSlice>> = serde_json::from_str(text).map_err(syntax_error)?;
        let field = check::field(file.field, &file.primes)
            .map_err(|cause| SyntaxError::of_line(1, cause))?;
        if file.slices.is_empty() {
            return Err(SyntaxError::of_line(1, "the unit has no slice"));
        }
        for (i, slice) in file.slices.iter().enumerate() {
            check::slice(field, &file.primes, slice).map_err(|cause| {
                let start = text.match_indices("\"discriminant_norm\"").nth(i);
                let line = start.map_or(1, |(at, _)| 1 + text[..at].matches('\n').count());
                SyntaxError::of_line(line, format!("slice {}: {cause}", i + 1))
            })?;
        }
        Ok(Self { field, primes: file.primes, slices: file.slices })
    }

    /// The unit of some of the parts, of which there must be at least one.
    pub fn excerpt(&self, parts: Range<usize>) -> Self {
        let (mut slices, mut before) = (Vec::new(), 0);
        for text in &self.slices {
            let [start, end] = [parts.start, parts.end]
                .map(|part| part.saturating_sub(before).min(text.parts.len()));
            before += text.parts.len();
            if start < end {
                let from = start.checked_sub(1).map_or(&text.from, |last| &text.parts[last].2);
                slices.push(StoredSlice {
                    from: from.clone(),
                    parts: text.parts[start..end].to_vec(),
                    characters: text.characters.clone(),
                    congruences: text.congruences.clone(),
                    ..*text
                });
            }
        }
        assert!(!slices.is_empty(), "a unit has parts");
        Self { field: self.field, primes: self.primes.clone(), slices }
    }

    /// The SHA-256 of the unit as it is displayed, however its file was saved.
    pub fn digest(&self) -> [u8; 32] {
        Sha256::digest(self.to_string()).into()
    }
}

/// The unit's file: JSON, with one slice on each line.
impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = File {
            format: FORMAT.into(),
            version: VERSION,
            field: [self.field.t(), self.field.n()],
            primes: self.primes.clone(),
            slices: &self.slices,
        };
        let json = serde_json::to_string(&file).map_err(|_| fmt::Error)?;
        writeln!(f, "{}", json.replace("{\"discriminant_norm\"", "\n{\"discriminant_norm\""))
    }
}

/// Checks that the text is a native unit of this version.
pub(super) fn check_version(text: &str, expected: u64) -> Result<(), SyntaxError> {
    let cause = match Unit::version(text)? {
        version if version == expected => return Ok(()),
        version => {
            format!("the unit has version {version}, and this program reads version {expected}")
        }
    };
    Err(SyntaxError::of_line(1, cause))
}

pub(crate) fn syntax_error(error: serde_json::Error) -> SyntaxError {
    let (line, column) = (error.line(), error.column());
    let message = error.to_string();
    let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
    SyntaxError {
        line,
        column: column.max(1),
        cause: if error.is_eof() { "the unit is incomplete" } else { cause }.into(),
    }
}

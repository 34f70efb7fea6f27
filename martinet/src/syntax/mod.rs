//! Polynomials and numbers as text, in the syntax of PARI/GP. The units and results of both
//! searches are read with these parts.
//!
//! Every format holds one item a line and has a fixed depth, so the parsers read straight into the
//! final values, with no recursion and no syntax tree.

pub(crate) mod cursor;
pub(crate) mod polynomial;

use std::fmt;

/// Why a text was refused, and where. Displays as `LINE:COLUMN: CAUSE`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {cause}")]
pub struct SyntaxError {
    /// The line, from 1. Blank lines count.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// What is wrong.
    pub cause: String,
}

impl SyntaxError {
    /// For a line as a whole.
    pub(crate) fn of_line(line: usize, cause: impl Into<String>) -> Self {
        Self { line, column: 1, cause: cause.into() }
    }
}

/// Something in an accepted unit that its author may not have meant. Displays as `LINE: CAUSE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The line, from 1. Blank lines count.
    pub line: usize,
    /// What was found, and how it is treated.
    pub cause: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.line, self.cause)
    }
}

pub(crate) type Result<T> = std::result::Result<T, SyntaxError>;

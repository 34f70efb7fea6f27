//! What `validate` and `compare` share: a verdict, and its exit status.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;

use crate::failure::BadInput;

/// What was decided about a result, with the line that says so.
pub enum Verdict {
    /// Exit status 0.
    Accepted(String),
    /// Exit status 1.
    Rejected(String),
}

/// Prints the verdict. Status 1 costs a volunteer their credit, so every failure to reach a
/// verdict gives 2.
pub fn announce(verdict: Result<Verdict>) -> Result<ExitCode> {
    // The status is the answer, so a closed pipe must not change it.
    match verdict.map_err(|error| BadInput(format!("{error:#}")))? {
        Verdict::Accepted(line) => {
            writeln!(io::stdout(), "{line}").ok();
            Ok(ExitCode::SUCCESS)
        }
        Verdict::Rejected(line) => {
            writeln!(io::stderr(), "{line}").ok();
            Ok(ExitCode::FAILURE)
        }
    }
}

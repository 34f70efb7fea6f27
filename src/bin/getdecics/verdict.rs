//! What `validate` and `compare` share: a verdict, and its exit status.

use std::io::{self, Write};

use getdecics::{Error, Result};

/// Prints a verdict. Status 1 costs a volunteer their credit, so every failure to reach a verdict
/// gives 2.
pub fn announce(verdict: Result<String>) -> Result<u8> {
    let no_verdict = |error: Error| Error::BadInput(error.to_string());
    let line = match verdict {
        Err(Error::Invalid(why)) => return Ok(reject(&format!("invalid: {why}"))),
        verdict => verdict.map_err(no_verdict)?,
    };
    match writeln!(io::stdout(), "{line}") {
        // The status is the answer, so a closed pipe must not change it.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::BadInput(format!("cannot write the verdict: {error}")))
        }
        _ => crate::streams::close_stdout().map(|()| 0).map_err(no_verdict),
    }
}

pub fn reject(line: &str) -> u8 {
    let _ = writeln!(io::stderr(), "{line}");
    1
}

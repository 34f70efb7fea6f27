//! What `validate` and `compare` share: their exit statuses, and how two results differ.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use martinet::{Counts, Decic, Report};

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

/// The four counters, with their names.
pub fn counters(counts: Counts) -> [(&'static str, u64); 4] {
    [
        ("inspected", counts.inspected),
        (
            "passing the polynomial discriminant test",
            counts.square_discriminant,
        ),
        ("passing the irreducibility test", counts.irreducible),
        ("passing the field discriminant test", counts.unramified),
    ]
}

/// The first difference between two named results, their times apart.
pub fn difference([(name_a, a), (name_b, b)]: [(&str, &Report); 2]) -> Option<String> {
    let length = a.decics.len().max(b.decics.len());
    if let Some(i) = (0..length).find(|&i| a.decics.get(i) != b.decics.get(i)) {
        let [a, b] = [a, b].map(|report| {
            report
                .decics
                .get(i)
                .map_or("absent".into(), Decic::to_string)
        });
        return Some(format!(
            "polynomial {} is {a} in {name_a}, but {b} in {name_b}",
            i + 1
        ));
    }
    let mut pairs = counters(a.counts).into_iter().zip(counters(b.counts));
    let ((what, a), (_, b)) = pairs.find(|(a, b)| a != b)?;
    Some(format!(
        "the number {what} is {a} in {name_a}, but {b} in {name_b}"
    ))
}

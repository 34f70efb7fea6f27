//! Reads, checks and compares the results of any method.

use std::path::Path;

use super::{Checking, Effort, Files, Listing, kind_of};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::os::text;
use crate::with_method;

/// Parses the text of a result's file.
pub fn parse(path: &Path, text: &str) -> Result<Listing> {
    with_method!(kind_of(text), M => Ok(M::listing(&report::<M>(path, text)?)))
}

fn report<M: Files>(path: &Path, text: &str) -> Result<M::Report> {
    M::parse_report(text).map_err(|error| Error::located(path, error))
}

/// A file that could be read, but holds no result, is the fault of its sender.
fn untrusted(path: &Path) -> Result<(String, Listing)> {
    let parsed = text::read_untrusted(path)?.and_then(|text| Ok((parse(path, &text)?, text)));
    let (listing, text) = parsed.map_err(|why| Error::Invalid(why.to_string()))?;
    Ok((text, listing))
}

/// Checks a result against its unit on the threads of the current pool, and says how much was
/// searched again. A false result gives [`Error::Invalid`].
pub fn validate(unit: &Path, result: &Path, effort: Effort, monitor: &Monitor) -> Result<String> {
    let text = text::read(unit)?;
    with_method!(kind_of(&text), M => {
        let (unit, (text, listing)) = (M::parse_unit(unit, &text)?, untrusted(result)?);
        let outcome = match listing.foreign_to(M::KIND, M::identity(&unit)) {
            Some(why) => Err(Error::Invalid(why)),
            None => M::check(&unit, &report::<M>(result, &text)?, effort, monitor.control()),
        };
        outcome.map_err(|error| error.context(result.display()))
    })
}

/// The first difference between two results, their times apart.
pub fn difference(a: &Path, b: &Path) -> Result<Option<String>> {
    // A file that cannot be read comes before one that is false.
    let ((text_a, own), (text_b, other)) = match (untrusted(a), untrusted(b)) {
        (Err(Error::Invalid(_)), Err(error @ Error::BadInput(_))) => return Err(error),
        (a, b) => (a?, b?),
    };
    let [name_a, name_b] = [a, b].map(Path::to_string_lossy);
    let (kind, other) = (own.kind, other.kind);
    if kind != other {
        return Ok(Some(format!("{name_a} is a {kind} result, but {name_b} a {other} one")));
    }
    with_method!(kind, M => {
        let (a, b) = (report::<M>(a, &text_a)?, report::<M>(b, &text_b)?);
        Ok(M::difference([(&name_a, &a), (&name_b, &b)]))
    })
}

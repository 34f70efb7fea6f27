//! Native units and their results.

use std::path::Path;
use std::sync::Arc;

use martinet::SyntaxError;
use martinet::native::v2::{Report, Unit};
use martinet::native::{Report as AnyReport, Unit as AnyUnit};

use super::{Question, Ranged, Survey, blocks};
use crate::error::{Error, Result};
use crate::method::{Files, Kind, Listing};

impl<Q: Question> Files for Ranged<Q> {
    const KIND: &'static Kind = Q::KIND;

    type Unit = Arc<Unit>;
    type Report = Report;

    fn parse_unit(path: &Path, text: &str) -> Result<Arc<Unit>> {
        let unit = mistaken(text, "workunit").and_then(|()| Unit::parse(text));
        unit.map(Arc::new).map_err(|error| Error::located(path, error))
    }

    fn parse_report(text: &str) -> Result<Report, SyntaxError> {
        mistaken(text, "result").and_then(|()| Report::parse(text))
    }

    fn fingerprint(unit: &Arc<Unit>) -> [u8; 32] {
        unit.digest()
    }

    fn describe(unit: &Arc<Unit>) -> String {
        let (kind, discriminant, parts) = (Q::KIND, unit.field.discriminant(), unit.blocks.len());
        let asked = match unit.bands.as_ref().zip(unit.largest_norm) {
            Some((bands, most)) => format!("D from {} to {most}", bands.least_norm),
            None => format!("primes {:?}", unit.primes),
        };
        format!("{kind}, base field of discriminant {discriminant}, {asked}, parts: {parts}")
    }

    fn size(unit: &Arc<Unit>) -> usize {
        unit.blocks.len()
    }

    fn listing(report @ Report { unit, blocks: parts, .. }: &Report) -> Listing {
        let lines = unit.blocks.iter().zip(parts).map(blocks::line).collect();
        let listing = Listing::of_parts(Q::KIND, [unit.digest(), report.digest()], parts, lines);
        Listing { gain: Survey::gain(unit), ..listing }
    }
}

/// Whether a text opens as a native unit or result does, even if it is damaged or of an unknown version.
pub fn is_native(text: &str) -> bool {
    AnyUnit::is_native(text) || AnyReport::is_native(text)
}

/// Fails if a result is given where a `workunit` is wanted, or the other way round.
pub fn mistaken(text: &str, wanted: &str) -> Result<(), SyntaxError> {
    let found = if AnyReport::is_native(text) { "result" } else { "workunit" };
    let cause = format!("this looks like a {found}, not a {wanted}");
    if found == wanted { Ok(()) } else { Err(SyntaxError { line: 1, column: 1, cause }) }
}

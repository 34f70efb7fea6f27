//! Native units and their results.

use std::path::Path;

use martinet::SyntaxError;
use martinet::native::{Region, Report, Unit};

use super::NativeV1;
use crate::error::{Error, Result};
use crate::method::interface::{Files, Searching};
use crate::method::kind::Kind;
use crate::method::listing::{Identity, Listing};
use crate::method::native::mistaken;

impl Files for NativeV1 {
    const KIND: &'static Kind = &Kind {
        name: "version 1 native",
        flag: "--native",
        recognises: |text| Unit::version(text) == Ok(1) || Report::version(text) == Ok(1),
        answers: |_| false,
        raises: false,
        gap: None,
        has_parts: true,
        task_size: 10u64.pow(13),
        manifest_version: 2,
        checkpoint_versions: &[2],
        certificate_version: Some(1),
        pieces: &["parts"],
        polynomials: "candidates",
        counts_exactly: false,
    };

    type Unit = Region;
    type Report = Report;

    fn parse_unit(path: &Path, text: &str) -> Result<Region> {
        let unit = mistaken(text, "workunit").and_then(|()| Unit::parse(text));
        unit.map(Region::new).map_err(|error| Error::located(path, error))
    }

    fn parse_report(text: &str) -> Result<Report, SyntaxError> {
        mistaken(text, "result").and_then(|()| Report::parse(text))
    }

    fn fingerprint(region: &Region) -> [u8; 32] {
        region.unit().digest()
    }

    fn describe(region: &Region) -> String {
        let (Unit { field, primes, .. }, parts) = (region.unit(), region.part_count());
        let discriminant = field.discriminant();
        format!(
            "native, base field of discriminant {discriminant}, primes {primes:?}, parts: {parts}"
        )
    }

    fn part_costs(region: &Region) -> Vec<u64> {
        (0..region.part_count()).map(|i| region.microseconds(i..i + 1)).collect()
    }

    fn listing(report: &Report) -> Listing {
        let Report { unit, parts, .. } = report;
        Listing {
            kind: Self::KIND,
            unit: Some(Identity { digest: hex::encode(unit), parts: parts.len() as u64 }),
            decics: report.decics().collect(),
            parts: Self::part_lines(parts),
            work: parts.iter().fold(0, |sum, part| sum.saturating_add(part.witnesses)),
            gain: None,
            digest: report.digest(),
        }
    }
}

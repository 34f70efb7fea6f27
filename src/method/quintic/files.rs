//! Quintic units and their results.

use std::path::Path;
use std::sync::Arc;

use martinet::SyntaxError;
use martinet::quintic::{Report, Search, Unit};

use super::Quintic;
use super::check::Block;
use crate::error::{Error, Result};
use crate::method::interface::Files;
use crate::method::kind::Kind;
use crate::method::listing::{Identity, Listing};
use crate::scope::Subfield;

/// A unit with its search.
#[derive(Clone)]
pub struct Opened {
    pub(super) unit: Arc<Unit>,
    pub(super) search: Arc<Search>,
}

impl Files for Quintic {
    const KIND: &'static Kind = &Kind {
        name: "quintic",
        flag: "--native",
        recognises: Unit::recognises,
        answers: |scope| scope.subfield() == Subfield::Quintic,
        raises: true,
        gap: None,
        has_parts: true,
        task_size: 10u64.pow(10),
        manifest_version: 5,
        checkpoint_versions: &[5],
        certificate_version: Some(3),
        pieces: &["parts"],
        polynomials: "candidates",
        counts_exactly: false,
    };

    type Unit = Opened;
    type Report = Report;

    fn parse_unit(path: &Path, text: &str) -> Result<Opened> {
        let unit = Unit::parse(text).map_err(|error| Error::located(path, error))?;
        let search = Search::new(unit.question.clone()).map_err(|why| Error::in_file(path, why))?;
        if unit.cuts[unit.parts()] > search.end() {
            return Err(Error::in_file(
                path,
                format!("its search ends at {}, before its last cut", search.end()),
            ));
        }
        Ok(Opened { unit: unit.into(), search: search.into() })
    }

    fn parse_report(text: &str) -> Result<Report, SyntaxError> {
        Report::parse(text)
    }

    fn fingerprint(opened: &Opened) -> [u8; 32] {
        opened.unit.digest()
    }

    fn describe(Opened { unit, .. }: &Opened) -> String {
        let (from, to, parts) = (unit.cuts[0], unit.cuts[unit.parts()], unit.parts());
        format!("quintic, positions {from} to {to}, parts: {parts}")
    }

    /// The planner makes the parts of a unit equal.
    fn part_costs(opened: &Opened) -> Vec<u64> {
        vec![1; opened.unit.parts()]
    }

    fn listing(report @ Report { unit, parts, .. }: &Report) -> Listing {
        let blocks = parts.iter().zip(&unit.cuts[1..]);
        Listing {
            kind: Self::KIND,
            unit: Some(Identity { digest: hex::encode(unit.digest()), parts: parts.len() as u64 }),
            decics: parts.iter().flat_map(|part| part.decics.iter().copied()).collect(),
            parts: blocks
                .map(|(it, &end)| Block { witnesses: it.witnesses, hash: it.hash, end }.to_string())
                .collect(),
            work: parts.iter().fold(0, |sum, part| sum.saturating_add(part.witnesses)),
            gain: None,
            digest: report.digest(),
        }
    }
}

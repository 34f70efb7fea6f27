//! Native units of version 1 and their results.
//!
//! These and their certificates are as in `docs/formats.md`, with the following differences.
//!
//! # Unit
//!
//! In place of `from` and `parts` it has `slices`, each with these members. A *key* is a position
//! without the exponents and a1.
//!
//! - `discriminant_norm`, `a1` and `ideals`: D, a1 and the number of ideals.
//! - `characters`: an integer for each δ, whose bit i is set if δ is no square modulo ideal i.
//! - `congruences`: for each prime P, its `p`; `prime`, which is 1 for the second above p and
//!   otherwise 0; `levels`, the exponents of P modulo which a2 … a5 are taken; and `classes`, the
//!   numbers of the allowed classes in rising order, each as its difference from the one before.
//! - `from` and `parts`: the first key, and for each part its estimated microseconds and
//!   candidates, and the key before which it ends. There `[]` ends the slice.
//!
//! A power of P has a Hermite basis m₁₁, m₁₂ + m₂₂·w. The *index* of a residue is u + m₁₁·v, where
//! 0 ≤ u < m₁₁ and 0 ≤ v < m₂₂. The number of a class has the indices of a2 … a5 as its digits,
//! from the most significant, and the norms of the four powers as their bases.
//!
//! # Result
//!
//! It has the unit's digest in place of the unit. Its witnesses, and so the decics, are sorted by
//! a1 to a5, each by v and then u. A part's hash is that of all their coordinates together, or 0 if
//! there is none.
//!
//! # Certificate
//!
//! It has the numbers of `units` and `parts` before `core_seconds`, and these in place of `blocks`.
//!
//! - `units_in_a_group`: the units, in order, form at most 128 groups of this size.
//! - `units_sha256` and `results_sha256`: for each group, the SHA-256 of its digests, each as a
//!   line in hexadecimal. A result's digest leaves out its last two lines.
//! - `parts_in_a_block`: the parts, in order, form at most 32,768 blocks of this size.
//! - `block_hashes`: for each block, 8 hexadecimal digits of the SHA-256 of its parts' lines in the
//!   results, joined 16 to a string.

use std::path::Path;

use martinet::SyntaxError;
use martinet::native::{Region, Report, Unit};

use super::NativeV1;
use crate::error::{Error, Result};
use crate::method::native::mistaken;
use crate::method::{Files, Kind, Listing};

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

    fn size(region: &Region) -> usize {
        region.part_count()
    }

    fn listing(report @ Report { unit, parts, .. }: &Report) -> Listing {
        let lines = parts.iter().map(ToString::to_string).collect();
        Listing::of_parts(Self::KIND, [*unit, report.digest()], parts, lines)
    }
}

//! GetDecics' units and their results.

use std::path::Path;

use martinet::SyntaxError;
use martinet::getdecics::{Limits, Region, Report, Unit};
use rug::Integer;
use rug::integer::Order;
use sha2::{Digest, Sha256};

use super::GetDecics;
use crate::error::{Error, Result};
use crate::method::{Files, Kind, Listing};

impl Files for GetDecics {
    const KIND: &'static Kind = &Kind {
        name: "GetDecics",
        flag: "--getdecics",
        // They have no opening line.
        recognises: |_| true,
        answers: |_| false,
        raises: false,
        gap: Some(
            "A field that also has a quintic subfield can escape this method; take those from \
             tables of quintic fields.",
        ),
        has_parts: false,
        task_size: 10u64.pow(10),
        manifest_version: 1,
        checkpoint_versions: &[1, 3],
        certificate_version: None,
        pieces: &["vectors", "tuples"],
        polynomials: "polynomials",
        counts_exactly: true,
    };

    type Unit = Region;
    type Report = Report;

    fn parse_unit(path: &Path, text: &str) -> Result<Region> {
        let (unit, warnings) = Unit::parse(text).map_err(|error| Error::located(path, error))?;
        for warning in warnings {
            log::warn!("{}:{warning}", path.display());
        }
        Region::new(unit).map_err(|error| {
            // The modulus, D and the vectors are on the third line that is not blank.
            let mut filled = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
            let line = filled.nth(2).map_or(3, |(number, _)| number);
            Error::located(path, SyntaxError { line, column: 1, cause: error.to_string() })
        })
    }

    fn parse_report(text: &str) -> Result<Report, SyntaxError> {
        Report::parse(text)
    }

    /// The SHA-256 of the numbers that are put below, as 64-bit little-endian integers. This
    /// encoding is part of the format of checkpoints, and must not change.
    fn fingerprint(region: &Region) -> [u8; 32] {
        // Taken apart in full, so that a new field cannot be forgotten here.
        let Unit { field, primes, modulus, discriminant_norm, vectors, scale, limits } =
            region.unit();
        let Limits { n2, n1, k2, k1 } = limits;
        let mut hash = Sha256::new();
        let mut put = |number: i64| hash.update(number.to_le_bytes());

        let [first, second] = modulus.basis();
        for number in [field.t(), field.n(), first.u, second.u, second.v] {
            put(number);
        }
        put(primes.len() as i64);
        primes.iter().for_each(|&prime| put(prime.into()));

        let common = Integer::from(scale.numerator).gcd(&scale.denominator.into());
        let lowest_terms = [scale.numerator, scale.denominator].map(|n| Integer::from(n) / &common);
        for natural in [discriminant_norm, &lowest_terms[0], &lowest_terms[1]] {
            let digits = natural.to_digits::<u32>(Order::Lsf);
            put(digits.len() as i64);
            digits.into_iter().for_each(|digit| put(digit.into()));
        }
        for range in [n2, n1, k2, k1] {
            let (least, greatest) = range.unwrap_or((i64::MIN, i64::MAX));
            put(least);
            put(greatest);
        }
        for element in vectors.as_flattened() {
            put(element.u);
            put(element.v);
        }
        hash.finalize().into()
    }

    fn describe(region: &Region) -> String {
        let Unit { field, primes, discriminant_norm, modulus, vectors, .. } = region.unit();
        let (discriminant, norm, vectors) = (field.discriminant(), modulus.norm(), vectors.len());
        format!(
            "base field of discriminant {discriminant}, primes {primes:?}, D = {discriminant_norm}, \
             modulus of norm {norm}, vectors: {vectors}"
        )
    }

    fn size(region: &Region) -> usize {
        region.unit().vectors.len()
    }

    fn listing(report: &Report) -> Listing {
        let timeless = Report { seconds: 0, ..report.clone() };
        let (digest, work) = (Sha256::digest(timeless.to_string()).into(), report.counts.inspected);
        let (kind, decics) = (Self::KIND, timeless.decics);
        Listing { kind, unit: None, decics, parts: Vec::new(), work, gain: None, digest }
    }
}

//! What a manifest says of one unit.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::header::Header;
use crate::error::{Error, Result};
use crate::method::{Identity, Size};
use crate::os::text;

/// Well inside BOINC's 254 bytes, which must also hold the suffixes of results and their files.
const MAX_NAME: usize = 128;

/// One unit of a search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The workunit's name: ASCII letters, digits, `-` and `_`. Its file is this with `.dat`.
    pub name: String,
    /// Its base field, as an index into those of the header's scope.
    pub base_field: usize,
    /// The SHA-256 of its file, in lower-case hexadecimal. A ranged method's unit has none, as any
    /// will do that meets its neighbours.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The estimated number of polynomials, or of candidates in a native unit.
    pub polynomials: u64,
    /// The estimated time on one core.
    pub microseconds: u64,
    /// The number of parts of a native unit, which is an estimate if it is ranged. Since version 2.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parts: Option<u64>,
    /// Its stage, as an index into [`Header::stages`]. Since version 4.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub stage: usize,
    /// In a line of the file, the number of [like units](Self::next) that follow. Since version 6.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(in crate::directory) more: usize,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Entry {
    /// A unit of the first stage, with no digest and no parts.
    pub(in crate::directory) fn new(name: String, base_field: usize, size: Size) -> Self {
        let (polynomials, microseconds) =
            (size.polynomials.round() as u64, (size.seconds * 1e6).ceil() as u64);
        Self { name, base_field, polynomials, microseconds, ..Self::default() }
    }

    /// The unit's file, in the directory of its search.
    pub fn path(&self, directory: &Path) -> PathBuf {
        directory.join(format!("{}.dat", self.name))
    }

    /// The unit that differs only by the next number in its name.
    pub(super) fn next(&self) -> Option<Self> {
        let (stem, number, tag) = parts_of(&self.name)?;
        Some(Self { name: name_of(stem, number.checked_add(1)?, tag), ..self.clone() })
    }

    /// Whether both are of one stage and one base field, and so of one *row*.
    pub fn shares_row(&self, other: &Self) -> bool {
        (self.stage, self.base_field) == (other.stage, other.base_field)
    }

    pub fn identity(&self) -> Option<Identity> {
        self.sha256.clone().zip(self.parts).map(|(digest, parts)| Identity { digest, parts })
    }

    /// Fails unless the unit's file is the one that was generated, however it has been saved since.
    /// That of a ranged method need not be there.
    pub fn check_file(&self, directory: &Path) -> Result<()> {
        let Some(sha256) = &self.sha256 else { return Ok(()) };
        let path = self.path(directory);
        let text = text::read(&path)?.replace("\r\n", "\n");
        if format!("{:x}", Sha256::digest(text.trim_end().to_owned() + "\n")) == *sha256 {
            return Ok(());
        }
        Err(Error::in_file(&path, "its checksum is not the one in the manifest"))
    }

    pub(super) fn fault(&self, header: &Header) -> Option<&'static str> {
        let is_digest =
            |it: &String| it.len() == 64 && it.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'));
        if !is_name(&self.name) {
            Some("a unit's name must be 1 to 128 ASCII letters, digits, `-` or `_`")
        } else if !self.sha256.as_ref().map_or(header.kind.is_ranged(), is_digest) {
            Some("a SHA-256 must be 64 lower-case hexadecimal digits")
        } else if self.base_field >= header.scope.base_fields().len() {
            Some("the unit's base field is not in the header")
        } else if self.stage > header.earlier_bounds.len() {
            Some("the unit's stage is not in the header")
        } else if self.parts.is_some() != header.kind.has_parts {
            Some("a native unit, and no other, must have a number of parts")
        } else {
            None
        }
    }
}

/// Whether a unit may have this name.
pub fn is_name(text: &str) -> bool {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    (1..=MAX_NAME).contains(&text.len()) && text.chars().all(is_safe)
}

/// The name of a unit.
pub fn name_of(stem: &str, number: u64, tag: &str) -> String {
    format!("{stem}_{number:07}_{tag}")
}

/// The stem, the number and the tag of such a name.
pub fn parts_of(name: &str) -> Option<(&str, u64, &str)> {
    let (rest, tag) = name.rsplit_once('_')?;
    let (stem, number) = rest.rsplit_once('_')?;
    Some((stem, number.parse().ok()?, tag))
}

impl Header {
    /// How the names of the units of this stage over a base field begin.
    pub(in crate::directory) fn stem(&self, base_field: usize) -> String {
        let (scope, field) = (&self.scope, &self.scope.base_fields()[base_field]);
        let primes = match (field.ramified(), scope.num_primes(), scope.primes()) {
            (None, Some(count), [first, .., last]) => format!("{count}of{first}to{last}"),
            (own, _, all) => {
                Vec::from_iter(own.unwrap_or(all).iter().map(u32::to_string)).join("-")
            }
        };
        let asked = match scope.max_disc().filter(|_| primes.is_empty()) {
            Some(bound) => format!("D{}", bound.get()),
            None => format!("S{primes}"),
        };
        format!("{asked}_K{}", field.discriminant().to_string().replace('-', "m"))
    }

    /// How they end, given the digest of a unit if it has one. So no name is that of a unit of another
    /// search.
    pub(in crate::directory) fn tag(&self, digest: &[u8]) -> String {
        let header = serde_json::to_vec(self).expect("JSON holds any header");
        format!("{:.12x}", Sha256::new_with_prefix(header).chain_update(digest).finalize())
    }
}

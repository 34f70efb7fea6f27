//! What a result of any method says.

use martinet::Decic;
use martinet::native::Outcome;

use super::kind::Kind;

/// How a result with parts names its unit.
#[derive(PartialEq)]
pub struct Identity {
    /// In hexadecimal.
    pub digest: String,
    pub parts: u64,
}

impl Identity {
    pub fn new(digest: [u8; 32], parts: usize) -> Self {
        Self { digest: hex::encode(digest), parts: parts as u64 }
    }
}

/// A result, in the terms that all methods share.
pub struct Listing {
    pub kind: &'static Kind,
    pub unit: Option<Identity>,
    /// Every decic listed, in order and with repeats.
    pub decics: Vec<Decic>,
    /// The lines of each part, if the method has parts.
    pub parts: Vec<String>,
    /// The witnesses of those parts, or else the polynomials that were inspected.
    pub work: u64,
    /// If it is of a survey, the share of all the fields that it is expected to add.
    pub gain: Option<f64>,
    /// Equal for results that differ only in their time.
    pub digest: [u8; 32],
}

impl Listing {
    /// That of a result with parts, given the digests of its unit and of itself, and the parts' lines.
    pub(super) fn of_parts(
        kind: &'static Kind,
        [unit, digest]: [[u8; 32]; 2],
        outcomes: &[Outcome],
        parts: Vec<String>,
    ) -> Self {
        let unit = Some(Identity::new(unit, outcomes.len()));
        let decics = outcomes.iter().flat_map(|part| &part.decics).copied().collect();
        let work = outcomes.iter().map(|part| part.witnesses).fold(0, u64::saturating_add);
        Self { kind, unit, decics, parts, work, gain: None, digest }
    }

    /// Why this is not the result of such a unit, if its content shows so.
    pub fn foreign_to(&self, kind: &Kind, unit: Option<Identity>) -> Option<String> {
        if self.kind != kind {
            return Some(format!("it is a {} result, but the unit is a {kind} one", self.kind));
        }
        let (own, unit) = self.unit.as_ref().zip(unit)?;
        if own.digest != unit.digest {
            return Some("it is the result of another unit".into());
        }
        (*own != unit)
            .then(|| format!("it has {} parts, but the unit has {}", own.parts, unit.parts))
    }

    /// How much was searched and found, for a log.
    pub fn summary(&self) -> String {
        let searched = match &self.unit {
            Some(unit) => format!("{} parts searched", unit.parts),
            None => format!("{} polynomials inspected", self.work),
        };
        format!("{searched}, {} found", self.decics.len())
    }
}

/// The first difference between two named lists of decics.
pub fn list_difference([(name_a, a), (name_b, b)]: [(&str, &[Decic]); 2]) -> Option<String> {
    let i = (0..a.len().max(b.len())).find(|&i| a.get(i) != b.get(i))?;
    let [a, b] = [a, b].map(|list| list.get(i).map_or("absent".into(), Decic::to_string));
    Some(format!("polynomial {} is {a} in {name_a}, but {b} in {name_b}", i + 1))
}

//! The two kinds of unit, those of GetDecics and native ones, and their results.

use std::fmt;

use martinet::{Decic, SyntaxError, native};

/// The search that a unit or a result belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    GetDecics,
    Native,
}

/// Reads as an adjective: "a native unit", "a GetDecics result".
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::GetDecics => "GetDecics",
            Self::Native => "native",
        })
    }
}

/// A unit of either kind, as read from its file.
pub enum Unit {
    /// Its region is what proves it to be within range.
    GetDecics(martinet::Region),
    Native(Box<native::Unit>),
}

impl Unit {
    /// Prepares the search.
    pub fn into_region(self) -> Region {
        match self {
            Self::GetDecics(region) => Region::GetDecics(region),
            Self::Native(unit) => Region::Native(native::Region::new(*unit)),
        }
    }
}

/// A unit of either kind, ready to be searched.
#[derive(Clone)]
pub enum Region {
    GetDecics(martinet::Region),
    Native(native::Region),
}

impl Region {
    pub fn kind(&self) -> Kind {
        match self {
            Self::GetDecics(_) => Kind::GetDecics,
            Self::Native(_) => Kind::Native,
        }
    }

    /// The number of vectors or of parts, to which its memory is proportional.
    pub fn size(&self) -> usize {
        match self {
            Self::GetDecics(region) => region.unit().vectors.len(),
            Self::Native(region) => region.part_count(),
        }
    }
}

/// A result of either kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    GetDecics(martinet::Report),
    Native(native::Report),
}

impl Report {
    /// Reads a complete result, whose content tells its kind.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        if native::Unit::is_native(text) {
            Err(SyntaxError {
                line: 1,
                column: 1,
                cause: "this looks like a workunit, not a result".into(),
            })
        } else if native::Report::is_native(text) {
            native::Report::parse(text).map(Self::Native)
        } else {
            martinet::Report::parse(text).map(Self::GetDecics)
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::GetDecics(_) => Kind::GetDecics,
            Self::Native(_) => Kind::Native,
        }
    }

    /// Why this is not the result of a unit of this kind, which has this digest if it is native.
    pub fn foreign_to(&self, kind: Kind, digest: &str) -> Option<String> {
        match self {
            _ if self.kind() != kind => Some(format!(
                "it is a {} result, but the unit is a {kind} one",
                self.kind()
            )),
            Self::Native(report) if hexadecimal(&report.unit) != digest => {
                Some("it is the result of another unit".into())
            }
            _ => None,
        }
    }

    /// Every decic listed, in order and with repeats.
    pub fn decics(&self) -> Vec<Decic> {
        match self {
            Self::GetDecics(report) => report.decics.clone(),
            Self::Native(report) => report.decics().collect(),
        }
    }

    /// How much was searched and found, for a log.
    pub fn summary(&self) -> String {
        let searched = match self {
            Self::GetDecics(report) => format!("{} polynomials inspected", report.counts.inspected),
            Self::Native(report) => format!("{} parts searched", report.parts.len()),
        };
        format!("{searched}, {} found", self.decics().len())
    }
}

/// The text of the result file.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::GetDecics(report) => report.fmt(f),
            Self::Native(report) => report.fmt(f),
        }
    }
}

/// A digest as files spell it.
pub fn hexadecimal(digest: &[u8; 32]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

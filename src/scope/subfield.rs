//! The kind of subfield that the fields of a scope have.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Which proper subfield a decic field must have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Subfield {
    /// A quadratic one
    #[default]
    Quadratic,
    /// A quintic one
    Quintic,
    /// Either, so that the field is imprimitive
    Any,
}

/// The n of the Galois groups 10Tn of the fields with a subfield of each degree.
const WITH_QUADRATIC: [u32; 23] =
    [1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 17, 18, 19, 20, 21, 22, 27, 28, 33, 40, 41, 42, 43];
const WITH_QUINTIC: [u32; 21] =
    [1, 2, 3, 4, 5, 8, 11, 12, 14, 15, 16, 22, 23, 24, 25, 29, 34, 36, 37, 38, 39];

impl Subfield {
    pub(super) fn is_quadratic(&self) -> bool {
        *self == Self::Quadratic
    }

    /// Whether a field with the group 10Tn has such a subfield.
    pub(crate) fn has_group(self, n: u32) -> bool {
        self != Self::Quintic && WITH_QUADRATIC.contains(&n)
            || self != Self::Quadratic && WITH_QUINTIC.contains(&n)
    }

    /// Such as `a quintic`.
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Quadratic => "a quadratic",
            Self::Quintic => "a quintic",
            Self::Any => "a quadratic or a quintic",
        }
    }
}

/// As `--subfield` takes it.
impl fmt::Display for Subfield {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

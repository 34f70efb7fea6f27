//! A row of a table: one field, with its invariants.

use martinet::Decic;
use rug::Integer;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::scope::Scope;
use crate::scope::pasted::PastedPolynomial;

/// The orders of the transitive groups 10T1 to 10T45.
pub const GROUP_ORDERS: [u32; 45] = [
    10, 10, 20, 20, 40, 50, 60, 80, 100, 100, 120, 120, 120, 160, 160, 160, 200, 200, 200, 200,
    200, 240, 320, 320, 320, 360, 400, 400, 640, 720, 720, 720, 800, 960, 1440, 1920, 1920, 1920,
    3840, 7200, 14400, 14400, 28800, 1814400, 3628800,
];

/// A number field of degree 10, up to isomorphism.
///
/// ```
/// # use getdecics::{Monitor, Table};
/// let table = Table::read(["tables/5.tsv"], &Monitor::default())?;
/// let field = table.fields().next().unwrap()?;
/// assert_eq!(field.polynomial().to_string(), "x^10 - x^5 - 1");
/// assert_eq!(*field.discriminant(), 30517578125u64);
/// assert!(field.factors().eq([(5.into(), 15)]));
/// assert_eq!((field.signature(), field.group(), field.group_order()), ([2, 4], 4, 20));
/// # Ok::<(), getdecics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    #[serde(rename = "f")]
    pub(super) coefficients: [i64; 11],
    #[serde(rename = "i")]
    pub(super) invariants: Invariants,
    /// They cost as much as all the rest, so stored tables get them only when they are needed.
    #[serde(rename = "s")]
    pub(super) subfields: Option<Subfields>,
    /// The number of results that hold the field.
    #[serde(rename = "n")]
    pub(super) results: usize,
    #[serde(rename = "r")]
    pub(super) found_in: Vec<String>,
    #[serde(rename = "l", default, skip_serializing_if = "Option::is_none")]
    pub(super) label: Option<String>,
}

/// As `functions.gp` prints them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invariants {
    #[serde(serialize_with = "to_decimal", deserialize_with = "from_decimal")]
    pub discriminant: Integer,
    /// The primes of the discriminant, rising and in decimal, with their exponents.
    pub factors: Vec<(String, u32)>,
    pub real_places: u32,
    pub group: u32,
}

fn to_decimal<S: Serializer>(value: &Integer, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn from_decimal<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Integer, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
}

/// The `polredabs` polynomials of the proper subfields, up to isomorphism.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subfields {
    pub quadratic: Option<String>,
    pub quintic: Option<String>,
}

impl Subfields {
    /// That of the polynomial of the quadratic one.
    pub fn quadratic_discriminant(&self) -> Option<Integer> {
        Some(self.quadratic.as_ref()?.parse::<PastedPolynomial<2>>().ok()?.discriminant())
    }
}

impl Field {
    /// A row that names no result.
    pub(super) fn new(
        Decic(coefficients): Decic,
        invariants: Invariants,
        subfields: Option<Subfields>,
    ) -> Self {
        Self { coefficients, invariants, subfields, results: 0, found_in: Vec::new(), label: None }
    }

    /// The fields of these names, from PARI/GP's answers.
    pub(crate) fn described(
        names: &[Decic],
        invariants: Vec<Invariants>,
        subfields: Vec<Subfields>,
    ) -> Vec<Self> {
        let field = |((&name, invariants), own)| Self::new(name, invariants, Some(own));
        names.iter().zip(invariants).zip(subfields).map(field).collect()
    }

    /// Its canonical polynomial, by PARI's `polredabs`. Isomorphic fields have the same one.
    pub fn polynomial(&self) -> Decic {
        Decic(self.coefficients)
    }

    /// The discriminant of its ring of integers.
    pub fn discriminant(&self) -> &Integer {
        &self.invariants.discriminant
    }

    /// The primes of the discriminant, in rising order, with their exponents.
    pub fn factors(&self) -> impl Iterator<Item = (Integer, u32)> {
        self.invariants.factors.iter().filter_map(|(p, e)| Some((p.parse().ok()?, *e)))
    }

    /// The tenth root of |disc|.
    pub fn root_discriminant(&self) -> f64 {
        libm::pow(self.discriminant().to_f64().abs(), 0.1)
    }

    /// The numbers of real places, and of pairs of complex ones.
    pub fn signature(&self) -> [u32; 2] {
        [self.invariants.real_places, (10 - self.invariants.real_places) / 2]
    }

    /// The n of its Galois group 10Tn.
    pub fn group(&self) -> u32 {
        self.invariants.group
    }

    /// The order of that group.
    pub fn group_order(&self) -> u32 {
        GROUP_ORDERS[self.group() as usize - 1]
    }

    /// The results that hold it, or the first of them, if its table names any.
    pub fn found_in(&self) -> &[String] {
        &self.found_in
    }

    /// Its label in the LMFDB, if its table was made from a download that has it.
    pub fn lmfdb_label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    pub(super) fn subfields(&self) -> &Subfields {
        self.subfields.as_ref().expect("subfields are added before they are used")
    }

    /// The primes that ramify in it.
    pub(super) fn ramified(&self) -> Vec<Integer> {
        self.factors().map(|(p, _)| p).collect()
    }

    /// An empty list allows any prime.
    pub(super) fn is_unramified_outside(&self, primes: &[u32]) -> bool {
        primes.is_empty() || self.factors().all(|(p, _)| primes.iter().any(|q| *q == p))
    }

    /// Why the field is outside a scope, whatever its bound. Needs the subfields.
    pub(crate) fn foreign_to(&self, scope: &Scope) -> Option<String> {
        let own = self.subfields();
        scope.excludes_primes(&self.ramified()).or_else(|| {
            scope.excludes_subfields(own.quadratic_discriminant().as_ref(), own.quintic.is_some())
        })
    }

    /// Whether a field that is not foreign to a scope meets its bounds, signatures and groups.
    pub(crate) fn is_within(&self, scope: &Scope) -> bool {
        scope.admits(self.discriminant(), self.invariants.real_places, self.group())
    }

    /// Tables are in the order of these texts: by |disc|, and then by the polynomial.
    pub(super) fn key(&self) -> String {
        let size = self.discriminant().as_abs().to_string();
        format!("{:09}{size}{}", size.len(), self.polynomial())
    }
}

/// Reads `10T4` or `4`.
pub fn parse_group(text: &str) -> Result<u32, &'static str> {
    let text = text.trim().to_ascii_uppercase();
    let number = text.strip_prefix("10T").unwrap_or(&text).parse().ok();
    (number.filter(|&n| (1..=GROUP_ORDERS.len() as u32).contains(&n)))
        .ok_or("expected a group from 10T1 to 10T45")
}

/// Reads `2,4` or `[2, 4]`.
pub fn parse_signature(text: &str) -> Result<[u32; 2], &'static str> {
    let number = |text: &str| text.trim_matches(['[', ']', '(', ')', ' ']).parse::<u8>().ok();
    let pair = text.split_once(',').and_then(|(r1, r2)| Some([number(r1)?, number(r2)?]));
    (pair.map(|pair| pair.map(u32::from)).filter(|[r1, r2]| r1 + 2 * r2 == 10))
        .ok_or("expected r1,r2 with r1 + 2*r2 = 10, such as 2,4")
}

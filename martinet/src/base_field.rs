//! The base fields of a set S of primes: the quadratic fields that are unramified outside S.
//!
//! Proof: "The base fields" in docs/proofs.md.

use rug::Integer;

use crate::QuadraticField;
use crate::ramification::structure::Place;

/// A quadratic field K that is unramified outside S, together with S.
///
/// K is known here by its discriminant alone, which may be of any size. So a search can be sized
/// up, and refused, even if it is far too large to plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BaseField {
    primes: Vec<u32>,
    discriminant: Integer,
    all_ramify: bool,
}

impl BaseField {
    /// All the quadratic fields that are unramified outside `primes`, by rising |dK|. The primes
    /// must be distinct and in rising order. There are fewer than 2ⁿ⁺¹ fields for n primes.
    ///
    /// ```
    /// let fields = martinet::BaseField::all(&[2, 5]);
    /// let discriminants: Vec<_> = fields.iter().map(|k| k.discriminant().to_string()).collect();
    /// assert_eq!(discriminants, ["-4", "5", "-8", "8", "-20", "-40", "40"]);
    /// ```
    pub fn all(primes: &[u32]) -> Vec<Self> {
        // A fundamental discriminant is a product of prime discriminants.
        let mut discriminants = vec![Integer::from(1)];
        for &p in primes {
            let factors = match i64::from(p) {
                2 => vec![-4, -8, 8],
                p => vec![if p % 4 == 1 { p } else { -p }],
            };
            let products: Vec<_> = (factors.iter())
                .flat_map(|&factor| discriminants.iter().map(move |d| d.clone() * factor))
                .collect();
            discriminants.extend(products);
        }
        discriminants.sort_by(|a, b| a.cmp_abs(b).then(a.cmp(b)));
        let base_field =
            |discriminant| Self { primes: primes.to_vec(), discriminant, all_ramify: false };
        discriminants.into_iter().skip(1).map(base_field).collect()
    }

    /// All the quadratic fields with |dK| up to `most` ≤ 2²⁰, in the same order and with no set S.
    pub fn up_to(most: u32) -> Vec<Self> {
        let discriminants =
            (3..=i64::from(most)).flat_map(|size| [-size, size]).filter(|d| d.rem_euclid(4) < 2);
        let all = discriminants.map(|d| Self { discriminant: d.into(), ..Self::rational() });
        all.filter(|it| it.field().is_some()).collect()
    }

    /// The same as [`Self::all`], each for only those decic fields in which all the primes ramify.
    pub fn all_ramified_at(primes: &[u32]) -> impl Iterator<Item = Self> + use<> {
        Self::all(primes).into_iter().map(|it| Self { all_ramify: true, ..it })
    }

    /// Q, with the discriminant 1, over which [quintic subfields](crate::quintic) are searched for.
    pub fn rational() -> Self {
        Self { primes: Vec::new(), discriminant: 1.into(), all_ramify: false }
    }

    /// Whether it is Q.
    pub fn is_rational(&self) -> bool {
        self.discriminant == 1
    }

    /// The set S, if it is from [`Self::all_ramified_at`].
    pub fn ramified(&self) -> Option<&[u32]> {
        self.all_ramify.then_some(&self.primes)
    }

    /// The discriminant dK.
    pub fn discriminant(&self) -> &Integer {
        &self.discriminant
    }

    /// K, with a w of trace 0 or 1. `None` if it is too large for a unit.
    pub fn field(&self) -> Option<QuadraticField> {
        let discriminant = i64::from(self.discriminant.to_i32()?);
        let t = discriminant.rem_euclid(2);
        QuadraticField::new(t, (t - discriminant) / 4)
    }

    /// The primes of K above S.
    pub(crate) fn places(&self) -> impl Iterator<Item = Place> {
        (self.primes.iter()).flat_map(|&p| Place::above(p, &self.discriminant))
    }
}

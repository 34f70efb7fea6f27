//! Names the field of a decic without PARI/GP, wherever every step can be proved.

use std::collections::BTreeMap;
use std::fmt;

use rug::Integer;

use super::discriminant::Discriminant;
use super::factors::{divide_by_square, factorise};
use super::galois::{self, Proved};
use super::{Integers, canonical, even, halves};
use crate::field_tests::subresultants::nearer;
use crate::syntax::polynomial::write_monic;
use crate::{Decic, QuadraticField, Quintic};

/// The canonical polynomial of a quadratic or a quintic field, from its leading 1 on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subfield(pub Vec<i64>);

impl fmt::Display for Subfield {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_monic(f, &self.0)
    }
}

/// A field of degree 10 with a proper subfield.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Name {
    /// Its canonical polynomial, which PARI's `polredabs` gives.
    pub polynomial: Decic,
    /// That subfield.
    pub subfield: Subfield,
    /// The primes of its discriminant, with their exponents.
    pub factors: BTreeMap<u64, u32>,
    /// The number of its real embeddings.
    pub real_places: u32,
    /// The n of its Galois group 10Tn, if that was proved. It then has no other subfield.
    pub group: Option<u32>,
}

impl Name {
    /// The field of a monic decic. `None` if it has none, or no proper subfield, or if anything
    /// is in doubt or out of range. That is rare for the decics that a search lists.
    ///
    /// ```
    /// let decic = "x^10 - 5120".parse().unwrap();
    /// let name = martinet::integers::Name::of(&decic).unwrap();
    /// assert_eq!(name.polynomial.to_string(), "x^10 - 5");
    /// assert_eq!((name.factors.len(), name.factors[&5], name.real_places), (1, 19, 2));
    /// ```
    pub fn of(decic: &Decic) -> Option<Self> {
        let is_even = decic.0[1..].iter().step_by(2).all(|&b| b == 0);
        let even = is_even.then(|| even::name(&std::array::from_fn(|k| decic.0[2 * k + 2])));
        even.flatten().or_else(|| match halves::half(decic) {
            Some((field, g)) => Self::over(field, &nearer(field, &g)),
            None if is_even => None,
            // A guess at the field is right if this is its name.
            None => even::name(&halves::differences(decic)?).filter(|it| it.polynomial == *decic),
        })
    }

    /// For a w of trace 0 or 1.
    fn over(field: QuadraticField, g: &Quintic) -> Option<Self> {
        let discriminant = Discriminant::new(field, g)?;
        let mut factors = factorise(discriminant.norm().abs())?;
        let group = match galois::group(field, g, &discriminant) {
            Proved::Nothing => return None,
            Proved::Irreducible => None,
            Proved::Group(group) => Some(group),
        };
        let integers = Integers::maximal(g, &discriminant, &factors)?;
        let (embeddings, lattice) = integers.lattice()?;

        // |disc L| = |dK|⁵·|N(Δ)|/index².
        divide_by_square(&mut factors, integers.index());
        for (p, times) in factorise(field.discriminant().abs().into())? {
            *factors.entry(p).or_default() += 5 * times;
        }
        let polynomial = canonical::polynomial(field, &embeddings, lattice)?;
        Some(Self {
            polynomial,
            subfield: Subfield(vec![1, -field.t(), field.n()]),
            factors,
            real_places: embeddings.real_places(),
            group,
        })
    }

    /// The discriminant of the field.
    pub fn discriminant(&self) -> Integer {
        let primes = self.factors.iter().flat_map(|(&p, &times)| (0..times).map(move |_| p));
        primes.fold(Integer::from(if self.real_places % 4 == 2 { 1 } else { -1 }), |product, p| {
            product * p
        })
    }
}

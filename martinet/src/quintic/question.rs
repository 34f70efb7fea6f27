//! Which decic fields with a quintic subfield are wanted.

use rug::Integer;
use serde::{Deserialize, Serialize};

use crate::primes::is_prime;

/// The conditions on a decic field. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// The primes that may ramify, in rising order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub primes: Option<Vec<u32>>,
    /// The most of them that ramify in one field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub num_primes: Option<usize>,
    /// The least |disc|.
    #[serde(default, skip_serializing_if = "Option::is_none", with = "decimal")]
    pub min_disc: Option<Integer>,
    /// The greatest |disc|.
    #[serde(default, skip_serializing_if = "Option::is_none", with = "decimal")]
    pub max_disc: Option<Integer>,
    /// The numbers of real places that are allowed, in rising order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub real_places: Option<Vec<u32>>,
}

/// Files hold a bound as a string of digits, as JSON readers round large numbers.
mod decimal {
    use rug::Integer;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub fn serialize<S: Serializer>(value: &Option<Integer>, to: S) -> Result<S::Ok, S::Error> {
        value.as_ref().map(Integer::to_string).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Option<Integer>, D::Error> {
        String::deserialize(from)?.parse().map(Some).map_err(de::Error::custom)
    }
}

/// A product of prime powers.
pub(super) struct Product {
    pub value: Integer,
    /// The primes that divide it, with their exponents.
    pub factors: Vec<(u32, u32)>,
}

impl Question {
    /// The most primes.
    pub const MAX_PRIMES: usize = 1000;

    pub(super) fn check(&self) -> Result<(), String> {
        let primes = self.primes.as_deref().unwrap_or_default();
        let places = self.real_places.as_deref().unwrap_or(&[0]);
        let bounds = [&self.min_disc, &self.max_disc].map(Option::as_ref);
        Err(if primes.len() > Self::MAX_PRIMES {
            format!("at most {} primes are allowed", Self::MAX_PRIMES)
        } else if !primes.is_sorted_by(u32::lt) || !primes.iter().all(|&p| is_prime(p)) {
            "the primes must be prime, and in rising order".into()
        } else if self.primes.is_none() && (self.max_disc.is_none() || self.num_primes.is_some()) {
            "with no primes there must be a max_disc, and no num_primes".into()
        } else if bounds.iter().flatten().any(|it| **it < 1 || it.significant_bits() > 4000) {
            "a bound must be from 1 to 2^4000".into()
        } else if !places.is_sorted_by(u32::lt) || places.last().is_none_or(|&most| most > 10) {
            "the numbers of real places must be in rising order, and at most 10".into()
        } else {
            return Ok(());
        })
    }

    /// Each product up to `bound` of the primes, each with one of its rising `exponents` or absent.
    /// With those of `ramified`, it has no more primes than a field may.
    pub(super) fn products(
        &self,
        exponents: fn(u32) -> Vec<u32>,
        ramified: Vec<u32>,
        bound: Option<Integer>,
    ) -> impl Iterator<Item = Product> {
        let primes = Vec::from_iter(self.primes.iter().flatten().map(|&p| (p, exponents(p))));
        let spare = self.num_primes.unwrap_or(usize::MAX).saturating_sub(ramified.len());
        let mut open = vec![(Product { value: 1.into(), factors: Vec::new() }, 0, spare)];
        std::iter::from_fn(move || {
            let (product, next, spare) = open.pop()?;
            for (i, (p, exponents)) in primes.iter().enumerate().skip(next) {
                let Some(spare) = spare.checked_sub(usize::from(!ramified.contains(p))) else {
                    continue;
                };
                for &exponent in exponents {
                    let value = Integer::from(Integer::u_pow_u(*p, exponent)) * &product.value;
                    if bound.as_ref().is_some_and(|bound| value > *bound) {
                        break;
                    }
                    let factors = [&product.factors[..], &[(*p, exponent)]].concat();
                    open.push((Product { value, factors }, i + 1, spare));
                }
            }
            Some(product)
        })
    }
}

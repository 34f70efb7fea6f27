//! Sieves a row of a square plane by primes ℓ modulo which −1 and the primes of its test are all
//! powers. The norm of q must then be a power modulo ℓ, or zero.
//!
//! Proof: "Square planes" in docs/proofs.md.

use super::power_test::PowerTest;
use crate::primes::is_prime;
use crate::{Element, QuadraticField, powers};

/// So many points of a row are sieved together.
pub(in crate::native) const SEGMENT: usize = 512;

/// Each ℓ is less than this, so that a product of two residues fits 32 bits.
const PRIME_LIMIT: u32 = 1 << 16;

/// The exact test of a point takes as long as the tables of an ℓ take for so many residues.
const TEST_COST: f64 = 20.0;

/// Stands for the logarithm of zero.
const ZERO: u8 = 64;

pub(in crate::native) struct PowerSieve {
    exponent: u8,
    /// The two ideals above each ℓ.
    pairs: Vec<[Logarithms; 2]>,
}

/// The logarithms of q at one ideal along a row, modulo the exponent.
struct Logarithms {
    prime: i64,
    /// The residue of w, and the inverse of what a step adds to 3125e.
    root: i64,
    inverse: i64,
    along_row: Vec<u8>,
}

impl PowerSieve {
    /// For rows in which `step` is added to 3125e, with as many primes as repay so many points.
    pub fn new(field: QuadraticField, test: &PowerTest, step: Element, mut points: f64) -> Self {
        let (exponent, mut pairs) = (test.exponent, Vec::new());
        for prime in (1..PRIME_LIMIT).step_by(2 * exponent as usize).skip(1) {
            if TEST_COST * points < f64::from(prime) + 2.0 * SEGMENT as f64 {
                break;
            }
            let is_power = |x: u32, exponent| power(x % prime, (prime - 1) / exponent, prime) == 1;
            let splits = is_power(field.discriminant().rem_euclid(prime.into()) as u32, 2);
            if splits && test.primes.iter().all(|&p| is_power(p, exponent)) && is_prime(prime) {
                let pair = Logarithms::pair(field, test, step, prime);
                points /= if pair.is_some() { exponent.into() } else { 1.0 };
                pairs.extend(pair);
            }
        }
        Self { exponent: exponent as u8, pairs }
    }

    /// The steps from this 3125e on that are left, among the first `count` and at most a
    /// [`SEGMENT`].
    pub fn survivors(&self, e: Element, count: usize) -> impl Iterator<Item = i64> {
        let (mut is_left, count) = ([true; SEGMENT], count.min(SEGMENT));
        for [one, other] in &self.pairs {
            for (is_left, (x, y)) in
                is_left[..count].iter_mut().zip(one.from(e).iter().zip(other.from(e)))
            {
                let sum = x.wrapping_add(*y);
                *is_left &= (sum == 0) | (sum == self.exponent) | (sum >= ZERO);
            }
        }
        (0..count as i64).filter(move |&x| is_left[x as usize])
    }
}

impl Logarithms {
    /// `None` if a step leaves the residue at one of the ideals as it is.
    fn pair(
        field: QuadraticField,
        test: &PowerTest,
        step: Element,
        prime: u32,
    ) -> Option<[Self; 2]> {
        let generator = (2..prime).find(|&x| {
            let mut divisors = (1..=prime.isqrt()).filter(|&d| (prime - 1).is_multiple_of(d));
            divisors.all(|d| {
                power(x, d, prime) != 1 && (d == 1 || power(x, (prime - 1) / d, prime) != 1)
            })
        })?;
        let (mut logarithms, mut x) = (vec![ZERO; prime as usize], 1);
        for logarithm in (0..test.exponent as u8).cycle().take(prime as usize - 1) {
            (logarithms[x as usize], x) = (logarithm, x * generator % prime);
        }
        let modulus = i64::from(prime);
        let first = (0..modulus).find(|&r| field.norm(Element::new(-r, 1)) % modulus == 0)?;
        let at = |root: i64| {
            let residue = |u: i64, v: i64| (u + v * root).rem_euclid(modulus) as u32;
            let [u, v] = test.constant.each_ref().map(|x| i64::from(x.mod_u(prime)));
            let (constant, factor, step) =
                (residue(u, v), residue(test.factor, 0), residue(step.u, step.v));
            let factor = factor * power(step, test.degree, prime) % prime;
            let logarithm = |x: u32| {
                let x = if test.degree == 2 { x * x % prime } else { x };
                logarithms[((factor * x + constant) % prime) as usize]
            };
            (step != 0).then(|| Self {
                prime: modulus,
                root,
                inverse: power(step, prime - 2, prime).into(),
                along_row: (0..prime)
                    .cycle()
                    .take(prime as usize + SEGMENT)
                    .map(logarithm)
                    .collect(),
            })
        };
        Some([at(first)?, at((field.t() - first).rem_euclid(modulus))?])
    }

    /// The coordinates of 3125e are under 2⁴⁰.
    fn from(&self, e: Element) -> &[u8] {
        let residue = (e.u + e.v * self.root).rem_euclid(self.prime);
        &self.along_row[(residue * self.inverse % self.prime) as usize..]
    }
}

/// For a reduced base, and an exponent that is not 0.
fn power(base: u32, exponent: u32, modulus: u32) -> u32 {
    powers::power(base, exponent.into(), |x, y| x * y % modulus)
}

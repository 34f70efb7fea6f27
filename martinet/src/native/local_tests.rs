//! What a witness of version 2 must pass at the real places, and at the primes above S, 2, 3 and 5:
//! its Δ has the local square classes of one δ, and its field has the target's exponents.
//!
//! Proof: "The generator is a witness of version 2" in docs/proofs.md.

use std::sync::Arc;

use rug::Integer;

use crate::ramification::completion::{Completion, LocalClass};
use crate::ramification::discriminant::{Large, discriminant};
use crate::ramification::exponent::{has_exponent, has_exponent_by_polygons};
use crate::{QuadraticField, Quintic};

/// The tests of one target.
#[derive(Clone, Debug)]
pub(super) struct LocalTests {
    pub field: QuadraticField,
    pub primes: Vec<PrimeTest>,
    /// For each real embedding, a bit for each δ that is negative there.
    pub negative: [u32; 2],
}

#[derive(Clone, Debug)]
pub(super) struct PrimeTest {
    pub completion: Arc<Completion>,
    pub exponent: u32,
    /// The local class of each δ.
    pub classes: Vec<LocalClass>,
}

impl LocalTests {
    /// The valuations of Δ, if it is not zero and fits one of the δ that have a bit in `classes`.
    pub fn fitting(&self, g: &Quintic, mut classes: u32) -> Option<Vec<u32>> {
        let discriminant = Some(discriminant(self.field, g)).filter(|x| *x != [0, 0])?;
        for (is_negative, negative) in signs(self.field, &discriminant).iter().zip(self.negative) {
            classes &= if *is_negative { negative } else { !negative };
        }
        let valuation = |prime: &PrimeTest| {
            let (valuation, class) = prime.completion.split_large(discriminant.clone());
            classes &=
                (prime.classes.iter().rev()).fold(0, |bits, &c| bits << 1 | u32::from(c == class));
            (classes != 0).then_some(valuation)
        };
        self.primes.iter().map(valuation).collect()
    }

    /// For a quintic whose Δ has these valuations. It must also pass a further test, which is slower than
    /// Newton polygons and quicker than Round 2.
    pub fn has_exponents(
        &self,
        g: &Quintic,
        valuations: &[u32],
        passes: impl Fn() -> bool,
    ) -> bool {
        let mut open = Vec::new();
        for (prime, &own) in self.primes.iter().zip(valuations) {
            match has_exponent_by_polygons(&prime.completion, g, own, prime.exponent) {
                Some(true) => {}
                Some(false) => return false,
                None => open.push((prime, own)),
            }
        }
        // The time grows with the index.
        open.sort_by_key(|(prime, own)| own - prime.exponent);
        passes()
            && open
                .into_iter()
                .all(|(prime, own)| has_exponent(&prime.completion, g, own, prime.exponent))
    }
}

/// Whether an element that is not zero is negative at each real embedding. The first takes w to
/// the greater root. An imaginary field has none.
pub(super) fn signs(field: QuadraticField, [u, v]: &Large) -> [bool; 2] {
    // Twice the element is its trace ± v·√dK.
    let trace: Integer = u.clone() * 2 + v.clone() * field.t();
    if !field.is_real() {
        [false; 2]
    } else if trace.clone().square() > v.clone().square() * field.discriminant() {
        [trace < 0; 2]
    } else {
        [*v < 0, *v > 0]
    }
}

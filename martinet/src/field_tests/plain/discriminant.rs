//! The discriminant of a decic, by the subresultant algorithm.

use std::cell::RefCell;
use std::mem::swap;

use rug::ops::PowAssign;
use rug::{Assign, Integer};

use crate::Decic;

thread_local! {
    /// Kept between calls: allocating the integers would take as long as the arithmetic.
    static SEQUENCE: RefCell<Sequence> = RefCell::default();
}

/// The discriminant of a monic decic.
pub fn discriminant(decic: &Decic) -> Integer {
    // disc f = (−1)^(10·9/2)·Res(f, f′).
    -SEQUENCE.with_borrow_mut(|sequence| sequence.resultant_with_derivative(decic))
}

/// Two consecutive members of a subresultant sequence, constant terms first, and its scalars.
#[derive(Default)]
struct Sequence {
    a: [Integer; 11],
    b: [Integer; 11],
    /// The leading coefficient of `a`, or 1 at the start.
    lead: Integer,
    /// The principal subresultant coefficient that belongs to `a`, or 1 at the start.
    principal: Integer,
    divisor: Integer,
}

impl Sequence {
    fn resultant_with_derivative(&mut self, decic: &Decic) -> Integer {
        let (mut a, mut b) = (&mut self.a, &mut self.b);
        let (lead, principal, divisor) = (&mut self.lead, &mut self.principal, &mut self.divisor);
        for (k, &coefficient) in decic.0.iter().rev().enumerate() {
            a[k].assign(coefficient);
            if k > 0 {
                b[k - 1].assign(&a[k] * k as u32);
            }
        }
        lead.assign(1);
        principal.assign(1);
        let (mut degree_a, mut degree_b) = (10, 9);
        let mut negative = false;
        loop {
            let gap = (degree_a - degree_b) as u32;
            negative ^= degree_a % 2 == 1 && degree_b % 2 == 1;

            // The next member is the pseudo-remainder over lead·principal^gap.
            divisor.assign(&*principal);
            divisor.pow_assign(gap);
            *divisor *= &*lead;

            // principal becomes lc(b)^gap / principal^(gap − 1).
            lead.assign(&b[degree_b]);
            lead.pow_assign(gap);
            principal.pow_assign(gap - 1);
            principal.div_exact_from(lead);
            lead.assign(&b[degree_b]);
            if degree_b == 0 {
                let resultant = principal.clone();
                return if negative { -resultant } else { resultant };
            }

            pseudo_remainder(&mut a[..=degree_a], &b[..=degree_b]);
            let Some(degree) = a[..degree_b].iter().rposition(|c| *c != 0) else {
                return Integer::new();
            };
            for coefficient in &mut a[..=degree] {
                coefficient.div_exact_mut(divisor);
            }
            swap(&mut a, &mut b);
            (degree_a, degree_b) = (degree_b, degree);
        }
    }
}

/// Leaves lc(b)^(deg a − deg b + 1)·a modulo b in the first deg b places of `a`.
fn pseudo_remainder(a: &mut [Integer], b: &[Integer]) {
    let (lead, tail) = b.split_last().expect("b is not zero");
    for top in (tail.len()..a.len()).rev() {
        let (lower, upper) = a.split_at_mut(top);
        for coefficient in lower.iter_mut() {
            *coefficient *= lead;
        }
        for (coefficient, term) in lower[top - tail.len()..].iter_mut().zip(tail) {
            *coefficient -= &upper[0] * term;
        }
    }
}

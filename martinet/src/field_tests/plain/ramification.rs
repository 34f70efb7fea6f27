//! Whether a prime ramifies in a number field, decided without factoring the discriminant.
//!
//! Take an order O and a modulus q that is no perfect power. Either q is prime to the discriminant
//! of O, or linear algebra gives an x in O that is nilpotent modulo q and not in qO. If x/q is
//! integral, it enlarges O, which can happen only finitely often.
//!
//! If not, write each nonzero coefficient c_i of the characteristic polynomial of x as q^k_i times
//! an integer prime to q; where that fails, q splits. The least k_i/i is a fraction a/b in lowest
//! terms between 0 and 1, so b > 1. By Newton's polygon, if p^e divides q exactly then x has the
//! valuation e·a/b at a prime above p, where p has the valuation 1. As q is no b-th power, this is
//! not an integer for some p, and that p ramifies.
//!
//! Proof: "Ramification modulo composite numbers" in docs/proofs.md.

use rug::Integer;

use super::kernel::{Divisor, relations};
use super::order::Order;
use super::polynomial::Polynomial;
use crate::Decic;
use crate::primes::without;

/// The primes up to the degree, at which the trace form does not show nilpotence.
const SMALL_PRIMES: [u32; 4] = [2, 3, 5, 7];

/// Whether a prime of `part` ramifies in the field of the monic irreducible decic f.
///
/// `part` is the positive part of disc f that is made of the primes in question.
pub fn some_prime_ramifies(decic: &Decic, part: &Integer) -> bool {
    let f = Polynomial::descending(&decic.0);
    let mut order = Order::new(&f, part);
    let mut moduli = vec![without(part.clone(), &SMALL_PRIMES)];
    let small = SMALL_PRIMES.into_iter().filter(|&p| part.is_divisible_u(p));
    moduli.extend(small.map(Integer::from));
    while let Some(q) = moduli.pop() {
        if q == 1 {
            continue;
        }
        let q = smallest_root(q);
        match ramifies(&mut order, &q) {
            Ok(true) => return true,
            Ok(false) => {}
            Err(Divisor(d)) => moduli.extend([coprime_part(q, &d), d]),
        }
    }
    false
}

/// Whether a prime of q ramifies. q is a small prime, or has none and is no perfect power.
fn ramifies(order: &mut Order, q: &Integer) -> Result<bool, Divisor> {
    while let Some(x) = nilpotent(order, q)? {
        let mut integral = true;
        for (i, c) in order.characteristic_polynomial(&x).into_iter().enumerate() {
            if c != 0 {
                let (unit, k) = c.remove_factor(q);
                let common = unit.gcd(q);
                if common != 1 {
                    return Err(Divisor(common));
                }
                integral &= k as usize >= i;
            }
        }
        if !integral {
            return Ok(true);
        }
        order.adjoin(&x.map(|c| c.div_exact(q)));
    }
    Ok(false)
}

/// An element outside qO that is nilpotent modulo q. `None` if q is prime to disc O.
fn nilpotent(order: &Order, q: &Integer) -> Result<Option<Polynomial>, Divisor> {
    let basis = order.basis();
    let image = |x: &Polynomial| match q.to_u32().filter(|p| SMALL_PRIMES.contains(p)) {
        // Raising to the power p is linear modulo p. If it kills nothing, O/pO has no nilpotents,
        // so it is a product of fields and p does not divide disc O.
        Some(p) => order.coordinates((1..p).fold(x.clone(), |y, _| order.product(&y, x))),
        // If q divides Tr(x·y) for all y, it divides the trace of each power of x, and then, by
        // Newton's identities, each coefficient of its characteristic polynomial but the first.
        None => (basis.iter()).map(|y| order.trace(&order.product(x, y))).collect(),
    };
    let kernel = relations(basis.iter().map(image).collect(), q)?;
    Ok(kernel.first().map(|coordinates| order.element(coordinates)))
}

/// The least integer of which q > 1 is a power.
fn smallest_root(mut q: Integer) -> Integer {
    let mut exponent = 2;
    while q.is_perfect_power() {
        match q.clone().root_rem(Integer::new(), exponent) {
            (root, rest) if rest == 0 => q = root,
            _ => exponent += 1,
        }
    }
    q
}

/// The greatest divisor of q that is prime to d.
fn coprime_part(mut q: Integer, d: &Integer) -> Integer {
    loop {
        let common = d.clone().gcd(&q);
        if common == 1 {
            return q;
        }
        q.div_exact_mut(&common);
    }
}

//! Ramification at one small prime, from the way the roots of a quintic cluster there.
//!
//! In an unramified extension every valuation is an integer. So if μ roots agree with some r of K
//! modulo P, they are r + p·y with integral y, and the y cluster in their turn. A root at a
//! distance between 0 and 1 from r proves ramification, at wild primes as well.
//!
//! Each cluster accounts for μ·(μ − 1) of v_P(Δ). If the clusters account for all of it, each root
//! ends up alone in its residue class, and by Hensel's lemma lies in an unramified extension.
//!
//! Proof: "Ramification at deep primes" in docs/proofs.md.

use super::wide::WideElement;
use crate::{QuadraticField, Quintic};

/// The largest residue field that is searched for roots.
const MAX_RESIDUES: u64 = 2048;

/// Whether a prime above p ramifies, where p does not divide dK and divides N(Δ) `exponent` times.
///
/// `None` if p is too large, 62 bits of precision run out, or a cluster has no centre in K.
pub fn ramifies(field: QuadraticField, g: &Quintic, p: u64, exponent: u32) -> Option<bool> {
    if p > MAX_RESIDUES {
        return None;
    }
    let p = i128::from(p);
    let modulus = p.pow((1i128 << 62).ilog(p));
    let g = g.coefficients().map(WideElement::from);
    let accounted = match root_of_base(field, p, modulus) {
        Some(w) => {
            let completion = Completion { field, p, degree: 1 };
            let images = [w, i128::from(field.t()) - w].map(|w| {
                let image = g.map(|a| WideElement { u: (a.u + a.v * w) % modulus, v: 0 });
                completion.account(image, modulus)
            });
            images.into_iter().sum()
        }
        None if p * p > i128::from(MAX_RESIDUES) => return None,
        None => Completion { field, p, degree: 2 }.account(g, modulus),
    };
    match accounted {
        Some(accounted) => (accounted == exponent).then_some(false),
        None => Some(true),
    }
}

/// If p splits, a root of w² − t·w + n modulo its power `modulus`.
fn root_of_base(field: QuadraticField, p: i128, modulus: i128) -> Option<i128> {
    let (t, n) = (i128::from(field.t()), i128::from(field.n()));
    let mut w = (0..p).find(|w| (w * (w - t) + n) % p == 0)?;
    let mut inverse =
        (1..p).find(|x| (x * (2 * w - t) - 1) % p == 0).expect("p does not divide dK");
    // Newton's iteration on the root and on the inverse of the slope: 2⁶ digits are enough.
    for _ in 0..6 {
        w = (w - (w * (w - t) + n) % modulus * inverse) % modulus;
        inverse = inverse * (2 - (2 * w - t) * inverse % modulus) % modulus;
    }
    Some(w)
}

/// The completion of K at a prime above p. If its degree is 1, every w-coordinate is zero.
struct Completion {
    field: QuadraticField,
    p: i128,
    degree: u32,
}

impl Completion {
    /// The exponent of p in N(Δ) that the clusters among the integral roots of h account for, or
    /// `None` if the prime ramifies. h is not zero modulo p, and is known up to `modulus`.
    ///
    /// Coordinates stay below 2⁶² and those of residues below 2¹¹, so products are below 2¹¹⁸.
    fn account(&self, h: [WideElement; 6], modulus: i128) -> Option<u32> {
        let p = self.p;
        let mut accounted = 0;
        for index in 0..p.pow(self.degree) {
            let centre = WideElement { u: index % p, v: index / p };
            let Some((order, shifted)) = self.expand(h, centre, modulus) else {
                continue;
            };
            // Coefficient k of h(centre + p·y)/p^order is that of `shifted` times p^(k − order).
            let scale = p.pow(order);
            if modulus <= scale {
                continue;
            }
            let scaled = std::array::from_fn(|i| shifted[i].scaled(p.pow(5 - i as u32)));
            if !scaled.iter().all(|&c| divides(scale, c)) {
                return None;
            }
            let inner = scaled.map(|c| c.map(|x| x % modulus / scale));
            accounted +=
                self.degree * order * (order - 1) + self.account(inner, modulus / scale)?;
        }
        Some(accounted)
    }

    /// If the centre is a repeated root of h modulo p, its order and h(centre + x).
    fn expand(
        &self,
        mut h: [WideElement; 6],
        centre: WideElement,
        modulus: i128,
    ) -> Option<(u32, [WideElement; 6])> {
        for k in 0..5 {
            // Horner's rule leaves the coefficient of xᵏ at the end.
            for i in 1..6 - k {
                h[i] = (h[i] + centre.times(h[i - 1], self.field)).map(|x| x % modulus);
            }
            if k < 2 && !divides(self.p, h[5 - k]) {
                return None;
            }
        }
        let order = h.iter().rev().take_while(|&&c| divides(self.p, c)).count();
        Some((order as u32, h))
    }
}

fn divides(n: i128, x: WideElement) -> bool {
    x.map(|c| c % n).is_zero()
}

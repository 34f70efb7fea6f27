//! The largest Galois groups of a field with a subfield, from Frobenius elements.
//!
//! Proof: "The Galois group" in docs/proofs.md, and "The table" in docs/quintic.md.

use rug::Integer;

use super::discriminant::Discriminant;
use crate::field_tests::irreducibility::{RuledOut, split_primes};
use crate::primes::is_prime;
use crate::quintic::Coefficients;
use crate::{QuadraticField, Quintic};

/// What small primes prove of a quintic.
pub(super) enum Proved {
    Nothing,
    Irreducible,
    /// It is irreducible, and its field has the group 10Tn and no quintic subfield.
    Group(u32),
}

pub(super) fn group(field: QuadraticField, g: &Quintic, discriminant: &Discriminant) -> Proved {
    let group = group_if_large(field, discriminant);
    let (mut ruled_out, mut is_large, mut differs) = (RuledOut::default(), false, group == 43);
    for split in split_primes(field, &[]) {
        let [first, second] = [0, 1].map(|side| {
            let symbol = split.symbol(discriminant.value, side);
            let roots = (symbol != 0).then(|| split.count_roots(g, side))?;
            ruled_out.add(roots, || symbol);
            // A solvable transitive group has none of the patterns 1 + 1 + 3, 1 + 1 + 1 + 2 and 2 + 3.
            is_large |= matches!((roots, symbol), (2 | 3, _) | (0, -1));
            Some((roots, symbol))
        });
        differs |= first.zip(second).is_some_and(|(first, second)| first != second);
        if ruled_out.is_irreducible() && is_large && differs {
            return Proved::Group(group);
        }
    }
    if ruled_out.is_irreducible() { Proved::Irreducible } else { Proved::Nothing }
}

/// The group of h(x²), if that is proved irreducible, with a group that holds 2⁴ : A5. Its field then
/// has no quadratic subfield.
pub(super) fn group_of_even(h: &Coefficients, discriminant: &Integer) -> Option<u32> {
    let (norm, mut ruled_out, mut is_large) = (-Integer::from(h[4]), RuledOut::default(), false);
    (3..400).filter(|&p| is_prime(p)).find(|&p| {
        let (symbol, p) = (|n: &Integer| n.kronecker(&p.into()), u64::from(p));
        let tail = h.map(|a| a.rem_euclid(p as i64) as u64);
        let is_root = |x: &u64| tail.iter().fold(1, |sum, a| sum * x + a) % p == 0;
        if symbol(discriminant) != 0 {
            let roots = Vec::from_iter((0..p).filter(is_root));
            ruled_out.add(roots.len(), || symbol(discriminant) as i8);
            is_large |= matches!(roots[..], [a, b] if symbol(&(a * b).into()) < 0);
        }
        is_large && ruled_out.is_irreducible()
    })?;
    Some(match [discriminant, &norm].map(Integer::is_perfect_square) {
        [true, true] => 34,
        [true, false] => 36,
        [false, true] => 37,
        _ if (norm * discriminant).is_perfect_square() => 38,
        _ => 39,
    })
}

/// The group, if it holds A5 × A5.
fn group_if_large(field: QuadraticField, discriminant: &Discriminant) -> u32 {
    let (norm, value) = (discriminant.norm(), discriminant.value);
    let is_square_over = |n: &Integer| (n.clone() * field.discriminant()).is_perfect_square();
    if !norm.is_perfect_square() {
        return if is_square_over(&norm) { 42 } else { 43 };
    }
    // If Δ = δ², then (Tr δ)² = Tr Δ + 2·N(δ), and that is 0 only if δ is a multiple of √dK.
    let (trace, twice) =
        (Integer::from(value.u) * 2 + Integer::from(value.v) * field.t(), norm.sqrt() * 2);
    let sums: [Integer; 2] = [Integer::from(&trace + &twice), trace - twice];
    let is_square = sums.iter().any(|sum| *sum != 0 && sum.is_perfect_square())
        || value.v == 0 && is_square_over(&value.u.into());
    if is_square { 40 } else { 41 }
}

//! Irreducibility over Q, after Zassenhaus: factor modulo a prime, lift, and try every product.

use rug::Integer;
use rug::ops::Pow;

use super::polynomial::Polynomial;
use crate::Decic;
use crate::factorisation::finite_field::FiniteField;

/// Whether a monic decic with this discriminant is irreducible over Q.
pub fn is_irreducible(decic: &Decic, discriminant: &Integer) -> bool {
    if *discriminant == 0 {
        return false;
    }
    let (f, fp) =
        (&Polynomial::descending(&decic.0), FiniteField::prime_to(discriminant, |_| true));
    let mut factors = fp.factors(residues(f, fp));

    // Mignotte: no coefficient of a factor exceeds 2^(deg f) times the sum of those of f.
    let sum: Integer = f.coefficients().iter().map(|c| c.clone().abs()).sum();
    let bound = sum << f.degree();
    let mut modulus = Integer::from(fp.0);
    while modulus <= Integer::from(2 * &bound) {
        modulus *= fp.0;
    }

    // Of two complementary factors over Z, one is free of the last factor modulo p.
    factors.pop();
    let lifted: Vec<_> = factors.iter().map(|factor| lift(f, factor, fp, &modulus)).collect();
    (1..1u32 << lifted.len()).all(|subset| {
        let product = (0..lifted.len())
            .filter(|i| subset >> i & 1 == 1)
            .fold(Polynomial::monomial(1, 0), |g, i| g.times(&lifted[i]));
        let candidate = product.modulo(&modulus).map(|c| if c > bound { c - &modulus } else { c });
        !f.clone().remainder(&candidate).is_zero()
    })
}

fn residues(f: &Polynomial, fp: FiniteField) -> Vec<u64> {
    f.coefficients().iter().rev().map(|c| c.mod_u(fp.0 as u32).into()).collect()
}

/// Hensel's lift of an irreducible factor of f, from the prime p to its power `modulus`.
fn lift(f: &Polynomial, factor: &[u64], fp: FiniteField, modulus: &Integer) -> Polynomial {
    // If f = g·h + r, and r/h is taken in the field of polynomials modulo g and p, then g + r/h
    // divides f to one more p-adic digit than g does.
    let (mut g, mut precision) = (Polynomial::descending(factor), Integer::from(fp.0));
    let field_size = precision.clone().pow(g.degree() as u32);
    let inverse = fp.power(&fp.divide(residues(f, fp), factor).0, &(field_size - 2), factor);
    while precision < *modulus {
        let r = f.clone().remainder(&g).map(|c| c.div_exact(&precision));
        let digit = fp.divide(fp.product(&residues(&r, fp), &inverse), factor).1;
        g = g.plus_multiple(&precision, &Polynomial::descending(&digit));
        precision *= fp.0;
    }
    g
}

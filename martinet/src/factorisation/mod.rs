//! Recovers the quintic g from the decic g·ḡ, by factoring over the base field.
//!
//! Take a prime p that splits in K and does not divide the discriminant of the decic. Modulo a
//! prime above p, g is a product of some of the decic's distinct factors, and ḡ of the others.
//! The two give each coordinate of g modulo p, and p is so large that this is the coordinate.

pub(crate) mod finite_field;

use rug::Integer;

use self::finite_field::FiniteField;
use crate::field_tests::wide::WideElement;
use crate::{Decic, Element, QuadraticField, Quintic};

/// Every monic quintic g with g·ḡ = `decic` and no coordinate beyond 2²⁹, which is far outside
/// every region. An irreducible decic has two at most. Its `discriminant` must not be zero.
pub fn quintics(decic: &Decic, discriminant: &Integer, field: QuadraticField) -> Vec<Quintic> {
    // Half of all primes split.
    let splits = |p: &Integer| Integer::from(field.discriminant()).kronecker(p) == 1;
    let fp = FiniteField::prime_to(discriminant, splits);
    let reduced =
        |coefficients: &[i64]| coefficients.iter().map(|&c| fp.residue(c)).collect::<Vec<_>>();
    let w = fp.centred(-(fp.factors(reduced(&[1, -field.t(), field.n()]))[0][1] as i64));
    // u + v·w less its conjugate is v·(2w − t).
    let inverse_root = fp.inverse(fp.residue(2 * w - field.t())) as i64;

    let f = reduced(&decic.0);
    let factors = fp.factors(f.clone());
    let candidate = |subset: u32| {
        let chosen = || (0..factors.len()).filter(move |i| subset >> i & 1 == 1);
        if chosen().map(|i| factors[i].len() - 1).sum::<usize>() != 5 {
            return None;
        }
        let g = chosen().fold(vec![1], |g, i| fp.product(&g, &factors[i]));
        let conjugate = fp.divide(f.clone(), &g).0;
        Some(Quintic([1, 2, 3, 4, 5].map(|k| {
            let v = fp.centred((g[k] as i64 - conjugate[k] as i64) * inverse_root);
            Element::new(fp.centred(g[k] as i64 - v * w), v)
        })))
    };
    let candidates = (0..1 << factors.len()).filter_map(candidate);
    candidates.filter(|g| has_norm(g, decic, field)).collect()
}

/// Whether g·ḡ = `decic`. Wrong candidates have coordinates of up to 2³⁰, too large for
/// [`Quintic::decic`]; the sums here stay below 2⁸⁵.
fn has_norm(g: &Quintic, decic: &Decic, field: QuadraticField) -> bool {
    let (a, mut norm) = (g.coefficients(), [0; 11]);
    for (i, j) in (0..6).flat_map(|i| (0..6).map(move |j| (i, j))) {
        // The coordinates of w cancel.
        norm[i + j] += WideElement::from(a[i]).times(field.conjugate(a[j]).into(), field).u;
    }
    norm == decic.0.map(i128::from)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain;

    fn split(decic: &Decic, field: QuadraticField) -> Vec<Quintic> {
        quintics(decic, &plain::discriminant(decic), field)
    }

    #[test]
    fn recovers_random_quintics_and_their_conjugates() {
        let mut random = fastrand::Rng::with_seed(10);
        let mut cases = 0;
        while cases < crate::testing::cases(1000) {
            let size = [2, 30, QuadraticField::MAX_NORM][random.usize(..3)];
            let Some(field) = QuadraticField::new(random.i64(-1..=1), random.i64(-size..=size))
            else {
                continue;
            };
            let max_u = 1 << random.u32(..=28);
            let max_v = 1 + max_u / (1 + field.discriminant().abs().isqrt());
            let g =
                Quintic([(); 5].map(|()| {
                    Element::new(random.i64(-max_u..=max_u), random.i64(-max_v..=max_v))
                }));
            let decic = g.decic(field);
            if plain::discriminant(&decic) != 0 {
                let found = split(&decic, field);
                let conjugate = Quintic(g.0.map(|a| field.conjugate(a)));
                assert!(found.contains(&g) && found.contains(&conjugate), "{g:?} over {field:?}");
                assert!(found.iter().all(|h| h.decic(field) == decic));
                cases += 1;
            }
        }
    }

    #[test]
    fn finds_all_32_halves_of_a_product_of_five_norms() {
        // The product of (x − k)² + 1 for k = 0 … 4.
        let mut b = [0; 11];
        b[0] = 1;
        for k in 0..5 {
            for i in (1..11).rev() {
                b[i] += -2 * k * b[i - 1] + if i > 1 { (k * k + 1) * b[i - 2] } else { 0 };
            }
        }
        assert_eq!(split(&Decic(b), QuadraticField::new(0, 1).unwrap()).len(), 32);
    }

    #[test]
    fn a_decic_splits_only_over_its_own_subfield() {
        let decic = Decic([1, 0, 0, 0, 0, 0, 0, 0, 0, 0, -2]);
        assert_eq!(split(&decic, QuadraticField::new(0, -2).unwrap()).len(), 2);
        assert_eq!(split(&decic, QuadraticField::new(0, 2).unwrap()), []);
        let extreme = Decic([1, i64::MIN, i64::MAX, 0, i64::MIN, 0, 0, 0, 0, i64::MAX, i64::MIN]);
        assert_eq!(split(&extreme, QuadraticField::new(0, 2).unwrap()), []);
    }

    #[test]
    fn passes_over_primes_that_divide_the_discriminant() {
        // x⁵ + a5, where the norm of a5 is the first prime that would be tried.
        let field = QuadraticField::new(0, 1).unwrap();
        let mut p = Integer::from(1 << 30).next_prime();
        while p.mod_u(4) != 1 {
            p.next_prime_mut();
        }
        let p = p.to_i64_wrapping();
        let u = (0..p).find(|u| (p - u * u).isqrt().pow(2) == p - u * u).unwrap();
        let mut g = Quintic::default();
        g.0[4] = Element::new(u, (p - u * u).isqrt());
        assert!(plain::discriminant(&g.decic(field)).is_divisible(&p.into()));
        assert!(split(&g.decic(field), field).contains(&g));
    }
}

//! The fast tests against the plain ones.

use std::collections::HashMap;

use fastrand::Rng;
use rug::Integer;

use super::part;
use crate::field_tests::Verdict;
use crate::field_tests::ramification::{factors_if_cubeful, some_prime_ramifies};
use crate::field_tests::reducibility::finds_factor;
use crate::field_tests::subresultants::{RADIUS, Subresultants};
use crate::field_tests::{FieldTests, plain};
use crate::testing::cases;
use crate::{Element, QuadraticField, Quintic};

/// A source of polynomials over one field, highest power first.
struct Source {
    rng: Rng,
    field: QuadraticField,
}

impl Source {
    /// A field in which small primes split, stay inert and ramify at random, in any basis.
    fn new(seed: usize) -> Self {
        let mut rng = Rng::with_seed(seed as u64);
        let most = rng.choice([2, 2, 5, 5, 12, 60]).unwrap();
        let fields =
            std::iter::repeat_with(|| QuadraticField::new(rng.i64(-1..=1), rng.i64(-most..=most)));
        let field = fields.flatten().next().unwrap();
        Self { rng, field }
    }

    /// The primes of dK, and some others.
    fn primes(&mut self) -> Vec<u32> {
        let d = self.field.discriminant();
        let primes = (2..250).filter(|p| (2..*p).all(|k| p % k != 0));
        let chosen = primes.filter(|&p| d % p == 0 || p < 12 && self.rng.bool());
        chosen.map(|p| p as u32).collect()
    }

    fn element(&mut self, most: i64) -> Element {
        let v = most / (self.field.n().abs().isqrt().max(1));
        Element::new(self.rng.i64(-most..=most), self.rng.i64(-v.max(1)..=v.max(1)))
    }

    /// A monic polynomial with roots of about this size.
    fn monic(&mut self, degree: u32, size: i64) -> Vec<Element> {
        let tail = (1..=degree).map(|k| self.element(size.pow(k)));
        [Element::ONE].into_iter().chain(tail).collect()
    }

    fn rational(&mut self, degree: u32, size: i64) -> Vec<Element> {
        let monic = self.monic(degree, size);
        monic.iter().map(|a| Element::new(a.u, 0)).collect()
    }

    fn product(&self, a: &[Element], b: &[Element]) -> Vec<Element> {
        let mut c = vec![Element::ZERO; a.len() + b.len() - 1];
        for (i, &x) in a.iter().enumerate() {
            for (j, &y) in b.iter().enumerate() {
                c[i + j] = c[i + j] + self.field.mul(x, y);
            }
        }
        c
    }

    fn power(&self, x: Element, k: usize) -> Element {
        (0..k).fold(Element::ONE, |all, _| self.field.mul(all, x))
    }

    /// A quintic from one of the families that pass the first test often, or a random one.
    fn quintic(&mut self) -> Quintic {
        let size = self.rng.choice([1, 1, 1, 2, 2, 3, 7]).unwrap();
        let degree = self.rng.u32(1..=2);
        let g = match self.rng.u8(..10) {
            0 => self.monic(5, size),
            1 | 2 => {
                let factors = [self.monic(degree, size), self.monic(5 - degree, size)];
                self.product(&factors[0], &factors[1])
            }
            3 => {
                // It shares a factor with its conjugate.
                let degree = self.rng.u32(1..=5);
                let factors = [self.rational(degree, size), self.monic(5 - degree, size)];
                self.product(&factors[0], &factors[1])
            }
            4 | 5 => {
                // A rational quintic in a multiple of x.
                let (g, c) = (self.rational(5, size), self.element(1));
                (0..6).map(|k| self.power(c, k) * g[k].u).collect()
            }
            kind => {
                // De Moivre's quintics, the pure ones among them.
                let a = self.element(size) * i64::from(kind != 6);
                let (b, zero) = (self.element(size.pow(4)), Element::ZERO);
                vec![Element::ONE, zero, a * 5, zero, self.power(a, 2) * 5, b]
            }
        };
        // The same field from c·θ + d, which has other index divisors.
        let [c, d] = [self.element(2), self.element(1)];
        let c = if self.rng.bool() { c } else { Element::ONE };
        let shifted = (1..6).fold(vec![Element::ONE], |sum, k| {
            let mut sum = self.product(&sum, &[Element::ONE, d]);
            sum[k] = sum[k] + self.field.mul(g[k], self.power(c, k));
            sum
        });
        Quintic(shifted[1..].try_into().unwrap())
    }

    /// A quintic whose roots crowd together at the primes of a small integer of K.
    fn crowded_quintic(&mut self) -> Quintic {
        let base = match self.rng.u8(..3) {
            0 => Element::new(self.rng.i64(2..=7), 0),
            _ => self.element(3),
        };
        let most = 16 / (self.field.length_squared(base) + 2).ilog2() as usize + 1;
        let nearly_zero = |source: &mut Self, most| {
            let exponent = source.rng.usize(1..=most);
            source.field.mul(source.power(base, exponent), source.element(1))
        };
        let factorisations: [&[(u32, usize)]; 7] = [
            &[(1, 2), (3, 1)],
            &[(1, 2), (1, 2), (1, 1)],
            &[(2, 2), (1, 1)],
            &[(1, 3), (2, 1)],
            &[(1, 3), (1, 2)],
            &[(1, 4), (1, 1)],
            &[(1, 5)],
        ];
        let mut g = vec![Element::ONE];
        for &(degree, count) in self.rng.choice(factorisations).unwrap() {
            let centre = self.monic(degree, 1);
            let apart = self.rng.bool();
            for _ in 0..count {
                let mut factor = centre.clone();
                if apart {
                    factor[1] = factor[1] + nearly_zero(self, 1);
                }
                g = self.product(&g, &factor);
            }
        }
        let k = self.rng.usize(4..=5);
        g[k] = g[k] + nearly_zero(self, 2 * most);
        Quintic(g[1..].try_into().unwrap())
    }

    /// Whether the decic of g has 64-bit coefficients.
    fn fits(&self, g: &Quintic) -> bool {
        let weight = self.field.n().abs().isqrt() + 2;
        g.0.iter().all(|a| a.u.abs() + weight * a.v.abs() < 1 << 29)
    }
}

/// Compares all three tests on one quintic, and gives the outcome.
fn compare(tests: &FieldTests, g: &Quintic) -> (bool, Verdict) {
    let f = g.decic(tests.field);
    let square = plain::is_square_apart_from(&plain::discriminant(&f), &tests.primes);
    let expected = (square, plain::judge(&f, &tests.primes));
    let found = (tests.has_square_discriminant(g), tests.judge(g));
    assert_eq!(found, expected, "{g:?} {:?} {:?}", tests.field, tests.primes);
    found
}

#[test]
fn families_over_many_fields() {
    let mut outcomes = HashMap::new();
    let (mut narrow, mut undecided) = (0, 0);
    for seed in 0..cases(150) {
        let mut source = Source::new(seed);
        let tests = FieldTests::new(source.field, &source.primes());
        for _ in 0..30 {
            let g = source.quintic();
            if source.fits(&g) {
                *outcomes.entry(compare(&tests, &g)).or_insert(0) += 1;
            }
            if Subresultants::new(source.field, &g).is_some() {
                narrow += 1;
                undecided += usize::from(tests.judge_by_shortcuts(&g).is_none());
            }
        }
    }
    for verdict in [Verdict::Reducible, Verdict::Ramified, Verdict::Unramified] {
        assert!(outcomes[&(true, verdict)] >= 20, "{outcomes:?}");
    }
    eprintln!("{outcomes:?}; {undecided} of {narrow} left to the plain tests");
    assert!(undecided < narrow / 10, "{undecided} of {narrow}");
}

/// The generator of a rational quintic has its roots moved by w, which is then beyond the radius.
#[test]
fn moved_rational_quintics_over_large_fields_take_the_shortcuts() {
    let (mut outcomes, mut undecided) = (HashMap::new(), 0);
    for (seed, (t, n, p)) in
        [(1, 125, 499), (1, -127, 509), (1, 1023, 4091), (1, -1023, 4093)].into_iter().enumerate()
    {
        let field = QuadraticField::new(t, n).unwrap();
        let mut source = Source { rng: Rng::with_seed(seed as u64), field };
        let tests = FieldTests::new(field, &[2, 3, 5, 7, 11, 13, 17, 19, 23, p]);
        for size in (1..=2).cycle().take(cases(60)) {
            let rational = Quintic(source.rational(5, size)[1..].try_into().unwrap());
            let g = rational.shifted(field, Element::new(0, 1));
            assert!(Subresultants::new(field, &g).is_none());
            *outcomes.entry(compare(&tests, &g).1).or_insert(0) += 1;
            undecided += usize::from(tests.judge_by_shortcuts(&g).is_none());
        }
    }
    assert!(outcomes.len() == 3 && undecided < cases(24), "{outcomes:?} {undecided}");
}

/// At the small primes of N(Δ) alone, where a failure at another prime cannot hide a mistake.
#[test]
fn ramification_at_chosen_primes() {
    let mut outcomes = HashMap::new();
    for seed in 0..cases(4000) {
        let mut source = Source::new(seed);
        let (field, g) = (source.field, source.crowded_quintic());
        let Some(subresultants) = Subresultants::new(field, &g) else {
            continue;
        };
        let f = g.decic(field);
        let discriminant = plain::discriminant(&f);
        let tests = FieldTests::new(field, &source.primes());
        if discriminant == 0 || tests.is_irreducible(&g, &subresultants) != Some(true) {
            continue;
        }
        let norm = subresultants.discriminant.norm(field);
        let primes: Vec<u32> = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37]
            .into_iter()
            .filter(|&p| field.discriminant() % i64::from(p) != 0 && norm.is_divisible_u(p))
            .filter(|&p| part(&norm, &[p]).is_perfect_square())
            .collect();
        for chosen in primes.chunks(1).chain(primes.windows(2)) {
            let Some(m) = part(&norm, chosen).sqrt().to_u64() else {
                continue;
            };
            let found = some_prime_ramifies(field, &g, &subresultants, m);
            let expected = plain::some_prime_ramifies(&f, &part(&discriminant, chosen));
            assert_ne!(found, Some(!expected), "{g:?} {field:?} {chosen:?}");
            *outcomes.entry(found).or_insert(0) += 1;
        }
    }
    eprintln!("{outcomes:?}");
    assert!(
        outcomes[&Some(true)].min(outcomes[&Some(false)]) > 4 * outcomes.get(&None).unwrap_or(&0)
    );
}

/// x⁵ − pᵉ·2 has a fivefold root at p, which ramifies unless 5 divides e.
#[test]
fn deep_primes_beyond_trial_division() {
    let field = QuadraticField::new(0, 1).unwrap();
    let tests = FieldTests::new(field, &[2, 5]);
    let source = Source { rng: Rng::with_seed(0), field };
    let primes = [(3, 0), (7, 0), (3, 2), (4, 1), (19, 0), (6, 1), (43, 0), (40, 13), (100, 3)];
    for (u, v) in primes {
        for e in 1..=5 {
            let mut g = Quintic::default();
            g.0[4] = field.mul(source.power(Element::new(u, v), e), Element::new(1, 1));
            if source.fits(&g) {
                let expected = if e == 5 { Verdict::Unramified } else { Verdict::Ramified };
                assert_eq!(compare(&tests, &g), (true, expected), "{g:?}");
            }
        }
    }
}

#[test]
fn cubeful_numbers_are_factored_and_no_others() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..cases(5000) {
        let primes = [2u64, 3, 5, 7, 37, 41, 1621, 1627, 65_521, 2_642_239];
        let mut factors: Vec<_> = primes.iter().map(|&p| (p, rng.u32(1..=7))).collect();
        factors.retain(|_| rng.u8(..5) == 0);
        let product =
            (factors.iter()).try_fold(1u64, |n, &(p, e)| n.checked_mul(p.checked_pow(e)?));
        if let Some(n) = product {
            let cubeful = factors.iter().all(|&(p, e)| p == 2 || e >= 3);
            assert_eq!(factors_if_cubeful(n), cubeful.then_some(factors), "{n}");
        }
    }
}

/// Adding 1 to a product with large roots hardly moves them, and yet destroys the factor.
#[test]
fn factors_are_found_and_near_misses_are_not() {
    let (mut products, mut found) = (0, 0);
    for seed in 0..cases(500) {
        let mut source = Source::new(seed);
        let degree = source.rng.u32(1..=2);
        let factors = [source.monic(degree, 20), source.monic(5 - degree, 20)];
        let mut g = Quintic(source.product(&factors[0], &factors[1])[1..].try_into().unwrap());
        if Subresultants::new(source.field, &g).is_some() {
            products += 1;
            found += usize::from(finds_factor(source.field, &g));
            g.0[4].u += 1;
            let reducible = || plain::judge(&g.decic(source.field), &[]) == Verdict::Reducible;
            assert!(!finds_factor(source.field, &g) || reducible(), "{g:?}");
        }
    }
    assert!(found > products * 99 / 100, "{found} of {products}");
}

/// On both sides of the radius, the discriminant is exact or is not computed.
#[test]
fn extreme_coefficients() {
    let mut rng = Rng::with_seed(5);
    let mut within = 0;
    for (t, n) in [(1, 1), (-1, -1), (0, 1), (0, -2), (0, 1_000_001), (1, -1_000_003)] {
        let field = QuadraticField::new(t, n).unwrap();
        let d = field.discriminant();
        for _ in 0..cases(300) {
            let radius = rng.choice([RADIUS, RADIUS, RADIUS, RADIUS + 14]).unwrap();
            let g = Quintic([1, 2, 3, 4, 5].map(|k| {
                // A length just below radiusᵏ, for a real field all of it in one embedding.
                let z = radius.pow(k) as f64 * rng.choice([-0.99, 0.99]).unwrap();
                let v = (z / (d.abs() as f64).sqrt()).trunc();
                Element::new(((z - t as f64 * v) / 2.0) as i64, v as i64)
            }));
            if let Some(subresultants) = Subresultants::new(field, &g) {
                let product = subresultants.discriminant.norm(field) * Integer::from(d).abs();
                let (quotient, rest) = plain::discriminant(&g.decic(field)).div_rem(product);
                assert!(rest == 0 && quotient.abs().is_perfect_square(), "{g:?}");
                within += 1;
            }
        }
    }
    assert!(within > cases(600), "{within}");
    let field = QuadraticField::new(0, 1).unwrap();
    for coordinate in [i64::MIN, i64::MAX] {
        assert!(
            Subresultants::new(field, &Quintic([Element::new(coordinate, coordinate); 5]))
                .is_none()
        );
    }
}

#[test]
#[should_panic(expected = "the primes of dK")]
fn a_set_without_the_primes_of_the_base_is_refused() {
    FieldTests::new(QuadraticField::new(0, 5).unwrap(), &[2, 3]);
}

//! The power test against the plain field tests.

use crate::native::centring::generator;
use crate::native::plan::targets::Plan;
use crate::native::region::Region;
use crate::testing::cases;
use crate::{Element, QuadraticField, Quintic, Verdict, plain};

#[test]
fn the_power_test_keeps_every_quintic_that_gives_a_field_and_few_others() {
    let mut rng = fastrand::Rng::with_seed(9);
    let (mut fields, mut dropped, mut all) = ([0; 4], [0; 4], [0; 4]);
    let sets: [(_, &[u32]); 4] = [
        ([1, -1], &[2, 3, 5]),
        ([0, -10], &[2, 3, 5, 7, 11]),
        ([0, 1], &[2, 3, 5, 13]),
        ([1, 1], &[2, 3, 5, 7]),
    ];
    for ([t, n], primes) in sets {
        let field = QuadraticField::new(t, n).unwrap();
        let plan = Plan::new(
            field,
            primes,
            Some(&(field.discriminant().abs().pow(5) * 100).into()),
        )
        .unwrap();
        let region = Region::new(plan.units(1.0).next().unwrap());
        let slice = region.spans(0..1).next().unwrap().slice;
        for kind in (0..4).cycle().take(cases(800)) {
            let mut element =
                |most: i64| Element::new(rng.i64(-most..=most), rng.i64(-most..=most) / most);
            let (s, zero) = (element(2), Element::ZERO);
            let power = |k: usize| (0..k).fold(Element::ONE, |x, _| field.mul(x, s));
            let [b, c, d, e] = match kind {
                0 => [zero, zero, zero, element(50)],
                1 => [s * 5, zero, power(2) * 5, element(50)],
                2 => [s * 10, zero, power(2) * 45, element(50)],
                _ => [
                    power(2) * 30,
                    power(3) * -100,
                    power(4) * 105,
                    power(5) * -36 + element(12) * 48,
                ],
            };
            if s == zero || e.u.abs() > 20_000 {
                continue;
            }
            let g = Quintic([zero, b, c, d, e]);
            let passes = slice.passes_power_test(&g);
            if plain::judge(&generator(field, &g).decic(field), primes) == Verdict::Unramified {
                assert!(passes, "{field:?} {g:?}");
                fields[kind] += 1;
            }
            dropped[kind] += usize::from(!passes);
            all[kind] += 1;
        }
    }
    eprintln!("{fields:?} fields, and {dropped:?} dropped of {all:?}");
    assert!((0..4).all(|kind| fields[kind] > 5 && 3 * dropped[kind] > all[kind]));
}

//! The bounds in closed form, the membership test and the discriminant, on quintics whose roots are
//! known.

use std::fmt::Write;

use fastrand::Rng;
use num_complex::Complex64;

use crate::native::bounds::{
    Bounds, b_radius, c_radius, d_radius, e_radius, martinet_bound, real_c_radius, real_least,
};
use crate::native::centring::centred;
use crate::native::membership;
use crate::native::sieve::discriminant::Discriminant;
use crate::native::sieve::ideals::Ideal;
use crate::testing::{cases, gp_numbers, polynomial};
use crate::{Element, QuadraticField, Quintic};

const FIELDS: [(i64, i64); 6] = [(1, -1), (0, -10), (1, -48), (0, 1), (1, 1), (0, 10)];

/// |b|, |c|, |d| and |e| over their bounds, once the roots are centred. Then the lower bounds on τ
/// from b and from c, over τ.
fn shares(roots: [Complex64; 5]) -> [f64; 6] {
    let mean = roots.iter().sum::<Complex64>() / 5.0;
    let (mut g, mut tau) = ([Complex64::ZERO; 6], 0.0);
    g[0] = Complex64::ONE;
    for z in roots.map(|z| z - mean) {
        (1..6).rev().for_each(|k| g[k] -= z * g[k - 1]);
        tau += z.norm_sqr();
    }
    let radii = [b_radius, c_radius, d_radius, e_radius];
    let [b, c, d, e] = [0, 1, 2, 3].map(|k| g[k + 2].norm() / radii[k](tau));
    let bounds = Bounds::with_martinet(QuadraticField::new(0, 1).unwrap(), 2.0);
    let [by_b, _] = bounds.least_by_b([g[2].re, g[2].im]);
    let [by_c, _] = bounds.least_by_c([0.0; 2], [g[3].re, g[3].im]);
    [b, c, d, e, by_b / tau, by_c / tau]
}

#[test]
fn the_bounds_in_closed_form_hold_where_each_coefficient_is_greatest() {
    let mut rng = Rng::with_seed(1);
    let mut point = |size: f64| Complex64::new(rng.f64() - 0.5, rng.f64() - 0.5) * size;
    let greatest = [0, 1, 2, 3, 4, 5].map(|k| {
        let climb = |_| {
            let mut roots = [(); 5].map(|()| point(1.0));
            for step in 0..4000 {
                let moved = roots.map(|z| z + point(0.3 * 0.998_f64.powi(step)));
                if shares(moved)[k] > shares(roots)[k] {
                    roots = moved;
                }
            }
            shares(roots)[k]
        };
        (0..cases(8)).map(climb).fold(0.0, f64::max)
    });
    assert!(greatest.iter().all(|&share| share < 1.0 + 1e-12), "{greatest:?}");
    // The bounds on b and e are attained, so the climb would see them 1 % tight.
    assert!(greatest[0] > 0.999 && greatest[3] > 0.999, "{greatest:?}");
}

#[test]
fn a_real_quintic_meets_the_bound_from_b_and_c() {
    // The one numerical step of the proof. The function changes by under 0.002 between these points.
    let cubes =
        |t: f64| 2.0 * t - 70.0 * t.powi(3) / 9.0 + (1.0 - t * t / 0.3).powf(1.5) / 6_f64.sqrt();
    let steps = (-5477..=5477).map(|k| f64::from(k) / 1e4);
    assert!(steps.map(|t| cubes(t) + 3.0 * t).all(|sum| sum < 1.637));

    let (mut rng, mut closest) = (Rng::with_seed(1), [0.0_f64; 2]);
    for case in 0..cases(200_000) {
        let size = 0.7 * rng.f64();
        let mut roots = [(); 5].map(|()| Complex64::from(size * (rng.f64() - 0.5)));
        for pair in 0..case % 3 {
            roots[2 * pair].im = size * (rng.f64() - 0.5);
            roots[2 * pair + 1] = roots[2 * pair].conj();
        }
        let roots = roots.map(|z| z - roots.iter().sum::<Complex64>() / 5.0);
        let tau: f64 = roots.iter().map(|z| z.norm_sqr()).sum();
        let [b, c] =
            [2, 3].map(|k| -roots.iter().map(|z| z.powi(k).re).sum::<f64>() / f64::from(k));
        let shares = [c.abs() / real_c_radius(b, tau), real_least(b, c) / tau];
        assert!(shares.iter().all(|&share| share < 1.0 + 1e-9), "{roots:?}");
        // The steps come near the root, unless that is small.
        let least = real_least(b, real_c_radius(b, tau));
        assert!(tau < 0.3 || least > 0.98 * tau, "{least} for {roots:?}");
        if tau > 2.2 * b.abs() {
            closest = [0, 1].map(|i| closest[i].max(shares[i]));
        }
    }
    assert!(closest.iter().all(|&share| share > 0.98), "{closest:?}");
    assert_eq!(real_least(0.0, 0.0), 0.0);
}

#[test]
fn martinets_bound_agrees_with_three_exact_values() {
    // In each case D·dK⁴/25 is the eighth power of half the bound. The last is the example of
    // docs/method.md, where B = 44.72.
    for (discriminant, norm, bound) in [
        (5.0, 5_f64.powi(14), 50.0),
        (-4.0, 25.0 * 256.0, 8.0),
        (5.0, 256.0 * 5_f64.powi(10), 20.0 * 5_f64.sqrt()),
    ] {
        assert!((martinet_bound(discriminant, norm) / bound - 1.0).abs() < 1e-14);
    }
}

/// A quintic with `repeated` equal roots, and then perhaps 1 added to it.
fn random_quintic(rng: &mut Rng, field: QuadraticField, repeated: usize) -> Quintic {
    let mut element = |most: i64| Element::new(rng.i64(-most..=most), rng.i64(-most..=most) / 2);
    let (mut g, root) = ([Element::ZERO; 6], element(3));
    g[0] = Element::ONE;
    (1..=5 - repeated).for_each(|k| g[k] = element(3_i64.pow(k as u32)));
    for _ in 0..repeated {
        (1..6).rev().for_each(|k| g[k] = g[k] - field.mul(root, g[k - 1]));
    }
    g[5].u += rng.i64(0..2);
    Quintic(g[1..].try_into().unwrap())
}

fn samples(seed: u64, count: usize) -> Vec<(QuadraticField, Quintic)> {
    let mut rng = Rng::with_seed(seed);
    let sample = |i: usize| {
        let (t, n) = FIELDS[i % FIELDS.len()];
        let field = QuadraticField::new(t, n).unwrap();
        (field, random_quintic(&mut rng, field, i % 5))
    };
    (0..cases(count)).map(sample).collect()
}

/// A script that sets `k` and `g`, with the coefficients of g as polynomials in y.
fn assignments(field: QuadraticField, g: &Quintic) -> String {
    let terms = g.0.map(|a| format!("{}+({})*y", a.u, a.v)).join(",");
    format!("k={};g=Pol([1,{terms}]);", polynomial(field))
}

#[test]
fn the_membership_test_accepts_up_to_the_bound_and_nothing_a_millionth_above_it() {
    let samples = samples(2, 150);
    let mut script = String::from("tau(h) = norml2([z + polcoef(h, 4) / 5 | z <- polroots(h)]);\n");
    for (field, g) in &samples {
        let sum = "vecsum([tau(subst(g, y, w)) | w <- polroots(k)])";
        writeln!(script, "{}print(ceil(10^12 * {sum}))", assignments(*field, g)).unwrap();
    }
    let Some(lines) = gp_numbers(script) else {
        return;
    };
    assert_eq!(lines.len(), samples.len());
    let mut undecided = 0;
    for ((field, g), line) in samples.iter().zip(lines) {
        let (tau, centred) = (line[0] as f64 / 1e12, centred(*field, g));
        for (factor, is_inside) in
            [(1.5, true), (1.0, true), (1.0 - 1.001e-6, false), (0.99, false)]
        {
            let bound = tau * factor * (1.0 + 1e-12);
            let bounds = Bounds::with_martinet(*field, bound);
            let fast = membership::in_double_precision(&bounds, &centred);
            let slow = membership::in_fixed_point(*field, &bounds, &centred);
            assert_eq!([fast.unwrap_or(slow), slow], [is_inside; 2], "{field:?} {g:?} {factor}");
            undecided += usize::from(fast.is_none());
        }
    }
    assert!(undecided > 0, "repeated roots need more than double precision");
}

#[test]
fn the_discriminant_modulo_each_ideal_is_that_of_pari() {
    let samples = samples(3, 60);
    let all_ideals = |field| Ideal::all(field, &[]).step_by(7).collect::<Vec<_>>();
    let mut script = String::new();
    for (field, g) in &samples {
        let residues = format!("[subst(d,y,i[2])%i[1]|i<-{:?}]", all_ideals(*field));
        // The centred quintic has its roots five times as far apart.
        writeln!(script, "{}d=5^20*poldisc(g);print({residues})", assignments(*field, g)).unwrap();
    }
    let Some(lines) = gp_numbers(script) else {
        return;
    };
    assert_eq!(lines.len(), samples.len());
    for ((field, g), line) in samples.iter().zip(lines) {
        let residue = |ideal| {
            let ideal = Ideal::new(ideal, 0);
            let [b, c, d, e] = centred(*field, g).map(|x| ideal.residue(x));
            i64::from(Discriminant::new(&ideal, b, c).at(&ideal, d, e))
        };
        assert_eq!(all_ideals(*field).into_iter().map(residue).collect::<Vec<_>>(), line, "{g:?}");
    }
}

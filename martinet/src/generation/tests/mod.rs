//! The parts of generation one by one, and the whole against integers of real fields.

mod integers;

use std::collections::HashSet;

use super::ideal::{self, Prime};
use super::outline::VOLUME;
use super::plane::Point;
use super::structure::Place;
use super::volume::Shapes;
use super::{Estimate, Outline, Plan, trace};
use crate::{Element, QuadraticField, Unit};

fn small_fields() -> impl Iterator<Item = QuadraticField> {
    (-1..=1).flat_map(|t| (-40..40).filter_map(move |n| QuadraticField::new(t, n)))
}

/// δ is the least valuation of a term of h′(π), over all valuations of the coefficients of h.
#[test]
fn differents_are_those_of_eisenstein_polynomials() {
    for (p, ramification) in [2, 3, 5, 7].into_iter().flat_map(|p| [(p, 1), (p, 2)]) {
        let place = Place {
            p,
            ramification,
            norm: p.into(),
        };
        let valuation =
            |k: u32| (1..3).filter(|&i| k.is_multiple_of(p.pow(i))).count() as u32 * ramification;
        for e in 2..=5 {
            let different = |choice: u32| {
                let of_coefficient = |k| {
                    if k == e {
                        0
                    } else {
                        1 + choice / 7u32.pow(k - 1) % 7
                    }
                };
                (1..=e)
                    .map(|k| e * (valuation(k) + of_coefficient(k)) + k - 1)
                    .min()
                    .unwrap()
            };
            let found: HashSet<_> = (0..7u32.pow(e - 1)).map(different).collect();
            assert_eq!(found, place.differents(e).collect(), "{place:?}, e = {e}");
        }
    }
}

#[test]
fn nine_traces_reach_every_residue_modulo_five() {
    for field in small_fields() {
        let traces = trace::normalised(field);
        let reached: HashSet<_> = (traces.iter())
            .flat_map(|&a1| [a1, -a1, field.conjugate(a1), -field.conjugate(a1)])
            .map(|x| (x.u.rem_euclid(5), x.v.rem_euclid(5)))
            .collect();
        assert_eq!(reached.len(), 25, "{field:?}");
        assert_eq!((traces.len(), traces[0]), (9, Element::ZERO), "{field:?}");
    }
}

#[test]
fn one_of_two_conjugates_is_preferred() {
    for (v, period) in (0..50).flat_map(|v| (1..30).map(move |period| (v, period))) {
        let [first, second] = [v, -v].map(|v| trace::is_preferred(Element::new(0, v), period));
        assert_eq!((first || second, first && second), (true, v == 0));
    }
}

#[test]
fn primes_multiply_to_p_and_idempotents_separate_them() {
    for field in small_fields() {
        for p in [2, 3, 5, 7, 13] {
            let primes = Prime::above(field, p);
            let powers = primes
                .iter()
                .map(|prime| prime.powers[prime.place.ramification as usize]);
            let product = powers.fold(ideal::whole_ring(), |a, b| ideal::product(field, a, b));
            assert_eq!(
                product.basis(),
                [Element::new(p.into(), 0), Element::new(0, p.into())]
            );

            let mut others = Prime::above(field, 11)[0].powers[1];
            if let [_, conjugate] = &primes[..] {
                others = ideal::product(field, others, conjugate.powers[2]);
            }
            for level in 0..=2 {
                let one = primes[0].idempotent(field, level, others);
                assert_eq!(others.reduce(one), Element::ZERO);
                assert_eq!(
                    primes[0].powers[level].reduce(one - Element::ONE),
                    Element::ZERO
                );
            }
        }
    }
}

#[test]
fn base_fields_are_those_unramified_outside_the_primes() {
    let discriminants = |primes: &[u32]| -> Vec<_> {
        let field = |outline: &Outline| outline.field().unwrap().discriminant();
        Outline::all(primes).iter().map(field).collect()
    };
    assert_eq!(discriminants(&[2, 3]), [-3, -4, -8, 8, 12, -24, 24]);
    assert_eq!(discriminants(&[3, 5, 7]), [-3, 5, -7, -15, 21, -35, 105]);
    let ten = Outline::all(&[2, 3, 5, 7, 11, 13, 17, 19, 23, 2_147_483_647]);
    assert_eq!(ten.len(), 2047);
    assert!(
        ten.iter()
            .map(|o| o.estimate(1000))
            .sum::<Estimate>()
            .bytes()
            .is_finite()
    );
}

#[test]
fn outlines_agree_with_plans() {
    for real in [false, true] {
        let origin = Point {
            x: 0.0,
            y: 0.0,
            j_squared: if real { 1.0 } else { -1.0 },
        };
        let shape = Shapes::new(real).get(origin);
        let volume = shape.a2 * shape.a5 * shape.a3_a4;
        assert!(
            (volume / VOLUME[usize::from(real)] - 1.0).abs() < 0.05,
            "{real} {volume:e}"
        );
    }
    for outline in Outline::all(&[2, 5]) {
        let plan = Plan::new(outline.field().unwrap(), &[2, 5]);
        let targets = (0..plan.target_count()).map(|i| plan.target(i).estimate(1 << 33));
        let ratio =
            outline.estimate(1 << 33).work.polynomials / targets.sum::<Estimate>().work.polynomials;
        assert!((0.1..10.0).contains(&ratio), "{outline:?}: {ratio}");
    }
}

#[test]
fn every_task_size_lists_each_vector_once() {
    let plan = Plan::new(QuadraticField::new(0, -2).unwrap(), &[2]);
    for index in 0..plan.target_count() {
        let vectors = |task_size| {
            let layout = plan.target(index).layout(task_size);
            let mut units: Vec<Unit> = layout.drafts().filter_map(|d| Some(d.build()?.0)).collect();
            // The parts of a cut vector follow each other.
            units.dedup_by(|a, b| a.limits.n2.is_some() && a.vectors == b.vectors);
            let mut vectors: Vec<_> = units.into_iter().flat_map(|unit| unit.vectors).collect();
            vectors.sort();
            vectors
        };
        let whole = vectors(1 << 50);
        assert!(whole.is_sorted_by(|a, b| a < b));
        for task_size in [1000, 7777, 60_000, 1_000_000] {
            assert_eq!(vectors(task_size), whole);
        }
    }
}

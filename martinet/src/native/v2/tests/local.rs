//! Local square classes and exponents against PARI/GP, and labels against those.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use fastrand::Rng;

use crate::native::classes::Classes;
use crate::native::symmetry::traces;
use crate::native::tests::ideals;
use crate::native::v2::choices::{choices, for_a1, level, listed_a1};
use crate::native::v2::targets::{Prime, Role};
use crate::ramification::completion::{Completion, LocalClass};
use crate::ramification::discriminant::{by_terms, discriminant};
use crate::ramification::exponent::has_exponent;
use crate::ramification::prime::PrimeIdeal;
use crate::ramification::structure::{Factor, Structure};
use crate::testing::{all_ways, cases, gp_numbers, places, polynomial};
use crate::{Element, QuadraticField, Quintic, ideal};

fn first_prime(field: QuadraticField, p: u32) -> Prime {
    Prime::new(field, PrimeIdeal::above(field, p).swap_remove(0), Role::Ramified)
}

/// Sets K and P in PARI/GP.
fn opening(field: QuadraticField, prime: &PrimeIdeal) -> String {
    let (k, basis) = (polynomial(field), ideals(std::slice::from_ref(prime)));
    format!("K=nfinit(subst({k},x,y));b={basis}[1];P=idealfactor(K,idealadd(K,b[1],b[2]))[1,1];\n")
}

fn in_gp(x: Element) -> String {
    format!("Mod({}+({})*y,K.pol)", x.u, x.v)
}

/// The test places, and two with large primes.
fn all_places() -> Vec<(QuadraticField, u32)> {
    let gaussian = QuadraticField::new(0, 1).unwrap();
    places().into_iter().chain([(gaussian, 65519), (gaussian, 65521)]).collect()
}

/// A random element of about this valuation or more, which is right modulo a high power of p.
fn multiple(rng: &mut Rng, local: &Completion, valuation: u32) -> Element {
    let any = Element::new(rng.i64(..) >> 42, rng.i64(..) >> 42);
    (0..valuation).fold(any, |x, _| local.reduce(local.field.mul(x, local.prime.uniformiser)))
}

/// A quintic with clusters of roots like those of a structure. Mostly they are Eisenstein, with
/// about its differents. The others come from elements of higher valuation, or are reducible.
fn near(rng: &mut Rng, local: &Completion, structure: &Structure) -> Quintic {
    let times = |g: &[Element], h: &[Element]| {
        let mut product = vec![Element::ZERO; g.len() + h.len() - 1];
        for (i, j) in (0..g.len()).flat_map(|i| (0..h.len()).map(move |j| (i, j))) {
            product[i + j] = local.reduce(product[i + j] + local.field.mul(g[i], h[j]));
        }
        product
    };
    let mut g = vec![Element::ONE];
    for &factor @ Factor { f, .. } in structure {
        let base: Vec<_> =
            [Element::ONE].into_iter().chain((0..f).map(|_| multiple(rng, local, 0))).collect();
        let (mut h, depth) = (vec![Element::ONE], [0, 0, 0, 1, 1, 2, 5][rng.usize(..7)]);
        for nu in local.place.least_valuations(factor) {
            h = times(&h, &base);
            for coefficient in h.iter_mut().rev().take(f as usize) {
                let valuation = nu + rng.u32(..=depth);
                *coefficient = *coefficient + multiple(rng, local, valuation);
            }
        }
        g = times(&g, &h);
    }
    let rest = (g.len()..6).map(|_| multiple(rng, local, 0));
    g = times(&g, &[Element::ONE].into_iter().chain(rest).collect::<Vec<_>>());
    Quintic(std::array::from_fn(|k| g[k + 1]))
}

/// The exponent and the class of Δ. `None` if Δ is zero.
fn exponent_and_class(local: &Completion, g: &Quintic) -> Option<(u32, LocalClass)> {
    let discriminant = Some(discriminant(local.field, g)).filter(|x| *x != [0, 0])?;
    let (valuation, class) = local.split_large(discriminant);
    let exponent = (0..=valuation.min(19)).rfind(|&d| has_exponent(local, g, valuation, d));
    Some((exponent.expect("an exponent"), class))
}

#[test]
fn local_square_classes_and_conductors_are_those_of_pari() {
    let (mut rng, mut script, mut expected) = (Rng::with_seed(1), String::new(), Vec::new());
    for (field, p) in all_places() {
        let Prime { ideal, completion: local, .. } = first_prime(field, p);
        script += &opening(field, &ideal);
        for _ in 0..cases(40) {
            let depth = if p < 10 { 4 } else { 1 };
            let [x, y] = [(); 2].map(|()| rng.u32(..depth)).map(|k| multiple(&mut rng, &local, k));
            let [(valuation, class), (_, other), (_, of_product)] =
                [x, y, field.mul(x, y)].map(|z| local.split_large([z.u.into(), z.v.into()]));
            assert_eq!(of_product, class ^ other);
            assert_eq!(local.split(x), (valuation < local.precision).then_some((valuation, class)));
            let conductor =
                format!("if(#nfroots(K,x^2-a),0,idealval(K,rnfdisc(K,[x^2-a,[{p}]])[1],P))");
            let x = in_gp(x);
            writeln!(script, "a={x};print([nfeltval(K,a,P),nfislocalpower(K,P,a,2),{conductor}])")
                .unwrap();
            expected.push([valuation, (class == 0).into(), local.conductor(class)].map(i64::from));
        }
    }
    if let Some(lines) = gp_numbers(script) {
        assert_eq!(lines, expected);
    }
}

#[test]
fn exact_exponents_and_discriminants_are_those_of_pari() {
    let (mut rng, mut script, mut quintics) = (Rng::with_seed(2), String::new(), Vec::new());
    for (field, p) in all_places() {
        let Prime { ideal, completion: local, ways, .. } = first_prime(field, p);
        script += &opening(field, &ideal);
        for structure in ways.values().flat_map(|(structures, _)| structures) {
            for _ in 0..cases(1) {
                let g = near(&mut rng, &local, structure);
                let terms: Vec<_> = g.0.into_iter().map(in_gp).collect();
                // It is reducible so seldom that PARI/GP may take it for irreducible.
                let exponent = format!("idealval(K,rnfdisc(K,[g,[{p}]])[1],P)");
                let checksum = "Vecrev(lift(poldisc(g)),2)%1000003";
                writeln!(script, "g=Pol([1,{}]);print([{exponent}],{checksum})", terms.join(","))
                    .unwrap();
                quintics.push((local.clone(), g));
            }
        }
    }
    let Some(lines) = gp_numbers(script) else {
        return;
    };
    assert_eq!(lines.len(), quintics.len());
    let mut greatest_index = 0;
    for ((local, g), line) in quintics.iter().zip(lines) {
        let own = discriminant(local.field, g);
        assert_eq!(own.each_ref().map(|c| i64::from(c.mod_u(1_000_003))), line[1..]);
        let valuation = local.split_large(own).0;
        for d in 0..20 {
            assert_eq!(
                has_exponent(local, g, valuation, d),
                i64::from(d) == line[0],
                "{local:?} {g:?}"
            );
        }
        greatest_index = greatest_index.max((i64::from(valuation) - line[0]) / 2);
        let small = Quintic(g.0.map(|a| Element::new(a.u % 5, a.v % 5)));
        assert_eq!(discriminant(local.field, &small), by_terms(local.field, &small));
    }
    assert!(greatest_index > 10);
}

/// The label of the class of g, which is empty if there is none.
fn label((classes, labels): &(Classes, Vec<u16>), g: &Quintic) -> u16 {
    let class = [0, 1, 2, 3].map(|k| ideal::index(classes.moduli[k], g.0[k + 1]) as u16);
    classes.list.binary_search(&class).map_or(0, |i| labels[i])
}

/// The quintic with its roots moved so that its a1 is congruent to this, if they can be. It is then
/// given that a1.
fn with_a1(local: &Completion, g: Quintic, a1: Element) -> Option<Quintic> {
    let period = i64::from(local.place.p).pow((1_u32 << 25).ilog(local.place.p));
    let fifth = |x: i64| (0..5).map(|k| x + k * period).find(|x| x % 5 == 0).map(|x| x / 5);
    let Element { u, v } = g.0[0] - a1;
    let (shift, mut a) = (Element::new(fifth(u)?, fifth(v)?), g.0);
    for last in (0..5).rev() {
        a[0] = a[0] - shift;
        (1..=last).for_each(|k| a[k] = local.reduce(a[k] - local.field.mul(shift, a[k - 1])));
    }
    a[0] = a1;
    Some(Quintic(a))
}

#[test]
fn every_label_holds_the_square_class_of_each_quintic_with_its_exponent() {
    let (mut rng, mut seen, mut decided, mut count) = (Rng::with_seed(3), BTreeSet::new(), 0, 0);
    for (index, (field, p)) in places().into_iter().enumerate() {
        let (prime, traces, mut lists) = (first_prime(field, p), traces(field), HashMap::new());
        let local = &prime.completion;
        for (&near_exponent, (structures, _)) in &prime.ways {
            let mut tried = 0;
            while tried < cases(25) {
                let structure = &structures[rng.usize(..structures.len())];
                let g = near(&mut rng, local, structure);
                let a1 = traces[if p == 5 { tried % 2 } else { index % traces.len() }];
                let a1 = if p == 5 && near_exponent > 3 { Element::ZERO } else { a1 };
                let Some(g) = with_a1(local, g, a1) else {
                    continue;
                };
                tried += 1;
                let Some((exponent, class)) = exponent_and_class(local, &g) else {
                    continue;
                };
                let all = lists.entry((exponent, a1)).or_insert_with(|| {
                    let most = cases(5000).min(300_000) as f64;
                    let level = level(&prime, exponent, most);
                    let listed = choices(&prime, exponent, listed_a1(&prime, a1), level, true);
                    Vec::from_iter(listed.iter().map(|choice| for_a1(choice, &prime, a1)))
                });
                let holds = |label: u16| label >> class & 1 == 1;
                assert!(holds(prime.ways[&exponent].1), "{local:?} {exponent} {g:?}");
                assert!(!all.is_empty(), "{local:?} {exponent} {g:?}");
                for choice in &*all {
                    assert!(holds(label(choice, &g)), "{local:?} {:?} {g:?}", choice.0.levels);
                }
                // Any other class would be caught here.
                decided += usize::from(all.iter().any(|it| label(it, &g).count_ones() == 1));
                count += 1;
                seen.insert((index, exponent));
            }
        }
    }
    eprintln!("the label is one class for {decided} of {count} quintics");
    assert_eq!(seen, all_ways());
    assert!(4 * decided > count);
}

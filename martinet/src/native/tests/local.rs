//! Every list of classes that a slice may take, on random integers of extensions that ramify in
//! each possible way.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::{ideals, quintic};
use crate::native::plan::local::{self, LocalCongruence};
use crate::native::symmetry::traces;
use crate::ramification::prime::PrimeIdeal;
use crate::testing::{
    INTEGERS_GP, SPLITTING_TYPES, cases, gp_numbers, is_wild, places, polynomial,
};
use crate::{Element, QuadraticField, Quintic, ideal};

fn holds(LocalCongruence { classes, .. }: &LocalCongruence, g: &Quintic) -> bool {
    let class = [0, 1, 2, 3].map(|k| ideal::index(classes.moduli[k], g.0[k + 1]) as u16);
    classes.list.binary_search(&class).is_ok()
}

/// The quintic modulo `period`, with its roots moved so that it has this a1, if they can be.
fn with_a1_modulo(field: QuadraticField, g: Quintic, a1: Element, period: i64) -> Option<Quintic> {
    let fifth = |x: i64| {
        (0..5)
            .map(|k| x + k * period)
            .find(|x| x % 5 == 0)
            .map(|x| x / 5)
    };
    let Element { u, v } = g.0[0] - a1;
    let (shift, mut a) = (Element::new(fifth(u)?, fifth(v)?), g.0);
    for last in (0..5).rev() {
        a[0] = a[0] - shift;
        for k in 1..=last {
            let Element { u, v } = a[k] - field.mul(shift, a[k - 1]);
            a[k] = Element::new(u % period, v % period);
        }
    }
    a[0] = a1;
    Some(Quintic(a))
}

#[test]
fn every_choice_of_congruences_holds_the_integers_of_ramified_extensions() {
    let places = places();
    let mut script = format!("{INTEGERS_GP}\nsetrand(5);\n");
    // A power of p that lies in every power of the prime that can be a modulus.
    let period = |prime: &PrimeIdeal| prime.powers.last().unwrap().basis()[0].u;
    for (index, &(field, p)) in places.iter().enumerate() {
        let above = PrimeIdeal::above(field, p);
        let arguments = format!(
            "{},{p},{},{}",
            polynomial(field),
            ideals(&above[..1]),
            5 * period(&above[0])
        );
        for splitting in SPLITTING_TYPES {
            let count = cases(if is_wild(splitting, p) { 20 } else { 2 });
            writeln!(
                script,
                "for(i=1,{count},ramified([{index}],{arguments},{splitting}))"
            )
            .unwrap();
        }
    }
    let Some(lines) = gp_numbers(script) else {
        return;
    };

    let (mut choices, mut seen, mut caught) = (HashMap::new(), HashSet::new(), 0);
    for line in &lines {
        let ((field, p), exponent, g) = (
            places[line[0] as usize],
            line[2] as u32,
            quintic(&line[3..]),
        );
        let (prime, traces) = (&PrimeIdeal::above(field, p)[0], traces(field));
        // Modulo a prime that is not above 5, moving the roots gives any a1.
        let wanted = if p == 5 {
            &traces[..]
        } else {
            &traces[exponent as usize % traces.len()..][..1]
        };
        let Some(g) = &wanted
            .iter()
            .find_map(|&a1| with_a1_modulo(field, g, a1, period(prime)))
        else {
            continue;
        };
        let all: &Vec<LocalCongruence> =
            choices
                .entry((line[0], exponent, g.0[0]))
                .or_insert_with(|| {
                    let structures = &prime.place.structures()[&exponent];
                    let level = local::level(prime, structures, cases(10_000).min(300_000) as f64);
                    local::choices(field, prime, structures, g.0[0], level)
                });
        assert!(
            !all.is_empty() && all.iter().all(|choice| holds(choice, g)),
            "{field:?} {prime:?} {exponent} {g:?}"
        );
        seen.insert((line[0], exponent));
        let mut altered = *g;
        altered.0[4].u += 1;
        caught += usize::from(!all.iter().all(|choice| holds(choice, &altered)));
    }
    let count = |&(field, p): &(_, u32)| PrimeIdeal::above(field, p)[0].place.structures().len();
    let possible: usize = places.iter().map(count).sum();
    eprintln!(
        "{} of {possible} pairs of a prime and an exponent; {caught} of {} altered quintics failed",
        seen.len(),
        lines.len()
    );
    assert!(10 * seen.len() >= 8 * possible && 2 * caught > lines.len());
}

//! Every list of classes that a slice may take, on random integers of extensions that ramify in
//! each possible way.

use std::collections::{BTreeSet, HashMap};

use super::{ideals, quintic};
use crate::native::choices::{Choice, List};
use crate::native::plan::local;
use crate::native::symmetry::traces;
use crate::ramification::prime::PrimeIdeal;
use crate::testing::{INTEGERS_GP, all_ways, cases, gp_numbers, places, ramified_integers};
use crate::{Element, QuadraticField, Quintic, ideal};

fn holds(Choice { classes, .. }: &Choice, g: &Quintic) -> bool {
    let class = [0, 1, 2, 3].map(|k| ideal::index(classes.moduli[k], g.0[k + 1]) as u16);
    classes.list.binary_search(&class).is_ok()
}

/// The quintic modulo `period`, with its roots moved so that it has this a1, if they can be.
fn with_a1_modulo(field: QuadraticField, g: Quintic, a1: Element, period: i64) -> Option<Quintic> {
    let fifth = |x: i64| (0..5).map(|k| x + k * period).find(|x| x % 5 == 0).map(|x| x / 5);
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
        let arguments = format!("{},{}", ideals(&above[..1]), 5 * period(&above[0]));
        script += &ramified_integers(index, &arguments, 20);
    }
    let Some(lines) = gp_numbers(script) else {
        return;
    };

    let (mut choices, mut seen, mut caught) = (HashMap::new(), BTreeSet::new(), 0);
    for line in &lines {
        let ((field, p), exponent, g) =
            (places[line[0] as usize], line[2] as u32, quintic(&line[3..]));
        let (prime, traces) = (&PrimeIdeal::above(field, p)[0], traces(field));
        // Modulo a prime that is not above 5, moving the roots gives any a1.
        let wanted =
            if p == 5 { &traces[..] } else { &traces[exponent as usize % traces.len()..][..1] };
        // Above 5 it may give none of the plan's. Any other serves for a way that has not been met.
        let way = (line[0] as usize, exponent);
        let own = (!seen.contains(&way)).then(|| Element::new(g.0[0].u % 5, g.0[0].v % 5));
        let mut values = wanted.iter().copied().chain(own);
        let Some(g) = &values.find_map(|a1| with_a1_modulo(field, g, a1, period(prime))) else {
            continue;
        };
        let all: &Vec<Choice> = choices.entry((line[0], exponent, g.0[0])).or_insert_with(|| {
            let structures = &prime.place.structures()[&exponent];
            let level = local::level(prime, structures, cases(10_000).min(300_000) as f64);
            List::unlabelled(field, prime, structures, g.0[0], level).choices(prime, false)
        });
        assert!(
            !all.is_empty() && all.iter().all(|choice| holds(choice, g)),
            "{field:?} {prime:?} {exponent} {g:?}"
        );
        seen.insert(way);
        let mut altered = *g;
        altered.0[4].u += 1;
        caught += usize::from(!all.iter().all(|choice| holds(choice, &altered)));
    }
    eprintln!("{caught} of {} altered quintics failed", lines.len());
    assert_eq!(seen, all_ways());
    assert!(2 * caught > lines.len());
}

//! For each of many fields, PARI/GP finds the short integers, and a part of the plan must hold
//! each.

use std::collections::HashSet;
use std::fmt::Write;

use rug::Integer;
use rug::ops::Pow;

use super::{ideals, quintic};
use crate::native::bounds::martinet_bound;
use crate::native::centring::shifted;
use crate::native::plan::parts::parts;
use crate::native::plan::slices::Slicer;
use crate::native::plan::targets::Plan;
use crate::native::region::Region;
use crate::native::slice::Slice;
use crate::native::stored::StoredSlice;
use crate::native::symmetry::{Symmetry, traces};
use crate::native::unit::Unit;
use crate::ramification::prime::PrimeIdeal;
use crate::testing::{
    DecicField, INTEGERS_GP, SPLITTING_TYPES, cases, gp, gp_numbers, is_wild, known_fields, places,
    polynomial,
};
use crate::{Element, Quintic};

/// An integer of a field that lies within Martinet's bound.
struct Short {
    exponents: Vec<u32>,
    quintic: Quintic,
}

fn above(field: &DecicField) -> Vec<PrimeIdeal> {
    (field.primes.iter())
        .flat_map(|&p| PrimeIdeal::above(field.base, p))
        .collect()
}

fn norm(field: &DecicField, exponents: &[u32]) -> Integer {
    let power = |(prime, &d): (&PrimeIdeal, &u32)| Integer::from(prime.place.norm).pow(d);
    above(field).iter().zip(exponents).map(power).product()
}

/// For each field, those of a reduced basis. There is at least one.
fn short_integers(fields: &[DecicField]) -> Option<Vec<Vec<Short>>> {
    let mut script = format!("{INTEGERS_GP}\nsetrand(6);\n");
    for (number, field) in fields.iter().enumerate() {
        let (k, ideals) = (polynomial(field.base), ideals(&above(field)));
        writeln!(
            script,
            "known([{number}],{k},{},{:?},{ideals},1)",
            field.decic, field.primes
        )
        .unwrap();
    }
    let mut all: Vec<Vec<Short>> = fields.iter().map(|_| Vec::new()).collect();
    for line in gp_numbers(script)?.into_iter().filter(|line| line[1] == 1) {
        let field = &fields[line[0] as usize];
        let (exponents, rest) = line[2..].split_at(line.len() - 13);
        let exponents: Vec<_> = exponents.iter().map(|&d| d as u32).collect();
        let bound = martinet_bound(
            field.base.discriminant() as f64,
            norm(field, &exponents).to_f64(),
        );
        if (rest[10] as f64) < 1000.0 * bound {
            all[line[0] as usize].push(Short {
                exponents,
                quintic: quintic(rest),
            });
        }
    }
    assert!(all.iter().all(|integers| !integers.is_empty()));
    Some(all)
}

/// The images of an integer under the symmetries that have one of the plan's values of a1.
fn images(field: &DecicField, short: &Short) -> Vec<Short> {
    let (base, above) = (field.base, above(field));
    let image = |symmetry: Symmetry| {
        let g = Quintic(std::array::from_fn(|k| {
            symmetry.image(base, k + 1, short.quintic.0[k])
        }));
        let mut differences = traces(base).into_iter().map(|a1| g.0[0] - a1);
        let Element { u, v } = differences.find(|x| x.u % 5 == 0 && x.v % 5 == 0)?;
        let w = Element::new(0, 1);
        let conjugates =
            symmetry.image(base, 1, w) != base.mul(symmetry.image(base, 1, Element::ONE), w);
        let mut exponents = short.exponents.clone();
        for i in
            (1..above.len()).filter(|&i| conjugates && above[i - 1].place.p == above[i].place.p)
        {
            exponents.swap(i - 1, i);
        }
        Some(Short {
            exponents,
            quintic: shifted(base, &g, Element::new(u / 5, v / 5)),
        })
    };
    Symmetry::all(base).into_iter().filter_map(image).collect()
}

/// The slices of the field's own target and of its conjugate, cut into parts, in the plan that
/// wants no larger discriminant.
fn unit(field: &DecicField, integers: &[Short]) -> Unit {
    let base_part = Integer::from(field.base.discriminant().abs()).pow(5);
    let largest = norm(field, &integers[0].exponents) * base_part;
    let plan = Plan::new(field.base, &field.primes, Some(&largest)).unwrap();
    let images: Vec<_> = integers
        .iter()
        .flat_map(|short| images(field, short))
        .collect();
    let wanted: HashSet<_> = images
        .iter()
        .map(|short| (&short.exponents, short.quintic.0[0]))
        .collect();
    let (mut slicer, mut slices) = (Slicer::new(&plan, 0.25), Vec::new());
    for (exponents, a1) in wanted {
        assert!(
            plan.targets().any(|target| target == *exponents),
            "{field:?}"
        );
        let characters = slicer.characters(exponents);
        assert!(
            !characters.is_empty(),
            "the target of {field:?} is called void"
        );
        let (stored, size) = slicer
            .slice(exponents, a1, &characters)
            .expect("a slice that is not empty");
        let slice = Slice::new(field.base, &field.primes, &stored);
        let parts = parts(slice, size, size.seconds / 40.0).collect();
        slices.push(StoredSlice { parts, ..stored });
    }
    let unit = Unit {
        field: field.base,
        primes: field.primes.clone(),
        slices,
    };
    assert_eq!(Unit::parse(&unit.to_string()).unwrap(), unit);
    unit
}

fn holds(unit: Unit, field: &DecicField, integers: &[Short]) -> bool {
    let region = Region::new(unit);
    let is_held = |short| {
        images(field, short)
            .iter()
            .any(|image| region.has_witness(&image.quintic))
    };
    integers.iter().all(is_held)
}

/// Returns the ways of ramifying that were met.
fn assert_held(fields: &[DecicField]) -> Option<HashSet<(u64, u32, u32)>> {
    let (mut ways, mut caught) = (HashSet::new(), 0);
    for (field, integers) in fields.iter().zip(short_integers(fields)?) {
        let mut unit = unit(field, &integers);
        assert!(holds(unit.clone(), field, &integers), "{field:?}");
        let way = |(prime, &d): (&PrimeIdeal, _)| (prime.place.norm, prime.place.ramification, d);
        ways.extend(above(field).iter().zip(&integers[0].exponents).map(way));

        // A wrong character at one ideal must show, unless Δ happens to vanish there.
        for slice in &mut unit.slices {
            slice.characters.iter_mut().for_each(|bits| *bits ^= 1 << 4);
        }
        caught += usize::from(!holds(unit, field, &integers));
    }
    eprintln!(
        "{} fields are held, and a wrong character loses {caught}",
        fields.len()
    );
    assert!(4 * caught > 3 * fields.len());
    Some(ways)
}

#[test]
fn a_part_holds_each_short_integer_of_the_known_fields() {
    let Some(mut fields) = known_fields() else {
        return;
    };
    fastrand::Rng::with_seed(6).shuffle(&mut fields);
    fields.truncate(cases(40));
    assert_held(&fields);
}

#[test]
fn a_part_holds_each_short_integer_of_fields_that_ramify_in_many_ways() {
    let places = places();
    let mut script = format!("{}\nsetrand(7);\n", include_str!("smooth.gp"));
    for (index, &(field, p)) in places.iter().enumerate() {
        for splitting in SPLITTING_TYPES {
            let count = cases(if is_wild(splitting, p) { 2 } else { 1 });
            writeln!(
                script,
                "for(i=1,{count},smooth([{index}],{},{p},{splitting}))",
                polynomial(field)
            )
            .unwrap();
        }
    }
    let Some(lines) = gp(script) else { return };
    let field = |lines: &[Vec<Integer>]| DecicField {
        base: places[lines[0][0].to_usize().unwrap()].0,
        primes: lines[0][1..].iter().map(|p| p.to_u32().unwrap()).collect(),
        decic: format!("Pol({:?})", lines[1]),
    };
    let Some(ways) = assert_held(&lines.chunks(2).map(field).collect::<Vec<_>>()) else {
        return;
    };
    let ways_at = |&(field, p): &(_, u32)| {
        let place = PrimeIdeal::above(field, p)[0].place;
        place
            .structures()
            .into_keys()
            .map(move |d| (place.norm, place.ramification, d))
    };
    let (met, missed): (Vec<_>, Vec<_>) = places
        .iter()
        .flat_map(ways_at)
        .partition(|way| ways.contains(way));
    eprintln!(
        "{} pairs of a prime and an exponent were met, and these not: {missed:?}",
        met.len()
    );
    assert!(met.len() > missed.len());
}

#[test]
fn targets_are_void_as_the_class_group_says() {
    // In each, the primes above 2 and 5 have these ideal classes in a group of order 2.
    for (n, is_principal) in [
        (-10, [false, false]),
        (10, [false, false]),
        (5, [false, true]),
    ] {
        let plan = Plan::new(crate::QuadraticField::new(0, n).unwrap(), &[2, 5], None).unwrap();
        let mut slicer = Slicer::new(&plan, 0.25);
        for target in plan.targets() {
            let class: u32 = (0..2)
                .filter(|&i| !is_principal[i])
                .map(|i| target[i])
                .sum();
            // The exponent 14 above 5 also fixes the class of δ there, which may leave none.
            if class % 2 == 1 || target[1] != 14 {
                assert_eq!(
                    slicer.characters(&target).is_empty(),
                    class % 2 == 1,
                    "{n} {target:?}"
                );
            }
        }
    }
}

//! The reference against the definition of the search, written in PARI/GP.

use std::fs;
use std::process::Command;

use fastrand::Rng;
use martinet::getdecics::{Limits, Region, Report, Scale, StepRange, Unit};
use martinet::{Element, Modulus, QuadraticField, Quintic};
use rug::Integer;
use rug::ops::Pow;

use super::random::{self, Size};
use super::{instruction_sets, results, write};
use crate::common::{effort, test_wu};

/// What `search.gp` prints for each unit.
fn by_pari(units: &[Unit]) -> Vec<String> {
    let mut script = include_str!("search.gp").to_owned();
    for unit in units {
        let [along, across] = unit.modulus.basis();
        let vectors: Vec<_> =
            unit.vectors.iter().map(|vector| vector.map(|z| [z.u, z.v])).collect();
        let pair = |range: Option<StepRange>| {
            range.map_or("[-oo, oo]".into(), |(low, high)| format!("[{low}, {high}]"))
        };
        let Limits { n2, n1, k2, k1 } = unit.limits;
        script += &format!(
            "search({}, {}, {:?}, {:?}, {}, {}/{}, {vectors:?}, [{}]);\n",
            unit.field.t(),
            unit.field.n(),
            unit.primes,
            [along.u, across.u, across.v],
            unit.discriminant_norm,
            unit.scale.numerator,
            unit.scale.denominator,
            [n2, n1, k2, k1].map(pair).join(", "),
        );
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, script).unwrap();
    let mut gp = Command::new("gp");
    let output = gp
        .args(["-q", "-f", "-s", "200M"])
        .stdin(file.reopen().unwrap())
        .output()
        .expect("gp, from pari-gp");
    assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed: Vec<_> = String::from_utf8(output.stdout)
        .unwrap()
        .split_inclusive("]\n")
        .map(String::from)
        .collect();
    assert_eq!(printed.len(), units.len());
    printed
}

/// A result as `search.gp` prints it.
fn in_brief(result: &str) -> String {
    let Report { decics, counts: c, .. } = Report::parse(result).unwrap();
    let lines: String = decics.iter().map(|decic| format!("{decic}\n")).collect();
    format!("{lines}{:?}\n", [c.inspected, c.square_discriminant, c.irreducible, c.unramified])
}

fn check(flags: &[String], units: &[Unit]) {
    let folder = tempfile::tempdir().unwrap();
    let (paths, expected) = (write(folder.path(), "unit", units), by_pari(units));
    let empty = expected.iter().filter(|brief| brief.starts_with("[0,")).count();
    assert!(3 * empty < 2 * units.len(), "the units are too empty to prove anything");
    for flags in flags {
        for ((unit, result), expected) in units.iter().zip(results(flags, &paths)).zip(&expected) {
            assert_eq!(&in_brief(&result), expected, "{flags}:\n{unit}");
        }
    }
}

#[test]
fn the_reference_agrees_with_pari() {
    let (mut random, size) = (Rng::with_seed(3), Size { bound: 4096.0, tuple: 40.0, cost: 1.2e4 });
    let units: Vec<_> = (0..16 * effort()).map(|_| random::unit(&mut random, size)).collect();
    check(&["--backend reference".into()], &units);
}

#[test]
#[ignore = "slow"]
fn pari_confirms_the_results_of_the_self_test() {
    let read = |name: &str, extension| {
        fs::read_to_string(test_wu(name).with_extension(extension)).unwrap()
    };
    let names = ["imaginary", "real", "split"];
    let units = names.map(|name| Unit::parse(&read(name, "dat")).unwrap().0);
    assert_eq!(by_pari(&units), names.map(|name| in_brief(&read(name, "out"))));
}

/// With C = 10k², the roots of x⁵ − k⁵ meet the bound on a5 exactly, and Pohst's equation has a
/// double root.
#[test]
fn a_bound_that_is_met_exactly_counts_as_met() {
    let mut units = Vec::new();
    for (t, n, p, k) in
        [(0, 1, 2, 2), (1, 1, 3, 3), (1, -1, 5, 2), (0, -2, 2, 2), (0, 2, 2, 6), (1, -1, 5, 18)]
    {
        let field = QuadraticField::new(t, n).unwrap();
        let tie = [0, 0, 0, 0, -k * k * k * k * k].map(|u| Element::new(u, 0));
        let step = k * k;
        let exact =
            Integer::from(5 * k * k).pow(8) * 25_u32 / Integer::from(field.discriminant()).pow(4);
        for short_by in [0, 1] {
            let unit = Unit {
                field,
                primes: vec![p],
                modulus: Modulus::new(step, 0, step).unwrap(),
                // Short by more than the rounding up of the bounds.
                discriminant_norm: exact.clone()
                    - (exact.clone() / 1_000_000_000_u32 + 1) * short_by,
                vectors: vec![tie],
                scale: Scale::ONE,
                limits: Limits {
                    n2: Some((0, 0)),
                    n1: Some((0, 0)),
                    k2: Some((0, 0)),
                    k1: Some((0, 0)),
                },
            };
            assert_eq!(
                Region::new(unit.clone()).unwrap().contains(0, &Quintic(tie)),
                short_by == 0,
                "{unit}"
            );
            units.extend((k < 6).then_some(unit));
        }
    }
    let others = ["--backend reference", "--backend opencl"].map(String::from);
    check(&instruction_sets().chain(others).collect::<Vec<_>>(), &units);
}

//! Back ends must never differ, counters included.
//!
//! With `GETDECICS_KEEP_UNITS=FOLDER` the units stay there, to be tried on a real card.

use std::path::PathBuf;

use fastrand::Rng;
use martinet::getdecics::{Limits, RangeError, Region, Report, Scale, Unit, Vector};
use martinet::{Element, Modulus, QuadraticField};
use rug::Integer;
use rug::ops::Pow;

use super::random::{self, Size};
use super::{instruction_sets, results, write};
use crate::common::{effort, without_time};

/// Asserts that each of `others` gives what `standard` gives, on random units.
fn compare(name: &str, count: usize, size: Size, standard: &str, others: &[String]) {
    let mut random = Rng::with_seed(size.cost as u64);
    let units: Vec<_> = (0..count * effort()).map(|_| random::unit(&mut random, size)).collect();
    compare_units(name, &units, standard, others);
}

fn compare_units(name: &str, units: &[Unit], standard: &str, others: &[String]) {
    let temporary = tempfile::tempdir().unwrap();
    let folder =
        std::env::var_os("GETDECICS_KEEP_UNITS").map_or(temporary.path().into(), PathBuf::from);
    let paths = write(&folder, name, units);

    let expected = results(standard, &paths);
    let counts = expected.iter().map(|result| Report::parse(result).unwrap().counts);
    let (inspected, passed) =
        counts.fold((0, 0), |sum, c| (sum.0 + c.inspected, sum.1 + c.square_discriminant));
    println!("{} units, {inspected} polynomials, {passed} pass the first test", units.len());
    assert!(
        inspected > 100 * units.len() as u64 && passed > 0,
        "the units are too empty to prove anything"
    );
    for flags in others {
        for ((unit, result), expected) in units.iter().zip(results(flags, &paths)).zip(&expected) {
            assert_eq!(without_time(&result), without_time(expected), "{flags}:\n{unit}");
        }
    }
}

fn cards() -> Vec<String> {
    let cuda = cfg!(feature = "cuda").then_some("--backend cuda");
    ["--backend opencl"].into_iter().chain(cuda).map(String::from).collect()
}

#[test]
fn fast_paths_agree_with_the_reference() {
    let size = Size { bound: 4096.0, tuple: 300.0, cost: 1e5 };
    let mut others: Vec<_> = instruction_sets().chain(cards()).collect();
    others.push("--backend cpu --no-sieve --batch-cost 1".into());
    compare("small", 100, size, "--backend reference", &others);
}

/// Rows of many words, and tuples of several windows, are beyond the reference in a quick test.
#[test]
fn cards_agree_with_the_cpu_on_large_tuples() {
    let size = Size { bound: 4096.0, tuple: 3e5, cost: 2e7 };
    compare("large", 8, size, "--backend cpu", &cards());
}

/// The last unit of a sequence that is in range, and why the next is not.
fn last_in_range(unit: impl Fn(i64) -> Unit) -> (Unit, RangeError) {
    let (mut accepted, mut refused) = (0, 1 << 26);
    while refused - accepted > 1 {
        let middle = (accepted + refused) / 2;
        match Region::new(unit(middle)) {
            Ok(_) => accepted = middle,
            Err(_) => refused = middle,
        }
    }
    (unit(accepted), Region::new(unit(refused)).err().unwrap())
}

/// The quintic with its a1 dropped, at x + `shift`.
fn translated([_, a2, a3, a4, a5]: Vector, shift: i64) -> Vector {
    let mut a = [Element::ONE, Element::ZERO, a2, a3, a4, a5];
    for last in (1..6).rev() {
        for k in 1..=last {
            a[k] = a[k] + a[k - 1] * shift;
        }
    }
    [a[1], a[2], a[3], a[4], a[5]]
}

#[test]
fn back_ends_agree_at_the_very_edge_of_each_range() {
    let (mut random, mut units, mut reasons) = (Rng::with_seed(5), Vec::new(), Vec::new());
    for (t, n, p) in [(0, 1, 2), (1, 1, 3), (-1, -1, 5), (0, -2, 2)] {
        let field = QuadraticField::new(t, n).unwrap();
        let mut vectors: Vec<_> =
            (0..400).map(|_| random::vector(&mut random, field, 4000.0)).collect();
        vectors.truncate(100 * effort());
        // With a1 = 0, C is twice the radical.
        let unit = |radical: i64, step: i64, shift: i64| Unit {
            field,
            primes: vec![p],
            modulus: Modulus::new(step, 0, step).unwrap(),
            discriminant_norm: Integer::from(radical).pow(8) * 25_u32
                / Integer::from(field.discriminant()).pow(4),
            vectors: vectors.iter().map(|&vector| translated(vector, shift.min(100))).collect(),
            scale: Scale::ONE,
            limits: Limits::default(),
        };
        for (edge, reason) in [
            last_in_range(|k| unit(2000 + k, 1 << 21, 0)),
            last_in_range(|k| unit(2040, (1 << 21) + k, 0)),
            last_in_range(|k| unit(1700, 1 << 21, k)),
        ] {
            units.push(edge);
            reasons.push(reason);
        }
    }
    let vector = 1;
    for reason in
        [RangeError::Bound { vector }, RangeError::LargeModulus, RangeError::PowerSums { vector }]
    {
        assert!(reasons.contains(&reason), "{reasons:?}");
    }
    let others: Vec<_> = instruction_sets().chain(cards()).collect();
    compare_units("edge", &units, "--backend reference", &others);
}

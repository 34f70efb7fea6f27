//! Back ends must never differ, counters included.
//!
//! With `GETDECICS_KEEP_UNITS=FOLDER` the units stay there, to be tried on a real card.

use std::path::PathBuf;

use fastrand::Rng;
use martinet::Report;

use super::random::{self, Size};
use super::{instruction_sets, results, write};
use crate::common::{effort, without_time};

/// Asserts that each of `others` gives what `standard` gives, on random units.
fn compare(name: &str, count: usize, size: Size, standard: &str, others: &[String]) {
    let mut random = Rng::with_seed(size.cost as u64);
    let units: Vec<_> = (0..count * effort())
        .map(|_| random::unit(&mut random, size))
        .collect();
    let temporary = tempfile::tempdir().unwrap();
    let folder =
        std::env::var_os("GETDECICS_KEEP_UNITS").map_or(temporary.path().into(), PathBuf::from);
    let paths = write(&folder, name, &units);

    let expected = results(standard, &paths);
    let counts = expected
        .iter()
        .map(|result| Report::parse(result).unwrap().counts);
    let (inspected, passed) = counts.fold((0, 0), |sum, c| {
        (sum.0 + c.inspected, sum.1 + c.square_discriminant)
    });
    println!(
        "{} units, {inspected} polynomials, {passed} pass the first test",
        units.len()
    );
    assert!(
        inspected > 100 * units.len() as u64 && passed > 0,
        "the units are too empty to prove anything"
    );
    for flags in others {
        for ((unit, result), expected) in units.iter().zip(results(flags, &paths)).zip(&expected) {
            assert_eq!(
                without_time(&result),
                without_time(expected),
                "{flags}:\n{unit}"
            );
        }
    }
}

fn cards() -> Vec<String> {
    let cuda = cfg!(feature = "cuda").then_some("--backend cuda");
    ["--backend opencl"]
        .into_iter()
        .chain(cuda)
        .map(String::from)
        .collect()
}

#[test]
fn fast_paths_agree_with_the_reference() {
    let size = Size {
        bound: 4096.0,
        tuple: 300.0,
        cost: 1e5,
    };
    let mut others: Vec<_> = instruction_sets().chain(cards()).collect();
    others.push("--backend cpu --no-sieve --batch-cost 1".into());
    compare("small", 400, size, "--backend reference", &others);
}

/// Rows of many words, and tuples of several windows, are beyond the reference in a quick test.
#[test]
fn cards_agree_with_the_cpu_on_large_tuples() {
    let size = Size {
        bound: 4096.0,
        tuple: 3e5,
        cost: 2e7,
    };
    compare("large", 30, size, "--backend cpu", &cards());
}

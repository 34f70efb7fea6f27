//! Units with stored results, on every back end.

use std::fs;
use std::path::PathBuf;

use martinet::getdecics::Report;

use super::{instruction_sets, results};
use crate::common::{assert_expected, getdecics, shared, test_wu, units_in};

fn check(flags: &str, units: &[PathBuf]) {
    for (unit, result) in units.iter().zip(results(flags, units)) {
        println!("{flags}");
        assert_expected(unit, &result);
    }
}

fn small() -> Vec<PathBuf> {
    ["imaginary.dat", "real.dat", "split.dat"].map(test_wu).into()
}

/// The small units of the project, and those in these folders of reference units.
fn with_shared(folders: &[&str]) -> Vec<PathBuf> {
    let mut units = small();
    if let Some(shared) = shared() {
        units.extend(
            folders.iter().flat_map(|folder| units_in(&shared.join("workunits").join(folder))),
        );
    }
    units
}

/// Those that have up to so many polynomials.
fn up_to(polynomials: u64, mut units: Vec<PathBuf>) -> Vec<PathBuf> {
    let result = |unit: &PathBuf| fs::read_to_string(unit.with_extension("out")).unwrap();
    units.retain(|unit| Report::parse(&result(unit)).unwrap().counts.inspected <= polynomials);
    units
}

#[test]
fn the_projects_units_on_the_cpu() {
    check("--backend cpu", &units_in(&test_wu("")));
}

#[test]
fn production_units_on_the_cpu() {
    check("--backend cpu", &up_to(100_000_000, with_shared(&["production"])));
}

#[test]
#[ignore = "slow"]
fn the_larger_units_give_the_same_on_every_back_end() {
    check("--backend cpu", &with_shared(&["production"]));
    check("--backend opencl", &up_to(70_000_000, with_shared(&["forms", "sparse", "production"])));
    let cuda = cfg!(feature = "cuda").then_some("cuda");
    for backend in ["reference", "cpu --no-sieve"].into_iter().chain(cuda) {
        check(&format!("--backend {backend}"), &with_shared(&["forms"]));
    }
}

#[test]
fn every_instruction_set_gives_the_same() {
    let units = with_shared(&["forms", "sparse"]);
    instruction_sets().for_each(|flags| check(&flags, &units));
}

#[test]
fn threads_and_batch_size_change_nothing() {
    let units = with_shared(&["forms"]);
    for flags in [
        "--threads 1 --batch-cost 1e12",
        "--threads 3 --batch-cost 3e4",
        "--threads 7 --batch-cost 1e6",
    ] {
        check(&format!("--backend cpu {flags}"), &units);
    }
    check("--backend cpu --threads 2 --batch-cost 1", &small());
}

#[test]
fn the_reference_gives_the_same() {
    check("--backend reference", &up_to(100_000, with_shared(&["forms"])));
}

#[test]
fn the_cpu_without_the_sieve_gives_the_same() {
    check("--backend cpu --no-sieve", &up_to(1_000_000, with_shared(&["forms"])));
}

#[test]
fn opencl_gives_the_same() {
    let mut units = up_to(1_000_000, with_shared(&["forms"]));
    units.push(test_wu("sparse.dat"));
    check("--backend opencl", &units);
}

#[test]
#[ignore = "slow"]
fn opencl_gives_the_same_with_any_group_size_and_without_the_sieve() {
    for size in [1, 7, 256] {
        let flags = format!("--backend opencl GETDECICS_GROUP_SIZE={size}");
        check(&flags, &small());
        check(&format!("{flags} --no-sieve"), &small()[2..]);
    }
}

#[test]
fn a_full_buffer_loses_nothing() {
    check("--backend opencl --buffer-capacity 5", &small());
    // Each unit is one batch, of more families than a lane takes at a time.
    check("--backend opencl --buffer-capacity 64 --batch-cost 1e12", &small());
    check("--backend opencl --buffer-capacity 300 --no-sieve", &small()[2..]);
}

#[cfg(feature = "cuda")]
#[test]
fn cuda_gives_the_same_on_the_stand_in_driver() {
    check("--backend cuda", &up_to(100_000, with_shared(&["forms"])));
    // Sixteen lanes take turns with the lists, and the stand-in aborts if two hold one.
    check("--backend cuda --threads 8 --batch-cost 3e4", &small());
    check(
        "--backend cuda --memory managed --threads 3 --no-sieve --buffer-capacity 1000",
        &small(),
    );
}

#[test]
fn selftest_and_bench_check_their_answers() {
    let output = getdecics().args(["selftest", "--backend", "opencl"]).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && report.ends_with("all tests passed\n"), "{report}");
    assert_eq!(report.matches("\nok ").count(), 13, "{report}");

    let bench = |unit: &PathBuf| {
        getdecics().args(["bench", "--backend", "cpu"]).arg(unit).output().unwrap()
    };
    let table = String::from_utf8(bench(&test_wu("real.dat")).stdout).unwrap();
    assert_eq!(table.lines().last().unwrap().matches('%').count(), 7, "{table}");

    let folder = tempfile::tempdir().unwrap();
    let unit = folder.path().join("real.dat");
    fs::copy(test_wu("real.dat"), &unit).unwrap();
    fs::copy(test_wu("split.out"), unit.with_extension("out")).unwrap();
    let output = bench(&unit);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("real gave"));
}

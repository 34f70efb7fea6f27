//! Every back end against the reference, and against quintics that are known to be witnesses.

use std::fs;
use std::sync::LazyLock;

use getdecics_cpu::InstructionSet;
use martinet::QuadraticField;
use martinet::native::{Outcome, Plan, Region, Report};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::made_up::{FIELDS, Maker};
#[cfg(feature = "cuda")]
use crate::common::{assert_expected, test_wu};
use crate::common::{effort, skip};
use crate::generate::command;

/// Units, with the outcomes that some back end gave for their parts.
struct Cases {
    units: Vec<String>,
    outcomes: Vec<Vec<Outcome>>,
}

/// `None` if there is no such device. A card's back end is the stand-in or PoCL.
fn searched(units: &[String], flags: &str) -> Option<Vec<Vec<Outcome>>> {
    let directory = TempDir::new().unwrap();
    fs::create_dir(directory.path().join("u")).unwrap();
    for (i, unit) in units.iter().enumerate() {
        fs::write(directory.path().join(format!("u/{i}.dat")), unit).unwrap();
    }
    let mut run = command(&directory, &format!("run {flags} --out-dir r u"));
    let output = run.env("RUST_LOG", "getdecics::gpu::native=debug").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    if log.contains("no OpenCL") {
        skip("an OpenCL driver (Debian: pocl-opencl-icd)");
        return None;
    }
    assert!(output.status.success(), "{flags}: {log}");
    // Otherwise the processor would be compared with itself.
    assert!(flags.contains("capacity") || !log.contains("the processor searches"), "{log}");
    let read = |i| fs::read_to_string(directory.path().join(format!("r/{i}.out"))).unwrap();
    Some((0..units.len()).map(|i| Report::parse(&read(i)).unwrap().parts).collect())
}

impl Cases {
    fn new(units: Vec<String>, flags: &str) -> Self {
        Self { outcomes: searched(&units, flags).unwrap(), units }
    }

    fn digest(&self) -> String {
        format!("{:x}", Sha256::digest(format!("{:?}{:?}", self.units, self.outcomes)))
    }

    fn witnesses(&self) -> impl Iterator<Item = u64> {
        self.outcomes.iter().flatten().map(|outcome| outcome.witnesses)
    }
}

/// The digest of [`small_units`] with the outcomes of the reference, which takes a minute for them.
const REFERENCE_DIGEST: &str = "7f6bc984fec9beacba2e42ba3ceec2b3e4b24d4ea17afeb8743522ac8fae687a";

/// The reference is asked only if the processor's outcomes are not those that it is known to give.
static BY_REFERENCE: LazyLock<Cases> = LazyLock::new(|| {
    let mut cases = Cases::new(small_units(effort()), "--backend cpu");
    if cases.digest() != REFERENCE_DIGEST {
        cases = Cases::new(cases.units, "--backend reference");
    }
    let counts: Vec<_> = cases.witnesses().collect();
    eprintln!("witnesses by the reference: {counts:?}");
    assert!(3 * counts.iter().filter(|&&count| count > 0).count() > counts.len());
    cases
});

/// Random parts of small plans, and rows whose planes are large or square.
fn small_units(effort: usize) -> Vec<String> {
    let (mut units, mut rng) = (Vec::new(), fastrand::Rng::with_seed(8));
    let searches: [(_, &[u32]); 8] = [
        ([1, -1], &[2, 5]),
        ([0, 1], &[2, 5]),
        ([0, -10], &[2, 5]),
        ([0, 5], &[2, 5]),
        ([1, 1], &[3, 7]),
        ([0, 2], &[2, 3]),
        ([0, -6], &[2, 3]),
        ([1, 2], &[2, 3, 7]),
    ];
    for ([t, n], primes) in searches {
        let field = QuadraticField::new(t, n).unwrap();
        let max_disc = (field.discriminant().abs() * 3_000_000_000).into();
        let plan = Plan::new(field, primes, Some(&max_disc)).unwrap();
        for unit in rng.choose_multiple(plan.units(2e-3), 2 * effort) {
            let part = rng.usize(..Region::new(unit.clone()).part_count());
            units.push(unit.excerpt(part..part + 1).to_string());
        }
    }
    for (seed, field) in (0..).zip(FIELDS) {
        let mut maker = Maker::new(field, seed);
        let row = |i: usize| {
            // The reference is slow, so one row has large planes, and those of Klein are thinned.
            let size = if i.is_multiple_of(16) { 2.1 } else { 1.1 + 0.6 * maker.rng.f64() };
            let (g, levels) = match i % 16 {
                shape @ 12.. => (maker.on_square_plane(shape - 12), [2, u32::from(shape == 15)]),
                _ => {
                    (maker.quintic(size, i % 3), [1 + u32::from(size > 1.3), u32::from(i % 5 == 1)])
                }
            };
            let mut row = maker.row(&g);
            maker.thin(&mut row, &g, levels, if i % 5 == 1 { 20 } else { 0 });
            maker.weaken(&mut row);
            row
        };
        let rows: Vec<_> = (0..16 * effort).map(row).collect();
        units.push(maker.unit(&rows));
    }
    units
}

/// Rows of regions up to the size of real searches. Each has one known witness within about 10⁻⁵ of
/// its boundary, with up to five nearly equal roots.
static ON_THE_BOUNDARY: LazyLock<Cases> = LazyLock::new(|| {
    let unit = |(seed, field)| {
        let mut maker = Maker::new(field, seed);
        let row = |i: usize| {
            let size = 2.0 + 4.0 * maker.rng.f64();
            let g = maker.quintic(size, i % 5);
            let mut row = maker.row(&g);
            let above = |least: f64| u32::from(size > least);
            maker.thin(&mut row, &g, [1 + above(2.5), above(3.0) + above(4.5)], 0);
            maker.is_witness(&row, &g).then_some(row)
        };
        let rows: Vec<_> = (0..).filter_map(row).take(22 * effort()).collect();
        maker.unit(&rows)
    };
    let cases = Cases::new((10..).zip(FIELDS).map(unit).collect(), "--backend cpu");
    assert!(cases.witnesses().all(|count| count > 0));
    cases
});

/// One process searches all, since a card's back end takes a while to start.
fn assert_agrees(flags: &str, all: &[&Cases]) {
    let units: Vec<_> = all.iter().flat_map(|cases| cases.units.clone()).collect();
    let Some(found) = searched(&units, flags) else {
        return;
    };
    for ((found, expected), unit) in
        found.iter().zip(all.iter().flat_map(|cases| &cases.outcomes)).zip(units)
    {
        assert_eq!(found, expected, "{flags}: {unit}");
    }
}

#[test]
#[ignore = "slow"]
fn the_reference_gives_the_stored_digest() {
    assert_eq!(Cases::new(small_units(1), "--backend reference").digest(), REFERENCE_DIGEST);
}

#[test]
fn every_instruction_set_agrees_with_the_reference_and_finds_the_known_witnesses() {
    for set in InstructionSet::available() {
        assert_agrees(&format!("--backend cpu --simd {set}"), &[&BY_REFERENCE, &ON_THE_BOUNDARY]);
    }
}

#[test]
fn so_does_opencl() {
    assert_agrees("--backend opencl --threads 1", &[&BY_REFERENCE, &ON_THE_BOUNDARY]);
}

#[cfg(feature = "cuda")]
#[test]
fn so_does_cuda_even_with_full_buffers() {
    assert_agrees("--backend cuda --threads 3", &[&BY_REFERENCE, &ON_THE_BOUNDARY]);
    assert_agrees("--backend cuda --threads 1 --buffer-capacity 40", &[&BY_REFERENCE]);
}

#[cfg(feature = "cuda")]
#[test]
fn a_batch_with_too_many_survivors_is_searched_in_halves() {
    let (directory, unit) = (TempDir::new().unwrap(), test_wu("discriminant/imaginary.dat"));
    let flags = "run --backend cuda --threads 1 --buffer-capacity 40 --batch-cost 1e9 --out-dir r";
    let mut run = command(&directory, flags);
    let output = run.arg(&unit).env("RUST_LOG", "getdecics::gpu::native=debug").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && log.contains("searched in halves"), "{log}");
    assert_expected(&unit, &fs::read_to_string(directory.path().join("r/imaginary.out")).unwrap());
}

/// S holds nearly all the split primes that have masks, so that the first stage leaves many points in each
/// column of a block.
#[cfg(feature = "cuda")]
#[test]
fn a_card_loses_no_point_however_few_ideals_have_masks() {
    let characters = Vec::from_iter((0..32).map(|bits| bits << 9));
    let unit = format!(
        r#"{{"format": "getdecics native unit", "version": 1, "field": [1, 125],
        "primes": [29, 31, 43, 47, 499], "slices": [{{"discriminant_norm": 841, "a1": [0, 0],
        "ideals": 14, "characters": {characters:?}, "congruences": [], "from": [0, 1, 0, 1, 0],
        "parts": [[1, 1, [0, 1, 0, 1, 2]]]}}]}}"#
    );
    let cases = Cases::new(vec![unit], "--backend cpu");
    assert!(cases.witnesses().sum::<u64>() > 1000);
    assert_agrees("--backend cuda --threads 1", &[&cases]);
}

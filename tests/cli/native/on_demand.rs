//! Units that are made only when they are wanted, also by a planner with other estimates.

use std::fs;
use std::process::Stdio;

use martinet::QuadraticField;
use martinet::native::Tuning;
use martinet::native::v2::{Plan, Report, Search, Unit, check_tiling};
use tempfile::TempDir;

use super::{assert_says, names, read, write};
use crate::common::units_in;
use crate::generate::{command, expect, fields_in, fields_known};
use crate::process::{Process, wait_for};
use crate::sharing::status;
use crate::tables::piped;

/// About a dozen units, of which some begin inside a slice.
const DOZEN: &str = "--primes 5 --task-size 5e7";

#[test]
fn any_range_of_units_is_what_the_whole_search_has_there() {
    let directory = TempDir::new().unwrap();
    let generate =
        |status, flags: &str| expect(status, &directory, &format!("generate {DOZEN} {flags}")).1;
    generate(0, "--out-dir all");
    let names = names(&directory, "all");
    let mut written = Vec::new();
    for (range, indices) in
        [("none", 0..0), ("9..10", 8..10), ("3", 2..3), ("11..999", 10..names.len())]
    {
        generate(0, &format!("--units {range} --out-dir u"));
        assert_eq!(read(&directory, "u/jobs.txt").lines().count(), indices.len());
        written.extend(&names[indices]);
        assert_eq!(directory.path().join("u").read_dir().unwrap().count(), written.len() + 2);
    }
    for file in written.iter().map(|name| format!("{name}.dat")).chain(["manifest.jsonl".into()]) {
        assert_eq!(
            read(&directory, &format!("u/{file}")),
            read(&directory, &format!("all/{file}"))
        );
    }
    for (range, cause) in [
        ("0..2", "from 1"),
        ("5..4", "rising"),
        ("999", "has only"),
        ("1 --getdecics", "cannot be used"),
    ] {
        assert_says(&generate(2, &format!("--units {range} --out-dir u")), &[cause]);
    }

    expect(0, &directory, "run --backend cpu --out-dir r u");
    let left = names.len() - written.len();
    assert_eq!(status(&directory, "--manifest u r")["total"]["units"]["left"], left);
    let outstanding = format!("{left} of {} units outstanding", names.len());
    assert_says(
        &expect(1, &directory, "fields --require-complete --manifest u r").1,
        &[&outstanding],
    );
}

#[test]
#[ignore = "slow"]
fn a_unit_far_into_a_search_of_three_primes_is_written_run_and_validated() {
    let directory = TempDir::new().unwrap();
    let line = "generate --primes 2,3,5 --field x^2+3 --task-size 1e3 --units 40000 --out-dir u";
    expect(0, &directory, line);
    assert!(read(&directory, "u/manifest.jsonl").len() < 1000);
    let unit = format!("u/{}.dat", names(&directory, "u")[39_999]);
    write(&directory, "a.out", &expect(0, &directory, &format!("run --backend cpu {unit}")).0);
    assert_says(&expect(0, &directory, &format!("validate {unit} a.out")).0, &["the whole unit"]);
}

#[test]
fn a_long_search_has_a_result_before_it_has_made_its_units() {
    let directory = TempDir::new().unwrap();
    let line = "search --primes 2,3,7 --backend cpu --threads 1 --no-table --out-dir s";
    let _search = Process::spawn(command(&directory, line).stderr(Stdio::null()));
    wait_for("a note", || directory.path().join("s/results/search.json").exists().then_some(()));
    let names = names(&directory, "s/units");
    let first = directory.path().join(format!("s/results/{}.out", names[0]));
    wait_for("a result", || first.exists().then_some(()));
    assert!(names.len() > 1000 && units_in(&directory.path().join("s/units")).len() <= 4);
}

/// The manifest of [`DOZEN`] in `s/units`, and in `s/results` the results of these of its units as
/// they are cut with other estimates. Gives the names of all.
fn begun_with_other_estimates(directory: &TempDir, indices: &[usize]) -> Vec<String> {
    expect(0, directory, &format!("generate {DOZEN} --out-dir s/units"));
    let (names, mut tuning) = (names(directory, "s/units"), Tuning::PROCESSOR);
    tuning.magnification = 30.0;
    let search = Search::new(QuadraticField::new(1, -1).unwrap(), &[5], None, tuning).unwrap();
    let plan = Plan::new(search.into(), f64::INFINITY).with_unit_count(names.len() as u64);
    for (index, name) in names.iter().enumerate() {
        let (file, unit) = (format!("s/units/{name}.dat"), plan.unit(index as u64));
        assert_ne!(Unit::parse(&read(directory, &file)).unwrap().range(), unit.range());
        match indices.contains(&index) {
            true => write(directory, &file, &unit.to_string()),
            false => fs::remove_file(directory.path().join(file)).unwrap(),
        }
    }
    expect(0, directory, "run --backend cpu --out-dir s/results s/units");
    names
}

/// Finishes the search in `s`, and gives its messages.
#[track_caller]
fn finish(directory: &TempDir) -> String {
    let (table, log) = expect(0, directory, &format!("search {DOZEN} --backend cpu --out-dir s"));
    assert_eq!(fields_in(&table), fields_known("5\t"));
    assert_says(
        &expect(0, directory, "validate --certificate s/certificate.json").0,
        &["is exactly 5"],
    );
    log
}

#[test]
fn no_result_is_lost_when_the_estimates_change_and_the_units_are_gone() {
    for (indices, shards) in [(&[0, 1, 2][..], 0), (&[1, 4, 5, 9], 3)] {
        let directory = TempDir::new().unwrap();
        let names = begun_with_other_estimates(&directory, indices);
        let header = read(&directory, "s/units/manifest.jsonl");
        write(&directory, "s/results/search.json", header.lines().next().unwrap());
        fs::remove_dir_all(directory.path().join("s/units")).unwrap();
        for shard in (0..shards).rev() {
            expect(
                0,
                &directory,
                &format!("search {DOZEN} --backend cpu --shard {shard}/{shards} --out-dir s"),
            );
        }
        let (log, kept) =
            (finish(&directory), if shards > 0 { names.len() } else { indices.len() });
        assert!(
            log.contains(&format!("; {kept} already finished")) && !log.contains("warning"),
            "{log}"
        );

        // The results alone still show all that.
        fs::remove_dir_all(directory.path().join("s/units")).unwrap();
        assert_eq!(status(&directory, "s")["total"]["units"]["done"], names.len());
        expect(0, &directory, "fields --certificate again.json s");
        assert_eq!(read(&directory, "again.json"), read(&directory, "s/certificate.json"));
    }
}

#[test]
fn a_server_gets_units_that_meet_its_results() {
    let directory = TempDir::new().unwrap();
    let names = begun_with_other_estimates(&directory, &[0, 1, 6]);
    units_in(&directory.path().join("s/units")).iter().for_each(|it| fs::remove_file(it).unwrap());
    let listed = expect(0, &directory, "units s/units").0;
    assert!(listed.lines().map(|line| line.split_once(' ').unwrap().0).eq(&names));
    for portion in [&names[7..9], &names[..]] {
        piped(
            &directory,
            "units --write --results s/results s/units",
            portion.join("\r\n").as_bytes(),
        );
    }
    let unit = |name| Unit::parse(&read(&directory, &format!("s/units/{name}.dat"))).unwrap();
    assert_eq!(check_tiling(names.iter().map(|name| unit(name).range())), Ok(()));
    assert!(names.iter().all(|name| !unit(name).range().is_empty()));
    let result = Report::parse(&read(&directory, &format!("s/results/{}.out", names[6])));
    assert_eq!(unit(&names[6]), result.unwrap().unit);
}

#[test]
fn results_of_two_planners_that_do_not_meet_are_refused_and_mended() {
    let directory = TempDir::new().unwrap();
    begun_with_other_estimates(&directory, &[0, 1, 2, 3]);
    expect(0, &directory, &format!("generate {DOZEN} --units 5..99 --out-dir elsewhere"));
    expect(0, &directory, "run --backend cpu --out-dir s/results elsewhere");
    let (_, log) = expect(2, &directory, "fields --certificate c.json s");
    assert_says(&log, &["0000005", "does not begin where", "is partial"]);
    assert_says(&expect(0, &directory, "status --exact --json s").0, &[r#""damaged_results": 1,"#]);
    assert!(!directory.path().join("c.json").exists());
    assert_says(&finish(&directory), &["set aside"]);
}

#[test]
fn a_result_from_inside_a_row_does_not_count_for_either_end() {
    let directory = TempDir::new().unwrap();
    let names = begun_with_other_estimates(&directory, &[5]);
    let result = |name: &String| format!("s/results/{name}.out");
    for end in [&names[0], names.last().unwrap()] {
        write(&directory, &result(end), &read(&directory, &result(&names[5])));
    }
    assert_eq!(status(&directory, "--exact s")["damaged_results"], 2);
    assert_says(&expect(2, &directory, "fields s").1, &["2 results refused"]);
}

#[test]
fn a_dry_run_prices_only_what_its_directory_lacks() {
    let directory = TempDir::new().unwrap();
    let units = |flags: &str| -> f64 {
        let (table, _) = expect(0, &directory, &format!("search {flags} --dry-run"));
        let row = table.lines().find_map(|row| row.strip_prefix("x^2 - x - 1 ")).unwrap();
        row.split_whitespace().next().unwrap().parse().unwrap()
    };
    let all = units(&format!("{DOZEN} --out-dir s"));
    expect(0, &directory, &format!("search {DOZEN} --backend cpu --shard 0/2 --out-dir s"));
    assert_eq!(units(&format!("{DOZEN} --out-dir s")), (all / 2.0).floor());

    let bounded = "--field x^2-x-1 --task-size 1e3 --max-disc";
    expect(0, &directory, &format!("search {bounded} 1e8 --backend cpu --no-table --out-dir d"));
    assert_eq!(units(&format!("{bounded} 1e8 --out-dir d")), 0.0);
    let raised = units(&format!("{bounded} 2e8 --out-dir d"));
    assert_eq!(raised, units(&format!("{bounded} 2e8 --min-disc 100000001")));
}

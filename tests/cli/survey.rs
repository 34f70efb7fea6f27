//! Surveys, on their own and in the check of a certificate.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

use martinet::native::v2::{Report, Unit};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::fixture;
use crate::generate::{command, expect};
use crate::native::{assert_says, directory_with, read, sealed, table_digest, write};
use crate::process::{Process, wait_for};

const PARTIAL: &str = "The table is partial: a survey is not complete. It is estimated to hold";

fn published(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tables").join(name)
}

fn fields(table: &str) -> BTreeSet<String> {
    let rows = table.lines().filter(|row| row.starts_with("x^10"));
    rows.map(|row| row.split('\t').next().unwrap().into()).collect()
}

fn fields_of(name: &str) -> BTreeSet<String> {
    fields(&fs::read_to_string(published(name)).unwrap())
}

#[test]
fn even_a_survey_that_finds_everything_is_partial_in_every_format() {
    let directory = TempDir::new().unwrap();
    let (table, log) = expect(0, &directory, "search --primes 5 --survey 2h --out-dir s");
    assert_eq!(fields(&table), fields_of("5.tsv"));
    assert_says(&log, &["nothing left to search", PARTIAL, "over 99 % of the decic fields"]);
    assert!(!directory.path().join("s/certificate.json").exists());
    write(&directory, "t.tsv", &table);
    write(&directory, "t.json", &expect(0, &directory, "fields --json s").0);
    for source in ["s", "s/results", "t.tsv", "t.json"] {
        assert_says(&expect(0, &directory, &format!("fields {source}")).0, &[PARTIAL, "{5}."]);
        expect(1, &directory, &format!("fields --certificate c.json {source}"));
    }
    for format in ["--format gp", "--format sage", "--format magma", "--format lmfdb", "--counts"] {
        assert_says(&expect(0, &directory, &format!("fields {format} t.tsv")).0, &[PARTIAL]);
    }
    for (line, cause) in [
        ("--primes 5 --out-dir s", "it holds a survey"),
        ("--primes 7 --survey 1 --out-dir s", "another survey"),
        ("--primes 5 --survey soon --out-dir n", "expected a time"),
        ("--primes 5 --survey -2h --out-dir n", "expected a time"),
        ("--primes 5 --survey 1m --subfield any --out-dir n", "only the fields with a quadratic"),
        ("--primes 2..13 --survey 1m --out-dir n", "the survey is too large"),
    ] {
        assert_says(&expect(2, &directory, &format!("search {line}")).1, &[cause]);
    }
    assert!(!directory.path().join("n").exists());
    for line in ["status s", "generate --primes 5 --out-dir s"] {
        assert_says(&expect(2, &directory, line).1, &["it holds a survey"]);
    }
    fs::remove_file(directory.path().join("s/results/round-1.json")).unwrap();
    assert_says(&expect(0, &directory, "fields s").0, &["partial: a survey is not complete"]);
    expect(0, &directory, "search --primes 7 --out-dir n");
    let refusal = expect(2, &directory, "search --primes 7 --survey 1 --out-dir n").1;
    assert_says(&refusal, &["it holds a search"]);
}

/// Planned anew, that round would repeat its work, and count it twice.
#[test]
fn a_survey_does_not_go_on_without_the_note_of_its_last_round() {
    let directory = TempDir::new().unwrap();
    let line = "search --primes 41 --backend cpu --threads 1 --survey 5000 --out-dir s";
    expect(0, &directory, line);
    let note = |number| directory.path().join(format!("s/results/round-{number}.json"));
    let last = (1..).take_while(|&number| note(number).exists()).count();
    fs::remove_file(note(last)).unwrap();
    let cause = format!("the note of round {last} is lost");
    assert_says(&expect(2, &directory, line).1, &[&cause]);
}

/// The generator of the manual's example has 77.1 % of Martinet's bound.
#[test]
fn a_unit_holds_a_generator_only_if_its_share_does() {
    let directory = TempDir::new().unwrap();
    for (share, count) in [(0, 0), (76, 0), (78, 1)] {
        let unit = json!({
            "format": "getdecics native unit", "version": 2, "field": [1, -1], "primes": [2, 5],
            "from": [4, 10, 0, 0, 0, -5, 0, 10, -5], "parts": [[18, [4, 10, 0, 0, 0, -5, 0, 10, -4]]],
            "survey": {"shares": [share], "gain": 0},
        });
        write(&directory, "a.dat", &unit.to_string());
        for backend in ["cpu", "reference"] {
            let (result, _) = expect(0, &directory, &format!("run --backend {backend} a.dat"));
            assert_eq!(result.lines().filter(|it| !it.starts_with('#')).count(), count, "{result}");
            write(&directory, "a.out", &result);
        }
        expect(0, &directory, "validate a.dat a.out");
    }
}

#[test]
fn a_survey_that_is_stopped_keeps_its_work_and_goes_on() {
    let directory = TempDir::new().unwrap();
    let results = || {
        let entries = directory.path().join("s/results").read_dir().into_iter().flatten();
        let own =
            entries.flatten().filter(|it| it.path().extension().is_some_and(|it| it == "out"));
        BTreeSet::from_iter(own.map(|it| (it.path(), it.metadata().unwrap().modified().unwrap())))
    };
    let line = "search --primes 2,13 --threads 1 --out-dir s --json --survey";
    let mut last = (BTreeSet::new(), 0.0);
    for _ in 0..2 {
        let mut process = Process::spawn(&mut command(&directory, &format!("{line} 1d")));
        wait_for("a result", || (results().len() > last.0.len()).then_some(()));
        process.signal(libc::SIGINT);
        assert_eq!(process.wait().signal(), Some(libc::SIGINT));
        // No time is enough to print the table again.
        let table: Value = expect(0, &directory, &format!("{line} 0")).0.parse().unwrap();
        let share = table["search"]["estimated_share"].as_f64().unwrap();
        assert!(share > last.1 && share < 1.0 && results().is_superset(&last.0), "{share}");
        last = (results(), share);
    }
    let found = fields(&expect(0, &directory, "fields s").0);
    assert!(!found.is_empty() && found.is_subset(&fields_of("2-13.tsv")));
}

/// The first release with surveys wrote these fixtures, which must never be regenerated.
#[test]
fn a_stored_survey_is_read() {
    let directory = directory_with(&[
        ("s/results/round-1.json", &fixture("survey-round.json")),
        ("s/results/a.out", &fixture("survey.out")),
    ]);
    let (table, _) = expect(0, &directory, "fields s");
    assert_says(&table, &[PARTIAL, "about 3 %", "unramified outside {3, 5}"]);
    assert!(!fields(&table).is_empty() && fields(&table).is_subset(&fields_of("3-5.tsv")));
}

/// A note of version 1 lists no units, and no planner of today would make that result again.
#[test]
fn a_stored_survey_goes_on_and_counts_its_work_once() {
    let result = fixture("survey.out");
    let text = fs::read_to_string(&result).unwrap();
    let unit = Report::parse(&text).unwrap().unit;
    let field = unit.field.discriminant().to_string().replace('-', "m");
    let name = format!("s/results/R001_K{field}_{}.out", hex::encode(&unit.digest()[..6]));
    let directory = directory_with(&[
        ("s/results/round-1.json", &fixture("survey-round.json")),
        ("s/results/round-2.json", &fixture("survey-round-2.json")),
        (&name, &result),
    ]);
    let line = "search --primes 3,5 --threads 1 --out-dir s --survey 1d";
    let mut process = Process::spawn(&mut command(&directory, line));
    let note = |number| directory.path().join(format!("s/results/round-{number}.json"));
    wait_for("a new round", || note(3).exists().then_some(()));
    process.signal(libc::SIGINT);
    process.wait();
    assert_eq!(read(&directory, &name), text);
    let mut units = vec![unit];
    for number in [2, 3] {
        let lines = fs::read_to_string(note(number)).unwrap();
        units.extend(lines.lines().skip(1).map(|line| Unit::parse(line).unwrap()));
    }
    // No unit begins where an earlier one has gone as far.
    for (i, unit) in units.iter().enumerate() {
        for earlier in units[..i].iter().filter(|it| it.field == unit.field) {
            for block in (0..unit.blocks.len()).filter(|&block| unit.share(block) > 0) {
                let at = unit.start(block);
                let own = earlier.blocks.partition_point(|it| it.until <= *at);
                assert!(!earlier.range().contains(at) || earlier.share(own) < unit.share(block));
            }
        }
    }
    assert!(units.len() > 2);
}

#[test]
fn a_hidden_field_is_met_whichever_block_is_drawn() {
    let cases = [
        (published("certificates/7-13.json"), published("7-13.tsv")),
        (fixture("certificate-1_3-13.json"), published("3-13.tsv")),
        (fixture("certificate-3.json"), fixture("certificate-3.tsv")),
    ];
    for (certificate, table) in cases {
        let directory = directory_with(&[("c.json", &certificate), ("c.tsv", &table)]);
        let (table, mut forged) =
            (read(&directory, "c.tsv"), read(&directory, "c.json").parse::<Value>().unwrap());
        let (all, first) = (fields(&table).len(), table.lines().nth(1).unwrap());
        write(&directory, "c.tsv", &table.replace(&format!("{first}\n"), ""));
        forged["table_sha256"] = json!(table_digest(&directory, "c.tsv".as_ref()));
        let [claim, less] = [all, all - 1].map(|count| format!("exactly {count}."));
        forged["claim"] = json!(forged["claim"].as_str().unwrap().replace(&claim, &less));
        match forged.get_mut("fields") {
            Some(Value::Array(listed)) => drop(listed.remove(0)),
            _ => forged["field_count"] = json!(all - 1),
        }
        write(&directory, "c.json", &sealed(forged));
        let (_, log) = expect(1, &directory, "validate --certificate c.json --sample 1e-9");
        let name = first.split('\t').next().unwrap();
        assert_says(&log, &[&format!("the field of {name} is missing")]);
    }
}

#[test]
fn a_verdict_says_what_the_survey_met() {
    let directory = directory_with(&[
        ("c.json", &fixture("certificate-3.json")),
        ("c.tsv", &fixture("certificate-3.tsv")),
    ]);
    let line = "validate --certificate c.json --sample 1e-9";
    assert_says(
        &expect(0, &directory, line).0,
        &["The survey met 12 of the 13 fields, and no other"],
    );
    assert_says(&expect(0, &directory, &format!("{line} --survey 0")).0, &["No survey was made"]);
    assert_says(&expect(0, &directory, &format!("{line} --survey 0.001")).0, &["A longer one"]);
    // In several rounds, to the end.
    assert_says(&expect(0, &directory, &format!("{line} --survey 1h")).0, &["met 13 of the 13"]);
}

#[test]
fn a_narrow_survey_takes_the_quicker_method_and_estimates_no_share() {
    let line = "search --primes 2..29 --max-disc 2.5e8 --signature 0,5 --survey 1h --out-dir s";
    let (table, _) = expect(0, &TempDir::new().unwrap(), line);
    assert_says(&table, &["an unknown share", "x^10 - 3*x^9 + 7*x^8 - 12*x^7 + 15*x^6"]);
}

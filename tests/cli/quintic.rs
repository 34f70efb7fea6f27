//! Searches for a quintic subfield, for either kind, and over ranges of primes.

use std::collections::BTreeSet;

use martinet::quintic::Report;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{assert_expected, fixture, test_wu};
use crate::generate::{expect, fields_in, manifest};
use crate::native::{assert_says, directory_with, read, sealed, write};

fn search(flags: &str) -> (TempDir, String) {
    let directory = TempDir::new().unwrap();
    let (table, _) = expect(0, &directory, &format!("search {flags} --out-dir s"));
    write(&directory, "t.tsv", &table);
    (directory, table)
}

/// The rows with a quadratic subfield, those with a quintic one, and all.
fn by_subfield(directory: &TempDir, table: &str) -> [BTreeSet<String>; 3] {
    let line = format!("fields --columns polredabs,quadratic_subfield,quintic_subfield {table}");
    let (rows, _) = expect(0, directory, &line);
    let rows = Vec::from_iter(rows.lines().skip(1).map(|row| Vec::from_iter(row.split('\t'))));
    [1, 2, 0]
        .map(|i| rows.iter().filter(|row| !row[i].is_empty()).map(|row| row[0].into()).collect())
}

fn published(name: &str) -> std::path::PathBuf {
    fixture(&format!("../../tables/{name}.tsv"))
}

#[test]
fn every_imprimitive_field_of_a_small_discriminant_is_found() {
    let (directory, _) = search("--subfield any --max-disc 3e8");
    // The counts are those of the LMFDB.
    assert_eq!(by_subfield(&directory, "t.tsv").map(|it| it.len()), [13, 11, 23]);
    let (verdict, _) =
        expect(0, &directory, "validate --certificate s/certificate.json --seconds 1e-9");
    assert_says(&verdict, &["<= 3e8 that contain a quadratic or a quintic field is at least 23"]);
    assert_says(&expect(0, &directory, "status s").0, &["\nQ "]);
}

#[test]
fn a_quintic_search_goes_on_to_a_higher_bound_and_keeps_to_a_signature() {
    let (directory, _) = search("--subfield quintic --max-disc 2.2e8");
    let (table, _) = expect(0, &directory, "search --subfield quintic --max-disc 3e8 --out-dir s");
    // The count is that of the LMFDB.
    assert_eq!(fields_in(&table).len(), 11);
    let (_, table) = search("--subfield quintic --primes 5 --signature 10,0");
    assert_eq!(Vec::from_iter(fields_in(&table).into_iter().map(|it| it.1)), ["10T1"]);
}

#[test]
fn fields_with_both_subfields_come_out_of_both_methods() {
    for name in ["5", "3-11", "7-13"] {
        let (directory, _) =
            search(&format!("--subfield quintic --primes {}", name.replace('-', ",")));
        let [both, quintic, all] = by_subfield(&directory, "t.tsv");
        let [_, expected, _] =
            by_subfield(&directory_with(&[("t.tsv", &published(name))]), "t.tsv");
        assert!(both == expected && !both.is_empty() && quintic == all, "{name}");
    }
}

#[test]
fn the_absence_of_the_field_of_an_even_decic_is_explained() {
    let (directory, _) = search("--subfield quintic --primes 11");
    let command = "fields s/results --find x^10+10*x^8+40*x^6+80*x^4+79*x^2+29";
    assert_says(&expect(1, &directory, command).1, &["It is outside the scope"]);
}

#[test]
fn a_range_is_one_search_with_the_fields_of_all_its_sets() {
    let (directory, table) = search("--primes 7..13 --num-primes 2 --max-disc 1e10 --subfield any");
    let [quadratic, quintic, _] = by_subfield(&directory, "t.tsv");
    let mut expected = BTreeSet::new();
    for name in ["7-11", "7-13", "11-13"] {
        let text = std::fs::read_to_string(published(name)).unwrap();
        let rows = text.lines().skip(1).map(|row| Vec::from_iter(row.split('\t')));
        let small = rows.filter(|row| row[1].parse::<f64>().unwrap().abs() <= 1e10);
        expected.extend(small.map(|row| row[0].to_owned()));
    }
    assert!(quadratic == expected && expected.len() > 3 && !quintic.is_empty(), "{table}");

    let (_, entries) = manifest(&directory.path().join("s/units"));
    let times = Vec::from_iter(entries.iter().map(|it| it["microseconds"].as_u64().unwrap()));
    assert!(times.is_sorted(), "{times:?}");
    let (verdict, _) =
        expect(0, &directory, "validate --certificate s/certificate.json --seconds 1e-9");
    assert_says(&verdict, &["unramified outside a set of 2 of the primes 7,11,13 is at least"]);
    // The 11th roots of unity are found for {11}, and for no pair.
    let row = table.lines().find(|row| row.contains("\t-11^9\t")).unwrap();
    assert_eq!(row.split('\t').nth(5), Some("2"), "once by each method: {row}");
}

#[test]
fn what_cannot_be_searched_is_refused_with_its_cause() {
    let directory = TempDir::new().unwrap();
    for (flags, cause) in [
        ("--primes 2..300", "--num-primes takes a few at a time"),
        ("--primes 24..28", "the range has no prime"),
        ("--primes 2..99999 --num-primes 1 --subfield quintic", "refused is --primes 2..3137."),
        ("--primes 2..20,7", "7 is listed twice"),
        ("--primes 2..20 --num-primes 0", "from 1 to 10 primes"),
        (
            "--primes 2..5000 --num-primes 3",
            "in all. The largest part that is not refused is --primes 2,3,5.",
        ),
        ("--primes 3000..5000 --num-primes 1 --subfield quintic", "is --primes 3001..3137."),
        ("--primes 2,3 --subfield any --field x^2+1", "only in a search for a quadratic subfield"),
        ("--max-disc 1e16 --subfield quintic", "at most 1e15"),
    ] {
        assert_says(&expect(2, &directory, &format!("search {flags} --out-dir s")).1, &[cause]);
        assert!(!directory.path().join("s").exists());
    }
    assert_says(
        &expect(2, &directory, "generate --getdecics --primes 5 --subfield any --dry-run").1,
        &["--subfield"],
    );
}

#[test]
fn a_false_quintic_result_or_certificate_is_refused() {
    let [unit, result] = ["dat", "out"].map(|it| test_wu(&format!("quintic/primes.{it}")));
    let directory = directory_with(&[("u.dat", &unit), ("true.out", &result)]);
    assert_expected(&unit, &expect(0, &directory, "run u.dat").0);
    expect(0, &directory, "validate u.dat true.out");
    let mut report = Report::parse(&read(&directory, "true.out")).unwrap();
    report.parts[1].decics.pop().unwrap();
    write(&directory, "false.out", &report.to_string());
    assert_says(&expect(1, &directory, "validate u.dat false.out").1, &["in part 2", "absent"]);

    let stored = std::fs::read_to_string(fixture("certificate-3-quintic.json")).unwrap();
    let check = |status, change: fn(&mut Value)| {
        let mut certificate = stored.parse().unwrap();
        change(&mut certificate);
        write(&directory, "c.json", &sealed(certificate));
        let (out, err) = expect(status, &directory, "validate --certificate c.json");
        out + &err
    };
    assert_says(
        &check(0, |_| ()),
        &["that contain a quintic field and are unramified outside {11} is exactly 1"],
    );
    assert_says(&check(1, |it| it["blocks"][0] = json!(["0 0 100"])), &["blocks end at 100"]);
    assert_says(&check(1, |it| it["blocks"][0] = json!(["0 0 65536"])), &["in a new search"]);
}

#[test]
fn a_stored_quintic_search_goes_on_from_its_checkpoint() {
    let unit = test_wu("quintic/primes.dat");
    let files = [("u.dat", &*unit), ("r/u.checkpoint", &fixture("version-5.checkpoint"))];
    let directory = directory_with(&files);
    let (_, log) = expect(0, &directory, "run --out-dir r u.dat");
    assert_says(&log, &["1 of 2 parts"]);
    assert_expected(&unit, &read(&directory, "r/u.out"));
    let stored =
        getdecics::directory::manifest::Manifest::open(&fixture("manifest-5.jsonl")).unwrap();
    assert_eq!(stored.header().scope.subfield(), getdecics::Subfield::Quintic);
    assert_eq!(stored.map(Result::unwrap).count(), 1);
}

//! The search by discriminant. The counts are those of the LMFDB Collaboration (The L-functions and
//! modular forms database, CC BY-SA 4.0).

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{assert_expected, fixture, shared, test_wu};
use crate::generate::{command, expect};
use crate::native::{assert_says, directory_with, names, read, write};

const COLUMNS: &str = "--backend cpu --columns polredabs,discriminant,signature,group";

/// The rows of a table, without its first line.
fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|row| row.split('\t').collect()).collect()
}

fn size(row: &[&str]) -> u64 {
    row[1].trim_start_matches('-').parse().unwrap_or(u64::MAX)
}

fn search(flags: &str) -> String {
    expect(0, &TempDir::new().unwrap(), &format!("search {flags} {COLUMNS} --out-dir s")).0
}

/// The table to 10⁹, by a search that was raised from a lower bound.
static RAISED: LazyLock<String> = LazyLock::new(|| {
    let directory = TempDir::new().unwrap();
    let up_to = |status, bound| {
        expect(status, &directory, &format!("search --max-disc {bound} {COLUMNS} --out-dir s"))
    };
    let (lower, _) = up_to(0, "4e8");
    let modified = |name: &String| {
        directory
            .path()
            .join(format!("s/results/{name}.out"))
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = names(&directory, "s/units");
    let times = Vec::from_iter(before.iter().map(modified));
    let (table, said) = up_to(0, "1e9");
    assert!(table.starts_with(&lower) && !said.contains("warning"), "{said}");
    assert!(names(&directory, "s/units").starts_with(&before));
    assert!(before.iter().map(modified).eq(times), "the first stage was searched again");
    assert_eq!(up_to(0, "1e9").0, table);
    assert_says(&up_to(2, "5e8").1, &["another search"]);
    assert_eq!(up_to(0, "4e8").0, lower);
    let (listed, said) = expect(0, &directory, "fields --require-complete s");
    assert_eq!(rows(&listed).len(), rows(&lower).len());
    assert_says(&said, &["left out", "complete for the decic fields with |disc| <= 4e8"]);
    assert_eq!(up_to(0, "1e9").0, table);
    let (verdict, _) =
        expect(0, &directory, "validate --sample 0.1 --certificate s/certificate.json");
    assert_says(&verdict, &["239 fields confirmed", "|disc| <= 1e9"]);
    table
});

#[test]
fn the_fields_up_to_a_bound_are_those_of_the_lmfdb() {
    let own = rows(&RAISED);
    assert_eq!(own.len(), 239);
    let least = |places| own.iter().find(|row| row[2..] == [places, "10T43"]).unwrap()[1];
    assert_eq!(["[0, 5]", "[2, 4]"].map(least), ["-216670707", "875003125"]);
    if let Some(text) = shared().map(|it| fs::read_to_string(it.join("lmfdb-decics.tsv")).unwrap())
    {
        let theirs = rows(&text)
            .into_iter()
            .filter(|row| size(row) <= 1_000_000_000 && row[4].contains("quadratic"));
        assert_eq!(
            BTreeSet::from_iter(theirs.map(|row| [row[0], row[1], row[2], row[3]])),
            BTreeSet::from_iter(own.iter().map(|row| [row[0], row[1], &row[2][1..2], row[3]]))
        );
    }
}

#[test]
fn a_narrower_question_gets_just_its_rows() {
    type Condition = fn(&[&str]) -> bool;
    let questions: [(&str, Condition); 4] = [
        ("--min-disc 216670707 --max-disc 3e8", |row| {
            (216_670_707..=300_000_000).contains(&size(row))
        }),
        ("--max-disc 1e9 --signature 2,4 --signature 10,0", |row| row[2] != "[0, 5]"),
        ("--max-disc 5e8 --group 10T6,10T41,10T22", |row| {
            size(row) <= 500_000_000 && ["10T6", "10T41", "10T22"].contains(&row[3])
        }),
        ("--max-disc 1e9 --field x^2+47", |row| row[1] == "-229345007"),
    ];
    for (flags, holds) in questions {
        let expected = Vec::from_iter(rows(&RAISED).into_iter().filter(|row| holds(row)));
        assert!(!expected.is_empty(), "{flags}");
        assert_eq!(rows(&search(flags)), expected, "{flags}");
    }
}

#[test]
fn a_large_prime_under_a_small_bound_is_searched_by_discriminant() {
    let expected = Vec::from_iter(rows(&RAISED).into_iter().filter(|row| row[1] == "875003125"));
    assert_eq!(rows(&search("--primes 5,280001 --max-disc 9e8")), expected);
}

#[test]
fn a_signature_and_a_group_narrow_a_search_by_primes() {
    let table = search("--primes 5 --signature 2,4 --group 10T4,10T1");
    assert!(
        !rows(&table).is_empty() && rows(&table).iter().all(|row| row[2..] == ["[2, 4]", "10T4"]),
        "{table}"
    );
}

#[test]
#[ignore = "slow"]
fn the_square_planes_are_searched() {
    // Every short generator of the second lies on one, and the shortest of the first.
    for (flags, field) in [
        ("--group 10T4 --min-disc 5^15 --max-disc 5^15", "x^10 - x^5 - 1"),
        (
            "--signature 10,0 --min-disc 5^17 --max-disc 5^17",
            "x^10 - 10*x^8 + 35*x^6 - x^5 - 50*x^4 + 5*x^3 + 25*x^2 - 5*x - 1",
        ),
    ] {
        assert_says(&search(&format!("{flags} --field x^2-5")), &[field]);
    }
}

#[test]
fn a_question_with_no_answer_gets_an_empty_table_and_the_reason() {
    for (flags, reason) in [
        ("--max-disc 1e12 --signature 10,0 --field x^2+1", "has no real place"),
        ("--max-disc 1e12 --signature 0,5 --field x^2-5", "has a real place"),
        ("--primes 2,3,5 --group 10T45", "no field with such a group"),
        ("--max-disc 1e9 --field x^2+163", "the bounds allow none"),
        ("--min-disc 244 --max-disc 485", "the bounds allow none"),
        ("--max-disc 100", "at least 3^5"),
    ] {
        let (table, said) = expect(
            0,
            &TempDir::new().unwrap(),
            &format!("search {flags} --backend cpu --out-dir s"),
        );
        assert_eq!(table.lines().count(), 1);
        assert_says(&said, &["The table is complete", reason]);
    }
}

#[test]
fn a_bound_beyond_the_ranges_is_refused_with_its_figures() {
    let directory = TempDir::new().unwrap();
    for (flags, cause) in [
        ("--max-disc 1e15", "an index can be"),
        ("--max-disc 1e16 --signature 10,0 --field x^2-5", "under 2^40"),
        ("--max-disc 1e19", "|dK| is"),
        ("--max-disc 1e30", "under 1e20"),
        ("--signature 10,0", "--max-disc"),
        ("--min-disc 1e10 --max-disc 1e9", "above --max-disc"),
    ] {
        assert_says(&expect(2, &directory, &format!("search {flags} --out-dir s")).1, &[cause]);
        assert!(!directory.path().join("s").exists());
    }
}

#[test]
fn a_forged_result_is_caught() {
    let [unit, result] = ["dat", "out"].map(|it| test_wu("discriminant/real").with_extension(it));
    let directory = directory_with(&[("a.dat", &unit), ("a.out", &result)]);
    assert_expected(&unit, &expect(0, &directory, "run --backend cpu a.dat").0);
    assert_says(&expect(0, &directory, "validate a.dat a.out").0, &["the whole unit"]);
    type Report = martinet::native::v2::Report;
    type Forgery = fn(&mut Report);
    let forgeries: [(Forgery, &str); 4] = [
        (|r| r.blocks[0].decics[0].0[10] += 1, "the decic of no witness"),
        (
            |r| r.blocks[0].decics[0].0 = [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
            "the decic of no witness",
        ),
        (|r| _ = r.blocks[0].decics.pop(), "absent in the result"),
        (|r| r.blocks[1].witnesses -= 1, "the number of witnesses"),
    ];
    for (forge, cause) in forgeries {
        let mut forged = Report::parse(&read(&directory, "a.out")).unwrap();
        forge(&mut forged);
        write(&directory, "b.out", &forged.to_string());
        assert_says(&expect(1, &directory, "validate a.dat b.out").1, &[cause]);
    }
}

/// The fixtures are of the first release with this search, and must never be regenerated.
#[test]
fn a_certificate_binds_the_table_beside_it() {
    let directory = directory_with(&[
        ("c.json", &fixture("certificate-3.json")),
        ("t.tsv", &fixture("certificate-3.tsv")),
    ]);
    let certificate: Value = read(&directory, "c.json").parse().unwrap();
    assert!(certificate["version"] == 3 && certificate.get("fields").is_none());
    let validate = |status, flags| {
        expect(status, &directory, &format!("validate --seconds 0.1 --certificate c.json{flags}"))
    };
    assert_says(&validate(0, "").0, &["the fields were skipped", "Nothing is proved"]);
    let count = format!("{} fields confirmed", certificate["field_count"]);
    assert_says(&validate(0, " --table t.tsv").0, &[&count]);
    let table = read(&directory, "t.tsv");
    write(&directory, "c.tsv", &table[..=table.trim_end().rfind('\n').unwrap()]);
    assert_says(&validate(1, "").1, &["c.tsv is not the table that it binds"]);
    // Only a folder of certificates looks above itself, where any other may find a stranger.
    for (folder, status) in [("other", 0), ("certificates", 1)] {
        std::fs::create_dir(directory.path().join(folder)).unwrap();
        write(&directory, &format!("{folder}/c.json"), &read(&directory, "c.json"));
        expect(
            status,
            &directory,
            &format!("validate --seconds 0.1 --certificate {folder}/c.json"),
        );
    }
    assert!(
        !command(&directory, "validate --table t.tsv a.dat a.out")
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_table_is_not_called_complete_beyond_its_scope() {
    let directory = directory_with(&[
        ("c.json", &fixture("certificate-3.json")),
        ("c.tsv", &fixture("certificate-3.tsv")),
    ]);
    let filtered = |status, filter| {
        expect(status, &directory, &format!("fields --require-complete {filter} c.tsv")).1
    };
    filtered(0, "--max-disc 3e8 --group 10T43");
    for filter in ["--max-disc 4e8", "--group 10T39"] {
        assert_says(&filtered(1, filter), &["asks for more than"]);
    }
    write(&directory, "p.tsv", &format!("# The table is partial.\n{}", read(&directory, "c.tsv")));
    assert_says(&expect(2, &directory, "fields --not-in p.tsv c.tsv").1, &["need not be new"]);
}

//! `getdecics fields`, against PARI/GP called directly and against independently built fields.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use martinet::Decic;
use martinet::getdecics::{Counts, Report};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{effort, fixture, getdecics, units_in};

/// The field of x¹⁰ − 5 again, from the root plus one.
const SHIFTED: &str =
    "x^10 - 10*x^9 + 45*x^8 - 120*x^7 + 210*x^6 - 252*x^5 + 210*x^4 - 120*x^3 + 45*x^2 - 10*x - 4";

pub fn write_result(path: impl AsRef<Path>, polynomials: &str) {
    let decics = match polynomials {
        "" => Vec::new(),
        _ => Decic::parse_lines(polynomials).unwrap(),
    };
    let n = decics.len() as u64;
    let counts = Counts { inspected: n, square_discriminant: n, irreducible: n, unramified: n };
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, Report { decics, counts, seconds: 0 }.to_string()).unwrap();
}

struct Table {
    status: i32,
    text: String,
    messages: String,
}

impl Table {
    fn of(directory: &TempDir, arguments: &[&str]) -> Self {
        Self::from(
            getdecics().current_dir(directory).arg("fields").args(arguments).output().unwrap(),
        )
    }

    fn from(output: Output) -> Self {
        Self {
            status: output.status.code().unwrap(),
            text: String::from_utf8(output.stdout).unwrap(),
            messages: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn rows(&self) -> Vec<Vec<&str>> {
        self.text.lines().skip(1).map(|line| line.split('\t').collect()).collect()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    fn expect(&self, status: i32, words: &[&str]) -> &Self {
        assert_eq!(self.status, status, "{}", self.messages);
        for word in words {
            assert!(self.messages.contains(word), "no {word:?} in {}", self.messages);
        }
        self
    }
}

pub fn gp(script: &str) -> String {
    let mut child = Command::new("gp")
        .args(["-qf", "-D", "parisizemax=1G", "-D", "debugmem=0", "-D", "recover=0"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("this test needs PARI/GP");
    writeln!(child.stdin.take().unwrap(), "{script}").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn isomorphic_fields_share_a_row() {
    let directory = TempDir::new().unwrap();
    let path = |name: &str| directory.path().join(name);
    write_result(path("r/b.out"), &format!("{SHIFTED}\nx^10 + 2\n{SHIFTED}"));
    write_result(path("r/deeper/c.out"), "x^10 - 5\nx^10 - 5*x^5 + 5");
    write_result(path("r/a.out"), "");
    write_result(path("named.txt"), "x^10 - 5120");
    fs::write(path("r/a.dat"), "not a result").unwrap();

    let arguments = ["r", "named.txt", "r/b.out"];
    let table = Table::of(&directory, &arguments);
    table.expect(0, &["3 fields in 4 results"]);
    table.expect(0, &["may be partial"]);
    assert_eq!(
        table.text,
        "polredabs\tdiscriminant\tfactorisation\tsignature\tgroup\tresults\tfound_in\n\
         x^10 + 2\t-5120000000000\t-2^19 * 5^10\t[0, 5]\t10T5\t1\tr/b.out\n\
         x^10 - 5\t19073486328125\t5^19\t[2, 4]\t10T4\t3\tr/b.out\n\
         x^10 - 5*x^5 + 5\t19073486328125\t5^19\t[2, 4]\t10T10\t1\tr/deeper/c.out\n"
    );
    let json = Table::of(&directory, &[&["--json"], &arguments[..]].concat()).json();
    assert_eq!((&json["version"], &json["search"]), (&json!(1), &Value::Null));
    assert_eq!(
        json["fields"][1],
        json!({
            "polredabs": "x^10 - 5", "discriminant": "19073486328125", "factorisation": "5^19",
            "signature": [2, 4], "group": "10T4",
            "found_in": ["r/b.out", "r/deeper/c.out", "named.txt"],
        })
    );
}

/// These have index primes past trial division. For the last, it gives an order that is not maximal.
#[test]
fn large_index_primes_and_large_ramified_primes_are_found() {
    let polynomials = gp("{
        foreach([x^10 - 5, x^10 + 2, x^10 - x^5 - 1], f,
          foreach([x + 3*x^2 - 2*x^3 + x^7, 5*x - 7*x^4 + x^9, 11*x^2 + 9*x], t,
            print(charpoly(Mod(t, f)))));
        print(x^10 - 5 * 65537^2);
        print(x^10 - 65537^3 * 2);
        print(x^10 - 65537^2 * 65539);
    }");
    let expected = gp(&format!(
        "foreach([{}], f, f = polredabs(f); print(f, \"\\t\", nfdisc(f)))",
        polynomials.trim().replace('\n', ",")
    ));
    let directory = TempDir::new().unwrap();
    write_result(directory.path().join("a.out"), &polynomials);
    let table = Table::of(&directory, &["a.out"]);
    let found: BTreeSet<_> =
        table.expect(0, &[]).rows().iter().map(|row| row[..2].join("\t")).collect();
    assert_eq!(found, expected.lines().map(String::from).collect());
    assert_eq!(found.len(), 6);
}

#[test]
fn known_fields_are_recognised_from_random_generators() {
    let known = fs::read_to_string(fixture("known-decics.tsv")).unwrap();
    let mut known: Vec<Vec<&str>> =
        known.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    let mut random = fastrand::Rng::with_seed(10);
    random.shuffle(&mut known);
    let expected: BTreeMap<_, _> =
        known.iter().take(60 * effort()).map(|row| (row[2], (row[3], row[4]))).collect();

    let fields = expected.keys().copied().collect::<Vec<_>>().join(",");
    let generators = gp(&format!(
        "setrand(1); foreach([{fields}], f, my(basis = nfinit(f).zk, g); for(i = 1, 2, \
         until(issquarefree(g) && normlp(g) < 2^62, \
         g = charpoly(Mod(basis * vectorv(10, j, random(3) - 1), f))); print(g)))"
    ));
    let directory = TempDir::new().unwrap();
    write_result(directory.path().join("a.out"), &generators);
    let table = Table::of(&directory, &["."]);
    let rows = table.expect(0, &[]).rows();
    assert_eq!(rows.len(), expected.len());
    let found: BTreeMap<_, _> = rows.iter().map(|row| (row[0], (row[1], row[4]))).collect();
    assert_eq!(found, expected);
}

#[test]
fn many_files_with_many_repeats() {
    let directory = TempDir::new().unwrap();
    for i in 0..3000 {
        let polynomials = if i == 2500 { "x^10 + 2" } else { "x^10 - 5\nx^10 - 5120\nx^10 - 5" };
        write_result(directory.path().join(format!("r/{i:04}.out")), polynomials);
    }
    let table = Table::of(&directory, &["r"]);
    let rows = table.expect(0, &["2 fields in 3000 results"]).rows();
    assert_eq!(rows[0][5..], ["1", "r/2500.out"]);
    assert_eq!(rows[1][5..], ["2999", "r/0000.out"]);
}

#[test]
fn file_names_stay_text() {
    let directory = TempDir::new().unwrap();
    for (name, cell) in [
        ("tab\there\nnext\\.out", r"tab\there\nnext\\.out"),
        ("=1+1.out", "./=1+1.out"),
        ("\");quit();é .out", "./\");quit();é .out"),
    ] {
        write_result(directory.path().join(name), "x^10 - 5");
        assert_eq!(Table::of(&directory, &[name]).expect(0, &[]).rows()[0][6..], [cell]);
        let json = Table::of(&directory, &["--json", name]).json();
        assert_eq!(json["fields"][0]["found_in"], json!([name]));
    }
}

#[test]
fn false_results_are_named_and_the_others_tabulated() {
    let directory = TempDir::new().unwrap();
    let path = |name: &str| directory.path().join(name);
    write_result(path("good.out"), "x^10 - 5");
    write_result(path("reducible.out"), "x^10 - 1");
    write_result(
        path("huge.out"),
        "x^10 + 918273645546372819*x^7 - 192837465564738291*x^2 + 564738291918273645",
    );
    fs::write(path("cut.out"), "x^10 + 2\n").unwrap();
    fs::write(path("code.out"), "x^10 + 2; write(\"ran\", 1)\n").unwrap();
    let table = Table::of(&directory, &["."]);
    table.expect(
        2,
        &["reducible.out: x^10 - 1 is reducible", "huge.out", "cut.out", "code.out", "refused 4"],
    );
    assert_eq!(table.rows().iter().map(|row| row[0]).collect::<Vec<_>>(), ["x^10 - 5"]);
    assert!(!path("ran").exists());

    Table::of(&directory, &["absent"]).expect(2, &["absent"]);
    fs::create_dir(path("empty")).unwrap();
    Table::of(&directory, &["empty"]).expect(2, &["no result"]);
}

#[test]
fn missing_pari_comes_with_advice() {
    let directory = TempDir::new().unwrap();
    write_result(directory.path().join("a.out"), "x^10 - 5");
    for (variable, cause) in
        [("PATH", "`gp` is not on the PATH"), ("GP_DATA_DIR", "lacks its package galdata")]
    {
        let output = getdecics()
            .arg("fields")
            .arg(directory.path())
            .env(variable, directory.path())
            .output();
        Table::from(output.unwrap()).expect(1, &[cause, "apt install pari-gp pari-galdata"]);
    }
}

#[test]
fn an_old_pari_is_named_as_the_cause() {
    use std::os::unix::fs::PermissionsExt;
    let directory = TempDir::new().unwrap();
    write_result(directory.path().join("a.out"), "x^10 - 5");
    let (path, gp) = (std::env::var("PATH").unwrap(), directory.path().join("gp"));
    let script = format!("#!/bin/sh\nPATH='{path}'\nsed 's/version()/[2, 11, 4]/' | gp \"$@\"\n");
    std::fs::write(&gp, script).unwrap();
    std::fs::set_permissions(&gp, PermissionsExt::from_mode(0o755)).unwrap();
    let output =
        getdecics().arg("fields").arg(directory.path()).env("PATH", directory.path()).output();
    Table::from(output.unwrap()).expect(1, &["needs PARI/GP 2.13 or later", "conda install"]);
}

#[test]
fn a_table_is_complete_only_when_every_unit_has_a_true_result() {
    let directory = TempDir::new().unwrap();
    let run = |arguments: &[&str]| {
        let output = getdecics().current_dir(&directory).args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    run(&[
        "generate",
        "--getdecics",
        "--primes",
        "5",
        "--task-size",
        "4000000",
        "--out-dir",
        "search",
    ]);
    let units = units_in(&directory.path().join("search"));
    let names: Vec<_> =
        units.iter().map(|unit| unit.file_stem().unwrap().to_str().unwrap()).collect();
    let result = |name: &str| directory.path().join(format!("r/{name}.out"));
    let table = || Table::of(&directory, &["--json", "--manifest", "search/manifest.jsonl", "r"]);
    let expect_outstanding = |status, cause| {
        let table = table();
        table.expect(status, &[&format!("outstanding: {}\n", names[0]), "partial: 1 of", cause]);
        assert!(!table.messages.contains("is complete"));
        let search = &table.json()["search"];
        assert_eq!(
            (&search["complete"], &search["outstanding"]),
            (&json!(false), &json!([names[0]]))
        );
        assert_eq!(table.json()["fields"].as_array().unwrap().len(), 5);
    };

    // As on a server, no record is beside the results.
    run(&["run", "--backend", "cpu", "--out-dir", "r", "search"]);
    fs::remove_file(directory.path().join("r/.getdecics-finished")).unwrap();
    let truth = fs::read_to_string(result(names[0])).unwrap();
    let listing = |polynomial| {
        let mut report = Report::parse(&truth).unwrap();
        let inspected = report.counts.inspected;
        report.decics = Decic::parse_lines(polynomial).unwrap();
        report.counts = Counts { inspected, square_discriminant: 1, irreducible: 1, unramified: 1 };
        fs::write(result(names[0]), report.to_string()).unwrap();
    };
    fs::remove_file(result(names[0])).unwrap();
    write_result(result("of_another_search"), "x^10 + 2");
    expect_outstanding(0, "left out 1 file");
    fs::write(result(names[0]), "x^10 - 5\n").unwrap();
    expect_outstanding(2, "refused 1 result");
    listing("x^10 + 2");
    expect_outstanding(2, "where 2 ramifies");

    fs::write(result(names[0]), &truth).unwrap();
    let whole = table();
    whole.expect(0, &["is complete", "unramified outside {5}", "quintic subfield"]);
    let search = &whole.json()["search"];
    assert_eq!((&search["complete"], &search["units"]), (&json!(true), &json!(names.len())));
    assert!(search["statement"].as_str().unwrap().contains("quintic subfield"));

    let manifest = directory.path().join("search/manifest.jsonl");
    let text = fs::read_to_string(&manifest).unwrap();
    fs::write(manifest, text.split_inclusive('\n').take(2).collect::<String>()).unwrap();
    assert_eq!(table().expect(2, &["cut short"]).text, "");

    run(&[
        "generate",
        "--getdecics",
        "--primes",
        "2",
        "--field",
        "x^2 + 1",
        "--out-dir",
        "one_field",
    ]);
    run(&["run", "--backend", "cpu", "--out-dir", "one_field", "one_field"]);
    Table::of(&directory, &["--manifest", "one_field", "one_field"])
        .expect(0, &["complete for the decic fields that contain the field of x^2 + 1 and"]);
}

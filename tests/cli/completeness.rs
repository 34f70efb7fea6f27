//! No mishap with the files of a search, of either kind, gives a table that is called complete.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use getdecics::engine::CheckpointFile;
use getdecics::method::native::Native;
use getdecics::method::{Files, Findings, Searching};
use martinet::native;
use serde_json::Value;
use tempfile::TempDir;

use crate::fields::write_result;
use crate::generate::{expect, manifest};
use crate::native::{assert_says, from_windows, read, write};
use crate::tables::piped;

/// A finished search, with its units in `u` and its results in `r`.
struct Finished {
    directory: TempDir,
    /// Of the units, the costliest first.
    names: Vec<String>,
}

impl Finished {
    fn new(options: &str) -> Self {
        let directory = TempDir::new().unwrap();
        expect(0, &directory, &format!("generate {options} --out-dir u"));
        expect(0, &directory, "run --backend cpu --out-dir r u");
        let (_, mut entries) = manifest(&directory.path().join("u"));
        entries.sort_by_key(|entry| std::cmp::Reverse(entry["polynomials"].as_u64()));
        let names = entries.iter().map(|entry| entry["name"].as_str().unwrap().into());
        Self { names: names.collect(), directory }
    }

    fn unit(&self, index: usize) -> String {
        format!("u/{}.dat", self.names[index])
    }

    fn result(&self, index: usize) -> String {
        format!("r/{}.out", self.names[index])
    }

    fn read(&self, file: &str) -> String {
        read(&self.directory, file)
    }

    /// Runs `fields` while these files have other texts, or are missing.
    #[track_caller]
    fn fields_with(
        &self,
        changes: &[(&str, Option<&str>)],
        status: i32,
        flags: &str,
    ) -> (String, String) {
        let put = |file: &str, text: Option<&str>| {
            let path = self.directory.path().join(file);
            let before = fs::read_to_string(&path).ok();
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            text.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
            before
        };
        let before: Vec<_> = changes.iter().map(|&(file, text)| (file, put(file, text))).collect();
        let outcome = expect(status, &self.directory, &format!("fields --manifest u {flags} r"));
        before.iter().for_each(|(file, text)| drop(put(file, text.as_deref())));
        outcome
    }

    #[track_caller]
    fn assert_incomplete(&self, changes: &[(&str, Option<&str>)], status: i32, cause: &str) {
        let (table, log) = self.fields_with(changes, status, "--require-complete");
        assert!(table.is_empty() && !log.contains("is complete"), "{log}");
        assert_says(&log, &[cause]);
    }

    /// `foreign` is a result of another search. `untied` is said of a result of another unit.
    fn assert_each_mishap_shows(&self, foreign: &str, untied: &str) {
        let ([first, second], unit) = ([0, 1].map(|i| self.result(i)), self.unit(0));
        let [one, two, own] = [&first, &second, &unit].map(|file| self.read(file));
        let outstanding = format!("outstanding: {}\n", self.names[0]);
        self.assert_incomplete(&[(&first, None)], 1, &outstanding);
        self.assert_incomplete(&[(&first, Some(&two)), (&second, Some(&one))], 2, untied);
        self.assert_incomplete(&[(&first, Some(&two))], 2, untied);
        self.assert_incomplete(&[(&first, Some(foreign))], 2, untied);
        self.assert_incomplete(&[(&first, Some(&one[..one.len() - 9]))], 2, &first);

        let list = self.read("u/manifest.jsonl");
        let line = list.split_inclusive('\n').nth(1).unwrap();
        for text in [list.replace(line, ""), list.replace(line, &line.repeat(2))] {
            self.assert_incomplete(&[("u/manifest.jsonl", Some(&text))], 2, "has been changed");
        }

        let saved = [(&*unit, Some(&*from_windows(&own))), (&*first, Some(&*from_windows(&one)))];
        let (table, log) = self.fields_with(&saved, 0, "--require-complete --json");
        let table: Value = table.parse().unwrap();
        assert_eq!(table["fields"].as_array().unwrap().len(), 5);
        assert_eq!(table["search"]["on_trust"], 0);
        assert!(log.contains("is complete") && !log.contains("trust"), "{log}");
    }
}

#[test]
fn native_results_are_tied_to_their_units() {
    let search = Finished::new(&format!("--native {}", crate::native::SMALL));
    let other = Finished::new("--native --primes 3");
    search.assert_each_mishap_shows(&other.read(&other.result(0)), "the result of another unit");

    let report = |i| native::v2::Report::parse(&search.read(&search.result(i))).unwrap();
    let index = (0..).find(|&i| report(i).decics().count() > 0).unwrap();
    let (file, truth) = (search.result(index), report(index));
    let forged = |change: fn(&mut native::v2::Report)| {
        let mut forged = truth.clone();
        change(&mut forged);
        forged.to_string()
    };
    let idle = forged(|r| r.blocks.fill(native::Outcome::default()));
    search.assert_incomplete(&[(&file, Some(&idle))], 2, "it shows no work");
    let (copy, differing) = (file.replace("r/", "r/more/"), forged(|r| r.blocks[0].hash ^= 1));
    search.assert_incomplete(&[(&copy, Some(&differing))], 2, "the same unit differs");

    // A result states its unit, whose file then adds nothing.
    let without_unit = [(&*file, Some(&*idle)), (&search.unit(index), None)];
    search.assert_incomplete(&without_unit, 2, "it shows no work");

    let shorter = forged(|r| r.unit.from = r.unit.range().end);
    search.assert_incomplete(&[(&file, Some(&shorter))], 2, "it does not begin where");
    let narrower = forged(|r| r.unit.largest_norm = Some(5_u128.pow(12)));
    search.assert_incomplete(&[(&file, Some(&narrower))], 2, "the result of another unit");
    let end = search.names.iter().max().unwrap();
    let (end, mut early) = (
        format!("r/{end}.out"),
        native::v2::Report::parse(&search.read(&format!("r/{end}.out"))).unwrap(),
    );
    early.unit.blocks.last_mut().unwrap().until = native::v2::Position(vec![98]);
    search.assert_incomplete(&[(&end, Some(&early.to_string()))], 2, "the result of another unit");
}

#[test]
fn getdecics_results_are_tied_by_the_record_or_else_taken_on_trust() {
    let search = Finished::new("--getdecics --primes 5 --task-size 3e7");
    let other = Finished::new("--getdecics --primes 3");
    search.assert_each_mishap_shows(&other.read(&other.result(0)), "does not tie it to its unit");
    let (unit, own) = (search.unit(0), search.read(&search.unit(0)));
    for text in [&search.read(&search.unit(1)), &own[..own.len() / 2], &format!("{own}0.5\n")] {
        let cause = format!("{unit}: its checksum is not the one in the manifest");
        search.assert_incomplete(&[(&unit, Some(text))], 2, &cause);
    }
    let (_, log) = search.fields_with(&[], 2, "--certificate c.json");
    assert_says(&log, &["a certificate needs a native search"]);

    fs::remove_file(search.directory.path().join("r/.getdecics-finished")).unwrap();
    let (table, log) = search.fields_with(&[], 1, "--require-complete");
    assert!(table.is_empty() && log.contains("complete only on trust"), "{log}");
    let (table, log) = search.fields_with(&[], 0, "--json");
    let units = search.names.len();
    assert_eq!(table.parse::<Value>().unwrap()["search"]["on_trust"], units);
    assert_says(&log, &[&format!("For {units} of {units} units it is taken on trust")]);

    let idle = martinet::getdecics::Report::default().to_string();
    let cause = "inspected 0 polynomials, far from the manifest's estimate";
    search.assert_incomplete(&[(&search.result(0), Some(&idle))], 2, cause);
}

/// A finished search in `s`, and its table.
fn searched() -> (TempDir, String) {
    let directory = TempDir::new().unwrap();
    let line = "search --primes 5 --task-size 5e6 --backend cpu --out-dir s";
    let (table, _) = expect(0, &directory, line);
    (directory, table)
}

#[test]
fn a_partial_table_says_so_wherever_it_goes() {
    let (directory, whole) = searched();
    for place in ["s", "s/results"] {
        let (table, log) = expect(0, &directory, &format!("fields --require-complete {place}"));
        assert!(table == whole && table.starts_with("polredabs") && log.contains("is complete"));
    }
    write(&directory, "whole", &expect(0, &directory, "fields --json s").0);
    let search = |line| expect(0, &directory, line).0.parse::<Value>().unwrap()["search"].clone();
    let again = search("fields --json whole");
    assert!(again["complete"] == true && again["scope"]["primes"][0] == 5, "{again}");
    assert_eq!(search("fields --json --group 4 whole")["scope"], Value::Null);
    let mut cut: Value = read(&directory, "whole").parse().unwrap();
    cut["fields"].as_array_mut().unwrap().pop();
    write(&directory, "cut", &cut.to_string());
    assert_eq!(search("fields --json cut"), Value::Null);

    let first = whole.lines().nth(1).unwrap().rsplit('\t').next().unwrap();
    fs::remove_file(directory.path().join(first)).unwrap();
    write(&directory, "t.tsv", &from_windows(&expect(0, &directory, "fields s").0));
    write(&directory, "t.json", &expect(0, &directory, "fields --json s/results").0);
    for source in ["t.tsv", "t.json", "--group 4 t.tsv", "whole t.tsv", "t.json whole"] {
        for format in
            ["--format tsv", "--format gp", "--format sage", "--format magma", "--summary"]
        {
            let (table, log) =
                expect(0, &directory, &format!("fields --unchecked {format} {source}"));
            assert_says(table.lines().next().unwrap(), &["The table is partial"]);
            assert_says(&log, &["The table is partial"]);
        }
        let (table, _) = expect(0, &directory, &format!("fields --json {source}"));
        assert_eq!(table.parse::<Value>().unwrap()["search"]["complete"], false);
    }
    assert_says(&expect(1, &directory, "fields --find x^10-3 t.tsv").1, &["is partial"]);
}

#[test]
fn a_partial_table_has_the_fields_of_checkpoints() {
    let (directory, whole) = searched();
    let result = directory.path().join(whole.lines().nth(1).unwrap().rsplit('\t').next().unwrap());
    let unit =
        directory.path().join("s/units").join(result.with_extension("dat").file_name().unwrap());
    let region = Native::parse_unit(&unit, &fs::read_to_string(&unit).unwrap()).unwrap();
    let replace = Box::new(|path: &Path, bytes: &[u8]| Ok(fs::write(path, bytes)?));
    let (mut file, mut checkpoint) =
        CheckpointFile::<Native>::open(result.with_extension("checkpoint"), &region, replace)
            .unwrap();
    let (sieve, control) = (getdecics_cpu::native::Sieve::default(), martinet::Control::default());
    let mut batches = Native::batches(&region, &checkpoint.found);
    while let Some(cut) = batches(&sieve, 1e6) {
        Findings::append(
            &mut checkpoint.found,
            Native::start(&sieve, cut.batch, &control).unwrap()().unwrap(),
        );
    }
    file.save(checkpoint).unwrap();
    fs::remove_file(&result).unwrap();
    let (table, log) = expect(0, &directory, "fields s");
    let rows = table.split_once('\n').unwrap().1;
    // The number of files that hold each field is as it was.
    let start = |row: &str| row.rsplit_once('\t').unwrap().0.to_owned();
    assert!(rows.lines().map(start).eq(whole.lines().map(start)), "{table}");
    assert_says(&log, &["and 1 checkpoint", "is partial"]);
}

#[test]
fn a_certificate_goes_through_links_and_pipes_and_never_costs_the_table() {
    let (directory, table) = searched();
    let certificate = read(&directory, "s/certificate.json");
    symlink("kept.json", directory.path().join("link")).unwrap();
    expect(0, &directory, "fields --certificate link s");
    assert_eq!(read(&directory, "kept.json"), certificate);
    let both = piped(&directory, "fields --certificate /dev/stdout s", b"");
    assert_eq!(both, table.clone() + &certificate);
    let verdict = piped(&directory, "validate --certificate /dev/stdin", certificate.as_bytes());
    assert_says(&verdict, &["is exactly 5"]);
    assert_eq!(expect(1, &directory, "fields --certificate absent/c.json s").0, table);
}

#[test]
fn a_file_counts_once_and_a_refused_one_not_at_all() {
    let directory = TempDir::new().unwrap();
    let path = |name: &str| directory.path().join(name);
    write_result(path("r/a.out"), "x^10 - 5");
    symlink("a.out", path("r/b.out")).unwrap();
    fs::hard_link(path("r/a.out"), path("r/c.out")).unwrap();
    write_result(path("r/refused.out"), "x^10 - 5\nx^10 + 2\nx^10 - 1");
    write(&directory, "copy.out", &read(&directory, "r/a.out"));
    let (table, log) =
        expect(2, &directory, "fields --columns polredabs,results r ./r r/../r/a.out copy.out");
    assert_eq!(table, "polredabs\tresults\nx^10 - 5\t2\n");
    assert_says(&log, &["1 field in 2 results", "refused 1 result"]);
}

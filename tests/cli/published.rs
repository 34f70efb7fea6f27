//! The tables and certificates in `tables/`.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::common::{effort, fixture, skip};
use crate::fields::gp;
use crate::generate::command;
use crate::native::table_digest;

/// The certificates that are checked by a search are the cheapest ones, up to this estimated time.
const CORE_SECONDS: u64 = 3;

/// The rows that PARI/GP confirms.
const ROWS: usize = 40;

/// The files with this extension in a folder and below it, by name.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut found: Vec<_> = paths
        .flat_map(|path| match path.extension().is_some_and(|own| own == extension) {
            true => vec![path],
            false => files(&path, extension),
        })
        .collect();
    found.sort();
    found
}

/// The files of `tables/` with this extension. Without any, the test is skipped.
fn published(extension: &str) -> Vec<PathBuf> {
    let found = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tables"), extension);
    if found.is_empty() {
        skip(&format!("a file *.{extension} in tables/"));
    }
    found
}

fn is_survey(table: &Path) -> bool {
    table.parent().unwrap().ends_with("surveys")
}

fn certificates() -> Vec<(PathBuf, Value)> {
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let certificate: Value = text.parse().unwrap();
        // Only the list of fields may grow with the search.
        assert!(text.len() - certificate["fields"].to_string().len() < 1_000_000, "{path:?}");
        (path, certificate)
    };
    published("json").into_iter().map(read).collect()
}

fn texts(list: &Value) -> Vec<&str> {
    let items = list.as_array().into_iter().flatten();
    items.map(|item| item.as_str().unwrap()).collect()
}

fn complete_tables() -> impl Iterator<Item = PathBuf> {
    published("tsv").into_iter().filter(|path| !is_survey(path))
}

/// The digest of the first five columns, as they stand in the file.
fn plain_digest(table: &Path) -> String {
    let row = |row: &str| Vec::from_iter(row.split('\t').take(5)).join("\t") + "\n";
    let text: String = fs::read_to_string(table).unwrap().lines().map(row).collect();
    format!("{:x}", Sha256::digest(text))
}

fn assert_read_as_they_stand(tables: impl Iterator<Item = PathBuf>) {
    let directory = TempDir::new().unwrap();
    for table in tables {
        assert_eq!(table_digest(&directory, &table), plain_digest(&table), "{table:?}");
    }
}

#[test]
fn the_small_tables_are_read_as_they_stand() {
    assert_read_as_they_stand(
        complete_tables().filter(|it| it.metadata().unwrap().len() < 1 << 19),
    );
}

#[test]
#[ignore = "slow"]
fn all_tables_are_read_as_they_stand() {
    assert_read_as_they_stand(complete_tables());
}

#[test]
fn each_table_is_the_one_that_a_certificate_states() {
    let tables: HashMap<_, _> = complete_tables().map(|it| (plain_digest(&it), it)).collect();
    let mut stated = BTreeSet::new();
    for (path, certificate) in certificates() {
        let digest = certificate["table_sha256"].as_str().unwrap();
        // The largest tables are not kept.
        if certificate["field_count"].as_u64().is_some_and(|count| count > 100_000) {
            continue;
        }
        let table = fs::read_to_string(
            tables.get(digest).unwrap_or_else(|| panic!("{path:?} has no table")),
        );
        let table = table.unwrap();
        let fields = table.lines().skip(1).map(|row| row.split('\t').next().unwrap());
        match certificate["field_count"].as_u64() {
            Some(count) => assert_eq!(fields.count() as u64, count, "{path:?}"),
            None => assert!(fields.eq(texts(&certificate["fields"])), "{path:?}"),
        }
        stated.insert(digest.to_owned());
    }
    for (digest, path) in &tables {
        assert!(stated.contains(digest), "{path:?} has no certificate");
    }
}

#[test]
fn the_small_certificates_are_valid() {
    let (directory, mut certificates) = (TempDir::new().unwrap(), certificates());
    let cost = |certificate: &Value| certificate["core_seconds"].as_u64().unwrap();
    // Among equals, those that have the most fields.
    certificates.sort_by_key(|(_, c)| (cost(c), std::cmp::Reverse(texts(&c["fields"]).len())));
    let mut spent = 0;
    for (path, certificate) in certificates {
        if spent >= CORE_SECONDS * effort() as u64 {
            break;
        }
        spent += cost(&certificate);
        let mut validate = command(&directory, "validate --seconds 0.3 --certificate");
        let output = validate.arg(&path).output().unwrap();
        assert!(
            output.status.success() && output.stdout.starts_with(b"valid"),
            "{path:?}: {output:?}"
        );
    }
}

#[test]
fn pari_confirms_a_sample_of_the_rows() {
    let mut rows = Vec::new();
    for path in published("tsv") {
        let table = fs::read_to_string(&path).unwrap();
        assert_eq!(table.starts_with("# The table is partial"), is_survey(&path), "{path:?}");
        let lines = table.lines().skip(is_survey(&path).into());
        let own: Vec<Vec<_>> = lines.map(|row| row.split('\t').collect()).collect();
        let columns = ["polredabs", "discriminant", "group"]
            .map(|name| own[0].iter().position(|own| *own == name).unwrap());
        let distinct: BTreeSet<_> = own.iter().map(|row| row[columns[0]]).collect();
        assert_eq!(distinct.len(), own.len(), "{path:?}");
        rows.extend(own[1..].iter().map(|row| columns.map(|i| row[i].to_owned())));
    }
    let sample = fastrand::Rng::with_seed(5).choose_multiple(rows, ROWS * effort());
    let call = |[f, ..]: &[String; 3]| {
        format!("f = polredabs({f}); print(f, \";\", nfdisc(f), \";10T\", polgalois(f)[3]);\n")
    };
    let expected: String = sample.iter().map(|row| row.join(";") + "\n").collect();
    assert_eq!(gp(&sample.iter().map(call).collect::<String>()), expected);
}

#[test]
fn every_known_field_within_a_claim_is_listed() {
    let known = fs::read_to_string(fixture("known-decics.tsv")).unwrap();
    let known: Vec<Vec<_>> = known.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    for (path, certificate) in certificates() {
        let (search, listed) = (&certificate["search"], texts(&certificate["fields"]));
        let primes = search["primes"].as_array().unwrap();
        // The other scopes are compared with these tables below.
        if primes.is_empty()
            || search.get("num_primes").is_some()
            || search.get("subfield").is_some()
        {
            continue;
        }
        let bound = search["max_disc"].as_str().map(|bound| bound.parse::<rug::Integer>().unwrap());
        for row in &known {
            let size: rug::Integer = row[3].trim_start_matches('-').parse().unwrap();
            let is_claimed = row[0].split(',').all(|p| primes.contains(&p.parse().unwrap()))
                && texts(&search["base_fields"]).contains(&row[1])
                && bound.as_ref().is_none_or(|bound| size <= *bound);
            assert!(!is_claimed || listed.contains(&row[2]), "{path:?} lacks {}", row[2]);
        }
    }
}

/// The methods check each other: by primes and by discriminant, over quadratic and quintic subfields.
#[test]
fn a_field_of_one_table_is_in_each_other_whose_scope_holds_it() {
    let has_quadratic = |n| matches!(n, 1..=6 | 9..=12 | 17..=22 | 27 | 28 | 33 | 40..=43);
    let has_quintic = |n| matches!(n, 1..=5 | 8 | 11 | 12 | 14..=16 | 22..=25 | 29 | 34 | 36..=39);
    let (mut rows, mut scopes) = (Vec::new(), HashMap::<_, (Value, BTreeSet<_>)>::new());
    for (path, certificate) in certificates() {
        let table =
            path.parent().unwrap().with_file_name(path.with_extension("tsv").file_name().unwrap());
        let Ok(table) = fs::read_to_string(table) else { continue };
        let own = Vec::from_iter(
            table.lines().skip(1).map(|row| Vec::from_iter(row.split('\t').map(String::from))),
        );
        // The tables over the base fields of one set of primes make one scope together.
        let name =
            path.file_stem().unwrap().to_str().unwrap().split("_K").next().unwrap().to_owned();
        let (search, listed) =
            scopes.entry(name).or_insert((certificate["search"].clone(), BTreeSet::new()));
        search["is_joined"] = path.file_name().unwrap().to_str().unwrap().contains("_K").into();
        listed.extend(own.iter().map(|row| row[0].clone()));
        rows.extend(own);
    }
    let certified = rows.len();
    for path in published("tsv").into_iter().filter(|path| is_survey(path)) {
        let table = fs::read_to_string(path).unwrap();
        rows.extend(table.lines().skip(2).map(|row| row.split('\t').map(String::from).collect()));
    }
    let invariants = rows.iter().map(|row| {
        let factors = row[2].trim_start_matches('-').split(" * ");
        let ramified = Vec::from_iter(factors.map(|it| it.split('^').next().unwrap()));
        let group: u32 = row[4][3..].parse().unwrap();
        let size = row[1].parse::<f64>().unwrap().abs();
        (&row[0], size, ramified, &row[3], group)
    });
    let invariants = Vec::from_iter(invariants);
    let mut held = 0;
    for (name, (search, listed)) in &scopes {
        let numbers = |member: &str| {
            Vec::from_iter(search[member].as_array().into_iter().flatten().map(Value::to_string))
        };
        let (primes, places) = (numbers("primes"), numbers("real_places"));
        let bound =
            search["max_disc"].as_str().map_or(f64::INFINITY, |bound| bound.parse().unwrap());
        let (is_restricted, mut absent) =
            (search["every_base_field"] == false && search["is_joined"] == false, BTreeSet::new());
        let (most, is_quintic) = (search["num_primes"].as_u64(), search["subfield"] == "quintic");
        for &(field, size, ref ramified, signature, group) in &invariants {
            let is_claimed = size <= bound
                && (primes.is_empty() || ramified.iter().all(|p| primes.iter().any(|it| it == p)))
                && most.is_none_or(|most| ramified.len() as u64 <= most)
                && (places.is_empty()
                    || places.iter().any(|it| signature.starts_with(&format!("[{it},"))))
                && if is_quintic { has_quintic(group) } else { has_quadratic(group) };
            if is_claimed && !listed.contains(field) {
                assert!(is_restricted, "{name} lacks {field}");
                absent.insert(field);
            } else {
                held += usize::from(is_claimed);
            }
        }
        if is_restricted {
            // A decic factors over each quadratic field that its field contains.
            let base_fields = texts(&search["base_fields"]).join(", ").replace('x', "y");
            let call = |f: &&String| {
                format!("foreach([{base_fields}], k, if(#nffactor(k, {f})~ > 1, print({f})));\n")
            };
            assert_eq!(
                gp(&(absent.iter().map(call).collect::<String>() + "print(1)")),
                "1\n",
                "{name} lacks these"
            );
        }
    }
    assert!(held > certified + 100, "{held}");
}

#[test]
fn tables_together_are_complete_for_just_what_they_cover() {
    let (directory, all) = (TempDir::new().unwrap(), "5 11 2-3 2-5_K5 2-5_Km4 quintic-one-prime");
    for (tables, filter, claim) in [
        (
            all,
            "--primes 11",
            Some("a quadratic or a quintic field and are unramified outside {11}"),
        ),
        (all, "--primes 2,3 --max-disc 1e20", Some("<= 1e20 that contain a quadratic field and")),
        (all, "--primes 997", Some("contain a quintic field")),
        (all, "--primes 2,5 --field x^2+1 --field x^2-5", Some("{2, 5}")),
        (all, "--primes 2,5 --max-disc 2e4", Some("{2, 5}")),
        (all, "--primes 11 --field x^2+11", Some("that contain a quadratic field and")),
        (all, "--primes 2,5", None),
        (all, "--primes 5,11", None),
        (all, "--max-disc 1e9", None),
        (all, "--primes 2,3 --group 10T39", None),
        ("5 disc-1e10", "--max-disc 1e10 --signature 2,4", Some("of signature [2, 4]")),
        ("5 disc-1e10", "--max-disc 10000000001", None),
    ] {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tables");
        let mut fields = command(&directory, &format!("fields --require-complete {filter}"));
        let output = fields
            .args(tables.split(' ').map(|it| root.join(format!("{it}.tsv"))))
            .output()
            .unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(claim.is_none().into()), "{filter}: {log}");
        assert!(claim.is_none_or(|claim| log.contains(claim)), "{filter}: {log}");
    }
}

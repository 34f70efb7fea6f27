//! Writing a certificate, and checking true and false ones.

use martinet::native::v2::Report;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::{SMALL, assert_says, begin_with_version_1, from_windows, names, read, write};
use crate::generate::expect;

pub const FILE: &str = "s/certificate.json";

/// The members of a certificate and of its search, in the order that its checksum takes them.
const MEMBERS: &str = "format version claim program command search units parts core_seconds \
    table_sha256 fields field_count units_in_a_group units_sha256 results_sha256 parts_in_a_block block_hashes \
    blocks sha256 primes base_fields every_base_field task_size native max_disc method earlier_bounds subfield";

fn compact(value: &Value) -> String {
    let Value::Object(object) = value else {
        return value.to_string();
    };
    let member = |name| Some(format!("\"{name}\":{}", compact(object.get(name)?)));
    let members: Vec<_> = MEMBERS.split(' ').filter_map(member).collect();
    format!("{{{}}}", members.join(","))
}

/// The file with its checksum made right, as the manual defines it.
pub fn sealed(mut certificate: Value) -> String {
    certificate["sha256"] = json!("");
    certificate["sha256"] = json!(format!("{:x}", Sha256::digest(compact(&certificate))));
    certificate.to_string()
}

/// The digest of a stored table, as the manual defines it.
pub fn table_digest(directory: &TempDir, table: &std::path::Path) -> String {
    let line = "fields --columns polredabs,discriminant,factorisation,signature,group";
    let output = crate::generate::command(directory, line).arg(table).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    format!("{:x}", Sha256::digest(output.stdout))
}

pub fn searched(options: &str) -> (TempDir, Value) {
    searched_in(TempDir::new().unwrap(), options)
}

fn searched_in(directory: TempDir, options: &str) -> (TempDir, Value) {
    let (table, _) = expect(0, &directory, &format!("search {options} --out-dir s"));
    write(&directory, "t.tsv", &table);
    let certificate = read(&directory, FILE).parse().unwrap();
    (directory, certificate)
}

#[test]
fn a_true_certificate_needs_no_other_file() {
    let (directory, certificate) = searched(&format!("{SMALL} --max-disc 5^17"));
    let digest = table_digest(&directory, "t.tsv".as_ref());
    assert_eq!(certificate["table_sha256"], digest);
    expect(0, &directory, "run --simd portable --threads 1 --out-dir r s/units");
    expect(0, &directory, "fields --manifest s/units --certificate again.json r");
    assert_eq!(read(&directory, "again.json"), read(&directory, FILE));

    let elsewhere = TempDir::new().unwrap();
    write(&elsewhere, "c.json", &from_windows(&read(&directory, FILE)));
    let (verdict, _) = expect(0, &elsewhere, "validate --certificate c.json --seconds 1000");
    let claim = "the number of decic fields with |disc| <= 762939453125 that contain a quadratic \
        field and are unramified outside {5} is exactly 2 (computed by getdecics ";
    assert_says(&verdict, &["valid (2 fields confirmed", "all of them searched", claim, &digest]);
    let (verdict, _) = expect(0, &elsewhere, "validate --certificate c.json --seconds 1e-9");
    let last = verdict.lines().last().unwrap();
    assert_says(last, &["is at least 2", "only sampled", "With 1 of ", "would be at most 0.9;"]);
    assert!(!verdict.contains("exactly") && !verdict.contains(&digest), "{verdict}");
    for (flags, is_whole) in [("", true), (" --sample 1", true), (" --sample 0.5", false)] {
        let (verdict, _) = expect(0, &elsewhere, &format!("validate --certificate c.json{flags}"));
        assert_eq!(verdict.contains(claim), is_whole, "{verdict}");
    }

    let mut too_large = certificate;
    too_large["fields"][0] = json!("x^10 - 5");
    write(&elsewhere, "c.json", &sealed(too_large));
    let (_, log) = expect(1, &elsewhere, "validate --certificate c.json");
    assert_says(&log, &["x^10 - 5, whose discriminant is beyond the bound"]);
}

#[test]
fn a_false_certificate_is_refused_even_with_a_true_checksum() {
    let directory = TempDir::new().unwrap();
    begin_with_version_1(&directory);
    let (directory, truth) = searched_in(directory, "--primes 5");
    assert_eq!(truth["version"], 1);
    let check = |status, text: &str, cause: &str| {
        write(&directory, "c.json", text);
        let (_, log) = expect(status, &directory, "validate --certificate c.json --seconds 1000");
        assert_says(&log, &[cause]);
    };
    let with = |pointer: &str, value: Value| {
        let mut forged = truth.clone();
        *forged.pointer_mut(pointer).unwrap() = value;
        forged
    };
    let flipped = |pointer: &str| {
        let digits = truth.pointer(pointer).unwrap().as_str().unwrap();
        let first = if digits.starts_with('0') { 1 } else { 0 };
        with(pointer, json!(format!("{first}{}", &digits[1..])))
    };
    let claim = truth["claim"].as_str().unwrap();
    for (forged, cause) in [
        (flipped("/table_sha256"), "the digest of the table"),
        (flipped("/units_sha256/0"), "not those that this program plans"),
        (flipped("/results_sha256/0"), "the digests of its results"),
        (flipped("/block_hashes/0"), "block 1 has "),
        (with("/claim", json!(claim.replace("{5}", "{2, 5}"))), "its claim is not"),
        (with("/fields/0", json!("x^10 - 5120")), "not the polredabs"),
        (with("/fields/0", json!("x^10 - 5")), "listed twice"),
        (with("/fields/0", json!("x^10 + 2")), "where 2 ramifies"),
        (with("/command", json!("true")), "its command is not"),
        (with("/results_sha256", json!([])), "two digests for each"),
        (with("/parts_in_a_block", json!(0)), "one hash for each block"),
    ] {
        check(1, &forged.to_string(), "invalid: c.json: its checksum is wrong");
        check(1, &sealed(forged), cause);
    }

    check(1, &sealed(with("/search/base_fields", json!([]))), "not those of a search");
    check(1, &sealed(with("/format", json!("a table"))), "not a certificate");
    let mut padded = with("/units_in_a_group", json!(2));
    assert_eq!(padded["units"], 1);
    padded["units"] = json!(2);
    check(1, &sealed(padded), "not those that this program plans");

    // The last field is left out of the list, the claim and the table.
    let table = read(&directory, "t.tsv");
    write(&directory, "t.tsv", table.trim_end().rsplit_once('\n').unwrap().0);
    let mut short = with("/table_sha256", json!(table_digest(&directory, "t.tsv".as_ref())));
    short["claim"] = json!(claim.replace("exactly 5", "exactly 4"));
    let hidden = short["fields"].as_array_mut().unwrap().pop().unwrap();
    check(1, &sealed(short), &format!("the field of {} is missing", hidden.as_str().unwrap()));

    check(1, &read(&directory, FILE)[..400], "this is not a whole certificate");
    for other in ["", "\n", "<html>Not found</html>", r#"{"version": 1, "fields": []}"#] {
        check(2, other, "this is not a whole certificate");
    }
    check(2, &sealed(with("/version", json!(99))), "it has version 99");
    let mut earlier = flipped("/units_sha256/0");
    earlier["program"] = json!("getdecics 0.0.1");
    check(2, &sealed(earlier), "Use \"getdecics 0.0.1\", which wrote it");
}

#[test]
fn a_forged_result_shows_in_its_certificate_and_a_missing_one_gives_none() {
    let (directory, _) = searched("--primes 5");
    let file = format!("s/results/{}.out", names(&directory, "s/units")[0]);
    let mut report = Report::parse(&read(&directory, &file)).unwrap();
    report.blocks.iter_mut().for_each(|part| part.decics.clear());
    write(&directory, &file, &report.to_string());
    let certify = "fields --manifest s/units --certificate c.json s/results";
    expect(0, &directory, certify);
    let (_, log) = expect(1, &directory, "validate --certificate c.json --seconds 1000");
    assert_says(&log, &["invalid: c.json: the field of ", " is missing"]);

    for name in [&file, "c.json"] {
        std::fs::remove_file(directory.path().join(name)).unwrap();
    }
    assert_says(&expect(1, &directory, certify).1, &["outstanding: ", "not complete"]);
    assert!(!directory.path().join("c.json").exists());
}

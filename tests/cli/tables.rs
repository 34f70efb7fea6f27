//! The columns, formats and filters of a table, stored tables, and looking up a field.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::fixture;
use crate::fields::{gp, write_result};
use crate::generate::{command, expect};
use crate::native::{assert_says, from_windows, read, write};

/// By rising discriminant: 10T5 over Q(√−2), then 10T1, 10T4 and 10T10 over Q(√5).
const FIELDS: [&str; 4] = [
    "x^10 + 2",
    "x^10 - 10*x^8 + 35*x^6 - x^5 - 50*x^4 + 5*x^3 + 25*x^2 - 5*x - 1",
    "x^10 - 5",
    "x^10 - 5*x^5 + 5",
];

const ALL_COLUMNS: &str = "polredabs,discriminant,factorisation,signature,group,results,found_in,\
    quadratic_subfield,quintic_subfield,root_discriminant,group_order";

/// A directory with the result `r/a.out`, which holds [`FIELDS`], and its table `t.tsv`.
fn tabulated() -> TempDir {
    let directory = TempDir::new().unwrap();
    write_result(directory.path().join("r/a.out"), &FIELDS.join("\n"));
    write(&directory, "t.tsv", &expect(0, &directory, "fields r").0);
    directory
}

/// What a command prints, given these bytes through a pipe.
pub fn piped(directory: &TempDir, line: &str, bytes: &[u8]) -> String {
    let mut command = command(directory, line);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(bytes).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn first_column(table: &str) -> Vec<&str> {
    let rows = table.lines().skip(1);
    rows.map(|row| row.split('\t').next().unwrap()).collect()
}

#[test]
fn pari_loads_the_gp_format_and_confirms_every_column() {
    let directory = TempDir::new().unwrap();
    let name = "a\");quit();\\.out";
    write_result(directory.path().join(name), &FIELDS.join("\n"));
    let line = format!("fields --format gp --columns {ALL_COLUMNS} {name}");
    write(&directory, "t.gp", &expect(0, &directory, &line).0);
    let printed = gp(&format!(
        "x = 7; read({:?}); print(x, \" \", #columns, \" \", fields[1][7]);
        sub(f, n) = my(all = nfsubfields(f, n)); if(#all, polredabs(all[1][1]), 0);
        {{foreach(fields, r, my(f = r[1], d = nfdisc(f), g = polgalois(f));
          print(r[2..5] == [d, r[3], nfinit(f).sign, Str(\"10T\", g[3])] && eval(r[3]) == d
            && r[8..9] == [sub(f, 2), sub(f, 5)] && abs(r[10] - abs(d)^0.1) < 1e-4 && r[11] == g[1]))}}",
        directory.path().join("t.gp")
    ));
    assert_eq!(printed, "7 11 a\");quit();\\\\.out\n1\n1\n1\n1\n");
}

#[test]
fn a_long_table_loads_into_gp_as_it_starts() {
    let directory = TempDir::new().unwrap();
    let table = concat!(env!("CARGO_MANIFEST_DIR"), "/tables/disc-1e10.tsv");
    let mut fields = crate::common::getdecics();
    let output = fields.args(["fields", "--format", "gp", table]).output().unwrap();
    write(&directory, "t.gp", str::from_utf8(&output.stdout).unwrap());
    write(
        &directory,
        "q.gp",
        "read(\"t.gp\"); print(#fields, \" \", poldegree(fields[#fields][1])); quit",
    );
    let mut gp = std::process::Command::new("gp");
    let output = gp.args(["-qf", "q.gp"]).current_dir(&directory).output().unwrap();
    assert_eq!(output.stdout, b"10565 10\n", "{output:?}");
}

#[test]
fn the_other_systems_get_their_own_syntax() {
    let directory = tabulated();
    let columns = "--columns polredabs,discriminant,signature,group,quintic_subfield";
    for (format, expected) in [
        (
            format!("sage {columns}"),
            "fields = (lambda x: [\n  {\"polredabs\": x**10 - 5*x**5 + 5, \
             \"discriminant\": 19073486328125, \"signature\": [2, 4], \"group\": \"10T10\", \
             \"quintic_subfield\": None}\n])(polygen(QQ, \"x\"))\n",
        ),
        (
            format!("magma {columns}"),
            "fields := [\n  rec<Decic | polredabs := x^10 - 5*x^5 + 5, discriminant := \
             19073486328125, signature := [2, 4], group := \"10T10\">\n\
             ] where x is PolynomialRing(Rationals()).1\n  where Decic is \
             recformat<polredabs, discriminant, signature, group, quintic_subfield>;\n",
        ),
    ] {
        let line = format!("fields --group 10T10 --format {format} t.tsv");
        assert_eq!(expect(0, &directory, &line).0, expected);
    }
}

#[test]
fn filters_and_the_summary_work_on_results_and_on_stored_tables() {
    let directory = tabulated();
    for (flags, kept) in [
        ("--group 10T4,5", &[0, 2][..]),
        ("--signature 10,0 --signature [0,5]", &[0, 1]),
        ("--field y**2-20", &[1, 2, 3]),
        ("--min-disc 5^19", &[2, 3]),
        ("--max-disc 5120000000000 --field x^2+2", &[0]),
        ("--group 10T45", &[]),
        ("--primes 3..7,11", &[1, 2, 3]),
        ("--primes 2", &[]),
    ] {
        for source in ["r", "t.tsv"] {
            let (table, _) = expect(0, &directory, &format!("fields {flags} {source}"));
            let mut found = first_column(&table);
            found.sort_by_key(|field| FIELDS.iter().position(|own| own == field));
            assert!(found.into_iter().eq(kept.iter().map(|&i| FIELDS[i])), "{flags}: {table}");
        }
    }
    assert_eq!(
        expect(0, &directory, "fields --summary t.tsv").0,
        "group\torder\tx^2 - x - 1\tx^2 + 2\ttotal\n10T1\t10\t1\t0\t1\n10T4\t20\t1\t0\t1\n\
         10T5\t40\t0\t1\t1\n10T10\t100\t1\t0\t1\ntotal\t\t3\t1\t4\n"
    );
    for (flags, cause) in [
        ("--group 10T46", "from 10T1 to 10T45"),
        ("--primes 2,6", "6 is not a prime"),
        ("--signature 3,4", "r1 + 2*r2 = 10"),
        ("--field x^2-4", "reducible"),
        ("--columns group,group", "group is listed twice"),
        ("--format lmfdb --columns group", "its own columns"),
    ] {
        let (_, log) = expect(2, &directory, &format!("fields {flags} t.tsv"));
        assert_says(&log, &[cause]);
    }
}

#[test]
fn a_stored_table_is_read_back_however_it_was_saved() {
    let directory = tabulated();
    let table = read(&directory, "t.tsv");
    let quoted = |line: &str| format!("\"{}\"\n", line.replace('\t', "\"\t\""));
    let bare = expect(0, &directory, "fields --columns polredabs,results,found_in r").0;
    for text in [
        from_windows(&table),
        table.replace('\n', "\r"),
        table.replace("polredabs", "Polredabs").replace("found_in", "Found in"),
        table.lines().map(quoted).collect(),
        format!("# Four fields\n\n{}", table.trim_end()),
        from_windows(&expect(0, &directory, "fields --json r").0),
        bare,
        format!("Four fields\t\t\n{}", table.replace("-5120000000000", "-5.12E+12")),
        table.lines().map(quoted).collect::<String>().replace('\t', ","),
        table.replace("x^10 - 5\t", "x^10 - 5120\t"),
    ] {
        write(&directory, "saved", &text);
        assert_eq!(expect(0, &directory, "fields saved saved").0, table, "{text}");
    }
    let utf_16 = format!("\u{feff}{}", table.replace('\n', "\r\n"));
    let utf_16 = Vec::from_iter(utf_16.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(piped(&directory, "fields /dev/stdin", &utf_16), table);
    for (from, to, cause) in [
        ("-5120000000000", "5120000000000", "saved:3: discriminant: the field has -5120000000000"),
        ("2^19", "2^18", "saved:3: factorisation: the field has -2^19 * 5^10"),
        ("[0, 5]", "[4, 3]", "saved:3: signature: the field has [0, 5]"),
        ("10T5", "10T43", "saved:3: group: the field has 10T5"),
        ("\t10T5\t1\tr/a.out", "", "saved:3: expected 7 cells"),
        ("x^10 + 2", "x^10 - 4", "saved:3: x^10 - 4 is reducible"),
        ("x^10 + 2", "x^9 + 2", "saved:3: polredabs: "),
        ("\t", " ", "saved:1: expected a table with the column polredabs"),
    ] {
        write(&directory, "saved", &table.replace(from, to));
        assert_says(&expect(2, &directory, "fields saved").1, &[cause]);
    }
}

#[test]
fn a_field_has_one_row_and_is_found_however_a_table_spells_it() {
    let directory = tabulated();
    write(&directory, "other", "polredabs\nx^10 - 5120\nx^10 - 125\n");
    assert_eq!(
        expect(0, &directory, "fields --threads 1 t.tsv other").0,
        read(&directory, "t.tsv")
    );
    let (found, _) = expect(0, &directory, "fields --find x^10-5 other");
    assert_eq!(first_column(&found), ["x^10 - 5"]);

    write(&directory, "other", &read(&directory, "t.tsv").replace("10T4", "10T43"));
    assert_says(&expect(2, &directory, "fields --find x^10-5 other").1, &["other:4: group"]);
    assert_says(&expect(2, &directory, "fields --unchecked other t.tsv").1, &["x^10 - 5 disagree"]);
}

/// With no PARI/GP, only a table that needs no confirming can be read.
#[test]
fn a_certified_table_is_taken_as_it_stands_until_it_is_changed() {
    let directory = TempDir::new().unwrap();
    let published =
        |name| fs::read_to_string(format!("{}/tables/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let is_read =
        |line| command(&directory, line).env("PATH", "").output().unwrap().status.success();
    write(&directory, "5.tsv", &published("5.tsv"));
    assert!(!is_read("fields 5.tsv") && is_read("fields --unchecked 5.tsv"));
    for place in ["5.json", "certificates/5.json", "search/certificate.json"] {
        let path = directory.path().join(place);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, published("certificates/5.json")).unwrap();
        write(&directory, "5.tsv", &from_windows(&published("5.tsv")));
        assert!(is_read("fields --require-complete 5.tsv"), "{place}");
        write(&directory, "5.tsv", &published("5.tsv").replace("10T1\n", "10T2\n"));
        assert!(!is_read("fields 5.tsv"), "{place}");
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn results_and_tables_come_through_pipes() {
    let directory = tabulated();
    let line = "fields --columns polredabs,group";
    let table = expect(0, &directory, &format!("{line} r")).0;
    for text in [read(&directory, "r/a.out"), expect(0, &directory, "fields --json r").0] {
        for name in ["/dev/stdin", "-"] {
            assert_eq!(piped(&directory, &format!("{line} {name}"), text.as_bytes()), table);
        }
    }
}

#[test]
fn a_folder_gives_its_tables_unless_it_holds_results() {
    let directory = tabulated();
    write(&directory, "more.tsv", "polredabs\nx^10 - 3\n");
    write(&directory, "index.tsv", "name\tfields\nmore\t1\n");
    assert_says(&expect(0, &directory, "fields .").1, &["4 fields in 1 result"]);
    fs::remove_dir_all(directory.path().join("r")).unwrap();
    assert_says(&expect(0, &directory, "fields .").1, &["5 fields in 2 tables"]);
}

/// The fixture was written before tables could be read back, and must never be regenerated.
#[test]
fn a_version_1_table_in_json_is_read() {
    let directory = TempDir::new().unwrap();
    let text = fs::read_to_string(fixture("version-1.json")).unwrap();
    write(&directory, "t.json", &text);
    let again: Value = expect(0, &directory, "fields --json t.json").0.parse().unwrap();
    assert_eq!(again["fields"], text.parse::<Value>().unwrap()["fields"]);
    assert_eq!(again["fields"][0]["signature"], json!([0, 5]));

    write(&directory, "t.json", &text.replace("\"version\": 1", "\"version\": 2"));
    assert_says(&expect(2, &directory, "fields t.json").1, &["t.json: ", "has version 2"]);
}

#[test]
fn a_field_is_found_from_any_polynomial_as_it_is_pasted() {
    let directory = tabulated();
    let find = |polynomial: &str| {
        let output = command(&directory, "fields t.tsv --find").arg(polynomial).output().unwrap();
        let [table, log] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        (output.status.code().unwrap(), table, log)
    };
    let large =
        gp("setrand(1); print(charpoly(Mod(sum(i = 0, 9, random(10^30) * x^i) / 77, x^10 - 5)));
        print(x^10 + sum(i = 0, 9, random(10^40) * x^i))");
    let (large, hard) = large.trim().split_once('\n').unwrap();
    for polynomial in [
        large,
        "Qx, x = polynomial_ring(QQ); K, a = number_field(x^10 - 5)",
        "x^10 - 5120",
        "-5*T**10 + 1",
        "x^{10} - 125",
        "K<a> := NumberField(R![-5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]);",
    ] {
        let (status, table, _) = find(polynomial);
        assert_eq!((status, first_column(&table)), (0, vec!["x^10 - 5"]), "{polynomial}");
    }
    for (polynomial, expected, cause) in [
        ("x^10 - 3", 1, "is not in the table"),
        ("x^10 - 4", 2, "reducible"),
        ("x^10 - 5; quit()", 2, "the polynomial to find"),
        (hard, 1, "is not in the table"),
    ] {
        let (status, table, log) = find(polynomial);
        assert_eq!((status, table.as_str()), (expected, ""));
        assert_says(&log, &[cause]);
    }
}

/// The table of {5} as JSON in `t.json`, which claims this scope too.
fn claiming(scope: Value) -> TempDir {
    let directory = TempDir::new().unwrap();
    std::os::unix::fs::symlink(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tables"),
        directory.path().join("tables"),
    )
    .unwrap();
    let mut table: Value = expect(0, &directory, "fields --json tables/5.tsv").0.parse().unwrap();
    table["search"]["scope"].as_object_mut().unwrap().extend(scope.as_object().unwrap().clone());
    write(&directory, "t.json", &table.to_string());
    directory
}

#[test]
fn each_absent_field_gets_its_reason() {
    let directory = claiming(json!({}));
    write(
        &directory,
        "list",
        &from_windows("# Some\npolredabs\nx^10 - 5120,\n\nx^10 - 3\nx^10 - 125\n"),
    );
    let (table, log) =
        expect(1, &directory, "fields --find x^10+x^5-1 --find-all list tables/5.tsv");
    assert_eq!(first_column(&table), ["x^10 - x^5 - 1", "x^10 - 5"]);
    assert_says(
        &log,
        &[
            "x^10 - 125: The field, whose polredabs is x^10 - 5, is in the table.",
            "x^10 - 3: The field is not in the table. It is outside the scope, as a field where 2 ramifies.",
        ],
    );
    write(&directory, "bare", "polredabs\nx^10 - 5\n");
    for (line, status, why) in [
        ("--find x^10-3 bare", 1, "not known to be complete"),
        (
            "--find x^10-3 tables/5.tsv tables/2-7.tsv",
            1,
            "of 2 as a field where 2, 3 and 5 ramify.",
        ),
        (
            "--find x^10-x-1 tables/5.tsv tables/2.tsv tables/disc-1e10.tsv",
            1,
            "3 complete tables: of 2 as a field where 173 and 60042893 ramify; of 1 as a field of disc",
        ),
        (
            "--find x^10-x^8+x^6+2*x^2+1 tables/disc-1e10.tsv",
            1,
            "as a field which has no quadratic subfield",
        ),
        ("--find x^10-2 tables/2-5_K5.tsv", 1, "which contains no base field"),
        ("--find x^10-5 --find x^10-4 bare", 2, "number 2, x^10-4: it is reducible"),
    ] {
        assert_says(&expect(status, &directory, &format!("fields {line}")).1, &[why]);
    }
}

#[test]
fn a_complete_table_that_lacks_a_field_of_its_scope_is_an_error() {
    let by_bound = json!({"primes": [], "base_fields": [], "max_disc": "1e13"});
    for (name, value, status, why) in [
        ("max_disc", json!("5119999999999"), 1, "as a field of discriminant -5120000000000"),
        ("real_places", json!([2]), 1, "as a field of signature [0, 5]"),
        ("groups", json!([4]), 1, "as a field with the Galois group 10T5"),
        ("groups", json!([5]), 2, "claims to be complete"),
    ] {
        let mut scope = by_bound.clone();
        scope[name] = value;
        let directory = claiming(scope);
        assert_says(&expect(status, &directory, "fields --find x^10+2 t.json").1, &[why]);
        write(&directory, "theirs", "polredabs\nx^10 + 2\nx^10 - x - 1\n");
        let (table, _) = expect(status / 2 * 2, &directory, "fields --not-in t.json theirs");
        assert_eq!(first_column(&table).len(), 2);
    }
}

#[test]
fn a_row_lost_from_a_certified_table_and_a_filter_beyond_the_tables_are_told() {
    let directory = claiming(json!({}));
    let whole = read(&directory, "tables/5.tsv");
    let rows = whole.lines().filter(|row| !row.starts_with("x^10 - 5\t"));
    write(&directory, "5.tsv", &(Vec::from_iter(rows).join("\n") + "\n"));
    write(&directory, "5.json", &read(&directory, "tables/certificates/5.json"));
    for (line, status, why) in [
        ("fields --find x^10-5 5.tsv", 2, "BUT IS ONE"),
        ("fields --unchecked --find x^10-5 5.tsv", 2, "BUT IS ONE"),
        ("fields --not-in 5.tsv tables/5.tsv", 2, "but lacks that of x^10 - 5"),
        ("fields --primes 5 --require-complete 5.tsv tables/2.tsv", 1, "not known to be complete"),
        ("fields 5.tsv", 0, "does not have the digest"),
        ("validate --certificate 5.json --table 5.tsv", 1, "is not the table"),
        ("fields 5.json", 2, "it is a certificate"),
        ("fields --primes 2,29 tables/2.tsv tables/29.tsv", 0, "not known to be complete"),
    ] {
        let (output, log) = expect(status, &directory, line);
        assert_says(&(output + &log), &[why]);
    }
}

#[test]
fn a_base_field_of_any_size_selects_its_fields() {
    let rows = "polredabs\nx^10 - 5\nx^10 - 3\nx^10 - 4099\nx^10 - 4111\nx^10 - x - 1\n";
    let line = "fields --field x^2-20 --field x^2-4099 t.tsv";
    let directory = TempDir::new().unwrap();
    write(&directory, "t.tsv", rows);
    let (table, _) = expect(0, &directory, line);
    assert_eq!(first_column(&table), ["x^10 - 5", "x^10 - 4099"]);
}

#[test]
fn names_are_kept_and_a_damaged_line_is_asked_again() {
    let directory = tabulated();
    let (table, kept) = (read(&directory, "t.tsv"), read(&directory, "r/.getdecics-names"));
    assert_eq!(expect(0, &directory, "fields r").0, table);
    assert_eq!(read(&directory, "r/.getdecics-names"), kept);

    let damaged = kept.replace("\"group\": 4}", "\"group\": 6}");
    assert_ne!(damaged, kept);
    write(&directory, "r/.getdecics-names", &damaged);
    assert_eq!(expect(0, &directory, "fields r").0, table);
    let added = read(&directory, "r/.getdecics-names").replace(&damaged, "");
    assert!(added.trim().lines().count() == 1 && added.ends_with("\"group\": 4}"), "{added}");
}

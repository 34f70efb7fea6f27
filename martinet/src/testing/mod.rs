//! What the tests of this crate share.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use rug::Integer;

use crate::QuadraticField;
use crate::syntax::cursor::Lines;
use crate::syntax::polynomial::monic;

/// The number of cases to try: `base` times `GETDECICS_TEST_EFFORT`.
pub fn cases(base: usize) -> usize {
    let effort = std::env::var("GETDECICS_TEST_EFFORT");
    base * effort.map_or(1, |text| text.parse().expect("the effort is a number"))
}

/// Says that a test did not run, past the capture of output. In CI that is a failure.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "{reason}");
    writeln!(std::io::stderr(), "SKIPPED: {reason}").unwrap();
}

/// What a script prints. `None` if PARI/GP is not installed.
pub fn gp_text(script: String) -> Option<String> {
    let mut command = Command::new("gp");
    command.args(["-q", "-f", "-s", "64M", "-D", "recover=0"]);
    let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            skip("gp is not installed (Debian: pari-gp)");
            return None;
        }
        child => child.unwrap(),
    };
    let mut stdin = child.stdin.take().unwrap();
    let writer = std::thread::spawn(move || stdin.write_all(script.as_bytes()));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "gp failed");
    writer.join().unwrap().unwrap();
    Some(String::from_utf8(output.stdout).unwrap())
}

/// The integers on each line of [`gp_text`].
pub fn gp(script: String) -> Option<Vec<Vec<Integer>>> {
    let integers = |line: &str| {
        let words = line.split(['[', ']', ',', ' ']).filter(|w| !w.is_empty());
        words.map(|word| word.parse().unwrap()).collect()
    };
    Some(gp_text(script)?.lines().map(integers).collect())
}

/// The same, where all are small.
pub fn gp_numbers(script: String) -> Option<Vec<Vec<i64>>> {
    let numbers = |line: Vec<Integer>| line.iter().map(|n| n.to_i64().unwrap()).collect();
    Some(gp(script)?.into_iter().map(numbers).collect())
}

/// The polynomial of w, for PARI/GP.
pub fn polynomial(field: QuadraticField) -> String {
    format!("x^2-({})*x+({})", field.t(), field.n())
}

/// A decic field, with a quadratic subfield and a set outside which it is unramified.
#[derive(Debug)]
pub struct DecicField {
    pub primes: Vec<u32>,
    pub base: QuadraticField,
    pub decic: String,
}

/// The fields of the reference table in random order, but those for {2, 5} last: they are three
/// quarters of the table, and the slowest.
pub fn known_fields() -> Option<Vec<DecicField>> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/known-decics.tsv");
    let Ok(table) = std::fs::read_to_string(path) else {
        skip("../shared/known-decics.tsv is absent");
        return None;
    };
    let field = |row: &str| {
        let row: Vec<_> = row.split('\t').collect();
        let [_, b, c] = monic(&mut Lines::new(row[1]).next().unwrap(), "K").unwrap();
        DecicField {
            primes: row[0]
                .split(',')
                .map(|p| p.trim().parse().unwrap())
                .collect(),
            base: QuadraticField::new(-b, c).unwrap(),
            decic: row[2].into(),
        }
    };
    let mut fields: Vec<_> = table.lines().skip(1).map(field).collect();
    fastrand::Rng::with_seed(4).shuffle(&mut fields);
    fields.sort_by_key(|field| field.primes == [2, 5]);
    Some(fields)
}

/// The ways to ramify, as lists of [e, f], and one way not to.
pub const SPLITTING_TYPES: [&str; 8] = [
    "[[2,1],[1,3]]",
    "[[3,1],[1,2]]",
    "[[4,1],[1,1]]",
    "[[5,1]]",
    "[[2,1],[2,1],[1,1]]",
    "[[3,1],[2,1]]",
    "[[2,2],[1,1]]",
    "[[1,5]]",
];

/// Whether a splitting type is wild above p.
pub fn is_wild(splitting: &str, p: u32) -> bool {
    (2..6).any(|e| e % p == 0 && splitting.contains(&format!("[{e},")))
}

/// Each of 2, 3, 5 and 7 with a field in which it splits, one in which it stays inert, and one in
/// which it ramifies.
pub fn places() -> Vec<(QuadraticField, u32)> {
    let fields = [(1, 2), (1, -1), (0, -6), (0, -2), (0, 2)];
    let fields = fields.map(|(t, n)| QuadraticField::new(t, n).unwrap());
    let mut pairs: Vec<_> = (fields.iter())
        .flat_map(|&field| [2, 3, 5, 7].map(|p| (field, p)))
        .collect();
    let mut seen = std::collections::HashSet::new();
    pairs.retain(|(field, p)| {
        seen.insert((
            *p,
            Integer::from(field.discriminant()).kronecker(&(*p).into()),
        ))
    });
    assert_eq!(pairs.len(), 12);
    pairs
}

/// Every field whose w has a norm from −40 to 39.
pub fn small_fields() -> impl Iterator<Item = QuadraticField> {
    (-1..=1).flat_map(|t| (-40..40).filter_map(move |n| QuadraticField::new(t, n)))
}

/// Functions for PARI/GP that print integers of quintic extensions.
pub const INTEGERS_GP: &str = include_str!("integers.gp");

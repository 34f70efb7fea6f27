//! The size of a search, as a table and as a sentence.

use std::io::{self, Write};

use martinet::generation::{Estimate, Outline};
use rug::Integer;

/// A search over more base fields than this shows only their sum.
const MAX_ROWS: usize = 31;

/// The search over one base field.
pub struct Row {
    pub name: String,
    pub estimate: Estimate,
}

/// The rows that closed formulas give.
pub fn outlined(outlines: &[Outline], task_size: u64) -> Vec<Row> {
    let row = |outline| Row {
        name: name(outline),
        estimate: outline.estimate(task_size),
    };
    outlines.iter().map(row).collect()
}

/// The polynomial of a base field, as its units spell it.
pub fn name(outline: &Outline) -> String {
    let odd = outline.discriminant().is_odd();
    let constant = (Integer::from(odd) - outline.discriminant()) / 4u32;
    let sign = if constant < 0 { '-' } else { '+' };
    format!(
        "x^2{} {sign} {}",
        if odd { " - x" } else { "" },
        constant.abs()
    )
}

pub fn total(rows: &[Row]) -> Estimate {
    rows.iter().map(|row| row.estimate).sum()
}

/// Prints the table on stdout.
pub fn print(rows: &[Row]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let mut line = |name: &str, [units, vectors, tuples, polynomials, disk, time]: [String; 6]| {
        writeln!(
            out,
            "{name:<20} {units:>8} {vectors:>8} {tuples:>8} {polynomials:>12} {disk:>11} {time:>16}"
        )
    };
    let titles = [
        "units",
        "vectors",
        "tuples",
        "polynomials",
        "disk",
        "time on a core",
    ];
    line("base field", titles.map(String::from))?;
    if rows.len() <= MAX_ROWS {
        for row in rows {
            line(&row.name, cells(row.estimate))?;
        }
    }
    if rows.len() > 1 {
        line(&format!("all {}", rows.len()), cells(total(rows)))?;
    }
    Ok(())
}

pub fn sentence(estimate: Estimate) -> String {
    let [units, _, _, polynomials, disk, time] = cells(estimate);
    format!("{units} units, {polynomials} polynomials, {disk} of disk and {time} on one core")
}

fn cells(estimate: Estimate) -> [String; 6] {
    let Estimate { units, work } = estimate;
    [
        count(units),
        count(work.vectors),
        count(work.tuples),
        count(work.polynomials),
        bytes(estimate.bytes()),
        time(work.seconds()),
    ]
}

fn count(count: f64) -> String {
    if count < 1e6 {
        format!("{count:.0}")
    } else {
        format!("{count:.1e}")
    }
}

pub fn bytes(bytes: f64) -> String {
    in_largest_unit(
        bytes,
        &[("kB", 1e3), ("MB", 1e6), ("GB", 1e9), ("TB", 1e12)],
    )
}

fn time(seconds: f64) -> String {
    let (hour, day) = (3600.0, 86_400.0);
    let units = [
        ("s", 1.0),
        ("min", 60.0),
        ("hours", hour),
        ("days", day),
        ("years", 365.25 * day),
    ];
    in_largest_unit(seconds, &units)
}

fn in_largest_unit(amount: f64, units: &[(&str, f64)]) -> String {
    let (name, size) = units
        .iter()
        .rfind(|(_, size)| amount >= *size)
        .unwrap_or(&units[0]);
    match amount / size {
        small @ ..10.0 => format!("{small:.1} {name}"),
        large => format!("{} {name}", count(large)),
    }
}

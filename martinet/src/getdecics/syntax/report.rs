//! The result file: decics, then six lines of statistics.

use std::fmt;

use crate::getdecics::report::{Counts, Report};
use crate::syntax::Result;
use crate::syntax::cursor::{Cursor, Lines};
use crate::syntax::polynomial::{monic, push_decic};

const COMPLETE: &str = "#   The search is complete. Stats:";
const TESTS: [&str; 3] = ["PolDisc", "irreducibility", "field disc"];

impl Report {
    /// Reads a complete result, and checks that it agrees with itself: no counter exceeds the one
    /// before, the percentages follow from the counters, and the last one counts the decics.
    pub fn parse(text: &str) -> Result<Self> {
        let mut lines = Lines::new(text);
        let mut decics = Vec::new();
        let mut line = loop {
            let mut line = lines.require("its statistics: the result is incomplete")?;
            if line.peek() == Some(b'#') {
                break line;
            }
            push_decic(&mut decics, line).map_err(|error| {
                if decics.is_empty() && monic::<3>(&mut line.clone(), "").is_ok() {
                    return line.error("this looks like a workunit, not a result");
                }
                error
            })?;
        };
        line.expect_phrase(COMPLETE)?;
        line.expect_end()?;

        let mut next = || lines.require("the last of its statistics: the result is incomplete");
        let inspected = figure(next()?, "#   Inspected", "polynomials.")?;
        let square_discriminant = passes(next()?, TESTS[0], inspected)?;
        let irreducible = passes(next()?, TESTS[1], square_discriminant)?;
        let line = next()?;
        let unramified = passes(line, TESTS[2], irreducible)?;
        if unramified != decics.len() as u64 {
            let listed = decics.len();
            let cause =
                format!("the count is {unramified}, but the polynomials listed are {listed}");
            return Err(line.error(cause));
        }
        let seconds = figure(next()?, "#   Elapsed Time =", "(sec)")?;
        if let Some(line) = lines.next() {
            return Err(line.expected("the end of the file after the statistics"));
        }
        let counts = Counts { inspected, square_discriminant, irreducible, unramified };
        Ok(Self { decics, counts, seconds })
    }
}

/// Reads a line that is a number between two phrases.
fn figure(mut line: Cursor, before: &str, after: &str) -> Result<u64> {
    line.expect_phrase(before)?;
    let value = line.natural("a count")?;
    line.expect_phrase(after)?;
    line.expect_end()?;
    Ok(value)
}

/// Reads the line that says how many of `tried` polynomials passed a test.
fn passes(mut line: Cursor, test: &str, tried: u64) -> Result<u64> {
    line.expect_phrase(&format!("#   Num Polys passing {test} test ="))?;
    let place = line.mark();
    let passed = line.natural("a count")?;
    line.expect_phrase("(")?;
    if passed > tried {
        return Err(place.error(format!("{passed} polynomials cannot pass out of {tried}")));
    }
    let place = line.mark();
    let (mantissa, exponent) = line.decimal("a percentage")?;
    line.expect_phrase("%).")?;
    line.expect_end()?;
    let printed: f64 = format!("{mantissa}e{exponent}").parse().expect("a float");
    let share = percentage(passed, tried);
    // C libraries break ties in different ways, and compilers may round the quotient once more or
    // less, so the text cannot be compared.
    let slack = 2.0 * f64::from(f32::EPSILON);
    if !(six_digits(share * (1.0 - slack))..=six_digits(share * (1.0 + slack))).contains(&printed) {
        return Err(place.error(format!("{passed} out of {tried} is {}%", like_c(share))));
    }
    Ok(passed)
}

/// A percentage, rounded to single precision.
fn percentage(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { f64::from((100.0 * part as f64 / whole as f64) as f32) }
}

/// x to six digits. They survive in a double, whose shortest form has no trailing zeros.
fn six_digits(x: f64) -> f64 {
    format!("{x:.5e}").parse().expect("a float")
}

/// A percentage as C's `%g` prints it.
fn like_c(percentage: f64) -> String {
    let rounded = six_digits(percentage);
    match rounded {
        0.0 | 1e-4.. => rounded.to_string(),
        // An exponent has two digits at least.
        1e-9.. => format!("{rounded:e}").replace("e-", "e-0"),
        _ => format!("{rounded:e}"),
    }
}

/// The result file, as GetDecics writes it.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for decic in &self.decics {
            writeln!(f, "{decic}")?;
        }
        let c = self.counts;
        let stages = [c.inspected, c.square_discriminant, c.irreducible, c.unramified];
        writeln!(f, "{COMPLETE}")?;
        writeln!(f, "#   Inspected {} polynomials.", c.inspected)?;
        for (test, pair) in TESTS.iter().zip(stages.windows(2)) {
            let (passed, share) = (pair[1], like_c(percentage(pair[1], pair[0])));
            writeln!(f, "#   Num Polys passing {test} test = {passed} ({share}%).")?;
        }
        writeln!(f, "#   Elapsed Time = {} (sec)", self.seconds)
    }
}

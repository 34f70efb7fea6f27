//! The optional lines of a unit: the scale, then up to four pairs of limits.

use std::fmt;

use rug::Integer;

use super::cursor::{Cursor, Lines};
use super::{Result, Warning};
use crate::{Limits, Scale};

const STEPS: [&str; 4] = ["N2", "N1", "k2", "k1"];
/// The largest absolute value of a limit.
const MAX_STEPS: i64 = 1_000_000_000_000_000_000;
/// The scale's denominator, in lowest terms, is at most ten to this power.
const MAX_DECIMALS: u32 = 18;

/// Reads all the lines after the vectors.
///
/// Blank lines do not count, so a blank cannot stand for the scale. It is never misread either:
/// the scale and whole pairs make an odd number of lines, and an even number is refused.
pub fn parse(
    mut lines: Lines,
    vectors: usize,
    warnings: &mut Vec<Warning>,
) -> Result<(Scale, Limits)> {
    let Some(line) = lines.next() else {
        return Ok((Scale::ONE, Limits::default()));
    };
    let scale = scale(line, warnings)?;
    let mut pairs = [None; 4];
    let mut obstacle = (vectors != 1).then(|| format!("the unit has {vectors} vectors, not one"));
    for (pair, name) in pairs.iter_mut().zip(STEPS) {
        let Some(line) = lines.next() else { break };
        let min = limit(line)?;
        let max = limit(lines.next().ok_or_else(|| {
            line.error(format!(
                "half a pair of limits: either the maximum of {name} is missing, \
                 or the scale before the limits is (write 1, not a blank line)"
            ))
        })?)?;
        if let Some(reason) = &obstacle {
            warnings.push(line.warning(format!("the limits on {name} are ignored: {reason}")));
            continue;
        }
        *pair = Some((min, max));
        if min > max {
            let cause = format!("the minimum of {name} exceeds its maximum: nothing is searched");
            warnings.push(line.warning(cause));
        }
        if min != max {
            obstacle = Some(format!("{name} is not limited to one value"));
        }
    }
    if let Some(line) = lines.next() {
        return Err(line.expected("the end of the file after the limits on k1"));
    }
    let [n2, n1, k2, k1] = pairs;
    Ok((scale, Limits { n2, n1, k2, k1 }))
}

fn limit(mut line: Cursor) -> Result<i64> {
    let value = line.integer("a limit (an integer)", MAX_STEPS)?;
    line.expect_end()?;
    Ok(value)
}

/// Reads a decimal number or a fraction, exactly.
fn scale(mut line: Cursor, warnings: &mut Vec<Warning>) -> Result<Scale> {
    let place = line.mark();
    let (mut numerator, exponent) = line.decimal("the scale, a number from 0.5 to 1")?;
    let mut denominator = Integer::from(1);
    if line.eat(b'/') {
        denominator = line.natural("a denominator")?.into();
    }
    line.expect_end()?;
    if denominator == 0 {
        return Err(place.error("the scale is divided by zero"));
    }
    let power = Integer::from(Integer::u_pow_u(10, exponent.unsigned_abs()));
    *(if exponent < 0 {
        &mut denominator
    } else {
        &mut numerator
    }) *= power;
    if numerator > denominator || numerator.clone() * 2 < denominator {
        warnings.push(place.warning("the scale is not from 0.5 to 1, so 1 is used"));
        return Ok(Scale::ONE);
    }
    let common = numerator.clone().gcd(&denominator);
    match (
        (numerator / &common).to_u64(),
        (denominator / &common).to_u64(),
    ) {
        (Some(numerator), Some(denominator)) if denominator <= 10u64.pow(MAX_DECIMALS) => {
            Ok(Scale {
                numerator,
                denominator,
            })
        }
        _ => Err(place.error(format!(
            "the scale is too fine: round it to {MAX_DECIMALS} decimals"
        ))),
    }
}

/// Writes the lines that differ from the defaults, and those before them.
pub fn write(f: &mut fmt::Formatter<'_>, scale: Scale, limits: Limits) -> fmt::Result {
    let Scale {
        numerator,
        denominator,
    } = scale;
    let ten_power = 10u128.pow(MAX_DECIMALS);
    let decimals = u128::from(numerator) * ten_power;
    if numerator == denominator {
        if limits.n2.is_some() {
            writeln!(f, "1.0")?;
        }
    } else if decimals.is_multiple_of(denominator.into()) {
        let digits = (decimals / u128::from(denominator)).to_string();
        writeln!(f, "0.{}", digits.trim_end_matches('0'))?;
    } else {
        writeln!(f, "{numerator}/{denominator}")?;
    }
    let pairs = [limits.n2, limits.n1, limits.k2, limits.k1];
    for (min, max) in pairs.into_iter().map_while(|pair| pair) {
        writeln!(f, "{min}\n{max}")?;
    }
    Ok(())
}

//! Polynomials in one variable.

use std::fmt;
use std::str::FromStr;

use rug::Integer;

use super::Result;
use super::cursor::{Cursor, Lines};
use crate::{Decic, SyntaxError};

/// The most polynomials in one file.
const MAX_DECICS: usize = 1_000_000;

/// Reads the rest of the line as a monic polynomial of degree N − 1, leading coefficient first.
pub fn monic<const N: usize>(line: &mut Cursor, what: &str) -> Result<[i64; N]> {
    let (start, mut terms) = (line.mark(), [None; N]);
    sum(line, what, &mut terms, |sign, digits| {
        let Some(line) = digits else { return Ok(sign) };
        let place = line.mark();
        (i128::from(sign) * i128::from(line.natural("a coefficient")?))
            .try_into()
            .map_err(|_| place.error("too large for a coefficient: it does not fit in 64 bits"))
    })?;
    let coefficients = terms.map(|c| c.unwrap_or(0));
    if coefficients[0] != 1 {
        let (degree, leading) = (N - 1, coefficients[0]);
        let found = format!("the coefficient of degree {degree} is {leading}");
        return Err(start.error(format!("expected {what}, but {found}")));
    }
    Ok(coefficients)
}

/// Reads one line as a polynomial of at most this degree, whose coefficients are fractions of any
/// size. Gives their numerators and positive denominators, from that degree down.
pub fn rational_polynomial(text: &str, degree: usize) -> Result<Vec<(Integer, Integer)>> {
    let what = if degree == 0 { "a number".into() } else { format!("degree {degree}") };
    let empty = || SyntaxError::of_line(1, "expected a term");
    let (mut line, mut terms) =
        (Lines::new(text).next().ok_or_else(empty)?, vec![None; degree + 1]);
    let natural = |line: &mut Cursor| -> Option<Integer> {
        line.peek();
        line.take_while(|byte| byte.is_ascii_digit()).parse().ok()
    };
    sum(&mut line, &what, &mut terms, |sign, digits| {
        let Some(line) = digits else { return Ok((sign.into(), 1.into())) };
        let above = natural(line).expect("a digit comes next") * sign;
        let below = if line.eat(b'/') { natural(line) } else { Some(1.into()) };
        let below = below.filter(|below| *below > 0);
        Ok((above, below.ok_or_else(|| line.error("expected a positive denominator"))?))
    })?;
    Ok(terms.into_iter().map(|c| c.unwrap_or((0.into(), 1.into()))).collect())
}

/// Reads the rest of the line as terms `±c`, `±x^k` and `±c*x^k`, into a place for each power from
/// the highest down. `coefficient` gets a term's sign, and the line if digits come next.
///
/// Terms may come in any order, but a repeated power is more likely a slip than a sum.
fn sum<C>(
    line: &mut Cursor,
    what: &str,
    terms: &mut [Option<C>],
    coefficient: impl Fn(i64, Option<&mut Cursor>) -> Result<C>,
) -> Result<()> {
    let mut variable = None;
    loop {
        let start = line.mark();
        let sign = if line.sign() { -1 } else { 1 };
        let has_digits = matches!(line.peek(), Some(b'0'..=b'9'));
        let value = coefficient(sign, has_digits.then_some(line))?;
        let mut power = 0;
        if !has_digits || line.eat(b'*') {
            let (place, missing) = (line.mark(), if has_digits { "a variable" } else { what });
            let name = line.name().ok_or_else(|| place.expected(missing))?;
            if *variable.get_or_insert(name) != name {
                return Err(place.error("a second variable"));
            }
            power = if line.eat(b'^') { line.natural("an exponent")? } else { 1 };
        } else if line.peek().is_some_and(|byte| byte.is_ascii_alphabetic()) {
            return Err(line.expected("`*`"));
        }
        if power >= terms.len() as u64 {
            return Err(start.error(format!("expected {what}, found a term of degree {power}")));
        }
        if terms[terms.len() - 1 - power as usize].replace(value).is_some() {
            return Err(start.error(format!("a second term of degree {power}")));
        }
        match line.peek() {
            None => return Ok(()),
            Some(b'+' | b'-') => {}
            Some(_) => return Err(line.expected("`+`, `-` or the end of the polynomial")),
        }
    }
}

/// Reads `line` as a decic and adds it to the list.
pub fn push_decic(decics: &mut Vec<Decic>, mut line: Cursor) -> Result<()> {
    if decics.len() == MAX_DECICS {
        return Err(line.error(format!("a file may hold at most {MAX_DECICS} polynomials")));
    }
    decics.push(Decic(monic(&mut line, "a monic polynomial of degree 10")?));
    Ok(())
}

/// Writes a monic polynomial of positive degree, leading coefficient first, as PARI does.
pub fn write_monic(f: &mut fmt::Formatter<'_>, coefficients: &[i64]) -> fmt::Result {
    let degree = coefficients.len() - 1;
    for (power, &c) in (0..=degree).rev().zip(coefficients) {
        if c == 0 {
            continue;
        }
        if power < degree {
            f.write_str(if c < 0 { " - " } else { " + " })?;
        }
        match (c.unsigned_abs(), power) {
            (c, 0) => write!(f, "{c}"),
            (1, 1) => write!(f, "x"),
            (c, 1) => write!(f, "{c}*x"),
            (1, _) => write!(f, "x^{power}"),
            (c, _) => write!(f, "{c}*x^{power}"),
        }?;
    }
    Ok(())
}

impl Decic {
    /// Reads one monic decic a line. Lines that start with `#` are skipped, so a result will do.
    pub fn parse_lines(text: &str) -> Result<Vec<Self>> {
        let mut decics = Vec::new();
        for mut line in Lines::new(text) {
            if line.peek() != Some(b'#') {
                push_decic(&mut decics, line)?;
            }
        }
        Ok(decics)
    }
}

/// As PARI prints it: `x^10 - 4*x^8 + x + 32`.
impl fmt::Display for Decic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_monic(f, &self.0)
    }
}

/// Reads exactly one monic decic, such as `x^10 - 5`.
impl FromStr for Decic {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self> {
        match Self::parse_lines(text)?[..] {
            [decic] => Ok(decic),
            _ => Err(SyntaxError::of_line(1, "expected one polynomial")),
        }
    }
}

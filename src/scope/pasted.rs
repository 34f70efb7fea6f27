//! A polynomial as people paste it from PARI/GP, SageMath, Magma or the LMFDB.
//!
//! The files of a search have one strict syntax, which `martinet` reads. This module respells
//! other texts in that syntax, and keeps only the field that the polynomial defines.

use std::str::FromStr;

use rug::Integer;
use rug::ops::Pow;

use crate::error::Error;

/// A monic polynomial of degree N over Z, from the highest coefficient down, that defines the same
/// field as the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastedPolynomial<const N: usize>(pub Vec<Integer>);

/// A numerator and a positive denominator.
type Fraction = (Integer, Integer);

impl PastedPolynomial<2> {
    pub fn irreducible(text: &str) -> Result<Self, Error> {
        let bad = |cause| Error::BadInput(format!("{text:?}: {cause}"));
        let polynomial: Self = text.parse().map_err(bad)?;
        match polynomial.discriminant().is_perfect_square() {
            true => Err(bad("the polynomial is reducible".into())),
            false => Ok(polynomial),
        }
    }

    /// b² − 4c.
    pub fn discriminant(&self) -> Integer {
        self.0[1].clone().square() - self.0[2].clone() * 4
    }
}

impl<const N: usize> FromStr for PastedPolynomial<N> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = in_ascii(text);
        // Drop `%1 =` or `K.<a> :=`, but not a keyword of the last call, and a closing semicolon.
        let text = text.trim().trim_end_matches(';');
        let before_call = text.rfind('(').filter(|_| text.ends_with(')')).unwrap_or(text.len());
        let text = text[text[..before_call].rfind('=').map_or(0, |at| at + 1)..].trim();
        let coefficients = match text.split_once('[') {
            Some((_, rest)) => list(rest)?,
            None => terms(first_argument(text)?, N)?,
        };
        if coefficients.len() != N + 1 {
            let found = coefficients.len();
            return Err(format!("expected {} coefficients, found {found}", N + 1));
        } else if coefficients[0].0 == 0 {
            return Err(format!("expected an irreducible polynomial of degree {N}"));
        }
        Ok(Self(monic(coefficients)))
    }
}

/// What is inside brackets or a call such as `bnfinit(…, 1)`, or else the whole text.
fn first_argument(text: &str) -> Result<&str, &'static str> {
    let Some((name, rest)) = text.split_once('(') else {
        return Ok(text);
    };
    // A single letter is more likely a factor than a function.
    let is_call = name.chars().count() != 1 && name.chars().all(|c| c.is_alphabetic() || c == '_');
    match rest.strip_suffix(')') {
        Some(inside) if is_call && !inside.contains(['(', ')']) => {
            Ok(inside.split_once(',').map_or(inside, |(first, _)| first))
        }
        _ => Err("expected a sum of terms: multiply out any product or power"),
    }
}

/// Clears the denominators, and multiplies the roots by the leading coefficient.
fn monic(coefficients: Vec<Fraction>) -> Vec<Integer> {
    let common = (coefficients.iter()).fold(Integer::from(1), |lcm, (_, below)| lcm.lcm(below));
    let whole = (coefficients.into_iter()).map(|(above, below)| above * &common / below);
    let whole: Vec<_> = whole.collect();
    let scaled = |(i, c): (u32, &Integer)| c * whole[0].clone().pow(i) / &whole[0];
    (0..).zip(&whole).map(scaled).collect()
}

/// Respells what typesetting, TeX, Oscar's fractions and Magma's nameless variable put in.
fn in_ascii(text: &str) -> String {
    let (mut plain, mut was_raised) = (String::new(), false);
    let text = text.replace("$.1", "x").replace("**", "^").replace("//", "/");
    for c in text.replace(r"\cdot", "*").chars() {
        let raised = "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|digit| digit == c);
        if !std::mem::replace(&mut was_raised, raised.is_some()) && was_raised {
            plain.push('^');
        }
        match (c, raised) {
            (_, Some(digit)) => plain += &digit.to_string(),
            ('−' | '–', _) => plain.push('-'),
            ('·' | '⋅' | '×', _) => plain.push('*'),
            ('{' | '}' | '$' | '\\' | '"' | '\u{feff}' | '\u{200b}', _) => {}
            _ => plain.push(c),
        }
    }
    plain
}

/// Reads the coefficients up to `]`. Their order does not matter, as the reversed polynomial has
/// the inverse roots, and so the same field.
fn list(text: &str) -> Result<Vec<Fraction>, String> {
    let (inside, _) = text.split_once(']').ok_or("expected `]`")?;
    let numbers = inside.split(',').map(|number| Ok(terms(number, 0)?.remove(0)));
    let mut coefficients = numbers.collect::<Result<Vec<_>, String>>()?;
    if coefficients.last().is_some_and(|(above, _)| *above == 1) {
        coefficients.reverse();
    }
    Ok(coefficients)
}

/// Reads a sum of terms, in which `*` may be left out. So may `^`: from a web page, x² is `x2`.
fn terms(text: &str, degree: usize) -> Result<Vec<Fraction>, String> {
    let (mut strict, mut last) = (String::new(), ' ');
    for c in text.chars() {
        if c.is_alphabetic() && strict.trim_end().ends_with(|c: char| c.is_ascii_digit()) {
            strict.push('*');
        } else if c.is_ascii_digit() && last.is_alphabetic() {
            strict.push('^');
        }
        match c {
            _ if c.is_whitespace() => strict.push(' '),
            _ if c.is_alphabetic() && !c.is_ascii() => strict += &format!("u{}u", u32::from(c)),
            _ => strict.push(c),
        }
        last = c;
    }
    martinet::rational_polynomial(&strict, degree).map_err(|error| error.cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<i32>, String> {
        let PastedPolynomial(coefficients) = text.parse::<PastedPolynomial<3>>()?;
        Ok(coefficients.iter().map(|c| c.to_i32().unwrap()).collect())
    }

    #[test]
    fn every_system_s_spelling_gives_the_same_polynomial() {
        for text in [
            "x^3 - 12*x^2 + 5",
            "5-12*T**2+T**3",
            "\u{feff} y^3 - 12 y^2\r\n + 5;",
            r"\( x^{3} - 12 x^{2} + 5 \)",
            "$.1^3 - 12*$.1^2 + 5",
            "x³ − 12x² + 5",
            "x3 − 12x2 + 5",
            "%7 = α^3 - 12*α^2 + 5",
            "K = bnfinit(y^3 - 12*y^2 + 5, 1)",
            "x = polygen(QQ); K.<a> = NumberField(x^3 - 12*x^2 + 5)",
            "K<a> := NumberField(R![5, 0, -12, 1]);",
            "Qx, x = polynomial_ring(QQ); K, a = number_field(x^3 - 12*x^2 + 5)",
            "K, a = number_field(x^3 - 12*x^2 + 5, \"a\", cached = false);",
            "[1, -12, 0, 5]",
            "1/2*x^3 - 6*x^2 + 5/2",
        ] {
            assert_eq!(read(text), Ok(vec![1, -12, 0, 5]), "{text}");
        }
        // The roots are multiplied by the leading coefficient.
        assert_eq!(read("-2x^3 + x + 1"), Ok(vec![1, 0, -2, 4]));
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for (text, cause) in [
            ("", "expected a term"),
            ("x^2 + 1", "of degree 3"),
            ("x^4 + 1", "a term of degree 4"),
            ("x^99999999999999999999999", "too large for an exponent"),
            ("x^3 + y", "second variable"),
            ("x^3 + x + 2*x", "second term of degree 1"),
            ("x^3 + 1 000", "a space inside a number"),
            ("x^3 + 1.5", "a point"),
            ("x^3 + 1/0", "denominator"),
            ("x^3 + 2*", "expected a variable"),
            ("(x^3 + 2)^2", "multiply out"),
            ("(x + 1)*(x^3 + 2)", "multiply out"),
            ("x(x^3 + 2)", "multiply out"),
            ("x^3 + 2^3", "found `^`"),
            ("x^3 + 2³", "found `^`"),
            ("[1, 2, 3]", "4 coefficients, found 3"),
            ("[1, 2; 3, 4]", "found `;`"),
            ("x^3 + 2; quit", "found `;`"),
        ] {
            let error = read(text).expect_err(text);
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}

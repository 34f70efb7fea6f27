//! A scope and its base fields in words, and as flags.

use std::fmt;

use martinet::BaseField;
use rug::Integer;

use super::{Scope, primes};

pub(super) fn joined(numbers: &[u32], prefix: &str, separator: &str) -> String {
    Vec::from_iter(numbers.iter().map(|n| format!("{prefix}{n}"))).join(separator)
}

/// What tells a base field from the others of its scope, in a table or a message.
pub fn name_of(base_field: &BaseField) -> String {
    let polynomial = polynomial_of(base_field);
    match base_field.ramified() {
        _ if base_field.is_rational() => "Q".into(),
        Some(primes) => format!("{polynomial} for {{{}}}", joined(primes, "", ", ")),
        None => polynomial,
    }
}

/// The polynomial of a base field, as its units spell it.
pub fn polynomial_of(base_field: &BaseField) -> String {
    if base_field.is_rational() {
        return "x".into();
    }
    let odd = base_field.discriminant().is_odd();
    let constant = (Integer::from(odd) - base_field.discriminant()) / 4u32;
    let sign = if constant < 0 { '-' } else { '+' };
    format!("x^2{} {sign} {}", if odd { " - x" } else { "" }, constant.abs())
}

impl Scope {
    /// The flags of `getdecics search` that ask for it.
    pub(crate) fn flags(&self) -> String {
        let mut flags = Vec::new();
        if let Some(count) = self.num_primes() {
            flags.push(format!("--primes {} --num-primes {count}", primes::shown(&self.primes)));
        } else if !self.primes.is_empty() {
            flags.push(format!("--primes {}", joined(&self.primes, "", ",")));
        }
        if !self.subfield().is_quadratic() {
            flags.push(format!("--subfield {}", self.subfield()));
        }
        if !self.every_base_field {
            flags.extend(self.polynomials().iter().map(|name| format!("--field '{name}'")));
        }
        flags.extend(self.min_disc().map(|least| format!("--min-disc {least}")));
        flags.extend(self.max_disc().map(|most| format!("--max-disc {most}")));
        flags.extend(self.real_places().iter().map(|r| format!("--signature {r},{}", 5 - r / 2)));
        if !self.groups().is_empty() {
            flags.push(format!("--group {}", joined(self.groups(), "10T", ",")));
        }
        flags.join(" ")
    }
}

/// A phrase that begins with "decic fields". Certificates hold it, so it must not change.
impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut phrases = Vec::from_iter(match (self.min_disc(), self.max_disc()) {
            (Some(least), Some(most)) => Some(format!(" with {least} <= |disc| <= {most}")),
            (Some(least), None) => Some(format!(" with |disc| >= {least}")),
            (None, most) => most.map(|most| format!(" with |disc| <= {most}")),
        });
        if !self.real_places().is_empty() {
            let signatures = self.real_places().iter().map(|r| format!("[{r}, {}]", 5 - r / 2));
            phrases.push(format!(" of signature {}", Vec::from_iter(signatures).join(" or ")));
        }
        if !self.groups().is_empty() {
            phrases
                .push(format!(" with the Galois group {}", joined(self.groups(), "10T", " or ")));
        }
        write!(f, "decic fields{} that contain ", phrases.join(","))?;
        match self.every_base_field {
            true => write!(f, "{} field", self.subfield().words())?,
            false => write!(f, "the field of {}", self.polynomials().join(" or of "))?,
        }
        let outside = match self.num_primes() {
            Some(n) => format!("a set of {n} of the primes {}", primes::shown(&self.primes)),
            None if self.primes.is_empty() => return Ok(()),
            None => format!("{{{}}}", joined(&self.primes, "", ", ")),
        };
        write!(f, " and are unramified outside {outside}")
    }
}

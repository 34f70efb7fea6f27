//! The values of the command's options.

use std::ops::RangeInclusive;

use martinet::{QuadraticField, Unit};
use rug::Integer;
use rug::integer::IsPrime;

use crate::failure::BadInput;

const TASK_SIZES: RangeInclusive<f64> = 1e3..=1e16;

/// One of `--primes`.
pub fn prime(text: &str) -> Result<u32, String> {
    let p: i32 = (text.trim().parse()).map_err(|_| "expected primes below 2^31, such as 2,3")?;
    if p < 2 || Integer::from(p).is_probably_prime(24) == IsPrime::No {
        return Err(format!("{p} is not a prime"));
    }
    Ok(p as u32)
}

/// The primes in rising order.
pub fn prime_set(mut primes: Vec<u32>) -> Result<Vec<u32>, BadInput> {
    primes.sort_unstable();
    let cause = match primes.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => format!("the prime {} is listed twice", pair[0]),
        None if primes.len() > Unit::MAX_PRIMES => {
            format!("at most {} primes are allowed", Unit::MAX_PRIMES)
        }
        None => return Ok(primes),
    };
    Err(BadInput(format!("--primes: {cause}")))
}

/// `--task-size`.
pub fn task_size(text: &str) -> Result<u64, String> {
    let (least, most) = TASK_SIZES.into_inner();
    match text.parse::<f64>() {
        Ok(size) if TASK_SIZES.contains(&size) => Ok(size as u64),
        _ => Err(format!("expected a number from {least:e} to {most:e}")),
    }
}

/// `--field`, which means what it would as the first line of a unit with these primes.
pub fn field(text: &str, primes: &[u32]) -> Result<QuadraticField, BadInput> {
    let cause = if text.trim().is_empty() || text.contains(['\n', '\r']) {
        "expected one polynomial, such as 'x^2 + 1'".to_owned()
    } else {
        match Unit::parse(&format!(
            "{text}\n{primes:?}\n[Mat([[1, 0; 0, 1], 1]), 1]\n"
        )) {
            Ok((unit, _)) => return Ok(unit.field),
            Err(error) => error.cause,
        }
    };
    Err(BadInput(format!("--field {text:?}: {cause}")))
}

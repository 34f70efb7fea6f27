//! Lists of primes, as they are typed and shown.

use rug::Integer;
use rug::integer::IsPrime;

use super::Scope;
use super::words::joined;
use crate::error::{Error, Result};

pub(super) fn is_prime(p: u32) -> bool {
    Integer::from(p).is_probably_prime(24) != IsPrime::No
}

/// The primes in rising order. They must be distinct and below 2³¹.
pub(super) fn checked(primes: impl IntoIterator<Item = u32>) -> Result<Vec<u32>> {
    let mut primes = Vec::from_iter(primes);
    primes.sort_unstable();
    Err(Error::BadInput(if let Some(p) = primes.iter().find(|&&p| !is_prime(p)) {
        format!("{p} is not a prime")
    } else if let Some(pair) = primes.windows(2).find(|pair| pair[0] == pair[1]) {
        format!("the prime {} is listed twice", pair[0])
    } else if primes.last().is_none_or(|&p| p >= 1 << 31) {
        "expected primes below 2^31, such as 2,3".into()
    } else {
        return Ok(primes);
    }))
}

/// Reads a number, or a range such as `2..300`, which stands for its primes, both ends included.
pub fn parse_primes(text: &str) -> Result<Vec<u32>, String> {
    match (first_primes(text)?, Scope::MAX_LISTED_PRIMES) {
        (primes, most) if primes.len() > most => {
            Err(format!("a range may have {most} primes, as {} has", shown(&primes[..most])))
        }
        (primes, _) => Ok(primes),
    }
}

/// The same, but a range that is too long ends with the first prime too many. No scope takes those.
#[doc(hidden)]
pub fn first_primes(text: &str) -> Result<Vec<u32>, String> {
    let expected = "expected primes below 2^31, such as 2,3 or 2..300";
    let number = |text: &str| text.trim().parse::<u32>().map_err(|_| expected);
    let Some((first, last)) = text.split_once("..") else {
        return Ok(vec![number(text)?]);
    };
    let all = (number(first)?..=number(last.trim_start_matches('='))?).filter(|&p| is_prime(p));
    let primes = Vec::from_iter(all.take(Scope::MAX_LISTED_PRIMES + 1));
    if primes.is_empty() { Err("the range has no prime".into()) } else { Ok(primes) }
}

/// As `--primes` takes them, with a range for each run of more than three.
pub(super) fn shown(primes: &[u32]) -> String {
    let runs = primes.chunk_by(|&p, &q| (p + 1..).find(|&next| is_prime(next)) == Some(q));
    let run = |run: &[u32]| match run {
        [first, _, _, .., last] => format!("{first}..{last}"),
        _ => joined(run, "", ","),
    };
    Vec::from_iter(runs.map(run)).join(",")
}

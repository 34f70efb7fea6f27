//! The blocks of a certificate from version 2 on.

use std::fmt;

use martinet::Control;

use super::{BackendOptions, Checking, Listing, search_whole};
use crate::error::Result;

/// A line `WITNESSES HASH END` or `SETTING WITNESSES HASH END`. Its block begins where the one before
/// it ends. Only its method can read the setting and the end.
pub struct BlockLine<'a> {
    pub setting: Option<&'a str>,
    pub witnesses: u64,
    pub hash: u64,
    pub end: &'a str,
}

impl<'a> BlockLine<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut words = text.rsplitn(4, ' ');
        let (end, hash) = (words.next()?, u64::from_str_radix(words.next()?, 16).ok()?);
        let witnesses = words.next()?.parse().ok()?;
        Some(Self { setting: words.next(), witnesses, hash, end })
    }

    /// One line in place of two neighbours. Hashes are sums, so they join if they have the same setting.
    pub fn join(first: &'a str, second: &'a str) -> Option<String> {
        let (first, second) = Self::parse(first).zip(Self::parse(second))?;
        let witnesses = first.witnesses.checked_add(second.witnesses)?;
        let both = Self { witnesses, hash: first.hash.wrapping_add(second.hash), ..second };
        (first.setting == second.setting).then(|| both.to_string())
    }
}

impl fmt::Display for BlockLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.setting.map_or(Ok(()), |setting| write!(f, "{setting} "))?;
        write!(f, "{} {:x} {}", self.witnesses, self.hash, self.end)
    }
}

type Again = dyn Fn(&Control) -> Result<Listing> + Send;

/// A block whose line has been read.
pub struct StatedBlock {
    /// Searches it on the processor, as the one part of a unit.
    pub again: Box<Again>,
    /// By this program's estimate, and not by the certificate's.
    pub microseconds: u64,
    pub has_witness: bool,
}

impl StatedBlock {
    pub fn new<M: Checking>(unit: M::Unit, seconds: f64, line: &BlockLine) -> Self {
        let again = Box::new(move |control: &Control| {
            let backend = M::backend(&BackendOptions::cpu(), None, 1)?;
            Ok(M::listing(&search_whole::<M>(&unit, &backend, None, control)?))
        });
        Self { again, microseconds: (1e6 * seconds) as u64, has_witness: line.witnesses > 0 }
    }
}

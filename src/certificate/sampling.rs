//! Which blocks of a certificate are searched again.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use log::info;
use martinet::Decic;
use rayon::prelude::*;

use super::draw::Draw;
use crate::error::{Error, Result};
use crate::monitor::Monitor;

/// The fewest draws that miss a tenth of the work less than once in a million: 0.9¹³² < 10⁻⁶.
const DRAWS: usize = 132;

/// A sample is also of so many estimated microseconds, so that a small search is repeated whole.
const LEAST_COST: f64 = 60e6;

/// By default no block is begun after this time. Those of a large search take minutes each.
const LONGEST: Duration = Duration::from_secs(180);

/// How much faster than the estimates this machine may be, and still not run out of drawn blocks.
const SPARE: f64 = 4.0;

/// How many of a certificate's blocks are searched again.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Sampling {
    /// Enough that, were a tenth of the work false, it would pass less than once in a million,
    /// or else as many as can be begun in three minutes.
    #[default]
    Usual,
    /// This share of them, rounded up. Only 1 confirms the claim.
    Share(f64),
    /// As many as can be begun in this time, and at least one.
    Time(Duration),
}

/// How much was searched again.
#[derive(Clone, Debug)]
pub struct Extent {
    /// What covers the search, such as `12 parts`.
    pub cover: String,
    /// In blocks.
    pub searched: usize,
    pub all: usize,
    /// The share of the estimated work in blocks that are stated to have no witness.
    pub bare: f64,
}

/// That, with the decics that were found there.
pub type Repeated = (Extent, HashSet<Decic>);

impl Sampling {
    /// How to draw from so many blocks.
    pub(super) fn draw<T>(self, blocks: usize) -> Draw<T> {
        match self {
            Self::Usual => Draw::new(DRAWS, LEAST_COST),
            Self::Share(share) => Draw::new((share * blocks as f64).ceil() as usize, 1.0),
            Self::Time(time) => {
                Draw::new(1, time.as_secs_f64() * 1e6 * SPARE * rayon::current_num_threads() as f64)
            }
        }
    }

    /// Searches the drawn blocks, or those for which there is time.
    pub(super) fn search<B: Send, T: Send>(
        self,
        draw: Draw<B>,
        monitor: &Monitor,
        search: impl Fn(B) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        info!("searching blocks of the search again");
        let (drawn, started) = (draw.finish(), Instant::now());
        let step = monitor.step("searching", "blocks", drawn.len() as u64);
        let is_late = || match self {
            Self::Usual => started.elapsed() >= LONGEST,
            Self::Share(_) => false,
            Self::Time(time) => started.elapsed() >= time,
        };
        let in_time =
            drawn.into_iter().enumerate().take_while(|&(turn, _)| turn == 0 || !is_late());
        let search = |(_, block)| search(block).and_then(|it| step.advance(1).map(|()| it));
        in_time.par_bridge().map(search).collect()
    }
}

/// Fails with a false certificate, unless this holds.
pub fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(cause())) }
}

/// Fails unless the block with a number is as it is stated.
pub fn compare(number: usize, stated: &str, found: &str) -> Result<()> {
    let cause =
        || format!("block {} has {stated:?} in it, but {found:?} in a new search", number + 1);
    require(stated == found, cause)
}

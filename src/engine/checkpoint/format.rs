//! The text of a checkpoint: the line `getdecics-checkpoint VERSION CHECKSUM`, then a line of JSON.
//!
//! A new version is needed whenever a layout, a fingerprint or the meaning of a position changes.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::method::{KINDS, Method};
use crate::os::text::Unreadable;

const MAGIC: &str = "getdecics-checkpoint";

/// All that is needed to go on with a unit, on any back end.
pub struct Checkpoint<M: Method> {
    pub found: M::Found,
    /// The time spent so far, summed over restarts.
    pub elapsed: Duration,
    /// Whether nothing is left to search.
    pub finished: bool,
}

/// Why a checkpoint cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("the checkpoint is damaged ({0})")]
    Damaged(&'static str),
    #[error("the checkpoint has version {0}, and this program reads versions 1 to {latest}", latest = latest())]
    Version(u32),
    #[error("the checkpoint belongs to another unit")]
    Foreign,
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
}

fn latest() -> u32 {
    KINDS.iter().flat_map(|kind| kind.checkpoint_versions).fold(0, |most, &own| most.max(own))
}

#[derive(Serialize, Deserialize)]
struct Body<F> {
    unit: String,
    finished: bool,
    milliseconds: u64,
    #[serde(flatten)]
    found: F,
}

impl<M: Method> Checkpoint<M> {
    /// The state of a search that has not begun.
    pub fn start() -> Self {
        Self { found: M::Found::default(), elapsed: Duration::ZERO, finished: false }
    }

    pub(super) fn encode(&self, fingerprint: &[u8; 32]) -> String {
        let (unit, Self { found, finished, elapsed }) = (hex::encode(fingerprint), self);
        let milliseconds = elapsed.as_millis().try_into().unwrap_or(u64::MAX);
        let body = Body { unit, finished: *finished, milliseconds, found };
        let body = serde_json::to_string(&body).expect("integers and text always serialise");
        with_header(M::version(found), &(body + "\n"))
    }

    pub(super) fn decode(text: &str, unit: &M::Unit) -> Result<Self, Rejection> {
        let (version, body) = checked_body(text)?;
        if !M::KIND.checkpoint_versions.contains(&version) {
            return Err(Rejection::Foreign);
        }
        let Body { unit: owner, finished, milliseconds, found } = serde_json::from_str(&body)
            .map_err(|_| Rejection::Damaged("its content has the wrong form"))?;
        if owner != hex::encode(M::fingerprint(unit)) {
            return Err(Rejection::Foreign);
        } else if version != M::version(&found) {
            return Err(Rejection::Damaged("its content is not of its version"));
        } else if let Some(fault) = M::fault(unit, &found, finished) {
            return Err(Rejection::Damaged(fault));
        }
        Ok(Self { found, elapsed: Duration::from_millis(milliseconds), finished })
    }
}

fn with_header(version: u32, body: &str) -> String {
    format!("{MAGIC} {version} {:x}\n{body}", Sha256::digest(body))
}

/// The version, which is a known one, and the text that follows the header.
fn checked_body(text: &str) -> Result<(u32, String), Rejection> {
    let no_header = || Rejection::Damaged("it has no header");
    // It may have been carried through Windows.
    let text = text.replace("\r\n", "\n");
    let (header, body) = text.split_once('\n').ok_or_else(no_header)?;
    let [MAGIC, version, sum] = header.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        return Err(no_header());
    };
    match version.parse().map_err(|_| no_header())? {
        other if !(1..=latest()).contains(&other) => Err(Rejection::Version(other)),
        version if sum == hex::encode(Sha256::digest(body)) => Ok((version, body.into())),
        _ => Err(Rejection::Damaged("its checksum is wrong")),
    }
}

#[cfg(test)]
mod tests;

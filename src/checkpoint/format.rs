//! The bytes of a checkpoint: the line `getdecics-checkpoint VERSION CHECKSUM`, then a line of JSON.

use std::time::Duration;

use martinet::{Counts, Decic, Element, Position};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Checkpoint, Fingerprint};
use crate::driver::Progress;

const MAGIC: &str = "getdecics-checkpoint";
/// Rises whenever the layout, the fingerprint or the meaning of a position changes.
const VERSION: u32 = 1;

/// Why a checkpoint cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("the checkpoint is damaged ({0})")]
    Damaged(&'static str),
    #[error("the checkpoint has version {0}, and this program reads version {VERSION}")]
    Version(u32),
    #[error("the checkpoint belongs to another unit")]
    Foreign,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Body {
    unit: String,
    finished: bool,
    milliseconds: u64,
    vector: u64,
    a5: [i64; 2],
    a2: [i64; 2],
    counts: [u64; 4],
    decics: Vec<[i64; 11]>,
}

pub fn encode(checkpoint: &Checkpoint, unit: Fingerprint) -> Vec<u8> {
    let Progress {
        next,
        counts,
        decics,
    } = &checkpoint.progress;
    let body = Body {
        unit: unit.to_string(),
        finished: checkpoint.finished,
        milliseconds: checkpoint
            .elapsed
            .as_millis()
            .try_into()
            .unwrap_or(u64::MAX),
        vector: next.vector,
        a5: [next.a5.u, next.a5.v],
        a2: [next.a2.u, next.a2.v],
        counts: [
            counts.inspected,
            counts.square_discriminant,
            counts.irreducible,
            counts.unramified,
        ],
        decics: decics.iter().map(|decic| decic.0).collect(),
    };
    with_header(&(serde_json::to_string(&body).expect("integers and text always serialise") + "\n"))
}

fn with_header(body: &str) -> Vec<u8> {
    format!("{MAGIC} {VERSION} {}\n{body}", checksum(body)).into_bytes()
}

fn checksum(body: &str) -> String {
    format!("{:x}", Sha256::digest(body))
}

pub fn decode(bytes: &[u8], unit: Fingerprint) -> Result<Checkpoint, Rejection> {
    let body: Body = serde_json::from_str(checked_body(bytes)?)
        .map_err(|_| Rejection::Damaged("its content has the wrong form"))?;
    if body.unit != unit.to_string() {
        return Err(Rejection::Foreign);
    }
    let [inspected, square_discriminant, irreducible, unramified] = body.counts;
    if !body.counts.iter().rev().is_sorted() || unramified != body.decics.len() as u64 {
        return Err(Rejection::Damaged("its counters disagree"));
    }
    let element = |[u, v]: [i64; 2]| Element::new(u, v);
    Ok(Checkpoint {
        progress: Progress {
            next: Position {
                vector: body.vector,
                a5: element(body.a5),
                a2: element(body.a2),
            },
            counts: Counts {
                inspected,
                square_discriminant,
                irreducible,
                unramified,
            },
            decics: body.decics.into_iter().map(Decic).collect(),
        },
        elapsed: Duration::from_millis(body.milliseconds),
        finished: body.finished,
    })
}

fn checked_body(bytes: &[u8]) -> Result<&str, Rejection> {
    let no_header = || Rejection::Damaged("it has no header");
    let text = str::from_utf8(bytes).map_err(|_| Rejection::Damaged("it is not text"))?;
    let (header, body) = text.split_once('\n').ok_or_else(no_header)?;
    let [MAGIC, version, sum] = header.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        return Err(no_header());
    };
    match version.parse().map_err(|_| no_header())? {
        VERSION if sum == checksum(body) => Ok(body),
        VERSION => Err(Rejection::Damaged("its checksum is wrong")),
        other => Err(Rejection::Version(other)),
    }
}

#[cfg(test)]
mod tests;

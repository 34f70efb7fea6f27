//! Naming fields with PARI/GP. Nothing but integers that we parsed is ever written to it.

use std::io::{ErrorKind, Seek, Write};
use std::process::Command;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use martinet::Decic;
use rayon::prelude::*;
use rug::Integer;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::max_disc::MaxDisc;

/// Decics for one `gp` process: about a second of work, against 10 ms to start it.
pub const CHUNK: usize = 128;

const INSTALL: &str = "on Debian or Ubuntu, run `apt install pari-gp pari-galdata`; \
    elsewhere, see https://pari.math.u-bordeaux.fr/download.html";

/// What a decic defines.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Canonical {
    /// A field, given by its `polredabs` polynomial: equal exactly for isomorphic fields.
    Field([i64; 11]),
    /// No field.
    Reducible,
    /// A field whose discriminant is far beyond any search, and too hard to factor.
    Oversized,
}

/// The invariants of a field. Integers of any size are kept in decimal.
#[derive(Deserialize)]
pub struct Invariants {
    pub discriminant: String,
    /// The primes of the discriminant, rising, with their exponents.
    pub factors: Vec<(String, u32)>,
    pub real_places: u32,
    /// The n of the Galois group 10Tn.
    pub group: u32,
}

impl Invariants {
    /// Whether the discriminant is larger than the bound, in absolute value.
    pub fn exceeds(&self, bound: &MaxDisc) -> bool {
        let discriminant = self.discriminant.parse::<Integer>();
        discriminant.is_ok_and(|discriminant| discriminant.abs() > *bound.get())
    }
}

/// What each decic defines.
pub fn canonical(decics: &[Decic]) -> Result<Vec<Canonical>> {
    call("canonical", decics)
}

/// The invariants of each field that [`canonical`] gave.
pub fn invariants(fields: &[Decic]) -> Result<Vec<Invariants>> {
    call("invariants", fields)
}

/// Fails, with advice, unless PARI/GP and its Galois data are installed.
pub fn check_installed() -> Result<()> {
    invariants(&[Decic([1, 0, 0, 0, 0, 0, 0, 0, 0, 0, -5])]).map(drop)
}

/// Applies a function of `pari.gp` to every decic, on all cores.
fn call<T: DeserializeOwned + Send>(function: &str, decics: &[Decic]) -> Result<Vec<T>> {
    let bar = ProgressBar::new(decics.len() as u64);
    let answers: Result<Vec<Vec<T>>> = decics
        .par_chunks(CHUNK)
        .map(|chunk| call_once(function, chunk).inspect(|_| bar.inc(chunk.len() as u64)))
        .collect();
    bar.finish_and_clear();
    Ok(answers?.into_iter().flatten().collect())
}

/// The same from one `gp` process, with no progress bar.
pub fn call_once<T: DeserializeOwned>(function: &str, decics: &[Decic]) -> Result<Vec<T>> {
    let mut script = tempfile::tempfile().context("cannot make a temporary file for PARI/GP")?;
    script.write_all(include_bytes!("pari.gp"))?;
    for Decic(coefficients) in decics {
        script.write_all(format!("{function}({coefficients:?});\n").as_bytes())?;
    }
    script.rewind()?;

    // `--fast` skips the user's gprc, which could change what is printed.
    let output = Command::new("gp")
        .args(["--quiet", "--fast"])
        .args(["-D", "parisizemax=1G", "-D", "debugmem=0"])
        .args(["-D", "nbthreads=1", "-D", "recover=0"])
        .stdin(script)
        .output();
    let output = match output {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("PARI/GP names the fields, but `gp` is not on the PATH: {INSTALL}")
        }
        other => other.context("cannot start PARI/GP (`gp`)")?,
    };
    let complaint = String::from_utf8_lossy(&output.stderr);
    if complaint.contains("galois file") {
        bail!("PARI/GP lacks its package galdata, which names the Galois groups: {INSTALL}");
    }
    let answers: Vec<T> = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .collect::<Result<_, _>>()
        .context("PARI/GP gave an answer that cannot be read")?;
    if let Some(decic) = decics.get(answers.len()) {
        bail!(
            "PARI/GP failed on {decic} ({}):\n{complaint}",
            output.status
        );
    }
    Ok(answers)
}

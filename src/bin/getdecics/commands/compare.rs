//! `getdecics compare`: whether two results agree, for a quorum of two.

use std::path::PathBuf;

use getdecics::Result;
use getdecics::method::result;

use crate::verdict::{announce, reject};

/// Tell whether two results agree in everything but the time
#[derive(clap::Args)]
#[command(after_help = "\
Exit status: 0 they agree, 1 they differ or one is not a complete result,
2 bad usage or a file that cannot be opened.

Example:
  getdecics compare mine.out theirs.out")]
pub struct Args {
    /// A result
    a: PathBuf,
    /// Another result of the same unit
    b: PathBuf,
}

pub fn run(args: Args) -> Result<u8> {
    match result::difference(&args.a, &args.b) {
        Ok(Some(why)) => Ok(reject(&format!("the results differ: {why}"))),
        outcome => announce(outcome.map(|_| "the results agree".into())),
    }
}

//! `getdecics status`: how far a search has come.

use std::io::{self, Write};
use std::path::PathBuf;

use getdecics::Result;
use getdecics::status::Status;

/// Show what is done, running and left of a search
#[derive(clap::Args)]
#[command(after_help = "\
It is safe beside running jobs, on this machine or on others.

Examples:
  getdecics status search-2-5
  getdecics status --manifest units --json results")]
pub struct Args {
    /// The directory of `search`, or one of results
    #[arg(value_name = "DIR")]
    directory: PathBuf,

    /// The search that the results belong to [default: in DIR/units, DIR or DIR/../units]
    #[arg(long, value_name = "FILE_OR_DIR")]
    manifest: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Read every result and count all the fields so far, however long that takes
    #[arg(long)]
    exact: bool,
}

pub fn run(args: Args) -> Result<u8> {
    let status = Status::of(&args.directory, args.manifest.as_deref(), args.exact)?;
    let text = match args.json {
        true => serde_json::to_string_pretty(&status).map_err(io::Error::from)? + "\n",
        false => status.to_string(),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(0)
}

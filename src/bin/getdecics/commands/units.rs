//! `getdecics units`: what a server's scripts ask of a search.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use getdecics::directory::Folders;
use getdecics::directory::manifest::{Entry, Manifest};
use getdecics::{Error, Result};

use crate::flags::ThreadFlag;
use crate::progress;

/// List the units of a generated search, or write some of them by name
#[derive(clap::Args)]
#[command(after_help = "\
Each line has the name of a unit and its estimated microseconds on one core.

Examples:
  getdecics units searches/2-3-7
  getdecics units searches/2-3-7 | shuf -n 3 | getdecics units --write searches/2-3-7")]
pub struct Args {
    /// The directory of `generate`
    #[arg(value_name = "DIR")]
    directory: PathBuf,

    /// Write the units whose names begin the lines of stdin, unless they are there
    #[arg(long)]
    write: bool,

    /// The results so far. New units then meet them, even if the files of their units are gone
    #[arg(long, value_name = "DIR", requires = "write")]
    results: Option<PathBuf>,

    #[command(flatten)]
    threads: ThreadFlag,
}

pub fn run(args: Args) -> Result<u8> {
    // Nothing is done for a manifest that is damaged further on.
    let entries = || Manifest::open(&args.directory.join("manifest.jsonl"));
    entries()?.try_for_each(|entry| entry.map(drop))?;
    if !args.write {
        let mut out = BufWriter::new(io::stdout().lock());
        for entry in entries()? {
            let Entry { name, microseconds, .. } = entry?;
            writeln!(out, "{name} {microseconds}")?;
        }
        return Ok(out.flush().map(|()| 0)?);
    }
    let text = io::read_to_string(getdecics::os::text::decoded(io::stdin()))?;
    let words = text.lines().filter_map(|it| it.split_whitespace().next());
    let mut names = BTreeSet::from_iter(words.map(|it| it.trim_end_matches(".dat")));
    let folders = Folders { units: &args.directory, results: args.results.as_deref() };
    let is_wanted = |_, entry: &Entry| names.remove(&*entry.name);
    args.threads.get().install(|| folders.write(is_wanted, |_| Ok(()), &progress::monitor()))?;
    names.first().map_or(Ok(0), |name| {
        Err(Error::BadInput(format!("{} has no unit {name:?}", args.directory.display())))
    })
}

//! `getdecics generate`: a complete search, from a set of primes or a bound.

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use getdecics::directory::admit;
use getdecics::method::getdecics::GetDecics;
use getdecics::method::{Files, Kind, Planning};
use getdecics::{Devices, Result, Scope, Search, with_method};

use crate::flags::{SearchFlags, ThreadFlag};

/// Write the units of a search, for other machines or a BOINC server
#[derive(clap::Args)]
#[command(after_help = "\
The directory gets the units (*.dat), manifest.jsonl for `getdecics fields`,
and jobs.txt for BOINC's `create_work --stdin`.

Examples:
  getdecics generate --primes 5 --out-dir units
  getdecics generate --primes 2,5 --max-disc 1e15 --out-dir units
  getdecics generate --primes 2,3,7 --units 1001..1010 --out-dir units
  getdecics generate --getdecics --primes 2,3 --field 'x^2 + 3' --task-size 1e9 --out-dir units
  getdecics generate --primes 2,5 --dry-run")]
pub struct Args {
    #[command(flatten)]
    search: SearchFlags,

    /// Write native units, as is the default
    #[arg(long, conflicts_with = "getdecics")]
    native: bool,

    /// Write units that GetDecics can run. They take far longer, can miss a field that also has a
    /// quintic subfield, and give no certificate
    #[arg(long)]
    getdecics: bool,

    /// The directory to write to; it is created if need be
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out_dir: Option<PathBuf>,

    /// Write only these units, counted from 1, such as 7 or 1001..2000. With `none`, write only the
    /// manifest, from which `getdecics_submit` makes units as it needs them [default: all]
    #[arg(long, value_name = "RANGE", value_parser = parse_units, conflicts_with_all = ["getdecics", "dry_run"])]
    units: Option<Range<usize>>,

    /// Estimate the size of the search, and write nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    threads: ThreadFlag,
}

/// Gives their indices, from 0.
fn parse_units(text: &str) -> Result<Range<usize>, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match [first, last].map(|number| number.trim().parse::<usize>()) {
        [Ok(first @ 1..), Ok(last)] if first <= last => Ok(first - 1..last),
        _ if text == "none" => Ok(0..0),
        _ => Err("expected a number from 1, a rising range such as 1001..2000, or none"),
    }
}

pub fn run(args: Args) -> Result<u8> {
    let kind = if args.getdecics { GetDecics::KIND } else { Kind::USUAL };
    let mut devices = Devices::cpu();
    devices.threads = args.threads.get();
    let (search, scope) = (args.search.search()?.devices(devices), args.search.scope()?);
    let search = if args.getdecics { search.method(kind) } else { search };
    with_method!(kind, M => M::remark(&scope));
    match args.out_dir.as_deref() {
        Some(out_dir) if !args.dry_run => {
            write!(io::stdout(), "{}", search.generate_units(out_dir, args.units)?)?
        }
        out_dir => dry_run(&search, out_dir)?,
    }
    conclude(&scope, kind)
}

/// Prints the estimates, and fails if the search would be refused.
pub fn dry_run(search: &Search, out_dir: Option<&Path>) -> Result<()> {
    let (estimate, left) = match out_dir {
        Some(directory) => search.estimate_in(directory)?,
        None => (search.estimate()?, None),
    };
    if let Some(directory) = out_dir.filter(|_| left.is_some()) {
        writeln!(io::stdout(), "After the results in {}, this is left.\n", directory.display())?;
    }
    let shown = left.as_ref().unwrap_or(&estimate);
    writeln!(io::stdout(), "{shown}\nAll figures are estimates, the number of units too.")?;
    admit(&estimate, out_dir)
}

/// Says what the search finds.
pub fn conclude(scope: &Scope, kind: &Kind) -> Result<u8> {
    let gap = kind.gap.map_or(".".into(), |gap| format!(", with one gap.\n{gap}"));
    writeln!(io::stdout(), "\nThe search finds all the {scope}{gap}")?;
    scope.why_empty().map_or(Ok(()), |why| writeln!(io::stdout(), "There is none: {why}."))?;
    Ok(0)
}

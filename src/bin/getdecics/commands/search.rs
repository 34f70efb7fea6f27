//! `getdecics search`: from a set of primes or a bound to the table of its fields.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use getdecics::Result;
use getdecics::fields::Pari;
use getdecics::method::Kind;
use getdecics::run::Run;
use log::info;

use super::generate;
use crate::flags::{self, RunFlags, SearchFlags};
use crate::layout::{self, Layout};
use crate::signals::deferring;

/// Find every decic field with a quadratic or a quintic subfield, by its primes or up to a discriminant
#[derive(clap::Args)]
#[command(after_help = "\
The table goes to stdout, and its certificate to DIR/certificate.json. Both need PARI/GP.
Give the same command again to go on after a stop. Without --primes, a higher --max-disc in the
same directory searches only what is new.

Examples:
  getdecics search --primes 5 --out-dir search-5
  getdecics search --max-disc 1e10 --out-dir up-to > fields.tsv
  getdecics search --max-disc 1e13 --signature 10,0 --out-dir real
  getdecics search --primes 2,5 --max-disc 1e15 --out-dir small > fields.tsv
  getdecics search --primes 2,3,5 --survey 2h --out-dir survey > most.tsv
  getdecics search --primes 2,5 --field 'x^2 - x - 1' --dry-run
  getdecics search --primes 2,5 --device all,cpu --shard 0/4 --out-dir search-2-5

Exit status: 0 done, 2 bad input or usage, or too large a search, 1 any other failure.")]
pub struct Args {
    #[command(flatten)]
    search: SearchFlags,

    /// The directory for the units, results and checkpoints; it is created if need be
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out_dir: Option<PathBuf>,

    /// Estimate the candidates, disk space and time, and write nothing
    #[arg(long, conflicts_with_all = Layout::FLAGS)]
    dry_run: bool,

    /// Only search, and make no table or certificate. This needs no PARI/GP
    #[arg(long, conflicts_with_all = Layout::FLAGS)]
    no_table: bool,

    /// Spend this long, such as 2h or 10m, on the shortest generators, and print the fields found. The
    /// table is not complete, and has no certificate. Given again, it goes on for that much more
    #[arg(long, value_name = "TIME", value_parser = flags::time, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["dry_run", "no_table", "shard", "task_size"])]
    survey: Option<Duration>,

    #[command(flatten)]
    layout: Layout,

    #[command(flatten)]
    flags: RunFlags,
}

pub fn run(args: Args) -> Result<u8> {
    args.layout.check()?;
    let Run { devices, shard, checkpoint_interval, monitor } = args.flags.run()?;
    let search = args.search.search()?.devices(devices).monitor(monitor.clone());
    let (Some(path), false) = (&args.out_dir, args.dry_run) else {
        generate::dry_run(&search, args.out_dir.as_deref())?;
        return generate::conclude(&args.search.scope()?, Kind::USUAL);
    };
    let search = search.checkpoint_interval(checkpoint_interval);
    let has_bar = io::stderr().is_terminal();
    if let Some(time) = args.survey {
        let table = deferring(&monitor, || search.count_fields(has_bar).survey(path, time))?;
        args.layout.print(&table, &monitor)?;
        return layout::conclude(&table).and(Ok(0));
    }
    let has_pari = match Pari::check_installed() {
        Err(error) if !args.no_table && shard.is_none() => {
            return Err(error.context("the table cannot be made (--no-table searches without one)"));
        }
        outcome => outcome.is_ok(),
    };
    let search = search.shard(shard).count_fields(has_pari && has_bar);
    let searched = deferring(&monitor, || search.search_units(path))?;
    if let Some(shard) = shard {
        info!(
            "shard {shard} is finished; once all are, the same command without --shard prints the table"
        );
    } else if args.no_table {
        info!("the search is finished; the same command without --no-table prints its table");
    } else {
        let table = searched.tabulate()?;
        layout::require_complete(&table)?;
        // The table is printed even if its certificate cannot be written.
        let certified = searched.certify(&table);
        args.layout.print(&table, &monitor)?;
        layout::conclude(&table).and(certified)?;
    }
    Ok(0)
}

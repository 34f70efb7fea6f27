//! The command line.

use std::ffi::OsString;

use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;
use getdecics::Result;

use crate::{commands, worker_flags};

const EXAMPLES: &str = "\
Examples:
  Find the decic fields with a quadratic subfield that are ramified only at 5:
    getdecics search --primes 5 --out-dir search-5

  Search one unit, and print its result:
    getdecics run unit.dat

  Search many units on the second NVIDIA card:
    getdecics run --backend cuda --device 1 --out-dir results units/

  Make a search step by step:
    getdecics generate --primes 5 --out-dir units
    getdecics run --out-dir results units/
    getdecics fields results/

With no command, getdecics is the BOINC worker: it searches the file `in` and writes `out`.
Exit status: 0 done, 2 bad input or usage, 1 other failures.";

/// Find the imprimitive number fields of degree 10 that answer a question, with a certificate
#[derive(Parser)]
#[command(name = "getdecics", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    worker: worker_flags::Args,
}

#[derive(Subcommand)]
enum Command {
    Search(commands::search::Args),
    Run(commands::run::Args),
    Status(commands::status::Args),
    Devices(commands::devices::Args),
    Selftest(commands::selftest::Args),
    Bench(commands::bench::Args),
    Disc(commands::disc::Args),
    Generate(commands::generate::Args),
    Units(commands::units::Args),
    Validate(commands::validate::Args),
    Compare(commands::compare::Args),
    Fields(commands::fields::Args),

    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Print the manual page
    Man,
}

/// Lets a switch be given twice, and every flag of the worker: a client appends its own flags to the
/// project's, and the last wins. Any other flag either takes all its values or is refused.
fn repeatable(command: clap::Command, is_worker: bool) -> clap::Command {
    let allow = |flag: clap::Arg| {
        let is_switch = matches!(flag.get_action(), ArgAction::SetTrue);
        if is_worker || is_switch { flag.clone().overrides_with(flag.get_id()) } else { flag }
    };
    command.mut_args(allow).mut_subcommands(|command| repeatable(command, false))
}

/// Does what the command line says, and gives the exit status.
pub fn run(arguments: Vec<OsString>) -> Result<u8> {
    let arguments = worker_flags::with_two_dashes(arguments);
    let matches = repeatable(Cli::command(), true).get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let Some(command) = cli.command else {
        #[cfg(feature = "boinc")]
        return crate::worker::run(cli.worker);
        #[cfg(not(feature = "boinc"))]
        return Err(getdecics::Error::BadInput(
            "with no command, getdecics is a BOINC worker, but this build lacks the cargo feature \
             `boinc`. To search a unit by hand, use `getdecics run UNIT`"
                .into(),
        ));
    };
    match command {
        Command::Search(args) => commands::search::run(args),
        Command::Run(args) => commands::run::run(args),
        Command::Status(args) => commands::status::run(args),
        Command::Devices(args) => commands::devices::run(args),
        Command::Selftest(args) => commands::selftest::run(args),
        Command::Bench(args) => commands::bench::run(args),
        Command::Disc(args) => commands::disc::run(args),
        Command::Generate(args) => commands::generate::run(args),
        Command::Units(args) => commands::units::run(args),
        Command::Validate(args) => commands::validate::run(args),
        Command::Compare(args) => commands::compare::run(args),
        Command::Fields(args) => commands::fields::run(args),
        Command::Completions { shell } => commands::manual::completions(Cli::command(), shell),
        Command::Man => commands::manual::man(Cli::command()),
    }
}

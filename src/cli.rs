//! The command line.

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::{commands, worker};

const EXAMPLES: &str = "\
Examples:
  Find the decic fields with a quadratic subfield that are ramified only at 5:
    getdecics search --primes 5 --out-dir search-5

  Search one unit, and print its result:
    getdecics run unit.dat

  Search many units on the second NVIDIA card:
    getdecics run --backend cuda --device 1 --out-dir results units/

  Make a search step by step:
    getdecics generate --native --primes 5 --out-dir units
    getdecics run --out-dir results units/
    getdecics fields results/

With no command, getdecics is the BOINC worker: it searches the file `in` and writes `out`.
Exit status: 0 done, 2 bad input or usage, 1 other failures.";

/// Search for degree-10 number fields with few ramified primes
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
// A client that assigns several cards repeats `--device`.
#[command(args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    worker: worker::Args,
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

/// Does what the command line says.
pub fn run() -> Result<ExitCode> {
    let cli = Cli::parse_from(worker::with_two_dashes(std::env::args_os()));
    let Some(command) = cli.command else {
        return worker::run(cli.worker);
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
        Command::Validate(args) => commands::validate::run(args),
        Command::Compare(args) => commands::compare::run(args),
        Command::Fields(args) => commands::fields::run(args),

        Command::Completions { shell } => commands::manual::completions(Cli::command(), shell),
        Command::Man => commands::manual::man(Cli::command()),
    }
}

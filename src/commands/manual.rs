//! `getdecics man` and `getdecics completions`: the command line's description of itself.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

/// Prints one manual page, with a section for each command.
pub fn man(mut program: Command) -> Result<ExitCode> {
    program = program.disable_help_subcommand(true);
    program.build();
    let mut out = io::stdout().lock();
    Man::new(program.clone()).render(&mut out)?;
    for command in program.get_subcommands() {
        let mut options = Vec::new();
        Man::new(command.clone()).render_options_section(&mut options)?;
        let heading = format!(".SH \"GETDECICS {}\"", command.get_name().to_uppercase());
        write!(
            out,
            "{}",
            String::from_utf8(options)?.replace(".SH OPTIONS", &heading)
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints the completion script for a shell.
pub fn completions(mut program: Command, shell: Shell) -> Result<ExitCode> {
    // The generator panics when a write fails, so it does not get the pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "getdecics", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

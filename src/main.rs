//! The `getdecics` command.

mod backend;
mod certificate;
mod checkpoint;
mod cli;
mod commands;
mod decic_index;
mod dispatch;
mod failure;
mod files;
mod generation;
mod gpu;
mod input;
mod interrupt;
mod kind;
mod known_units;
mod manifest;
mod max_disc;
mod pari;
mod plural;
mod record;
mod sharing;
mod system;
mod table;
mod tabulation;
mod validation;
mod worker;

use std::io::Write;
use std::process::ExitCode;

use log::Level;

fn main() -> ExitCode {
    #[allow(unsafe_code)]
    // SAFETY: no thread has been started yet.
    unsafe {
        gpu::ask_for_few_queues();
    }
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("info"))
        .format(|out, record| match record.level() {
            Level::Error => writeln!(out, "error: {}", record.args()),
            Level::Warn => writeln!(out, "warning: {}", record.args()),
            Level::Info => writeln!(out, "{}", record.args()),
            Level::Debug | Level::Trace => writeln!(out, "{}: {}", record.target(), record.args()),
        })
        .init();
    let code = cli::run().unwrap_or_else(|error| failure::report(&error));
    let status = (0..=u8::MAX).find(|&status| ExitCode::from(status) == code);
    gpu::limit_exit(status.unwrap_or(1));
    code
}

//! The `getdecics` command.

mod backend;
mod certificate;
mod checkpoint;
mod cli;
mod commands;
mod dispatch;
mod failure;
mod found;
mod gpu;
mod input;
mod interrupt;
mod kept;
mod kind;
mod known;
mod listing;
mod manifest;
mod max_disc;
mod pari;
mod record;
mod sharing;
mod state;
mod system;
mod table;
mod worker;

/// Other names for the items of [`dispatch`].
mod driver {
    pub use crate::dispatch::{
        AnyBackend as Backend, GetDecicsProgress as Tally, Progress, Reach, Search, Settings,
        apply_field_tests as judge, run_searches as drive,
    };
}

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

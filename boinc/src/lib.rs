//! Safe bindings to BOINC's application API, for a program that polls.
//!
//! The library is told never to pause or end the process by itself. The thread that holds the
//! [`Task`] asks for the client's [`Request`] a few times a second and passes it on to the others.
//!
//! ```no_run
//! use boinc_rs::{Request, Task};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let task = Task::start()?;
//! let input = std::fs::read(task.resolve("in")?)?;
//! let mut done = 0;
//! while done < input.len() {
//!     match task.request() {
//!         Request::Run => done += 1,
//!         Request::Suspend => std::thread::sleep(std::time::Duration::from_millis(100)),
//!         Request::Quit | Request::ClientLost => task.quit(),
//!         Request::Abort => task.abort(),
//!     }
//!     task.report_progress(done as f64 / input.len() as f64);
//! }
//! task.finish()
//! # }
//! ```
//!
//! # Building
//!
//! On Debian the build needs `libboinc-app-dev`, `libclang-dev` and `g++`, and links
//! `libboinc_api.so.7` and `libboinc.so.7`. To use another BOINC, set:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `BOINC_INCLUDE_DIR` | Directories of headers, separated as in `PATH`. |
//! | `BOINC_LIB_DIR` | Directories of libraries, likewise. |
//! | `BOINC_STATIC=1` | Link `libboinc_api.a` and `libboinc.a` from there. |
//!
//! BOINC's structures change between releases that share a library name, so a program must run
//! with the libraries whose headers built it.

mod init_data;
mod sys;
mod task;

pub use init_data::{Gpu, InitData};
pub use task::{Error, Request, STDERR_FILE, Task};

//! Finds number fields of degree 10, completely and with a certificate.
//!
//! ```
//! use getdecics::{Monitor, Scope, Search};
//!
//! # let directory = tempfile::tempdir()?;
//! let monitor = Monitor::new(|event| eprintln!("{event:?}"));
//! let search = Search::new(Scope::unramified_outside([5])?).monitor(monitor);
//! let (table, certificate) = search.run(&directory)?;
//! for field in table.fields() {
//!     let field = field?;
//!     println!("{} has the group 10T{}", field.polynomial(), field.group());
//! }
//! assert!(certificate.citation().contains("unramified outside {5} is exactly 5"));
//! # Ok::<(), getdecics::Error>(())
//! ```
//!
//! A [`Scope`] says what is asked, and a [`Search`] answers it, on the [`Devices`] given. A
//! [`Monitor`] gets the progress, and can stop it. A [`Table`] is a stream of [`Field`]s, and can
//! also be read from files. Tables need PARI/GP.

mod certificate;
mod error;
mod monitor;
mod scope;
mod search;

// What the command needs besides. It may change in any release.
#[doc(hidden)]
pub mod directory;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod fields;
#[doc(hidden)]
pub mod gpu;
#[doc(hidden)]
pub mod method;
#[doc(hidden)]
pub mod os;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod status;
#[doc(hidden)]
pub mod words;

pub use certificate::{Certificate, Sampling, Verdict};
#[doc(inline)]
pub use directory::Shard;
#[doc(inline)]
pub use engine::{DeviceList, Devices, Threads};
pub use error::{DeviceError, DeviceErrorKind, Error, Result};
#[doc(inline)]
pub use fields::{Column, Completeness, Field, Filter, Format, Lookup, Sources, Table};
pub use getdecics_cpu::InstructionSet;
#[doc(inline)]
pub use gpu::MemoryKind;
pub use martinet::Decic;
#[doc(inline)]
pub use method::{BackendKind, Estimate, Size};
pub use monitor::{Event, Monitor, Progress};
pub use scope::{Bound, Scope, Subfield, first_primes, parse_primes};
pub use search::{Search, Searched};

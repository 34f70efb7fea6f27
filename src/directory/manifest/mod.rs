//! The manifest of a generated search: what it covers, and every unit that belongs to it.
//!
//! The file is JSON Lines, so that it is written and read in constant memory: a [`Header`], an
//! [`Entry`] for each unit or run of like units, and a closing line with the SHA-256 of all that came
//! before. A manifest that was cut short or edited therefore never reads to its end without an error.

mod entry;
mod file;
mod header;

pub use entry::Entry;
pub(super) use entry::{is_name, name_of, parts_of};
pub use file::{FILE_NAME, Manifest, NOTE, RESULTS, UNITS, Writer, manifests, partial};
pub use header::Header;

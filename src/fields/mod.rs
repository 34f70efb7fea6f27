//! From results to fields, and tables of them.

mod absence;
mod census;
mod column;
mod completeness;
mod counter;
mod download;
pub(crate) mod expected;
mod field;
mod filter;
mod find;
mod format;
mod gathering;
pub(crate) mod input;
pub(crate) mod naming;
pub(crate) mod pari;
mod plot;
mod results;
mod row;
mod sources;
pub(crate) mod spool;
mod stored;
mod surveyed;
pub(crate) mod table;
mod tabulate;

pub use self::absence::Lookup;
pub use self::column::Column;
pub use self::completeness::Completeness;
pub use self::counter::{FieldCounter, FieldSet};
pub use self::field::{Field, parse_group, parse_signature};
pub use self::filter::Filter;
pub use self::format::Format;
pub use self::pari::Pari;
pub use self::sources::Sources;
pub use self::table::Table;

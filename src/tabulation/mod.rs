//! From results to a table of fields, with a statement of how complete it is.

mod completeness;
mod counter;
mod print;
mod results;
mod table;

pub use counter::{FieldCounter, FieldSet};
pub use table::Tabulation;

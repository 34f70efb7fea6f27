//! Runs the search of any number of units on any back ends. It knows nothing of cards or of files.
//!
//! `batch.rs` cuts a unit into *batches*, and `queue.rs` hands those to the threads of `pool.rs`.
//! Each thread gives its batch to a back end through `backend.rs`, and `search.rs` joins the
//! outcomes in order. What has been joined is the unit's [`Progress`], which a checkpoint saves.

mod backend;
mod batch;
mod field_tests;
mod lock;
mod pool;
mod progress;
mod queue;
mod search;

pub use self::backend::AnyBackend;
pub use self::field_tests::apply_field_tests;
pub use self::lock::lock;
pub use self::pool::{BackendSummary, Settings, run_searches, run_searches_on_several};
pub use self::progress::{GetDecicsProgress, Progress, Reach};
pub use self::search::Search;

//! How far a search has come. It is safe to ask beside running jobs.

mod answer;
mod print;
mod reading;

pub use self::answer::Status;

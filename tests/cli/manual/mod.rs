//! The manual, and the program's description of itself.

mod examples;
mod help;
mod links;
mod names;
mod page;

//! Tests of the `getdecics` binary, as users run it. They are one target, to link only once.

// Until every module is registered.
#![allow(dead_code)]

mod common;
mod deploy;
mod fields;
mod generate;
mod gpu;
mod input;
mod process;
mod run;
mod samples;
#[cfg(feature = "cuda")]
mod stand_in;
mod validate;
mod worker;

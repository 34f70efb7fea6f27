//! The raw interface, generated from `shim/shim.h`.

#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
// What is generated varies with the version of BOINC.
#![allow(dead_code, non_camel_case_types)]

include!(concat!(env!("OUT_DIR"), "/bindings.rs"));

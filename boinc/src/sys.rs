//! The raw interface, generated from `shim/shim.h`.

#![allow(unsafe_code, non_camel_case_types, clippy::undocumented_unsafe_blocks)]

include!(concat!(env!("OUT_DIR"), "/bindings.rs"));

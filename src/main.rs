//! The `getdecics` command.

#[allow(dead_code, unused_imports)]
mod gpu;

fn main() {}

//! The `getdecics` command.

fn main() {}

//! The CPU back ends.

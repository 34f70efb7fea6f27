// Each folder has a `records.rs` like this one: the one definition of constants and records that
// the host and the kernels share. The program includes it as Rust, and `build.rs` turns all of them
// into the kernels' `records.h`.
records! {
    constants {
        /// No launch has larger groups, so local arrays can be sized by it.
        const MAX_GROUP_SIZE: u32 = 256;
    }
}

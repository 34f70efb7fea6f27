// The sizes of the records that the kernels for discriminants exchange. The host and the kernels
// each define these, and check their own definition against the size when they are compiled.
records! {
    constants {
        const PRIME_SET_BYTES: usize = 44;
        const DISCRIMINANT_BYTES: usize = 164;
    }
}

// The sizes of the records that the kernels for GetDecics' units exchange. The host and the kernels
// each define these, and check their own definition against the size when they are compiled.
records! {
    constants {
        const FAMILY_BYTES: usize = 264;
        const PASS_BYTES: usize = 168;
        const TUPLE_BYTES: usize = 312;
        const CANDIDATE_BYTES: usize = 20;
        const SIEVE_PRIMES_BYTES: usize = 15_076;
    }
}

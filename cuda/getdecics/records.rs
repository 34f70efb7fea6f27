// The constants and records of GetDecics' search that the host and the kernels share.
records! {
    constants {
        /// The host and the kernels each check their definition of a record against its size when
        /// they are compiled.
        const FAMILY_BYTES: usize = 264;
        const PASS_BYTES: usize = 168;
        const TUPLE_BYTES: usize = 312;

        /// The limits of `martinet::getdecics`, which the host checks against these likewise.
        const ROW_PRIMES: usize = 12;
        const ROW_CLASSES: usize = 16;
        const POINT_PRIMES: usize = 32;
        const POINT_CLASSES: usize = 2048;

        /// The words of the buffer of counters. The first two are those of `square_test`: the decics
        /// that it tests, and those whose discriminants are squares apart from S.
        const SURVIVORS: usize = 0;
        const SQUARES: usize = 1;
        const TUPLES: usize = 2;
        const CANDIDATES: usize = 3;
        /// Not zero if a buffer was too small. The host then repeats the pass in two halves.
        const OVERFLOWED: usize = 4;
        /// Two words, the low one first.
        const INSPECTED: usize = 5;
        /// In the sample: the points of the region, and those that the row sieve left.
        const SAMPLED_INSPECTED: usize = 7;
        const SAMPLED_PASSED_ROWS: usize = 8;
        const PASS_COUNTERS: usize = 9;
    }

    /// One quintic.
    struct Candidate {
        family: u32,
        a3_index: u32,
        /// The steps of a4 from the family's origin.
        column: i32,
        row: i32,
        flags: u32,
    }

    struct SmallModulus {
        p: f32,
        reciprocal: f32,
    }

    /// A prime ideal of degree one.
    struct Ideal {
        modulus: SmallModulus,
        /// The residues of 2¹³, w and 2¹³·w, nearest to zero.
        weights: [f32; 3],
    }

    /// An ideal of the row sieve. Its tables are indexed by i = a4/e1, which is tracked as the
    /// fraction i/p in 32 bits, where reduction is free.
    struct RowIdeal {
        ideal: Ideal,
        /// The residues of e1 and 1/e1.
        step: f32,
        inverse: f32,
        /// What a step along e2 adds to the fraction.
        across: u32,
    }

    struct RowPrime {
        p: u32,
        /// What a step along e1 adds to the fraction.
        along: u32,
        /// Bit c is set if class c is a non-residue.
        classes: u32,
        /// Bit r is set if r is a non-residue.
        non_residues: [u32; 4],
        ideals: [RowIdeal; 2],
    }

    /// The primes of a unit's sieve. A stage with no primes drops nothing.
    struct SievePrimes {
        row_prime_count: u32,
        row_class_count: u32,
        table_word_count: u32,
        point_prime_count: u32,
        point_class_count: u32,
        row_primes: [RowPrime; ROW_PRIMES],
        /// The words of the tables that hold any index: 4·(2·prime + ideal) + word.
        table_words: [u32; 8 * ROW_PRIMES],
        point_ideals: [[Ideal; 2]; POINT_PRIMES],
        /// Bit i of entry r mod 1024 is set if r, with |r| < p/2, is a non-residue of point prime i.
        point_non_residues: [u32; 1024],
        /// Bit i is set if the class is a non-residue of point prime i.
        point_classes: [u32; POINT_CLASSES],
    }
}

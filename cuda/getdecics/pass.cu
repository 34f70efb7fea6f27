// What the kernels of one pass share. They run in this order:
//
//   find_tuples    a thread for each a3 point, that is each point of each family's box of a3
//   sieve_rows     a group for each tuple: solves its rows, counts them, and sieves by table
//   sieve_points   a thread for each candidate left: more primes, and any doubt about the region
//   write_decics   puts the survivors in unified memory
//   square_test    computes their exact discriminants

typedef struct {
    Field field;
    Lattice lattice;
    // The a3 points of this pass, and those that the host recomputes as a sample. Each pair is the
    // first and one past the last.
    u64 a3_points[2], sampled[2];
    // The part of each tuple's box to search, in steps from its corner, likewise.
    i32 columns[2], rows[2];
    u64 family_count, candidate_capacity, survivor_capacity;
} Pass;

// The flags of a candidate. It lies within the margin of the region's edge, and has not been counted.
#define DOUBTFUL 1u
// It passed the row sieve.
#define PASSED_ROWS 2u
// It belongs to the sample.
#define SAMPLED 4u

DEVICE void count_inspected(GLOBAL u32 *counters, u32 count) {
    u32 before = atomic_add_global(&counters[INSPECTED], count);
    if (before + count < before) atomic_add_global(&counters[INSPECTED + 1], 1);
}

// Reserves room for `count` entries of a list from `*first` on, or notes that there is none.
DEVICE bool reserve(GLOBAL u32 *counters, u32 list, u32 count, u64 capacity, u64 *first) {
    *first = atomic_add_global(&counters[list], count);
    if (*first + count <= capacity) return true;
    atomic_or_global(&counters[OVERFLOWED], 1);
    return false;
}

DEVICE void coefficients_of(const Lattice *lattice, GLOBAL const Family *family, Candidate candidate,
                            Element *a) {
    a[0] = family->a1;
    a[1] = family->a2;
    a[2] = a3_at(lattice, family, candidate.a3_index);
    a[3] = lattice_point(lattice, family->a4_origin, candidate.column, candidate.row);
    a[4] = family->a5;
}

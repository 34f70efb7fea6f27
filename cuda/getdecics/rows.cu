// Solves the rows of each tuple, a thread to a row, and sieves them 32 points at a time.

// What a group knows of its tuple at one ideal.
typedef struct {
    // Δ as a polynomial in the index a4/e1.
    float coefficients[6];
    // The fraction of the family's origin, plus half of 1/p. Steps are under 2¹⁷, so their
    // rounding errors add up to far less than that half.
    u32 origin;
    // Whole words of two sequences with period p, as many as hold one period; then zeros.
    u32 non_residues[5], zeros[5];
} SymbolTable;

DEVICE void prepare_table(GLOBAL const RowPrime *prime, u32 ideal, GLOBAL const Family *family, Element a3,
                          LOCAL SymbolTable *table) {
    RowIdeal at = prime->ideals[ideal];
    SmallModulus m = at.ideal.modulus;
    float c[6], power = 1.0f;
    discriminant_in_a4(at.ideal, family, a3, c);
    UNROLL for (int k = 0; k < 6; k++) {
        table->coefficients[k] = reduced(m, c[k] * power);
        power = reduced(m, power * at.step);
    }
    u32 origin = least_residue(m, residue_at(at.ideal, family->a4_origin) * at.inverse);
    table->origin = origin * prime->along + prime->along / 2;
    UNROLL for (int k = 0; k < 5; k++) table->non_residues[k] = table->zeros[k] = 0;
}

// With p < 128, two steps of Horner's rule stay under 2²¹.
DEVICE void fill_table(GLOBAL const RowPrime *prime, u32 word, LOCAL SymbolTable *table) {
    SmallModulus m = prime->ideals[0].ideal.modulus;
    float c[6], x = (float)(32 * word);
    UNROLL for (int k = 0; k < 6; k++) c[k] = table->coefficients[k];
    u32 non_residues = 0, zeros = 0;
    for (u32 bit = 0; bit < 32; bit++, x += 1.0f) {
        float value = reduced(m, (c[5] * x + c[4]) * x + c[3]);
        value = reduced(m, (value * x + c[2]) * x + c[1]);
        u32 r = least_residue(m, value * x + c[0]);
        non_residues |= (prime->non_residues[r >> 5] >> (r & 31) & 1) << bit;
        zeros |= (r == 0 ? 1u : 0u) << bit;
    }
    table->non_residues[word] = non_residues;
    table->zeros[word] = zeros;
}

// The 32 bits of a sequence from index < p on.
DEVICE u32 table_bits_from(LOCAL const u32 *words, u32 index, u32 p) {
    u64 pair = (u64)words[(index >> 5) + 1] << 32 | words[index >> 5];
    return (u32)(pair >> (index & 31)) | (p - index < 32 ? words[0] << (p - index) : 0);
}

// Those of 32 points of a row whose symbols are those of some square class.
DEVICE u32 sieve_word(GLOBAL const SievePrimes *primes, LOCAL const SymbolTable *tables, i32 column, i32 row, u32 points) {
    u32 alive[ROW_CLASSES], classes = primes->row_class_count;
    UNROLL for (int c = 0; c < ROW_CLASSES; c++) alive[c] = points;
    for (u32 k = 0; k < primes->row_prime_count; k++) {
        GLOBAL const RowPrime *prime = &primes->row_primes[k];
        u32 non_residue = 0, zero = 0, symbols = prime->classes;
        UNROLL for (int j = 0; j < 2; j++) {
            LOCAL const SymbolTable *table = &tables[2 * k + j];
            u32 fraction = (u32)column * prime->along + (u32)row * prime->ideals[j].across + table->origin;
            u32 index = mul_hi32(fraction, prime->p);
            non_residue ^= table_bits_from(table->non_residues, index, prime->p);
            zero |= table_bits_from(table->zeros, index, prime->p);
        }
        // A class past the last has the symbols of 1, and so repeats the first.
        UNROLL for (int c = 0; c < ROW_CLASSES; c++) {
            if (c % 4 == 0 && (u32)c >= classes) break;
            alive[c] &= ((symbols >> c & 1) != 0 ? non_residue : ~non_residue) | zero;
        }
    }
    u32 left = alive[0];
    UNROLL for (int c = 1; c < ROW_CLASSES; c++) left |= (u32)c < classes ? alive[c] : 0;
    return left;
}

// Beyond every X of a box, and inside the range of an i32.
#define FAR 1e6f

// The whole steps from start up to, but not including, end.
typedef struct {
    i32 start, end;
} Steps;

// Where a·X² + b·X + c ≤ 0, for a > 0. This form of the roots does not cancel.
DEVICE Interval below_zero(float a, float b, float c) {
    float discriminant = b * b - 4.0f * a * c;
    if (discriminant < 1e-37f) return interval(FAR, -FAR);
    float root = sqrt(discriminant), q = -0.5f * (b < 0.0f ? b - root : b + root);
    float first = q / a, second = c / q;
    return interval(fmin(first, second), fmax(first, second));
}

DEVICE Steps steps_in(Interval x, float origin) {
    Steps steps = {(i32)ceil(fmin(fmax(x.low - origin, -FAR), FAR)),
                   (i32)floor(fmin(fmax(x.high - origin, -FAR), FAR)) + 1};
    return steps;
}

DEVICE u32 bits_from(i32 first) { return first >= 32 ? 0 : ~0u << max(first, 0); }

// Those of the 32 steps from `first` on that are in the range.
DEVICE u32 mask_of(Steps steps, i32 first) { return bits_from(steps.start - first) & ~bits_from(steps.end - first); }

// `outer` holds every point of the region and `inner` only such points, but for the holes where a
// quadratic dips below its band: for certain, or possibly.
typedef struct {
    Steps outer, inner, certain_holes[MAX_CONICS], possible_holes[MAX_CONICS];
} Row;

DEVICE void solve_row(GLOBAL const Tuple *tuple, float origin, float y, Row *row) {
    Interval outer = interval(origin + ((float)tuple->columns[0] - 0.5f), origin + ((float)tuple->columns[1] + 0.5f));
    Interval inner = outer;
    for (u32 k = 0; k < tuple->strip_count; k++) {
        Strip strip = tuple->strips[k];
        float centre = strip.slope * y + strip.offset;
        outer = intersection(outer, interval(centre - strip.outer_half, centre + strip.outer_half));
        inner = intersection(inner, interval(centre - strip.inner_half, centre + strip.inner_half));
    }
    UNROLL for (int k = 0; k < MAX_CONICS; k++) {
        Steps none = {0, 0};
        row->certain_holes[k] = row->possible_holes[k] = none;
        if ((u32)k >= tuple->conic_count) continue;
        Conic conic = tuple->conics[k];
        float b = conic.xy * y + conic.x, c = (conic.yy * y + conic.y) * y + conic.at_zero;
        float loose = conic.bound + MARGIN, tight = conic.bound - MARGIN;
        outer = intersection(outer, below_zero(conic.xx, b, c - loose));
        inner = intersection(inner, below_zero(conic.xx, b, c - tight));
        row->certain_holes[k] = steps_in(below_zero(conic.xx, b, c + loose), origin);
        row->possible_holes[k] = steps_in(below_zero(conic.xx, b, c + tight), origin);
    }
    row->outer = steps_in(outer, origin);
    row->inner = steps_in(inner, origin);
}

// Lists the points of a row that are doubtful or that the sieve leaves. Returns the number that
// are in the region for certain.
DEVICE u32 sieve_row(GLOBAL const SievePrimes *primes, LOCAL const SymbolTable *tables, GLOBAL const Tuple *tuple,
                     const Row *row, i32 y, GLOBAL u32 *counters, GLOBAL Candidate *candidates, u64 capacity) {
    u32 inspected = 0;
    for (i32 first = row->outer.start; first < row->outer.end; first += 32) {
        u32 possible = mask_of(row->outer, first), certain = mask_of(row->inner, first);
        UNROLL for (int k = 0; k < MAX_CONICS; k++) {
            possible &= ~mask_of(row->certain_holes[k], first);
            certain &= possible & ~mask_of(row->possible_holes[k], first);
        }
        inspected += popcount32(certain);
        u32 left = sieve_word(primes, tables, first, y, possible), listed = left | (possible & ~certain);
        u64 at;
        if (listed == 0 || !reserve(counters, CANDIDATES, popcount32(listed), capacity, &at)) continue;
        for (; listed != 0; listed &= listed - 1) {
            u32 lowest = listed & (0 - listed);
            u32 flags = tuple->flags | ((left & lowest) != 0 ? PASSED_ROWS : 0) | ((certain & lowest) != 0 ? 0 : DOUBTFUL);
            Candidate candidate = {tuple->family, tuple->a3_index, first + 31 - (i32)clz32(lowest), y, flags};
            candidates[at++] = candidate;
        }
    }
    return inspected;
}

KERNEL void sieve_rows(Pass pass, GLOBAL const SievePrimes *RESTRICT primes, GLOBAL const Family *RESTRICT families,
                       GLOBAL const Tuple *RESTRICT tuples, GLOBAL u32 *counters, GLOBAL Candidate *candidates) {
    SHARED SymbolTable tables[2 * ROW_PRIMES];
    // A window has at most 2¹⁸ points.
    SHARED u32 inspected;
    u64 count = counters[TUPLES];
    for (u64 i = group_id(); i < count; i += group_count()) {
        GLOBAL const Tuple *tuple = &tuples[i];
        GLOBAL const Family *family = &families[tuple->family];
        if (thread_id() == 0) inspected = 0;
        for (u32 k = thread_id(); k < 2 * primes->row_prime_count; k += group_size()) {
            prepare_table(&primes->row_primes[k / 2], k % 2, family, a3_at(&pass.lattice, family, tuple->a3_index),
                          &tables[k]);
        }
        sync_group();
        for (u32 k = thread_id(); k < primes->table_word_count; k += group_size()) {
            u32 word = primes->table_words[k];
            fill_table(&primes->row_primes[word / 8], word % 4, &tables[word / 4]);
        }
        sync_group();
        u32 own_count = 0;
        for (i32 y = tuple->rows[0] + (i32)thread_id(); y <= tuple->rows[1]; y += (i32)group_size()) {
            Row row;
            solve_row(tuple, family->origin[0], (float)y + family->origin[1], &row);
            own_count += sieve_row(primes, tables, tuple, &row, y, counters, candidates, pass.candidate_capacity);
        }
        if (own_count != 0) atomic_add_local(&inspected, own_count);
        sync_group();
        if (thread_id() == 0) {
            count_inspected(counters, inspected);
            if (tuple->flags == SAMPLED) atomic_add_global(&counters[SAMPLED_INSPECTED], inspected);
        }
    }
}

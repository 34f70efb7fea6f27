// The exact discriminant of a monic decic with any 64-bit coefficients, and the first field test.
//
// The discriminant is found modulo as many primes as a proved bound on its size asks for, and put
// together by Garner's form of the Chinese remainder theorem. One thread does one decic.

#define DEGREE 10
// A decic in a buffer is 1, b1, ..., b10.
#define DECIC_WORDS (DEGREE + 1)
// A group takes at most this many decics at a time.
#define DECICS_AT_A_TIME 128
#define MAX_SQUARE_TEST_PRIMES 10

typedef struct {
    u32 is_negative;
    Natural magnitude;
} Discriminant;

// Each is at least 2, and 2 is the only even one.
typedef struct {
    u32 count;
    u32 primes[MAX_SQUARE_TEST_PRIMES];
} PrimeSet;

// A number of bits with |disc f| < 2^bits, at most 65 + 18 * 64 = 1217.
//
// By the inequalities of Mahler and Landau, |disc f| <= 10^10 (sum of bk^2)^9. Dividing the roots by
// 2^e divides bk by 2^(ke) and the discriminant by 2^(90e). So if every |bk| <= 2^(ke + t), then
// |disc f| <= 10^10 * 11^9 * 2^(90e + 18t), and 10^10 * 11^9 < 2^65.
DEVICE u32 discriminant_bits(const i64 *b) {
    i32 least = 18 * 64;
    NO_UNROLL for (i32 e = 0; e < 7; e++) {
        i32 t = 0;
        UNROLL for (i32 k = 1; k <= DEGREE; k++) {
            t = max(t, 64 - (i32)clz64(magnitude64(b[k])) - k * e);
        }
        least = min(least, 90 * e + 18 * t);
    }
    return 65 + least;
}

typedef struct {
    u32 numerator, denominator;
} ResidueFraction;

// disc f = -Res(f, f') modulo a prime, by Euclid's algorithm without division.
//
// Let A have the degree m and the leading coefficient a, and let B have the formal degree n and the
// leading coefficient b, which may be zero. If b is zero or n >= m, then B' = aB - b x^(n-m) A has
// the formal degree n - 1, and Res(A, B) = Res(A, B') * a / a^m. Otherwise the two change places
// first. Thus 19 equal steps lead to m = n = 0, whichever coefficients vanish on the way.
//
// The numerator collects each a. It goes into the denominator whenever m falls by one, so that in
// the end each a is there m times.
DEVICE ResidueFraction discriminant_modulo(const i64 *b, WordModulus modulus) {
    // Both begin with the leading coefficient, and are filled up with zeros.
    u32 A[DECIC_WORDS], B[DECIC_WORDS];
    A[0] = modulus.one;
    UNROLL for (u32 k = 1; k <= DEGREE; k++) A[k] = residue_from_integer(b[k], modulus);
    UNROLL for (u32 k = 0; k < DEGREE; k++) {
        B[k] = residue_product(A[k], (DEGREE - k) * modulus.one, modulus);
    }
    B[DEGREE] = 0;

    ResidueFraction result = {modulus.one, modulus.one};
    u32 m = DEGREE, n = DEGREE - 1, sign_changes = 1;
    NO_UNROLL for (u32 step = 0; step < 2 * DEGREE - 1; step++) {
        if (n < m && residue_reduced(B[0], modulus) != 0) {
            UNROLL for (u32 k = 0; k <= DEGREE; k++) {
                u32 held = A[k];
                A[k] = B[k];
                B[k] = held;
            }
            sign_changes += m * n;
            NO_UNROLL for (; m > n; m--) {
                result.denominator = residue_product(result.denominator, result.numerator, modulus);
            }
            n = 2 * DEGREE - 1 - step - m;
        }
        if (n == 0) {
            // B is zero and A is not constant: they share a root.
            result.numerator = 0;
            break;
        }
        // Both are at most p, so each sum of products is below 4p^2.
        u32 a = residue_reduced(A[0], modulus), minus_b = residue_negated(B[0], modulus);
        UNROLL for (u32 k = 1; k <= DEGREE; k++) {
            B[k - 1] = residue_of((u64)a * B[k] + (u64)minus_b * A[k], modulus);
        }
        B[DEGREE] = 0;
        n--;
        result.numerator = residue_product(result.numerator, a, modulus);
    }
    if (sign_changes % 2 != 0) result.numerator = residue_negated(result.numerator, modulus);
    return result;
}

// Digit i of the number d0 + p0 (d1 + p1 (d2 + ...)) that is congruent to `value` modulo pi.
DEVICE u32 garner_digit(const u32 *digits, u32 i, ResidueFraction value, WordModulus modulus) {
    // Modulo pi: the number so far as a plain residue, and the form of the product of its primes.
    u32 known = 0, weight = modulus.one;
    NO_UNROLL for (u32 j = i; j-- > 0;) {
        u32 prime = (MODULUS_OFFSETS[i] - MODULUS_OFFSETS[j]) * modulus.one;
        known = residue_of((u64)known * prime + (u64)digits[j] * modulus.one, modulus);
        weight = residue_product(weight, prime, modulus);
    }
    // (value - known) / weight, with a single inversion. The excess is a plain residue too.
    u64 excess = value.numerator + (u64)residue_negated(known, modulus) * value.denominator;
    u32 divisor = residue_product(value.denominator, weight, modulus);
    u32 inverse = residue_inverse(divisor, modulus);
    return residue_reduced(residue_product(residue_of(excess, modulus), inverse, modulus), modulus);
}

DEVICE void compute_discriminant(const i64 *b, Discriminant *result) {
    // The product of k primes exceeds 2^(30k - 1), and so four times the discriminant's size.
    u32 count = (discriminant_bits(b) + 3 + MODULUS_BITS - 1) / MODULUS_BITS;
    u32 digits[MODULUS_COUNT];
    NO_UNROLL for (u32 i = 0; i < count; i++) {
        WordModulus modulus = word_modulus(i);
        digits[i] = garner_digit(digits, i, discriminant_modulo(b, modulus), modulus);
    }
    // The top quarter of the range holds the negative numbers: there -1 - disc f has the digits
    // pi - 1 - di.
    bool is_negative = digits[count - 1] >= 1u << (MODULUS_BITS - 1);
    result->is_negative = is_negative;
    result->magnitude.length = 0;
    NO_UNROLL for (u32 i = count; i-- > 0;) {
        u32 prime = modulus_prime(i);
        u32 digit = is_negative ? prime - 1 - digits[i] + (i == 0) : digits[i];
        natural_multiply_add(&result->magnitude, prime, digit);
    }
}

// Whether n is not zero, and is a square once its factors in the set are removed. Destroys n.
DEVICE bool is_square_apart_from(Natural *n, const PrimeSet *set) {
    if (n->length == 0) return false;
    bool twos_are_fine = natural_remove_twos(n) % 2 == 0;
    NO_UNROLL for (u32 i = 0; i < set->count; i++) {
        if (set->primes[i] == 2) {
            twos_are_fine = true;
        } else {
            natural_remove_odd_prime(n, set->primes[i]);
        }
    }
    return twos_are_fine && natural_is_odd_square(n);
}

// Applies the first field test to the first min(counters[0], capacity) decics. It counts those that
// pass in counters[1], which must start at zero, and lists the indices of up to `square_capacity`
// of them in no particular order.
KERNEL void square_test(GLOBAL const i64 *decics, u64 capacity, GLOBAL u32 *counters,
                        PrimeSet set, GLOBAL u64 *squares, u64 square_capacity) {
    // The decics may lie in host memory, so the group fetches them once, as one contiguous block.
    SHARED i64 staging[DECICS_AT_A_TIME * DECIC_WORDS];
    u64 count = min((u64)counters[0], capacity);
    u32 stride = min(group_size(), (u32)DECICS_AT_A_TIME);
    for (u64 first = (u64)group_id() * stride; first < count; first += (u64)group_count() * stride) {
        u32 size = (u32)min((u64)stride, count - first);
        UNROLL for (u32 k = 0; k < DECIC_WORDS; k++) {
            u32 word = k * group_size() + thread_id();
            if (word < size * DECIC_WORDS) staging[word] = decics[first * DECIC_WORDS + word];
        }
        sync_group();
        if (thread_id() < size) {
            i64 b[DECIC_WORDS];
            UNROLL for (u32 k = 0; k < DECIC_WORDS; k++) b[k] = staging[thread_id() * DECIC_WORDS + k];
            Discriminant discriminant;
            compute_discriminant(b, &discriminant);
            if (is_square_apart_from(&discriminant.magnitude, &set)) {
                u32 place = atomic_add_global(&counters[1], 1);
                if (place < square_capacity) squares[place] = first + thread_id();
            }
        }
        sync_group();
    }
}

// The discriminants themselves.
KERNEL void discriminants(GLOBAL const i64 *decics, u64 count, GLOBAL Discriminant *results) {
    for (u64 i = global_id(); i < count; i += global_size()) {
        i64 b[DECIC_WORDS];
        UNROLL for (u32 k = 0; k < DECIC_WORDS; k++) b[k] = decics[i * DECIC_WORDS + k];
        Discriminant discriminant;
        compute_discriminant(b, &discriminant);
        results[i].is_negative = discriminant.is_negative;
        results[i].magnitude.length = discriminant.magnitude.length;
        NO_UNROLL for (u32 k = 0; k < discriminant.magnitude.length; k++) {
            results[i].magnitude.limbs[k] = discriminant.magnitude.limbs[k];
        }
    }
}

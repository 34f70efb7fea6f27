// Arithmetic modulo the primes p = 2^30 - c just below 2^30, in Montgomery's form with R = 2^32.
//
// A residue is any representative in [0, 2p). It is *reduced* if it lies in [0, p).

#define MODULUS_COUNT 41
#define MODULUS_BITS 30

// The values of c. They rise and stay below 2^10.
CONSTANT u32 MODULUS_OFFSETS[MODULUS_COUNT] = {
    35,  41,  83,  101, 105, 107, 135, 153, 161, 173, 203, 257, 263, 297,
    321, 347, 357, 383, 405, 425, 437, 443, 453, 495, 513, 515, 537, 587,
    611, 627, 635, 651, 723, 747, 777, 861, 873, 891, 915, 945, 971,
};

typedef struct {
    u32 p;
    // -1/p modulo 2^32.
    u32 negated_inverse;
    // R modulo p, which is 4c. An integer k < 2^18 has the form k * one, already reduced.
    u32 one;
} WordModulus;

// The inverse of an odd number modulo 2^32. Each of Newton's steps doubles the 5 bits of the start.
DEVICE u32 inverse_of_odd(u32 odd) {
    u32 inverse = (3 * odd) ^ 2;
    UNROLL for (u32 step = 0; step < 3; step++) inverse *= 2 - odd * inverse;
    return inverse;
}

DEVICE u32 modulus_prime(u32 index) { return (1u << MODULUS_BITS) - MODULUS_OFFSETS[index]; }

DEVICE WordModulus word_modulus(u32 index) {
    WordModulus modulus;
    modulus.p = modulus_prime(index);
    modulus.negated_inverse = 0 - inverse_of_odd(modulus.p);
    modulus.one = 4 * MODULUS_OFFSETS[index];
    return modulus;
}

// The residue t/R, for t <= 4p^2. It is less than t/R + p.
DEVICE u32 residue_of(u64 t, WordModulus modulus) {
    u32 multiple = (u32)t * modulus.negated_inverse;
    return (u32)((t + (u64)multiple * modulus.p) >> 32);
}

DEVICE u32 residue_product(u32 a, u32 b, WordModulus modulus) {
    return residue_of((u64)a * b, modulus);
}

DEVICE u32 residue_reduced(u32 a, WordModulus modulus) { return min(a, a - modulus.p); }

// The result lies in (0, p].
DEVICE u32 residue_negated(u32 a, WordModulus modulus) {
    return modulus.p - residue_reduced(a, modulus);
}

// The form xR of any 64-bit integer x.
DEVICE u32 residue_from_integer(i64 x, WordModulus modulus) {
    u32 r2 = modulus.one * modulus.one;
    u32 r3 = residue_reduced(residue_product(r2, r2, modulus), modulus);
    u64 size = magnitude64(x);
    // Below 2^32 * 2^24 + 2^31 * p.
    u32 residue = residue_of((u64)(u32)size * r2 + (u64)(u32)(size >> 32) * r3, modulus);
    return x < 0 ? residue_negated(residue, modulus) : residue;
}

// By Fermat's little theorem.
DEVICE u32 residue_inverse(u32 a, WordModulus modulus) {
    u32 power = a;
    for (u32 bit = 1u << (MODULUS_BITS - 2); bit != 0; bit >>= 1) {
        power = residue_product(power, power, modulus);
        if ((modulus.p - 2) & bit) power = residue_product(power, a, modulus);
    }
    return power;
}

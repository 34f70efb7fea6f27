// The discriminant Δ of a quintic modulo small prime ideals.
//
// Residues are whole numbers held in floats, which every card multiplies at full speed. With
// p < 1000 a reduced one is at most 501, and no value reaches 2²⁴, so every step is exact.

// A residue of x that is at most p/2 + 2, and is the one nearest to zero if |x| < 2²¹.
DEVICE float reduced(SmallModulus m, float x) {
    // Adding 1.5·2²³ rounds to a whole number.
    return x - ((x * m.reciprocal + 12582912.0f) - 12582912.0f) * m.p;
}

// The residue of |x| < 2²¹ from 0 to p − 1.
DEVICE u32 least_residue(SmallModulus m, float x) {
    float r = reduced(m, x);
    return (u32)(r < 0.0f ? r + m.p : r);
}

// For coordinates under 2²⁶.
DEVICE float residue_at(Ideal ideal, Element z) {
    i32 u = (i32)z.u, v = (i32)z.v;
    return reduced(ideal.modulus, (float)(u & 8191) + (float)(u >> 13) * ideal.weights[0] +
                                      (float)(v & 8191) * ideal.weights[1] +
                                      (float)(v >> 13) * ideal.weights[2]);
}

DEVICE void residue_powers(Ideal ideal, Element z, float *powers) {
    powers[0] = 1.0f;
    powers[1] = residue_at(ideal, z);
    UNROLL for (int k = 2; k < 6; k++) {
        powers[k] = reduced(ideal.modulus, powers[k / 2] * powers[k - k / 2]);
    }
}

// The product of monomials of the degrees i and j. These are constants, so a 1 costs nothing.
DEVICE float monomial(SmallModulus m, float x, int i, float y, int j) {
    return i == 0 ? y : j == 0 ? x : reduced(m, x * y);
}

// The coefficients of Δ as a polynomial in a4, from the constant one up. The integers in one sum
// add up to under 2¹⁵.
DEVICE void discriminant_in_a4(Ideal ideal, GLOBAL const Family *family, Element a3, float *c) {
    SmallModulus m = ideal.modulus;
    float of_a1[6], of_a2[6], of_a3[6], of_a5[6];
    residue_powers(ideal, family->a1, of_a1);
    residue_powers(ideal, family->a2, of_a2);
    residue_powers(ideal, a3, of_a3);
    residue_powers(ideal, family->a5, of_a5);
#define TERM(k, e1, e2, e3, e5)                                             \
    (float)(k) * monomial(m, monomial(m, of_a1[e1], e1, of_a2[e2], e2), e1 + e2, \
                          monomial(m, of_a3[e3], e3, of_a5[e5], e5), e3 + e5)
    c[0] = reduced(m,
        TERM(3125, 0, 0, 0, 4) + TERM(108, 0, 5, 0, 2) + TERM(2250, 1, 2, 0, 3) +
        TERM(-27, 2, 4, 0, 2) + TERM(-1600, 3, 1, 0, 3) + TERM(256, 5, 0, 0, 3) +
        TERM(-3750, 0, 1, 1, 3) + TERM(-630, 1, 3, 1, 2) + TERM(2000, 2, 0, 1, 3) +
        TERM(144, 3, 2, 1, 2) + TERM(825, 0, 2, 2, 2) + TERM(560, 2, 1, 2, 2) +
        TERM(-128, 4, 0, 2, 2) + TERM(16, 0, 3, 3, 1) + TERM(-900, 1, 0, 3, 2) +
        TERM(-4, 2, 2, 3, 1) + TERM(-72, 1, 1, 4, 1) + TERM(16, 3, 0, 4, 1) +
        TERM(108, 0, 0, 5, 1));
    c[1] = reduced(m,
        TERM(-900, 0, 3, 0, 2) + TERM(-2500, 1, 0, 0, 3) + TERM(1020, 2, 2, 0, 2) +
        TERM(-192, 4, 1, 0, 2) + TERM(-72, 0, 4, 1, 1) + TERM(-2050, 1, 1, 1, 2) +
        TERM(18, 2, 3, 1, 1) + TERM(160, 3, 0, 1, 2) + TERM(2250, 0, 0, 2, 2) +
        TERM(356, 1, 2, 2, 1) + TERM(-80, 3, 1, 2, 1) + TERM(-630, 0, 1, 3, 1) +
        TERM(24, 2, 0, 3, 1));
    c[2] = reduced(m,
        TERM(2000, 0, 1, 0, 2) + TERM(24, 1, 3, 0, 1) + TERM(-50, 2, 0, 0, 2) +
        TERM(-6, 3, 2, 0, 1) + TERM(560, 0, 2, 1, 1) + TERM(-746, 2, 1, 1, 1) +
        TERM(144, 4, 0, 1, 1) + TERM(-4, 0, 3, 2, 0) + TERM(1020, 1, 0, 2, 1) +
        TERM(1, 2, 2, 2, 0) + TERM(18, 1, 1, 3, 0) + TERM(-4, 3, 0, 3, 0) + TERM(-27, 0, 0, 4, 0));
    c[3] = reduced(m,
        TERM(16, 0, 4, 0, 0) + TERM(160, 1, 1, 0, 1) + TERM(-4, 2, 3, 0, 0) +
        TERM(-36, 3, 0, 0, 1) + TERM(-1600, 0, 0, 1, 1) + TERM(-80, 1, 2, 1, 0) +
        TERM(18, 3, 1, 1, 0) + TERM(144, 0, 1, 2, 0) + TERM(-6, 2, 0, 2, 0));
    c[4] = reduced(m,
        TERM(-128, 0, 2, 0, 0) + TERM(144, 2, 1, 0, 0) + TERM(-27, 4, 0, 0, 0) +
        TERM(-192, 1, 0, 1, 0));
#undef TERM
    c[5] = reduced(m, 256.0f);
}

// Δ modulo the ideals of the sieve, whose norms are under 2⁹, and the last stage of the sieve. A *loose*
// residue lies between −p/2 and 3p/2, so a product of two is under 5.9·10⁵.
//
// Proof: "The sieve" in docs/proofs.md.

DEVICE i32 loose_residue(Divisor p, i32 x) { return (i32)((u32)x - p.value * (u32)((i64)x * p.reciprocal >> 32)); }

DEVICE u32 exact_residue(Divisor p, i32 x) {
    u32 rest = (u32)loose_residue(p, x);
    return min(rest, min(rest + p.value, rest - p.value));
}

// A loose residue of an element whose coordinates are under 2⁴². The sum is then under 1.7·10⁹.
DEVICE i32 residue_of_element(GLOBAL const NativePrime *prime, i64 u, i64 v) {
    u32 low = (1u << LIMB_BITS) - 1, sum = ((u32)u & low) + (u32)(u >> LIMB_BITS) * (u32)prime->limbs[0];
    return loose_residue(prime->p, (i32)(sum + ((u32)v & low) * (u32)prime->limbs[1] + (u32)(v >> LIMB_BITS) * (u32)prime->limbs[2]));
}

// The coefficients of 1, e, e² and e³ in Δ, for loose b, c and d. The last two are loose too, and the
// others are products. No sum reaches 1.7·10⁹.
DEVICE void find_quartic(Divisor p, i32 b, i32 c, i32 d, i32 *quartic) {
    i32 b2 = loose_residue(p, b * b), c2 = loose_residue(p, c * c), b3 = loose_residue(p, b2 * b);
    i32 inner = loose_residue(p, (256 * d - 128 * b2) * d + b * (16 * b3 + 144 * c2));
    quartic[0] = loose_residue(p, inner * d - c2 * (4 * b3 + 27 * c2)) * loose_residue(p, d * d);
    inner = loose_residue(p, (560 * b2 - 1600 * d) * d - b * (72 * b3 + 630 * c2));
    quartic[1] = loose_residue(p, inner * d + c2 * (16 * b3 + 108 * c2)) * c;
    inner = loose_residue(p, 2000 * b * d + 2250 * c2 - 900 * b3);
    quartic[2] = loose_residue(p, inner * d + b2 * (108 * b3 + 825 * c2));
    quartic[3] = loose_residue(p, -3750 * loose_residue(p, b * c));
}

// For a loose e. No sum reaches 1.9·10⁹.
DEVICE u32 quartic_at(Divisor p, const i32 *quartic, i32 e) {
    i32 upper = loose_residue(p, (3125 * e + quartic[3]) * e + quartic[2]);
    return exact_residue(p, (upper * e + quartic[1]) * e + quartic[0]);
}

// Whether the quintic whose a4 and a5 exceed the anchor's by these passes the sieve with this δ.
DEVICE bool passes_every_ideal(GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family, const i32 *a4, const i32 *a5, u32 delta) {
    i64 centred[4][2];
    UNROLL for (int i = 0; i < 2; i++) {
        UNROLL for (int k = 0; k < 4; k++) centred[k][i] = family->centred[k][i];
        centred[2][i] += (i64)a4[i] * 625;
        centred[3][i] += (i64)a5[i] * 3125 + (i64)a4[0] * slice->centred_e_by_a4[0][i] + (i64)a4[1] * slice->centred_e_by_a4[1][i];
    }
    u32 any = 0;
    NO_UNROLL for (u32 i = 0; i < slice->ideal_count; i++) {
        GLOBAL const NativeIdeal *ideal = &slice->ideals[i];
        i32 r[4], quartic[4];
        UNROLL for (int k = 0; k < 4; k++) r[k] = residue_of_element(&ideal->prime, centred[k][0], centred[k][1]);
        find_quartic(ideal->prime.p, r[0], r[1], r[2], quartic);
        u32 value = quartic_at(ideal->prime.p, quartic, r[3]);
        if (value != 0 && ((ideal->non_residues[value / 32] >> (value % 32) ^ ideal->prime.characters >> delta) & 1) != 0) return false;
        any |= value;
    }
    return any != 0;
}

// Over a real field, the values of e at which Δ can have each sign on a sheet. The range of e at an
// embedding is cut into 64 *intervals*, and a set of them is a word with a bit for each.
//
// Proof: "The signs of Δ" in docs/proofs.md.

#define SIGN_INTERVALS 64
// Two runs of intervals are joined if fewer points than this lie in a line across their gap.
#define NARROW_GAP 12.0f

typedef struct {
    float low, width;
    // Where Δ can be positive, and where it can be negative.
    u64 intervals[2];
} Signs;

DEVICE u32 lowest_bit64(u64 bits) { return 63 - clz64(bits & (0 - bits)); }
DEVICE u64 without_first_run(u64 bits) { return bits & (bits + (bits & (0 - bits))); }
DEVICE u32 end_of_first_run(u64 bits) { return 64 - clz64(bits ^ without_first_run(bits)); }

// The values of e in the first run of some intervals.
DEVICE Interval first_run(const Signs *signs, u64 intervals) {
    return interval(signs->low + (float)lowest_bit64(intervals) * signs->width - 1e-7f,
                    signs->low + (float)end_of_first_run(intervals) * signs->width + 1e-7f);
}

DEVICE u64 with_gaps_filled(u64 intervals, float widest) {
    NO_UNROLL for (u64 rest = intervals; without_first_run(rest) != 0; rest = without_first_run(rest)) {
        u32 end = end_of_first_run(rest), next = lowest_bit64(without_first_run(rest));
        if ((float)(next - end) < widest) intervals |= ((u64)1 << next) - ((u64)1 << end);
    }
    return intervals;
}

// The coefficients of 1, e, e² and e³ in Δ. If `minus` is 1, every term is taken with a plus sign.
DEVICE void find_real_quartic(float b, float c, float d, float minus, float *k) {
    float b2 = b * b, b3 = b2 * b, c2 = c * c;
    float cubic = ((256.0f * d + minus * 128.0f * b2) * d + b * (16.0f * b3 + 144.0f * c2)) * d;
    k[0] = (cubic + minus * c2 * (4.0f * b3 + 27.0f * c2)) * d * d;
    float quadratic = (minus * 1600.0f * d + 560.0f * b2) * d + minus * b * (72.0f * b3 + 630.0f * c2);
    k[1] = c * (quadratic * d + c2 * (16.0f * b3 + 108.0f * c2));
    k[2] = (2000.0f * b * d + 2250.0f * c2 + minus * 900.0f * b3) * d + b2 * (108.0f * b3 + 825.0f * c2);
    k[3] = minus * 3750.0f * b * c;
}

DEVICE float real_quartic_at(const float *k, float e) { return (((3125.0f * e + k[3]) * e + k[2]) * e + k[1]) * e + k[0]; }

// At one embedding, for a sheet with this d and this polygon.
DEVICE Signs find_signs(GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family, u32 embedding, float d, const float *sides) {
    float centre = 0.0f, radius = 1e-5f;
    UNROLL for (int k = 0; k < 2; k++) {
        float step = (float)slice->a5_basis[k][0] * slice->e_by_a5[0][embedding] + (float)slice->a5_basis[k][1] * slice->e_by_a5[1][embedding];
        float above = sides[k * SLABS / 2], below = sides[SLABS + k * SLABS / 2];
        centre += 0.5f * (above - below) * step;
        radius += (0.5f * (above + below) + slice->slab_margins[k * SLABS / 2]) * fabs(step);
    }
    Signs signs = {fmax(centre - radius, -0.018f), 0.0f, {0, 0}};
    signs.width = fmax(fmin(centre + radius, 0.018f) - signs.low, 0.0f) * (1.0f / SIGN_INTERVALS);

    float b = family->scaled[0][embedding], c = family->scaled[1][embedding], k[4], sizes[4];
    float d_size = fabs(d) + 1000.0f * slice->d_margin, share = 7.5f * rough_divide(slice->d_margin, d_size) + 1e-5f;
    find_real_quartic(b, c, d, -1.0f, k);
    find_real_quartic(fabs(b) + 1e-6f, fabs(c) + 1e-6f, d_size, 1.0f, sizes);
    float sag = 0.14f * signs.width * signs.width, least_error = 75000.0f * sag * sag + 1e-25f, left = 0.0f, left_error = 0.0f;
    NO_UNROLL for (u32 point = 0; point <= SIGN_INTERVALS; point++) {
        float e = signs.low + (float)point * signs.width, right = real_quartic_at(k, e);
        float error = sag * fabs((37500.0f * e + 6.0f * k[3]) * e + 2.0f * k[2]) + least_error;
        error += share * real_quartic_at(sizes, fabs(e) + signs.width);
        // The bit of the point before the first is pushed out again.
        signs.intervals[0] = signs.intervals[0] >> 1 | (u64)(fmax(left, right) > -fmax(left_error, error) ? 1 : 0) << 63;
        signs.intervals[1] = signs.intervals[1] >> 1 | (u64)(fmin(left, right) < fmax(left_error, error) ? 1 : 0) << 63;
        left = right;
        left_error = error;
    }
    float widest = rough_divide(NARROW_GAP, signs.width * rough_sqrt(slice->a5_density) + 1e-9f);
    UNROLL for (int sign = 0; sign < 2; sign++) signs.intervals[sign] = with_gaps_filled(signs.intervals[sign], widest);
    return signs;
}

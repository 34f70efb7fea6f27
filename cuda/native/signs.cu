// Over a real field, the tiles of a cell in which Δ can have each sign.
//
// Proof: "The signs of Δ" in docs/proofs.md.

// The coefficients of 1, e, e² and e³ in Δ, from what stands for each power of d. If `minus` is 1, every
// term is taken with a plus sign.
DEVICE void find_real_quartic(float b, float c, const float *d, float minus, float *k) {
    float b2 = b * b, b3 = b2 * b, c2 = c * c;
    k[0] = 256.0f * d[5] + minus * 128.0f * b2 * d[4] + b * (16.0f * b3 + 144.0f * c2) * d[3] + minus * c2 * (4.0f * b3 + 27.0f * c2) * d[2];
    float upper = minus * 1600.0f * d[3] + 560.0f * b2 * d[2] + minus * b * (72.0f * b3 + 630.0f * c2) * d[1];
    k[1] = c * (upper + c2 * (16.0f * b3 + 108.0f * c2));
    k[2] = 2000.0f * b * d[2] + (2250.0f * c2 + minus * 900.0f * b3) * d[1] + b2 * (108.0f * b3 + 825.0f * c2);
    k[3] = minus * 3750.0f * b * c;
}

// For each k, the mean product of k among five values, of which so many are the upper end and the rest the lower.
DEVICE void find_mean_products(Interval ends, int upper, float *means) {
    UNROLL for (int k = 0; k < 6; k++) means[k] = k == 0 ? 1.0f : 0.0f;
    UNROLL for (int i = 0; i < 5; i++) {
        UNROLL for (int k = 5; k > 0; k--) means[k] += (i < upper ? ends.high : ends.low) * means[k - 1];
    }
    UNROLL for (int k = 1; k < 5; k++) means[k] *= k == 1 || k == 4 ? 0.2f : 0.1f;
}

DEVICE float real_quartic_at(const float *k, float e) { return (((3125.0f * e + k[3]) * e + k[2]) * e + k[1]) * e + k[0]; }

// Sets the runs of a cell, for its tiles from the first to the last and for these values of d.
DEVICE void find_signs(float b, float c, Interval d, u32 first, u32 last, GLOBAL float *cell) {
    float k[6][4], sizes[4], means[6], size = fmax(-d.low, d.high), width = cell[1] + 1e-8f;
    UNROLL for (int j = 0; j < 6; j++) {
        find_mean_products(d, j, means);
        find_real_quartic(b, c, means, -1.0f, k[j]);
    }
    find_mean_products(interval(size, size), 0, means);
    find_real_quartic(fabs(b) + 1e-6f, fabs(c) + 1e-6f, means, 1.0f, sizes);

    GLOBAL u8 *ends = (GLOBAL u8 *)(cell + 3);
    float sag = 0.14f * width * width, least_error = 75000.0f * sag * sag + 1e-25f, left[2] = {0.0f, 0.0f}, left_error = 0.0f;
    u32 runs[2] = {0, 1};
    NO_UNROLL for (u32 point = first; point <= last + 1; point++) {
        float e = cell[0] + (float)point * cell[1], right[2] = {-UNBOUNDED, -UNBOUNDED}, second = 0.0f;
        UNROLL for (int j = 0; j < 6; j++) {
            float value = real_quartic_at(k[j], e);
            right[0] = fmax(right[0], value);
            right[1] = fmax(right[1], -value);
            second = fmax(second, fabs((37500.0f * e + 6.0f * k[j][3]) * e + 2.0f * k[j][2]));
        }
        float error = sag * second + least_error + 1e-5f * real_quartic_at(sizes, fabs(e) + width);
        UNROLL for (int sign = 0; sign < 2; sign++) {
            GLOBAL u8 *run = ends + 2 * runs[sign];
            if (point > first && fmax(left[sign], right[sign]) > -fmax(left_error, error)) {
                run[0] = (u8)min((u32)run[0], point - 1);
                run[1] = (u8)(point - 1);
            } else if (run[0] <= run[1] && runs[sign] + 2 < SIGN_RUNS) {
                runs[sign] += 2;
            }
            left[sign] = right[sign];
        }
        left_error = error;
    }
}

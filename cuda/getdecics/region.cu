// The exact conditions on a3 and a4. The records are those of the same names in the martinet
// crate, which describes their fields and ranges.

typedef struct {
    Element basis[2];
    float length_form[3], square_form[3], embeddings[2][2], inverse_determinant;
    u32 padding;
} Lattice;

typedef struct {
    i64 p3_length, p4_length, a3_size[2], a4_size[2], power_sums[7], inverse_sum;
    Wide inverse_square_sum;
} Thresholds;

typedef struct {
    Element a1, a2, a5, a3_corner, a4_origin;
    Thresholds thresholds;
    u64 vector;
    u32 a3_box[2];
    float origin[2], p4_reach[2], size_reach[2], inverse_square_form[3], inverse_square_bound;
} Family;

// The fixed-point unit of a3_size and a4_size.
#define SIZE_UNIT ((i64)1 << 32)

DEVICE Element lattice_point(const Lattice *lattice, Element origin, i64 x, i64 y) {
    return plus(origin, plus(scaled(lattice->basis[0], x), scaled(lattice->basis[1], y)));
}

// The point of a family's box of a3 with this index.
DEVICE Element a3_at(const Lattice *lattice, GLOBAL const Family *family, u32 index) {
    u32 columns = family->a3_box[0];
    return lattice_point(lattice, family->a3_corner, index % columns, index / columns);
}

// Whether v·√dK·2³² ≤ limit, by signed squares.
DEVICE bool root_at_most(Field f, i64 v, i64 limit) {
    return wide_at_most(wide(field_discriminant(f) * v * absolute(v), 0),
                        wide_product(limit, absolute(limit)));
}

// Whether |z| ≤ sizes[i]/2³² at both embeddings.
DEVICE bool sizes_at_most(Field f, Element z, GLOBAL const i64 *sizes) {
    if (field_discriminant(f) < 0) {
        return wide_at_most(wide(norm_of(f, z), 0), wide_product(sizes[0], sizes[0]));
    }
    i64 trace = trace_of(f, z) * SIZE_UNIT;
    return root_at_most(f, z.v, 2 * sizes[0] - trace) && root_at_most(f, -z.v, 2 * sizes[0] + trace) &&
           root_at_most(f, -z.v, 2 * sizes[1] - trace) && root_at_most(f, z.v, 2 * sizes[1] + trace);
}

DEVICE bool admits_a3(Field f, GLOBAL const Family *family, Element a3) {
    Element a1 = family->a1;
    Element p3 = minus(times(f, a1, minus(scaled(family->a2, 3), times(f, a1, a1))), scaled(a3, 3));
    return inner_product(f, p3, p3) <= family->thresholds.p3_length &&
           absolute(trace_of(f, p3)) <= family->thresholds.power_sums[0] &&
           sizes_at_most(f, a3, family->thresholds.a3_size);
}

DEVICE bool admits_a4(Field f, GLOBAL const Thresholds *thresholds, const Element *a) {
    if (!sizes_at_most(f, a[3], thresholds->a4_size)) return false;
    Element p[9];
    power_sums(f, a, p);
    bool admitted = inner_product(f, p[3], p[3]) <= thresholds->p4_length;
    UNROLL for (int k = 4; k <= 9; k++) {
        admitted = admitted && absolute(trace_of(f, p[k - 1])) <= thresholds->power_sums[k - 3];
    }
    i64 b8 = decic_coefficient(f, a, 8), b9 = decic_coefficient(f, a, 9), b10 = norm_of(f, a[4]);
    Wide square = wide_product(b9, b9), product = wide_product(2 * b8, b10);
    Wide bound = thresholds->inverse_square_sum;
    return admitted && absolute(b9) <= thresholds->inverse_sum &&
           wide_at_most(square, wide_sum(product, bound)) &&
           wide_at_most(product, wide_sum(square, bound));
}

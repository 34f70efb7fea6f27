// Finds the tuples of a pass, and describes the region of each as bands in the plane of a4.
// martinet's `Bands` does the same on the host, and explains the scaling and the margin.

#define MARGIN (1.0f / 131072.0f)
// 2⁻⁵⁸, which stands in for a leading coefficient of zero.
#define NEGLIGIBLE 3.4694469519536142e-18f
#define MAX_STRIPS 8
#define MAX_CONICS 5

// |x·X + y·Y + constant| ≤ bound, divided by x > 0: X lies within a half-width of a line.
typedef struct {
    float slope, offset, outer_half, inner_half;
} Strip;

// |xx·X² + xy·XY + yy·Y² + x·X + y·Y + at_zero| ≤ bound, with xx > 0.
typedef struct {
    float xx, xy, yy, x, y, at_zero, bound;
} Conic;

typedef struct {
    u32 family, a3_index, flags, strip_count, conic_count;
    // The least and greatest steps of its box.
    i32 columns[2], rows[2];
    // Bounds on |X| + 1 and |Y| + 1 in the box.
    float width, height;
    Strip strips[MAX_STRIPS];
    Conic conics[MAX_CONICS];
} Tuple;

// Each of these adds a band, unless the whole box is inside it.
DEVICE void add_strip(GLOBAL Tuple *tuple, float x, float y, float at_zero, float bound) {
    float terms = fabs(x) * tuple->width + fabs(y) * tuple->height + fabs(at_zero);
    if (terms * (1.0f + MARGIN) <= bound) return;
    float size = terms + bound, reciprocal = 1.0f / fmax(fabs(x), size * NEGLIGIBLE);
    float sign = x < 0.0f ? reciprocal : -reciprocal;
    Strip strip = {y * sign, at_zero * sign, (bound + MARGIN * size) * reciprocal,
                   (bound - MARGIN * size) * reciprocal};
    tuple->strips[tuple->strip_count++] = strip;
}

DEVICE void add_conic(GLOBAL Tuple *tuple, float xx, float xy, float yy, float x, float y,
                      float at_zero, float bound) {
    float width = tuple->width, height = tuple->height;
    float terms = (fabs(xx) * width + fabs(xy) * height + fabs(x)) * width +
                  (fabs(yy) * height + fabs(y)) * height + fabs(at_zero);
    if (terms * (1.0f + MARGIN) <= bound) return;
    float scale = (xx < 0.0f ? -1.0f : 1.0f) / (terms + bound);
    Conic conic = {fmax(xx * scale, NEGLIGIBLE), xy * scale, yy * scale, x * scale, y * scale,
                   at_zero * scale, bound * fabs(scale)};
    tuple->conics[tuple->conic_count++] = conic;
}

// One side of the box around the points that meet the conditions on ‖p4‖ and |a4|, cut to the
// pass's window. Returns the bound on the coordinate.
DEVICE float enclose(GLOBAL const Family *family, int i, float centre, const i32 *window, i32 *side) {
    float slack = (fabs(centre) + 1.0f) * MARGIN;
    float low = fmax(centre - family->p4_reach[i], -family->size_reach[i]) - slack;
    float high = fmin(centre + family->p4_reach[i], family->size_reach[i]) + slack;
    i32 corner = (i32)ceil(low - family->origin[i]);
    side[0] = corner + window[0];
    side[1] = min((i32)floor(high - family->origin[i]), corner + window[1] - 1);
    return fmax(fabs(low), fabs(high)) + 1.0f;
}

DEVICE float trace_of_product(Field f, Element x, Element y) { return (float)trace_of(f, times(f, x, y)); }

// `a` has a4 = 0, and `p` holds its power sums.
DEVICE void add_bands(Field f, const Lattice *lattice, GLOBAL const Family *family, const Element *a,
                      const Element *p, GLOBAL Tuple *tuple) {
    GLOBAL const Thresholds *thresholds = &family->thresholds;
    Element e1 = lattice->basis[0], e2 = lattice->basis[1];
    const float *lengths = lattice->length_form, *squares = lattice->square_form;

    add_conic(tuple, 16.0f * lengths[0], 16.0f * lengths[1], 16.0f * lengths[2],
              (float)(-8 * inner_product(f, p[3], e1)), (float)(-8 * inner_product(f, p[3], e2)),
              (float)inner_product(f, p[3], p[3]), (float)thresholds->p4_length);
    float first = (float)thresholds->a4_size[0] / (float)SIZE_UNIT;
    float second = (float)thresholds->a4_size[1] / (float)SIZE_UNIT;
    if (field_discriminant(f) > 0) {
        add_strip(tuple, lattice->embeddings[0][0], lattice->embeddings[0][1], 0.0f, first);
        add_strip(tuple, lattice->embeddings[1][0], lattice->embeddings[1][1], 0.0f, second);
    } else {
        add_conic(tuple, lengths[0], lengths[1], lengths[2], 0.0f, 0.0f, 0.0f, 2.0f * first * first);
    }

    // With h the complete symmetric functions, p_k gains −k·h_(k−4)·a4; p8 also gains 4·a4², and
    // p9 loses 9·a1·a4².
    Element h[6];
    UNROLL for (int j = 0; j < 6; j++) {
        h[j] = j == 0 ? element(1, 0) : j == 5 ? scaled(a[4], -1) : element(0, 0);
        UNROLL for (int i = 0; i < 3; i++) {
            if (i < j) h[j] = minus(h[j], times(f, a[i], h[j - 1 - i]));
        }
        Element slope = scaled(h[j], -(j + 4));
        float x = trace_of_product(f, slope, e1), y = trace_of_product(f, slope, e2);
        float at_zero = (float)trace_of(f, p[j + 3]), bound = (float)thresholds->power_sums[j + 1];
        if (j == 4) {
            add_conic(tuple, 4.0f * squares[0], 4.0f * squares[1], 4.0f * squares[2], x, y, at_zero, bound);
        } else if (j == 5 && (a[0].u != 0 || a[0].v != 0)) {
            Element k = scaled(a[0], -9);
            add_conic(tuple, trace_of_product(f, k, times(f, e1, e1)),
                      2.0f * trace_of_product(f, k, times(f, e1, e2)),
                      trace_of_product(f, k, times(f, e2, e2)), x, y, at_zero, bound);
        } else {
            add_strip(tuple, x, y, at_zero, bound);
        }
    }

    Element other = conjugate(f, a[4]);
    GLOBAL const float *form = family->inverse_square_form;
    add_strip(tuple, trace_of_product(f, other, e1), trace_of_product(f, other, e2), 0.0f,
              (float)thresholds->inverse_sum);
    add_conic(tuple, form[0], form[1], form[2], 0.0f, 0.0f,
              -2.0f * (float)norm_of(f, a[4]) * trace_of_product(f, a[2], other),
              family->inverse_square_bound);
}

// Family i has the a3 points from first_a3_points[i] on. `tuples` has room for every a3 point of
// the pass.
KERNEL void find_tuples(Pass pass, GLOBAL const Family *families, GLOBAL const u64 *first_a3_points,
                        GLOBAL u32 *counters, GLOBAL Tuple *tuples) {
    for (u64 a3_point = pass.a3_points[0] + global_id(); a3_point < pass.a3_points[1]; a3_point += global_size()) {
        u64 index = 0;
        for (u64 end = pass.family_count; end - index > 1;) {
            u64 middle = (index + end) / 2;
            if (first_a3_points[middle] <= a3_point) index = middle; else end = middle;
        }
        GLOBAL const Family *family = &families[index];
        u32 a3_index = (u32)(a3_point - first_a3_points[index]);
        Element a3 = a3_at(&pass.lattice, family, a3_index);
        if (!admits_a3(pass.field, family, a3)) continue;

        Element a[5] = {family->a1, family->a2, a3, element(0, 0), family->a5}, p[9];
        power_sums(pass.field, a, p);
        Element e1 = pass.lattice.basis[0], e2 = pass.lattice.basis[1];
        float quarter = pass.lattice.inverse_determinant / 4.0f;
        i32 columns[2], rows[2];
        float width = enclose(family, 0, (float)(p[3].u * e2.v - p[3].v * e2.u) * quarter, pass.columns, columns);
        float height = enclose(family, 1, (float)(e1.u * p[3].v - e1.v * p[3].u) * quarter, pass.rows, rows);
        if (columns[0] > columns[1] || rows[0] > rows[1]) continue;

        GLOBAL Tuple *tuple = &tuples[atomic_add_global(&counters[TUPLES], 1)];
        tuple->family = (u32)index;
        tuple->a3_index = a3_index;
        tuple->flags = pass.sampled[0] <= a3_point && a3_point < pass.sampled[1] ? SAMPLED : 0;
        tuple->strip_count = tuple->conic_count = 0;
        UNROLL for (int i = 0; i < 2; i++) {
            tuple->columns[i] = columns[i];
            tuple->rows[i] = rows[i];
        }
        tuple->width = width;
        tuple->height = height;
        add_bands(pass.field, &pass.lattice, family, a, p, tuple);
    }
}

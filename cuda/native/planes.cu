// The planes of a band, which has no congruences: one for each sheet.
//
// Proof: "From a cover to lattice points" in docs/proofs.md.

// The rectangle of points that holds a polygon, counted from its corner.
typedef struct {
    // a4, and a5 at the corner, less the anchor's.
    i32 a4[2], a5[2];
    // Its columns and rows, and at least the number of points in any row of the polygon.
    u16 size[2];
    u32 longest;
    // Scaled, and at the anchor's a5.
    float d[2], e[2];
    // For each slanting slab, the least and the greatest x in row 0.
    float ends[SLABS - 2][2];
} Plane;

DEVICE float slope_reciprocal(int k) { return 1.0f / SLOPES[k]; }

// Returns whether a point of the box has a plane with any point.
DEVICE bool find_plane(bool is_real, GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family,
                       GLOBAL const Cover *cover, GLOBAL const float *cells, u32 point, GLOBAL u32 *counters, Plane *plane) {
    i32 a4[2] = {0, 0}, a5[2] = {0, 0};
    move_to_box(slice, family, cover, a4);
    step_by(a4, slice->a4_basis, (i32)(point % cover->a4_box[0]), (i32)(point / cover->a4_box[0]));
    float sides[SIDES], corner[2];
    if (!has_sheet(is_real, slice, family, cover, cells, a4)) return false;
    CellGrid grid = cover->grid;
    find_d(slice, family, a4, plane->d);
    find_e(slice, family, a4, plane->e);
    find_polygon(is_real, slice, family, &grid, cells, plane->d, sides);
    measure_from(slice, plane->e, sides);
    UNROLL for (int i = 0; i < 2; i++) {
        plane->size[i] = (u16)integers_between(sides[SLABS + i * SLABS / 2], sides[i * SLABS / 2], counters, &corner[i]);
        if (plane->size[i] == 0) return false;
    }
    step_by(a5, slice->a5_basis, (i32)corner[0], (i32)corner[1]);
    UNROLL for (int i = 0; i < 2; i++) {
        plane->a4[i] = a4[i];
        plane->a5[i] = a5[i];
    }
    float longest = (float)plane->size[0];
    UNROLL for (int j = 0; j < SLABS - 2; j++) {
        int k = slanting_slab(j);
        float value = corner[1] + SLOPES[k] * corner[0];
        float first = (-sides[SLABS + k] - value) * slope_reciprocal(k), second = (sides[k] - value) * slope_reciprocal(k);
        plane->ends[j][0] = fmin(first, second);
        plane->ends[j][1] = fmax(first, second);
        // The ends of a row are under 2¹⁸, so rounding moves each by under 1/64.
        longest = fmin(longest, fabs(first - second) + 1.1f);
    }
    plane->longest = (u32)longest;
    return true;
}

// The first point of the polygon in a row, and the one after its last.
DEVICE void find_columns(LOCAL const Plane *plane, u32 row, i32 *columns) {
    float low = 0.0f, high = (float)plane->size[0] - 1.0f;
    UNROLL for (int j = 0; j < SLABS - 2; j++) {
        float shift = (float)row * slope_reciprocal(slanting_slab(j));
        low = fmax(low, plane->ends[j][0] - shift);
        high = fmin(high, plane->ends[j][1] - shift);
    }
    columns[0] = (i32)ceil(low);
    columns[1] = (i32)floor(high) + 1;
}

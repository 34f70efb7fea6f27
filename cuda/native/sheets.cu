// The sheets of a family in its cover. The values of a4 in one class are numbered as the points of the
// family's *box*. Many points have no sheet, since the box exceeds the cover.
//
// Proof: "From a cover to lattice points" in docs/proofs.md.

// A side of a plane has at most so many points.
#define MAX_SIDE 32768.0f

DEVICE int slanting_slab(int k) { return k + 1 + k / (SLABS / 2 - 1); }

DEVICE void move_by(float *point, GLOBAL const float (*map)[2], const i32 *change) {
    UNROLL for (int i = 0; i < 2; i++) point[i] += (float)change[0] * map[0][i] + (float)change[1] * map[1][i];
}

DEVICE void step_by(i32 *point, GLOBAL const i32 (*basis)[2], i32 x, i32 y) {
    UNROLL for (int i = 0; i < 2; i++) point[i] += x * basis[0][i] + y * basis[1][i];
}

// Here and below, a4 and a5 are given less the anchor's.
DEVICE void find_d(GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family, const i32 *a4, float *d) {
    UNROLL for (int i = 0; i < 2; i++) d[i] = family->scaled[2][i];
    move_by(d, slice->d_by_a4, a4);
}

// Moves the origin of a class of a4 to the corner of its box.
DEVICE void move_to_box(GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family, GLOBAL const Cover *cover, i32 *a4) {
    float origin[2];
    find_d(slice, family, a4, origin);
    i32 place[2];
    UNROLL for (int k = 0; k < 2; k++) {
        float centre = 0.0f;
        UNROLL for (int i = 0; i < 2; i++) {
            centre += slice->steps_by_d[i][k] * (0.5f * (cover->rectangle[i][0] + cover->rectangle[i][1]) - origin[i]);
        }
        place[k] = (i32)ceil(centre - cover->a4_radii[k]);
    }
    step_by(a4, slice->a4_basis, place[0], place[1]);
}

// Whether an a4 lies in the family's range and has a polygon in its cover, and is not that of a square plane.
DEVICE bool has_sheet(bool is_real, GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family,
                      GLOBAL const Cover *cover, GLOBAL const float *cells, const i32 *a4) {
    float d[2];
    find_d(slice, family, a4, d);
    bool is_within = (a4[1] >= family->a4_range[0]) & (a4[1] < family->a4_range[1]);
    UNROLL for (int i = 0; i < 2; i++) {
        is_within &= (d[i] >= cover->rectangle[i][0]) & (d[i] <= cover->rectangle[i][1]);
        is_within &= (a4[0] != family->square_planes[i][0]) | (a4[1] != family->square_planes[i][1]);
    }
    CellGrid grid = cover->grid;
    return is_within && (is_real || meets_ellipsoid(&family->ellipsoid, complex_of(d[0], d[1]), 0.0f)) && has_polygon(is_real, &grid, cells, d);
}

// The e of a sheet at the a5 of the anchor.
DEVICE void find_e(GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family, const i32 *a4, float *e) {
    UNROLL for (int i = 0; i < 2; i++) e[i] = family->scaled[3][i];
    move_by(e, slice->e_by_a4, a4);
}

// Turns a polygon into one that holds the steps from the origin of a plane, whose e this is.
DEVICE void measure_from(GLOBAL const NativeSlice *slice, const float *e, float *sides) {
    UNROLL for (int k = 0; k < SLABS; k++) {
        float value = slice->slabs_by_e[0][k] * e[0] + slice->slabs_by_e[1][k] * e[1];
        sides[k] += slice->slab_margins[k] - value;
        sides[SLABS + k] += slice->slab_margins[k] + value;
    }
}

// The number of integers from −`below` to `above`, and the first of them. Too many are reported, and
// count as none.
DEVICE u32 integers_between(float below, float above, GLOBAL u32 *counters, float *first) {
    *first = -floor(below);
    float count = floor(above) + 1.0f - *first;
    if (count > MAX_SIDE) atomic_or_global(&counters[TOO_WIDE], 1);
    return count <= 0.0f || count > MAX_SIDE ? 0 : (u32)count;
}

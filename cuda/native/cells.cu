// The cells of a cover as they lie in memory, and the polygon of the cell that holds a d.
//
// Over an imaginary field a cell is the sides of its polygon, which the first cover lacks, and then its box.
// Over a real one each axis has its own cells. One holds the start and the width of its tiles, and then a
// pair of bytes for each grade: the first and the last tile up to that grade.
//
// Proof: "The cover by cells" in docs/proofs.md.

#define UNBOUNDED 1e30f
#define SIDES (2 * SLABS)

DEVICE Interval empty_interval(void) { return interval(UNBOUNDED, -UNBOUNDED); }

// The cell that holds d, or the nearest.
DEVICE u32 cell_at(const CellGrid *grid, int axis, float d) {
    float place = close_divide(d - grid->start[axis], grid->width[axis]);
    return (u32)fmin(fmax(place, 0.0f), (float)(grid->cells - 1));
}

DEVICE float cell_centre(const CellGrid *grid, int axis, u32 cell) {
    return grid->start[axis] + ((float)cell + 0.5f) * grid->width[axis];
}

DEVICE u32 real_cell_words(u32 tiles) { return 2 + (tiles + 1) / 2; }

DEVICE u32 real_cell_place(const CellGrid *grid, u32 axis, u32 cell) {
    return grid->place + (axis * grid->cells + cell) * real_cell_words(grid->tiles);
}

DEVICE u32 imaginary_cell_place(const CellGrid *grid, u32 column, u32 row) {
    return grid->place + (row * grid->cells + column) * CELL_WORDS;
}

// The values of e in the tiles of a real cell up to a grade.
DEVICE Interval grade_interval(GLOBAL const float *cell, u32 grade) {
    GLOBAL const u8 *ends = (GLOBAL const u8 *)(cell + 2) + 2 * grade;
    u32 first = ends[0], last = ends[1];
    if (first > last) return empty_interval();
    return interval(cell[0] + (float)first * cell[1], cell[0] + (float)(last + 1) * cell[1]);
}

// Makes a polygon hold a rectangle of values of e.
DEVICE void widen_polygon(GLOBAL const NativeSlice *slice, float *sides, Interval x, Interval y) {
    float centre[2] = {0.5f * (x.high + x.low), 0.5f * (y.high + y.low)};
    float radius[2] = {0.5f * (x.high - x.low), 0.5f * (y.high - y.low)};
    UNROLL for (int k = 0; k < SLABS; k++) {
        float by_x = slice->slabs_by_e[0][k], by_y = slice->slabs_by_e[1][k];
        float middle = by_x * centre[0] + by_y * centre[1], reach = fabs(by_x) * radius[0] + fabs(by_y) * radius[1];
        sides[k] = fmax(sides[k], reach + middle);
        sides[SLABS + k] = fmax(sides[SLABS + k], reach - middle);
    }
}

// Returns whether the cell that holds d has a polygon. Over an imaginary field, d must meet the ellipsoid,
// which narrows the polygon.
DEVICE bool find_polygon(bool is_real, GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family,
                         const CellGrid *grid, GLOBAL const float *cells, const float *d, float *sides) {
    u32 column = cell_at(grid, 0, d[0]), row = cell_at(grid, 1, d[1]);
    if (!is_real) {
        Complex centre;
        float radius = e_disc(&family->ellipsoid, complex_of(d[0], d[1]), 0.0f, &centre);
        UNROLL for (int k = 0; k < SLABS; k++) {
            float middle = slice->slabs_by_e[0][k] * centre.x + slice->slabs_by_e[1][k] * centre.y;
            sides[k] = radius * slice->slab_lengths[k] + middle;
            sides[SLABS + k] = radius * slice->slab_lengths[k] - middle;
        }
        if (grid->cells == 1) return true;
        GLOBAL const float *cell = cells + imaginary_cell_place(grid, column, row);
        if (cell[0] < -0.5f * UNBOUNDED) return false;
        UNROLL for (int k = 0; k < SIDES; k++) sides[k] = fmin(sides[k], cell[k]);
        return true;
    }
    GLOBAL const float *first = cells + real_cell_place(grid, 0, column), *second = cells + real_cell_place(grid, 1, row);
    UNROLL for (int k = 0; k < SIDES; k++) sides[k] = -UNBOUNDED;
    NO_UNROLL for (u32 grade = grid->tiles; grade-- > 0;) {
        Interval x = grade_interval(first, grade), y = grade_interval(second, grid->tiles - 1 - grade);
        if (is_empty(x)) break;
        if (!is_empty(y)) widen_polygon(slice, sides, x, y);
    }
    return sides[0] > -0.5f * UNBOUNDED;
}

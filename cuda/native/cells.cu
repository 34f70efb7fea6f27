// The cells of a cover as they lie in memory, and the polygon of the cell that holds a d.
//
// Over an imaginary field a cell is the sides of its polygon, which the first cover lacks, and then its box.
// Over a real one each axis has its own cells. One holds the start and the width of its tiles, its least
// grade, and then a pair of bytes for each grade: the first and the last tile up to that grade.
//
// Proof: "The cover by cells" in docs/proofs.md.

#define UNBOUNDED 1e30f
#define SIDES (2 * SLABS)
#define COARSE_TILES 32

DEVICE Interval empty_interval(void) { return interval(UNBOUNDED, -UNBOUNDED); }

// The cell that holds d, or the nearest.
DEVICE u32 cell_at(const CellGrid *grid, int axis, float d) {
    float place = close_divide(d - grid->start[axis], grid->width[axis]);
    return (u32)fmin(fmax(place, 0.0f), (float)(grid->cells - 1));
}

DEVICE float cell_centre(const CellGrid *grid, int axis, u32 cell) {
    return grid->start[axis] + ((float)cell + 0.5f) * grid->width[axis];
}

DEVICE u32 real_cell_words(u32 tiles) { return 3 + (tiles + 1) / 2; }

DEVICE u32 real_cell_place(const CellGrid *grid, u32 axis, u32 cell) {
    return grid->place + (axis * grid->cells + cell) * real_cell_words(grid->tiles);
}

DEVICE u32 imaginary_cell_place(const CellGrid *grid, u32 column, u32 row) {
    return grid->place + (row * grid->cells + column) * CELL_WORDS;
}

// The values of e in the tiles of a real cell up to a grade, which is not under its least.
DEVICE Interval tiles_up_to(GLOBAL const float *cell, u32 grade) {
    GLOBAL const u8 *ends = (GLOBAL const u8 *)(cell + 3) + 2 * grade;
    return interval(cell[0] + (float)ends[0] * cell[1], cell[0] + (float)(ends[1] + 1) * cell[1]);
}

DEVICE Interval grade_interval(GLOBAL const float *cell, u32 grade) {
    return (float)grade < cell[2] ? empty_interval() : tiles_up_to(cell, grade);
}

// Makes a polygon hold a rectangle of values of e, on the slabs whose numbers are multiples of a constant.
DEVICE void widen_polygon(GLOBAL const NativeSlice *slice, float *sides, Interval x, Interval y, int every) {
    float centre[2] = {0.5f * (x.high + x.low), 0.5f * (y.high + y.low)};
    float radius[2] = {0.5f * (x.high - x.low), 0.5f * (y.high - y.low)};
    UNROLL for (int k = 0; k < SLABS; k += every) {
        float by_x = slice->slabs_by_e[0][k], by_y = slice->slabs_by_e[1][k];
        float middle = by_x * centre[0] + by_y * centre[1], reach = fabs(by_x) * radius[0] + fabs(by_y) * radius[1];
        sides[k] = fmax(sides[k], reach + middle);
        sides[SLABS + k] = fmax(sides[SLABS + k], reach - middle);
    }
}

// The polygon of a pair of real cells, if they have one. The other slabs bound nothing.
DEVICE bool pair_cells(GLOBAL const NativeSlice *slice, GLOBAL const float *first, GLOBAL const float *second, u32 grades, int every, float *sides) {
    u32 least[2] = {(u32)first[2], (u32)second[2]};
    UNROLL for (int k = 0; k < SIDES; k++) sides[k] = k % every == 0 ? -UNBOUNDED : UNBOUNDED;
    NO_UNROLL for (u32 grade = least[0]; grade + least[1] < grades; grade++) {
        widen_polygon(slice, sides, tiles_up_to(first, grade), tiles_up_to(second, grades - 1 - grade), every);
    }
    return least[0] + least[1] < grades;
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
    // A coarse cover belongs to a small family, whose planes do not repay every slab unless it is one of a band.
    if (grid->tiles <= COARSE_TILES && slice->ideal_count != 0) return pair_cells(slice, first, second, grid->tiles, 2, sides);
    return pair_cells(slice, first, second, grid->tiles, 1, sides);
}

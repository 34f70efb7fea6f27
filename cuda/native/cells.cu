// The cells of a cover as they lie in memory, and the polygon of the cell that holds a d.
//
// Over an imaginary field a cell is the sides of its polygon, which the first cover lacks, and then its box.
// Over a real one each axis has its own cells. One holds the start and the width of its tiles, its least
// grade, and then pairs of bytes, each a first and a last tile. The first so many are *runs*, and hold by turns
// where Δ can be positive and where it can be negative. Each of the rest holds the tiles up to a grade.
//
// Proof: "The cover by cells" in docs/proofs.md.

#define UNBOUNDED 1e30f
#define SIDES (2 * SLABS)
#define SIGN_RUNS 5

DEVICE Interval empty_interval(void) { return interval(UNBOUNDED, -UNBOUNDED); }

// The cell that holds d, or the nearest.
DEVICE u32 cell_at(const CellGrid *grid, int axis, float d) {
    float place = close_divide(d - grid->start[axis], grid->width[axis]);
    return (u32)fmin(fmax(place, 0.0f), (float)(grid->cells - 1));
}

DEVICE float cell_centre(const CellGrid *grid, int axis, u32 cell) {
    return grid->start[axis] + ((float)cell + 0.5f) * grid->width[axis];
}

DEVICE u32 real_cell_words(u32 tiles) { return 3 + (SIGN_RUNS + tiles + 1) / 2; }

DEVICE u32 real_cell_place(const CellGrid *grid, u32 axis, u32 cell) {
    return grid->place + (axis * grid->cells + cell) * real_cell_words(grid->tiles);
}

DEVICE u32 imaginary_cell_place(const CellGrid *grid, u32 column, u32 row) {
    return grid->place + (row * grid->cells + column) * CELL_WORDS;
}

DEVICE GLOBAL const float *real_cell_at(const CellGrid *grid, GLOBAL const float *cells, int axis, const float *d) {
    return cells + real_cell_place(grid, axis, cell_at(grid, axis, d[axis]));
}

// The values of e that a pair of bytes of a real cell holds.
DEVICE Interval cell_interval(GLOBAL const float *cell, u32 pair) {
    GLOBAL const u8 *ends = (GLOBAL const u8 *)(cell + 3) + 2 * pair;
    return interval(cell[0] + (float)ends[0] * cell[1], cell[0] + (float)(ends[1] + 1) * cell[1]);
}

// Those up to a grade, which is not under the cell's least.
DEVICE Interval tiles_up_to(GLOBAL const float *cell, u32 grade) { return cell_interval(cell, SIGN_RUNS + grade); }

// Empties the pairs of a real cell with so many tiles. Without signs, its first run is then all of them.
DEVICE void clear_real_cell(GLOBAL float *cell, u32 tiles, bool has_signs) {
    GLOBAL u8 *ends = (GLOBAL u8 *)(cell + 3);
    NO_UNROLL for (u32 pair = 0; pair < SIGN_RUNS + tiles; pair++) {
        ends[2 * pair] = pair == 0 && !has_signs ? 0 : 255;
        ends[2 * pair + 1] = pair == 0 && !has_signs ? (u8)(tiles - 1) : 0;
    }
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

// Whether the cell that holds d has a polygon.
DEVICE bool has_polygon(bool is_real, const CellGrid *grid, GLOBAL const float *cells, const float *d) {
    if (is_real) return real_cell_at(grid, cells, 0, d)[2] + real_cell_at(grid, cells, 1, d)[2] < (float)grid->tiles;
    return grid->cells == 1 || cells[imaginary_cell_place(grid, cell_at(grid, 0, d[0]), cell_at(grid, 1, d[1]))] > -0.5f * UNBOUNDED;
}

// That polygon. Over an imaginary field, d must meet the ellipsoid, which narrows it.
DEVICE void find_polygon(bool is_real, GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family,
                         const CellGrid *grid, GLOBAL const float *cells, const float *d, float *sides) {
    if (!is_real) {
        Complex centre;
        float radius = e_disc(&family->ellipsoid, complex_of(d[0], d[1]), 0.0f, &centre);
        UNROLL for (int k = 0; k < SLABS; k++) {
            float middle = slice->slabs_by_e[0][k] * centre.x + slice->slabs_by_e[1][k] * centre.y;
            sides[k] = radius * slice->slab_lengths[k] + middle;
            sides[SLABS + k] = radius * slice->slab_lengths[k] - middle;
        }
        if (grid->cells == 1) return;
        GLOBAL const float *cell = cells + imaginary_cell_place(grid, cell_at(grid, 0, d[0]), cell_at(grid, 1, d[1]));
        UNROLL for (int k = 0; k < SIDES; k++) sides[k] = fmin(sides[k], cell[k]);
        return;
    }
    GLOBAL const float *first = real_cell_at(grid, cells, 0, d), *second = real_cell_at(grid, cells, 1, d);
    UNROLL for (int k = 0; k < SIDES; k++) sides[k] = -UNBOUNDED;
    NO_UNROLL for (u32 grade = (u32)first[2], end = grid->tiles - (u32)second[2]; grade < end; grade++) {
        widen_polygon(slice, sides, tiles_up_to(first, grade), tiles_up_to(second, grid->tiles - 1 - grade), 1);
    }
}

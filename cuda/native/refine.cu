// One round of the covers: a thread for each cell of each family that takes part.
//
// Proof: "The cover by cells" in docs/proofs.md.

// Notes that a cell along an axis is left.
DEVICE void mark_remaining_cell(GLOBAL Cover *cover, u32 axis, u32 cell, u32 count) {
    atomic_max_global(&cover->found[axis][0], count - cell);
    atomic_max_global(&cover->found[axis][1], cell + 1);
}

DEVICE void refine_imaginary_cell(GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family,
                                  GLOBAL Cover *cover, GLOBAL float *cells, u32 number) {
    CellGrid grid = cover->grid, parent = cover->parent;
    u32 column = number % grid.cells, row = number / grid.cells, tiles = grid.tiles;
    float margin = slice->d_margin;
    Complex d = complex_of(cell_centre(&grid, 0, column), cell_centre(&grid, 1, row));
    Complex d_radii = complex_of(0.5f * grid.width[0] + margin, 0.5f * grid.width[1] + margin);

    Interval x = empty_interval(), y = x;
    u32 left = cell_at(&parent, 0, d.x - d_radii.x - margin), right = cell_at(&parent, 0, d.x + d_radii.x + margin);
    u32 top = cell_at(&parent, 1, d.y + d_radii.y + margin);
    for (u32 j = cell_at(&parent, 1, d.y - d_radii.y - margin); j <= top; j++) {
        for (u32 i = left; i <= right; i++) {
            GLOBAL const float *box = cells + imaginary_cell_place(&parent, i, j) + SIDES;
            x = hull_of(x, interval(box[0], box[1]));
            y = hull_of(y, interval(box[2], box[3]));
        }
    }
    Complex centre;
    float reach = complex_size(complex_of(d_radii.x + margin, d_radii.y + margin)), radius = e_disc(&family->ellipsoid, d, reach, &centre);
    x = intersection(x, interval(centre.x - radius, centre.x + radius));
    y = intersection(y, interval(centre.y - radius, centre.y + radius));
    bool remains = !is_empty(x) && !is_empty(y) && meets_ellipsoid(&family->ellipsoid, d, reach);

    float sides[SIDES];
    UNROLL for (int k = 0; k < SIDES; k++) sides[k] = -UNBOUNDED;
    Interval kept_x = empty_interval(), kept_y = kept_x;
    Complex e_radii = complex_scaled(complex_of(x.high - x.low, y.high - y.low), close_divide(0.5f, (float)tiles));
    Complex z[5], g[4] = {complex_of(family->scaled[0][0], family->scaled[0][1]),
                          complex_of(family->scaled[1][0], family->scaled[1][1]), d, d};
    UNROLL for (int i = 0; i < 5; i++) z[i] = first_guess(i);
    NO_UNROLL for (u32 j = 0; remains && j < tiles; j++) {
        Interval kept = empty_interval();
        NO_UNROLL for (u32 k = 0; k < tiles; k++) {
            // Each tile is next to the one before, whose points it starts from.
            u32 i = j % 2 == 0 ? k : tiles - 1 - k;
            g[3] = complex_of(x.low + (float)(2 * i + 1) * e_radii.x, y.low + (float)(2 * j + 1) * e_radii.y);
            improve_points(z, g);
            if (!(bound_on_tile(z, g, d_radii, e_radii) > BUDGET)) {
                kept = hull_of(kept, interval(g[3].x - e_radii.x, g[3].x + e_radii.x));
            }
        }
        if (!is_empty(kept)) {
            Interval height = interval(g[3].y - e_radii.y, g[3].y + e_radii.y);
            widen_polygon(slice, sides, kept, height, 1);
            kept_x = hull_of(kept_x, kept);
            kept_y = hull_of(kept_y, height);
        }
    }

    GLOBAL float *cell = cells + imaginary_cell_place(&grid, column, row);
    UNROLL for (int k = 0; k < SIDES; k++) cell[k] = sides[k];
    cell[SIDES] = kept_x.low;
    cell[SIDES + 1] = kept_x.high;
    cell[SIDES + 2] = kept_y.low;
    cell[SIDES + 3] = kept_y.high;
    if (!is_empty(kept_x)) {
        mark_remaining_cell(cover, 0, column, grid.cells);
        mark_remaining_cell(cover, 1, row, grid.cells);
    }
}

// The embeddings share the budget. What is left of it above their least bounds is cut into grades,
// and two tiles go together only if their grades add up to less than the whole.
DEVICE void refine_real_cell(GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family, GLOBAL Cover *cover,
                             GLOBAL float *cells, u32 number) {
    CellGrid grid = cover->grid, parent = cover->parent;
    u32 axis = number / grid.cells, place = number % grid.cells, tiles = grid.tiles;
    // The helpers index the grids, which stay in registers only if the index is a constant.
    grid.start[0] = cover->grid.start[axis];
    grid.width[0] = cover->grid.width[axis];
    parent.start[0] = cover->parent.start[axis];
    parent.width[0] = cover->parent.width[axis];
    float margin = slice->d_margin, d = cell_centre(&grid, 0, place), d_radius = 0.5f * grid.width[0] + margin;

    Interval range = empty_interval();
    u32 right = cell_at(&parent, 0, d + d_radius + margin);
    for (u32 i = cell_at(&parent, 0, d - d_radius - margin); i <= right; i++) {
        range = hull_of(range, grade_interval(cells + real_cell_place(&parent, axis, i), parent.tiles - 1));
    }
    GLOBAL float *cell = cells + real_cell_place(&grid, axis, place);
    GLOBAL u8 *ends = (GLOBAL u8 *)(cell + 3) + 2 * SIGN_RUNS;
    clear_real_cell(cell, tiles, slice->has_signs != 0);
    float width = close_divide(range.high - range.low, (float)tiles);
    cell[0] = range.low;
    cell[1] = width;
    cell[2] = (float)tiles;
    if (is_empty(range)) return;

    float least = cover->least[axis], lowest = 2.0f;
    float scale = close_divide((float)tiles, BUDGET - cover->least[0] - cover->least[1]);
    Complex z[5], g[4] = {complex_of(family->scaled[0][axis], 0.0f), complex_of(family->scaled[1][axis], 0.0f),
                          complex_of(d, 0.0f), complex_of(0.0f, 0.0f)};
    UNROLL for (int i = 0; i < 5; i++) z[i] = first_guess(i);
    NO_UNROLL for (u32 tile = 0; tile < tiles; tile++) {
        g[3].x = range.low + ((float)tile + 0.5f) * width;
        improve_points(z, g);
        float bound = fmax(bound_on_tile(z, g, complex_of(d_radius, 0.0f), complex_of(0.5f * width, 0.0f)), least);
        u32 grade = (u32)fmin((bound - least) * scale, (float)tiles);
        lowest = fmin(lowest, bound);
        if (grade < tiles) {
            ends[2 * grade] = (u8)min((u32)ends[2 * grade], tile);
            ends[2 * grade + 1] = (u8)tile;
        }
    }
    u32 first = 255, last = 0, empty = 0;
    for (u32 grade = 0; grade < tiles; grade++) {
        first = min(first, (u32)ends[2 * grade]);
        last = max(last, (u32)ends[2 * grade + 1]);
        ends[2 * grade] = (u8)first;
        ends[2 * grade + 1] = (u8)last;
        empty += first > last ? 1 : 0;
    }
    cell[2] = (float)empty;
    if (first <= last) {
        if (slice->has_signs != 0) find_signs(g[0].x, g[1].x, interval(d - d_radius, d + d_radius), first, last, cell);
        mark_remaining_cell(cover, axis, place, grid.cells);
        atomic_max_global(&cover->found[axis][2], (u32)((2.0f - lowest) * 1048576.0f) + 2);
    }
}

KERNEL void refine_covers(NativePass pass, CoverRound round, GLOBAL const NativeSlice *RESTRICT slices,
                          GLOBAL const NativeFamily *RESTRICT families, GLOBAL const u32 *counters,
                          GLOBAL const u32 *refined, GLOBAL Cover *covers, GLOBAL float *cells) {
    // Each cell takes words of a buffer, so their number fits in 32 bits.
    u32 each = round.cells * (pass.is_real ? 2 : round.cells), count = each * counters[ROUND_FAMILIES + round.number];
    for (u32 i = (u32)global_id(); i < count; i += (u32)global_size()) {
        u32 index = refined[i / each];
        GLOBAL const NativeFamily *family = &families[index];
        if (pass.is_real) {
            refine_real_cell(&slices[family->slice], family, &covers[index], cells, i % each);
        } else {
            refine_imaginary_cell(&slices[family->slice], family, &covers[index], cells, i % each);
        }
    }
}

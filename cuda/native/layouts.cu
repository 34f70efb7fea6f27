// The *layout* of a sheet. Each of its planes takes for its origin the point nearest to e = 0, so one box
// around the origin serves them all. That is cut into *strips* of 32 columns, and each strip into 32 *patches*
// of rows. For each pair of signs of δ, the run of a strip holds each patch that may have a quintic of the region.
//
// Proofs: "The signs of Δ" and "The first stage for one δ" in docs/proofs.md.

// Over a real field, the steps of a staircase.
#define STEPS 8

typedef struct {
    // The steps from an origin to the corner of the box, and the columns from there to its first strip in hand.
    i32 corner[2];
    u32 first_column;
    // The columns of the box, and the rows of a patch.
    u32 columns, height;
} Layout;

// The bits from the whole part of one number up to that of another, which is left out.
DEVICE u32 bits_between(float low, float high) { return ones_from(low) & ~ones_from(high); }

// The steps along each axis by which the origin of a plane can miss e = 0. The rim adds half a step.
DEVICE float origin_offset(GLOBAL const NativeSlice *slice) { return slice->wheel == 0 ? 0.501f : 1.002f; }

// Widens a polygon on the slabs whose numbers are multiples of a constant, so that it serves every origin,
// and finds its box. Returns the number of the strips in hand.
DEVICE u32 find_layout_box(GLOBAL const NativeSlice *slice, float *sides, int every, GLOBAL u32 *counters, Layout *layout) {
    UNROLL for (int k = 0; k < SIDES; k += every) sides[k] += slice->slab_margins[k % SLABS] + origin_offset(slice) * (1.0f + fabs(SLOPES[k % SLABS]));
    float corner[2];
    layout->columns = integers_between(sides[SLABS], sides[0], counters, &corner[0]);
    layout->height = (integers_between(sides[SLABS + SLABS / 2], sides[SLABS / 2], counters, &corner[1]) + 31) / 32;
    UNROLL for (int i = 0; i < 2; i++) layout->corner[i] = (i32)corner[i];
    if (layout->height == 0) layout->columns = 0;
    return min((layout->columns - min(layout->first_column, layout->columns) + 31) / 32, (u32)STRIPS);
}

// Over an imaginary field, where there are no signs.
DEVICE void lay_out_polygon(GLOBAL const NativeSlice *slice, float *sides, GLOBAL u32 *counters, Layout *layout, Runs *runs) {
    u32 strips = find_layout_box(slice, sides, 1, counters, layout), tally = 0;
    float per_patch = close_divide(1.0f, (float)max(layout->height, 1u)), bottom = (float)layout->corner[1] - 0.5f;
    NO_UNROLL for (u32 strip = 0; strip < strips; strip++) {
        u32 column = layout->first_column + 32 * strip;
        float x[2] = {(float)(layout->corner[0] + (i32)column), (float)(layout->corner[0] + (i32)min(column + 31, layout->columns - 1))};
        float above = sides[SLABS / 2], below = sides[SLABS + SLABS / 2];
        UNROLL for (int j = 0; j < SLABS - 2; j++) {
            int k = slanting_slab(j), rising = k < SLABS / 2 ? 1 : 0;
            above = fmin(above, sides[k] - SLOPES[k] * x[1 - rising]);
            below = fmin(below, sides[SLABS + k] + SLOPES[k] * x[rising]);
        }
        // The middle of a row is too far from the ends of its patch for rounding to matter.
        u32 patches = bits_between((-floor(below) - bottom) * per_patch, (floor(above) - bottom) * per_patch + 1.0f);
        add_run(strip, patches, layout->height, runs->runs, &tally);
    }
    runs->tally = tally;
}

// Over a real one, from the cell at each embedding. Returns a bit for each pair of signs that has any patch.
DEVICE u32 lay_out_staircase(GLOBAL const NativeSlice *slice, GLOBAL const float *const *cells, u32 grades, GLOBAL u32 *counters,
                             Layout *layout, Runs *runs) {
    // The intervals of a cell are nested, so one step can stand for several grades.
    u32 least = (u32)cells[0][2], count = grades - least - (u32)cells[1][2], tallies[4] = {0, 0, 0, 0}, any = 0;
    Interval intervals[2][STEPS + SIGN_RUNS];
    float sides[SIDES], by_column[2];
    UNROLL for (int k = 0; k < SIDES; k++) sides[k] = -UNBOUNDED;
    UNROLL for (u32 k = 0; k < STEPS; k++) {
        intervals[0][k] = tiles_up_to(cells[0], least + ((k + 1) * count - 1) / STEPS);
        intervals[1][k] = tiles_up_to(cells[1], grades - 1 - least - k * count / STEPS);
        widen_polygon(slice, sides, intervals[0][k], intervals[1][k], SLABS / 2);
    }
    u32 strips = find_layout_box(slice, sides, SLABS / 2, counters, layout);

    // A patch of the first strip can meet an interval only if its number plus 1 lies between the
    // ends that this leaves there.
    float halves[2] = {15.5f, 0.5f * ((float)layout->height - 1.0f)};
    float margin = origin_offset(slice) + 4.0f * slice->slab_margins[0];
    UNROLL for (int i = 0; i < 2; i++) {
        float by_x = slice->e_by_step[i][0], by_y = slice->e_by_step[i][1], scale = close_divide(1.0f, (float)max(layout->height, 1u) * by_y);
        float first = (((float)layout->corner[0] + halves[0]) * by_x + ((float)layout->corner[1] + halves[1]) * by_y) * scale - 1.0f;
        float reach = (halves[0] + margin) * fabs(by_x) + (halves[1] + margin) * fabs(by_y);
        by_column[i] = by_x * scale;
        UNROLL for (u32 k = 0; k < STEPS + SIGN_RUNS; k++) {
            Interval own = k < STEPS ? intervals[i][k] : cell_interval(cells[i], k - STEPS);
            float centre = 0.5f * (own.high + own.low) * scale - first, radius = (0.5f * (own.high - own.low) + reach) * fabs(scale);
            intervals[i][k] = is_empty(own) ? empty_interval() : interval(centre - radius, centre + radius);
        }
    }
    NO_UNROLL for (u32 strip = 0; strip < strips; strip++) {
        float column = (float)(layout->first_column + 32 * strip), moves[2] = {column * by_column[0], column * by_column[1]};
        u32 covered = 0, by_sign[2][2] = {{0, 0}, {0, 0}};
        UNROLL for (int k = 0; k < STEPS; k++) {
            covered |= bits_between(fmax(intervals[0][k].low - moves[0], intervals[1][k].low - moves[1]),
                                    fmin(intervals[0][k].high - moves[0], intervals[1][k].high - moves[1]));
        }
        UNROLL for (int k = 0; k < 2 * SIGN_RUNS; k++) {
            Interval run = intervals[k % 2][STEPS + k / 2];
            by_sign[k % 2][k / 2 % 2] |= bits_between(run.low - moves[k % 2], run.high - moves[k % 2]);
        }
        UNROLL for (int signs = 0; signs < 4; signs++) {
            add_run(strip, covered & by_sign[0][signs % 2] & by_sign[1][signs / 2], layout->height, runs[signs].runs, &tallies[signs]);
        }
    }
    UNROLL for (int signs = 0; signs < 4; signs++) {
        runs[signs].tally = tallies[signs];
        any |= min(tallies[signs], 1u) << signs;
    }
    return any;
}

// Lays out the strips from `first_column` on, for an a4 that has a sheet, with runs for each pair of signs.
// Returns a bit for each δ that may have any.
DEVICE u32 lay_out(bool is_real, GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family, GLOBAL const Cover *cover,
                   GLOBAL const float *cells, const i32 *a4, GLOBAL u32 *counters, Layout *layout, Runs *runs) {
    float d[2], sides[SIDES];
    find_d(slice, family, a4, d);
    CellGrid grid = cover->grid;
    // Rounding may give another cell here than when the sheet was listed. Either holds it, if it is in the region.
    if (!has_polygon(is_real, &grid, cells, d)) return layout->columns = 0;
    if (!is_real) {
        find_polygon(false, slice, family, &grid, cells, d, sides);
        lay_out_polygon(slice, sides, counters, layout, runs);
        return ~0u;
    }
    GLOBAL const float *own[2] = {real_cell_at(&grid, cells, 0, d), real_cell_at(&grid, cells, 1, d)};
    u32 any = lay_out_staircase(slice, own, grid.tiles, counters, layout, runs), deltas = 0;
    UNROLL for (u32 signs = 0; signs < 4; signs++) {
        u32 alike = (slice->negative[0] ^ (signs % 2 - 1)) & (slice->negative[1] ^ (signs / 2 - 1));
        deltas |= (any >> signs & 1) != 0 ? alike : 0;
    }
    return deltas;
}

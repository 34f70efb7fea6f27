// Between the rounds of the covers: a thread for each family applies what the last round found,
// and then enters the family for the next round, or ends its cover and lists its chunks.
//
// Proof: "The cover by cells" in docs/proofs.md. The estimates of cost decide only how many
// rounds and chunks a family gets, and how many launches a pass, and so cannot change a result.

// Costs, in the time that the first stage of the sieve takes for one point.
#define TILE_COST 400.0f
#define A4_CLASS_COST 150.0f
// What a walk through a sheet should cost, and a task on average and at most.
#define WALK_COST 6e4f
#define LARGEST_TASK 3e6f
#define TASK_COST 6e4f

#define TOO_MANY_TASKS 0xffffffffu

// The cover by the bounds in closed form.
DEVICE void start_cover(bool is_real, GLOBAL const NativeFamily *family, Cover *cover, GLOBAL float *cells, u32 place) {
    GLOBAL float *cell = cells + place;
    cover->grid.cells = cover->grid.tiles = 1;
    cover->grid.place = place;
    UNROLL for (int i = 0; i < 2; i++) {
        cover->cost[i] = 0.0f;
        float radius = family->e_radii[i];
        cover->least[i] = family->least[i];
        cover->grid.start[i] = cover->rectangle[i][0] = family->d_ranges[i][0];
        cover->rectangle[i][1] = family->d_ranges[i][1];
        cover->grid.width[i] = cover->rectangle[i][1] - cover->rectangle[i][0];
        if (is_real) {
            // It has one tile, which each pair of bytes holds.
            GLOBAL float *own = cell + i * real_cell_words(1);
            own[0] = -radius;
            own[1] = 2.0f * radius;
            for (u32 k = 2; k < real_cell_words(1); k++) own[k] = 0.0f;
        } else {
            cell[SIDES + 2 * i] = -radius;
            cell[SIDES + 2 * i + 1] = radius;
        }
    }
}

// Returns whether anything is left.
DEVICE bool apply_round(bool is_real, Cover *cover, float margin) {
    UNROLL for (int i = 0; i < 2; i++) {
        if (cover->found[i][1] == 0) return false;
        float radius = 0.5f * cover->grid.width[i] + margin;
        cover->rectangle[i][0] = cell_centre(&cover->grid, i, cover->grid.cells - cover->found[i][0]) - radius;
        cover->rectangle[i][1] = cell_centre(&cover->grid, i, cover->found[i][1] - 1) + radius;
        if (is_real) cover->least[i] = fmax(cover->least[i], 2.0f - (float)cover->found[i][2] * (1.0f / 1048576.0f));
    }
    return true;
}

// About the area of the values of e that go with d.
DEVICE float area_at(bool is_real, GLOBAL const NativeFamily *family, const CellGrid *grid, GLOBAL const float *cells, const float *d) {
    u32 column = cell_at(grid, 0, d[0]), row = cell_at(grid, 1, d[1]);
    if (!is_real) {
        GLOBAL const float *box = cells + imaginary_cell_place(grid, column, row) + SIDES;
        Complex centre, own = complex_of(d[0], d[1]);
        float radius = e_disc(&family->ellipsoid, own, 0.0f, &centre);
        if (box[0] > box[1] || !meets_ellipsoid(&family->ellipsoid, own, 0.0f)) return 0.0f;
        return fmin(3.2f * radius * radius, 0.75f * (box[1] - box[0]) * (box[3] - box[2]));
    }
    float area = 0.0f;
    for (u32 grade = grid->tiles / 16; grade < grid->tiles; grade += (grid->tiles + 7) / 8) {
        Interval x = grade_interval(cells + real_cell_place(grid, 0, column), grade);
        Interval y = grade_interval(cells + real_cell_place(grid, 1, row), grid->tiles - 1 - grade);
        if (!is_empty(x) && !is_empty(y)) area = fmax(area, 1.5f * (x.high - x.low) * (y.high - y.low));
    }
    return area;
}

// Sets the box of steps of a4 that holds the cover's rectangle.
DEVICE void find_box(GLOBAL const NativeSlice *slice, Cover *cover) {
    UNROLL for (int k = 0; k < 2; k++) {
        float radius = 1e-3f;
        UNROLL for (int i = 0; i < 2; i++) {
            radius += fabs(slice->steps_by_d[i][k]) * (0.5f * (cover->rectangle[i][1] - cover->rectangle[i][0]) + slice->d_margin);
        }
        cover->a4_radii[k] = radius;
        cover->a4_box[k] = (u32)(2.0f * radius) + 1;
    }
}

// About the cost of searching a family in its present cover: in all, for its points alone, and for the
// planes of one sheet.
typedef struct {
    float whole, points, sheet;
} FamilyCost;

DEVICE FamilyCost cost_of_family(bool is_real, GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family,
                                 const Cover *cover, GLOBAL const float *cells) {
    u32 side = min(max(cover->grid.cells, is_real ? 1u : 2u), 6u);
    Prices prices = slice->prices;
    float size[2], v = 0.0f, v_radius = 0.0f, sheets = 0.0f, planes = 0.0f, of_points = 0.0f;
    UNROLL for (int i = 0; i < 2; i++) {
        size[i] = cover->rectangle[i][1] - cover->rectangle[i][0];
        float v_by_d = slice->steps_by_d[i][0] * (float)slice->a4_basis[0][1] + slice->steps_by_d[i][1] * (float)slice->a4_basis[1][1];
        v += v_by_d * (cover->rectangle[i][0] + 0.5f * size[i] - family->scaled[2][i]);
        v_radius += 0.5f * fabs(v_by_d) * size[i];
    }
    NO_UNROLL for (u32 k = 0; k < side * side; k++) {
        float d[2] = {cover->rectangle[0][0] + size[0] * rough_divide((float)(k % side) + 0.5f, (float)side),
                      cover->rectangle[1][0] + size[1] * rough_divide((float)(k / side) + 0.5f, (float)side)};
        float points = area_at(is_real, family, &cover->grid, cells, d) * slice->a5_density;
        sheets += points > 0.0f ? 1.0f : 0.0f;
        planes += family->planes * fmin(prices.lone_point * points, prices.plane + prices.side * rough_sqrt(points) + prices.point * points);
        of_points += family->planes * prices.point * points;
    }
    // Over a real field the family's range of a4 crosses the rectangle, mostly near its middle.
    float overlap = fmin((float)family->a4_range[1], v + v_radius) - fmax((float)family->a4_range[0], v - v_radius);
    float share = is_real ? fmin(fmax(rough_divide(overlap + 1.0f, v_radius + 1.0f), 0.0f), 1.0f) : 1.0f;
    // Over an imaginary one it bounds the rectangle, whose first and last values of v then lie on the edges.
    if (!is_real) size[1] += fabs(slice->d_by_a4[1][1]);
    float classes = (float)family->a4_class_count, weight = rough_divide(share * size[0] * size[1] * slice->a4_density * classes, (float)(side * side));
    float lookups = classes * (A4_CLASS_COST + prices.lookup * (float)cover->a4_box[0] * (float)cover->a4_box[1]);
    FamilyCost cost = {lookups + weight * (prices.sheet * sheets + planes), weight * of_points, rough_divide(planes, fmax(sheets, 1.0f))};
    // Samples that nearly all miss the cover say little of it.
    if (6.0f * sheets < (float)(side * side)) {
        float before[2] = {cover->cost[0], cover->cost[1]};
        if (!is_real && cover->grid.cells == 1) {
            float points = 3.2f * fmax(family->ellipsoid.d_discs[1].rest, 0.0f) * slice->a5_density;
            before[0] = before[1] = weight * (prices.sheet + family->planes * prices.point * points);
        }
        cost.whole = fmax(cost.whole, 0.06f * before[0]);
        cost.points = fmax(cost.points, 0.06f * before[1]);
    }
    return cost;
}

// Divides the sheets into shares and the box into stretches, and counts the tasks.
DEVICE void plan_tasks(GLOBAL const NativeSlice *slice, GLOBAL const NativeFamily *family, Cover *cover, FamilyCost cost) {
    float shares = fmin(fmin(cost.sheet * (1.0f / WALK_COST), rough_divide(family->planes, slice->rim)), 256.0f);
    cover->shares[1] = (u32)fmax(fmin(shares, 0.5f * slice->spokes), 1.0f);
    cover->shares[0] = (u32)fmax(rough_divide(shares, (float)cover->shares[1]), 1.0f);
    u64 box = (u64)cover->a4_box[0] * cover->a4_box[1], each = (u64)family->a4_class_count * cover->shares[0] * cover->shares[1];
    float stretch = rough_divide(TASK_COST * (float)box * (float)each, cost.whole + 1.0f);
    stretch = fmin(stretch, rough_divide(LARGEST_TASK * (float)(cover->shares[0] * cover->shares[1]), cost.sheet + 1.0f));
    cover->stretch = (u32)fmin(fmax(stretch, 1.0f), 32.0f);
    u64 tasks = ((u32)box + cover->stretch - 1) / cover->stretch * each;
    cover->tasks = max(box, tasks) < 1u << 31 ? (u32)tasks : TOO_MANY_TASKS;
}

DEVICE float chunks_for(NativePass pass, float cost) { return fmin(rough_divide(cost, pass.chunk_cost), 65534.0f); }

// A small family stays in its bundle. Another gets chunks of its own, if there is room.
DEVICE void list_chunks(NativePass pass, u32 family, Cover *cover, float cost, GLOBAL u32 *counters, GLOBAL Chunk *chunks) {
    float exact = chunks_for(pass, cost);
    u32 whole = (u32)exact, further = exact * (float)max(pass.bundle / 2, 1u) < 1.0f ? 0 : whole + 1;
    atomic_add_global(&counters[CHUNK_FRACTIONS], (u32)(65535.0f * (exact - (float)whole)));
    if (whole != 0) atomic_add_global(&counters[WHOLE_CHUNKS], whole);
    u32 first = further == 0 ? 0 : atomic_add_global(&counters[FURTHER_CHUNKS], further);
    further = min(further, pass.further_chunks - min(first, pass.further_chunks));
    for (u32 k = 0; k < further; k++) {
        chunks[first + k].family = family;
        chunks[first + k].index = k;
    }
    cover->chunks = further;
}

// Gives the family the grid of the round, if there is room.
DEVICE bool enter_round(NativePass pass, CoverRound round, Cover *cover, GLOBAL u32 *counters) {
    u32 words = round.cells * (pass.is_real ? 2 * real_cell_words(round.tiles) : round.cells * CELL_WORDS);
    u64 place = (u64)atomic_add_global(&counters[CELL_BLOCKS], (words + BLOCK_WORDS - 1) / BLOCK_WORDS) * BLOCK_WORDS;
    place += pass.family_count * CELL_WORDS;
    if (place + words > pass.cell_words) return false;
    cover->parent = cover->grid;
    cover->grid.cells = round.cells;
    cover->grid.tiles = round.tiles;
    cover->grid.place = (u32)place;
    UNROLL for (int i = 0; i < 2; i++) {
        cover->grid.start[i] = cover->rectangle[i][0];
        cover->grid.width[i] = close_divide(cover->rectangle[i][1] - cover->rectangle[i][0], (float)round.cells);
        cover->found[i][0] = cover->found[i][1] = cover->found[i][2] = 0;
    }
    return true;
}

// With at most 2¹⁵ families, no counter can wrap.
KERNEL void plan_round(NativePass pass, CoverRound round, GLOBAL const NativeSlice *RESTRICT slices,
                       GLOBAL const NativeFamily *RESTRICT families, GLOBAL u32 *counters, GLOBAL u32 *refined,
                       GLOBAL Cover *covers, GLOBAL float *cells, GLOBAL Chunk *chunks) {
    for (u32 index = (u32)global_id(); index < pass.family_count; index += (u32)global_size()) {
        GLOBAL const NativeFamily *family = &families[index];
        GLOBAL const NativeSlice *slice = &slices[family->slice];
        if (round.number != 0 && covers[index].stretch != 0) continue;
        // The first round sets each field before it is read.
        Cover cover = covers[index];
        bool remains = true;
        if (round.number == 0) {
            start_cover(pass.is_real, family, &cover, cells, index * CELL_WORDS);
        } else {
            remains = apply_round(pass.is_real, &cover, slice->d_margin);
        }
        if (pass.is_real && cover.least[0] + cover.least[1] > BUDGET - 2e-6f) remains = false;
        FamilyCost cost = {0.0f, 0.0f, 0.0f};
        cover.a4_box[0] = cover.a4_box[1] = cover.stretch = 0;
        if (remains) {
            find_box(slice, &cover);
            cost = cost_of_family(pass.is_real, slice, family, &cover, cells);
        }
        cover.cost[0] = cost.whole;
        cover.cost[1] = cost.points;
        // A round saves a smaller share of the sheets than of the points.
        float saving = round.gain * (0.4f * cost.whole + 0.6f * cost.points);
        bool is_worthwhile = saving * slice->prices.eagerness > TILE_COST * round.tiles_in_all;
        if (is_worthwhile && enter_round(pass, round, &cover, counters)) {
            refined[atomic_add_global(&counters[ROUND_FAMILIES + round.number], 1)] = index;
        } else {
            if (is_worthwhile) atomic_add_global(&counters[FORGONE_SAVING], (u32)chunks_for(pass, saving));
            plan_tasks(slice, family, &cover, cost);
            list_chunks(pass, index, &cover, cost.whole, counters, chunks);
        }
        covers[index] = cover;
    }
}

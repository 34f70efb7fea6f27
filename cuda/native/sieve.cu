// The sieve. A group takes one chunk at a time, and passes it through three lists, so that all its threads
// have work at each step.
//
// - A *task* is a stretch of the box of a4, in one class and for one share of each sheet.
// - Each sheet of a task gets a walk, which cuts its pieces into *strips* of 32 columns.
// - Each block of a strip takes the first stage, in each plane of its spoke. The rows that have points left wait for the last.
//
// Proofs: "From a cover to lattice points" and "The first stage for one δ" in docs/proofs.md.

// The entries of the first two lists. Each has a number of *items*: sheets, or blocks.
#define ENTRIES 128
#define QUEUE_LENGTH 384
// A tally counts entries in so many low bits, and items above them. It never passes 512 entries.
#define ENTRY_BITS 10
#define MAX_ITEMS 8191

typedef struct {
    // The corner of the box, and a bit for each point of the stretch that may have a sheet.
    i32 a4[2];
    u32 sheets, number;
} Task;

typedef struct {
    i32 a4[2], a5[2];
    u32 rim;
    u16 rows;
    // In 5 bits each: the columns less 1, the δ, and the family's place in the chunk.
    u16 marks;
} NativeStrip;

// The memory of a group, under 32 kB. The three counts only rise, and each thread knows where the present
// lists begin. An *end* is the number of the items of an entry and of those before it.
typedef struct {
    MaskMemory masks;
    MaskAnchor anchors[MAX_BUNDLE][MAX_MASKED];
    Task tasks[ENTRIES];
    NativeStrip strips[ENTRIES];
    u32 task_counts[MAX_BUNDLE], family_ends[MAX_BUNDLE], task_ends[ENTRIES], strip_ends[ENTRIES];
    // For each residue at the rim, what it adds to a5.
    i32 rim[MAX_RIM][2];
    // A row·2¹³ + a residue at the rim·2⁸ + a strip, and the points that are left in that row.
    u32 queue[QUEUE_LENGTH][2];
    u8 task_families[ENTRIES];
    u32 chunk, task_tally, strip_tally, queued;
} SieveMemory;

typedef struct {
    // Its families and covers begin with the first that is being sieved.
    SliceTables tables;
    // The values of the three counts at which the lists begin.
    u32 task_tally, strip_tally, queued;
} Sieve;

DEVICE u32 entries_of(u32 tally) { return tally & ((1u << ENTRY_BITS) - 1); }

// Returns the place of a new entry, which is `ENTRIES` or more if the list is full.
DEVICE u32 add_entry(LOCAL u32 *tally, u32 start, LOCAL u32 *ends, u32 items) {
    u32 before = atomic_add_local(tally, items << ENTRY_BITS | 1) - start, place = entries_of(before);
    if (place < ENTRIES) ends[place] = (before >> ENTRY_BITS) + items;
    return place;
}

// Returns the entry that holds an item, and leaves the item's number within it. The length of the list is a
// constant, and a power of 2.
DEVICE u32 find_entry(LOCAL const u32 *ends, u32 length, u32 count, u32 *item) {
    u32 place = 0, before = 0;
    UNROLL for (u32 step = length / 2; step > 0; step /= 2) {
        u32 end = place + step < count ? ends[place + step - 1] : ~0u;
        if (end <= *item) {
            place += step;
            before = end;
        }
    }
    *item -= before;
    return place;
}

// The last stage, for an entry of the queue.
DEVICE void sieve_strip_row(const Sieve *sieve, LOCAL const SieveMemory *memory, u32 place, u32 points) {
    LOCAL const NativeStrip *strip = &memory->strips[place & 255];
    LOCAL const i32 *rim = memory->rim[place >> 8 & 31];
    Keeper keeper = {sieve->tables.slice, &sieve->tables.families[strip->marks >> 10], sieve->tables.counters, sieve->tables.survivors, sieve->tables.capacity};
    NO_UNROLL for (; points != 0; points &= points - 1) {
        i32 a4[2] = {strip->a4[0], strip->a4[1]}, a5[2] = {strip->a5[0] + rim[0], strip->a5[1] + rim[1]};
        step_by(a5, keeper.slice->a5_basis, (i32)lowest_bit(points), (i32)(place >> 13));
        if (passes_every_ideal(keeper.slice, keeper.family, a4, a5, strip->marks >> 5 & 31)) keep_survivor(&keeper, survivor_at(&keeper, a4, a5));
    }
}

// The first stage, for one block of so many strips. A row that finds the queue full is sieved at once.
DEVICE void sieve_listed_block(const Sieve *sieve, LOCAL SieveMemory *memory, u32 strips, u32 block) {
    GLOBAL const NativeSlice *slice = sieve->tables.slice;
    u32 place = find_entry(memory->strip_ends, ENTRIES, strips, &block), struck[BLOCK_ROWS], rows = 0;
    LOCAL const NativeStrip *strip = &memory->strips[place];
    u32 residue = nth_bit(strip->rim, take_digit(&block, popcount32(strip->rim))), bottom = block * BLOCK_ROWS;
    i32 a4[2] = {strip->a4[0], strip->a4[1]}, a5[2] = {strip->a5[0] + memory->rim[residue][0], strip->a5[1] + memory->rim[residue][1]};
    step_by(a5, slice->a5_basis, 0, (i32)bottom);
    if (!is_near_anchor(a4, a5)) atomic_or_global(&sieve->tables.counters[TOO_WIDE], 1);
    u32 marks = strip->marks;
    UNROLL for (int row = 0; row < BLOCK_ROWS; row++) struck[row] = ~1u << (marks & 31);
    sieve_block(sieve->tables.masks, &memory->masks, memory->anchors[marks >> 10], slice, a4, a5, marks >> 5 & 31, struck);

    UNROLL for (int row = 0; row < BLOCK_ROWS; row++) rows |= struck[row] != ~0u ? 1u << row : 0;
    NO_UNROLL for (rows &= (1u << min(strip->rows - bottom, (u32)BLOCK_ROWS)) - 1; rows != 0; rows &= rows - 1) {
        u32 row = lowest_bit(rows), own = (bottom + row) << 13 | residue << 8 | place, points = 0;
        u32 queued = atomic_add_local(&memory->queued, 1) - sieve->queued;
        UNROLL for (u32 k = 0; k < BLOCK_ROWS; k++) points = k == row ? ~struck[k] : points;
        if (queued < QUEUE_LENGTH) {
            memory->queue[queued][0] = own;
            memory->queue[queued][1] = points;
        } else {
            sieve_strip_row(sieve, memory, own, points);
        }
    }
}

// Sieves the listed strips, and returns whether the list had room for all. A barrier must follow.
DEVICE bool sieve_strips(Sieve *sieve, LOCAL SieveMemory *memory) {
    sync_group();
    u32 tally = memory->strip_tally - sieve->strip_tally, strips = min(entries_of(tally), (u32)ENTRIES);
    u32 blocks = strips == 0 ? 0 : memory->strip_ends[strips - 1];
    sieve->strip_tally += tally;
    // So many blocks are expected to fill half the queue.
    float fitting = rough_divide(0.7f * QUEUE_LENGTH, sieve->tables.slice->rate * (float)(32 * BLOCK_ROWS * group_size()));
    u32 stretch = group_size() * (u32)fmin(fmax(fitting, 1.0f), 65536.0f);
    NO_UNROLL for (u32 start = 0; start < max(blocks, 1u); start += stretch) {
        NO_UNROLL for (u32 block = start + thread_id(); block < min(start + stretch, blocks); block += group_size()) {
            sieve_listed_block(sieve, memory, strips, block);
        }
        sync_group();
        u32 length = memory->queued - sieve->queued;
        NO_UNROLL for (u32 k = thread_id(); k < min(length, (u32)QUEUE_LENGTH); k += group_size()) {
            sieve_strip_row(sieve, memory, memory->queue[k][0], memory->queue[k][1]);
        }
        sieve->queued += length;
        if (start + stretch < blocks) sync_group();
    }
    return entries_of(tally) <= ENTRIES;
}

// Lists the strips of a walk's piece from a column on. False if the list is full before their end.
DEVICE bool list_strips(const Sieve *sieve, LOCAL SieveMemory *memory, const Walk *walk, u32 family, u32 *column) {
    i32 origin[2];
    float sides[SIDES], left, bottom;
    find_piece(&sieve->tables, walk, origin, sides);
    NO_UNROLL for (u32 width = integers_between(sides[SLABS], sides[0], sieve->tables.counters, &left); *column < width; *column += 32) {
        u32 last = min(width - *column, 32u) - 1;
        float x[2] = {left + (float)*column, left + (float)(*column + last)}, above = sides[SLABS / 2], below = sides[SLABS + SLABS / 2];
        UNROLL for (int j = 0; j < SLABS - 2; j++) {
            int k = slanting_slab(j), rising = k < SLABS / 2 ? 1 : 0;
            above = fmin(above, sides[k] - SLOPES[k] * x[1 - rising]);
            below = fmin(below, sides[SLABS + k] + SLOPES[k] * x[rising]);
        }
        u32 rows = integers_between(below, above, sieve->tables.counters, &bottom);
        u32 blocks = (rows + BLOCK_ROWS - 1) / BLOCK_ROWS * popcount32(walk->rim);
        if (blocks > MAX_ITEMS) atomic_or_global(&sieve->tables.counters[TOO_WIDE], 1);
        if (blocks == 0 || blocks > MAX_ITEMS) continue;
        u32 place = add_entry(&memory->strip_tally, sieve->strip_tally, memory->strip_ends, blocks);
        if (place >= ENTRIES) return false;
        i32 a5[2] = {origin[0], origin[1]};
        step_by(a5, sieve->tables.slice->a5_basis, (i32)left + (i32)*column, (i32)bottom);
        LOCAL NativeStrip *strip = &memory->strips[place];
        UNROLL for (int i = 0; i < 2; i++) {
            strip->a4[i] = walk->a4[i];
            strip->a5[i] = a5[i];
        }
        strip->rim = walk->rim;
        strip->rows = (u16)rows;
        strip->marks = (u16)(family << 10 | lowest_bit(walk->deltas) << 5 | last);
    }
    return true;
}

// Splits the number of a task into its share and its class of a4, and returns the first point of its stretch.
DEVICE u32 split_task(GLOBAL const NativeFamily *family, GLOBAL const Cover *cover, u32 number, u32 *share, u32 *a4_class) {
    *share = take_digit(&number, cover->shares[0] * cover->shares[1]);
    *a4_class = take_digit(&number, family->a4_class_count);
    return number * cover->stretch;
}

// Lists a task of one of the families, if it may have a sheet.
DEVICE void list_task(bool is_real, const Sieve *sieve, LOCAL SieveMemory *memory, u32 own, u32 number) {
    GLOBAL const NativeSlice *slice = sieve->tables.slice;
    GLOBAL const NativeFamily *family = &sieve->tables.families[own];
    GLOBAL const Cover *cover = &sieve->tables.covers[own];
    u32 share, a4_class, y = split_task(family, cover, number, &share, &a4_class), x = take_digit(&y, cover->a4_box[0]), places[MAX_CONGRUENCES];
    if (find_a4_classes(&sieve->tables, family, a4_class, places) == 0) return;
    Task task = {{0, 0}, 0, number};
    UNROLL for (u32 i = 0; i < MAX_CONGRUENCES; i++) {
        if (i < slice->primes) {
            UNROLL for (int k = 0; k < 2; k++) task.a4[k] += sieve->tables.a4_classes[places[i]].a4[k];
        }
    }
    move_to_box(slice, family, cover, task.a4);
    NO_UNROLL for (u32 bit = 0; bit < cover->stretch && y < cover->a4_box[1]; bit++) {
        i32 a4[2] = {task.a4[0], task.a4[1]};
        step_by(a4, slice->a4_basis, (i32)x, (i32)y);
        task.sheets |= (may_have_sheet(is_real, slice, family, cover, a4) ? 1u : 0u) << bit;
        x = x + 1 == cover->a4_box[0] ? 0 : x + 1;
        y += x == 0 ? 1 : 0;
    }
    if (task.sheets == 0) return;
    u32 place = add_entry(&memory->task_tally, sieve->task_tally, memory->task_ends, popcount32(task.sheets));
    memory->tasks[place] = task;
    memory->task_families[place] = (u8)own;
}

// Sieves the sheets of the listed tasks, one for each thread at a time.
DEVICE void sieve_tasks(bool is_real, Sieve *sieve, LOCAL SieveMemory *memory, GLOBAL const float *cells) {
    sync_group();
    u32 tally = memory->task_tally - sieve->task_tally, sheets = tally >> ENTRY_BITS;
    sieve->task_tally += tally;
    NO_UNROLL for (u32 start = 0; start < sheets; start += group_size()) {
        Walk walk;
        u32 sheet = start + thread_id(), own = 0, column = 0;
        bool is_walking = sheet < sheets, has_piece = false;
        if (is_walking) {
            u32 place = find_entry(memory->task_ends, ENTRIES, entries_of(tally), &sheet), share, a4_class;
            LOCAL const Task *task = &memory->tasks[place];
            own = memory->task_families[place];
            GLOBAL const NativeFamily *family = &sieve->tables.families[own];
            GLOBAL const Cover *cover = &sieve->tables.covers[own];
            u32 y = split_task(family, cover, task->number, &share, &a4_class) + nth_bit(task->sheets, sheet), x = take_digit(&y, cover->a4_box[0]);
            UNROLL for (int i = 0; i < 2; i++) walk.a4[i] = task->a4[i];
            step_by(walk.a4, sieve->tables.slice->a4_basis, (i32)x, (i32)y);
            is_walking = start_walk(is_real, &sieve->tables, family, cover, cells, a4_class, share, &walk);
        }
        NO_UNROLL for (bool is_done = false; !is_done; is_done = sieve_strips(sieve, memory)) {
            // This barrier must stand between the heads of the two loops. Without it NVIDIA's compiler joins
            // them, and code for cards before sm_70 then reaches the next barrier with only some threads.
            sync_group();
            NO_UNROLL for (bool has_room = true; is_walking & has_room; has_piece = !has_room) {
                if (!has_piece) {
                    is_walking = next_piece(&sieve->tables, &memory->masks, memory->anchors[own], &walk);
                    column = 0;
                }
                if (is_walking) has_room = list_strips(sieve, memory, &walk, own, &column);
            }
        }
    }
    sync_group();
}

// Sieves the tasks that a chunk has in so many families of one slice.
DEVICE void sieve_families(bool is_real, Sieve *sieve, LOCAL SieveMemory *memory, GLOBAL const float *cells, ChunkWork work, u32 count) {
    GLOBAL const NativeSlice *slice = sieve->tables.slice;
    u32 ideals = slice->first_stage + slice->wheel;
    for (u32 own = thread_id(); own < count; own += group_size()) {
        GLOBAL const Cover *cover = &sieve->tables.covers[own];
        if (cover->tasks == TOO_MANY_TASKS) atomic_or_global(&sieve->tables.counters[TOO_WIDE], 1);
        memory->task_counts[own] = cover->tasks == TOO_MANY_TASKS ? 0 : numbers_in_chunk(work, cover, cover->tasks);
    }
    for (u32 k = thread_id(); k < count * ideals; k += group_size()) {
        memory->anchors[k / ideals][k % ideals] = mask_anchor(&slice->masked[k % ideals], &sieve->tables.families[k / ideals]);
    }
    sync_group();
    for (u32 own = thread_id(); own < count; own += group_size()) {
        u32 end = 0;
        for (u32 k = 0; k <= own; k++) end += memory->task_counts[k];
        memory->family_ends[own] = end;
    }
    sync_group();
    u32 tasks = memory->family_ends[count - 1];
    NO_UNROLL for (u32 start = 0; start < tasks; start += ENTRIES) {
        NO_UNROLL for (u32 k = start + thread_id(); k < min(start + ENTRIES, tasks); k += group_size()) {
            u32 task = k, own = find_entry(memory->family_ends, MAX_BUNDLE, count, &task);
            list_task(is_real, sieve, memory, own, number_in_chunk(work, &sieve->tables.covers[own], task));
        }
        sieve_tasks(is_real, sieve, memory, cells);
    }
}

DEVICE void load_slice(const SliceTables *tables, LOCAL SieveMemory *memory) {
    GLOBAL const NativeSlice *slice = tables->slice;
    load_masked_ideals(slice, &memory->masks);
    u32 wheel = slice->wheel, residues = wheel == 0 ? 1 : slice->masked[slice->first_stage + wheel - 1].prime.p.value;
    for (u32 residue = thread_id(); residue < residues; residue += group_size()) {
        UNROLL for (int k = 0; k < 2; k++) {
            memory->rim[residue][k] = wheel == 0 ? 0 : tables->a5_classes[slice->wheel_classes[wheel - 1] + residue].a5[k];
        }
    }
}

KERNEL void SOME_REGISTERS sieve_planes(NativePass pass, GLOBAL const NativeSlice *RESTRICT slices,
                         GLOBAL const NativeFamily *RESTRICT families, GLOBAL const A4Class *RESTRICT a4_classes,
                         GLOBAL const A5Class *RESTRICT a5_classes, GLOBAL const u64 *RESTRICT masks,
                         GLOBAL const u32 *RESTRICT cover_counters, GLOBAL const Cover *RESTRICT covers,
                         GLOBAL const float *RESTRICT cells, GLOBAL const Chunk *RESTRICT chunks, GLOBAL u32 *counters,
                         GLOBAL Survivor *survivors) {
    SHARED SieveMemory memory;
    Sieve sieve = {{slices, families, covers, a4_classes, a5_classes, masks, counters, survivors, pass.survivors}, 0, 0, 0};
    if (thread_id() == 0) {
        if (global_id() == 0) report_launch(pass, cover_counters, counters);
        memory.task_tally = memory.strip_tally = memory.queued = 0;
        memory.chunk = take_chunk(pass, cover_counters, counters);
    }
    sync_group();
    NO_UNROLL for (u32 number = memory.chunk, loaded = ~0u; number != NO_CHUNK; number = memory.chunk) {
        ChunkWork work = work_of_chunk(pass, chunks, number);
        NO_UNROLL for (u32 first = work.first, end; first < work.end; first = end) {
            u32 slice = families[first].slice;
            for (end = work.end; families[end - 1].slice != slice;) end--;
            sieve.tables.slice = &slices[slice];
            sieve.tables.families = &families[first];
            sieve.tables.covers = &covers[first];
            if (slice != loaded) load_slice(&sieve.tables, &memory);
            loaded = slice;
            sieve_families(pass.is_real, &sieve, &memory, cells, work, end - first);
        }
        if (thread_id() == 0) memory.chunk = take_chunk(pass, cover_counters, counters);
        sync_group();
    }
}

// The sieve. A group takes one chunk at a time, and passes it through three lists, so that all its threads
// have work at each step.
//
// - A *task* is a stretch of the box of a4, in one class and for one share of each sheet.
// - Each sheet of a task gets a walk, which lists the runs of its layout for each spoke.
// - Each block of such a run takes the first stage, in each plane of its spoke. The columns that have points left
//   wait for the second.
//
// Proofs: "From a cover to lattice points" and "The first stage for one δ" in docs/proofs.md.

// The entries of the three lists. The items of the first two are sheets and blocks.
#define TASKS 128
#define RUNS 512
#define QUEUE_LENGTH 768
// Each thread may offer up to so many entries to a full list, so a tally has under 2¹² of them. Those of one offer
// have at most so many blocks on average, which keeps the items of the entries that find room under 2²⁰.
#define LARGEST_OFFER 8
#define MEAN_BLOCKS 2000

typedef struct {
    // The corner of the box, and a bit for each point of the stretch that has a sheet.
    i32 a4[2];
    u32 sheets, number;
} Task;

// A run in the planes of one spoke.
typedef struct __attribute__((aligned(8))) {
    // The corner of the strips.
    i32 a4[2], a5[2];
    // The residues at the rim, the δ·2²³, and the family's place in the chunk·2²⁸.
    u32 marks;
    // The run, the last column of the strips·2¹³, and the rows of a patch·2²¹.
    u32 shape;
} ListedRun;

// The memory of a group, under 32 kB. The three counts only rise, and each thread knows where the present
// lists begin. An *end* is the number of the items of an entry and of those before it.
typedef struct {
    MaskMemory masks;
    MaskAnchor anchors[MAX_BUNDLE][MAX_MASKED];
    Task tasks[TASKS];
    ListedRun runs[RUNS];
    u32 task_counts[MAX_BUNDLE], family_ends[MAX_BUNDLE], task_ends[TASKS], run_ends[RUNS];
    // For each residue at the rim, what it adds to a5.
    i32 rim[MAX_RIM][2];
    // A column·2¹⁴ + a residue at the rim·2⁹ + a run. Then the first row of its block·2¹⁷, with bit r for each residue
    // r modulo 4, and bit 4q + 4 for each quarter q, of the rows that have a point left in that column.
    u32 queue[QUEUE_LENGTH][2];
    u8 task_families[TASKS];
    u32 chunk, task_tally, run_tally, queued;
} SieveMemory;

typedef struct {
    // Its families and covers begin with the first that is being sieved.
    SliceTables tables;
    // The values of the three counts at which the lists begin.
    u32 task_tally, run_tally, queued;
} Sieve;

// Returns the entry that holds an item, and leaves the item's number within it. The length of the list is a
// constant, and a power of 2.
DEVICE u32 find_entry(LOCAL const u32 *ends, u32 length, u32 count, u32 *item) {
    u32 place = 0;
    UNROLL for (u32 step = length / 2; step > 0; step /= 2) {
        if (ends[min(place + step, count) - 1] <= *item) place += step;
    }
    if (place > 0) *item -= ends[place - 1];
    return place;
}

// The corner of the strips of a run, in the plane with this residue at the rim.
DEVICE Block block_of_run(const Sieve *sieve, LOCAL const SieveMemory *memory, LOCAL const ListedRun *run, u32 residue) {
    u32 marks = run->marks;
    Block block = {sieve->tables.masks, &memory->masks, memory->anchors[marks >> 28], {run->a4[0], run->a4[1]},
                   {run->a5[0] + memory->rim[residue][0], run->a5[1] + memory->rim[residue][1]}, marks >> 23 & 31};
    return block;
}

// The second and the last stage, for an entry of the queue.
DEVICE void sieve_column(const Sieve *sieve, LOCAL const SieveMemory *memory, u32 place, u32 rows) {
    LOCAL const ListedRun *run = &memory->runs[place % RUNS];
    Keeper keeper = {sieve->tables.slice, &sieve->tables.families[run->marks >> 28], sieve->tables.counters, sieve->tables.survivors, sieve->tables.capacity};
    NO_UNROLL for (u32 left = (rows >> 4 & 0x1111) * (rows & 15); left != 0; left &= left - 1) {
        Block point = block_of_run(sieve, memory, run, place >> 9 & 31);
        step_by(point.a5, keeper.slice->a5_basis, (i32)(place >> 14), (i32)((rows >> 17) + lowest_bit(left)));
        if (passes_masks(&point, keeper.slice) && passes_every_ideal(keeper.slice, keeper.family, point.a4, point.a5, point.delta)) {
            keep_survivor(&keeper, survivor_at(&keeper, point.a4, point.a5));
        }
    }
}

// The first stage, for one block of so many runs. A column that finds the queue full is sieved at once.
DEVICE void sieve_listed_block(const Sieve *sieve, LOCAL SieveMemory *memory, u32 runs, u32 number) {
    GLOBAL const NativeSlice *slice = sieve->tables.slice;
    u32 place = find_entry(memory->run_ends, RUNS, runs, &number), struck[BLOCK_ROWS];
    LOCAL const ListedRun *run = &memory->runs[place];
    u32 shape = run->shape, residue = 0;
    if (sieve->tables.wheel != 0) {
        u32 rim = run->marks & ((1u << MAX_RIM) - 1);
        residue = nth_bit(rim, take_small_digit(&number, popcount32(rim)));
    }
    u32 left_edge = (shape >> 10 & 7) * 32, bottom = (shape & 31) * (shape >> 21) + number * BLOCK_ROWS;
    Block block = block_of_run(sieve, memory, run, residue);
    step_by(block.a5, slice->a5_basis, (i32)left_edge, (i32)bottom);
    if (!is_near_anchor(block.a4, block.a5, slice)) atomic_or_global(&sieve->tables.counters[TOO_WIDE], 1);
    UNROLL for (int k = 0; k < BLOCK_ROWS; k++) struck[k] = 0;
    sieve_block(&block, slice, struck);

    // What is left in the rows with each residue modulo 4, and then in each quarter that the run reaches.
    u32 left[8], columns = 0, top = ((shape >> 5 & 31) + 1) * (shape >> 21);
    UNROLL for (u32 k = 0; k < 4; k++) {
        left[k] = ~(struck[k] & struck[k + 4] & struck[k + 8] & struck[k + 12]);
        left[k + 4] = bottom + 4 * k < top ? ~(struck[4 * k] & struck[4 * k + 1] & struck[4 * k + 2] & struck[4 * k + 3]) : 0;
        columns |= left[k + 4];
    }
    columns &= ~(~1u << min((shape >> 13 & 255) - left_edge, 31u));
    u32 queued = columns == 0 ? 0 : atomic_add_local(&memory->queued, popcount32(columns)) - sieve->queued;
    NO_UNROLL for (; columns != 0; queued++) {
        u32 column = highest_bit(columns), own = (left_edge + column) << 14 | residue << 9 | place, rows = bottom << 17;
        columns ^= 1u << column;
        UNROLL for (u32 k = 0; k < 8; k++) rows |= (left[k] >> column & 1) << (k < 4 ? k : 4 * (k - 3));
        if (queued < QUEUE_LENGTH) {
            memory->queue[queued][0] = own;
            memory->queue[queued][1] = rows;
        } else {
            sieve_column(sieve, memory, own, rows);
        }
    }
}

// Sieves the listed runs, and returns whether the list had room for all. A barrier must follow.
DEVICE bool sieve_runs(Sieve *sieve, LOCAL SieveMemory *memory) {
    sync_group();
    u32 tally = memory->run_tally - sieve->run_tally, runs = min(entries_of(tally), (u32)RUNS);
    u32 blocks = runs == 0 ? 0 : memory->run_ends[runs - 1];
    sieve->run_tally += tally;
    // So many blocks are expected to fill most of the queue.
    float fitting = rough_divide(0.85f * QUEUE_LENGTH, sieve->tables.slice->rate * (float)(32 * BLOCK_ROWS * group_size()));
    u32 stretch = group_size() * (u32)fmin(fmax(fitting, 1.0f), 65536.0f);
    NO_UNROLL for (u32 start = 0; start < max(blocks, 1u); start += stretch) {
        NO_UNROLL for (u32 block = start + thread_id(); block < min(start + stretch, blocks); block += group_size()) {
            sieve_listed_block(sieve, memory, runs, block);
        }
        sync_group();
        u32 length = memory->queued - sieve->queued;
        NO_UNROLL for (u32 k = thread_id(); k < min(length, (u32)QUEUE_LENGTH); k += group_size()) {
            sieve_column(sieve, memory, memory->queue[k][0], memory->queue[k][1]);
        }
        sieve->queued += length;
        if (start + stretch < blocks) sync_group();
    }
    return entries_of(tally) <= RUNS;
}

// Lists the runs of a walk's spoke, or some of those that are left. False if the list is full.
DEVICE bool list_runs(const Sieve *sieve, LOCAL SieveMemory *memory, Walk *walk, const WalkLists *lists) {
    GLOBAL const NativeSlice *slice = sieve->tables.slice;
    u32 delta = lowest_bit(walk->deltas), planes = popcount32(walk->rim), height = walk->layout.height;
    const Runs *own = &lists->runs[(slice->negative[0] >> delta & 1) + 2 * (slice->negative[1] >> delta & 1)];
    u32 rest = walk->rest == 0 ? own->tally : walk->rest, blocks = (rest >> ENTRY_BITS) * planes, entries = entries_of(rest), count = entries;
    // Long runs go one at a time, each with entries after it that have no block.
    if (blocks > MEAN_BLOCKS * entries) {
        blocks = blocks_of_run(own->runs[entries - 1], height) * planes;
        entries = LARGEST_OFFER;
        count = 1;
        if (blocks > MEAN_BLOCKS * LARGEST_OFFER) {
            atomic_or_global(&sieve->tables.counters[TOO_WIDE], 1);
            rest = blocks = entries = count = 0;
        }
    }
    u32 before = atomic_add_local(&memory->run_tally, blocks << ENTRY_BITS | entries) - sieve->run_tally, place = entries_of(before);
    u32 runs_end = min(place + count, (u32)RUNS), offer_end = place + entries;
    u32 end = before >> ENTRY_BITS, columns = min(walk->layout.columns - walk->layout.first_column, 32u * STRIPS);
    ListedRun listed = {{walk->a4[0], walk->a4[1]}, {0, 0}, walk->family << 28 | delta << 23 | walk->rim, 0};
    find_corner(&sieve->tables, walk, lists, listed.a5);
    NO_UNROLL for (; place < runs_end; place++) {
        u32 run = own->runs[entries_of(rest) - 1], of_plane = blocks_of_run(run, height);
        rest -= of_plane << ENTRY_BITS | 1;
        listed.shape = height << 21 | (columns - 1) << 13 | run;
        memory->runs[place] = listed;
        memory->run_ends[place] = end += of_plane * planes;
    }
    NO_UNROLL for (; place < min(offer_end, (u32)RUNS); place++) memory->run_ends[place] = end;
    walk->rest = rest;
    return offer_end <= RUNS;
}

// Splits the number of a task into its share and its class of a4, and returns the first point of its stretch.
DEVICE u32 split_task(GLOBAL const NativeFamily *family, GLOBAL const Cover *cover, u32 number, u32 *share, u32 *a4_class) {
    *share = take_digit(&number, cover->shares[0] * cover->shares[1]);
    *a4_class = take_digit(&number, family->a4_class_count);
    return number * cover->stretch;
}

// Lists a task of one of the families, if it has a sheet.
DEVICE void list_task(bool is_real, const Sieve *sieve, LOCAL SieveMemory *memory, u32 own, u32 number) {
    GLOBAL const NativeSlice *slice = sieve->tables.slice;
    GLOBAL const NativeFamily *family = &sieve->tables.families[own];
    GLOBAL const Cover *cover = &sieve->tables.covers[own];
    u32 share, a4_class, y = split_task(family, cover, number, &share, &a4_class), x = take_digit(&y, cover->a4_box[0]), deltas = slice->deltas;
    Task task = {{0, 0}, 0, number};
    NO_UNROLL for (u32 i = 0; i < slice->primes; i++) {
        GLOBAL const A4Class *at_prime = take_a4_class(&sieve->tables, family, i, &a4_class);
        deltas &= at_prime->deltas;
        UNROLL for (int k = 0; k < 2; k++) task.a4[k] += at_prime->a4[k];
    }
    if (deltas == 0) return;
    move_to_box(slice, family, cover, task.a4);
    NO_UNROLL for (u32 bit = 0; bit < cover->stretch && y < cover->a4_box[1]; bit++) {
        i32 a4[2] = {task.a4[0], task.a4[1]};
        step_by(a4, slice->a4_basis, (i32)x, (i32)y);
        task.sheets |= (has_sheet(is_real, slice, family, cover, sieve->tables.cells, a4) ? 1u : 0u) << bit;
        x = x + 1 == cover->a4_box[0] ? 0 : x + 1;
        y += x == 0 ? 1 : 0;
    }
    if (task.sheets == 0) return;
    u32 sheets = popcount32(task.sheets), before = atomic_add_local(&memory->task_tally, sheets << ENTRY_BITS | 1) - sieve->task_tally;
    u32 place = entries_of(before);
    memory->task_ends[place] = (before >> ENTRY_BITS) + sheets;
    memory->tasks[place] = task;
    memory->task_families[place] = (u8)own;
}

// Sieves the sheets of the listed tasks, one for each thread at a time.
DEVICE void sieve_tasks(bool is_real, Sieve *sieve, LOCAL SieveMemory *memory) {
    sync_group();
    u32 tally = memory->task_tally - sieve->task_tally, sheets = tally >> ENTRY_BITS;
    sieve->task_tally += tally;
    NO_UNROLL for (u32 start = 0; start < sheets; start += group_size()) {
        Walk walk;
        WalkLists lists;
        u32 sheet = start + thread_id();
        bool is_walking = sheet < sheets;
        if (is_walking) {
            u32 place = find_entry(memory->task_ends, TASKS, entries_of(tally), &sheet), share, a4_class;
            LOCAL const Task *task = &memory->tasks[place];
            walk.family = memory->task_families[place];
            GLOBAL const Cover *cover = &sieve->tables.covers[walk.family];
            u32 y = split_task(&sieve->tables.families[walk.family], cover, task->number, &share, &a4_class) + nth_bit(task->sheets, sheet);
            u32 x = take_digit(&y, cover->a4_box[0]);
            UNROLL for (int i = 0; i < 2; i++) walk.a4[i] = task->a4[i];
            step_by(walk.a4, sieve->tables.slice->a4_basis, (i32)x, (i32)y);
            start_walk(&sieve->tables, a4_class, share, &walk, &lists);
        }
        NO_UNROLL for (bool is_done = false; !is_done; is_done = sieve_runs(sieve, memory)) {
            // This barrier must stand between the heads of the two loops. Without it NVIDIA's compiler joins
            // them, and code for cards before sm_70 then reaches the next barrier with only some threads.
            sync_group();
            NO_UNROLL for (bool has_room = true; is_walking & has_room;) {
                if (walk.rest == 0 && !step_to_spoke(&sieve->tables, &memory->masks, memory->anchors[walk.family], &walk, &lists)) {
                    is_walking = next_strips(is_real, &sieve->tables, &walk, &lists);
                }
                if (walk.spoke < walk.spokes) has_room = list_runs(sieve, memory, &walk, &lists);
            }
        }
    }
    sync_group();
}

// Sieves the tasks that a chunk has in so many families of one slice.
DEVICE void sieve_families(bool is_real, Sieve *sieve, LOCAL SieveMemory *memory, ChunkWork work, u32 count) {
    GLOBAL const NativeSlice *slice = sieve->tables.slice;
    u32 ideals = slice->both_stages + slice->wheel;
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
    NO_UNROLL for (u32 start = 0; start < tasks; start += TASKS) {
        NO_UNROLL for (u32 k = start + thread_id(); k < min(start + TASKS, tasks); k += group_size()) {
            u32 task = k, own = find_entry(memory->family_ends, MAX_BUNDLE, count, &task);
            list_task(is_real, sieve, memory, own, number_in_chunk(work, &sieve->tables.covers[own], task));
        }
        sieve_tasks(is_real, sieve, memory);
    }
}

DEVICE void load_slice(const SliceTables *tables, LOCAL SieveMemory *memory) {
    GLOBAL const NativeSlice *slice = tables->slice;
    load_masked_ideals(slice, &memory->masks);
    u32 wheel = tables->wheel, residues = wheel == 0 ? 1 : slice->masked[slice->both_stages + wheel - 1].prime.p.value;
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
    Sieve sieve = {{slices, families, covers, cells, a4_classes, a5_classes, masks, counters, survivors, pass.survivors, 0}, 0, 0, 0};
    if (thread_id() == 0) {
        if (global_id() == 0) report_launch(pass, cover_counters, counters);
        memory.task_tally = memory.run_tally = memory.queued = 0;
        memory.chunk = take_chunk(pass, cover_counters, counters);
    }
    sync_group();
    NO_UNROLL for (u32 number = memory.chunk, loaded = ~0u; number != NO_CHUNK; number = memory.chunk) {
        ChunkWork work = work_of_chunk(pass, chunks, number);
        NO_UNROLL for (u32 first = work.first, end; first < work.end; first = end) {
            u32 slice = families[first].slice;
            for (end = work.end; families[end - 1].slice != slice;) end--;
            sieve.tables.slice = &slices[slice];
            sieve.tables.wheel = slices[slice].wheel;
            sieve.tables.families = &families[first];
            sieve.tables.covers = &covers[first];
            if (slice != loaded) load_slice(&sieve.tables, &memory);
            loaded = slice;
            sieve_families(pass.is_real, &sieve, &memory, work, end - first);
        }
        if (thread_id() == 0) memory.chunk = take_chunk(pass, cover_counters, counters);
        sync_group();
    }
}

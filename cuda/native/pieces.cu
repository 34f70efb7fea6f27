// A thread's walk through one sheet. It takes each *coset* of a5 at the primes with labels, each δ that fits
// the coset, each *spoke* that the wheel then leaves, and each piece in which Δ can have the signs of δ. A spoke is
// a residue of a5 at all ideals of the wheel but the last, which is its *rim*. The planes of a spoke are nearly
// alike, and share their pieces. A large sheet is divided among several walks, by the residues of the numbers of
// its cosets and of its spokes.
//
// Proofs: "The labels of the congruence classes" and "The first stage for one δ" in docs/proofs.md.

// The points of a walk that repay finding the signs of Δ.
#define SIGNED_POINTS 1e4f

// What the sieve of a slice reads and writes.
typedef struct {
    GLOBAL const NativeSlice *slice;
    GLOBAL const NativeFamily *families;
    GLOBAL const Cover *covers;
    GLOBAL const A4Class *a4_classes;
    GLOBAL const A5Class *a5_classes;
    GLOBAL const u64 *masks;
    GLOBAL u32 *counters;
    GLOBAL Survivor *survivors;
    u32 capacity;
} SliceTables;

typedef struct {
    float polygon[SIDES], e[2];
    // The a5 is that of the coset.
    i32 a4[2], a5[2];
    // For each prime with labels, the place of the sheet's class of a4. Then for each ideal of the wheel, a
    // bit for each residue of a5 that it leaves.
    u32 at_primes[MAX_CONGRUENCES];
    // The same for the rim, or 1 if there is no wheel.
    u32 rim;
    u32 coset, cosets, spoke, spokes, first_spoke, strides[2];
    // The δ that the sheet allows, and those that are left of the coset's. The lowest is the present one.
    u32 allowed, deltas;
    bool has_signs;
    Signs signs[2];
    // At each embedding, the intervals from those of the present piece on.
    u64 runs[2];
} Walk;

DEVICE u32 lowest_bit(u32 bits) { return 31 - clz32(bits & (0 - bits)); }

// Set bit number n, counted from 0.
DEVICE u32 nth_bit(u32 bits, u32 n) {
    NO_UNROLL for (; n > 0; n--) bits &= bits - 1;
    return lowest_bit(bits);
}

// Takes the last digit from a number.
DEVICE u32 take_digit(u32 *number, u32 base) {
    if (base == 1) return 0;
    u32 whole = *number;
    *number /= base;
    return whole - *number * base;
}

// Finds the class of a4 with this number at each prime, and returns the δ that all of them fit.
DEVICE u32 find_a4_classes(const SliceTables *tables, GLOBAL const NativeFamily *family, u32 number, u32 *places) {
    u32 deltas = tables->slice->deltas;
    UNROLL for (u32 i = 0; i < MAX_CONGRUENCES; i++) {
        places[i] = 0;
        if (i < tables->slice->primes) {
            places[i] = family->a4_classes[i][0] + take_digit(&number, family->a4_classes[i][1]);
            deltas &= tables->a4_classes[places[i]].deltas;
        }
    }
    return deltas;
}

// Prepares a walk whose a4 is set, from the number of its class of a4 and of its share of the sheet. False if
// the sheet has nothing.
DEVICE bool start_walk(bool is_real, const SliceTables *tables, GLOBAL const NativeFamily *family, GLOBAL const Cover *cover,
                       GLOBAL const float *cells, u32 a4_class, u32 share, Walk *walk) {
    GLOBAL const NativeSlice *slice = tables->slice;
    if (!find_sheet(is_real, slice, family, cover, cells, walk->a4, walk->polygon, walk->e)) return false;
    i32 zero[2] = {0, 0};
    if (!is_near_anchor(walk->a4, zero)) atomic_or_global(&tables->counters[TOO_WIDE], 1);
    walk->allowed = find_a4_classes(tables, family, a4_class, walk->at_primes);
    walk->cosets = 1;
    UNROLL for (u32 i = 0; i < MAX_CONGRUENCES; i++) {
        if (i < slice->primes) walk->cosets *= tables->a4_classes[walk->at_primes[i]].count;
    }
    UNROLL for (int i = 0; i < 2; i++) walk->strides[i] = cover->shares[i];
    walk->coset = take_digit(&share, walk->strides[0]) - walk->strides[0];
    walk->first_spoke = share;
    walk->spoke = walk->spokes = walk->deltas = 0;
    walk->runs[0] = walk->runs[1] = 0;

    float points = (walk->polygon[0] + walk->polygon[SLABS]) * (walk->polygon[SLABS / 2] + walk->polygon[SLABS + SLABS / 2]);
    walk->has_signs = slice->has_signs != 0 && points * family->planes >= SIGNED_POINTS * (float)(walk->strides[0] * walk->strides[1]);
    if (walk->has_signs) {
        float d[2];
        find_d(slice, family, walk->a4, d);
        UNROLL for (u32 i = 0; i < 2; i++) {
            walk->signs[i] = find_signs(slice, family, i, d[i], walk->polygon);
            if (walk->signs[i].intervals[0] == 0) walk->allowed &= slice->negative[i];
            if (walk->signs[i].intervals[1] == 0) walk->allowed &= ~slice->negative[i];
        }
    }
    return walk->allowed != 0;
}

DEVICE void take_coset(const SliceTables *tables, Walk *walk) {
    u32 number = walk->coset;
    walk->deltas = walk->allowed;
    walk->a5[0] = walk->a5[1] = 0;
    UNROLL for (u32 i = 0; i < MAX_CONGRUENCES; i++) {
        if (i < tables->slice->primes) {
            GLOBAL const A4Class *own = &tables->a4_classes[walk->at_primes[i]];
            GLOBAL const A5Class *lift = &tables->a5_classes[own->first + take_digit(&number, own->count)];
            walk->deltas &= lift->deltas;
            UNROLL for (int k = 0; k < 2; k++) walk->a5[k] += lift->a5[k];
        }
    }
}

// Turns the wheel for the present δ. At its ideals, the position is the residue of a5.
DEVICE void take_delta(const SliceTables *tables, LOCAL const MaskMemory *memory, LOCAL const MaskAnchor *anchors, Walk *walk) {
    GLOBAL const NativeSlice *slice = tables->slice;
    i32 zero[2] = {0, 0};
    walk->spoke = walk->first_spoke;
    walk->spokes = walk->rim = 1;
    UNROLL for (u32 i = 0; i < MAX_CONGRUENCES; i++) {
        if (i - slice->primes < slice->wheel) {
            u32 k = slice->first_stage + i - slice->primes;
            Window window = window_at(tables->masks, memory->forms[k], anchors[k], walk->a4, zero, lowest_bit(walk->deltas));
            walk->at_primes[i] = ~(u32)window_bits(window) & ((1u << window.p) - 1);
            walk->spokes *= popcount32(walk->rim);
            walk->rim = walk->at_primes[i];
        }
    }
    if (walk->rim == 0) walk->spokes = 0;
}

DEVICE u64 intervals_of_delta(const SliceTables *tables, const Walk *walk, int i) {
    return (tables->slice->negative[i] & walk->deltas & (0 - walk->deltas)) != 0 ? walk->signs[i].intervals[1] : walk->signs[i].intervals[0];
}

// Goes on to the next piece, and returns whether there is one.
DEVICE bool next_piece(const SliceTables *tables, LOCAL const MaskMemory *memory, LOCAL const MaskAnchor *anchors, Walk *walk) {
    walk->runs[1] = without_first_run(walk->runs[1]);
    if (walk->runs[1] != 0) return true;
    walk->runs[0] = without_first_run(walk->runs[0]);
    if (walk->runs[0] == 0) {
        NO_UNROLL for (walk->spoke += walk->strides[1]; walk->spoke >= walk->spokes; take_delta(tables, memory, anchors, walk)) {
            NO_UNROLL for (walk->deltas &= walk->deltas - 1; walk->deltas == 0; take_coset(tables, walk)) {
                walk->coset += walk->strides[0];
                if (walk->coset >= walk->cosets) return false;
            }
        }
        if (walk->has_signs) walk->runs[0] = intervals_of_delta(tables, walk, 0);
    }
    if (walk->has_signs) walk->runs[1] = intervals_of_delta(tables, walk, 1);
    return true;
}

// The origin of the present spoke, and a polygon that holds the steps from the origin of any of its planes to
// the present piece. The rim moves an origin by at most half a step along each basis vector.
DEVICE void find_piece(const SliceTables *tables, const Walk *walk, i32 *a5, float *sides) {
    GLOBAL const NativeSlice *slice = tables->slice;
    u32 number = walk->spoke;
    UNROLL for (int k = 0; k < 2; k++) a5[k] = walk->a5[k];
    UNROLL for (u32 i = 0; i < MAX_CONGRUENCES; i++) {
        if (i >= slice->primes && i + 1 < slice->primes + slice->wheel) {
            u32 residue = nth_bit(walk->at_primes[i], take_digit(&number, popcount32(walk->at_primes[i])));
            UNROLL for (int k = 0; k < 2; k++) a5[k] += tables->a5_classes[slice->wheel_classes[i - slice->primes] + residue].a5[k];
        }
    }
    if (walk->has_signs) {
        UNROLL for (int k = 0; k < SIDES; k++) sides[k] = -UNBOUNDED;
        widen_polygon(slice, sides, first_run(&walk->signs[0], walk->runs[0]), first_run(&walk->signs[1], walk->runs[1]), 1);
        UNROLL for (int k = 0; k < SIDES; k++) sides[k] = fmin(sides[k], walk->polygon[k]);
    } else {
        UNROLL for (int k = 0; k < SIDES; k++) sides[k] = walk->polygon[k];
    }
    float e[2] = {walk->e[0], walk->e[1]};
    move_by(e, slice->e_by_a5, a5);
    measure_from(slice, e, sides);
    UNROLL for (int k = 0; k < SIDES; k++) sides[k] += (slice->wheel == 0 ? 0.0f : 0.501f) * (1.0f + fabs(SLOPES[k % SLABS]));
}

// A thread's walk through one sheet. For the strips of its layout that are in hand, it takes each *coset* of a5 at
// the primes with labels, each δ that fits the coset, and each *spoke* that the wheel then leaves. A spoke is a
// residue of a5 at all ideals of the wheel but the last, which is its *rim*. The planes of a spoke are nearly
// alike, and share their strips. A large sheet is divided among several walks, by the residues of the numbers of
// its cosets and of its spokes.
//
// Proofs: "The labels of the congruence classes" and "The first stage for one δ" in docs/proofs.md.

// What the sieve of a slice reads and writes.
typedef struct {
    GLOBAL const NativeSlice *slice;
    GLOBAL const NativeFamily *families;
    GLOBAL const Cover *covers;
    GLOBAL const float *cells;
    GLOBAL const A4Class *a4_classes;
    GLOBAL const A5Class *a5_classes;
    GLOBAL const u64 *masks;
    GLOBAL u32 *counters;
    GLOBAL Survivor *survivors;
    u32 capacity;
} SliceTables;

typedef struct {
    // The place of its family in the chunk.
    u32 family;
    Layout layout;
    float e[2];
    // The a5 is that of the coset.
    i32 a4[2], a5[2];
    // For each prime with labels, the place of the sheet's class of a4. Then for each ideal of the wheel, a
    // bit for each residue of a5 that it leaves.
    u32 at_primes[MAX_CONGRUENCES];
    // The same for the rim, or 1 if there is no wheel.
    u32 rim;
    u32 coset, cosets, spoke, spokes, firsts[2], strides[2];
    // The δ that the strips in hand allow, and those that are left of the coset's. The lowest is the present one.
    u32 allowed, deltas;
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

// Prepares a walk whose family and a4 are set, from the number of its class of a4 and of its share of the sheet.
DEVICE void start_walk(const SliceTables *tables, u32 a4_class, u32 share, Walk *walk) {
    GLOBAL const NativeSlice *slice = tables->slice;
    i32 zero[2] = {0, 0};
    if (!is_near_anchor(walk->a4, zero, slice)) atomic_or_global(&tables->counters[TOO_WIDE], 1);
    find_e(slice, &tables->families[walk->family], walk->a4, walk->e);
    find_a4_classes(tables, &tables->families[walk->family], a4_class, walk->at_primes);
    walk->cosets = 1;
    UNROLL for (u32 i = 0; i < MAX_CONGRUENCES; i++) {
        if (i < slice->primes) walk->cosets *= tables->a4_classes[walk->at_primes[i]].count;
    }
    UNROLL for (int i = 0; i < 2; i++) walk->strides[i] = tables->covers[walk->family].shares[i];
    walk->firsts[0] = take_digit(&share, walk->strides[0]);
    walk->firsts[1] = share;
    // It is at the end of strips that lie before the box.
    walk->allowed = walk->spoke = walk->spokes = walk->deltas = walk->coset = 0;
    walk->layout.first_column = 0u - 32 * STRIPS;
    walk->layout.columns = 1;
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
    Block sheet = {tables->masks, memory, anchors, {walk->a4[0], walk->a4[1]}, {0, 0}, lowest_bit(walk->deltas)};
    walk->spoke = walk->firsts[1];
    walk->spokes = walk->rim = 1;
    UNROLL for (u32 i = 0; i < MAX_CONGRUENCES; i++) {
        if (i - slice->primes < slice->wheel) {
            Window window = window_at(&sheet, slice->both_stages + i - slice->primes);
            walk->at_primes[i] = ~(u32)window_bits(window) & ((1u << window.p) - 1);
            walk->spokes *= popcount32(walk->rim);
            walk->rim = walk->at_primes[i];
        }
    }
    if (walk->rim == 0) walk->spokes = 0;
}

// Goes on to the next spoke for the strips in hand, and returns whether there is one.
DEVICE bool next_spoke(const SliceTables *tables, LOCAL const MaskMemory *memory, LOCAL const MaskAnchor *anchors, Walk *walk) {
    NO_UNROLL for (walk->spoke += walk->strides[1]; walk->spoke >= walk->spokes; take_delta(tables, memory, anchors, walk)) {
        NO_UNROLL for (walk->deltas &= walk->deltas - 1; walk->deltas == 0; take_coset(tables, walk)) {
            walk->coset += walk->strides[0];
            if ((walk->allowed == 0) | (walk->coset >= walk->cosets)) return false;
        }
    }
    return true;
}

// The same for the next strips, once they have no spoke left.
DEVICE bool next_strips(bool is_real, const SliceTables *tables, Walk *walk, u32 (*patches)[4]) {
    walk->layout.first_column += 32 * STRIPS;
    if (walk->layout.first_column >= walk->layout.columns) return false;
    walk->allowed = tables->slice->deltas & lay_out(is_real, tables->slice, &tables->families[walk->family], &tables->covers[walk->family],
                                                   tables->cells, walk->a4, tables->counters, &walk->layout, patches);
    walk->coset = walk->firsts[0] - walk->strides[0];
    walk->spoke = walk->spokes = 0;
    return true;
}

// The a5 at the corner of the box, for the present spoke.
DEVICE void find_corner(const SliceTables *tables, const Walk *walk, i32 *a5) {
    GLOBAL const NativeSlice *slice = tables->slice;
    u32 number = walk->spoke;
    UNROLL for (int k = 0; k < 2; k++) a5[k] = walk->a5[k];
    UNROLL for (u32 i = 0; i < MAX_CONGRUENCES; i++) {
        if (i >= slice->primes && i + 1 < slice->primes + slice->wheel) {
            u32 residue = nth_bit(walk->at_primes[i], take_digit(&number, popcount32(walk->at_primes[i])));
            UNROLL for (int k = 0; k < 2; k++) a5[k] += tables->a5_classes[slice->wheel_classes[i - slice->primes] + residue].a5[k];
        }
    }
    float e[2] = {walk->e[0], walk->e[1]};
    move_by(e, slice->e_by_a5, a5);
    i32 steps[2];
    UNROLL for (int k = 0; k < 2; k++) {
        steps[k] = walk->layout.corner[k] - (i32)rint(slice->slabs_by_e[0][k * SLABS / 2] * e[0] + slice->slabs_by_e[1][k * SLABS / 2] * e[1]);
    }
    step_by(a5, slice->a5_basis, steps[0], steps[1]);
}

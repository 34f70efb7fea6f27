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
    // That of the slice.
    u32 wheel;
} SliceTables;

typedef struct {
    // The place of its family in the chunk.
    u32 family;
    Layout layout;
    float e[2];
    // The a5 is that of the coset.
    i32 a4[2], a5[2];
    // The sum of the lifts at the primes that have only one, and the δ that these fit.
    i32 fixed_a5[2];
    u32 fixed_deltas;
    // The other primes with labels.
    u32 digits;
    // A bit for each residue of a5 that the rim leaves, or 1 if there is no wheel.
    u32 rim;
    u32 coset, cosets, spoke, spokes, firsts[2], strides[2];
    // The δ that the strips in hand allow, and those that are left of the coset's. The lowest is the present one.
    u32 allowed, deltas;
    // The tally of the present spoke's runs that are not yet listed.
    u32 rest;
} Walk;

// What a walk indexes by variables. That keeps it out of the registers, so it stands apart.
typedef struct {
    // For each digit of a coset, the first of its classes of a5 and their number.
    u32 digits[MAX_CONGRUENCES][2];
    // For each ideal of the wheel before the rim, a bit for each residue of a5 that it leaves.
    u32 left[MAX_CONGRUENCES];
    Runs runs[4];
} WalkLists;

// A sheet has fewer cosets, and a coset fewer spokes.
#define MOST_NUMBERED (1u << 20)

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

// The same for a number under `MOST_NUMBERED`. The quotient is too far from any integer for rounding to matter.
DEVICE u32 take_small_digit(u32 *number, u32 base) {
    u32 whole = *number;
    *number = (u32)close_divide((float)whole + 0.5f, (float)base);
    return whole - *number * base;
}

// Takes the digit for a prime from the number of a family's class of a4.
DEVICE GLOBAL const A4Class *take_a4_class(const SliceTables *tables, GLOBAL const NativeFamily *family, u32 prime, u32 *number) {
    return &tables->a4_classes[family->a4_classes[prime][0] + take_digit(number, family->a4_classes[prime][1])];
}

// Prepares a walk whose family and a4 are set, from the number of its class of a4 and of its share of the sheet.
DEVICE void start_walk(const SliceTables *tables, u32 a4_class, u32 share, Walk *walk, WalkLists *lists) {
    GLOBAL const NativeSlice *slice = tables->slice;
    i32 zero[2] = {0, 0};
    if (!is_near_anchor(walk->a4, zero, slice)) atomic_or_global(&tables->counters[TOO_WIDE], 1);
    find_e(slice, &tables->families[walk->family], walk->a4, walk->e);
    walk->fixed_a5[0] = walk->fixed_a5[1] = walk->digits = 0;
    walk->fixed_deltas = slice->deltas;
    walk->cosets = 1;
    NO_UNROLL for (u32 i = 0; i < slice->primes; i++) {
        GLOBAL const A4Class *own = take_a4_class(tables, &tables->families[walk->family], i, &a4_class);
        u32 first = own->first, count = own->count;
        walk->fixed_deltas &= own->deltas;
        walk->cosets *= count;
        if (count == 1) {
            UNROLL for (int k = 0; k < 2; k++) walk->fixed_a5[k] += tables->a5_classes[first].a5[k];
        } else {
            lists->digits[walk->digits][0] = first;
            lists->digits[walk->digits++][1] = count;
        }
    }
    if (walk->cosets >= MOST_NUMBERED) {
        atomic_or_global(&tables->counters[TOO_WIDE], 1);
        walk->cosets = 0;
    }
    UNROLL for (int i = 0; i < 2; i++) walk->strides[i] = tables->covers[walk->family].shares[i];
    walk->firsts[0] = take_digit(&share, walk->strides[0]);
    walk->firsts[1] = share;
    // It is at the end of strips that lie before the box.
    walk->allowed = walk->spoke = walk->spokes = walk->deltas = walk->coset = walk->rest = 0;
    walk->layout.first_column = 0u - 32 * STRIPS;
    walk->layout.columns = 1;
}

DEVICE void take_coset(const SliceTables *tables, Walk *walk, const WalkLists *lists) {
    u32 number = walk->coset;
    walk->deltas = walk->allowed;
    UNROLL for (int k = 0; k < 2; k++) walk->a5[k] = walk->fixed_a5[k];
    NO_UNROLL for (u32 i = 0; i < walk->digits; i++) {
        GLOBAL const A5Class *lift = &tables->a5_classes[lists->digits[i][0] + take_small_digit(&number, lists->digits[i][1])];
        walk->deltas &= lift->deltas;
        UNROLL for (int k = 0; k < 2; k++) walk->a5[k] += lift->a5[k];
    }
}

// Turns the wheel for the present δ. At its ideals, the position is the residue of a5.
DEVICE void take_delta(const SliceTables *tables, LOCAL const MaskMemory *memory, LOCAL const MaskAnchor *anchors, Walk *walk, WalkLists *lists) {
    Block sheet = {tables->masks, memory, anchors, {walk->a4[0], walk->a4[1]}, {0, 0}, lowest_bit(walk->deltas)};
    walk->spoke = walk->firsts[1];
    walk->spokes = walk->rim = 1;
    NO_UNROLL for (u32 i = 0; i < tables->wheel; i++) {
        Window window = window_at(&sheet, tables->slice->both_stages + i);
        walk->spokes *= popcount32(walk->rim);
        lists->left[i] = walk->rim = ~(u32)window_bits(window) & ((1u << window.p) - 1);
    }
    if (walk->spokes >= MOST_NUMBERED) atomic_or_global(&tables->counters[TOO_WIDE], 1);
    if ((walk->rim == 0) | (walk->spokes >= MOST_NUMBERED)) walk->spokes = 0;
}

// Takes one step towards the next spoke for the strips in hand, which it has reached if `spoke` is under `spokes`.
// False if there is none. A loop here would hold up the threads that need only one step.
DEVICE bool step_to_spoke(const SliceTables *tables, LOCAL const MaskMemory *memory, LOCAL const MaskAnchor *anchors, Walk *walk, WalkLists *lists) {
    walk->spoke += walk->strides[1];
    if (walk->spoke < walk->spokes) return true;
    walk->spoke = walk->spokes = 0;
    walk->deltas &= walk->deltas - 1;
    if (walk->deltas == 0) {
        walk->coset += walk->strides[0];
        if ((walk->allowed == 0) | (walk->coset >= walk->cosets)) return false;
        take_coset(tables, walk, lists);
    }
    if (walk->deltas != 0) take_delta(tables, memory, anchors, walk, lists);
    return true;
}

// Goes on to the next strips, once those in hand have no spoke left, and returns whether there are any.
DEVICE bool next_strips(bool is_real, const SliceTables *tables, Walk *walk, WalkLists *lists) {
    walk->layout.first_column += 32 * STRIPS;
    if (walk->layout.first_column >= walk->layout.columns) return false;
    walk->allowed = walk->fixed_deltas & lay_out(is_real, tables->slice, &tables->families[walk->family], &tables->covers[walk->family],
                                                tables->cells, walk->a4, tables->counters, &walk->layout, lists->runs);
    walk->coset = walk->firsts[0] - walk->strides[0];
    return true;
}

// The a5 at the corner of the strips in hand, for the present spoke.
DEVICE void find_corner(const SliceTables *tables, const Walk *walk, const WalkLists *lists, i32 *a5) {
    GLOBAL const NativeSlice *slice = tables->slice;
    u32 number = walk->spoke;
    UNROLL for (int k = 0; k < 2; k++) a5[k] = walk->a5[k];
    NO_UNROLL for (u32 i = 0; i + 1 < tables->wheel; i++) {
        u32 residue = nth_bit(lists->left[i], take_small_digit(&number, popcount32(lists->left[i])));
        UNROLL for (int k = 0; k < 2; k++) a5[k] += tables->a5_classes[slice->wheel_classes[i] + residue].a5[k];
    }
    float e[2] = {walk->e[0], walk->e[1]};
    move_by(e, slice->e_by_a5, a5);
    i32 steps[2];
    UNROLL for (int k = 0; k < 2; k++) {
        steps[k] = walk->layout.corner[k] - (i32)rint(slice->slabs_by_e[0][k * SLABS / 2] * e[0] + slice->slabs_by_e[1][k * SLABS / 2] * e[1]);
    }
    step_by(a5, slice->a5_basis, steps[0] + (i32)walk->layout.first_column, steps[1]);
}

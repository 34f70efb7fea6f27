// The first two stages of the sieve, and the wheel. The *mask* of an ideal on a sheet has 64 or 128 bits, one for each
// position along a row, with the period p. A bit is set where Δ is not zero and lacks a given character.
// A *block* is 32 columns of `BLOCK_ROWS` rows of a plane, and each of its rows is a stretch of the mask.
//
// Proof: "The first stage for one δ" in docs/proofs.md.

#define BLOCK_ROWS 16

DEVICE u32 mask_words(u32 p) { return p < WIDE_NORM ? 1 : 2; }

// The masks of all b, c and d modulo p, for a δ that is a square and for one that is not.
KERNEL void make_masks(MaskTable table, GLOBAL u64 *masks) {
    u32 p = table.p.value, words = mask_words(p);
    u64 low = (u64)table.non_residues[1] << 32 | table.non_residues[0], high = table.non_residues[2];
    for (u32 i = (u32)global_id(); i < p * p * p; i += (u32)global_size()) {
        i32 quartic[4];
        find_quartic(table.p, (i32)(i / p / p), (i32)(i / p % p), (i32)(i % p), quartic);
        for (u32 word = 0, e = 0; word < words; word++) {
            u64 non_residues = 0, units = 0;
            for (u32 position = 0; position < (words == 1 ? p : 64); position++, e = min(e + table.unit, e + table.unit - p)) {
                u32 value = quartic_at(table.p, quartic, (i32)e);
                non_residues |= ((value < 64 ? low : high) >> (value & 63) & 1) << position;
                units |= (u64)min(value, 1u) << position;
            }
            for (u32 length = p; length < 64; length *= 2) {
                non_residues |= non_residues << length;
                units |= units << length;
            }
            masks[table.place + 2 * i * words + word] = non_residues;
            masks[table.place + (2 * i + 1) * words + word] = units ^ non_residues;
        }
    }
}

// What a group keeps of a `MaskedIdeal`.
typedef struct __attribute__((aligned(16))) {
    u32 d_by_a4[2], position_by_a4[2], position_by_a5[2], p, characters;
} MaskForms;

// For each row of a block, what it adds to the position. If that is from 33 to 63, the row's bits end beyond the
// first 64, and `factors` has the power of 2 that moves the next bits into their places.
typedef struct __attribute__((aligned(16))) {
    u32 shifts[BLOCK_ROWS], factors[BLOCK_ROWS];
} MaskRows;

// A family at one ideal: the place of its masks, and in 16 bits each the fractions of its anchor's d and
// position, with half a residue added.
typedef struct __attribute__((aligned(8))) {
    u32 place, fractions;
} MaskAnchor;

typedef struct {
    MaskForms forms[MAX_MASKED];
    MaskRows rows[MAX_FIRST_STAGE];
} MaskMemory;

// All threads of a group call this together.
DEVICE void load_masked_ideals(GLOBAL const NativeSlice *slice, LOCAL MaskMemory *memory) {
    for (u32 i = thread_id(); i < slice->both_stages + slice->wheel; i += group_size()) {
        GLOBAL const MaskedIdeal *ideal = &slice->masked[i];
        UNROLL for (int k = 0; k < 2; k++) {
            memory->forms[i].d_by_a4[k] = ideal->d_by_a4[k];
            memory->forms[i].position_by_a4[k] = ideal->position_by_a4[k];
            memory->forms[i].position_by_a5[k] = ideal->position_by_a5[k];
        }
        memory->forms[i].p = ideal->prime.p.value;
        memory->forms[i].characters = ideal->prime.characters;
    }
    for (u32 k = thread_id(); k < slice->first_stage * BLOCK_ROWS; k += group_size()) {
        u32 i = k / BLOCK_ROWS, row = k % BLOCK_ROWS, shift = exact_residue(slice->masked[i].prime.p, (i32)(row * slice->masked[i].step));
        memory->rows[i].shifts[row] = shift;
        memory->rows[i].factors[row] = shift > 32 && shift < 64 ? 1u << (64 - shift) : 0;
    }
}

DEVICE MaskAnchor mask_anchor(GLOBAL const MaskedIdeal *ideal, GLOBAL const NativeFamily *family) {
    Divisor p = ideal->prime.p;
    u32 r[4], one = (u32)p.reciprocal;
    UNROLL for (int k = 0; k < 4; k++) {
        r[k] = exact_residue(p, residue_of_element(&ideal->prime, family->centred[k][0], family->centred[k][1]) * (i32)ideal->scales[k]);
    }
    MaskAnchor anchor = {ideal->place + 2 * mask_words(p.value) * (r[0] * p.value + r[1]) * p.value,
                         ((r[2] * one + one / 2) & 0xffff0000u) | (r[3] * one + one / 2) >> 16};
    return anchor;
}

// The fractions give true residues if the sizes of the coordinates of a4 and a5 add up to less than 2²⁵. Returns
// whether they do in the whole block with this corner.
DEVICE bool is_near_anchor(const i32 *a4, const i32 *a5, GLOBAL const NativeSlice *slice) {
    u32 sum = slice->block_reach;
    UNROLL for (int i = 0; i < 2; i++) sum += (u32)max(a4[i], -a4[i]) + (u32)max(a5[i], -a5[i]);
    return sum < 1u << 25;
}

// A mask, and the position of a quintic in it.
typedef struct {
    u64 mask;
    u32 position, p;
} Window;

// A quintic with a δ, which may be the corner of a block, and where its masks are.
typedef struct {
    GLOBAL const u64 *masks;
    LOCAL const MaskMemory *memory;
    LOCAL const MaskAnchor *anchors;
    i32 a4[2], a5[2];
    u32 delta;
} Block;

// Returns the number of its mask at ideal i among those of its family, and finds its position.
DEVICE u32 find_mask(const Block *block, u32 i, u32 *position) {
    MaskForms forms = block->memory->forms[i];
    u32 d = block->anchors[i].fractions, x = d << 16;
    UNROLL for (int k = 0; k < 2; k++) {
        d += (u32)block->a4[k] * forms.d_by_a4[k];
        x += (u32)block->a4[k] * forms.position_by_a4[k] + (u32)block->a5[k] * forms.position_by_a5[k];
    }
    *position = mul_hi32(x, forms.p);
    return 2 * mul_hi32(d, forms.p) + (forms.characters >> block->delta & 1);
}

DEVICE Window window_at(const Block *block, u32 i) {
    Window window = {0, 0, block->memory->forms[i].p};
    window.mask = block->masks[block->anchors[i].place + find_mask(block, i, &window.position)];
    return window;
}

// The 64 bits from that position on.
DEVICE u64 window_bits(Window window) { return window.mask >> window.position | window.mask << (window.p - window.position); }

// Sets the bits of `struck` that ideals i and i + 1 rule out, and fetches the next pair before `end` in the
// place of their windows. `are_small` is a constant, true only if both norms are under 32. Ideals go in pairs,
// since one instruction takes the OR of three words.
DEVICE void strike_block(const Block *block, u32 i, u32 end, bool are_small, Window *windows, u32 *struck) {
    u64 bits[2] = {window_bits(windows[0]), window_bits(windows[1])};
    u32 next[2] = {(u32)(bits[0] >> (64 - windows[0].p)), (u32)(bits[1] >> (64 - windows[1].p))};
    if (i + 2 < end) {
        UNROLL for (u32 k = 0; k < 2; k++) windows[k] = window_at(block, i + 2 + k);
    }
    LOCAL const MaskRows *rows = &block->memory->rows[i];
    struck[0] |= (u32)bits[0] | (u32)bits[1];
    UNROLL for (int row = 1; row < BLOCK_ROWS; row++) {
        u32 words[2];
        UNROLL for (int k = 0; k < 2; k++) words[k] = (u32)(bits[k] >> rows[k].shifts[row]) + (are_small ? 0 : next[k] * rows[k].factors[row]);
        struck[row] |= words[0] | words[1];
    }
}

typedef struct __attribute__((aligned(16))) {
    u64 low, high;
} WideMask;

// The same for one wide mask, whose p is at most 96.
DEVICE void strike_by_wide_mask(WideMask mask, u32 position, u32 p, LOCAL const MaskRows *rows, u32 *struck) {
    // The 64 bits from the position on, and the next 64.
    u32 later = min(position + 64, min(position + 64 - p, position + 64 - 2 * p)), starts[2] = {position, later};
    u64 bits[2];
    UNROLL for (int k = 0; k < 2; k++) {
        u32 start = starts[k], rest = p - start;
        bits[k] = start < 64 ? mask.low >> (start & 63) | mask.high << 1 << (~start & 63) : mask.high >> (start & 63) | mask.low << (rest & 63);
    }
    struck[0] |= (u32)bits[0];
    UNROLL for (int row = 1; row < BLOCK_ROWS; row++) {
        u32 shift = rows->shifts[row];
        struck[row] |= (u32)((shift < 64 ? bits[0] : bits[1]) >> (shift & 63)) + (u32)bits[1] * rows->factors[row];
    }
}

// The first stage for a block.
DEVICE void sieve_block(const Block *block, GLOBAL const NativeSlice *slice, u32 *struck) {
    u32 small = slice->small_ideals, count = slice->narrow_ideals;
    Window windows[2] = {{0, 0, 1}, {0, 0, 1}};
    if (count > 0) {
        UNROLL for (u32 k = 0; k < 2; k++) windows[k] = window_at(block, k);
    }
    NO_UNROLL for (u32 i = 0; i < small; i += 2) strike_block(block, i, count, true, windows, struck);
    NO_UNROLL for (u32 i = small; i < count; i += 2) strike_block(block, i, count, false, windows, struck);
    NO_UNROLL for (u32 i = count; i < slice->first_stage; i += 2) {
        WideMask wide[2];
        u32 positions[2];
        UNROLL for (u32 k = 0; k < 2; k++) {
            wide[k] = ((GLOBAL const WideMask *)block->masks)[block->anchors[i + k].place / 2 + find_mask(block, i + k, &positions[k])];
        }
        UNROLL for (u32 k = 0; k < 2; k++) strike_by_wide_mask(wide[k], positions[k], block->memory->forms[i + k].p, &block->memory->rows[i + k], struck);
    }
}

// The second stage, for the corner alone. Its masks are fetched four at a time.
DEVICE bool passes_masks(const Block *point, GLOBAL const NativeSlice *slice) {
    u32 struck = 0;
    NO_UNROLL for (u32 i = slice->first_stage; (i < slice->both_stages) & ((struck & 1) == 0); i += 4) {
        UNROLL for (u32 k = 0; k < 4; k++) {
            u32 position, number = find_mask(point, i + k, &position);
            u32 place = point->anchors[i + k].place + number * mask_words(point->memory->forms[i + k].p) + position / 64;
            struck |= (u32)(point->masks[place] >> position % 64);
        }
    }
    return (struck & 1) == 0;
}

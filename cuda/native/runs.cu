// The *runs* of a layout. That of a strip reaches from its first patch to its last, since leaving out the gaps would
// save only about a block in 50. It is a number, with the first patch, the last one·2⁵ and the strip·2¹⁰.
//
// Proof: "The first stage for one δ" in docs/proofs.md.

// So many strips are laid out at a time.
#define STRIPS 8

// A *tally* counts the entries of a list in so many low bits, and their *items* above them.
#define ENTRY_BITS 12

// For one pair of signs. The items of a run are its blocks.
typedef struct {
    u32 tally;
    u16 runs[STRIPS];
} Runs;

DEVICE u32 entries_of(u32 tally) { return tally & ((1u << ENTRY_BITS) - 1); }

DEVICE u32 highest_bit(u32 bits) { return 31 - clz32(bits); }

DEVICE u32 lowest_bit(u32 bits) { return highest_bit(bits & (0 - bits)); }

DEVICE u32 blocks_of_run(u32 run, u32 height) { return (((run >> 5 & 31) + 1 - (run & 31)) * height + BLOCK_ROWS - 1) / BLOCK_ROWS; }

// Adds the run of a strip that has a bit for these patches, if it has any.
DEVICE void add_run(u32 strip, u32 patches, u32 height, u16 *runs, u32 *tally) {
    if (patches == 0) return;
    u32 run = strip << 10 | highest_bit(patches) << 5 | lowest_bit(patches);
    runs[entries_of(*tally)] = (u16)run;
    *tally += blocks_of_run(run, height) << ENTRY_BITS | 1;
}

// The chunks of a pass. The first are the *bundles*, each of which has the small families among so many
// that follow each other. A further chunk has one residue class of the tasks or planes of a large family.
// A launch takes the chunks of one residue class, and the host then launches each of the other classes.
//
// Proof: "From a cover to lattice points" in docs/proofs.md.

#define NO_CHUNK 0xffffffffu

DEVICE u32 bundle_count(NativePass pass) { return (pass.family_count + pass.bundle - 1) / pass.bundle; }

DEVICE u32 chunk_count(NativePass pass, GLOBAL const u32 *cover_counters) {
    return bundle_count(pass) + min(cover_counters[FURTHER_CHUNKS], pass.further_chunks);
}

// The families of a chunk, and its residue.
typedef struct {
    u32 first, end, index;
    bool is_bundle;
} ChunkWork;

DEVICE ChunkWork work_of_chunk(NativePass pass, GLOBAL const Chunk *chunks, u32 number) {
    ChunkWork work = {number * pass.bundle, min((number + 1) * pass.bundle, pass.family_count), 0, number < bundle_count(pass)};
    if (!work.is_bundle) {
        work.first = chunks[number - bundle_count(pass)].family;
        work.end = work.first + 1;
        work.index = chunks[number - bundle_count(pass)].index;
    }
    return work;
}

// How many numbers under `count` a chunk takes in a family. The count is under 2³¹.
DEVICE u32 numbers_in_chunk(ChunkWork work, GLOBAL const Cover *cover, u32 count) {
    if (work.is_bundle) return cover->chunks == 0 ? count : 0;
    return (count + cover->chunks - 1 - work.index) / cover->chunks;
}

DEVICE u32 number_in_chunk(ChunkWork work, GLOBAL const Cover *cover, u32 k) { return work.index + k * max(cover->chunks, 1u); }

// In chunks of full size. It is under 2³¹, since 2¹⁵ families count for under 2¹⁶ chunks each.
DEVICE u32 sieve_cost(GLOBAL const u32 *cover_counters) { return cover_counters[WHOLE_CHUNKS] + (cover_counters[CHUNK_FRACTIONS] >> 16); }

// Covers that lacked rounds, or families that lacked chunks, would be slow to sieve. The host repeats
// such a pass for each half of the families.
DEVICE bool is_short_of_room(NativePass pass, GLOBAL const u32 *cover_counters) {
    return pass.family_count > 1 &&
           (cover_counters[FURTHER_CHUNKS] > pass.further_chunks || cover_counters[FORGONE_SAVING] > sieve_cost(cover_counters) / 4);
}

// Only the covers tell what a pass costs, so its first launch chooses the number of classes.
DEVICE u32 chunk_modulus(NativePass pass, GLOBAL const u32 *cover_counters) {
    if (pass.chunk_class[1] != 0) return pass.chunk_class[1];
    u32 launches = (sieve_cost(cover_counters) + pass.launch_cost / 2) / pass.launch_cost;
    return max(min(launches, chunk_count(pass, cover_counters)), 1u);
}

DEVICE void report_launch(NativePass pass, GLOBAL const u32 *cover_counters, GLOBAL u32 *counters) {
    counters[SHORT_OF_ROOM] = is_short_of_room(pass, cover_counters);
    counters[CHUNK_MODULUS] = chunk_modulus(pass, cover_counters);
    counters[SIEVE_COST] = sieve_cost(cover_counters);
}

// The number of a chunk that no group has taken yet, or NO_CHUNK. Once the survivors have filled their
// buffer, the launch ends, and the host repeats it in two halves.
DEVICE u32 take_chunk(NativePass pass, GLOBAL const u32 *cover_counters, GLOBAL u32 *counters) {
    if (is_short_of_room(pass, cover_counters)) return NO_CHUNK;
    if (atomic_add_global(&counters[NATIVE_SURVIVORS], 0) > pass.survivors) return NO_CHUNK;
    u64 taken = atomic_add_global(&counters[CHUNKS_TAKEN], 1);
    u64 number = taken * chunk_modulus(pass, cover_counters) + pass.chunk_class[0];
    return number < chunk_count(pass, cover_counters) ? (u32)number : NO_CHUNK;
}

// The list of the quintics that pass the sieve or the index test, and their decics.

// Where the survivors of a family go.
typedef struct {
    GLOBAL const NativeSlice *slice;
    GLOBAL const NativeFamily *family;
    GLOBAL u32 *counters;
    GLOBAL Survivor *survivors;
    u32 capacity;
} Keeper;

// The quintic whose a4 and a5 exceed the anchor's by these.
DEVICE Survivor survivor_at(const Keeper *keeper, const i32 *a4, const i32 *a5) {
    Survivor survivor;
    survivor.span = keeper->slice->span;
    UNROLL for (int i = 0; i < 2; i++) {
        survivor.coefficients[0][i] = keeper->slice->a1[i];
        UNROLL for (int k = 0; k < 4; k++) {
            survivor.coefficients[k + 1][i] = keeper->family->anchor[k][i] + (k == 2 ? a4[i] : k == 3 ? a5[i] : 0);
        }
    }
    return survivor;
}

DEVICE void keep_survivor(const Keeper *keeper, Survivor survivor) {
    u32 place = atomic_add_global(&keeper->counters[NATIVE_SURVIVORS], 1);
    if (place < keeper->capacity) keeper->survivors[place] = survivor;
}

KERNEL void write_native_decics(NativePass pass, GLOBAL const u32 *counters, GLOBAL const Survivor *survivors, GLOBAL i64 *decics) {
    Field field = {pass.field[0], pass.field[1]};
    for (u32 i = (u32)global_id(); i < min(counters[NATIVE_SURVIVORS], pass.survivors); i += (u32)global_size()) {
        Element a[5];
        UNROLL for (int k = 0; k < 5; k++) a[k] = element(survivors[i].coefficients[k][0], survivors[i].coefficients[k][1]);
        UNROLL for (int k = 0; k < DECIC_WORDS; k++) decics[i * DECIC_WORDS + k] = decic_coefficient(field, a, k);
    }
}

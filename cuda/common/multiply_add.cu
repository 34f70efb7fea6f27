// The card's integer multiply-add rate: the ceiling with which the other kernels are compared.

#define MULTIPLY_ADD_CHAINS 8

// Element i receives the sum of eight independent chains x -> x * factor + i modulo 2^32, which
// start at 0 ... 7 and take `steps` steps each.
KERNEL void multiply_add(GLOBAL u32 *sums, u64 count, u32 factor, u32 steps) {
    for (u64 i = global_id(); i < count; i += global_size()) {
        u32 x[MULTIPLY_ADD_CHAINS];
        UNROLL for (u32 k = 0; k < MULTIPLY_ADD_CHAINS; k++) x[k] = k;
        for (u32 step = 0; step < steps; step++) {
            UNROLL for (u32 k = 0; k < MULTIPLY_ADD_CHAINS; k++) x[k] = x[k] * factor + (u32)i;
        }
        u32 sum = 0;
        UNROLL for (u32 k = 0; k < MULTIPLY_ADD_CHAINS; k++) sum += x[k];
        sums[i] = sum;
    }
}

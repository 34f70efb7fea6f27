// The kernels' vocabulary in plain C++, for the stand-in driver of the tests. cuda.h explains each
// name. A group has one thread, so barriers do nothing and local memory is on the stack.

#include <algorithm>
#include <cmath>
#include <cstdint>

using std::ceil, std::fabs, std::floor, std::fma, std::fmax, std::fmin, std::rint, std::sqrt;
using std::max, std::min;

typedef int8_t i8;
typedef uint8_t u8;
typedef int16_t i16;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
typedef int64_t i64;
typedef uint64_t u64;

#define KERNEL static
#define DEVICE static inline
#define FEW_REGISTERS
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define SHARED
#define CONSTANT static const
#define LITERAL static const
#define UNROLL _Pragma("GCC unroll 16")
#define NO_UNROLL
#define NO_UNROLL_DO

// The group that this host thread is running.
static thread_local struct {
    u32 id, count;
} running_group;

DEVICE u32 thread_id() { return 0; }
DEVICE u32 group_size() { return 1; }
DEVICE u32 group_id() { return running_group.id; }
DEVICE u32 group_count() { return running_group.count; }
DEVICE u64 global_id() { return running_group.id; }
DEVICE u64 global_size() { return running_group.count; }

#define sync_group() ((void)0)

DEVICE u32 atomic_add_global(u32 *word, u32 x) { return __sync_fetch_and_add(word, x); }
DEVICE u32 atomic_add_local(u32 *word, u32 x) { return (*word += x) - x; }
DEVICE u32 atomic_max_global(u32 *word, u32 x) {
    u32 old = *word;
    while (old < x && !__sync_bool_compare_and_swap(word, old, x)) old = *word;
    return old;
}
DEVICE u32 atomic_or_global(u32 *word, u32 x) { return __sync_fetch_and_or(word, x); }
DEVICE u32 atomic_or_local(u32 *word, u32 x) {
    u32 old = *word;
    *word |= x;
    return old;
}

DEVICE u64 magnitude64(i64 x) { return x < 0 ? 0 - (u64)x : (u64)x; }
DEVICE i64 absolute(i64 x) { return x < 0 ? -x : x; }

DEVICE u32 mul_hi32(u32 a, u32 b) { return (u64)a * b >> 32; }
DEVICE u64 mul_hi64(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }
DEVICE u32 funnel_right(u32 low, u32 high, u32 bits) { return ((u64)high << 32 | low) >> (bits & 31); }
DEVICE u32 popcount32(u32 x) { return __builtin_popcount(x); }
DEVICE u32 popcount64(u64 x) { return __builtin_popcountll(x); }
DEVICE u32 clz32(u32 x) { return x ? __builtin_clz(x) : 32; }
DEVICE u32 clz64(u64 x) { return x ? __builtin_clzll(x) : 64; }

DEVICE float rough_divide(float a, float b) { return a / b; }
DEVICE float rough_sqrt(float x) { return sqrt(x); }
DEVICE float close_divide(float a, float b) { return a / b; }
DEVICE float close_sqrt(float x) { return sqrt(x); }

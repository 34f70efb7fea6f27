// The kernels' vocabulary in plain C++, for the stand-in driver of the tests. cuda.h explains each
// name. The stand-in first includes its group.h, which runs the threads of a group.

#include <algorithm>
#include <cmath>
#include <cstdint>

using std::ceil, std::fabs, std::floor, std::fma, std::rint, std::sqrt;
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
#define SOME_REGISTERS
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define SHARED GROUP_STORAGE
#define CONSTANT static const
#define LITERAL static const
#define UNROLL _Pragma("GCC unroll 16")
#define NO_UNROLL
#define NO_UNROLL_DO

// The library's own would be calls. Like them, these prefer a number to a NaN.
DEVICE float greater_float(float a, float b) { return a > b || b != b ? a : b; }
DEVICE float lesser_float(float a, float b) { return a < b || b != b ? a : b; }
#define fmax greater_float
#define fmin lesser_float

DEVICE u32 thread_id() { return GROUP_THREADS == 1 ? 0 : running.thread; }
DEVICE u32 group_size() { return GROUP_THREADS; }
DEVICE u32 group_id() { return running.group; }
DEVICE u32 group_count() { return running.groups; }
DEVICE u64 global_id() { return (u64)running.group * GROUP_THREADS + thread_id(); }
DEVICE u64 global_size() { return (u64)running.groups * GROUP_THREADS; }

#define sync_group() wait_for_group(__func__, __LINE__)

// As on a card, these order no other access to memory.
DEVICE u32 atomic_add_global(u32 *word, u32 x) { return __atomic_fetch_add(word, x, __ATOMIC_RELAXED); }
DEVICE u32 atomic_add_local(u32 *word, u32 x) { return atomic_add_global(word, x); }
DEVICE u32 atomic_max_global(u32 *word, u32 x) {
    u32 old = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(word, &old, max(old, x), true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) continue;
    return old;
}
DEVICE u32 atomic_or_global(u32 *word, u32 x) { return __atomic_fetch_or(word, x, __ATOMIC_RELAXED); }

DEVICE u64 magnitude64(i64 x) { return x < 0 ? 0 - (u64)x : (u64)x; }
DEVICE i64 absolute(i64 x) { return x < 0 ? -x : x; }

DEVICE u32 mul_hi32(u32 a, u32 b) { return (u64)a * b >> 32; }
DEVICE u64 mul_hi64(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }
DEVICE u32 popcount32(u32 x) { return __builtin_popcount(x); }
DEVICE u32 clz32(u32 x) { return x ? __builtin_clz(x) : 32; }
DEVICE u32 clz64(u64 x) { return x ? __builtin_clzll(x) : 64; }

DEVICE u32 ones_from(float x) { return (u32)((u64)~0u << (u32)fmin(fmax(x, 0.0f), 32.0f)); }

DEVICE u32 float_bits(float x) { return __builtin_bit_cast(u32, x); }
DEVICE float bits_float(u32 x) { return __builtin_bit_cast(float, x); }

DEVICE float rough_divide(float a, float b) { return a / b; }
DEVICE float rough_sqrt(float x) { return sqrt(x); }
DEVICE float close_divide(float a, float b) { return a / b; }
DEVICE float close_sqrt(float x) { return sqrt(x); }

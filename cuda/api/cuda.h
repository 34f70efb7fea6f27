// The kernels' vocabulary in CUDA C++. opencl.h defines the same names.
//
// Both languages also have min, max and, on floats, sqrt, floor, ceil, rint, fabs, fmin, fmax and
// fma. Give min and max two arguments of one type.

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;

// An entry point, and any other function.
#define KERNEL extern "C" __global__
#define DEVICE static __device__ __forceinline__
// Before the name of an entry point that needs many threads at once more than it needs registers.
#define FEW_REGISTERS __launch_bounds__(MAX_GROUP_SIZE, 3)
// The same for one that needs more of them.
#define SOME_REGISTERS __launch_bounds__(MAX_GROUP_SIZE, 2)
// What a pointer points into: a buffer, or the memory of the group. Unmarked, the thread's own.
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
// Declares a variable of the group. Only at the top level of an entry point.
#define SHARED __shared__
// Declares a table at file level, and one that is indexed only by constants.
#define CONSTANT static __constant__ const
#define LITERAL static __device__ const
// Before a loop. A `do` loop takes only the last.
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define NO_UNROLL_DO NO_UNROLL

DEVICE u32 thread_id() { return threadIdx.x; }
DEVICE u32 group_size() { return blockDim.x; }
DEVICE u32 group_id() { return blockIdx.x; }
DEVICE u32 group_count() { return gridDim.x; }
DEVICE u64 global_id() { return (u64)blockIdx.x * blockDim.x + threadIdx.x; }
DEVICE u64 global_size() { return (u64)gridDim.x * blockDim.x; }

// Every thread of the group must reach the same call. Orders local memory only.
#define sync_group() __syncthreads()

// Each returns the old value.
DEVICE u32 atomic_add_global(u32 *word, u32 x) { return atomicAdd(word, x); }
DEVICE u32 atomic_add_local(u32 *word, u32 x) { return atomicAdd(word, x); }
DEVICE u32 atomic_max_global(u32 *word, u32 x) { return atomicMax(word, x); }
DEVICE u32 atomic_or_global(u32 *word, u32 x) { return atomicOr(word, x); }

// |x|. The second needs x > −2⁶³.
DEVICE u64 magnitude64(i64 x) { return x < 0 ? 0 - (u64)x : (u64)x; }
DEVICE i64 absolute(i64 x) { return x < 0 ? -x : x; }

DEVICE u32 mul_hi32(u32 a, u32 b) { return __umulhi(a, b); }
DEVICE u64 mul_hi64(u64 a, u64 b) { return __umul64hi(a, b); }
DEVICE u32 popcount32(u32 x) { return __popc(x); }
// Leading zeros: the whole width for 0.
DEVICE u32 clz32(u32 x) { return __clz(x); }
DEVICE u32 clz64(u64 x) { return __clzll(x); }

// The bits from the whole part of x on: all of them below 1, and none from 32 on.
DEVICE u32 ones_from(float x) { return __funnelshift_lc(0, ~0u, __float2uint_rz(x)); }

// The same 32 bits as the other type.
DEVICE u32 float_bits(float x) { return __float_as_uint(x); }
DEVICE float bits_float(u32 x) { return __uint_as_float(x); }

// For guesses only: accuracy differs from card to card.
DEVICE float rough_divide(float a, float b) { return __fdividef(a, b); }
DEVICE float rough_sqrt(float x) {
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
}

// Within 3 units of the last place, for operands and results between 10⁻³⁰ and 10³⁵ in size.
DEVICE float close_divide(float a, float b) { return __fdividef(a, b); }
DEVICE float close_sqrt(float x) { return rough_sqrt(x); }

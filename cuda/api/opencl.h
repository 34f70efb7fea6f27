// The kernels' vocabulary in OpenCL C 1.2. cuda.h explains each name.

typedef char i8;
typedef uchar u8;
typedef short i16;
typedef ushort u16;
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;

#define KERNEL __kernel
#define DEVICE static inline __attribute__((always_inline))
#define FEW_REGISTERS
#define SOME_REGISTERS
#define GLOBAL __global
#define LOCAL __local
#define RESTRICT restrict
#define SHARED __local
#define CONSTANT __constant
#define LITERAL __constant
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
// Rusticl (Mesa 22.3, 25.0 and 26.1) cannot compile that pragma before a `do`.
#define NO_UNROLL_DO

DEVICE u32 thread_id(void) { return get_local_id(0); }
DEVICE u32 group_size(void) { return get_local_size(0); }
DEVICE u32 group_id(void) { return get_group_id(0); }
DEVICE u32 group_count(void) { return get_num_groups(0); }
DEVICE u64 global_id(void) { return get_global_id(0); }
DEVICE u64 global_size(void) { return get_global_size(0); }

#define sync_group() barrier(CLK_LOCAL_MEM_FENCE)

DEVICE u32 atomic_add_global(GLOBAL u32 *word, u32 x) { return atomic_add(word, x); }
DEVICE u32 atomic_add_local(LOCAL u32 *word, u32 x) { return atomic_add(word, x); }
DEVICE u32 atomic_max_global(GLOBAL u32 *word, u32 x) { return atomic_max(word, x); }
DEVICE u32 atomic_or_global(GLOBAL u32 *word, u32 x) { return atomic_or(word, x); }

// Oclgrind cannot run what its compiler makes of x < 0 ? -x : x.
DEVICE u64 magnitude64(i64 x) { return abs(x); }
DEVICE i64 absolute(i64 x) { return (i64)abs(x); }

DEVICE u32 mul_hi32(u32 a, u32 b) { return mul_hi(a, b); }
DEVICE u64 mul_hi64(u64 a, u64 b) { return mul_hi(a, b); }
DEVICE u32 popcount32(u32 x) { return popcount(x); }
DEVICE u32 clz32(u32 x) { return clz(x); }
DEVICE u32 clz64(u64 x) { return clz(x); }

DEVICE u32 ones_from(float x) { return (u32)((u64)~0u << (u32)fmin(fmax(x, 0.0f), 32.0f)); }

DEVICE u32 float_bits(float x) { return as_uint(x); }
DEVICE float bits_float(u32 x) { return as_float(x); }

DEVICE float rough_divide(float a, float b) { return native_divide(a, b); }
DEVICE float rough_sqrt(float x) { return native_sqrt(x); }
DEVICE float close_divide(float a, float b) { return a / b; }
DEVICE float close_sqrt(float x) { return sqrt(x); }

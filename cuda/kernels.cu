// The list of kernel files: every API compiles exactly these, in this order, after its own header
// from api/. Only this file may include others.
//
// Kernels are written in what CUDA C++ and OpenCL C 1.2 have in common, without doubles, 64-bit
// atomics or any notion of a warp. They loop over their work with the strides global_size() and
// group_size(), so that every launch shape is valid, down to one group of one thread. An entry
// point begins its line with `KERNEL void name(`, which is how the build finds it.

// No launch has larger groups, so local arrays can be sized by it.
#define MAX_GROUP_SIZE 256

#include "multiply_add.cu"
#include "residues.cu"
#include "natural.cu"
#include "discriminant.cu"
#include "quadratic.cu"
#include "region.cu"
#include "symbols.cu"
#include "pass.cu"
#include "tuples.cu"
#include "rows.cu"
#include "points.cu"

// The list of kernel files: every API compiles exactly these, in this order, after its own header
// from api/. Only this file may include others.
//
// Kernels are written in what CUDA C++ and OpenCL C 1.2 have in common, without doubles, 64-bit
// atomics or any notion of a warp. They loop over their work with the strides global_size() and
// group_size(), so that every launch shape is valid, down to one group of one thread. An entry
// point begins its line with `KERNEL void name(`, which is how the build finds it.

// Written by build.rs from the records.rs of each folder.
#include "records.h"

// The arithmetic that both searches use.
#include "common/multiply_add.cu"
#include "common/residues.cu"
#include "common/natural.cu"
#include "common/discriminant.cu"
#include "common/quadratic.cu"
#include "common/interval.cu"

// The search of GetDecics' units. It uses nothing of the native search.
#include "getdecics/region.cu"
#include "getdecics/symbols.cu"
#include "getdecics/pass.cu"
#include "getdecics/tuples.cu"
#include "getdecics/rows.cu"
#include "getdecics/points.cu"

// The native search. It uses nothing of the search above.
#include "native/tiles.cu"
#include "native/ellipsoid.cu"
#include "native/cells.cu"
#include "native/signs.cu"
#include "native/refine.cu"
#include "native/rounds.cu"
#include "native/chunks.cu"
#include "native/sheets.cu"
#include "native/survivors.cu"
#include "native/ideals.cu"
#include "native/masks.cu"
#include "native/runs.cu"
#include "native/layouts.cu"
#include "native/walks.cu"
#include "native/sieve.cu"
#include "native/planes.cu"
#include "native/resultant.cu"
#include "native/index.cu"

// An array of negative length does not compile.
#define CHECK_SIZE(record, bytes) typedef char record##_has_the_size_that_the_host_expects[sizeof(record) == bytes ? 1 : -1]
CHECK_SIZE(Family, FAMILY_BYTES);
CHECK_SIZE(Pass, PASS_BYTES);
CHECK_SIZE(Tuple, TUPLE_BYTES);
CHECK_SIZE(PrimeSet, PRIME_SET_BYTES);
CHECK_SIZE(Discriminant, DISCRIMINANT_BYTES);

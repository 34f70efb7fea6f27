// The project's kernels, compiled for the host.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

// The size of every group.
#ifndef GROUP_THREADS
#define GROUP_THREADS 1
#endif

// A kernel with copies of its arguments.
struct Launch {
    // Runs that many groups.
    std::function<void(uint32_t groups)> run;
    // The buffers that it may write.
    std::vector<void *> outputs;
};

struct Kernel {
    const char *name;
    Launch (*bind)(void **arguments);
};

// Null if there is none of that name.
const Kernel *find_kernel(const char *name);

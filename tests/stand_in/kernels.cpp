// Compile with -DKERNELS='ENTRY(first) ENTRY(second) ...'.

#include "kernels.h"

#include <cstring>
#include <tuple>

#include "group.h"
// After the names that it uses.
#include "../../cuda/api/host.h"

namespace source {
#include "../../cuda/kernels.cu"
}

template <typename T> static T take(void **&arguments, std::vector<void *> &outputs) {
    std::remove_const_t<T> value;
    memcpy(&value, *arguments++, sizeof value);
    if constexpr (std::is_pointer_v<T> && !std::is_const_v<std::remove_pointer_t<T>>) {
        outputs.push_back(value);
    }
    return value;
}

template <typename... Parameters>
static Launch bind_arguments(void (*kernel)(Parameters...), void **arguments) {
    Launch launch;
    std::tuple<Parameters...> values{take<Parameters>(arguments, launch.outputs)...};
    launch.run = [=](uint32_t groups) { run_groups(groups, [&] { std::apply(kernel, values); }); };
    return launch;
}

#define ENTRY(name) {#name, [](void **arguments) { return bind_arguments(source::name, arguments); }},
static const Kernel kernels[] = {KERNELS};

const Kernel *find_kernel(const char *name) {
    for (const Kernel &kernel : kernels) {
        if (strcmp(kernel.name, name) == 0) return &kernel;
    }
    return nullptr;
}

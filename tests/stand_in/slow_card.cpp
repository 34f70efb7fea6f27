// Preloaded in front of the stand-in driver, this makes every wait for the card last 100 ms.

#include <dlfcn.h>

#include <chrono>
#include <thread>

extern "C" int cuStreamSynchronize(void *stream) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return reinterpret_cast<int (*)(void *)>(dlsym(RTLD_NEXT, "cuStreamSynchronize"))(stream);
}

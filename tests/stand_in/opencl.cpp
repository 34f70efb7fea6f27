// A stand-in for the OpenCL library, with one AMD card that takes work and never finishes it.
//
//   STAND_IN_LOG=FILE        appends `hang FUNCTION` when the program begins to wait in vain
//   STAND_IN_DRIVERS=LIST    the OpenCL version of each platform that offers the card, such as 1.1,3.0.
//                            It is 1.2 unless set
//   STAND_IN_PLATFORM=NAME   the name of each platform
//   STAND_IN_RELEASE=TEXT    the version of each driver
//   STAND_IN_RELEASE_N=TEXT  that of platform N alone
//   STAND_IN_PROFILE=TEXT    the card's profile
//   STAND_IN_EXTENSIONS=TEXT its extensions, besides the one that tells its address
//   STAND_IN_TWO_CARDS=1     each platform has a card of its own
//   STAND_IN_NAME=NAME       the name of the card
//   STAND_IN_HANG_IN=NAME    that function never returns
//   STAND_IN_FAIL_IN=NAME    that function fails with the code STAND_IN_ERROR

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>

using std::string;
using Object = void *;

namespace {

char some_object;

string setting(const string &name, const string &otherwise = "") {
    const char *text = getenv(("STAND_IN_" + name).c_str());
    return text ? text : otherwise;
}

void note_hang(const char *function) {
    if (FILE *log = fopen(setting("LOG").c_str(), "a")) {
        fprintf(log, "hang %s\n", function);
        fclose(log);
    }
}

int outcome(const char *function) {
    if (setting("HANG_IN") == function) {
        note_hang(function);
        for (;;) pause();
    }
    return setting("FAIL_IN") == function ? stoi(setting("ERROR")) : 0;
}

Object create(const char *function, int *error) {
    *error = outcome(function);
    return *error ? nullptr : &some_object;
}

// Where the answer to a query goes.
struct Answer {
    size_t room;
    void *to;
    size_t *length;

    int bytes(const void *value, size_t size) const {
        if (length) *length = size;
        if (to && room < size) return -30;
        if (to) memcpy(to, value, size);
        return 0;
    }
    int text(const string &value) const { return bytes(value.c_str(), value.size() + 1); }
    template <typename T> int number(T value) const { return bytes(&value, sizeof value); }
};

} // namespace

// A platform and its device are both their number, counted from 1.
extern "C" {

int clGetPlatformIDs(unsigned room, uintptr_t *platforms, unsigned *count) {
    unsigned all = (setting("DRIVERS", "1.2").size() + 1) / 4;
    for (unsigned i = 0; i < all && i < room; i++) platforms[i] = i + 1;
    if (count) *count = all;
    return outcome(__func__);
}

int clGetPlatformInfo(uintptr_t, unsigned, size_t room, void *to, size_t *length) {
    return Answer{room, to, length}.text(setting("PLATFORM", "Stand-in"));
}

int clGetDeviceIDs(uintptr_t platform, uint64_t, unsigned room, uintptr_t *devices, unsigned *count) {
    if (room) *devices = platform;
    if (count) *count = 1;
    return 0;
}

int clGetDeviceInfo(uintptr_t device, unsigned query, size_t room, void *to, size_t *length) {
    const Answer answer{room, to, length};
    const string version = setting("DRIVERS", "1.2").substr(4 * (device - 1), 3);
    const uint32_t pci_address[4] = {0, setting("TWO_CARDS").empty() ? 3 : uint32_t(device), 0, 0};
    switch (query) {
    case 0x1000: return answer.number<uint64_t>(4);        // type: a GPU
    case 0x1002: return answer.number<uint32_t>(2);        // compute units
    case 0x1003: return answer.number<uint32_t>(1);        // dimensions of a launch
    case 0x1005: return answer.number<size_t>(256);        // sides of a group
    case 0x101f: return answer.number<uint64_t>(1 << 30);  // global memory
    case 0x1023: return answer.number<uint64_t>(32 << 10); // local memory
    case 0x1026: return answer.number<uint32_t>(1);        // little-endian
    case 0x1028: return answer.number<uint32_t>(1);        // has a compiler
    case 0x102b: return answer.text(setting("NAME", "Stand-in card"));
    case 0x102c: return answer.text("AMD");
    case 0x102d: return answer.text(setting("RELEASE_" + std::to_string(device - 1), setting("RELEASE", "1.0")));
    case 0x102e: return answer.text(setting("PROFILE", "FULL_PROFILE"));
    case 0x102f: return answer.text("OpenCL " + version);
    case 0x1030: return answer.text("cl_khr_pci_bus_info " + setting("EXTENSIONS"));
    case 0x103d: return answer.text("OpenCL C " + version);
    case 0x410f: return answer.bytes(pci_address, sizeof pci_address);
    }
    return -30;
}

Object clCreateContext(Object, unsigned, Object, Object, Object, int *error) { return create(__func__, error); }
Object clCreateProgramWithSource(Object, unsigned, Object, Object, int *error) { return create(__func__, error); }
Object clCreateKernel(Object, const char *, int *error) { return create(__func__, error); }
Object clCreateCommandQueue(Object, Object, uint64_t, int *error) { return create(__func__, error); }
Object clCreateBuffer(Object, uint64_t, size_t, Object, int *error) { return create(__func__, error); }
int clBuildProgram(Object, unsigned, Object, const char *, Object, Object) { return outcome(__func__); }

int clGetProgramInfo(Object, unsigned, size_t room, void *to, size_t *length) {
    return Answer{room, to, length}.text("");
}

int clGetProgramBuildInfo(Object, Object, unsigned, size_t room, void *to, size_t *length) {
    return Answer{room, to, length}.text("");
}

int clGetKernelWorkGroupInfo(Object, Object, unsigned, size_t room, void *to, size_t *length) {
    return Answer{room, to, length}.number<uint64_t>(64);
}

void *clEnqueueMapBuffer(Object, Object, unsigned, uint64_t, size_t, size_t bytes, unsigned, Object, Object *event,
                         int *error) {
    *event = create(__func__, error);
    return malloc(bytes);
}

int clGetEventInfo(Object, unsigned, size_t room, void *to, size_t *length) {
    static std::once_flag first;
    std::call_once(first, note_hang, __func__);
    const int32_t RUNNING = 1;
    return Answer{room, to, length}.number(RUNNING);
}

int clFlush(Object) { return 0; }
int clReleaseCommandQueue(Object) { return 0; }
int clReleaseContext(Object) { return 0; }
int clReleaseEvent(Object) { return 0; }
int clReleaseKernel(Object) { return 0; }
int clReleaseMemObject(Object) { return 0; }
int clReleaseProgram(Object) { return 0; }
}

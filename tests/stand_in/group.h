// Runs the groups of a launch one after another. Usually a group has one thread, which is the
// caller's. With -DGROUP_THREADS=N it has N real threads, whose races ThreadSanitizer can see.
//
//   STAND_IN_SKIP_BARRIER=FUNCTION[:LINE]   leaves out the barriers of that function, or one of them
#pragma once

#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

#include "kernels.h"

static thread_local struct {
    uint32_t thread, group, groups, barriers_passed;
} running;

#if GROUP_THREADS == 1
#define GROUP_STORAGE
static inline void wait_for_group(const char *, int) {}
template <typename Work> static void on_each_thread(Work work) { work(0); }
#else
#define GROUP_STORAGE static

// Two barriers are used in turn. With one, ThreadSanitizer would take all that a thread does up to
// its next barrier to precede a thread that wakes late from this one, and miss their races.
static struct {
    pthread_barrier_t barrier;
    int lines[GROUP_THREADS];
} barriers[2];

// Aborts unless all threads come from the same line.
static void wait_for_group(const std::string &function, int line) {
    static const char *skipped = getenv("STAND_IN_SKIP_BARRIER");
    if (skipped && (skipped == function || skipped == function + ":" + std::to_string(line))) return;
    auto &[barrier, lines] = barriers[running.barriers_passed++ % 2];
    lines[running.thread] = line;
    pthread_barrier_wait(&barrier);
    if (lines[0] == line) return;
    fprintf(stderr, "stand-in driver: a group waits at two barriers, in lines %d and %d\n", lines[0], line);
    abort();
}

static void on_each_thread(const std::function<void(uint32_t)> &work) {
    // The local memory and the barriers exist only once.
    static std::mutex launching;
    std::lock_guard lock(launching);
    for (auto &each : barriers) pthread_barrier_init(&each.barrier, nullptr, GROUP_THREADS);
    std::vector<std::thread> threads;
    for (uint32_t thread = 0; thread < GROUP_THREADS; thread++) threads.emplace_back(work, thread);
    for (std::thread &thread : threads) thread.join();
    for (auto &each : barriers) pthread_barrier_destroy(&each.barrier);
}
#endif

template <typename Work> static void run_groups(uint32_t groups, Work kernel) {
    on_each_thread([&](uint32_t thread) {
        running.thread = thread;
        running.groups = groups;
        // Backwards, so that what kernels append does not come out in order, as on a card.
        for (running.group = groups; running.group-- > 0;) {
            kernel();
            wait_for_group("the end of the kernel", 0);
        }
    });
}

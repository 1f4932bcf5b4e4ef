/* Running a launch: one block at a time, each of its threads up to the next barrier in turn. */
#include <signal.h>
#include <string.h>

#include "emulator/emulator.h"

enum {
    ENDED = -1 /* in place of the line of a barrier */
};

/* Crashes of a kernel become faults. Its checks of bounds and alignment trap. */
static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE};
enum {
    N_CRASHES = sizeof crashes / sizeof *crashes
};

/* Guarded by the emulator's lock. */
static const launch *job;
static fiber *scheduler;
static fiber *fibers[MOST_THREADS];
static int stopped_at;

static void stop(int line)
{
    stopped_at = line;
    fiber_switch(fibers[job->current->thread.x], scheduler);
}

/* A fiber serves the same thread of every block. */
static void thread_main(void)
{
    for (;;) {
        job->kernel->run(job->argument);
        stop(ENDED);
    }
}

static void on_crash(int number)
{
    const bool is_address = number == SIGSEGV || number == SIGBUS;
    fault("kernel %s, block %u, thread %u: %s", job->name, job->current->block.x, job->current->thread.x,
          is_address ? "illegal address"
                     : "an index out of bounds, a misaligned address, a division by zero or an endless wait");
    stop(ENDED);
}

static void check_stop(unsigned thread, int line, int common)
{
    if (line != common && !has_fault())
        fault("kernel %s, block %u: divergent barrier: thread %u is at line %d, others at %d (%d is the end)",
              job->name, job->current->block.x, thread, line, common, ENDED);
}

/* Runs the threads of a warp past their own barriers, and returns where they stopped. */
static int run_warp(unsigned first)
{
    const unsigned count = job->threads - first < EMULATOR_WARP ? job->threads - first : EMULATOR_WARP;
    int common = EMULATOR_WARP_BARRIER;
    while (common == EMULATOR_WARP_BARRIER && !has_fault())
        for (unsigned turn = 0; turn < count && !has_fault(); turn++) {
            const unsigned thread = first + (job->reversed ? count - 1 - turn : turn);
            job->current->thread.x = thread;
            fiber_switch(scheduler, fibers[thread]);
            if (turn) check_stop(thread, stopped_at, common);
            common = stopped_at;
        }
    return common;
}

/* Returns where all threads stopped. */
static int run_to_barrier(void)
{
    const unsigned warps = (job->threads + EMULATOR_WARP - 1) / EMULATOR_WARP;
    int common = ENDED;
    for (unsigned turn = 0; turn < warps && !has_fault(); turn++) {
        const unsigned first = EMULATOR_WARP * (job->reversed ? warps - 1 - turn : turn);
        const int line = run_warp(first);
        if (turn) check_stop(first, line, common);
        common = line;
    }
    return has_fault() ? ENDED : common;
}

static void run_blocks(const fenced_memory *shared)
{
    *job->current = (emulator_thread){
        .threads = {job->threads}, .blocks = {job->blocks}, .shared = shared->data, .barrier = stop};
    scheduler = fiber_of_caller();
    for (unsigned thread = 0; thread < job->threads; thread++)
        fibers[thread] = fiber_start(thread, thread_main);
    for (unsigned turn = 0; turn < job->blocks && !has_fault(); turn++) {
        job->current->block.x = job->reversed ? job->blocks - 1 - turn : turn;
        memset(shared->data, 0xff, shared->bytes);
        while (run_to_barrier() != ENDED) {
        }
    }
    if (!fenced_is_intact(shared))
        fault("kernel %s wrote outside its %zu bytes of shared memory", job->name, shared->bytes);
    if (job->dependent && !job->current->waited)
        fault("kernel %s is launched as dependent, but never waits for the previous launch", job->name);
}

void launch_run(const void *payload)
{
    job = payload;
    fenced_memory shared;
    if (!fenced_create(job->shared_bytes, 16, &shared)) {
        fault("the host is out of memory");
        return;
    }
    /* The handler never returns, so it must not block its signal. */
    const struct sigaction ours = {.sa_handler = on_crash, .sa_flags = SA_NODEFER};
    struct sigaction theirs[N_CRASHES];
    for (int i = 0; i < N_CRASHES; i++) sigaction(crashes[i], &ours, &theirs[i]);
    run_blocks(&shared);
    for (int i = 0; i < N_CRASHES; i++) sigaction(crashes[i], &theirs[i], NULL);
    fenced_destroy(&shared);
}

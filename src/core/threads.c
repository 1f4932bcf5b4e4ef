#include "core/threads.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "core/memory.h"
#include "core/scheduler.h"
#include "core/team_size.h"

static const double review_seconds = 0.02; /* several time slices, and a thousand times a review's cost */
static const double least_waiting = 0.25;  /* of a thread's time; less is the noise of a quiet machine */

static struct {
    bool is_exact; /* the user has asked for no adjustment */
    int quota;
} process;

/* Of this thread, at its latest reading. `at` is 0 before the first. */
static _Thread_local struct {
    double at;
    thread_times times;
} latest;

/* Of the teams that this thread starts. */
static _Thread_local struct {
    team_size size;
    double next_review;
    int64_t regions;  /* since the latest review */
    bool has_company; /* the process had other threads at this one's latest fork */
    bool is_lost;     /* in that fork */
} team;

static double clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void read_settings(void)
{
    const char *dynamic = getenv("OMP_DYNAMIC");
    process.is_exact = dynamic && !strcasecmp(dynamic, "false");
    process.quota = scheduler_quota("/proc/self/cgroup", "/sys/fs/cgroup");
}

/* What the members of a team of this size have seen since their latest readings. */
static team_load measure(int threads, int64_t regions)
{
    double waiting = 0, work = 0;
#pragma omp parallel num_threads(threads) reduction(+ : waiting, work)
    {
        const thread_times times = scheduler_thread_times();
        const double now = clock_now();
        if (latest.at > 0 && now > latest.at) {
            const double share = (times.waiting - latest.times.waiting) / (now - latest.at);
            waiting += share > least_waiting ? share : 0;
            work += times.running - latest.times.running;
        }
        latest.at = now;
        latest.times = times;
    }
    return (team_load){.waiting = waiting, .region_seconds = regions ? work / (double)regions : 0};
}

static void review(int most)
{
    const int before = team_size_get(&team.size, most);
    const team_load load = measure(before, team.regions);
    team_size_update(&team.size, most, load, clock_now());
    /* Threads that join have old readings, or none. */
    if (team_size_get(&team.size, most) > before) measure(team_size_get(&team.size, most), 0);
    team.regions = 0;
    team.next_review = clock_now() + review_seconds;
}

int threads_available(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int most = omp_get_max_threads();
    if (most == 1 || team.is_lost || omp_get_active_level() >= omp_get_max_active_levels()) return 1;
    (void)pthread_once(&once, read_settings);
    if (process.is_exact) return most;
    if (most > process.quota) most = process.quota;
    if (most > 1 && clock_now() >= team.next_review) review(most);
    team.regions++;
    return team_size_get(&team.size, most);
}

/* Threads take whole huge pages in a static order, so that a page lands near the core that will sweep it. */
void threads_copy(void *to, const void *from, int64_t bytes)
{
#pragma omp parallel for schedule(static) num_threads(threads_if(bytes > HUGE_PAGE))
    for (int64_t at = 0; at < bytes; at += HUGE_PAGE) {
        const size_t piece = (size_t)(bytes - at < HUGE_PAGE ? bytes - at : HUGE_PAGE);
        if (from)
            memcpy((char *)to + at, (const char *)from + at, piece);
        else
            memset((char *)to + at, 0, piece);
    }
}

/* A child inherits GNU OpenMP's record of the forking thread's idle team, but not the threads, and would wait
 * for them for ever. Ending that team before the fork would lose the application's threadprivate values. */
static void note_other_threads(void)
{
    team.has_company = scheduler_has_other_threads();
}

static void give_up_team(void)
{
    team.is_lost |= team.has_company;
}

/* From the start, since the application's own regions leave such a team too. */
__attribute__((constructor)) static void watch_forks(void)
{
    (void)pthread_atfork(note_other_threads, NULL, give_up_team);
}

#include "progress.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "ranks.h"

enum {
    LINE_WIDTH = 48
};
static const long tick_nanoseconds = 500000000;
static const long second_nanoseconds = 1000000000;

/* A stage is mostly one call of the library, so a thread of its own keeps the line moving. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    pthread_t thread;
    bool running;
    const char *stage; /* NULL tells the thread to end */
} line = {.lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* False once the work has ended. The lock is held. */
static bool wait_one_tick(void)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += tick_nanoseconds;
    until.tv_sec += until.tv_nsec / second_nanoseconds;
    until.tv_nsec %= second_nanoseconds;
    while (line.stage && pthread_cond_clockwait(&line.ended, &line.lock, CLOCK_MONOTONIC, &until) == 0) {
    }
    return line.stage != NULL;
}

static void *draw_until_ended(void *unused)
{
    (void)unused;
    const double start = clock_seconds();
    bool drawn = false;
    pthread_mutex_lock(&line.lock);
    while (wait_one_tick()) {
        fprintf(stderr, "\r%6.1f s  %-*s", clock_seconds() - start, LINE_WIDTH - 10, line.stage);
        drawn = true;
    }
    pthread_mutex_unlock(&line.lock);
    if (drawn) fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    return NULL;
}

static void set_stage(const char *stage)
{
    pthread_mutex_lock(&line.lock);
    line.stage = stage;
    pthread_mutex_unlock(&line.lock);
}

void progress_stage(const char *stage)
{
    set_stage(stage);
    if (!line.running && ranks_own() == 0 && isatty(STDERR_FILENO))
        line.running = pthread_create(&line.thread, NULL, draw_until_ended, NULL) == 0;
}

void progress_end(void)
{
    if (!line.running) return;
    set_stage(NULL);
    pthread_cond_signal(&line.ended);
    pthread_join(line.thread, NULL);
    line.running = false;
}

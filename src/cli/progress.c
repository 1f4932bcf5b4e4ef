#include "progress.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "ranks.h"

enum {
    LINE_WIDTH = 48
};

/* A stage is mostly one call of the library, so a thread of its own keeps the line moving. */
static struct {
    const char *_Atomic stage;
    bool running;
    pthread_t thread;
    sem_t ended;
} line;

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* False once the work has ended. */
static bool wait_half_a_second(void)
{
    const double end = clock_seconds() + 0.5;
    const struct timespec until = {(time_t)end, (long)(1e9 * fmod(end, 1))};
    return sem_clockwait(&line.ended, CLOCK_MONOTONIC, &until) != 0;
}

static void *draw_until_ended(void *unused)
{
    (void)unused;
    const double start = clock_seconds();
    bool drawn = false;
    for (; wait_half_a_second(); drawn = true)
        fprintf(stderr, "\r%6.1f s  %-*s", clock_seconds() - start, LINE_WIDTH - 10, line.stage);
    if (drawn) fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    return NULL;
}

void progress_stage(const char *stage)
{
    line.stage = stage;
    if (line.running || ranks_own() > 0 || !isatty(STDERR_FILENO)) return;
    line.running =
        !sem_init(&line.ended, 0, 0) && !pthread_create(&line.thread, NULL, draw_until_ended, NULL);
}

void progress_end(void)
{
    if (!line.running) return;
    sem_post(&line.ended);
    pthread_join(line.thread, NULL);
    sem_destroy(&line.ended);
    line.running = false;
}

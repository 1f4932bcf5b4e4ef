#include "core/lock.h"

#include <pthread.h>

/* A recursive mutex knows its owner by an id that a fork changes, so the depths are counted here. */
static pthread_mutex_t mutexes[LOCK_COUNT];
static _Thread_local int depths[LOCK_COUNT];
static pthread_once_t once = PTHREAD_ONCE_INIT;
static int forks;

static void acquire_all(void)
{
    for (process_lock lock = 0; lock < LOCK_COUNT; lock++) lock_acquire(lock);
}

static void release_all(void)
{
    for (process_lock lock = 0; lock < LOCK_COUNT; lock++) lock_release(lock);
}

static void start_child(void)
{
    forks++;
    release_all();
}

static void watch_forks(void)
{
    for (process_lock lock = 0; lock < LOCK_COUNT; lock++) (void)pthread_mutex_init(&mutexes[lock], NULL);
    (void)pthread_atfork(acquire_all, release_all, start_child);
}

/* A fork that is under way would miss the handlers. An application's constructor may still be the first to
 * call. */
__attribute__((constructor)) static void start(void)
{
    (void)pthread_once(&once, watch_forks);
}

void lock_acquire(process_lock lock)
{
    start();
    if (!depths[lock]++) (void)pthread_mutex_lock(&mutexes[lock]);
}

void lock_release(process_lock lock)
{
    if (!--depths[lock]) (void)pthread_mutex_unlock(&mutexes[lock]);
}

int fork_depth(void)
{
    return forks;
}

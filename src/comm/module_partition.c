/* Runs METIS so that it disturbs neither the application's METIS, nor its signal handlers, nor its random
 * numbers. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "comm/module.h"
#include "core/module.h"

enum {
    FIRST_PAUSE = 50000, /* nanoseconds */
    LONGEST_PAUSE = 10000000,
    SECOND = 1000000000
};

static graph_partitioner *const *metis;
static char load_failure[1024];

/* An application that links METIS statically may have only some of its functions. */
static bool application_has_metis(void)
{
    static const char *const names[] = {"METIS_PartGraphRecursive", "METIS_SetDefaultOptions",
                                        "libmetis__SetupCtrl", "libmetis__imalloc", "gk_malloc"};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        if (dlsym(RTLD_DEFAULT, names[k])) return true;
    return false;
}

/* The application's symbols would stand in for ours, also within our METIS. The sanitizers end a process that
 * binds deeply, so under them the application's METIS serves. */
static void load(void)
{
    const bool deep = application_has_metis() && !dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path");
    metis = module_find(METIS_MODULE_FILE, NULL, RTLD_NOW | RTLD_LOCAL | (deep ? RTLD_DEEPBIND : 0),
                        METIS_MODULE_SYMBOL);
    if (!metis) (void)snprintf(load_failure, sizeof load_failure, "it cannot be loaded: %s", dlerror());
}

void module_load_metis(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load);
}

typedef struct {
    const weighted_graph *graph;
    int n_parts;
    int32_t *parts;
    const char *fault;
} partition_job;

/* METIS seeds and draws from the C library's generator, whose sequence belongs to the application. */
static void *run_job(void *context)
{
    partition_job *job = context;
    _Alignas(int32_t) char state[128];
    char *their_state = initstate(1, state, sizeof state);
    job->fault = (*metis)(job->graph, job->n_parts, job->parts);
    setstate(their_state);
    return NULL;
}

/* METIS raises SIGABRT at itself when memory runs out. All other signals are the application's. */
static bool start_job(partition_job *job, pthread_t *thread)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGABRT);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int error = pthread_create(thread, NULL, run_job, job);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !error;
}

static bool has_ended(pthread_t thread, long nanoseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + nanoseconds) / SECOND;
    until.tv_nsec = (until.tv_nsec + nanoseconds) % SECOND;
    return pthread_timedjoin_np(thread, NULL, &until) != ETIMEDOUT;
}

/* METIS takes over SIGTERM and SIGABRT with signal(), and puts back the handlers without their flags and
 * masks. Meanwhile a SIGTERM would be lost, or crash the thread that gets it. So METIS runs in a thread of
 * its own, while this one takes SIGTERM back. */
const char *module_partition(const weighted_graph *graph, int n_parts, int32_t *parts)
{
    module_load_metis();
    if (!metis) return load_failure;
    partition_job job = {.graph = graph, .n_parts = n_parts};
    job.parts = parts;
    struct sigaction on_term, on_abort;
    pthread_t thread;
    sigaction(SIGTERM, NULL, &on_term);
    sigaction(SIGABRT, NULL, &on_abort);
    if (!start_job(&job, &thread)) return "its thread cannot be started";
    for (long pause = FIRST_PAUSE; !has_ended(thread, pause); pause += pause < LONGEST_PAUSE ? pause / 4 : 0)
        sigaction(SIGTERM, &on_term, NULL);
    sigaction(SIGTERM, &on_term, NULL);
    sigaction(SIGABRT, &on_abort, NULL);
    return job.fault;
}

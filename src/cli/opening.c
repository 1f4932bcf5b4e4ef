#include "opening.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "progress.h"
#include "ranks.h"

static struct {
    const char *backend;
    bool running;
    pthread_t thread;
    sumac_device *device;
    char message[1024]; /* the thread's, if there is no device */
} opening;

static void *open_aside(void *unused)
{
    (void)unused;
    if (sumac_device_open(opening.backend, &opening.device))
        snprintf(opening.message, sizeof opening.message, "%s", sumac_last_error());
    return NULL;
}

/* MPI and Kokkos are called from the main thread only. */
outcome opening_start(const char *backend)
{
    const bool may_be_cuda = !strcmp(backend, "auto") || !strncmp(backend, "cuda", strlen("cuda"));
    opening.backend = backend;
    opening.running =
        may_be_cuda && !ranks_comm() && !pthread_create(&opening.thread, NULL, open_aside, NULL);
    if (opening.running) return OUTCOME_OK;
    progress_stage("opening the device");
    return check(ranks_comm() ? sumac_device_open_on(ranks_comm(), backend, &opening.device)
                              : sumac_device_open(backend, &opening.device));
}

static sumac_device *take_device(void)
{
    if (opening.running) pthread_join(opening.thread, NULL);
    sumac_device *device = opening.device;
    opening.running = false;
    opening.device = NULL;
    return device;
}

outcome opening_finish(sumac_device **device)
{
    progress_stage("opening the device");
    *device = take_device();
    return *device ? OUTCOME_OK : REFUSE("%s", opening.message);
}

void opening_abandon(void)
{
    sumac_device_destroy(take_device());
}

#include "ranks.h"

#include <dlfcn.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch_module.h"

static struct {
    const launch_calls *mpi; /* set once it has started */
    sumac_comm *comm;
    sumac_comm_info info;
    char message[8192];
    bool has_failed; /* on all ranks */
} ranks = {.info = {.size = sizeof ranks.info, .ranks = 1}};

/* Open MPI sets the first. MPICH, its relatives and Slurm set one of the others. */
static bool has_launcher(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMI_SIZE") || getenv("PMI_PORT") || getenv("PMIX_RANK");
}

/* A variable which shows that the launcher has started several processes, if there is one. The first that is
 * set decides. Slurm's count follows the others, since their launchers run inside its jobs. Some give only a
 * rank. */
static const char *find_sign_of_several(long *value)
{
    static const struct {
        const char *variable;
        long alone;
    } signs[] = {{"OMPI_COMM_WORLD_SIZE", 1},
                 {"PMI_SIZE", 1},
                 {"SLURM_STEP_NUM_TASKS", 1},
                 {"PMIX_RANK", 0},
                 {"PMI_ID", 0}};
    for (size_t k = 0; k < sizeof signs / sizeof *signs; k++) {
        const char *text = getenv(signs[k].variable);
        *value = text ? strtol(text, NULL, 10) : 0;
        if (text) return *value > signs[k].alone ? signs[k].variable : NULL;
    }
    return NULL;
}

#ifdef SUMAC_HAVE_MPI
/* The module lies beside the library, which dladdr finds by its version string. With a static library, the
 * program's run path leads to it. RTLD_GLOBAL lets MPI's own plug-ins see MPI's symbols. */
static outcome start_mpi(launch_facts *facts)
{
    static const char name[] = "libsumac_launch.so";
    Dl_info library;
    char path[PATH_MAX] = "";
    const char *slash = dladdr(sumac_version(), &library) ? strrchr(library.dli_fname, '/') : NULL;
    if (slash)
        snprintf(path, sizeof path, "%.*s/%s", (int)(slash - library.dli_fname), library.dli_fname, name);
    void *module = dlopen(access(path, F_OK) ? name : path, RTLD_NOW | RTLD_GLOBAL);
    const launch_calls *calls = module ? dlsym(module, "sumac_launch_calls") : NULL;
    if (!calls) return REFUSE("MPI cannot be loaded: %s", dlerror());
    if (!calls->start(facts)) return REFUSE("MPI does not start");
    ranks.mpi = calls;
    return OUTCOME_OK;
}
#else
static outcome start_mpi(launch_facts *facts)
{
    (void)facts;
    return REFUSE(
        "this build has no MPI, so it cannot run under a launcher: configure it with -Dmpi=enabled");
}
#endif

/* Left alone, each rank would start a thread for every core that it may use. */
static void share_cores(void)
{
    const long share = sysconf(_SC_NPROCESSORS_ONLN) / ranks.info.node_ranks;
    if (!getenv("OMP_NUM_THREADS") && share < omp_get_max_threads())
        omp_set_num_threads(share > 1 ? (int)share : 1);
}

outcome ranks_start(void)
{
    if (!has_launcher()) return OUTCOME_OK;
    long value = 0;
    const char *sign = find_sign_of_several(&value); /* before MPI sets variables of its own */
    launch_facts mpi = {0};
    outcome result = start_mpi(&mpi);
    /* An MPI that cannot talk to the launcher makes each process a world of its own. */
    if (!result && sign && mpi.ranks <= 1)
        return REFUSE(
            "the launcher has started several processes (%s=%ld), but each is alone in %s, for which sumac "
            "is built: use that MPI's launcher, or build sumac with the launcher's MPI",
            sign, value, mpi.version);
    if (!result) result = check(sumac_comm_create_fortran(mpi.world, &ranks.comm));
    if (!result) result = check(sumac_comm_get_info(ranks.comm, &ranks.info));
    if (result) return result;
    share_cores();
    if (ranks.info.rank > 0 && !freopen("/dev/null", "w", stdout))
        return REFUSE("cannot close the standard output of rank %d", ranks.info.rank);
    return OUTCOME_OK;
}

bool ranks_hold_message(const char *message)
{
    if (ranks.comm && !*ranks.message) snprintf(ranks.message, sizeof ranks.message, "%s", message);
    return ranks.comm != NULL;
}

outcome ranks_conclude(outcome result)
{
    if (!ranks.comm || ranks.has_failed) return result;
    const sumac_status status =
        sumac_comm_conclude(ranks.comm, result ? SUMAC_ERROR_ARGUMENT : SUMAC_OK, ranks.message);
    if (status && !result) result = check(status);
    if (*ranks.message && ranks.info.rank == 0) fprintf(stderr, "sumac: %s\n", ranks.message);
    *ranks.message = 0;
    ranks.has_failed = result != OUTCOME_OK;
    return result;
}

outcome ranks_end(outcome result)
{
    result = ranks_conclude(result);
    sumac_comm_destroy(ranks.comm);
    ranks.comm = NULL;
    if (ranks.mpi) ranks.mpi->end();
    return result;
}

sumac_comm *ranks_comm(void)
{
    return ranks.comm;
}

int ranks_count(void)
{
    return ranks.info.ranks;
}

int ranks_own(void)
{
    return ranks.info.rank;
}

outcome ranks_sum(int64_t *const *counts, int n)
{
    outcome result = OUTCOME_OK;
    for (int k = 0; k < n && !result; k++) {
        double sum = (double)*counts[k];
        result = check(sumac_comm_sum(ranks.comm, &sum, 1));
        *counts[k] = (int64_t)sum;
    }
    return result;
}

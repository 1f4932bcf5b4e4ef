/* Creating and destroying communicators, and opening devices on them. */
#include "comm/comm.h"

#include <dlfcn.h>
#include <string.h>

#include "core/lock.h"
#include "core/module.h"
#include "core/options.h"
#include "device/device.h"

/* MPI does not survive being unloaded. Its symbols stay local, lest they take the place of another MPI's. */
static sumac_status load_calls(const mpi_calls **calls)
{
#ifdef SUMAC_HAVE_MPI
    *calls = module_find(MODULE_FILE, "SUMAC_MPI_MODULE", RTLD_NOW | RTLD_LOCAL, MODULE_SYMBOL);
    if (*calls) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "the module for MPI cannot be loaded (%s); set SUMAC_MPI_MODULE if it is elsewhere",
                dlerror());
#else
    *calls = NULL;
    return FAIL(SUMAC_ERROR_UNSUPPORTED, "this build of sumac has no MPI: configure it with -Dmpi=enabled");
#endif
}

sumac_status comm_check(const char *fault)
{
    return fault ? FAIL(SUMAC_ERROR_DEVICE, "MPI failed: %s", fault) : SUMAC_OK;
}

static sumac_status choose_buffers(mpi_facts *facts)
{
    const char *chosen = getenv("SUMAC_MPI_DEVICE_BUFFERS");
    if (!chosen || !*chosen) return SUMAC_OK;
    facts->takes_device_buffers = !strcmp(chosen, "1");
    if (facts->takes_device_buffers || !strcmp(chosen, "0")) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "SUMAC_MPI_DEVICE_BUFFERS is '%.40s', not 0 or 1", chosen);
}

sumac_status sumac_comm_create_fortran(int handle, sumac_comm **comm)
{
    const mpi_calls *mpi = NULL;
    int size = 0;
    if (comm) *comm = NULL;
    sumac_status status = load_calls(&mpi);
    if (!status) status = comm_check(mpi->count_ranks(handle, &size));
    if (status) return status;

    /* A rank without memory still joins the call, or the others would wait for it. */
    sumac_comm *made = NULL;
    mpi_link *link = NULL;
    mpi_facts facts = {0};
    bool ready = !ALLOCATE(made, 1) && !ALLOCATE(made->records, size);
    status = comm_check(mpi->open(handle, &ready, &link, &facts));
    if (!status && !(made && ready))
        status = FAIL(SUMAC_ERROR_MEMORY, "a rank is out of host memory for a communicator");
    if (made) {
        made->mpi = mpi;
        made->link = link;
        made->facts = facts;
        made->fork_depth = fork_depth();
    }
    if (!status) status = comm_agree(made, comm ? choose_buffers(&made->facts) : REQUIRE(comm));
    if (status)
        sumac_comm_destroy(made);
    else
        *comm = made;
    return status;
}

void sumac_comm_destroy(sumac_comm *comm)
{
    if (!comm || !owners_remove(&comm->owners)) return;
    if (comm->link && comm->fork_depth == fork_depth()) comm->mpi->close(comm->link);
    free(comm->records);
    free(comm);
}

sumac_status sumac_comm_get_info(const sumac_comm *comm, sumac_comm_info *info)
{
    const mpi_facts facts = comm ? comm->facts : (mpi_facts){.size = 1, .node_size = 1};
    const sumac_comm_info ours = {.rank = facts.rank,
                                  .ranks = facts.size,
                                  .node_rank = facts.node_rank,
                                  .node_ranks = facts.node_size,
                                  .device_buffers = facts.takes_device_buffers};
    return INFO_WRITE(info, ours);
}

sumac_comm *device_comm(const sumac_device *device)
{
    return device ? device_ranks_of(device)->comm : NULL;
}

sumac_status sumac_device_open_on(sumac_comm *comm, const char *name, sumac_device **device)
{
    sumac_device *made = NULL;
    if (device) *device = NULL;
    comm_enter(comm);
    sumac_status status = REQUIRE(comm);
    if (!status) status = REQUIRE(device);
    if (!status) status = REQUIRE(name);
    if (!status) status = device_open_at(name, comm->facts.node_rank, &made);
    if (!status) *device_ranks_of(made) = (device_ranks){comm_retain(comm), sumac_comm_destroy};
    status = comm_agree(comm, status);
    if (status)
        sumac_device_destroy(made);
    else
        *device = made;
    return status;
}

/* The module sumac_launch: the program's only calls of MPI. It is loaded only under a launcher. */
#include <mpi.h>
#include <string.h>

#include "launch_module.h"

static bool start(launch_facts *facts)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int provided = 0, length = 0;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS) return false;
#ifdef MPI_ABI_VERSION
    facts->world = MPI_Comm_toint(MPI_COMM_WORLD);
#else
    facts->world = (int)MPI_Comm_c2f(MPI_COMM_WORLD);
#endif
    MPI_Comm_size(MPI_COMM_WORLD, &facts->ranks);
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = 0;
    facts->version = version;
    return true;
}

static void end(void)
{
    MPI_Finalize();
}

const launch_calls sumac_launch_calls = {start, end};

/* The module sumac_launch: the program's only calls of MPI. It is loaded only under a launcher. */
#include <mpi.h>

#include "launch_module.h"

static bool start(int *world)
{
    int provided = 0;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS) return false;
    *world = (int)MPI_Comm_c2f(MPI_COMM_WORLD);
    return true;
}

static void end(void)
{
    MPI_Finalize();
}

const launch_calls sumac_launch_calls = {start, end};

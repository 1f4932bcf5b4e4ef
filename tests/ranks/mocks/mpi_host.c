/* An application of the mock MPI, which prints what becomes of a communicator. */
#include <stdio.h>
#include <sumac/mpi.h>

int main(void)
{
    sumac_comm *comm = NULL;
    sumac_comm_info info = {.size = sizeof info};
    if (sumac_comm_create(MPI_COMM_WORLD, &comm) || sumac_comm_get_info(comm, &info))
        puts(sumac_last_error());
    else
        printf("%d rank, device buffers %d\n", info.ranks, info.device_buffers);
    sumac_comm_destroy(comm);
    return 0;
}

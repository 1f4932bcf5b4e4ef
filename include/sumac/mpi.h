/** @file
 * For applications that use MPI. The library itself sees only a Fortran handle, so its ABI is the same for
 * any MPI.
 */
#ifndef SUMAC_MPI_H
#define SUMAC_MPI_H

#include <mpi.h>
#include <sumac/comm.h>

/** Collective. Duplicates the communicator, as sumac_comm_create_fortran does. */
static inline sumac_status sumac_comm_create(MPI_Comm communicator, sumac_comm **comm)
{
    int started = 0, ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
#ifdef MPI_ABI_VERSION /* the standard ABI of MPI 5 */
    return sumac_comm_create_fortran(started && !ended ? MPI_Comm_toint(communicator) : 0, comm);
#else
    return sumac_comm_create_fortran(started && !ended ? (int)MPI_Comm_c2f(communicator) : 0, comm);
#endif
}

#endif

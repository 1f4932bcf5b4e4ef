#include "mpi.h"

#include <stdio.h>

int MPI_Get_library_version(char *version, int *length)
{
    *length = sprintf(version, "Mock MPI 5");
    return MPI_SUCCESS;
}

int MPI_Initialized(int *flag)
{
    *flag = 1;
    return MPI_SUCCESS;
}

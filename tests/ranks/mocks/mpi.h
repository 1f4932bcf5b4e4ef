/* What sumac needs of an MPI with the standard ABI of MPI 5, which has no Fortran handles, and with MPICH's
 * question for CUDA. It has one rank, and is all in this header but for the two calls in mpi.c. */
#pragma once

#include <stddef.h>

#define MPI_ABI_VERSION 1
#define MPI_MAX_ERROR_STRING 512
#define MPI_MAX_LIBRARY_VERSION_STRING 8192
#define MPI_SUCCESS 0
#define MPIX_GPU_SUPPORT_CUDA 0

typedef struct mock_comm *MPI_Comm;
typedef struct mock_request *MPI_Request;
#define MPI_COMM_NULL ((MPI_Comm)0x100)
#define MPI_COMM_WORLD ((MPI_Comm)0x101)
#define MPI_REQUEST_NULL NULL

int MPI_Get_library_version(char *version, int *length);
int MPI_Initialized(int *flag);

#define MPI_Comm_toint(comm) ((int)(size_t)(comm))
#define MPI_Comm_fromint(number) ((MPI_Comm)(size_t)(number))
#define MPIX_GPU_query_support(kind, supported) (*(supported) = 1, MPI_SUCCESS)
#define MPI_Finalized(flag) (*(flag) = 0, MPI_SUCCESS)
#define MPI_Comm_rank(comm, rank) (*(rank) = 0, MPI_SUCCESS)
#define MPI_Comm_size(comm, size) (*(size) = 1, (comm) != MPI_COMM_WORLD)
#define MPI_Comm_dup(comm, copy) (*(copy) = (comm), MPI_SUCCESS)
#define MPI_Comm_split_type(comm, kind, key, info, part) MPI_Comm_dup(comm, part)
#define MPI_Allgather(mine, count, type, all, ...) (__builtin_memcpy(all, mine, count), MPI_SUCCESS)
#define MPI_Init_thread(...) MPI_SUCCESS
#define MPI_Finalize() MPI_SUCCESS
#define MPI_Comm_free(...) MPI_SUCCESS
#define MPI_Comm_set_errhandler(...) MPI_SUCCESS
#define MPI_Allreduce(...) MPI_SUCCESS
#define MPI_Bcast(...) MPI_SUCCESS
#define MPI_Error_string(...) 1
#define MPI_Alltoall(...) 1
#define MPI_Isend(...) 1
#define MPI_Irecv(...) 1
#define MPI_Waitall(...) 1

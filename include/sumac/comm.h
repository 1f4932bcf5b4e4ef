/** @file
 * Ranks that work together. docs/ranks.md is the guide, and sumac/mpi.h takes an MPI_Comm.
 *
 * A call that is marked collective must be made by all ranks of its objects' communicator, in the same order
 * and from one thread at a time. Every other call is local, and so is any call on objects that have no
 * communicator. If a collective call fails on one rank it fails on all, with that rank's status and cause.
 * Only the handle that gives the call its communicator must be valid everywhere.
 */
#ifndef SUMAC_COMM_H
#define SUMAC_COMM_H

#include <sumac/base.h>
#include <sumac/mesh.h>

SUMAC_BEGIN_C

/** Collective. Duplicates the communicator with this Fortran handle, which under MPI's standard ABI is the
 *  result of MPI_Comm_toint. The caller starts MPI before, and ends
 *  it after the last collective call. */
SUMAC_API sumac_status sumac_comm_create_fortran(int handle, sumac_comm **comm);
SUMAC_API void sumac_comm_destroy(sumac_comm *comm);

/** What sumac_comm_get_info fills. */
typedef struct {
    size_t size;
    int rank;
    int ranks;
    int node_rank; /**< among the ranks that share this one's memory */
    int node_ranks;
    int device_buffers; /**< whether MPI is handed a GPU's memory; if not, messages go through host memory */
} sumac_comm_info;

/** This rank's place among the others. NULL stands for one rank, here and in the next three calls. */
SUMAC_API sumac_status sumac_comm_get_info(const sumac_comm *comm, sumac_comm_info *info);

/** Collective. Each of `count` values becomes its sum in the order of the ranks, or its maximum. */
SUMAC_API sumac_status sumac_comm_sum(sumac_comm *comm, double *values, int count);
SUMAC_API sumac_status sumac_comm_max(sumac_comm *comm, double *values, int count);

/** Collective. Ends a run of calls in which each rank stops at its first failure, and returns a failure on
 *  all if there was one on any. `cause` describes `status`; NULL takes sumac_last_error().
 *
 *  A rank that fails in a local call, or in the application's own code, comes straight here. The collective
 * call that the others are making then fails with its cause, and they follow. */
SUMAC_API sumac_status sumac_comm_conclude(sumac_comm *comm, sumac_status status, const char *cause);

/** Collective. Opens a device as sumac_device_open does, but "cuda" and "auto" take the GPU node_rank modulo
 *  the number of GPUs. A vector on it holds this rank's entries of one that spans the ranks. */
SUMAC_API sumac_status sumac_device_open_on(sumac_comm *comm, const char *name, sumac_device **device);

/** For sumac_mesh_partition. */
typedef struct {
    size_t size;
    const int32_t *ranks; /**< for each cell of the mesh; default, on all ranks or none: METIS chooses */
    int64_t n_cells;
} sumac_partition_options;
#define SUMAC_PARTITION(...) SUMAC_OPTIONS(sumac_partition_options, __VA_ARGS__)

/** Collective. Gives each rank its part: a mesh of its own cells, in their old order. `mesh` is either whole,
 *  and then the same on all ranks, or a part on this communicator, whose cells then move. */
SUMAC_API sumac_status sumac_mesh_partition(sumac_comm *comm, const sumac_mesh *mesh,
                                            const sumac_partition_options *options, sumac_mesh **part);

/** Joins the cells that the ranks pass to sumac_mesh_create_part. */
typedef struct {
    size_t size;
    const int64_t *points; /**< [n_points]: any numbers; points with the same one are one point */
    const int64_t *cells;  /**< [n_cells]: any distinct numbers; default: the cells count rank by rank */
} sumac_global_ids;
#define SUMAC_GLOBAL_IDS(...) SUMAC_OPTIONS(sumac_global_ids, __VA_ARGS__)

/** Collective. A part from this rank's own cells, which take the order of their ids. During the call each
 *  rank holds all the cells. */
SUMAC_API sumac_status sumac_mesh_create_part(sumac_comm *comm, const sumac_mesh_arrays *arrays,
                                              const sumac_global_ids *ids, sumac_mesh **part);

/** Collective. The same for cells of several shapes, given as to sumac_mesh_create_mixed. All ranks list one
 *  block for each shape, in the same order, even if they have no cell of it. The ids of the cells go block
 * after block, and order the cells within each. */
SUMAC_API sumac_status sumac_mesh_create_mixed_part(sumac_comm *comm, const sumac_mesh_arrays *arrays,
                                                    int n_blocks, const sumac_cell_block *blocks,
                                                    const sumac_global_ids *ids, sumac_mesh **part);

/** The place of each of a mesh's cells in the whole mesh: `numbers` is [n_cells]. */
SUMAC_API sumac_status sumac_mesh_get_global_cells(const sumac_mesh *mesh, int64_t n_cells, int64_t *numbers);

/** The global number of each of this rank's unknowns, and then of its ghosts. Ranks count one after another.
 */
SUMAC_API sumac_status sumac_space_get_global_unknowns(const sumac_space *space, int64_t *numbers,
                                                       int64_t length);

/** Collective. `values` is host memory for this rank's unknowns and then its ghosts. Sets the latter. */
SUMAC_API sumac_status sumac_space_fetch_ghosts(const sumac_space *space, double *values, int64_t length);

SUMAC_END_C

#endif

/* What the module sumac_mpi provides. It alone links MPI, and is loaded for the first communicator. It loads
 * the module sumac_metis, which alone links METIS. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MODULE_FILE "libsumac_mpi.so"
#define MODULE_SYMBOL "sumac_mpi_calls_1"
#define METIS_MODULE_FILE "libsumac_metis.so"
#define METIS_MODULE_SYMBOL "sumac_metis_partition_1"

/** A duplicate of the caller's communicator, with the messages that are under way on it. */
typedef struct mpi_link mpi_link;

typedef struct {
    int rank, size;
    int node_rank, node_size;
    bool takes_device_buffers;
} mpi_facts;

/** Vertex v has the neighbours[start[v] .. start[v + 1]), and each edge is listed from both ends. */
typedef struct {
    int32_t n_vertices;
    int32_t *weights;
    int32_t *start;
    int32_t *neighbours;
    int32_t *edge_weights;
} weighted_graph;

typedef const char *graph_partitioner(const weighted_graph *graph, int n_parts, int32_t *parts);

/** Each returns NULL, or a message for its failure that is valid until this thread's next call. */
typedef struct {
    /** The first call. It fails if the application runs another MPI than the module's. */
    const char *(*count_ranks)(int fortran_handle, int *size);
    /** Collective. Makes a link only if all ranks are `ready` and have memory for it, and sets `ready` to
     * that. */
    const char *(*open)(int fortran_handle, bool *ready, mpi_link **link, mpi_facts *facts);
    void (*close)(mpi_link *link);
    const char *(*gather)(mpi_link *link, const void *mine, void *all, int bytes);
    const char *(*broadcast)(mpi_link *link, void *data, int bytes, int root);
    /** from[r] becomes what rank r has in to[this rank]. */
    const char *(*transpose)(mpi_link *link, const int64_t *to, int64_t *from);
    /** Starts to send or to receive. Between two ranks, messages match in the order in which they start. */
    const char *(*post)(mpi_link *link, bool sending, void *data, int64_t bytes, int rank);
    /** Ends all that has been posted. */
    const char *(*wait)(mpi_link *link);
    /** NULL in a build without METIS. Call it under LOCK_METIS. */
    graph_partitioner *partition;
} mpi_calls;

void module_load_metis(void);
graph_partitioner module_partition;

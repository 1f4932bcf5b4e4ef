/* PETSc's native layouts. Cells, faces, edges and vertices are all "points" of one numbering, and each lists
 * its cone: the points one dimension down that bound it. */
#pragma once

#include "formats/entities.h"
#include "formats/hdf.h"

/** Kept small, since a mesh has eight points for each hexahedron. */
typedef struct {
    int64_t start;    /* of its cone */
    sumac_index node; /* its row of coordinates, or NO_NODE */
    int16_t size;     /* of its cone */
    int16_t depth;    /* 0 for a vertex; every point of its cone has one less */
} plex_point;

/** Starts zeroed. Its arrays are the caller's to free. */
typedef struct {
    int dim;
    int depth;  /* of the cells: `dim`, or 1 if they list their vertices */
    int degree; /* 2 if the edges have nodes too */
    sumac_index count;
    plex_point *points;
    int64_t cone_capacity;
    sumac_index *cones;
} plex_graph;

/** Reads the topology under `root`, and adds its coordinates to the list. */
sumac_status plex_graph_read(const hdf_file *file, const char *root, plex_graph *graph, entity_list *list);

/** Reads an index set, which may be stored as runs. */
sumac_status plex_read_indices(const hdf_file *file, const char *path, number_array *indices);

/* The periodic pairs that a mesh has of its own. They are lists of faces of its root, so every mesh that
 * comes from that root by refining, coarsening or partitioning shares one table. */
#pragma once

#include "mesh/periodic/rigid.h"

/** A face in one of the two sets of a pair. */
typedef struct {
    mesh_side place;
    int32_t pair;
    int32_t is_image; /* 0 in the set that the pair's map moves, 1 in the set where that lands */
} periodic_face;

/** Never changes once a mesh has it. All arrays are owned. */
typedef struct periodic_table {
    owners owners;
    int64_t n_pairs, pair_capacity;
    rigid_map *maps; /* [n_pairs] */
    int64_t n_faces, face_capacity;
    periodic_face *faces; /* of the root's cells, by cell and side */
} periodic_table;

/** The end of every message that a file's pairs may have caused. */
#define PERIODIC_WAY_OUT "read the mesh with ignore_periodic (the program's --ignore-periodic)"

/** Both take NULL too. */
periodic_table *periodic_table_retain(periodic_table *table);
void periodic_table_release(periodic_table *table);

/** The steps that fill a zeroed table. The last sorts the faces, and drops the repeated ones. */
sumac_status periodic_table_add_pair(periodic_table *table, rigid_map map);
sumac_status periodic_table_add_face(periodic_table *table, periodic_face face);
void periodic_table_settle(periodic_table *table);

/** The faces of a mesh's own cells that lie in its pairs, by pair, then by `is_image`, then by cell and side.
 *  The caller frees them. */
sumac_status periodic_list_faces(const sumac_mesh *mesh, periodic_face **faces, int64_t *count);

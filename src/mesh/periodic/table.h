/* The periodic pairs that a mesh has of its own. They are lists of faces of its root, so every mesh that comes
 * from that root by refining, coarsening or partitioning shares one table. */
#pragma once

#include "mesh/cell.h"

/** x goes to rows x + shift. The rows are orthonormal, and in 2D the last is (0, 0, 1). */
typedef struct {
    vec3 rows[3];
    vec3 shift;
} rigid_map;

/** A face on one of the two sides of a pair. */
typedef struct {
    mesh_side place;
    int32_t pair;
    int32_t is_image; /* 0 on the side that the pair's map moves, 1 on the side where that lands */
} periodic_face;

/** Never changes once a mesh has it. All arrays are owned. */
struct periodic_table {
    owners owners;
    int64_t n_pairs, pair_capacity;
    rigid_map *maps; /* [n_pairs] */
    int64_t n_faces, face_capacity;
    periodic_face *faces; /* of the root's cells, by cell and side */
};

/** Both take NULL too. */
static inline struct periodic_table *periodic_table_retain(struct periodic_table *table)
{
    if (table) owners_add(&table->owners);
    return table;
}

static inline void periodic_table_release(struct periodic_table *table)
{
    if (!table || !owners_remove(&table->owners)) return;
    free(table->maps);
    free(table->faces);
    free(table);
}

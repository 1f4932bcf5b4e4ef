/* Periodic pairs from links between nodes, as Gmsh gives them. The faces need not be in the file. */
#pragma once

#include "mesh/periodic/table.h"

/** Two points, curves or surfaces of the geometry whose nodes are copies of each other. */
typedef struct {
    int dim;
    int64_t number, source_number; /* of the two, for messages */
    bool is_unknown;               /* the file does not show which nodes it has */
    bool has_matrix;
    vec3 rows[3];
    int64_t first, count; /* its nodes: each copy, and after it its source */
} node_link;

typedef struct {
    int64_t id; /* the same wherever one node is listed */
    vec3 position;
} linked_node;

/** Starts zeroed, and owns its arrays. */
typedef struct {
    int64_t n_links, link_capacity;
    node_link *links;
    int64_t n_nodes, node_capacity;
    linked_node *nodes;
} node_links;

/** Fills a zeroed table. Links with one map make one pair, and those that join no faces of the boundary are
 *  counted in `dropped`. In 2D it drops z from the links. */
sumac_status periodic_table_from_links(const sumac_mesh *mesh, node_links *links, periodic_table *table,
                                       int64_t *dropped);

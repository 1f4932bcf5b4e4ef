/* The map that takes a link's source nodes to their copies. */
#pragma once

#include "mesh/periodic/links.h"

typedef struct {
    const linked_node *nodes; /* each copy, and after it its source */
    int64_t count;
    vec3 centres[2];  /* of the copies, and of the sources */
    double tolerance; /* generous: whether the faces match is decided later */
} link_nodes;

/** `count` is even and not 0. */
link_nodes link_nodes_of(const linked_node *nodes, int64_t count, double noise);

bool link_nodes_follow(const link_nodes *link, const rigid_map *map);

/** False if no map fits. The shift always comes from the nodes, since Gmsh scales those on saving but not its
 *  matrix. Without `rows` it tries a translation, a rotation and a mirror image in this order. */
bool link_nodes_fit(const link_nodes *link, int dim, const vec3 *rows, rigid_map *map);

/** For a link that lists no nodes: adds each of `copies` to the links' nodes, with the one of `sources` that
 * the map takes nearest to it. Neither is empty, and it builds the tree of the sources. Whether the nodes
 * then follow the map is not checked. */
sumac_status link_nodes_pair_up(const point_tree *copies, point_tree *sources, const vec3 *rows,
                                node_links *links);

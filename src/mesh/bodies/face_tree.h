/* Finds the faces that come near a cell or a point, in about the logarithm of their number. Each node has a
 * box along the coordinate axes, and one along its faces, which keeps stacks of thin slanted faces apart. */
#pragma once

#include "mesh/point_tree.h"
#include "mesh/side.h"

/** The points within `margin` of the convex hull of a facet's corners. */
typedef struct {
    facet hull;
    double margin;
    int64_t id;
} tree_face;

/** Node 1 holds all faces, and nodes 2k and 2k + 1 the halves of node k's. Starts zeroed. All is owned. */
typedef struct {
    int64_t n_faces;
    tree_face *faces;
    bounds *face_boxes;
    bounds *boxes; /* of the nodes */
    oriented_box *oriented;
} face_tree;

/** Makes the nodes for the faces that the caller has put in the tree, in the order of a point_tree. */
sumac_status face_tree_build(face_tree *tree);
void face_tree_free(face_tree *tree);

/** Returns true to end the search. */
typedef bool face_visitor(int64_t id, void *context);

/** These visit at least the faces that meet the convex hull of a cell's nodes, or that hold a point. They
 *  return whether a visitor ended the search. */
bool face_tree_search(const face_tree *tree, const cell_map *cell, face_visitor *visit, void *context);
bool face_tree_search_point(const face_tree *tree, vec3 position, face_visitor *visit, void *context);

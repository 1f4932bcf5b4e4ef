/* Finds the points in a region, in about the logarithm of their number however unevenly they lie. */
#pragma once

#include "mesh/cell.h"

enum {
    LEAF_POINTS = 12 /* at most */
};

typedef struct {
    vec3 position;
    int64_t id;
} tree_point;

typedef struct {
    vec3 lower;
    vec3 upper;
} bounds;

/** Node 1 holds all points. Nodes 2k and 2k + 1 hold the halves of node k's, cut across its longest axis. */
typedef struct {
    int64_t n_points;
    tree_point *points; /* owned */
    bounds *nodes;      /* owned */
} point_tree;

/** The x whose components along the axes, from `origin`, lie in `extent`. The axes are orthonormal. */
typedef struct {
    vec3 origin;
    vec3 axes[3];
    bounds extent;
} oriented_box;

/** The points in both boxes. The slanted one keeps the search short around long, thin, slanted faces; zeroed,
 * it holds everything. */
typedef struct {
    bounds box;
    oriented_box slanted;
} tree_region;

/** An empty box with one axis along the longest of three edges, and one across the largest face on that. */
oriented_box oriented_box_along(vec3 origin, const vec3 edges[3]);

/** The extent of `b` along the axes of `a`. */
bounds oriented_box_extent(const oriented_box *a, const oriented_box *b);

static inline bounds bounds_empty(void)
{
    return (bounds){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}};
}

static inline void bounds_include(bounds *box, vec3 point)
{
    for (int a = 0; a < 3; a++) {
        box->lower.x[a] = point.x[a] < box->lower.x[a] ? point.x[a] : box->lower.x[a];
        box->upper.x[a] = point.x[a] > box->upper.x[a] ? point.x[a] : box->upper.x[a];
    }
}

static inline bool bounds_meet(const bounds *box, bounds other)
{
    for (int a = 0; a < 3; a++)
        if (other.lower.x[a] > box->upper.x[a] || other.upper.x[a] < box->lower.x[a]) return false;
    return true;
}

/** Moves each side out by `share` of the width and by `margin`. */
static inline void bounds_widen(bounds *box, double share, double margin)
{
    for (int a = 0; a < 3; a++) {
        const double step = share * (box->upper.x[a] - box->lower.x[a]) + margin;
        box->lower.x[a] -= step;
        box->upper.x[a] += step;
    }
}

/** The length of an array with an entry for each node. */
static inline int64_t tree_node_count(int64_t n_points)
{
    int64_t leaves = 1;
    while (leaves * LEAF_POINTS < n_points) leaves *= 2;
    return 2 * leaves;
}

/** Reorders the points, which the caller has put in the tree, and makes the nodes. */
sumac_status point_tree_build(point_tree *tree);
void point_tree_free(point_tree *tree);

typedef void point_visitor(const tree_point *point, void *context);

/** The order of the visits does not depend on the number of threads that built the tree. */
void point_tree_search(const point_tree *tree, const tree_region *region, point_visitor *visit,
                       void *context);

/** Visits the points that are within `distance` of x along each axis. */
void point_tree_search_near(const point_tree *tree, vec3 x, double distance, point_visitor *visit,
                            void *context);

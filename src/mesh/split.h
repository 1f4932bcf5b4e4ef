/* The ways in which a cell is split into children, all of which are positively oriented.
 *
 * A red split halves every edge. For each corner k, child k is the cell itself, shrunk by half toward that
 * corner. The children that fill the rest follow: one triangle, four tetrahedra or two prisms, and in a
 * pyramid one that stands on its apex and then four tetrahedra.
 *
 * A bisection halves one edge of a simplex. Child k keeps end k of the edge, and has the middle in the place
 * of the other end. Which edge comes next follows D. Arnold, A. Mukherjee and L. Pouly, "Locally adapted
 * tetrahedral meshes using bisection", 2000.
 */
#pragma once

#include "mesh/mesh.h"
#include "mesh/vec3.h"

enum {
    PYRAMIDS_IN_PYRAMID = 6,
    TETRAHEDRA_IN_PYRAMID = 4,
    MAX_CHILDREN = PYRAMIDS_IN_PYRAMID + TETRAHEDRA_IN_PYRAMID,
    SPLIT_BISECTS = 3, /* see cell_split */
    SPLIT_WAYS = SPLIT_BISECTS + 6
};

typedef struct {
    const reference_cell *shape;
    /* SPLIT_BISECTS plus the edge that is bisected, or less for a red split. That is 0, but the four inner
     * children of a tetrahedron share the diagonal from its edge `way` to the opposite edge. */
    uint8_t way;
    /* Of a tetrahedron's bisection. Each side has a corner, its peak, from which it will first be cut. */
    uint8_t peaks[4];
    /* The paper's flag: the edges at which the parent's sides were first cut lie in one plane, and the parent
     * was not flagged. It changes a peak of each child, which keeps the descendants from getting flat. */
    bool flagged;
} cell_split;

static inline bool split_bisects(cell_split split)
{
    return split.way >= SPLIT_BISECTS;
}

/** The two corners of the edge that is bisected. */
static inline const uint8_t *split_edge(cell_split split)
{
    return split.shape->entities[1][split.way - SPLIT_BISECTS].corners;
}

static inline int split_size(cell_split split)
{
    if (split_bisects(split)) return 2;
    return split.shape == &reference_pyramid ? MAX_CHILDREN : split.shape->dim > 2 ? 8 : 4;
}

static inline const reference_cell *split_child_shape(cell_split split, int child)
{
    return split.shape == &reference_pyramid && child >= PYRAMIDS_IN_PYRAMID ? &reference_tetrahedron
                                                                             : split.shape;
}

/** How many of the children have a shape. */
static inline int split_count(cell_split split, const reference_cell *shape)
{
    const int own = split.shape == &reference_pyramid ? PYRAMIDS_IN_PYRAMID : split_size(split);
    return shape == split.shape ? own : shape == &reference_tetrahedron ? split_size(split) - own : 0;
}

/** A child's corner lies halfway between two of its parent's, which may be the same. */
typedef struct {
    uint8_t ends[2];
} corner_pair;

corner_pair split_corner(cell_split split, int child, int corner);

/** The same as a bit for each. */
static inline unsigned split_corner_ends(cell_split split, int child, int corner)
{
    const corner_pair pair = split_corner(split, child, corner);
    return 1U << pair.ends[0] | 1U << pair.ends[1];
}

/** Whether a child's corner is one of its parent's. It then has the same number in both. */
static inline bool split_keeps_corner(cell_split split, int child, int corner)
{
    return split_bisects(split) ? corner != split_edge(split)[!child]
                                : corner == child && child < shape_corners(split.shape);
}

/** The least entity of a shape that has the corners whose bits are set. */
cell_entity entity_around(const reference_cell *shape, unsigned corners);

/** The least entity of the parent that holds these corners of a child. */
cell_entity split_host(cell_split split, int child, unsigned corners);

/** The bisection that a child of a bisection takes in its turn. */
cell_split split_next(cell_split split, int child);

/** Where one reference cell lies in another: x goes to start + axes x. All its numbers are exact. */
typedef struct {
    vec3 start;
    jacobian axes;
} cell_placement;

#define PLACEMENT_IDENTITY ((cell_placement){.axes = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}}})

static inline vec3 placement_apply(const cell_placement *placement, vec3 x)
{
    vec3 image = placement->start;
    for (int a = 0; a < 3; a++) image = vec3_add(image, x.x[a], placement->axes.column[a]);
    return image;
}

/** First `inner`, then `outer`. */
cell_placement placement_compose(const cell_placement *outer, const cell_placement *inner);
cell_placement placement_inverse(const cell_placement *placement);

/** Of a child in its parent. */
cell_placement split_placement(cell_split split, int child);

/** The side of `outer` in which a side of the placed cell, an `inner`, lies; -1 if there is none. */
int placement_side(const cell_placement *placement, const reference_cell *inner, int side,
                   const reference_cell *outer);

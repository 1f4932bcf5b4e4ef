/* One generation of change, in which each cell is split once, is kept, or is joined with its siblings. The
 * code here serves every kind of refinement; the kinds differ in how they find the new mesh's vertices and
 * topology, which they do between generation_start and generation_inherit. */
#pragma once

#include "refine/adapt.h"

/** Starts with `old` and `marks`, which are borrowed, and `uniform`. The rest is owned. */
typedef struct {
    const sumac_mesh *old; /* it need not have its topology */
    int8_t *marks;         /* a sumac_mark for each cell, with SUMAC_COARSEN on whole families only */
    bool uniform;          /* as in adapt_plan */
    origin_step *steps;    /* [old cells]: the split that is made, or the step that is undone */
    family_list families;
    sumac_index *first;    /* [old cells]: itself, its first child or its parent in the new mesh */
    int64_t from_pyramids; /* the tetrahedra of the pyramid that is old cell p start at this plus 4 p */
    sumac_mesh *made;
} generation;

static inline sumac_index generation_child(const generation *g, sumac_index cell, int child)
{
    const cell_split split = g->steps[cell].split;
    if (split_child_shape(split, child) == split.shape) return g->first[cell] + child;
    return (sumac_index)(g->from_pyramids + TETRAHEDRA_IN_PYRAMID * (int64_t)cell + child -
                         PYRAMIDS_IN_PYRAMID);
}

/** Makes a mesh with room for the new cells, and gives them their origins. `splits` has the split of each
 *  cell that is refined; with NULL they are red. Refuses cells that are too small. */
sumac_status generation_start(generation *g, const cell_split *splits);

/** Gives the new cells their curved nodes, and their tags, which are not yet settled. */
sumac_status generation_inherit(const generation *g);

/** Hands over the new mesh, which may be NULL, and frees the rest. */
sumac_mesh *generation_end(generation *g);

/** The place of a new vertex in a conforming mesh. All straight-sided cells that have the entity give the
 *  same bits, and so all ranks do. */
vec3 generation_middle(const generation *g, sumac_index cell, cell_entity entity);

/* The two halves of generation_inherit. */
sumac_status generation_inherit_nodes(const generation *g);
sumac_status generation_inherit_tags(const generation *g);

/* The kinds. Each gives `made` its vertices and topology, and leaves the rest to plan_apply. */
sumac_status rebuild_tensor(const sumac_mesh *mesh, const adapt_plan *plan, sumac_mesh **made);
sumac_status rebuild_uniformly(const sumac_mesh *mesh, const adapt_plan *plan, sumac_mesh **made);
sumac_status rebuild_locally(const sumac_mesh *mesh, const adapt_plan *plan, sumac_mesh **made);

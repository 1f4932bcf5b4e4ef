/* What the library's other folders see of a space. */
#pragma once

#include <sumac/space.h>

#include "comm/ghosts.h"
#include "mesh/periodic/names.h"
#include "partition/part.h"
#include "space/map.h"
#include "space/tensor/hanging.h"

enum {
    /* The order of cells jumps about in the mesh's arrays, so loops along it prefetch this many cells ahead.
     */
    ORDER_LOOKAHEAD = 12
};

/** The unknowns on one block of the mesh. Component c of the map's node n is unknown n * components + c. */
typedef struct {
    const element *element; /* owned */
    entity_map map;         /* empty in an application's numbering */
} dof_block;

/** A bit for each side of a cell. */
typedef struct {
    uint8_t joined; /* it has a periodic partner */
    uint8_t named;  /* in one of the options' pairs, and not only in one of the mesh's own */
} periodic_sides;

/** All arrays are owned. */
struct sumac_space {
    owners owners;
    sumac_mesh *mesh; /* kept alive */
    sumac_family family;
    int degree;
    int components;
    sumac_index n_unknowns; /* this rank's own; its ghosts have the numbers that follow */
    ghost_plan ghosts;      /* zeroed on a whole mesh */

    dof_block blocks[MESH_MAX_BLOCKS]; /* one for each of the mesh's */
    sumac_index *cell_order;           /* [n_cells]: block after block, in compact runs; see cell_order.h */

    /* Only quadrilaterals and hexahedra use these. */
    uint8_t *cell_parity;         /* [n_cells]: see parity_find; all 0 on other shapes */
    uint16_t *masks;              /* [n_cells]; NULL if all are 0 */
    sumac_index *application_map; /* [n_cells][components][n_dofs]; NULL in our own numbering */

    bool unjoined;                  /* it leaves out the mesh's own periodic pairs, and has no others */
    named_pairs named;              /* the options' pairs; the list and its strings are owned */
    periodic_sides *periodic_sides; /* [n_cells]; NULL if there are no pairs */
    bool lost_boundary;             /* the mesh's own pairs leave no face of the boundary, on any rank */
};

static inline const dof_block *space_block_of(const sumac_space *space, sumac_index cell)
{
    return &space->blocks[mesh_block_of(space->mesh, cell) - space->mesh->blocks];
}

static inline const element *space_element(const sumac_space *space, sumac_index cell)
{
    return space_block_of(space, cell)->element;
}

static inline sumac_comm *space_comm(const sumac_space *space)
{
    return space ? mesh_comm(space->mesh) : NULL;
}

/** The own unknowns and the ghosts. */
static inline sumac_index space_local_unknowns(const sumac_space *space)
{
    return space->n_unknowns + space->ghosts.n_ghosts;
}

static inline int64_t space_global_unknowns(const sumac_space *space)
{
    return space->ghosts.starts ? space->ghosts.starts[comm_size(space->ghosts.comm)] : space->n_unknowns;
}

bool space_cell_has_ghosts(const sumac_space *space, sumac_index cell);

/** Some cells of a part's space, numbered anew: the own unknowns that they touch, and then all the ghosts. */
typedef struct {
    sumac_space space; /* borrows all but its maps, which have only these cells; never retain or destroy it */
    sumac_index n_copies;
    sumac_index *copies; /* those own unknowns, rising */
} space_excerpt;

/** `cells` has a flag for each cell. Free the excerpt whatever the status. */
sumac_status space_excerpt_create(const sumac_space *space, const bool *cells, space_excerpt *out);
void space_excerpt_free(space_excerpt *excerpt);

/** One entry of what space_cell_unknowns gives. */
static inline sumac_index space_unknown(const sumac_space *space, sumac_index cell, int component, int local)
{
    const dof_block *block = space_block_of(space, cell);
    const int components = space->components;
    if (!space->application_map) return entity_map_get(&block->map, cell, local) * components + component;
    return space->application_map[((int64_t)cell * components + component) * block->element->n_dofs + local];
}

static inline unsigned space_cell_mask(const sumac_space *space, sumac_index cell)
{
    return space->masks ? space->masks[cell] : 0;
}

/** Whether a local index lies in a hanging face or edge, and so holds an unknown of the coarse cell. */
static inline bool space_node_hangs(const sumac_space *space, sumac_index cell, int local)
{
    const unsigned mask = space_cell_mask(space, cell);
    return mask && local_node_hangs(mask, space->degree, space->mesh->dim, local);
}

/** Checks the faces that `tag` selects before a condition is put on them. Without a tag it drops the periodic
 *  ones, which do not belong to the whole boundary. With a tag it refuses those that are periodic only by the
 *  mesh's own pairs. */
sumac_status space_screen_sides(const sumac_space *space, const char *tag, mesh_side *sides, int64_t *count);

/** Before values or a face term are put on the whole boundary: refuses if the mesh's own pairs leave none. */
sumac_status space_check_whole_boundary(const sumac_space *space);

/** Collective. A space of one component without the mesh's own periodic pairs, so that each node has one
 *  position. */
sumac_status space_create_unjoined(const sumac_mesh *mesh, int degree, sumac_space **space);

/** Collective. A space within `fine`, with its components and periodic pairs. On the same mesh the degree,
 * which must be above 1, is halved and rounded down. On a mesh that the space's own refines it is 1, and
 * `coarse` is NULL, with success, if `fine` has an application's numbering or its periodic faces do not match
 * there. */
sumac_status space_create_coarser(const sumac_space *fine, const sumac_mesh *mesh, sumac_space **coarse);

/** Adds an owner, who calls sumac_space_destroy. */
sumac_space *space_retain(const sumac_space *space);

/** How many keys a cell of a block has. A cell's keys are a few of its unknowns that stand for all of them:
 *  two cells that share an unknown also share a key. A key may occur twice in a cell, as an unknown may. */
int space_key_count(const sumac_space *space, int block);
void space_cell_keys(const sumac_space *space, sumac_index cell, sumac_index *keys);

/** One component's unknown at each local index of a cell: `unknowns` is [n_dofs]. A hanging face or edge has
 *  those of the whole coarse one, along this cell's axes. In a periodic space an unknown may occur twice. */
void space_cell_unknowns(const sumac_space *space, sumac_index cell, int component, sumac_index *unknowns);

/** One component's values at all of a cell's nodes, the hanging ones included: `cell_values` is [n_dofs].
 *  `values` has the ghosts too. */
void space_gather_cell(const sumac_space *space, const double *values, sumac_index cell, int component,
                       double *cell_values);

/** Refuses an array, called `what`, that is NULL or whose length is not the one wanted. */
sumac_status space_check_array(const void *array, const char *what, int64_t length, int64_t wanted);

/** An unknown, the position of its node, and a function's value for its component there. */
typedef struct {
    sumac_index unknown;
    int component, dim;
    double x[3], value;
} unknown_sample;

typedef sumac_status sample_visitor(const unknown_sample *sample, void *target);

/** Visits each unknown that some cell has and for which `pending` is set, and clears it. That has a flag for
 * each ghost too. `function` is called once at each of their nodes, unless it is NULL. A visit that fails is
 * the last. */
sumac_status space_sample(const sumac_space *space, bool *pending, sumac_function *function, void *context,
                          sample_visitor *visit, void *target);

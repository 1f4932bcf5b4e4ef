/* What the library's other parts see of a space. */
#pragma once

#include <sumac/space.h>

#include "comm/ghosts.h"
#include "element/basis_1d.h"
#include "partition/part.h"
#include "space/map.h"

/** All arrays are owned. */
struct sumac_space {
    owners owners;
    sumac_mesh *mesh; /* kept alive */
    sumac_family family;
    int degree;
    int components;
    int nodes_per_cell;
    sumac_index n_unknowns; /* this rank's own; a map goes on from there with its ghosts */
    ghost_plan ghosts;      /* zeroed on a whole mesh */

    sumac_index *cell_order; /* [n_cells]: the cells along the curve; the same for all spaces of a mesh */
    uint8_t *cell_parity;    /* [n_cells], below 2^dim: where the mesh is a lattice, equal ones never touch */
    uint16_t *masks;         /* [n_cells]; NULL if all are 0 */

    /* True for our own numbering: two cells that share an unknown then share one of component 0 at a corner.
     */
    bool color_by_vertices;

    node_map nodes; /* our own numbering: component c of node n is unknown n * components + c */
    union {
        sumac_index *application_map; /* or an application's, [n_cells][components][nodes_per_cell] */
        sumac_index *host_map;
    };

    bool unjoined; /* it leaves out the mesh's own pairs, and has no others */
    int64_t n_periodic;
    sumac_periodic_pair *periodic; /* the options' pairs, with their strings */
    uint8_t *periodic_sides;       /* [n_cells], a bit for each side that has a partner; NULL if none has */
    uint8_t *named_sides;          /* the same for the options' pairs alone; set with `periodic_sides` */
    bool lost_boundary;            /* the mesh's own pairs leave no face of the boundary, on any rank */
};

static inline sumac_comm *space_comm(const sumac_space *space)
{
    return space ? mesh_comm(space->mesh) : NULL;
}

/** How many the map can name: the own ones and the ghosts. */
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
    sumac_space space; /* borrows all but its map, which has only these cells; never retain or destroy it */
    sumac_index n_copies;
    sumac_index *copies; /* those own unknowns, rising */
} space_excerpt;

/** `cells` has a flag for each. Free the excerpt whatever the status. */
sumac_status space_excerpt_create(const sumac_space *space, const bool *cells, space_excerpt *out);
void space_excerpt_free(space_excerpt *excerpt);

/** One entry of what space_cell_unknowns gives. */
static inline sumac_index space_unknown(const sumac_space *space, sumac_index cell, int component, int slot)
{
    if (!space->host_map) return node_map_get(&space->nodes, cell, slot) * space->components + component;
    return space->host_map[((int64_t)cell * space->components + component) * space->nodes_per_cell + slot];
}

static inline unsigned space_cell_mask(const sumac_space *space, sumac_index cell)
{
    return space->masks ? space->masks[cell] : 0;
}

/** For the faces that `tag` selects, to put a condition on them. Without a tag it drops the periodic ones,
 * which are no part of the whole boundary. With one it refuses those that are periodic only by the mesh's own
 * pairs. */
sumac_status space_screen_sides(const sumac_space *space, const char *tag, mesh_side *sides, int64_t *count);

/** Before values or a face term are put on the whole boundary: refuses if the mesh's own pairs leave none. */
sumac_status space_check_whole_boundary(const sumac_space *space);

/** Collective. A space of one component without the mesh's own periodic pairs, so that each node has one
 *  position. */
sumac_status space_create_unjoined(const sumac_mesh *mesh, int degree, sumac_space **space);

/** Adds an owner, who calls sumac_space_destroy. */
sumac_space *space_retain(const sumac_space *space);

/** How many keys a cell of a block has. A cell's keys are a few of its unknowns that stand for all of them:
 * two cells that share an unknown also share a key. A key may occur twice in a cell, as an unknown may. */
int space_key_count(const sumac_space *space, int block);
void space_cell_keys(const sumac_space *space, sumac_index cell, sumac_index *keys);

/** The unknowns of one component in a cell's slots, in tensor order: `unknowns` is [nodes_per_cell]. The
 * slots of a hanging face or edge hold those of the whole coarse one, turned into this cell's axes. In a
 * periodic space an unknown may fill several slots. */
void space_cell_unknowns(const sumac_space *space, sumac_index cell, int component, sumac_index *unknowns);

/** From the nodes of a line to those of its lower and upper half. */
typedef struct {
    double values[2][BASIS_MAX * BASIS_MAX];
} half_tables;

void half_tables_fill(int degree, half_tables *halves);

/** One component's values at all of a cell's nodes, [nodes_per_cell], from `values`, ghosts included. */
void space_cell_values(const sumac_space *space, const half_tables *halves, const double *values,
                       sumac_index cell, int component, double *cell_values);

/** Refuses an array, called `what`, that is NULL or whose length is not the one wanted. */
sumac_status space_check_array(const void *array, const char *what, int64_t length, int64_t wanted);

/** Receives a node's position and its unknown for each component, or -1 in place of one that is not pending.
 */
typedef void node_visitor(const double x[3], const sumac_index *unknowns, void *context);

/** Visits each unknown that some cell has and for which `pending` is set, and clears it. That has a flag for
 * each ghost too. */
sumac_status space_visit_nodes(const sumac_space *space, bool *pending, node_visitor *visit, void *context);

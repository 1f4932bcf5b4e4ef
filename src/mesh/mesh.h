/* What the rest of the library sees of a mesh. element/reference_cell.h numbers the entities of a cell. */
#pragma once

#include <sumac/mask.h>
#include <sumac/mesh.h>

#include "core/memory.h"
#include "element/element.h"

enum {
    MESH_MAX_DEGREE = 10, /* of the geometry */
    MESH_MAX_NODES = (MESH_MAX_DEGREE + 1) * (MESH_MAX_DEGREE + 1) * (MESH_MAX_DEGREE + 1),
    MESH_MAX_LEVEL = 30,         /* halvings of a cell's lengths */
    MESH_MAX_BLOCKS = 4,         /* the most shapes of one dimension */
    MESH_PARALLEL_MINIMUM = 4096 /* loops over fewer items are not worth waking threads for */
};

/** One side of one cell. */
typedef struct {
    sumac_index cell;
    int side;
} mesh_side;

/** A vertex, an edge, a face or the interior of a cell: entities[dim][index] of its reference cell. */
typedef struct {
    int dim, index;
} cell_entity;

/** An edge or face of `cell` that takes its unknowns from one of `source`: the coarse one that it hangs on,
 *  or its periodic partner. Corner corners[k] stands for the source's corner source_corners[k], for each
 * corner k of the edge's or face's own shape. */
typedef struct {
    sumac_index cell;
    sumac_index source;
    uint8_t dim; /* 1 for an edge (also the face of a 2D cell), 2 for a face in 3D */
    uint8_t corners[MAX_SIDE_CORNERS];
    uint8_t source_corners[MAX_SIDE_CORNERS];
    uint8_t anchor; /* 1 + the corner shared with a coarser source; 0 if the two coincide */
} mesh_link;

/** What the caller means by cells that meet without being joined. */
typedef struct {
    sumac_coincident coincident;
    sumac_overlap overlap;
} mesh_choices;

typedef struct mesh_origin mesh_origin;
typedef struct mesh_tags mesh_tags;
typedef struct mesh_part mesh_part;

/** The cells of one shape. It owns its element and its arrays, and may be empty. */
typedef struct {
    const element *geometry; /* of the cells' maps; geometry->cell is the shape */
    sumac_index first_cell, n_cells;
    sumac_index *entities[3]; /* [d] is [n_cells][the shape's n_entities[d]], for d below the mesh's dim */
    double *nodes;            /* [n_cells][geometry->n_dofs][dim]; NULL at degree 1 */
} cell_block;

/** All arrays are owned. Every Jacobian is positive, but may touch zero, as at a straight angle. */
struct sumac_mesh {
    owners owners;
    int dim;
    sumac_index n_cells; /* numbered block after block */
    int n_blocks;        /* at least 1, and no two have the same shape */
    cell_block blocks[MESH_MAX_BLOCKS];

    /* Topology. A hanging face or edge and the coarse one that it lies in have different numbers. */
    union {
        sumac_index n_entities[3]; /* vertices, edges and, in 3D, faces */
        sumac_index n_vertices;
    };
    sumac_index n_faces;  /* n_entities[dim - 1]: the faces of a 2D mesh are its edges */
    uint32_t *face_cells; /* [n_faces]: the sum of its one or two cells, each counted from 1 */

    /* Hanging nodes: one link for each face and edge bit of each mask. No source edge or face itself has a
     * hanging node. */
    uint16_t *masks; /* [n_cells]; NULL if nothing hangs */
    int64_t n_hanging_links;
    mesh_link *hanging_links; /* in the order of their cells */

    uint8_t *boundary_sides; /* [n_cells]; bit s is set if side s lies in the boundary */
    double *vertices;        /* [n_vertices][dim] */
    double rounding;         /* how far storage can have moved a node, as a share of its distance from 0 */
    bool *mirrored; /* [n_cells]: it came inside out, and its x and y were swapped; NULL if none did */
    mesh_tags *tags;
    struct periodic_table *periodic; /* its own pairs, or NULL; see periodic/table.h */

    sumac_bodies_info bodies; /* of the whole mesh that this one descends from */
    mesh_choices choices;

    /* What it descends from; see origins.h. */
    mesh_origin *origins;      /* [n_cells]; NULL in a mesh that is its own root */
    uint64_t root_fingerprint; /* set with `origins` */

    mesh_part *part; /* NULL in a whole mesh; see part.h */
};

static inline const cell_block *mesh_block_of(const sumac_mesh *mesh, int64_t cell)
{
    const cell_block *block = &mesh->blocks[mesh->n_blocks - 1];
    while (cell < block->first_cell) block--;
    return block;
}

static inline const reference_cell *mesh_shape_of(const sumac_mesh *mesh, int64_t cell)
{
    return mesh_block_of(mesh, cell)->geometry->cell;
}

/** The mesh's numbers for a cell's entities of dimension d, which must be below the mesh's. */
static inline sumac_index *entities_of(const sumac_mesh *mesh, int d, int64_t cell)
{
    const cell_block *block = mesh_block_of(mesh, cell);
    return block->entities[d] + (cell - block->first_cell) * block->geometry->cell->n_entities[d];
}

static inline sumac_index *vertices_of(const sumac_mesh *mesh, int64_t cell)
{
    return entities_of(mesh, 0, cell);
}

/** A cell's row of its block's `nodes`, or NULL if its geometry has degree 1. */
static inline double *curved_nodes_of(const sumac_mesh *mesh, int64_t cell)
{
    const cell_block *block = mesh_block_of(mesh, cell);
    return block->nodes ? block->nodes + (cell - block->first_cell) * block->geometry->n_dofs * mesh->dim
                        : NULL;
}

static inline sumac_index face_of(const sumac_mesh *mesh, mesh_side side)
{
    return entities_of(mesh, mesh->dim - 1, side.cell)[side.side];
}

/** The other cell that has this face, or -1. A hanging face has none, and nor has the coarse one under it. */
static inline sumac_index mesh_neighbour(const sumac_mesh *mesh, mesh_side side)
{
    return (sumac_index)(mesh->face_cells[face_of(mesh, side)] - (uint32_t)side.cell - 1) - 1;
}

static inline bool side_is_boundary(const sumac_mesh *mesh, mesh_side side)
{
    return mesh->boundary_sides[side.cell] >> side.side & 1;
}

/** Lists a side's vertices in the order of its own corners, and returns their number. */
static inline int side_vertices(const sumac_mesh *mesh, mesh_side side, sumac_index *out)
{
    const reference_entity *face = shape_side(mesh_shape_of(mesh, side.cell), side.side);
    const sumac_index *vertices = vertices_of(mesh, side.cell);
    const int n = shape_corners(face->shape);
    for (int k = 0; k < n; k++) out[k] = vertices[face->corners[k]];
    return n;
}

/** Which corner of a cell a vertex is; -1 if none. */
static inline int corner_of(const sumac_mesh *mesh, int64_t cell, sumac_index vertex)
{
    const sumac_index *vertices = vertices_of(mesh, cell);
    for (int corner = 0, n = shape_corners(mesh_shape_of(mesh, cell)); corner < n; corner++)
        if (vertices[corner] == vertex) return corner;
    return -1;
}

/** Whether two vertices are the ends of one of a cell's edges. */
bool cell_has_edge(const sumac_mesh *mesh, int64_t cell, sumac_index a, sumac_index b);

/** Whether the mesh is one block of quadrilaterals or hexahedra. All parts of a mesh agree on that. */
static inline bool mesh_is_tensor(const sumac_mesh *mesh)
{
    return mesh->n_blocks == 1 && mesh->blocks[0].geometry->cell->tensor;
}

/** Refuses any other mesh by the name of its shape. `what` is a noun phrase, such as "refinement". */
sumac_status mesh_require_tensor(const sumac_mesh *mesh, const char *what);

/** Adds an owner, who calls sumac_mesh_destroy. */
sumac_mesh *mesh_retain(const sumac_mesh *mesh);

/** Refuses a caller's number of a cell that is out of range. */
sumac_status mesh_check_cell(const sumac_mesh *mesh, int64_t cell);

/** The nodes of a cell's map, in the order of its block's element: `nodes` is [n_dofs][dim]. */
void mesh_cell_nodes(const sumac_mesh *mesh, sumac_index cell, double *nodes);

/** The faces that carry `tag`, each once, or with NULL those of the boundary; `sides` is the caller's to
 *  free. A tag that the mesh lacks is refused with a list of those that it has. */
sumac_status mesh_select_sides(const sumac_mesh *mesh, const char *tag, mesh_side **sides, int64_t *count);

/** Both arrays are the caller's to free, also after a failure. */
typedef struct {
    int64_t count;
    mesh_side *sides;
    bool *inward; /* the normal points into the cell; only on a hanging face */
} face_selection;

/** The same faces with their normals. With `needs_side`, one that is tagged from both sides is refused. */
sumac_status mesh_select_faces(const sumac_mesh *mesh, const char *tag, bool needs_side,
                               face_selection *faces);

/** The nodes in one entity of a cell and in the entity's boundary, or only the one in its middle. */
typedef struct {
    sumac_index cell;
    cell_entity entity;
    bool only_middle;
} mesh_nodes;

/** A tag's text for a message: without the prefix "number:", which Python gives every integer. */
const char *tag_as_shown(const char *text);

/** Whether a tag that is to be fixed stands for nodes, or else for faces. Refuses an ambiguous one. */
sumac_status mesh_tag_means_nodes(const sumac_mesh *mesh, const char *tag, bool *means_nodes);

/** What a node tag holds in each cell. Refuses one that does not tell which nodes of a space of this degree
 * it means. `nodes` is the caller's to free, also after a failure. */
sumac_status mesh_select_nodes(const sumac_mesh *mesh, const char *tag, int degree, mesh_nodes **nodes,
                               int64_t *count);

/** Sets selected[cell] for the cells that carry `tag`, or with NULL for all, and clears it for the others. */
sumac_status mesh_select_cells(const sumac_mesh *mesh, const char *tag, bool *selected);

/** The least tag of every cell, 0 if it has none: `tags` is [n_cells]. */
void mesh_least_cell_tags(const sumac_mesh *mesh, int32_t *tags);

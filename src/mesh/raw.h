/* A mesh as a source gives it, before topology and validation. */
#pragma once

#include "mesh/mesh.h"

typedef struct {
    int64_t cell;
    int32_t tag;
} raw_cell_tag;

/** A face is given by its corner points in any order or, if corners[0] < 0, as a cell's side. It has two
 * corners in 2D, and a triangle's fourth is -1. Inside the mesh, its normal follows the first three corners
 * by the right-hand rule, points to the right of the way from the first to the second in 2D, or points out of
 * that cell. */
typedef struct {
    int64_t corners[MAX_SIDE_CORNERS];
    int64_t cell;
    int side;
    int32_t tag;
    bool inward; /* with a side: the normal points into the cell */
} raw_face_tag;

typedef enum {
    NODES_OF_SET,   /* the point `first`, which spans edges, faces and cells with the others of its set */
    NODES_OF_POINT, /* the point `first` alone */
    NODES_OF_EDGE,  /* the edge between the points `first` and `second`, to be given in both directions */
    NODES_OF_PLACE  /* in the cell `first`, the packed node_place `second` */
} node_source;

typedef struct {
    node_source source;
    int32_t tag;
    int64_t first, second;
} raw_node_tag;

typedef struct {
    sumac_tag_kind kind;
    int32_t tag;
    char *name; /* owned */
} raw_tag_name;

/** How files tell the kind of a tag with a name, in a mesh of dimension `dim`. */
static inline int tag_name_dimension(const raw_tag_name *name, int dim)
{
    return name->kind == SUMAC_NODE_TAGS ? 0 : dim - (name->kind == SUMAC_FACE_TAGS);
}

typedef struct {
    const reference_cell *shape;
    int geometry_degree;
    int64_t n_cells;
    int64_t *cells; /* [n_cells][nodes]: points from 0, unchecked, in the order of the geometry's element */
} raw_block;

/** Starts zeroed, and owns its arrays. 0 is a tag like any other. A tag that is given twice counts once. */
typedef struct {
    int dim;
    bool conforming; /* by construction, which spares the search for hanging vertices */
    mesh_choices choices;
    int64_t n_points;
    double *points;         /* [n_points][dim]; those that no cell uses may hold anything */
    int64_t n_added_points; /* the last ones, which complete serendipity cells and are in no node set */
    int n_blocks;           /* at least 1, each of another shape; cells are numbered block after block */
    raw_block blocks[MESH_MAX_BLOCKS];
    int64_t n_cell_tags;
    raw_cell_tag *cell_tags;
    int64_t n_face_tags;
    raw_face_tag *face_tags;
    int64_t n_node_tags;
    raw_node_tag *node_tags;
    int64_t n_names;
    raw_tag_name *names;
} raw_mesh;

void raw_mesh_free(raw_mesh *raw);

/** How many corners a tagged face lists. */
static inline int raw_face_corners(const raw_mesh *raw, const raw_face_tag *face)
{
    return raw->dim == 2 ? 2 : face->corners[3] == -1 ? 3 : 4;
}

/** A point's role in the mesh: one of these or, for a corner, its vertex's number plus POINT_VERTEX. */
enum {
    POINT_UNUSED,
    POINT_NODE,
    POINT_VERTEX
};

/** A cell's points, once `mesh` has been allocated for these blocks. */
static inline const int64_t *raw_points_of(const raw_mesh *raw, const sumac_mesh *mesh, int64_t cell)
{
    const cell_block *block = mesh_block_of(mesh, cell);
    return raw->blocks[block - mesh->blocks].cells + (cell - block->first_cell) * block->geometry->n_dofs;
}

/** What mesh_build changed or left out. */
typedef struct {
    int64_t unused_points;
    int64_t mirrored_cells;  /* they were inside out everywhere, and their x and y were swapped */
    int64_t unmatched_faces; /* tagged, but the face of no cell */
    int64_t unmatched_nodes; /* tagged points and ends of edges that have no place in a cell */
} mesh_changes;

/** Validates, drops unused points and empty blocks, mirrors inside-out cells, and finds topology, tagged
 * faces and hanging nodes. It consumes `raw`, also on failure, freeing its arrays early to keep the peak of
 * memory low. */
sumac_status mesh_build(raw_mesh *raw, sumac_mesh **mesh, mesh_changes *changes);

/** The same, but refuses a tagged face that no cell has. Where there is no report to note it in, a lost tag
 *  would be a lost boundary condition. */
sumac_status mesh_build_strictly(raw_mesh *raw, sumac_mesh **mesh);

/** These fill a zeroed raw mesh, which must be freed also on failure. */
sumac_status raw_mesh_from_arrays(const sumac_mesh_arrays *arrays, raw_mesh *raw);
sumac_status raw_mesh_from_blocks(const sumac_mesh_arrays *arrays, int n_blocks,
                                  const sumac_cell_block *blocks, raw_mesh *raw);

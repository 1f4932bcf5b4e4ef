/* A mesh as a source gives it, before topology and validation. */
#pragma once

#include "mesh/mesh.h"

typedef struct {
    int64_t cell;
    int32_t tag;
} raw_cell_tag;

/** A face is given by its corner points in any order (two in 2D) or, if corners[0] < 0, as a cell's side. */
typedef struct {
    int64_t corners[4];
    int64_t cell;
    int side;
    int32_t tag;
} raw_face_tag;

typedef struct {
    sumac_tag_kind kind;
    int32_t tag;
    char *name; /* owned */
} raw_tag_name;

/** Starts zeroed, and owns its arrays. A tag of 0 is no tag, and a tag that is given twice counts once. */
typedef struct {
    int dim;
    int geometry_degree;
    bool conforming; /* by construction, which spares the search for hanging vertices */
    int64_t n_points;
    double *points; /* [n_points][dim]; those that no cell uses may hold anything */
    int64_t n_cells;
    int64_t *cells; /* [n_cells][(geometry_degree + 1)^dim] points in tensor order, from 0, not yet checked */
    int64_t n_cell_tags;
    raw_cell_tag *cell_tags;
    int64_t n_face_tags;
    raw_face_tag *face_tags;
    int64_t n_names;
    raw_tag_name *names;
} raw_mesh;

void raw_mesh_free(raw_mesh *raw);

/** What mesh_build changed or left out. */
typedef struct {
    int64_t unused_points;
    int64_t turned_cells;    /* inside out everywhere, and mirrored by swapping their x and y axes */
    int64_t unmatched_faces; /* tagged, but the face of no cell */
} mesh_changes;

/** Validates, drops unused points, turns inside-out cells, and finds topology, tagged faces and hanging
 *  nodes. It consumes `raw`, also on failure, freeing its arrays early to keep the peak of memory low. */
sumac_status mesh_build(raw_mesh *raw, sumac_mesh **mesh, mesh_changes *changes);

/** The same, but refuses a tagged face that no cell has. Where there is no report to note it in, a lost tag
 *  would be a lost boundary condition. */
sumac_status mesh_build_strictly(raw_mesh *raw, sumac_mesh **mesh);

/** Fills a zeroed raw mesh, which must be freed also on failure. */
sumac_status raw_mesh_from_arrays(const sumac_mesh_arrays *arrays, raw_mesh *raw);

/** For each node of a VTK Lagrange cell, its place in tensor order: `places` is [(degree + 1)^dim]. Degrees 1
 *  and 2 are also VTK's linear, biquadratic and triquadratic cells. */
void mesh_vtk_order(int dim, int degree, int *places);

/* A mesh from the caller's arrays. */
#include <inttypes.h>
#include <string.h>

#include "core/options.h"
#include "mesh/bodies/bodies.h"

static sumac_status find_kind(const sumac_mesh_arrays *given, raw_mesh *raw)
{
    if (given->cell_type != SUMAC_QUADRILATERAL && given->cell_type != SUMAC_HEXAHEDRON)
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "the cell type %d is not supported: set SUMAC_QUADRILATERAL or SUMAC_HEXAHEDRON",
                    (int)given->cell_type);
    raw->dim = given->cell_type == SUMAC_HEXAHEDRON ? 3 : 2;
    for (int degree = 1; degree <= MESH_MAX_DEGREE; degree++) {
        raw->geometry_degree = degree;
        if (given->nodes_per_cell == 0 || given->nodes_per_cell == int_power(degree + 1, raw->dim))
            return SUMAC_OK;
    }
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "cells of %d nodes are not supported: they need (degree + 1)^%d, for a degree from 1 to %d",
                given->nodes_per_cell, raw->dim, MESH_MAX_DEGREE);
}

static sumac_status check_array(int64_t count, const void *array, const char *what)
{
    sumac_index narrow = 0;
    const sumac_status status = index_narrow(count, what, &narrow);
    if (!status && count > 0 && !array) return FAIL(SUMAC_ERROR_ARGUMENT, "the array of %s is NULL", what);
    return status;
}

static sumac_status check_arrays(const sumac_mesh_arrays *given, int dim)
{
    sumac_status status = options_check_enum((int)given->node_order, SUMAC_ORDER_TENSOR, "node order");
    if (!status) status = mesh_check_size(dim, given->n_cells);
    if (!status) status = check_array(given->n_points, given->points, "points");
    if (!status) status = check_array(given->n_cells, given->cells, "cells");
    if (!status) status = check_array(given->n_tagged_faces, given->tagged_faces, "tagged faces");
    if (!status) status = check_array(given->n_tagged_faces, given->face_tags, "face tags");
    return status;
}

static sumac_status copy_points_and_cells(const sumac_mesh_arrays *given, raw_mesh *raw)
{
    const int n = int_power(raw->geometry_degree + 1, raw->dim);
    raw->n_points = given->n_points;
    raw->n_cells = given->n_cells;
    sumac_status status = ALLOCATE(raw->points, raw->n_points * raw->dim);
    if (!status) status = ALLOCATE(raw->cells, raw->n_cells * n);
    if (status) return status;
    if (raw->n_points > 0) memcpy(raw->points, given->points, raw->n_points * raw->dim * sizeof(double));
    int places[MESH_MAX_NODES];
    for (int i = 0; i < n; i++) places[i] = i;
    if (given->node_order == SUMAC_ORDER_VTK) mesh_vtk_order(raw->dim, raw->geometry_degree, places);
    for (int64_t cell = 0; cell < raw->n_cells; cell++)
        for (int i = 0; i < n; i++) raw->cells[cell * n + places[i]] = given->cells[cell * n + i];
    return SUMAC_OK;
}

/* In arrays 0 is no tag. */
static sumac_status copy_tags(const sumac_mesh_arrays *given, raw_mesh *raw)
{
    sumac_status status = ALLOCATE(raw->cell_tags, given->cell_tags ? given->n_cells : 0);
    if (!status) status = ALLOCATE(raw->face_tags, given->n_tagged_faces);
    if (status) return status;
    for (int64_t cell = 0; given->cell_tags && cell < given->n_cells; cell++)
        if (given->cell_tags[cell])
            raw->cell_tags[raw->n_cell_tags++] = (raw_cell_tag){cell, given->cell_tags[cell]};
    const int n = 1 << (raw->dim - 1);
    for (int64_t face = 0; face < given->n_tagged_faces; face++) {
        if (!given->face_tags[face]) continue;
        raw_face_tag *copy = &raw->face_tags[raw->n_face_tags++];
        copy->tag = given->face_tags[face];
        memcpy(copy->corners, given->tagged_faces + face * n, n * sizeof *copy->corners);
        if (copy->corners[0] < 0)
            return FAIL(SUMAC_ERROR_MESH,
                        "tagged face %" PRId64 " has the point index %" PRId64 ", which is out of range",
                        face, copy->corners[0]);
    }
    return SUMAC_OK;
}

sumac_status raw_mesh_from_arrays(const sumac_mesh_arrays *arrays, raw_mesh *raw)
{
    sumac_mesh_arrays given;
    sumac_status status = OPTIONS_READ(given, arrays);
    if (!status) status = find_kind(&given, raw);
    if (!status) status = check_arrays(&given, raw->dim);
    if (!status) status = mesh_choose(given.coincident, given.overlap, &raw->choices);
    if (!status && !given.coincident) raw->choices.coincident = SUMAC_COINCIDENT_CRACK;
    if (!status) status = copy_points_and_cells(&given, raw);
    return status ? status : copy_tags(&given, raw);
}

sumac_status mesh_build_strictly(raw_mesh *raw, sumac_mesh **mesh)
{
    mesh_changes changes = {0};
    const sumac_status status = mesh_build(raw, mesh, &changes);
    if (changes.unmatched_faces == 0) return status;
    sumac_mesh_destroy(*mesh);
    *mesh = NULL;
    return FAIL(SUMAC_ERROR_MESH, "%" PRId64 " of the tagged faces are the face of no cell",
                changes.unmatched_faces);
}

sumac_status sumac_mesh_create(const sumac_mesh_arrays *arrays, sumac_mesh **mesh)
{
    sumac_status status = REQUIRE(mesh);
    if (status) return status;
    *mesh = NULL;
    raw_mesh raw = {0};
    status = REQUIRE(arrays);
    if (!status) status = raw_mesh_from_arrays(arrays, &raw);
    if (!status) status = mesh_build_strictly(&raw, mesh);
    raw_mesh_free(&raw);
    return status;
}

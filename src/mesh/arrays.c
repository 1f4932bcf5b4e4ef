/* A mesh from the caller's arrays. */
#include <inttypes.h>
#include <string.h>

#include "core/options.h"
#include "mesh/bodies/bodies.h"
#include "mesh/node_order.h"

static sumac_status describe_block(const sumac_cell_block *given, raw_block *block)
{
    block->shape = reference_cell_of(given->cell_type);
    if (!block->shape)
        return FAIL(
            SUMAC_ERROR_UNSUPPORTED,
            "the cell type %d is not supported: set a shape of sumac_cell_type, such as SUMAC_HEXAHEDRON",
            (int)given->cell_type);
    for (block->geometry_degree = 1; block->geometry_degree <= MESH_MAX_DEGREE; block->geometry_degree++)
        if (!given->nodes_per_cell ||
            given->nodes_per_cell == lagrange_size(block->shape, block->geometry_degree))
            return mesh_check_cell_count(block->shape, given->n_cells);
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "%s of %d nodes are not supported: they need %d, %d, %d and so on, for a degree from 1 to %d",
                block->shape->plural, given->nodes_per_cell, lagrange_size(block->shape, 1),
                lagrange_size(block->shape, 2), lagrange_size(block->shape, 3), MESH_MAX_DEGREE);
}

static sumac_status check_array(int64_t count, const void *array, const char *what)
{
    sumac_index narrow = 0;
    const sumac_status status = index_narrow(count, what, &narrow);
    if (!status && count > 0 && !array) return FAIL(SUMAC_ERROR_ARGUMENT, "the array of %s is NULL", what);
    return status;
}

/** Adds the count of a caller's block to the raw block of its shape, which it starts if there is none. */
static sumac_status count_block(const sumac_cell_block *given, raw_mesh *raw)
{
    raw_block kind = {0}, *home = raw->blocks;
    sumac_status status = describe_block(given, &kind);
    if (!status) status = check_array(given->n_cells, given->cells, "cells");
    if (status) return status;
    if (raw->n_blocks && kind.shape->dim != raw->dim)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s and %s cannot be in one mesh: their dimensions differ",
                    home->shape->plural, kind.shape->plural);
    raw->dim = kind.shape->dim;
    while (home->shape && home->shape != kind.shape) home++;
    if (!home->shape) raw->blocks[raw->n_blocks++] = kind;
    if (home->geometry_degree != kind.geometry_degree)
        return FAIL(
            SUMAC_ERROR_UNSUPPORTED,
            "the blocks of %s have the degrees %d and %d: cells of one shape need the same number of nodes",
            kind.shape->plural, home->geometry_degree, kind.geometry_degree);
    home->n_cells += given->n_cells;
    return mesh_check_cell_count(home->shape, home->n_cells);
}

/** Fills a raw block, whose cells count from `first_cell`, from those of the caller's that have its shape. */
static sumac_status copy_cells(const sumac_cell_block *given, const sumac_cell_block *end,
                               sumac_node_order order, int64_t first_cell, raw_block *block, raw_mesh *raw)
{
    const element *geometry = NULL;
    sumac_status status = element_create_geometry(block->shape, block->geometry_degree, &geometry);
    if (status) return status;
    const int n = geometry->n_dofs;
    int local[MESH_MAX_NODES];
    if (order == SUMAC_ORDER_VTK)
        status = node_order_vtk(geometry, local);
    else
        node_order_lexicographic(geometry, local);
    element_destroy(geometry);
    if (!status) status = ALLOCATE(block->cells, block->n_cells * n);
    for (int64_t row = 0; !status && given < end; given++)
        for (int64_t cell = 0; given->cell_type == block->shape->type && cell < given->n_cells;
             cell++, row++) {
            for (int i = 0; i < n; i++) block->cells[row * n + local[i]] = given->cells[cell * n + i];
            if (given->cell_tags && given->cell_tags[cell]) /* in arrays 0 is no tag */
                raw->cell_tags[raw->n_cell_tags++] = (raw_cell_tag){first_cell + row, given->cell_tags[cell]};
        }
    return status;
}

/** The most corners that a side of any block has, also of one without cells. */
static int face_row_length(const raw_mesh *raw)
{
    int most = 0;
    for (const raw_block *block = raw->blocks; block < raw->blocks + raw->n_blocks; block++)
        for (int side = 0; side < shape_sides(block->shape); side++)
            if (shape_corners(shape_side(block->shape, side)->shape) > most)
                most = shape_corners(shape_side(block->shape, side)->shape);
    return most;
}

static sumac_status copy_face_tags(const sumac_mesh_arrays *given, raw_mesh *raw)
{
    const sumac_status status = ALLOCATE(raw->face_tags, given->n_tagged_faces);
    if (status) return status;
    const int n = face_row_length(raw);
    for (int64_t face = 0; face < given->n_tagged_faces; face++) {
        if (!given->face_tags[face]) continue;
        raw_face_tag *copy = &raw->face_tags[raw->n_face_tags++];
        *copy = (raw_face_tag){.corners[3] = -1, .tag = given->face_tags[face]};
        memcpy(copy->corners, given->tagged_faces + face * n, n * sizeof *copy->corners);
        if (copy->corners[0] < 0)
            return FAIL(SUMAC_ERROR_MESH,
                        "tagged face %" PRId64 " has the point index %" PRId64 ", which is out of range",
                        face, copy->corners[0]);
    }
    return SUMAC_OK;
}

static sumac_status copy_all(const sumac_mesh_arrays *given, int n_blocks, const sumac_cell_block *blocks,
                             raw_mesh *raw)
{
    sumac_status status = SUMAC_OK;
    int64_t n_tagged = 0, first_cell = 0;
    for (int k = 0; !status && k < n_blocks; k++) {
        status = count_block(&blocks[k], raw);
        if (!status && blocks[k].cell_tags) n_tagged += blocks[k].n_cells;
    }
    if (!status) status = options_check_enum((int)given->node_order, SUMAC_ORDER_TENSOR, "node order");
    if (!status) status = check_array(given->n_points, given->points, "points");
    if (!status) status = check_array(given->n_tagged_faces, given->tagged_faces, "tagged faces");
    if (!status) status = check_array(given->n_tagged_faces, given->face_tags, "face tags");
    if (!status) status = mesh_choose(given->coincident, given->overlap, &raw->choices);
    if (!given->coincident) raw->choices.coincident = SUMAC_COINCIDENT_CRACK;
    raw->n_points = given->n_points;
    if (!status) status = ALLOCATE(raw->points, raw->n_points * raw->dim);
    if (!status && raw->n_points)
        memcpy(raw->points, given->points, raw->n_points * raw->dim * sizeof(double));
    if (!status) status = ALLOCATE(raw->cell_tags, n_tagged);
    for (raw_block *block = raw->blocks; !status && block < raw->blocks + raw->n_blocks; block++) {
        status = copy_cells(blocks, blocks + n_blocks, given->node_order, first_cell, block, raw);
        first_cell += block->n_cells;
    }
    return status ? status : copy_face_tags(given, raw);
}

sumac_status raw_mesh_from_arrays(const sumac_mesh_arrays *arrays, raw_mesh *raw)
{
    sumac_mesh_arrays given;
    const sumac_status status = OPTIONS_READ(given, arrays);
    const sumac_cell_block block = {sizeof block,  given.cell_type, given.nodes_per_cell,
                                    given.n_cells, given.cells,     given.cell_tags};
    return status ? status : copy_all(&given, 1, &block, raw);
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

/** The caller's structs lie as far apart as their size says. `ours` is the caller's to free. */
static sumac_status read_blocks(int n_blocks, const sumac_cell_block *blocks, sumac_cell_block **ours)
{
    if (n_blocks < 1)
        return FAIL(SUMAC_ERROR_ARGUMENT, "there are %d blocks, but a mesh needs one at least", n_blocks);
    sumac_status status = ALLOCATE(*ours, n_blocks);
    for (int k = 0; !status && k < n_blocks; k++) {
        const sumac_cell_block *theirs = (const void *)((const char *)blocks + k * blocks->size);
        status = theirs->size == blocks->size
                     ? OPTIONS_READ((*ours)[k], theirs)
                     : FAIL(SUMAC_ERROR_ARGUMENT,
                            "the size fields of blocks 0 and %d differ: set each to the struct's sizeof", k);
    }
    return status;
}

sumac_status raw_mesh_from_blocks(const sumac_mesh_arrays *arrays, int n_blocks,
                                  const sumac_cell_block *blocks, raw_mesh *raw)
{
    sumac_mesh_arrays given;
    sumac_cell_block *ours = NULL;
    sumac_status status = REQUIRE(arrays);
    if (!status) status = REQUIRE(blocks);
    if (!status) status = OPTIONS_READ(given, arrays);
    if (!status &&
        (given.cell_type || given.nodes_per_cell || given.n_cells || given.cells || given.cell_tags))
        status = FAIL(SUMAC_ERROR_ARGUMENT, "the arrays describe cells too: give all cells in the blocks");
    if (!status) status = read_blocks(n_blocks, blocks, &ours);
    if (!status) status = copy_all(&given, n_blocks, ours, raw);
    free(ours);
    return status;
}

/** Ends a public call that has filled `raw` with this status. */
static sumac_status hand_over(sumac_status status, raw_mesh *raw, sumac_mesh **mesh)
{
    *mesh = NULL;
    if (!status) status = mesh_build_strictly(raw, mesh);
    raw_mesh_free(raw);
    return status;
}

sumac_status sumac_mesh_create(const sumac_mesh_arrays *arrays, sumac_mesh **mesh)
{
    raw_mesh raw = {0};
    if (!mesh) return REQUIRE(mesh);
    return hand_over(arrays ? raw_mesh_from_arrays(arrays, &raw) : REQUIRE(arrays), &raw, mesh);
}

sumac_status sumac_mesh_create_mixed(const sumac_mesh_arrays *arrays, int n_blocks,
                                     const sumac_cell_block *blocks, sumac_mesh **mesh)
{
    raw_mesh raw = {0};
    return mesh ? hand_over(raw_mesh_from_blocks(arrays, n_blocks, blocks, &raw), &raw, mesh) : REQUIRE(mesh);
}

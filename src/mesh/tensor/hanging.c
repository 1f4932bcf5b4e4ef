#include "mesh/tensor/hanging.h"

#include "core/threads.h"

static void clear_boundary(sumac_mesh *mesh, sumac_index cell, int side)
{
    mesh->boundary_sides[cell] &= ~(1U << side);
}

/** The corner of a cell that is a parent of its hanging `corner`, and so is shared with the coarse cell. -1
 *  unless there is just one, across a half of the coarse edge or a quarter of the coarse face. */
static int find_anchor(const sumac_mesh *mesh, sumac_index cell, int corner, const midpoint *middle)
{
    const sumac_index *vertices = vertices_of(mesh, cell), *parents = middle->parents;
    int anchor = -1;
    for (int found = 0; found < 1 << mesh->dim; found++) {
        const sumac_index v = vertices[found];
        if (v != parents[0] && v != parents[1] &&
            (middle->n_parents == 2 || (v != parents[2] && v != parents[3])))
            continue;
        if (anchor >= 0 || 1 << span_dim(span_between(found, corner)) != middle->n_parents) return -1;
        anchor = found;
    }
    return anchor;
}

static void close_face(sumac_mesh *mesh, const vertex_cells *around, sumac_index vertex,
                       const midpoint *middle)
{
    clear_boundary(mesh, middle->source, span_side(midpoint_span(mesh, middle)));
    for (int64_t i = around->start[vertex]; i < around->start[vertex + 1]; i++) {
        const sumac_index cell = around->cells[i];
        const int corner = corner_of(mesh, cell, vertex), anchor = find_anchor(mesh, cell, corner, middle);
        if (anchor >= 0) clear_boundary(mesh, cell, span_side(span_between(anchor, corner)));
    }
}

void hanging_find_sources(sumac_mesh *mesh, const vertex_cells *around, midpoint *table)
{
#pragma omp parallel for schedule(dynamic, 4096)                                                             \
    num_threads(threads_if(mesh->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index vertex = 0; vertex < mesh->n_vertices; vertex++) {
        midpoint *middle = &table[vertex];
        if (middle->n_parents == 0) continue;
        middle->source = vertex_cells_find(around, mesh, middle->n_parents, middle->parents).cell;
        if (middle->source < 0) middle->n_parents = 0;
    }
    for (sumac_index vertex = 0; vertex < mesh->n_vertices; vertex++)
        if (table[vertex].n_parents == 1 << (mesh->dim - 1)) close_face(mesh, around, vertex, &table[vertex]);
}

static sumac_status refuse_uneven(const sumac_mesh *mesh, sumac_index cell, const midpoint *middle)
{
    return FAIL(SUMAC_ERROR_MESH,
                "%s has a hanging vertex on cell %d, but does not lie as a child of a cell that was halved "
                "along every axis: anisotropic refinement is not supported",
                cell_phrase(mesh, cell).text, middle->source);
}

/** The link of the edge or face between the anchor and the hanging corner across from it. False if a corner
 *  between those two does not hang on the same coarse face. */
static bool make_link(const sumac_mesh *mesh, const midpoint *table, sumac_index cell, int anchor, int across,
                      mesh_link *link)
{
    const sumac_index *vertices = vertices_of(mesh, cell), source = table[vertices[across]].source;
    const cell_span span = span_between(anchor, across),
                    coarse = midpoint_span(mesh, &table[vertices[across]]);
    const int source_anchor = corner_of(mesh, source, vertices[anchor]);
    *link = (mesh_link){
        .cell = cell, .source = source, .dim = (uint8_t)span_dim(span), .anchor = (uint8_t)(1 + anchor)};
    for (int k = 0; k < 1 << link->dim; k++) {
        const int corner = span_corner(span, k);
        int image = corner == anchor ? source_anchor : source_anchor ^ coarse.axes;
        if (corner != anchor && corner != across) {
            const midpoint *edge = &table[vertices[corner]];
            if (edge->n_parents != 2) return false;
            image = corner_of(mesh, source, edge->parents[edge->parents[0] == vertices[anchor]]);
            if (image < 0) return false;
        }
        link->corners[k] = (uint8_t)corner;
        link->source_corners[k] = (uint8_t)image;
    }
    return true;
}

/** Sets bit k of `hanging` if corner k hangs. They all must agree on the anchor. */
static sumac_status find_hanging_corners(const sumac_mesh *mesh, const midpoint *table, sumac_index cell,
                                         unsigned *hanging, int *anchor)
{
    const sumac_index *vertices = vertices_of(mesh, cell);
    for (int corner = 0; corner < 1 << mesh->dim; corner++) {
        const midpoint *middle = &table[vertices[corner]];
        if (middle->n_parents == 0) continue;
        /* An unknown is never substituted twice, so no parent may hang. */
        for (int k = 0; k < middle->n_parents; k++)
            if (table[middle->parents[k]].n_parents)
                return FAIL(SUMAC_ERROR_MESH,
                            "%s hangs on cell %d, which hangs on cell %d at the same place: that is a jump "
                            "of two levels. Balance the mesh 2:1 across faces and edges",
                            cell_phrase(mesh, cell).text, middle->source, table[middle->parents[k]].source);
        const int found = find_anchor(mesh, cell, corner, middle);
        if (found < 0 || (*hanging && found != *anchor)) return refuse_uneven(mesh, cell, middle);
        *hanging |= 1U << corner;
        *anchor = found;
    }
    return SUMAC_OK;
}

static sumac_status link_cell(sumac_mesh *mesh, const midpoint *table, sumac_index cell, int64_t *capacity)
{
    unsigned hanging = 0;
    int anchor = 0;
    sumac_status status = find_hanging_corners(mesh, table, cell, &hanging, &anchor);
    if (status || !hanging) return status;
    status = RESERVE(mesh->hanging_links, *capacity, mesh->n_hanging_links + 3);
    if (!status && !mesh->masks) status = ALLOCATE(mesh->masks, mesh->n_cells);
    if (status) return status;
    unsigned mask = anchor;
    /* Falling, so that a face comes before its edges, which then need no link of their own. */
    for (int axes = (1 << mesh->dim) - 2, linked_axes = 0; axes > 0; axes--) {
        const int across = anchor ^ axes;
        const cell_span span = span_between(anchor, across);
        if (!(hanging >> across & 1) || (span_dim(span) == 1 && axes & linked_axes)) continue;
        if (!make_link(mesh, table, cell, anchor, across, &mesh->hanging_links[mesh->n_hanging_links++]))
            return refuse_uneven(mesh, cell, &table[vertices_of(mesh, cell)[across]]);
        linked_axes |= axes;
        mask |= span_dim(span) == mesh->dim - 1 ? SUMAC_MASK_FACE(span_side(span) / 2)
                                                : SUMAC_MASK_EDGE(__builtin_ctz(axes));
    }
    mesh->masks[cell] = (uint16_t)mask;
    return SUMAC_OK;
}

sumac_status hanging_link_cells(sumac_mesh *mesh, const midpoint *table)
{
    int64_t capacity = 0;
    sumac_status status = SUMAC_OK;
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        status = link_cell(mesh, table, cell, &capacity);
    return status;
}

sumac_status hanging_table_create(const sumac_mesh *mesh, midpoint **table)
{
    *table = NULL;
    const sumac_status status = mesh->n_hanging_links ? ALLOCATE(*table, mesh->n_vertices) : SUMAC_OK;
    for (int64_t i = 0; !status && i < mesh->n_hanging_links; i++) {
        const mesh_link *link = &mesh->hanging_links[i];
        const int anchor = link_position(link, link->anchor - 1);
        for (int k = 0; k < 1 << link->dim; k++) {
            if (k == anchor) continue;
            midpoint *middle = &(*table)[vertices_of(mesh, link->cell)[link->corners[k]]];
            *middle = midpoint_of(vertices_of(mesh, link->source),
                                  span_between(link->source_corners[anchor], link->source_corners[k]));
            middle->source = link->source;
        }
    }
    return status;
}

sumac_status mesh_connect_cells(sumac_mesh *mesh, midpoint *table)
{
    vertex_cells around = {0};
    sumac_status status = vertex_cells_create(mesh, &around);
    if (!status) status = mesh_number_topology(mesh, &around);
    if (!status && table) hanging_find_sources(mesh, &around, table);
    if (!status && table) status = hanging_link_cells(mesh, table);
    vertex_cells_free(&around);
    return status;
}

/* Edge e has the ends 2e and 2e + 1. Edges are joined by joining their ends, which keeps their direction even
 * where both ends become one vertex. */
#include "mesh/periodic/tensor/hanging_seam.h"

#include <string.h>

typedef struct {
    const sumac_mesh *mesh;
    periodic_seam *seam;
    link_list halves;   /* for each fine edge of any link: the coarse edge. The anchor is corners[0] */
    sumac_index *hangs; /* [2 edges]: for the root of a set of anchored ends, 1 + one of its `halves`; or 0 */
} seam_builder;

/** The end at corners[0] of the edge between two corners. */
static sumac_index end_of(const sumac_mesh *mesh, sumac_index cell, const uint8_t *corners)
{
    const sumac_index *vertices = vertices_of(mesh, cell);
    return 2 * edge_between(mesh, cell, corners) + (vertices[corners[0]] > vertices[corners[1]]);
}

static sumac_index fine_end(const seam_builder *b, const mesh_link *edge)
{
    return disjoint_sets_find(b->seam->ends, end_of(b->mesh, edge->cell, edge->corners));
}

static sumac_index source_end(const seam_builder *b, const mesh_link *edge)
{
    return disjoint_sets_find(b->seam->ends, end_of(b->mesh, edge->source, edge->source_corners));
}

static void join_edges(periodic_seam *seam, sumac_index end, sumac_index other)
{
    disjoint_sets_join(seam->ends, end, other);
    disjoint_sets_join(seam->ends, end ^ 1, other ^ 1);
}

static sumac_status add_halves(seam_builder *b, const mesh_link *link)
{
    sumac_status status = SUMAC_OK;
    for (int axis = 0; !status && axis < link->dim; axis++)
        status = link_list_add(&b->halves, edge_of_link(link, link_position(link, link->anchor - 1), axis));
    return status;
}

static sumac_status collect_edges(seam_builder *b)
{
    const sumac_mesh *mesh = b->mesh;
    periodic_seam *seam = b->seam;
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < mesh->n_hanging_links; i++)
        status = add_halves(b, &mesh->hanging_links[i]);
    for (int64_t i = 0; !status && i < seam->faces.count; i++) {
        const mesh_link *link = &seam->faces.items[i];
        if (link->anchor) status = add_halves(b, link);
        for (int k = 0; !link->anchor && k < 2 * link->dim; k++) {
            const mesh_link edge = edge_of_link(link, k & 1 ? (1 << link->dim) - 1 : 0, k / 2);
            join_edges(seam, fine_end(b, &edge), source_end(b, &edge));
        }
    }
    return status;
}

/** Where fine and coarse cells alternate around an edge, no two faces that coincide join the coarse edges. */
static sumac_status join_coarse_edges(const seam_builder *b)
{
    periodic_seam *seam = b->seam;
    if (!b->halves.count) return SUMAC_OK;
    sumac_index count = 0;
    sumac_status status = index_narrow(b->halves.count, "hanging edges", &count);
    for (sumac_index i = 0; !status && i < count; i++) b->hangs[fine_end(b, &b->halves.items[i])] = i + 1;
    for (sumac_index i = 0; !status && i < count; i++) {
        const mesh_link *half = &b->halves.items[i];
        const sumac_index known = b->hangs[fine_end(b, half)];
        if (!known || source_end(b, half) == source_end(b, &b->halves.items[known - 1])) continue;
        mesh_link both = b->halves.items[known - 1];
        both.cell = half->source;
        memcpy(both.corners, half->source_corners, sizeof both.corners);
        join_edges(seam, fine_end(b, &both), source_end(b, &both));
        status = link_list_add(&seam->coarse, both);
    }
    for (sumac_index i = 0; !status && i < count; i++) b->hangs[fine_end(b, &b->halves.items[i])] = i + 1;
    return status;
}

/** For the same reason, the fine edges on one half of a coarse edge may not be joined yet. Reuses `hangs`. */
static void join_fine_edges(const seam_builder *b)
{
    const link_list *halves = &b->halves;
    memset(b->hangs, 0, 2 * (size_t)b->mesh->n_entities[1] * sizeof *b->hangs);
    for (sumac_index i = 0; i < halves->count; i++) {
        sumac_index *known = &b->hangs[source_end(b, &halves->items[i])];
        if (*known)
            join_edges(b->seam, fine_end(b, &halves->items[i]), fine_end(b, &halves->items[*known - 1]));
        *known = i + 1;
    }
}

static sumac_status check_one_level(const seam_builder *b)
{
    for (int64_t i = 0; i < b->halves.count; i++) {
        const mesh_link *half = &b->halves.items[i];
        const sumac_index end = source_end(b, half);
        if (b->hangs[end] || b->hangs[end ^ 1])
            return FAIL(SUMAC_ERROR_UNSUPPORTED,
                        "%s hangs on %s, which itself hangs there across a periodic pair: that is a jump of "
                        "two levels. Refine the coarsest side, or give the mesh its pairs before adapting it "
                        "(sumac_mesh_make_periodic), which keeps all sides within one level",
                        cell_phrase(b->mesh, half->cell).text, cell_phrase(b->mesh, half->source).text);
    }
    return SUMAC_OK;
}

static sumac_status refuse_uneven(const sumac_mesh *mesh, sumac_index cell)
{
    return FAIL(
        SUMAC_ERROR_MESH,
        "%s hangs across a periodic pair, but does not lie as a child of a cell that was halved along every "
        "axis: refine both sides of the pair alike",
        cell_phrase(mesh, cell).text);
}

/** Whether a mask makes the vertex hang that lies from the anchor along `axes`. */
static bool vertex_hangs(unsigned mask, int axes)
{
    bool hangs = false;
    for (int a = 0; a < 3; a++)
        hangs |=
            (mask & SUMAC_MASK_FACE(a) && !(axes >> a & 1)) || (mask & SUMAC_MASK_EDGE(a) && axes == 1 << a);
    return axes && hangs;
}

/** Enters a face or an edge in its cell's mask, unless it hangs already. */
static sumac_status add_hanging(const seam_builder *b, mesh_link link)
{
    const sumac_mesh *mesh = b->mesh;
    const unsigned anchor = link.anchor - 1U;
    const int axes = link.corners[0] ^ link.corners[(1 << link.dim) - 1];
    uint16_t *mask = &b->seam->masks[link.cell];
    if (*mask && (*mask & 7) != anchor) return refuse_uneven(mesh, link.cell);
    if (vertex_hangs(*mask, axes)) return SUMAC_OK;
    const unsigned edges = SUMAC_MASK_EDGE(0) * (unsigned)axes;
    if (link.dim == mesh->dim - 1)
        *mask = (uint16_t)((*mask & ~edges) | anchor |
                           SUMAC_MASK_FACE(link_side(mesh, link.cell, link.corners) / 2));
    else
        *mask = (uint16_t)(*mask | anchor | edges);
    return link_list_add(&b->seam->hanging, link);
}

static sumac_status add_hanging_edges(const seam_builder *b, sumac_index cell)
{
    sumac_status status = SUMAC_OK;
    for (int k = 0; !status && k < 24; k++) {
        const uint8_t corners[2] = {(uint8_t)(k / 3), (uint8_t)(k / 3 ^ 1 << k % 3)};
        const sumac_index known = b->hangs[disjoint_sets_find(b->seam->ends, end_of(b->mesh, cell, corners))];
        if (!known) continue;
        mesh_link link = b->halves.items[known - 1];
        link.cell = cell;
        link.anchor = (uint8_t)(1 + corners[0]);
        memcpy(link.corners, corners, sizeof corners);
        status = add_hanging(b, link);
    }
    return status;
}

/** Only a cell with an edge in a periodic face can gain a hanging edge. */
static sumac_status find_hanging_edges(const seam_builder *b)
{
    const sumac_mesh *mesh = b->mesh;
    bool *on_seam = NULL;
    sumac_status status = ALLOCATE(on_seam, mesh->n_vertices);
    for (int64_t i = 0; !status && i < b->seam->faces.count; i++) {
        const mesh_link *link = &b->seam->faces.items[i];
        for (int k = 0; k < 4; k++)
            on_seam[vertices_of(mesh, link->cell)[link->corners[k]]] =
                on_seam[vertices_of(mesh, link->source)[link->source_corners[k]]] = true;
    }
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        int count = 0;
        for (int k = 0; k < 8; k++) count += on_seam[vertices_of(mesh, cell)[k]];
        if (count >= 2) status = add_hanging_edges(b, cell);
    }
    free(on_seam);
    return status;
}

/** A root mesh may have a cell that touches a hanging vertex with no more than its corner. */
static sumac_status check_vertices(const seam_builder *b)
{
    const sumac_mesh *mesh = b->mesh;
    bool *hanging = NULL;
    sumac_status status = ALLOCATE(hanging, mesh->n_vertices);
    for (int64_t i = 0; !status && i < b->seam->hanging.count; i++) {
        const mesh_link *link = &b->seam->hanging.items[i];
        for (int k = 0; k < 1 << link->dim; k++)
            hanging[vertices_of(mesh, link->cell)[link->corners[k]]] |= link->corners[k] != link->anchor - 1;
    }
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (int corner = 0; !status && corner < 1 << mesh->dim; corner++) {
            const unsigned mask = b->seam->masks[cell];
            if (hanging[vertices_of(mesh, cell)[corner]] && !vertex_hangs(mask, corner ^ (int)(mask & 7)))
                status = refuse_uneven(mesh, cell);
        }
    free(hanging);
    return status;
}

static sumac_status make_masks(const seam_builder *b)
{
    const sumac_mesh *mesh = b->mesh;
    periodic_seam *seam = b->seam;
    sumac_status status = ALLOCATE(seam->masks, mesh->n_cells);
    if (!status && mesh->masks) memcpy(seam->masks, mesh->masks, (size_t)mesh->n_cells * sizeof *mesh->masks);
    for (int64_t i = 0; !status && i < seam->faces.count; i++)
        if (seam->faces.items[i].anchor) status = add_hanging(b, seam->faces.items[i]);
    if (!status && mesh->dim == 3) status = find_hanging_edges(b);
    if (!status && seam->hanging.count) return check_vertices(b);
    free(seam->masks);
    seam->masks = NULL;
    return status;
}

sumac_status seam_join_edges(const sumac_mesh *mesh, periodic_seam *seam)
{
    seam_builder b = {.mesh = mesh, .seam = seam};
    sumac_index n_ends = 0;
    sumac_status status = index_narrow(2 * (int64_t)mesh->n_entities[1], "ends of edges", &n_ends);
    if (!status) status = disjoint_sets_create(n_ends, &seam->ends);
    if (!status) status = ALLOCATE(b.hangs, n_ends);
    if (!status) status = collect_edges(&b);
    if (!status) status = join_coarse_edges(&b);
    if (!status) status = check_one_level(&b);
    if (!status) status = make_masks(&b);
    if (!status) join_fine_edges(&b);
    free(b.halves.items);
    free(b.hangs);
    return status;
}

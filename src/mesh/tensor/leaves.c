/* Finds the hanging vertices of a mesh that holds only the leaf cells of a refinement, among the faces that
 * have one cell.
 *
 * A vertex hangs on an edge if it lies in its middle and is joined to both its ends, and on a face if it lies
 * in its middle and is a corner of all its quarters. Comparing the numbers of vertices, and not their
 * positions, keeps the two sides of a crack apart, and needs no search through space.
 */
#include "mesh/digits.h"
#include "mesh/tensor/hanging.h"

/* A vertex that is joined like a hanging one, and lies within this share of the edge or diagonal from its
 * middle, is a misplaced hanging vertex. Further out it is the corner of a hole. */
static const double SLIVER = 0.25;

enum {
    EDGE_UNSEEN,
    EDGE_WHOLE,
    EDGE_HALVED /* plus the vertex in its middle */
};

typedef struct {
    const sumac_mesh *mesh;
    const vertex_cells *around;
    double decimal_noise;
    midpoint *table;
    bool *any_hangs;
    uint32_t *edges;     /* the state of each */
    sumac_index *joined; /* [n_vertices]: 1 + the vertex whose neighbour it was last found to be */
} finder;

/** For a vertex that is joined to the span as a hanging one would be. */
static sumac_status try_middle(finder *f, sumac_index cell, cell_span span, sumac_index vertex, bool *hangs)
{
    const sumac_mesh *mesh = f->mesh;
    const sumac_index *vertices = vertices_of(mesh, cell);
    const vec3 position = vertex_position(mesh, vertex);
    const double miss = vec3_distance(position, cell_span_middle(mesh, cell, span));
    const double length = vec3_distance(vertex_position(mesh, vertices[span.base]),
                                        vertex_position(mesh, vertices[span.base | span.axes]));
    if (miss > SLIVER * length) return SUMAC_OK;
    if (miss > same_place_tolerance(length, f->decimal_noise + mesh->rounding * vec3_length(position)))
        return FAIL(
            SUMAC_ERROR_MESH,
            "the vertex at %s splits %s of %s, but is not at its middle: it is off by %.2g of its size",
            point_phrase(mesh->dim, position).text, span_dim(span) == 1 ? "an edge" : "a face",
            cell_phrase(mesh, cell).text, miss / length);
    f->table[vertex] = midpoint_of(vertices, span);
    *f->any_hangs = true;
    *hangs = true;
    return SUMAC_OK;
}

static uint32_t *edge_state(const finder *f, sumac_index cell, int corner, int axis)
{
    return &f->edges[entities_of(f->mesh, 1, cell)[edge_through(f->mesh->dim, corner, axis)]];
}

static bool edge_is_in_boundary(const sumac_mesh *mesh, sumac_index cell, int corner, int axis)
{
    for (int a = 0; a < mesh->dim; a++)
        if (a != axis && side_is_boundary(mesh, (mesh_side){cell, 2 * a + (corner >> a & 1)})) return true;
    return false;
}

static void note_neighbours(finder *f, sumac_index vertex)
{
    for (int64_t i = f->around->start[vertex]; i < f->around->start[vertex + 1]; i++) {
        const sumac_index cell = f->around->cells[i], *vertices = vertices_of(f->mesh, cell);
        const int corner = corner_of(f->mesh, cell, vertex);
        for (int a = 0; a < f->mesh->dim; a++) f->joined[vertices[corner ^ 1 << a]] = vertex + 1;
    }
}

/** Looks for a neighbour of both ends of an edge. Those of the end at `corner` are noted. */
static sumac_status examine_edge(finder *f, sumac_index cell, int corner, int axis)
{
    const sumac_mesh *mesh = f->mesh;
    const sumac_index near = vertices_of(mesh, cell)[corner],
                      far = vertices_of(mesh, cell)[corner ^ 1 << axis];
    uint32_t *state = edge_state(f, cell, corner, axis);
    *state = EDGE_WHOLE;
    sumac_status status = SUMAC_OK;
    for (int64_t i = f->around->start[far]; !status && i < f->around->start[far + 1]; i++) {
        const sumac_index other = f->around->cells[i], *vertices = vertices_of(mesh, other);
        const int far_corner = corner_of(mesh, other, far);
        for (int a = 0; !status && a < mesh->dim; a++) {
            const sumac_index vertex = vertices[far_corner ^ 1 << a];
            if (f->joined[vertex] != near + 1 || *state == EDGE_HALVED + (uint32_t)vertex) continue;
            bool hangs = false;
            status = try_middle(f, cell, span_between(corner, corner ^ 1 << axis), vertex, &hangs);
            if (hangs) *state = EDGE_HALVED + (uint32_t)vertex;
        }
    }
    return status;
}

/** Each edge is taken from its end with more cells, so that these are walked once and not once an edge. */
static sumac_status examine_edges_at(finder *f, sumac_index vertex)
{
    const sumac_mesh *mesh = f->mesh;
    bool noted = false;
    sumac_status status = SUMAC_OK;
    for (int64_t i = f->around->start[vertex]; !status && i < f->around->start[vertex + 1]; i++) {
        const sumac_index cell = f->around->cells[i];
        if (!mesh->boundary_sides[cell]) continue;
        const int corner = corner_of(mesh, cell, vertex);
        const sumac_index *vertices = vertices_of(mesh, cell), *edges = entities_of(mesh, 1, cell);
        for (int a = 0; !status && a < mesh->dim; a++) {
            if (f->edges[edges[edge_through(mesh->dim, corner, a)]] != EDGE_UNSEEN ||
                !edge_is_in_boundary(mesh, cell, corner, a) ||
                valence(f->around, vertices[corner ^ 1 << a]) > valence(f->around, vertex))
                continue;
            if (!noted) note_neighbours(f, vertex);
            noted = true;
            status = examine_edge(f, cell, corner, a);
        }
    }
    return status;
}

/** For each corner of a face: its vertex and the middles of its two edges. False if an edge is whole. */
static bool list_quarters(const finder *f, mesh_side face, sumac_index quarters[4][4])
{
    for (int k = 0; k < 4; k++) {
        const int corner = side_corner(face.side, k);
        quarters[k][0] = vertices_of(f->mesh, face.cell)[corner];
        for (int step = 1; step < 3; step++) {
            const uint32_t state = *edge_state(f, face.cell, corner, (face.side / 2 + step) % 3);
            if (state < EDGE_HALVED) return false;
            quarters[k][step] = (sumac_index)(state - EDGE_HALVED);
        }
    }
    return true;
}

static bool completes_quarters(const finder *f, sumac_index quarters[4][4], sumac_index vertex)
{
    for (int k = 0; k < 4; k++) {
        quarters[k][3] = vertex;
        if (vertex_cells_find(f->around, f->mesh, 4, quarters[k]).cell < 0) return false;
    }
    return true;
}

static sumac_status examine_face(finder *f, mesh_side face)
{
    const sumac_mesh *mesh = f->mesh;
    sumac_index quarters[4][4];
    if (!list_quarters(f, face, quarters)) return SUMAC_OK;
    const sumac_index *first = quarters[0];
    bool hangs = false;
    sumac_status status = SUMAC_OK;
    for (int64_t i = f->around->start[first[1]]; !status && !hangs && i < f->around->start[first[1] + 1];
         i++) {
        const sumac_index fine = f->around->cells[i];
        int across = 0;
        bool has_all = true;
        for (int k = 0; k < 3; k++) {
            const int corner = corner_of(mesh, fine, first[k]);
            has_all = has_all && corner >= 0;
            across ^= corner;
        }
        if (has_all && completes_quarters(f, quarters, vertices_of(mesh, fine)[across]))
            status =
                try_middle(f, face.cell, span_of_side(3, face.side), vertices_of(mesh, fine)[across], &hangs);
    }
    return status;
}

sumac_status hanging_find_midpoints(const sumac_mesh *mesh, const vertex_cells *around, midpoint *table,
                                    bool *any_hangs)
{
    finder f = {mesh, around, mesh_decimal_noise(mesh, ROUND_DIGITS), table, .any_hangs = any_hangs};
    bool *in_boundary = NULL;
    sumac_status status = mesh_flag_boundary_vertices(mesh, &in_boundary);
    if (!status) status = ALLOCATE(f.edges, mesh->n_entities[1]);
    if (!status) status = ALLOCATE(f.joined, mesh->n_vertices);
    for (sumac_index vertex = 0; !status && vertex < mesh->n_vertices; vertex++)
        if (in_boundary[vertex]) status = examine_edges_at(&f, vertex);
    for (sumac_index cell = 0; !status && mesh->dim == 3 && cell < mesh->n_cells; cell++)
        for (int side = 0; !status && mesh->boundary_sides[cell] >> side; side++)
            if (side_is_boundary(mesh, (mesh_side){cell, side}))
                status = examine_face(&f, (mesh_side){cell, side});
    free(in_boundary);
    free(f.edges);
    free(f.joined);
    return status;
}

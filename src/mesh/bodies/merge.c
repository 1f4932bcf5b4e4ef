/* Joins cells across coincident faces. Only the vertices of such faces are merged, so bodies that meet at a
 * corner or along an edge stay apart. */
#include <string.h>

#include "core/disjoint_sets.h"
#include "core/integers.h"
#include "mesh/bodies/bodies.h"
#include "mesh/bodies/coincident.h"

/** A vertex in the middle of a coarse edge, or of a coarse face's diagonal. */
typedef struct {
    sumac_index ends[2];
    sumac_index vertex;
} middle_vertex;

typedef struct {
    open_faces faces;
    sumac_index *parents; /* disjoint sets of vertices */
    middle_vertex *middles;
    int64_t n_middles;
    int64_t capacity;
} merger;

static sumac_status join_face(merger *m, int64_t face, int piece)
{
    const sumac_mesh *mesh = m->faces.mesh;
    const mesh_side side = m->faces.faces[face].side;
    const face_match match = open_face_match(&m->faces, face, piece);
    sumac_index own[MAX_SIDE_CORNERS];
    const int n = side_vertices(mesh, side, own);
    const sumac_status status = RESERVE(m->middles, m->capacity, m->n_middles + n);
    for (int k = 0; !status && k < n; k++) {
        if (piece == WHOLE_FACE || k == piece)
            disjoint_sets_join(m->parents, own[k], match.vertices[k]);
        else if (cell_has_edge(mesh, side.cell, own[piece], own[k]))
            m->middles[m->n_middles++] = (middle_vertex){{own[piece], own[k]}, match.vertices[k]};
        else
            m->middles[m->n_middles++] = (middle_vertex){{own[0], own[n - 1]}, match.vertices[k]};
    }
    return status;
}

static int compare_ends(const void *left, const void *right)
{
    const middle_vertex *a = left, *b = right;
    const int order = compare_indices(&a->ends[0], &b->ends[0]);
    return order ? order : compare_indices(&a->ends[1], &b->ends[1]);
}

/** Fine faces that will hang on one edge must agree on its middle, even if they were meshed apart.
 */
static void join_middles(merger *m)
{
    for (middle_vertex *middle = m->middles; middle < m->middles + m->n_middles; middle++) {
        const sumac_index a = disjoint_sets_find(m->parents, middle->ends[0]),
                          b = disjoint_sets_find(m->parents, middle->ends[1]);
        middle->ends[0] = a < b ? a : b;
        middle->ends[1] = a < b ? b : a;
    }
    qsort(m->middles, m->n_middles, sizeof *m->middles, compare_ends);
    for (int64_t i = 1; i < m->n_middles; i++)
        if (compare_ends(&m->middles[i - 1], &m->middles[i]) == 0)
            disjoint_sets_join(m->parents, m->middles[i - 1].vertex, m->middles[i].vertex);
}

static sumac_status join_vertices(merger *m)
{
    sumac_status status = SUMAC_OK;
    for (int64_t face = 0; !status && face < m->faces.count; face++) {
        const open_face *open = &m->faces.faces[face];
        const int n_pieces = shape_corners(side_entity(m->faces.mesh, open->side)->shape);
        if (open->pairing == FACE_TWINNED) status = join_face(m, face, WHOLE_FACE);
        for (int piece = 0; !status && open->pairing == FACE_COARSE && piece < n_pieces; piece++)
            status = join_face(m, face, piece);
    }
    if (!status && m->n_middles) join_middles(m);
    return status;
}

/** The first vertex of each set gives its position, also to the nodes of curved cells. */
static void renumber_vertices(sumac_mesh *mesh, const sumac_index *numbers)
{
    const int dim = mesh->dim;
    const size_t bytes = dim * sizeof *mesh->vertices;
    sumac_index kept = 0;
    for (int64_t vertex = 0; vertex < mesh->n_vertices; vertex++)
        if (numbers[vertex] == kept)
            memmove(mesh->vertices + (int64_t)kept++ * dim, mesh->vertices + vertex * dim, bytes);
    mesh->n_vertices = kept;
    for (const cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++) {
        const element *geometry = block->geometry;
        const int n = shape_corners(geometry->cell);
        for (int64_t i = 0; i < (int64_t)block->n_cells * n; i++) {
            const int64_t vertex = block->entities[0][i] = numbers[block->entities[0][i]];
            const int64_t node = i / n * geometry->n_dofs + element_corner_node(geometry, (int)(i % n));
            if (block->nodes) memcpy(block->nodes + node * dim, mesh->vertices + vertex * dim, bytes);
        }
    }
}

sumac_status mesh_merge_coincident(sumac_mesh *mesh, sumac_index **numbers)
{
    merger m = {0};
    sumac_status status = mesh_connect_cells(mesh, NULL);
    if (!status) status = open_faces_create(mesh, &m.faces);
    if (!status) status = disjoint_sets_create(mesh->n_vertices, &m.parents);
    if (!status) status = join_vertices(&m);
    if (!status) {
        disjoint_sets_number(m.parents, mesh->n_vertices);
        renumber_vertices(mesh, m.parents);
        mesh->bodies.merged_faces = m.faces.n_pairs;
    }
    mesh_drop_topology(mesh); /* the numbers of edges and faces follow from those of the vertices */
    open_faces_free(&m.faces);
    free(m.middles);
    *numbers = m.parents;
    return status;
}

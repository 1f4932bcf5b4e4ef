/* Joins cells across coincident faces. Only the vertices of such faces are merged, so bodies that meet at a
 * corner or along an edge stay apart. */
#include <string.h>

#include "core/disjoint_sets.h"
#include "core/key_table.h"
#include "mesh/bodies/bodies.h"
#include "mesh/bodies/coincident.h"

typedef struct {
    open_faces faces;
    sumac_index *parents; /* disjoint sets of vertices */
    key_table edges;      /* the ends of the coarse edges, and of the coarse faces' diagonals */
    sumac_index *middles; /* [edges]: the first vertex that was found there */
    int64_t capacity;
} merger;

/** Fine faces that will hang on one edge must agree on its middle, even if they were meshed apart. */
static sumac_status join_middle(merger *m, sumac_index a, sumac_index b, sumac_index vertex)
{
    const int64_t known = m->edges.count;
    int64_t ends[2] = {disjoint_sets_find(m->parents, a), disjoint_sets_find(m->parents, b)}, edge = 0;
    key_sort(ends, 2);
    sumac_status status = RESERVE(m->middles, m->capacity, known + 1);
    if (!status) status = key_table_insert(&m->edges, ends, &edge);
    if (!status && edge == known) m->middles[edge] = vertex;
    if (!status) disjoint_sets_join(m->parents, m->middles[edge], vertex);
    return status;
}

/** Joins the face's corners with their copies or, once that is done for all faces, the `middles` between. */
static sumac_status join_face(merger *m, int64_t index, bool middles)
{
    const open_face *face = &m->faces.faces[index];
    sumac_index own[MAX_SIDE_CORNERS] = {0};
    const int n = side_vertices(m->faces.mesh, face->side, own);
    sumac_status status = SUMAC_OK;
    if (face->pairing == FACE_TWINNED && !middles) {
        const face_match twin = open_face_match(&m->faces, index, WHOLE_FACE);
        for (int k = 0; k < n; k++) disjoint_sets_join(m->parents, own[k], twin.vertices[k]);
    }
    for (int piece = face->first_piece; piece < face->end_piece; piece++) {
        const face_match fine = open_face_match(&m->faces, index, piece);
        for (int k = 0; piece >= FIRST_HALF && k < 3; k++)
            disjoint_sets_join(m->parents, own[half_corner(piece, k)], fine.vertices[k]);
        if (piece >= n) continue;
        disjoint_sets_join(m->parents, own[piece], fine.vertices[piece]);
        for (int k = 0; !status && middles && k < n; k++) {
            if (k == piece) continue;
            const bool on_edge = cell_has_edge(m->faces.mesh, face->side.cell, own[piece], own[k]);
            status = join_middle(m, own[on_edge ? piece : 0], own[on_edge ? k : n - 1], fine.vertices[k]);
        }
    }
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
    merger m = {.edges.width = 2};
    sumac_status status = mesh_connect_cells(mesh, NULL);
    if (!status) status = open_faces_create(mesh, &m.faces);
    if (!status) status = disjoint_sets_create(mesh->n_vertices, &m.parents);
    for (int64_t face = 0; !status && face < m.faces.count; face++) status = join_face(&m, face, false);
    for (int64_t face = 0; !status && face < m.faces.count; face++) status = join_face(&m, face, true);
    if (!status) {
        disjoint_sets_number(m.parents, mesh->n_vertices);
        renumber_vertices(mesh, m.parents);
        mesh->bodies.merged_faces = m.faces.n_pairs;
    }
    mesh_drop_topology(mesh); /* the numbers of edges and faces follow from those of the vertices */
    open_faces_free(&m.faces);
    key_table_free(&m.edges);
    free(m.middles);
    *numbers = m.parents;
    return status;
}

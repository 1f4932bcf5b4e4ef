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
    const int n = corners_per_face(mesh);
    const mesh_side side = m->faces.faces[face].side;
    const face_match match = open_face_match(&m->faces, face, piece);
    const sumac_status status = RESERVE(m->middles, m->capacity, m->n_middles + n);
    for (int k = 0; !status && k < n; k++) {
        if (piece == WHOLE_FACE || k == piece)
            disjoint_sets_join(m->parents, side_vertex(mesh, side, k), match.vertices[k]);
        else
            m->middles[m->n_middles++] = (middle_vertex){
                {side_vertex(mesh, side, piece & k), side_vertex(mesh, side, piece | k)}, match.vertices[k]};
    }
    return status;
}

static int compare_ends(const void *left, const void *right)
{
    const middle_vertex *a = left, *b = right;
    const int order = compare_indices(&a->ends[0], &b->ends[0]);
    return order ? order : compare_indices(&a->ends[1], &b->ends[1]);
}

/** Fine faces that will hang on one edge must agree on its middle, even if they belong to different blocks.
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
        const face_pairing pairing = m->faces.faces[face].pairing;
        if (pairing == FACE_TWINNED) status = join_face(m, face, WHOLE_FACE);
        for (int piece = 0; !status && pairing == FACE_COARSE && piece < corners_per_face(m->faces.mesh);
             piece++)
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
    for (int64_t cell = 0; cell < mesh->n_cells; cell++)
        for (int corner = 0; corner < 1 << dim; corner++) {
            sumac_index *vertex = &vertices_of(mesh, cell)[corner];
            *vertex = numbers[*vertex];
            const int64_t node = cell * nodes_per_cell(mesh) + corner_node(mesh->geometry_degree, corner);
            if (mesh->curved_nodes)
                memcpy(mesh->curved_nodes + node * dim, mesh->vertices + (int64_t)*vertex * dim, bytes);
        }
}

/** The numbers of edges and faces follow from those of the vertices, so they are not kept. */
static sumac_status find_boundary_sides(sumac_mesh *mesh)
{
    vertex_cells around = {0};
    sumac_status status = vertex_cells_create(mesh, &around);
    if (!status) status = mesh_number_topology(mesh, &around);
    vertex_cells_free(&around);
    free(mesh->cell_edges);
    free(mesh->cell_faces);
    mesh->cell_edges = mesh->cell_faces = NULL;
    return status;
}

sumac_status mesh_merge_coincident(sumac_mesh *mesh, sumac_index **numbers)
{
    merger m = {0};
    sumac_status status = find_boundary_sides(mesh);
    if (!status) status = open_faces_create(mesh, &m.faces);
    if (!status) status = disjoint_sets_create(mesh->n_vertices, &m.parents);
    if (!status) status = join_vertices(&m);
    if (!status) {
        disjoint_sets_number(m.parents, mesh->n_vertices);
        renumber_vertices(mesh, m.parents);
        mesh->bodies.merged_faces = m.faces.n_pairs;
    }
    free(mesh->boundary_sides);
    mesh->boundary_sides = NULL;
    open_faces_free(&m.faces);
    free(m.middles);
    *numbers = m.parents;
    return status;
}

/* Numbers edges and faces. Each belongs to its least vertex, and is found among the cells around that vertex,
 * so vertices are independent of each other and no table of all edges or faces is ever sorted or hashed. */
#include <string.h>

#include "core/threads.h"
#include "mesh/stages.h"

sumac_status vertex_cells_create(const sumac_mesh *mesh, vertex_cells *around)
{
    const int64_t n_corners = (int64_t)mesh->n_cells << mesh->dim;
    sumac_status status = ALLOCATE(around->start, (int64_t)mesh->n_vertices + 2);
    if (!status) status = ALLOCATE(around->cells, n_corners);
    if (status) return status;
    const sumac_index *vertices = mesh->cell_vertices;
    int64_t *next = around->start + 1;
    for (int64_t i = 0; i < n_corners; i++) next[vertices[i] + 1]++;
    for (sumac_index v = 0; v < mesh->n_vertices; v++) next[v + 1] += next[v];
    for (int64_t i = 0; i < n_corners; i++) {
        if (i + 32 < n_corners) {
            __builtin_prefetch(&next[vertices[i + 32]]);
            __builtin_prefetch(&around->cells[next[vertices[i + 16]]]);
        }
        around->cells[next[vertices[i]]++] = (sumac_index)(i >> mesh->dim);
    }
    return SUMAC_OK;
}

void vertex_cells_free(vertex_cells *around)
{
    free(around->start);
    free(around->cells);
    *around = (vertex_cells){0};
}

sumac_index vertex_cells_find_edge(const vertex_cells *around, const sumac_mesh *mesh, sumac_index a,
                                   sumac_index b)
{
    const sumac_index pivot = valence(around, a) < valence(around, b) ? a : b;
    for (int64_t i = around->start[pivot]; i < around->start[pivot + 1]; i++)
        if (cell_has_edge(mesh, around->cells[i], a, b)) return around->cells[i];
    return -1;
}

mesh_side vertex_cells_find_side(const vertex_cells *around, const sumac_mesh *mesh,
                                 const sumac_index *vertices)
{
    static const int corners_of_side[6] = {0x55, 0xaa, 0x33, 0xcc, 0x0f, 0xf0};
    const int n = 1 << (mesh->dim - 1), all = mesh->dim == 3 ? 0xff : 0x0f;
    sumac_index pivot = vertices[0];
    for (int k = 1; k < n; k++)
        if (valence(around, vertices[k]) < valence(around, pivot)) pivot = vertices[k];
    for (int64_t i = around->start[pivot]; i < around->start[pivot + 1]; i++) {
        int corners = 0;
        for (int k = 0; k < n; k++) {
            const int corner = corner_of(mesh, around->cells[i], vertices[k]);
            if (corner < 0) break;
            corners |= 1 << corner;
        }
        for (int side = 0; side < 2 * mesh->dim; side++)
            if (corners == (corners_of_side[side] & all)) return (mesh_side){around->cells[i], side};
    }
    return (mesh_side){-1, 0};
}

/** An edge or face as one cell sees it from its least vertex. */
typedef struct {
    sumac_index key[3];   /* the other vertices, in rising order */
    sumac_index opposite; /* across the face */
    sumac_index cell;
    uint8_t place;  /* among the cell's edges or sides */
    bool clockwise; /* seen from outside the cell, from the lesser neighbour to the greater */
} entity_incidence;

typedef struct {
    entity_incidence *items;
    int64_t count;
    int64_t capacity;
} sightings;

static inline int compare_keys(const void *left, const void *right)
{
    const entity_incidence *a = left, *b = right;
    for (int k = 0; k < 3; k++)
        if (a->key[k] != b->key[k]) return a->key[k] < b->key[k] ? -1 : 1;
    return 0;
}

static void sort_sightings(sightings *list)
{
    if (list->count > 32) {
        qsort(list->items, list->count, sizeof *list->items, compare_keys);
        return;
    }
    for (int64_t i = 1; i < list->count; i++) {
        const entity_incidence held = list->items[i];
        int64_t j = i;
        for (; j > 0 && compare_keys(&held, &list->items[j - 1]) < 0; j--)
            list->items[j] = list->items[j - 1];
        list->items[j] = held;
    }
}

static inline sumac_index lesser(sumac_index a, sumac_index b)
{
    return a < b ? a : b;
}

static inline sumac_index greater(sumac_index a, sumac_index b)
{
    return a > b ? a : b;
}

static void sight_from_corner(const sumac_mesh *mesh, sumac_index cell, sumac_index vertex, sightings *edges,
                              sightings *faces)
{
    const sumac_index *v = vertices_of(mesh, cell);
    const int dim = mesh->dim, corner = corner_of(mesh, cell, vertex), parity = __builtin_parity(corner);
    for (int a = 0; a < dim; a++) {
        const sumac_index p = v[corner ^ 1 << a];
        if (p < vertex) continue;
        sightings *list = dim == 3 ? edges : faces;
        list->items[list->count++] =
            (entity_incidence){{p}, 0, cell, (uint8_t)edge_through(dim, corner, a), parity ^ (a & 1)};
        if (dim == 2) continue;
        const int b = (a + 1) % 3, normal = (a + 2) % 3;
        const sumac_index q = v[corner ^ 1 << b], r = v[corner ^ 1 << a ^ 1 << b];
        if (q < vertex || r < vertex) continue;
        const sumac_index low = lesser(p, q), high = greater(p, q);
        faces->items[faces->count++] =
            (entity_incidence){{lesser(low, r), greater(low, lesser(high, r)), greater(high, r)},
                               r,
                               cell,
                               (uint8_t)(2 * normal + (corner >> normal & 1)),
                               parity ^ (p < q)};
    }
}

static sumac_status sight_from_vertex(const sumac_mesh *mesh, const vertex_cells *around, sumac_index vertex,
                                      sightings *edges, sightings *faces)
{
    sumac_status status = RESERVE(edges->items, edges->capacity, 3 * valence(around, vertex));
    if (!status) status = RESERVE(faces->items, faces->capacity, 3 * valence(around, vertex));
    if (status) return status;
    edges->count = faces->count = 0;
    for (int64_t i = around->start[vertex]; i < around->start[vertex + 1]; i++) {
        if (i + 16 < around->start[mesh->n_vertices]) {
            const int64_t soon = around->cells[i + 16];
            __builtin_prefetch(vertices_of(mesh, soon));
        }
        sight_from_corner(mesh, around->cells[i], vertex, edges, faces);
    }
    for (int64_t i = 0; i < edges->count; i++)
        __builtin_prefetch(edges_of(mesh, edges->items[i].cell) + edges->items[i].place, 1);
    for (int64_t i = 0; i < faces->count; i++)
        __builtin_prefetch(
            mesh->cell_faces + (int64_t)faces->items[i].cell * 2 * mesh->dim + faces->items[i].place, 1);
    sort_sightings(edges);
    sort_sightings(faces);
    return SUMAC_OK;
}

static int64_t run_length(const sightings *list, int64_t first)
{
    int64_t end = first + 1;
    while (end < list->count && compare_keys(&list->items[first], &list->items[end]) == 0) end++;
    return end - first;
}

static bool face_is_sound(const entity_incidence *run, int64_t n)
{
    return n == 1 || (n == 2 && run[0].opposite == run[1].opposite && run[0].clockwise != run[1].clockwise);
}

/** Writes each one's rank among those of the vertex, or ~rank if only one cell has it. Returns how many. */
static sumac_index rank_sightings(const sightings *list, int per_cell, sumac_index *numbers, bool *sound)
{
    sumac_index rank = 0;
    for (int64_t first = 0, n = 0; first < list->count; first += n, rank++) {
        const entity_incidence *run = list->items + first;
        n = run_length(list, first);
        if (sound && !face_is_sound(run, n)) *sound = false;
        for (int64_t i = 0; i < n; i++)
            numbers[(int64_t)run[i].cell * per_cell + run[i].place] = n == 1 ? ~rank : rank;
    }
    return rank;
}

static bool have_same_vertices(const sumac_mesh *mesh, sumac_index a, sumac_index b)
{
    for (int corner = 0; corner < 1 << mesh->dim; corner++)
        if (corner_of(mesh, a, vertices_of(mesh, b)[corner]) < 0) return false;
    return true;
}

static sumac_status refuse_face(const sumac_mesh *mesh, const entity_incidence *run, int64_t n)
{
    for (int64_t j = 1; j < n && j < 8; j++)
        for (int64_t i = 0; i < j; i++)
            if (have_same_vertices(mesh, run[i].cell, run[j].cell))
                return FAIL(SUMAC_ERROR_MESH, "%s is a duplicate of cell %d: they have the same vertices",
                            cell_phrase(mesh, run[j].cell).text, run[i].cell);
    const phrase first = cell_phrase(mesh, run[0].cell);
    if (n > 2)
        return FAIL(SUMAC_ERROR_MESH,
                    "three cells share one face, so the mesh is not a manifold: %s, cell %d and cell %d",
                    first.text, run[1].cell, run[2].cell);
    if (run[0].opposite != run[1].opposite)
        return FAIL(SUMAC_ERROR_MESH,
                    "%s and cell %d disagree on the order of the corners round their common face", first.text,
                    run[1].cell);
    return FAIL(SUMAC_ERROR_MESH,
                "%s and cell %d overlap: they lie on the same side of their common face, so one is inverted",
                first.text, run[1].cell);
}

static sumac_status refuse_vertex(const sumac_mesh *mesh, const vertex_cells *around, sumac_index vertex)
{
    sightings edges = {0}, faces = {0};
    sumac_status status = sight_from_vertex(mesh, around, vertex, &edges, &faces);
    for (int64_t first = 0, n = 0; !status && first < faces.count; first += n) {
        n = run_length(&faces, first);
        if (!face_is_sound(faces.items + first, n)) status = refuse_face(mesh, faces.items + first, n);
    }
    free(edges.items);
    free(faces.items);
    return status;
}

/** For one vertex: at first how many edges and faces belong to it, and then the number of the first. */
typedef struct {
    sumac_index edges;
    sumac_index faces;
} share;

static sumac_status rank_all(sumac_mesh *mesh, const vertex_cells *around, share *shares)
{
    sumac_index faulty = SUMAC_INDEX_MAX;
    bool short_of_memory = false;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it does not see the use in the pragma
    const bool large = mesh->n_cells > MESH_PARALLEL_MINIMUM;
#pragma omp parallel reduction(min : faulty) reduction(|| : short_of_memory) num_threads(threads_if(large))
    {
        sightings edges = {0}, faces = {0};
#pragma omp for schedule(dynamic, 4096)
        for (sumac_index vertex = 0; vertex < mesh->n_vertices; vertex++) {
            if (sight_from_vertex(mesh, around, vertex, &edges, &faces)) short_of_memory = true;
            if (short_of_memory) continue;
            bool sound = true;
            shares[vertex].edges = rank_sightings(&edges, 12, mesh->cell_edges, NULL);
            shares[vertex].faces = rank_sightings(&faces, 2 * mesh->dim, mesh->cell_faces, &sound);
            if (!sound) faulty = lesser(faulty, vertex);
        }
        free(edges.items);
        free(faces.items);
    }
    if (short_of_memory) return FAIL(SUMAC_ERROR_MEMORY, "out of host memory while numbering the faces");
    return faulty < SUMAC_INDEX_MAX ? refuse_vertex(mesh, around, faulty) : SUMAC_OK;
}

static sumac_status sum_shares(sumac_mesh *mesh, share *shares)
{
    int64_t edges = 0, faces = 0;
    for (sumac_index v = 0; v < mesh->n_vertices; v++) {
        const share own = shares[v];
        if (edges < SUMAC_INDEX_MAX && faces < SUMAC_INDEX_MAX)
            shares[v] = (share){(sumac_index)edges, (sumac_index)faces};
        edges += own.edges;
        faces += own.faces;
    }
    const sumac_status status = index_narrow(edges, "edges", &mesh->n_edges);
    return status ? status : index_narrow(faces, "faces", &mesh->n_faces);
}

static inline __attribute__((always_inline)) void number_cell(sumac_mesh *mesh, int dim, const share *shares,
                                                              int64_t cell)
{
    const sumac_index *v = vertices_of(mesh, cell);
    for (int edge = 0; dim == 3 && edge < 12; edge++) {
        sumac_index *number = &mesh->cell_edges[12 * cell + edge];
        const sumac_index least = lesser(v[edge_corner(3, edge, 0)], v[edge_corner(3, edge, 1)]);
        *number = shares[least].edges + greater(*number, ~*number);
    }
    for (int side = 0; side < 2 * dim; side++) {
        sumac_index *number = &mesh->cell_faces[cell * 2 * dim + side], least = SUMAC_INDEX_MAX;
        for (int k = 0; k < 1 << (dim - 1); k++) least = lesser(least, v[side_corner(side, k)]);
        mesh->boundary_sides[cell] |= (*number < 0) << side;
        *number = shares[least].faces + greater(*number, ~*number);
    }
}

static void ranks_to_numbers(sumac_mesh *mesh, const share *shares)
{
#pragma omp parallel for num_threads(threads_if(mesh->n_cells > MESH_PARALLEL_MINIMUM))
    for (int64_t cell = 0; cell < mesh->n_cells; cell++) {
        for (int k = 0; k < 1 << mesh->dim && cell + 4 < mesh->n_cells; k++)
            __builtin_prefetch(&shares[vertices_of(mesh, cell + 4)[k]]);
        if (mesh->dim == 3)
            number_cell(mesh, 3, shares, cell);
        else
            number_cell(mesh, 2, shares, cell);
    }
}

sumac_status mesh_number_topology(sumac_mesh *mesh, const vertex_cells *around)
{
    const int64_t n_cells = mesh->n_cells;
    share *shares = NULL;
    sumac_status status = ALLOCATE(shares, mesh->n_vertices);
    if (!status && mesh->dim == 3) status = ALLOCATE(mesh->cell_edges, 12 * n_cells);
    if (!status) status = ALLOCATE(mesh->cell_faces, n_cells * 2 * mesh->dim);
    if (!status) status = ALLOCATE(mesh->boundary_sides, n_cells);
    if (!status) status = rank_all(mesh, around, shares);
    if (!status) status = sum_shares(mesh, shares);
    if (!status) ranks_to_numbers(mesh, shares);
    free(shares);
    return status;
}

sumac_status mesh_flag_boundary_vertices(const sumac_mesh *mesh, bool **flags)
{
    const sumac_status status = ALLOCATE(*flags, mesh->n_vertices);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (int side = 0; mesh->boundary_sides[cell] >> side; side++)
            for (int k = 0; side_is_boundary(mesh, (mesh_side){cell, side}) && k < 1 << (mesh->dim - 1); k++)
                (*flags)[vertices_of(mesh, cell)[side_corner(side, k)]] = true;
    return status;
}

/* Numbers edges and faces. Each belongs to its least vertex, and is found among the cells around that vertex,
 * so vertices are independent of each other and no table of all edges or faces is ever sorted or hashed. */
#include "core/threads.h"
#include "mesh/stages.h"

enum {
    MOST_AT_CORNER = 4, /* edges or faces that meet at a corner of any shape */
    RANK_SHIFT = 4      /* see rank_incidences */
};

/** An edge or face of a reference cell, as seen from one of its corners. */
typedef struct {
    uint8_t index;
    uint8_t beside[2]; /* the corners next to that one; an edge has only the first */
    int8_t opposite;   /* the corner across a face that has four, or else -1 */
    bool clockwise; /* of a side: going to beside[0] is clockwise, seen from outside or, in 2D, from above */
} entity_at_corner;

typedef struct {
    int counts[3];                                /* by dimension; [0] is not used */
    entity_at_corner entities[3][MOST_AT_CORNER]; /* likewise */
} corner_table;

/** The edges and the faces that belong to one vertex: at first their counts, then their first numbers. */
typedef sumac_index vertex_share[2];

typedef struct {
    sumac_mesh *mesh;
    const vertex_cells *around;
    corner_table corners[MESH_MAX_BLOCKS][MAX_CORNERS];
    vertex_share *shares; /* [n_vertices][dimension - 1] */
} numbering;

static entity_at_corner view_from_corner(const reference_cell *shape, cell_entity entity, int corner)
{
    const reference_entity *own = &shape->entities[entity.dim][entity.index];
    entity_at_corner view = {.index = (uint8_t)entity.index, .opposite = -1};
    vec3 ways[2] = {{{0}}, {{0, 0, 1}}};
    for (int k = 0, found = 0; k < shape_corners(own->shape); k++) {
        const int other = own->corners[k];
        if (other == corner) continue;
        if (shape_find_entity(shape, 1, 1U << corner | 1U << other) < 0) {
            view.opposite = (int8_t)other;
        } else {
            ways[found] =
                vec3_minus(vec3_load(3, shape->corners[other]), vec3_load(3, shape->corners[corner]));
            view.beside[found++] = (uint8_t)other;
        }
    }
    view.clockwise = entity.dim == shape->dim - 1 &&
                     vec3_dot(vec3_cross(ways[0], ways[1]), vec3_load(3, shape->normals[entity.index])) < 0;
    return view;
}

static void fill_corner_tables(const reference_cell *shape, corner_table *tables)
{
    for (int d = 1; d < shape->dim; d++)
        for (int i = 0; i < shape->n_entities[d]; i++)
            for (int k = 0; k < shape_corners(shape->entities[d][i].shape); k++) {
                const int corner = shape->entities[d][i].corners[k];
                corner_table *table = &tables[corner];
                table->entities[d][table->counts[d]++] = view_from_corner(shape, (cell_entity){d, i}, corner);
            }
}

/** That a cell has an edge or a face, listed at the entity's least vertex. */
typedef struct {
    sumac_index *number;  /* where the cell keeps the entity's number */
    int64_t key;          /* an edge's other vertex, or a face's next two, the lesser in the upper half */
    sumac_index last;     /* a face's greatest vertex, if it has four */
    sumac_index opposite; /* the vertex across a face that has four */
    sumac_index cell;
    uint8_t corner; /* of the least vertex */
    bool clockwise; /* seen from outside the cell, the way from the least vertex to its lesser neighbour */
} entity_incidence;

typedef struct {
    entity_incidence *items;
    int64_t count, capacity;
} incidence_list;

static inline int compare_keys(const void *left, const void *right)
{
    const entity_incidence *a = left, *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return a->last < b->last ? -1 : a->last > b->last;
}

static void sort_incidences(incidence_list *list)
{
    if (list->count > 32) {
        qsort(list->items, list->count, sizeof *list->items, compare_keys);
        return;
    }
    for (int64_t i = 1; i < list->count; i++) {
        if (compare_keys(&list->items[i], &list->items[i - 1]) >= 0) continue;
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

/** Adds the edges and faces whose least vertex is `vertex`, of the cell at position i in around->cells. */
static void list_in_cell(const numbering *work, int64_t i, sumac_index vertex, incidence_list lists[3])
{
    const vertex_cells *around = work->around;
    const sumac_index cell = around->cells[i];
    const cell_block *block = mesh_block_of(work->mesh, cell);
    const int *n = block->geometry->cell->n_entities;
    const int64_t row = cell - block->first_cell;
    const sumac_index *v = block->entities[0] + row * n[0];
    const int64_t soon =
        i + 16 < around->start[work->mesh->n_vertices] ? around->cells[i + 16] - block->first_cell : -1;
    if (soon >= 0 && soon < block->n_cells) __builtin_prefetch(block->entities[0] + soon * n[0]);
    uint8_t corner = 0;
    while (v[corner] != vertex) corner++;
    const corner_table *table = &work->corners[block - work->mesh->blocks][corner];
    for (const entity_at_corner *edge = table->entities[1]; edge < table->entities[1] + table->counts[1];
         edge++) {
        const sumac_index p = v[edge->beside[0]];
        if (p < vertex) continue;
        sumac_index *number = block->entities[1] + row * n[1] + edge->index;
        lists[1].items[lists[1].count++] = (entity_incidence){number, p, 0, 0, cell, corner, edge->clockwise};
    }
    for (const entity_at_corner *face = table->entities[2]; face < table->entities[2] + table->counts[2];
         face++) {
        const sumac_index p = v[face->beside[0]], q = v[face->beside[1]], low = lesser(p, q),
                          high = greater(p, q), r = face->opposite < 0 ? SUMAC_INDEX_MAX : v[face->opposite];
        if (lesser(low, r) < vertex) continue;
        sumac_index *number = block->entities[2] + row * n[2] + face->index;
        const int64_t key = (int64_t)lesser(low, r) << 32 | greater(low, lesser(high, r));
        lists[2].items[lists[2].count++] =
            (entity_incidence){number, key, greater(high, r), r, cell, corner, face->clockwise ^ (q < p)};
    }
}

/** Fills lists[d] for each dimension d of edges and faces, so that the incidences of one entity are a run. */
static sumac_status list_at_vertex(const numbering *work, sumac_index vertex, incidence_list lists[3])
{
    const vertex_cells *around = work->around;
    for (int d = 1; d < 3; d++) {
        const sumac_status status =
            RESERVE(lists[d].items, lists[d].capacity, MOST_AT_CORNER * valence(around, vertex));
        if (status) return status;
        lists[d].count = 0;
    }
    for (int64_t i = around->start[vertex]; i < around->start[vertex + 1]; i++)
        list_in_cell(work, i, vertex, lists);
    for (int d = 1; d < 3; d++)
        for (int64_t i = 0; i < lists[d].count; i++) __builtin_prefetch(lists[d].items[i].number, 1);
    for (int d = 1; d < 3; d++) sort_incidences(&lists[d]);
    return SUMAC_OK;
}

static int64_t run_length(const incidence_list *list, int64_t first)
{
    int64_t end = first + 1;
    while (end < list->count && compare_keys(&list->items[first], &list->items[end]) == 0) end++;
    return end - first;
}

static bool face_is_sound(const entity_incidence *run, int64_t n)
{
    return n == 1 || (n == 2 && run[0].opposite == run[1].opposite && run[0].clockwise != run[1].clockwise);
}

/** Ranks the entities of one vertex, and returns how many it has. Until all vertices are counted, a cell
 * keeps in place of the entity's number, from the high bits down: the rank, which of its corners the vertex
 * is, and whether no other cell has the entity. For faces, `sound` is cleared if their cells do not fit
 * together. */
static sumac_index rank_incidences(const incidence_list *list, bool *sound)
{
    uint32_t rank = 0;
    for (int64_t first = 0, n = 0; first < list->count; first += n, rank++) {
        const entity_incidence *run = list->items + first;
        n = run_length(list, first);
        if (sound && !face_is_sound(run, n)) *sound = false;
        for (int64_t i = 0; i < n; i++)
            *run[i].number = (sumac_index)(rank << RANK_SHIFT | run[i].corner << 1 | (n == 1));
    }
    return (sumac_index)rank;
}

static bool have_same_vertices(const sumac_mesh *mesh, sumac_index a, sumac_index b)
{
    bool same = mesh_shape_of(mesh, a) == mesh_shape_of(mesh, b);
    for (int corner = 0; same && corner < shape_corners(mesh_shape_of(mesh, b)); corner++)
        same = corner_of(mesh, a, vertices_of(mesh, b)[corner]) >= 0;
    return same;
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

static sumac_status refuse_vertex(const numbering *work, sumac_index vertex)
{
    incidence_list lists[3] = {0}, *faces = &lists[work->mesh->dim - 1];
    sumac_status status = list_at_vertex(work, vertex, lists);
    for (int64_t first = 0, n = 0; !status && first < faces->count; first += n) {
        n = run_length(faces, first);
        if (!face_is_sound(faces->items + first, n))
            status = refuse_face(work->mesh, faces->items + first, n);
    }
    for (int d = 1; d < 3; d++) free(lists[d].items);
    return status;
}

static sumac_status rank_all(const numbering *work)
{
    const sumac_mesh *mesh = work->mesh;
    sumac_index faulty = SUMAC_INDEX_MAX;
    bool short_of_memory = false;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it does not see the use in the pragma
    const bool large = mesh->n_cells > MESH_PARALLEL_MINIMUM;
#pragma omp parallel reduction(min : faulty) reduction(|| : short_of_memory) num_threads(threads_if(large))
    {
        incidence_list lists[3] = {0};
#pragma omp for schedule(dynamic, 4096)
        for (sumac_index vertex = 0; vertex < mesh->n_vertices; vertex++) {
            if (list_at_vertex(work, vertex, lists)) short_of_memory = true;
            bool sound = true;
            for (int d = 1; d < mesh->dim && !short_of_memory; d++)
                work->shares[vertex][d - 1] = rank_incidences(&lists[d], d == mesh->dim - 1 ? &sound : NULL);
            if (!sound) faulty = lesser(faulty, vertex);
        }
        for (int d = 1; d < 3; d++) free(lists[d].items);
    }
    if (short_of_memory) return FAIL(SUMAC_ERROR_MEMORY, "out of host memory while numbering the faces");
    return faulty < SUMAC_INDEX_MAX ? refuse_vertex(work, faulty) : SUMAC_OK;
}

static sumac_status sum_shares(const numbering *work, int d)
{
    sumac_mesh *mesh = work->mesh;
    const char *what = d == mesh->dim - 1 ? "faces" : "edges";
    int64_t total = 0;
    for (sumac_index v = 0; v < mesh->n_vertices; v++) {
        const sumac_index own = work->shares[v][d - 1];
        if (own > SUMAC_INDEX_MAX >> RANK_SHIFT)
            return FAIL(SUMAC_ERROR_LIMIT, "%d %s meet at one vertex, which is too many", own, what);
        work->shares[v][d - 1] = (sumac_index)total; /* unused if it overflows: the total is refused */
        total += own;
    }
    return index_narrow(total, what, &mesh->n_entities[d]);
}

static void ranks_to_numbers(const numbering *work, const cell_block *block)
{
    const int *n = block->geometry->cell->n_entities, dim = work->mesh->dim;
#pragma omp parallel for num_threads(threads_if(block->n_cells > MESH_PARALLEL_MINIMUM))
    for (int64_t row = 0; row < block->n_cells; row++) {
        const sumac_index *v = block->entities[0] + row * n[0];
        for (int k = 0; k < n[0] && row + 4 < block->n_cells; k++)
            __builtin_prefetch(work->shares[v[4 * n[0] + k]]);
        unsigned alone = 0;
        for (int d = 1; d < dim; d++) {
            sumac_index *numbers = block->entities[d] + row * n[d];
            alone = 0;
            for (int i = n[d] - 1; i >= 0; i--) {
                alone = alone << 1 | (numbers[i] & 1);
                numbers[i] = work->shares[v[numbers[i] >> 1 & 7]][d - 1] + (numbers[i] >> RANK_SHIFT);
            }
        }
        work->mesh->boundary_sides[block->first_cell + row] = (uint8_t)alone;
    }
}

static void add_to_face_cells(const sumac_mesh *mesh, const cell_block *block)
{
    const int n = shape_sides(block->geometry->cell);
    const sumac_index *face = block->entities[mesh->dim - 1];
    for (sumac_index cell = block->first_cell, end = cell + block->n_cells; cell < end; cell++)
        for (int side = 0; side < n; side++) mesh->face_cells[*face++] += (uint32_t)cell + 1;
}

void mesh_drop_topology(sumac_mesh *mesh)
{
    for (cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++)
        for (int d = 1; d < 3; d++) {
            free(block->entities[d]);
            block->entities[d] = NULL;
        }
    free(mesh->face_cells);
    free(mesh->boundary_sides);
    mesh->face_cells = NULL;
    mesh->boundary_sides = NULL;
}

sumac_status mesh_number_topology(sumac_mesh *mesh, const vertex_cells *around)
{
    numbering work = {.mesh = mesh, .around = around};
    sumac_status status = ALLOCATE(work.shares, mesh->n_vertices);
    for (int b = 0; b < mesh->n_blocks; b++) {
        cell_block *block = &mesh->blocks[b];
        const reference_cell *shape = block->geometry->cell;
        fill_corner_tables(shape, work.corners[b]);
        for (int d = 1; !status && d < mesh->dim; d++)
            status = ALLOCATE(block->entities[d], (int64_t)block->n_cells * shape->n_entities[d]);
    }
    if (!status) status = ALLOCATE(mesh->boundary_sides, mesh->n_cells);
    if (!status) status = rank_all(&work);
    for (int d = 1; !status && d < mesh->dim; d++) status = sum_shares(&work, d);
    for (int b = 0; !status && b < mesh->n_blocks; b++) ranks_to_numbers(&work, &mesh->blocks[b]);
    free(work.shares);
    mesh->n_faces = mesh->n_entities[mesh->dim - 1];
    if (!status) status = ALLOCATE(mesh->face_cells, mesh->n_faces);
    for (int b = 0; !status && b < mesh->n_blocks; b++) add_to_face_cells(mesh, &mesh->blocks[b]);
    return status;
}

sumac_status mesh_flag_boundary_vertices(const sumac_mesh *mesh, bool **flags)
{
    const sumac_status status = ALLOCATE(*flags, mesh->n_vertices);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (mesh_side side = {cell, 0}; mesh->boundary_sides[cell] >> side.side; side.side++) {
            sumac_index vertices[MAX_SIDE_CORNERS];
            const int n = side_is_boundary(mesh, side) ? side_vertices(mesh, side, vertices) : 0;
            for (int k = 0; k < n; k++) (*flags)[vertices[k]] = true;
        }
    return status;
}

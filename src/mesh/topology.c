/* Numbers edges and faces. Each belongs to its least vertex, and is found among the cells around that vertex,
 * so vertices are independent of each other and no table of all edges or faces is ever sorted or hashed. */
#include <string.h>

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

/** Tells the edges or faces of one vertex apart, and orders them. */
typedef struct {
    int64_t next;     /* an edge's other vertex, or a face's next two, the lesser in the upper half */
    sumac_index last; /* a face's greatest vertex, if it has four */
    uint32_t first;   /* no part of the key: the entity's first incidence in the vertex's list */
} entity_key;

/** That a cell has an edge or a face, listed at the entity's least vertex. */
typedef struct {
    entity_key key;
    sumac_index *number;  /* where the cell keeps the entity's number */
    sumac_index opposite; /* the vertex across a face that has four */
    sumac_index cell;
    uint8_t corner; /* of the least vertex */
    bool clockwise; /* seen from outside the cell, the way from the least vertex to its lesser neighbour */

    /* These are set in an entity's first incidence. */
    bool shared; /* another cell has the entity */
    bool misfit; /* as a face it has three cells, or two that do not fit together */
    uint32_t rank;
} entity_incidence;

/** What one thread needs for the edges, or the faces, of the vertex at hand. Starts zeroed. */
typedef struct {
    int64_t count, n_keys;
    entity_incidence *items;
    entity_key *keys;  /* one for each entity */
    uint32_t *buckets; /* a hash table of 1 + each entity's first incidence */
    int64_t item_capacity, key_capacity, bucket_capacity;
} incidence_list;

static sumac_status incidence_list_start(incidence_list *list, int64_t most)
{
    list->count = list->n_keys = 0;
    if (list->items && most <= list->item_capacity && most <= list->key_capacity &&
        8 * most <= list->bucket_capacity)
        return SUMAC_OK;
    sumac_status status = RESERVE(list->items, list->item_capacity, most);
    if (!status) status = RESERVE(list->keys, list->key_capacity, most);
    return status ? status : RESERVE(list->buckets, list->bucket_capacity, 8 * most);
}

static void incidence_list_free(incidence_list *list)
{
    free(list->items);
    free(list->keys);
    free(list->buckets);
}

static inline bool key_precedes(const entity_key *a, const entity_key *b)
{
    return a->next < b->next || (a->next == b->next && a->last < b->last);
}

static int compare_keys(const void *left, const void *right)
{
    return key_precedes(right, left) - key_precedes(left, right);
}

static void sort_keys(entity_key *keys, int64_t count)
{
    if (count > 100) qsort(keys, count, sizeof *keys, compare_keys);
    for (int64_t i = 1; i < count; i++) {
        const entity_key held = keys[i];
        int64_t j = i;
        for (; j > 0 && key_precedes(&held, &keys[j - 1]); j--) keys[j] = keys[j - 1];
        keys[j] = held;
    }
}

/** Points each incidence at the first of its entity, and lists the entities' keys in rising order. Among
 * tetrahedra an edge has five cells, so it pays to drop the repeats before sorting. */
static void group_incidences(incidence_list *list)
{
    if (!list->count) return;
    const int shift = __builtin_clzll(4 * list->count - 1); /* for 4 to 8 buckets an incidence */
    const uint64_t mask = UINT64_MAX >> shift;
    entity_incidence *items = list->items;
    uint32_t *buckets = list->buckets;
    memset(buckets, 0, (mask + 1) * sizeof *buckets);
    for (uint32_t i = 0; i < list->count; i++) {
        entity_incidence *item = &items[i];
        __builtin_prefetch(item->number, 1);
        uint64_t bucket = ((uint64_t)item->key.next + item->key.last) * 0x9e3779b97f4a7c15U >> shift;
        while (buckets[bucket] && (items[buckets[bucket] - 1].key.next != item->key.next ||
                                   items[buckets[bucket] - 1].key.last != item->key.last))
            bucket = (bucket + 1) & mask;
        if (!buckets[bucket]) {
            buckets[bucket] = i + 1;
            item->key.first = i;
            list->keys[list->n_keys++] = (entity_key){item->key.next, item->key.last, i};
            continue;
        }
        item->key.first = buckets[bucket] - 1;
        entity_incidence *first = &items[item->key.first];
        first->misfit =
            first->shared | (first->opposite != item->opposite) | (first->clockwise == item->clockwise);
        first->shared = true;
    }
    sort_keys(list->keys, list->n_keys);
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
    /* No branch here depends on the vertices, whose order cannot be predicted. Every incidence is written,
     * and those of another vertex are overwritten. */
    uint8_t corner = 0;
    for (int k = 1; k < n[0]; k++) corner |= (v[k] == vertex) * k;
    const corner_table *table = &work->corners[block - work->mesh->blocks][corner];
    entity_incidence *next = lists[1].items + lists[1].count;
    for (int k = 0; k < table->counts[1]; k++) {
        const entity_at_corner edge = table->entities[1][k];
        const sumac_index p = v[edge.beside[0]];
        *next = (entity_incidence){{.next = p},
                                   block->entities[1] + row * n[1] + edge.index,
                                   .cell = cell,
                                   .corner = corner,
                                   .clockwise = edge.clockwise};
        next += p > vertex;
    }
    lists[1].count = next - lists[1].items;
    next = lists[2].items + lists[2].count;
    for (int k = 0; k < table->counts[2]; k++) {
        const entity_at_corner face = table->entities[2][k];
        const sumac_index p = v[face.beside[0]], q = v[face.beside[1]], low = lesser(p, q),
                          high = greater(p, q), r = face.opposite < 0 ? SUMAC_INDEX_MAX : v[face.opposite];
        const int64_t two = (int64_t)lesser(low, r) << 32 | greater(low, lesser(high, r));
        *next = (entity_incidence){{two, greater(high, r), 0},
                                   block->entities[2] + row * n[2] + face.index,
                                   r,
                                   cell,
                                   corner,
                                   .clockwise = face.clockwise ^ (q < p)};
        next += lesser(low, r) > vertex;
    }
    lists[2].count = next - lists[2].items;
}

/** Fills and groups lists[d] for each dimension d of edges and faces. */
static sumac_status list_at_vertex(const numbering *work, sumac_index vertex, incidence_list lists[3])
{
    const vertex_cells *around = work->around;
    for (int d = 1; d < 3; d++) {
        const sumac_status status = incidence_list_start(&lists[d], MOST_AT_CORNER * valence(around, vertex));
        if (status) return status;
    }
    for (int64_t i = around->start[vertex]; i < around->start[vertex + 1]; i++)
        list_in_cell(work, i, vertex, lists);
    for (int d = 1; d < 3; d++) group_incidences(&lists[d]);
    return SUMAC_OK;
}

/** Ranks the entities of one vertex, and returns how many it has. Until all vertices are counted, a cell
 * keeps in place of the entity's number, from the high bits down: the rank, which of its corners the vertex
 * is, and whether no other cell has the entity. */
static sumac_index rank_incidences(const incidence_list *list)
{
    for (uint32_t rank = 0; rank < list->n_keys; rank++) list->items[list->keys[rank].first].rank = rank;
    for (int64_t i = 0; i < list->count; i++) {
        const entity_incidence *item = &list->items[i], *first = &list->items[item->key.first];
        *item->number = (sumac_index)(first->rank << RANK_SHIFT | item->corner << 1 | !first->shared);
    }
    return (sumac_index)list->n_keys;
}

/** The first incidence of the first face whose cells do not fit together, or -1. */
static int64_t find_misfit(const incidence_list *faces)
{
    for (int64_t k = 0; k < faces->n_keys; k++)
        if (faces->items[faces->keys[k].first].misfit) return faces->keys[k].first;
    return -1;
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
    return FAIL(
        SUMAC_ERROR_MESH,
        "%s and cell %d overlap: they lie on the same side of their common face, so one is inverted. "
        "If refining has moved new vertices onto a curved surface, mesh it with smaller cells instead",
        first.text, run[1].cell);
}

static sumac_status refuse_vertex(const numbering *work, sumac_index vertex)
{
    incidence_list lists[3] = {0}, *faces = &lists[work->mesh->dim - 1];
    sumac_status status = list_at_vertex(work, vertex, lists);
    int64_t n = 0; /* the face's incidences move to the front */
    for (int64_t i = 0, misfit = status ? -1 : find_misfit(faces); i < faces->count; i++)
        if (faces->items[i].key.first == misfit) faces->items[n++] = faces->items[i];
    if (n) status = refuse_face(work->mesh, faces->items, n);
    for (int d = 1; d < 3; d++) incidence_list_free(&lists[d]);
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
#pragma omp for schedule(dynamic, 512)
        for (sumac_index vertex = 0; vertex < mesh->n_vertices; vertex++) {
            if (list_at_vertex(work, vertex, lists)) short_of_memory = true;
            if (short_of_memory) continue;
            for (int d = 1; d < mesh->dim; d++) work->shares[vertex][d - 1] = rank_incidences(&lists[d]);
            if (find_misfit(&lists[mesh->dim - 1]) >= 0) faulty = lesser(faulty, vertex);
        }
        for (int d = 1; d < 3; d++) incidence_list_free(&lists[d]);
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
    const sumac_index *faces = block->entities[mesh->dim - 1];
#pragma omp parallel for num_threads(threads_if(block->n_cells > MESH_PARALLEL_MINIMUM))
    for (int64_t row = 0; row < block->n_cells; row++)
        for (int side = 0; side < n; side++) {
            if (row + 8 < block->n_cells)
                __builtin_prefetch(&mesh->face_cells[faces[(row + 8) * n + side]], 1);
#pragma omp atomic
            mesh->face_cells[faces[row * n + side]] += (uint32_t)(block->first_cell + row) + 1;
        }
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

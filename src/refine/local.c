/* The vertices and cells of a conforming mesh in which some cells are bisected, or some families joined.
 *
 * A cell may change by several generations, and they are made one after another. The meshes in between have
 * hanging vertices and no topology. New vertices follow the old ones, and those that no cell keeps are
 * dropped in the end.
 */
#include <string.h>

#include "core/key_table.h"
#include "core/threads.h"
#include "refine/generation.h"

/** What is still to become of the cells of one generation. All arrays are owned. */
typedef struct {
    int8_t *undone;        /* how many splits */
    bisection_tree *trees; /* NULL, as is `splits`, unless cells are bisected */
    cell_split *splits;
} cell_fates;

typedef struct {
    sumac_mesh *mesh; /* the latest generation */
    cell_fates fates;
    int tree_size;
    sumac_index n_old; /* vertices at the start; the middle of edge k in `halved` has the number n_old + k */
    key_table halved;
} rebuilder;

static sumac_status fates_create(sumac_index n_cells, bool bisects, cell_fates *fates)
{
    sumac_status status = ALLOCATE(fates->undone, n_cells);
    if (!status && bisects) status = ALLOCATE(fates->trees, n_cells);
    if (!status && bisects) status = ALLOCATE(fates->splits, n_cells);
    return status;
}

static void fates_free(cell_fates *fates)
{
    free(fates->undone);
    free(fates->trees);
    free(fates->splits);
}

/** Marks the next generation, and counts the cells that change in it. The deepest cells of a family are
 *  joined first, since only they are sure to have their siblings. */
static sumac_index mark_generation(const rebuilder *r, int8_t *marks)
{
    const cell_fates *fates = &r->fates;
    sumac_index count = 0;
    int deepest = 1;
    for (sumac_index cell = 0; cell < r->mesh->n_cells; cell++)
        if (fates->undone[cell] > deepest) deepest = (int)fates->undone[cell];
    for (sumac_index cell = 0; cell < r->mesh->n_cells; cell++) {
        if (fates->undone[cell] == deepest) marks[cell] = SUMAC_COARSEN;
        if (fates->trees && r->tree_size && fates->trees[cell] & 1) marks[cell] = SUMAC_REFINE;
        count += marks[cell] != SUMAC_KEEP;
    }
    return count;
}

static sumac_status bisect(rebuilder *r, const generation *g, sumac_index cell, cell_fates *next)
{
    const cell_split split = g->steps[cell].split;
    const uint8_t *ends = split_edge(split);
    const sumac_index *vertices = vertices_of(g->old, cell);
    sumac_mesh *made = g->made;
    int64_t key[2] = {vertices[ends[0]], vertices[ends[1]]}, number = 0;
    key_sort(key, 2);
    const sumac_status status = key_table_insert(&r->halved, key, &number);
    if (status) return status;
    if (r->n_old + number == made->n_vertices) {
        const vec3 middle = generation_middle(g, cell, (cell_entity){1, split.way - SPLIT_BISECTS});
        memcpy(made->vertices + (int64_t)made->n_vertices++ * made->dim, middle.x,
               made->dim * sizeof(double));
    }
    for (int child = 0; child < 2; child++) {
        const sumac_index half = g->first[cell] + child;
        memcpy(vertices_of(made, half), vertices, shape_corners(split.shape) * sizeof *vertices);
        vertices_of(made, half)[ends[!child]] = (sumac_index)(r->n_old + number);
        next->trees[half] = r->fates.trees[cell] >> tree_child(r->tree_size, child);
        next->splits[half] = split_next(split, child);
    }
    return SUMAC_OK;
}

/** For a cell that is kept, or that leads a family. */
static void keep_or_join(const rebuilder *r, const generation *g, sumac_index cell, cell_fates *next)
{
    const bool joined = g->marks[cell] == SUMAC_COARSEN;
    next->undone[g->first[cell]] = (int8_t)(r->fates.undone[cell] - joined);
    sumac_index *made = vertices_of(g->made, g->first[cell]);
    for (sumac_index member = cell; member >= 0; member = family_next(&g->families, member)) {
        const sumac_index *vertices = vertices_of(g->old, member);
        for (int k = shape_corners(mesh_shape_of(g->old, member)) - 1; k >= 0; k--)
            if (!joined || split_keeps_corner(g->steps[member].split, g->steps[member].child, k))
                made[k] = vertices[k];
    }
}

static sumac_status fill_cells(rebuilder *r, const generation *g, sumac_index n_changed, cell_fates *next)
{
    const sumac_mesh *old = g->old;
    sumac_index most = 0;
    sumac_status status =
        index_narrow((int64_t)old->n_vertices + (next->trees ? n_changed : 0), "vertices", &most);
    if (!status) status = ALLOCATE(g->made->vertices, (int64_t)most * old->dim);
    if (status) return status;
    g->made->n_vertices = old->n_vertices;
    threads_copy(g->made->vertices, old->vertices, (int64_t)sizeof(double) * old->n_vertices * old->dim);
#pragma omp parallel for num_threads(threads_if(old->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < old->n_cells; cell++)
        if (g->marks[cell] != SUMAC_REFINE && family_leader(&g->families, cell) == cell)
            keep_or_join(r, g, cell, next);
    for (sumac_index cell = 0; !status && next->trees && cell < old->n_cells; cell++)
        if (g->marks[cell] == SUMAC_REFINE) status = bisect(r, g, cell, next);
    return status;
}

static sumac_status make_generation(rebuilder *r, int8_t *marks, sumac_index n_changed)
{
    generation g = {.old = r->mesh, .marks = marks};
    cell_fates next = {0};
    sumac_status status = generation_start(&g, r->fates.splits);
    if (!status) status = fates_create(g.made->n_cells, r->fates.trees != NULL, &next);
    if (!status) status = fill_cells(r, &g, n_changed, &next);
    if (!status) status = generation_inherit(&g);
    sumac_mesh_destroy(r->mesh);
    fates_free(&r->fates);
    r->mesh = generation_end(&g);
    r->fates = next;
    r->tree_size /= 2;
    return status;
}

static sumac_status drop_unused_vertices(sumac_mesh *mesh)
{
    const cell_block *const end = mesh->blocks + mesh->n_blocks;
    sumac_index *numbers = NULL, count = 0;
    const sumac_status status = ALLOCATE(numbers, mesh->n_vertices);
    if (status) return status;
    for (const cell_block *block = mesh->blocks; block < end; block++)
        for (int64_t i = (int64_t)block->n_cells * shape_corners(block->geometry->cell) - 1; i >= 0; i--)
            numbers[block->entities[0][i]] = 1;
    for (int64_t vertex = 0; vertex < mesh->n_vertices; vertex++) {
        if (!numbers[vertex]) continue;
        memmove(mesh->vertices + (int64_t)count * mesh->dim, mesh->vertices + vertex * mesh->dim,
                mesh->dim * sizeof(double));
        numbers[vertex] = count++;
    }
    for (const cell_block *block = mesh->blocks; count < mesh->n_vertices && block < end; block++)
        for (int64_t i = (int64_t)block->n_cells * shape_corners(block->geometry->cell) - 1; i >= 0; i--)
            block->entities[0][i] = numbers[block->entities[0][i]];
    mesh->n_vertices = count;
    free(numbers);
    return SUMAC_OK;
}

sumac_status rebuild_locally(const sumac_mesh *mesh, const adapt_plan *plan, sumac_mesh **made)
{
    rebuilder r = {mesh_retain(mesh), .tree_size = TREE_SIZE, .n_old = mesh->n_vertices,
                   .halved = {.width = 2}};
    sumac_status status = fates_create(mesh->n_cells, plan->trees != NULL, &r.fates);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        if (plan->marks[cell] < 0) r.fates.undone[cell] = (int8_t)-plan->marks[cell];
        if (r.fates.trees) r.fates.trees[cell] = plan->trees[cell];
        if (r.fates.trees) r.fates.splits[cell] = plan->splits[cell];
    }
    /* The first generation is made even if no cell of a rank changes. */
    for (bool more = true; !status && more;) {
        int8_t *marks = NULL;
        status = ALLOCATE(marks, r.mesh->n_cells);
        const sumac_index n_changed = status ? 0 : mark_generation(&r, marks);
        more = n_changed || r.mesh == mesh;
        if (!status && more) status = make_generation(&r, marks, n_changed);
        free(marks);
    }
    fates_free(&r.fates);
    key_table_free(&r.halved);
    *made = r.mesh;
    if (!status) status = drop_unused_vertices(r.mesh);
    return status ? status : mesh_connect_cells(r.mesh, NULL);
}

/* The vertices and cells of a conforming mesh in which some cells are bisected, or some families joined.
 *
 * A cell may change by several generations, and they are made one after another. The meshes in between have
 * hanging vertices and no topology. New vertices follow the old ones, and those that no cell keeps are
 * dropped in the end.
 */
#include <string.h>

#include "core/threads.h"
#include "refine/generation.h"

/** What is still to become of the cells of one generation. Both arrays are owned. */
typedef struct {
    int8_t *undone;     /* how many splits */
    cell_split *splits; /* zero for a cell that is not bisected; NULL if the plan bisects none */
} cell_fates;

typedef struct {
    const adapt_plan *plan;
    sumac_index n_old; /* vertices at the start */
    bool *placed;      /* [the plan's halved edges]: the middle has its position */
    sumac_mesh *mesh;  /* the latest generation */
    cell_fates fates;
} rebuilder;

static sumac_status fates_create(const adapt_plan *plan, sumac_index n_cells, cell_fates *fates)
{
    const sumac_status status = ALLOCATE(fates->undone, n_cells);
    return status || !plan->splits ? status : ALLOCATE(fates->splits, n_cells);
}

static void fates_free(cell_fates *fates)
{
    free(fates->undone);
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
        if (fates->splits && split_bisects(fates->splits[cell])) marks[cell] = SUMAC_REFINE;
        count += marks[cell] != SUMAC_KEEP;
    }
    return count;
}

/** The number among the plan's halved edges of the one that a bisection would cut, or -1. */
static int64_t find_cut(const rebuilder *r, const sumac_index *vertices, cell_split split)
{
    return plan_find_halved(r->plan, vertices[split_edge(split)[0]], vertices[split_edge(split)[1]]);
}

static void bisect(const rebuilder *r, const generation *g, sumac_index cell, cell_fates *next)
{
    const cell_split split = g->steps[cell].split;
    const sumac_index *vertices = vertices_of(g->old, cell);
    const int64_t edge = find_cut(r, vertices, split), middle = r->n_old + edge;
    const int dim = g->old->dim;
    if (!r->placed[edge]) {
        const vec3 position = generation_middle(g, cell, (cell_entity){1, split.way - SPLIT_BISECTS});
        memcpy(g->made->vertices + middle * dim, position.x, dim * sizeof(double));
    }
    r->placed[edge] = true;
    for (int child = 0; child < 2; child++) {
        const sumac_index half = g->first[cell] + child;
        sumac_index *own = vertices_of(g->made, half);
        memcpy(own, vertices, shape_corners(split.shape) * sizeof *vertices);
        own[split_edge(split)[!child]] = (sumac_index)middle;
        const cell_split following = split_next(split, child);
        if (find_cut(r, own, following) >= 0) next->splits[half] = following;
    }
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

static sumac_status fill_cells(const rebuilder *r, const generation *g, cell_fates *next)
{
    const sumac_mesh *old = g->old;
    sumac_status status = index_narrow(r->n_old + r->plan->halved.count, "vertices", &g->made->n_vertices);
    if (!status) status = ALLOCATE(g->made->vertices, (int64_t)g->made->n_vertices * old->dim);
    if (status) return status;
    threads_copy(g->made->vertices, old->vertices, (int64_t)sizeof(double) * old->n_vertices * old->dim);
#pragma omp parallel for num_threads(threads_if(old->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < old->n_cells; cell++)
        if (g->marks[cell] != SUMAC_REFINE && family_leader(&g->families, cell) == cell)
            keep_or_join(r, g, cell, next);
    for (sumac_index cell = 0; next->splits && cell < old->n_cells; cell++)
        if (g->marks[cell] == SUMAC_REFINE) bisect(r, g, cell, next);
    return SUMAC_OK;
}

static sumac_status make_generation(rebuilder *r, int8_t *marks)
{
    generation g = {.old = r->mesh, .marks = marks};
    cell_fates next = {0};
    sumac_status status = generation_start(&g, r->fates.splits);
    if (!status) status = fates_create(r->plan, g.made->n_cells, &next);
    if (!status) status = fill_cells(r, &g, &next);
    if (!status) status = generation_inherit(&g);
    sumac_mesh_destroy(r->mesh);
    fates_free(&r->fates);
    r->mesh = generation_end(&g);
    r->fates = next;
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
    rebuilder r = {plan, mesh->n_vertices, .mesh = mesh_retain(mesh)};
    sumac_status status = fates_create(plan, mesh->n_cells, &r.fates);
    if (!status) status = ALLOCATE(r.placed, plan->halved.count);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        if (plan->marks[cell] < 0) r.fates.undone[cell] = (int8_t)-plan->marks[cell];
        if (plan->splits && plan->n_bisections[cell]) r.fates.splits[cell] = plan->splits[cell];
    }
    /* The first generation is made even if no cell of a rank changes. */
    for (bool more = true; !status && more;) {
        int8_t *marks = NULL;
        status = ALLOCATE(marks, r.mesh->n_cells);
        const sumac_index n_changed = status ? 0 : mark_generation(&r, marks);
        more = n_changed || r.mesh == mesh;
        if (!status && more) status = make_generation(&r, marks);
        free(marks);
    }
    fates_free(&r.fates);
    free(r.placed);
    *made = r.mesh;
    if (!status) status = drop_unused_vertices(r.mesh);
    return status ? status : mesh_connect_cells(r.mesh, NULL);
}

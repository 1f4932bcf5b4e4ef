#include "refine/generation.h"

#include <float.h>

#include "core/threads.h"
#include "mesh/stages.h"
#include "mesh/subset.h"

static vec3 corner_position(const sumac_mesh *mesh, sumac_index cell, int corner)
{
    return vertex_position(mesh, vertices_of(mesh, cell)[corner]);
}

/* Of a tetrahedron's three diagonals the shortest keeps the children's quality bounded (S. Zhang, 1995). It
 * joins the two opposite edges with the largest sum of squares. Ties go to the two that are more alike, which
 * splits a cube's six tetrahedra into those of its eight children. */
static cell_split red_split(const sumac_mesh *mesh, sumac_index cell)
{
    cell_split split = {.shape = mesh_shape_of(mesh, cell)};
    double best = 0;
    for (int way = 0; split.shape == &reference_tetrahedron && way < 3; way++) {
        double squares[2];
        for (int k = 0; k < 2; k++) {
            const uint8_t *ends = split.shape->entities[1][k ? 5 - way : way].corners;
            const vec3 edge =
                vec3_minus(corner_position(mesh, cell, ends[0]), corner_position(mesh, cell, ends[1]));
            squares[k] = vec3_dot(edge, edge);
        }
        const double score = squares[0] + squares[1] - fabs(squares[0] - squares[1]) / 1024;
        if (score > best) split.way = (uint8_t)way;
        if (score > best) best = score;
    }
    return split;
}

/** Whether each edge that a split halves is much longer than the rounding of its ends. */
static bool is_divisible(const sumac_mesh *mesh, sumac_index cell, cell_split split)
{
    bool divisible = true;
    for (int edge = 0; divisible && edge < split.shape->n_entities[1]; edge++) {
        if (split_bisects(split) && edge != split.way - SPLIT_BISECTS) continue;
        const uint8_t *ends = split.shape->entities[1][edge].corners;
        const vec3 a = corner_position(mesh, cell, ends[0]), b = corner_position(mesh, cell, ends[1]);
        divisible = false;
        for (int x = 0; x < 3; x++) divisible |= fabs(b.x[x] - a.x[x]) > 64 * DBL_EPSILON * fabs(a.x[x]);
    }
    return divisible;
}

static sumac_status choose_steps(const generation *g, const cell_split *splits)
{
    const sumac_mesh *old = g->old;
    sumac_index faulty = SUMAC_INDEX_MAX;
#pragma omp parallel for reduction(min : faulty) num_threads(threads_if(old->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < old->n_cells; cell++) {
        if (g->marks[cell] == SUMAC_COARSEN) g->steps[cell] = origin_last_step(old->origins[cell]);
        if (g->marks[cell] != SUMAC_REFINE) continue;
        const cell_split split = g->steps[cell].split = splits ? splits[cell] : red_split(old, cell);
        if (cell < faulty &&
            !(origin_can_split(origin_of(old, cell), split) && is_divisible(old, cell, split)))
            faulty = cell;
    }
    if (faulty == SUMAC_INDEX_MAX) return SUMAC_OK;
    if (!origin_can_split(origin_of(old, faulty), g->steps[faulty].split))
        return FAIL(SUMAC_ERROR_LIMIT, "%s cannot be refined: it has reached the last level, %d",
                    cell_phrase(old, faulty).text, origin_of(old, faulty).level);
    return FAIL(SUMAC_ERROR_LIMIT,
                "%s cannot be refined: its children would be lost in the rounding of its coordinates",
                cell_phrase(old, faulty).text);
}

static int find_block(const raw_block *blocks, int n_blocks, const reference_cell *shape)
{
    int b = 0;
    while (b < n_blocks && blocks[b].shape != shape) b++;
    return b;
}

/** Adds the tetrahedra that are cut from pyramids, if there are any, and returns the number of blocks. The
 *  two shapes get one degree, so that they agree on the faces inside a pyramid.
 *
 *  In their block these tetrahedra come first if the pyramids' block does. Sets g->from_pyramids, and in
 *  `starts` the place of the old tetrahedra's children. Both count from the start of that block. */
static int add_tetrahedra_from_pyramids(generation *g, raw_block *blocks, int64_t *starts)
{
    const int n = g->old->n_blocks, from = find_block(blocks, n, &reference_pyramid),
              to = find_block(blocks, n, &reference_tetrahedron);
    if (!g->uniform || from == n) return n;
    const cell_block *pyramids = &g->old->blocks[from];
    const int degree =
        blocks[blocks[to].geometry_degree > blocks[from].geometry_degree ? to : from].geometry_degree;
    const int64_t n_added = TETRAHEDRA_IN_PYRAMID * (int64_t)pyramids->n_cells;
    blocks[to].shape = &reference_tetrahedron;
    blocks[to].geometry_degree = blocks[from].geometry_degree = degree;
    g->from_pyramids =
        (from < to ? 0 : blocks[to].n_cells) - TETRAHEDRA_IN_PYRAMID * (int64_t)pyramids->first_cell;
    starts[to] = from < to ? n_added : 0;
    blocks[to].n_cells += n_added;
    return n + (to == n);
}

static sumac_status place_cells(generation *g)
{
    const sumac_mesh *old = g->old;
    raw_block blocks[MESH_MAX_BLOCKS] = {0};
    int64_t starts[MESH_MAX_BLOCKS] = {0};
    for (int b = 0; b < old->n_blocks; b++) {
        const cell_block *block = &old->blocks[b];
        int64_t count = 0;
        for (sumac_index cell = block->first_cell; cell < block->first_cell + block->n_cells; cell++) {
            g->first[cell] = (sumac_index)count; /* unused if it overflows: the total is refused */
            count += g->marks[cell] == SUMAC_REFINE ? split_count(g->steps[cell].split, block->geometry->cell)
                                                    : family_leader(&g->families, cell) == cell;
        }
        blocks[b] = (raw_block){block->geometry->cell, block->geometry->degree, count, NULL};
    }
    const int n_blocks = add_tetrahedra_from_pyramids(g, blocks, starts);
    sumac_status status = mesh_allocate(n_blocks, blocks, &g->made);
    if (!status) status = mesh_descend_from(old, g->made);
    for (int b = 0; !status && b < n_blocks; b++) {
        const sumac_index start = g->made->blocks[b].first_cell;
        if (blocks[b].shape == &reference_tetrahedron) g->from_pyramids += start;
        for (sumac_index row = 0; b < old->n_blocks && start + starts[b] && row < old->blocks[b].n_cells;
             row++)
            g->first[old->blocks[b].first_cell + row] += start + (sumac_index)starts[b];
    }
    for (sumac_index cell = 0; !status && g->families.leaders && cell < old->n_cells; cell++)
        g->first[cell] = g->first[g->families.leaders[cell]];
    return status;
}

static void inherit_origins(const generation *g)
{
#pragma omp parallel for num_threads(threads_if(g->made->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < g->old->n_cells; cell++) {
        const mesh_origin origin = origin_of(g->old, cell);
        const cell_split split = g->steps[cell].split;
        if (g->marks[cell] == SUMAC_REFINE)
            for (int child = 0, n = split_size(split); child < n; child++)
                g->made->origins[generation_child(g, cell, child)] = origin_child(origin, split, child);
        else if (family_leader(&g->families, cell) == cell)
            g->made->origins[g->first[cell]] = origin_ancestor(origin, origin.level + g->marks[cell]);
    }
}

sumac_status generation_start(generation *g, const cell_split *splits)
{
    sumac_status status = families_find(g->old, NULL, g->marks, &g->families);
    if (!status) status = ALLOCATE(g->steps, g->old->n_cells);
    if (!status) status = ALLOCATE(g->first, g->old->n_cells);
    if (!status) status = choose_steps(g, splits);
    if (!status) status = place_cells(g);
    if (!status) inherit_origins(g);
    return status;
}

sumac_status generation_inherit(const generation *g)
{
    const sumac_status status = generation_inherit_nodes(g);
    return status ? status : generation_inherit_tags(g);
}

sumac_mesh *generation_end(generation *g)
{
    free(g->steps);
    free(g->first);
    families_free(&g->families);
    return g->made;
}

/* Corners k and n - 1 - k lie across from each other in any order of a face's corners. */
vec3 generation_middle(const generation *g, sumac_index cell, cell_entity entity)
{
    if (curved_nodes_of(g->old, cell)) return cell_entity_middle(g->old, cell, entity);
    const reference_entity *own = &mesh_shape_of(g->old, cell)->entities[entity.dim][entity.index];
    const int n = shape_corners(own->shape);
    vec3 sum = {{0}};
    for (int k = 0; k < n / 2; k++)
        sum = vec3_add(sum, 1,
                       vec3_add(corner_position(g->old, cell, own->corners[k]), 1,
                                corner_position(g->old, cell, own->corners[n - 1 - k])));
    return vec3_scale(1.0 / n, sum);
}

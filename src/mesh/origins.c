/* A step of a path holds, from its highest bit down:
 *
 *   for a simplex, 1 if it is bisected and 0 if not;
 *   for a tetrahedron's red split, its diagonal;
 *   for the first of a row of bisections, its edge, and in a tetrahedron the peaks of the sides across from
 *     the edge's ends. The later ones follow from that;
 *   the child.
 *
 * So the paths of one mesh rise in the order of origins, and start with those of their ancestors.
 */
#include "mesh/origins.h"

#include <string.h>

#include "core/integers.h"
#include "core/threads.h"

typedef unsigned __int128 path_bits;

static path_bits path_of(mesh_origin origin)
{
    return (path_bits)origin.path[0] << 64 | origin.path[1];
}

static void set_path(mesh_origin *origin, path_bits path)
{
    origin->path[0] = (uint64_t)(path >> 64);
    origin->path[1] = (uint64_t)path;
}

static int child_bits(cell_split split)
{
    return split_bisects(split) ? 1 : split.shape->dim + (split.shape == &reference_pyramid);
}

/** The bits that say how a cell is split. Returns their number. */
static int encode_split(mesh_origin origin, cell_split split, unsigned *code)
{
    const bool solid = split.shape->dim == 3;
    *code = split_bisects(split) ? 1 : split.way;
    if (!shape_is_simplex(split.shape)) return 0;
    if (!split_bisects(split)) return solid ? 3 : 1;
    if (origin.bisections) return 1;
    *code = (solid ? 8U : 4U) | (split.way - SPLIT_BISECTS);
    for (int k = 0; solid && k < 2; k++) *code = *code << 2 | split.peaks[split_edge(split)[k]];
    return solid ? 8 : 3;
}

bool origin_can_split(mesh_origin origin, cell_split split)
{
    return (origin.level < MESH_MAX_LEVEL || origin_halvings(origin) < MESH_MAX_LEVEL) &&
           origin.n_bits + encode_split(origin, split, &(unsigned){0}) + child_bits(split) <= ORIGIN_BITS;
}

mesh_origin origin_child(mesh_origin parent, cell_split split, int child)
{
    unsigned code = 0;
    mesh_origin origin = parent;
    origin.n_bits += encode_split(parent, split, &code) + child_bits(split);
    origin.level++;
    origin.bisections = split_bisects(split) ? parent.bisections + 1 : 0;
    code = code << child_bits(split) | (unsigned)child;
    set_path(&origin, path_of(parent) | (path_bits)code << (ORIGIN_BITS - origin.n_bits));
    return origin;
}

typedef struct {
    path_bits rest;
    int used;
} path_reader;

static inline uint8_t read_bits(path_reader *reader, int count)
{
    const uint8_t bits = (uint8_t)(reader->rest >> (ORIGIN_BITS - count));
    reader->rest <<= count;
    reader->used += count;
    return bits;
}

/** `before` is NULL for a root. */
static inline cell_split read_split(path_reader *reader, const reference_cell *shape,
                                    const origin_step *before)
{
    cell_split split = {.shape = shape};
    if (!shape_is_simplex(shape)) return split;
    if (!read_bits(reader, 1)) {
        if (shape->dim == 3) split.way = read_bits(reader, 2);
        return split;
    }
    if (before && split_bisects(before->split)) return split_next(before->split, before->child);
    split.way = SPLIT_BISECTS + read_bits(reader, shape->dim);
    if (shape->dim == 2) return split;
    const uint8_t *ends = split_edge(split),
                  *others = shape->entities[1][5 - (split.way - SPLIT_BISECTS)].corners;
    for (int k = 0; k < 2; k++) {
        split.peaks[ends[k]] = read_bits(reader, 2);
        split.peaks[others[k]] = others[!k];
    }
    return split;
}

void origin_trace(mesh_origin origin, origin_step *steps)
{
    path_reader reader = {path_of(origin), 0};
    const reference_cell *shape = reference_cell_of((sumac_cell_type)origin.root_type);
    for (origin_step *step = steps; step < steps + origin.level; step++) {
        step->start = (uint8_t)reader.used;
        step->split = read_split(&reader, shape, step > steps ? step - 1 : NULL);
        step->child = read_bits(&reader, child_bits(step->split));
        shape = split_child_shape(step->split, step->child);
    }
}

origin_step origin_last_step(mesh_origin origin)
{
    origin_step steps[ORIGIN_MAX_STEPS];
    origin_trace(origin, steps);
    return steps[origin.level - 1];
}

static mesh_origin cut_at_step(mesh_origin origin, const origin_step *steps, int level)
{
    if (level >= origin.level) return origin;
    origin.level = (uint8_t)level;
    origin.n_bits = steps[level].start;
    origin.bisections = 0;
    while (origin.bisections < level && split_bisects(steps[level - 1 - origin.bisections].split))
        origin.bisections++;
    set_path(&origin, path_of(origin) & ~(~(path_bits)0 >> origin.n_bits));
    return origin;
}

mesh_origin origin_ancestor(mesh_origin origin, int level)
{
    origin_step steps[ORIGIN_MAX_STEPS];
    origin_trace(origin, steps);
    return cut_at_step(origin, steps, level);
}

/** How many bits at the start of two paths agree. */
static int common_bits(mesh_origin a, mesh_origin b)
{
    const uint64_t high = a.path[0] ^ b.path[0], low = a.path[1] ^ b.path[1];
    const int same = high  ? __builtin_clzll(high)
                     : low ? 64 + __builtin_clzll(low)
                           : ORIGIN_BITS,
              shorter = a.n_bits < b.n_bits ? a.n_bits : b.n_bits;
    return same < shorter ? same : shorter;
}

bool origin_contains(mesh_origin outer, mesh_origin inner)
{
    return outer.root == inner.root && common_bits(outer, inner) == outer.n_bits;
}

/** Traces a path, and returns the step that holds one of its bits. */
static int step_at_bit(mesh_origin origin, int bit, origin_step *steps)
{
    origin_trace(origin, steps);
    int level = 0;
    while (level + 1 < origin.level && steps[level + 1].start <= bit) level++;
    return level;
}

mesh_origin origin_fork(mesh_origin a, mesh_origin b)
{
    if (origin_contains(a, b)) return a;
    origin_step steps[ORIGIN_MAX_STEPS] = {0};
    return cut_at_step(a, steps, step_at_bit(a, common_bits(a, b), steps));
}

/** For cells that do not overlap. */
static bool comes_before(mesh_origin a, mesh_origin b)
{
    return a.root != b.root ? a.root < b.root : path_of(a) < path_of(b);
}

int origin_compare(mesh_origin a, mesh_origin b)
{
    if (a.root != b.root) return a.root < b.root ? -1 : 1;
    const int same = common_bits(a, b);
    if (same == a.n_bits || same == b.n_bits) return 0;
    origin_step steps[ORIGIN_MAX_STEPS];
    const int level = step_at_bit(a, same, steps),
              end = level + 1 < a.level ? steps[level + 1].start : a.n_bits;
    if (same < end - child_bits(steps[level].split)) return 0;
    return comes_before(a, b) ? -1 : 1;
}

cell_placement origin_placement(mesh_origin origin, int level)
{
    if (level >= origin.level) return PLACEMENT_IDENTITY;
    origin_step steps[ORIGIN_MAX_STEPS];
    origin_trace(origin, steps);
    cell_placement placement = split_placement(steps[level].split, steps[level].child);
    while (++level < origin.level) {
        const cell_placement inner = split_placement(steps[level].split, steps[level].child);
        placement = placement_compose(&placement, &inner);
    }
    return placement;
}

unsigned origin_kept_corners(mesh_origin origin, int level)
{
    origin_step steps[ORIGIN_MAX_STEPS];
    origin_trace(origin, steps);
    unsigned kept = ~0U;
    for (const origin_step *step = steps + level; step < steps + origin.level; step++)
        for (int corner = 0; corner < MAX_CORNERS; corner++)
            if (!split_keeps_corner(step->split, step->child, corner)) kept &= ~(1U << corner);
    return kept;
}

int side_in_root(const sumac_mesh *mesh, mesh_side side)
{
    const mesh_origin origin = origin_of(mesh, side.cell);
    const cell_placement placement = origin_placement(origin, 0);
    return placement_side(&placement, mesh_shape_of(mesh, side.cell), side.side,
                          reference_cell_of((sumac_cell_type)origin.root_type));
}

int origin_halvings(mesh_origin origin)
{
    origin_step steps[ORIGIN_MAX_STEPS];
    origin_trace(origin, steps);
    int bisections = 0;
    for (int level = 0; level < origin.level; level++) bisections += split_bisects(steps[level].split);
    return bisections ? origin.level - bisections + bisections / steps->split.shape->dim : origin.level;
}

/* Merges the rising runs of cells. There is one for each block, and one for the tetrahedra that each
 * refinement has cut from pyramids. */
sumac_status mesh_order_by_origin(const sumac_mesh *mesh, sumac_index **order)
{
    struct {
        sumac_index next, end;
    } *runs = NULL;
    int64_t n_runs = 0, capacity = 0;
    const mesh_origin *origins = mesh->origins;
    sumac_status status = ALLOCATE(*order, mesh->n_cells);
    for (sumac_index cell = 0, end = 0; !status && cell < mesh->n_cells; cell = end) {
        end = origins && mesh->n_blocks > 1 ? cell + 1 : mesh->n_cells;
        while (end < mesh->n_cells && comes_before(origins[end - 1], origins[end])) end++;
        status = RESERVE(runs, capacity, n_runs + 1);
        if (!status) runs[n_runs].next = cell;
        if (!status) runs[n_runs++].end = end;
    }
    for (sumac_index place = 0; !status && n_runs; place++) {
        int64_t least = 0;
        for (int64_t run = 1; run < n_runs; run++)
            if (comes_before(origins[runs[run].next], origins[runs[least].next])) least = run;
        (*order)[place] = runs[least].next++;
        if (runs[least].next == runs[least].end) runs[least] = runs[--n_runs];
    }
    free(runs);
    return status;
}

sumac_status mesh_find_ancestors(const sumac_mesh *coarse, const sumac_mesh *fine, sumac_index **ancestors)
{
    sumac_index *outer = NULL, *inner = NULL;
    sumac_status status = ALLOCATE(*ancestors, fine->n_cells);
    if (!status) status = mesh_order_by_origin(coarse, &outer);
    if (!status) status = mesh_order_by_origin(fine, &inner);
    for (sumac_index i = 0, j = 0; !status && j < fine->n_cells; j++) {
        while (i < coarse->n_cells &&
               !origin_contains(origin_of(coarse, outer[i]), origin_of(fine, inner[j])))
            i++;
        if (i < coarse->n_cells)
            (*ancestors)[inner[j]] = outer[i];
        else
            status = FAIL(SUMAC_ERROR_ARGUMENT, "cell %d lies in no cell of the coarser mesh", inner[j]);
    }
    free(outer);
    free(inner);
    return status;
}

uint64_t mesh_root_fingerprint(const sumac_mesh *mesh)
{
    if (mesh->origins) return mesh->root_fingerprint;
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(threads_if(mesh->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        double nodes[MESH_MAX_NODES * 3];
        mesh_cell_nodes(mesh, cell, nodes);
        uint64_t hash = bits_mix(cell), bits = 0;
        for (int i = 0, n = mesh_block_of(mesh, cell)->geometry->n_dofs * mesh->dim; i < n; i++) {
            memcpy(&bits, &nodes[i], sizeof bits);
            hash = bits_mix(hash + bits + 1);
        }
        sum += hash;
    }
    return sum;
}

sumac_status mesh_check_one_root(const sumac_mesh *a, const sumac_mesh *b)
{
    if (a == b || (a->dim == b->dim && mesh_root_fingerprint(a) == mesh_root_fingerprint(b))) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "the two meshes do not come from one mesh by refining and coarsening");
}

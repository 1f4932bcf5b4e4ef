/* The next bisection of each simplex. A child of a bisection inherits it. Any other cell is cut at its
 * longest edge, and each side of a tetrahedron at its own longest. All cells rank the edges alike, on every
 * rank and across periodic pairs, so neighbours agree on their common face whatever the mesh. */
#include "core/threads.h"
#include "refine/adapt.h"

/** The square of the length, then the sum of the ends. Neither depends on which end comes first. */
typedef struct {
    double x[4];
} edge_rank;

typedef struct {
    const sumac_mesh *mesh;
    sumac_index *classes; /* [edges]: the same for those that periodic pairs join; NULL without pairs */
    edge_rank *highest;   /* [classes] */
} edge_ranking;

static int compare_ranks(const edge_rank *a, const edge_rank *b)
{
    for (int k = 0; k < 4; k++)
        if (a->x[k] != b->x[k]) return a->x[k] < b->x[k] ? -1 : 1;
    return 0;
}

static edge_rank rank_of(const sumac_mesh *mesh, sumac_index cell, int edge)
{
    const uint8_t *ends = mesh_shape_of(mesh, cell)->entities[1][edge].corners;
    const vec3 a = vertex_position(mesh, vertices_of(mesh, cell)[ends[0]]),
               b = vertex_position(mesh, vertices_of(mesh, cell)[ends[1]]), way = vec3_minus(a, b),
               sum = vec3_add(a, 1, b);
    return (edge_rank){{vec3_dot(way, way), sum.x[0], sum.x[1], sum.x[2]}};
}

static void join_link_edges(const edge_ranking *ranking, const mesh_link *link)
{
    const sumac_mesh *mesh = ranking->mesh;
    for (int j = link_corner_count(mesh, link) - 1; j > 0; j--)
        for (int i = 0; i < j; i++) {
            const int ours = shape_find_entity(mesh_shape_of(mesh, link->cell), 1,
                                               1U << link->corners[i] | 1U << link->corners[j]),
                      theirs =
                          shape_find_entity(mesh_shape_of(mesh, link->source), 1,
                                            1U << link->source_corners[i] | 1U << link->source_corners[j]);
            if (ours >= 0)
                disjoint_sets_join(ranking->classes, entities_of(mesh, 1, link->cell)[ours],
                                   entities_of(mesh, 1, link->source)[theirs]);
        }
}

static sumac_status rank_classes(const periodic_seam *seam, edge_ranking *ranking)
{
    const sumac_mesh *mesh = ranking->mesh;
    sumac_status status = disjoint_sets_create(mesh->n_entities[1], &ranking->classes);
    for (int64_t i = 0; !status && i < seam->faces.count; i++)
        join_link_edges(ranking, &seam->faces.items[i]);
    if (!status)
        status = ALLOCATE(ranking->highest, disjoint_sets_number(ranking->classes, mesh->n_entities[1]));
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (int edge = 0; edge < mesh_shape_of(mesh, cell)->n_entities[1]; edge++) {
            const edge_rank own = rank_of(mesh, cell, edge);
            edge_rank *highest = &ranking->highest[ranking->classes[entities_of(mesh, 1, cell)[edge]]];
            if (compare_ranks(&own, highest) > 0) *highest = own;
        }
    return status;
}

/** The highest of a simplex's edges that have none of the corners in `avoided`. */
static int highest_edge(const reference_cell *shape, const edge_rank *of_class, const edge_rank *own,
                        unsigned avoided)
{
    int best = -1;
    for (int edge = 0; edge < shape->n_entities[1]; edge++) {
        const uint8_t *ends = shape->entities[1][edge].corners;
        if ((1U << ends[0] | 1U << ends[1]) & avoided) continue;
        const int order = best < 0 ? 1 : compare_ranks(&of_class[edge], &of_class[best]);
        if ((order ? order : compare_ranks(&own[edge], &own[best])) > 0) best = edge;
    }
    return best;
}

static cell_split next_bisection(const edge_ranking *ranking, sumac_index cell)
{
    const sumac_mesh *mesh = ranking->mesh;
    const reference_cell *shape = mesh_shape_of(mesh, cell);
    if (!shape_is_simplex(shape)) return (cell_split){.shape = shape};
    if (origin_of(mesh, cell).bisections) {
        const origin_step last = origin_last_step(mesh->origins[cell]);
        return split_next(last.split, last.child);
    }
    edge_rank own[6] = {0}, of_class[6] = {0};
    for (int edge = 0; edge < shape->n_entities[1]; edge++) {
        of_class[edge] = own[edge] = rank_of(mesh, cell, edge);
        if (ranking->classes)
            of_class[edge] = ranking->highest[ranking->classes[entities_of(mesh, 1, cell)[edge]]];
    }
    cell_split split = {.shape = shape,
                        .way = (uint8_t)(SPLIT_BISECTS + highest_edge(shape, of_class, own, 0))};
    for (int side = 0; shape->dim == 3 && side < 4; side++) {
        const uint8_t *ends = shape->entities[1][highest_edge(shape, of_class, own, 1U << side)].corners;
        split.peaks[side] = (uint8_t)(0 + 1 + 2 + 3 - side - ends[0] - ends[1]);
    }
    return split;
}

static sumac_status refuse_peaks(const sumac_mesh *mesh, sumac_index cell)
{
    return FAIL(
        SUMAC_ERROR_UNSUPPORTED,
        "%s and its neighbour would bisect their common face in different ways. Give the mesh its "
        "periodic pairs before adapting it (sumac_mesh_make_periodic), or first refine all of it once",
        cell_phrase(mesh, cell).text);
}

/** Cells that were bisected before the mesh had its pairs ranked the edges without them. */
static sumac_status check_peaks(const sumac_mesh *mesh, const periodic_seam *seam, const cell_split *splits)
{
    sumac_index *peaks = NULL; /* [n_faces]: 1 + the vertex, or 0 */
    sumac_status status = ALLOCATE(peaks, mesh->n_faces);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (int side = 0; split_bisects(splits[cell]) && side < 4; side++) {
            sumac_index *known = &peaks[face_of(mesh, (mesh_side){cell, side})];
            const sumac_index peak = 1 + vertices_of(mesh, cell)[splits[cell].peaks[side]];
            if (*known && *known != peak) status = refuse_peaks(mesh, cell);
            *known = peak;
        }
    free(peaks);
    for (int64_t i = 0; !status && i < seam->faces.count; i++) {
        const mesh_link *link = &seam->faces.items[i];
        if (!split_bisects(splits[link->cell]) || !split_bisects(splits[link->source])) continue;
        const int ours = splits[link->cell].peaks[link_side(mesh, link->cell, link->corners)],
                  theirs = splits[link->source].peaks[link_side(mesh, link->source, link->source_corners)];
        if (link->source_corners[link_position(link, ours)] != theirs)
            status = refuse_peaks(mesh, link->cell);
    }
    return status;
}

sumac_status plan_start_bisections(const sumac_mesh *mesh, const periodic_seam *seam, adapt_plan *plan)
{
    edge_ranking ranking = {.mesh = mesh};
    const bool paired_faces = mesh->dim == 3 && seam->faces.count;
    plan->halved = (key_table){.width = 2};
    sumac_status status = ALLOCATE(plan->splits, mesh->n_cells);
    if (!status) status = ALLOCATE(plan->n_bisections, mesh->n_cells);
    if (!status && paired_faces) status = rank_classes(seam, &ranking);
    if (!status) {
#pragma omp parallel for num_threads(threads_if(mesh->n_cells > MESH_PARALLEL_MINIMUM))
        for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
            plan->splits[cell] = next_bisection(&ranking, cell);
    }
    free(ranking.classes);
    free(ranking.highest);
    return status || !paired_faces ? status : check_peaks(mesh, seam, plan->splits);
}

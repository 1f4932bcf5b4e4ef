/* Quadratic tetrahedra, prisms and pyramids with a further node in the middle of each triangle. Where that
 * node lies off the quadratic surface, by its bulge d, the triangle with the corners a, b and c gains the
 * cubic
 *
 *   27 N_a N_b N_c d
 *
 * in the corners' basis functions N. This vanishes on the cell's other faces. Cells of degree 4 hold it
 * exactly and, unlike those of degree 3, keep all the quadratic nodes, which node sets list. A node in the
 * middle of the interior moves no face, and is left out. */
#include <string.h>

#include "formats/entities.h"
#include "mesh/cell.h"

enum {
    RAISED_DEGREE = 4,
    MOST_TRIANGLES = 4,
    MOST_QUADRATIC_NODES = 18, /* both of a prism */
    MOST_RAISED_NODES = 75
};

typedef struct {
    const element *quadratic;
    int count;
    const reference_entity *faces[MOST_TRIANGLES];
    /* The quadratic basis in the middle of each triangle, and then in that of the interior. */
    double at_middles[MOST_PASSED_OVER * MOST_QUADRATIC_NODES];
} cell_triangles;

static vec3 mean_of_corners(const reference_cell *shape, const reference_entity *entity)
{
    const int n = shape_corners(entity->shape);
    vec3 mean = {{0}};
    for (int k = 0; k < n; k++)
        mean = vec3_add(mean, 1.0 / n, vec3_load(3, shape->corners[entity->corners[k]]));
    return mean;
}

static cell_triangles find_triangles(const element *quadratic)
{
    const reference_cell *shape = quadratic->cell;
    cell_triangles found = {.quadratic = quadratic};
    for (int side = 0; side < shape_sides(shape); side++)
        if (!shape_side(shape, side)->shape->tensor) found.faces[found.count++] = shape_side(shape, side);
    for (int k = 0; k <= found.count; k++) {
        const vec3 middle = mean_of_corners(shape, k < found.count ? found.faces[k] : &shape->entities[3][0]);
        element_tabulate(quadratic, 1, middle.x, found.at_middles + (int64_t)k * quadratic->n_dofs, NULL);
    }
    return found;
}

static vec3 point_at(const entity_list *list, int64_t point)
{
    return vec3_load(3, &list->points[3 * point]);
}

/* Differences keep the digits of a mesh that lies far from the origin. */
static vec3 map_point(const entity_list *list, const entity_block *cells, int64_t cell, const double *basis)
{
    const int64_t *nodes = &cells->nodes[cell * cells->width];
    const vec3 first = point_at(list, nodes[0]);
    vec3 sum = {{0}};
    for (int k = 1; k < cells->width; k++)
        sum = vec3_add(sum, basis[k], vec3_minus(point_at(list, nodes[k]), first));
    return vec3_add(first, 1, sum);
}

typedef struct {
    int count;
    vec3 given[MOST_PASSED_OVER], expected[MOST_PASSED_OVER];
} middle_nodes;

/* Writers differ in the order of these nodes, so the pairing with the least sum of squared bulges counts.
 * That also holds in a thin layer whose faces bulge by more than its thickness. Pairs the expected places
 * from k on with the given nodes that have no bit in `taken`, and returns that sum. */
static double pair_middles(const middle_nodes *nodes, int k, unsigned taken, vec3 *bulges)
{
    if (k == nodes->count) return 0;
    double least = INFINITY;
    for (int i = 0; i < nodes->count; i++) {
        if (taken >> i & 1) continue;
        vec3 tried[MOST_PASSED_OVER] = {0};
        tried[k] = vec3_minus(nodes->given[i], nodes->expected[k]);
        double sum = vec3_dot(tried[k], tried[k]);
        if (sum < least) sum += pair_middles(nodes, k + 1, taken | 1U << i, tried);
        if (sum < least) memcpy(bulges + k, tried + k, (nodes->count - k) * sizeof *tried);
        least = fmin(least, sum);
    }
    return least;
}

/* Sets a bulge for each triangle, and tells whether one of them is large enough to count. */
static bool find_bulges(const entity_list *list, const entity_block *cells, const cell_triangles *triangles,
                        const enriched_cell *cell, vec3 bulges[MOST_PASSED_OVER])
{
    middle_nodes nodes = {.count = cell->count};
    for (int k = 0; k < cell->count; k++) {
        nodes.given[k] = point_at(list, cell->middles[k]);
        nodes.expected[k] =
            map_point(list, cells, cell->entity, triangles->at_middles + (int64_t)k * cells->width);
    }
    pair_middles(&nodes, 0, 0, bulges);
    bool bends = false;
    for (int t = 0; t < triangles->count; t++)
        for (int k = 0; k < 3; k++) {
            const uint8_t *corners = triangles->faces[t]->corners;
            const double edge =
                vec3_distance(point_at(list, block_corner(cells, cell->entity, corners[k])),
                              point_at(list, block_corner(cells, cell->entity, corners[(k + 1) % 3])));
            bends |= vec3_length(bulges[t]) > same_place_tolerance(edge, 0);
        }
    return bends;
}

/** How a node of degree 4 follows from the quadratic cell and its bulges. */
typedef struct {
    int same; /* the quadratic node at its place, or -1 */
    double basis[MOST_QUADRATIC_NODES], bubbles[MOST_TRIANGLES];
} raised_node;

static raised_node describe_node(const cell_triangles *triangles, const element *raised, int local)
{
    const int *at = raised->lattice[local];
    if (!(at[0] % 2 || at[1] % 2 || at[2] % 2))
        return (raised_node){
            .same = element_node_at(triangles->quadratic, (int[]){at[0] / 2, at[1] / 2, at[2] / 2})};
    raised_node node = {.same = -1};
    element_tabulate(triangles->quadratic, 1, raised->nodes[local], node.basis, NULL);
    for (int t = 0; t < triangles->count; t++) {
        double product = 27, sum = 0;
        for (int k = 0; k < 3; k++) {
            const double basis = (double)solid_corner_basis(raised, triangles->faces[t]->corners[k], at);
            product *= basis;
            sum += basis;
        }
        /* Across a prism it fades linearly, so that a thin one whose two triangles bulge alike stays valid.
         */
        node.bubbles[t] = raised->cell == &reference_prism && product != 0 ? product / (sum * sum) : product;
    }
    return node;
}

/* Fills `nodes`, [cells][raised nodes], and adds their new points, for which the list has room. */
static void fill_raised_cells(entity_list *list, const entity_block *cells, const cell_triangles *triangles,
                              const element *raised, int64_t *nodes)
{
    raised_node table[MOST_RAISED_NODES];
    for (int k = 0; k < raised->n_dofs; k++) table[k] = describe_node(triangles, raised, k);
    for (int64_t cell = 0, next = 0; cell < cells->count; cell++) {
        vec3 bulges[MOST_PASSED_OVER] = {0};
        if (next < cells->n_enriched && cells->enriched[next].entity == cell)
            find_bulges(list, cells, triangles, &cells->enriched[next++], bulges);
        for (const raised_node *node = table; node < table + raised->n_dofs; node++) {
            *nodes++ = node->same < 0 ? list->n_points : cells->nodes[cell * cells->width + node->same];
            if (node->same >= 0) continue;
            vec3 x = map_point(list, cells, cell, node->basis);
            for (int t = 0; t < triangles->count; t++) x = vec3_add(x, node->bubbles[t], bulges[t]);
            memcpy(&list->points[3 * list->n_points++], x.x, sizeof x.x);
        }
    }
}

static sumac_status raise_cells(entity_list *list, entity_block *cells, const cell_triangles *triangles)
{
    const reference_cell *shape = cells->geometry->cell;
    const int width = lagrange_size(shape, RAISED_DEGREE);
    const element *spare = NULL; /* at the end, whichever the block does not have */
    int64_t *nodes = NULL;
    sumac_status status = element_create_geometry(shape, RAISED_DEGREE, &spare);
    if (!status)
        status = RESERVE(list->points, list->point_capacity,
                         3 * (list->n_points + cells->count * (width - cells->width)));
    if (!status) status = ALLOCATE(nodes, cells->count * width);
    if (!status) {
        fill_raised_cells(list, cells, triangles, spare, nodes);
        free(cells->nodes);
        cells->nodes = nodes;
        cells->capacity = cells->count * width;
        cells->width = width;
        cells->geometry = spare;
        spare = triangles->quadratic;
    }
    element_destroy(spare);
    return status;
}

sumac_status points_keep_bulges(entity_list *list, entity_block *cells)
{
    if (!cells->n_enriched) return SUMAC_OK;
    const cell_triangles triangles = find_triangles(cells->geometry);
    bool bends = false;
    for (int64_t i = 0; !bends && i < cells->n_enriched; i++)
        bends = find_bulges(list, cells, &triangles, &cells->enriched[i], (vec3[MOST_PASSED_OVER]){0});
    return bends ? raise_cells(list, cells, &triangles) : SUMAC_OK;
}

#include "formats/points.h"

#include <math.h>
#include <string.h>

#include "core/key_table.h"
#include "mesh/cell.h"

static sumac_status flag_corners(const entity_list *list, const entity_block *cells, bool **is_corner)
{
    const sumac_status status = ALLOCATE(*is_corner, list->n_points);
    for (int64_t cell = 0; !status && cell < cells->count; cell++)
        for (int k = 0; k < 1 << cells->dim; k++)
            (*is_corner)[cells->nodes[cell * cells->width + corner_node(cells->degree, k)]] = true;
    return status;
}

/** Where a part has both a hanging vertex and a coarse cell's inner node, later parts take the vertex. */
static sumac_status find_earlier_twins(const entity_list *list, const bool *is_corner, int64_t *twins)
{
    key_table places = {.width = list->columns};
    int64_t *first_points = NULL;
    sumac_status status = ALLOCATE(first_points, list->n_points);
    for (int64_t point = 0, part = 0; !status && point < list->n_points; point++) {
        while (part + 1 < list->n_parts && list->part_starts[part + 1] <= point) part++;
        int64_t key[3] = {0}, place = 0;
        for (int a = 0; a < list->columns; a++) {
            const double unsigned_zero = list->points[point * list->columns + a] + 0.0;
            memcpy(&key[a], &unsigned_zero, sizeof key[a]);
        }
        const int64_t known = places.count;
        status = key_table_insert(&places, key, &place);
        if (place == known) first_points[place] = point;
        /* Twins within one part are the two sides of a slit. */
        const int64_t first = first_points[place];
        twins[point] = first < list->part_starts[part] ? first : point;
        if (twins[point] == point && is_corner[point] && !is_corner[first]) first_points[place] = point;
    }
    free(first_points);
    key_table_free(&places);
    return status;
}

sumac_status points_merge_parts(entity_list *list, const entity_block *cells, int64_t *merged)
{
    if (list->n_parts < 2) return SUMAC_OK;
    int64_t *twins = NULL;
    bool *is_corner = NULL;
    sumac_status status = ALLOCATE(twins, list->n_points);
    if (!status) status = flag_corners(list, cells, &is_corner);
    if (!status) status = find_earlier_twins(list, is_corner, twins);
    for (int64_t point = 0; !status && point < list->n_points; point++) *merged += twins[point] != point;
    for (entity_block *block = list->blocks; !status && block < list->blocks + list->n_blocks; block++)
        for (int64_t i = 0; i < block->count * block->width; i++)
            if (block->nodes[i] != NO_NODE) block->nodes[i] = twins[block->nodes[i]];
    free(twins);
    free(is_corner);
    return status;
}

bool points_are_flat(const entity_list *list, int64_t count, const int64_t *nodes)
{
    if (list->columns < 3) return true;
    double lower[3] = {INFINITY, INFINITY, INFINITY}, upper[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int64_t i = 0; i < count; i++) {
        const int64_t point = nodes ? nodes[i] : i;
        for (int a = 0; a < 3 && point != NO_NODE; a++) {
            const double x = list->points[3 * point + a];
            if (isfinite(x) && x < lower[a]) lower[a] = x;
            if (isfinite(x) && x > upper[a]) upper[a] = x;
        }
    }
    const double size = fmax(fmax(upper[0] - lower[0], upper[1] - lower[1]), 1e-4 * fabs(upper[2]));
    return upper[2] - lower[2] <= 1e-10 * size;
}

sumac_status points_fit_dimension(entity_list *list, const entity_block *cells)
{
    if (list->columns == cells->dim) return SUMAC_OK;
    if (cells->dim == 3)
        return FAIL(SUMAC_ERROR_MESH, "the points of the hexahedra have only two coordinates");
    if (!points_are_flat(list, cells->count * cells->width, cells->nodes))
        return FAIL(
            SUMAC_ERROR_MESH,
            "the file holds only a surface: quadrilaterals that do not lie in one plane z = constant. "
            "Save the volume too (in Gmsh, give it a physical group), or turn a flat mesh into the "
            "xy plane");
    for (int64_t point = 0; point < list->n_points; point++) {
        /* A z that is not finite moves to x, for validation to find if a cell uses the point. */
        const double *from = &list->points[3 * point];
        const double x = isfinite(from[2]) ? from[0] : from[2], y = from[1];
        list->points[2 * point] = x;
        list->points[2 * point + 1] = y;
    }
    list->columns = 2;
    return SUMAC_OK;
}

/* Adds `factor` times the node at `place`, blended linearly from the cell's sides along the axes in `axes`.
 */
static void add_blend(const entity_list *list, const entity_block *cells, const int64_t *nodes, int place,
                      int axes, double factor, long double *x)
{
    for (int ends = 0; ends <= axes; ends++) {
        if (ends & ~axes) continue;
        long double weight = factor;
        int source = place;
        for (int a = 0, step = 1; a < cells->dim; a++, step *= cells->degree + 1) {
            if (!(axes >> a & 1)) continue;
            const int position = place / step % (cells->degree + 1), upper = ends >> a & 1;
            weight *= (long double)(upper ? position : cells->degree - position) / cells->degree;
            source += (upper * cells->degree - position) * step;
        }
        for (int a = 0; a < cells->dim; a++) x[a] += weight * list->points[nodes[source] * cells->dim + a];
    }
}

/* A serendipity map is the transfinite blend of its edges: the sum over the axes of the blend of the edges
 * along that axis, less dim - 1 times the blend of the corners. */
static void add_inner_node(entity_list *list, const entity_block *cells, int64_t *nodes, int place)
{
    const int all_axes = (1 << cells->dim) - 1;
    /* With the extra digits, the two cells on a face round its nodes alike, though they sum in other orders.
     */
    long double x[3] = {0};
    for (int a = 0; a < cells->dim; a++) add_blend(list, cells, nodes, place, all_axes & ~(1 << a), 1, x);
    add_blend(list, cells, nodes, place, all_axes, 1 - cells->dim, x);
    for (int a = 0; a < cells->dim; a++) list->points[list->n_points * cells->dim + a] = (double)x[a];
    nodes[place] = list->n_points++;
}

sumac_status points_complete_cells(entity_list *list, entity_block *cells, int64_t *completed)
{
    const int inner = cells->degree + 2; /* the place (1, 1, 0), which lies on no edge */
    for (int64_t cell = 0; cells->degree > 1 && cell < cells->count; cell++) {
        int64_t *nodes = &cells->nodes[cell * cells->width];
        if (nodes[inner] != NO_NODE) continue;
        const sumac_status status =
            RESERVE(list->points, list->point_capacity, (list->n_points + cells->width) * cells->dim);
        if (status) return status;
        for (int place = 0; place < cells->width; place++)
            if (nodes[place] == NO_NODE) add_inner_node(list, cells, nodes, place);
        ++*completed;
    }
    return SUMAC_OK;
}

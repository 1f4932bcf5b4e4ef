/* What the points of an entity list need before they are those of a mesh. */
#include <math.h>
#include <string.h>

#include "core/key_table.h"
#include "formats/entities.h"

/** Where a piece has both a hanging vertex and a coarse cell's inner node, later pieces take the vertex. */
static sumac_status find_earlier_twins(const entity_list *list, const bool *is_corner, int64_t *twins)
{
    key_table places = {.width = list->columns};
    int64_t *first_points = NULL;
    sumac_status status = ALLOCATE(first_points, list->n_points);
    for (int64_t point = 0, piece = 0; !status && point < list->n_points; point++) {
        while (piece + 1 < list->n_pieces && list->piece_starts[piece + 1] <= point) piece++;
        int64_t key[3] = {0}, place = 0;
        for (int a = 0; a < list->columns; a++) {
            const double unsigned_zero = list->points[point * list->columns + a] + 0.0;
            memcpy(&key[a], &unsigned_zero, sizeof key[a]);
        }
        const int64_t known = places.count;
        status = key_table_insert(&places, key, &place);
        if (place == known) first_points[place] = point;
        /* Twins within one piece are the two sides of a slit. */
        const int64_t first = first_points[place];
        twins[point] = first < list->piece_starts[piece] ? first : point;
        if (twins[point] == point && is_corner[point] && !is_corner[first]) first_points[place] = point;
    }
    free(first_points);
    key_table_free(&places);
    return status;
}

sumac_status points_merge_pieces(entity_list *list)
{
    if (list->n_pieces < 2) return SUMAC_OK;
    int64_t *twins = NULL;
    bool *is_corner = NULL;
    sumac_status status = ALLOCATE(twins, list->n_points);
    if (!status) status = ALLOCATE(is_corner, list->n_points);
    for (const entity_block *cells = list->blocks; !status && cells < list->blocks + list->n_blocks; cells++)
        for (int64_t cell = 0; cells->has_cells && cell < cells->count; cell++)
            for (int k = 0; k < shape_corners(cells->geometry->cell); k++)
                is_corner[block_corner(cells, cell, k)] = true;
    if (!status) status = find_earlier_twins(list, is_corner, twins);
    for (int64_t point = 0; !status && point < list->n_points; point++)
        list->report.merged_points += twins[point] != point;
    for (entity_block *block = list->blocks; !status && block < list->blocks + list->n_blocks; block++)
        for (int64_t i = 0; i < block->count * block->width; i++)
            if (block->nodes[i] != NO_NODE) block->nodes[i] = twins[block->nodes[i]];
    free(twins);
    free(is_corner);
    return status;
}

static void widen_box(const double *x, double lower[3], double upper[3])
{
    for (int a = 0; a < 3; a++) {
        if (isfinite(x[a]) && x[a] < lower[a]) lower[a] = x[a];
        if (isfinite(x[a]) && x[a] > upper[a]) upper[a] = x[a];
    }
}

bool points_are_flat(const entity_list *list, bool only_of_cells)
{
    if (list->columns < 3) return true;
    double lower[3] = {INFINITY, INFINITY, INFINITY}, upper[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int64_t point = 0; !only_of_cells && point < list->n_points; point++)
        widen_box(&list->points[3 * point], lower, upper);
    for (const entity_block *cells = list->blocks; cells < list->blocks + list->n_blocks; cells++)
        for (int64_t i = 0; cells->dim == 2 && !cells->kind.repeats && i < cells->count * cells->width; i++)
            if (cells->nodes[i] != NO_NODE) widen_box(&list->points[3 * cells->nodes[i]], lower, upper);
    const double size = fmax(fmax(upper[0] - lower[0], upper[1] - lower[1]), 1e-4 * fabs(upper[2]));
    return upper[2] - lower[2] <= 1e-10 * size;
}

sumac_status points_fit_dimension(entity_list *list, int dim)
{
    if (list->columns == dim) return SUMAC_OK;
    if (dim == 3)
        return FAIL(SUMAC_ERROR_MESH, "the cells are solids, but their points have only two coordinates");
    if (!points_are_flat(list, true))
        return FAIL(SUMAC_ERROR_MESH,
                    "the file holds only a surface: cells that do not lie in one plane z = constant. "
                    "Save the volume too (in Gmsh, give it a physical group), or rotate a flat mesh into the "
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

sumac_status points_complete_cells(entity_list *list, entity_block *cells)
{
    for (int64_t cell = 0; cells->incomplete && cell < cells->count; cell++) {
        int64_t *nodes = &cells->nodes[cell * cells->width];
        const int64_t known = list->n_points;
        const sumac_status status =
            RESERVE(list->points, list->point_capacity, (list->n_points + cells->width) * cells->dim);
        if (status) return status;
        for (int local = 0; local < cells->width; local++) {
            if (nodes[local] != NO_NODE) continue;
            file_shapes[cells->kind.shape].complete(cells->geometry, list->points, nodes, local,
                                                    &list->points[list->n_points * cells->dim]);
            nodes[local] = list->n_points++;
        }
        list->report.completed_cells += list->n_points > known;
    }
    return SUMAC_OK;
}

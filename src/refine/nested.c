#include "refine/nested.h"

#include <float.h>

/** Bounds the rounding of a placed node. */
static double tolerance_of(const cell_placement *placement)
{
    double size = 1;
    for (int a = 0; a < 3; a++) size += vec3_length(placement->axes.column[a]);
    return 16 * DBL_EPSILON * size;
}

static bool place_node(const reference_cell *shape, const element *to, int node,
                       const cell_placement *placement, double tolerance, vec3 *x)
{
    *x = placement_apply(placement, vec3_load(3, to->nodes[node]));
    return shape_beyond(shape, x->x) <= tolerance;
}

bool nested_has_nodes(const reference_cell *shape, const element *to, const cell_placement *placement)
{
    const double tolerance = tolerance_of(placement);
    for (int node = 0; node < to->n_dofs; node++)
        if (place_node(shape, to, node, placement, tolerance, &(vec3){{0}})) return true;
    return false;
}

/** Along one axis, the nodes of the new cell that lie in the old one. Returns the index of the first. Scaling
 *  by a power of two is exact, so no node falls between two old cells. */
static int nodes_along(const rule *from, const rule *to, double start, double scale, rule *points)
{
    int first = 0;
    points->n = 0;
    for (int i = 0; i < to->n; i++) {
        double point = start + scale * to->x[i];
        /* A parent's equally spaced nodes are its children's, and are copied. */
        for (int j = 0; scale > 1 && j < from->n; j++)
            if (fabs(point - from->x[j]) < 4 * DBL_EPSILON) point = from->x[j];
        if (point < 0) first++;
        if (point >= 0 && point <= 1) points->x[points->n++] = point;
    }
    return first;
}

/** Tensor cells keep their ancestors' axes, so the nodes are a grid. */
static void find_grid(const element *from, const element *to, const cell_placement *placement,
                      nested_nodes *out)
{
    rule axes[3] = {[2] = {.n = 1}};
    int first[3] = {0}, *node = out->nodes;
    for (int a = 0; a < to->cell->dim; a++)
        first[a] = nodes_along(from->tensor, to->tensor, placement->start.x[a],
                               placement->axes.column[a].x[a], &axes[a]);
    element_tables_on_grid(from, axes, &out->tables);
    for (int k = first[2]; k < first[2] + axes[2].n; k++)
        for (int j = first[1]; j < first[1] + axes[1].n; j++)
            for (int i = first[0]; i < first[0] + axes[0].n; i++)
                *node++ = element_node_at(to, (int[]){i, j, k});
}

sumac_status nested_nodes_find(const element *from, const element *to, const cell_placement *placement,
                               nested_nodes *out)
{
    element_tables_free(&out->tables);
    if (from->tensor) {
        find_grid(from, to, placement, out);
        return SUMAC_OK;
    }
    const double tolerance = tolerance_of(placement);
    vec3 points[ELEMENT_MAX_DOFS];
    quadrature inside = {.points = (double *)points};
    for (int node = 0; node < to->n_dofs; node++)
        if (place_node(from->cell, to, node, placement, tolerance, &points[inside.n_points]))
            out->nodes[inside.n_points++] = node;
    return element_tables_at_rule(from, &inside, &out->tables);
}

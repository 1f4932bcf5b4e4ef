#include "mesh/split.h"

/* The children that have none of their parent's corners. Each digit of an entry is one of a corner_pair. */
static const uint8_t inner_triangles[][MAX_CORNERS] = {{12, 2, 1}};
static const uint8_t inner_tetrahedra[][MAX_CORNERS] = {
    {1, 23, 2, 3}, {1, 23, 3, 13}, {1, 23, 13, 12}, {1, 23, 12, 2}};
static const uint8_t inner_prisms[][MAX_CORNERS] = {{12, 2, 1, 15, 5, 4}, {15, 5, 4, 45, 35, 34}};
static const uint8_t inside_pyramid[][MAX_CORNERS] = {
    {4, 24, 14, 34, 3}, {1, 3, 4, 14}, {13, 3, 14, 34}, {23, 3, 34, 24}, {2, 3, 24, 4}};

corner_pair split_corner(cell_split split, int child, int corner)
{
    if (split_bisects(split)) {
        const uint8_t *edge = split_edge(split);
        return (corner_pair){{(uint8_t)corner, corner == edge[!child] ? edge[child] : (uint8_t)corner}};
    }
    const reference_cell *shape = split.shape;
    if (child < shape_corners(shape)) return (corner_pair){{(uint8_t)child, (uint8_t)corner}};
    const uint8_t(*inner)[MAX_CORNERS] = shape == &reference_triangle      ? inner_triangles
                                         : shape == &reference_tetrahedron ? inner_tetrahedra
                                         : shape == &reference_prism       ? inner_prisms
                                                                           : inside_pyramid;
    const uint8_t digits = inner[child - shape_corners(shape)][corner];
    corner_pair pair = {{digits / 10, digits % 10}};
    /* A turn about corner 0 takes a tetrahedron's first diagonal to the others. */
    for (int k = 0; split.way && k < 2; k++)
        if (pair.ends[k]) pair.ends[k] = (uint8_t)(1 + (pair.ends[k] - 1 + split.way) % 3);
    return pair;
}

cell_entity entity_around(const reference_cell *shape, unsigned corners)
{
    for (int d = 0; d < shape->dim; d++)
        for (int i = 0; i < shape->n_entities[d]; i++)
            if (!(corners & ~entity_corner_bits(&shape->entities[d][i]))) return (cell_entity){d, i};
    return (cell_entity){shape->dim, 0};
}

cell_entity split_host(cell_split split, int child, unsigned corners)
{
    unsigned ends = 0;
    for (int corner = 0; corners >> corner; corner++)
        if (corners >> corner & 1) ends |= split_corner_ends(split, child, corner);
    return entity_around(split.shape, ends);
}

/* A child's next edge lies in the one side that it has from its parent, across from that side's peak. */
cell_split split_next(cell_split split, int child)
{
    const uint8_t kept = split_edge(split)[child], middle = split_edge(split)[!child];
    if (split.shape->dim == 2) return (cell_split){.shape = split.shape, .way = SPLIT_BISECTS + middle};
    const uint8_t peak = split.peaks[middle];
    const int across = middle + peak - (middle == 0 || peak == 0); /* the edge that has neither corner */
    cell_split next = {split.shape,
                       (uint8_t)(SPLIT_BISECTS + across),
                       {middle, middle, middle, middle},
                       peak == split.peaks[kept] && !split.flagged};
    next.peaks[middle] = peak;
    if (split.flagged) next.peaks[kept] = peak;
    return next;
}

cell_placement placement_compose(const cell_placement *outer, const cell_placement *inner)
{
    const cell_placement linear = {.axes = outer->axes};
    cell_placement both = {.start = placement_apply(outer, inner->start)};
    for (int a = 0; a < 3; a++) both.axes.column[a] = placement_apply(&linear, inner->axes.column[a]);
    return both;
}

cell_placement placement_inverse(const cell_placement *placement)
{
    const jacobian rows = jacobian_dual(&placement->axes);
    cell_placement inverse = {.start = vec3_scale(-1, vec3_along(rows.column, placement->start))};
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++) inverse.axes.column[a].x[b] = rows.column[b].x[a];
    return inverse;
}

static vec3 child_corner(cell_split split, int child, int corner)
{
    const corner_pair pair = split_corner(split, child, corner);
    const double(*corners)[3] = split.shape->corners;
    return vec3_scale(0.5,
                      vec3_add(vec3_load(3, corners[pair.ends[0]]), 1, vec3_load(3, corners[pair.ends[1]])));
}

cell_placement split_placement(cell_split split, int child)
{
    const reference_cell *shape = split_child_shape(split, child);
    cell_placement placement = PLACEMENT_IDENTITY;
    placement.start = child_corner(split, child, 0);
    for (int a = 0; a < shape->dim; a++)
        placement.axes.column[a] =
            vec3_minus(child_corner(split, child, shape->axis_corners[a]), placement.start);
    return placement;
}

/** Bit s is set if a point of a reference cell lies exactly in its side s. */
static unsigned shape_sides_at(const reference_cell *shape, vec3 x)
{
    unsigned sides = 0;
    for (int side = 0; side < shape_sides(shape); side++)
        sides |= (unsigned)(shape_beyond_side(shape, side, x.x) == 0) << side;
    return sides;
}

int placement_side(const cell_placement *placement, const reference_cell *inner, int side,
                   const reference_cell *outer)
{
    const reference_entity *face = shape_side(inner, side);
    unsigned sides = ~0U;
    for (int k = 0; k < shape_corners(face->shape); k++)
        sides &=
            shape_sides_at(outer, placement_apply(placement, vec3_load(3, inner->corners[face->corners[k]])));
    return sides ? __builtin_ctz(sides) : -1;
}

/* A Hilbert curve that adapts to the cells. It crosses a group of cells from one corner to the next along one
 * axis. A group that is long on that axis is halved. Any other is crossed by a detour along its longest other
 * axis:
 *
 *   +-----------+
 *   |    ->     |       Lengths count cells, so neither their shape nor their grading matters. Cuts follow
 *   +-----+-----+       the faces of a cell, so the layers of a lattice stay whole.
 *   |  ^  |  v  |
 *   +-----+-----+
 */
#include "space/cell_order.h"

typedef struct {
    cell_box *boxes;
    sumac_index count;
    unsigned entry; /* the corner at which the curve enters */
    int axis;       /* along which it travels to its exit */
} cell_group;

/* The face nearest to the mean, of the cell nearest to it; but at most half way to the outermost centre. */
static double choose_cut(const cell_group *group, int axis, const spread *along)
{
    const cell_box *nearest = group->boxes;
    double least = INFINITY;
    for (sumac_index i = 0; i < group->count; i++) {
        const double distance = fabs(group->boxes[i].centre[axis] - along->mean);
        if (distance >= least) continue;
        least = distance;
        nearest = &group->boxes[i];
    }
    const double centre = nearest->centre[axis];
    const double face = centre + copysign(nearest->width[axis] / 2, along->mean - centre);
    const double low = (along->lowest + along->mean) / 2, high = (along->highest + along->mean) / 2;
    return face < low ? low : face > high ? high : face;
}

/* Moves the cells on the entry's side of a cut to the front. Leaves those in `group`, and returns the rest.
 * Of two or more cells, each group gets some. */
static cell_group split(cell_group *group, int axis, const spread *along)
{
    const double cut = choose_cut(group, axis, along);
    const bool from_above = group->entry >> axis & 1;
    cell_box *boxes = group->boxes;
    sumac_index front = 0;
    for (sumac_index i = 0; i < group->count; i++) {
        const cell_box box = boxes[i];
        boxes[i] = boxes[front];
        boxes[front] = box;
        front += (box.centre[axis] > cut) == from_above;
    }
    if (front == 0 || front == group->count) front = (group->count + 1) / 2;
    const cell_group rest = {boxes + front, group->count - front, group->entry, group->axis};
    group->count = front;
    return rest;
}

/* Cuts a group into the subgroups that the curve visits one after another; the last may be empty. */
static void divide(cell_group group, cell_group subgroups[3])
{
    const spread along[3] = {spread_along(group.boxes, group.count, 0),
                             spread_along(group.boxes, group.count, 1),
                             spread_along(group.boxes, group.count, 2)};
    const int next = (group.axis + 1) % 3, last = (group.axis + 2) % 3;
    const int axis = group.axis, across = along[last].layers > along[next].layers ? last : next;
    const bool is_long = along[axis].layers > 1.5 * along[across].layers;
    const bool is_flat = along[axis].layers < 1.5 && along[across].layers > along[axis].layers;
    if (is_long || is_flat || along[across].layers < 1.5) {
        group.axis = is_flat ? across : axis;
        subgroups[1] = split(&group, group.axis, &along[group.axis]);
        subgroups[2] = (cell_group){0};
    } else {
        subgroups[1] = split(&group, across, &along[across]);
        const spread near = spread_along(group.boxes, group.count, axis);
        group.axis = across;
        subgroups[2] = split(&group, axis, &near);
        subgroups[2].entry ^= 1U << axis | 1U << across;
    }
    subgroups[0] = group;
}

/* The depth grows as the logarithm of the number of cells and of their grading. */
static void traverse(cell_group group, sumac_index *order)
{
    if (group.count == 1) *order = group.boxes->cell;
    if (group.count <= 1) return;
    cell_group subgroups[3];
    divide(group, subgroups);
    for (int i = 0; i < 3; i++) {
        const cell_group subgroup = subgroups[i];
        if (subgroup.count < ORDER_TASK_CELLS) {
            traverse(subgroup, order);
        } else {
#pragma omp task firstprivate(subgroup, order)
            traverse(subgroup, order);
        }
        order += subgroup.count;
    }
}

void curve_order(cell_box *boxes, sumac_index count, sumac_index *order)
{
    cell_group all = {boxes, count, .axis = 0};
    double layers[3] = {0};
    for (int a = 0; a < 3 && count; a++) {
        layers[a] = spread_along(boxes, count, a).layers;
        if (layers[a] > layers[all.axis]) all.axis = a;
    }
    traverse(all, order);
}

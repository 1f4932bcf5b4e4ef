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
#include "space/numbering.h"

#include "core/threads.h"
#include "mesh/point_tree.h"

enum {
    TASK_CELLS = 4096 /* smaller groups are not worth a task */
};

typedef struct {
    double centre[3];
    float width[3];
    sumac_index cell;
} cell_box;

typedef struct {
    cell_box *boxes;
    sumac_index count;
    unsigned entry; /* the corner at which the curve enters */
    int axis;       /* along which it travels to its exit */
} cell_group;

/* Of a group's centres along one axis. */
typedef struct {
    double lowest, highest, mean;
    double layers; /* about how many cells of the mean width fit between the ends */
} spread;

static cell_box box_of_cell(const sumac_mesh *mesh, sumac_index cell)
{
    const double *curved = curved_nodes_of(mesh, cell);
    const sumac_index *vertices = vertices_of(mesh, cell);
    bounds around = bounds_empty();
    for (int64_t i = 0, n = mesh_block_of(mesh, cell)->geometry->n_dofs; i < n; i++)
        bounds_include(&around, curved ? vec3_load(mesh->dim, curved + i * mesh->dim)
                                       : vertex_position(mesh, vertices[i]));
    cell_box box = {.cell = cell};
    for (int a = 0; a < 3; a++) {
        box.centre[a] = (around.lower.x[a] + around.upper.x[a]) / 2;
        box.width[a] = (float)(around.upper.x[a] - around.lower.x[a]);
    }
    return box;
}

static spread spread_along(const cell_group *group, int axis)
{
    double lowest = INFINITY, highest = -INFINITY, centres = 0, widths = 0;
    for (sumac_index i = 0; i < group->count; i++) {
        const double x = group->boxes[i].centre[axis];
        lowest = x < lowest ? x : lowest;
        highest = x > highest ? x : highest;
        centres += x;
        widths += group->boxes[i].width[axis];
    }
    const double layers = widths > 0 ? 1 + (highest - lowest) * group->count / widths : 1;
    return (spread){lowest, highest, centres / group->count, layers};
}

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
    const spread along[3] = {spread_along(&group, 0), spread_along(&group, 1), spread_along(&group, 2)};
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
        const spread near = spread_along(&group, axis);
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
        if (subgroup.count < TASK_CELLS) {
            traverse(subgroup, order);
        } else {
#pragma omp task firstprivate(subgroup, order)
            traverse(subgroup, order);
        }
        order += subgroup.count;
    }
}

sumac_status curve_order_cells(const sumac_mesh *mesh, sumac_index *order)
{
    cell_group all = {.count = mesh->n_cells};
    const sumac_status status = ALLOCATE(all.boxes, all.count);
    if (status) return status;
#pragma omp parallel num_threads(threads_if(mesh->n_cells > TASK_CELLS))
    {
#pragma omp for
        for (sumac_index cell = 0; cell < mesh->n_cells; cell++) all.boxes[cell] = box_of_cell(mesh, cell);
#pragma omp single
        {
            double layers[3] = {0};
            for (int a = 0; a < mesh->dim && all.count; a++) {
                layers[a] = spread_along(&all, a).layers;
                if (layers[a] > layers[all.axis]) all.axis = a;
            }
            traverse(all, order);
        }
    }
    free(all.boxes);
    return SUMAC_OK;
}

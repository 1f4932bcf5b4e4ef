/* Recursive bisection. A group of cells is cut across the axis on which it has the most layers of cells, so
 * that the first piece gets a power of two of them. Patches are such pieces.
 *
 * A cell lies where the centre of its box does. It then goes to the side into which it reaches further, which
 * leaves smoother cuts than its centroid would, with a seventh fewer unknowns on them. The simplices of one
 * cube of a lattice also stay together. */
#include "space/cell_order.h"

#include "core/integers.h"
#include "mesh/vec3.h"

enum {
    WALL_AXIS = 3, /* after x, y and z comes a cell's layer from the walls */
    AXES,
    LEAF_CELLS = 8,
    FEW_CELLS = 32,    /* among which any pivot will do */
    SAMPLE_CELLS = 256 /* enough to tell the extent of a group */
};

typedef struct {
    cell_box *boxes;
    sumac_index count;
    unsigned entry; /* the corner near which the cells before it end */
    const sumac_index *layers;
} cell_group;

/* In which cells are compared. */
typedef struct {
    double x[AXES];
    const sumac_index *layers;
} direction;

/* A pseudo-random index that is the same in every run. */
static sumac_index draw(sumac_index count, int k)
{
    return (sumac_index)((bits_mix((uint64_t)count << 32 | (uint64_t)k) >> 32) * (uint64_t)count >> 32);
}

/* A layer counts for a little less than a cell's width, so that an axis is preferred where it does as well.
 */
static spread spread_from_walls(const cell_box *boxes, sumac_index count, const sumac_index *layers)
{
    spread found = {INFINITY, -INFINITY, .layers = 1};
    for (sumac_index i = 0; layers && i < count; i++) {
        const double layer = layers[boxes[i].cell];
        found.lowest = layer < found.lowest ? layer : found.lowest;
        found.highest = layer > found.highest ? layer : found.highest;
    }
    if (layers) found.layers += 0.8 * (found.highest - found.lowest);
    return found;
}

/* Returns the axis to cut. The direction is tilted by a quarter of a layer toward each lesser axis, so that a
 * cut within a layer of a lattice takes whole rows of it, and not scattered cells. */
static int choose_cut(const cell_group *group, direction *up)
{
    cell_box sample[SAMPLE_CELLS];
    const bool large = group->count > SAMPLE_CELLS;
    const cell_box *boxes = large ? sample : group->boxes;
    const sumac_index count = large ? SAMPLE_CELLS : group->count;
    for (int k = 0; large && k < count; k++) sample[k] = group->boxes[draw(group->count, k)];
    spread along[AXES];
    int axes[AXES]; /* by falling number of layers */
    for (int a = 0; a < AXES; a++) {
        along[a] =
            a == WALL_AXIS ? spread_from_walls(boxes, count, group->layers) : spread_along(boxes, count, a);
        int k = a;
        for (; k > 0 && along[a].layers > along[axes[k - 1]].layers; k--) axes[k] = axes[k - 1];
        axes[k] = a;
    }
    double weight = 1;
    up->layers = group->layers;
    for (int k = 0; k < AXES; k++) {
        const spread *own = &along[axes[k]];
        const double sign = group->entry >> axes[k] & 1 ? -1 : 1;
        const bool flat = own->layers < 1.01; /* its extent may be mere rounding */
        up->x[axes[k]] = flat ? 0 : sign * weight / (own->highest - own->lowest);
        weight /= 4 * own->layers;
    }
    return axes[0];
}

static double height_of(const cell_box *box, direction up)
{
    const double height = vec3_dot(vec3_load(3, box->centre), vec3_load(3, up.x));
    return up.layers ? height + up.x[WALL_AXIS] * up.layers[box->cell] : height;
}

static void swap_boxes(cell_box *a, cell_box *b)
{
    const cell_box kept = *a;
    *a = *b;
    *b = kept;
}

/* Moves the cells below a pivot to the front and the pivot after them, and returns their number. The loop has
 * no branch to mispredict. */
static sumac_index split_at(cell_box *boxes, sumac_index count, sumac_index pivot, direction up)
{
    cell_box *last = &boxes[count - 1];
    swap_boxes(&boxes[pivot], last);
    const double limit = height_of(last, up);
    const sumac_index limit_cell = last->cell;
    sumac_index front = 0;
    for (cell_box *box = boxes; box < last; box++) {
        const double height = height_of(box, up);
        const int lower = (height < limit) | ((height == limit) & (box->cell < limit_cell));
        swap_boxes(box, &boxes[front]);
        front += lower;
    }
    swap_boxes(last, &boxes[front]);
    return front;
}

/* Puts the cell of a rank in its place, with the lower ones before it. As in Floyd and Rivest's selection,
 * the pivot has about that rank in a sample, but lies a little toward the middle, so that few cells remain.
 */
static void select_rank(cell_box *boxes, sumac_index count, sumac_index rank, direction up)
{
    while (count > 1) {
        sumac_index pivot = draw(count, 0);
        if (count > FEW_CELLS) {
            const int n_drawn = (int)sqrt(count), margin = n_drawn / 16 + 1;
            for (int k = 0; k < n_drawn; k++) swap_boxes(&boxes[k], &boxes[draw(count, k)]);
            pivot = margin + (sumac_index)((int64_t)rank * (n_drawn - 2 * margin) / count);
            select_rank(boxes, n_drawn, pivot, up);
        }
        const sumac_index below = split_at(boxes, count, pivot, up);
        const sumac_index passed = below < rank ? below + 1 : 0;
        count = below == rank ? 0 : passed ? count - passed : below;
        boxes += passed;
        rank -= passed;
    }
}

/* The second piece is entered at the far corner of the cut, toward which the first one leads. */
static void bisect(cell_group group, sumac_index *order)
{
    while (group.count > LEAF_CELLS) {
        sumac_index half = LEAF_CELLS;
        while (half < group.count - half) half *= 2;
        direction up;
        const unsigned crossing = 1U << choose_cut(&group, &up);
        select_rank(group.boxes, group.count, half, up);
        const cell_group first = {group.boxes, half, group.entry, group.layers};
        if (half < ORDER_TASK_CELLS) {
            bisect(first, order);
        } else {
#pragma omp task firstprivate(first, order)
            bisect(first, order);
        }
        group = (cell_group){group.boxes + half, group.count - half, ~group.entry ^ crossing, group.layers};
        order += half;
    }
    for (sumac_index i = 0; i < group.count; i++) order[i] = group.boxes[i].cell;
}

void bisection_order(cell_box *boxes, sumac_index count, const sumac_index *layers, sumac_index *order)
{
    bisect((cell_group){boxes, count, .layers = layers}, order);
}

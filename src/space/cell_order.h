/* The order of a mesh's cells, in which unknowns are numbered and loops run. Each block has its own, which is
 * found from the boxes around its cells. */
#pragma once

#include <math.h>

#include "mesh/mesh.h"

enum {
    ORDER_TASK_CELLS = 4096 /* smaller groups of cells are not worth an OpenMP task */
};

/** Lists the cells block after block, so that runs of them are compact, measured in cells: `order` is
 *  [n_cells]. It does not depend on the number of threads. */
sumac_status cell_order_find(const sumac_mesh *mesh, sumac_index *order);

typedef struct {
    double centre[3];
    float width[3];
    sumac_index cell;
} cell_box;

/** Of the centres of some boxes along one axis. */
typedef struct {
    double lowest, highest, mean;
    double layers; /* about how many cells of the mean width fit between the ends */
} spread;

static inline spread spread_along(const cell_box *boxes, sumac_index count, int axis)
{
    double lowest = INFINITY, highest = -INFINITY, centres = 0, widths = 0;
    for (sumac_index i = 0; i < count; i++) {
        const double x = boxes[i].centre[axis];
        lowest = x < lowest ? x : lowest;
        highest = x > highest ? x : highest;
        centres += x;
        widths += boxes[i].width[axis];
    }
    const double layers = widths > 0 ? 1 + (highest - lowest) * count / widths : 1;
    return (spread){lowest, highest, centres / count, layers};
}

/** A wall is a part of the boundary whose cells are thin. `layers` is [n_cells], and counts the cells from
 * the nearest wall, or is NULL if the mesh has next to none. The caller frees it, also after a failure. */
sumac_status wall_layers_find(const sumac_mesh *mesh, sumac_index **layers);

/* Both list the cells of the boxes in `order`, and shuffle the boxes. One thread of a team calls them, and
 * they start tasks that may outlast the call. */

/** For tensor cells: any run is compact. Saved vectors depend on this order, so it must never change. */
void curve_order(cell_box *boxes, sumac_index count, sumac_index *order);

/** For other shapes: the runs of 2^k cells that start at a multiple of 2^k are the most compact. `layers`
 * comes from wall_layers_find. */
void bisection_order(cell_box *boxes, sumac_index count, const sumac_index *layers, sumac_index *order);

/** @file
 * The five arrays of the setup in a plain layout, for applications that write their own kernels.
 * They exist only for Q_p, the Lagrange elements on quadrilaterals and hexahedra.
 *
 * The cells are put in an order in which no two of one color share an unknown:
 *
 *     cells:  | 7 2 9 | 4 0 | | 5 1 |      color c is cells[start[c] .. start[c + 1])
 *     start:  0       3     5 5     7      a color may be empty
 *
 * Each array has one row for each position k in that order, so a color is a range of rows. Nodes and points
 * count in tensor order, x fastest. `real` is double or float, as the precision says. On a rank's part of a
 * mesh the map also names ghosts, and all calls are local.
 *
 * | Array             | Type        | Layout                  | Holds                                |
 * | ----------------- | ----------- | ----------------------- | ------------------------------------ |
 * | MAP               | sumac_index | [k][component][node]    | the unknown                          |
 * | POINTS            | real        | [k][i][point]           | x_i                                  |
 * | JXW               | real        | [k][point]              | the weight times abs(det J)          |
 * | INVERSE_JACOBIANS | real        | [k][a][i][point]        | d xi_a / d x_i, for xi in [0, 1]^dim |
 * | MASKS             | uint16_t    | [k]                     | the hanging-node mask, 0 for none    |
 */
#ifndef SUMAC_CELL_DATA_H
#define SUMAC_CELL_DATA_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** Owns the arrays. */
typedef struct sumac_cell_data sumac_cell_data;

/** A flag for each of the five arrays. */
typedef enum {
    SUMAC_UPDATE_MAP = 1,
    SUMAC_UPDATE_POINTS = 2,
    SUMAC_UPDATE_JXW = 4,
    SUMAC_UPDATE_INVERSE_JACOBIANS = 8,
    SUMAC_UPDATE_MASKS = 16,
    SUMAC_UPDATE_ALL = 31
} sumac_update;

/** For sumac_cell_data_create. */
typedef struct {
    size_t size;
    unsigned update; /**< the sumac_update flags of the arrays that are wanted; default: all */
    sumac_quadrature quadrature;
    int points; /**< in each direction; default: degree + 1 */
    sumac_precision precision;
} sumac_cell_data_options;
#define SUMAC_CELL_DATA(...) SUMAC_OPTIONS(sumac_cell_data_options, __VA_ARGS__)

/** Colors the cells, fills the arrays that are wanted, and copies each to the device once. A mesh with
 *  other shapes is refused with SUMAC_ERROR_UNSUPPORTED. */
SUMAC_API sumac_status sumac_cell_data_create(sumac_device *device, const sumac_space *space,
                                              const sumac_cell_data_options *options, sumac_cell_data **data);
SUMAC_API void sumac_cell_data_destroy(sumac_cell_data *data);

/** Every pointer lives as long as the cell data. An array that was not asked for is NULL. */
typedef struct {
    size_t size;
    int64_t n_cells;
    int64_t n_colors;
    int n_nodes;  /**< in each direction */
    int n_points; /**< in each direction */

    /* In host memory. */
    const sumac_index *start;  /**< [n_colors + 1] */
    const sumac_index *cells;  /**< [n_cells] */
    const double *values;      /**< [point][node]: the 1D shape functions at the 1D points */
    const double *derivatives; /**< [point][node]: their derivatives on [0, 1] */

    /* In the device's memory. */
    const sumac_index *map;
    const void *points;
    const void *jxw;
    const void *inverse_jacobians;
    const uint16_t *masks;

    /** In host memory, [lower or upper half][fine node][node]: interpolates a line of nodes that hangs. */
    const double *halves;
} sumac_cell_arrays;

/** Lends the arrays, for reading. */
SUMAC_API sumac_status sumac_cell_data_get(const sumac_cell_data *data, sumac_cell_arrays *arrays);

SUMAC_END_C

#endif

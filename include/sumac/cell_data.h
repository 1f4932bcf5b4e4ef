/** @file
 * The five arrays of the setup in a plain layout, for applications that write their own kernels.
 * Cell data holds the cells of one shape. For a mixed mesh, create one for each of its blocks: their maps
 * lead into the same vector, so their kernels run one after another.
 *
 * The cells are put in an order in which no two of one color share an unknown:
 *
 *     cells:  | 7 2 9 | 4 0 | | 5 1 |      color c is cells[start[c] .. start[c + 1])
 *     start:  0       3     5 5     7      a color may be empty
 *
 * Each array has one row for each position k in that order, so a color is a range of rows. Nodes count
 * as in sumac/space.h, and the points of a quadrilateral or hexahedron x fastest. `real` is double or float,
 * as the precision says. On a rank's part of a mesh the map also names ghosts, and all calls are local.
 *
 * | Array             | Type        | Layout                  | Holds                                |
 * | ----------------- | ----------- | ----------------------- | ------------------------------------ |
 * | MAP               | sumac_index | [k][component][node]    | the unknown                          |
 * | POINTS            | real        | [k][i][point]           | x_i                                  |
 * | JXW               | real        | [k][point]              | the weight times abs(det J)          |
 * | INVERSE_JACOBIANS | real        | [k][a][i][point]        | d xi_a / d x_i, for the reference xi |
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
    /** In each direction. On other shapes it picks a rule that is exact to the degree 2 points - 1. Default:
     *  degree + 1. */
    int points;
    sumac_precision precision;
    int64_t cell_type; /**< the sumac_cell_type of one of the mesh's blocks; a mixed mesh has no default */
} sumac_cell_data_options;
#define SUMAC_CELL_DATA(...) SUMAC_OPTIONS(sumac_cell_data_options, __VA_ARGS__)

/** Colors the cells, fills the arrays that are wanted, and copies each to the device once. */
SUMAC_API sumac_status sumac_cell_data_create(sumac_device *device, const sumac_space *space,
                                              const sumac_cell_data_options *options, sumac_cell_data **data);
SUMAC_API void sumac_cell_data_destroy(sumac_cell_data *data);

/** Every pointer lives as long as the cell data. An array that was not asked for is NULL.
 *
 *  On quadrilaterals and hexahedra the tables are those of the 1D basis at the 1D points. On other shapes
 *  they hold the whole basis at all points, with the derivatives along each of the `dim` reference axes. */
typedef struct {
    size_t size;
    int64_t n_cells;
    int64_t n_colors;
    int n_nodes;  /**< of the tables */
    int n_points; /**< of the tables */

    /* In host memory. */
    const sumac_index *start;  /**< [n_colors + 1] */
    const sumac_index *cells;  /**< [n_cells]: the mesh's numbers */
    const double *values;      /**< [point][node]: the basis functions */
    const double *derivatives; /**< [point][node] on [0, 1], or on other shapes [a][point][node] */

    /* In the device's memory. */
    const sumac_index *map;
    const void *points;
    const void *jxw;
    const void *inverse_jacobians;
    const uint16_t *masks;

    /** In host memory, [lower or upper half][fine node][node]: interpolates a line of nodes that hangs. It is
     *  NULL on shapes other than quadrilaterals and hexahedra. */
    const double *halves;

    int64_t cell_type;       /**< a sumac_cell_type */
    int64_t nodes_per_cell;  /**< in a row of the map */
    int64_t points_per_cell; /**< in a row of the other arrays */

    /* The quadrature rule of the whole cell, in host memory. */
    const double *reference_points; /**< [points_per_cell][dim] */
    const double *weights;          /**< [points_per_cell]; JXW includes them */
} sumac_cell_arrays;

/** Lends the arrays, for reading. */
SUMAC_API sumac_status sumac_cell_data_get(const sumac_cell_data *data, sumac_cell_arrays *arrays);

SUMAC_END_C

#endif

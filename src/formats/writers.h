/* What the writers take: a grid of Lagrange cells with arrays on its points and cells. It serves meshes and
 * solutions alike. No message here names the file. */
#pragma once

#include "formats/format.h"
#include "formats/hdf_write.h"

typedef struct {
    char name[256];    /* printable, and without a slash or a colon */
    bool on_cells;     /* or on points */
    value_table table; /* a row for each */
} grid_array;

/** A run of cells of one shape. */
typedef struct {
    sumac_cell_type type;
    int nodes; /* of a cell: equally spaced, in VTK's order */
    int64_t n_cells;
    int64_t piece_points; /* for VTKHDF: if not 0, the block starts a piece with so many points of its own */
} grid_block;

/** Owns its arrays and their values. */
typedef struct output_grid {
    int dim;
    int64_t n_points, point_capacity;
    double *points; /* [n_points][dim] */
    int64_t n_blocks;
    grid_block *blocks;
    int64_t n_cells, n_nodes;
    int64_t *cells; /* [n_nodes]: the points of all cells, block after block */
    int64_t n_pyramid_nodes;
    int64_t *pyramids; /* the part of `cells` that grid_collapse_pyramids has replaced, or NULL */
    int64_t n_arrays, array_capacity;
    grid_array *arrays;
    const sumac_mesh *mesh; /* with these cells; its tags' names and its periodic pairs are written too */
} output_grid;

/* For the table of formats. */
sumac_status vtkhdf_write(output_grid *grid, const char *path, const char *data_path);
sumac_status xdmf_write(output_grid *grid, const char *path, const char *data_path);

/** Writes in the format that the options or the suffix ask for, and spares the files that they keep. The
 * grid may come back with other cells, if the format lacks its own. */
sumac_status grid_write(output_grid *grid, const char *path, const sumac_write_options *options);

/** Writes what XDMF and VTKHDF have no place for: TAG_NAMES_GROUP, and the periodic pairs. */
void grid_write_extras(const output_grid *grid, hdf_output *out);

/** A mesh as a grid. It has the tags as arrays on the cells, and room for cells of this degree or, with 0, of
 * each block's own, but no points yet. Free it also after a failure. */
sumac_status grid_create(const sumac_mesh *mesh, int degree, output_grid *out);

/** Adds an array of zeros, with a row for each cell or point, for the caller to fill. */
sumac_status grid_add_array(output_grid *out, const char *name, bool on_cells, value_type type, int columns,
                            void **values);
void grid_free(output_grid *out);

/* What the writers take: a grid of Lagrange cells with arrays on its points and cells. It serves meshes and
 * solutions alike. No message here names the file. */
#pragma once

#include "formats/format.h"
#include "formats/hdf_write.h"
#include "mesh/raw.h"

typedef struct {
    const char *name;  /* printable, and without a slash or a colon */
    bool on_cells;     /* or on points */
    value_table table; /* a row for each */
} grid_array;

/** Borrows all that it points to. */
typedef struct output_grid {
    int dim;
    int degree;
    int64_t n_points;
    const double *points; /* [n_points][dim] */
    int64_t n_cells;
    const int64_t *cells; /* [n_cells][(degree + 1)^dim] points, equally spaced, in mesh_vtk_order */
    int n_arrays;
    const grid_array *arrays;
    int64_t n_names;
    const raw_tag_name *names;
    const sumac_mesh *mesh; /* optional: the mesh with these cells, whose periodic pairs are written too */

    /* For VTKHDF only, and 0 for one piece: the counts of each. A piece's cells count its own points. */
    int64_t n_pieces;
    const int64_t *piece_points, *piece_cells;
} output_grid;

/* For the table of formats. */
sumac_status vtkhdf_write(const output_grid *grid, const char *path, const char *data_path);
sumac_status xdmf_write(const output_grid *grid, const char *path, const char *data_path);

/** Chooses the format, and refuses a `path` that the options keep. If the format has a data file, its path
 *  goes into `data`, which starts zeroed. Without `must_read_kept`, a kept file may be unreadable. */
sumac_status destination_choose(const char *path, const sumac_write_options *options, bool must_read_kept,
                                const mesh_format **format, text_buffer *data);

/** Writes in the format that the options or the suffix ask for, and spares the files that they keep. */
sumac_status grid_write(const output_grid *grid, const char *path, const sumac_write_options *options);

/** Fills TAG_NAMES_GROUP. */
void grid_write_names(const output_grid *grid, hdf_output *out);

/** A mesh as a grid, with its tags as arrays on the cells. Starts zeroed, and owns what the grid points to.
 */
typedef struct {
    output_grid grid;
    int64_t point_capacity;
    double *points;
    int64_t *cells;
    int64_t array_capacity;
    grid_array *arrays;
    name_list array_names;
} mesh_grid;

/** It borrows the mesh's names. Free it also after a failure. */
sumac_status mesh_grid_create(const sumac_mesh *mesh, mesh_grid *out);
void mesh_grid_free(mesh_grid *out);

/* VTKHDF: an unstructured grid. */
#include <string.h>

#include "formats/periodic.h"
#include "formats/writers.h"

/* Linear, quadratic and Lagrange cells. */
static uint8_t cell_type(int dim, int degree)
{
    if (degree == 1) return dim == 3 ? 12 : 9;
    if (degree == 2) return dim == 3 ? 29 : 28;
    return dim == 3 ? 72 : 70;
}

static void write_points(const output_grid *grid, hdf_output *out)
{
    double *padded = NULL;
    if (!out->status && grid->dim == 2) out->status = ALLOCATE(padded, 3 * grid->n_points);
    for (int64_t i = 0; padded && i < grid->n_points; i++)
        memcpy(padded + 3 * i, grid->points + 2 * i, 2 * sizeof *padded);
    hdf_write(out, "/VTKHDF/Points",
              (value_table){VALUES_FLOAT64, grid->n_points, 3, padded ? padded : grid->points});
    hdf_write(out, "/VTKHDF/NumberOfPoints",
              (value_table){VALUES_INT64, grid->n_pieces, 0, grid->piece_points});
    free(padded);
}

static void write_cells(const output_grid *grid, hdf_output *out)
{
    const int64_t n = int_power(grid->degree + 1, grid->dim), n_pieces = grid->n_pieces;
    int64_t *offsets = NULL, *n_ids = NULL;
    uint8_t *types = NULL;
    if (!out->status) out->status = ALLOCATE(offsets, grid->n_cells + n_pieces);
    if (!out->status) out->status = ALLOCATE(n_ids, n_pieces);
    if (!out->status) out->status = ALLOCATE(types, grid->n_cells);
    if (types) memset(types, cell_type(grid->dim, grid->degree), grid->n_cells);
    for (int64_t piece = 0, at = 0; !out->status && piece < n_pieces; piece++) {
        for (int64_t cell = 0; cell <= grid->piece_cells[piece]; cell++) offsets[at++] = cell * n;
        n_ids[piece] = grid->piece_cells[piece] * n;
    }
    hdf_write(out, "/VTKHDF/Connectivity", (value_table){VALUES_INT64, grid->n_cells * n, 0, grid->cells});
    hdf_write(out, "/VTKHDF/Offsets", (value_table){VALUES_INT64, grid->n_cells + n_pieces, 0, offsets});
    hdf_write(out, "/VTKHDF/Types", (value_table){VALUES_UINT8, grid->n_cells, 0, types});
    hdf_write(out, "/VTKHDF/NumberOfCells", (value_table){VALUES_INT64, n_pieces, 0, grid->piece_cells});
    hdf_write(out, "/VTKHDF/NumberOfConnectivityIds", (value_table){VALUES_INT64, n_pieces, 0, n_ids});
    free(offsets);
    free(n_ids);
    free(types);
}

sumac_status vtkhdf_write(const output_grid *grid, const char *path, const char *data_path)
{
    (void)data_path;
    hdf_output out;
    output_grid pieces = *grid;
    if (!grid->n_pieces) {
        pieces.n_pieces = 1;
        pieces.piece_points = &grid->n_points;
        pieces.piece_cells = &grid->n_cells;
    }
    hdf_create(path, &out);
    write_points(&pieces, &out);
    write_cells(&pieces, &out);
    for (int i = 0; i < grid->n_arrays; i++) {
        const grid_array *array = &grid->arrays[i];
        hdf_write(&out, HDF_PATH("/VTKHDF/%sData/%s", array->on_cells ? "Cell" : "Point", array->name),
                  array->table);
    }
    /* The oldest version that has all this, so that ParaView opens it from 5.10 on. */
    hdf_write_attribute(&out, "/VTKHDF", "Version",
                        (value_table){VALUES_INT64, 2, 0, (const int64_t[]){1, 0}});
    hdf_write_text_attribute(&out, "/VTKHDF", "Type", "UnstructuredGrid");
    grid_write_names(grid, &out);
    periodic_write(grid->mesh, &out);
    sumac_status status = hdf_finish(&out);
    if (!status) status = output_commit(&out.file);
    hdf_output_close(&out);
    return status;
}

/* VTKHDF: an unstructured grid. */
#include <string.h>

#include "formats/vtk_pyramids.h"
#include "formats/vtk_types.h"

static void write_points(const output_grid *grid, hdf_output *out)
{
    double *padded = NULL;
    if (!out->status && grid->dim == 2) out->status = ALLOCATE(padded, 3 * grid->n_points);
    for (int64_t i = 0; padded && i < grid->n_points; i++)
        memcpy(padded + 3 * i, grid->points + 2 * i, 2 * sizeof *padded);
    hdf_write(out, "/VTKHDF/Points",
              (value_table){VALUES_FLOAT64, grid->n_points, 3, padded ? padded : grid->points});
    free(padded);
}

/* Each piece starts its offsets at 0, and has one more of them than it has cells. */
static void write_cells(const output_grid *grid, hdf_output *out)
{
    const int64_t room = grid->n_blocks + 1;
    int64_t *offsets = NULL, *counts = NULL, last = 0; /* the latest piece */
    uint8_t *types = NULL;
    bool has_fields = false;
    for (int64_t i = 0; i < grid->n_arrays; i++) has_fields |= !grid->arrays[i].on_cells;
    if (!out->status) out->status = ALLOCATE(offsets, grid->n_cells + room);
    if (!out->status) out->status = ALLOCATE(counts, 3 * room);
    if (!out->status) out->status = ALLOCATE(types, grid->n_cells);
    if (!out->status) {
        int64_t *n_points = counts, *n_cells = counts + room, *n_nodes = counts + 2 * room;
        *n_points = grid->n_points;
        for (int64_t b = 0, cell = 0; b < grid->n_blocks; b++) {
            const grid_block *block = &grid->blocks[b];
            if (block->piece_points) n_points[last += b > 0] = block->piece_points;
            if (block->n_cells)
                memset(types + cell, vtk_type(reference_cell_of(block->type), block->nodes, has_fields),
                       block->n_cells);
            for (int64_t i = 0; i < block->n_cells; i++)
                offsets[++cell + last] = n_nodes[last] += block->nodes;
            n_cells[last] += block->n_cells;
        }
        hdf_write(out, "/VTKHDF/NumberOfPoints", (value_table){VALUES_INT64, last + 1, 0, n_points});
        hdf_write(out, "/VTKHDF/Connectivity", (value_table){VALUES_INT64, grid->n_nodes, 0, grid->cells});
        hdf_write(out, "/VTKHDF/Offsets", (value_table){VALUES_INT64, grid->n_cells + last + 1, 0, offsets});
        hdf_write(out, "/VTKHDF/Types", (value_table){VALUES_UINT8, grid->n_cells, 0, types});
        hdf_write(out, "/VTKHDF/NumberOfCells", (value_table){VALUES_INT64, last + 1, 0, n_cells});
        hdf_write(out, "/VTKHDF/NumberOfConnectivityIds", (value_table){VALUES_INT64, last + 1, 0, n_nodes});
    }
    free(offsets);
    free(counts);
    free(types);
}

sumac_status vtkhdf_write(output_grid *grid, const char *path, const char *data_path)
{
    (void)data_path;
    hdf_output out;
    hdf_create(path, &out);
    if (!out.status) out.status = grid_collapse_pyramids(grid);
    write_points(grid, &out);
    write_cells(grid, &out);
    for (int i = 0; i < grid->n_arrays; i++) {
        const grid_array *array = &grid->arrays[i];
        hdf_write(&out, HDF_PATH("/VTKHDF/%sData/%s", array->on_cells ? "Cell" : "Point", array->name),
                  array->table);
    }
    /* The oldest version that has all this, so that ParaView opens it from 5.10 on. */
    hdf_write_attribute(&out, "/VTKHDF", "Version",
                        (value_table){VALUES_INT64, 2, 0, (const int64_t[]){1, 0}});
    hdf_write_text_attribute(&out, "/VTKHDF", "Type", "UnstructuredGrid");
    if (grid->n_pyramid_nodes)
        hdf_write(&out, PYRAMIDS_DATASET,
                  (value_table){VALUES_INT64, grid->n_pyramid_nodes, 0, grid->pyramids});
    grid_write_extras(grid, &out);
    sumac_status status = hdf_finish(&out);
    if (!status) status = output_commit(&out.file);
    hdf_output_close(&out);
    return status;
}

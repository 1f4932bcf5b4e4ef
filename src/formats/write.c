/* What the writers share. */
#include "formats/hdf_tags.h"
#include "formats/periodic.h"
#include "formats/writers.h"
#include "mesh/tags.h"

void grid_write_extras(const output_grid *grid, hdf_output *out)
{
    const mesh_tags *tags = grid->mesh->tags;
    const int64_t n = tags->n_names;
    const char **names = NULL;
    int32_t *numbers = NULL; /* and after them the dimensions */
    if (!out->status && n) out->status = ALLOCATE(names, n);
    if (!out->status && n) out->status = ALLOCATE(numbers, 2 * n);
    for (int64_t i = 0; numbers && i < n; i++) {
        names[i] = tags->names[i].name;
        numbers[i] = tags->names[i].tag;
        numbers[n + i] = tag_name_dimension(&tags->names[i], grid->dim);
    }
    if (numbers) {
        hdf_write_texts(out, TAG_NAMES_GROUP "/names", n, names);
        hdf_write(out, TAG_NAMES_GROUP "/numbers", (value_table){VALUES_INT32, n, 0, numbers});
        hdf_write(out, TAG_NAMES_GROUP "/dimensions", (value_table){VALUES_INT32, n, 0, numbers + n});
    }
    free((void *)names);
    free(numbers);
    periodic_write(grid->mesh, out);
}

sumac_status grid_write(const output_grid *grid, const char *path, const sumac_write_options *options)
{
    text_buffer data = {0};
    const mesh_format *format = NULL;
    sumac_status status = destination_choose(path, options, true, &format, &data);
    const hdf_lock lock = hdf_enter();
    if (!status) status = format->write(grid, path, data.chars);
    hdf_leave(lock);
    text_free(&data);
    return status;
}

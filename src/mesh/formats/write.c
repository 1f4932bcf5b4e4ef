/* Choosing the format and the files to write, and the public call that writes. */
#include <string.h>

#include "core/options.h"
#include "mesh/formats/hdf_tags.h"
#include "mesh/formats/readers.h"
#include "mesh/formats/writers.h"

void grid_write_names(const output_grid *grid, hdf_output *out)
{
    const int64_t n = grid->n_names;
    const char **names = NULL;
    int32_t *numbers = NULL; /* and after them the dimensions */
    if (!out->status && n) out->status = ALLOCATE(names, n);
    if (!out->status && n) out->status = ALLOCATE(numbers, 2 * n);
    for (int64_t i = 0; numbers && i < n; i++) {
        names[i] = grid->names[i].name;
        numbers[i] = grid->names[i].tag;
        numbers[n + i] = grid->dim - (grid->names[i].kind == SUMAC_FACE_TAGS);
    }
    if (numbers) {
        hdf_write_texts(out, TAG_NAMES_GROUP "/names", n, names);
        hdf_write(out, TAG_NAMES_GROUP "/numbers", (value_table){VALUES_INT32, n, 0, numbers});
        hdf_write(out, TAG_NAMES_GROUP "/dimensions", (value_table){VALUES_INT32, n, 0, numbers + n});
    }
    free((void *)names);
    free(numbers);
}

static const char *suffix_of(const char *path)
{
    const char *dot = strrchr(name_of_file(path), '.');
    return dot ? dot : path + strlen(path);
}

static sumac_status choose_format(const char *path, sumac_file_format *format)
{
    const sumac_status status = options_check_enum(*format, SUMAC_FORMAT_VTKHDF, "format");
    if (status || *format) return status;
    const char *suffix = suffix_of(path);
    if (name_equals(suffix, ".xdmf") || name_equals(suffix, ".xmf")) *format = SUMAC_FORMAT_XDMF;
    if (name_equals(suffix, ".vtkhdf") || name_equals(suffix, ".hdf")) *format = SUMAC_FORMAT_VTKHDF;
    return *format ? SUMAC_OK
                   : FAIL(SUMAC_ERROR_ARGUMENT,
                          "the suffix names no format that can be written: use .xdmf or .vtkhdf");
}

static bool is_kept(const char *path, const name_list *kept)
{
    for (int64_t i = 0; i < kept->count; i++)
        if (output_is_same_file(path, kept->names[i])) return true;
    return false;
}

/* a.xdmf has a.h5 or, where that is taken, a_2.h5. The XML must be able to name it: its readers end the name
 * at a colon, and strip blanks from its start. */
static sumac_status choose_data_path(const char *path, const name_list *kept, text_buffer *data)
{
    for (int number = 1; number == 1 || !strcmp(data->chars, path) || is_kept(data->chars, kept); number++) {
        text_free(data);
        text_append(data, "%.*s", (int)(suffix_of(path) - path), path);
        if (number > 1) text_append(data, "_%d", number);
        text_append(data, ".h5");
        if (data->status) return data->status;
        char *name = data->chars + (name_of_file(path) - path);
        name_make_printable(name);
        if (*name == ' ') *name = '_';
        for (char *colon = name; (colon = strchr(colon, ':'));) *colon = '_';
    }
    return SUMAC_OK;
}

static sumac_status list_kept_files(const char *keep, name_list *kept)
{
    sumac_status status = name_list_add(kept, keep);
    if (!status) status = xdmf_list_data_files(keep, kept);
    return status ? FAIL(status, "the file to keep, %s: %s", keep, sumac_last_error()) : SUMAC_OK;
}

sumac_status grid_write(const output_grid *grid, const char *path, const sumac_write_options *options)
{
    sumac_write_options chosen;
    name_list kept = {0};
    text_buffer data = {0};
    sumac_status status = OPTIONS_READ(chosen, options);
    if (!status && chosen.keep) status = list_kept_files(chosen.keep, &kept);
    if (!status && is_kept(path, &kept))
        status =
            FAIL(SUMAC_ERROR_ARGUMENT,
                 "it is the input or holds the input's data, and is not overwritten: choose another name");
    if (!status) status = choose_format(path, &chosen.format);
    if (!status && chosen.format == SUMAC_FORMAT_XDMF) status = choose_data_path(path, &kept, &data);
    if (!status) status = data.length ? xdmf_write(grid, path, data.chars) : vtkhdf_write(grid, path);
    text_free(&data);
    name_list_free(&kept);
    return status;
}

sumac_status sumac_mesh_write(const sumac_mesh *mesh, const char *path, const sumac_write_options *options)
{
    sumac_status status = REQUIRE(mesh);
    if (!status) status = REQUIRE(path);
    if (status) return status;
    mesh_grid flat;
    status = mesh_grid_create(mesh, &flat);
    if (!status) status = grid_write(&flat.grid, path, options);
    mesh_grid_free(&flat);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

/* The writer of results. It keeps copies of what it is given, since the degree of the written cells is known
 * only once all fields are there. */
#include <stdio.h>
#include <string.h>
#include <sumac/solution.h>

#include "core/options.h"
#include "formats/tag_arrays.h"
#include "io/grid_pieces.h"
#include "io/sampling.h"
#include "linalg/vector.h"

struct sumac_writer {
    sumac_mesh *mesh; /* kept alive */
    char *path, *keep;
    int64_t n_results, capacity;
    result *results;
};

static void result_free(result *item)
{
    sumac_space_destroy(item->space);
    free(item->values);
}

void sumac_writer_destroy(sumac_writer *writer)
{
    if (!writer) return;
    for (int64_t i = 0; i < writer->n_results; i++) result_free(&writer->results[i]);
    sumac_mesh_destroy(writer->mesh);
    free(writer->results);
    free(writer->path);
    free(writer->keep);
    free(writer);
}

static sumac_status check_path(const char *path, bool try_folder)
{
    const mesh_format *format = NULL;
    if (format_for_writing(SUMAC_FORMAT_BY_SUFFIX, path, &format) || format->number != SUMAC_FORMAT_VTKHDF)
        return FAIL(SUMAC_ERROR_ARGUMENT, "a solution is written as VTKHDF, so the name must end in .vtkhdf");
    return try_folder ? output_check(path) : SUMAC_OK;
}

sumac_status sumac_solution_check_path(const char *path)
{
    if (REQUIRE(path)) return SUMAC_ERROR_ARGUMENT;
    const sumac_status status = check_path(path, true);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

sumac_status sumac_writer_create(const sumac_mesh *mesh, const char *path,
                                 const sumac_writer_options *options, sumac_writer **writer)
{
    sumac_comm *comm = mesh ? mesh_comm(mesh) : NULL;
    if (writer) *writer = NULL;
    if (REQUIRE(mesh) || REQUIRE(path) || REQUIRE(writer)) return comm_refuse(comm, SUMAC_ERROR_ARGUMENT);
    comm_enter(comm);
    sumac_writer_options given;
    sumac_writer *made = NULL;
    sumac_status status = OPTIONS_READ(given, options);
    if (!status) status = check_path(path, comm_rank(comm) == 0);
    if (!status) status = ALLOCATE(made, 1);
    if (!status) status = RESERVE(made->results, made->capacity, 1);
    if (made) made->mesh = mesh_retain(mesh);
    if (!status) status = text_copy(path, &made->path);
    if (!status && given.keep) status = text_copy(given.keep, &made->keep);
    status = comm_agree(comm, status);
    if (status) sumac_writer_destroy(made);
    if (!status) *writer = made;
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

/* Gives a result its name, and makes room for it in the writer. */
static sumac_status start_result(sumac_writer *writer, const char *name, result *item)
{
    (void)snprintf(item->name, sizeof item->name, "%s", name);
    name_make_printable(item->name);
    if (!*name || strcmp(name, item->name) != 0 || strpbrk(name, "/:") || !strcmp(name, "."))
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the array's name must be 1 to 255 bytes of text, without '/' or ':'");
    if (!item->space && tag_arrays_reserve_name(name))
        return FAIL(SUMAC_ERROR_ARGUMENT, "an array on the cells that is named \"%s\" would be read as tags",
                    name);
    return RESERVE(writer->results, writer->capacity, writer->n_results + 1);
}

/* Ends a collective call, so that either all ranks succeed or no writer changes. An item without a name adds
 * nothing. */
static sumac_status finish_result(sumac_writer *writer, sumac_status status, result *item)
{
    status = comm_agree(mesh_comm(writer->mesh), status);
    if (status || !*item->name) {
        result_free(item);
        return status ? name_fail_about(writer->path, status) : SUMAC_OK;
    }
    result *place = writer->results, *const end = place + writer->n_results;
    while (place < end && (!place->space != !item->space || strcmp(place->name, item->name) != 0)) place++;
    if (place < end) result_free(place);
    writer->n_results += place == end;
    *place = *item;
    return SUMAC_OK;
}

sumac_status sumac_writer_add_field(sumac_writer *writer, const char *name, const sumac_space *space,
                                    const sumac_vector *values)
{
    if (REQUIRE(writer)) return SUMAC_ERROR_ARGUMENT;
    if (REQUIRE(name) || REQUIRE(space) || REQUIRE(values))
        return comm_refuse(mesh_comm(writer->mesh), SUMAC_ERROR_ARGUMENT);
    comm_enter(mesh_comm(writer->mesh));
    result item = {.space = space_retain(space)};
    double *unknowns = NULL;
    sumac_status status = start_result(writer, name, &item);
    if (!status && space->mesh != writer->mesh)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "the space is not on the writer's mesh");
    if (!status)
        status = vector_check(values, "the solution", values->device, values->precision, space->n_unknowns);
    if (!status) status = ALLOCATE(unknowns, space_local_unknowns(space));
    item.values = unknowns;
    if (!status) status = sumac_vector_get_values(values, unknowns, values->length);
    if (!status) status = sumac_space_fetch_ghosts(space, unknowns, space_local_unknowns(space));
    return finish_result(writer, status, &item);
}

static sumac_status copy_cell_data(sumac_writer *writer, const char *name, const void *values, int64_t length,
                                   result *item)
{
    const int64_t wanted = (int64_t)writer->mesh->n_cells * item->columns,
                  size = (int64_t)value_size(item->type);
    sumac_status status = start_result(writer, name, item);
    if (!status)
        status = space_check_array(values,
                                   item->type == VALUES_INT32 ? "the array of colors" : "the array of values",
                                   length, wanted);
    if (!status && !(item->values = memory_allocate(length, size))) status = SUMAC_ERROR_MEMORY;
    if (!status && values) memcpy(item->values, values, length * size);
    return status;
}

sumac_status sumac_writer_add_cell_data(sumac_writer *writer, const char *name, int components,
                                        const double *values, int64_t length)
{
    if (REQUIRE(writer)) return SUMAC_ERROR_ARGUMENT;
    comm_enter(mesh_comm(writer->mesh));
    result item = {.type = VALUES_FLOAT64, .columns = components};
    sumac_status status = REQUIRE(name);
    if (!status && components < 1)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "an array needs at least 1 component, not %d", components);
    if (!status) status = copy_cell_data(writer, name, values, length, &item);
    return finish_result(writer, status, &item);
}

/* The mesh's own grid brings the tags and their names, so that the file can also be read as a mesh. */
static sumac_status fill_grid(const sumac_writer *writer, output_grid *out)
{
    const sumac_mesh *mesh = writer->mesh;
    const result *const end = writer->results + writer->n_results;
    int degree = 1;
    void *values = NULL;
    for (int b = 0; b < mesh->n_blocks; b++)
        if (mesh->blocks[b].geometry->degree > degree) degree = mesh->blocks[b].geometry->degree;
    for (const result *item = writer->results; item < end; item++)
        if (item->space && item->space->degree > degree) degree = item->space->degree;
    sumac_status status = grid_create(mesh, degree, out);
    if (!status && (!out->n_arrays || strcmp(out->arrays[0].name, CELL_TAGS_ARRAY) != 0))
        status = grid_add_array(out, CELL_TAGS_ARRAY, true, VALUES_INT32, 1, &values);
    for (const result *item = writer->results; !status && item < end; item++) {
        if (item->space) continue;
        status = grid_add_array(out, item->name, true, item->type, item->columns, &values);
        if (!status)
            memcpy(values, item->values, (size_t)mesh->n_cells * item->columns * value_size(item->type));
    }
    return status ? status : sample_fields(degree, writer->n_results, writer->results, out);
}

sumac_status sumac_writer_write(const sumac_writer *writer)
{
    if (REQUIRE(writer)) return SUMAC_ERROR_ARGUMENT;
    sumac_comm *comm = mesh_comm(writer->mesh);
    comm_enter(comm);
    output_grid filled = {0};
    const sumac_write_options *how = SUMAC_WRITE(.keep = writer->keep);
    sumac_status status = fill_grid(writer, &filled);
    if (!status)
        status = writer->mesh->part ? grid_write_pieces(comm, &filled, writer->path, how)
                                    : grid_write(&filled, writer->path, how);
    grid_free(&filled);
    status = comm_agree(comm, status);
    return status ? name_fail_about(writer->path, status) : SUMAC_OK;
}

sumac_status sumac_solution_write(const sumac_space *space, const sumac_vector *values, const char *path,
                                  const sumac_solution_options *options)
{
    if (REQUIRE(space) || REQUIRE(values) || REQUIRE(path))
        return comm_refuse(space_comm(space), SUMAC_ERROR_ARGUMENT);
    sumac_solution_options given = {0};
    sumac_writer *writer = NULL;
    result colors = {.type = VALUES_INT32, .columns = 1};
    sumac_status status = OPTIONS_READ(given, options);
    if (status) return name_fail_about(path, comm_refuse(space_comm(space), status));
    status = sumac_writer_create(space->mesh, path, SUMAC_WRITER(.keep = given.keep), &writer);
    if (!writer) return status;
    if (given.colors || given.n_colors)
        status = copy_cell_data(writer, "color", given.colors, given.n_colors, &colors);
    status = finish_result(writer, status, &colors);
    if (!status) status = sumac_writer_add_field(writer, given.name ? given.name : "u", space, values);
    if (!status) status = sumac_writer_write(writer);
    sumac_writer_destroy(writer);
    return status;
}

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "io/vector_file.h"
#include "mesh/periodic/table.h"

#define DAMAGED(...) FAIL(SUMAC_ERROR_FILE, "the saved vector is damaged: " __VA_ARGS__)
#define OTHER_SPACE(...) FAIL(SUMAC_ERROR_ARGUMENT, "the saved vector belongs to another space: " __VA_ARGS__)

/* The moments may differ by this much of the sum of the coordinates' magnitudes. */
#define GEOMETRY_TOLERANCE 1e-14

static int64_t integer_of(const hdf_file *file, const char *name)
{
    return hdf_integer_attribute(file, VECTOR_DATASET, name, -1);
}

static bool has_text(const hdf_file *file, const char *name, const char *text)
{
    return !strcmp(hdf_text_attribute(file, VECTOR_DATASET, name).text, text);
}

static sumac_status check_format(const hdf_file *file)
{
    if (!has_text(file, "format", VECTOR_FORMAT))
        return FAIL(SUMAC_ERROR_FILE, "it is not a vector that sumac saved, or it is damaged");
    const int64_t version = integer_of(file, "version");
    if (version > IN_CELL_ORDER)
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "it has version %" PRId64
                    " of the format, and sumac %s reads up to %d: use a newer sumac",
                    version, sumac_version(), IN_CELL_ORDER);
    return version < 1 ? DAMAGED("it has no version") : SUMAC_OK;
}

static sumac_status open_entries(const hdf_file *file, vector_stream *stream)
{
    const bool narrow = has_text(file, "precision", precision_name(SUMAC_FLOAT32));
    const sumac_precision precision = narrow ? SUMAC_FLOAT32 : SUMAC_FLOAT64;
    const int64_t length = integer_of(file, "length");
    number_array shape = {0};
    if (!has_text(file, "precision", precision_name(precision))) return DAMAGED("it has no precision");
    sumac_status status = hdf_read(file, VECTOR_DATASET, AS_SHAPE, &shape);
    if (!status && (shape.count != length || shape.columns != 1))
        status =
            DAMAGED("it should have a row of %" PRId64 " entries, and has %" PRId64, length, shape.count);
    if (!status) status = numbers_check_declared(length, file->size, VECTOR_DATASET);
    if (!status) status = stream_open(length, precision, stream);
    if (!status) stream->dataset = H5Dopen2(file->id, VECTOR_DATASET, file->access);
    if (!status && stream->dataset < 0) status = hdf_fail("cannot open", VECTOR_DATASET);
    return status;
}

static sumac_status check_geometry(const hdf_file *file, const space_fingerprint *print)
{
    double moments[3] = {0};
    const hid_t attribute = H5Aopen_by_name(file->id, VECTOR_DATASET, "moments", H5P_DEFAULT, file->access);
    const hid_t shape = H5Aget_space(attribute);
    const bool read =
        H5Sget_simple_extent_npoints(shape) == 3 && H5Aread(attribute, H5T_NATIVE_DOUBLE, moments) >= 0;
    hdf_release(shape);
    hdf_release(attribute);
    if (!read) return DAMAGED("it has no moments of its mesh");
    for (int axis = 0; axis < 3; axis++)
        if (!(fabs(moments[axis] - print->moments[axis]) <= GEOMETRY_TOLERANCE * print->size))
            return OTHER_SPACE("its mesh has the same cells in other places");
    return SUMAC_OK;
}

static sumac_status check_order(const hdf_file *file, const sumac_space *space, bool by_cells)
{
    if (integer_of(file, "dim") < 0)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the vector was saved without a space: load it without one");
    if (by_cells && space->application_map)
        return OTHER_SPACE("it was not saved in an application's numbering");
    if (!by_cells && space_comm(space))
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "it was saved from a whole mesh, in a numbering that a part cannot know: save it from a "
                    "partitioned mesh, which may be on one rank");
    return SUMAC_OK;
}

static sumac_status check_space(const hdf_file *file, const sumac_space *space, int64_t length,
                                const space_fingerprint *print)
{
    if (hdf_integer_attribute(file, VECTOR_DATASET, "family", SUMAC_LAGRANGE) != print->family)
        return OTHER_SPACE("its elements are of another family");
    const char *const names[] = {"dim", "degree", "components", "cells"};
    const int64_t wanted[] = {print->dim, print->degree, print->components, print->cells};
    for (int i = 0; i < 4; i++)
        if (integer_of(file, names[i]) != wanted[i])
            return OTHER_SPACE("it has %s %" PRId64 ", not %" PRId64, names[i], integer_of(file, names[i]),
                               wanted[i]);
    if (length != space_global_unknowns(space) ||
        !has_text(file, "numbering", hash_text(print->numbering).text))
        return OTHER_SPACE(
            "its unknowns are numbered differently%s",
            space->mesh->periodic
                ? ". This mesh has periodic pairs, which join unknowns. If the vector was saved without "
                  "them, as by a sumac that passed over Gmsh's $Periodic, " PERIODIC_WAY_OUT
                : "");
    return check_geometry(file, print);
}

/* Checks all entries, and copies them into `target` or `order` unless that is NULL. */
static sumac_status read_entries(const hdf_file *file, const vector_stream *stream, sumac_vector *target,
                                 file_order *order)
{
    sumac_status status = SUMAC_OK;
    uint64_t checksum = 0;
    for (int64_t first = 0; !status && first < stream->length; first += stream->buffer->length) {
        const sumac_vector piece = stream_piece(stream, first);
        status = stream_read_or_write(stream, first, false);
        checksum += entries_checksum(&piece, first);
        if (order) order_pick(order, first, &piece);
        if (status || !target) continue;
        sumac_vector range = vector_range(target, first, piece.length);
        status = sumac_vector_copy(&piece, &range);
    }
    if (!status && !has_text(file, "checksum", hash_text(checksum).text))
        status = DAMAGED("its entries do not match their checksum");
    return status;
}

/* Reads the file twice. The first reading only checks it, so that a damaged file leaves the vector as it was
 * and no second vector is needed. */
static sumac_status load_entries(const hdf_file *file, const vector_stream *stream, sumac_vector *vector)
{
    sumac_vector *resized = NULL;
    sumac_status status = vector_check_resize(vector, stream->length);
    if (!status) status = read_entries(file, stream, NULL, NULL);
    if (!status && vector->length != stream->length)
        status = sumac_vector_create(vector->device, stream->length, vector->precision, &resized);
    if (!status) status = read_entries(file, stream, resized ? resized : vector, NULL);
    if (!status && resized) vector_swap(vector, resized);
    sumac_vector_destroy(resized);
    return status;
}

/* Each rank reads the whole file, and keeps its entries in the order's values. */
static sumac_status pick_entries(const hdf_file *file, const vector_stream *stream, file_order *order,
                                 const sumac_vector *vector)
{
    if (order->total != stream->length)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "it has %" PRId64 " entries, but the ranks' vectors have %" PRId64 " in all",
                    stream->length, order->total);
    const sumac_status status = vector_check_resize(vector, order->count);
    return status ? status : read_entries(file, stream, NULL, order);
}

/* The state of a load. Each step that calls HDF5 takes its lock anew, since the steps in between wait for
 * other ranks. */
typedef struct {
    const sumac_space *space;
    hdf_file file;
    vector_stream stream;
    bool by_cells;
    file_order order;
    space_fingerprint print;
} vector_source;

static sumac_status open_source(const char *path, vector_source *source)
{
    const hdf_lock lock = hdf_enter();
    sumac_status status = hdf_open(path, &source->file);
    if (!status) status = check_format(&source->file);
    if (!status) status = open_entries(&source->file, &source->stream);
    source->by_cells = !status && integer_of(&source->file, "version") == IN_CELL_ORDER;
    if (!status && source->space) status = check_order(&source->file, source->space, source->by_cells);
    hdf_leave(lock);
    return status;
}

static sumac_status find_order(sumac_comm *comm, const sumac_vector *vector, vector_source *source)
{
    if (!source->space)
        return comm ? order_by_ranks(comm, SUMAC_OK, vector->length, &source->order) : SUMAC_OK;
    return source->by_cells ? order_by_cells(source->space, SUMAC_OK, &source->order, &source->print)
                            : space_fingerprint_of(source->space, NULL, &source->print);
}

static sumac_status read_source(vector_source *source, sumac_vector *vector)
{
    const hdf_lock lock = hdf_enter();
    const hdf_file *file = &source->file;
    sumac_status status =
        source->space ? check_space(file, source->space, source->stream.length, &source->print) : SUMAC_OK;
    if (!status)
        status = source->order.places ? pick_entries(file, &source->stream, &source->order, vector)
                                      : load_entries(file, &source->stream, vector);
    hdf_leave(lock);
    return status;
}

/* No rank changes its vector unless all have read the file. */
static sumac_status take_entries(const vector_source *source, sumac_vector *vector)
{
    const file_order *order = &source->order;
    const sumac_vector own =
        vector_view(source->stream.buffer->device, order->values, order->count, SUMAC_FLOAT64);
    const sumac_status status = comm_agree(order->comm, SUMAC_OK);
    return status ? status : sumac_vector_copy(&own, vector);
}

static void close_source(vector_source *source)
{
    const hdf_lock lock = hdf_enter();
    order_free(&source->order);
    stream_close(&source->stream);
    hdf_close(&source->file);
    hdf_leave(lock);
}

sumac_status sumac_vector_load(const char *path, const sumac_space *space, sumac_vector *vector)
{
    sumac_comm *comm = space_comm(space) ? space_comm(space) : vector_comm(vector);
    if (REQUIRE(path) || REQUIRE(vector)) return comm_refuse(comm, SUMAC_ERROR_ARGUMENT);
    comm_enter(comm);
    vector_source source = {.space = space};
    sumac_status status =
        comm_check_same(comm, vector_check_ranks(vector, space), space != NULL, "the spaces");
    if (!status) status = open_source(path, &source);
    if (!status) status = find_order(comm, vector, &source);
    if (!status) status = read_source(&source, vector);
    if (!status && source.order.places) status = take_entries(&source, vector);
    close_source(&source);
    status = comm_agree(comm, status);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

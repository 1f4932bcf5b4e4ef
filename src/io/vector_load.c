#include <math.h>
#include <string.h>

#include "io/vector_file.h"
#include "mesh/periodic/table.h"

#define DAMAGED(...) FAIL(SUMAC_ERROR_FILE, "the saved vector is damaged: " __VA_ARGS__)
#define OTHER_SPACE(...) FAIL(SUMAC_ERROR_ARGUMENT, "the saved vector belongs to another space: " __VA_ARGS__)

/* The moments may differ by this much of the sum of the coordinates' magnitudes. */
#define GEOMETRY_TOLERANCE 1e-14

/* The state of a load. Each step that calls HDF5 takes its lock anew, since the steps in between wait for
 * other ranks. */
typedef struct {
    hdf_file file;
    int64_t version;
    vector_stream stream;
    file_order order;
} vector_source;

static int64_t integer_of(const hdf_file *file, const char *name)
{
    return hdf_integer_attribute(file, VECTOR_DATASET, name, -1);
}

static bool has_text(const hdf_file *file, const char *name, const char *text)
{
    return !strcmp(hdf_text_attribute(file, VECTOR_DATASET, name).text, text);
}

static sumac_status check_format(const hdf_file *file, int64_t version)
{
    if (!has_text(file, "format", VECTOR_FORMAT))
        return FAIL(SUMAC_ERROR_FILE, "it is not a vector that sumac saved, or it is damaged");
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
    for (int i = 0; fingerprint_names[i]; i++)
        if (integer_of(file, fingerprint_names[i]) != print->sizes[i])
            return OTHER_SPACE("it has %s %" PRId64 ", not %" PRId64, fingerprint_names[i],
                               integer_of(file, fingerprint_names[i]), print->sizes[i]);
    if (length != space_global_unknowns(space) || !has_text(file, "numbering", HASH_TEXT(print->numbering)))
        return OTHER_SPACE(
            "its unknowns are numbered differently%s",
            space->mesh->periodic
                ? ". This mesh has periodic pairs, which join unknowns. If the vector was saved without "
                  "them, as by a sumac that passed over Gmsh's $Periodic, " PERIODIC_WAY_OUT
                : "");
    return check_geometry(file, print);
}

/* Checks all entries. It copies them into `target`, unless that is NULL, and into the order if that has
 * places. */
static sumac_status read_entries(vector_source *source, sumac_vector *target)
{
    const vector_stream *stream = &source->stream;
    sumac_status status = SUMAC_OK;
    uint64_t checksum = 0;
    for (int64_t first = 0; !status && first < stream->length; first += stream->buffer->length) {
        const sumac_vector piece = stream_piece(stream, first);
        status = stream_read_or_write(stream, first, false);
        checksum += entries_checksum(&piece, first);
        if (source->order.places) order_pick(&source->order, first, &piece);
        if (status || !target) continue;
        sumac_vector range = vector_range(target, first, piece.length);
        status = sumac_vector_copy(&piece, &range);
    }
    if (!status && !has_text(&source->file, "checksum", HASH_TEXT(checksum)))
        status = DAMAGED("its entries do not match their checksum");
    return status;
}

static sumac_status open_source(const char *path, const sumac_space *space, vector_source *source)
{
    const hdf_lock lock = hdf_enter();
    sumac_status status = hdf_open(path, &source->file);
    if (!status) source->version = integer_of(&source->file, "version");
    if (!status) status = check_format(&source->file, source->version);
    if (!status) status = open_entries(&source->file, &source->stream);
    if (!status && space) status = check_order(&source->file, space, source->version == IN_CELL_ORDER);
    hdf_leave(lock);
    return status;
}

/* Each rank reads the whole file, and a damaged one leaves the vector as it was. If the order has places, it
 * keeps this rank's entries. If not, the file is read a second time, which spares a second vector. */
static sumac_status read_source(vector_source *source, const sumac_space *space, sumac_vector *vector)
{
    const file_order *order = &source->order;
    const int64_t length = source->stream.length;
    const hdf_lock lock = hdf_enter();
    sumac_vector *resized = NULL;
    sumac_status status = space ? check_space(&source->file, space, length, &order->print) : SUMAC_OK;
    if (!status && order->places && order->total != length)
        status = FAIL(SUMAC_ERROR_ARGUMENT,
                      "it has %" PRId64 " entries, but the ranks' vectors have %" PRId64 " in all", length,
                      order->total);
    if (!status) status = vector_check_resize(vector, order->places ? order->count : length);
    if (!status) status = read_entries(source, NULL);
    if (!status && !order->places && vector->length != length)
        status = sumac_vector_create(vector->device, length, vector->precision, &resized);
    if (!status && !order->places) status = read_entries(source, resized ? resized : vector);
    if (!status && resized) vector_swap(vector, resized);
    sumac_vector_destroy(resized);
    hdf_leave(lock);
    return status;
}

sumac_status sumac_vector_load(const char *path, const sumac_space *space, sumac_vector *vector)
{
    sumac_comm *comm = space_comm(space) ? space_comm(space) : vector_comm(vector);
    if (REQUIRE(path) || REQUIRE(vector)) return comm_refuse(comm, SUMAC_ERROR_ARGUMENT);
    comm_enter(comm);
    vector_source source = {0};
    sumac_status status =
        comm_check_same(comm, vector_check_ranks(vector, space), space != NULL, "the spaces");
    if (!status) status = open_source(path, space, &source);
    if (!status) status = order_create(vector, space, source.version, &source.order);
    if (!status) status = read_source(&source, space, vector);
    status = comm_agree(comm, status); /* no rank changes its vector unless all have read the file */
    if (!status && source.order.places) {
        const sumac_vector own =
            vector_view(source.stream.buffer->device, source.order.values, source.order.count, SUMAC_FLOAT64);
        status = sumac_vector_copy(&own, vector);
    }
    order_free(&source.order);
    const hdf_lock lock = hdf_enter();
    stream_close(&source.stream);
    hdf_close(&source.file);
    hdf_leave(lock);
    status = comm_agree(comm, status);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

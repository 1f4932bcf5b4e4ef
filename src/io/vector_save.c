#include "formats/hdf_write.h"
#include "io/vector_file.h"

static sumac_status create_dataset(hdf_output *out, const sumac_vector *vector, hid_t *dataset)
{
    /* The room is claimed first: HDF5 cannot close a file on a full disk. */
    out->bytes += vector_bytes(vector);
    sumac_status status = output_reserve(&out->file, out->bytes);
    if (status) return status;
    const hid_t type = vector->precision == SUMAC_FLOAT32 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
    const hid_t shape = H5Screate_simple(1, (const hsize_t[]){(hsize_t)vector->length}, NULL);
    /* From this version on, HDF5 keeps checksums of an object's own description. */
    if (H5Fset_libver_bounds(out->id, H5F_LIBVER_V18, H5F_LIBVER_V18) >= 0)
        *dataset = H5Dcreate2(out->id, VECTOR_DATASET, type, shape, out->links, out->creation, H5P_DEFAULT);
    if (*dataset <= 0) status = hdf_fail("cannot create", VECTOR_DATASET);
    hdf_release(shape);
    return status;
}

/* Other threads may use HDF5 while this one waits for the ranks. */
static sumac_status gather_piece(file_order *order, int64_t first, const sumac_vector *piece, hdf_lock *lock)
{
    hdf_leave(*lock);
    const sumac_status status = order_gather(order, SUMAC_OK, first, piece->length, piece);
    *lock = hdf_enter();
    return status;
}

static sumac_status write_entries(hdf_output *out, const sumac_vector *vector, file_order *order,
                                  hdf_lock *lock, uint64_t *checksum)
{
    vector_stream stream = {0};
    sumac_status status = stream_open(vector->length, vector->precision, &stream);
    if (!status) status = create_dataset(out, vector, &stream.dataset);
    for (int64_t first = 0; !status && first < vector->length; first += stream.buffer->length) {
        sumac_vector piece = stream_piece(&stream, first);
        const sumac_vector range = vector_range(vector, first, order ? 0 : piece.length);
        status = order ? gather_piece(order, first, &piece, lock) : sumac_vector_copy(&range, &piece);
        if (!status) status = stream_read_or_write(&stream, first, true);
        *checksum += entries_checksum(&piece, first);
    }
    /* Closing would also write what HDF5 holds back, but hide a failure. */
    if (!status && H5Dflush(stream.dataset) < 0) status = hdf_fail("cannot write", VECTOR_DATASET);
    stream_close(&stream);
    return status;
}

static void write_integer(hdf_output *out, const char *name, int64_t value)
{
    hdf_write_attribute(out, VECTOR_DATASET, name, (value_table){VALUES_INT64, 1, 0, &value});
}

static void write_space(hdf_output *out, const space_fingerprint *print)
{
    write_integer(out, "dim", print->dim);
    write_integer(out, "family", print->family);
    write_integer(out, "degree", print->degree);
    write_integer(out, "components", print->components);
    write_integer(out, "cells", print->cells);
    hdf_write_text_attribute(out, VECTOR_DATASET, "numbering", hash_text(print->numbering).text);
    hdf_write_attribute(out, VECTOR_DATASET, "moments", (value_table){VALUES_FLOAT64, 3, 0, print->moments});
}

/* With an `order`, the entries come from there, and `vector` has only their number and precision. */
static sumac_status write_file(const sumac_vector *vector, file_order *order, const space_fingerprint *print,
                               const char *path)
{
    hdf_lock lock = hdf_enter();
    hdf_output out;
    uint64_t checksum = 0;
    hdf_create(path, &out);
    if (!out.status) out.status = write_entries(&out, vector, order, &lock, &checksum);
    hdf_write_text_attribute(&out, VECTOR_DATASET, "format", VECTOR_FORMAT);
    write_integer(&out, "version", order && print ? IN_CELL_ORDER : IN_OWN_ORDER);
    hdf_write_text_attribute(&out, VECTOR_DATASET, "precision", precision_name(vector->precision));
    write_integer(&out, "length", vector->length);
    hdf_write_text_attribute(&out, VECTOR_DATASET, "checksum", hash_text(checksum).text);
    if (print) write_space(&out, print);
    sumac_status status = hdf_finish(&out);
    if (!status) status = output_commit(&out.file);
    hdf_output_close(&out);
    hdf_leave(lock);
    return status;
}

/* Rank 0 writes the file piece by piece, and the others send it their entries of each piece. */
static sumac_status save_from_ranks(const sumac_vector *vector, const sumac_space *space, const char *path)
{
    sumac_comm *comm = vector_comm(vector);
    const int64_t piece = PIECE_BYTES / (int64_t)precision_size(vector->precision);
    file_order order = {0};
    space_fingerprint print;
    sumac_status status = comm_check_same(comm, SUMAC_OK, 2 * vector->precision + (space != NULL),
                                          "the precisions or the spaces");
    status = space ? order_by_cells(space, status, &order, &print)
                   : order_by_ranks(comm, status, vector->length, &order);
    if (!status) status = sumac_vector_get_values(vector, order.values, order.count);
    const sumac_vector whole = vector_view(vector->device, NULL, order.total, vector->precision);
    if (!status && comm_rank(comm) == 0) status = write_file(&whole, &order, space ? &print : NULL, path);
    for (int64_t first = 0; !status && comm_rank(comm) > 0 && first < order.total; first += piece)
        status = order_gather(&order, status, first, piece, NULL);
    order_free(&order);
    return status;
}

static sumac_status save_here(const sumac_vector *vector, const sumac_space *space, const char *path)
{
    space_fingerprint print;
    const sumac_status status = space ? space_fingerprint_of(space, NULL, &print) : SUMAC_OK;
    return status ? status : write_file(vector, NULL, space ? &print : NULL, path);
}

sumac_status sumac_vector_save(const sumac_vector *vector, const sumac_space *space, const char *path)
{
    sumac_comm *comm = space_comm(space) ? space_comm(space) : vector_comm(vector);
    if (REQUIRE(vector) || REQUIRE(path)) return comm_refuse(comm, SUMAC_ERROR_ARGUMENT);
    comm_enter(comm);
    sumac_status status = vector_check_ranks(vector, space);
    if (!status && space)
        status = vector_check(vector, "the vector", vector->device, vector->precision, space->n_unknowns);
    if (!status) status = (comm ? save_from_ranks : save_here)(vector, space, path);
    status = comm_agree(comm, status);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

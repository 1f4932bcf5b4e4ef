#include "formats/hdf_write.h"
#include "io/vector_file.h"

static sumac_status create_dataset(hdf_output *out, sumac_precision precision, vector_stream *stream)
{
    /* The room is claimed first: HDF5 cannot close a file on a full disk. */
    out->bytes += stream->length * (int64_t)precision_size(precision);
    sumac_status status = output_reserve(&out->file, out->bytes);
    if (status) return status;
    const hid_t type = precision == SUMAC_FLOAT32 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
    const hid_t shape = H5Screate_simple(1, (const hsize_t[]){(hsize_t)stream->length}, NULL);
    /* From this version on, HDF5 keeps checksums of an object's own description. */
    if (H5Fset_libver_bounds(out->id, H5F_LIBVER_V18, H5F_LIBVER_V18) >= 0)
        stream->dataset =
            H5Dcreate2(out->id, VECTOR_DATASET, type, shape, out->links, out->creation, H5P_DEFAULT);
    if (stream->dataset <= 0) status = hdf_fail("cannot create", VECTOR_DATASET);
    hdf_release(shape);
    return status;
}

/* Other threads may use HDF5 while this one waits for the ranks. */
static sumac_status gather_piece(file_order *order, int64_t first, const sumac_vector *piece, hdf_lock *lock)
{
    hdf_leave(*lock);
    const sumac_status status = order_gather(order, first, piece->length, piece);
    *lock = hdf_enter();
    return status;
}

static sumac_status write_entries(hdf_output *out, const sumac_vector *vector, file_order *order,
                                  hdf_lock *lock, uint64_t *checksum)
{
    vector_stream stream = {0};
    sumac_status status = stream_open(order->total, vector->precision, &stream);
    if (!status) status = create_dataset(out, vector->precision, &stream);
    for (int64_t first = 0; !status && first < order->total; first += stream.buffer->length) {
        sumac_vector piece = stream_piece(&stream, first);
        const sumac_vector range = vector_range(vector, first, order->places ? 0 : piece.length);
        status = order->places ? gather_piece(order, first, &piece, lock) : sumac_vector_copy(&range, &piece);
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
    write_integer(out, "family", print->family);
    for (int i = 0; fingerprint_names[i]; i++) write_integer(out, fingerprint_names[i], print->sizes[i]);
    hdf_write_text_attribute(out, VECTOR_DATASET, "numbering", HASH_TEXT(print->numbering));
    hdf_write_attribute(out, VECTOR_DATASET, "moments", (value_table){VALUES_FLOAT64, 3, 0, print->moments});
}

static sumac_status write_file(const sumac_vector *vector, const sumac_space *space, file_order *order,
                               const char *path)
{
    hdf_lock lock = hdf_enter();
    hdf_output out;
    uint64_t checksum = 0;
    hdf_create(path, &out);
    if (!out.status) out.status = write_entries(&out, vector, order, &lock, &checksum);
    hdf_write_text_attribute(&out, VECTOR_DATASET, "format", VECTOR_FORMAT);
    write_integer(&out, "version", order->unknowns ? IN_CELL_ORDER : IN_OWN_ORDER);
    hdf_write_text_attribute(&out, VECTOR_DATASET, "precision", precision_name(vector->precision));
    write_integer(&out, "length", order->total);
    hdf_write_text_attribute(&out, VECTOR_DATASET, "checksum", HASH_TEXT(checksum));
    if (space) write_space(&out, &order->print);
    sumac_status status = hdf_finish(&out);
    if (!status) status = output_commit(&out.file);
    hdf_output_close(&out);
    hdf_leave(lock);
    return status;
}

/* Rank 0 writes the file piece by piece, and the others send it their entries of each piece. */
sumac_status sumac_vector_save(const sumac_vector *vector, const sumac_space *space, const char *path)
{
    sumac_comm *comm = space_comm(space) ? space_comm(space) : vector_comm(vector);
    if (REQUIRE(vector) || REQUIRE(path)) return comm_refuse(comm, SUMAC_ERROR_ARGUMENT);
    const int64_t piece = PIECE_BYTES / (int64_t)precision_size(vector->precision);
    file_order order = {0};
    comm_enter(comm);
    sumac_status status = vector_check_ranks(vector, space);
    if (!status && space)
        status = vector_check(vector, "the vector", vector->device, vector->precision, space->n_unknowns);
    status = comm_check_same(comm, status, 2 * vector->precision + (space != NULL),
                             "the precisions or the spaces");
    /* Our own order is frozen only on tensor cells. */
    const bool by_cells = comm || (space && !mesh_is_tensor(space->mesh));
    if (!status) status = order_create(vector, space, by_cells ? IN_CELL_ORDER : IN_OWN_ORDER, &order);
    if (!status && by_cells) status = sumac_vector_get_values(vector, order.values, order.count);
    if (!status && comm_rank(comm) == 0) status = write_file(vector, space, &order, path);
    for (int64_t first = 0; !status && comm_rank(comm) > 0 && first < order.total; first += piece)
        status = order_gather(&order, first, piece, NULL);
    order_free(&order);
    status = comm_agree(comm, status);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

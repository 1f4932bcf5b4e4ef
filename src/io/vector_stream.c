#include "io/vector_file.h"

sumac_status stream_open(int64_t length, sumac_precision precision, vector_stream *stream)
{
    const int64_t most = PIECE_BYTES / (int64_t)precision_size(precision);
    sumac_device *host = NULL;
    stream->length = length;
    sumac_status status = sumac_device_open("cpu", &host);
    if (!status)
        status = sumac_vector_create(host, length < most ? length : most, precision, &stream->buffer);
    sumac_device_destroy(host);
    return status;
}

void stream_close(vector_stream *stream)
{
    hdf_release(stream->dataset);
    sumac_vector_destroy(stream->buffer);
}

sumac_vector stream_piece(const vector_stream *stream, int64_t first)
{
    const int64_t left = stream->length - first;
    return vector_range(stream->buffer, 0, left < stream->buffer->length ? left : stream->buffer->length);
}

sumac_status stream_read_or_write(const vector_stream *stream, int64_t first, bool writing)
{
    const sumac_vector piece = stream_piece(stream, first);
    const hid_t type = piece.precision == SUMAC_FLOAT32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    const hsize_t start = (hsize_t)first;
    const hsize_t count = (hsize_t)piece.length;
    const hid_t in_memory = H5Screate_simple(1, &count, NULL);
    const hid_t in_file = H5Dget_space(stream->dataset);
    herr_t result = H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start, NULL, &count, NULL);
    if (result >= 0)
        result = writing ? H5Dwrite(stream->dataset, type, in_memory, in_file, H5P_DEFAULT, piece.data)
                         : H5Dread(stream->dataset, type, in_memory, in_file, H5P_DEFAULT, piece.data);
    const sumac_status status =
        result < 0 ? hdf_fail(writing ? "cannot write" : "cannot read", VECTOR_DATASET) : SUMAC_OK;
    hdf_release(in_file);
    hdf_release(in_memory);
    return status;
}

sumac_status vector_check_ranks(const sumac_vector *vector, const sumac_space *space)
{
    if (!space || vector_comm(vector) == space_comm(space)) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "the vector's device and the space's mesh span different ranks");
}

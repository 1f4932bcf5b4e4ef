/* What saving and loading share. docs/linear-algebra.md describes the format. */
#pragma once

#include <sumac/vector_file.h>

#include "formats/hdf.h"
#include "io/file_order.h"

#define VECTOR_DATASET "/values"
#define VECTOR_FORMAT "sumac vector"

enum {
    IN_OWN_ORDER = 1, /* the versions of the format */
    IN_CELL_ORDER = 2,
    PIECE_BYTES = 16 << 20
};

/** A dataset, and the buffer through which it is read or written in pieces. It starts zeroed. */
typedef struct {
    hid_t dataset;
    int64_t length;       /* of the dataset */
    sumac_vector *buffer; /* owned; in host memory, in the dataset's precision */
} vector_stream;

sumac_status stream_open(int64_t length, sumac_precision precision, vector_stream *stream);
void stream_close(vector_stream *stream);

/** The buffer, cut short if fewer entries than it holds remain from `first` on. */
sumac_vector stream_piece(const vector_stream *stream, int64_t first);

/** Reads that piece from the dataset, or writes it there. */
sumac_status stream_read_or_write(const vector_stream *stream, int64_t first, bool writing);

/** Refuses a vector whose device does not span the ranks of its space. */
sumac_status vector_check_ranks(const sumac_vector *vector, const sumac_space *space);

/** A 64-bit hash as the file has it. */
hdf_path hash_text(uint64_t hash);

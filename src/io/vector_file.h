/* What saving and loading share. docs/linear-algebra.md describes the format. */
#pragma once

#include <sumac/vector_file.h>

#include "io/file_order.h"
#include "formats/hdf.h"

#define VECTOR_DATASET "/values"
#define VECTOR_FORMAT "sumac vector"

enum {
    IN_OWN_ORDER = 1, /* the versions of the format */
    IN_CELL_ORDER = 2,
    PIECE_BYTES = 16 << 20
};

/** The window through which a dataset streams. It starts zeroed. */
typedef struct {
    hid_t dataset;
    int64_t length;       /* of the dataset */
    sumac_vector *buffer; /* owned; in host memory, in the dataset's precision */
} vector_stream;

sumac_status stream_open(int64_t length, sumac_precision precision, vector_stream *stream);
void stream_close(vector_stream *stream);

/** The part of the buffer for the entries from `first` on. */
sumac_vector stream_piece(const vector_stream *stream, int64_t first);

/** Between that piece and the dataset. */
sumac_status stream_transfer(const vector_stream *stream, int64_t first, bool writing);

/** Refuses a vector whose device does not span the ranks of its space. */
sumac_status vector_check_ranks(const sumac_vector *vector, const sumac_space *space);

/** A 64-bit hash as the file has it. */
hdf_path hash_text(uint64_t hash);

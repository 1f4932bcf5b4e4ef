/* What saving and loading share. docs/linear-algebra.md describes the format. */
#pragma once

#include <inttypes.h>
#include <sumac/vector_file.h>

#include "formats/hdf.h"
#include "linalg/vector.h"
#include "space/space.h"

#define VECTOR_DATASET "/values"
#define VECTOR_FORMAT "sumac vector"
#define HASH_TEXT(hash) HDF_PATH("%016" PRIx64, hash)

enum {
    IN_OWN_ORDER = 1, /* the versions of the format */
    IN_CELL_ORDER = 2,
    PIECE_BYTES = 16 << 20
};

/* ---- fingerprint.c: what identifies the entries and their space. Each is a sum of terms that depend on
 * global numbers alone, so the ranks' shares can be added in any order. They must never change. ---- */

/** Of entries in host memory, the first of which has the index `first`. */
uint64_t entries_checksum(const sumac_vector *entries, int64_t first);

static const char *const fingerprint_names[] = {"dim", "degree", "components", "cells", NULL};

typedef struct {
    int64_t family, sizes[4]; /* as in fingerprint_names */
    uint64_t numbering;
    double moments[3]; /* of the geometry; they may differ by rounding */
    double size;       /* the sum of the coordinates' magnitudes, which bounds that rounding */
} space_fingerprint;

/** Collective. `counts` is NULL for version 1. For version 2 it has, for each cell, how many entries of the
 * file the cell contributes. */
sumac_status space_fingerprint_of(const sumac_space *space, const int64_t *counts, space_fingerprint *print);

/* ---- file_order.c: where a rank's entries stand in the file ---- */

/** Owns its arrays, which are all NULL if the file has just this rank's entries, in their own order. */
typedef struct {
    sumac_comm *comm;        /* borrowed; NULL on one rank */
    int64_t total, count;    /* the entries of the file, and those of this rank */
    int64_t *places;         /* [count], rising: the entries' indices in the file */
    sumac_index *unknowns;   /* [count]: the unknown at each of them; NULL if the two orders agree */
    double *values;          /* [count]: the rank's entries, in its own order */
    int64_t next;            /* the first of `places` that no piece has covered yet */
    space_fingerprint print; /* of the space, if there is one */
} file_order;

/** Collective. Without a space the entries go rank after rank. With one, version 1 has its own order. That of
 * version 2 is the same for any partition and for none: the cells of the whole mesh in order, and in each the
 * nodes that do not hang and that no earlier cell has. Free the order whatever the status. */
sumac_status order_create(const sumac_vector *vector, const sumac_space *space, int64_t version,
                          file_order *order);
void order_free(file_order *order);

/** Collective. Fills rank 0's `piece`, in host memory, with the `length` entries from `first` on. */
sumac_status order_gather(file_order *order, int64_t first, int64_t length, const sumac_vector *piece);

/** Takes this rank's entries from such a piece. */
void order_pick(file_order *order, int64_t first, const sumac_vector *piece);

/* ---- vector_stream.c ---- */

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

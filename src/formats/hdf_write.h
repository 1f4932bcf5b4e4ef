/* Writing HDF5 files, under the HDF5 lock (hdf_enter). The same content gives the same bytes. */
#pragma once

#include "formats/hdf.h"
#include "formats/output.h"

typedef enum {
    VALUES_FLOAT64,
    VALUES_FLOAT32,
    VALUES_INT64,
    VALUES_INT32,
    VALUES_UINT8
} value_type;

/** Borrows its values, which lie row by row. */
typedef struct {
    value_type type;
    int64_t rows;
    int64_t columns; /* 0 for a flat array */
    const void *values;
} value_table;

size_t value_size(value_type type);

/** After a failure further writes do nothing, so it is enough to check what hdf_finish returns. No message
 * names the file. Groups are made as paths need them. */
typedef struct {
    output_file file;
    hid_t id, links, creation;
    int64_t bytes; /* that have been written, at most */
    sumac_status status;
} hdf_output;

/** Call hdf_output_close afterwards, whatever happens. */
void hdf_create(const char *path, hdf_output *out);

void hdf_write(hdf_output *out, const char *path, value_table table);
void hdf_write_texts(hdf_output *out, const char *path, int64_t count, const char *const *texts);

/** `path` must exist: "/", a dataset, or a group above one. */
void hdf_write_attribute(hdf_output *out, const char *path, const char *name, value_table table);
void hdf_write_text_attribute(hdf_output *out, const char *path, const char *name, const char *text);

/** Completes the file. output_commit(&out->file) then puts it in its place. */
sumac_status hdf_finish(hdf_output *out);
void hdf_output_close(hdf_output *out);

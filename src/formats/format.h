/* What a format provides. Each is one constant in the file of its reader, and one row of the table in
 * formats.c. */
#pragma once

#include "formats/entities.h"
#include "formats/hdf.h"

/** A file that is being read. */
typedef struct {
    const char *path;
    sumac_read_options options;
    input *bytes;                      /* at the first byte that is neither blank nor a byte-order mark */
    hdf_file hdf;                      /* open if the file is HDF5 */
    struct file_periodicity *periodic; /* for what the file says of periodic faces; NULL if that is ignored */
} mesh_source;

/** A format's abilities. An option that it has no use for is refused. */
enum {
    CHOOSES_MESH = 1,     /* by the option `name` */
    CHOOSES_TAGS = 2,     /* by the option `tags` */
    CHOOSES_DATASETS = 4, /* by the options `points` and `cells` */
    WRITES_DATA_FILE = 8  /* an HDF5 file beside the one that the caller names */
};

struct output_grid;

/** Its functions run under the HDF5 lock, and their messages do not name the file. */
typedef struct {
    const char *name;
    unsigned abilities;
    bool (*probe)(const mesh_source *source); /* whether the file is in this format; reads no data */
    sumac_status (*read)(const mesh_source *source, entity_list *list);

    /* Only if the format can be written. */
    sumac_file_format number;
    const char *suffixes[2];
    sumac_status (*write)(struct output_grid *grid, const char *path, const char *data_path);
} mesh_format;

/** Opens HDF5 if the file is that, finds its format, and checks that this has a use for the options. */
sumac_status format_recognize(mesh_source *source, const mesh_format **format);

/** The format with this number or, for SUMAC_FORMAT_BY_SUFFIX, with the suffix of `path`. */
sumac_status format_for_writing(sumac_file_format number, const char *path, const mesh_format **format);

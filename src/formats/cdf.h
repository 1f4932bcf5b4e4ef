/* Reading netCDF files. The library takes long to load, so it is loaded with the first file that needs it. */
#pragma once

#include "formats/hdf.h"

typedef struct cdf_file cdf_file;

/** `hdf` is open if the file is HDF5. Close the file also after a failure, whose message does not name it. */
sumac_status cdf_open(input *bytes, const hdf_file *hdf, cdf_file **file);
void cdf_close(cdf_file *file);

/** The length of a dimension; 0 if there is none. */
int64_t cdf_dimension(const cdf_file *file, const char *name);

bool cdf_exists(const cdf_file *file, const char *variable);
sumac_status cdf_read(const cdf_file *file, const char *variable, number_request request,
                      number_array *array);

/** Adds the rows of a variable of characters; none if there is no such variable. */
sumac_status cdf_read_texts(const cdf_file *file, const char *variable, name_list *texts);

/** An attribute of characters; empty if there is none, or if it is too long. */
hdf_path cdf_text_attribute(const cdf_file *file, const char *variable, const char *name);

/** Walks the header of a netCDF-3 file. The library would allocate whatever that declares, and read zeros
 * past the end of a truncated file. */
sumac_status cdf_check_classic(input *in);

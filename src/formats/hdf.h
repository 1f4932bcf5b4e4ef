/* Reading HDF5 files quietly and with care. Objects are named by their path from the root. */
#pragma once

#include <hdf5.h>

#include "formats/input.h"
#include "formats/names.h"
#include "formats/numbers.h"

/** All our calls of HDF5 and netCDF lie between hdf_enter and hdf_leave, which hold the HDF5 lock. They also
 *  turn off the printing of errors, and put the application's handler back. The pairs may nest. Never wait
 *  for another rank in between: its thread may be waiting there for one of ours. */
typedef struct {
    unsigned is_version_2;
    H5E_auto2_t handler;
    herr_t (*old_handler)(void *);
    void *data;
} hdf_lock;

hdf_lock hdf_enter(void);
void hdf_leave(hdf_lock lock);

/** Fails with "`what` `path`: " and the cause of HDF5's latest error. Call it before any other HDF5 call. */
sumac_status hdf_fail(const char *what, const char *path);

/** Closes an object, type, space, attribute, property list or file; does nothing if `id` is not positive. */
void hdf_release(hid_t id);

/** Starts zeroed. Links to other files are not followed, and raw data in other files is refused. */
typedef struct {
    hid_t id;
    hid_t access; /* for links and datasets */
    int64_t size;
    bool is_source;   /* it holds a piece of a virtual dataset, so it may have no such dataset itself */
    bool lacks_locks; /* its file system has no file locks */
} hdf_file;

bool hdf_has_signature(const input *in);

/** In a list of file access properties. HDF5 before 1.10.7, and 1.12.0, obey only HDF5_USE_FILE_LOCKING. */
herr_t hdf_disable_locking(hid_t access);

/** The message does not name the file. */
sumac_status hdf_open(const char *path, hdf_file *file);
void hdf_close(hdf_file *file);

typedef struct {
    char text[1024];
} hdf_path;

/** A path from a format, which lasts until the end of the statement. One that is too long names nothing. */
#define HDF_PATH(...) (hdf_format_path(__VA_ARGS__).text)
hdf_path hdf_format_path(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** False also if the file is not open. */
bool hdf_exists(const hdf_file *file, const char *path);
bool hdf_is_group(const hdf_file *file, const char *path);

/** Refuses a link that leads nowhere, or to another file. */
sumac_status hdf_check_link(const hdf_file *file, const char *path);

/** Adds the names in a group, in alphabetical order. A group that is not there has none; "" is the root. */
sumac_status hdf_list(const hdf_file *file, const char *group, name_list *names);

/** Adds the number of a group's members to `count`, if there is such a group. */
sumac_status hdf_count_members(const hdf_file *file, const char *group, int64_t *count);

/** The first name that hdf_list would add; empty if there is none. */
hdf_path hdf_first_member(const hdf_file *file, const char *group);

/** Finds the path of the mesh that is called `wanted` among the members of `group`: see name_choose_mesh. */
sumac_status hdf_choose_mesh(const hdf_file *file, const char *group, const char *wanted, hdf_path *mesh);

/** Reads numbers of any width and byte order. As integers, reals must be whole. */
sumac_status hdf_read(const hdf_file *file, const char *path, number_request request, number_array *array);

/** The same for the virtual dataset with these creation properties. Free the array also after a failure. */
sumac_status hdf_read_virtual(const hdf_file *file, hid_t creation, number_request request,
                              number_array *array);

/** Adds the paths of the files from which a file's virtual datasets are joined. */
sumac_status hdf_list_pieces(const char *path, name_list *pieces);

/** Adds the texts of a dataset of strings, or of arrays of characters. A flat dataset of single characters is
 * cut into texts of `flat_length`. */
sumac_status hdf_read_texts(const hdf_file *file, const char *path, int flat_length, name_list *texts);

/** An attribute that is one number, or `absent`. */
int64_t hdf_integer_attribute(const hdf_file *file, const char *path, const char *name, int64_t absent);

/** An attribute that is one string, cut to fit; empty if there is none. */
hdf_path hdf_text_attribute(const hdf_file *file, const char *path, const char *name);

/** Refuses a dataset that was not all written or whose filter is missing, for a library that would not say
 * so. */
sumac_status hdf_check_readable(const hdf_file *file, const char *path);

/** Refuses a file in which anything leads to another file, for a library that would follow it. */
sumac_status hdf_check_self_contained(const hdf_file *file);

#include "formats/hdf_write.h"

#include <string.h>

enum {
    METADATA_BYTES = 8192 /* more than an object takes, with the groups above it */
};

size_t value_size(value_type type)
{
    return type == VALUES_UINT8 ? 1 : type == VALUES_FLOAT32 || type == VALUES_INT32 ? 4 : 8;
}

static hid_t native_type(value_type type)
{
    const hid_t types[] = {H5T_NATIVE_DOUBLE, H5T_NATIVE_FLOAT, H5T_NATIVE_INT64, H5T_NATIVE_INT32,
                           H5T_NATIVE_UINT8};
    return types[type];
}

/* HDF5 cannot close a file after the disk ran full, and then crashes when the process ends. So the room for
 * each object is claimed before HDF5 needs it. */
static bool make_room(hdf_output *out, int64_t bytes)
{
    out->bytes += bytes + METADATA_BYTES;
    if (!out->status) out->status = output_reserve(&out->file, out->bytes);
    return !out->status;
}

static void check(hdf_output *out, int64_t result, const char *path)
{
    if (result < 0 && !out->status) out->status = hdf_fail("HDF5 cannot write", path);
}

/* Nobody else knows of an unfinished file, so it needs no lock, which some file systems would refuse. HDF5's
 * default driver resolves /proc/self/fd/N to the file's name, and fails if it has none. The stdio driver does
 * not, and writes the same bytes. */
static hid_t draft_access(hdf_output *out)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    check(out, hdf_disable_locking(access), "the file");
    if (!out->file.is_named) check(out, H5Pset_fapl_stdio(access), "the file");
    return access;
}

void hdf_create(const char *path, hdf_output *out)
{
    *out = (hdf_output){0};
    out->status = output_open(path, &out->file);
    if (!make_room(out, 0)) return;
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = draft_access(out);
    out->links = H5Pcreate(H5P_LINK_CREATE);
    out->creation = H5Pcreate(H5P_DATASET_CREATE);
    check(out, H5Pset_obj_track_times(creation, false), "the file");
    check(out, H5Pset_obj_track_times(out->creation, false), "the file");
    check(out, H5Pset_create_intermediate_group(out->links, true), "the file");
    if (!out->status) out->id = H5Fcreate(out->file.temporary.chars, H5F_ACC_TRUNC, creation, access);
    check(out, out->id, "the file");
    hdf_release(creation);
    hdf_release(access);
}

static hid_t space_of(value_table table)
{
    return H5Screate_simple(table.columns ? 2 : 1, (const hsize_t[]){table.rows, table.columns}, NULL);
}

static void write_dataset(hdf_output *out, const char *path, hid_t type, value_table table)
{
    if (!make_room(out, table.rows * (table.columns ? table.columns : 1) * (int64_t)H5Tget_size(type)))
        return;
    const hid_t space = space_of(table);
    const hid_t set = H5Dcreate2(out->id, path, type, space, out->links, out->creation, H5P_DEFAULT);
    check(out, set, path);
    if (!out->status && table.rows)
        check(out, H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, table.values), path);
    if (set >= 0) check(out, H5Dclose(set), path);
    hdf_release(space);
}

void hdf_write(hdf_output *out, const char *path, value_table table)
{
    write_dataset(out, path, native_type(table.type), table);
}

static hid_t text_type(size_t length, H5T_cset_t characters)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, length ? length : 1);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, characters);
    return type;
}

void hdf_write_texts(hdf_output *out, const char *path, int64_t count, const char *const *texts)
{
    size_t length = 2; /* a single character would read as one of a longer text */
    for (int64_t i = 0; i < count; i++)
        if (strlen(texts[i]) > length) length = strlen(texts[i]);
    char *rows = NULL;
    if (!out->status) out->status = ALLOCATE(rows, size_product(count, (int64_t)length));
    if (out->status) return;
    for (int64_t i = 0; i < count; i++) strncpy(rows + i * length, texts[i], length);
    const hid_t type = text_type(length, H5T_CSET_UTF8);
    write_dataset(out, path, type, (value_table){.rows = count, .values = rows});
    hdf_release(type);
    free(rows);
}

static void write_attribute(hdf_output *out, const char *path, const char *name, hid_t type, hid_t space,
                            const void *values)
{
    if (make_room(out, H5Sget_simple_extent_npoints(space) * (int64_t)H5Tget_size(type))) {
        const hid_t attribute =
            H5Acreate_by_name(out->id, path, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        check(out, attribute < 0 ? attribute : H5Awrite(attribute, type, values), name);
        hdf_release(attribute);
    }
    hdf_release(space);
}

void hdf_write_attribute(hdf_output *out, const char *path, const char *name, value_table table)
{
    write_attribute(out, path, name, native_type(table.type), space_of(table), table.values);
}

void hdf_write_text_attribute(hdf_output *out, const char *path, const char *name, const char *text)
{
    /* VTK reads a type only from an ASCII string of fixed length. */
    const hid_t type = text_type(strlen(text), H5T_CSET_ASCII);
    write_attribute(out, path, name, type, H5Screate(H5S_SCALAR), text);
    hdf_release(type);
}

/* Closing can still give up space at the end, so only the closed file tells its size. The reserved bytes
 * beyond that must go, or a reader could not tell whether the file was truncated. */
static int64_t measure_closed_file(hdf_output *out)
{
    const hid_t access = draft_access(out), file = H5Fopen(out->file.temporary.chars, H5F_ACC_RDONLY, access);
    const int64_t size = file < 0 ? file : H5Fget_file_image(file, NULL, 0);
    check(out, size, "the file");
    hdf_release(file);
    hdf_release(access);
    return size;
}

sumac_status hdf_finish(hdf_output *out)
{
    if (!out->status) check(out, H5Fflush(out->id, H5F_SCOPE_LOCAL), "the file");
    if (out->id > 0) check(out, H5Fclose(out->id), "the file");
    out->id = 0;
    const int64_t size = out->status ? 0 : measure_closed_file(out);
    if (!out->status) out->status = output_truncate(&out->file, size);
    return out->status;
}

void hdf_output_close(hdf_output *out)
{
    hdf_release(out->id);
    hdf_release(out->links);
    hdf_release(out->creation);
    output_close(&out->file);
    *out = (hdf_output){0};
}

/* Datasets and attributes. */
#include <inttypes.h>
#include <string.h>

#include "formats/hdf.h"

typedef struct {
    const char *path;
    hid_t id, creation, type, space;
    int64_t count, columns, value_size;
    bool is_virtual; /* then opening it fails */
} dataset;

static void dataset_close(dataset *set)
{
    hdf_release(set->space);
    hdf_release(set->type);
    hdf_release(set->creation);
    hdf_release(set->id);
}

static sumac_status check_stored_here(hid_t creation, const char *path)
{
    if (H5Pget_layout(creation) != H5D_VIRTUAL && H5Pget_external_count(creation) == 0) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "%s is a virtual or external dataset, whose files are not opened (h5repack -l CONTI copies "
                "the data in)",
                path);
}

static sumac_status dataset_open(const hdf_file *file, const char *path, dataset *set)
{
    *set = (dataset){.path = path, .columns = 1};
    if (!hdf_exists(file, path)) return FAIL(SUMAC_ERROR_FILE, "the dataset %s is missing", path);
    set->id = H5Dopen2(file->id, path, file->access);
    if (set->id < 0) return hdf_fail("cannot open the dataset", path);
    set->creation = H5Dget_create_plist(set->id);
    set->is_virtual = H5Pget_layout(set->creation) == H5D_VIRTUAL;
    /* Asking a virtual dataset for its shape already opens its sources. */
    const sumac_status status = check_stored_here(set->creation, path);
    if (status) return status;
    set->type = H5Dget_type(set->id);
    set->space = H5Dget_space(set->id);
    hsize_t extents[H5S_MAX_RANK];
    const int rank = H5Sget_simple_extent_dims(set->space, extents, NULL);
    if (rank < 0) return hdf_fail("cannot read the shape of", path);
    set->count = H5Sget_simple_extent_type(set->space) != H5S_NULL;
    for (int i = 0; i < rank; i++) {
        const int64_t extent = extents[i] > INT64_MAX ? INT64_MAX : (int64_t)extents[i];
        set->count = size_product(set->count, extent);
        if (i > 0) set->columns = extent;
    }
    set->value_size = (int64_t)H5Tget_size(set->type);
    return SUMAC_OK;
}

/* HDF5 makes up values for storage that was never written, so a tiny file can declare any size. */
static sumac_status check_written(const hdf_file *file, const dataset *set)
{
    const hsize_t stored = H5Dget_storage_size(set->id);
    bool complete = stored >= (hsize_t)size_product(set->count, set->value_size);
    if (H5Pget_nfilters(set->creation) > 0) {
        hsize_t extents[H5S_MAX_RANK], chunk[H5S_MAX_RANK], written = 0, needed = 1;
        const int rank = H5Pget_chunk(set->creation, H5S_MAX_RANK, chunk);
        complete = H5Sget_simple_extent_dims(set->space, extents, NULL) == rank;
        for (int i = 0; complete && i < rank; i++) needed *= chunk[i] ? (extents[i] - 1) / chunk[i] + 1 : 1;
        complete = complete && H5Dget_num_chunks(set->id, set->space, &written) >= 0 && written >= needed;
    }
    if (!complete || stored > (hsize_t)file->size)
        return FAIL(SUMAC_ERROR_FILE,
                    "%s declares %" PRId64 " values, but not all were written: the file is incomplete",
                    set->path, set->count);
    return numbers_check_declared(set->count, file->size, set->path);
}

static sumac_status check_filters(const dataset *set)
{
    for (int i = 0; i < H5Pget_nfilters(set->creation); i++) {
        char name[64] = "";
        const H5Z_filter_t filter =
            H5Pget_filter2(set->creation, (unsigned)i, NULL, NULL, NULL, sizeof name - 1, name, NULL);
        if (filter >= 0 && H5Zfilter_avail(filter) <= 0)
            return FAIL(SUMAC_ERROR_UNSUPPORTED,
                        "%s needs the HDF5 filter %d (%s), which is missing: set HDF5_PLUGIN_PATH to its "
                        "plugin's folder, or save the file with gzip or no compression",
                        set->path, filter, name);
    }
    return SUMAC_OK;
}

/* A missing filter is no fault by itself, since an optional one may have been passed over in writing. */
static sumac_status read_all(const dataset *set, hid_t type, hid_t transfer, void *values)
{
    if (H5Dread(set->id, type, H5S_ALL, H5S_ALL, transfer, values) >= 0) return SUMAC_OK;
    const sumac_status status = hdf_fail("cannot read", set->path), missing = check_filters(set);
    return missing ? missing : status;
}

sumac_status hdf_check_readable(const hdf_file *file, const char *path)
{
    dataset set;
    sumac_status status = dataset_open(file, path, &set);
    if (!status && set.count) status = check_written(file, &set);
    if (!status) status = check_filters(&set);
    dataset_close(&set);
    return status;
}

static H5T_conv_ret_t refuse_inexact(H5T_conv_except_t exception, hid_t from, hid_t to, void *source,
                                     void *target, void *inexact)
{
    (void)exception, (void)from, (void)to, (void)source, (void)target;
    *(bool *)inexact = true;
    return H5T_CONV_ABORT;
}

static sumac_status read_integers(const dataset *set, int64_t *values)
{
    bool inexact = false;
    const hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    const sumac_status status = H5Pset_type_conv_cb(transfer, refuse_inexact, &inexact) < 0
                                    ? hdf_fail("cannot read", set->path)
                                    : read_all(set, H5T_NATIVE_INT64, transfer, values);
    hdf_release(transfer);
    if (!inexact) return status;
    return FAIL(SUMAC_ERROR_FILE, "%s must hold integers, but has a fraction or a value out of range",
                set->path);
}

static sumac_status read_stored(const hdf_file *file, const dataset *set, number_request request,
                                number_array *array)
{
    const H5T_class_t class = H5Tget_class(set->type);
    *array = (number_array){
        .count = set->count, .columns = set->columns, .stored_as_integers = class == H5T_INTEGER};
    if (request == AS_SHAPE) return SUMAC_OK;
    if (class != H5T_INTEGER && class != H5T_FLOAT)
        return FAIL(SUMAC_ERROR_FILE, "the dataset %s does not hold plain numbers", set->path);
    sumac_status status = set->count ? check_written(file, set) : SUMAC_OK;
    if (!status) status = ALLOCATE(array->reals, array->count);
    if (status || !set->count) return status;
    return request == AS_REALS ? read_all(set, H5T_NATIVE_DOUBLE, H5P_DEFAULT, array->reals)
                               : read_integers(set, array->integers);
}

sumac_status hdf_read(const hdf_file *file, const char *path, number_request request, number_array *array)
{
    dataset set;
    *array = (number_array){0};
    sumac_status status = dataset_open(file, path, &set);
    if (!status) {
        status = read_stored(file, &set, request, array);
    } else if (set.is_virtual && !file->is_source) {
        status = hdf_read_virtual(file, set.creation, request, array);
        if (status) error_set("the virtual dataset %s, %s", path, sumac_last_error());
    }
    if (status) numbers_free(array);
    dataset_close(&set);
    return status;
}

static sumac_status read_variable_texts(const dataset *set, name_list *texts)
{
    char **strings = NULL;
    sumac_status status = ALLOCATE(strings, set->count);
    if (!status) status = read_all(set, set->type, H5P_DEFAULT, (void *)strings);
    for (int64_t i = 0; strings && i < set->count; i++) {
        if (!status) status = name_list_add(texts, strings[i] ? strings[i] : "");
        H5free_memory(strings[i]);
    }
    free((void *)strings);
    return status;
}

static sumac_status read_fixed_texts(const hdf_file *file, const dataset *set, int flat_length,
                                     name_list *texts)
{
    const int64_t bytes = size_product(set->count, set->value_size);
    const int64_t length = set->value_size > 1 ? set->value_size
                           : set->columns > 1  ? set->columns
                                               : flat_length;
    char *chars = NULL;
    sumac_status status = numbers_check_declared(bytes, file->size, set->path);
    if (!status) status = ALLOCATE(chars, bytes);
    if (!status) status = read_all(set, set->type, H5P_DEFAULT, chars);
    if (!status) status = name_list_add_rows(texts, chars, bytes, length);
    free(chars);
    return status;
}

static bool is_characters(hid_t type)
{
    const H5T_class_t class = H5Tget_class(type);
    if (class != H5T_ARRAY) return class == H5T_STRING || H5Tget_size(type) == 1;
    const hid_t base = H5Tget_super(type);
    const bool bytes = H5Tget_size(base) == 1;
    hdf_release(base);
    return bytes;
}

sumac_status hdf_read_texts(const hdf_file *file, const char *path, int flat_length, name_list *texts)
{
    dataset set;
    sumac_status status = dataset_open(file, path, &set);
    if (!status && !is_characters(set.type))
        status = FAIL(SUMAC_ERROR_FILE, "the dataset %s does not hold text", path);
    if (!status && set.count) status = check_written(file, &set);
    if (!status && set.count)
        status = H5Tis_variable_str(set.type) > 0 ? read_variable_texts(&set, texts)
                                                  : read_fixed_texts(file, &set, flat_length, texts);
    dataset_close(&set);
    return status;
}

/* Negative unless the attribute is there and has one value. */
static hid_t open_single_attribute(const hdf_file *file, const char *path, const char *name)
{
    const hid_t attribute = H5Aopen_by_name(file->id, path, name, H5P_DEFAULT, file->access);
    const hid_t space = H5Aget_space(attribute);
    const bool single = H5Sget_simple_extent_npoints(space) == 1;
    hdf_release(space);
    if (!single) hdf_release(attribute);
    return single ? attribute : H5I_INVALID_HID;
}

int64_t hdf_integer_attribute(const hdf_file *file, const char *path, const char *name, int64_t absent)
{
    int64_t value = 0;
    const hid_t attribute = open_single_attribute(file, path, name);
    if (H5Aread(attribute, H5T_NATIVE_INT64, &value) < 0) value = absent;
    hdf_release(attribute);
    return value;
}

hdf_path hdf_text_attribute(const hdf_file *file, const char *path, const char *name)
{
    hdf_path value = {""};
    const hid_t attribute = open_single_attribute(file, path, name);
    const hid_t type = H5Aget_type(attribute);
    if (H5Tis_variable_str(type) > 0) {
        char *text = NULL;
        if (H5Aread(attribute, type, (void *)&text) >= 0 && text) value = hdf_format_path("%s", text);
        H5free_memory(text);
    } else if (H5Tget_class(type) == H5T_STRING && H5Tget_size(type) < sizeof value.text) {
        H5Aread(attribute, type, value.text);
    }
    hdf_release(type);
    hdf_release(attribute);
    return value;
}

static herr_t check_member(hid_t root, const char *path, const H5L_info_t *link, void *file)
{
    (void)link;
    const hid_t object = H5Oopen(root, path, ((const hdf_file *)file)->access);
    if (object < 0) return (herr_t)hdf_fail("cannot open", path);
    const hid_t creation = H5Iget_type(object) == H5I_DATASET ? H5Dget_create_plist(object) : 0;
    const sumac_status status = creation ? check_stored_here(creation, path) : SUMAC_OK;
    hdf_release(creation);
    hdf_release(object);
    return (herr_t)status;
}

sumac_status hdf_check_self_contained(const hdf_file *file)
{
    const herr_t result = H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_NATIVE, check_member, (void *)file);
    return result < 0 ? hdf_fail("cannot list", "/") : (sumac_status)result;
}

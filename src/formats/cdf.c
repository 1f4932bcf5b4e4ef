#include "formats/cdf.h"

#include <dlfcn.h>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <string.h>

#define NETCDF_CALLS(CALL)                                                                                   \
    CALL(nc_open);                                                                                           \
    CALL(nc_open_mem);                                                                                       \
    CALL(nc_close);                                                                                          \
    CALL(nc_strerror);                                                                                       \
    CALL(nc_inq_dimid);                                                                                      \
    CALL(nc_inq_dimlen);                                                                                     \
    CALL(nc_inq_varid);                                                                                      \
    CALL(nc_inq_var);                                                                                        \
    CALL(nc_inq_att);                                                                                        \
    CALL(nc_get_att_text);                                                                                   \
    CALL(nc_get_var_text);                                                                                   \
    CALL(nc_get_var_double);                                                                                 \
    CALL(nc_get_var_longlong)

struct cdf_file {
    void *library;
#define DECLARE(name) __typeof__ (&(name))(name)
    NETCDF_CALLS(DECLARE);
#undef DECLARE
    int id; /* negative until it is open */
    int64_t size;
    char *image;         /* owned: the whole file, if netCDF reads it from memory */
    const hdf_file *hdf; /* NULL in a netCDF-3 file */
};

static sumac_status load(cdf_file *file)
{
    /* It stays loaded, since it leaves callbacks with HDF5. */
    file->library = dlopen(NETCDF_LIBRARY, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    bool loaded = file->library;
#define FIND(name) loaded = loaded && (*(void **)&file->name = dlsym(file->library, #name))
    NETCDF_CALLS(FIND);
#undef FIND
    if (loaded) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_UNSUPPORTED, "Exodus II needs the netCDF library, which cannot be loaded: %s",
                dlerror());
}

static sumac_status check(const cdf_file *file, int error, const char *what)
{
    if (error == NC_NOERR) return SUMAC_OK;
    return FAIL(error == NC_ENOMEM ? SUMAC_ERROR_MEMORY : SUMAC_ERROR_FILE, "netCDF cannot read %s: %s", what,
                file->nc_strerror(error));
}

/* netCDF takes some paths for URLs and rewrites others, so it gets the descriptor that is open already. It
 * cannot be told to take no lock, and a newer HDF5 does not let it share our file that has none. Then it gets
 * the bytes. */
static sumac_status open_stream(cdf_file *file, input *bytes)
{
    int id = 0, error = file->nc_open(HDF_PATH("/dev/fd/%d", bytes->descriptor), NC_NOWRITE, &id);
    if (error && file->hdf && file->hdf->lacks_locks) {
        if (ALLOCATE(file->image, file->size)) return SUMAC_ERROR_MEMORY;
        input_seek(bytes, 0);
        if (input_bytes(bytes, file->image, file->size) < file->size)
            return FAIL(SUMAC_ERROR_FILE, "reading failed");
        error = file->nc_open_mem("mesh", NC_NOWRITE, (size_t)file->size, file->image, &id);
    }
    if (!error) file->id = id;
    return check(file, error, "the file");
}

sumac_status cdf_open(input *bytes, const hdf_file *hdf, cdf_file **file)
{
    sumac_status status = ALLOCATE(*file, 1);
    if (status) return status;
    **file = (cdf_file){.id = -1, .size = bytes->size, .hdf = hdf->id > 0 ? hdf : NULL};
    status = (*file)->hdf ? hdf_check_self_contained(hdf) : cdf_check_classic(bytes);
    if (!status) status = load(*file);
    if (!status) status = open_stream(*file, bytes);
    return status;
}

void cdf_close(cdf_file *file)
{
    if (file && file->id >= 0) file->nc_close(file->id);
    if (file && file->library) dlclose(file->library);
    if (file) free(file->image);
    free(file);
}

static int64_t length_of(const cdf_file *file, int dimension)
{
    size_t length = 0;
    file->nc_inq_dimlen(file->id, dimension, &length);
    return length > INT64_MAX ? INT64_MAX : (int64_t)length;
}

int64_t cdf_dimension(const cdf_file *file, const char *name)
{
    int dimension = 0;
    return file->nc_inq_dimid(file->id, name, &dimension) ? 0 : length_of(file, dimension);
}

bool cdf_exists(const cdf_file *file, const char *variable)
{
    int id = 0;
    return !file->nc_inq_varid(file->id, variable, &id);
}

static sumac_status read_shape(const cdf_file *file, const char *variable, int *id, number_array *shape)
{
    int rank = 0, dimensions[NC_MAX_VAR_DIMS];
    *shape = (number_array){.count = 1, .columns = 1};
    sumac_status status = check(file, file->nc_inq_varid(file->id, variable, id), variable);
    if (!status)
        status = check(file, file->nc_inq_var(file->id, *id, NULL, NULL, &rank, dimensions, NULL), variable);
    for (int a = 0; !status && a < rank; a++) {
        shape->count = size_product(shape->count, length_of(file, dimensions[a]));
        if (a) shape->columns = length_of(file, dimensions[a]);
    }
    return status ? status : numbers_check_declared(shape->count, file->size, variable);
}

sumac_status cdf_read(const cdf_file *file, const char *variable, number_request request, number_array *array)
{
    int id = 0;
    sumac_status status = read_shape(file, variable, &id, array);
    if (!status && file->hdf) status = hdf_check_readable(file->hdf, variable);
    if (!status) status = ALLOCATE(array->reals, array->count);
    if (!status && request == AS_REALS)
        status = check(file, file->nc_get_var_double(file->id, id, array->reals), variable);
    if (!status && request == AS_INTEGERS)
        status = check(file, file->nc_get_var_longlong(file->id, id, (long long *)array->integers), variable);
    if (status) numbers_free(array);
    return status;
}

sumac_status cdf_read_texts(const cdf_file *file, const char *variable, name_list *texts)
{
    if (!cdf_exists(file, variable)) return SUMAC_OK;
    int id = 0;
    number_array shape;
    char *chars = NULL;
    sumac_status status = read_shape(file, variable, &id, &shape);
    if (!status) status = ALLOCATE(chars, shape.count + 1);
    if (!status) status = check(file, file->nc_get_var_text(file->id, id, chars), variable);
    if (!status) status = name_list_add_rows(texts, chars, shape.count, shape.columns);
    free(chars);
    return status;
}

hdf_path cdf_text_attribute(const cdf_file *file, const char *variable, const char *name)
{
    /* In netCDF-4 it may be a string in place of characters. */
    if (file->hdf) return hdf_text_attribute(file->hdf, variable, name);
    hdf_path value = {""};
    int id = 0;
    size_t length = 0;
    if (!file->nc_inq_varid(file->id, variable, &id) &&
        !file->nc_inq_att(file->id, id, name, NULL, &length) && length < sizeof value.text)
        file->nc_get_att_text(file->id, id, name, value.text);
    return value;
}

/* Virtual datasets, by which VTK joins the partitions that it wrote into files of their own. HDF5 would
 * search several folders for them and make up values where it finds none, so they are read one by one. */
#include <string.h>

#include "formats/hdf.h"

typedef struct {
    const hdf_file *file;
    hid_t creation;
    number_request request;
    number_array *array;
    int64_t capacity;
    name_list files; /* that have been read */
} joined_array;

static sumac_status refuse_mapping(void)
{
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "it does not join whole datasets of separate files (h5repack -l CONTI copies the data in)");
}

/* Only the folder of the file itself is searched, whatever folder the source was written in. */
static sumac_status locate_source(joined_array *whole, size_t i, hdf_path *path)
{
    hdf_path own = {""}, given = {""};
    H5Fget_name(whole->file->id, own.text, sizeof own.text - 1);
    H5Pget_virtual_filename(whole->creation, i, given.text, sizeof given.text - 1);
    *path = hdf_format_path("%.*s%s", (int)(name_of_file(own.text) - own.text), own.text,
                            name_of_file(given.text));
    for (int64_t k = 0; k < whole->files.count; k++)
        if (!strcmp(whole->files.names[k], path->text)) return refuse_mapping();
    return name_list_add(&whole->files, path->text);
}

static bool follows(const joined_array *whole, size_t i, const number_array *piece)
{
    hsize_t first[H5S_MAX_RANK] = {0}, last[H5S_MAX_RANK] = {0};
    const hid_t space = H5Pget_virtual_vspace(whole->creation, i);
    const bool fits = H5Sget_select_npoints(space) == piece->count &&
                      H5Sget_select_bounds(space, first, last) >= 0 &&
                      first[0] == (hsize_t)numbers_rows(whole->array) &&
                      last[0] - first[0] + 1 == (hsize_t)numbers_rows(piece);
    hdf_release(space);
    return fits && (!whole->array->count || whole->array->columns == piece->columns);
}

static sumac_status append(joined_array *whole, const number_array *piece)
{
    number_array *array = whole->array;
    const int64_t total = array->count + piece->count;
    sumac_status status = SUMAC_OK;
    if (piece->reals) status = RESERVE(array->reals, whole->capacity, total);
    if (piece->integers) status = RESERVE(array->integers, whole->capacity, total);
    if (status) return status;
    if (piece->reals) memcpy(array->reals + array->count, piece->reals, piece->count * sizeof(double));
    if (piece->integers)
        memcpy(array->integers + array->count, piece->integers, piece->count * sizeof(int64_t));
    array->count = total;
    array->columns = piece->columns;
    array->stored_as_integers = piece->stored_as_integers;
    return SUMAC_OK;
}

static sumac_status add_source(joined_array *whole, size_t i)
{
    hdf_path path, dataset = {""};
    hdf_file source = {0};
    number_array piece = {0};
    H5Pget_virtual_dsetname(whole->creation, i, dataset.text, sizeof dataset.text - 1);
    sumac_status status = locate_source(whole, i, &path);
    if (!status) status = hdf_open(path.text, &source);
    source.is_source = true;
    if (!status) status = hdf_read(&source, dataset.text, whole->request, &piece);
    if (!status && piece.count) status = follows(whole, i, &piece) ? append(whole, &piece) : refuse_mapping();
    numbers_free(&piece);
    hdf_close(&source);
    return status ? FAIL(status, "its piece in %s: %s", path.text, sumac_last_error()) : SUMAC_OK;
}

sumac_status hdf_read_virtual(const hdf_file *file, hid_t creation, number_request request,
                              number_array *array)
{
    joined_array whole = {.file = file, .creation = creation, .request = request, .array = array};
    size_t n_sources = 0;
    H5Pget_virtual_count(creation, &n_sources);
    *array = (number_array){.columns = 1};
    sumac_status status = numbers_allocate(array, request);
    for (size_t i = 0; !status && i < n_sources; i++) status = add_source(&whole, i);
    name_list_free(&whole.files);
    return status;
}

/* Virtual datasets, by which VTK joins the partitions that it wrote into files of their own. HDF5 would
 * search several folders for them and make up values where it finds none, so they are read one by one. */
#include "formats/hdf.h"

/* Only the folder of the file itself counts, whatever folder a source was written in. */
static sumac_status list_sources(hid_t file, hid_t creation, name_list *paths)
{
    file_path own = {""}, given = {""};
    size_t count = 0;
    sumac_status status = SUMAC_OK;
    H5Fget_name(file, own.chars, PATH_MAX);
    H5Pget_virtual_count(creation, &count);
    for (size_t i = 0; !status && i < count; i++) {
        H5Pget_virtual_filename(creation, i, given.chars, PATH_MAX);
        status = name_list_add(paths, path_beside(own.chars, "%s", name_of_file(given.chars)).chars);
    }
    return status;
}

static herr_t list_sources_of_link(hid_t root, const char *name, const H5L_info_t *link, void *paths)
{
    const hid_t set = link->type == H5L_TYPE_HARD ? H5Dopen2(root, name, H5P_DEFAULT) : -1;
    const hid_t creation = H5Dget_create_plist(set);
    const sumac_status status =
        H5Pget_layout(creation) == H5D_VIRTUAL ? list_sources(root, creation, paths) : SUMAC_OK;
    hdf_release(creation);
    hdf_release(set);
    return (herr_t)status;
}

sumac_status hdf_list_pieces(const char *path, name_list *pieces)
{
    hdf_file file;
    sumac_status status = hdf_open(path, &file);
    if (!status && H5Lvisit(file.id, H5_INDEX_NAME, H5_ITER_NATIVE, list_sources_of_link, pieces) > 0)
        status = SUMAC_ERROR_MEMORY;
    hdf_close(&file);
    return status;
}

static sumac_status refuse_mapping(void)
{
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "it does not join whole datasets of separate files (h5repack -l CONTI copies the data in)");
}

/* Whether source i is mapped to the rows that come next. */
static bool follows(hid_t creation, int64_t i, const number_array *whole, const number_array *piece)
{
    hsize_t first[H5S_MAX_RANK] = {0}, last[H5S_MAX_RANK] = {0};
    const hid_t space = H5Pget_virtual_vspace(creation, i);
    const bool fits =
        H5Sget_select_npoints(space) == piece->count && H5Sget_select_bounds(space, first, last) >= 0 &&
        first[0] == (hsize_t)numbers_rows(whole) && last[0] - first[0] + 1 == (hsize_t)numbers_rows(piece);
    hdf_release(space);
    return fits && (!whole->count || whole->columns == piece->columns);
}

sumac_status hdf_read_virtual(const hdf_file *file, hid_t creation, number_request request,
                              number_array *array)
{
    name_list paths = {0};
    *array = (number_array){.columns = 1};
    sumac_status status = list_sources(file->id, creation, &paths);
    if (!status && request != AS_SHAPE) status = ALLOCATE(array->reals, 0);
    for (int64_t i = 0; !status && i < paths.count; i++) {
        hdf_path dataset = {""};
        hdf_file source = {0};
        number_array piece = {0};
        H5Pget_virtual_dsetname(creation, i, dataset.text, sizeof dataset.text - 1);
        status =
            name_list_find(&paths, paths.names[i]) < i ? refuse_mapping() : hdf_open(paths.names[i], &source);
        source.is_source = true;
        if (!status) status = hdf_read(&source, dataset.text, request, &piece);
        if (!status && piece.count)
            status = follows(creation, i, array, &piece) ? numbers_append(array, &piece) : refuse_mapping();
        if (status) error_set("its piece in %s: %s", paths.names[i], sumac_last_error());
        numbers_free(&piece);
        hdf_close(&source);
    }
    name_list_free(&paths);
    return status;
}

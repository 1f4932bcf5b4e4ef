#include "formats/data_files.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "formats/hdf.h"
#include "formats/output.h"
#include "formats/xdmf.h"

sumac_status data_files_list(const char *path, name_list *files)
{
    const sumac_status status = name_list_add(files, path);
    return status ? status : xdmf_list_data_files(path, files);
}

bool data_files_contain(const name_list *files, const char *path)
{
    for (int64_t i = 0; i < files->count; i++)
        if (output_is_same_file(path, files->names[i])) return true;
    return false;
}

sumac_status data_file_blame(sumac_status status, const char *data)
{
    return status ? FAIL(status, "its data file %s: %s", data, sumac_last_error()) : SUMAC_OK;
}

/* `name` in the folder of `path`. */
static hdf_path beside(const char *path, const char *name)
{
    return hdf_format_path("%.*s%s", (int)(name_of_file(path) - path), path, name);
}

typedef struct {
    const char *path;
    hdf_file file;
    name_list *pieces;
} piece_search;

static herr_t add_pieces_of_link(hid_t root, const char *name, const H5L_info_t *link, void *context)
{
    piece_search *search = context;
    const hid_t set = link->type == H5L_TYPE_HARD ? H5Dopen2(root, name, search->file.access) : -1;
    const hid_t creation = set < 0 ? -1 : H5Dget_create_plist(set);
    size_t count = 0;
    sumac_status status = SUMAC_OK;
    if (creation > 0 && H5Pget_layout(creation) == H5D_VIRTUAL) H5Pget_virtual_count(creation, &count);
    for (size_t i = 0; i < count && !status; i++) {
        hdf_path source = {""};
        H5Pget_virtual_filename(creation, i, source.text, sizeof source.text - 1);
        status = name_list_add(search->pieces, beside(search->path, name_of_file(source.text)).text);
    }
    hdf_release(creation);
    hdf_release(set);
    return (herr_t)status;
}

static sumac_status add_pieces(const char *path, name_list *pieces)
{
    const hdf_lock lock = hdf_enter();
    piece_search search = {.path = path, .pieces = pieces};
    sumac_status status = hdf_open(path, &search.file);
    if (!status && H5Lvisit(search.file.id, H5_INDEX_NAME, H5_ITER_NATIVE, add_pieces_of_link, &search) > 0)
        status = SUMAC_ERROR_MEMORY;
    hdf_close(&search.file);
    hdf_leave(lock);
    return unless_unreadable(status);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* XDMF names a file once for each array, so the list is sorted to search each once. */
sumac_status data_files_add_pieces(name_list *files)
{
    const int64_t count = files->count;
    sumac_status status = SUMAC_OK;
    if (count) qsort((void *)files->names, (size_t)count, sizeof *files->names, compare_names);
    for (int64_t i = 0; i < count && !status; i++)
        if (!i || strcmp(files->names[i], files->names[i - 1]) != 0)
            status = add_pieces(files->names[i], files);
    return status;
}

static bool names_dataset(const xml_document *xml, const char *data, const char *dataset)
{
    const hdf_path item = hdf_format_path("%s:/%s", name_of_file(data), dataset);
    for (const xml_node *node = xml_root(xml); node; node = xml_following(node))
        if (xml_is(node, "DataItem") && !strcmp(xml_text(node), item.text)) return true;
    return false;
}

/* Our data files have "points" and the other arrays at the top, and what XDMF has no place for in "sumac". */
static sumac_status is_our_pair(const char *data, const char *xdmf, bool *is_ours)
{
    const hdf_lock lock = hdf_enter();
    hdf_file file = {0};
    name_list members = {0};
    input in = {0};
    xml_document xml = {0};
    sumac_status status = input_open(xdmf, &in);
    if (!status) status = xml_parse(&in, &xml);
    if (!status) status = hdf_open(data, &file);
    if (!status) status = hdf_list(&file, "", &members);
    *is_ours = !status && names_dataset(&xml, data, "points");
    for (int64_t i = 0; *is_ours && i < members.count; i++)
        *is_ours = !strcmp(members.names[i], "sumac") || names_dataset(&xml, data, members.names[i]);
    xml_free(&xml);
    input_close(&in);
    name_list_free(&members);
    hdf_close(&file);
    hdf_leave(lock);
    return unless_unreadable(status);
}

/* A symbolic link to `xdmf` will show the new content, but a hard link keeps the old. */
static bool is_other_xdmf(const char *path, const char *xdmf)
{
    struct stat facts;
    const char *suffix = name_suffix(path);
    if (!(name_starts_with(suffix, ".xdmf") || name_starts_with(suffix, ".xmf"))) return false;
    if (!strcmp(path, xdmf)) return false;
    return lstat(path, &facts) || !S_ISLNK(facts.st_mode) || !output_is_same_file(path, xdmf);
}

static sumac_status is_named_by_another(const char *data, const char *xdmf, bool *is_named)
{
    DIR *folder = opendir(beside(xdmf, ".").text);
    sumac_status status = SUMAC_OK;
    *is_named = !folder; /* nothing is known then */
    for (const struct dirent *entry = NULL; !status && !*is_named && (entry = readdir(folder));) {
        const hdf_path other = beside(xdmf, entry->d_name);
        name_list files = {0};
        if (is_other_xdmf(other.text, xdmf))
            status = unless_unreadable(xdmf_list_data_files(other.text, &files));
        *is_named = data_files_contain(&files, data);
        name_list_free(&files);
    }
    if (folder) closedir(folder);
    return status;
}

/* If `xdmf` is a link, the file that it leads to stays, and needs its data. */
sumac_status data_file_serves_only(const char *data, const char *xdmf, bool *only)
{
    struct stat facts;
    bool is_ours = false, is_shared = false;
    const bool is_file = !lstat(xdmf, &facts) && S_ISREG(facts.st_mode);
    sumac_status status = is_file ? is_our_pair(data, xdmf, &is_ours) : SUMAC_OK;
    if (!status && is_ours) status = is_named_by_another(data, xdmf, &is_shared);
    *only = is_ours && !is_shared;
    return status;
}

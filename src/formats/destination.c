/* Choosing the files to write, so that no file is lost that the caller did not name. */
#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/options.h"
#include "formats/writers.h"
#include "formats/xdmf.h"

/* For a search in which a file that cannot be read counts as naming no others. */
static sumac_status unless_unreadable(sumac_status status)
{
    return status == SUMAC_ERROR_MEMORY ? status : SUMAC_OK;
}

/* Whether one in the list is the file at `path`, by whatever link. */
static bool data_files_contain(const name_list *files, const char *path)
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

/* Adds the files from which those in the list join their virtual datasets. XDMF names a file once for each
 * array, so the list is sorted to search each once. */
static sumac_status data_files_add_pieces(name_list *files)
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

/* Whether nothing is lost if `data` is replaced along with `xdmf`: we wrote them as a pair, nothing has been
 * added to the data since, and no other XDMF file in the folder names it. If `xdmf` is a link, the file that
 * it leads to stays, and needs its data. */
static sumac_status data_file_serves_only(const char *data, const char *xdmf, bool *only)
{
    struct stat facts;
    bool is_ours = false, is_shared = false;
    const bool is_file = !lstat(xdmf, &facts) && S_ISREG(facts.st_mode);
    sumac_status status = is_file ? is_our_pair(data, xdmf, &is_ours) : SUMAC_OK;
    if (!status && is_ours) status = is_named_by_another(data, xdmf, &is_shared);
    *only = is_ours && !is_shared;
    return status;
}

/* The XML must be able to name it: its readers end the name at a colon, and strip blanks from its start. */
static sumac_status name_data_file(const char *path, int number, text_buffer *data)
{
    text_free(data);
    text_append(data, "%.*s", (int)(name_suffix(path) - path), path);
    if (number > 1) text_append(data, "_%d", number);
    text_append(data, ".h5");
    if (data->status) return data->status;
    char *name = data->chars + (name_of_file(path) - path);
    name_make_printable(name);
    if (*name == ' ') *name = '_';
    for (char *colon = name; (colon = strchr(colon, ':'));) *colon = '_';
    return SUMAC_OK;
}

/* What is neither a file nor a link is left for the writer to refuse. */
static sumac_status may_take(const char *path, const char *data, const name_list *kept, bool *may)
{
    struct stat facts;
    *may = false;
    if (!strcmp(data, path) || data_files_contain(kept, data)) return SUMAC_OK;
    *may = lstat(data, &facts) || !(S_ISREG(facts.st_mode) || S_ISLNK(facts.st_mode));
    return *may || S_ISLNK(facts.st_mode) ? SUMAC_OK : data_file_serves_only(data, path, may);
}

/* a.xdmf has a.h5 or, where that is taken, a_2.h5. */
static sumac_status choose_data_path(const char *path, const name_list *kept, text_buffer *data)
{
    sumac_status status = SUMAC_OK;
    bool found = false;
    for (int number = 1; !status && !found; number++) {
        status = name_data_file(path, number, data);
        if (!status) status = may_take(path, data->chars, kept, &found);
    }
    return status;
}

/* Searching HDF5 files for their pieces takes time, and only a `path` that exists can replace one. */
static sumac_status list_kept_files(const char *keep, const char *path, name_list *kept)
{
    sumac_status status = name_list_add(kept, keep);
    if (!status) status = xdmf_list_data_files(keep, kept);
    if (!status && !access(path, F_OK)) status = data_files_add_pieces(kept);
    return status ? FAIL(status, "the file to keep, %s: %s", keep, sumac_last_error()) : SUMAC_OK;
}

/* Chooses the format, and refuses a `path` that the options keep. If the format has a data file, its path
 * goes into `data`. Without `must_read_kept`, the file to keep may be unreadable. */
static sumac_status destination_choose(const char *path, const sumac_write_options *options,
                                       bool must_read_kept, const mesh_format **format, text_buffer *data)
{
    sumac_write_options chosen;
    name_list kept = {0};
    sumac_status status = OPTIONS_READ(chosen, options);
    if (status) return status;
    if (chosen.keep) status = list_kept_files(chosen.keep, path, &kept);
    if (!must_read_kept) status = unless_unreadable(status);
    if (!status && data_files_contain(&kept, path))
        status =
            FAIL(SUMAC_ERROR_ARGUMENT,
                 "it is the input or holds the input's data, and is not overwritten: choose another name");
    if (!status) status = format_for_writing(chosen.format, path, format);
    if (!status && (*format)->abilities & WRITES_DATA_FILE) status = choose_data_path(path, &kept, data);
    name_list_free(&kept);
    return status;
}

sumac_status grid_write(const output_grid *grid, const char *path, const sumac_write_options *options)
{
    text_buffer data = {0};
    const mesh_format *format = NULL;
    sumac_status status = destination_choose(path, options, true, &format, &data);
    const hdf_lock lock = hdf_enter();
    if (!status) status = format->write(grid, path, data.chars);
    hdf_leave(lock);
    text_free(&data);
    return status;
}

sumac_status sumac_mesh_check_path(const char *path, const sumac_write_options *options)
{
    if (REQUIRE(path)) return SUMAC_ERROR_ARGUMENT;
    const mesh_format *format = NULL;
    text_buffer data = {0};
    sumac_status status = destination_choose(path, options, false, &format, &data);
    if (!status) status = output_check(path);
    if (!status && data.length) status = data_file_blame(output_check(data.chars), data.chars);
    text_free(&data);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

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

static bool is_same_file(const char *path, const char *other)
{
    struct stat one, two;
    return !stat(path, &one) && !stat(other, &two) && one.st_dev == two.st_dev && one.st_ino == two.st_ino;
}

/* Whether one in the list is the file at `path`, by whatever link. */
static bool data_files_contain(const name_list *files, const char *path)
{
    for (int64_t i = 0; i < files->count; i++)
        if (is_same_file(path, files->names[i])) return true;
    return false;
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
            status = unless_unreadable(hdf_list_pieces(files->names[i], files));
    return status;
}

/* Our data files have "points" and the other arrays at the top, and what XDMF has no place for in "sumac". */
static sumac_status is_our_pair(const char *data, const char *xdmf, bool *is_ours)
{
    hdf_file file = {0};
    name_list items = {0}, members = {0};
    sumac_status status = xdmf_list_data(xdmf, true, &items);
    if (!status) status = hdf_open(data, &file);
    if (!status) status = hdf_list(&file, "", &members);
    *is_ours = !status && name_list_find(&items, HDF_PATH("%s:/points", name_of_file(data))) >= 0;
    for (int64_t i = 0; *is_ours && i < members.count; i++)
        *is_ours = !strcmp(members.names[i], "sumac") ||
                   name_list_find(&items, HDF_PATH("%s:/%s", name_of_file(data), members.names[i])) >= 0;
    name_list_free(&items);
    name_list_free(&members);
    hdf_close(&file);
    return unless_unreadable(status);
}

/* A symbolic link to `xdmf` will show the new content, but a hard link keeps the old. */
static bool is_other_xdmf(const char *path, const char *xdmf)
{
    struct stat facts;
    const char *suffix = name_suffix(path);
    if (!(name_starts_with(suffix, ".xdmf") || name_starts_with(suffix, ".xmf"))) return false;
    if (!strcmp(path, xdmf)) return false;
    return lstat(path, &facts) || !S_ISLNK(facts.st_mode) || !is_same_file(path, xdmf);
}

static sumac_status is_named_by_another(const char *data, const char *xdmf, bool *is_named)
{
    DIR *folder = opendir(path_beside(xdmf, ".").chars);
    sumac_status status = SUMAC_OK;
    *is_named = !folder; /* nothing is known then */
    for (const struct dirent *entry = NULL; !status && !*is_named && (entry = readdir(folder));) {
        const file_path other = path_beside(xdmf, "%s", entry->d_name);
        name_list files = {0};
        if (is_other_xdmf(other.chars, xdmf))
            status = unless_unreadable(xdmf_list_data(other.chars, false, &files));
        *is_named = data_files_contain(&files, data);
        name_list_free(&files);
    }
    if (folder) closedir(folder);
    return status;
}

/* Whether nothing is lost if `data` is written along with `xdmf`. A file that is there may be replaced if we
 * wrote the two as a pair, nothing has been added to the data since, and no other XDMF file in the folder
 * names it. If `xdmf` is a link, the file that it leads to stays, and needs its data. What is neither a file
 * nor a link is left for the writer to refuse. */
static sumac_status may_take(const char *data, const char *xdmf, bool *may)
{
    struct stat facts;
    *may = lstat(data, &facts) || !(S_ISREG(facts.st_mode) || S_ISLNK(facts.st_mode));
    if (*may || S_ISLNK(facts.st_mode) || lstat(xdmf, &facts) || !S_ISREG(facts.st_mode)) return SUMAC_OK;
    bool is_ours = false, is_shared = false;
    sumac_status status = is_our_pair(data, xdmf, &is_ours);
    if (!status && is_ours) status = is_named_by_another(data, xdmf, &is_shared);
    *may = is_ours && !is_shared;
    return status;
}

/* a.xdmf has a.h5 or, where that is taken, a_2.h5. The XML must be able to name it: its readers end the name
 * at a colon, and strip blanks from its start. */
static sumac_status choose_data_path(const char *path, const name_list *kept, file_path *data)
{
    const char *name = name_of_file(path);
    hdf_path stem = hdf_format_path("%.*s", (int)(name_suffix(path) - name), name);
    name_make_printable(stem.text);
    if (*stem.text == ' ') *stem.text = '_';
    for (char *colon = stem.text; (colon = strchr(colon, ':'));) *colon = '_';
    sumac_status status = SUMAC_OK;
    bool found = false;
    for (int number = 1; !status && !found; number++) {
        *data = path_beside(path, number > 1 ? "%s_%d.h5" : "%s.h5", stem.text, number);
        const bool is_xdmf = number == 1 && !strcmp(data->chars, path);
        if (!is_xdmf && !data_files_contain(kept, data->chars)) status = may_take(data->chars, path, &found);
    }
    return status;
}

/* Searching HDF5 files for their pieces takes time, and only a `path` that exists can replace one. */
static sumac_status list_kept_files(const char *keep, const char *path, name_list *kept)
{
    sumac_status status = name_list_add(kept, keep);
    if (!status) status = xdmf_list_data(keep, false, kept);
    if (!status && !access(path, F_OK)) status = data_files_add_pieces(kept);
    return status ? FAIL(status, "the file to keep, %s: %s", keep, sumac_last_error()) : SUMAC_OK;
}

/* Chooses the format, and refuses a `path` that the options keep. If the format has a data file, its path
 * goes into `data`. It needs the HDF5 lock. Without `must_read_kept`, the file to keep may be unreadable. */
static sumac_status destination_choose(const char *path, const sumac_write_options *options,
                                       bool must_read_kept, const mesh_format **format, file_path *data)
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

sumac_status grid_write(output_grid *grid, const char *path, const sumac_write_options *options)
{
    file_path data = {""};
    const mesh_format *format = NULL;
    const hdf_lock lock = hdf_enter();
    sumac_status status = destination_choose(path, options, true, &format, &data);
    if (!status) status = format->write(grid, path, data.chars);
    hdf_leave(lock);
    return status;
}

sumac_status sumac_mesh_check_path(const char *path, const sumac_write_options *options)
{
    if (REQUIRE(path)) return SUMAC_ERROR_ARGUMENT;
    const mesh_format *format = NULL;
    file_path data = {""};
    const hdf_lock lock = hdf_enter();
    sumac_status status = destination_choose(path, options, false, &format, &data);
    hdf_leave(lock);
    if (!status) status = output_check(path);
    if (!status && *data.chars) status = data_file_blame(output_check(data.chars), data.chars);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

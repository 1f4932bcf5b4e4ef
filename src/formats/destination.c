/* Choosing the files to write, so that no file is lost that the caller did not name. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/options.h"
#include "formats/data_files.h"
#include "formats/writers.h"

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
    sumac_status status = data_files_list(keep, kept);
    if (!status && !access(path, F_OK)) status = data_files_add_pieces(kept);
    return status ? FAIL(status, "the file to keep, %s: %s", keep, sumac_last_error()) : SUMAC_OK;
}

sumac_status destination_choose(const char *path, const sumac_write_options *options, bool must_read_kept,
                                const mesh_format **format, text_buffer *data)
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

#include "formats/destination.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/options.h"
#include "formats/data_files.h"
#include "formats/output.h"

static const char *suffix_of(const char *path)
{
    const char *dot = strrchr(name_of_file(path), '.');
    return dot ? dot : path + strlen(path);
}

static sumac_status choose_format(const char *path, sumac_file_format *format)
{
    const sumac_status status = options_check_enum(*format, SUMAC_FORMAT_VTKHDF, "format");
    if (status || *format) return status;
    const char *suffix = suffix_of(path);
    if (name_equals(suffix, ".xdmf") || name_equals(suffix, ".xmf")) *format = SUMAC_FORMAT_XDMF;
    if (name_equals(suffix, ".vtkhdf") || name_equals(suffix, ".hdf")) *format = SUMAC_FORMAT_VTKHDF;
    return *format ? SUMAC_OK
                   : FAIL(SUMAC_ERROR_ARGUMENT,
                          "the suffix names no format that can be written: use .xdmf or .vtkhdf");
}

/* The XML must be able to name it: its readers end the name at a colon, and strip blanks from its start. */
static sumac_status name_data_file(const char *path, int number, text_buffer *data)
{
    text_free(data);
    text_append(data, "%.*s", (int)(suffix_of(path) - path), path);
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

/* Searching HDF5 files for their parts takes time, and only a `path` that exists can replace one. */
static sumac_status list_kept_files(const char *keep, const char *path, name_list *kept)
{
    sumac_status status = data_files_list(keep, kept);
    if (!status && !access(path, F_OK)) status = data_files_add_parts(kept);
    return status ? FAIL(status, "the file to keep, %s: %s", keep, sumac_last_error()) : SUMAC_OK;
}

static sumac_status choose(const char *path, sumac_file_format format, const name_list *kept,
                           text_buffer *data)
{
    if (data_files_contain(kept, path))
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "it is the input or holds the input's data, and is not overwritten: choose another name");
    const sumac_status status = choose_format(path, &format);
    return status || format != SUMAC_FORMAT_XDMF ? status : choose_data_path(path, kept, data);
}

sumac_status destination_choose(const char *path, const sumac_write_options *options, text_buffer *data)
{
    sumac_write_options chosen;
    name_list kept = {0};
    sumac_status status = OPTIONS_READ(chosen, options);
    if (!status && chosen.keep) status = list_kept_files(chosen.keep, path, &kept);
    if (!status) status = choose(path, chosen.format, &kept, data);
    name_list_free(&kept);
    return status;
}

sumac_status sumac_mesh_check_path(const char *path, const sumac_write_options *options)
{
    if (REQUIRE(path)) return SUMAC_ERROR_ARGUMENT;
    sumac_write_options chosen;
    name_list kept = {0};
    text_buffer data = {0};
    sumac_status status = OPTIONS_READ(chosen, options);
    if (!status && chosen.keep) status = unless_unreadable(list_kept_files(chosen.keep, path, &kept));
    if (!status) status = choose(path, chosen.format, &kept, &data);
    if (!status) status = output_check(path);
    if (!status && data.length) status = data_file_blame(output_check(data.chars), data.chars);
    text_free(&data);
    name_list_free(&kept);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

/* Which files hold the data of which others. */
#pragma once

#include "formats/names.h"

/** Adds `path` and, if it is XDMF, the files that it names. */
sumac_status data_files_list(const char *path, name_list *files);

/** Adds the files from which those in the list join their virtual datasets. */
sumac_status data_files_add_pieces(name_list *files);

/** Whether one in the list is the file at `path`, by whatever link. */
bool data_files_contain(const name_list *files, const char *path);

/** Whether nothing is lost if `data` is replaced along with `xdmf`: sumac wrote them as a pair, nothing has
 * been added to the data since, and no other XDMF file in the folder names it. */
sumac_status data_file_serves_only(const char *data, const char *xdmf, bool *only);

/** Puts the data file's path before the message of a failure. */
sumac_status data_file_blame(sumac_status status, const char *data);

/** For a search in which a file that cannot be read counts as naming no others. */
static inline sumac_status unless_unreadable(sumac_status status)
{
    return status == SUMAC_ERROR_MEMORY ? status : SUMAC_OK;
}

/* Choosing the format and the files to write, so that no file is lost that the caller did not name. */
#pragma once

#include <sumac/mesh_file.h>

#include "core/text.h"

/** Refuses a `path` that the options keep. For XDMF it puts the path of the data file into `data`, which
 * starts zeroed; for VTKHDF that stays empty. The message does not name `path`. */
sumac_status destination_choose(const char *path, const sumac_write_options *options, text_buffer *data);

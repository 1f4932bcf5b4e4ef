/* Tags and their names in HDF5 files whose format has no place for them. */
#pragma once

#include "formats/hdf.h"
#include "formats/tag_arrays.h"

/** Our own group, with one entry for each name in each of its datasets: names, numbers and dimensions. */
#define TAG_NAMES_GROUP "/sumac/tag_names"

/** tag_arrays_read on the datasets of `group`. See array_source for `guess`. */
sumac_status hdf_read_tags(const hdf_file *file, const char *group, const char *wanted, bool guess,
                           tag_arrays *tags);

/** Adds the number of a group's members to `count`, if there is such a group. */
sumac_status hdf_count_members(const hdf_file *file, const char *group, int64_t *count);

/** Does nothing in a file without TAG_NAMES_GROUP. */
sumac_status hdf_read_tag_names(const hdf_file *file, entity_list *list);

/* Tags and their names in HDF5 files whose format has no place for them. */
#include "formats/tag_arrays.h"

typedef struct {
    const hdf_file *file;
    const char *group;
    name_list members;
} tag_group;

static sumac_status read_member(void *context, int64_t i, number_request request, number_array *array)
{
    const tag_group *from = context;
    return hdf_read(from->file, HDF_PATH("%s/%s", from->group, from->members.names[i]), request, array);
}

sumac_status hdf_read_tags(const hdf_file *file, const char *group, const char *wanted, bool guess,
                           tag_arrays *tags)
{
    tag_group from = {.file = file, .group = group};
    sumac_status status = hdf_list(file, group, &from.members);
    const array_source source = {from.members.count, from.members.names, read_member, &from, guess};
    if (!status) status = tag_arrays_read(&source, wanted, tags);
    name_list_free(&from.members);
    return status;
}

sumac_status hdf_read_tag_names(const hdf_file *file, entity_list *list)
{
    if (!hdf_exists(file, TAG_NAMES_GROUP)) return SUMAC_OK;
    name_list names = {0};
    number_array numbers = {0}, dims = {0};
    sumac_status status = hdf_read_texts(file, TAG_NAMES_GROUP "/names", 1, &names);
    if (!status) status = hdf_read(file, TAG_NAMES_GROUP "/numbers", AS_INTEGERS, &numbers);
    if (!status) status = hdf_read(file, TAG_NAMES_GROUP "/dimensions", AS_INTEGERS, &dims);
    if (!status && (numbers.count != names.count || dims.count != names.count))
        status = FAIL(SUMAC_ERROR_FILE, "the datasets in " TAG_NAMES_GROUP " differ in size");
    for (int64_t i = 0; !status && i < names.count; i++)
        status = entities_name(list, (int)dims.integers[i], numbers.integers[i], names.names[i], SIZE_MAX);
    name_list_free(&names);
    numbers_free(&numbers);
    numbers_free(&dims);
    return status;
}

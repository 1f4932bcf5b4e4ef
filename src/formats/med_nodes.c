/* A node is in one family, so groups that overlap are cut into several. The edges and faces of a group run
 * across those cuts, so each such group becomes a node set of its own. */
#include "formats/med_nodes.h"

#include <inttypes.h>
#include <string.h>

#include "core/key_table.h"

enum {
    MED_NAME_LENGTH = 80
};

sumac_status med_read_family(const hdf_file *file, const char *family, int64_t *number, name_list *groups)
{
    const hdf_path path = hdf_format_path("%s/GRO/NOM", family);
    *number = hdf_integer_attribute(file, family, "NUM", 0);
    return hdf_exists(file, path.text) ? hdf_read_texts(file, path.text, MED_NAME_LENGTH, groups) : SUMAC_OK;
}

typedef struct {
    const char *group;
    int64_t family; /* its place in node_families.numbers */
} membership;

/** The points of family f are the entities start[f] .. start[f + 1] of the run. */
typedef struct {
    key_table numbers;
    int64_t *start;
    entity_run run;
    name_list groups;
    int64_t n_memberships, capacity;
    membership *memberships;
} node_families;

static sumac_status add_nodes(node_families *families, number_array *of_point, entity_list *list)
{
    int64_t *points = NULL;
    sumac_status status = ALLOCATE(families->start, of_point->count + 2);
    for (int64_t i = 0; !status && i < of_point->count; i++) {
        int64_t family = -1;
        if (of_point->integers[i])
            status = key_table_insert(&families->numbers, &of_point->integers[i], &family);
        of_point->integers[i] = family;
        if (!status && family >= 0) families->start[family + 2]++;
    }
    if (!status) status = ALLOCATE(points, of_point->count);
    if (status) return status;
    for (int64_t f = 0; f < families->numbers.count; f++) families->start[f + 2] += families->start[f + 1];
    for (int64_t i = 0; i < of_point->count; i++)
        if (of_point->integers[i] >= 0)
            points[families->start[of_point->integers[i] + 1]++] = i + list->first_index;
    status = entities_add_set_nodes(list, families->start[families->numbers.count], points, &families->run);
    free(points);
    return status;
}

static sumac_status tag_family(const node_families *families, int64_t family, int64_t tag)
{
    sumac_status status = SUMAC_OK;
    for (int64_t i = families->start[family]; !status && i < families->start[family + 1]; i++)
        status = entities_tag(families->run, i, SET_NODE, tag);
    return status;
}

static sumac_status read_groups(const hdf_file *file, const char *path, node_families *families)
{
    int64_t number = 0;
    const int64_t first = families->groups.count;
    sumac_status status = med_read_family(file, path, &number, &families->groups);
    const int64_t family = key_table_find(&families->numbers, &number);
    if (!status) status = RESERVE(families->memberships, families->capacity, families->groups.count);
    for (int64_t i = first; !status && family >= 0 && i < families->groups.count; i++) {
        char *name = families->groups.names[i];
        for (size_t length = strlen(name); length && name[length - 1] == ' ';) name[--length] = 0;
        families->memberships[families->n_memberships++] = (membership){name, family};
    }
    return status;
}

static int compare_groups(const void *a, const void *b)
{
    return strcmp(((const membership *)a)->group, ((const membership *)b)->group);
}

static sumac_status add_groups(node_families *families, entity_list *list)
{
    const membership *all = families->memberships;
    const int64_t count = families->n_memberships;
    if (count) qsort(families->memberships, (size_t)count, sizeof *all, compare_groups);
    sumac_status status = SUMAC_OK;
    for (int64_t first = 0, end = 0; !status && first < count; first = end) {
        while (end < count && !compare_groups(&all[first], &all[end])) end++;
        const bool is_cut = end - first > 1;
        const int64_t tag = is_cut ? list->greatest_tag + 1 : families->numbers.keys[all[first].family];
        for (int64_t i = first; !status && is_cut && i < end; i++)
            status = tag_family(families, all[i].family, tag);
        if (!status) status = entities_name(list, OF_NODE_SET, tag, all[first].group, SIZE_MAX);
    }
    return status;
}

sumac_status med_add_node_sets(const hdf_file *file, const char *numbers, const char *families,
                               entity_list *list)
{
    if (!hdf_exists(file, numbers)) return SUMAC_OK;
    node_families found = {.numbers.width = 1};
    number_array of_point = {0};
    name_list members = {0};
    sumac_status status = hdf_read(file, numbers, AS_INTEGERS, &of_point);
    if (!status && of_point.count != list->n_points)
        status =
            FAIL(SUMAC_ERROR_FILE, "sizes mismatch: there are %" PRId64 " families for %" PRId64 " nodes",
                 of_point.count, list->n_points);
    if (!status) status = add_nodes(&found, &of_point, list);
    for (int64_t f = 0; !status && f < found.numbers.count; f++)
        status = tag_family(&found, f, found.numbers.keys[f]);
    if (!status) status = hdf_list(file, families, &members);
    for (int64_t i = 0; !status && i < members.count; i++)
        status = read_groups(file, HDF_PATH("%s/%s", families, members.names[i]), &found);
    if (!status) status = add_groups(&found, list);
    numbers_free(&of_point);
    name_list_free(&members);
    key_table_free(&found.numbers);
    name_list_free(&found.groups);
    free(found.start);
    free(found.memberships);
    return status;
}

/* XDMF's sets of nodes and cells. */
#include <inttypes.h>
#include <string.h>

#include "core/integers.h"
#include "formats/xdmf.h"

static bool is_set_of(const xml_node *node, const char *type)
{
    return xml_is(node, "Set") &&
           name_equals(xml_attribute(node, "SetType", xml_attribute(node, "Type", "Node")), type);
}

/* Its members belong to another piece. */
static bool is_ghost_set(const xml_node *node)
{
    return strcmp(xml_attribute(node, "Ghost", "0"), "0") != 0;
}

sumac_status xdmf_prepare_sets(xdmf_file *file, const xdmf_grid *grid, tag_arrays *tags)
{
    number_array *ghosts = &tags->ghost_rows, rows = {0};
    sumac_status status = SUMAC_OK;
    for (const xml_node *node = grid->node->children; !status && node; node = node->next) {
        if (!is_set_of(node, "Cell")) continue;
        tags->keeps_rows |= !is_ghost_set(node);
        if (is_ghost_set(node)) status = xdmf_read_item(file, node, 0, AS_INTEGERS, &rows);
        if (!status) status = numbers_append(ghosts, &rows);
        numbers_free(&rows);
    }
    if (ghosts->count) ghosts->count = rising_make(ghosts->integers, ghosts->count);
    return status;
}

static sumac_status add_member(xdmf_file *file, entity_run run, bool of_nodes)
{
    if (!run.block) return SUMAC_OK;
    const sumac_status status = RESERVE(file->members, file->member_capacity, file->n_members + 1);
    if (!status) file->members[file->n_members++] = (set_member){run, file->set_names.count - 1, of_nodes};
    return status;
}

/* A set counts from 0, whatever the topology's BaseOffset. Each topology sets that again. */
static sumac_status add_nodes(xdmf_file *file, const number_array *points)
{
    entity_run run;
    file->list->first_index = 0;
    const sumac_status status = entities_add_set_nodes(file->list, points->count, points->integers, &run);
    return status ? status : add_member(file, run, true);
}

sumac_status xdmf_collect_set(xdmf_file *file, const xml_node *set, const tag_arrays *tags)
{
    if (is_ghost_set(set)) return SUMAC_OK;
    const bool of_nodes = is_set_of(set, "Node");
    const char *name = xml_attribute(set, "Name", "");
    number_array members = {0};
    /* XDMF does not say how the faces and edges of a cell are numbered. */
    sumac_status status = of_nodes || is_set_of(set, "Cell")
                              ? xdmf_read_item(file, set, 0, AS_INTEGERS, &members)
                              : SUMAC_ERROR_UNSUPPORTED;
    if (status == SUMAC_ERROR_UNSUPPORTED) {
        file->list->report.skipped_sets++;
        return SUMAC_OK;
    }
    if (!status) status = name_list_add(&file->set_names, name);
    if (!status && of_nodes) status = add_nodes(file, &members);
    for (int64_t i = 0; !status && !of_nodes && i < members.count; i++) {
        const int64_t row = members.integers[i];
        if (row < 0 || row >= tags->n_rows)
            status = FAIL(SUMAC_ERROR_MESH, "the set \"%s\" names cell %" PRId64 ", an index out of range",
                          name, row);
        if (!status) status = add_member(file, tags->rows[row], false);
    }
    numbers_free(&members);
    return status;
}

sumac_status xdmf_number_sets(const xdmf_file *file)
{
    const int64_t first = file->list->greatest_tag + 1;
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < file->n_members; i++) {
        const set_member *member = &file->members[i];
        const int64_t tag = first + member->set;
        status = entities_tag_all(member->run, member->of_nodes ? SET_NODE : WHOLE_ENTITY, tag);
        if (!status && (i == 0 || member[-1].set != member->set))
            status = entities_name(file->list, member->of_nodes ? OF_NODE_SET : ANY_DIMENSION, tag,
                                   file->set_names.names[member->set], SIZE_MAX);
    }
    return status;
}

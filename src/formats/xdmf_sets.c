/* XDMF's sets of nodes and cells. */
#include <inttypes.h>
#include <string.h>

#include "core/integers.h"
#include "formats/xdmf_grid.h"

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

static sumac_status add_ghost_rows(xdmf_file *file, const xml_node *set, tag_arrays *tags, int64_t *capacity)
{
    number_array rows = {0};
    sumac_status status = xdmf_read_item(file, set, 0, AS_INTEGERS, &rows);
    if (!status) status = RESERVE(tags->ghost_rows, *capacity, tags->n_ghost_rows + rows.count);
    for (int64_t i = 0; !status && i < rows.count; i++)
        tags->ghost_rows[tags->n_ghost_rows++] = rows.integers[i];
    numbers_free(&rows);
    return status;
}

sumac_status xdmf_prepare_sets(xdmf_file *file, const xdmf_grid *grid, tag_arrays *tags)
{
    int64_t capacity = 0;
    sumac_status status = SUMAC_OK;
    for (const xml_node *node = grid->node->children; !status && node; node = node->next) {
        if (!is_set_of(node, "Cell")) continue;
        if (is_ghost_set(node))
            status = add_ghost_rows(file, node, tags, &capacity);
        else if (!tags->rows)
            status = ALLOCATE(tags->rows, 1);
    }
    if (tags->n_ghost_rows) tags->n_ghost_rows = rising_make(tags->ghost_rows, tags->n_ghost_rows);
    return status;
}

static sumac_status add_member(xdmf_sets *sets, entity_run run, bool of_nodes)
{
    if (!run.block) return SUMAC_OK;
    const sumac_status status = RESERVE(sets->members, sets->capacity, sets->count + 1);
    if (!status) sets->members[sets->count++] = (set_member){run, sets->names.count - 1, of_nodes};
    return status;
}

static sumac_status add_nodes(number_array *points, xdmf_sets *sets, entity_list *list)
{
    /* A set counts from 0, whatever the topology's BaseOffset. */
    const int first_index = list->first_index;
    entity_run run;
    list->first_index = 0;
    const sumac_status status = entities_add_set_nodes(list, points->count, points->integers, &run);
    list->first_index = first_index;
    return status ? status : add_member(sets, run, true);
}

static sumac_status add_cells(const number_array *cells, const row_runs *rows, xdmf_sets *sets)
{
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < cells->count; i++) {
        const int64_t row = cells->integers[i];
        if (row < 0 || row >= rows->count)
            return FAIL(SUMAC_ERROR_MESH, "the set \"%s\" names cell %" PRId64 ", an index out of range",
                        sets->names.names[sets->names.count - 1], row);
        status = add_member(sets, rows->runs[row], false);
    }
    return status;
}

static sumac_status collect_set(xdmf_file *file, const xml_node *set, const tag_arrays *tags, xdmf_sets *sets,
                                entity_list *list)
{
    const bool of_nodes = is_set_of(set, "Node");
    number_array members = {0};
    /* XDMF does not say how the faces and edges of a cell are numbered. */
    sumac_status status = of_nodes || is_set_of(set, "Cell")
                              ? xdmf_read_item(file, set, 0, AS_INTEGERS, &members)
                              : SUMAC_ERROR_UNSUPPORTED;
    if (status == SUMAC_ERROR_UNSUPPORTED) {
        list->report.skipped_sets++;
        return SUMAC_OK;
    }
    if (!status) status = name_list_add(&sets->names, xml_attribute(set, "Name", ""));
    if (!status) status = of_nodes ? add_nodes(&members, sets, list) : add_cells(&members, tags->rows, sets);
    numbers_free(&members);
    return status;
}

sumac_status xdmf_collect_sets(xdmf_file *file, const xdmf_grid *grid, const tag_arrays *tags,
                               xdmf_sets *sets, entity_list *list)
{
    sumac_status status = SUMAC_OK;
    for (const xml_node *node = grid->node->children; !status && node; node = node->next)
        if (xml_is(node, "Set") && !is_ghost_set(node)) status = collect_set(file, node, tags, sets, list);
    return status;
}

sumac_status xdmf_number_sets(const xdmf_sets *sets, entity_list *list)
{
    const int64_t first = list->greatest_tag + 1;
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < sets->count; i++) {
        const set_member *member = &sets->members[i];
        const int64_t tag = first + member->set;
        status = entities_tag_all(member->run, member->of_nodes ? SET_NODE : WHOLE_ENTITY, tag);
        if (!status && (i == 0 || member[-1].set != member->set))
            status = entities_name(list, member->of_nodes ? OF_NODE_SET : ANY_DIMENSION, tag,
                                   sets->names.names[member->set], SIZE_MAX);
    }
    return status;
}

void xdmf_sets_free(xdmf_sets *sets)
{
    name_list_free(&sets->names);
    free(sets->members);
}

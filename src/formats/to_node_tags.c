/* A file numbers its node sets, its groups of points and its groups of lines apart, but they all become node
 * tags. One whose number is taken gets a new one, and keeps the old one as a name. */
#include "core/key_table.h"
#include "formats/entities.h"
#include "formats/hdf.h"

/** The sources that have numbers of their own, in the order in which they keep them. */
enum {
    N_SOURCES = NODES_OF_EDGE + 1
};

typedef struct {
    const entity_list *list;
    raw_mesh *raw;
    int64_t tag_capacity, name_capacity;
    key_table groups; /* (source, number in the file) */
    key_table taken;  /* for each group, in the same order, its number in the mesh */
    int64_t greatest;
} collector;

/** -1 for a tag that is not on nodes. */
static int source_of(const entity_block *block, const entity_tag *tag, int dim)
{
    if (tag->side == SET_NODE) return NODES_OF_SET;
    if (tag->side >= NODE_PLACES) return block->dim == dim ? NODES_OF_POINT : -1;
    if (!tags_whole_entity(tag) || block->dim >= dim - 1) return -1;
    return block->dim == 0 ? NODES_OF_POINT : NODES_OF_EDGE;
}

static sumac_status find_number(collector *c, int source, int32_t given, int32_t *number)
{
    int64_t group = 0, fresh = given;
    sumac_status status = key_table_insert(&c->groups, (int64_t[]){source, given}, &group);
    if (!status && group == c->taken.count) {
        if (key_table_find(&c->taken, &fresh) >= 0) fresh = ++c->greatest;
        status = entities_check_tag(fresh);
        if (!status) status = key_table_insert(&c->taken, &fresh, &group);
    }
    if (!status) *number = (int32_t)c->taken.keys[group];
    return status;
}

static sumac_status add_tag(collector *c, const entity_block *block, const entity_tag *tag,
                            node_source source)
{
    raw_mesh *raw = c->raw;
    int32_t number = 0;
    sumac_status status = find_number(c, source, tag->tag, &number);
    if (!status) status = RESERVE(raw->node_tags, c->tag_capacity, raw->n_node_tags + 2);
    if (status) return status;
    if (tag->side >= NODE_PLACES) {
        raw->node_tags[raw->n_node_tags++] =
            (raw_node_tag){NODES_OF_PLACE, number, block->first_cell + tag->entity, tag->side - NODE_PLACES};
        return SUMAC_OK;
    }
    const int64_t *ends = block->nodes + tag->entity * block->width;
    for (int k = 0; k < block->width; k++)
        raw->node_tags[raw->n_node_tags++] =
            (raw_node_tag){source, number, ends[k], ends[block->width - 1 - k]};
    return SUMAC_OK;
}

static sumac_status add_name(collector *c, sumac_tag_kind kind, int64_t tag, const char *name)
{
    raw_mesh *raw = c->raw;
    const sumac_status status = RESERVE(raw->names, c->name_capacity, raw->n_names + 1);
    if (status) return status;
    raw_tag_name *copy = &raw->names[raw->n_names++];
    *copy = (raw_tag_name){kind, (int32_t)tag, NULL};
    return text_copy(name, &copy->name);
}

static bool is_name_for(int dim, node_source source)
{
    if (source == NODES_OF_SET) return dim == OF_NODE_SET;
    return dim == ANY_DIMENSION || dim == (source == NODES_OF_EDGE);
}

static sumac_status add_names(collector *c)
{
    const entity_tag_name *names = c->list->names;
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; i < c->list->n_names; i++)
        for (int dim = c->raw->dim - 1; !status && dim <= c->raw->dim; dim++)
            if (names[i].dim == dim || names[i].dim == ANY_DIMENSION)
                status = add_name(c, dim == c->raw->dim ? SUMAC_CELL_TAGS : SUMAC_FACE_TAGS, names[i].tag,
                                  names[i].name);
    for (int64_t i = 0; c->taken.count && i < c->list->n_names; i++)
        for (int source = 0; !status && source < N_SOURCES; source++) {
            const int64_t group = key_table_find(&c->groups, (int64_t[]){source, names[i].tag});
            if (group >= 0 && is_name_for(names[i].dim, (node_source)source))
                status = add_name(c, SUMAC_NODE_TAGS, c->taken.keys[group], names[i].name);
        }
    for (int64_t group = 0; !status && group < c->groups.count; group++) {
        const int64_t given = c->groups.keys[2 * group + 1], number = c->taken.keys[group];
        if (given != number) status = add_name(c, SUMAC_NODE_TAGS, number, HDF_PATH("%d", (int)given));
    }
    return status;
}

sumac_status entities_collect_nodes_and_names(const entity_list *list, raw_mesh *raw)
{
    collector c = {list, raw, .groups.width = 2, .taken.width = 1, .greatest = list->greatest_tag};
    sumac_status status = SUMAC_OK;
    for (int source = 0; source < N_SOURCES; source++)
        for (const entity_block *block = list->blocks; block < list->blocks + list->n_blocks; block++)
            for (int64_t i = 0; !status && i < block->n_tags; i++)
                if (source_of(block, &block->tags[i], raw->dim) == source)
                    status = add_tag(&c, block, &block->tags[i], (node_source)source);
    if (!status) status = add_names(&c);
    key_table_free(&c.groups);
    key_table_free(&c.taken);
    return status;
}

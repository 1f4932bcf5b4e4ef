/* Gmsh's $Periodic. The link of a structured surface lists no nodes, so those are taken from its entity. */
#include "formats/gmsh.h"

#include <string.h>

#include "mesh/periodic/fit.h"

/* In version 2 a line that starts with a word holds the matrix, if there is one. */
static void read_matrix(gmsh_file *file, node_link *link)
{
    input *in = file->in;
    int64_t count = 0;
    if (file->version == 4) {
        count = gmsh_check_count(file, gmsh_size(file), 1, "entries of a matrix");
    } else if (!input_at_end(in) && input_has_bytes(in, in->position, "Affine", strlen("Affine"))) {
        char word[INPUT_WORD];
        input_word(in, word);
        count = 16;
    }
    if (count && count != 16) input_fail(in, "the matrix of a periodic link does not have 16 entries");
    link->has_matrix = count != 0;
    double matrix[16] = {0};
    gmsh_reals(file, count, matrix);
    for (int64_t row = 0; row < 3; row++) link->rows[row] = vec3_load(3, &matrix[4 * row]);
}

static void read_link(gmsh_file *file, node_links *links)
{
    input *in = file->in;
    node_link link = {.first = links->n_nodes};
    const int64_t dim = gmsh_int(file);
    if (dim < 0 || dim > 3) input_fail(in, "the dimension of a periodic link is out of range");
    link.dim = (int)dim;
    link.number = gmsh_int(file);
    link.source_number = gmsh_int(file);
    read_matrix(file, &link);
    link.count = 2 * gmsh_check_count(file, gmsh_size(file), 2, "periodic nodes");
    if (!in->status) in->status = RESERVE(links->links, links->link_capacity, links->n_links + 1);
    if (!in->status) in->status = RESERVE(links->nodes, links->node_capacity, links->n_nodes + link.count);
    for (int64_t i = 0; !in->status && i < link.count; i++)
        links->nodes[links->n_nodes++].id = gmsh_size(file);
    if (!in->status) links->links[links->n_links++] = link;
}

/* In version 2 this section is text in binary files too. */
void gmsh_read_periodic(gmsh_file *file)
{
    const bool binary = file->binary;
    file->binary = binary && file->version == 4;
    const int64_t count = gmsh_check_count(file, gmsh_size(file), 4, "periodic links");
    for (int64_t i = 0; !file->in->status && i < count; i++) read_link(file, file->periodic);
    file->binary = binary;
}

static int compare_entities(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(int64_t[2]));
}

void gmsh_note_content(gmsh_file *file, gmsh_content content)
{
    input *in = file->in;
    if (in->status || !file->periodic || content.entity[0] > 2) return;
    gmsh_content *last = file->n_contents ? &file->contents[file->n_contents - 1] : NULL;
    if (last && last->count && content.count && last->block == content.block &&
        last->first + last->count == content.first && !compare_entities(last, &content)) {
        last->count += content.count;
        return;
    }
    in->status = RESERVE(file->contents, file->content_capacity, file->n_contents + 1);
    if (!in->status) file->contents[file->n_contents++] = content;
}

/** The first of the sorted contents that lies in an entity, if any does. */
static int64_t first_content(const gmsh_file *file, const int64_t *entity)
{
    int64_t low = 0, high = file->n_contents;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (compare_entities(&file->contents[middle], entity) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_content(const gmsh_file *file, int dim, int64_t tag)
{
    const int64_t entity[2] = {dim, tag}, first = first_content(file, entity);
    return first < file->n_contents && !compare_entities(&file->contents[first], entity);
}

static sumac_status add_content(const gmsh_content *content, key_table *entities, key_table *nodes)
{
    const entity_block *block = content->block;
    const int64_t width = block ? block->width : 1;
    int64_t number = 0;
    sumac_status status = content->count ? SUMAC_OK : key_table_insert(entities, content->inner, &number);
    for (int64_t i = content->first * width; !status && i < (content->first + content->count) * width; i++) {
        const int64_t node = block ? block->nodes[i] : i;
        if (node != NO_NODE) status = key_table_insert(nodes, &node, &number);
    }
    return status;
}

static linked_node node_at(const gmsh_file *file, int64_t index)
{
    return (linked_node){index, vec3_load(3, file->list->points + 3 * index)};
}

/** Fills the points of a zeroed tree with the nodes of an entity, those on its boundary included. */
static sumac_status list_nodes(const gmsh_file *file, int dim, int64_t tag, point_tree *out)
{
    key_table entities = {.width = 2}, nodes = {.width = 1};
    int64_t number = 0;
    sumac_status status = key_table_insert(&entities, (const int64_t[]){dim, tag}, &number);
    for (int64_t e = 0; !status && e < entities.count; e++) {
        const int64_t entity[2] = {entities.keys[2 * e], entities.keys[2 * e + 1]};
        for (int64_t i = first_content(file, entity);
             !status && i < file->n_contents && !compare_entities(&file->contents[i], entity); i++)
            status = add_content(&file->contents[i], &entities, &nodes);
    }
    if (!status) status = ALLOCATE(out->points, nodes.count);
    for (int64_t i = 0; !status && i < nodes.count; i++) {
        const linked_node node = node_at(file, nodes.keys[i]);
        if (isfinite(vec3_length(node.position)))
            out->points[out->n_points++] = (tree_point){node.position, node.id};
    }
    key_table_free(&entities);
    key_table_free(&nodes);
    return status;
}

static sumac_status add_entity_nodes(const gmsh_file *file, const node_link *link, node_links *links)
{
    point_tree copies = {0}, sources = {0};
    sumac_status status = list_nodes(file, link->dim, link->number, &copies);
    if (!status) status = list_nodes(file, link->dim, link->source_number, &sources);
    if (!status && copies.n_points && sources.n_points)
        status = link_nodes_pair_up(&copies, &sources, link->has_matrix ? link->rows : NULL, links);
    point_tree_free(&copies);
    point_tree_free(&sources);
    return status;
}

/* Gmsh also lists the links of entities outside the physical groups, whose nodes it does not save. */
static sumac_status add_listed_nodes(const gmsh_file *file, const linked_node *listed, int64_t count,
                                     node_links *links)
{
    const sumac_status status = RESERVE(links->nodes, links->node_capacity, links->n_nodes + count);
    for (int64_t k = 0; !status && k < count; k += 2) {
        const int64_t copy = gmsh_find_node(file, listed[k].id),
                      source = gmsh_find_node(file, listed[k + 1].id);
        if (copy < 0 || source < 0) continue;
        linked_node *pair = links->nodes + links->n_nodes;
        pair[0] = node_at(file, copy);
        pair[1] = node_at(file, source);
        if (isfinite(vec3_distance(pair[0].position, pair[1].position))) links->n_nodes += 2;
    }
    return status;
}

sumac_status gmsh_finish_links(gmsh_file *file)
{
    node_links *links = file->periodic;
    linked_node *listed = links->nodes;
    sumac_status status = SUMAC_OK;
    links->nodes = NULL;
    links->n_nodes = links->node_capacity = 0;
    if (links->n_links && file->n_contents)
        qsort(file->contents, (size_t)file->n_contents, sizeof *file->contents, compare_entities);
    for (int64_t i = 0; !status && i < links->n_links; i++) {
        node_link *link = &links->links[i];
        const int64_t first = links->n_nodes;
        status = link->count ? add_listed_nodes(file, listed + link->first, link->count, links)
                             : add_entity_nodes(file, link, links);
        link->is_unknown = !link->count && links->n_nodes == first &&
                           !(has_content(file, link->dim, link->number) &&
                             has_content(file, link->dim, link->source_number));
        link->first = first;
        link->count = links->n_nodes - first;
    }
    free(listed);
    return status;
}

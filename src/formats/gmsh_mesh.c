/* Gmsh's sections $Nodes and $Elements. */
#include <inttypes.h>
#include <string.h>

#include "formats/gmsh.h"

enum {
    NODES_AT_ONCE = 2 * MESH_MAX_NODES /* of the elements that are stored together */
};

static void add_node_tag(gmsh_file *file, int64_t tag)
{
    input *in = file->in;
    if (tag < 0) input_fail(in, "the node tag %" PRId64 " is out of range", tag);
    if (in->status) return;
    if (!file->n_nodes) file->first_node = tag;
    int64_t number = file->n_nodes;
    if (file->nodes.count || tag - file->first_node != file->n_nodes) {
        for (int64_t i = file->nodes.count; !in->status && i < file->n_nodes; i++)
            in->status = key_table_insert(&file->nodes, &(int64_t){file->first_node + i}, &number);
        if (!in->status) in->status = key_table_insert(&file->nodes, &tag, &number);
    }
    if (number != file->n_nodes++) input_fail(in, "the node tag %" PRId64 " is given twice", tag);
}

/* The nodes of the element with this number, by their indices. */
static void read_element_nodes(gmsh_file *file, int64_t number, int64_t count, int64_t *nodes)
{
    input_integers(file->in, file->binary ? file->size_width : 0, file->big_endian, count, nodes);
    for (int64_t k = 0; k < count; k++) {
        const int64_t node = gmsh_find_node(file, nodes[k]);
        if (node < 0)
            input_fail(file->in, "element %" PRId64 " names node %" PRId64 ", an index that $Nodes lacks",
                       number, nodes[k]);
        nodes[k] = node;
    }
}

/* Version 2 has the count on a line of text, in binary files too. */
static int64_t read_total(gmsh_file *file, int64_t numbers, const char *what, int64_t *blocks)
{
    int64_t total = 0;
    if (file->version == 2) {
        total = input_integer(file->in);
        input_end_line(file->in);
    } else {
        *blocks = gmsh_check_count(file, gmsh_size(file), 4, "blocks");
        total = gmsh_size(file);
        for (int least_and_greatest = 0; least_and_greatest < 2; least_and_greatest++) gmsh_size(file);
    }
    return gmsh_check_count(file, total, numbers, what);
}

static void read_node_list(gmsh_file *file, bool parametric, int64_t count, double *x)
{
    for (int64_t i = 0; !file->in->status && i < count; i++) {
        add_node_tag(file, gmsh_int(file));
        gmsh_reals(file, 3, &x[3 * i]);
        if (!parametric) continue;
        const int64_t dim = gmsh_int(file);
        gmsh_int(file);
        gmsh_reals(file, dim < 3 ? dim : 0, NULL);
    }
}

static void read_node_blocks(gmsh_file *file, int64_t blocks, int64_t left, double *x)
{
    input *in = file->in;
    for (int64_t block = 0; !in->status && block < blocks; block++) {
        const int64_t dim = gmsh_int(file), entity = gmsh_int(file);
        const int64_t parameters = gmsh_int(file) ? dim : 0, count = gmsh_size(file);
        if (count < 0 || count > left) input_fail(in, "the blocks hold more nodes than $Nodes declares");
        if (count)
            gmsh_note_content(file, (gmsh_content){{dim, entity}, .first = file->n_nodes, .count = count});
        for (int64_t i = 0; !in->status && i < count; i++) add_node_tag(file, gmsh_size(file));
        for (int64_t i = 0; !in->status && i < count; i++, x += 3, left--) {
            gmsh_reals(file, 3, x);
            gmsh_reals(file, parameters, NULL);
        }
    }
    if (left) input_fail(in, "the blocks hold fewer nodes than $Nodes declares");
}

void gmsh_read_nodes(gmsh_file *file, bool parametric)
{
    input *in = file->in;
    int64_t blocks = 0;
    const int64_t count = read_total(file, 4, "nodes", &blocks);
    number_array points = {.count = 3 * count, .columns = 3};
    if (!in->status) in->status = ALLOCATE(points.reals, points.count);
    if (!in->status && file->version == 2) read_node_list(file, parametric, count, points.reals);
    if (!in->status && file->version == 4) read_node_blocks(file, blocks, count, points.reals);
    if (!in->status) in->status = entities_add_points(file->list, &points);
    file->list->n_pieces = 0; /* a further $Nodes goes on with the same numbering */
    numbers_free(&points);
}

/** The latest element of version 2, which lists an element again for each further group that it is in. */
typedef struct {
    file_shape shape;
    int64_t corners[MAX_CORNERS]; /* as it was stored */
    int64_t group;
    entity_run run;
} latest_element;

/* A group may have it the other way round. */
static bool is_listed_again(const latest_element *latest, entity_kind kind, int64_t group,
                            const int64_t *nodes)
{
    if (!latest->run.block || latest->shape != kind.shape || latest->group == group) return false;
    const int n = shape_corners(file_shapes[kind.shape].cell);
    int64_t stored[MAX_CORNERS], listed[MAX_CORNERS];
    memcpy(stored, latest->corners, n * sizeof *stored);
    memcpy(listed, nodes, n * sizeof *listed);
    key_sort(stored, n);
    key_sort(listed, n);
    return !memcmp(stored, listed, n * sizeof *stored);
}

/* Whether a line or a face runs the other way round than when it was stored. */
static bool is_reversed(const latest_element *stored, const int64_t *ring)
{
    const reference_cell *shape = file_shapes[stored->shape].cell;
    if (shape->dim == 1) return ring[0] != stored->corners[0];
    for (int k = 0, n = shape_corners(shape); shape->dim == 2 && k < n; k++)
        if (stored->corners[k] == ring[0]) return stored->corners[(k + 1) % n] != ring[1];
    return false;
}

/* The group 0 stands for none, unless the file names it. */
static sumac_status add_to_group(entity_run run, int64_t group, bool reversed)
{
    if (!run.block || (!group && !run.list->names_zero[run.block->dim])) return SUMAC_OK;
    return entities_tag_all(run, reversed ? REVERSED_ENTITY : WHOLE_ENTITY, group);
}

static void note_elements(gmsh_file *file, int64_t entity, entity_run run)
{
    if (run.block)
        gmsh_note_content(file,
                          (gmsh_content){{run.block->dim, entity}, run.block, run.first, run.count, {0}});
}

static void read_listed_element(gmsh_file *file, int64_t number, entity_kind kind, int64_t n_tags,
                                latest_element *latest)
{
    input *in = file->in;
    int64_t group = 0, entity = 0, nodes[MESH_MAX_NODES];
    for (int64_t i = 0; !in->status && i < n_tags; i++) {
        const int64_t tag = gmsh_int(file);
        if (i == 0) group = tag;
        if (i == 1) entity = tag;
    }
    read_element_nodes(file, number, kind.nodes, nodes);
    if (in->status) return;
    const bool again = is_listed_again(latest, kind, group, nodes);
    if (!again) {
        latest->shape = kind.shape;
        for (int k = 0; k < MAX_CORNERS && k < kind.nodes; k++) latest->corners[k] = nodes[k];
        in->status = entities_add(file->list, kind, 1, nodes, &latest->run);
        note_elements(file, entity, latest->run);
    }
    latest->group = group;
    if (!in->status) in->status = add_to_group(latest->run, group, again && is_reversed(latest, nodes));
}

static void read_element_list(gmsh_file *file, int64_t left)
{
    input *in = file->in;
    latest_element latest = {0};
    while (!in->status && left > 0) {
        /* In text an element has its own type; in binary data a run of elements shares a header. */
        int64_t number = file->binary ? 0 : gmsh_int(file);
        const entity_kind kind = gmsh_kind(in, gmsh_int(file));
        const int64_t count = file->binary ? gmsh_int(file) : 1;
        const int64_t n_tags = gmsh_check_count(file, gmsh_int(file), 1, "tags");
        if (count < 0 || count > left) input_fail(in, "there are more elements than $Elements declares");
        for (int64_t i = 0; !in->status && i < count; i++, left--) {
            if (file->binary) number = gmsh_int(file);
            read_listed_element(file, number, kind, n_tags, &latest);
        }
    }
}

static int64_t read_element_block(gmsh_file *file)
{
    input *in = file->in;
    int64_t key[2];
    for (int i = 0; i < 2; i++) key[i] = gmsh_int(file);
    const entity_kind kind = gmsh_kind(in, gmsh_int(file));
    const int64_t count = gmsh_check_count(file, gmsh_size(file), 1 + kind.nodes, "elements");
    const int64_t entity = key_table_find(&file->entities, key);
    const int64_t first = entity < 0 ? 0 : file->group_starts[entity];
    const int64_t end = entity < 0 ? 0 : file->group_starts[entity + 1];
    if (!in->status) in->status = entities_check_tag_count(end - first);
    if (!in->status && count) in->status = entities_expect(file->list, kind, count, end > first);
    for (int64_t left = count; !in->status && left;) {
        int64_t nodes[NODES_AT_ONCE], taken = 0;
        for (; !in->status && left && (taken + 1) * kind.nodes <= NODES_AT_ONCE; taken++, left--)
            read_element_nodes(file, gmsh_size(file), kind.nodes, nodes + taken * kind.nodes);
        entity_run run = {0};
        if (!in->status) in->status = entities_add(file->list, kind, taken, nodes, &run);
        note_elements(file, key[1], run);
        /* A minus sign says that the group has the entity the other way round. */
        for (int64_t g = first; !in->status && g < end; g++) {
            const int64_t group = file->groups[g];
            in->status = add_to_group(run, group < 0 && group >= -INT32_MAX ? -group : group, group < 0);
        }
    }
    return count;
}

void gmsh_read_elements(gmsh_file *file)
{
    int64_t blocks = 0;
    int64_t left = read_total(file, 2, "elements", &blocks);
    if (file->version == 2) {
        read_element_list(file, left);
        return;
    }
    for (int64_t block = 0; !file->in->status && block < blocks; block++) left -= read_element_block(file);
    if (left) input_fail(file->in, "the blocks do not hold as many elements as $Elements declares");
}

/* Gmsh 2.2 and 4.1, text and binary: the sections, and those on physical groups and on periodic links. */
#include "mesh/formats/gmsh.h"

#include <string.h>

#include "mesh/formats/readers.h"
#include "mesh/periodic/file.h"

enum {
    LONGEST_LINE = 1024
};

static void read_format(gmsh_file *file)
{
    input *in = file->in;
    const double version = input_real(in);
    file->binary = input_integer(in) != 0;
    const int64_t width = input_integer(in);
    input_end_line(in);
    file->version = version >= 2 && version < 3 ? 2 : 4;
    file->size_width = file->version == 2 || width == 4 ? 4 : 8;
    if (!in->status && file->version == 4 && version != 4.1)
        in->status = FAIL(SUMAC_ERROR_UNSUPPORTED,
                          "only versions 2.2 and 4.1 of Gmsh's format are supported: open the file in Gmsh "
                          "and save it again, or run `gmsh FILE -0 -format msh41 -o NEW.msh`");
    if (!file->binary) return;
    if (width != 8 && (width != 4 || file->version == 2))
        input_fail(in, "the size of a number is not 8 bytes");
    const uint64_t one = input_unsigned(in, 4, false);
    file->big_endian = one != 1;
    if (one != 1 && one != 1 << 24)
        input_fail(in, "the binary data is damaged, as by a transfer that changes line ends");
}

/* This section is text in binary files too. */
static void read_names(gmsh_file *file)
{
    input *in = file->in;
    const int64_t count = input_check_count(in, input_integer(in), 6, "names");
    for (int64_t i = 0; !in->status && i < count; i++) {
        const int64_t dim = input_integer(in), tag = input_integer(in);
        char line[LONGEST_LINE];
        input_line(in, line, sizeof line);
        const char *name = line + strspn(line, " \t"), *last_quote = strrchr(name, '"');
        name += *name == '"';
        const size_t length = last_quote && last_quote >= name ? (size_t)(last_quote - name) : strlen(name);
        if (!in->status && dim >= 0 && dim <= 3)
            in->status = elements_name(file->list, (int)dim, tag, name, length);
    }
}

static void skip_ints(gmsh_file *file, int per_item, const char *what)
{
    const int64_t count = gmsh_check_count(file, gmsh_size(file), per_item, what);
    for (int64_t i = 0; !file->in->status && i < count * per_item; i++) gmsh_int(file);
}

static void read_groups(gmsh_file *file, const int64_t key[2], bool wanted)
{
    input *in = file->in;
    const int64_t count = gmsh_check_count(file, gmsh_size(file), 1, "physical groups");
    const int64_t known = file->entities.count;
    int64_t entity = 0, end = known ? file->group_starts[known] : 0;
    if (!in->status) in->status = RESERVE(file->group_starts, file->start_capacity, known + 2);
    if (!in->status) in->status = RESERVE(file->groups, file->group_capacity, end + count);
    if (!in->status) in->status = key_table_insert(&file->entities, key, &entity);
    if (in->status) return;
    file->group_starts[known] = end;
    for (int64_t i = 0; !in->status && i < count; i++) {
        const int64_t group = gmsh_int(file);
        if (wanted) file->groups[end++] = group;
    }
    if (entity == known) file->group_starts[known + 1] = end;
}

static void read_entity(gmsh_file *file, int dim, bool partitioned)
{
    const int64_t key[2] = {dim, gmsh_int(file)};
    int64_t parent_dim = dim;
    if (partitioned) {
        parent_dim = gmsh_int(file);
        gmsh_int(file);
        skip_ints(file, 1, "partitions");
    }
    for (int bound = 0; bound < (dim ? 6 : 3); bound++) gmsh_real(file);
    /* A cut between partitions lists the groups of the volume that it cuts. */
    read_groups(file, key, parent_dim == dim);
    if (dim) skip_ints(file, 1, "bounding entities");
}

static void read_entities(gmsh_file *file, bool partitioned)
{
    if (partitioned) {
        gmsh_size(file);
        skip_ints(file, 2, "ghost entities");
    }
    int64_t counts[4];
    for (int dim = 0; dim < 4; dim++) counts[dim] = gmsh_check_count(file, gmsh_size(file), 5, "entities");
    for (int dim = 0; dim < 4; dim++)
        for (int64_t i = 0; !file->in->status && i < counts[dim]; i++) read_entity(file, dim, partitioned);
}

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
    for (int k = 0; !in->status && k < count; k++) {
        const double entry = gmsh_real(file);
        if (k / 4 < 3 && k % 4 < 3) link->rows[k / 4].x[k % 4] = entry;
    }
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
static void read_periodic(gmsh_file *file)
{
    const bool binary = file->binary;
    file->binary = binary && file->version == 4;
    const int64_t count = gmsh_check_count(file, gmsh_size(file), 4, "periodic links");
    for (int64_t i = 0; !file->in->status && i < count; i++) read_link(file, file->periodic);
    file->binary = binary;
}

static bool locate_node(const gmsh_file *file, linked_node *node)
{
    const int64_t index = gmsh_find_node(file, node->id);
    if (index >= 0) node->position = vec3_load(3, file->list->points + 3 * index);
    return index >= 0 && isfinite(vec3_length(node->position));
}

/* Gmsh also lists the links of entities outside the physical groups, whose nodes it does not save. */
static void locate_linked_nodes(const gmsh_file *file, node_links *links)
{
    links->n_nodes = 0;
    for (int64_t i = 0; i < links->n_links; i++) {
        node_link *link = &links->links[i];
        const int64_t first = links->n_nodes;
        for (int64_t k = link->first; k < link->first + link->count; k += 2) {
            if (!locate_node(file, &links->nodes[k]) || !locate_node(file, &links->nodes[k + 1])) continue;
            for (int role = 0; role < 2; role++) links->nodes[links->n_nodes++] = links->nodes[k + role];
        }
        link->first = first;
        link->count = links->n_nodes - first;
    }
}

/* False for a section that the mesh does not need. */
static bool read_body(gmsh_file *file, const char *name)
{
    if (name_equals(name, "MeshFormat"))
        read_format(file);
    else if (name_equals(name, "PhysicalNames"))
        read_names(file);
    else if (file->version == 4 &&
             (name_equals(name, "Entities") || name_equals(name, "PartitionedEntities")))
        read_entities(file, !name_equals(name, "Entities"));
    else if (file->version && (name_equals(name, "Nodes") || name_equals(name, "ParametricNodes")))
        gmsh_read_nodes(file, !name_equals(name, "Nodes"));
    else if (file->version && name_equals(name, "Elements"))
        gmsh_read_elements(file);
    else if (file->version && file->periodic && name_equals(name, "Periodic"))
        read_periodic(file);
    else
        return false;
    return true;
}

static void read_section(gmsh_file *file, const char *name)
{
    input *in = file->in;
    input_end_line(in);
    const bool known = read_body(file, name);
    while (!in->status) {
        char word[INPUT_WORD];
        input_word(in, word);
        if (name_starts_with(word, "$End") && name_equals(word + strlen("$End"), name)) return;
        if (known && input_at_end(in)) input_fail(in, "the data ends early: the file is truncated");
        if (known) input_fail(in, "\"%s\" stands where $End%s belongs: a count is wrong", word, name);
    }
}

static sumac_status read_sections(gmsh_file *file)
{
    input *in = file->in;
    bool has_elements = false;
    while (!in->status && !input_at_end(in)) {
        char word[INPUT_WORD];
        input_word(in, word);
        /* Every view that is appended to a file brings the header and the mesh again. */
        if (has_elements && name_equals(word, "$MeshFormat")) break;
        /* Gmsh itself passes over text between sections. */
        if (*word != '$') continue;
        if (name_equals(word, "$NOD"))
            return FAIL(
                SUMAC_ERROR_UNSUPPORTED,
                "version 1 of Gmsh's format is not supported: open the file in Gmsh and save it again");
        has_elements |= name_equals(word, "$Elements");
        file->list->left_out.arrays += name_equals(word, "$NodeData") || name_equals(word, "$ElementData") ||
                                       name_equals(word, "$ElementNodeData");
        read_section(file, word + 1);
    }
    if (in->status) return in->status;
    if (!file->version) return FAIL(SUMAC_ERROR_FILE, "the section $MeshFormat is missing");
    return has_elements
               ? SUMAC_OK
               : FAIL(SUMAC_ERROR_FILE, "the section $Elements is missing: the file is truncated, or "
                                        "was saved before the model was meshed");
}

sumac_status gmsh_read(const mesh_source *source, element_list *list)
{
    gmsh_file file = {.in = source->bytes, .list = list, .nodes.width = 1, .entities.width = 2};
    file.periodic = source->periodic ? &source->periodic->links : NULL;
    const sumac_status status = read_sections(&file);
    if (!status && file.periodic) locate_linked_nodes(&file, file.periodic);
    key_table_free(&file.nodes);
    key_table_free(&file.entities);
    free(file.group_starts);
    free(file.groups);
    return status;
}

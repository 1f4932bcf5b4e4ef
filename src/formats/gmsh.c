/* Gmsh 2.2 and 4.1, text and binary: the sections, and those that say which groups an element is in. */
#include "formats/gmsh.h"

#include <string.h>

#include "formats/format.h"
#include "formats/periodic.h"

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
            in->status = entities_name(file->list, (int)dim, tag, name, length);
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
        gmsh_note_content(file, (gmsh_content){{parent_dim, gmsh_int(file)}, .inner = {dim, key[1]}});
        skip_ints(file, 1, "partitions");
    }
    gmsh_reals(file, dim ? 6 : 3, NULL); /* its bounds */
    /* A cut between partitions lists the groups of the volume that it cuts. */
    read_groups(file, key, parent_dim == dim);
    const int64_t count = dim ? gmsh_check_count(file, gmsh_size(file), 1, "bounding entities") : 0;
    for (int64_t i = 0; !file->in->status && i < count; i++) {
        const int64_t bound = gmsh_int(file); /* its sign gives its direction */
        gmsh_note_content(
            file, (gmsh_content){{dim, key[1]},
                                 .inner = {dim - 1, bound < 0 && bound >= -INT32_MAX ? -bound : bound}});
    }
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
        gmsh_read_periodic(file);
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
        file->list->report.skipped_arrays += name_equals(word, "$NodeData") ||
                                             name_equals(word, "$ElementData") ||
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

static sumac_status gmsh_read(const mesh_source *source, entity_list *list)
{
    gmsh_file file = {.in = source->bytes, .list = list, .nodes.width = 1, .entities.width = 2};
    file.periodic = source->periodic ? &source->periodic->links : NULL;
    sumac_status status = read_sections(&file);
    if (!status && file.periodic) status = gmsh_finish_links(&file);
    free(file.contents);
    key_table_free(&file.nodes);
    key_table_free(&file.entities);
    free(file.group_starts);
    free(file.groups);
    return status;
}

static bool gmsh_probe(const mesh_source *source)
{
    return input_has_bytes(source->bytes, source->bytes->position, "$", 1);
}

const mesh_format gmsh_format = {.name = "Gmsh", .probe = gmsh_probe, .read = gmsh_read};

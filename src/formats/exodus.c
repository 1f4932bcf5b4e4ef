/* Exodus II. Its element blocks tag their cells, side sets tag faces, and node sets nodes. */
#include "formats/exodus.h"

#include <inttypes.h>
#include <string.h>

#include "formats/cdf.h"

typedef struct {
    entity_run run;
    int64_t first; /* its first element, counted from 0 through all blocks */
    int dim;
    bool is_shell; /* its sides 1 and 2 are its two faces, and its edges follow */
} exodus_block;

typedef struct {
    cdf_file *cdf;
    entity_list *list;
    int dim; /* of the cells */
    int64_t n_blocks, capacity, n_elements;
    exodus_block *blocks;
} exodus_file;

/** A block, a side set or a node set. */
typedef struct {
    int64_t number; /* from 1, as in the names of its variables */
    int64_t id;
    const char *name;
} exodus_set;

static sumac_status add_points(const exodus_file *file)
{
    const int64_t dim = cdf_dimension(file->cdf, "num_dim");
    if (!cdf_dimension(file->cdf, "num_nodes"))
        return FAIL(SUMAC_ERROR_FILE, "the netCDF file has no mesh: it is empty, or not Exodus II");
    if (dim != 2 && dim != 3)
        return FAIL(SUMAC_ERROR_MESH, "points need 2 or 3 coordinates, but these have %" PRId64, dim);
    number_array points = {0};
    sumac_status status = SUMAC_OK;
    const bool in_one_array = cdf_exists(file->cdf, "coord");
    if (in_one_array) {
        status = cdf_read(file->cdf, "coord", AS_REALS, &points);
        if (!status && numbers_rows(&points) != dim)
            status = FAIL(SUMAC_ERROR_FILE, "coord does not have a row for each axis");
        if (!status) status = numbers_transpose(&points, dim);
    }
    for (int a = 0; !status && a < dim && !in_one_array; a++) {
        number_array column = {0};
        status = cdf_read(file->cdf, HDF_PATH("coord%c", "xyz"[a]), AS_REALS, &column);
        if (!status) status = numbers_set_column(&points, (int)dim, a, &column);
    }
    if (!status) status = entities_add_points(file->list, &points);
    numbers_free(&points);
    return status;
}

/* Only the first letters of a type's name are binding. */
static sumac_status find_kind(const char *type, int64_t nodes, entity_kind *kind)
{
    static const struct {
        const char *start;
        file_shape shape;
    } types[] = {{"HEX", SHAPE_HEXAHEDRON}, {"QUA", SHAPE_QUADRILATERAL}, {"SHE", SHAPE_QUADRILATERAL},
                 {"TRI", SHAPE_TRIANGLE},   {"TET", SHAPE_TETRAHEDRON},   {"WED", SHAPE_PRISM},
                 {"PYR", SHAPE_PYRAMID},    {"BAR", SHAPE_POLYLINE},      {"BEA", SHAPE_POLYLINE},
                 {"TRU", SHAPE_POLYLINE},   {"EDG", SHAPE_POLYLINE},      {"ROD", SHAPE_POLYLINE},
                 {"LIN", SHAPE_POLYLINE},   {"SPR", SHAPE_POLYLINE},      {"SPH", SHAPE_POINT},
                 {"CIR", SHAPE_POINT},      {"NOD", SHAPE_POINT},         {"NUL", SHAPE_POINT},
                 {"NSIDED", SHAPE_POLYGON}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (!name_starts_with(type, types[i].start)) continue;
        *kind = (entity_kind){.shape = types[i].shape, .nodes = nodes, .order = ORDER_EXODUS};
        if (name_starts_with(type, "SHE") && (nodes == 2 || nodes == 3 || nodes == 6 || nodes == 7))
            kind->shape = nodes == 2 ? SHAPE_POLYLINE : SHAPE_TRIANGLE;
        return SUMAC_OK;
    }
    return FAIL(
        SUMAC_ERROR_UNSUPPORTED,
        "the element type \"%s\" is not supported: use HEX, TETRA, WEDGE, PYRAMID, QUAD, TRI or SHELL", type);
}

static sumac_status add_block(exodus_file *file, exodus_set set)
{
    if (RESERVE(file->blocks, file->capacity, set.number)) return SUMAC_ERROR_MEMORY;
    exodus_block *block = &file->blocks[file->n_blocks++];
    const hdf_path variable = hdf_format_path("connect%" PRId64, set.number);
    int64_t count = cdf_dimension(file->cdf, HDF_PATH("num_el_in_blk%" PRId64, set.number));
    *block = (exodus_block){.first = file->n_elements};
    if (!count) return SUMAC_OK;
    if (cdf_exists(file->cdf, HDF_PATH("facconn%" PRId64, set.number)))
        return FAIL(SUMAC_ERROR_UNSUPPORTED, "it has polyhedra (NFACED), which are not supported");
    const hdf_path type = cdf_text_attribute(file->cdf, variable.text, "elem_type");
    number_array nodes = {0};
    entity_kind kind = {0};
    sumac_status status = cdf_read(file->cdf, variable.text, AS_INTEGERS, &nodes);
    if (!status) status = find_kind(type.text, nodes.columns, &kind);
    if (!status && (kind.shape == SHAPE_POLYGON ? count > nodes.count : count != numbers_rows(&nodes)))
        status = FAIL(SUMAC_ERROR_FILE, "%s does not hold the %" PRId64 " elements that its block declares",
                      variable.text, count);
    if (!status) status = entities_add(file->list, kind, count, nodes.integers, &block->run);
    numbers_free(&nodes);
    if (status) return status;
    block->dim = file_shapes[kind.shape].dim;
    block->is_shell = name_starts_with(type.text, "SHE") || name_starts_with(type.text, "TRISHELL");
    file->n_elements += count;
    if (block->dim > file->dim) file->dim = block->dim;
    return SUMAC_OK;
}

/* Blocks and side sets count apart, so a block of shells on a solid does not tag faces. */
static sumac_status tag_block(exodus_file *file, exodus_set set)
{
    const exodus_block *block = &file->blocks[set.number - 1];
    if (block->dim != file->dim) return SUMAC_OK;
    const sumac_status status = entities_tag_all(block->run, WHOLE_ENTITY, set.id);
    return status ? status : entities_name(file->list, file->dim, set.id, set.name, SIZE_MAX);
}

static const exodus_block *block_of(const exodus_file *file, int64_t number)
{
    int64_t low = 0;
    for (int64_t high = file->n_blocks; high - low > 1;) {
        const int64_t middle = (low + high) / 2;
        *(file->blocks[middle].first <= number ? &low : &high) = middle;
    }
    return &file->blocks[low];
}

/* Elements and sides count from 1. */
static sumac_status tag_side(const exodus_file *file, int64_t number, int64_t side, int64_t id)
{
    if (number < 1 || number > file->n_elements)
        return FAIL(SUMAC_ERROR_MESH, "side set %" PRId64 " names element %" PRId64 ", an index out of range",
                    id, number);
    const exodus_block *block = block_of(file, number - 1);
    const entity_block *stored = block->run.block;
    const bool may_be_shell = stored && stored->kind.shape == SHAPE_TRIANGLE && file->list->columns == 3;
    const int64_t i = number - 1 - block->first, faces = block->is_shell || may_be_shell ? 2 : 0;
    if (stored && block->dim >= 2 && (side < 1 || side > faces + shape_sides(stored->geometry->cell)))
        return FAIL(SUMAC_ERROR_MESH,
                    "side set %" PRId64 " names side %" PRId64 " of element %" PRId64
                    ", an index out of range",
                    id, side, number);
    if (may_be_shell && !block->is_shell && file->dim == 2)
        return entities_tag(block->run, i, UNSETTLED_SIDES + (int)side, id);
    if (stored && block->dim == file->dim && side > faces)
        return entities_tag(block->run, i, file_shapes[stored->kind.shape].exodus_sides[side - faces - 1],
                            id);
    if (stored && block->dim == 2 && file->dim == 3 && side <= faces)
        return entities_tag(block->run, i, side == 1 ? WHOLE_ENTITY : REVERSED_ENTITY, id);
    file->list->report.unmatched_faces++;
    return SUMAC_OK;
}

/* An empty set has no variables. */
static sumac_status read_members(const exodus_file *file, const char *prefix, exodus_set set,
                                 number_array *members)
{
    const hdf_path variable = hdf_format_path("%s%" PRId64, prefix, set.number);
    return cdf_exists(file->cdf, variable.text) ? cdf_read(file->cdf, variable.text, AS_INTEGERS, members)
                                                : SUMAC_OK;
}

static sumac_status add_side_set(exodus_file *file, exodus_set set)
{
    number_array elements = {0}, sides = {0};
    sumac_status status = read_members(file, "elem_ss", set, &elements);
    if (!status && elements.count) status = read_members(file, "side_ss", set, &sides);
    if (!status && sides.count != elements.count)
        status =
            FAIL(SUMAC_ERROR_FILE, "the elements and sides of side set %" PRId64 " differ in number", set.id);
    for (int64_t i = 0; !status && i < sides.count; i++)
        status = tag_side(file, elements.integers[i], sides.integers[i], set.id);
    numbers_free(&elements);
    numbers_free(&sides);
    return status ? status : entities_name(file->list, file->dim - 1, set.id, set.name, SIZE_MAX);
}

static sumac_status add_node_set(exodus_file *file, exodus_set set)
{
    number_array points = {0};
    entity_run run;
    sumac_status status = read_members(file, "node_ns", set, &points);
    if (!status) status = entities_add_set_nodes(file->list, points.count, points.integers, &run);
    if (!status) status = entities_tag_all(run, SET_NODE, set.id);
    numbers_free(&points);
    return status ? status : entities_name(file->list, OF_NODE_SET, set.id, set.name, SIZE_MAX);
}

/* `prefix` starts the names of the variables with the sets' ids and names, and `dimension` counts them. */
static sumac_status visit_sets(exodus_file *file, const char *prefix, const char *dimension,
                               sumac_status (*visit)(exodus_file *file, exodus_set set))
{
    const int64_t count = cdf_dimension(file->cdf, dimension);
    if (!count) return SUMAC_OK;
    number_array ids = {0};
    name_list names = {0};
    sumac_status status = cdf_read(file->cdf, HDF_PATH("%s_prop1", prefix), AS_INTEGERS, &ids);
    if (!status && ids.count != count)
        status = FAIL(SUMAC_ERROR_FILE, "%s_prop1 does not hold the %" PRId64 " ids that the file declares",
                      prefix, count);
    if (!status) status = cdf_read_texts(file->cdf, HDF_PATH("%s_names", prefix), &names);
    for (int64_t i = 0; !status && i < count; i++)
        status = visit(file, (exodus_set){i + 1, ids.integers[i], i < names.count ? names.names[i] : ""});
    numbers_free(&ids);
    name_list_free(&names);
    return status;
}

static void count_left_out(const exodus_file *file, sumac_read_report *report)
{
    static const char *const kinds[] = {"elem_sets", "edge_sets", "face_sets", "ed_blk",   "fa_blk",
                                        "glo_var",   "nod_var",   "elem_var",  "nset_var", "sset_var"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const int64_t length = cdf_dimension(file->cdf, HDF_PATH("num_%s", kinds[i]));
        int64_t *count = strstr(kinds[i], "_var") ? &report->skipped_arrays : &report->skipped_sets;
        *count += length < INT32_MAX ? length : INT32_MAX;
    }
}

sumac_status exodus_read(const mesh_source *source, entity_list *list)
{
    exodus_file file = {.list = list};
    list->first_index = 1;
    sumac_status status = cdf_open(source->bytes, &source->hdf, &file.cdf);
    if (!status) status = add_points(&file);
    if (!status) status = visit_sets(&file, "eb", "num_el_blk", add_block);
    if (!status) status = visit_sets(&file, "eb", "num_el_blk", tag_block);
    if (!status && file.dim >= 2) status = visit_sets(&file, "ss", "num_side_sets", add_side_set);
    if (!status && file.dim >= 2) status = visit_sets(&file, "ns", "num_node_sets", add_node_set);
    if (!status) status = exodus_settle_triangles(list);
    if (!status) count_left_out(&file, &list->report);
    cdf_close(file.cdf);
    free(file.blocks);
    return status;
}

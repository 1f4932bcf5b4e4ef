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
    int64_t n_blocks, n_elements;
    exodus_block *blocks;
} exodus_file;

const uint8_t exodus_sides[SHAPE_COUNT][MAX_SIDES] = {[SHAPE_QUADRILATERAL] = {2, 1, 3, 0},
                                                      [SHAPE_TRIANGLE] = {2, 0, 1},
                                                      [SHAPE_HEXAHEDRON] = {2, 1, 3, 0, 4, 5}};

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
        numbers_free(&column);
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
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "the element type \"%s\" is not supported: use HEX, QUAD, TRI or SHELL", type);
}

static sumac_status add_block(exodus_file *file, int64_t b)
{
    exodus_block *block = &file->blocks[b];
    const hdf_path variable = hdf_format_path("connect%" PRId64, b + 1);
    int64_t count = cdf_dimension(file->cdf, HDF_PATH("num_el_in_blk%" PRId64, b + 1));
    block->first = file->n_elements;
    if (!count) return SUMAC_OK;
    if (cdf_exists(file->cdf, HDF_PATH("facconn%" PRId64, b + 1)))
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

/* The ids and names of the blocks ("eb"), the side sets ("ss") or the node sets ("ns"). */
static sumac_status read_ids(const exodus_file *file, const char *prefix, int64_t count, number_array *ids,
                             name_list *names)
{
    if (!count) return SUMAC_OK;
    sumac_status status = cdf_read(file->cdf, HDF_PATH("%s_prop1", prefix), AS_INTEGERS, ids);
    if (!status && ids->count != count)
        status = FAIL(SUMAC_ERROR_FILE, "%s_prop1 does not hold the %" PRId64 " ids that the file declares",
                      prefix, count);
    return status ? status : cdf_read_texts(file->cdf, HDF_PATH("%s_names", prefix), names);
}

static sumac_status add_blocks(exodus_file *file)
{
    number_array ids = {0};
    name_list names = {0};
    file->n_blocks = cdf_dimension(file->cdf, "num_el_blk");
    sumac_status status = read_ids(file, "eb", file->n_blocks, &ids, &names);
    if (!status) status = ALLOCATE(file->blocks, ids.count);
    for (int64_t b = 0; !status && b < ids.count; b++) status = add_block(file, b);
    /* Blocks and side sets count apart, so a block of shells on a solid does not tag faces. */
    for (int64_t b = 0; !status && b < ids.count; b++) {
        if (file->blocks[b].dim != file->dim) continue;
        status = entities_tag_all(file->blocks[b].run, WHOLE_ENTITY, ids.integers[b]);
        if (!status && b < names.count)
            status = entities_name(file->list, file->dim, ids.integers[b], names.names[b], SIZE_MAX);
    }
    numbers_free(&ids);
    name_list_free(&names);
    return status;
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
        return entities_tag(block->run, i, exodus_sides[stored->kind.shape][side - faces - 1], id);
    if (stored && block->dim == 2 && file->dim == 3 && side <= faces)
        return entities_tag(block->run, i, side == 1 ? WHOLE_ENTITY : REVERSED_ENTITY, id);
    file->list->report.unmatched_faces++;
    return SUMAC_OK;
}

static sumac_status add_side_set(const exodus_file *file, int64_t set, int64_t id)
{
    if (!cdf_exists(file->cdf, HDF_PATH("elem_ss%" PRId64, set + 1))) return SUMAC_OK;
    number_array elements = {0}, sides = {0};
    sumac_status status = cdf_read(file->cdf, HDF_PATH("elem_ss%" PRId64, set + 1), AS_INTEGERS, &elements);
    if (!status) status = cdf_read(file->cdf, HDF_PATH("side_ss%" PRId64, set + 1), AS_INTEGERS, &sides);
    if (!status && sides.count != elements.count)
        status =
            FAIL(SUMAC_ERROR_FILE, "the elements and sides of side set %" PRId64 " differ in number", id);
    for (int64_t i = 0; !status && i < sides.count; i++)
        status = tag_side(file, elements.integers[i], sides.integers[i], id);
    numbers_free(&elements);
    numbers_free(&sides);
    return status;
}

static sumac_status add_node_set(const exodus_file *file, int64_t set, int64_t id)
{
    const hdf_path variable = hdf_format_path("node_ns%" PRId64, set + 1);
    if (!cdf_exists(file->cdf, variable.text)) return SUMAC_OK;
    number_array points = {0};
    entity_run run;
    sumac_status status = cdf_read(file->cdf, variable.text, AS_INTEGERS, &points);
    if (!status) status = entities_add_set_nodes(file->list, points.count, points.integers, &run);
    if (!status) status = entities_tag_all(run, SET_NODE, id);
    numbers_free(&points);
    return status;
}

typedef sumac_status set_reader(const exodus_file *file, int64_t set, int64_t id);

/** `prefix` starts the names of the sets' variables, and `dim` is that of their tags' names. */
static sumac_status add_sets(const exodus_file *file, const char *prefix, const char *count, int dim,
                             set_reader *add_set)
{
    number_array ids = {0};
    name_list names = {0};
    sumac_status status = read_ids(file, prefix, cdf_dimension(file->cdf, count), &ids, &names);
    for (int64_t set = 0; !status && set < ids.count; set++) {
        status = add_set(file, set, ids.integers[set]);
        if (!status && set < names.count)
            status = entities_name(file->list, dim, ids.integers[set], names.names[set], SIZE_MAX);
    }
    numbers_free(&ids);
    name_list_free(&names);
    return status;
}

static int64_t sum_dimensions(const exodus_file *file, const char *const *names)
{
    int64_t sum = 0;
    for (; *names; names++) {
        const int64_t length = cdf_dimension(file->cdf, *names);
        sum += length < INT32_MAX ? length : INT32_MAX;
    }
    return sum;
}

static void count_left_out(const exodus_file *file)
{
    static const char *const sets[] = {"num_elem_sets", "num_edge_sets", "num_face_sets",
                                       "num_ed_blk",    "num_fa_blk",    NULL};
    static const char *const results[] = {"num_glo_var",  "num_nod_var",  "num_elem_var",
                                          "num_nset_var", "num_sset_var", NULL};
    file->list->report.skipped_sets += sum_dimensions(file, sets);
    file->list->report.skipped_arrays += sum_dimensions(file, results);
}

sumac_status exodus_read(const mesh_source *source, entity_list *list)
{
    exodus_file file = {.list = list};
    list->first_index = 1;
    sumac_status status = cdf_open(source->bytes, &source->hdf, &file.cdf);
    if (!status) status = add_points(&file);
    if (!status) status = add_blocks(&file);
    if (!status && file.dim >= 2) status = add_sets(&file, "ss", "num_side_sets", file.dim - 1, add_side_set);
    if (!status && file.dim >= 2) status = add_sets(&file, "ns", "num_node_sets", OF_NODE_SET, add_node_set);
    if (!status) exodus_settle_triangles(list);
    if (!status) count_left_out(&file);
    cdf_close(file.cdf);
    free(file.blocks);
    return status;
}

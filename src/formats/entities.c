#include "formats/entities.h"

#include <inttypes.h>
#include <string.h>

#include "formats/names.h"

int shape_dimension(file_shape shape)
{
    return (shape >= SHAPE_LINE) + (shape >= SHAPE_QUADRILATERAL) + (shape >= SHAPE_HEXAHEDRON);
}

static sumac_status append_points(entity_list *list, number_array *points)
{
    if (!list->n_points) {
        free(list->points);
        list->points = points->reals;
        list->point_capacity = points->count;
        list->columns = (int)points->columns;
        points->reals = NULL;
        return SUMAC_OK;
    }
    if (points->columns != list->columns)
        return FAIL(SUMAC_ERROR_FILE, "some parts have two coordinates a point and others three");
    const int64_t used = list->n_points * list->columns;
    const sumac_status status = RESERVE(list->points, list->point_capacity, used + points->count);
    if (!status) memcpy(&list->points[used], points->reals, points->count * sizeof(double));
    return status;
}

sumac_status entities_extend_points(entity_list *list, number_array *points)
{
    sumac_status status = SUMAC_OK;
    if (points->count && points->columns != 2 && points->columns != 3)
        status = FAIL(SUMAC_ERROR_MESH, "points need 2 or 3 coordinates, but these have %" PRId64,
                      points->columns);
    if (!status && points->count % (points->columns ? points->columns : 1))
        status = FAIL(SUMAC_ERROR_FILE, "%" PRId64 " coordinates do not make points of %" PRId64 " each",
                      points->count, points->columns);
    if (!status && points->count) status = append_points(list, points);
    if (!status) list->n_points += numbers_rows(points);
    numbers_free(points);
    return status;
}

sumac_status entities_add_points(entity_list *list, number_array *points)
{
    sumac_status status = RESERVE(list->part_starts, list->part_capacity, list->n_parts + 1);
    if (!status) list->part_starts[list->n_parts++] = list->n_points;
    if (!status) status = entities_extend_points(list, points);
    numbers_free(points);
    return status;
}

static sumac_status find_degree(entity_kind kind, int *degree)
{
    const int dim = shape_dimension(kind.shape);
    *degree = 1;
    if (dim == 0 || (dim == 1 && kind.nodes >= 2)) return SUMAC_OK;
    const int corners = 1 << dim, edges = dim << (dim - 1);
    const bool serendipity = kind.serendipity || kind.nodes == corners + edges;
    const int highest = kind.order == ORDER_EXODUS || kind.order == ORDER_MED ? 2 : MESH_MAX_DEGREE;
    for (; *degree <= highest; ++*degree)
        if (kind.nodes == (serendipity ? corners + edges * (*degree - 1) : int_power(*degree + 1, dim)))
            return SUMAC_OK;
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "%s of %" PRId64 " nodes are not supported: use one degree, up to %d, in all directions",
                dim == 3   ? "hexahedra"
                : dim == 2 ? "quadrilaterals"
                           : "lines",
                kind.nodes, highest);
}

static entity_block *find_block(entity_list *list, entity_kind kind, int degree)
{
    const int dim = shape_dimension(kind.shape);
    for (entity_block *block = list->blocks; block < list->blocks + list->n_blocks; block++)
        if (block->dim == dim && block->degree == degree && block->kind.repeats == kind.repeats) return block;
    entity_block *block = &list->blocks[list->n_blocks++];
    *block = (entity_block){
        .kind.repeats = kind.repeats, .dim = dim, .degree = degree, .width = int_power(degree + 1, dim)};
    return block;
}

/* Readers of mixed elements add them one by one, so the block keeps its table. */
static sumac_status prepare_places(entity_block *block, entity_kind kind)
{
    if (block->places && block->kind.order == kind.order) return SUMAC_OK;
    const sumac_status status = block->places ? SUMAC_OK : ALLOCATE(block->places, block->width);
    if (status) return status;
    node_order_places(block->dim <= 1 ? ORDER_TENSOR : kind.order, block->dim, block->degree, block->places);
    block->kind = kind;
    return SUMAC_OK;
}

static int64_t part_start(const entity_list *list)
{
    return list->n_parts ? list->part_starts[list->n_parts - 1] : 0;
}

static sumac_status check_range(const entity_list *list, entity_kind kind, int64_t count,
                                const int64_t *nodes)
{
    const int64_t n_points = list->n_points - part_start(list);
    for (int64_t i = 0; i < count * kind.nodes; i++)
        if (nodes[i] < list->first_index || nodes[i] - list->first_index >= n_points)
            return FAIL(SUMAC_ERROR_MESH,
                        "%s %" PRId64 " names point %" PRId64 ", an index out of range: there are %" PRId64
                        " points, counted from %d",
                        kind.shape == SHAPE_HEXAHEDRON ? "hexahedron"
                        : kind.shape == SHAPE_POINT    ? "point element"
                        : kind.shape == SHAPE_LINE     ? "line"
                                                       : "quadrilateral",
                        list->counts[kind.shape] + i / kind.nodes, nodes[i], n_points, list->first_index);
    return SUMAC_OK;
}

static node_order settle_order(const entity_list *list, const entity_block *block, entity_kind kind,
                               const int64_t *nodes)
{
    if (kind.order != ORDER_XDMF) return kind.order;
    if (block->degree <= 2) return ORDER_VTK;
    if (block->places) return block->kind.order;
    int64_t points[MESH_MAX_NODES] = {0};
    for (int k = 0; k < block->width; k++) points[k] = nodes[k] - list->first_index + part_start(list);
    return node_order_recognize(block->dim, block->degree, points, list->points, list->columns);
}

static sumac_status store(entity_list *list, entity_block *block, entity_kind kind, int64_t count,
                          const int64_t *nodes)
{
    kind.order = settle_order(list, block, kind, nodes);
    sumac_status status = prepare_places(block, kind);
    if (!status)
        status = RESERVE(block->nodes, block->capacity, size_product(block->count + count, block->width));
    if (status) return status;
    const int64_t shift = part_start(list) - list->first_index;
    for (int64_t i = 0; i < count; i++) {
        int64_t *entity = &block->nodes[(block->count + i) * block->width];
        for (int k = 0; k < block->width; k++)
            entity[block->places[k]] = k < kind.nodes ? nodes[i * kind.nodes + k] + shift : NO_NODE;
    }
    block->count += count;
    return SUMAC_OK;
}

sumac_status entities_add(entity_list *list, entity_kind kind, int64_t count, const int64_t *nodes,
                          entity_run *run)
{
    *run = (entity_run){.count = count, .list = list};
    sumac_status status = SUMAC_OK;
    const bool is_one_point = kind.shape == SHAPE_POINT && kind.nodes == 1 && nodes;
    if (count && (is_one_point || kind.shape == SHAPE_LINE || kind.shape == SHAPE_QUADRILATERAL ||
                  kind.shape == SHAPE_HEXAHEDRON)) {
        int degree = 0;
        status = find_degree(kind, &degree);
        if (!status) status = check_range(list, kind, count, nodes);
        if (status) return status;
        run->block = find_block(list, kind, degree);
        run->first = run->block->count;
        status = store(list, run->block, kind, count, nodes);
    }
    if (!status) list->counts[kind.shape] += count;
    return status;
}

sumac_status entities_add_set_nodes(entity_list *list, int64_t count, const int64_t *points, entity_run *run)
{
    const int64_t n_points = list->n_points - part_start(list);
    for (int64_t i = 0; i < count; i++)
        if (points[i] < list->first_index || points[i] - list->first_index >= n_points)
            return FAIL(SUMAC_ERROR_MESH,
                        "a node set names point %" PRId64 ", an index out of range: there are %" PRId64
                        " points, counted from %d",
                        points[i], n_points, list->first_index);
    const sumac_status status =
        entities_add(list, (entity_kind){.shape = SHAPE_POINT, .nodes = 1}, count, points, run);
    if (!status) list->counts[SHAPE_POINT] -= count;
    return status;
}

sumac_status entities_check_tag(int64_t tag)
{
    if (tag >= INT32_MIN && tag <= INT32_MAX) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_LIMIT, "the tag %" PRId64 " does not fit 32 bits", tag);
}

sumac_status entities_tag(entity_run run, int64_t i, int side, int64_t tag)
{
    entity_block *block = run.block;
    if (!block) return SUMAC_OK;
    sumac_status status = entities_check_tag(tag);
    if (!status && tag > run.list->greatest_tag) run.list->greatest_tag = tag;
    if (!status) status = RESERVE(block->tags, block->tag_capacity, block->n_tags + 1);
    if (!status) block->tags[block->n_tags++] = (entity_tag){run.first + i, (int32_t)tag, side};
    return status;
}

sumac_status entities_tag_all(entity_run run, int side, int64_t tag)
{
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && run.block && i < run.count; i++) status = entities_tag(run, i, side, tag);
    return status;
}

sumac_status entities_check_tag_count(int64_t count)
{
    if (count <= MOST_TAGS) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_LIMIT, "an element has %" PRId64 " tags, past the limit of %d", count, MOST_TAGS);
}

sumac_status entities_name(entity_list *list, int dim, int64_t tag, const char *name, size_t length)
{
    length = strnlen(name, length);
    while (length && name[length - 1] == ' ') length--;
    if (!length) return SUMAC_OK;
    if (!tag && dim >= 0 && dim <= 3) list->names_zero[dim] = true;
    char *copy = NULL;
    sumac_status status = entities_check_tag(tag);
    if (!status) status = RESERVE(list->names, list->name_capacity, list->n_names + 1);
    if (!status) status = ALLOCATE(copy, (int64_t)length + 1);
    if (status) return status;
    memcpy(copy, name, length);
    name_make_printable(copy);
    list->names[list->n_names++] = (entity_tag_name){dim, (int32_t)tag, copy};
    return SUMAC_OK;
}

void entities_free(entity_list *list)
{
    for (int b = 0; b < list->n_blocks; b++) {
        free(list->blocks[b].places);
        free(list->blocks[b].nodes);
        free(list->blocks[b].tags);
    }
    for (int64_t i = 0; i < list->n_names; i++) free(list->names[i].name);
    free(list->names);
    free(list->points);
    free(list->part_starts);
    *list = (entity_list){0};
}

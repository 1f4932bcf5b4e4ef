#include "formats/entities.h"

#include <inttypes.h>
#include <string.h>

#include "formats/names.h"

const shape_facts file_shapes[SHAPE_COUNT] = {
    [SHAPE_POINT] = {"points", 0, .cell = &reference_vertex},
    [SHAPE_LINE] = {"lines", 1, .cell = &reference_segment},
    [SHAPE_POLYLINE] = {"polylines", 1, .cell = NULL},
    [SHAPE_QUADRILATERAL] = {"quadrilaterals", 2, .cell = &reference_quadrilateral, tensor_serendipity,
                             .exodus_sides = {2, 1, 3, 0}},
    [SHAPE_TRIANGLE] = {"triangles", 2, .cell = &reference_triangle, triangle_serendipity,
                        .exodus_sides = {2, 0, 1}, .cone_sides = {2, 0, 1}},
    [SHAPE_STRIP] = {"triangle strips or Bezier triangles", 2, .cell = NULL},
    [SHAPE_POLYGON] = {"polygons", 2, .cell = NULL},
    [SHAPE_HEXAHEDRON] = {"hexahedra", 3, .cell = &reference_hexahedron, tensor_serendipity,
                          .exodus_sides = {2, 1, 3, 0, 4, 5}},
    [SHAPE_TETRAHEDRON] = {"tetrahedra", 3, .cell = &reference_tetrahedron, solid_serendipity,
                           .exodus_sides = {2, 0, 1, 3}, .cone_sides = {3, 2, 0, 1}},
    [SHAPE_PYRAMID] = {"pyramids", 3, .cell = &reference_pyramid, solid_serendipity,
                       .exodus_sides = {1, 3, 4, 2, 0}, .cone_sides = {0, 1, 3, 4, 2}},
    [SHAPE_PRISM] = {"prisms (wedges)", 3, .cell = &reference_prism, solid_serendipity,
                     .exodus_sides = {1, 3, 2, 0, 4}, .cone_sides = {0, 4, 1, 3, 2}},
    [SHAPE_POLYHEDRON] = {"polyhedra", 3, .cell = NULL}};

static sumac_status append_points(entity_list *list, number_array *points)
{
    if (points->columns != 2 && points->columns != 3)
        return FAIL(SUMAC_ERROR_MESH, "points need 2 or 3 coordinates, but these have %" PRId64,
                    points->columns);
    if (points->count % points->columns)
        return FAIL(SUMAC_ERROR_FILE, "%" PRId64 " coordinates do not make points of %" PRId64 " each",
                    points->count, points->columns);
    if (list->n_points && points->columns != list->columns)
        return FAIL(SUMAC_ERROR_FILE, "some pieces have two coordinates a point and others three");
    const int64_t used = list->n_points * list->columns;
    const sumac_status status =
        used ? RESERVE(list->points, list->point_capacity, used + points->count) : SUMAC_OK;
    if (status) return status;
    if (used) {
        memcpy(&list->points[used], points->reals, points->count * sizeof(double));
    } else {
        list->points = points->reals;
        list->point_capacity = points->count;
        points->reals = NULL;
    }
    list->columns = (int)points->columns;
    list->n_points += numbers_rows(points);
    return SUMAC_OK;
}

sumac_status entities_add_points(entity_list *list, number_array *points)
{
    sumac_status status = RESERVE(list->piece_starts, list->piece_capacity, list->n_pieces + 1);
    if (!status) list->piece_starts[list->n_pieces++] = list->n_points;
    if (!status && points->count) status = append_points(list, points);
    numbers_free(points);
    return status;
}

static int highest_degree(entity_kind kind)
{
    return kind.order == ORDER_EXODUS || kind.order == ORDER_MED ? 2 : MESH_MAX_DEGREE;
}

/* Cells of degree 1 or 2 with further nodes in the middle of their triangles or of their interior. */
static const struct {
    file_shape shape;
    int nodes, degree;
} enriched[] = {{SHAPE_TRIANGLE, 4, 1},     {SHAPE_TRIANGLE, 7, 2},     {SHAPE_TETRAHEDRON, 5, 1},
                {SHAPE_TETRAHEDRON, 8, 1},  {SHAPE_TETRAHEDRON, 11, 2}, {SHAPE_TETRAHEDRON, 14, 2},
                {SHAPE_TETRAHEDRON, 15, 2}, {SHAPE_PRISM, 16, 2},       {SHAPE_PRISM, 20, 2},
                {SHAPE_PRISM, 21, 2},       {SHAPE_PYRAMID, 18, 2},     {SHAPE_PYRAMID, 19, 2}};

int entity_degree(entity_kind kind)
{
    const reference_cell *cell = file_shapes[kind.shape].cell;
    if (!cell) return 0;
    if (cell->dim < 2) return cell->dim ? kind.nodes >= 2 : kind.nodes == 1;
    const int corners = shape_corners(cell), edges = cell->n_entities[1];
    const bool serendipity = kind.serendipity || kind.nodes == corners + edges;
    for (size_t i = 0; !serendipity && i < sizeof enriched / sizeof *enriched; i++)
        if (enriched[i].shape == kind.shape && enriched[i].nodes == kind.nodes) return enriched[i].degree;
    for (int degree = 1; degree <= highest_degree(kind); degree++)
        if (kind.nodes == (serendipity ? corners + edges * (degree - 1) : lagrange_size(cell, degree)))
            return degree;
    return 0;
}

static int64_t piece_start(const entity_list *list)
{
    return list->n_pieces ? list->piece_starts[list->n_pieces - 1] : 0;
}

static sumac_status check_range(const entity_list *list, entity_kind kind, int64_t count,
                                const int64_t *nodes)
{
    const int64_t n_points = list->n_points - piece_start(list);
    for (int64_t i = 0; i < count * kind.nodes; i++) {
        if (nodes[i] >= list->first_index && nodes[i] - list->first_index < n_points) continue;
        error_set("%s %" PRId64, file_shapes[kind.shape].cell->name,
                  list->counts[kind.shape] + i / kind.nodes);
        return FAIL(SUMAC_ERROR_MESH,
                    "%s names point %" PRId64 ", an index out of range: there are %" PRId64
                    " points, counted from %d",
                    kind.shape == SHAPE_POINT ? "a node set" : sumac_last_error(), nodes[i], n_points,
                    list->first_index);
    }
    return SUMAC_OK;
}

/* Makes the block take this kind. `nodes` are those of the first such entity. */
static void set_kind(const entity_list *list, entity_block *block, entity_kind kind, const int64_t *nodes)
{
    const element *geometry = block->geometry;
    block->kind = kind;
    if (kind.order == ORDER_XDMF && geometry->tensor && geometry->degree > 2)
        kind.order = tensor_recognize_order(geometry, nodes, list->first_index - piece_start(list),
                                            list->points, list->columns);
    block->n_listed = block->dim < 2 ? block->width : (int)kind.nodes;
    node_order_list(kind.order, geometry, block->n_listed, block->local);
    block->n_passed_over = 0;
    for (int k = 0; k < block->n_listed; k++) block->n_passed_over += block->local[k] < 0;
    block->incomplete |= block->n_listed - block->n_passed_over < block->width;
}

static bool same_kind(entity_kind a, entity_kind b)
{
    return a.shape == b.shape && a.nodes == b.nodes && a.order == b.order && a.serendipity == b.serendipity &&
           a.repeats == b.repeats;
}

/* Readers of mixed entities add them one by one, so a kind that was seen before must cost little. */
static sumac_status find_block(entity_list *list, entity_kind kind, const int64_t *nodes,
                               entity_block **found)
{
    entity_block *block = list->blocks, *const end = block + list->n_blocks;
    for (*found = block; *found < end; ++*found)
        if (same_kind((*found)->kind, kind)) return SUMAC_OK;
    const reference_cell *cell = file_shapes[kind.shape].cell;
    const int degree = entity_degree(kind);
    if (!degree)
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "%s of %" PRId64 " nodes are not supported: use one degree, up to %d, in all directions",
                    file_shapes[kind.shape].plural, kind.nodes, highest_degree(kind));
    while (block < end && !(block->kind.shape == kind.shape && block->geometry->degree == degree &&
                            block->kind.repeats == kind.repeats))
        block++;
    sumac_status status = SUMAC_OK;
    if (block == end) {
        list->n_blocks++;
        *block = (entity_block){.dim = cell->dim, .width = lagrange_size(cell, degree)};
        status = element_create_geometry(cell, degree, &block->geometry);
        if (!status) status = ALLOCATE(block->local, block->width + MOST_PASSED_OVER);
    }
    if (!status) set_kind(list, block, kind, nodes);
    *found = block;
    return status;
}

/* RESERVE. Most of these arrays get their whole size at once, and then take huge pages. */
#define RESERVE_LARGE(pointer, capacity, count)                                                              \
    reserve_large(&(pointer), &(capacity), count, sizeof *(pointer))

static sumac_status reserve_large(void *pointer_address, int64_t *capacity, int64_t count, size_t size)
{
    if (count <= *capacity) return SUMAC_OK;
    if (*capacity) return memory_reserve(pointer_address, capacity, count, size);
    void *memory = memory_allocate(count, size);
    memcpy(pointer_address, &memory, sizeof memory);
    *capacity = memory ? count : 0;
    return memory ? SUMAC_OK : SUMAC_ERROR_MEMORY;
}

sumac_status entities_expect(entity_list *list, entity_kind kind, int64_t count, bool tagged)
{
    entity_block *block = NULL;
    sumac_status status = find_block(list, kind, NULL, &block);
    if (!status)
        status =
            RESERVE_LARGE(block->nodes, block->capacity, size_product(block->count + count, block->width));
    return status || !tagged ? status
                             : RESERVE_LARGE(block->tags, block->tag_capacity, block->n_tags + count);
}

/* For `count` entities of the block's kind that are about to be stored. A lone further node is the
 * interior's. */
static sumac_status note_middles(entity_block *block, int64_t count, const int64_t *nodes, int64_t shift)
{
    if (block->n_passed_over < 2 || block->geometry->degree != 2) return SUMAC_OK;
    const sumac_status status = RESERVE(block->enriched, block->enriched_capacity, block->n_enriched + count);
    for (int64_t i = 0; !status && i < count; i++, nodes += block->n_listed) {
        enriched_cell *cell = &block->enriched[block->n_enriched++];
        *cell = (enriched_cell){.entity = block->count + i};
        for (int k = 0; k < block->n_listed; k++)
            if (block->local[k] < 0) cell->middles[cell->count++] = nodes[k] + shift;
    }
    return status;
}

static sumac_status store(entity_list *list, entity_kind kind, const int64_t *nodes, entity_run *run)
{
    entity_block *block = NULL;
    const int64_t shift = piece_start(list) - list->first_index;
    sumac_status status = check_range(list, kind, run->count, nodes);
    if (!status) status = find_block(list, kind, nodes, &block);
    if (!status)
        status = RESERVE_LARGE(block->nodes, block->capacity,
                               size_product(block->count + run->count, block->width));
    if (!status) status = note_middles(block, run->count, nodes, shift);
    if (status) return status;
    for (int64_t i = 0; i < run->count; i++) {
        int64_t *entity = &block->nodes[(block->count + i) * block->width];
        for (int k = 0; block->incomplete && k < block->width; k++) entity[k] = NO_NODE;
        for (int k = 0; k < block->n_listed; k++)
            if (block->local[k] >= 0) entity[block->local[k]] = nodes[i * kind.nodes + k] + shift;
    }
    run->block = block;
    run->first = block->count;
    block->count += run->count;
    return SUMAC_OK;
}

sumac_status entities_add(entity_list *list, entity_kind kind, int64_t count, const int64_t *nodes,
                          entity_run *run)
{
    *run = (entity_run){.count = count, .list = list};
    const bool is_stored =
        kind.shape == SHAPE_POINT ? kind.nodes == 1 && nodes : file_shapes[kind.shape].cell != NULL;
    const sumac_status status = count && is_stored ? store(list, kind, nodes, run) : SUMAC_OK;
    if (!status) list->counts[kind.shape] += count;
    return status;
}

sumac_status entities_add_set_nodes(entity_list *list, int64_t count, const int64_t *points, entity_run *run)
{
    *run = (entity_run){.count = count, .list = list};
    return count ? store(list, (entity_kind){.shape = SHAPE_POINT, .nodes = 1}, points, run) : SUMAC_OK;
}

sumac_status entities_check_tag(int64_t tag)
{
    if (tag >= INT32_MIN && tag <= INT32_MAX) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_LIMIT, "the tag %" PRId64 " does not fit 32 bits", tag);
}

sumac_status entities_tag(entity_run run, int64_t i, int side, int64_t tag)
{
    return entities_tag_all((entity_run){run.block, run.first + i, 1, run.list}, side, tag);
}

sumac_status entities_tag_all(entity_run run, int side, int64_t tag)
{
    entity_block *block = run.block;
    if (!block || !run.count) return SUMAC_OK;
    sumac_status status = entities_check_tag(tag);
    if (!status) status = RESERVE_LARGE(block->tags, block->tag_capacity, block->n_tags + run.count);
    if (status) return status;
    if (tag > run.list->greatest_tag) run.list->greatest_tag = tag;
    for (int64_t i = 0; i < run.count; i++)
        block->tags[block->n_tags++] = (entity_tag){run.first + i, (int32_t)tag, side};
    return SUMAC_OK;
}

sumac_status entities_check_tag_count(int64_t count)
{
    if (count <= MOST_TAGS) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_LIMIT, "a cell or face has %" PRId64 " tags, past the limit of %d", count,
                MOST_TAGS);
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
        element_destroy(list->blocks[b].geometry);
        free(list->blocks[b].local);
        free(list->blocks[b].nodes);
        free(list->blocks[b].enriched);
        free(list->blocks[b].tags);
    }
    for (int64_t i = 0; i < list->n_names; i++) free(list->names[i].name);
    free(list->names);
    free(list->points);
    free(list->piece_starts);
    *list = (entity_list){.report = list->report};
}

/* The cones and coordinates of PETSc's storage versions 1 to 3. */
#include <inttypes.h>

#include "formats/plex.h"

static sumac_status refuse_damaged(const char *what)
{
    return FAIL(SUMAC_ERROR_FILE,
                "the %s of the DMPlex are out of range or do not fit together: the file is damaged", what);
}

/* A run is its length, its step and its first value. */
static sumac_status expand_runs(const hdf_file *file, const char *path, const number_array *runs,
                                number_array *indices)
{
    *indices = (number_array){.columns = 1};
    for (const int64_t *run = runs->integers; run + 3 <= runs->integers + runs->count; run += 3)
        if (run[0] < 0 || __builtin_add_overflow(indices->count, run[0], &indices->count))
            return refuse_damaged("runs");
    sumac_status status = numbers_check_declared(indices->count, file->size, path);
    if (!status) status = ALLOCATE(indices->integers, indices->count);
    int64_t *next = indices->integers;
    for (const int64_t *run = runs->integers; !status && run + 3 <= runs->integers + runs->count; run += 3)
        for (int64_t i = 0; i < run[0]; i++)
            *next++ = (int64_t)((uint64_t)run[2] + (uint64_t)i * (uint64_t)run[1]);
    return status;
}

sumac_status plex_read_indices(const hdf_file *file, const char *path, number_array *indices)
{
    if (!hdf_integer_attribute(file, path, "compressed", 0))
        return hdf_read(file, path, AS_INTEGERS, indices);
    number_array runs = {0};
    sumac_status status = hdf_read(file, path, AS_INTEGERS, &runs);
    if (!status) status = expand_runs(file, path, &runs, indices);
    numbers_free(&runs);
    return status;
}

static sumac_status allocate_points(plex_graph *graph, int64_t count)
{
    const sumac_status status = index_narrow(count, "cells, faces, edges and vertices", &graph->count);
    return status ? status : ALLOCATE(graph->points, count);
}

/* Gives the points listed in `order`, or with NULL those from `first` on, cones from `*end` on, and moves
 * that. */
static sumac_status place_cones(plex_graph *graph, const number_array *sizes, const int64_t *order,
                                int64_t first, int64_t *end)
{
    for (int64_t i = 0; i < sizes->count; i++) {
        const int64_t point = order ? order[i] : first + i, size = sizes->integers[i];
        if (point < 0 || point >= graph->count || size < 0 || size > INT16_MAX)
            return refuse_damaged("cones");
        graph->points[point] = (plex_point){.start = *end, .size = (int16_t)size};
        *end += size;
    }
    return SUMAC_OK;
}

/** A range of points, and that of their cones. */
typedef struct {
    int64_t first, count;
    int64_t start, end;
} stratum;

/* The dataset counts within `below`. */
static sumac_status read_cones(const hdf_file *file, const char *path, stratum here, stratum below,
                               plex_graph *graph)
{
    number_array cones = {0};
    sumac_status status = plex_read_indices(file, path, &cones);
    if (!status && cones.count != here.end - here.start) status = refuse_damaged("cones");
    if (!status) status = RESERVE(graph->cones, graph->cone_capacity, here.end);
    for (int64_t i = 0; !status && i < cones.count; i++) {
        const int64_t point = cones.integers[i];
        if (point < 0 || point >= below.count)
            status = refuse_damaged("cones");
        else
            graph->cones[here.start + i] = (sumac_index)(below.first + point);
    }
    numbers_free(&cones);
    return status;
}

/* Before version 3, "cones" holds the sizes and "cells" the cones. */
static sumac_status read_flat(const hdf_file *file, const char *root, plex_graph *graph)
{
    number_array sizes = {0}, order = {0};
    graph->dim = (int)hdf_integer_attribute(file, HDF_PATH("%s/topology/cells", root), "cell_dim", 0);
    sumac_status status = plex_read_indices(file, HDF_PATH("%s/topology/cones", root), &sizes);
    stratum all = {.count = sizes.count};
    if (!status) status = plex_read_indices(file, HDF_PATH("%s/topology/order", root), &order);
    if (!status && order.count != sizes.count) status = refuse_damaged("cones");
    if (!status) status = allocate_points(graph, sizes.count);
    if (!status) status = place_cones(graph, &sizes, order.integers, 0, &all.end);
    numbers_free(&sizes);
    numbers_free(&order);
    return status ? status : read_cones(file, HDF_PATH("%s/topology/cells", root), all, all, graph);
}

/* The permutation lists the depths in the order of their points' numbers. */
static sumac_status place_strata(const number_array *permutation, const number_array *sizes, stratum *strata,
                                 plex_graph *graph)
{
    int64_t count = 0, end = 0;
    for (int64_t i = 0, seen = 0; i < permutation->count; i++) {
        const int64_t depth = permutation->integers[i];
        if (depth < 0 || depth >= permutation->count || seen >> depth & 1) return refuse_damaged("strata");
        seen |= 1 << depth;
        strata[depth] = (stratum){.first = count, .count = sizes[depth].count};
        count += sizes[depth].count;
    }
    sumac_status status = allocate_points(graph, count);
    for (int depth = 1; !status && depth < permutation->count; depth++) {
        strata[depth].start = end;
        status = place_cones(graph, &sizes[depth], NULL, strata[depth].first, &end);
        strata[depth].end = end;
    }
    return status;
}

/* From version 3 on, each depth has datasets of its own, and a cone counts within the depth below. */
static sumac_status read_strata(const hdf_file *file, const char *root, plex_graph *graph)
{
    stratum strata[4] = {0};
    number_array permutation = {0}, sizes[4] = {0};
    graph->dim = (int)hdf_integer_attribute(file, HDF_PATH("%s/topology", root), "cell_dim", 0);
    sumac_status status = plex_read_indices(file, HDF_PATH("%s/topology/permutation", root), &permutation);
    if (!status && permutation.count > 4) status = refuse_damaged("strata");
    for (int depth = 0; !status && depth < permutation.count; depth++)
        status =
            plex_read_indices(file, HDF_PATH("%s/topology/strata/%d/cone_sizes", root, depth), &sizes[depth]);
    if (!status) status = place_strata(&permutation, sizes, strata, graph);
    for (int depth = 0; depth < 4; depth++) numbers_free(&sizes[depth]);
    for (int depth = 1; !status && depth < permutation.count; depth++)
        status = read_cones(file, HDF_PATH("%s/topology/strata/%d/cones", root, depth), strata[depth],
                            strata[depth - 1], graph);
    numbers_free(&permutation);
    return status;
}

static sumac_status find_depths(plex_graph *graph)
{
    plex_point *const points = graph->points, *const end = points + graph->count;
    for (plex_point *point = points; point < end; point++) {
        for (const plex_point *below = point; below->size && point->depth <= 3; point->depth++)
            below = &points[graph->cones[below->start]];
        if (point->depth > graph->depth) graph->depth = point->depth;
        point->node = NO_NODE;
    }
    for (const plex_point *point = points; point < end; point++)
        for (int64_t i = point->start; i < point->start + point->size; i++)
            if (points[graph->cones[i]].depth != point->depth - 1) return refuse_damaged("cones");
    if (!graph->dim) graph->dim = graph->depth;
    const bool sound =
        graph->dim >= 0 && graph->dim <= 3 && (graph->depth == graph->dim || graph->depth <= 1);
    return sound ? SUMAC_OK : refuse_damaged("dimension and depth");
}

/* At degree 2 every point has a node, but for a face or cell that is no tensor product. */
static bool has_quadratic_node(const plex_point *point)
{
    return point->depth < 2 || point->size == 2 * point->depth;
}

static sumac_status refuse_missing_middles(void)
{
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "its coordinates of degree 2 have no nodes inside quadrilaterals, as when PETSc raises the "
                "degree of prisms: save it with coordinates of degree 1, or open the file that PETSc read");
}

/* Version 1 has a row for each point with a node, in the order of their numbers. */
static sumac_status read_vertices(const hdf_file *file, plex_graph *graph, number_array *coordinates)
{
    const sumac_status status = hdf_read(file, "/geometry/vertices", AS_REALS, coordinates);
    sumac_index nodes = 0, quadratic_nodes = 0, vertices_and_edges = 0;
    for (const plex_point *point = graph->points; point < graph->points + graph->count; point++) {
        quadratic_nodes += has_quadratic_node(point);
        vertices_and_edges += point->depth < 2;
    }
    if (graph->depth > 1 && numbers_rows(coordinates) == quadratic_nodes) graph->degree = 2;
    for (plex_point *point = graph->points; point < graph->points + graph->count; point++)
        if (graph->degree == 2 ? has_quadratic_node(point) : !point->depth) point->node = nodes++;
    if (status || numbers_rows(coordinates) == nodes) return status;
    if (graph->depth > 1 && numbers_rows(coordinates) == vertices_and_edges) return refuse_missing_middles();
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "it has coordinates for %" PRId64 " nodes, but %" PRId32
                " vertices: coordinates above degree 2 are not supported, so open the file that PETSc read",
                numbers_rows(coordinates), nodes);
}

static sumac_status place_nodes(plex_graph *graph, const number_array *order, const number_array *sizes,
                                const number_array *offsets, int64_t columns)
{
    if (columns < 1 || sizes->count != order->count || offsets->count != order->count)
        return refuse_damaged("coordinates");
    for (int64_t i = 0; i < order->count; i++) {
        const int64_t point = order->integers[i], offset = offsets->integers[i];
        if (!sizes->integers[i]) continue;
        if (sizes->integers[i] != columns)
            return FAIL(
                SUMAC_ERROR_UNSUPPORTED,
                "coordinates that are discontinuous or above degree 2 are not supported: save them with "
                "-dm_coord_petscspace_degree 2, or open the file that PETSc read");
        if (point < 0 || point >= graph->count || offset < 0 || offset % columns ||
            offset / columns > SUMAC_INDEX_MAX)
            return refuse_damaged("coordinates");
        graph->points[point].node = (sumac_index)(offset / columns);
        if (graph->points[point].depth) graph->degree = 2;
    }
    for (const plex_point *point = graph->points; graph->degree == 2 && point < graph->points + graph->count;
         point++)
        if (point->depth > 1 && has_quadratic_node(point) && point->node == NO_NODE)
            return refuse_missing_middles();
    return SUMAC_OK;
}

static hdf_path name_or(const hdf_file *file, const char *root, const char *attribute, const char *usual)
{
    const hdf_path name = hdf_text_attribute(file, root, attribute);
    return *name.text ? name : hdf_format_path("%s", usual);
}

/* Later versions have a vector, and a section that says where each point's values lie in it. */
static sumac_status read_section(const hdf_file *file, const char *root, plex_graph *graph,
                                 number_array *coordinates)
{
    const hdf_path dm =
        hdf_format_path("%s/dms/%s", root, name_or(file, root, "coordinateDMName", "coordinateDM").text);
    const hdf_path name = name_or(file, root, "coordinatesName", "coordinates");
    const hdf_path vector = hdf_format_path("%s/vecs/%s", dm.text, name.text);
    number_array order = {0}, sizes = {0}, offsets = {0};
    sumac_status status = plex_read_indices(file, HDF_PATH("%s/order", dm.text), &order);
    if (!status) status = plex_read_indices(file, HDF_PATH("%s/section/atlasDof", dm.text), &sizes);
    if (!status) status = plex_read_indices(file, HDF_PATH("%s/section/atlasOff", dm.text), &offsets);
    if (!status) status = hdf_read(file, HDF_PATH("%s/%s", vector.text, name.text), AS_REALS, coordinates);
    coordinates->columns =
        hdf_integer_attribute(file, HDF_PATH("%s/section/field0", dm.text), "fieldComponents",
                              hdf_integer_attribute(file, vector.text, "blockSize", graph->dim));
    if (!status) status = place_nodes(graph, &order, &sizes, &offsets, coordinates->columns);
    numbers_free(&order);
    numbers_free(&sizes);
    numbers_free(&offsets);
    return status;
}

sumac_status plex_graph_read(const hdf_file *file, const char *root, plex_graph *graph, entity_list *list)
{
    number_array coordinates = {0};
    graph->degree = 1;
    sumac_status status =
        (hdf_exists(file, HDF_PATH("%s/topology/strata", root)) ? read_strata : read_flat)(file, root, graph);
    if (!status) status = find_depths(graph);
    if (!status)
        status = hdf_exists(file, HDF_PATH("%s/dms", root)) ? read_section(file, root, graph, &coordinates)
                                                            : read_vertices(file, graph, &coordinates);
    if (!status) status = entities_add_points(list, &coordinates);
    numbers_free(&coordinates);
    return status;
}

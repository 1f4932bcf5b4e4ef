/* VTKHDF: unstructured grids, alone or as the blocks of a collection. Of a series, the first step counts. */
#include <inttypes.h>
#include <string.h>

#include "formats/tag_arrays.h"
#include "formats/vtk_pyramids.h"
#include "formats/vtk_types.h"

/** Partitions lie one after another in each array, and each has one offset more than cells. */
typedef struct {
    number_array n_points, n_cells, n_ids; /* of each partition */
    number_array points, connectivity, offsets, types;
    tag_arrays tags;
    number_array pyramids; /* PYRAMIDS_DATASET, if the file has it */
    int64_t pyramids_taken;
    int64_t partition, point, cell, id; /* where the next partition starts */
} vtk_grid;

/* Cells of one type and size that follow each other. */
static sumac_status add_alike(vtk_grid *grid, int64_t first, int64_t count, int64_t size,
                              const int64_t *nodes, entity_list *list)
{
    entity_kind kind;
    sumac_status status = vtk_kind(grid->types.integers[first], size, &kind);
    if (!status && !grid->pyramids.count)
        return tag_arrays_add_entities(&grid->tags, first, list, kind, count, nodes);
    for (int64_t i = 0; !status && i < count; i++) {
        entity_kind own = kind;
        const int64_t *own_nodes = nodes + i * size;
        status = vtk_restore_pyramid(&grid->pyramids, &grid->pyramids_taken, &own, &own_nodes);
        if (!status) status = tag_arrays_add_entities(&grid->tags, first + i, list, own, 1, own_nodes);
    }
    return status;
}

static sumac_status add_cells(vtk_grid *grid, int64_t n_cells, int64_t n_ids, entity_list *list)
{
    const int64_t *offsets = grid->offsets.integers + grid->cell + grid->partition;
    const int64_t *types = grid->types.integers + grid->cell;
    for (int64_t i = 0; i < n_cells; i++)
        if (offsets[i] < 0 || offsets[i] > offsets[i + 1] || offsets[i + 1] > n_ids)
            return FAIL(SUMAC_ERROR_FILE, "the offsets of cell %" PRId64 " are out of range", grid->cell + i);
    sumac_status status = SUMAC_OK;
    for (int64_t first = 0, end = 0; !status && first < n_cells; first = end) {
        const int64_t size = offsets[first + 1] - offsets[first];
        while (end < n_cells && types[end] == types[first] && offsets[end + 1] - offsets[end] == size) end++;
        status = add_alike(grid, grid->cell + first, end - first, size,
                           grid->connectivity.integers + grid->id + offsets[first], list);
    }
    return status;
}

static bool fits(int64_t first, int64_t count, int64_t size)
{
    return first >= 0 && count >= 0 && first <= size && count <= size - first;
}

static sumac_status add_partition(vtk_grid *grid, entity_list *list)
{
    const int64_t n_points = grid->n_points.integers[grid->partition],
                  n_cells = grid->n_cells.integers[grid->partition];
    const int64_t n_ids = grid->n_ids.integers[grid->partition], columns = grid->points.columns;
    if (!fits(grid->point, n_points, numbers_rows(&grid->points)) ||
        !fits(grid->cell, n_cells, grid->types.count) || !fits(grid->id, n_ids, grid->connectivity.count) ||
        (n_cells && !fits(grid->cell + grid->partition, n_cells + 1, grid->offsets.count)))
        return FAIL(SUMAC_ERROR_FILE,
                    "partition %" PRId64 " declares %" PRId64 " points and %" PRId64
                    " cells, which the datasets do not hold: the file is incomplete",
                    grid->partition, n_points, n_cells);
    number_array points = {.count = n_points * columns, .columns = columns};
    sumac_status status = ALLOCATE(points.reals, points.count);
    if (status) return status;
    memcpy(points.reals, grid->points.reals + grid->point * columns, points.count * sizeof(double));
    status = entities_add_points(list, &points);
    grid->tags.first_point = grid->point;
    if (!status && n_cells) status = add_cells(grid, n_cells, n_ids, list);
    grid->partition++;
    grid->point += n_points;
    grid->cell += n_cells;
    grid->id += n_ids;
    return status;
}

/* Leaves `value` as it is if the file has no such entry. */
static sumac_status read_step(const hdf_file *file, const char *group, const char *name, int step,
                              int64_t *value)
{
    const hdf_path path = hdf_format_path("%s/Steps/%s", group, name);
    number_array steps = {0};
    const sumac_status status =
        hdf_exists(file, path.text) ? hdf_read(file, path.text, AS_INTEGERS, &steps) : SUMAC_OK;
    if (step < steps.count) *value = steps.integers[step];
    numbers_free(&steps);
    return status;
}

static sumac_status count_partitions(const hdf_file *file, const char *group, const vtk_grid *grid,
                                     int64_t *count)
{
    int64_t second_start = 0;
    sumac_status status = read_step(file, group, "PartOffsets", 1, &second_start);
    *count = second_start > 0 ? second_start : grid->n_points.count;
    if (!status) status = read_step(file, group, "NumberOfParts", 0, count);
    if (!status &&
        (*count > grid->n_points.count || *count > grid->n_cells.count || *count > grid->n_ids.count))
        status = FAIL(SUMAC_ERROR_FILE, "the datasets of %s disagree on the number of partitions", group);
    return status;
}

static sumac_status read_arrays(const mesh_source *source, const char *group, tag_arrays *tags,
                                entity_list *list)
{
    const hdf_file *file = &source->hdf;
    const hdf_path flags = hdf_format_path("%s/PointData/" GHOST_ARRAY, group);
    const bool has_flags = hdf_exists(file, flags.text);
    sumac_status status =
        hdf_read_tags(file, HDF_PATH("%s/CellData", group), source->options.tags, true, tags);
    if (!status && has_flags) status = hdf_read(file, flags.text, AS_INTEGERS, &tags->point_flags);
    if (!status)
        status = hdf_count_members(file, HDF_PATH("%s/PointData", group), &list->report.skipped_arrays);
    list->report.skipped_arrays += tags->n_skipped - has_flags;
    return status;
}

static sumac_status add_grid(const mesh_source *source, const char *group, entity_list *list)
{
    const hdf_file *file = &source->hdf;
    vtk_grid grid = {0};
    const struct {
        const char *name;
        number_array *array;
    } datasets[] = {{"NumberOfPoints", &grid.n_points},
                    {"NumberOfCells", &grid.n_cells},
                    {"NumberOfConnectivityIds", &grid.n_ids},
                    {"Points", &grid.points},
                    {"Connectivity", &grid.connectivity},
                    {"Offsets", &grid.offsets},
                    {"Types", &grid.types}};
    const size_t n_datasets = sizeof datasets / sizeof *datasets;
    sumac_status status = SUMAC_OK;
    for (size_t i = 0; !status && i < n_datasets; i++) {
        const hdf_path path = hdf_format_path("%s/%s", group, datasets[i].name);
        number_array *array = datasets[i].array;
        status = hdf_read(file, path.text, array == &grid.points ? AS_REALS : AS_INTEGERS, array);
    }
    int64_t n_partitions = 0;
    if (!status) status = count_partitions(file, group, &grid, &n_partitions);
    if (!status) status = read_arrays(source, group, &grid.tags, list);
    if (!status && hdf_exists(file, PYRAMIDS_DATASET))
        status = hdf_read(file, PYRAMIDS_DATASET, AS_INTEGERS, &grid.pyramids);
    while (!status && grid.partition < n_partitions) status = add_partition(&grid, list);
    for (size_t i = 0; i < n_datasets; i++) numbers_free(datasets[i].array);
    numbers_free(&grid.pyramids);
    tag_arrays_free(&grid.tags);
    return status;
}

/* Files of the first version have no type. */
static bool is_unstructured(const hdf_file *file, const char *group)
{
    const hdf_path type = hdf_text_attribute(file, group, "Type");
    return *type.text ? name_starts_with(type.text, "UnstructuredGrid")
                      : hdf_exists(file, HDF_PATH("%s/Types", group));
}

static sumac_status list_blocks(const hdf_file *file, name_list *blocks, int64_t *others)
{
    name_list members = {0};
    sumac_status status = hdf_list(file, "/VTKHDF", &members);
    for (int64_t i = 0; !status && i < members.count; i++) {
        const hdf_path member = hdf_format_path("/VTKHDF/%s", members.names[i]);
        status = hdf_check_link(file, member.text);
        if (!status && is_unstructured(file, member.text))
            status = name_list_add(blocks, members.names[i]);
        else if (!status)
            *others += *hdf_text_attribute(file, member.text, "Type").text != 0;
    }
    name_list_free(&members);
    if (status || blocks->count) return status;
    return FAIL(
        SUMAC_ERROR_UNSUPPORTED,
        "it holds VTK data of type \"%s\", and no unstructured grid: in ParaView, apply Append Datasets "
        "and save the result",
        hdf_text_attribute(file, "/VTKHDF", "Type").text);
}

static sumac_status vtkhdf_read(const mesh_source *source, entity_list *list)
{
    const bool single = is_unstructured(&source->hdf, "/VTKHDF");
    if (single && source->options.name)
        return FAIL(SUMAC_ERROR_FILE, "no mesh is named \"%s\": the file holds one, without a name",
                    source->options.name);
    name_list blocks = {0};
    int64_t chosen = -1;
    sumac_status status = single ? add_grid(source, "/VTKHDF", list)
                                 : list_blocks(&source->hdf, &blocks, &list->report.skipped_sets);
    if (!status && source->options.name) status = name_choose_mesh(&blocks, source->options.name, &chosen);
    for (int64_t i = 0; !status && i < blocks.count; i++)
        if (chosen < 0 || i == chosen)
            status = add_grid(source, HDF_PATH("/VTKHDF/%s", blocks.names[i]), list);
    name_list_free(&blocks);
    return status ? status : hdf_read_tag_names(&source->hdf, list);
}

static bool vtkhdf_probe(const mesh_source *source)
{
    return hdf_exists(&source->hdf, "/VTKHDF");
}

const mesh_format vtkhdf_format = {.name = "VTKHDF",
                                   .abilities = CHOOSES_MESH | CHOOSES_TAGS,
                                   .probe = vtkhdf_probe,
                                   .read = vtkhdf_read,
                                   .number = SUMAC_FORMAT_VTKHDF,
                                   .suffixes = {".vtkhdf", ".hdf"},
                                   .write = vtkhdf_write};

#include "formats/tag_arrays.h"

#include <inttypes.h>
#include <string.h>

#include "core/integers.h"
#include "mesh/tags.h"

/** The bits of GHOST_ARRAY, as vtkDataSetAttributes has them. */
enum {
    DUPLICATE_CELL = 1,
    REFINED_CELL = 8,
    HIDDEN_CELL = 32,
    HIDDEN_POINT = 2
};

/* Whether `name` is `base`, or `base` with a layer's number such as "_2". */
static bool is_layer_of(const char *name, const char *base)
{
    if (!name_starts_with(name, base)) return false;
    const char *rest = name + strlen(base);
    return !*rest || (rest[0] == '_' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]);
}

static bool is_known_not_to_tag(const char *name)
{
    static const char *const starts[] = {"gmsh:",    "sumac_",  "vtk",       "Global",
                                         "Pedigree", "Process", "Partition", "Rank"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (name_starts_with(name, starts[i])) return true;
    return false;
}

/* The first of these that a file has holds its tags. */
static const char *const usual_names[] = {"gmsh:physical", "CellEntityIds", CELL_TAGS_ARRAY, "medit:ref",
                                          "MaterialIds",   "MaterialID",    "ObjectId",      NULL};

static const char *conventional_name(const array_source *source)
{
    for (const char *const *usual = usual_names; *usual; usual++)
        for (int64_t i = 0; i < source->count; i++)
            if (name_equals(source->names[i], *usual)) return *usual;
    return NULL;
}

bool tag_arrays_reserve_name(const char *name)
{
    for (const char *const *usual = usual_names; *usual; usual++)
        if (is_layer_of(name, *usual)) return true;
    return name_starts_with(name, "sumac_") || name_starts_with(name, "vtkGhost");
}

/* An array that cannot even be described is a result that the mesh does not need. */
static sumac_status find_only_integer_array(const array_source *source, const char **name)
{
    int found = 0;
    for (int64_t i = 0; i < source->count && found < 2; i++) {
        if (is_known_not_to_tag(source->names[i])) continue;
        number_array shape = {0};
        const sumac_status status = source->read(source->context, i, AS_SHAPE, &shape);
        if (status == SUMAC_ERROR_MEMORY) return status;
        if (status || !shape.stored_as_integers || shape.columns != 1 || !*source->names[i]) continue;
        *name = found++ ? NULL : source->names[i];
    }
    return SUMAC_OK;
}

/* Each must have from `least` to `most` columns. */
static sumac_status read_layers(const array_source *source, const char *base, int least, int most,
                                tag_arrays *tags)
{
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < source->count; i++) {
        if (!is_layer_of(source->names[i], base)) continue;
        number_array array = {0};
        status = source->read(source->context, i, AS_INTEGERS, &array);
        if (!status && (array.columns < least || array.columns > most))
            status = FAIL(SUMAC_ERROR_FILE, "the array of tags \"%s\" has %" PRId64 " columns",
                          source->names[i], array.columns);
        if (!status) status = tag_arrays_add(tags, &array);
        numbers_free(&array);
    }
    return status;
}

/* Before GHOST_ARRAY, VTK gave a ghost cell its distance from the partition. */
static sumac_status read_flags(const array_source *source, tag_arrays *tags)
{
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && !tags->cell_flags.integers && i < source->count; i++) {
        const bool has_levels = name_equals(source->names[i], "vtkGhostLevels");
        if (!has_levels && !name_equals(source->names[i], GHOST_ARRAY)) continue;
        number_array *flags = &tags->cell_flags;
        status = source->read(source->context, i, AS_INTEGERS, flags);
        for (int64_t k = 0; !status && has_levels && k < flags->count; k++)
            flags->integers[k] = flags->integers[k] ? DUPLICATE_CELL : 0;
    }
    return status;
}

/* These hold the ids of materials or of Exodus blocks, which may count from 0. */
static bool counts_from_zero(const char *name)
{
    return name_equals(name, "MaterialIds") || name_equals(name, "MaterialID") ||
           name_equals(name, "ObjectId");
}

sumac_status tag_arrays_read(const array_source *source, const char *wanted, tag_arrays *tags)
{
    const char *base = wanted ? wanted : conventional_name(source);
    sumac_status status = !base && source->guess ? find_only_integer_array(source, &base) : SUMAC_OK;
    if (!status && base) status = read_layers(source, base, 1, 1, tags);
    if (!status && wanted && !tags->count)
        return FAIL(SUMAC_ERROR_FILE, "no array on the cells is named \"%s\"", wanted);
    tags->zero_is_tag = base && counts_from_zero(base);
    if (!status) status = read_layers(source, SIDE_TAGS_ARRAY, 3, MAX_SIDES, tags);
    tags->first_more = tags->count;
    if (!status) status = read_layers(source, MORE_TAGS_ARRAY, MORE_TAGS_COLUMNS, MORE_TAGS_COLUMNS, tags);
    if (!status) status = read_flags(source, tags);
    tags->n_read = tags->count + (tags->cell_flags.integers != NULL);
    tags->n_skipped += source->count - tags->n_read;
    return status;
}

sumac_status tag_arrays_add(tag_arrays *tags, number_array *array)
{
    sumac_status status = entities_check_tag_count(tags->count + 1);
    if (!status) status = RESERVE(tags->arrays, tags->capacity, tags->count + 1);
    if (status) numbers_free(array);
    if (!status) tags->arrays[tags->count++] = *array;
    *array = (number_array){0};
    return status;
}

sumac_status tag_arrays_check_rows(const tag_arrays *tags, int64_t rows)
{
    for (int64_t a = 0; a < tags->count; a++)
        if (numbers_rows(&tags->arrays[a]) != rows)
            return FAIL(SUMAC_ERROR_FILE, "sizes mismatch: there are %" PRId64 " tags for %" PRId64 " cells",
                        numbers_rows(&tags->arrays[a]), rows);
    return SUMAC_OK;
}

static sumac_status add_more_tags(const int64_t *row, entity_run run, int64_t i)
{
    const int64_t kind = row[0] - 1, place = row[2];
    if (!row[0]) return SUMAC_OK;
    if (row[0] < 0 || kind >= TAG_KINDS || place < 0 ||
        place >= (kind == SUMAC_NODE_TAGS ? PACKED_PLACES : NODE_PLACES))
        return FAIL(SUMAC_ERROR_FILE, "a value in " MORE_TAGS_ARRAY " is out of range");
    const int side =
        kind == SUMAC_CELL_TAGS ? WHOLE_ENTITY : (int)place + (kind == SUMAC_NODE_TAGS) * NODE_PLACES;
    return entities_tag(run, i, side, row[1]);
}

static sumac_status tag_run(const tag_arrays *tags, int64_t a, int64_t row, entity_run run)
{
    const number_array *array = &tags->arrays[a];
    const int columns = (int)array->columns;
    if (row + run.count > numbers_rows(array))
        return FAIL(SUMAC_ERROR_FILE, "sizes mismatch: there are more cells than the %" PRId64 " tags",
                    numbers_rows(array));
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < run.count; i++) {
        const int64_t *values = &array->integers[(row + i) * columns];
        if (columns == 1) {
            if (*values || tags->zero_is_tag) status = entities_tag(run, i, WHOLE_ENTITY, *values);
        } else if (a >= tags->first_more) {
            status = add_more_tags(values, run, i);
        } else {
            for (int side = 0; !status && side < columns; side++)
                if (values[side]) status = entities_tag(run, i, side, values[side]);
        }
    }
    return status;
}

/* If the entity is a ghost or hidden, the count in the report that it adds to; otherwise NULL. */
static int64_t *left_out_count(const tag_arrays *tags, int64_t row, entity_list *list, entity_kind kind,
                               const int64_t *nodes)
{
    const int64_t flags = row < tags->cell_flags.count ? tags->cell_flags.integers[row] : 0;
    const number_array *ghosts = &tags->ghost_rows;
    const int64_t listed = rising_find(ghosts->integers, ghosts->count, row);
    if (flags & DUPLICATE_CELL || (listed < ghosts->count && ghosts->integers[listed] == row))
        return &list->report.ghost_cells;
    bool hidden = flags & (HIDDEN_CELL | REFINED_CELL);
    const int64_t n_flags = tags->point_flags.count - tags->first_point;
    for (int64_t k = 0; n_flags > 0 && k < kind.nodes; k++)
        if (nodes[k] >= list->first_index && nodes[k] - list->first_index < n_flags)
            hidden |=
                tags->point_flags.integers[tags->first_point + nodes[k] - list->first_index] & HIDDEN_POINT;
    return hidden ? &list->report.hidden_cells : NULL;
}

static sumac_status add_run(const tag_arrays *tags, int64_t row, entity_list *list, entity_kind kind,
                            int64_t count, const int64_t *nodes, entity_run *run)
{
    sumac_status status = entities_add(list, kind, count, nodes, run);
    for (int64_t a = 0; !status && run->block && a < tags->count; a++) status = tag_run(tags, a, row, *run);
    return status;
}

/* A row may be a list of points, such as VTK's poly-vertex. Each becomes an entity with the row's tags. */
static sumac_status add_row(const tag_arrays *tags, int64_t row, entity_list *list, entity_kind kind,
                            const int64_t *nodes, entity_run *run)
{
    if (kind.shape != SHAPE_POINT || kind.nodes <= 1) return add_run(tags, row, list, kind, 1, nodes, run);
    const int64_t count = kind.nodes;
    sumac_status status = SUMAC_OK;
    kind.nodes = 1;
    for (int64_t k = 0; !status && k < count; k++) status = add_run(tags, row, list, kind, 1, nodes + k, run);
    *run = (entity_run){run->block, run->first + 1 - count, count, list};
    return status;
}

sumac_status tag_arrays_add_entities(tag_arrays *tags, int64_t row, entity_list *list, entity_kind kind,
                                     int64_t count, const int64_t *nodes)
{
    const bool has_flags = tags->cell_flags.count || tags->point_flags.count || tags->ghost_rows.count;
    if (!has_flags && !tags->keeps_rows && kind.shape != SHAPE_POINT)
        return add_run(tags, row, list, kind, count, nodes, &(entity_run){0});
    sumac_status status =
        RESERVE(tags->rows, tags->row_capacity, tags->keeps_rows ? tags->n_rows + count : 0);
    for (int64_t i = 0; !status && i < count; i++) {
        entity_run run = {0};
        int64_t *left_out = left_out_count(tags, row + i, list, kind, nodes + i * kind.nodes);
        if (left_out)
            ++*left_out;
        else
            status = add_row(tags, row + i, list, kind, nodes + i * kind.nodes, &run);
        if (tags->keeps_rows) tags->rows[tags->n_rows++] = run;
    }
    return status;
}

void tag_arrays_free(tag_arrays *tags)
{
    for (int64_t a = 0; a < tags->count; a++) numbers_free(&tags->arrays[a]);
    free(tags->arrays);
    numbers_free(&tags->cell_flags);
    numbers_free(&tags->point_flags);
    numbers_free(&tags->ghost_rows);
    free(tags->rows);
    *tags = (tag_arrays){0};
}

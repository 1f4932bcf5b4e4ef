#include "mesh/formats/tag_arrays.h"

#include <inttypes.h>
#include <string.h>

#include "mesh/formats/names.h"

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

static const char *conventional_name(const array_source *source)
{
    static const char *const names[] = {"gmsh:physical", "CellEntityIds", CELL_TAGS_ARRAY, "medit:ref",
                                        "MaterialIds",   "MaterialID",    "ObjectId"};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        for (int64_t i = 0; i < source->count; i++)
            if (name_equals(source->names[i], names[k])) return names[k];
    return NULL;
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

static sumac_status read_layers(const array_source *source, const char *base, bool sides, tag_arrays *tags)
{
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < source->count; i++) {
        if (!is_layer_of(source->names[i], base)) continue;
        number_array array = {0};
        status = source->read(source->context, i, AS_INTEGERS, &array);
        if (!status && (sides ? array.columns != 4 && array.columns != 6 : array.columns != 1))
            status = FAIL(SUMAC_ERROR_FILE, "the array of tags \"%s\" has %" PRId64 " columns",
                          source->names[i], array.columns);
        if (!status) status = tag_arrays_add(tags, &array);
        numbers_free(&array);
    }
    return status;
}

sumac_status tag_arrays_read(const array_source *source, const char *wanted, tag_arrays *tags)
{
    const char *base = wanted ? wanted : conventional_name(source);
    sumac_status status = !base && source->guess ? find_only_integer_array(source, &base) : SUMAC_OK;
    if (!status && base) status = read_layers(source, base, false, tags);
    if (!status && wanted && !tags->count)
        return FAIL(SUMAC_ERROR_FILE, "no array on the cells is named \"%s\"", wanted);
    return status ? status : read_layers(source, SIDE_TAGS_ARRAY, true, tags);
}

sumac_status tag_arrays_add(tag_arrays *tags, number_array *array)
{
    sumac_status status = elements_check_tag_count(tags->count + 1);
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
            return FAIL(SUMAC_ERROR_FILE,
                        "sizes mismatch: there are %" PRId64 " tags for %" PRId64 " elements",
                        numbers_rows(&tags->arrays[a]), rows);
    return SUMAC_OK;
}

static sumac_status tag_run(const number_array *array, int64_t row, element_run run)
{
    const int columns = (int)array->columns;
    if (row + run.count > numbers_rows(array))
        return FAIL(SUMAC_ERROR_FILE, "sizes mismatch: there are more elements than the %" PRId64 " tags",
                    numbers_rows(array));
    if (columns > 1 && columns != 2 * run.block->dim) return SUMAC_OK;
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < run.count; i++)
        for (int side = 0; !status && side < columns; side++)
            status = elements_tag(run, i, columns == 1 ? WHOLE_ELEMENT : side,
                                  array->integers[(row + i) * columns + side]);
    return status;
}

sumac_status tag_arrays_add_elements(const tag_arrays *tags, int64_t row, element_list *list,
                                     element_kind kind, int64_t count, const int64_t *nodes)
{
    element_run run;
    sumac_status status = elements_add(list, kind, count, nodes, &run);
    for (int64_t a = 0; !status && run.block && a < tags->count; a++)
        status = tag_run(&tags->arrays[a], row, run);
    return status;
}

void tag_arrays_free(tag_arrays *tags)
{
    for (int64_t a = 0; a < tags->count; a++) numbers_free(&tags->arrays[a]);
    free(tags->arrays);
    *tags = (tag_arrays){0};
}

#include "operator/promises/samples.h"

#include <math.h>

#include "operator/promises/probe.h"
#include "setup/geometry.h"

enum {
    UNIFORM_SAMPLES = 32, /* if the physics reads the same everywhere */
    VARYING_SAMPLES = 512,
    SCANNED_AT_ONCE = 1 << 18
};

static sumac_status add_place(sample_set *set, sample_place place)
{
    const sumac_status status = RESERVE(set->places, set->capacity, set->count + 1);
    if (!status) set->places[set->count++] = place;
    return status;
}

static sumac_status add_random_places(const operator_form *form, sample_set *set)
{
    bool varies = form->source.declaration.position || form->instances > UNIFORM_SAMPLES;
    for (int p = 0; p < form_count(form, ROLE_PARAMETER); p++)
        varies |= form->parameters[p].varies != VARIES_NOT;
    const int64_t count = varies ? VARYING_SAMPLES : UNIFORM_SAMPLES;
    sumac_status status = SUMAC_OK;
    for (int64_t k = 0; k < count && !status; k++) {
        const int64_t active =
            (k * form->domain.n_active + probe_choice(1, k, form->domain.n_active)) / count;
        status = add_place(set, (sample_place){form->domain.active[active],
                                               (int)probe_choice(2, k, form_points(form)),
                                               (int)(k % form->instances)});
    }
    return status;
}

static sumac_status add_tagged_places(const operator_form *form, const int32_t *cell_tags, sample_set *set)
{
    const cell_domain *domain = &form->domain;
    int64_t *tagged = NULL; /* a tag above its row */
    sumac_status status = ALLOCATE(tagged, domain->n_active);
    if (status) return status;
    int64_t count = 0;
    for (sumac_index k = 0; k < domain->n_active; k++) {
        const int64_t tag = cell_tags[domain_cell(domain, domain->active[k])];
        if (!count || tagged[count - 1] >> 32 != tag)
            tagged[count++] = tag * (INT64_C(1) << 32) + domain->active[k];
    }
    rising_sort(tagged, count);
    for (int64_t k = 0; k < count && !status; k++)
        if (!k || tagged[k] >> 32 != tagged[k - 1] >> 32)
            status = add_place(set, (sample_place){(sumac_index)(tagged[k] & INT32_MAX), 0, 0});
    free(tagged);
    return status;
}

/* How a parameter's vector is laid out: [row][repeat][entry][point]. */
typedef struct {
    const sumac_vector *vector;
    int instances, entries, points;
    int64_t row_size, row_step;
} data_layout;

static data_layout layout_of(const operator_form *form, const form_data *data)
{
    const bool varies = data->varies != VARIES_NOT;
    data_layout layout = {varies ? data->data : data->constant,
                          data->by_instance ? form->instances : 1,
                          data->size,
                          data->varies == VARIES_BY_POINT ? form_points(form) : 1,
                          0,
                          0};
    layout.row_size = (int64_t)layout.instances * layout.entries * layout.points;
    layout.row_step = varies ? layout.row_size : 0;
    return layout;
}

static sumac_status read_rows(const data_layout *layout, int64_t first, int64_t count, double *values)
{
    const sumac_vector part = vector_part(layout->vector, first * layout->row_step, count * layout->row_size);
    return sumac_vector_get_values(&part, values, part.length);
}

typedef struct {
    double value;
    sample_place place;
} extreme;

/* `extremes` is [entry][least, largest]. */
static void scan_row(const data_layout *layout, sumac_index row, const double *values, extreme *extremes)
{
    for (int instance = 0; instance < layout->instances; instance++)
        for (int e = 0; e < layout->entries; e++)
            for (int point = 0; point < layout->points; point++, values++) {
                if (*values < extremes[2 * e].value)
                    extremes[2 * e] = (extreme){*values, {row, point, instance}};
                if (*values > extremes[2 * e + 1].value)
                    extremes[2 * e + 1] = (extreme){*values, {row, point, instance}};
            }
}

static sumac_status scan_data(const cell_domain *domain, const data_layout *layout, extreme *extremes)
{
    const int64_t at_once = divide_up(SCANNED_AT_ONCE, layout->row_size);
    double *values = NULL;
    bool *is_active = NULL;
    sumac_status status = ALLOCATE(values, at_once * layout->row_size);
    if (!status) status = ALLOCATE(is_active, domain->n_rows);
    for (sumac_index k = 0; k < domain->n_active && !status; k++) is_active[domain->active[k]] = true;
    for (int64_t first = 0; first < domain->n_rows && !status; first += at_once) {
        const int64_t count = domain->n_rows - first < at_once ? domain->n_rows - first : at_once;
        status = read_rows(layout, first, count, values);
        for (int64_t k = 0; k < count && !status; k++)
            if (is_active[first + k])
                scan_row(layout, (sumac_index)(first + k), values + k * layout->row_size, extremes);
    }
    free(values);
    free(is_active);
    return status;
}

/* Sets `unfilled` for zeros in a vector to which the caller can still write. */
static sumac_status add_extreme_places(const operator_form *form, const form_data *data, sample_set *set,
                                       bool *unfilled)
{
    const data_layout layout = layout_of(form, data);
    extreme extremes[2 * PHYSICS_MAX_COUNT];
    for (int k = 0; k < 2 * PHYSICS_MAX_COUNT; k++)
        extremes[k] = (extreme){k % 2 ? -INFINITY : INFINITY, {-1, 0, 0}};
    sumac_status status = scan_data(&form->domain, &layout, extremes);
    *unfilled = data->data->owners.others || !data->data->resizable;
    for (int k = 0; k < 2 * data->size && !status; k++) {
        if (extremes[k].place.row < 0) continue;
        *unfilled &= extremes[k].value == 0;
        status = add_place(set, extremes[k].place);
    }
    return status;
}

static sumac_status read_parameter(const operator_form *form, int parameter, sample_set *set)
{
    const data_layout layout = layout_of(form, &form->parameters[parameter]);
    double *row = NULL;
    sumac_status status = ALLOCATE(row, layout.row_size);
    for (int64_t k = 0; k < set->count && !status; k++) {
        const sample_place *place = &set->places[k];
        if (!k || (layout.row_step && place->row != place[-1].row))
            status = read_rows(&layout, place->row, 1, row);
        for (int e = 0; e < layout.entries; e++)
            set->numbers[k * set->width + set->starts[parameter] + e] =
                row[((int64_t)(place->instance % layout.instances) * layout.entries + e) * layout.points +
                    place->point % layout.points];
    }
    free(row);
    return status;
}

static sumac_status find_geometry(const operator_form *form, sample_set *set)
{
    const physics_declaration *declaration = &form->source.declaration;
    geometry_tables tables;
    const sumac_status status = geometry_tables_create(&form->domain, &form->points, &tables);
    for (int64_t k = 0; k < set->count && !status; k++) {
        const cell_geometry cell = geometry_load(&tables, set->places[k].row);
        double *to = set->numbers + k * set->width, normal[3], length = 0;
        if (declaration->position) geometry_find_positions(&cell);
        for (int i = 0; i < cell.dim && declaration->position; i++)
            *to++ = geometry_position(&cell, set->places[k].point, i);
        for (int i = 0; i < 3; i++) {
            normal[i] = i < cell.dim ? probe_random(3, 3 * k + i) : 0;
            length = hypot(length, normal[i]);
        }
        for (int i = 0; i < cell.dim && declaration->normal; i++) *to++ = normal[i] / length;
    }
    geometry_tables_free(&tables);
    return status;
}

static sumac_status fill_samples(const operator_form *form, const int32_t *cell_tags, sample_set *set)
{
    const physics_declaration *declaration = &form->source.declaration;
    set->width = form->domain.mesh->dim * (declaration->position + declaration->normal);
    for (int p = 0; p < form_count(form, ROLE_PARAMETER); p++) {
        set->starts[p] = set->width;
        set->width += form->parameters[p].size;
    }
    sumac_status status = ALLOCATE(set->numbers, set->count * set->width);
    if (!status) status = ALLOCATE(set->tags, set->count);
    for (int64_t k = 0; k < set->count && cell_tags && !status; k++)
        set->tags[k] = cell_tags[domain_cell(&form->domain, set->places[k].row)];
    if (!status && (declaration->position || declaration->normal)) status = find_geometry(form, set);
    for (int p = 0; p < form_count(form, ROLE_PARAMETER) && !status; p++)
        status = read_parameter(form, p, set);
    return status;
}

sumac_status samples_create(const operator_form *form, bool thorough, sample_set *set)
{
    *set = (sample_set){0};
    if (!form->domain.n_active) return SUMAC_OK;
    int32_t *cell_tags = NULL;
    bool unfilled[PHYSICS_MAX_PARAMETERS] = {false};
    sumac_status status = add_random_places(form, set);
    if (!status && form->source.declaration.tag) status = ALLOCATE(cell_tags, form->domain.mesh->n_cells);
    if (cell_tags) mesh_least_cell_tags(form->domain.mesh, cell_tags);
    if (cell_tags) status = add_tagged_places(form, cell_tags, set);
    for (int p = 0; p < form_count(form, ROLE_PARAMETER) && !status; p++) {
        const form_data *data = &form->parameters[p];
        if (data->varies == VARIES_NOT) continue;
        status = vector_check(data->data, form->source.declaration.items[ROLE_PARAMETER][p].name,
                              form->device, form->precision, form_data_length(form, data));
        if (!status && (thorough || data->varies == VARIES_BY_CELL))
            status = add_extreme_places(form, data, set, &unfilled[p]);
    }
    if (!status) status = fill_samples(form, cell_tags, set);
    for (int p = 0; p < form_count(form, ROLE_PARAMETER) && !status; p++) {
        if (!unfilled[p]) continue;
        set->unfilled = form->source.declaration.items[ROLE_PARAMETER][p].name;
        samples_scramble(form, p, set);
    }
    free(cell_tags);
    return status;
}

void samples_free(sample_set *set)
{
    free(set->places);
    free(set->numbers);
    free(set->tags);
    *set = (sample_set){0};
}

void samples_scramble(const operator_form *form, int parameter, sample_set *set)
{
    for (int64_t k = 0; k < set->count; k++)
        for (int e = 0; e < form->parameters[parameter].size; e++) {
            const int64_t at = k * set->width + set->starts[parameter] + e;
            const double share = 0.75 + probe_random(4, at) / 4;
            const double choices[] = {share, share * set->numbers[at], 1, 2};
            set->numbers[at] = choices[probe_choice(5, at, 4)];
        }
}

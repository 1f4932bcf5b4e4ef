#include "operator/promises/samples.h"

#include <math.h>

#include "core/key_table.h"
#include "operator/promises/probe.h"
#include "setup/geometry.h"

enum {
    UNIFORM_SAMPLES = 32, /* if the physics reads the same everywhere */
    VARYING_SAMPLES = 512,
    SCANNED_AT_ONCE = 1 << 18
};

typedef struct {
    sumac_index row;
    int point;
    int instance;
} sample_place;

/* The places of one region's samples. */
typedef struct {
    const operator_form *form;
    const form_region *region;
    int64_t count, capacity;
    sample_place *places; /* owned */
} place_list;

static sumac_status add_place(place_list *list, sample_place place)
{
    const sumac_status status = RESERVE(list->places, list->capacity, list->count + 1);
    if (!status) list->places[list->count++] = place;
    return status;
}

static sumac_status add_random_places(place_list *list)
{
    const operator_form *form = list->form;
    const cell_domain *domain = &list->region->domain;
    bool varies = form->source.declaration.position || form->instances > UNIFORM_SAMPLES;
    for (int p = 0; p < form_count(form, ROLE_PARAMETER); p++)
        varies |= form->parameters[p].varies != VARIES_NOT;
    const int64_t count = varies ? VARYING_SAMPLES : UNIFORM_SAMPLES;
    sumac_status status = SUMAC_OK;
    for (int64_t k = 0; k < count && !status; k++) {
        const int64_t active = (k * domain->n_active + probe_choice(1, k, domain->n_active)) / count;
        const int point = (int)probe_choice(2, k, list->region->quadrature.n_points);
        status = add_place(list, (sample_place){domain->active[active], point, (int)(k % form->instances)});
    }
    return status;
}

static sumac_status add_tagged_places(place_list *list, const int32_t *cell_tags)
{
    const cell_domain *domain = &list->region->domain;
    key_table seen = {.width = 1};
    sumac_status status = SUMAC_OK;
    for (int64_t k = 0, previous = INT64_MIN, number = 0; k < domain->n_active && !status; k++) {
        const int64_t tag = cell_tags[domain_cell(domain, domain->active[k])], known = seen.count;
        if (tag != previous) status = key_table_insert(&seen, &tag, &number);
        previous = tag;
        if (seen.count > known) status = add_place(list, (sample_place){domain->active[k], 0, 0});
    }
    key_table_free(&seen);
    return status;
}

static sumac_status read_rows(const data_layout *layout, int64_t first, int64_t count, double *values)
{
    const sumac_vector rows =
        vector_range(layout->vector, layout->start + first * layout->row_step, count * layout->row_size);
    return sumac_vector_get_values(&rows, values, rows.length);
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

/* Adds the places at which each entry of the data is least and largest. Clears `all_zero` unless all are 0.
 */
static sumac_status add_extreme_places(place_list *list, const form_data *data, bool *all_zero)
{
    const cell_domain *domain = &list->region->domain;
    const data_layout layout = form_data_layout(list->form, list->region, data);
    const int64_t at_once = divide_up(SCANNED_AT_ONCE, layout.row_size);
    extreme extremes[2 * PHYSICS_MAX_COUNT];
    for (int k = 0; k < 2 * PHYSICS_MAX_COUNT; k++)
        extremes[k] = (extreme){k % 2 ? -INFINITY : INFINITY, {-1, 0, 0}};
    double *values = NULL;
    bool *is_active = NULL;
    sumac_status status = ALLOCATE(values, at_once * layout.row_size);
    if (!status) status = ALLOCATE(is_active, domain->n_rows);
    for (sumac_index k = 0; k < domain->n_active && !status; k++) is_active[domain->active[k]] = true;
    for (sumac_index row = 0; row < domain->n_rows && !status; row++) {
        const int64_t left = domain->n_rows - row, k = row % at_once;
        if (k == 0) status = read_rows(&layout, row, left < at_once ? left : at_once, values);
        if (!status && is_active[row]) scan_row(&layout, row, values + k * layout.row_size, extremes);
    }
    free(values);
    free(is_active);
    for (int k = 0; k < 2 * data->size && !status; k++) {
        if (extremes[k].place.row < 0) continue;
        *all_zero &= extremes[k].value == 0;
        status = add_place(list, extremes[k].place);
    }
    return status;
}

/* `numbers` has `width` of them for each place, and gets the parameter's at the start of each. */
static sumac_status read_parameter(const place_list *list, const form_data *data, int width, double *numbers)
{
    const data_layout layout = form_data_layout(list->form, list->region, data);
    double *row = NULL;
    sumac_status status = ALLOCATE(row, layout.row_size);
    for (int64_t k = 0; k < list->count && !status; k++) {
        const sample_place *place = &list->places[k];
        if (!k || (layout.row_step && place->row != place[-1].row))
            status = read_rows(&layout, place->row, 1, row);
        for (int e = 0; e < layout.entries; e++)
            numbers[k * width + e] =
                row[((int64_t)(place->instance % layout.instances) * layout.entries + e) * layout.points +
                    place->point % layout.points];
    }
    free(row);
    return status;
}

/* The same for the position, and for a normal in a random direction. */
static sumac_status find_geometry(const place_list *list, int width, double *numbers)
{
    const physics_declaration *declaration = &list->form->source.declaration;
    geometry_tables tables;
    const sumac_status status =
        geometry_tables_create(&list->region->domain, &list->region->quadrature, &tables);
    for (int64_t k = 0; k < list->count && !status; k++) {
        const cell_geometry cell = geometry_load(&tables, list->places[k].row);
        double *to = numbers + k * width, normal[3], length = 0;
        if (declaration->position) geometry_find_positions(&cell);
        for (int i = 0; i < cell.dim && declaration->position; i++)
            *to++ = geometry_position(&cell, list->places[k].point, i);
        for (int i = 0; i < 3; i++) {
            normal[i] = i < cell.dim ? probe_random(3, 3 * k + i) : 0;
            length = hypot(length, normal[i]);
        }
        for (int i = 0; i < cell.dim && declaration->normal; i++) *to++ = normal[i] / length;
    }
    geometry_tables_free(&tables);
    return status;
}

static sumac_status append_samples(const place_list *list, const int32_t *cell_tags, sample_set *set)
{
    const operator_form *form = list->form;
    const int64_t first = set->count, end = first + list->count;
    int64_t room_for_numbers = first * set->width, room_for_tags = first;
    sumac_status status = RESERVE(set->numbers, room_for_numbers, end * set->width + 1);
    if (!status) status = RESERVE(set->tags, room_for_tags, end);
    if (status) return status;
    set->count = end;
    for (int64_t k = 0; k < list->count; k++)
        set->tags[first + k] =
            cell_tags ? cell_tags[domain_cell(&list->region->domain, list->places[k].row)] : 0;
    double *numbers = set->numbers + first * set->width;
    if (form->source.declaration.position || form->source.declaration.normal)
        status = find_geometry(list, set->width, numbers);
    for (int p = 0; p < form_count(form, ROLE_PARAMETER) && !status; p++)
        status = read_parameter(list, &form->parameters[p], set->width, numbers + set->starts[p]);
    return status;
}

static bool is_scanned(const form_data *data, bool thorough)
{
    return data->varies == VARIES_BY_CELL || (thorough && data->varies == VARIES_BY_POINT);
}

sumac_status samples_create(const operator_form *form, bool thorough, sample_set *set)
{
    const physics_declaration *declaration = &form->source.declaration;
    const int n_parameters = form_count(form, ROLE_PARAMETER);
    *set = (sample_set){.width = form_dim(form) * (declaration->position + declaration->normal)};
    bool unfilled[PHYSICS_MAX_PARAMETERS]; /* only zeros, in a vector to which the caller can still write */
    int32_t *cell_tags = NULL;
    sumac_status status = declaration->tag ? ALLOCATE(cell_tags, form->space->mesh->n_cells) : SUMAC_OK;
    if (cell_tags) mesh_least_cell_tags(form->space->mesh, cell_tags);
    for (int p = 0; p < n_parameters; p++) {
        const form_data *data = &form->parameters[p];
        set->starts[p] = set->width;
        set->width += data->size;
        unfilled[p] = is_scanned(data, thorough) && (data->data->owners.others || !data->data->resizable);
        if (!status) status = form_check_data(form, data, form_name(form, ROLE_PARAMETER, p));
    }
    for (int r = 0; r < form->n_regions && !status; r++) {
        if (!form->regions[r].domain.n_active) continue;
        place_list list = {.form = form, .region = &form->regions[r]};
        status = add_random_places(&list);
        if (!status && cell_tags) status = add_tagged_places(&list, cell_tags);
        for (int p = 0; p < n_parameters && !status; p++)
            if (is_scanned(&form->parameters[p], thorough))
                status = add_extreme_places(&list, &form->parameters[p], &unfilled[p]);
        if (!status) status = append_samples(&list, cell_tags, set);
        free(list.places);
    }
    for (int p = 0; p < n_parameters && !status; p++) {
        if (!unfilled[p]) continue;
        set->unfilled = form_name(form, ROLE_PARAMETER, p);
        samples_scramble(form, p, set);
    }
    free(cell_tags);
    return status;
}

void samples_free(sample_set *set)
{
    free(set->numbers);
    free(set->tags);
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

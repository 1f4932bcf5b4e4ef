/* Where a form integrates: its regions, their rules, and the positions of their points. */
#include <math.h>
#include <string.h>
#include <sumac/parameters.h>

#include "core/threads.h"
#include "operator/operator.h"
#include "setup/geometry.h"

enum {
    SAMPLED_AT_ONCE = 1 << 16 /* points */
};

/* By default the rule has one more point in each direction than the highest degree of a field. */
static sumac_status choose_degree(operator_form *form, const sumac_operator_options *options, int highest)
{
    rule line = {0};
    const sumac_status status = rule_from_options(options->quadrature, options->points, highest, &line);
    if (status) return status;
    const int64_t asked = options->quadrature_degree;
    const int most = quadrature_degree_of(options->quadrature, SUMAC_MAX_POINTS);
    if (asked && options->points)
        return FAIL(SUMAC_ERROR_ARGUMENT, "give either points or quadrature_degree, not both");
    if (asked < 0 || asked > most)
        return FAIL(SUMAC_ERROR_ARGUMENT, "quadrature_degree is %lld, but must be 1 to %d", (long long)asked,
                    most);
    form->quadrature_degree = asked ? (int)asked : quadrature_degree_of(options->quadrature, line.n);
    return SUMAC_OK;
}

/* Values agree on the two sides of a face, but normals, gradients and the cells' tags do not. */
static bool depends_on_side(const physics_declaration *declaration)
{
    bool depends = declaration->normal || declaration->tag;
    for (int role = 0; role < ROLE_COUNT; role++)
        for (int k = 0; k < declaration->n_items[role]; k++) depends |= declaration->items[role][k].gradient;
    return depends;
}

sumac_status form_create_regions(operator_form *form, const sumac_operator_options *options, int degree)
{
    cell_domain *domains = NULL;
    int count = 0;
    sumac_status status = choose_degree(form, options, degree);
    if (!status && form->on_faces)
        status = domains_of_faces(form->space, form->tag, depends_on_side(&form->source.declaration),
                                  &domains, &count);
    if (!status && !form->on_faces) status = domains_of_cells(form->space, form->tag, &domains, &count);
    if (!status) status = ALLOCATE(form->regions, count);
    for (; form->n_regions < count && !status; form->n_regions++) {
        form_region *region = &form->regions[form->n_regions];
        *region =
            (form_region){domains[form->n_regions], .first_row = form->n_rows, .first_point = form->n_points};
        status = domain_quadrature(&region->domain, form->quadrature, form->quadrature_degree,
                                   &region->quadrature);
        form->n_rows += region->domain.n_rows;
        form->n_points = region_point(region, region->domain.n_rows);
    }
    for (int r = form->n_regions; r < count; r++) domain_free(&domains[r]);
    free(domains);
    return status;
}

/* The positions of the points of `count` rows, [row][point][dim]. Without a list the rows count from 0. */
static sumac_status find_positions(const form_region *region, const sumac_index *rows, sumac_index count,
                                   double *positions)
{
    geometry_tables tables;
    const sumac_status status = geometry_tables_create(&region->domain, &region->quadrature, &tables);
    const int64_t size = (int64_t)region->quadrature.n_points * region->domain.mesh->dim;
    if (status) count = 0;
#pragma omp parallel for num_threads(threads_available())
    for (sumac_index k = 0; k < count; k++) {
        if (rows) geometry_prefetch(&tables, rows, k, count);
        const cell_geometry cell = geometry_load(&tables, rows ? rows[k] : k);
        geometry_find_positions(&cell);
        memcpy(positions + k * size, cell.positions, (size_t)size * sizeof *positions);
    }
    geometry_tables_free(&tables);
    return status;
}

/* The function is called by one thread. `values` is the data of the whole form. */
static sumac_status sample_region(const form_region *region, const point_function *f, double *values)
{
    const cell_domain *domain = &region->domain;
    const int dim = domain->mesh->dim, n = region->quadrature.n_points;
    const sumac_index chunk = (sumac_index)divide_up(SAMPLED_AT_ONCE, n);
    double *positions = NULL, *entries = NULL;
    sumac_status status = ALLOCATE(positions, (int64_t)chunk * n * dim);
    if (!status) status = ALLOCATE(entries, f->count);
    for (sumac_index k = 0; k < domain->n_active && !status; k++) {
        const sumac_index left = domain->n_active - k;
        if (k % chunk == 0)
            status = find_positions(region, domain->active + k, left < chunk ? left : chunk, positions);
        double *row = values + region_point(region, domain->active[k]) * f->count;
        for (int q = 0; q < n && !status; q++) {
            const double *at = positions + ((int64_t)(k % chunk) * n + q) * dim;
            const double x[3] = {at[0], at[1], dim == 3 ? at[2] : 0};
            f->function(x, entries, f->context);
            for (int64_t e = 0; e < f->count; e++) {
                row[e * n + q] = entries[e];
                if (!isfinite(entries[e]))
                    status = FAIL(SUMAC_ERROR_ARGUMENT, "the function for '%s' is not finite at (%g, %g, %g)",
                                  f->name, x[0], x[1], x[2]);
            }
        }
    }
    free(positions);
    free(entries);
    return status;
}

sumac_status form_sample(const operator_form *form, const point_function *f, sumac_vector **vector)
{
    const int64_t length = size_product(form->n_points, f->count);
    double *values = NULL;
    sumac_status status = ALLOCATE(values, length);
    for (int r = 0; r < form->n_regions && !status; r++) status = sample_region(&form->regions[r], f, values);
    if (!status) status = sumac_vector_create(form->device, length, form->precision, vector);
    if (!status) status = sumac_vector_set_values(*vector, values, length);
    free(values);
    return status;
}

sumac_status sumac_operator_get_points(const sumac_operator *op, double *positions, int64_t length)
{
    operator_form *form = NULL;
    sumac_status status = operator_form_of(op, __func__, &form);
    if (!status) status = space_check_array(positions, "positions", length, form->n_points * form_dim(form));
    for (int r = 0; !status && r < form->n_regions && length; r++) {
        const form_region *region = &form->regions[r];
        status = find_positions(region, NULL, region->domain.n_rows,
                                positions + region->first_point * form_dim(form));
    }
    return status;
}

sumac_status sumac_operator_get_row_offsets(const sumac_operator *op, int64_t *offsets, int64_t length)
{
    operator_form *form = NULL;
    sumac_status status = operator_form_of(op, __func__, &form);
    if (!status) status = space_check_array(offsets, "offsets", length, form->n_rows + 1);
    if (status) return status;
    for (const form_region *region = form->regions; region < form->regions + form->n_regions; region++)
        for (sumac_index row = 0; row < region->domain.n_rows; row++) *offsets++ = region_point(region, row);
    *offsets = form->n_points;
    return SUMAC_OK;
}

/* Physics with several fields, and with data for each cell or point. */
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "operator/compare.h"

/* ---- Stokes, block by block ---- */

static const double viscosity = 0.75;

static void viscous_block(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    for (int i = 0; i < at->dim; i++)
        for (int j = 0; j < at->dim; j++) v[i].gradient[j] = viscosity * u[i].gradient[j];
}

static void gradient_block(const reference_point *at, const reference_jet *p, reference_jet *v, void *context)
{
    for (int i = 0; i < at->dim; i++) v[i].gradient[i] = -p->value;
}

static void divergence_block(const reference_point *at, const reference_jet *u, reference_jet *q,
                             void *context)
{
    for (int i = 0; i < at->dim; i++) q->value -= u[i].gradient[i];
}

typedef struct {
    setting velocity, pressure;
} mixed_spaces;

/* The pressure has one degree less. */
static mixed_spaces mixed_create(setting velocity)
{
    mixed_spaces pair = {.velocity = velocity};
    pair.pressure = setting_beside(&pair.velocity, velocity.reference->nodes.n - 2, 1);
    pair.pressure.fixed = constraints_at_random(pair.pressure.space);
    return pair;
}

static void mixed_destroy(mixed_spaces *pair)
{
    setting_destroy(&pair->pressure);
    setting_destroy(&pair->velocity);
}

/* Adds the block from one space to the other, without the fixed rows and columns, to y. */
static void add_block(const setting *from, const setting *to, reference_integrand *block, const double *x,
                      double *y)
{
    const int points = (int)fmax(from->reference->nodes.n, to->reference->nodes.n);
    const reference_form form = {from->reference, to->reference, SUMAC_GAUSS, points, .integrand = block};
    double *free_part = reference_allocate(from->n, sizeof *x);
    memcpy(free_part, x, from->n * sizeof *x);
    set_fixed(from->fixed, free_part, 0, NULL);
    double *product = expected_residual(&form, to->fixed, free_part);
    for (int64_t i = 0; i < to->n; i++) y[i] += product[i];
    free(product);
    free(free_part);
}

static void check_stokes(setting velocity, sumac_precision precision, sumac_geometry geometry)
{
    mixed_spaces pair = mixed_create(velocity);
    const setting *u = &pair.velocity, *p = &pair.pressure;
    const sumac_field pressure = {"p", p->space, p->fixed};
    sumac_operator *op =
        operator_from_file(u->space, "stokes",
                           SUMAC_OPERATOR(u->fixed, .precision = precision, .geometry = geometry,
                                          .fields = &pressure, .n_fields = 1));
    set_scalar(op, "viscosity", viscosity);
    assert_int_equal(info_of_operator(op).rows, u->n + p->n);

    double *x = random_values(u->n + p->n, 1);
    double *want = reference_allocate(u->n + p->n, sizeof *want);
    add_block(u, u, viscous_block, x, want);
    add_block(p, u, gradient_block, x + u->n, want);
    add_block(u, p, divergence_block, x, want + u->n);
    set_fixed(u->fixed, want, 1, x);
    set_fixed(p->fixed, want + u->n, 1, x + u->n);
    assert_results_agree(op, product_of(op, x), want, "Stokes");

    const reference_form viscous = form_on(u, viscous_block);
    want = reference_allocate(u->n + p->n, sizeof *want);
    reference_diagonal(&viscous, want);
    set_fixed(u->fixed, want, 1, NULL);
    set_fixed(p->fixed, want + u->n, 1, NULL);
    assert_results_agree(op, diagonal_of(op), want, "Stokes' diagonal");
    free(x);
    sumac_operator_destroy(op);
    mixed_destroy(&pair);
}

static void stokes_agrees_on_an_unstructured_mesh_with_hanging_nodes(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (is_wanted(dim == 3))
            check_stokes(adaptive_setting(dim, 2, dim), SUMAC_FLOAT64, SUMAC_GEOMETRY_AUTO);
        if (is_wanted(false))
            check_stokes(adaptive_setting(dim, 4, dim), SUMAC_FLOAT64, SUMAC_GEOMETRY_STORED);
        if (is_wanted(false)) check_stokes(adaptive_setting(dim, 3, dim), SUMAC_FLOAT32, SUMAC_GEOMETRY_AUTO);
    }
}

static void taylor_hood_agrees_on_every_shape(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++) {
        const int dim = shape_set_dim(shapes);
        if (is_wanted(shapes == TETRAHEDRA))
            check_stokes(shape_setting(shapes, 2, CELLS_PARTLY_CURVED, 2, dim), SUMAC_FLOAT64,
                         SUMAC_GEOMETRY_AUTO);
        if (is_wanted_anywhere(false))
            check_stokes(shape_setting(shapes, 2, CELLS_AFFINE, 3, dim), SUMAC_FLOAT32, SUMAC_GEOMETRY_AUTO);
    }
}

static void check_block(sumac_operator *op, const setting *from, const setting *to,
                        reference_integrand *block)
{
    assert_int_equal(info_of_operator(op).columns, from->n);
    assert_int_equal(info_of_operator(op).rows, to->n);
    double *x = random_values(from->n, 1);
    double *want = reference_allocate(to->n, sizeof *want);
    add_block(from, to, block, x, want);
    assert_results_agree(op, product_of(op, x), want, "block");
    free(x);
}

/* b loses the divergence of the boundary values, and keeps its fixed entries. */
static void check_lifting(sumac_operator *op, const setting *u, const setting *p)
{
    const reference_form form = {u->reference, p->reference, SUMAC_GAUSS, u->reference->nodes.n,
                                 .integrand = divergence_block};
    double *given = random_values(u->n, 1), *before = random_values(p->n, 2);
    double *boundary = reference_allocate(u->n, sizeof *boundary);
    set_fixed(u->fixed, boundary, 1, given);
    double *want = expected_residual(&form, p->fixed, boundary);
    for (int64_t i = 0; i < p->n; i++) want[i] = before[i] - want[i];
    sumac_vector *values = vector_of(given, u->n, SUMAC_FLOAT64), *b = vector_of(before, p->n, SUMAC_FLOAT64);
    assert_ok(sumac_operator_lift(op, values, b));
    assert_results_agree(op, values_of(b), want, "lifted b");
    sumac_vector_destroy(values);
    sumac_vector_destroy(b);
    free(given);
    free(before);
    free(boundary);
}

static void a_rectangular_operator_and_its_transpose_agree(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 2)) continue;
        mixed_spaces pair = mixed_create(adaptive_setting(dim, 3, dim));
        const setting *u = &pair.velocity, *p = &pair.pressure;
        const sumac_field test = {"q", p->space, p->fixed};
        sumac_operator *op = operator_from_file(u->space, "divergence",
                                                SUMAC_OPERATOR(u->fixed, .fields = &test, .n_fields = 1));
        sumac_operator *transpose = NULL;
        assert_ok(sumac_operator_create_transpose(op, &transpose));
        check_block(op, u, p, divergence_block);
        check_block(transpose, p, u, gradient_block);
        check_lifting(op, u, p);

        sumac_vector *diagonal = vector_of(NULL, p->n, SUMAC_FLOAT64);
        assert_refused(sumac_operator_diagonal(op, diagonal), SUMAC_ERROR_ARGUMENT, "square");
        sumac_vector_destroy(diagonal);
        sumac_operator_destroy(op);
        sumac_operator_destroy(transpose);
        mixed_destroy(&pair);
    }
}

/* ---- physics/transport.c: a read-only field, data, the position and the tag ---- */

typedef struct {
    const reference_space *wind_space;
    double *wind;
    double *conductivity; /* [cell][row][column] */
    double *rates;        /* [cell][2][point] */
    row_points rows;
} transport_data;

static int64_t point_index(const row_points *rows, const reference_point *at)
{
    for (int64_t k = rows->offsets[at->cell]; k < rows->offsets[at->cell + 1]; k++) {
        const double *x = rows->x[k];
        if (fabs(x[0] - at->x[0]) + fabs(x[1] - at->x[1]) + fabs(x[2] - at->x[2]) < 1e-12)
            return k - rows->offsets[at->cell];
    }
    fail_msg("the operator has no point at (%g, %g, %g)", at->x[0], at->x[1], at->x[2]);
    return 0;
}

/* Of an adaptive_setting, or of a shape_setting with two layers. */
static bool has_tag_7(const reference_space *space, const reference_point *at)
{
    if (space->n_hanging) return at->x[0] > at->x[1];
    const double inside[3] = {0.3, 0.3, at->dim == 3 ? 0.25 : 0};
    return reference_map(space, at->cell, inside).x[at->dim - 1] > 0.5;
}

static void transport(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    const transport_data *data = context;
    const int dim = at->dim;
    const int64_t first = data->rows.offsets[at->cell], points = data->rows.offsets[at->cell + 1] - first;
    const double *rates = data->rates + 2 * first + point_index(&data->rows, at);
    reference_jet wind[3];
    reference_evaluate(data->wind_space, data->wind, at, wind);
    const double rate = has_tag_7(data->wind_space, at) ? rates[0] * exp(at->x[0])
                                                        : -rates[points] * fabs(at->x[dim - 1] - 2);
    v->value = (wind[0].gradient[1] + rate) * u->value;
    for (int i = 0; i < dim; i++) {
        v->value += wind[i].value * u->gradient[i];
        v->gradient[i] = dot_values(data->conductivity + (at->cell * dim + i) * dim, u->gradient, dim);
    }
}

/* Gives the vector, and `*values`, new random numbers. */
static void refill(sumac_vector *vector, double **values, int64_t length, uint64_t seed)
{
    free(*values);
    *values = random_values(length, seed);
    assert_ok(sumac_vector_set_values(vector, *values, length));
}

/* Destroys the setting, which has degree 2. */
static void check_transport(setting place, int wind_degree, sumac_precision precision,
                            sumac_geometry geometry)
{
    const int dim = place.reference->dim;
    setting air = setting_beside(&place, wind_degree, dim);
    air.fixed = constraints_at_random(air.space);
    transport_data data = {.wind_space = air.reference};
    reference_form form = form_on(&place, transport);
    form.points = wind_degree > 2 ? wind_degree + 1 : 3;
    form.context = &data;

    const sumac_field field = {"wind", air.space, air.fixed};
    sumac_operator *op =
        operator_from_file(place.space, "transport",
                           SUMAC_OPERATOR(place.fixed, .precision = precision, .geometry = geometry,
                                          .fields = &field, .n_fields = 1));
    const sumac_operator_info info = info_of_operator(op);
    data.rows = row_points_of(op, dim);
    const int64_t n_conductivity = info.data_rows * dim * dim, n_rates = 2 * data.rows.n_points;
    sumac_vector *wind = vector_of(NULL, air.n, precision);
    sumac_vector *conductivity = vector_of(NULL, n_conductivity, precision);
    sumac_vector *rates = vector_of(NULL, n_rates, precision);
    assert_ok(sumac_operator_set_field(op, "wind", wind));
    assert_ok(sumac_operator_set_cell_data(op, "conductivity", conductivity));
    assert_ok(sumac_operator_set_point_data(op, "rates", rates));
    for (uint64_t round = 0; round < 2; round++) {
        refill(wind, &data.wind, air.n, 10 + round);
        refill(conductivity, &data.conductivity, n_conductivity, 20 + round);
        refill(rates, &data.rates, n_rates, 30 + round);
        assert_product_matches(op, &form, place.fixed);
    }
    sumac_vector_destroy(wind);
    sumac_vector_destroy(conductivity);
    sumac_vector_destroy(rates);
    assert_operator_matches(op, &form, place.fixed);
    assert_int_equal(info_of_operator(op).setup_copies, info.setup_copies);

    free(data.wind);
    free(data.conductivity);
    free(data.rates);
    row_points_free(&data.rows);
    sumac_operator_destroy(op);
    setting_destroy(&air);
    setting_destroy(&place);
}

static void fields_data_position_and_tag_reach_the_physics(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (is_wanted(dim == 2))
            check_transport(adaptive_setting(dim, 2, 1), 1, SUMAC_FLOAT64, SUMAC_GEOMETRY_AUTO);
        if (is_wanted(false))
            check_transport(adaptive_setting(dim, 2, 1), 3, SUMAC_FLOAT32, SUMAC_GEOMETRY_STORED);
    }
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++)
        if (is_wanted(false))
            check_transport(shape_setting(shapes, 2, CELLS_PARTLY_CURVED, 2, 1), shapes % 2 ? 2 : 1,
                            SUMAC_FLOAT64, SUMAC_GEOMETRY_AUTO);
}

static void ordinary(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    const double x = at->x[0], y = at->x[1], s = sin(M_PI * x);
    const double shell = pow(fmin(2 * y, 1), 1.5) + x * x + fmax(y, 0.5) + y + 2 + atan(x) + tanh(x) + 2;
    v->value = (x * x + y * y < 0.49 ? 1 + s / 2 + s * s / 4 : shell) * u->value;
}

static void ordinary_c_works_in_a_physics(void **state)
{
    for (sumac_precision precision = SUMAC_FLOAT64; precision <= SUMAC_FLOAT32; precision++) {
        if (!is_wanted(precision == SUMAC_FLOAT32)) continue;
        setting place = setting_create(box_mesh(2, 4, 0.2), 2, 1);
        sumac_operator *op =
            operator_from_file(place.space, "ordinary", SUMAC_OPERATOR(.precision = precision));
        const reference_form form = form_on(&place, ordinary);
        assert_product_matches(op, &form, NULL);
        sumac_operator_destroy(op);
        setting_destroy(&place);
    }
}

/* ---- physics/flux.c: outputs and integrals ---- */

/* Cells outside the tag must still hold NaN. */
static void check_stored_flux(const setting *place, sumac_operator *op, const double *u, const double *flux)
{
    const reference_space *space = place->reference;
    const reference_rule rule = reference_rule_create(SUMAC_GAUSS, space->nodes.n);
    const int dim = space->dim, points = reference_tensor_size(&rule, dim);
    double *positions = reference_allocate(space->n_cells * points * dim, sizeof *positions);
    assert_ok(sumac_operator_get_points(op, positions, space->n_cells * points * dim));
    for (int64_t cell = 0; cell < space->n_cells; cell++)
        for (int q = 0; q < points; q++) {
            double xi[3];
            reference_tensor_point(&rule, dim, q, xi);
            const reference_point at = reference_map(space, cell, xi);
            reference_jet jet;
            reference_evaluate(space, u, &at, &jet);
            for (int i = 0; i < dim; i++) {
                const double stored = flux[(cell * dim + i) * points + q];
                assert_near(positions[(cell * points + q) * dim + i], at.x[i], 1e-14);
                if (at.x[0] > at.x[1])
                    assert_near(stored, variable_coefficient(at.x) * jet.gradient[i], 1e-11);
                else
                    assert_true(isnan(stored));
            }
        }
    free(positions);
}

static void an_apply_stores_its_output_at_the_points_of_its_cells(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 2)) continue;
        setting place = adaptive_setting(dim, 2, 1);
        sumac_operator *op = operator_from_file(place.space, "flux", SUMAC_OPERATOR(.tag = "7"));
        const sumac_operator_info info = info_of_operator(op);
        sumac_vector *data = vector_of(NULL, info.data_rows * dim * info.points_per_cell, SUMAC_FLOAT64);
        double *u = random_values(place.n, 1), *other = random_values(place.n, 2);
        assert_ok(sumac_operator_set_function(op, "c", coefficient_function, NULL, 1));
        assert_ok(sumac_operator_set_output(op, "flux", data));
        free(product_of(op, u));

        /* None of these may write it. */
        free(diagonal_of(op));
        assert_ok(sumac_operator_set_output(op, "flux", NULL));
        free(product_of(op, other));

        double *flux = values_of(data);
        check_stored_flux(&place, op, u, flux);
        free(flux);
        free(u);
        free(other);
        sumac_vector_destroy(data);
        sumac_operator_destroy(op);
        setting_destroy(&place);
    }
}

static void saddle(const double *x, double *values, void *context)
{
    values[0] = x[0] * x[1] + 3 * x[1];
}

static void integrals_are_exact_and_repeat_on_any_number_of_threads(void **state)
{
    const int usual_threads = omp_get_max_threads();
    sumac_mesh *mesh = unstructured_mesh(2, test_device_is_emulated() ? 3 : 7, 0.6, 5);
    sumac_space *space = space_on(mesh, 2, 1);
    const int64_t n = unknowns_of(space);
    double *u = reference_allocate(n, sizeof *u);
    assert_ok(sumac_space_interpolate(space, saddle, NULL, u, n));
    sumac_vector *x = vector_of(u, n, SUMAC_FLOAT64);
    double first = 0;
    for (int threads = 1; threads <= 5; threads += 2) {
        omp_set_num_threads(threads);
        sumac_operator *op = operator_from_file(space, "flux", NULL);
        const double energy = integral_of(op, u, "energy");
        if (threads == 1) first = energy;
        assert_near(energy, first, 0);
        assert_near(energy, 1.0 / 3 + 37.0 / 3, 1e-12);
        double total[2] = {0};
        assert_ok(sumac_operator_integrate(op, x, "total_flux", total, 2));
        assert_near(total[0], 0.5, 1e-12);
        assert_near(total[1], 3.5, 1e-12);
        sumac_operator_destroy(op);
    }
    omp_set_num_threads(usual_threads);
    free(u);
    sumac_vector_destroy(x);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stokes_agrees_on_an_unstructured_mesh_with_hanging_nodes),
        cmocka_unit_test(taylor_hood_agrees_on_every_shape),
        cmocka_unit_test(a_rectangular_operator_and_its_transpose_agree),
        cmocka_unit_test(fields_data_position_and_tag_reach_the_physics),
        cmocka_unit_test(ordinary_c_works_in_a_physics),
        cmocka_unit_test(an_apply_stores_its_output_at_the_points_of_its_cells),
        cmocka_unit_test(integrals_are_exact_and_repeat_on_any_number_of_threads),
    };
    return RUN_ON_DEVICE(tests);
}

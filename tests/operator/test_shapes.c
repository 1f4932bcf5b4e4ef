/* Operators on triangles, tetrahedra, prisms and pyramids, alone and mixed with tensor cells. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "operator/fixture.h"

/* The degree up to which a short run goes. */
static int high_degree(shape_set shapes)
{
    return shapes <= TETRAHEDRA ? 8 : 5;
}

/* ---- Entry by entry, against the reference ---- */

/* Affine cells with a constant coefficient need no points, so both coefficients come in turn. */
static void check_scenario(shape_set shapes, int n, cell_form form, const scenario *plan)
{
    fixture *setup = fixture_create(shape_mesh(shapes, n, form), plan);
    const int64_t cells = info_of_mesh(setup->mesh).cells;
    if (plan->geometry == SUMAC_GEOMETRY_STORED || form == CELLS_CURVED)
        assert_int_equal(setup->info.stored_cells, cells);
    else if (form == CELLS_AFFINE)
        assert_int_equal(setup->info.affine_cells, cells);
    else if (form == CELLS_PARTLY_CURVED)
        assert_true(setup->info.affine_cells > 0 && setup->info.stored_cells > 0);
    fixture_set_coefficient(setup, COEFFICIENT_CONSTANT);
    assert_apply_agrees(setup);
    assert_diagonal_agrees(setup);
    fixture_set_coefficient(setup, COEFFICIENT_VARIABLE);
    assert_apply_agrees(setup);
    fixture_destroy(setup);
}

static void each_degree_agrees_on_each_form_of_cells(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++)
        for (int degree = 1; degree <= high_degree(shapes); degree++)
            for (cell_form form = 0; form < CELL_FORMS; form++) {
                const bool in_sample = device_is_cpu()
                                           ? degree <= 3 || (form == CELLS_PARTLY_CURVED && degree != 7)
                                           : degree == 2 && form == CELLS_PARTLY_CURVED;
                if (is_wanted_anywhere(in_sample))
                    check_scenario(
                        shapes, 2, form,
                        SCENARIO(.physics = (degree + form) % 3, .degree = degree, .fix = FIX_AT_RANDOM));
            }
}

static void other_rules_precisions_and_components_agree(void **state)
{
    static const scenario plans[] = {
        {LAPLACE, .degree = 2, .geometry = SUMAC_GEOMETRY_STORED},
        {HELMHOLTZ, .degree = 3, .precision = SUMAC_FLOAT32},
        {LAPLACE, .degree = 2, .components = 3, .points = 4, .fix = FIX_BOUNDARY},
        {MASS, .degree = 1, .components = 2, .points = 3, .fix = FIX_AT_RANDOM},
        /* Too few points for an exact matrix. */
        {HELMHOLTZ, .degree = 3, .points = 2},
        {LAPLACE, .degree = 3, .points = 1},
    };
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++)
        for (size_t k = 0; k < sizeof plans / sizeof *plans; k++)
            if (is_wanted(shapes == TETRAHEDRA && k < 2))
                check_scenario(shapes, 2, k % 2 ? CELLS_AFFINE : CELLS_PARTLY_CURVED, &plans[k]);
}

/* Some thousands of cells fill several batches, patches and tasks. */
static void many_cells_agree(void **state)
{
    static const int sides[SHAPE_SETS] = {40, 40, 8, 10, 9, 9};
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++)
        for (int degree = 1; degree <= 3; degree++)
            for (cell_form form = CELLS_STRAIGHT; form <= CELLS_PARTLY_CURVED; form += 2) {
                const bool in_sample = shapes == TETRAHEDRA ? degree == 1 + (form == CELLS_STRAIGHT)
                                                            : shapes == MIXED_3D && degree + form == 2;
                if (is_wanted_anywhere(in_sample))
                    assert_scenario_agrees(shape_mesh(shapes, sides[shapes] - 2 * (degree - 1), form),
                                           SCENARIO(LAPLACE, .degree = degree, .fix = FIX_BOUNDARY));
            }
}

static const double wind[3] = {3, -2, 1};

static void elasticity(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    for (int i = 0; i < at->dim; i++)
        for (int j = 0; j < at->dim; j++) {
            v[i].gradient[j] += u[i].gradient[j] + u[j].gradient[i];
            v[i].gradient[i] += 3 * u[j].gradient[j];
        }
}

static void advection(const reference_point *at, const reference_jet *u, reference_jet *v, void *transposed)
{
    for (int i = 0; i < 3; i++) {
        v->gradient[i] = u->gradient[i] + (transposed ? wind[i] * u->value : 0);
        v->value += transposed ? 0 : wind[i] * u->gradient[i];
    }
}

/* Destroys the operator. */
static void check_all_jobs(sumac_operator *op, const reference_form *form, const setting *place)
{
    double *x = random_values(place->n, 3);
    assert_operator_matches(op, form, place->fixed);
    assert_results_agree(op, assembled_product_of(op, x), product_of(op, x), "the matrix");
    free(x);
    sumac_operator_destroy(op);
}

static void elasticity_advection_and_its_transpose_agree(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++)
        for (int degree = 1; degree <= 4; degree++) {
            if (!is_wanted_anywhere(degree == 2 && (device_is_cpu() || shapes == TETRAHEDRA))) continue;
            const int dim = shape_set_dim(shapes);
            setting place = shape_setting(shapes, 2, CELLS_PARTLY_CURVED, degree, dim);
            sumac_operator *op = operator_of(place.space, sumac_elasticity(), SUMAC_OPERATOR(place.fixed));
            reference_form form = form_on(&place, elasticity);
            set_scalar(op, "lambda", 3);
            check_all_jobs(op, &form, &place);

            setting scalar = setting_beside(&place, degree, 1);
            sumac_operator *transpose = NULL;
            op = operator_of(scalar.space, sumac_advection_diffusion(), NULL);
            assert_ok(sumac_operator_set_parameter(op, "velocity", wind, dim));
            assert_ok(sumac_operator_create_transpose(op, &transpose));
            form = form_on(&scalar, advection);
            check_all_jobs(op, &form, &scalar);
            form.context = transpose;
            check_all_jobs(transpose, &form, &scalar);
            setting_destroy(&scalar);
            setting_destroy(&place);
        }
}

/* ---- The spaces hold polynomials, so v . A u is an integral over the unit box. That needs neither the
 * library's nodes nor its rules. ---- */

/* Component c is (a . x + b)^degree, with other a and b for each component and seed. */
typedef struct {
    int dim, degree, components, seed;
} polynomial;

static reference_jet jet_of(const polynomial *f, int c, const double x[3])
{
    const double a[3] = {cos(1 + c + 3 * f->seed) / 2, sin(2 + c + 2 * f->seed) / 2,
                         f->dim == 3 ? cos(2 * c + f->seed) / 3 : 0};
    const double base = dot_values(a, x, 3) + 0.7, slope = f->degree * pow(base, fmax(0, f->degree - 1));
    return (reference_jet){pow(base, f->degree), {slope * a[0], slope * a[1], slope * a[2]}};
}

static void evaluate(const double *x, double *values, void *context)
{
    const polynomial *f = context;
    for (int c = 0; c < f->components; c++) values[c] = jet_of(f, c, x).value;
}

static double *interpolate(const sumac_space *space, polynomial f)
{
    double *values = reference_allocate(unknowns_of(space), sizeof *values);
    assert_ok(sumac_space_interpolate(space, evaluate, &f, values, unknowns_of(space)));
    return values;
}

static double integrand_at(reference_integrand *integrand, const reference_point *at, polynomial u,
                           polynomial v)
{
    reference_jet trial[3] = {0}, test[3] = {0};
    for (int c = 0; c < u.components; c++) trial[c] = jet_of(&u, c, at->x);
    integrand(at, trial, test, NULL);
    double sum = 0;
    for (int c = 0; c < v.components; c++) {
        const reference_jet jet = jet_of(&v, c, at->x);
        sum += test[c].value * jet.value + dot_values(test[c].gradient, jet.gradient, 3);
    }
    return sum;
}

/* Over the box's side with this tag, or for 0 over the box. */
static double exact_integral(reference_integrand *integrand, int tag, polynomial u, polynomial v)
{
    const reference_rule rule = reference_rule_create(SUMAC_GAUSS, u.degree + 2);
    const int dim = u.dim, axis = (tag - 1) / 2;
    double sum = 0;
    for (int q = 0; q < reference_tensor_size(&rule, dim) / (tag ? rule.n : 1); q++) {
        reference_point at = {.dim = dim};
        const double weight = reference_tensor_point(&rule, tag ? dim - 1 : dim, q, at.x);
        if (tag) {
            at.x[dim - 1] = at.x[axis];
            at.x[axis] = (tag - 1) % 2;
            at.normal[axis] = 2 * at.x[axis] - 1;
        }
        sum += weight * integrand_at(integrand, &at, u, v);
    }
    return sum;
}

/* v . A u, within the rounding of its terms. */
static void assert_pairing(sumac_operator *op, const sumac_space *trial, polynomial u,
                           const sumac_space *test, polynomial v, double want)
{
    double *x = interpolate(trial, u), *z = interpolate(test, v), *y = product_of(op, x), size = fabs(want);
    for (int64_t i = 0; i < unknowns_of(test); i++) size += fabs(y[i] * z[i]);
    const double share = info_of_operator(op).precision == SUMAC_FLOAT32 ? 1e-4 : 1e-11;
    assert_near(dot_values(z, y, unknowns_of(test)), want, share * size);
    free(x);
    free(y);
    free(z);
}

static void sloping(const double *x, double *value, void *context)
{
    *value = 1 + x[0] + 2 * x[1];
}

static void helmholtz(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    *v = *u;
    v->value *= 1 + at->x[0] + 2 * at->x[1];
}

static void nitsche(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    v->value = (1 + at->x[0] + 2 * at->x[1]) * u->value - dot_values(u->gradient, at->normal, 3);
    for (int i = 0; i < 3; i++) v->gradient[i] = u->value / 2 * at->normal[i];
}

static void divergence(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    for (int i = 0; i < at->dim; i++) v->value -= u[i].gradient[i];
}

static void check_cell_term(const sumac_mesh *mesh, int degree)
{
    const sumac_mesh_info info = info_of_mesh(mesh);
    const polynomial u = {info.dim, degree / info.geometry_degree, 1, 0}, v = {u.dim, u.degree, 1, 1};
    sumac_space *space = space_on(mesh, degree, 1);
    sumac_operator *op =
        operator_of(space, sumac_helmholtz(), SUMAC_OPERATOR(.points = degree + 2 * info.geometry_degree));
    assert_ok(sumac_operator_set_function(op, "c", sloping, NULL, 1));
    assert_pairing(op, space, u, space, v, exact_integral(helmholtz, 0, u, v));
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
}

static void cell_terms_integrate_polynomials_exactly(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++)
        for (int geometry_degree = 1; geometry_degree <= 2; geometry_degree++) {
            sumac_mesh *mesh = shape_mesh(shapes, 2, geometry_degree == 1 ? CELLS_STRAIGHT : CELLS_CURVED);
            const int highest = shapes < TETRAHEDRA ? SUMAC_MAX_DEGREE : high_degree(shapes) + 2;
            for (int degree = geometry_degree; degree <= highest; degree++)
                if (is_wanted_anywhere(degree == 4 || (device_is_cpu() && degree <= 2)))
                    check_cell_term(mesh, degree);
            sumac_mesh_destroy(mesh);
        }
}

/* With 3 cubes a side, prisms and pyramids have faces of both shapes in the boundary. */
static void face_terms_integrate_polynomials_exactly(void **state)
{
    static const char *const tags[] = {NULL, "1", "2", "3", "4", "5", "6"};
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++) {
        if (!is_wanted(shapes == MIXED_2D)) continue;
        const int dim = shape_set_dim(shapes);
        const polynomial u = {dim, 2, 1, 0}, v = {dim, 2, 1, 1};
        sumac_mesh *mesh = shape_mesh(shapes, 3, CELLS_STRAIGHT);
        sumac_space *space = space_on(mesh, 2, 1);
        double whole = 0;
        for (int tag = 2 * dim; tag >= 0; tag--) {
            sumac_operator *op = operator_from_file(
                space, "nitsche", SUMAC_OPERATOR(.domain = SUMAC_ON_FACES, .tag = tags[tag]));
            assert_ok(sumac_operator_set_function(op, "c", sloping, NULL, 1));
            const double want = tag ? exact_integral(nitsche, tag, u, v) : whole;
            if (!tag) assert_int_equal(info_of_operator(op).data_rows, info_of_mesh(mesh).boundary_faces);
            assert_pairing(op, space, u, space, v, want);
            whole += want;
            sumac_operator_destroy(op);
        }
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

/* The curved faces with the tag 9 span the box, and their normals point along its last axis. */
static void a_pressure_on_inner_faces_pushes_against_their_normal(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++) {
        if (!is_wanted(shapes == MIXED_2D)) continue;
        const int dim = shape_set_dim(shapes);
        sumac_mesh *mesh = shape_mesh(shapes, 3, CELLS_CURVED);
        sumac_space *space = space_on(mesh, 2, dim);
        sumac_operator *op =
            operator_of(space, sumac_pressure(), SUMAC_OPERATOR(.domain = SUMAC_ON_FACES, .tag = "9"));
        double *forces = product_of(op, NULL), total[3] = {0};
        for (int64_t i = 0; i < unknowns_of(space); i++) total[i % dim] += forces[i];
        for (int i = 0; i < dim; i++) assert_near(total[i], -(i == dim - 1), 1e-13);
        free(forces);
        sumac_operator_destroy(op);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

static void fields_may_have_different_degrees(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++) {
        if (!is_wanted(shapes == TETRAHEDRA)) continue;
        const int dim = shape_set_dim(shapes);
        sumac_mesh *mesh = shape_mesh(shapes, 2, CELLS_AFFINE);
        sumac_space *velocity = space_on(mesh, 3, dim), *pressure = space_on(mesh, 2, 1);
        sumac_operator *op =
            operator_from_file(velocity, "divergence",
                               SUMAC_OPERATOR(.fields = &(sumac_field){"q", pressure, NULL}, .n_fields = 1));
        sumac_operator *transpose = NULL;
        assert_ok(sumac_operator_create_transpose(op, &transpose));
        const polynomial u = {dim, 3, dim, 0}, q = {dim, 2, 1, 1};
        assert_pairing(op, velocity, u, pressure, q, exact_integral(divergence, 0, u, q));
        assert_pairing(transpose, pressure, q, velocity, u, exact_integral(divergence, 0, u, q));
        sumac_operator_destroy(transpose);
        sumac_operator_destroy(op);
        sumac_space_destroy(pressure);
        sumac_space_destroy(velocity);
        sumac_mesh_destroy(mesh);
    }
}

/* ---- Jobs and data where the shapes are mixed ---- */

/* [column][row], from one apply for each column. */
static double *columns_of(sumac_operator *op, int64_t n)
{
    double *columns = reference_allocate(n * n, sizeof *columns), *unit = reference_allocate(n, sizeof *unit);
    for (int64_t j = 0; j < n; j++) {
        unit[j] = 1;
        double *y = product_of(op, unit);
        memcpy(columns + j * n, y, n * sizeof *y);
        unit[j] = 0;
        free(y);
    }
    free(unit);
    return columns;
}

static void assert_jobs_agree_with_the_columns(sumac_operator *op)
{
    const int64_t n = info_of_operator(op).rows;
    double *columns = columns_of(op, n), *x = random_values(n, 1), *old = random_values(n, 2);
    double *want[3]; /* the diagonal, A^T x, and 2 A x - 3 y */
    for (int k = 0; k < 3; k++) want[k] = reference_allocate(n, sizeof(double));
    for (int64_t i = 0; i < n; i++) {
        want[0][i] = columns[i * n + i];
        want[1][i] = dot_values(columns + i * n, x, n);
        want[2][i] = -3 * old[i];
        for (int64_t j = 0; j < n; j++) want[2][i] += 2 * columns[j * n + i] * x[j];
    }
    sumac_operator *transpose = NULL;
    sumac_matrix *matrix = NULL;
    assert_ok(sumac_operator_create_transpose(op, &transpose));
    assert_ok(sumac_matrix_create(the_device, NULL, &matrix));
    assert_ok(sumac_operator_assemble(op, matrix));
    sumac_vector *in = vector_of(x, n, SUMAC_FLOAT64);
    sumac_vector *by_loops = vector_of(old, n, SUMAC_FLOAT64), *by_matrix = vector_of(old, n, SUMAC_FLOAT64);
    assert_ok(sumac_operator_apply_scaled(op, 2, in, -3, by_loops));
    assert_ok(sumac_matrix_apply_scaled(matrix, 2, in, -3, by_matrix));
    assert_results_agree(op, diagonal_of(op), want[0], "the diagonal");
    assert_results_agree(op, product_of(transpose, x), want[1], "the transpose");
    assert_results_agree(op, values_of(by_matrix), values_of(by_loops), "the matrix");
    assert_results_agree(op, values_of(by_loops), want[2], "the scaled apply");
    sumac_vector_destroy(in);
    sumac_vector_destroy(by_loops);
    sumac_vector_destroy(by_matrix);
    sumac_matrix_destroy(matrix);
    sumac_operator_destroy(transpose);
    free(columns);
    free(x);
    free(old);
}

/* The tags leave entries of y that no loop writes, and loops without cells. */
static void check_jobs_with_tags(shape_set shapes, int degree)
{
    sumac_mesh *mesh = shape_mesh(shapes, 2, CELLS_CURVED);
    sumac_space *space = space_on(mesh, degree, shape_set_dim(shapes));
    sumac_constraints *fixed = constraints_at_random(space);
    sumac_operator *ops[4] = {
        operator_of(space, sumac_elasticity(), SUMAC_OPERATOR(.constraints = fixed, .tag = "7")),
        operator_from_file(space, "nitsche", SUMAC_OPERATOR(.constraints = fixed, .domain = SUMAC_ON_FACES)),
        operator_of(space, sumac_mass(),
                    SUMAC_OPERATOR(.constraints = fixed, .domain = SUMAC_ON_FACES, .tag = "1"))};
    assert_ok(sumac_operator_create_sum(3, ops, (double[]){1, 0.5, -2}, &ops[3]));
    for (int k = 0; k < 4; k++) assert_jobs_agree_with_the_columns(ops[k]);
    for (int k = 0; k < 4; k++) sumac_operator_destroy(ops[k]);
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void every_job_agrees_with_the_applies(void **state)
{
    if (is_wanted(true)) check_jobs_with_tags(MIXED_2D, 3);
    if (is_wanted(false)) check_jobs_with_tags(MIXED_3D, 1);
}

static void check_jacobian(shape_set shapes)
{
    sumac_mesh *mesh = shape_mesh(shapes, 2, CELLS_PARTLY_CURVED);
    sumac_space *space = space_on(mesh, 2, 1);
    const int64_t n = unknowns_of(space);
    const double step = 1e-6;
    double *u = random_values(n, 1), *direction = random_values(n, 2);
    sumac_vector *at = vector_of(u, n, SUMAC_FLOAT64);
    sumac_operator *residual = operator_from_file(space, "minimal_surface", NULL), *jacobian = NULL;
    assert_ok(sumac_operator_create_jacobian(residual, at, NULL, &jacobian));
    for (int64_t i = 0; i < n; i++) u[i] += step * direction[i];
    double *want = product_of(residual, u);
    for (int64_t i = 0; i < n; i++) u[i] -= 2 * step * direction[i];
    double *behind = product_of(residual, u), *got = product_of(jacobian, direction);
    for (int64_t i = 0; i < n; i++) want[i] = (want[i] - behind[i]) / (2 * step);
    assert_values_within(got, want, n, 1e-7, "the Jacobian");
    double *const arrays[] = {u, direction, want, behind, got};
    for (int k = 0; k < 5; k++) free(arrays[k]);
    sumac_operator_destroy(jacobian);
    sumac_operator_destroy(residual);
    sumac_vector_destroy(at);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void a_jacobian_is_the_derivative_of_its_residual(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++)
        if (is_wanted(shapes == TETRAHEDRA)) check_jacobian(shapes);
}

/* The flux c grad u is stored at each point of the rows that run. c is the row's number plus 1. */
static void check_rows(shape_set shapes, const sumac_operator_options *options)
{
    const int dim = shape_set_dim(shapes);
    const polynomial f = {dim, 2, 1, 0};
    sumac_mesh *mesh = shape_mesh(shapes, 2, CELLS_AFFINE);
    sumac_space *space = space_on(mesh, 2, 1);
    sumac_operator *op = operator_from_file(space, "flux", options);
    row_points rows = row_points_of(op, dim);
    int32_t *colors = reference_allocate(rows.n_rows, sizeof *colors);
    double *c = reference_allocate(rows.n_rows, sizeof *c);
    for (int row = 0; row < rows.n_rows; row++) c[row] = row + 1;
    assert_ok(sumac_operator_get_colors(op, colors, rows.n_rows));
    sumac_vector *by_cell = vector_of(c, rows.n_rows, SUMAC_FLOAT64);
    sumac_vector *stored = vector_of(NULL, dim * rows.n_points, SUMAC_FLOAT64);
    assert_ok(sumac_operator_set_cell_data(op, "c", by_cell));
    assert_ok(sumac_operator_set_output(op, "flux", stored));

    double *u = interpolate(space, f), *y = product_of(op, u), *flux = values_of(stored);
    bool rows_differ = false;
    for (int row = 0; row < rows.n_rows; row++) {
        const int64_t first = rows.offsets[row], points = rows.offsets[row + 1] - first;
        rows_differ |= points != rows.offsets[1];
        assert_int_equal(colors[row] >= 0, !options->tag || rows.x[first][dim - 1] > 0.5);
        for (int64_t k = 0; k < dim * points; k++) {
            const double got = flux[dim * first + k];
            const double want = c[row] * jet_of(&f, 0, rows.x[first + k % points]).gradient[k / points];
            assert_true(colors[row] < 0 ? isnan(got) : fabs(got - want) < 1e-13 * (10 + row));
        }
    }
    assert_int_equal(info_of_operator(op).points_per_cell, rows_differ ? 0 : rows.offsets[1]);
    assert_true(rows_differ || shapes != MIXED_3D);
    const double energy = integral_of(op, u, "energy");
    assert_near(dot_values(u, y, unknowns_of(space)), energy, 1e-12 * energy);
    void *const arrays[] = {colors, c, u, y, flux};
    for (int k = 0; k < 5; k++) free(arrays[k]);
    row_points_free(&rows);
    sumac_vector_destroy(by_cell);
    sumac_vector_destroy(stored);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void data_has_a_row_for_each_cell_or_face_of_each_shape(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++) {
        if (is_wanted(shapes == MIXED_3D)) check_rows(shapes, SUMAC_OPERATOR(.tag = "7"));
        if (is_wanted(false)) check_rows(shapes, SUMAC_OPERATOR(.domain = SUMAC_ON_FACES));
    }
}

static void a_promise_is_probed_on_each_shape(void **state)
{
    sumac_physics *physics = NULL;
    assert_ok(
        sumac_physics_create("cubic.c",
                             "#include <sumac/pointwise.h>\n"
                             "SUMAC_TRIAL(u, scalar, value)\nSUMAC_TEST(v, scalar, value)\n"
                             "SUMAC_PARAMETER(c, scalar, 0)\nSUMAC_PROPERTIES(linear)\n"
                             "SUMAC_POINTWISE(in, out) { out->v = in->u * (1 + in->c * in->u * in->u); }\n",
                             &physics));
    sumac_mesh *mesh = shape_mesh(MIXED_3D, 2, CELLS_STRAIGHT);
    const sumac_mesh_info info = info_of_mesh(mesh);
    sumac_space *space = space_on(mesh, 1, 1);
    sumac_operator *op = operator_of(space, physics, NULL);
    sumac_vector *y = vector_of(NULL, unknowns_of(space), SUMAC_FLOAT64);
    for (int b = 0; b < info.blocks; b++) {
        sumac_block_info block = {.size = sizeof block};
        assert_ok(sumac_mesh_get_block(mesh, b, &block));
        double *c = reference_allocate(info.cells, sizeof *c);
        c[block.first_cell] = 1;
        sumac_vector *data = vector_of(c, info.cells, SUMAC_FLOAT64);
        free(c);
        assert_ok(sumac_operator_set_cell_data(op, "c", data));
        assert_refused(sumac_operator_diagonal(op, y), SUMAC_ERROR_ARGUMENT, "is not linear");
        set_scalar(op, "c", 0);
        assert_ok(sumac_operator_diagonal(op, y));
        sumac_vector_destroy(data);
    }
    sumac_vector_destroy(y);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_physics_destroy(physics);
}

static void lobatto_rules_are_refused_by_name(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++) {
        if (shapes == MIXED_2D || shapes == MIXED_3D) continue;
        sumac_mesh *mesh = shape_mesh(shapes, 1, CELLS_AFFINE);
        sumac_space *space = space_on(mesh, 2, 1);
        sumac_operator *op = NULL;
        assert_refused(sumac_operator_create(the_device, space, sumac_mass(),
                                             SUMAC_OPERATOR(.quadrature = SUMAC_LOBATTO), &op),
                       SUMAC_ERROR_UNSUPPORTED, shape_set_names[shapes]);
        assert_null(op);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_degree_agrees_on_each_form_of_cells),
        cmocka_unit_test(other_rules_precisions_and_components_agree),
        cmocka_unit_test(many_cells_agree),
        cmocka_unit_test(elasticity_advection_and_its_transpose_agree),
        cmocka_unit_test(cell_terms_integrate_polynomials_exactly),
        cmocka_unit_test(face_terms_integrate_polynomials_exactly),
        cmocka_unit_test(a_pressure_on_inner_faces_pushes_against_their_normal),
        cmocka_unit_test(fields_may_have_different_degrees),
        cmocka_unit_test(every_job_agrees_with_the_applies),
        cmocka_unit_test(a_jacobian_is_the_derivative_of_its_residual),
        cmocka_unit_test(data_has_a_row_for_each_cell_or_face_of_each_shape),
        cmocka_unit_test(a_promise_is_probed_on_each_shape),
        cmocka_unit_test(lobatto_rules_are_refused_by_name),
    };
    /* Each loop costs the emulator a compilation. */
    const struct CMUnitTest sample[] = {cmocka_unit_test(lobatto_rules_are_refused_by_name)};
    if (!test_device_is_emulated() || test_is_full()) return RUN_ON_DEVICE(tests);
    print_message("The other tests are left to a full run\n");
    return RUN_ON_DEVICE(sample);
}

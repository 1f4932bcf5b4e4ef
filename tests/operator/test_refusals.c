/* Bad input gets a status and a message that names the cause, and changes nothing. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/device.h"
#include "operator/compare.h"

#define ARGUMENT SUMAC_ERROR_ARGUMENT

/* Laplace of degree 2 on four squares, with a vector on each side. */
typedef struct {
    setting place;
    sumac_operator *op;
    sumac_vector *x, *y;
    double *values;       /* of both vectors */
    int64_t bytes_before; /* in use on the device */
} scene;

static int scene_open(void **state)
{
    scene *s = *state = reference_allocate(1, sizeof *s);
    s->bytes_before = info_of_device().bytes_in_use;
    s->place = setting_create(box_mesh(2, 2, 0), 2, 1);
    s->op = operator_of(s->place.space, sumac_laplace(), NULL);
    s->values = random_values(s->place.n, 1);
    s->x = vector_of(s->values, s->place.n, SUMAC_FLOAT64);
    s->y = vector_of(s->values, s->place.n, SUMAC_FLOAT64);
    return 0;
}

/* After any refusal y is as it was, the operator still works, and no device memory is lost. */
static int scene_close(void **state)
{
    scene *s = *state;
    double *y = values_of(s->y);
    assert_memory_equal(y, s->values, s->place.n * sizeof *y);
    const reference_form form = form_on(&s->place, laplace_integrand);
    assert_product_matches(s->op, &form, NULL);
    sumac_vector_destroy(s->x);
    sumac_vector_destroy(s->y);
    sumac_operator_destroy(s->op);
    setting_destroy(&s->place);
    assert_int_equal(info_of_device().bytes_in_use, s->bytes_before);
    free(y);
    free(s->values);
    free(s);
    return 0;
}

/* The status of a creation that must leave its output empty. */
static sumac_status create(const scene *s, const sumac_physics *physics,
                           const sumac_operator_options *options)
{
    sumac_operator *op = s->op;
    const sumac_status status = sumac_operator_create(the_device, s->place.space, physics, options, &op);
    assert_null(op);
    return status;
}

static void null_is_refused_by_every_call(void **state)
{
    const scene *s = *state;
    sumac_operator *op = NULL;
    sumac_physics *physics = NULL;
    sumac_cell_data *data = NULL;
    double value = 1;
    const sumac_status statuses[] = {
        sumac_operator_create(NULL, s->place.space, sumac_mass(), NULL, &op),
        sumac_operator_create(the_device, NULL, sumac_mass(), NULL, &op),
        sumac_operator_create(the_device, s->place.space, NULL, NULL, &op),
        sumac_operator_create(the_device, s->place.space, sumac_mass(), NULL, NULL),
        create(s, sumac_mass(), SUMAC_OPERATOR(.n_fields = 1)),
        create(s, sumac_mass(),
               SUMAC_OPERATOR(.fields = &(sumac_field){.space = s->place.space}, .n_fields = 1)),
        create(s, sumac_mass(), SUMAC_OPERATOR(.fields = &(sumac_field){.name = "u"}, .n_fields = 1)),
        sumac_operator_create_sum(1, NULL, NULL, &op),
        sumac_operator_create_sum(2, (sumac_operator *[]){s->op, NULL}, NULL, &op),
        sumac_operator_create_sum(1, &s->op, NULL, NULL),
        sumac_operator_create_transpose(NULL, &op),
        sumac_operator_create_transpose(s->op, NULL),
        sumac_operator_create_jacobian(NULL, s->x, NULL, &op),
        sumac_operator_create_jacobian(s->op, NULL, NULL, &op),
        sumac_operator_check_jacobian(s->op, s->op, s->x, NULL, NULL),
        sumac_operator_get_info(NULL, SUMAC_OPTIONS(sumac_operator_info, .rows = 0)),
        sumac_operator_get_info(s->op, NULL),
        sumac_operator_get_points(s->op, NULL, 72),
        sumac_operator_apply(NULL, s->x, s->y),
        sumac_operator_apply(s->op, NULL, s->y),
        sumac_operator_apply(s->op, s->x, NULL),
        sumac_operator_apply_arrays(s->op, 1, NULL, 0, NULL),
        sumac_operator_diagonal(NULL, s->y),
        sumac_operator_diagonal(s->op, NULL),
        sumac_operator_lift(s->op, NULL, s->y),
        sumac_operator_lift(s->op, s->x, NULL),
        sumac_operator_integrate(s->op, s->x, NULL, &value, 1),
        sumac_operator_set_parameter(NULL, "c", &value, 1),
        sumac_operator_set_parameter(s->op, NULL, &value, 1),
        sumac_operator_set_parameter(s->op, "c", NULL, 1),
        sumac_operator_set_function(s->op, "c", NULL, NULL, 1),
        sumac_operator_set_cell_data(s->op, "c", NULL),
        sumac_operator_set_point_data(s->op, "c", NULL),
        sumac_operator_set_field(s->op, NULL, s->x),
        sumac_operator_set_output(s->op, NULL, s->y),
        sumac_vector_differentiate(NULL, s->x, NULL, s->y),
        sumac_physics_create("name", NULL, &physics),
        sumac_physics_read(NULL, &physics),
        sumac_physics_get_components(sumac_mass(), "u", 2, NULL),
        sumac_cell_data_create(the_device, NULL, NULL, &data),
        sumac_cell_data_get(NULL, SUMAC_OPTIONS(sumac_cell_arrays, .n_cells = 0)),
    };
    for (size_t k = 0; k < sizeof statuses / sizeof *statuses; k++)
        if (statuses[k] != ARGUMENT) fail_msg("call %zu gave the status %d", k, statuses[k]);
    assert_true(!op && !physics && !data);
    sumac_operator_destroy(NULL);
    sumac_physics_destroy(NULL);
    sumac_cell_data_destroy(NULL);
}

static void options_out_of_range_are_refused(void **state)
{
    const scene *s = *state;
    const sumac_physics *mass = sumac_mass();
    assert_refused(create(s, mass, SUMAC_OPERATOR(.points = -1)), ARGUMENT, "points");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.points = SUMAC_MAX_POINTS + 1)), ARGUMENT, "points");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.quadrature = SUMAC_LOBATTO, .points = 1)), ARGUMENT,
                   "Lobatto");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.quadrature_degree = -1)), ARGUMENT, "1 to 39");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.quadrature_degree = INT64_MAX)), ARGUMENT, "1 to 39");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.points = 2, .quadrature_degree = 3)), ARGUMENT,
                   "not both");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.quadrature = 2)), ARGUMENT, "quadrature");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.precision = 2)), ARGUMENT, "precision");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.geometry = 2)), ARGUMENT, "geometry");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.fixed_diagonal = 2)), ARGUMENT, "diagonal");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.domain = 2)), ARGUMENT, "domain");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.n_fields = -1)), ARGUMENT, "fields");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.tag = "steel")), ARGUMENT, "steel");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.domain = SUMAC_ON_FACES, .tag = "9")), ARGUMENT,
                   "1, 2, 3, 4");
    assert_refused(create(s, mass, &(sumac_operator_options){.size = 0}), ARGUMENT, "size");

    sumac_cell_data *data = NULL;
    assert_refused(sumac_cell_data_create(the_device, s->place.space, SUMAC_CELL_DATA(32), &data), ARGUMENT,
                   "update");
    assert_refused(sumac_cell_data_create(the_device, s->place.space, SUMAC_CELL_DATA(.points = 21), &data),
                   ARGUMENT, "points");
}

static void fields_must_match_their_declaration_and_mesh(void **state)
{
    const scene *s = *state;
    setting elsewhere = setting_create(box_mesh(2, 2, 0), 2, 1), triple = setting_beside(&s->place, 2, 3);
    elsewhere.fixed = constraints_at_random(elsewhere.space);
    const sumac_field fields[] = {{.name = "w", s->place.space}, {.name = "v", elsewhere.space},
                                  {.name = "v", triple.space},   {"v", s->place.space, elsewhere.fixed},
                                  {.name = "v", s->place.space}, {.name = "v", s->place.space}};
    const sumac_physics *mass = sumac_mass();
    assert_refused(create(s, mass, SUMAC_OPERATOR(.fields = &fields[0], .n_fields = 1)), ARGUMENT, "'w'");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.fields = &fields[1], .n_fields = 1)), ARGUMENT, "mesh");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.fields = &fields[2], .n_fields = 1)), ARGUMENT,
                   "component");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.fields = &fields[3], .n_fields = 1)), ARGUMENT,
                   "constraints");
    assert_refused(create(s, mass, SUMAC_OPERATOR(.fields = &fields[4], .n_fields = 2)), ARGUMENT, "'v'");
    assert_refused(create(s, mass, SUMAC_OPERATOR(elsewhere.fixed)), ARGUMENT, "constraints");
    assert_refused(create(s, sumac_elasticity(), NULL), ARGUMENT, "component");
    setting_destroy(&elsewhere);
    setting_destroy(&triple);
}

static void check_vector_is_refused(const scene *s, sumac_vector *bad, const char *words)
{
    assert_refused(sumac_operator_apply(s->op, bad, s->y), ARGUMENT, words);
    assert_refused(sumac_operator_apply_scaled(s->op, 1, s->x, 1, bad), ARGUMENT, words);
    assert_refused(sumac_operator_diagonal(s->op, bad), ARGUMENT, words);
    assert_refused(sumac_operator_lift(s->op, bad, s->y), ARGUMENT, words);
    assert_refused(sumac_operator_lift(s->op, s->x, bad), ARGUMENT, words);
    sumac_vector_destroy(bad);
}

static void vectors_of_the_wrong_size_or_precision_are_refused(void **state)
{
    const scene *s = *state;
    check_vector_is_refused(s, vector_of(NULL, 24, SUMAC_FLOAT64), "24");
    check_vector_is_refused(s, vector_of(NULL, 26, SUMAC_FLOAT64), "25");
    check_vector_is_refused(s, vector_of(NULL, 25, SUMAC_FLOAT32), "float32");
}

static void host_memory_is_refused_by_a_gpus_operator(void **state)
{
    const scene *s = *state;
    if (device_get_kind(the_device) == DEVICE_HOST) skip();
    sumac_device *cpu = NULL;
    sumac_vector *on_host = NULL;
    assert_ok(sumac_device_open("cpu", &cpu));
    assert_ok(sumac_vector_create(cpu, s->place.n, SUMAC_FLOAT64, &on_host));
    check_vector_is_refused(s, on_host, "cpu");
    double x[25] = {0}, y[25] = {0};
    assert_refused(sumac_operator_apply_arrays(s->op, 1, x, 0, y), ARGUMENT, "memory");
    sumac_device_destroy(cpu);
}

static void x_and_y_must_not_overlap(void **state)
{
    const scene *s = *state;
    assert_refused(sumac_operator_apply(s->op, s->y, s->y), ARGUMENT, "overlap");
    sumac_vector *block = vector_of(NULL, 2 * s->place.n, SUMAC_FLOAT64);
    sumac_vector_info info = {.size = sizeof info};
    assert_ok(sumac_vector_get_info(block, &info));
    double *first = info.data, *second = first + s->place.n - 1;
    assert_refused(sumac_operator_apply_arrays(s->op, 1, first, 0, second), ARGUMENT, "overlap");
    assert_refused(sumac_operator_apply_arrays(s->op, 1, second, 0, first), ARGUMENT, "overlap");
    sumac_vector_destroy(block);
}

static void parameters_and_data_of_the_wrong_name_or_length_are_refused(void **state)
{
    const scene *s = *state;
    double values[72] = {2, 2};
    assert_refused(sumac_operator_set_parameter(s->op, "kappa", values, 1), ARGUMENT, "kappa");
    assert_refused(sumac_operator_set_parameter(s->op, "u", values, 1), ARGUMENT, "parameter");
    assert_refused(sumac_operator_set_parameter(s->op, "c", values, 2), ARGUMENT, "2");
    assert_refused(sumac_operator_set_parameter(s->op, "c", values, 0), ARGUMENT, "0");
    assert_refused(sumac_operator_set_function(s->op, "c", coefficient_function, NULL, -1), ARGUMENT, "-1");
    assert_refused(sumac_operator_set_parameter(s->op, "c", (const double[]){NAN}, 1), ARGUMENT, "'c'");
    assert_refused(sumac_operator_apply_scaled(s->op, INFINITY, s->x, 0, s->y), ARGUMENT, "alpha");
    assert_refused(sumac_operator_set_cell_data(s->op, "c", s->x), ARGUMENT, "25");
    assert_refused(sumac_operator_set_point_data(s->op, "c", s->x), ARGUMENT, "25");
    assert_refused(sumac_operator_set_field(s->op, "u", s->x), ARGUMENT, "'u'");
    assert_refused(sumac_operator_set_output(s->op, "c", s->y), ARGUMENT, "'c'");
    assert_refused(sumac_operator_integrate(s->op, s->x, "energy", values, 1), ARGUMENT, "energy");
    assert_refused(sumac_operator_get_points(s->op, values, 71), ARGUMENT, "71");
    sumac_vector *narrow = vector_of(NULL, 4, SUMAC_FLOAT32);
    assert_refused(sumac_operator_set_cell_data(s->op, "c", narrow), ARGUMENT, "float32");
    sumac_vector_destroy(narrow);
}

static sumac_status add(const scene *s, sumac_operator *other)
{
    sumac_operator *sum = s->op;
    const sumac_status status = sumac_operator_create_sum(2, (sumac_operator *[]){s->op, other}, NULL, &sum);
    assert_null(sum);
    sumac_operator_destroy(other);
    return status;
}

static void the_terms_of_a_sum_must_belong_together(void **state)
{
    scene *s = *state;
    setting twin = setting_create(box_mesh(2, 2, 0), 2, 1);
    sumac_operator *sum = NULL;
    s->place.fixed = constraints_at_random(s->place.space);
    assert_refused(add(s, operator_of(twin.space, sumac_laplace(), NULL)), ARGUMENT, "space");
    assert_refused(add(s, operator_of(s->place.space, sumac_laplace(), SUMAC_OPERATOR(s->place.fixed))),
                   ARGUMENT, "constraints");
    assert_refused(
        add(s, operator_of(s->place.space, sumac_laplace(), SUMAC_OPERATOR(.precision = SUMAC_FLOAT32))),
        ARGUMENT, "precision");
    assert_refused(sumac_operator_create_sum(0, &s->op, NULL, &sum), ARGUMENT, "term");
    assert_ok(sumac_operator_create_sum(2, (sumac_operator *[]){s->op, s->op}, NULL, &sum));
    assert_refused(sumac_operator_set_parameter(sum, "c", (const double[]){3}, 1), ARGUMENT, "sum");
    sumac_operator_destroy(sum);
    setting_destroy(&twin);
}

static void a_residual_has_no_diagonal_transpose_or_lifting(void **state)
{
    const scene *s = *state;
    sumac_operator *residual = operator_from_file(s->place.space, "square", NULL), *other = NULL;
    sumac_vector *state_too_short = vector_of(NULL, 24, SUMAC_FLOAT64);
    assert_refused(sumac_operator_diagonal(residual, s->y), ARGUMENT, "linear");
    assert_refused(sumac_operator_lift(residual, s->x, s->y), ARGUMENT, "residual");
    assert_refused(sumac_operator_create_transpose(residual, &other), ARGUMENT, "linear");
    assert_refused(sumac_operator_create_jacobian(residual, state_too_short, NULL, &other), ARGUMENT, "24");
    assert_refused(sumac_operator_create_jacobian(residual, s->x, SUMAC_DIFFERENCE(-1), &other), ARGUMENT,
                   "typical");
    assert_refused(sumac_vector_differentiate(sumac_laplace(), s->x, NULL, s->y), ARGUMENT, "value");
    assert_null(other);
    sumac_vector_destroy(state_too_short);
    sumac_operator_destroy(residual);
}

/* ---- Physics from text ---- */

/* Its body is line 7. The caller destroys it. */
static sumac_physics *physics_with(const char *declaration, const char *body)
{
    char text[500];
    snprintf(text, sizeof text,
             "#include <sumac/pointwise.h>\nSUMAC_TRIAL(u, scalar, value)\nSUMAC_TEST(v, scalar, value)\n%s\n"
             "SUMAC_POINTWISE(in, out)\n{\n%s\n}\n",
             declaration, body);
    sumac_physics *physics = NULL;
    assert_ok(sumac_physics_create("my model.c", text, &physics));
    return physics;
}

static void check_physics_is_refused(const scene *s, sumac_physics *physics, sumac_status status,
                                     const char *words)
{
    assert_refused(create(s, physics, NULL), status, words);
    sumac_physics_destroy(physics);
}

static void a_compilers_message_has_the_users_file_and_line(void **state)
{
    check_physics_is_refused(*state, physics_with("", "out->v = in->grad_u;"), SUMAC_ERROR_COMPILE, "grad_u");
    /* NVRTC puts the line in brackets. */
    assert_true(strstr(sumac_last_error(), "my model.c:7") || strstr(sumac_last_error(), "my model.c(7)"));
}

static void a_physics_must_fit_its_dimension_and_domain(void **state)
{
    check_physics_is_refused(*state, physics_with("SUMAC_PROPERTIES(only_3d)", "out->v = in->u;"), ARGUMENT,
                             "2D");
    check_physics_is_refused(*state, physics_with("SUMAC_USES(normal)", "out->v = in->normal.at[0];"),
                             ARGUMENT, "normal");
}

static void a_read_only_field_needs_its_unknowns_before_an_apply(void **state)
{
    const scene *s = *state;
    sumac_physics *physics = physics_with("SUMAC_FIELD(heat, scalar, value)", "out->v = in->u * in->heat;");
    sumac_operator *op = operator_of(s->place.space, physics, NULL);
    sumac_vector *too_long = vector_of(NULL, 26, SUMAC_FLOAT64);
    assert_refused(sumac_operator_set_field(op, "heat", too_long), ARGUMENT, "26");
    assert_refused(sumac_operator_apply(op, s->x, s->y), ARGUMENT, "heat");
    assert_ok(sumac_operator_set_field(op, "heat", s->y));
    assert_refused(sumac_operator_apply(op, s->x, s->y), ARGUMENT, "overlap");
    sumac_vector_destroy(too_long);
    sumac_operator_destroy(op);
    sumac_physics_destroy(physics);
}

/* ---- Limits of the device ---- */

static void too_little_device_memory_is_refused_at_each_array(void **state)
{
    if (!test_device_is_emulated()) skip();
    sumac_mesh *mesh = box_mesh(2, 200, 0);
    sumac_space *space = space_on(mesh, 2, 1);
    const int64_t before = info_of_device().bytes_in_use;
    sumac_operator *op = NULL;
    int megabytes = 1;
    for (; megabytes < 100 && !op; megabytes++) {
        char limit[16];
        snprintf(limit, sizeof limit, "%d", megabytes);
        setenv("SUMAC_EMULATOR_MEMORY", limit, 1);
        const sumac_status status = sumac_operator_create(
            the_device, space, sumac_laplace(), SUMAC_OPERATOR(.geometry = SUMAC_GEOMETRY_STORED), &op);
        unsetenv("SUMAC_EMULATOR_MEMORY");
        if (op) continue;
        assert_refused(status, SUMAC_ERROR_MEMORY, "memory");
        assert_int_equal(info_of_device().bytes_in_use, before);
    }
    assert_in_range(megabytes, 4, 99);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void reversed_values(const reference_point *at, const reference_jet *u, reference_jet *v,
                            void *context)
{
    for (int c = 0; c < 9; c++) {
        v[c] = u[c];
        v[c].value = u[8 - c].value;
    }
}

/* Nine coupled components with gradients at 20^3 points need 2.3 MB a cell. */
static void a_cell_too_large_for_shared_memory_runs_or_is_refused_with_the_reason(void **state)
{
    static const char text[] = "#include <sumac/pointwise.h>\n"
                               "SUMAC_TRIAL(u, 9, value, gradient)\n"
                               "SUMAC_TEST(v, 9, value, gradient)\n"
                               "SUMAC_PROPERTIES(linear)\n"
                               "SUMAC_POINTWISE(in, out)\n"
                               "{\n"
                               "    for (int c = 0; c < 9; c++) out->v[c] = in->u[8 - c];\n"
                               "    for (int c = 0; c < 9; c++) out->grad_v[c] = in->grad_u[c];\n"
                               "}\n";
    sumac_physics *physics = NULL;
    assert_ok(sumac_physics_create("wide.c", text, &physics));
    setting place = setting_create(GRID_MESH(3, {2, 1, 1}), 3, 9);
    sumac_operator *op = NULL;
    const sumac_status status =
        sumac_operator_create(the_device, place.space, physics, SUMAC_OPERATOR(.points = 20), &op);
    reference_form form = form_on(&place, reversed_values);
    form.points = 20;
    if (status)
        assert_refused(status, SUMAC_ERROR_LIMIT, "shared memory");
    else
        assert_product_matches(op, &form, NULL);
    sumac_operator_destroy(op);
    sumac_physics_destroy(physics);
    setting_destroy(&place);
}

#define IN_SCENE(test) cmocka_unit_test_setup_teardown(test, scene_open, scene_close)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCENE(null_is_refused_by_every_call),
        IN_SCENE(options_out_of_range_are_refused),
        IN_SCENE(fields_must_match_their_declaration_and_mesh),
        IN_SCENE(vectors_of_the_wrong_size_or_precision_are_refused),
        IN_SCENE(host_memory_is_refused_by_a_gpus_operator),
        IN_SCENE(x_and_y_must_not_overlap),
        IN_SCENE(parameters_and_data_of_the_wrong_name_or_length_are_refused),
        IN_SCENE(the_terms_of_a_sum_must_belong_together),
        IN_SCENE(a_residual_has_no_diagonal_transpose_or_lifting),
        IN_SCENE(a_compilers_message_has_the_users_file_and_line),
        IN_SCENE(a_physics_must_fit_its_dimension_and_domain),
        IN_SCENE(a_read_only_field_needs_its_unknowns_before_an_apply),
        IN_SCENE(too_little_device_memory_is_refused_at_each_array),
        cmocka_unit_test(a_cell_too_large_for_shared_memory_runs_or_is_refused_with_the_reason),
    };
    return RUN_ON_DEVICE(tests);
}

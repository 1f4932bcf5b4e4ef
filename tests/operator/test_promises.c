/* The promises of SUMAC_PROPERTIES. One physics holds all the cases, and its tag picks one, so that they cost
 * a single compilation. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sumac/compiled/physics.h>

#include "operator/harness.h"

#define ARGUMENT SUMAC_ERROR_ARGUMENT

typedef struct {
    const char *body;  /* sets v, g and s from u, du, w, dw, x, b and k */
    const char *fault; /* NULL if it keeps its promise */
} promise_case;

static const promise_case linear_cases[] = {
    {"v = u * u;", "v does not scale"},
    {"v = u + (sumac_real)1e-24 * u * u * u;", "v does not scale"},
    {"v = fmin(fmax(u, -250000000), 250000000);", "v does not scale"},
    {"g.at[0] = fmin(fmax(du.at[0], (sumac_real)-1e-9), (sumac_real)1e-9);", "grad_v does not scale"},
    {"v = fabs(u); g = sumac_vec_scale((sumac_real)1e24, du);", "v does not scale"},
    {"v = u * sumac_vec_squared_norm(du);", "v does not scale"},
    {"v = sqrt(u);", "v does not scale"},
    {"v = cbrt(u * du.at[0] * du.at[1]);", "v for a sum"},
    {"v = u - 1;", "v is -1 where the trial fields are zero"},
    {"v = 200000000000 * u - 1;", "v is -1 where"},
    {"v = u + w;", "where the trial fields are zero"},
    {"v = x.at[0] > (sumac_real)0.7 ? u * u : u;", "v does not scale"},
    {"v = (sumac_real)1e24 * u; g = sumac_vec_scale((sumac_real)1e-24, du);", NULL},
    {"v = (sumac_real)1e-36 * u;", NULL},
    {"v = (float)u / 3 + (float)du.at[0];", NULL},
    {"v = (u + w) * x.at[0] - w * x.at[0]; g.at[0] = (1 + du.at[0]) - 1;", NULL},
    {"v = (u + du.at[0]) / 3 - u / 3 - du.at[0] / 3; g = du;", NULL},
    {"v = log(w) * u + du.at[0] / sqrt(dw.at[0]); s = u * u;", NULL},
    {"v = x.at[0] > 1 ? u * u : u;", NULL},
};

static const promise_case isotropic_cases[] = {
    {"g = du; g.at[1] *= (sumac_real)1.01;", "grad_v does not rotate"},
    {"g = sumac_vec_scale((sumac_real)1e24, du); v = u + (sumac_real)1e-6 * du.at[0];", "v changes"},
    {"for (int i = 0; i < SUMAC_DIM; i++) g.at[i] = du.at[i] * (1 + (sumac_real)1e-12 * du.at[i] * "
     "du.at[i]);",
     "grad_v does not rotate"},
    {"g = du; g.at[0] = fmin(g.at[0], 1000000);", "grad_v does not rotate"},
    {"g = du; s = du.at[0];", "s changes"},
    {"v = sumac_vec_dot(du, x);", "v changes"},
    {"v = dw.at[1] * u;", "v changes"},
    {"g = sumac_vec_scale(1 / sqrt(1 + sumac_vec_squared_norm(du)), du); v = u * u * u * x.at[0];", NULL},
    {"v = sqrt(1 + du.at[0] * du.at[0] + du.at[1] * du.at[1] + (SUMAC_DIM - 2) * pow(du.at[SUMAC_DIM - 1], "
     "2)) - 1;",
     NULL},
    {"v = sumac_vec_dot(du, dw); g = sumac_vec_scale(exp(sumac_vec_squared_norm(du)) * log(w), dw);", NULL},
    {"v = sin(sumac_vec_squared_norm(du)); s = fmax(0, sqrt(sumac_vec_squared_norm(du)) - 1);", NULL},
    {"if (SUMAC_DIM == 2) g.at[0] = du.at[1], g.at[1] = -du.at[0];", NULL},
};

static const promise_case parameter_cases[] = {
    {"v = u + b * u * u * u;", NULL},
    {"v = u + (1 - b) * u * u * u;", NULL},
    {"v = (1 + b) * u * u;", NULL},
    {"v = b == 7 ? u * u : u;", NULL},
    {"v = u - b;", NULL},
};

static const promise_case tensor_cases[] = {
    {"g.at[0] = k[0] * du.at[0] + k[1] * du.at[1]; g.at[1] = k[2] * du.at[0] + k[3] * du.at[1];", NULL}};

#define COUNT(cases) (int)(sizeof(cases) / sizeof *(cases))

static sumac_physics *physics_of(const char *declarations, const promise_case *cases, int count)
{
    char text[8192];
    int length =
        snprintf(text, sizeof text,
                 "#include <math.h>\n#include <sumac/pointwise.h>\n"
                 "SUMAC_TRIAL(u, scalar, value, gradient) SUMAC_TEST(v, scalar, value, gradient)\n"
                 "SUMAC_FIELD(w, scalar, value, gradient) SUMAC_OUTPUT(s, scalar) SUMAC_USES(position, tag)\n"
                 "%s\n#define b in->b\n#define k in->k\nSUMAC_POINTWISE(in, out)\n{\n"
                 "const sumac_real u = in->u, w = in->w;\n"
                 "const sumac_vec du = in->grad_u, dw = in->grad_w, x = in->x;\n"
                 "sumac_real v = 0, s = 0; sumac_vec g = out->grad_v;\n",
                 declarations);
    for (int k = 0; k < count; k++)
        length += snprintf(text + length, sizeof text - (size_t)length, "if (in->tag == %d) { %s }\n", k + 1,
                           cases[k].body);
    snprintf(text + length, sizeof text - (size_t)length, "out->v = v; out->grad_v = g; out->s = s;\n}\n");
    sumac_physics *physics = NULL;
    assert_ok(sumac_physics_create("mine.c", text, &physics));
    return physics;
}

/* The unit square or cube in `n` slices along x. The last has the tag, and the others have none. */
static sumac_space *space_with_tag(int dim, int n, int32_t tag)
{
    const int layer = 1 << (dim - 1);
    double *points = calloc((size_t)(n + 1) * 12, sizeof *points);
    int64_t *cells = calloc((size_t)n * 8, sizeof *cells);
    int32_t *tags = calloc((size_t)n, sizeof *tags);
    for (int i = 0; i < (n + 1) * layer; i++)
        for (int a = 0; a < dim; a++)
            points[i * dim + a] = a ? i % layer >> (a - 1) & 1 : (double)(i >> (dim - 1)) / n;
    for (int i = 0; i < n << dim; i++) cells[i] = ((i >> dim) + (i & 1)) * layer + (i >> 1) % layer;
    tags[n - 1] = tag;
    sumac_mesh *mesh = NULL;
    assert_ok(
        sumac_mesh_create(SUMAC_MESH(.cell_type = dim == 2 ? SUMAC_QUADRILATERAL : SUMAC_HEXAHEDRON,
                                     .node_order = SUMAC_ORDER_TENSOR, .n_points = (int64_t)(n + 1) * layer,
                                     .points = points, .n_cells = n, .cells = cells, .cell_tags = tags),
                          &mesh));
    sumac_space *space = space_on(mesh, 1, 1);
    sumac_mesh_destroy(mesh);
    free(points);
    free(cells);
    free(tags);
    return space;
}

/* Takes over the space. */
static sumac_status create(sumac_space *space, const sumac_physics *physics, sumac_precision precision,
                           sumac_operator **op)
{
    const sumac_status status =
        sumac_operator_create(the_device, space, physics, SUMAC_OPERATOR(.precision = precision), op);
    sumac_space_destroy(space);
    return status;
}

static void check_cases(const char *promise, const promise_case *cases, int count, int dim,
                        sumac_precision precision)
{
    char declaration[64], advice[64];
    snprintf(declaration, sizeof declaration, "SUMAC_PROPERTIES(%s)", promise);
    snprintf(advice, sizeof advice, "Remove '%s' from its SUMAC_PROPERTIES", promise);
    sumac_physics *physics = physics_of(declaration, cases, count);
    sumac_operator *compiled = NULL; /* while it lives, the CPU compiles nothing again */
    assert_ok(create(space_with_tag(dim, 1, 99), physics, precision, &compiled));
    for (int k = 0; k < count; k++) {
        sumac_operator *op = NULL;
        const sumac_status status = create(space_with_tag(dim, 1, k + 1), physics, precision, &op);
        if (!status != !cases[k].fault)
            fail_msg("%s: %s", cases[k].body, status ? sumac_last_error() : "passes");
        if (status) assert_refused(status, ARGUMENT, cases[k].fault);
        if (status) assert_refused(status, ARGUMENT, "mine.c is not ");
        if (status) assert_refused(status, ARGUMENT, advice);
        sumac_operator_destroy(op);
    }
    sumac_operator_destroy(compiled);
    sumac_physics_destroy(physics);
}

static void only_a_false_promise_of_linearity_is_refused(void **state)
{
    for (int k = 0; k < 4; k++)
        if ((k < 2 || test_is_full()) && is_wanted(k == 1))
            check_cases("linear", linear_cases, COUNT(linear_cases), 2 + (k + k / 2) % 2,
                        (sumac_precision)(k % 2));
}

static void only_a_false_promise_of_isotropy_is_refused(void **state)
{
    if (!is_wanted(!test_device_is_emulated())) skip();
    for (int k = 0; k < (test_is_full() ? 4 : 2); k++)
        check_cases("isotropic", isotropic_cases, COUNT(isotropic_cases), 2 + (k + k / 2) % 2,
                    (sumac_precision)(k % 2));
}

static sumac_status try_apply(sumac_operator *op)
{
    sumac_operator_info info = {.size = sizeof info};
    assert_ok(sumac_operator_get_info(op, &info));
    sumac_vector *x = vector_of(NULL, info.rows, info.precision),
                 *y = vector_of(NULL, info.rows, info.precision);
    assert_ok(sumac_operator_set_field(op, "w", x));
    const sumac_status status = sumac_operator_apply(op, x, y);
    sumac_vector_destroy(x);
    sumac_vector_destroy(y);
    return status;
}

static sumac_status try_with(sumac_operator *op, double b)
{
    assert_ok(sumac_operator_set_parameter(op, "b", &b, 1));
    return try_apply(op);
}

static sumac_status try_with_data(sumac_operator *op, bool by_point, int64_t length, int64_t place, double b)
{
    double *values = calloc((size_t)length, sizeof *values);
    values[place] = b;
    sumac_vector *data = vector_of(values, length, SUMAC_FLOAT64);
    assert_ok((by_point ? sumac_operator_set_point_data : sumac_operator_set_cell_data)(op, "b", data));
    sumac_vector_destroy(data);
    free(values);
    return try_apply(op);
}

static void zero(const double *x, double *value, void *context)
{
    *value = 0;
}

static void a_promise_counts_with_the_parameters_of_the_run(void **state)
{
    if (!is_wanted(!test_device_is_emulated())) skip();
    enum {
        CELLS = 3000
    };
    sumac_physics *physics = physics_of("SUMAC_PROPERTIES(linear) SUMAC_PARAMETER(b, scalar, 0)",
                                        parameter_cases, COUNT(parameter_cases));
    sumac_operator *ops[COUNT(parameter_cases)] = {NULL};
    for (int k = 0; k < COUNT(parameter_cases); k++) {
        const sumac_status status = create(space_with_tag(2, CELLS, k + 1), physics, SUMAC_FLOAT64, &ops[k]);
        if (k == 2) assert_refused(status, ARGUMENT, "mine.c is not linear");
        if (k != 2) assert_ok(status);
    }
    const char *fault = "is not linear with the parameters that it has";
    assert_ok(try_apply(ops[0]));
    assert_ok(try_with(ops[0], 0));
    assert_refused(try_with(ops[0], 1e-30), ARGUMENT, fault);
    assert_ok(try_with(ops[0], 0));
    assert_refused(try_apply(ops[1]), ARGUMENT, fault);
    assert_ok(try_with(ops[1], 1));
    assert_refused(try_with(ops[3], 7), ARGUMENT, fault);
    assert_ok(try_with(ops[3], 8));

    assert_refused(try_with_data(ops[4], false, CELLS, CELLS - 1, 1), ARGUMENT, fault);
    assert_refused(try_with_data(ops[4], true, 4 * CELLS, 4 * CELLS - 2, -1e-9), ARGUMENT,
                   "v is 1e-09 where");
    assert_ok(try_with_data(ops[4], true, 4 * CELLS, 5, 1));
    assert_refused(try_with_data(ops[4], false, CELLS, 0, 0), ARGUMENT, "'b' held only zeros");
    assert_ok(sumac_operator_set_function(ops[4], "b", zero, NULL, 1));
    assert_ok(try_apply(ops[4]));
    for (int k = 0; k < COUNT(parameter_cases); k++) sumac_operator_destroy(ops[k]);
    sumac_physics_destroy(physics);
}

static void a_physics_may_be_isotropic_only_for_the_tensor_that_it_is_given(void **state)
{
    if (!is_wanted(!test_device_is_emulated())) skip();
    sumac_physics *physics = physics_of("SUMAC_PROPERTIES(linear, isotropic) SUMAC_PARAMETER(k, 4, 1)",
                                        tensor_cases, COUNT(tensor_cases));
    sumac_operator *op = NULL, *transpose = NULL;
    assert_ok(create(space_with_tag(2, 1, 1), physics, SUMAC_FLOAT64, &op));
    assert_ok(sumac_operator_create_transpose(op, &transpose));
    assert_refused(try_apply(op), ARGUMENT, "mine.c is not isotropic");
    assert_ok(sumac_operator_set_parameter(op, "k", (double[]){3e9, 0, 0, 3e9}, 4));
    assert_ok(try_apply(op));
    assert_ok(sumac_operator_set_parameter(op, "k", (double[]){3e9, 0, 0, 2e9}, 4));
    assert_refused(try_apply(transpose), ARGUMENT, "mine.c is not isotropic");
    sumac_operator_destroy(transpose);
    sumac_operator_destroy(op);
    sumac_physics_destroy(physics);
}

static int64_t copies_to_create(const sumac_physics *physics, int dim, sumac_precision precision)
{
    sumac_mesh *mesh = NULL;
    sumac_operator *op = NULL;
    int components = 0;
    assert_ok(sumac_physics_get_components(physics, NULL, dim, &components));
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(dim, {1, 1, dim - 2}), &mesh));
    const int64_t before = info_of_device().copies;
    assert_ok(create(space_on(mesh, 1, components), physics, precision, &op));
    sumac_operator_destroy(op);
    sumac_mesh_destroy(mesh);
    return info_of_device().copies - before;
}

/* A copy of its description is a user's physics that was compiled ahead. The probes are copied to the device.
 */
static void the_built_in_physics_keep_their_promises_and_are_not_checked_again(void **state)
{
    if (!is_wanted(false)) skip();
    enum {
        N_BUILT_IN = 5
    };
    const sumac_physics *const all[N_BUILT_IN] = {sumac_mass(), sumac_laplace(), sumac_helmholtz(),
                                                  sumac_elasticity(), sumac_advection_diffusion()};
    for (int k = 0; k < 4 * N_BUILT_IN; k++) {
        const sumac_physics copy = *all[k / 4];
        const sumac_precision precision = (sumac_precision)(k / 2 % 2);
        assert_true(copies_to_create(&copy, 2 + k % 2, precision) >
                    copies_to_create(all[k / 4], 2 + k % 2, precision));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_false_promise_of_linearity_is_refused),
        cmocka_unit_test(only_a_false_promise_of_isotropy_is_refused),
        cmocka_unit_test(a_promise_counts_with_the_parameters_of_the_run),
        cmocka_unit_test(a_physics_may_be_isotropic_only_for_the_tensor_that_it_is_given),
        cmocka_unit_test(the_built_in_physics_keep_their_promises_and_are_not_checked_again),
    };
    return RUN_ON_DEVICE(tests);
}

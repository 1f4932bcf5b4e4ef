#include "space/fields.h"

#include <math.h>
#include <string.h>

#include "mesh/mesh.h"
#include "space/meshes.h"
#include "support/support.h"

void polynomial(const double *x, double *values, void *context)
{
    const polynomial_shape *shape = context;
    for (int c = 0; c < shape->components; c++)
        values[c] = pow(0.9 - 0.1 * c + 0.31 * x[0] - 0.23 * x[1] - 0.17 * x[2], shape->degree) +
                    pow(-0.2 + 0.11 * x[0] + 0.29 * x[1] - 0.13 * (c + 1) * x[2], shape->degree);
}

sumac_space *space_of(const sumac_mesh *mesh, int degree, int components)
{
    sumac_space *space = NULL;
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = degree, .components = components), &space));
    return space;
}

sumac_space_info info_of(const sumac_space *space)
{
    sumac_space_info info = {.size = sizeof info};
    assert_ok(sumac_space_get_info(space, &info));
    return info;
}

sumac_constraints *constraints_of(const sumac_space *space)
{
    sumac_constraints *fixed = NULL;
    assert_ok(sumac_constraints_create(space, &fixed));
    return fixed;
}

int dim_of(const sumac_space *space)
{
    sumac_mesh_info info = {.size = sizeof info};
    assert_ok(sumac_mesh_get_info(info_of(space).mesh, &info));
    return info.dim;
}

double *positions_of(const sumac_space *space)
{
    const int64_t length = info_of(space).unknowns * dim_of(space);
    double *positions = calloc((size_t)length + 1, sizeof *positions);
    assert_ok(sumac_space_get_positions(space, positions, length));
    return positions;
}

double *interpolant_of(const sumac_space *space, sumac_function *function, void *context)
{
    double *values = random_values(space, 1);
    assert_ok(sumac_space_interpolate(space, function, context, values, info_of(space).unknowns));
    return values;
}

double *random_values(const sumac_space *space, uint64_t seed)
{
    const int64_t length = info_of(space).unknowns;
    double *values = calloc((size_t)length + 1, sizeof *values);
    for (int64_t i = 0; i < length; i++) values[i] = test_random(&seed);
    return values;
}

double *helmholtz_times(const sumac_space *space, const sumac_constraints *fixed, const double *x)
{
    const int64_t length = info_of(space).unknowns;
    double *result = random_values(space, 1);
    sumac_device *device = test_device_open();
    sumac_operator *op = NULL;
    sumac_vector *in = NULL, *out = NULL;
    assert_ok(
        sumac_operator_create(device, space, sumac_helmholtz(), SUMAC_OPERATOR(.constraints = fixed), &op));
    assert_ok(sumac_vector_create(device, length, SUMAC_FLOAT64, &in));
    assert_ok(sumac_vector_create(device, length, SUMAC_FLOAT64, &out));
    assert_ok(sumac_vector_fill(out, NAN));
    if (x) assert_ok(sumac_vector_set_values(in, x, length));
    assert_ok(x ? sumac_operator_apply(op, in, out) : sumac_operator_diagonal(op, out));
    assert_ok(sumac_vector_get_values(out, result, length));
    sumac_vector_destroy(in);
    sumac_vector_destroy(out);
    sumac_operator_destroy(op);
    sumac_device_destroy(device);
    return result;
}

void assert_holds_function(const sumac_space *space, const double *values, sumac_function *function,
                           void *context)
{
    const sumac_space_info info = info_of(space);
    const int64_t n_cells = cell_count(info.mesh);
    uint64_t seed = 5;
    assert_true(info.components <= 3);
    for (int64_t cell = 0; cell < n_cells; cell++) {
        double reference[3], x[3] = {0}, got[3] = {0}, want[3] = {0};
        do {
            for (int a = 0; a < 3; a++) reference[a] = (1 + test_random(&seed)) / 2;
        } while (shape_beyond(mesh_shape_of(info.mesh, cell), reference) > 0);
        assert_ok(sumac_mesh_map_points(info.mesh, cell, 1, reference, x));
        assert_ok(sumac_space_evaluate(space, values, info.unknowns, cell, 1, reference, got));
        function(x, want, context);
        for (int c = 0; c < info.components; c++) assert_near(got[c], want[c], 1e-12 * (1 + fabs(want[c])));
    }
}

void assert_reproduces_polynomials(const sumac_space *space)
{
    polynomial_shape shape = {info_of(space).degree, info_of(space).components};
    double *values = interpolant_of(space, polynomial, &shape);
    assert_holds_function(space, values, polynomial, &shape);
    free(values);
}

typedef struct {
    int64_t place[3];
    double values[3];
} sample;

/* The step is no simple fraction, so no point of the tests' meshes lies at the edge of one. */
static int64_t rounded(double x)
{
    return llround(x * 2718281.828);
}

static int compare_places(const void *a, const void *b)
{
    return memcmp(((const sample *)a)->place, ((const sample *)b)->place, sizeof(int64_t[3]));
}

void assert_continuous(const sumac_space *space, int n_periodic)
{
    const sumac_space_info info = info_of(space);
    sumac_mesh_info mesh = {.size = sizeof mesh};
    assert_ok(sumac_mesh_get_info(info.mesh, &mesh));
    const int dim = mesh.dim, n = int_power(5, dim);
    double *values = random_values(space, 11), reference[3 * 125], x[3 * 125], results[3 * 125];
    for (int i = 0; i < n * dim; i++) reference[i] = 0.25 * (i / dim / int_power(5, i % dim) % 5);
    sample *samples = calloc((size_t)(mesh.cells * n), sizeof *samples), *next = samples;
    for (int64_t cell = 0; cell < mesh.cells; cell++) {
        assert_ok(sumac_mesh_map_points(info.mesh, cell, n, reference, x));
        assert_ok(sumac_space_evaluate(space, values, info.unknowns, cell, n, reference, results));
        for (int i = 0; i < n; i++) {
            if (shape_beyond(mesh_shape_of(info.mesh, cell), &reference[(ptrdiff_t)i * dim]) > 0) continue;
            for (int a = 0; a < dim; a++) next->place[a] = rounded(x[i * dim + a]);
            for (int a = 0; a < n_periodic; a++) next->place[a] %= rounded(mesh.upper[a]);
            for (int c = 0; c < info.components; c++) next->values[c] = results[i * info.components + c];
            next++;
        }
    }
    qsort(samples, (size_t)(next - samples), sizeof *samples, compare_places);
    int64_t n_meetings = 0;
    for (const sample *at = samples + 1; at < next; at++) {
        if (compare_places(at - 1, at)) continue;
        n_meetings++;
        for (int c = 0; c < 3; c++) assert_near(at->values[c], at[-1].values[c], 1e-13);
    }
    assert_true(n_meetings >= mesh.cells);
    free(samples);
    free(values);
}

void assert_places_are_distinct(const sumac_space *space)
{
    const int dim = dim_of(space), components = info_of(space).components;
    const int64_t n_nodes = info_of(space).unknowns / components;
    double *positions = positions_of(space);
    sample *samples = calloc((size_t)n_nodes, sizeof *samples);
    for (int64_t node = 0; node < n_nodes; node++)
        for (int a = 0; a < dim; a++) {
            const double x = positions[node * components * dim + a];
            assert_true(isfinite(x));
            samples[node].place[a] = rounded(x);
        }
    qsort(samples, (size_t)n_nodes, sizeof *samples, compare_places);
    for (int64_t node = 1; node < n_nodes; node++)
        assert_true(compare_places(&samples[node - 1], &samples[node]));
    free(samples);
    free(positions);
}

void assert_fixes(const sumac_space *space, const sumac_constraints *fixed,
                  bool (*wanted)(const double *x, int dim, int component), const double *values)
{
    const sumac_space_info info = info_of(space);
    const int dim = dim_of(space);
    double *positions = positions_of(space);
    const sumac_index *unknowns = NULL;
    const double *got = NULL;
    int64_t count = 0, k = 0;
    assert_ok(sumac_constraints_get(fixed, &count, &unknowns, &got));
    for (int64_t u = 0; u < info.unknowns; u++) {
        if (!wanted(&positions[u * dim], dim, (int)(u % info.components))) continue;
        assert_true(k < count);
        assert_int_equal(unknowns[k], u);
        assert_near(got[k++], values ? values[u] : 0, 0);
    }
    assert_true(k == count && count > 0);
    free(positions);
}

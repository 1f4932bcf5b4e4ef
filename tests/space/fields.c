#include "space/fields.h"

#include <math.h>
#include <stdlib.h>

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

void assert_holds_function(const sumac_space *space, const double *values, sumac_function *function,
                           void *context)
{
    const sumac_space_info info = info_of(space);
    const int64_t n_cells = cell_count(info.mesh);
    uint64_t seed = 5;
    assert_true(info.components <= 3);
    for (int64_t cell = 0; cell < n_cells; cell++) {
        double reference[3], x[3] = {0}, got[3] = {0}, want[3] = {0};
        for (int a = 0; a < 3; a++) reference[a] = (1 + test_random(&seed)) / 2;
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

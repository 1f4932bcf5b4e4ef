/* Solves -div grad u = 0 on the unit square with u = g on the boundary, on a mesh with hanging nodes.
 *
 * g = x^3 - 3 x y^2 is harmonic and lies in the space, so the solution is g itself, up to rounding.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <sumac/sumac.h>

static void check(sumac_status status)
{
    if (status == SUMAC_OK) return;
    fprintf(stderr, "boundary_values: %s\n", sumac_last_error());
    exit(EXIT_FAILURE);
}

static void harmonic(const double *x, double *value, void *context)
{
    (void)context;
    *value = x[0] * (x[0] * x[0] - 3 * x[1] * x[1]);
}

/* 4 by 4 cells, with those on the diagonal refined. */
static sumac_space *create_space(void)
{
    int8_t marks[16] = {SUMAC_KEEP};
    for (int cell = 0; cell < 16; cell += 5) marks[cell] = SUMAC_REFINE;
    sumac_mesh *box = NULL, *mesh = NULL;
    sumac_space *space = NULL;
    check(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {4, 4}), &box));
    check(sumac_mesh_adapt(box, 16, marks, &mesh));
    check(sumac_space_create(mesh, SUMAC_SPACE(.degree = 3), &space));
    sumac_mesh_destroy(box);
    sumac_mesh_destroy(mesh);
    return space;
}

/* Conjugate gradients from u = 0. It turns b into the residual. */
static void solve(sumac_operator *laplace, sumac_vector *b, sumac_vector *u)
{
    sumac_vector_info info = {.size = sizeof info};
    sumac_vector *direction = NULL, *product = NULL;
    check(sumac_vector_get_info(b, &info));
    check(sumac_vector_create(info.device, info.length, info.precision, &direction));
    check(sumac_vector_create(info.device, info.length, info.precision, &product));
    check(sumac_vector_fill(u, 0));
    double square = 0, before = 1, curvature = 0;
    check(sumac_vector_dot(b, b, &square));
    for (int64_t step = 0; step < info.length && square > 1e-26; step++) {
        check(sumac_vector_update(1, b, square / before, direction));
        check(sumac_operator_apply(laplace, direction, product));
        check(sumac_vector_dot(direction, product, &curvature));
        check(sumac_vector_update(square / curvature, direction, 1, u));
        check(sumac_vector_update(-square / curvature, product, 1, b));
        before = square;
        check(sumac_vector_dot(b, b, &square));
    }
    sumac_vector_destroy(direction);
    sumac_vector_destroy(product);
}

static double largest_error(const sumac_space *space, const sumac_vector *u, int64_t n)
{
    double *got = calloc(2 * (size_t)n, sizeof *got), largest = 0;
    if (!got) return HUGE_VAL;
    double *want = got + n;
    check(sumac_vector_get_values(u, got, n));
    check(sumac_space_interpolate(space, harmonic, NULL, want, n));
    for (int64_t i = 0; i < n; i++)
        largest = isnan(got[i]) ? HUGE_VAL : fmax(largest, fabs(got[i] - want[i]));
    free(got);
    return largest;
}

int main(void)
{
    sumac_device *device = NULL;
    sumac_space *space = create_space();
    sumac_space_info info = {.size = sizeof info};
    sumac_vector *u = NULL, *b = NULL;
    check(sumac_device_open("auto", &device));
    check(sumac_space_get_info(space, &info));
    check(sumac_vector_create(device, info.unknowns, SUMAC_FLOAT64, &u));
    check(sumac_vector_create(device, info.unknowns, SUMAC_FLOAT64, &b));

    sumac_constraints *fixed = NULL;
    sumac_operator *laplace = NULL;
    check(sumac_constraints_create(space, &fixed));
    check(sumac_constraints_fix(fixed, SUMAC_FIX(.function = harmonic)));
    check(sumac_operator_create(device, space, sumac_laplace(), SUMAC_OPERATOR(.constraints = fixed),
                                &laplace));
    check(sumac_constraints_write(fixed, u));
    check(sumac_operator_lift(laplace, u, b));
    solve(laplace, b, u);

    const double error = largest_error(space, u, info.unknowns);
    printf("%lld unknowns, largest error %.1e\n", (long long)info.unknowns, error);
    sumac_operator_destroy(laplace);
    sumac_constraints_destroy(fixed);
    sumac_vector_destroy(u);
    sumac_vector_destroy(b);
    sumac_space_destroy(space);
    sumac_device_destroy(device);
    return error < 1e-11 ? EXIT_SUCCESS : EXIT_FAILURE;
}

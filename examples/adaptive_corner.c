/* Refines an L-shaped domain toward its re-entrant corner.
 *
 * The function r^(2/3) sin(2 phi / 3) has an unbounded gradient there. The program interpolates it at degree
 * 3 and refines until the L2 error is below a target: first all cells, then only those with large errors.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <sumac/sumac.h>

enum {
    DEGREE = 3,
    POINTS = 5 * 5
};

static const double target = 2e-6;

static void check(sumac_status status)
{
    if (status == SUMAC_OK) return;
    fprintf(stderr, "adaptive_corner: %s\n", sumac_last_error());
    exit(EXIT_FAILURE);
}

static void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    if (memory) return memory;
    perror("adaptive_corner");
    exit(EXIT_FAILURE);
}

/* The angle runs from 0 to 3 pi / 2 across the domain. */
static void singular(const double *x, double *value, void *context)
{
    (void)context;
    const double angle = 0.75 * acos(-1) + atan2(-x[0] - x[1], x[1] - x[0]);
    *value = pow(hypot(x[0], x[1]), 2.0 / 3) * sin(2 * angle / 3);
}

/* Three unit squares around the origin; the quadrant x > 0, y < 0 is missing. */
static sumac_mesh *create_l_shape(void)
{
    const double points[] = {-1, -1, 0, -1, -1, 0, 0, 0, 1, 0, -1, 1, 0, 1, 1, 1};
    const int64_t cells[] = {0, 1, 3, 2, 2, 3, 6, 5, 3, 4, 7, 6};
    sumac_mesh *mesh = NULL;
    check(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_QUADRILATERAL, .n_points = 8, .points = points,
                                       .n_cells = 3, .cells = cells),
                            &mesh));
    return mesh;
}

/* The mean of the squared error over a cell, by Gauss quadrature. */
static double mean_square_error(const sumac_space *space, const sumac_space_info *info, const double *values,
                                int64_t cell)
{
    const double x[] = {0.046910077030668, 0.230765344947158, 0.5, 0.769234655052842, 0.953089922969332};
    const double w[] = {0.118463442528095, 0.239314335249683, 64.0 / 225, 0.239314335249683,
                        0.118463442528095};
    double reference[POINTS][2], positions[POINTS][2], interpolant[POINTS], sum = 0;
    for (int i = 0; i < POINTS; i++) {
        reference[i][0] = x[i % 5];
        reference[i][1] = x[i / 5];
    }
    check(sumac_mesh_map_points(info->mesh, cell, POINTS, reference[0], positions[0]));
    check(sumac_space_evaluate(space, values, info->unknowns, cell, POINTS, reference[0], interpolant));
    for (int i = 0; i < POINTS; i++) {
        double exact = 0;
        singular(positions[i], &exact, NULL);
        sum += w[i % 5] * w[i / 5] * pow(interpolant[i] - exact, 2);
    }
    return sum;
}

/* Fills `errors` with each cell's squared L2 error, and returns the number of unknowns. */
static int64_t interpolate(const sumac_mesh *mesh, int64_t n_cells, double *errors)
{
    sumac_space *space = NULL;
    sumac_space_info info = {.size = sizeof info};
    check(sumac_space_create(mesh, SUMAC_SPACE(.degree = DEGREE), &space));
    check(sumac_space_get_info(space, &info));
    double *values = allocate(info.unknowns, sizeof *values);
    int32_t *levels = allocate(n_cells, sizeof *levels);
    check(sumac_space_interpolate(space, singular, NULL, values, info.unknowns));
    check(sumac_mesh_get_levels(mesh, n_cells, levels));
    for (int64_t cell = 0; cell < n_cells; cell++)
        errors[cell] = pow(0.25, levels[cell]) * mean_square_error(space, &info, values, cell);
    free(values);
    free(levels);
    sumac_space_destroy(space);
    return info.unknowns;
}

/* Each step refines the cells whose squared error is at least `share` of the mean. Returns the number of
 * unknowns at the target. */
static int64_t refine_to_target(double share)
{
    sumac_mesh *mesh = create_l_shape();
    int64_t unknowns = 0;
    puts("   cells  hanging  unknowns  L2 error");
    while (mesh) {
        sumac_mesh_info info = {.size = sizeof info};
        check(sumac_mesh_get_info(mesh, &info));
        double *errors = allocate(info.cells, sizeof *errors), total = 0;
        int8_t *marks = allocate(info.cells, sizeof *marks);
        unknowns = interpolate(mesh, info.cells, errors);
        for (int64_t cell = 0; cell < info.cells; cell++) total += errors[cell];
        printf("%8lld %8lld %9lld %9.2e\n", (long long)info.cells, (long long)info.hanging_cells,
               (long long)unknowns, sqrt(total));

        for (int64_t cell = 0; cell < info.cells; cell++)
            marks[cell] = errors[cell] >= share * total / info.cells ? SUMAC_REFINE : SUMAC_KEEP;
        sumac_mesh *finer = NULL;
        if (sqrt(total) > target) check(sumac_mesh_adapt(mesh, info.cells, marks, &finer));
        sumac_mesh_destroy(mesh);
        mesh = finer;
        free(errors);
        free(marks);
    }
    return unknowns;
}

int main(void)
{
    puts("Uniform refinement");
    const int64_t uniform = refine_to_target(0);
    puts("\nAdaptive refinement");
    const int64_t adaptive = refine_to_target(0.5);
    printf("\nAn error below %g takes %.0f times fewer unknowns with adaptive refinement.\n", target,
           (double)uniform / adaptive);
    return uniform > 20 * adaptive ? EXIT_SUCCESS : EXIT_FAILURE;
}

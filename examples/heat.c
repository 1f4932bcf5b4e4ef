/* The heat equation u_t = div grad u on the unit cube, with a save and a restart: heat [DEVICE]
 *
 * The solution u = 1 + exp(-3 pi^2 t) cos(pi x) cos(pi y) cos(pi z) gives the start and the boundary values.
 * Each Crank-Nicolson step solves (M + dt/2 K) u_new = (M - dt/2 K) u. One run goes straight through and
 * saves its state half way. A second one starts from that file, and must end with the same bits.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <sumac/sumac.h>

enum {
    STEPS = 20
};

static const double dt = 1e-3;
static const char checkpoint[] = "heat_checkpoint.h5";

static void check(sumac_status status)
{
    if (status == SUMAC_OK) return;
    fprintf(stderr, "heat: %s\n", sumac_last_error());
    exit(EXIT_FAILURE);
}

static void exact(const double *x, double *u, void *time)
{
    const double decay = exp(-3 * M_PI * M_PI * *(double *)time);
    *u = 1 + decay * cos(M_PI * x[0]) * cos(M_PI * x[1]) * cos(M_PI * x[2]);
}

typedef struct {
    sumac_space *space;
    sumac_constraints *fixed;
    sumac_operator *explicit_part, *implicit_part;
    sumac_solver *solver;
    sumac_vector *u, *b;
    int64_t unknowns;
} simulation;

/* M + weight K. The sum keeps its terms alive. */
static sumac_operator *create_part(sumac_device *device, sumac_space *space, sumac_constraints *fixed,
                                   double weight)
{
    sumac_operator *terms[2] = {0}, *sum = NULL;
    check(
        sumac_operator_create(device, space, sumac_mass(), SUMAC_OPERATOR(.constraints = fixed), &terms[0]));
    check(sumac_operator_create(device, space, sumac_laplace(), SUMAC_OPERATOR(.constraints = fixed),
                                &terms[1]));
    check(sumac_operator_create_sum(2, terms, (double[]){1, weight}, &sum));
    for (int k = 0; k < 2; k++) sumac_operator_destroy(terms[k]);
    return sum;
}

static simulation start(sumac_device *device)
{
    simulation run = {0};
    sumac_mesh *mesh = NULL;
    sumac_space_info info = {.size = sizeof info};
    check(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {4, 4, 4}, .perturb = 0.2), &mesh));
    check(sumac_space_create(mesh, SUMAC_SPACE(.degree = 4), &run.space));
    check(sumac_space_get_info(run.space, &info));
    check(sumac_constraints_create(run.space, &run.fixed));
    check(sumac_constraints_fix_boundary(run.fixed, NULL));
    /* With constraints, the explicit part would read the old boundary values as zero. */
    run.explicit_part = create_part(device, run.space, NULL, -dt / 2);
    run.implicit_part = create_part(device, run.space, run.fixed, dt / 2);
    check(sumac_solver_create(run.implicit_part,
                              SUMAC_SOLVER(.preconditioner = SUMAC_JACOBI, .initial_guess = 1), &run.solver));
    run.unknowns = info.unknowns;
    check(sumac_vector_create(device, run.unknowns, SUMAC_FLOAT64, &run.u));
    check(sumac_vector_create(device, run.unknowns, SUMAC_FLOAT64, &run.b));
    sumac_mesh_destroy(mesh);
    return run;
}

static void finish(simulation *run)
{
    sumac_vector_destroy(run->u);
    sumac_vector_destroy(run->b);
    sumac_solver_destroy(run->solver);
    sumac_operator_destroy(run->implicit_part);
    sumac_operator_destroy(run->explicit_part);
    sumac_constraints_destroy(run->fixed);
    sumac_space_destroy(run->space);
}

static void set_exact(const simulation *run, double time, sumac_vector *vector)
{
    double *values = calloc((size_t)run->unknowns, sizeof *values);
    check(sumac_space_interpolate(run->space, exact, &time, values, run->unknowns));
    check(sumac_vector_set_values(vector, values, run->unknowns));
    free(values);
}

static void advance(const simulation *run, int first_step, int end_step)
{
    for (int step = first_step; step < end_step; step++) {
        double time = (step + 1) * dt;
        check(sumac_operator_apply(run->explicit_part, run->u, run->b));
        check(sumac_constraints_interpolate(run->fixed, exact, &time));
        check(sumac_constraints_write(run->fixed, run->u));
        check(sumac_operator_lift(run->implicit_part, run->u, run->b));
        check(sumac_solver_solve(run->solver, run->b, run->u, NULL));
    }
}

/* The largest difference between u and `other`, which it overwrites. */
static double distance(const simulation *run, sumac_vector *other)
{
    double largest = 0;
    check(sumac_vector_update(1, run->u, -1, other));
    check(sumac_vector_norm(other, SUMAC_NORM_MAX, &largest));
    return largest;
}

int main(int argc, char **argv)
{
    sumac_device *device = NULL;
    check(sumac_device_open(argc > 1 ? argv[1] : "auto", &device));
    simulation whole = start(device);
    set_exact(&whole, 0, whole.u);
    advance(&whole, 0, STEPS / 2);
    check(sumac_vector_save(whole.u, whole.space, checkpoint));
    advance(&whole, STEPS / 2, STEPS);

    simulation restarted = start(device);
    check(sumac_vector_load(checkpoint, restarted.space, restarted.u));
    advance(&restarted, STEPS / 2, STEPS);

    set_exact(&whole, STEPS * dt, whole.b);
    const double error = distance(&whole, whole.b), difference = distance(&whole, restarted.u);
    printf("At t = %g the largest error is %.2e, and the restarted run differs by %g.\n", STEPS * dt, error,
           difference);
    remove(checkpoint);
    finish(&restarted);
    finish(&whole);
    sumac_device_destroy(device);
    return error < 1e-4 && difference == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

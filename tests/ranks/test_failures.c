/* Every collective call, with a fault on one rank: a bad argument, or an allocation that fails. */
#include <stdlib.h>
#include <string.h>
#include <sumac/mpi.h>

#include "core/memory.h"
#include "ranks/twins.h"

/* The linker sends the library's allocations here. The one that brings the count to zero fails. */
static _Atomic int64_t countdown;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__real_memory_allocate(int64_t count, size_t size);
void *__wrap_memory_allocate(int64_t count, size_t size);
sumac_status __real_memory_reserve(void *address, int64_t *capacity, int64_t count, size_t size);
sumac_status __wrap_memory_reserve(void *address, int64_t *capacity, int64_t count, size_t size);

void *__wrap_memory_allocate(int64_t count, size_t size)
{
    return __real_memory_allocate(--countdown ? count : INT64_MAX, size);
}

sumac_status __wrap_memory_reserve(void *address, int64_t *capacity, int64_t count, size_t size)
{
    return __real_memory_reserve(address, capacity, count <= *capacity || --countdown ? count : INT64_MAX,
                                 size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static struct {
    twin_mesh mesh;
    twin_space space;
    sumac_constraints *fixed;
    sumac_physics *nonlinear;
    sumac_operator *op, *residual, *error;
    sumac_matrix *matrix;
    sumac_solver *solver;
    sumac_newton *newton;
    sumac_vector *x, *y;
    int64_t n, n_cells;
    double values[2][1000];
    int8_t marks[100];
    /* What the call under test has made. */
    sumac_comm *made_comm;
    sumac_device *made_device;
    sumac_mesh *made_mesh;
    sumac_space *made_space;
    sumac_operator *made_op;
    sumac_solver *made_solver;
    sumac_newton *made_newton;
    sumac_vector *made_vector;
} s;

static const sumac_solver_options multigrid = {
    .size = sizeof multigrid, .preconditioner = SUMAC_MULTIGRID, .coarse_size = 1};

static int set_up(void **state)
{
    sumac_device *device = world.devices[PART];
    sumac_mesh *box = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {4, 2}), &box));
    s.mesh = twin_partition(box);
    twin_refine(&s.mesh, 1);
    s.space = twin_space_create(s.mesh, SUMAC_SPACE(.degree = 2));
    const sumac_space *space = s.space.of[PART];
    s.n = s.space.lengths[PART];
    s.n_cells = info_of_mesh(s.mesh.of[PART]).cells;
    memset(s.marks, world.rank % 2 ? SUMAC_COARSEN : SUMAC_REFINE, sizeof s.marks);
    assert_ok(sumac_constraints_create(space, &s.fixed));
    assert_ok(sumac_constraints_fix_boundary(s.fixed, "1"));
    assert_ok(sumac_physics_read(test_path("tests/operator/physics/minimal_surface.c"), &s.nonlinear));
    assert_ok(
        sumac_operator_create(device, space, sumac_laplace(), SUMAC_OPERATOR(.constraints = s.fixed), &s.op));
    assert_ok(sumac_operator_create(device, space, s.nonlinear, SUMAC_OPERATOR(.constraints = s.fixed),
                                    &s.residual));
    assert_ok(sumac_operator_create(device, space, sumac_squared_error(), NULL, &s.error));
    assert_ok(sumac_matrix_create(device, NULL, &s.matrix));
    assert_ok(sumac_operator_assemble(s.op, s.matrix));
    assert_ok(sumac_vector_create(device, s.n, SUMAC_FLOAT64, &s.x));
    assert_ok(sumac_vector_create(device, s.n, SUMAC_FLOAT64, &s.y));
    assert_ok(sumac_solver_create(s.op, &multigrid, &s.solver));
    assert_ok(sumac_newton_create(s.residual, s.x, SUMAC_NEWTON(.linear = &multigrid, .tolerance = 0.1),
                                  &s.newton));
    assert_ok(sumac_vector_save(s.x, space, shared_path("kept.h5")));
    return 0;
}

static void destroy_made(void)
{
    sumac_comm_destroy(s.made_comm);
    sumac_device_destroy(s.made_device);
    sumac_mesh_destroy(s.made_mesh);
    sumac_space_destroy(s.made_space);
    sumac_operator_destroy(s.made_op);
    sumac_solver_destroy(s.made_solver);
    sumac_newton_destroy(s.made_newton);
    sumac_vector_destroy(s.made_vector);
    memset(&s.made_comm, 0, (size_t)((char *)(&s + 1) - (char *)&s.made_comm));
}

static int tear_down(void **state)
{
    sumac_newton_destroy(s.newton);
    sumac_solver_destroy(s.solver);
    sumac_vector_destroy(s.x);
    sumac_vector_destroy(s.y);
    sumac_matrix_destroy(s.matrix);
    sumac_operator_destroy(s.op);
    sumac_operator_destroy(s.residual);
    sumac_operator_destroy(s.error);
    sumac_physics_destroy(s.nonlinear);
    sumac_constraints_destroy(s.fixed);
    twin_space_destroy(s.space);
    twin_mesh_destroy(s.mesh);
    return 0;
}

/* Each rank has one square of a row. A tangled one has two corners swapped. */
static sumac_status create_square(bool tangled)
{
    const double r = world.rank, points[] = {r, 0, r + 1, 0, r + 1, 1, r, 1};
    const int64_t id = 2 * (int64_t)world.rank, ids[] = {id, id + 2, id + 3, id + 1},
                  corners[] = {0, 1, 2 + tangled, 3 - tangled};
    return sumac_mesh_create_part(world.comm,
                                  SUMAC_MESH(.cell_type = SUMAC_QUADRILATERAL, .n_points = 4,
                                             .points = points, .n_cells = 1, .cells = corners),
                                  SUMAC_GLOBAL_IDS(.points = ids), &s.made_mesh);
}

static sumac_status apply_matrix(const sumac_vector *x, sumac_vector *y, void *matrix)
{
    return sumac_matrix_apply(matrix, x, y);
}

static sumac_status fill_diagonal(bool bad)
{
    sumac_matrix *matrix = NULL;
    sumac_status status = sumac_matrix_create(world.devices[PART], NULL, &matrix);
    if (!status)
        status = sumac_matrix_fill(
            matrix, SUMAC_CSR(.rows = 1, .columns = world.ranks, .entries = 1, .offsets = (int64_t[]){0, 1},
                              .indices = (sumac_index[]){bad ? -1 : 0}, .values = s.values[0]));
    sumac_matrix_destroy(matrix);
    return sumac_comm_conclude(world.comm, status, NULL);
}

#define OR_NULL(pointer) (bad ? NULL : (pointer))
/* X(a call, words of its message when `bad`) */
// clang-format off
#define CALLS(X) \
    X(sumac_comm_sum(world.comm, OR_NULL(s.values[0]), 5), "not so many values") \
    X(sumac_comm_max(world.comm, s.values[0], 5 + bad), "counts of values differ") \
    X(sumac_device_open_on(world.comm, bad ? "abacus" : "cpu", &s.made_device), "abacus") \
    X(sumac_mesh_partition(world.comm, OR_NULL(s.mesh.of[WHOLE]), NULL, &s.made_mesh), "mesh is NULL") \
    X(sumac_mesh_partition(world.comm, s.mesh.of[bad ? WHOLE : PART], NULL, &s.made_mesh), "whole or part") \
    X(create_square(bad), "tangled") \
    X(sumac_mesh_refine(s.mesh.of[PART], 1 + bad, &s.made_mesh), "refinements differ") \
    X(sumac_mesh_adapt(s.mesh.of[PART], s.n_cells + bad, s.marks, &s.made_mesh), "array of marks") \
    X(sumac_space_create(s.mesh.of[PART], SUMAC_SPACE(.degree = 1 + bad), &s.made_space), "degrees differ") \
    X(sumac_space_create(s.mesh.of[PART], SUMAC_SPACE(.n_periodic = 1, .periodic = \
          &(sumac_periodic_pair){"1", bad ? "lid" : "2"}), &s.made_space), "lid") \
    X(sumac_space_fetch_ghosts(space, s.values[0], s.n + s.space.n_ghosts + bad), "array of values") \
    X(sumac_space_transfer(space, s.values[0], s.n, space, s.values[1], s.n + bad), "new vector") \
    X(sumac_constraints_fix_boundary(s.fixed, bad ? "lid" : "1"), "lid") \
    X(sumac_constraints_fix(s.fixed, SUMAC_FIX(.tag = "1", .components = 1 + bad)), "component") \
    X(sumac_vector_dot(s.x, OR_NULL(s.y), &number), "y is NULL") \
    X(sumac_vector_sum(s.x, OR_NULL(&number)), "sum is NULL") \
    X(sumac_vector_norm(s.x, bad ? 9 : SUMAC_NORM_2, &number), "known norm") \
    X(sumac_vector_has_nan(s.x, OR_NULL(&answer)), "answer is NULL") \
    X(sumac_vector_has_inf(s.x, OR_NULL(&answer)), "answer is NULL") \
    X(sumac_vector_is_finite(s.x, OR_NULL(&answer)), "answer is NULL") \
    X(sumac_vector_check_async(s.x, bad ? 9 : SUMAC_HAS_NAN, on_device.data), "known check") \
    X(sumac_vector_save(s.x, space, OR_NULL(shared_path("x.h5"))), "path is NULL") \
    X(sumac_vector_load(shared_path(bad ? "lost.h5" : "kept.h5"), space, s.y), "cannot be opened") \
    X(sumac_solution_write(space, s.x, shared_path(bad ? "x.txt" : "x.vtkhdf"), NULL), "must end in") \
    X(sumac_operator_create(world.devices[bad ? WHOLE : PART], space, sumac_mass(), NULL, &s.made_op), \
      "different ranks") \
    X(sumac_operator_create_transpose(s.op, OR_NULL(&s.made_op)), "transpose is NULL") \
    X(sumac_operator_create_jacobian(s.residual, OR_NULL(s.x), NULL, &s.made_op), "state is NULL") \
    X(sumac_operator_check_jacobian(s.op, s.residual, OR_NULL(s.x), NULL, &check), "state is NULL") \
    X(sumac_operator_apply(s.op, s.x, bad ? s.x : s.y), "overlap") \
    X(sumac_operator_apply_scaled(s.op, bad ? 1 / number : 2, s.x, 3, s.y), "finite") \
    X(sumac_operator_apply_arrays(s.op, 1, OR_NULL(x_info.data), 0, on_device.data), "x is NULL") \
    X(sumac_operator_lift(s.op, OR_NULL(s.x), s.y), "values is NULL") \
    X(sumac_operator_diagonal(s.op, OR_NULL(s.y)), "diagonal is NULL") \
    X(sumac_operator_integrate(s.error, s.x, bad ? "area" : "squared_error", &number, 1), "area") \
    X(sumac_operator_assemble(s.op, OR_NULL(s.matrix)), "matrix is NULL") \
    X(fill_diagonal(bad), "index -1") \
    X(sumac_matrix_apply(s.matrix, OR_NULL(s.x), s.y), "x is NULL") \
    X(sumac_matrix_apply_scaled(s.matrix, 2, s.x, 1, OR_NULL(s.y)), "y is NULL") \
    X(sumac_matrix_apply_transposed(s.matrix, s.x, bad ? s.x : s.y), "overlaps") \
    X(sumac_matrix_apply_transposed_scaled(s.matrix, 2, OR_NULL(s.x), 1, s.y), "x is NULL") \
    X(sumac_matrix_bilinear_form(s.matrix, s.x, OR_NULL(s.y), &number), "right vector") \
    X(sumac_matrix_quadratic_form(s.matrix, s.x, OR_NULL(&number)), "value is NULL") \
    X(sumac_matrix_residual(s.matrix, s.x, s.y, s.y, OR_NULL(&number)), "norm differ") \
    X(sumac_matrix_norm(s.matrix, bad ? SUMAC_MATRIX_FROBENIUS : SUMAC_MATRIX_L1, &number), "norm differ") \
    X(sumac_matrix_write_market(s.matrix, OR_NULL(shared_path("a.mtx"))), "path is NULL") \
    X(sumac_solver_create(s.op, OR_NULL(&multigrid), &s.made_solver), "options differ") \
    X(sumac_solver_create_for_matrix(s.matrix, NULL, OR_NULL(&s.made_solver)), "solver is NULL") \
    X(sumac_solver_create_for_callback(OR_NULL(apply_matrix), s.matrix, s.x, NULL, &s.made_solver), \
      "apply is NULL") \
    X(sumac_solver_solve(s.solver, s.x, OR_NULL(s.y), NULL), "x is NULL") \
    X(sumac_solver_precondition(s.solver, OR_NULL(s.x), s.y), "r is NULL") \
    X(sumac_solve(s.op, NULL, OR_NULL(s.fixed), NULL, &s.made_vector), "constraints") \
    X(sumac_newton_create(s.residual, OR_NULL(s.x), NULL, &s.made_newton), "u is NULL") \
    X(sumac_newton_solve(s.newton, bad ? &(sumac_solve_result){0} : NULL), "size field") \
    X(sumac_solver_update(s.solver), NULL)
// clang-format on

#define WORDS(call, words) words,
static const char *const causes[] = {CALLS(WORDS)};
enum {
    N_CALLS = sizeof causes / sizeof *causes
};

/* The `failing`-th allocation fails, unless that is 0. */
static sumac_status make_call(int which, bool bad, int64_t failing)
{
    const sumac_space *space = s.space.of[PART];
    sumac_jacobian_check check = {.size = sizeof check};
    sumac_vector_info on_device = {.size = sizeof on_device}, x_info = on_device;
    double number = 0;
    int answer = 0, next = 0;
    sumac_status status = SUMAC_OK;
    assert_ok(sumac_vector_get_info(s.x, &x_info));
    assert_ok(sumac_vector_get_info(s.y, &on_device));
    assert_ok(sumac_vector_fill(s.x, 0.01));
    countdown = failing;
#define CALL(call, words)                                                                                    \
    if (which == next++) status = call;
    CALLS(CALL)
    return status;
}

static void assert_same_status(sumac_status status)
{
    assert_int_equal(sum_over_ranks(status), (int64_t)status * world.ranks);
    if (status)
        assert_false(s.made_device || s.made_mesh || s.made_space || s.made_op || s.made_solver ||
                     s.made_newton || s.made_vector);
    destroy_made();
}

static void a_bad_argument_on_one_rank_fails_each_call_on_all(void **state)
{
    if (world.ranks == 1) skip();
    for (int which = 0; which < N_CALLS; which++) {
        if (!causes[which]) continue;
        const sumac_status status = make_call(which, world.rank == which % world.ranks, 0);
        if (!status || !strstr(sumac_last_error(), causes[which]))
            fail_msg("call %d gave status %d and \"%s\", not \"%s\"", which, status, sumac_last_error(),
                     causes[which]);
        assert_same_status(status);
        assert_ok(make_call(which, false, 0));
        destroy_made();
    }
    assert_refused(sumac_comm_create(MPI_COMM_WORLD, world.rank ? &s.made_comm : NULL), SUMAC_ERROR_ARGUMENT,
                   "comm is NULL (on rank 0)");
}

/* A call may do without what it cannot get, as multigrid does without a factor. */
static void too_little_memory_on_one_rank_fails_each_call_on_all(void **state)
{
    for (int which = 0; which < N_CALLS; which++) {
        const bool is_short = world.rank == which % world.ranks;
        bool was_reached = true;
        for (int64_t failing = 1; was_reached; failing += test_is_full() ? 1 : failing * world.ranks) {
            const sumac_status status = make_call(which, false, is_short ? failing : 0);
            was_reached = sum_over_ranks(is_short && countdown <= 0);
            countdown = 0;
            if (status && (status != SUMAC_ERROR_MEMORY || !strstr(sumac_last_error(), "memory")))
                fail_msg("call %d, allocation %d: %s", which, (int)failing, sumac_last_error());
            assert_same_status(status);
        }
    }
}

static void too_little_memory_for_a_communicator_fails_on_all(void **state)
{
    for (int failing = 1; failing <= 2; failing++) {
        countdown = world.rank == world.ranks - 1 ? failing : 0;
        assert_refused(sumac_comm_create(MPI_COMM_WORLD, &s.made_comm), SUMAC_ERROR_MEMORY, "memory");
        assert_null(s.made_comm);
    }
}

static void an_applications_own_failure_ends_the_call_that_others_are_in(void **state)
{
    const bool fails = world.rank == world.ranks - 1;
    sumac_status status = fails ? SUMAC_ERROR_FILE : sumac_solver_solve(s.solver, s.x, s.y, NULL);
    assert_int_equal(status, SUMAC_ERROR_FILE);
    assert_refused(sumac_comm_conclude(world.comm, status, fails ? "the input is lost" : NULL),
                   SUMAC_ERROR_FILE, "the input is lost");
    assert_ok(sumac_comm_conclude(world.comm, sumac_solver_solve(s.solver, s.x, s.y, NULL), NULL));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test_setup_teardown(a_bad_argument_on_one_rank_fails_each_call_on_all, set_up, tear_down),
    cmocka_unit_test_setup_teardown(too_little_memory_on_one_rank_fails_each_call_on_all, set_up, tear_down),
    cmocka_unit_test(too_little_memory_for_a_communicator_fails_on_all),
    cmocka_unit_test_setup_teardown(an_applications_own_failure_ends_the_call_that_others_are_in, set_up,
                                    tear_down),
};
const test_group failure_tests = TEST_GROUP(tests);

#include <math.h>
#include <stdlib.h>

#include "ranks/twins.h"
#include "space/lattices.h"

static void boundary_values(const double *x, double *values, void *context)
{
    values[0] = 0.3 * x[0] - 0.2 * x[1] * x[1];
}

static void conductivity(const double *x, double *values, void *context)
{
    values[0] = 1 + 3 * x[0] * x[1];
}

typedef struct {
    twin_space space;
    sumac_constraints *fixed[2];
    sumac_operator *op[2];
    twin_vector b, x;
} twin_problem;

static twin_problem twin_problem_create(twin_mesh mesh, const sumac_space_options *space,
                                        const sumac_physics *physics, const char *fixed_tag)
{
    twin_problem t = {.space = twin_space_create(mesh, space)};
    t.b = twin_vector_create(&t.space, SUMAC_FLOAT64, 1);
    t.x = twin_vector_create(&t.space, SUMAC_FLOAT64, 2);
    FOR_TWINS (k) {
        assert_ok(sumac_constraints_create(t.space.of[k], &t.fixed[k]));
        if (fixed_tag)
            assert_ok(
                sumac_constraints_fix(t.fixed[k], SUMAC_FIX(.tag = fixed_tag, .function = boundary_values)));
        assert_ok(sumac_operator_create(world.devices[k], t.space.of[k], physics,
                                        SUMAC_OPERATOR(.constraints = t.fixed[k]), &t.op[k]));
        assert_ok(sumac_operator_set_function(t.op[k], "c", conductivity, NULL, 1));
    }
    return t;
}

static void twin_problem_destroy(twin_problem t)
{
    FOR_TWINS (k) {
        sumac_operator_destroy(t.op[k]);
        sumac_constraints_destroy(t.fixed[k]);
    }
    twin_vector_destroy(t.b);
    twin_vector_destroy(t.x);
    twin_space_destroy(t.space);
}

/* Ranks draw other noise for their estimates of the spectrum. A smoother needs only the upper end, which any
 * noise finds, but Chebyshev alone gets another polynomial. Returns the levels. */
static int assert_solves_agree(const twin_problem *t, const sumac_solver_options *options)
{
    sumac_solve_result results[2] = {{.size = sizeof *results}, {.size = sizeof *results}};
    sumac_solver_info info = {.size = sizeof info};
    FOR_TWINS (k) {
        sumac_solver *solver = NULL;
        assert_ok(sumac_solver_create(t->op[k], options, &solver));
        assert_ok(sumac_solver_solve(solver, t->b.of[k], t->x.of[k], &results[k]));
        assert_ok(sumac_solver_get_info(solver, &info));
        sumac_solver_destroy(solver);
    }
    assert_twins_agree(&t->space, t->x, 1e-8);
    if (options->preconditioner != SUMAC_CHEBYSHEV)
        assert_near(results[PART].iterations, results[WHOLE].iterations, 2 + 0.1 * results[WHOLE].iterations);
    return info.levels;
}

static void each_method_and_preconditioner_finds_the_one_rank_solution(void **state)
{
    twin_mesh mesh = twin_box(2, 5, 4, 0);
    twin_adapt(&mesh, 1, 0.2, 0);
    const twin_problem t = twin_problem_create(mesh, SUMAC_SPACE(.degree = 2), sumac_laplace(), "1");
    for (sumac_preconditioner kind = SUMAC_NO_PRECONDITIONER; kind <= SUMAC_MULTIGRID; kind++)
        assert_solves_agree(&t, SUMAC_SOLVER(.preconditioner = kind));
    assert_solves_agree(&t, SUMAC_SOLVER(.method = SUMAC_GMRES, .preconditioner = SUMAC_CHEBYSHEV));
    twin_problem_destroy(t);
    twin_mesh_destroy(mesh);
}

static void multigrid_goes_down_to_the_partitioned_mesh(void **state)
{
    twin_mesh mesh = twin_box(3, 2, 2, 2);
    twin_refine(&mesh, 1);
    twin_adapt(&mesh, 1, 0.05, 0);
    const twin_problem t = twin_problem_create(mesh, SUMAC_SPACE(.degree = 2), sumac_laplace(), "6");
    assert_int_equal(
        assert_solves_agree(&t, SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID, .coarse_size = 1)), 4);
    twin_problem_destroy(t);
    twin_mesh_destroy(mesh);
}

/* By turns the ranks lack most shapes, or have cells at random; the last level is factored, or iterated on.
 */
static void multigrid_goes_down_on_every_shape_across_a_periodic_pair(void **state)
{
    const sumac_periodic_pair pair = {"1", "2"};
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        const bool is_mixed = kind == LATTICE_MIXED_2D || kind == LATTICE_MIXED_3D;
        if (!test_is_full() && kind != LATTICE_TRIANGLES && kind != LATTICE_MIXED_3D) continue;
        sumac_mesh *box = lattice_create(kind, lattice_dim(kind) == 2 ? 4 : 2, LATTICE_STRAIGHT, 3),
                   *whole = NULL;
        assert_ok(sumac_mesh_make_periodic(box, 1, &pair, &whole));
        sumac_mesh_destroy(box);
        twin_mesh mesh = is_mixed ? twin_by_shapes(whole) : twin_partition(whole);
        if (!is_mixed) twin_scatter(&mesh, 1);
        twin_refine(&mesh, 1);
        if (kind == LATTICE_TRIANGLES || kind == LATTICE_TETRAHEDRA) twin_adapt(&mesh, 1, 0.2, 0);
        const twin_problem t = twin_problem_create(mesh, SUMAC_SPACE(.degree = 2), sumac_laplace(), "3");
        const sumac_coarse_method coarse = kind % 2 ? SUMAC_COARSE_ITERATIVE : SUMAC_COARSE_AUTO;
        const int levels = assert_solves_agree(
            &t, SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID, .coarse_size = 1, .coarse_method = coarse));
        assert_in_range(levels, 3, 5);
        twin_problem_destroy(t);
        twin_mesh_destroy(mesh);
    }
}

static void multigrid_takes_split_families_and_ranks_without_cells(void **state)
{
    for (int scattered = 0; scattered < 2; scattered++) {
        twin_mesh mesh = twin_box(2, 1, 1, 0);
        twin_refine(&mesh, 3);
        if (scattered) twin_scatter(&mesh, 1);
        const twin_problem t = twin_problem_create(mesh, SUMAC_SPACE(.degree = 2), sumac_laplace(), "2");
        assert_solves_agree(
            &t, SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID, .coarse_size = 1,
                             .coarse_method = scattered ? SUMAC_COARSE_AUTO : SUMAC_COARSE_ITERATIVE));
        twin_problem_destroy(t);
        twin_mesh_destroy(mesh);
    }
}

static void a_periodic_neumann_problem_is_solved_up_to_a_constant(void **state)
{
    sumac_mesh *box = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {4, 3}), &box));
    twin_mesh mesh = twin_partition(box);
    twin_refine(&mesh, 1);
    twin_adapt(&mesh, 2, 0.3, 0); /* so that cells hang across the pair */
    const sumac_periodic_pair pair = {"1", "2"};
    const twin_problem t = twin_problem_create(
        mesh, SUMAC_SPACE(.degree = 2, .n_periodic = 1, .periodic = &pair), sumac_laplace(), NULL);
    FOR_TWINS (k) assert_ok(sumac_operator_apply(t.op[k], t.x.of[k], t.b.of[k]));
    assert_solves_agree(
        &t, SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID, .coarse_size = 1, .up_to_constant = 1));
    twin_problem_destroy(t);
    twin_mesh_destroy(mesh);
}

/* Two squares of 2 x 2 cells. The second starts at (x, y), and shares the first one's last point if it lies
 * there. */
static twin_mesh two_squares(double x, double y)
{
    double points[2][9][2];
    int64_t cells[2][4][4];
    for (int k = 0; k < 2; k++)
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++) {
                points[k][3 * j + i][0] = k * x + 0.5 * i;
                points[k][3 * j + i][1] = k * y + 0.5 * j;
                for (int c = 0; c < 4 && i < 2 && j < 2; c++)
                    cells[k][2 * j + i][c] = 9 * k + 3 * (j + (c >> 1)) + i + (c & 1);
            }
    if (x == 1 && y == 1) cells[1][0][0] = 8;
    sumac_mesh *whole = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_QUADRILATERAL, .node_order = SUMAC_ORDER_TENSOR,
                                           .n_points = 18, .points = (double *)points, .n_cells = 8,
                                           .cells = (int64_t *)cells, .n_tagged_faces = 1,
                                           .tagged_faces = (int64_t[]){0, 3}, .face_tags = (int32_t[]){1}),
                                &whole));
    twin_mesh mesh = twin_partition(whole);
    twin_refine(&mesh, 1);
    twin_adapt(&mesh, 1, 0.2, 0);
    twin_scatter(&mesh, 1);
    return mesh;
}

static void a_body_or_a_piece_that_nothing_holds_is_named_on_all_ranks(void **state)
{
    for (int is_hinged = 0; is_hinged < 2; is_hinged++) {
        const twin_mesh mesh = two_squares(is_hinged ? 1 : 2, 1);
        const twin_space space = twin_space_create(mesh, SUMAC_SPACE(.degree = 2, .components = 2));
        sumac_constraints *fixed = NULL;
        sumac_operator *op = NULL;
        sumac_vector *u = NULL;
        assert_ok(sumac_constraints_create(space.of[PART], &fixed));
        assert_ok(sumac_constraints_fix_boundary(fixed, "1"));
        assert_ok(sumac_operator_create(world.devices[PART], space.of[PART], sumac_elasticity(),
                                        SUMAC_OPERATOR(.constraints = fixed), &op));
        assert_refused(sumac_solve(op, NULL, fixed, NULL, &u), SUMAC_ERROR_SOLVE,
                       is_hinged ? "the piece from (1, 1) to (2, 2)"
                                 : "the body from (2, 1) to (3, 2), one of 2");
        sumac_operator_destroy(op);
        sumac_constraints_destroy(fixed);
        twin_space_destroy(space);
        twin_mesh_destroy(mesh);
    }
}

static void each_floating_body_has_a_constant_of_its_own(void **state)
{
    const twin_mesh mesh = two_squares(2, 0);
    const twin_problem t = twin_problem_create(mesh, SUMAC_SPACE(.degree = 2), sumac_laplace(), NULL);
    sumac_matrix *matrix = NULL;
    sumac_solver *solver = NULL;
    sumac_solver_info info = {.size = sizeof info};
    assert_ok(sumac_matrix_create(world.devices[PART], NULL, &matrix));
    assert_ok(sumac_operator_assemble(t.op[PART], matrix));
    assert_ok(sumac_solver_create_for_matrix(matrix, NULL, &solver));
    assert_ok(sumac_solver_get_info(solver, &info));
    assert_int_equal(info.free_modes, 2);
    assert_refused(sumac_solver_solve(solver, t.b.of[PART], t.x.of[PART], NULL), SUMAC_ERROR_SOLVE,
                   "do not balance");
    FOR_TWINS (k) assert_ok(sumac_operator_apply(t.op[k], t.x.of[k], t.b.of[k]));
    assert_solves_agree(&t, SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID));
    sumac_solver_destroy(solver);
    sumac_matrix_destroy(matrix);
    twin_problem_destroy(t);
    twin_mesh_destroy(mesh);
}

static void a_matrix_that_spans_ranks_is_solved(void **state)
{
    twin_mesh mesh = twin_box(2, 5, 4, 0);
    const twin_problem t = twin_problem_create(mesh, SUMAC_SPACE(.degree = 1), sumac_helmholtz(), NULL);
    FOR_TWINS (k) {
        sumac_matrix *matrix = NULL;
        sumac_solver *solver = NULL;
        assert_ok(sumac_matrix_create(world.devices[k], NULL, &matrix));
        assert_ok(sumac_operator_assemble(t.op[k], matrix));
        assert_ok(
            sumac_solver_create_for_matrix(matrix, SUMAC_SOLVER(.preconditioner = SUMAC_JACOBI), &solver));
        assert_ok(sumac_solver_solve(solver, t.b.of[k], t.x.of[k], NULL));
        sumac_solver_destroy(solver);
        sumac_matrix_destroy(matrix);
    }
    assert_twins_agree(&t.space, t.x, 1e-8);
    twin_problem_destroy(t);
    twin_mesh_destroy(mesh);
}

static void newtons_method_carries_its_state_to_the_levels(void **state)
{
    twin_mesh mesh = twin_box(2, 4, 3, 0);
    twin_refine(&mesh, 1);
    sumac_physics *physics = NULL;
    assert_ok(sumac_physics_read(test_path("tests/operator/physics/minimal_surface.c"), &physics));
    const twin_problem t = twin_problem_create(mesh, SUMAC_SPACE(.degree = 2), physics, "3");
    const sumac_solver_options *linear =
        SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID, .coarse_size = 1, .float64_levels = 1);
    FOR_TWINS (k) {
        sumac_newton *newton = NULL;
        assert_ok(sumac_vector_fill(t.x.of[k], 0.15));
        assert_ok(sumac_constraints_write(t.fixed[k], t.x.of[k]));
        assert_ok(sumac_newton_create(t.op[k], t.x.of[k], SUMAC_NEWTON(.linear = linear), &newton));
        assert_ok(sumac_newton_solve(newton, NULL));
        sumac_newton_destroy(newton);
    }
    assert_twins_agree(&t.space, t.x, 1e-7);
    twin_problem_destroy(t);
    sumac_physics_destroy(physics);
    twin_mesh_destroy(mesh);
}

static void stiff_corner(const double *x, double *values, void *context)
{
    values[0] = x[0] < 0.25 && x[1] < 0.25 ? 1e60 : 1;
}

static void all_ranks_leave_float32_when_one_must(void **state)
{
    twin_mesh mesh = twin_box(2, 4, 4, 0);
    const twin_problem t = twin_problem_create(mesh, SUMAC_SPACE(.degree = 2), sumac_laplace(), "1");
    FOR_TWINS (k) {
        sumac_solver *solver = NULL;
        sumac_solver_info info = {.size = sizeof info};
        assert_ok(sumac_solver_create(t.op[k], SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID), &solver));
        assert_ok(sumac_operator_set_function(t.op[k], "c", stiff_corner, NULL, 1));
        assert_ok(sumac_solver_update(solver));
        assert_ok(sumac_solver_get_info(solver, &info));
        assert_int_equal(info.precision, SUMAC_FLOAT64);
        assert_ok(sumac_solver_solve(solver, t.b.of[k], t.x.of[k], NULL));
        sumac_solver_destroy(solver);
    }
    assert_twins_agree(&t.space, t.x, 1e-8);
    twin_problem_destroy(t);
    twin_mesh_destroy(mesh);
}

static void stretched(const double *x, double *values, void *context)
{
    values[0] = 2;
    values[1] = 0;
}

/* The stretch is too large for one increment. */
static void newtons_method_cuts_back_on_all_ranks(void **state)
{
    twin_mesh mesh = twin_box(2, 4, 3, 0);
    twin_space space = twin_space_create(mesh, SUMAC_SPACE(.degree = 2, .components = 2));
    twin_vector u = twin_vector_create(&space, SUMAC_FLOAT64, 1);
    sumac_physics *physics = NULL;
    assert_ok(sumac_physics_read(test_path("tests/operator/physics/neo_hookean.c"), &physics));
    FOR_TWINS (k) {
        sumac_constraints *fixed = NULL;
        sumac_operator *op = NULL;
        sumac_newton *newton = NULL;
        assert_ok(sumac_constraints_create(space.of[k], &fixed));
        assert_ok(sumac_constraints_fix_boundary(fixed, "1"));
        assert_ok(sumac_constraints_fix(fixed, SUMAC_FIX(.tag = "2", .function = stretched)));
        assert_ok(sumac_operator_create(world.devices[k], space.of[k], physics,
                                        SUMAC_OPERATOR(.constraints = fixed), &op));
        assert_ok(sumac_vector_fill(u.of[k], 0));
        assert_ok(sumac_constraints_write(fixed, u.of[k]));
        assert_ok(sumac_newton_create(op, u.of[k], NULL, &newton));
        assert_ok(sumac_newton_solve(newton, NULL));
        sumac_newton_destroy(newton);
        sumac_operator_destroy(op);
        sumac_constraints_destroy(fixed);
    }
    assert_twins_agree(&space, u, 1e-8);
    sumac_physics_destroy(physics);
    twin_vector_destroy(u);
    twin_space_destroy(space);
    twin_mesh_destroy(mesh);
}

static int stop_on_the_last_rank(int iteration, double residual, void *context)
{
    return iteration == 3 && world.rank == world.ranks - 1;
}

static void a_monitor_that_stops_one_rank_stops_all(void **state)
{
    twin_mesh mesh = twin_box(2, 6, 6, 0);
    const twin_problem t = twin_problem_create(mesh, SUMAC_SPACE(.degree = 2), sumac_laplace(), "1");
    sumac_solver *solver = NULL;
    assert_ok(sumac_solver_create(t.op[PART], SUMAC_SOLVER(.monitor = stop_on_the_last_rank), &solver));
    assert_refused(sumac_solver_solve(solver, t.b.of[PART], t.x.of[PART], NULL), SUMAC_ERROR_SOLVE,
                   "stopped by its monitor at iteration 3");
    sumac_solver_destroy(solver);
    twin_problem_destroy(t);
    twin_mesh_destroy(mesh);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(each_method_and_preconditioner_finds_the_one_rank_solution),
    cmocka_unit_test(multigrid_goes_down_to_the_partitioned_mesh),
    cmocka_unit_test(multigrid_goes_down_on_every_shape_across_a_periodic_pair),
    cmocka_unit_test(multigrid_takes_split_families_and_ranks_without_cells),
    cmocka_unit_test(a_periodic_neumann_problem_is_solved_up_to_a_constant),
    cmocka_unit_test(a_body_or_a_piece_that_nothing_holds_is_named_on_all_ranks),
    cmocka_unit_test(each_floating_body_has_a_constant_of_its_own),
    cmocka_unit_test(a_matrix_that_spans_ranks_is_solved),
    cmocka_unit_test(newtons_method_carries_its_state_to_the_levels),
    cmocka_unit_test(all_ranks_leave_float32_when_one_must),
    cmocka_unit_test(newtons_method_cuts_back_on_all_ranks),
    cmocka_unit_test(a_monitor_that_stops_one_rank_stops_all),
};
const test_group solve_tests = TEST_GROUP(tests);

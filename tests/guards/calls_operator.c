/* The calls on physics, operators and solvers. */
#include "guards/trial.h"

static int answer;
static double number;

CALL(sumac_physics_create, NEED("square"), NEED(WRONG_AS(SUMAC_ERROR_COMPILE, square_text, "")),
     OUT(made.physics));
CALL(sumac_physics_read, NEED(test_path("tests/operator/physics/transport.c")), OUT(made.physics));
CALL(sumac_physics_get_components, NEED(sumac_elasticity()), MAY(WRONG("mu", "nu")), WRONG(2, 4),
     OUT(answer));

CALL(sumac_cell_data_create, NEED(the_device()), NEED(the_space()),
     MAY(OPTIONS(sumac_cell_data_options, .update = ENUM(SUMAC_UPDATE_ALL), .quadrature = ENUM(SUMAC_LOBATTO),
                 .points = WRONG(WRONG(4, 1), SUMAC_MAX_POINTS + 1), .precision = ENUM(SUMAC_FLOAT32),
                 .cell_type = WRONG(0, SUMAC_PYRAMID))),
     OUT(made.cell_data));
CALL(sumac_cell_data_get, NEED(the_cell_data()), NEED(INFO(sumac_cell_arrays)));

CALL(sumac_operator_create, NEED(the_device()), NEED(the_space()),
     NEED(WRONG(sumac_laplace(), sumac_elasticity())),
     MAY(OPTIONS(sumac_operator_options, .constraints = WRONG(the_constraints(), other_constraints()),
                 .quadrature = ENUM(SUMAC_GAUSS), .points = WRONG(WRONG(3, -1), SUMAC_MAX_POINTS + 1),
                 .precision = ENUM(SUMAC_FLOAT64), .geometry = ENUM(SUMAC_GEOMETRY_STORED),
                 .fixed_diagonal = ENUM(SUMAC_FIXED_ZERO), .domain = ENUM(SUMAC_ON_CELLS),
                 .tag = WRONG(NULL, "lid"),
                 .fields = NEED(&((sumac_field){NEED("v"), NEED(WRONG(the_space(), other_space())), NULL})),
                 .n_fields = WRONG(1, -1))),
     OUT(made.op));
CALL(sumac_operator_create_sum, WRONG(2, 0),
     NEED(((sumac_operator *[]){the_operator(), NEED(WRONG(the_load(), other_operator()))})),
     MAY(((double[]){1, FINITE(2)})), OUT(made.op));
CALL(sumac_operator_create_transpose, NEED(WRONG(the_operator(), the_residual())), OUT(made.op));
CALL(sumac_operator_create_jacobian, NEED(WRONG(the_residual(), the_load())), VECTOR(the_x()),
     MAY(OPTIONS(sumac_difference_options, .typical = FINITE(2))), OUT(made.op));
CALL(sumac_operator_check_jacobian, NEED(WRONG(the_operator(), other_operator())), NEED(the_residual()),
     VECTOR(the_x()), MAY(OPTIONS(sumac_difference_options, .typical = WRONG(2, -1))),
     NEED(INFO(sumac_jacobian_check)));
CALL(sumac_vector_differentiate, NEED(WRONG(the_square(), sumac_laplace())), VECTOR(the_x()),
     MAY(OPTIONS(sumac_difference_options, .typical = WRONG(2, -1))), VECTOR(the_y()));

CALL(sumac_operator_get_info, NEED(the_operator()), NEED(INFO(sumac_operator_info)));
CALL(sumac_operator_get_colors, NEED(the_operator()), NEED(host_array(1)), LENGTH(N_CELLS));
CALL(sumac_operator_get_points, NEED(the_operator()), NEED(host_array(1)), LENGTH(2 * N_POINTS));
CALL(sumac_operator_get_row_offsets, NEED(the_operator()), NEED(host_array(1)), LENGTH(N_CELLS + 1));
CALL(sumac_operator_apply, NEED(the_operator()), VECTOR(the_x()), VECTOR(WRONG(the_y(), the_x())));
CALL(sumac_operator_apply_scaled, NEED(the_operator()), FINITE(2), VECTOR(the_x()), FINITE(3),
     VECTOR(the_y()));
CALL(sumac_operator_apply_arrays, NEED(the_operator()), FINITE(2), NEED(data_of(the_x())), FINITE(3),
     NEED(data_of(WRONG(the_y(), the_x()))));
CALL(sumac_operator_lift, NEED(WRONG(the_operator(), the_residual())), VECTOR(the_x()), VECTOR(the_y()));
CALL(sumac_operator_view_field, NEED(the_operator()), NEED(WRONG("u", "none")), VECTOR(the_x()),
     OUT(made.vector));
CALL(sumac_operator_diagonal, NEED(WRONG(the_operator(), the_residual())), VECTOR(the_y()));
CALL(sumac_operator_integrate, NEED(WRONG(the_error(), the_operator())), VECTOR(the_x()),
     NEED(WRONG("squared_error", "area")), OUT(number), 1);
CALL(sumac_operator_integrate, NEED(the_error()), NEED(the_x()), NEED("squared_error"), NEED(host_array(1)),
     LENGTH(1));
CALL(sumac_operator_assemble, NEED(WRONG(the_sum(), the_residual())), NEED(empty_matrix()));

CALL(sumac_operator_set_parameter, NEED(WRONG(the_operator(), the_sum())), NEED(WRONG("c", "d")),
     NEED((double[]){WRONG(2, NAN)}), LENGTH(1));
CALL(sumac_operator_set_function, NEED(the_operator()), NEED(WRONG("c", "d")), NEED(ones), MAY(NULL),
     LENGTH(1));
CALL(sumac_operator_set_cell_data, NEED(the_operator()), NEED(WRONG("c", "d")), VECTOR(by_cell()));
CALL(sumac_operator_set_point_data, NEED(the_operator()), NEED(WRONG("c", "d")), VECTOR(by_point()));
CALL(sumac_operator_set_field, NEED(the_probe()), NEED(WRONG("w", "o")), VECTOR(the_x()));
CALL(sumac_operator_set_output, NEED(the_probe()), NEED(WRONG("o", "w")), MAY(WRONG(by_point(), by_cell())));

static sumac_status copy(const sumac_vector *x, sumac_vector *y, void *context)
{
    return sumac_vector_copy(x, y);
}

static sumac_status take_matrix(sumac_matrix *matrix, void *context)
{
    return SUMAC_OK;
}

CALL(sumac_solver_create, NEED(WRONG(the_sum(), the_residual())),
     MAY(OPTIONS(sumac_solver_options, .method = ENUM(SUMAC_CG), .preconditioner = ENUM(SUMAC_MULTIGRID),
                 .tolerance = WRONG(FINITE(0.1), -1), .absolute_tolerance = FINITE(0),
                 .max_iterations = WRONG(9, -1), .restart = WRONG(9, -1), .precondition = WRONG(NULL, copy),
                 .diagonal = WRONG(NULL, the_x()), .degree = WRONG(2, -1), .coarse_size = WRONG(1, -1),
                 .coarse_method = ENUM(SUMAC_COARSE_AUTO))),
     OUT(made.solver));
CALL(sumac_solver_create, NEED(the_operator()),
     MAY(SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID, .coarse_solve = NEED(copy),
                      .coarse_setup = take_matrix)),
     OUT(made.solver));
CALL(sumac_solver_create_for_matrix, NEED(the_matrix()),
     MAY(OPTIONS(sumac_solver_options, .preconditioner = WRONG(SUMAC_CHEBYSHEV, SUMAC_MULTIGRID))),
     OUT(made.solver));
CALL(sumac_solver_create_for_callback, NEED(copy), MAY(NULL), VECTOR(the_x()),
     MAY(OPTIONS(sumac_solver_options, .preconditioner = SUMAC_JACOBI, .diagonal = VECTOR(the_z()))),
     OUT(made.solver));
CALL(sumac_solver_create, NEED(the_operator()), MAY(SUMAC_SOLVER(.inner_solver = MAY(the_solver()))),
     OUT(made.solver));
CALL(sumac_solver_update, NEED(the_solver()));
CALL(sumac_solver_solve, NEED(the_solver()), VECTOR(the_x()), VECTOR(WRONG(the_y(), the_x())),
     MAY(INFO(sumac_solve_result)));
CALL(sumac_solver_precondition, NEED(the_solver()), VECTOR(the_x()), VECTOR(WRONG(the_y(), the_x())));
CALL(sumac_solver_set_means, NEED(the_solver()), VECTOR(the_x()), MAY(the_x()),
     VECTOR(WRONG(the_y(), the_x())));
CALL(sumac_solver_get_info, NEED(the_solver()), NEED(INFO(sumac_solver_info)));
CALL(sumac_solve, NEED(the_operator()), MAY(WRONG(the_load(), other_operator())),
     NEED(WRONG(the_constraints(), other_constraints())),
     MAY(OPTIONS(sumac_solver_options, .preconditioner = SUMAC_JACOBI, .tolerance = 0.1)), OUT(made.vector));
CALL(sumac_solve_fields, NEED(the_operator()), MAY(WRONG(the_load(), other_operator())),
     NEED(WRONG(the_constraints(), other_constraints())), MAY(NULL), WRONG(0, 1),
     MAY(OPTIONS(sumac_solver_options, .preconditioner = SUMAC_JACOBI, .tolerance = 0.1)),
     MAY(INFO(sumac_solve_result)), OUT(made.vector));
CALL(sumac_newton_create, NEED(WRONG(the_residual(), the_operator())), VECTOR(the_z()),
     MAY(OPTIONS(sumac_newton_options, .jacobian = WRONG(NULL, other_operator()), .typical = WRONG(2, -1),
                 .linear = OPTIONS(sumac_solver_options, .method = ENUM(SUMAC_CG)), .tolerance = FINITE(0.1),
                 .max_iterations = WRONG(9, -1))),
     OUT(made.newton));
CALL(sumac_newton_solve, NEED(the_newton()), MAY(INFO(sumac_solve_result)));

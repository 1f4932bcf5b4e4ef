/* The calls on vectors and matrices, and their files. */
#include "guards/trial.h"

static int answer;
static double number;
static void *descriptor;

CALL(sumac_vector_create, NEED(the_device()), WRONG(5, -1), ENUM(SUMAC_FLOAT32), OUT(made.vector));
CALL(sumac_vector_wrap, NEED(the_device()), NEED((char *)data_of(the_x()) + WRONG(0, 1)), WRONG(5, -1),
     ENUM(SUMAC_FLOAT64), OUT(made.vector));
CALL(sumac_kokkos_wrap, NEED(the_device()), NEED(data_of(the_x())), LENGTH(5), LENGTH(5), ENUM(SUMAC_FLOAT64),
     OUT(made.vector));
CALL(sumac_vector_view, NEED(the_x()), WRONG(2, -1), WRONG(WRONG(3, -1), N_UNKNOWNS), OUT(made.vector));
CALL(sumac_vector_get_info, NEED(the_x()), NEED(INFO(sumac_vector_info)));
CALL(sumac_vector_set_values, NEED(the_y()), NEED(host_array(0)), LENGTH(N_UNKNOWNS));
CALL(sumac_vector_get_values, NEED(odd_vector(the_device(), 5, SUMAC_FLOAT32)), NEED(host_array(1)),
     LENGTH(5));
CALL(sumac_vector_copy, NEED(the_x()), NEED(by_cell()));
CALL(sumac_vector_copy_async, NEED(the_x()), NEED(the_y()));
CALL(sumac_vector_fill, NEED(the_y()), 2);
CALL(sumac_vector_shift, NEED(the_y()), FINITE(2));
CALL(sumac_vector_scale, NEED(the_y()), FINITE(2));
CALL(sumac_vector_update, FINITE(2), VECTOR(the_x()), FINITE(3), VECTOR(the_y()));
CALL(sumac_vector_combine, FINITE(2), VECTOR(the_x()), FINITE(3), VECTOR(the_y()), VECTOR(the_z()));
CALL(sumac_vector_multiply, VECTOR(the_x()), VECTOR(the_y()), VECTOR(the_z()));
CALL(sumac_vector_divide, VECTOR(the_x()), VECTOR(the_y()), VECTOR(the_z()));
CALL(sumac_vector_dot, VECTOR(the_x()), VECTOR(the_y()), OUT(number));
CALL(sumac_vector_sum, NEED(the_x()), OUT(number));
CALL(sumac_vector_norm, NEED(the_x()), ENUM(SUMAC_NORM_MAX), OUT(number));
CALL(sumac_vector_has_nan, NEED(the_x()), OUT(answer));
CALL(sumac_vector_has_inf, NEED(the_x()), OUT(answer));
CALL(sumac_vector_is_finite, NEED(the_x()), OUT(answer));
CALL(sumac_vector_check_async, NEED(the_x()), ENUM(SUMAC_IS_FINITE), NEED(data_of(the_y())));

CALL(sumac_vector_save, NEED(WRONG(the_x(), by_cell())), MAY(the_space()),
     NEED(test_temporary_path("out.h5")));
CALL(sumac_vector_load, NEED(vector_file()), MAY(WRONG(the_space(), other_space())), NEED(the_y()));
CALL(sumac_vector_load, NEED(vector_file()), MAY(NULL), NEED(on_ranks ? the_y() : by_cell()));
CALL(sumac_solution_write, NEED(the_space()), NEED(WRONG(the_x(), by_cell())),
     NEED(test_temporary_path(WRONG("u.vtkhdf", "u.txt"))),
     MAY(OPTIONS(sumac_solution_options, .name = WRONG("heat", "a/b"), .colors = NEED(host_array(0)),
                 .n_colors = LENGTH(N_CELLS), .keep = mesh_file("mesh.xdmf"))));
CALL(sumac_writer_create, NEED(the_mesh()), NEED(test_temporary_path(WRONG("u.vtkhdf", "u.txt"))),
     MAY(OPTIONS(sumac_writer_options, .keep = mesh_file("mesh.xdmf"))), OUT(made.writer));
CALL(sumac_writer_add_field, NEED(the_writer()), NEED(WRONG("u", "a/b")),
     NEED(WRONG(the_space(), other_space())), NEED(WRONG(the_x(), by_cell())));
CALL(sumac_writer_add_cell_data, NEED(the_writer()), NEED(WRONG("error", "cell_tags")), WRONG(2, 0),
     NEED(host_array(0)), LENGTH(2 * N_CELLS));
CALL(sumac_writer_write, NEED(the_writer()));
CALL(sumac_solution_check_path, NEED(test_temporary_path(WRONG("u.vtkhdf", "u.txt"))));

CALL(sumac_matrix_create, NEED(the_device()),
     MAY(OPTIONS(sumac_matrix_options, .precision = ENUM(SUMAC_FLOAT32), .wide_indices = 1)),
     OUT(made.matrix));
CALL(sumac_matrix_fill, NEED(empty_matrix()),
     NEED(OPTIONS(sumac_csr, .rows = WRONG(2, -1), .columns = WRONG(2, 1), .entries = LENGTH(3),
                  .offsets = NEED(((int64_t[]){0, 2, 3})), .indices = NEED(((int32_t[]){1, 0, 1})),
                  .values = NEED(host_array(0)), .offset_bytes = WRONG(8, 2), .index_bytes = WRONG(4, 2),
                  .precision = ENUM(SUMAC_FLOAT32))));
CALL(sumac_matrix_move, NEED(the_matrix()), NEED(empty_matrix()));
CALL(sumac_matrix_get_info, NEED(the_matrix()), NEED(INFO(sumac_matrix_info)));
CALL(sumac_matrix_get_arrays, NEED(the_matrix()), NEED(INFO(sumac_csr)));
OPTIONAL_CALL(sumac_matrix_get_cusparse, NEED(empty_matrix()), OUT(descriptor));
CALL(sumac_matrix_apply, NEED(the_matrix()), VECTOR(the_x()), VECTOR(WRONG(the_y(), the_x())));
CALL(sumac_matrix_apply_scaled, NEED(the_matrix()), FINITE(2), VECTOR(the_x()), FINITE(3), VECTOR(the_y()));
CALL(sumac_matrix_apply_transposed, NEED(the_matrix()), VECTOR(the_x()), VECTOR(WRONG(the_y(), the_x())));
CALL(sumac_matrix_apply_transposed_scaled, NEED(the_matrix()), FINITE(2), VECTOR(the_x()), FINITE(3),
     VECTOR(the_y()));
CALL(sumac_matrix_bilinear_form, NEED(the_matrix()), VECTOR(the_x()), VECTOR(the_y()), OUT(number));
CALL(sumac_matrix_quadratic_form, NEED(the_matrix()), VECTOR(the_x()), OUT(number));
CALL(sumac_matrix_residual, NEED(the_matrix()), VECTOR(the_x()), VECTOR(the_y()), VECTOR(the_z()),
     MAY_OUT(number));
CALL(sumac_matrix_diagonal, NEED(the_matrix()), VECTOR(the_y()));
CALL(sumac_matrix_scale, NEED(the_matrix()), FINITE(2));
CALL(sumac_matrix_divide, NEED(the_matrix()), FINITE(WRONG(2, 0)));
CALL(sumac_matrix_norm, NEED(the_matrix()), ENUM(SUMAC_MATRIX_L1), OUT(number));

static FILE *the_stream(void)
{
    static FILE *stream;
    if (!stream) stream = fopen(test_temporary_path("matrix.txt"), "we");
    assert_non_null(stream);
    return stream;
}

CALL(sumac_matrix_print_list, NEED(the_matrix()),
     MAY(OPTIONS(sumac_print_options, .digits = WRONG(WRONG(3, 18), -1), .diagonal_first = 1)),
     NEED(the_stream()));
CALL(sumac_matrix_print_table, NEED(the_matrix()),
     MAY(OPTIONS(sumac_print_options, .width = WRONG(WRONG(3, 101), -1), .absent = "-")), NEED(the_stream()));
CALL(sumac_matrix_write_market, NEED(the_matrix()), NEED(test_temporary_path("out.mtx")));

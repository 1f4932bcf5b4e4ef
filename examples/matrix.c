/* Multiplies a sparse matrix from the caller's arrays with a vector, on any device.
 *
 *   | 4 0 -1 |   | 1 |   | 1 |
 *   | 0 3  0 | * | 2 | = | 6 |
 *                | 3 |
 */
#include <stdio.h>
#include <stdlib.h>

#include <sumac/sumac.h>

static void check(sumac_status status)
{
    if (status == SUMAC_OK) return;
    fprintf(stderr, "matrix: %s\n", sumac_last_error());
    exit(EXIT_FAILURE);
}

int main(void)
{
    sumac_device *device = NULL;
    sumac_matrix *matrix = NULL;
    sumac_vector *x = NULL, *y = NULL;
    check(sumac_device_open("auto", &device));
    check(sumac_vector_create(device, 3, SUMAC_FLOAT64, &x));
    check(sumac_vector_create(device, 2, SUMAC_FLOAT64, &y));
    check(sumac_vector_set_values(x, (double[]){1, 2, 3}, 3));

    const int64_t offsets[] = {0, 2, 3};
    const sumac_index columns[] = {0, 2, 1};
    const double values[] = {4, -1, 3};
    check(sumac_matrix_create(device, NULL, &matrix));
    check(sumac_matrix_fill(matrix, SUMAC_CSR(.rows = 2, .columns = 3, .entries = 3, .offsets = offsets,
                                              .indices = columns, .values = values)));
    check(sumac_matrix_apply(matrix, x, y));

    double product[2] = {0};
    check(sumac_vector_get_values(y, product, 2));
    check(sumac_matrix_print_table(matrix, NULL, stdout));
    printf("times (1, 2, 3) is (%g, %g)\n", product[0], product[1]);
    sumac_vector_destroy(x);
    sumac_vector_destroy(y);
    sumac_matrix_destroy(matrix);
    sumac_device_destroy(device);
    return product[0] == 1 && product[1] == 6 ? EXIT_SUCCESS : EXIT_FAILURE;
}

/** @file
 * Sparse matrices in compressed rows (CSR) on a device. On a GPU, products use cuSPARSE.
 *
 * A matrix serves one call at a time. Its vectors have its device and precision, and an output must not
 * overlap an input unless the call says so. Results repeat bit for bit, whatever the number of threads. On a
 * GPU the first product of each kind after a fill allocates; later ones only enqueue work.
 *
 * On a device from sumac_device_open_on, each rank has its own rows, with global columns. Rows and columns
 * count rank after rank. Filling, the products and forms, the residual, the norms and
 * sumac_matrix_write_market are then collective. The other calls are local, and number the rank's rows from
 * 0.
 */
#ifndef SUMAC_MATRIX_H
#define SUMAC_MATRIX_H

#include <stdio.h>

#include <sumac/base.h>

SUMAC_BEGIN_C

/** Row i has the entries offsets[i] to offsets[i + 1] - 1. Everything counts from 0. */
typedef struct {
    size_t size;
    int64_t rows; /**< at most SUMAC_INDEX_MAX */
    int64_t columns;
    int64_t entries;
    const void *offsets;       /**< [rows + 1]; may be NULL if there are no rows */
    const void *indices;       /**< [entries], the columns */
    const void *values;        /**< [entries] */
    int offset_bytes;          /**< 4 or 8, signed; default 8 */
    int index_bytes;           /**< 4 or 8, signed; default 4 */
    sumac_precision precision; /**< of the values */
    int64_t own_columns; /**< on many ranks, the length of this one's x; default in a square matrix: `rows` */
} sumac_csr;
#define SUMAC_CSR(...) SUMAC_OPTIONS(sumac_csr, __VA_ARGS__)

/** For sumac_matrix_create. */
typedef struct {
    size_t size;
    sumac_precision precision;
    int wide_indices; /**< nonzero: keep 64-bit offsets and indices even where 32 bits would do */
} sumac_matrix_options;
#define SUMAC_MATRIX(...) SUMAC_OPTIONS(sumac_matrix_options, __VA_ARGS__)

/** An empty matrix, with no rows or columns. */
SUMAC_API sumac_status sumac_matrix_create(sumac_device *device, const sumac_matrix_options *options,
                                           sumac_matrix **matrix);
SUMAC_API void sumac_matrix_destroy(sumac_matrix *matrix);

/** Replaces the contents by a copy of arrays in host memory, and frees the old ones. A row's columns may come
 * in any order, and entries of one column are added up. A failure leaves the matrix as it was. */
SUMAC_API sumac_status sumac_matrix_fill(sumac_matrix *matrix, const sumac_csr *arrays);

/** Frees what `to` holds, and gives it the contents, device and options of `from`, which is left empty. */
SUMAC_API sumac_status sumac_matrix_move(sumac_matrix *from, sumac_matrix *to);

/** What sumac_matrix_get_info fills. */
typedef struct {
    size_t size;
    sumac_device *device; /**< borrowed */
    sumac_precision precision;
    int64_t rows;
    int64_t columns;
    int64_t entries; /**< stored ones, zeros included */
} sumac_matrix_info;

/** The sizes of a matrix. */
SUMAC_API sumac_status sumac_matrix_get_info(const sumac_matrix *matrix, sumac_matrix_info *info);

/** Lends the arrays, which are memory of the device, for reading until the next fill or move. Offsets and
 * indices have the same width, and a row's columns ascend. */
SUMAC_API sumac_status sumac_matrix_get_arrays(const sumac_matrix *matrix, sumac_csr *arrays);

/** Lends a cusparseSpMatDescr_t of those arrays in the same way. The matrix must be on a GPU, and on one
 * rank. */
SUMAC_API sumac_status sumac_matrix_get_cusparse(sumac_matrix *matrix, void **descriptor);

/** y = A x, and y = alpha A x + beta y. With beta = 0, y is not read. */
SUMAC_API sumac_status sumac_matrix_apply(sumac_matrix *matrix, const sumac_vector *x, sumac_vector *y);
SUMAC_API sumac_status sumac_matrix_apply_scaled(sumac_matrix *matrix, double alpha, const sumac_vector *x,
                                                 double beta, sumac_vector *y);

/** The same with the transpose. The first call builds it on the host, and the matrix keeps it, which doubles
 * its memory: scattered sums would not repeat. */
SUMAC_API sumac_status sumac_matrix_apply_transposed(sumac_matrix *matrix, const sumac_vector *x,
                                                     sumac_vector *y);
SUMAC_API sumac_status sumac_matrix_apply_transposed_scaled(sumac_matrix *matrix, double alpha,
                                                            const sumac_vector *x, double beta,
                                                            sumac_vector *y);

/** u^T A v, and x^T A x. */
SUMAC_API sumac_status sumac_matrix_bilinear_form(sumac_matrix *matrix, const sumac_vector *u,
                                                  const sumac_vector *v, double *value);
SUMAC_API sumac_status sumac_matrix_quadratic_form(sumac_matrix *matrix, const sumac_vector *x,
                                                   double *value);

/** r = b - A x, and its 2-norm unless `norm` is NULL. r may be b. */
SUMAC_API sumac_status sumac_matrix_residual(sumac_matrix *matrix, const sumac_vector *x,
                                             const sumac_vector *b, sumac_vector *r, double *norm);

/** Entry (i, i) for every row i; 0 where none is stored. */
SUMAC_API sumac_status sumac_matrix_diagonal(sumac_matrix *matrix, sumac_vector *diagonal);

/** A = factor A, and A = A / divisor. The number must be finite in the matrix's precision, and a divisor
 *  must not be 0 in it. */
SUMAC_API sumac_status sumac_matrix_scale(sumac_matrix *matrix, double factor);
SUMAC_API sumac_status sumac_matrix_divide(sumac_matrix *matrix, double divisor);

/** The norms of a matrix. */
typedef enum {
    SUMAC_MATRIX_FROBENIUS = 0,
    SUMAC_MATRIX_L1 = 1,        /**< the largest sum of magnitudes in a column; it builds the transpose */
    SUMAC_MATRIX_L_INFINITY = 2 /**< the same in a row */
} sumac_matrix_norm_kind;

/** The norm of the chosen kind. It waits for the device. */
SUMAC_API sumac_status sumac_matrix_norm(sumac_matrix *matrix, sumac_matrix_norm_kind kind, double *norm);

/** The most rows times columns of a printed table. */
#define SUMAC_MAX_TABLE 10000000

/** For the two calls that print. */
typedef struct {
    size_t size;
    int digits;         /**< significant ones, up to 17; default: all in a list, 4 in a table */
    int diagonal_first; /**< list; nonzero: a row starts with its diagonal entry */
    int width;          /**< table: the least width of a column, up to 100; default: what the digits need */
    int scientific;     /**< nonzero: every number has an exponent */
    const char *absent; /**< table: stands where no entry is stored; default "." */
} sumac_print_options;
#define SUMAC_PRINT(...) SUMAC_OPTIONS(sumac_print_options, __VA_ARGS__)

/** Write a line "(row, column) value" for each entry, or a line for each row, and flush the stream. Numbers
 * have a decimal point in every locale. */
SUMAC_API sumac_status sumac_matrix_print_list(const sumac_matrix *matrix, const sumac_print_options *options,
                                               FILE *stream);
SUMAC_API sumac_status sumac_matrix_print_table(const sumac_matrix *matrix,
                                                const sumac_print_options *options, FILE *stream);

/** Writes a Matrix Market file with all digits. It appears only once it is complete. */
SUMAC_API sumac_status sumac_matrix_write_market(const sumac_matrix *matrix, const char *path);

SUMAC_END_C

#endif

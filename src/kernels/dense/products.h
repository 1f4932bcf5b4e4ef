/* The dense basis: products with tables of all shape functions at all points, or at all modes. */
#pragma once

#include "kernels/point/run.h"

/* The points, and the rows of a product, that a thread takes at a time. A CPU's thread calls the physics
 * through a loop, which should not be short, and needs many sums under way to keep its multipliers busy. On a
 * GPU the team has many threads to keep busy. */
#define DENSE_RUN_POINTS (TEAM_OF_ONE ? 16 : 1)
#define DENSE_BLOCK_ROWS (TEAM_OF_ONE ? 10 : 1)

/* [point][local index] */
CELL_INLINE const real *dense_table(const cell_view *cell, const plan_component *component, int along)
{
    return cell->tables + component->dense + (along - THE_VALUE) * cell->plan->n_points * component->n_dofs;
}

/* Entry (i, j) is at[i * row_step + j * column_step], times that of `factor` if it is `weighted`. */
typedef struct {
    const real *at, *factor;
    int row_step, column_step, columns;
    bool weighted;
} dense_matrix;

/* `count` is a constant, so that the sums stay in registers. */
CELL_INLINE void multiply_block(int count, dense_matrix matrix, int first, const simd *in, simd *out,
                                bool add)
{
    simd sums[DENSE_BLOCK_ROWS];
    UNROLL_BLOCK
    for (int i = 0; i < count; i++) sums[i] = add ? out[first + i] : spread(0);
    int64_t start = (int64_t)first * matrix.row_step;
    for (int j = 0; j < matrix.columns; j++, start += matrix.column_step) {
        UNROLL_BLOCK
        for (int i = 0; i < count; i++) {
            const int64_t e = start + (int64_t)i * matrix.row_step;
            sums[i] += (matrix.weighted ? matrix.at[e] * matrix.factor[e] : matrix.at[e]) * in[j];
        }
    }
    UNROLL_BLOCK
    for (int i = 0; i < count; i++) out[first + i] = sums[i];
}

#define DENSE_BLOCK(size)                                                                                    \
    case size:                                                                                               \
        if ((size) <= DENSE_BLOCK_ROWS) multiply_block(size, matrix, first, in, out, add);                   \
        break

/* Sets `out` to the product, or adds that. The last two blocks share their rows evenly, since a small block
 * waits for its own sums. */
CELL_INLINE void multiply_dense(dense_matrix matrix, int rows, const simd *in, simd *out, bool add)
{
    const int blocks = (rows + DENSE_BLOCK_ROWS - 1) / DENSE_BLOCK_ROWS;
    const int even = blocks < 2 ? 0 : (blocks - 2) * DENSE_BLOCK_ROWS, last = (even + rows + 1) / 2;
    TEAM_FOR (b, blocks) {
        const int first = b && b == blocks - 1 ? last : b * DENSE_BLOCK_ROWS;
        switch (b == blocks - 1 ? rows - first : b == blocks - 2 ? last - first : DENSE_BLOCK_ROWS) {
            DENSE_BLOCK(1);
            DENSE_BLOCK(2);
            DENSE_BLOCK(3);
            DENSE_BLOCK(4);
            DENSE_BLOCK(5);
            DENSE_BLOCK(6);
            DENSE_BLOCK(7);
            DENSE_BLOCK(8);
            DENSE_BLOCK(9);
            DENSE_BLOCK(10);
        default:
            break;
        }
    }
    TEAM_SYNC();
}

/* From n DoFs to as many numbers as the table has rows. */
CELL_FUNCTION void dense_evaluate(const real *table, int rows, int n, const simd *dofs, simd *at_points)
{
    const dense_matrix matrix = {table, 0, n, 1, n, false};
    multiply_dense(matrix, rows, dofs, at_points, false);
}

/* The same for one shape function. */
CELL_INLINE void dense_copy_column(const real *table, int rows, int n, int local, simd *at_points)
{
    TEAM_FOR (q, rows) at_points[q] = spread(table[(int64_t)q * n + local]);
    TEAM_SYNC();
}

/* The transpose of dense_evaluate. */
CELL_FUNCTION void dense_integrate(const real *table, int rows, int n, const simd *at_points, simd *sums,
                                   bool add)
{
    const dense_matrix matrix = {table, 0, 1, n, rows, false};
    multiply_dense(matrix, n, at_points, sums, add);
}

/* Adds the same for the products of two tables' entries. */
CELL_FUNCTION void dense_integrate_products(const real *table, const real *factor, int rows, int n,
                                            const simd *at_points, simd *sums)
{
    const dense_matrix matrix = {table, factor, 1, n, rows, true};
    multiply_dense(matrix, n, at_points, sums, true);
}

/* Sets JxW, the position and the normal. */
CELL_FUNCTION void dense_geometry(const cell_view *cell, const point_run *run)
{
    const real *weights = cell->tables + cell->plan->weights + run->first;
    if (cell->plan->dim == 3)
        load_geometry(cell, run, 3, 0, run->n, 1, weights);
    else
        load_geometry(cell, run, 2, 0, run->n, 1, weights);
}

/* The shortcut for a physics that comes to  m u v + c grad u . grad v,  with m and c constant in a cell whose
 * edges meet at right angles. The generalized eigenvectors of the 1D mass and stiffness matrices, the modes,
 * factor these as M = W^T W and K = W^T L W, with L diagonal; see basis_modes. With g_a the inverse square of
 * the cell's length along axis a, the cell's matrix is
 *
 *     det J (W x W x W)^T (m + c g_0 L_0 + c g_1 L_1 + c g_2 L_2) (W x W x W)
 *
 * That needs no quadrature points. */
#pragma once

/* The product with the block of W, or of its transpose, that has the modes from `first` to `end`. */
CELL_INLINE void modes_block(const real *to_modes, int n, int first, int end, bool transposed, const simd *in,
                             simd *out)
{
    UNROLL
    for (int i = first; i < end; i++) {
        out[i] = spread((real)-0.0); /* to which the first addition costs nothing */
        UNROLL
        for (int j = first; j < end; j++)
            out[i] += to_modes[(transposed ? j * n + i : i * n + j) - first] * in[j];
    }
}

/* Multiplies a line of n numbers by W, or by its transpose. The first (n + 1) / 2 modes see only the line's
 * even part, and the others only its odd part. */
CELL_INLINE void modes_product(const real *to_modes, int n, bool transposed, simd *line)
{
    const int evens = (n + 1) / 2;
    simd split[MOST_NODES];
    split[n / 2] = line[n / 2];
    UNROLL
    for (int k = 0; k < n / 2 && !transposed; k++) {
        split[k] = line[k] + line[n - 1 - k];
        split[evens + k] = line[k] - line[n - 1 - k];
    }
    modes_block(to_modes, n, 0, evens, transposed, transposed ? line : split, transposed ? split : line);
    modes_block(to_modes, n, evens, n, transposed, transposed ? line : split, transposed ? split : line);
    if (transposed) line[n / 2] = split[n / 2];
    UNROLL
    for (int k = 0; k < n / 2 && transposed; k++) {
        line[k] = split[k] + split[evens + k];
        line[n - 1 - k] = split[k] - split[evens + k];
    }
}

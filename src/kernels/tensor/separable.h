/* The shortcut for a physics that comes to  m u v + c grad u . grad v,  with m and c constant in a cell whose
 * edges meet at right angles. The generalized eigenvectors of the 1D mass and stiffness matrices, the modes,
 * factor these as M = W^T W and K = W^T L W, with L diagonal; see basis_modes. With g_a the inverse square of
 * the cell's length along axis a, the cell's matrix is
 *
 *     det J (W x W x W)^T (m + c g_0 L_0 + c g_1 L_1 + c g_2 L_2) (W x W x W)
 *
 * That needs no quadrature points. */
#pragma once

/* Multiplies a line of n numbers by W, or by its transpose. The first (n + 1) / 2 modes see only the line's
 * even part, and the others only its odd part. */
CELL_INLINE void modes_product(const real *to_modes, int n, bool transposed, simd *line)
{
    const int evens = (n + 1) / 2;
    simd in[MOST_NODES], out[MOST_NODES];
    UNROLL
    for (int k = 0; k < n; k++) {
        const int low = k % evens, high = n - 1 - low;
        in[k] = transposed || low == high ? line[k]
                : k < evens               ? line[low] + line[high]
                                          : line[low] - line[high];
    }
    UNROLL
    for (int i = 0; i < n; i++) {
        const int first = i < evens ? 0 : evens, end = i < evens ? evens : n;
        out[i] = spread((real)-0.0); /* to which the first addition costs nothing */
        UNROLL
        for (int j = first; j < end; j++)
            out[i] += to_modes[(transposed ? j * n + i : i * n + j) - first] * in[j];
    }
    UNROLL
    for (int k = 0; k < n; k++) {
        const int low = k < evens ? k : n - 1 - k;
        line[k] = !transposed || 2 * k + 1 == n ? out[k]
                  : k < evens                   ? out[low] + out[evens + low]
                                                : out[low] - out[evens + low];
    }
}

/* The 1D product of the tuned kernels, by the even-odd decomposition. */
#pragma once

/* out = A in, for an m x n matrix with A[m-1-i][n-1-j] = sign A[i][j]. Splitting `in` into its even and odd
 * part halves the multiplications. `table` has n numbers for each of the first (m + 1) / 2 rows: the factors
 * of the (n + 1) / 2 even parts, then those of the odd ones. `in` is overwritten. */
CELL_INLINE void line_product(const real *table, int m, int n, int sign, simd *in, simd *out)
{
    const int evens = (n + 1) / 2;
    UNROLL
    for (int j = 0; j < n / 2; j++) {
        const simd low = in[j], high = in[n - 1 - j];
        in[j] = low + high;
        in[n - 1 - j] = low - high;
    }
    UNROLL
    for (int i = 0; i < (m + 1) / 2; i++) {
        const real *row = table + i * n;
        simd even = row[0] * in[0], odd = row[evens] * in[n - 1];
        UNROLL
        for (int j = 1; j < evens; j++) even += row[j] * in[j];
        UNROLL
        for (int j = 1; j < n / 2; j++) odd += row[evens + j] * in[n - 1 - j];
        if (2 * i + 1 == m) {
            out[i] = sign > 0 ? even : odd;
        } else {
            out[i] = even + odd;
            out[m - 1 - i] = sign > 0 ? even - odd : odd - even;
        }
    }
}

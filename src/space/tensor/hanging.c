#include "space/tensor/hanging.h"

bool local_node_hangs(unsigned mask, int degree, int dim, int local)
{
    const unsigned all = (1U << dim) - 1;
    unsigned outer = 0; /* the axes on which the node lies in the parent's face */
    for (int a = 0; a < dim; a++, local /= degree + 1)
        if (local % (degree + 1) == (mask & SUMAC_MASK_UPPER(a) ? degree : 0)) outer |= 1U << a;
    if (outer == all) return false;
    for (int a = 0; a < dim; a++) {
        if (mask & SUMAC_MASK_FACE(a) && outer >> a & 1) return true;
        if (mask & SUMAC_MASK_EDGE(a) && (outer | 1U << a) == all) return true;
    }
    return false;
}

/* Axis by axis, each hanging line is interpolated onto the half of the coarse one that the cell has. */
void hanging_resolve(const element *e, unsigned mask, double *values)
{
    const int n = e->degree + 1, dim = e->cell->dim;
    for (int axis = 0, stride = 1; axis < dim; axis++, stride *= n) {
        const bool upper = mask & SUMAC_MASK_UPPER(axis);
        const int inner_end = upper ? 0 : e->degree * stride; /* it hangs only if the whole line does */
        double half[BASIS_MAX * BASIS_MAX], coarse[BASIS_MAX], fine[BASIS_MAX];
        basis_half(e->tensor, upper, half);
        for (int first = 0; first < e->n_dofs; first++) {
            if (e->lattice[first][axis] || !local_node_hangs(mask, e->degree, dim, first + inner_end))
                continue;
            for (int i = 0; i < n; i++) coarse[i] = values[first + i * stride];
            basis_contract(half, n, n, 1, 1, coarse, fine);
            for (int i = 0; i < n; i++) values[first + i * stride] = fine[i];
        }
    }
}

void hanging_parent_tables(const element *geometry, const element *e, unsigned mask, element_tables *out)
{
    rule axes[3] = {*e->tensor, *e->tensor, *e->tensor};
    for (int a = 0; a < 3; a++)
        for (int i = 0; i < axes[a].n; i++)
            axes[a].x[i] = 2 * axes[a].x[i] - (parent_corner_of(mask) >> a & 1);
    element_tables_on_grid(geometry, axes, out);
}

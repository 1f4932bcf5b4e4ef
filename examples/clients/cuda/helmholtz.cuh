// A host code's own kernel for grad u . grad v + c u v on quadratic hexahedra, from the five arrays of
// sumac/cell_data.h. It is written to be read: a thread takes a whole cell, with no sum factorization.
#pragma once

#include <sumac/sumac.h>

constexpr int degree = 2;
constexpr int line = degree + 1; // nodes, and quadrature points, in one direction
constexpr int cube = line * line * line;

struct tables {
    double values[line][line]; // [point][node]
    double derivatives[line][line];
    double halves[2][line][line]; // [lower or upper half][fine node][coarse node]
};

__host__ __device__ inline double reaction(double x, double y, double z)
{
    return 1 + 50 * x * y + 20 * z;
}

// The index along `axis` of a node or point.
__device__ inline int place(int index, int axis)
{
    return (axis == 0 ? index : axis == 1 ? index / line : index / (line * line)) % line;
}

// Whether the line along `axis` through this node lies in a hanging face, or is a hanging edge.
__device__ inline bool hangs(unsigned mask, int node, int axis)
{
    bool in_face = false, in_edge = mask & SUMAC_MASK_EDGE(axis);
    for (int other = 0; other < 3; other++) {
        if (other == axis) continue;
        const bool at_parents_side = place(node, other) == (mask & SUMAC_MASK_UPPER(other) ? degree : 0);
        in_face |= at_parents_side && (mask & SUMAC_MASK_FACE(other));
        in_edge &= at_parents_side;
    }
    return in_face || in_edge;
}

// The slots of such a line hold the whole coarse line, of which the cell has one half.
__device__ inline void resolve_hanging(const tables &basis, unsigned mask, bool transposed, double *u)
{
    for (int axis = 0, step = 1; axis < 3; axis++, step *= line) {
        const auto &half = basis.halves[(mask & SUMAC_MASK_UPPER(axis)) != 0];
        for (int first = 0; first < cube; first++) {
            if (place(first, axis) || !hangs(mask, first, axis)) continue;
            double result[line] = {};
            for (int i = 0; i < line; i++)
                for (int j = 0; j < line; j++)
                    result[i] += (transposed ? half[j][i] : half[i][j]) * u[first + j * step];
            for (int i = 0; i < line; i++) u[first + i * step] = result[i];
        }
    }
}

// The derivative of a shape function along `axis` of the reference cell, or for the axis 3 its value.
__device__ inline double shape(const tables &basis, int point, int node, int axis)
{
    double product = 1;
    for (int a = 0; a < 3; a++)
        product *= (a == axis ? basis.derivatives : basis.values)[place(point, a)][place(node, a)];
    return product;
}

// Adds the share of one quadrature point of the cell in row k to v.
__device__ inline void add_point(const sumac_cell_arrays &arrays, const tables &basis, int64_t k, int point,
                                 const double *u, double *v)
{
    const double *x = static_cast<const double *>(arrays.points) + k * 3 * cube + point;
    const double *inverse = static_cast<const double *>(arrays.inverse_jacobians) + k * 9 * cube + point;
    const double weight = static_cast<const double *>(arrays.jxw)[k * cube + point];

    double trial[4] = {}, gradient[3] = {}, test[4] = {};
    for (int a = 0; a < 4; a++)
        for (int node = 0; node < cube; node++) trial[a] += shape(basis, point, node, a) * u[node];
    for (int a = 0; a < 3; a++)
        for (int i = 0; i < 3; i++) gradient[i] += inverse[(3 * a + i) * cube] * trial[a];
    for (int a = 0; a < 3; a++)
        for (int i = 0; i < 3; i++) test[a] += inverse[(3 * a + i) * cube] * gradient[i];
    test[3] = reaction(x[0], x[cube], x[2 * cube]) * trial[3];
    for (int a = 0; a < 4; a++)
        for (int node = 0; node < cube; node++) v[node] += weight * shape(basis, point, node, a) * test[a];
}

// y += A x for the rows of one color. No two of them share an unknown, so the sums need no atomics.
__global__ void add_color(sumac_cell_arrays arrays, tables basis, int64_t start, int64_t end, const double *x,
                          double *y)
{
    const int64_t k = start + static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (k >= end) return;
    const sumac_index *map = arrays.map + k * cube;
    double u[cube], v[cube] = {};
    for (int node = 0; node < cube; node++) u[node] = x[map[node]];
    resolve_hanging(basis, arrays.masks[k], false, u);
    for (int point = 0; point < cube; point++) add_point(arrays, basis, k, point, u, v);
    resolve_hanging(basis, arrays.masks[k], true, v);
    for (int node = 0; node < cube; node++) y[map[node]] += v[node];
}

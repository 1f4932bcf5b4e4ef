// Sum factorization on a whole cell of low degree in 3D, by one thread. To save registers it finishes each
// plane of points before the next, and within a plane each line.
#pragma once

#include "kernels/cuda/tensor/geometry.cuh"

constexpr int N = PLAN.in[0].tensor.nodes, NODES = N * N * N;

// Picking a node from registers needs its number at compile time. Other loops stay rolled unless they are
// short, which saves registers, and room in the instruction cache.
constexpr bool UNROLLS = PLAN.tensor.collocated || N_POINTS <= 8;

// Node k of the line along OWN_AXIS that has the index a on AXIS_A and b on AXIS_B.
CELL_INLINE constexpr int node_at(int a, int b, int k)
{
    return OWN_AXIS == 0 ? k + N * (a + N * b) : a + N * (b + N * k);
}

// At point q, the value or the slope of the polynomial through N nodes.
template <bool SLOPE, class C, class F>
CELL_INLINE real evaluate(C c, int q, const F &node)
{
    constexpr bool picks = !SLOPE && PLAN.tensor.collocated;
    if constexpr (picks) return node(q);
    const real *row = TABLES + (SLOPE ? c.derivatives : c.values) + q * N;
    real sum = row[0] * node(0);
    UNROLL
    for (int k = 1; k < N; k++) sum += row[k] * node(k);
    return sum;
}

// Adds the transpose.
template <bool SLOPE, class C, class F>
CELL_INLINE void integrate(C c, int q, real number, const F &node)
{
    constexpr bool picks = !SLOPE && PLAN.tensor.collocated;
    const real *row = TABLES + (SLOPE ? c.derivatives : c.values) + q * N;
    if constexpr (picks) node(q) += number;
    UNROLL
    for (int k = 0; k < N && !picks; k++) node(k) += row[k] * number;
}

// A partly contracted cell: for each component, COUNT nodes on the axes that are left, with the derivatives
// along the axes that are contracted. The sums start as -0, to which the first addition costs nothing.
template <int COUNT>
struct partial {
    real value[THREAD_COMPONENTS][COUNT], along_a[THREAD_COMPONENTS][COUNT],
        along_b[THREAD_COMPONENTS][COUNT];

    __device__ __forceinline__ partial()
    {
        UNROLL
        for (int e = 0; e < THREAD_COMPONENTS * COUNT; e++)
            value[e / COUNT][e % COUNT] = along_a[e / COUNT][e % COUNT] = along_b[e / COUNT][e % COUNT] =
                -0.0;
    }
};

// Entry `e` of component `c`, as a function of the index on the slowest axis that is left.
#define ALONG_AXIS(array, step)                                                                              \
    [&](int k) -> auto &                                                                                     \
    {                                                                                                        \
        return (array)[c.index][e + k * (step)];                                                             \
    }

struct cell_work {
    const cell_arguments &args;
    const real *record;
    data_index data;
    int32_t tag;
};

template <int STORAGE>
CELL_INLINE void apply_on_line(const cell_work &work, line_index at, const partial<N> &in, partial<N> &out)
{
    const line_geometry<STORAGE, CELLS> geometry(
        work.record, [](int k) { return TABLES[k]; }, at);
    constexpr int e = 0;
    UNROLL
    for (int q = 0; q < Q; q++) {
        const auto read = [&](auto c) {
            point_numbers numbers = {evaluate<false>(c, q, ALONG_AXIS(in.value, 1))};
            if constexpr (c.gradient) {
                numbers.derivative[OWN_AXIS] = evaluate<true>(c, q, ALONG_AXIS(in.value, 1));
                numbers.derivative[AXIS_A] = evaluate<false>(c, q, ALONG_AXIS(in.along_a, 1));
                numbers.derivative[AXIS_B] = evaluate<false>(c, q, ALONG_AXIS(in.along_b, 1));
            }
            return numbers;
        };
        const auto write = [&](auto c, const point_numbers &numbers) {
            if constexpr (c.value) integrate<false>(c, q, numbers.value, ALONG_AXIS(out.value, 1));
            if constexpr (c.gradient) {
                integrate<true>(c, q, numbers.derivative[OWN_AXIS], ALONG_AXIS(out.value, 1));
                integrate<false>(c, q, numbers.derivative[AXIS_A], ALONG_AXIS(out.along_a, 1));
                integrate<false>(c, q, numbers.derivative[AXIS_B], ALONG_AXIS(out.along_b, 1));
            }
        };
        const data_index data = {work.data.row, work.data.instance, point_number(at, q)};
        apply_physics_at_point<STORAGE>(work.args, work.tag, geometry.at_point(q), data, read, write);
    }
}

template <int STORAGE>
CELL_INLINE void apply_on_plane(const cell_work &work, int a, const partial<N * N> &in, partial<N * N> &out)
{
    UNROLL_IF(UNROLLS)
    for (int b = 0; b < Q; b++) {
        partial<N> line_in, line_out;
        each_input([&](auto c) {
            UNROLL
            for (int e = 0; e < N; e++) {
                line_in.value[c.index][e] = evaluate<false>(c, b, ALONG_AXIS(in.value, N));
                if (!c.gradient) continue;
                line_in.along_a[c.index][e] = evaluate<false>(c, b, ALONG_AXIS(in.along_a, N));
                line_in.along_b[c.index][e] = evaluate<true>(c, b, ALONG_AXIS(in.value, N));
            }
        });
        apply_on_line<STORAGE>(work, {0, a + Q * b, a, b}, line_in, line_out);
        each_output([&](auto c) {
            UNROLL
            for (int e = 0; e < N; e++) {
                integrate<false>(c, b, line_out.value[c.index][e], ALONG_AXIS(out.value, N));
                if (!c.gradient) continue;
                integrate<false>(c, b, line_out.along_a[c.index][e], ALONG_AXIS(out.along_a, N));
                integrate<true>(c, b, line_out.along_b[c.index][e], ALONG_AXIS(out.value, N));
            }
        });
    }
}

// `node(c, number)` reads a node of a component. The results are added to out.value.
template <int STORAGE, class F>
CELL_INLINE void apply_on_cell(const cell_work &work, const F &node, partial<NODES> &out)
{
    UNROLL_IF(UNROLLS)
    for (int a = 0; a < Q; a++) {
        partial<N * N> plane_in, plane_out;
        each_input([&](auto c) {
            UNROLL
            for (int e = 0; e < N * N; e++) {
                real line[N];
                UNROLL
                for (int k = 0; k < N; k++) line[k] = node(c, node_at(k, e / N, e % N));
                const auto given = [&](int k) { return line[k]; };
                plane_in.value[c.index][e] = evaluate<false>(c, a, given);
                if (c.gradient) plane_in.along_a[c.index][e] = evaluate<true>(c, a, given);
            }
        });
        apply_on_plane<STORAGE>(work, a, plane_in, plane_out);
        each_output([&](auto c) {
            UNROLL
            for (int e = 0; e < N * N; e++) {
                const auto result = [&](int k) -> real & {
                    return out.value[c.index][node_at(k, e / N, e % N)];
                };
                integrate<false>(c, a, plane_out.value[c.index][e], result);
                if (c.gradient) integrate<true>(c, a, plane_out.along_a[c.index][e], result);
            }
        });
    }
}

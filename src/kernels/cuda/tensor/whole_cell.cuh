// The work on a whole cell of low degree in 3D, by one thread: plane by plane, and line by line within each.
#pragma once

#include "kernels/cuda/tensor/points.cuh"

constexpr int N = PLAN.in[0].tensor.nodes, NODES = N * N * N;

// Picking a node from registers needs its number at compile time. Other loops stay rolled unless they are
// short, which saves registers, and room in the instruction cache.
constexpr bool UNROLLS = PLAN.tensor.collocated || N_POINTS <= 8;

// The node at place k on a line along OWN_AXIS that has the places a and b on the axes A and B.
CELL_INLINE constexpr int node_at(int a, int b, int k)
{
    return OWN_AXIS == 0 ? k + N * (a + N * b) : a + N * (b + N * k);
}

// At point q, the value or the slope of the polynomial through N nodes.
template <bool SLOPE, class H, class F>
CELL_INLINE real evaluate(H h, int q, const F &node)
{
    constexpr bool picks = !SLOPE && PLAN.tensor.collocated;
    if constexpr (picks) return node(q);
    const real *row = TABLES + (SLOPE ? h.derivatives : h.values) + q * N;
    real sum = row[0] * node(0);
    UNROLL
    for (int k = 1; k < N; k++) sum += row[k] * node(k);
    return sum;
}

// Adds the transpose.
template <bool SLOPE, class H, class F>
CELL_INLINE void distribute(H h, int q, real number, const F &node)
{
    constexpr bool picks = !SLOPE && PLAN.tensor.collocated;
    const real *row = TABLES + (SLOPE ? h.derivatives : h.values) + q * N;
    if constexpr (picks) node(q) += number;
    UNROLL
    for (int k = 0; k < N && !picks; k++) node(k) += row[k] * number;
}

// COUNT nodes of each holder, on the axes that are left, with the derivatives along those that are done. They
// start as -0, to which the first addition costs nothing.
template <int COUNT>
struct partial {
    real value[HOLDERS][COUNT], along_a[HOLDERS][COUNT], along_b[HOLDERS][COUNT];

    __device__ __forceinline__ partial()
    {
        UNROLL
        for (int e = 0; e < HOLDERS * COUNT; e++)
            value[e / COUNT][e % COUNT] = along_a[e / COUNT][e % COUNT] = along_b[e / COUNT][e % COUNT] =
                -0.0;
    }
};

// Entry `e` of a holder, as a function of the place on the slowest axis that is left.
#define ACROSS(array, step)                                                                                  \
    [&](int k) -> auto &                                                                                     \
    {                                                                                                        \
        return (array)[h.index][e + k * (step)];                                                             \
    }

struct cell_work {
    const cell_arguments &args;
    const real *record;
    data_place first;
    int32_t tag;
};

template <int FORM>
CELL_INLINE void work_on_line(const cell_work &work, thread_place at, const partial<N> &in, partial<N> &out)
{
    const line_geometry<FORM, CELLS> geometry(
        work.record, [](int k) { return TABLES[k]; }, at);
    constexpr int e = 0;
    UNROLL
    for (int q = 0; q < Q; q++) {
        const auto read = [&](auto h) {
            point_numbers numbers = {evaluate<false>(h, q, ACROSS(in.value, 1))};
            if constexpr (h.gradient) {
                numbers.derivative[OWN_AXIS] = evaluate<true>(h, q, ACROSS(in.value, 1));
                numbers.derivative[AXIS_A] = evaluate<false>(h, q, ACROSS(in.along_a, 1));
                numbers.derivative[AXIS_B] = evaluate<false>(h, q, ACROSS(in.along_b, 1));
            }
            return numbers;
        };
        const auto write = [&](auto h, const point_numbers &numbers) {
            if constexpr (h.value) distribute<false>(h, q, numbers.value, ACROSS(out.value, 1));
            if constexpr (h.gradient) {
                distribute<true>(h, q, numbers.derivative[OWN_AXIS], ACROSS(out.value, 1));
                distribute<false>(h, q, numbers.derivative[AXIS_A], ACROSS(out.along_a, 1));
                distribute<false>(h, q, numbers.derivative[AXIS_B], ACROSS(out.along_b, 1));
            }
        };
        const data_place place = {work.first.row, work.first.instance, point_number(at, q)};
        work_at_point<FORM>(work.args, work.tag, geometry.at_point(q), place, read, write);
    }
}

template <int FORM>
CELL_INLINE void work_on_plane(const cell_work &work, int a, const partial<N * N> &in, partial<N * N> &out)
{
    UNROLL_IF(UNROLLS)
    for (int b = 0; b < Q; b++) {
        partial<N> line_in, line_out;
        each_holder<false>([&](auto h) {
            UNROLL
            for (int e = 0; e < N; e++) {
                line_in.value[h.index][e] = evaluate<false>(h, b, ACROSS(in.value, N));
                if (!h.gradient) continue;
                line_in.along_a[h.index][e] = evaluate<false>(h, b, ACROSS(in.along_a, N));
                line_in.along_b[h.index][e] = evaluate<true>(h, b, ACROSS(in.value, N));
            }
        });
        work_on_line<FORM>(work, {0, a + Q * b, a, b}, line_in, line_out);
        each_holder<true>([&](auto h) {
            UNROLL
            for (int e = 0; e < N; e++) {
                distribute<false>(h, b, line_out.value[h.index][e], ACROSS(out.value, N));
                if (!h.gradient) continue;
                distribute<false>(h, b, line_out.along_a[h.index][e], ACROSS(out.along_a, N));
                distribute<true>(h, b, line_out.along_b[h.index][e], ACROSS(out.value, N));
            }
        });
    }
}

// `node(h, number)` reads a holder's nodes. The results are added to out.value.
template <int FORM, class F>
CELL_INLINE void work_on_cell(const cell_work &work, const F &node, partial<NODES> &out)
{
    UNROLL_IF(UNROLLS)
    for (int a = 0; a < Q; a++) {
        partial<N * N> plane_in, plane_out;
        each_holder<false>([&](auto h) {
            UNROLL
            for (int e = 0; e < N * N; e++) {
                real line[N];
                UNROLL
                for (int k = 0; k < N; k++) line[k] = node(h, node_at(k, e / N, e % N));
                const auto given = [&](int k) { return line[k]; };
                plane_in.value[h.index][e] = evaluate<false>(h, a, given);
                if (h.gradient) plane_in.along_a[h.index][e] = evaluate<true>(h, a, given);
            }
        });
        work_on_plane<FORM>(work, a, plane_in, plane_out);
        each_holder<true>([&](auto h) {
            UNROLL
            for (int e = 0; e < N * N; e++) {
                const auto result = [&](int k) -> real & {
                    return out.value[h.index][node_at(k, e / N, e % N)];
                };
                distribute<false>(h, a, plane_out.value[h.index][e], result);
                if (h.gradient) distribute<true>(h, a, plane_out.along_a[h.index][e], result);
            }
        });
    }
}

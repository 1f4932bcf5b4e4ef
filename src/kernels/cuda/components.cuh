// The components that a thread of a tuned kernel works on. Each is a type of its own, so that its sizes are
// constants and its numbers can stay in registers. A loop over them is written
//
//     each_input([&](auto c) { ... c.n_dofs ... });
#pragma once

#include "kernels/cuda/constants.cuh"

// Input k and output k of an instance share storage. A thread has storage for this many components.
constexpr int COMPONENTS = PLAN.n_arrays;
constexpr int THREAD_COMPONENTS = INSTANCES * COMPONENTS;

template <bool OUTPUT, int K, int INSTANCE>
struct component {
    static constexpr plan_component plan = OUTPUT ? PLAN.out[K] : PLAN.in[K];
    static constexpr int instance = INSTANCE, index = INSTANCE * COMPONENTS + K; // of its storage
    static constexpr bool output = OUTPUT, value = plan.value, gradient = plan.gradient;
    static constexpr int numbers = value + gradient * DIM; // at a point
    static constexpr int point_offset = plan.point_offset, source = plan.source, n_dofs = plan.n_dofs;
    static constexpr int map_offset = plan.map_offset, instance_step = plan.instance_step;

    static constexpr int dense = plan.dense, modal = plan.modal;

    static constexpr int nodes = plan.tensor.nodes, half = plan.tensor.half;
    static constexpr int values = plan.tensor.values, derivatives = plan.tensor.derivatives;
    static constexpr int to_points = plan.tensor.to_points, to_nodes = plan.tensor.to_nodes;
    static constexpr int to_modes = plan.tensor.to_modes, eigenvalues = plan.tensor.eigenvalues;
};

template <bool OUTPUT, int INSTANCE, int K = 0, class F>
CELL_INLINE void each_of_instance(const F &visit)
{
    if constexpr (K < (OUTPUT ? PLAN.n_out : PLAN.n_in)) {
        visit(component<OUTPUT, K, INSTANCE>());
        each_of_instance<OUTPUT, INSTANCE, K + 1>(visit);
    }
}

template <bool OUTPUT, int INSTANCE = 0, class F>
CELL_INLINE void each_component(const F &visit)
{
    if constexpr (INSTANCE < INSTANCES) {
        each_of_instance<OUTPUT, INSTANCE>(visit);
        each_component<OUTPUT, INSTANCE + 1>(visit);
    }
}

template <class F>
CELL_INLINE void each_input(const F &visit)
{
    each_component<false>(visit);
}

template <class F>
CELL_INLINE void each_output(const F &visit)
{
    each_component<true>(visit);
}

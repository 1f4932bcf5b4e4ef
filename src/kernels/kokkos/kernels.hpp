// The portable kernels and their launches, for the files that sumac-kokkos-physics writes.
#pragma once

// A physics stands in a namespace, so the headers that it may include come first.
// NOLINTBEGIN(modernize-deprecated-headers)
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tgmath.h>
// NOLINTEND(modernize-deprecated-headers)

#include <mutex>

#include "kernels/kokkos/tensor/points.hpp"

namespace sumac_portable
{

// Evaluations at single points are here too, so that a GPU compiler sees the physics only once more.
template <class real, class Variants>
struct general_kernel {
    portable_kind kind;
    point_physics physics;
    cell_arguments args;
    evaluation_arguments evaluation;

    CELL_INLINE void operator()(const team_member &team) const
    {
        cell_steps<real, Variants> steps = {team};
        point_physics own = physics;
        if (kind == PORTABLE_EVALUATION) {
            const int64_t i = static_cast<int64_t>(team.league_rank()) * TEAM_SIZE + team.team_rank();
            if (i >= evaluation.n_points) return;
            const real *in = static_cast<const real *>(evaluation.in) + i;
            real *out = static_cast<real *>(evaluation.out) + i;
            own.tag = evaluation.derivative ? 0 : evaluation.tags[i];
            if (evaluation.derivative)
                *out = steps.differentiate_entry(&own, static_cast<real>(evaluation.typical), *in);
            else
                steps.call_physics(&own, 1, static_cast<int>(evaluation.n_points), in, out);
            return;
        }
        real *scratch = static_cast<real *>(args.scratch) + team.league_rank() * GENERAL_SCRATCH(args.plan);
        const int64_t first = static_cast<int64_t>(args.first_batch) * args.batch_cells;
        const int64_t end = first + static_cast<int64_t>(args.n_batches) * args.batch_cells;
        for (int64_t position = first + team.league_rank(); position < end; position += team.league_size()) {
            own.tag = args.arrays.tags ? args.arrays.tags[position] : 0;
            if (args.arrays.rows[position] >= 0)
                steps.run_general(steps.view_cells(&args, position), &own, scratch);
        }
    }
};

template <class real, class Variants>
struct unwritten_kernel {
    unwritten_entries args;

    CELL_INLINE void operator()(const team_member &team) const
    {
        const int64_t k = static_cast<int64_t>(team.league_rank()) * TEAM_SIZE + team.team_rank();
        if (k < args.n_entries)
            cell_steps<real, Variants>{team}.write_unwritten(&args, static_cast<int32_t>(k));
    }
};

template <class Kernel>
void launch_teams(const char *label, const portable_job &job, int64_t teams, size_t scratch_bytes,
                  const Kernel &kernel)
{
    static_assert(sizeof kernel + sizeof(team_policy) < 3900, "CUDA passes up to 4 kB to a kernel");
    if (!teams) return;
    team_policy policy(*static_cast<const execution_space *>(job.instance), static_cast<int>(teams),
                       TEAM_SIZE);
    Kokkos::parallel_for(label, policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes)), kernel);
}

template <class real, class Variants>
void launch_in(const portable_job &job)
{
    const auto teams_for = [](int64_t entries) { return (entries + TEAM_SIZE - 1) / TEAM_SIZE; };
    general_kernel<real, Variants> general = {job.kind, {job.variant, job.loop, 0}, {}, {}};
    if (job.kind == PORTABLE_LINES) {
        const lines_kernel<real, Variants> kernel = {describe_lines<real>(job)};
        launch_teams("sumac lines", job, static_cast<int64_t>(job.cells->n_batches) * job.plan->instances,
                     sizeof(real) * job.cells->batch_cells * kernel.job.layout.cell, kernel);
    } else if (job.kind == PORTABLE_UNWRITTEN) {
        launch_teams("sumac unwritten", job, teams_for(job.unwritten->n_entries), 0,
                     unwritten_kernel<real, Variants>{*job.unwritten});
    } else if (job.kind == PORTABLE_EVALUATION) {
        general.evaluation = *job.evaluation;
        launch_teams("sumac evaluation", job, teams_for(job.evaluation->n_points), 0, general);
    } else {
        general.args = *job.cells;
        const int64_t positions = static_cast<int64_t>(job.cells->n_batches) * job.cells->batch_cells;
        launch_teams("sumac general", job, std::min<int64_t>(positions, job.teams), 0, general);
    }
}

// In older versions of Kokkos two threads must not launch on a host space at once: they would share its
// scratch memory.
inline std::mutex launch_lock;

template <class Variants>
sumac_status launch(const portable_job *job, shim_message *message)
{
    return guarded(SUMAC_ERROR_DEVICE, message, [&] {
        const std::lock_guard<std::mutex> hold(launch_lock);
        if (job->precision == SUMAC_FLOAT32)
            launch_in<float, Variants>(*job);
        else
            launch_in<double, Variants>(*job);
    });
}

} // namespace sumac_portable

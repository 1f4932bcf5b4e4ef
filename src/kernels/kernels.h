/* The kernels of one cell loop on one device. */
#pragma once

#include "device/device.h"
#include "kernels/arguments.h"
#include "kernels/layout_host.h"
#include "kernels/plan.h"
#include "kernels/prolongation/prolongation.h"
#include "physics/source.h"

typedef struct kernel_backend kernel_backend;

typedef enum {
    KERNEL_NONE,
    KERNEL_GENERAL,
    KERNEL_TUNED, /* a line of a cell in each thread, or on the CPU a cell in each SIMD lane */
    KERNEL_SEPARABLE,
    KERNEL_PATCHES
} kernel_kind;

/** Starts zeroed. The caller sets the first six members, and keeps the device and the physics alive. */
typedef struct {
    sumac_device *device;
    sumac_precision precision;
    const physics_source *physics;
    int ranks; /* that share the mesh */
    cell_plan plan;
    plan_tables tables; /* owned */

    setup_packing packing;
    const char *name;       /* for people */
    kernel_kind last_run;   /* which took the cells of the latest job */
    device_array constants; /* the plan, the same in modes, then the tables */
    device_array scratch;   /* for `teams` teams of threads, each of which works on its own cells */
    int64_t teams;
    const kernel_backend *backend;
    void *state; /* the back end's */
} cell_kernels;

/** Says how setup must pack `n_cells` cells. */
sumac_status kernels_choose(cell_kernels *kernels, int64_t n_cells);
/** Compiles what an apply needs. */
sumac_status kernels_prepare(cell_kernels *kernels, const cell_schedule *schedule);
void kernels_free(cell_kernels *kernels);

/** Enqueues a job. One that writes y takes all batches, color by color, and then needs `unwritten`; another
 * takes those that `args` names. The caller sets the job, its vectors, factors and bindings. */
sumac_status kernels_run(cell_kernels *kernels, const cell_schedule *schedule, const cell_arrays *arrays,
                         cell_arguments *args, const unwritten_entries *unwritten);

/** Enqueues the physics alone. */
sumac_status kernels_evaluate(sumac_device *device, sumac_precision precision, const physics_source *physics,
                              const evaluation_arguments *args);

/** Multigrid's kernels for a device. Kokkos has none of its own, so its devices take the CPU's or CUDA's. */
const prolongation_backend *kernels_prolongation(const sumac_device *device);

/** For the back ends. The first makes `scratch` large enough. The second does so for a general kernel, with
 * fewer teams if they would lack cells or take too much memory. */
sumac_status kernels_reserve_scratch(cell_kernels *kernels, int64_t teams, int64_t team_bytes);
sumac_status kernels_reserve_teams(cell_kernels *kernels, const cell_schedule *schedule, int64_t teams,
                                   int64_t team_numbers);
/** Whether some parameter varies within a cell. */
bool kernels_vary_by_point(const cell_kernels *kernels, const cell_arguments *args);

struct kernel_backend {
    size_t state_bytes; /* cell_kernels.state starts zeroed, and `release` frees only what it points to */
    sumac_status (*choose)(cell_kernels *kernels, int64_t n_cells);
    sumac_status (*prepare)(cell_kernels *kernels, const cell_schedule *schedule);
    void (*release)(cell_kernels *kernels);
    /** `unwritten` is NULL for a job that does not write y. */
    sumac_status (*run)(cell_kernels *kernels, const cell_schedule *schedule, cell_arguments *args,
                        const unwritten_entries *unwritten);
    sumac_status (*evaluate)(sumac_device *device, sumac_precision precision, const physics_source *physics,
                             const evaluation_arguments *args);
    const prolongation_backend *prolongation;
};

extern const kernel_backend cpu_kernels, cuda_kernels, portable_kernels;

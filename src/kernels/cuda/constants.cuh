// The constants of a tuned kernel. Before it includes the kernel's file, program.c defines
//
//     constexpr cell_plan PLAN;   constexpr kernel_config CONFIG;   __constant__ real TABLES[];
//
// Device code may read the members of the first two only in constant expressions, so some get a name here.
#pragma once

constexpr int DIM = PLAN.dim, N_POINTS = PLAN.n_points, MAP_SIZE = PLAN.map_size;
constexpr int INVERSE_KIND = PLAN.inverse_kind, POSITION = PLAN.point.position, NORMAL = PLAN.point.normal;
constexpr bool READS_TAG = PLAN.point.tag, PLAN_HAS_OUTPUTS = PLAN.point.n_outputs > 0,
               DEFERRED = PLAN.sums == SUM_DEFERRED, PAIRED = PLAN.sums == SUM_PAIRED;

constexpr int CELLS = CONFIG.cells, INSTANCES = CONFIG.instances, THREADS = CONFIG.threads;
constexpr int BLOCKS_PER_BATCH = CONFIG.thread_blocks, SPILLED = CONFIG.spilled, STORAGES = CONFIG.storages;
constexpr bool MASKED = CONFIG.masked, MANY_WAITS = CONFIG.many_waits;

/* The CPU's cell loops for one instruction set and precision. variant.c is compiled once for each. */
#pragma once

#include <stdbool.h>
#include <sumac/compiled/physics.h>

#include "kernels/cpu/dense/new_lines.h"

enum {
    CACHE_LINE = 64
};

/** What one thread brings to a run. */
typedef struct {
    sumac_point_loop *loop;
    void *scratch;   /* aligned to 64 bytes */
    new_lines lines; /* for the tuned kernel of a dense basis */
    bool tuned;
    bool may_shortcut; /* whether to try the shortcuts of scalar_shortcut.h */
} cpu_worker;

typedef struct {
    const char *isa_name, *tuned_name, *general_name;
    int lanes;
    int64_t (*scratch_bytes)(const cell_plan *plan);
    /** Takes these batches in order. A tuned apply needs a beta of 0 or 1. */
    void (*run)(const cell_arguments *args, const cpu_worker *worker, int first_batch, int end_batch);
    /** All threads of a team call this. No barrier follows, as the cells do not touch these entries. */
    void (*write_unwritten)(const unwritten_entries *args);
    /** These two start their own threads. */
    void (*scale)(void *y, double factor, int64_t length);
    void (*differentiate)(const evaluation_arguments *args, sumac_point_loop *loop);
} cpu_variant;

extern const cpu_variant cpu_baseline_double, cpu_baseline_float;
#ifdef __x86_64__
extern const cpu_variant cpu_avx2_double, cpu_avx2_float, cpu_avx512_double, cpu_avx512_float;
#endif

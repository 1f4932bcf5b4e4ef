/* A command of the program. To add one, define it in a file of its own, and list it here and in main.c. */
#pragma once

#include "options.h"
#include "report.h"

typedef struct {
    const char *name;
    const char *summary;        /* one line, without a full stop */
    const placed_group *groups; /* its options */
    size_t settings_size;       /* of the struct that they fill */
    outcome (*run)(const void *settings, report *out);
    bool on_all_ranks; /* under a launcher; if not, rank 0 runs it alone */
} command;

extern const command info_command;
extern const command convert_command;
extern const command apply_command;
extern const command solve_command;
extern const command bench_command;
extern const command devices_command;
extern const command bandwidth_command;

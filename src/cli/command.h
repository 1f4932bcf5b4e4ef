/* A command of the program. To add one, define it in a file of its own, and list it here and in main.c. */
#pragma once

#include "options.h"
#include "report.h"

typedef struct {
    const char *name;
    const char *summary;          /* one line, without a full stop */
    const option_row *options[5]; /* its tables, and then NULL */
    outcome (*run)(report *out);
    bool on_all_ranks; /* under a launcher; if not, rank 0 runs it alone */
} command;

extern const command info_command, convert_command, apply_command, solve_command, bench_command,
    devices_command, bandwidth_command;

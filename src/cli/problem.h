/* What apply, solve and bench start from: an operator on a mesh, built as the options say. */
#pragma once

#include <sumac/sumac.h>

#include "mesh_source.h"
#include "parameters.h"
#include "report.h"

/** In the order of --operator's words. */
typedef enum {
    OPERATOR_MASS,
    OPERATOR_LAPLACE,
    OPERATOR_HELMHOLTZ,
    OPERATOR_ELASTICITY
} operator_kind;

typedef struct {
    int kind;                 /* an operator_kind */
    const char *physics_file; /* in place of `kind` */
    parameter_settings parameters;
    int degree;
    int components;   /* 0: those of the physics */
    text_list spaces; /* NAME=DEGREE; only bench has an option for it */
    int quadrature;   /* a sumac_quadrature */
    int points;       /* 0: the highest degree + 1 */
    text_list fix;
    const char *backend;
    int precision; /* a sumac_precision */
    int geometry;  /* a sumac_geometry */
} operator_settings;

extern const option_row operator_options[];
extern operator_settings operator_given; /* what those options set */

/** The steps on the way to a first result. */
typedef enum {
    STEP_MESH,   /* reading or making it, refining and partitioning */
    STEP_SPACE,  /* with the constraints */
    STEP_DEVICE, /* what its start takes beyond the steps that run beside it */
    STEP_OPERATOR,
    STEP_INPUT, /* making the vectors, and filling x */
    STEP_APPLY,
    STEP_COUNT
} problem_step;

typedef struct {
    sumac_device *device; /* NULL until problem_set_up() */
    sumac_mesh *mesh;
    sumac_physics *physics_from_file;
    const sumac_physics *physics;
    parameter_list parameters;
    sumac_space *space;
    sumac_constraints *fixed;
    sumac_field fields[MAX_REPEATS]; /* for the settings' spaces; it owns their names and spaces */
    sumac_operator *op;
    sumac_vector *x, *y; /* of y = A x */
    double *host;        /* room for one of them; hashing overwrites it */

    operator_settings settings; /* those given, with the defaults filled in */
    sumac_device_info device_info;
    sumac_mesh_info mesh_info;
    sumac_operator_info op_info; /* its rows, columns, bytes and cells are those of all ranks */
    int64_t unknowns;            /* of x and of y, on this rank */
    double setup_seconds;        /* from the mesh in memory to an operator that is ready, less STEP_DEVICE */
    double step_seconds[STEP_COUNT], step_start;
} problem;

/** Starts to open the device, and loads the mesh and the physics. Call problem_close() whatever the outcome.
 */
outcome problem_open(mesh_use use, problem *out);

/** Builds the space, the constraints, the operator and the vectors. This is the long step, so a command
 * checks its own input before it. */
outcome problem_set_up(problem *task);

/** Adds the time since the last such call, or since problem_open() began, to a step's. */
void problem_end_step(problem *task, problem_step step);

/** Refuses a physics of several fields, which `command_name` cannot take. */
outcome problem_check_one_field(const problem *task, const char *command_name);

void problem_close(problem *task);

/** The operator's name or the physics' file. */
const char *problem_physics_name(const problem *task);

/** Reports what was built, and where it runs. */
void problem_report(const problem *task, report *out);

/** Collective. Reports the slowest rank's seconds for each step before `end`. */
outcome problem_report_steps(const problem *task, problem_step end, report *out);

/** Collective. A hash of y's bits. */
outcome problem_hash_result(const problem *task, uint64_t *checksum);
/** The apply finds y full of NaN, so that an entry which it reads or skips shows in the result. It ends
 * STEP_APPLY. */
outcome problem_apply_and_hash(problem *task, uint64_t *checksum);
void report_checksum(report *out, uint64_t checksum);

/* Where the numbers at one quadrature point stand. A point has a row of inputs and a row of outputs:
 *
 *     in    | the physics' input  | direction, if by differences | test weights, if transposed |
 *     out   | the physics' output | trial results, if transposed |
 *
 * So the physics' own numbers have the offsets of physics/declaration.h in every mode. By differences, the
 * test numbers of the output are the derivative of the physics along the direction. */
#pragma once

enum {
    PLAN_MAX_COMPONENTS = 64,
    PLAN_MAX_PARAMETERS = 16,
    PLAN_MAX_OUTPUTS = 8,
    GEOMETRY_ROW = 10 /* a third row has JxW, then K */
};

/** A parameter, an output or the integrals. */
typedef struct {
    int point_offset, size;
} point_item;

/** How the physics is called, and how many numbers it has. */
typedef struct {
    int transposed, difference;
    int n_trial, n_test, n_input, n_output;
    /* By differences, a bit for each trial number that belongs to a gradient. */
    int gradients[4 * PLAN_MAX_COMPONENTS / 32];
} physics_mode;

typedef struct {
    physics_mode mode;
    int in_size, out_size, work_size; /* of the rows, and of the scratch space of the differences */
    int position, normal;             /* their offsets, or -1 */
    int tag;                          /* whether the physics reads it */
    int n_parameters;
    int n_outputs; /* that are stored: none for a transpose or a derivative, which have no integrals either */
    point_item parameters[PLAN_MAX_PARAMETERS], outputs[PLAN_MAX_OUTPUTS], integrals;
} point_layout;

/** All the numbers of one point. */
#define POINT_NUMBERS(point) ((point).in_size + (point).out_size + (point).work_size + GEOMETRY_ROW)

/* The modes that a system takes to zero: on each body that nothing holds, the constants of its components and
 * its rigid motions. All calls but the one that frees are collective. */
#pragma once

#include "precondition/null_space/rigid_modes.h"

/** A vector that holds at most one mode of each body. All modes are orthogonal. */
typedef struct {
    sumac_vector *vector; /* owned */
    double *squares;      /* owned, [bodies]: the sum of the mode's squares, or 0 if the body has none here */
    motion_group group;
    null_verdict verdict;
} mode_vector;

/** A body with modes in one group. */
typedef struct {
    sumac_index body;
    motion_group group;
    int shifts, rotations;
} loose_body;

static inline bool loose_body_exists(const loose_body *body)
{
    return body->shifts || body->rotations;
}

/** Starts zeroed, and owns its arrays. */
typedef struct {
    int count;
    int64_t *pins; /* [count]: global numbers of unknowns; fixing them all would leave no mode */
    int64_t n_vectors, pin_capacity, vector_capacity;
    mode_vector *vectors;
    labeling bodies;
    sumac_vector *work;
    double *sums;     /* [2][bodies], as room for the calls below */
    bool is_expected; /* see rigid_modes_keep_null */
    bool was_tested; /* the fixed unknowns alone do not decide, so the modes can change with the parameters */
    bool has_unfixed; /* some group has no fixed unknown */
    /* The first body whose modes are more than the constants of a pure Neumann problem, and the first piece
     * that can move while the rest of its body stays. Neither need exist. */
    loose_body loose, hinged;
    labeling interiors; /* of the pieces; kept only with a hinged one */
} null_space;

/** A callback is one body. Free the modes also after a failure. */
sumac_status null_space_find(const linear_system *system, bool is_expected, null_space *out);
void null_space_free(null_space *modes);

/** Whether the system still takes them to zero. It costs an apply for each vector, on the device. */
sumac_status null_space_confirm(const null_space *modes, const linear_system *system, bool *are_valid);

typedef struct {
    double share; /* of the sum of m b in the sum of its terms' magnitudes */
    sumac_index body;
    int64_t vector;
} imbalance;

/** The largest over the modes m along which b has a component whose norm is above `negligible`. */
sumac_status null_space_imbalance(const null_space *modes, const sumac_vector *b, double negligible,
                                  imbalance *out);

/** Makes x orthogonal to the modes that the system takes to zero. */
sumac_status null_space_remove(const null_space *modes, sumac_vector *x);

/** The same for a right-hand side, with those of the transpose. */
sumac_status null_space_balance(const null_space *modes, sumac_vector *b);

/** Adds to x a multiple of each mode m, so that the sum of m weights x becomes that of m
 * integrals, or with NULL zero. */
sumac_status null_space_set_means(const null_space *modes, const sumac_vector *weights,
                                  const sumac_vector *integrals, sumac_vector *x);

/* An operator is a weighted sum of terms. */
#pragma once

#include "operator/term.h"

typedef struct {
    operator_term *term; /* kept alive */
    double weight;
} weighted_term;

struct sumac_operator {
    int n_terms;
    weighted_term *terms; /* owned */
    sumac_device *device; /* the terms keep it alive */
    sumac_precision precision;
    const vector_layout *input, *output; /* of x and y */
    bool linear;
    bool square; /* x and y have the same spaces and constraints */
    sumac_fixed_diagonal fixed_diagonal;
};

static inline sumac_comm *operator_comm(const sumac_operator *op)
{
    return op ? device_comm(op->device) : NULL;
}

/** An operator with room for `room` terms, and none yet. */
sumac_status operator_start(int room, sumac_fixed_diagonal fixed_diagonal, sumac_operator **op);
/** Takes the term over, also on failure. Refuses one that does not agree with the others. */
sumac_status operator_add_term(sumac_operator *op, operator_term *term, double weight);
/** Collective. Destroys the operator after a failure, and otherwise hands it to the caller. */
sumac_status operator_finish(sumac_comm *comm, sumac_status status, sumac_operator *op, sumac_operator **out);

/** The form of an operator of one term. `call` names the caller in messages. */
sumac_status operator_form_of(const sumac_operator *op, const char *call, operator_form **form);

/** What a linear operator has on the diagonal at its fixed unknowns. */
static inline double operator_fixed_value(const sumac_operator *op)
{
    return op->linear && op->square && op->fixed_diagonal == SUMAC_FIXED_ONE;
}

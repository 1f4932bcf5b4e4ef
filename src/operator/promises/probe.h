/* A probe tests a promise at one point of the domain: it calls the physics several times with the same
 * position and parameters, and compares the results. All its random numbers follow from its seed. */
#pragma once

#include <float.h>

#include "core/integers.h"
#include "physics/declaration.h"

enum {
    PROBE_MAX_ROWS = 48,
    PROBE_MAX_MEMBERS = 4 * PHYSICS_MAX_FIELDS /* of all fields that are read, or of all results */
};

typedef struct {
    const physics_declaration *declaration;
    int dim;
    sumac_precision precision;
    int n_in, n_out; /* of the physics' inputs and outputs at a point; see declaration.h */
    uint64_t seed;
    double *in;  /* [row][n_in]: a row for each call */
    double *out; /* [row][n_out] */
} promise_probe;

/** Number `counter` of a seed's sequence, in (-1, 1). */
static inline double probe_random(uint64_t seed, int64_t counter)
{
    const uint64_t bits = bits_mix(bits_mix(seed + 1) + (uint64_t)counter * UINT64_C(0x9e3779b97f4a7c15));
    return ((double)(bits >> 12) + 0.5) * 0x1p-51 - 1;
}

/** From 0 to count - 1. */
static inline int64_t probe_choice(uint64_t seed, int64_t counter, int64_t count)
{
    return (int64_t)((probe_random(seed, counter) + 1) / 2 * (double)count) % count;
}

static inline double *probe_input(const promise_probe *probe, int row)
{
    return probe->in + (int64_t)row * probe->n_in;
}

static inline double probe_result(const promise_probe *probe, int row, int number)
{
    return probe->out[(int64_t)row * probe->n_out + number];
}

/** The relative error that a result may have. In float64 a physics may still compute with floats. */
static inline double probe_tolerance(const promise_probe *probe)
{
    return probe->precision == SUMAC_FLOAT32 ? 0x1p-10 : 0x1p-20;
}

/** The absolute error that it may have when terms of size `terms` cancel, or underflow. */
static inline double probe_noise(const promise_probe *probe, double terms)
{
    return 1024 * (probe->precision == SUMAC_FLOAT32 ? FLT_EPSILON * terms + FLT_MIN
                                                     : DBL_EPSILON * terms + DBL_MIN);
}

/** The values, or the gradients, of one item in a row: `count` of them, each of `size` numbers. */
typedef struct {
    const char *prefix, *name; /* as the physics' source spells it */
    int first, step;
    int count, size;
} probe_member;

/** Lists the members of the roles from `first_role` to `last_role`, where the first starts a row. Returns
 * their number, which is at most twice that of the items. */
static inline int probe_list_members(const promise_probe *probe, physics_role first_role,
                                     physics_role last_role, probe_member *members)
{
    int n = 0, first = 0;
    for (physics_role role = first_role; role <= last_role; role++)
        for (int i = 0; i < probe->declaration->n_items[role]; i++) {
            const physics_item *item = &probe->declaration->items[role][i];
            const int count = physics_components(item, probe->dim),
                      step = item->value + item->gradient * probe->dim;
            if (item->value) members[n++] = (probe_member){"", item->name, first, step, count, 1};
            if (item->gradient)
                members[n++] =
                    (probe_member){"grad_", item->name, first + item->value, step, count, probe->dim};
            first += count * step;
        }
    return n;
}

/** Where number k of a member, from 0 to count * size - 1, stands in the row. */
static inline int member_number(const probe_member *member, int k)
{
    return member->first + k / member->size * member->step + k % member->size;
}

typedef struct {
    const char *name;   /* in SUMAC_PROPERTIES */
    const char *advice; /* what follows from removing it */
    int n_rows;
    physics_role last_role; /* of the results that the promise is about, from the test fields on */
    /** Sets the trial and the read-only fields of all rows. */
    void (*fill)(const promise_probe *probe);
    /** If a member of the results breaks the promise, it sets the thread's message to how it does. Results
     * that are not finite show nothing. */
    bool (*holds)(const promise_probe *probe, const probe_member *member);
} promise_test;

extern const promise_test test_of_linear, test_of_isotropic;

/* A physics on its spaces, with its parameters: what an operator shares with its transpose and its Jacobian.
 */
#pragma once

#include <sumac/operator.h>

#include "linalg/vector.h"
#include "physics/source.h"
#include "setup/domain.h"
#include "setup/vector_layout.h"

typedef enum {
    VARIES_NOT,
    VARIES_BY_CELL,
    VARIES_BY_POINT
} variation;

/** The numbers of a parameter or of an output. Both vectors are kept alive. */
typedef struct {
    int size; /* components in the physics */
    variation varies;
    bool by_instance;
    sumac_vector *constant; /* of a parameter, [repeat][size]; it never moves, so a graph sees new values */
    sumac_vector *data;     /* if it varies */
} form_data;

/** What promises/promises.h has found. Zeroed for a form that is not checked. */
typedef struct {
    bool checked;
    bool conditional; /* a promise holds for some parameters and not for others */
    bool was_set[PHYSICS_MAX_PARAMETERS];
    sumac_status verdict;
    char message[1024];
} form_promises;

typedef struct {
    owners owners;
    sumac_device *device; /* kept alive */
    physics_source source;
    sumac_precision precision;
    sumac_quadrature quadrature;
    sumac_geometry geometry;
    rule points;
    cell_domain domain;
    char *tag;          /* owned: what chose the domain, or NULL */
    sumac_space *space; /* the operator's own, which keeps the mesh alive */
    const uint16_t *masks;
    int instances; /* how many components a scalar physics acts on */

    vector_layout trial, test;
    vector_layout read_only[PHYSICS_MAX_FIELDS];
    sumac_vector *fields[PHYSICS_MAX_FIELDS]; /* of the read-only ones, kept alive; NULL at first */
    form_data parameters[PHYSICS_MAX_PARAMETERS];
    form_data outputs[PHYSICS_MAX_FIELDS];
    form_promises promises;
} operator_form;

/** Collective. `options` has been read with OPTIONS_READ. */
sumac_status form_create(sumac_device *device, const sumac_space *space, const sumac_physics *physics,
                         const sumac_operator_options *options, operator_form **out);
operator_form *form_retain(operator_form *form);
void form_release(operator_form *form);

static inline sumac_comm *form_comm(const operator_form *form)
{
    return space_comm(form->space);
}

static inline int form_count(const operator_form *form, physics_role role)
{
    return form->source.declaration.n_items[role];
}

static inline int form_points(const operator_form *form)
{
    return int_power(form->points.n, form->domain.mesh->dim - (form->domain.faces != NULL));
}

/** The length of the vector of varying data. */
static inline int64_t form_data_length(const operator_form *form, const form_data *data)
{
    return (int64_t)form->domain.n_rows * data->size * (data->by_instance ? form->instances : 1) *
           (data->varies == VARIES_BY_POINT ? form_points(form) : 1);
}

/** The place of an item among those of its role. A name that is not one is refused with a list. */
sumac_status form_find(const operator_form *form, physics_role role, const char *name, int *place);

/** `values` has the parameter's size, or if `by_instance` that for each repeat. */
sumac_status form_set_constant(operator_form *form, int parameter, const double *values, bool by_instance);

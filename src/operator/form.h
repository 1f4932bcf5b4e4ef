/* A form is a physics on its spaces, with its parameters. A transpose or a Jacobian shares it. */
#pragma once

#include <sumac/operator.h>

#include "element/quadrature.h"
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
    sumac_vector *constant; /* of a parameter, [instance][size]; it never moves, so a graph sees new values */
    sumac_vector *data;     /* if it varies */
} form_data;

/** Whether the physics has the properties that it declares. Zeroed for a form that is not checked. */
typedef struct {
    bool checked;
    bool conditional; /* a promise holds for some parameters and not for others */
    bool was_set[PHYSICS_MAX_PARAMETERS];
    sumac_status verdict;
    char message[1024];
} form_promises;

/** The cells or faces of a form that have one shape and one quadrature rule. Per-cell and per-point data
 * holds the regions' rows one after another:
 *
 *   regions   |  triangles  |  quadrilaterals   |
 *   rows      | 0 | 1 | 2   | 3     | 4         |      each is [instance][entry][point]
 */
typedef struct {
    cell_domain domain; /* its rows count from 0 */
    quadrature quadrature;
    int64_t first_row, first_point; /* the rows, and the points, of all regions before it */
} form_region;

/** The first point of one of the region's rows, among all points of the form. */
static inline int64_t region_point(const form_region *region, sumac_index row)
{
    return region->first_point + (int64_t)row * region->quadrature.n_points;
}

typedef struct {
    owners owners;
    sumac_device *device; /* kept alive */
    physics_source source;
    sumac_precision precision;
    sumac_quadrature quadrature;
    int quadrature_degree;
    sumac_geometry geometry;
    bool on_faces;
    int n_regions;            /* at least 1 */
    form_region *regions;     /* owned */
    int64_t n_rows, n_points; /* of all regions */
    char *tag;                /* owned: what chose the cells or faces, or NULL */
    sumac_space *space;       /* the operator's own, which keeps the mesh alive */
    int instances;            /* how many components a scalar physics acts on */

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
/** A step of form_create. `degree` is the highest of the form's fields. */
sumac_status form_create_regions(operator_form *form, const sumac_operator_options *options, int degree);
void form_release(operator_form *form);

static inline sumac_comm *form_comm(const operator_form *form)
{
    return space_comm(form->space);
}

static inline int form_count(const operator_form *form, physics_role role)
{
    return form->source.declaration.n_items[role];
}

static inline const char *form_name(const operator_form *form, physics_role role, int place)
{
    return form->source.declaration.items[role][place].name;
}

static inline int form_dim(const operator_form *form)
{
    return form->space->mesh->dim;
}

/** The length of the vector of varying data. */
static inline int64_t form_data_length(const operator_form *form, const form_data *data)
{
    return size_product(data->varies == VARIES_BY_POINT ? form->n_points : form->n_rows,
                        (int64_t)data->size * (data->by_instance ? form->instances : 1));
}

/** Refuses varying data whose vector does not fit the form. */
sumac_status form_check_data(const operator_form *form, const form_data *data, const char *name);

/** Where one region's numbers stand in the vector of a parameter or an output: [row][instance][entry][point].
 * What does not vary has the extent 1. */
typedef struct {
    const sumac_vector *vector; /* NULL for an output that is not stored */
    int64_t start, length;
    int instances, entries, points;
    int64_t row_size, row_step; /* the step is 0 for a constant */
} data_layout;

data_layout form_data_layout(const operator_form *form, const form_region *region, const form_data *data);

typedef struct {
    const char *name; /* for messages */
    sumac_function *function;
    void *context;
    int count; /* of its entries */
} point_function;

/** Makes per-point data from a function of position. */
sumac_status form_sample(const operator_form *form, const point_function *f, sumac_vector **vector);

/** The place of an item among those of its role. A name that is not one is refused with a list. */
sumac_status form_find(const operator_form *form, physics_role role, const char *name, int *place);

/** `values` has the parameter's size, or if `by_instance` that for each instance. */
sumac_status form_set_constant(operator_form *form, int parameter, const double *values, bool by_instance);

/* Continuous Lagrange elements on any shape. Each node stands for a point of the lattice with spacing
 * 1 / degree, and all of their numbering is done on that lattice, where it is exact. */
#include <math.h>

#include "element/dense.h"
#include "element/tensor/grid.h"

/* Steps `at` through the lattice of the unit cube, x fastest, to the next point that lies inside the shape.
 * Start it at {-1, 0, 0}. Returns false at the end. */
static bool next_inner(const reference_cell *shape, int degree, int at[3], double x[3])
{
    do {
        int a = 0;
        while (a < 3 && ++at[a] > (a < shape->dim ? degree : 0)) at[a++] = 0;
        if (a == 3) return false;
        for (a = 0; a < 3; a++) x[a] = (double)at[a] / degree;
    } while (shape_beyond(shape, x) > -0.5 / degree);
    return true;
}

static int count_inner(const reference_cell *shape, int degree)
{
    int count = 0, at[3] = {-1};
    for (double x[3]; next_inner(shape, degree, at, x);) count++;
    return count;
}

int lagrange_size(const reference_cell *shape, int degree)
{
    if (shape->tensor) return grid_size(shape->dim, degree + 1);
    int count = 0;
    for (int d = 0; d <= shape->dim; d++)
        for (int i = 0; i < shape->n_entities[d]; i++)
            count += count_inner(shape->entities[d][i].shape, degree);
    return count;
}

int element_node_at(const element *e, const int lattice[3])
{
    const int n = e->degree + 1;
    if (e->tensor) return lattice[0] + n * (lattice[1] + n * lattice[2]);
    for (int dof = 0; dof < e->n_dofs; dof++) {
        const int *at = e->lattice[dof];
        if (at[0] == lattice[0] && at[1] == lattice[1] && at[2] == lattice[2]) return dof;
    }
    return -1;
}

/* Lists the DoFs inside an entity in the order of its own lattice. With `next`, which counts the DoFs so far,
 * it also creates their nodes. The entity alone places these, so all shapes agree on them. */
static void list_inner(element *e, const reference_entity *entity, const rule *line, int *next, int *dofs)
{
    const reference_cell *own = entity->shape;
    int at[3] = {-1}, lattice[3];
    for (double x[3], in_cell[3]; next_inner(own, e->degree, at, x); dofs++) {
        shape_entity_point(e->cell, entity, x, in_cell);
        for (int a = 0; a < 3; a++) lattice[a] = (int)lround(in_cell[a] * e->degree);
        *dofs = next && !e->tensor ? (*next)++ : element_node_at(e, lattice);
        if (!next) continue;
        for (int a = 0; a < 3; a++) e->lattice[*dofs][a] = lattice[a];
        for (int a = 0; a < 3; a++) x[a] = line->x[at[a]];
        if (e->family == SUMAC_LAGRANGE && !own->tensor) own->lobatto_node(e->degree, at, x);
        shape_entity_point(e->cell, entity, x, e->nodes[*dofs]);
    }
}

static sumac_status add_entity(element *e, const reference_entity *entity, const rule *line, int *next,
                               entity_dofs *out)
{
    const reference_cell *own = entity->shape;
    out->count = count_inner(own, e->degree);
    const sumac_status status = ALLOCATE(out->dofs, (int64_t)own->n_orientations * out->count);
    for (int64_t o = 0; o < own->n_orientations && out->count && !status; o++) {
        reference_entity shared = {.shape = own};
        for (int k = 0; k < shape_corners(own); k++)
            shared.corners[own->orientations[o][k]] = entity->corners[k];
        list_inner(e, &shared, line, o ? NULL : next, out->dofs + o * out->count);
    }
    return status;
}

static sumac_status build(element *e)
{
    const reference_cell *cell = e->cell;
    if (!cell->tensor && cell->dim == 3 && e->degree > DENSE_MAX_DEGREE_3D)
        return FAIL(SUMAC_ERROR_ARGUMENT, "degree %d is out of range: on %s it must be 1 to %d", e->degree,
                    cell->plural, DENSE_MAX_DEGREE_3D);
    const int n = e->degree + 1;
    const rule line = e->family == SUMAC_LAGRANGE ? rule_create(SUMAC_LOBATTO, n) : rule_equispaced(n);
    e->value_size = 1;
    e->mapping = MAPPING_IDENTITY;
    e->n_dofs = lagrange_size(cell, e->degree);
    sumac_status status = ALLOCATE(e->nodes, e->n_dofs);
    if (!status) status = ALLOCATE(e->lattice, e->n_dofs);
    if (!status && cell->tensor) status = ALLOCATE(e->tensor, 1);
    if (e->tensor) *e->tensor = line;
    for (int d = 0, next = 0; d <= cell->dim; d++)
        for (int i = 0; i < cell->n_entities[d] && !status; i++)
            status = add_entity(e, &cell->entities[d][i], &line, &next, &e->entity_dofs[d][i]);
    return status || e->tensor ? status : dense_find_coefficients(e);
}

static void tabulate(const element *e, const double x[3], double *values, double *gradients, int64_t stride)
{
    (e->tensor ? grid_tabulate : dense_tabulate)(e, x, values, gradients, stride);
}

const element_family lagrange_family = {.lowest_degree = 1, .build = build, .tabulate = tabulate};

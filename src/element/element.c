#include "element/element.h"

#include "core/options.h"
#include "element/dense.h"
#include "element/tensor/grid.h"

#define FAMILY_DECLARE(number, family) extern const element_family family;
#define FAMILY_ADDRESS(number, family) [number] = &(family),
ELEMENT_FAMILY_TABLE(FAMILY_DECLARE)
static const element_family *const families[] = {ELEMENT_FAMILY_TABLE(FAMILY_ADDRESS)};

static const element_family *family_of(const element *e)
{
    return families[e->family == ELEMENT_EQUISPACED ? SUMAC_LAGRANGE : e->family];
}

sumac_status element_check_options(int64_t family, int *degree)
{
    const sumac_status status =
        options_check_enum(family, sizeof families / sizeof families[0] - 1, "family");
    if (status) return status;
    const int lowest = families[family]->lowest_degree;
    if (!*degree) *degree = lowest;
    if (*degree >= lowest && *degree <= SUMAC_MAX_DEGREE) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "degree %d is out of range: it must be %d to %d", *degree, lowest,
                SUMAC_MAX_DEGREE);
}

sumac_status element_create(const reference_cell *shape, int family, int degree, const element **out)
{
    element *e = NULL;
    sumac_status status = ALLOCATE(e, 1);
    if (!status) {
        *e = (element){.cell = shape, .family = family, .degree = degree};
        status = family_of(e)->build(e);
    }
    if (status) element_destroy(e);
    *out = status ? NULL : e;
    return status;
}

void element_destroy(const element *e)
{
    if (!e) return;
    for (int d = 0; d <= e->cell->dim; d++)
        for (int i = 0; i < e->cell->n_entities[d]; i++) free(e->entity_dofs[d][i].dofs);
    free(e->nodes);
    free(e->lattice);
    free(e->tensor);
    free(e->coefficients);
    free((element *)e);
}

/* A cube adds degree^dim nodes, and holds 2 triangles or prisms, 3 pyramids or 6 tetrahedra. */
int element_added_dofs(const element *e)
{
    const reference_cell *shape = e->cell;
    const int per_cube = (1 + shape->shrinks[0][1]) * (1 + shape->shrinks[0][2] + shape->shrinks[1][2]);
    return (int)divide_up(grid_size(shape->dim, e->degree), per_cube);
}

int element_closure(const element *e, int d, int i, int *dofs)
{
    const unsigned outside = ~entity_corner_bits(&e->cell->entities[d][i]);
    int count = 0;
    for (int lower = 0; lower <= d; lower++)
        for (int k = 0; k < e->cell->n_entities[lower]; k++) {
            if (entity_corner_bits(&e->cell->entities[lower][k]) & outside) continue;
            const entity_dofs *inner = &e->entity_dofs[lower][k];
            for (int m = 0; m < inner->count; m++) dofs[count++] = inner->dofs[m];
        }
    return count;
}

void element_tabulate(const element *e, int n_points, const double *points, double *values, double *gradients)
{
    for (int64_t q = 0, n = e->n_dofs; q < n_points; q++)
        family_of(e)->tabulate(e, points + 3 * q, values ? values + q * n : NULL,
                               gradients ? gradients + q * n : NULL, n_points * n);
}

void element_evaluate_at(const element *e, const double x[3], int width, const double *data, double *values,
                         double *gradients)
{
    (e->tensor ? grid_evaluate_at : dense_evaluate_at)(e, x, width, data, values, gradients);
}

/* `line` is the factor of the points if they are a grid, on a side or the WHOLE_CELL. */
static sumac_status tables_create(const element *e, int n_points, const double *points, const rule *line,
                                  int side, element_tables *out)
{
    if (e->tensor && line) {
        grid_tables(e, line, side, out);
        return SUMAC_OK;
    }
    *out = (element_tables){.element = e, .n_points = n_points};
    const int64_t size = (int64_t)n_points * e->n_dofs;
    const sumac_status status = ALLOCATE(out->dense, (1 + e->cell->dim) * size);
    if (!status) element_tabulate(e, n_points, points, out->dense, out->dense + size);
    return status;
}

sumac_status element_tables_at_rule(const element *e, const quadrature *q, element_tables *out)
{
    return tables_create(e, q->n_points, q->points, &q->line, q->side, out);
}

sumac_status element_tables_at_nodes(const element *e, const element *to, element_tables *out)
{
    return tables_create(e, to->n_dofs, (const double *)to->nodes, to->tensor, WHOLE_CELL, out);
}

void element_tables_free(element_tables *tables)
{
    free(tables->dense);
    tables->dense = NULL;
}

int64_t element_scratch_size(const element_tables *tables, int width)
{
    return tables->dense ? 0 : grid_scratch_size(tables, width);
}

void element_evaluate(const element_tables *tables, int along, int width, const double *data, double *out,
                      double *scratch)
{
    const int n_points = tables->n_points, n_dofs = tables->element->n_dofs;
    if (tables->dense)
        basis_contract(tables->dense + (int64_t)(along + 1) * n_points * n_dofs, n_points, n_dofs, width, 1,
                       data, out);
    else
        grid_evaluate(tables, along, width, data, out, scratch);
}

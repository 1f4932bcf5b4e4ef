#include "element/quadrature.h"

#include "element/tensor/grid.h"

sumac_status quadrature_on_side(const reference_cell *shape, int side, sumac_quadrature kind, int degree,
                                quadrature *out)
{
    *out = (quadrature){0};
    if (kind == SUMAC_LOBATTO && !shape->tensor)
        return FAIL(SUMAC_ERROR_UNSUPPORTED, "%s have no Lobatto quadrature: use Gauss", shape->plural);
    if (degree < 0 || degree > quadrature_degree_of(kind, BASIS_MAX))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the quadrature degree %d is out of range: it must be 0 to %d",
                    degree, quadrature_degree_of(kind, BASIS_MAX));
    const reference_entity *over = side == WHOLE_CELL ? shape->entities[shape->dim] : shape_side(shape, side);
    const reference_cell *own = over->shape;
    *out = (quadrature){shape, side, .line = rule_create(kind, degree / 2 + 1 + (kind == SUMAC_LOBATTO))};
    out->n_points = own->tensor ? grid_size(own->dim, out->line.n) : own->rule(degree, NULL, NULL);
    sumac_status status = ALLOCATE(out->points, 3 * (int64_t)out->n_points);
    if (!status) status = ALLOCATE(out->weights, out->n_points);
    double(*points)[3] = (double(*)[3])out->points;
    if (!status && own->tensor) grid_rule(own->dim, &out->line, points, out->weights);
    if (!status && !own->tensor) own->rule(degree, points, out->weights);
    for (int q = 0; q < out->n_points && !status; q++)
        shape_entity_point(shape, over, (const double[]){points[q][0], points[q][1], points[q][2]},
                           points[q]);
    if (status) quadrature_free(out);
    return status;
}

void quadrature_free(quadrature *q)
{
    free(q->points);
    free(q->weights);
    *q = (quadrature){0};
}

/* The tensor-product halves of the functions in quadrature.h and element.h. */
#pragma once

#include "core/memory.h"
#include "element/element.h"

static inline int grid_size(int dim, int n)
{
    return int_power(n, dim);
}

/** The product of `dim` 1D rules. It leaves the other coordinates as they are. */
void grid_rule(int dim, const rule *line, double (*points)[3], double *weights);

void grid_tabulate(const element *e, const double x[3], double *values, double *gradients, int64_t stride);
void grid_evaluate_at(const element *e, const double x[3], int width, const double *data, double *values,
                      double *gradients);

/** At the grid that has `line` on each axis of a side, or of the WHOLE_CELL. */
void grid_tables(const element *e, const rule *line, int side, element_tables *out);
int64_t grid_scratch_size(const element_tables *tables, int width);
void grid_evaluate(const element_tables *tables, int along, int width, const double *data, double *out,
                   double *scratch);

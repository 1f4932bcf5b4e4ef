#include "mesh/simplex.h"

/* VTK lists the corners, then the edges counterclockwise from corner 0, and then the inner nodes as a smaller
 * triangle of their own. */
void triangle_vtk_order(const element *geometry, int *local)
{
    static const int steps[3][2] = {{1, 0}, {-1, 1}, {0, -1}};
    for (int low = 0, width = geometry->degree; width >= 0; low++, width -= 3) {
        const int corners[3][3] = {{low, low}, {low + width, low}, {low, low + width}};
        for (int k = 0; k < (width ? 3 : 1); k++) *local++ = element_node_at(geometry, corners[k]);
        for (int k = 0; k < 3; k++)
            for (int i = 1; i < width; i++)
                *local++ = element_node_at(
                    geometry, (int[3]){corners[k][0] + i * steps[k][0], corners[k][1] + i * steps[k][1]});
    }
}

int square_triangles(const uint8_t **corners)
{
    static const uint8_t halves[2 * MAX_CORNERS] = {0, 1, 3, [MAX_CORNERS] = 0, 3, 2};
    *corners = halves;
    return 2;
}

sumac_status simplex_tables_on_grid(const element *geometry, int n, element_tables *tables)
{
    const int dim = geometry->cell->dim;
    quadrature grid = {.shape = geometry->cell, .side = WHOLE_CELL, .n_points = int_power(n, dim)};
    sumac_status status = ALLOCATE(grid.points, 3 * (int64_t)grid.n_points);
    for (int q = 0; !status && n > 1 && q < grid.n_points; q++) {
        double left = 1;
        for (int a = dim - 1; a >= 0; a--) {
            const int step = q / int_power(n, a) % n;
            left -= grid.points[3 * q + a] = left * step / (n - 1);
        }
    }
    if (!status) status = element_tables_at_rule(geometry, &grid, tables);
    quadrature_free(&grid);
    return status;
}

jacobian simplex_differentiate(const element_tables *tables, const bernstein_grid *grid, const vec3 *nodes,
                               bernstein slopes[3][3])
{
    const int n = grid->n;
    jacobian sums = {.column[2].x[2] = grid->dim == 2};
    vec3 column[MESH_MAX_NODES];
    for (int a = 0; a < grid->dim; a++) {
        element_evaluate(tables, a, 3, (const double *)nodes, (double *)column, NULL);
        bernstein_interpolate(grid, column);
        for (int x = 0; x < 3; x++) {
            slopes[a][x] = (bernstein){{n, n, grid->dim == 3 ? n : 1}, slopes[a][x].c};
            for (int term = 0; term < tables->n_points; term++)
                sums.column[a].x[x] += slopes[a][x].c[term] = column[term].x[x] / n;
        }
    }
    return sums;
}

double triangle_scaled_jacobian(const jacobian *j)
{
    const double a = vec3_length(j->column[0]), b = vec3_length(j->column[1]),
                 c = vec3_distance(j->column[0], j->column[1]);
    return jacobian_determinant(j) / fmax(a * b, c * fmax(a, b)) / sqrt(0.75);
}

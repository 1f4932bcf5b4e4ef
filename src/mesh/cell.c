#include "mesh/cell.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "element/basis_1d.h"

void mesh_cell_nodes(const sumac_mesh *mesh, sumac_index cell, double *nodes)
{
    const int dim = mesh->dim;
    if (mesh->curved_nodes) {
        const size_t n = (size_t)nodes_per_cell(mesh) * dim;
        memcpy(nodes, mesh->curved_nodes + cell * n, n * sizeof *nodes);
        return;
    }
    for (int corner = 0; corner < 1 << dim; corner++) {
        const double *vertex = mesh->vertices + (int64_t)vertices_of(mesh, cell)[corner] * dim;
        for (int a = 0; a < dim; a++) nodes[corner * dim + a] = vertex[a];
    }
}

void mesh_cell_centre(const sumac_mesh *mesh, sumac_index cell, double centre[3])
{
    const int n = 1 << mesh->dim;
    vec3 mean = {{0}};
    for (int corner = 0; corner < n; corner++)
        mean = vec3_add(mean, 1.0 / n, vertex_position(mesh, vertices_of(mesh, cell)[corner]));
    memcpy(centre, mean.x, sizeof mean.x);
}

void cell_map_load(const sumac_mesh *mesh, int64_t cell, cell_map *shape)
{
    const int dim = mesh->dim, n = nodes_per_cell(mesh);
    shape->dim = dim;
    shape->degree = mesh->geometry_degree;
    for (int i = 0; i < n; i++) {
        const vec3 node = mesh->curved_nodes ? vec3_load(dim, mesh->curved_nodes + (cell * n + i) * dim)
                                             : vertex_position(mesh, vertices_of(mesh, cell)[i]);
        if (i == 0) shape->origin = node;
        shape->nodes[i] = vec3_minus(node, shape->origin);
    }
}

static inline void tabulate_line(int n, double x, double *values, double *slopes)
{
    if (n == 2) {
        values[0] = 1 - x;
        values[1] = x;
        slopes[0] = -1;
        slopes[1] = 1;
        return;
    }
    const rule nodes = rule_equispaced(n);
    basis_tabulate(&nodes, 1, &x, values, slopes);
}

vec3 cell_map_evaluate(const cell_map *shape, vec3 reference, jacobian *derivatives)
{
    const int n = shape->degree + 1, layers = shape->dim == 3 ? n : 1;
    double value[3][MESH_MAX_DEGREE + 1], slope[3][MESH_MAX_DEGREE + 1];
    value[2][0] = 1;
    slope[2][0] = 0;
    for (int a = 0; a < 2 || a < shape->dim; a++) tabulate_line(n, reference.x[a], value[a], slope[a]);

    vec3 image = {{0}};
    jacobian sum = {.column[2].x[2] = shape->dim == 2};
    const vec3 *node = shape->nodes;
    for (int k = 0; k < layers; k++)
        for (int j = 0; j < n; j++) {
            vec3 line = {{0}}, tangent = {{0}};
            for (int i = 0; i < n; i++, node++) {
                line = vec3_add(line, value[0][i], *node);
                tangent = vec3_add(tangent, slope[0][i], *node);
            }
            image = vec3_add(image, value[1][j] * value[2][k], line);
            sum.column[0] = vec3_add(sum.column[0], value[1][j] * value[2][k], tangent);
            sum.column[1] = vec3_add(sum.column[1], slope[1][j] * value[2][k], line);
            sum.column[2] = vec3_add(sum.column[2], value[1][j] * slope[2][k], line);
        }
    if (derivatives) *derivatives = sum;
    return image;
}

double cell_map_project(const cell_map *shape, int side, vec3 position, vec3 *reference, jacobian *slopes)
{
    const int normal = side / 2, u = (normal + 1) % 3, v = (normal + 2) % 3;
    const vec3 target = vec3_minus(position, shape->origin);
    *reference = (vec3){{0.5, 0.5, 0.5}};
    reference->x[normal] = side & 1;
    double moved = 1;
    for (int step = 0;; step++) {
        const vec3 miss = vec3_minus(target, cell_map_evaluate(shape, *reference, slopes));
        const vec3 du = slopes->column[u], dv = slopes->column[v], across = vec3_cross(du, dv);
        const double square = vec3_dot(across, across);
        if (step == 30 || moved < 1e-9 || !(square > 0)) return vec3_length(miss);
        const vec3 before = *reference;
        reference->x[u] = fmin(1, fmax(0, before.x[u] + vec3_dot(vec3_cross(miss, dv), across) / square));
        reference->x[v] = fmin(1, fmax(0, before.x[v] + vec3_dot(vec3_cross(du, miss), across) / square));
        moved = vec3_distance(before, *reference);
    }
}

vec3 cell_span_middle(const sumac_mesh *mesh, int64_t cell, cell_span span)
{
    vec3 middle = {{0}};
    if (!mesh->curved_nodes) {
        const int n = 1 << span_dim(span);
        const sumac_index *vertices = vertices_of(mesh, cell);
        const vec3 first = vertex_position(mesh, vertices[span.base]);
        for (int k = 1; k < n; k++)
            middle =
                vec3_add(middle, 1, vec3_minus(vertex_position(mesh, vertices[span_corner(span, k)]), first));
        return vec3_add(first, 1.0 / n, middle);
    }
    cell_map shape;
    cell_map_load(mesh, cell, &shape);
    for (int a = 0; a < 3; a++) middle.x[a] = (span.base >> a & 1) + 0.5 * (span.axes >> a & 1);
    return vec3_add(shape.origin, 1, cell_map_evaluate(&shape, middle, NULL));
}

double cell_thickness(const sumac_mesh *mesh, int64_t cell)
{
    const int dim = mesh->dim;
    vec3 corners[8] = {{{0}}};
    for (int k = 0; k < 1 << dim; k++) corners[k] = vertex_position(mesh, vertices_of(mesh, cell)[k]);
    double least = INFINITY;
    for (int k = 0; k < 1 << dim; k++) {
        jacobian edges = {.column[2].x[2] = 1};
        for (int a = 0; a < dim; a++) edges.column[a] = vec3_minus(corners[k ^ 1 << a], corners[k]);
        double base = 0;
        for (int a = 0; a < dim; a++) {
            const vec3 normal = vec3_cross(edges.column[(a + 1) % 3], edges.column[(a + 2) % 3]);
            if (vec3_dot(normal, normal) > base) base = vec3_dot(normal, normal);
        }
        const double height = base > 0 ? fabs(jacobian_determinant(&edges)) / sqrt(base) : 0;
        if (height < least) least = height;
    }
    return least;
}

phrase point_phrase(int dim, vec3 point)
{
    phrase words;
    if (dim == 2)
        snprintf(words.text, sizeof words.text, "(%.8g, %.8g)", point.x[0], point.x[1]);
    else
        snprintf(words.text, sizeof words.text, "(%.8g, %.8g, %.8g)", point.x[0], point.x[1], point.x[2]);
    return words;
}

phrase cell_phrase(const sumac_mesh *mesh, int64_t cell)
{
    vec3 centre;
    mesh_cell_centre(mesh, (sumac_index)cell, centre.x);
    phrase words;
    snprintf(words.text, sizeof words.text, "cell %" PRId64 " near %.80s", cell,
             point_phrase(mesh->dim, centre).text);
    return words;
}

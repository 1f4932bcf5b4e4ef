#include "mesh/cell.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "element/tensor/grid.h"

void mesh_cell_nodes(const sumac_mesh *mesh, sumac_index cell, double *nodes)
{
    const int dim = mesh->dim, n = mesh_block_of(mesh, cell)->geometry->n_dofs;
    const sumac_index *vertices = vertices_of(mesh, cell);
    const double *curved = curved_nodes_of(mesh, cell);
    if (curved) memcpy(nodes, curved, sizeof *nodes * n * dim);
    for (int corner = 0; !curved && corner < n; corner++)
        for (int a = 0; a < dim; a++)
            nodes[corner * dim + a] = mesh->vertices[(int64_t)vertices[corner] * dim + a];
}

vec3 cell_centre(const sumac_mesh *mesh, int64_t cell)
{
    const int n = shape_corners(mesh_shape_of(mesh, cell));
    vec3 mean = {{0}};
    for (int corner = 0; corner < n; corner++)
        mean = vec3_add(mean, 1.0 / n, vertex_position(mesh, vertices_of(mesh, cell)[corner]));
    return mean;
}

/* Projecting onto the plane of each side in turn is enough where sides meet at right angles. What remains
 * outside after that is drawn toward the centre. */
vec3 shape_clamp(const reference_cell *shape, vec3 x)
{
    for (int side = 0; side < shape_sides(shape); side++) {
        const vec3 normal = vec3_load(3, shape->normals[side]);
        x = vec3_add(x, -fmax(0, shape_beyond_side(shape, side, x.x)) / vec3_dot(normal, normal), normal);
    }
    for (int side = 0; side < shape_sides(shape); side++) {
        const double beyond = shape_beyond_side(shape, side, x.x);
        if (!(beyond > 0)) continue;
        const vec3 centre = shape_centre(shape);
        x = vec3_add(x, beyond / (beyond - shape_beyond_side(shape, side, centre.x)), vec3_minus(centre, x));
    }
    return x;
}

void cell_map_load(const sumac_mesh *mesh, int64_t cell, cell_map *map)
{
    const sumac_index *vertices = vertices_of(mesh, cell);
    const double *curved = curved_nodes_of(mesh, cell);
    map->geometry = mesh_block_of(mesh, cell)->geometry;
    for (int64_t i = 0; i < map->geometry->n_dofs; i++) {
        const vec3 node =
            curved ? vec3_load(mesh->dim, curved + i * mesh->dim) : vertex_position(mesh, vertices[i]);
        if (i == 0) map->origin = node;
        map->nodes[i] = vec3_minus(node, map->origin);
    }
}

vec3 cell_map_evaluate(const cell_map *map, vec3 reference, jacobian *derivatives)
{
    vec3 image;
    if (derivatives) derivatives->column[2] = (vec3){{0, 0, 1}};
    element_evaluate_at(map->geometry, reference.x, 3, (const double *)map->nodes, image.x,
                        (double *)derivatives);
    return image;
}

bool cell_map_locate(const cell_map *map, vec3 target, vec3 *reference)
{
    const reference_cell *shape = map->geometry->cell;
    *reference = shape_clamp(shape, *reference);
    for (int step = 0; step < 12; step++) {
        jacobian slopes;
        const vec3 before = *reference, miss = vec3_minus(target, cell_map_evaluate(map, before, &slopes));
        const vec3 change = vec3_along(jacobian_dual(&slopes).column, miss);
        *reference = shape_clamp(shape, vec3_add(before, 1, change));
        if (vec3_length(change) < 1e-7) return true;
        if (vec3_distance(before, *reference) < 1e-8) break;
    }
    return false;
}

sumac_status cell_tables_on_cube(const element *geometry, int n, element_tables *tables)
{
    const reference_cell *shape = geometry->cell;
    quadrature grid = {shape, WHOLE_CELL, grid_size(shape->dim, n), .line = rule_equispaced(n)};
    sumac_status status = ALLOCATE(grid.points, 3 * (int64_t)grid.n_points);
    for (int64_t q = 0; !status && q < grid.n_points; q++) {
        for (int a = 0; a < shape->dim; a++) grid.points[3 * q + a] = grid.line.x[q / int_power(n, a) % n];
        shape_collapse(shape, grid.points + 3 * q);
    }
    if (!status) status = element_tables_at_rule(geometry, &grid, tables);
    quadrature_free(&grid);
    return status;
}

vec3 cell_entity_middle(const sumac_mesh *mesh, int64_t cell, cell_entity entity)
{
    const reference_cell *shape = mesh_shape_of(mesh, cell);
    const reference_entity *own = &shape->entities[entity.dim][entity.index];
    vec3 middle = {{0}};
    if (!curved_nodes_of(mesh, cell)) {
        const int n = shape_corners(own->shape);
        const sumac_index *vertices = vertices_of(mesh, cell);
        const vec3 first = vertex_position(mesh, vertices[own->corners[0]]);
        for (int k = 1; k < n; k++)
            middle = vec3_add(middle, 1, vec3_minus(vertex_position(mesh, vertices[own->corners[k]]), first));
        return vec3_add(first, 1.0 / n, middle);
    }
    cell_map map;
    cell_map_load(mesh, cell, &map);
    shape_entity_centre(shape, own, middle.x);
    return vec3_add(map.origin, 1, cell_map_evaluate(&map, middle, NULL));
}

double cell_thickness(const sumac_mesh *mesh, int64_t cell)
{
    const reference_cell *shape = mesh_shape_of(mesh, cell);
    const sumac_index *vertices = vertices_of(mesh, cell);
    jacobian edges[MAX_CORNERS]; /* those at each corner */
    int counts[MAX_CORNERS] = {0};
    vec3 corners[MAX_CORNERS] = {0};
    for (int k = 0; k < shape_corners(shape); k++) {
        corners[k] = vertex_position(mesh, vertices[k]);
        edges[k].column[2] = (vec3){{0, 0, 1}};
    }
    for (int edge = 0; edge < shape->n_entities[1]; edge++) {
        const uint8_t *ends = shape->entities[1][edge].corners;
        for (int k = 0; k < 2; k++)
            if (counts[ends[k]] < 3)
                edges[ends[k]].column[counts[ends[k]]++] = vec3_minus(corners[ends[1]], corners[ends[0]]);
    }
    double least = INFINITY;
    for (const jacobian *at = edges; at < edges + shape_corners(shape); at++) {
        double base = 0;
        for (int a = 0; a < mesh->dim; a++) {
            const vec3 normal = vec3_cross(at->column[(a + 1) % 3], at->column[(a + 2) % 3]);
            if (vec3_dot(normal, normal) > base) base = vec3_dot(normal, normal);
        }
        const double height = base > 0 ? fabs(jacobian_determinant(at)) / sqrt(base) : 0;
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
    phrase words;
    snprintf(words.text, sizeof words.text, "cell %" PRId64 " near %.80s", cell,
             point_phrase(mesh->dim, cell_centre(mesh, cell)).text);
    return words;
}

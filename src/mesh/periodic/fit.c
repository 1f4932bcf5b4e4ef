#include "mesh/periodic/fit.h"

link_nodes link_nodes_of(const linked_node *nodes, int64_t count, double noise)
{
    link_nodes link = {nodes, count, {nodes[0].position, nodes[1].position}, 0};
    double extent = 0, moved = 0;
    for (int role = 0; role < 2; role++) {
        vec3 sum = {{0}};
        for (int64_t i = role; i < count; i += 2) {
            sum = vec3_add(sum, 1, vec3_minus(nodes[i].position, nodes[role].position));
            extent = fmax(extent, vec3_distance(nodes[i].position, nodes[role].position));
            moved = fmax(moved, vec3_distance(nodes[i].position, nodes[i ^ 1].position));
        }
        link.centres[role] = vec3_add(link.centres[role], 2 / (double)count, sum);
    }
    link.tolerance = 1e-4 * fmin(extent, moved) + fmin(2 * noise, 0.1 * moved);
    return link;
}

bool link_nodes_follow(const link_nodes *link, const rigid_map *map)
{
    for (int64_t i = 0; i < link->count; i += 2)
        if (!(vec3_distance(rigid_apply(map, link->nodes[i + 1].position), link->nodes[i].position) <=
              link->tolerance))
            return false;
    return true;
}

static bool fits_with_shift(const link_nodes *link, rigid_map *map)
{
    map->shift = (vec3){{0}};
    if (rigid_is_translation(map, 1e-7)) *map = rigid_translation(map->shift);
    map->shift = vec3_minus(link->centres[0], rigid_apply(map, link->centres[1]));
    return rigid_is_valid(map) && link_nodes_follow(link, map);
}

/** The component of a node's offset from its centre that is normal to `axis`, a unit vector or zero. */
static vec3 offset_across(const link_nodes *link, int64_t node, vec3 axis)
{
    const vec3 offset = vec3_minus(link->nodes[node].position, link->centres[node % 2]);
    return vec3_add(offset, -vec3_dot(offset, axis), axis);
}

/** Sets axis `a` of two orthonormal bases, one for the copies and one for the sources, toward the node that
 * lies farthest from the axis before. */
static void add_axis(const link_nodes *link, int a, vec3 bases[2][3])
{
    const vec3 none = {{0}};
    int64_t farthest = 0;
    double most = 0;
    for (int64_t i = 0; i < link->count; i += 2) {
        const double distance = vec3_length(offset_across(link, i, a ? bases[0][0] : none));
        if (distance > most) farthest = i;
        most = fmax(most, distance);
    }
    for (int role = 0; role < 2; role++)
        bases[role][a] = vec3_unit(offset_across(link, farthest + role, a ? bases[role][0] : none));
}

static rigid_map map_between_bases(const link_nodes *link, int dim, bool mirror)
{
    vec3 bases[2][3];
    for (int a = 0; a < dim - 1; a++) add_axis(link, a, bases);
    for (int role = 0; role < 2; role++) {
        vec3 *basis = bases[role];
        if (dim == 2) basis[2] = (vec3){{0, 0, 1}};
        basis[dim - 1] =
            vec3_scale(mirror && role ? -1 : 1, vec3_cross(basis[dim % 3], basis[(dim + 1) % 3]));
    }
    rigid_map map = {0};
    for (int row = 0; row < 3; row++)
        for (int a = 0; a < 3; a++) map.rows[row] = vec3_add(map.rows[row], bases[0][a].x[row], bases[1][a]);
    return map;
}

bool link_nodes_fit(const link_nodes *link, int dim, const vec3 *rows, rigid_map *map)
{
    *map = rows ? (rigid_map){{rows[0], rows[1], rows[2]}, {{0}}} : rigid_translation((vec3){{0}});
    if (fits_with_shift(link, map)) return true;
    if (rows) {
        /* A file may give the matrix from the copy to the source. */
        *map = rigid_inverse(map);
        return fits_with_shift(link, map);
    }
    for (int mirror = 0; mirror < 2; mirror++) {
        *map = map_between_bases(link, dim, mirror);
        if (fits_with_shift(link, map)) return true;
    }
    return false;
}

static vec3 centre_of(const point_tree *tree, bounds *box)
{
    vec3 sum = {{0}};
    *box = bounds_empty();
    for (int64_t i = 0; i < tree->n_points; i++) {
        sum = vec3_add(sum, 1, vec3_minus(tree->points[i].position, tree->points[0].position));
        bounds_include(box, tree->points[i].position);
    }
    return vec3_add(tree->points[0].position, 1 / (double)tree->n_points, sum);
}

typedef struct {
    vec3 target;
    const tree_point *best;
} nearest_search;

static void keep_nearest(const tree_point *point, void *context)
{
    nearest_search *search = context;
    if (vec3_distance(point->position, search->target) <
        vec3_distance(search->best->position, search->target))
        search->best = point;
}

sumac_status link_nodes_pair_up(const point_tree *copies, point_tree *sources, const vec3 *rows,
                                node_links *links)
{
    bounds box;
    rigid_map map = rows ? (rigid_map){{rows[0], rows[1], rows[2]}, {{0}}} : rigid_translation((vec3){{0}});
    map.shift = vec3_minus(centre_of(copies, &box), rigid_apply(&map, centre_of(sources, &box)));
    const rigid_map back = rigid_inverse(&map);
    const double reach = 2e-3 * vec3_distance(box.lower, box.upper);
    sumac_status status = point_tree_build(sources);
    if (!status) status = RESERVE(links->nodes, links->node_capacity, links->n_nodes + 2 * copies->n_points);
    for (const tree_point *copy = copies->points; !status && copy < copies->points + copies->n_points;
         copy++) {
        nearest_search search = {rigid_apply(&back, copy->position), sources->points};
        point_tree_search_near(sources, search.target, reach, keep_nearest, &search);
        links->nodes[links->n_nodes++] = (linked_node){copy->id, copy->position};
        links->nodes[links->n_nodes++] = (linked_node){search.best->id, search.best->position};
    }
    return status;
}

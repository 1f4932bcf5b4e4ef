#include "mesh/point_tree.h"

#include "core/integers.h"
#include "core/threads.h"

/** Hoare's selection: no point before `middle` lies beyond one from there on. */
static void select_middle(tree_point *points, int64_t count, int64_t middle, int axis)
{
    for (int64_t low = 0, high = count - 1; low < high;) {
        const double pivot = points[low + bits_mix(low + high) % (high - low + 1)].position.x[axis];
        int64_t i = low, j = high;
        while (i <= j) {
            while (points[i].position.x[axis] < pivot) i++;
            while (points[j].position.x[axis] > pivot) j--;
            if (i > j) break;
            const tree_point held = points[i];
            points[i++] = points[j];
            points[j--] = held;
        }
        if (j < middle) low = i;
        if (middle < i) high = j;
    }
}

static void build_node(bounds *nodes, int64_t node, tree_point *points, int64_t count)
{
    bounds box = bounds_empty();
    for (int64_t i = 0; i < count; i++) bounds_include(&box, points[i].position);
    nodes[node] = box;
    if (count <= LEAF_POINTS) return;
    const vec3 widths = vec3_minus(box.upper, box.lower);
    int axis = 0;
    for (int a = 1; a < 3; a++)
        if (widths.x[a] > widths.x[axis]) axis = a;
    const int64_t half = count / 2;
    select_middle(points, count, half, axis);
#pragma omp task if (count > MESH_PARALLEL_MINIMUM)
    build_node(nodes, 2 * node, points, half);
    build_node(nodes, 2 * node + 1, points + half, count - half);
}

sumac_status point_tree_build(point_tree *tree)
{
    const sumac_status status = ALLOCATE(tree->nodes, tree_node_count(tree->n_points));
    if (status) return status;
#pragma omp parallel num_threads(threads_if(tree->n_points > MESH_PARALLEL_MINIMUM))
#pragma omp single
    build_node(tree->nodes, 1, tree->points, tree->n_points);
    return SUMAC_OK;
}

void point_tree_free(point_tree *tree)
{
    free(tree->points);
    free(tree->nodes);
    *tree = (point_tree){0};
}

oriented_box oriented_box_along(vec3 origin, const vec3 edges[3])
{
    vec3 longest = edges[0], across = {{0}};
    for (int a = 1; a < 3; a++)
        if (vec3_dot(edges[a], edges[a]) > vec3_dot(longest, longest)) longest = edges[a];
    longest = vec3_unit(longest);
    for (int a = 0; a < 3; a++) {
        const vec3 normal = vec3_cross(longest, edges[a]);
        if (vec3_dot(normal, normal) > vec3_dot(across, across)) across = normal;
    }
    const vec3 second = vec3_unit(vec3_cross(across, longest)), third = vec3_cross(longest, second);
    if (vec3_dot(third, third) > 0.5) return (oriented_box){origin, {longest, second, third}, bounds_empty()};
    return (oriented_box){origin, {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}, bounds_empty()};
}

bounds oriented_box_extent(const oriented_box *a, const oriented_box *b)
{
    const vec3 shift = vec3_along(a->axes, vec3_minus(b->origin, a->origin));
    bounds extent = {shift, shift};
    for (int j = 0; j < 3; j++) {
        const vec3 axis = vec3_along(a->axes, b->axes[j]);
        for (int i = 0; i < 3; i++) {
            const double p = axis.x[i] * b->extent.lower.x[j], q = axis.x[i] * b->extent.upper.x[j];
            extent.lower.x[i] += p < q ? p : q;
            extent.upper.x[i] += p > q ? p : q;
        }
    }
    return extent;
}

static bool meets_slanted(const oriented_box *slanted, bounds box)
{
    const oriented_box plain = {
        box.lower, {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}, {.upper = vec3_minus(box.upper, box.lower)}};
    return bounds_meet(&slanted->extent, oriented_box_extent(slanted, &plain));
}

typedef struct {
    const bounds *nodes;
    const tree_region *region;
    point_visitor *visit;
    void *context;
} search;

static void search_node(const search *s, int64_t node, const tree_point *points, int64_t count)
{
    const tree_region *region = s->region;
    if (count <= LEAF_POINTS) {
        for (const tree_point *point = points; point < points + count; point++) {
            if (!bounds_meet(&region->box, (bounds){point->position, point->position})) continue;
            const vec3 x =
                vec3_along(region->slanted.axes, vec3_minus(point->position, region->slanted.origin));
            if (bounds_meet(&region->slanted.extent, (bounds){x, x})) s->visit(point, s->context);
        }
        return;
    }
    const bounds *halves = s->nodes + 2 * node;
    bool wanted[2];
    for (int k = 0; k < 2; k++) wanted[k] = bounds_meet(&region->box, halves[k]);
    /* The slanted box costs more than the plain one, and pays only where a large search would fork. */
    if (wanted[0] && wanted[1] && count > 4 * LEAF_POINTS)
        for (int k = 0; k < 2; k++) wanted[k] = meets_slanted(&region->slanted, halves[k]);
    const int64_t half = count / 2;
    if (wanted[0]) search_node(s, 2 * node, points, half);
    if (wanted[1]) search_node(s, 2 * node + 1, points + half, count - half);
}

void point_tree_search(const point_tree *tree, const tree_region *region, point_visitor *visit, void *context)
{
    search_node(&(search){tree->nodes, region, visit, context}, 1, tree->points, tree->n_points);
}

void point_tree_search_near(const point_tree *tree, vec3 x, double distance, point_visitor *visit,
                            void *context)
{
    tree_region region = {.box = {x, x}};
    bounds_widen(&region.box, 0, distance);
    point_tree_search(tree, &region, visit, context);
}

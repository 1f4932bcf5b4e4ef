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

static bool slanted_box_meets(const tree_region *region, vec3 lower, vec3 upper)
{
    vec3 least = {{0}}, most = {{0}};
    for (int d = 0; d < 3; d++)
        for (int a = 0; a < 3; a++) {
            const double weight = region->directions[d].x[a];
            const double p = weight * (lower.x[a] - region->origin.x[a]),
                         q = weight * (upper.x[a] - region->origin.x[a]);
            least.x[d] += p < q ? p : q;
            most.x[d] += p > q ? p : q;
        }
    return boxes_meet(&region->along, least, most);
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
        for (const tree_point *point = points; point < points + count; point++)
            if (boxes_meet(&region->box, point->position, point->position) &&
                slanted_box_meets(region, point->position, point->position))
                s->visit(point, s->context);
        return;
    }
    const bounds *halves = s->nodes + 2 * node;
    bool wanted[2];
    for (int k = 0; k < 2; k++) wanted[k] = boxes_meet(&region->box, halves[k].lower, halves[k].upper);
    /* The slanted box costs more than the plain one, and pays only where a large search would fork. */
    if (wanted[0] && wanted[1] && count > 4 * LEAF_POINTS)
        for (int k = 0; k < 2; k++) wanted[k] = slanted_box_meets(region, halves[k].lower, halves[k].upper);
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

#include "mesh/bodies/face_tree.h"

#include "core/threads.h"

enum {
    CHEAP_BOXES = 48 /* a search that meets more plain boxes than this also tests the oriented ones */
};

static bounds face_extent(const oriented_box *box, const tree_face *face)
{
    bounds extent = bounds_empty();
    for (int k = 0; k < face->hull.count; k++)
        bounds_include(&extent, vec3_along(box->axes, vec3_minus(face->hull.corners[k], box->origin)));
    bounds_widen(&extent, 0, face->margin);
    return extent;
}

static inline void bounds_unite(bounds *box, bounds other)
{
    bounds_include(box, other.lower);
    bounds_include(box, other.upper);
}

static void fit_leaf(face_tree *tree, int64_t node, int64_t first, int64_t count)
{
    const facet *middle = &tree->faces[first + count / 2].hull;
    vec3 edges[3] = {{{0}}};
    facet_tangents(middle, edges);
    tree->oriented[node] = oriented_box_along(middle->corners[0], edges);
    tree->boxes[node] = bounds_empty();
    for (int64_t i = first; i < first + count; i++) {
        const tree_face *face = &tree->faces[i];
        bounds box = bounds_empty();
        for (int k = 0; k < face->hull.count; k++) bounds_include(&box, face->hull.corners[k]);
        bounds_widen(&box, 0, face->margin);
        tree->face_boxes[i] = box;
        bounds_unite(&tree->boxes[node], box);
        bounds_unite(&tree->oriented[node].extent, face_extent(&tree->oriented[node], face));
    }
}

static void fit_node(face_tree *tree, int64_t node, int64_t first, int64_t count)
{
    if (count <= LEAF_POINTS) {
        fit_leaf(tree, node, first, count);
        return;
    }
    const int64_t left = 2 * node, right = left + 1;
#pragma omp task if (count > MESH_PARALLEL_MINIMUM)
    fit_node(tree, left, first, count / 2);
    fit_node(tree, right, first + count / 2, count - count / 2);
#pragma omp taskwait
    tree->boxes[node] = tree->boxes[left];
    tree->oriented[node] = tree->oriented[left];
    bounds_unite(&tree->boxes[node], tree->boxes[right]);
    bounds_unite(&tree->oriented[node].extent,
                 oriented_box_extent(&tree->oriented[left], &tree->oriented[right]));
}

sumac_status face_tree_build(face_tree *tree)
{
    sumac_status status = ALLOCATE(tree->face_boxes, tree->n_faces);
    if (!status) status = ALLOCATE(tree->boxes, tree_node_count(tree->n_faces));
    if (!status) status = ALLOCATE(tree->oriented, tree_node_count(tree->n_faces));
    if (status || !tree->n_faces) return status;
#pragma omp parallel num_threads(threads_if(tree->n_faces > MESH_PARALLEL_MINIMUM))
#pragma omp single
    fit_node(tree, 1, 0, tree->n_faces);
    return SUMAC_OK;
}

void face_tree_free(face_tree *tree)
{
    free(tree->faces);
    free(tree->face_boxes);
    free(tree->boxes);
    free(tree->oriented);
    *tree = (face_tree){0};
}

typedef struct {
    const face_tree *tree;
    const cell_map *cell; /* NULL in a search for the point in `box` */
    face_visitor *visit;
    void *context;
    bounds box;
    int64_t met;
    oriented_box oriented; /* once CHEAP_BOXES are met */
} search;

static void orient_by_cell(search *s)
{
    const cell_map *cell = s->cell;
    vec3 edges[3] = {{{0}}};
    for (int a = 0; cell && a < cell->geometry->cell->dim; a++)
        edges[a] = cell->nodes[element_corner_node(cell->geometry, cell->geometry->cell->axis_corners[a])];
    s->oriented = oriented_box_along(cell ? cell->origin : s->box.lower, edges);
    s->oriented.extent = (bounds){0}; /* the origin is a node */
    for (int i = 0; cell && i < cell->geometry->n_dofs; i++)
        bounds_include(&s->oriented.extent, vec3_along(s->oriented.axes, cell->nodes[i]));
    /* Projections are rounded, and in 2D both boxes are flat. */
    bounds_widen(&s->oriented.extent, 0, 1e-12 * vec3_distance(s->box.lower, s->box.upper));
}

/** Counts a box that the search has met, and says whether it is time to test the oriented boxes too. */
static bool is_long(search *s)
{
    if (++s->met == CHEAP_BOXES) orient_by_cell(s);
    return s->met >= CHEAP_BOXES;
}

static bool search_node(search *s, int64_t node, int64_t first, int64_t count)
{
    const oriented_box *oriented = &s->tree->oriented[node];
    if (!bounds_meet(&s->tree->boxes[node], s->box)) return false;
    if (is_long(s) && !(bounds_meet(&s->oriented.extent, oriented_box_extent(&s->oriented, oriented)) &&
                        bounds_meet(&oriented->extent, oriented_box_extent(oriented, &s->oriented))))
        return false;
    if (count > LEAF_POINTS)
        return search_node(s, 2 * node, first, count / 2) ||
               search_node(s, 2 * node + 1, first + count / 2, count - count / 2);
    for (int64_t i = first; i < first + count; i++) {
        const tree_face *face = &s->tree->faces[i];
        if (!bounds_meet(&s->tree->face_boxes[i], s->box)) continue;
        if (is_long(s) && !bounds_meet(&s->oriented.extent, face_extent(&s->oriented, face))) continue;
        if (s->visit(face->id, s->context)) return true;
    }
    return false;
}

bool face_tree_search(const face_tree *tree, const cell_map *cell, face_visitor *visit, void *context)
{
    bounds box = bounds_empty();
    for (int i = 0; i < cell->geometry->n_dofs; i++) bounds_include(&box, cell->nodes[i]);
    search s = {tree, cell, visit, context,
                .box = {vec3_add(cell->origin, 1, box.lower), vec3_add(cell->origin, 1, box.upper)}};
    return tree->n_faces && search_node(&s, 1, 0, tree->n_faces);
}

bool face_tree_search_point(const face_tree *tree, vec3 position, face_visitor *visit, void *context)
{
    search s = {tree, NULL, visit, context, .box = {position, position}};
    return tree->n_faces && search_node(&s, 1, 0, tree->n_faces);
}

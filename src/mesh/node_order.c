#include "mesh/node_order.h"

#include "element/tensor/grid.h"
#include "mesh/vec3.h"

/* See node_order_listed. */
static const char *const VTK_ENTITIES[] = {
    [SUMAC_TRIANGLE] = "0 1 2 01 12 20 012",
    [SUMAC_QUADRILATERAL] = "0 1 3 2 01 13 23 02 012",
    [SUMAC_TETRAHEDRON] = "0 1 2 3 01 12 20 03 13 23 013 231 032 021 0123",
    [SUMAC_PRISM] = "0 1 2 3 4 5 01 12 20 34 45 53 03 14 25 012 345 013 124 205 0123",
    [SUMAC_PYRAMID] = "0 1 3 2 4 01 13 32 20 04 14 34 24 012",
    [SUMAC_HEXAHEDRON] = "0 1 3 2 4 5 7 6 01 13 23 02 45 57 67 46 04 15 37 26 024 135 014 236 012 456 0124"};

typedef struct {
    const element *geometry;
    bool nested;
    int count;
    int *local;
    bool listed[ELEMENT_MAX_DOFS];
} node_list;

/** A copy of a reference cell on the lattice of the nodes: its point x lies at origin + width axes x. */
typedef struct {
    vec3 origin;
    jacobian axes;
    int width;
} lattice_frame;

static vec3 frame_point(const lattice_frame *frame, vec3 steps)
{
    return vec3_add(frame->origin, 1, jacobian_apply(&frame->axes, steps));
}

/** The inner nodes of an entity, its first axis fastest. The square or cube that its axes span may reach out
 * of the cell, or over nodes that are listed already. */
static void list_by_rows(node_list *list, const lattice_frame *entity, int dim)
{
    const int n = entity->width - 1;
    for (int i = 0; i < grid_size(dim, n > 0 ? n : 0); i++) {
        vec3 steps = {{0}};
        for (int a = 0, rest = i; a < dim; a++, rest /= n) steps.x[a] = 1 + rest % n;
        const vec3 at = frame_point(entity, steps);
        const int node = element_node_at(list->geometry, (int[]){(int)at.x[0], (int)at.x[1], (int)at.x[2]});
        if (node < 0 || list->listed[node]) continue;
        list->listed[node] = true;
        list->local[list->count++] = node;
    }
}

static void list_entities(node_list *list, const reference_cell *shape, const char *words,
                          const lattice_frame *cell)
{
    static const char *const rings[] = {
        [SUMAC_TRIANGLE] = "0 1 2 01 12 20 012", [SUMAC_QUADRILATERAL] = "0 1 3 2 01 13 32 20 012"};
    for (const char *word = words; *word; word += *word == ' ') {
        for (; *word == '-'; word++) list->local[list->count++] = -1;
        if (*word <= ' ') continue;
        unsigned corners = 1U << (*word - '0');
        const vec3 first = vec3_load(3, shape->corners[*word++ - '0']);
        lattice_frame entity = {frame_point(cell, vec3_scale(cell->width, first)), .width = cell->width};
        int dim = 0;
        for (; *word > ' '; corners |= 1U << (*word++ - '0'))
            entity.axes.column[dim++] =
                jacobian_apply(&cell->axes, vec3_minus(vec3_load(3, shape->corners[*word - '0']), first));
        if (dim < 2 || !list->nested) {
            list_by_rows(list, &entity, dim);
            continue;
        }
        const reference_cell *own = dim == shape->dim                          ? shape
                                    : shape_find_entity(shape, 2, corners) < 0 ? &reference_quadrilateral
                                                                               : &reference_triangle;
        entity.origin = frame_point(&entity, (vec3){{1, 1, 1}});
        entity.width -= own->tensor ? 2 : own == &reference_tetrahedron ? 4 : 3;
        if (entity.width >= 0) list_entities(list, own, own == shape ? words : rings[own->type], &entity);
    }
}

int node_order_listed(const element *geometry, const char *words, bool nested, int *local)
{
    const lattice_frame whole = {.axes = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}},
                                 .width = geometry->degree};
    node_list list = {geometry, nested, .local = local};
    list_entities(&list, geometry->cell, words, &whole);
    return list.count;
}

sumac_status node_order_vtk(const element *geometry, int *local)
{
    if (geometry->cell == &reference_pyramid && geometry->degree > 2)
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "VTK has no order of nodes for pyramids of degree %d, only up to degree 2: list them in "
                    "tensor order",
                    geometry->degree);
    const reference_cell *shape = geometry->cell;
    node_order_listed(geometry, VTK_ENTITIES[shape->type], shape_corners(shape) == shape->dim + 1, local);
    return SUMAC_OK;
}

void node_order_lexicographic(const element *geometry, int *local)
{
    const int n = geometry->degree + 1;
    for (int point = 0, found = 0; found < geometry->n_dofs; point++) {
        local[found] = element_node_at(geometry, (int[]){point % n, point / n % n, point / n / n});
        found += local[found] >= 0;
    }
}

void node_order_mirrored(const element *geometry, int *local)
{
    for (int node = 0; node < geometry->n_dofs; node++) {
        const int *at = geometry->lattice[node];
        local[node] = element_node_at(geometry, (int[]){at[1], at[0], at[2]});
    }
}

cell_entity entity_mirrored(const reference_cell *shape, cell_entity entity)
{
    const reference_entity *own = &shape->entities[entity.dim][entity.index];
    unsigned corners = 0;
    for (int k = 0; k < shape_corners(own->shape); k++) corners |= 1U << shape->mirror[own->corners[k]];
    return (cell_entity){entity.dim, shape_find_entity(shape, entity.dim, corners)};
}

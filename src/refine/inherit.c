/* What children take from their parent, and a parent from its children: origins, curved nodes and tags. */
#include <string.h>

#include "core/threads.h"
#include "mesh/tags.h"
#include "refine/adapt.h"

static mesh_origin inherit_origin(const sumac_mesh *mesh, sumac_index cell, int8_t mark, int child)
{
    const mesh_origin origin = origin_of(mesh, cell);
    if (mark == SUMAC_REFINE)
        return origin_child(origin, (cell_split){.shape = mesh_shape_of(mesh, cell)}, child);
    return origin_ancestor(origin, origin.level + mark);
}

static void restrict_nodes(const element_tables *tables, const double *parent, sumac_mesh *made,
                           sumac_index cell)
{
    const int dim = made->dim;
    double scratch[2 * MESH_MAX_NODES * 3], *nodes = curved_nodes_of(made, cell);
    element_evaluate(tables, ELEMENT_VALUES, dim, parent, nodes, scratch);
    /* Cells that share a vertex agree on it to the bit. */
    for (int corner = 0; corner < 1 << dim; corner++)
        memcpy(nodes + element_corner_node(tables->element, corner) * dim,
               made->vertices + (int64_t)vertices_of(made, cell)[corner] * dim, dim * sizeof *nodes);
}

/** Nodes are equally spaced, so each of a parent's is a node of a child. */
static void collect_nodes(const sumac_mesh *mesh, sumac_index first_child, double *nodes)
{
    const int dim = mesh->dim, degree = mesh->blocks->geometry->degree, n = degree + 1;
    for (int node = 0; node < nodes_per_cell(mesh); node++) {
        int child = 0, place = 0;
        for (int a = 0, stride = 1; a < dim; a++, stride *= n) {
            const int doubled = 2 * (node / stride % n), upper = doubled > degree;
            child |= upper << a;
            place += (doubled - upper * degree) * stride;
        }
        memcpy(nodes + node * dim, curved_nodes_of(mesh, first_child + child) + place * dim,
               dim * sizeof *nodes);
    }
}

static void inherit_geometry(const sumac_mesh *mesh, const int8_t *marks, const sumac_index *first,
                             sumac_mesh *made)
{
    const element *geometry = mesh->blocks->geometry;
    element_tables children[MAX_CORNERS]; /* the parent's geometry at the nodes of each child */
    for (int child = 0; child < family_size(mesh); child++) {
        rule axes[3] = {*geometry->tensor, *geometry->tensor, *geometry->tensor};
        for (int a = 0; a < 3; a++)
            for (int i = 0; i < axes[a].n; i++) axes[a].x[i] = (axes[a].x[i] + (child >> a & 1)) / 2;
        element_tables_on_grid(geometry, axes, &children[child]);
    }
#pragma omp parallel for schedule(dynamic, 256) num_threads(threads_if(made->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (int k = 0, n = cells_made_from(mesh, marks, cell); k < n; k++) {
            const sumac_index to = first[cell] + k;
            made->origins[to] = inherit_origin(mesh, cell, marks[cell], k);
            if (!mesh->blocks->nodes) continue;
            if (marks[cell] == SUMAC_KEEP) mesh_cell_nodes(mesh, cell, curved_nodes_of(made, to));
            if (marks[cell] == SUMAC_COARSEN)
                collect_nodes(mesh, family_start(mesh, cell), curved_nodes_of(made, to));
            if (marks[cell] == SUMAC_REFINE)
                restrict_nodes(&children[k], curved_nodes_of(mesh, cell), made, to);
        }
}

/** A tagged face lies in a face of the root, so never between two children of one parent. */
static sumac_status inherit_tags(const sumac_mesh *mesh, sumac_tag_kind kind, const int8_t *marks,
                                 const sumac_index *first, tag_list *made)
{
    const tag_list *list = &mesh->tags->lists[kind];
    const int n_children = 1 << (kind == SUMAC_CELL_TAGS ? mesh->dim : mesh->dim - 1);
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < list->n_members; i++) {
        const mesh_side place = list->members[i].place;
        const bool refined = marks[place.cell] == SUMAC_REFINE;
        for (int k = 0; !status && k < (refined ? n_children : 1); k++) {
            const int child =
                refined && kind == SUMAC_FACE_TAGS ? side_corner(place.side & ~SIDE_INWARD, k) : k;
            status =
                tag_list_add(made, list->members[i].tag, (mesh_side){first[place.cell] + child, place.side});
        }
    }
    return status;
}

sumac_status marks_inherit(const sumac_mesh *mesh, const int8_t *marks, const sumac_index *first,
                           sumac_mesh *made)
{
    inherit_geometry(mesh, marks, first, made);
    sumac_status status = SUMAC_OK;
    for (int kind = 0; !status && kind <= SUMAC_FACE_TAGS; kind++)
        status = inherit_tags(mesh, (sumac_tag_kind)kind, marks, first, &made->tags->lists[kind]);
    const tag_list *nodes = &mesh->tags->lists[SUMAC_NODE_TAGS];
    for (int64_t i = 0; !status && i < nodes->n_members; i++) {
        const sumac_index cell = nodes->members[i].place.cell;
        status = node_member_inherit(mesh->dim, nodes->members[i], (sumac_mark)marks[cell],
                                     child_number(origin_of(mesh, cell)), first[cell],
                                     &made->tags->lists[SUMAC_NODE_TAGS]);
    }
    return status;
}

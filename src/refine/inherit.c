/* What children take from their parent, and a parent from its children: origins, curved nodes and tags. */
#include <string.h>

#include "core/threads.h"
#include "element/basis_1d.h"
#include "mesh/tags.h"
#include "refine/adapt.h"

static void inherit_origin(int dim, mesh_origin origin, int8_t mark, mesh_origin *made)
{
    for (int child = 0; child < (mark == SUMAC_REFINE ? 1 << dim : 1); child++) {
        made[child] = origin;
        made[child].level += mark;
        for (int a = 0; a < dim; a++) {
            if (mark == SUMAC_REFINE) made[child].offset[a] = 2 * origin.offset[a] + (child >> a & 1);
            if (mark == SUMAC_COARSEN) made[child].offset[a] = origin.offset[a] / 2;
        }
    }
}

/** The tables of basis_half for the geometry's nodes. */
typedef struct {
    double tables[2][(MESH_MAX_DEGREE + 1) * (MESH_MAX_DEGREE + 1)];
} halves;

static void restrict_nodes(const halves *half, const double *parent, int child, sumac_mesh *made,
                           sumac_index cell)
{
    const int dim = made->dim, n = made->blocks->geometry->degree + 1;
    double spare[MESH_MAX_NODES * 3], *nodes = curved_nodes_of(made, cell);
    const double *in = parent;
    for (int a = 0; a < dim; a++) {
        double *out = (dim - a) % 2 ? nodes : spare;
        basis_contract(half->tables[child >> a & 1], n, n, dim * int_power(n, a), int_power(n, dim - 1 - a),
                       in, out);
        in = out;
    }
    /* Cells that share a vertex agree on it to the bit. */
    for (int corner = 0; corner < 1 << dim; corner++)
        memcpy(nodes + corner_node(n - 1, corner) * dim,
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
    const rule nodes = rule_equispaced(mesh->blocks->geometry->degree + 1);
    halves half;
    for (int upper = 0; upper < 2; upper++) basis_half(&nodes, upper, half.tables[upper]);
#pragma omp parallel for schedule(dynamic, 256) num_threads(threads_if(made->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        const mesh_origin origin = origin_of(mesh, cell);
        if (marks[cell] == SUMAC_COARSEN && child_number(origin) != 0) continue;
        inherit_origin(mesh->dim, origin, marks[cell], made->origins + first[cell]);
        if (!mesh->blocks->nodes) continue;
        if (marks[cell] == SUMAC_KEEP) mesh_cell_nodes(mesh, cell, curved_nodes_of(made, first[cell]));
        if (marks[cell] == SUMAC_COARSEN) collect_nodes(mesh, cell, curved_nodes_of(made, first[cell]));
        for (int child = 0; marks[cell] == SUMAC_REFINE && child < 1 << mesh->dim; child++)
            restrict_nodes(&half, curved_nodes_of(mesh, cell), child, made, first[cell] + child);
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

static sumac_status inherit_node_tags(const sumac_mesh *mesh, const int8_t *marks, const sumac_index *first,
                                      tag_list *made)
{
    const tag_list *list = &mesh->tags->lists[SUMAC_NODE_TAGS];
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < list->n_members; i++) {
        const sumac_index cell = list->members[i].place.cell;
        status = node_member_inherit(mesh->dim, list->members[i], (sumac_mark)marks[cell],
                                     child_number(origin_of(mesh, cell)), first[cell], made);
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
    return status ? status : inherit_node_tags(mesh, marks, first, &made->tags->lists[SUMAC_NODE_TAGS]);
}

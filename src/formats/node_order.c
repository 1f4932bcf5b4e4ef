/* The formats' orders of nodes, where they differ from VTK's. */
#include "formats/node_order.h"

#define VTK_PRISM_EDGES "0 1 2 3 4 5 01 12 20 34 45 53 03 14 25"
#define EXODUS_PRISM_EDGES "0 1 2 3 4 5 01 12 20 03 14 25 34 45 53"

/** See node_order_listed for the words, which have our numbers of corners. */
typedef struct {
    node_order order;
    sumac_cell_type type;
    int nodes; /* 0 for any number */
    const char *words;
} order_row;

/* The first row that fits counts. */
static const order_row rows[] = {
    {ORDER_GMSH, SUMAC_QUADRILATERAL, 0, "0 1 3 2 01 13 32 20 012"},
    {ORDER_GMSH, SUMAC_TETRAHEDRON, 0, "0 1 2 3 01 12 20 30 32 31 021 013 032 312 0123"},
    {ORDER_GMSH, SUMAC_PRISM, 0, "0 1 2 3 4 5 01 02 03 12 14 25 34 35 45 021 345 013 032 124"},
    {ORDER_GMSH, SUMAC_PYRAMID, 0, "0 1 3 2 4 01 02 04 13 14 32 34 24 014 204 134 324 021 0124"},
    {ORDER_GMSH, SUMAC_HEXAHEDRON, 0,
     "0 1 3 2 4 5 7 6 01 02 04 13 15 32 37 26 45 46 57 76 021 014 042 135 327 456 0124"},

    {ORDER_EXODUS, SUMAC_PRISM, 16, EXODUS_PRISM_EDGES},
    {ORDER_EXODUS, SUMAC_PRISM, 20, EXODUS_PRISM_EDGES " -- 124 023 013"},
    {ORDER_EXODUS, SUMAC_PRISM, 21, EXODUS_PRISM_EDGES " --- 124 023 013"},
    {ORDER_EXODUS, SUMAC_PRISM, 0, EXODUS_PRISM_EDGES " 013 124 023"},
    {ORDER_EXODUS, SUMAC_HEXAHEDRON, 0,
     "0 1 3 2 4 5 7 6 01 13 32 20 04 15 37 26 45 57 76 64 0124 012 456 024 135 014 236"},

    {ORDER_MED, SUMAC_HEXAHEDRON, 0,
     "0 1 3 2 4 5 7 6 01 13 32 20 45 57 76 64 04 15 37 26 012 014 135 236 024 456 0124"},

    {ORDER_PETSC, SUMAC_TETRAHEDRON, 4, "1 0 2 3"},
    {ORDER_PETSC, SUMAC_PRISM, 6, "0 2 1 3 4 5"},
    {ORDER_PETSC, SUMAC_PYRAMID, 5, "0 2 3 1 4"},
    {ORDER_PETSC, SUMAC_HEXAHEDRON, 8, "0 2 3 1 4 5 7 6"},

    {ORDER_VTK, SUMAC_PRISM, 16, VTK_PRISM_EDGES},
    {ORDER_VTK, SUMAC_PRISM, 20, VTK_PRISM_EDGES " -- 013 124 205"},
    {ORDER_VTK, SUMAC_PRISM, 21, VTK_PRISM_EDGES " -- 013 124 205"},
    /* VTK's pyramids end at degree 2. This continues their order, for our own files. */
    {ORDER_VTK, SUMAC_PYRAMID, 0, "0 1 3 2 4 01 13 32 20 04 14 34 24 012 014 134 324 204 0124"},
};

static const char *find_words(node_order order, sumac_cell_type type, int64_t nodes)
{
    for (size_t r = 0; r < sizeof rows / sizeof *rows; r++)
        if (rows[r].order == order && rows[r].type == type && (!rows[r].nodes || rows[r].nodes == nodes))
            return rows[r].words;
    return NULL;
}

/* Inside a prism, Gmsh lists the column under each inner node of the top face: its ends, and then the rest.
 */
static void list_gmsh_columns(const element *prism, int count, int *local)
{
    const int p = prism->degree, in_triangle = (p - 1) * (p - 2) / 2;
    const int *top = local + 6 + 9 * (p - 1) + in_triangle;
    for (int i = 0; i < in_triangle; i++)
        for (int k = 0; k < p - 1; k++) {
            const int *at = prism->lattice[top[i]];
            local[count++] = element_node_at(prism, (int[]){at[0], at[1], k == 0 ? 1 : k == 1 ? p - 1 : k});
        }
}

void node_order_list(node_order order, const element *geometry, int nodes, int *local)
{
    const reference_cell *shape = geometry->cell;
    const char *words = find_words(order, shape->type, nodes);
    if (!words) words = find_words(ORDER_VTK, shape->type, nodes);
    for (int k = 0; k < nodes; k++) local[k] = -1;
    if (order == ORDER_LOCAL || shape->dim < 2) {
        for (int k = 0; k < geometry->n_dofs; k++) local[k] = k;
    } else if (words) {
        const int count = node_order_listed(geometry, words, order == ORDER_GMSH, local);
        if (order == ORDER_GMSH && shape == &reference_prism) list_gmsh_columns(geometry, count, local);
    } else {
        node_order_vtk(geometry, local);
    }
}

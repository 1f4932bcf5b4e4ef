/* Meshes of triangles, and of both shapes, from the arrays of a mesh of quadrilaterals. */
#pragma once

#include <string.h>

#include "mesh/raw.h"
#include "support/support.h"

/** Splits every n-th cell along the diagonal from its corner 1 to its corner 2, or none for an n of 0. The
 *  triangles come last. Cell tags are dropped if any is split. */
static inline sumac_status create_with_triangles(const sumac_mesh_arrays *arrays, int every,
                                                 sumac_mesh **mesh)
{
    if (!every) return sumac_mesh_create(arrays, mesh);
    raw_mesh raw = {0};
    assert_ok(raw_mesh_from_arrays(arrays, &raw));
    raw_block quads = raw.blocks[0],
              triangles = {&reference_triangle, .geometry_degree = quads.geometry_degree};
    const int p = quads.geometry_degree, n = (p + 1) * (p + 1);
    const element *e = NULL;
    assert_ok(element_create_geometry(&reference_triangle, p, &e));
    assert_ok(ALLOCATE(triangles.cells, 2 * quads.n_cells * e->n_dofs));
    quads.n_cells = 0;
    for (int64_t cell = 0; cell < arrays->n_cells; cell++) {
        const int64_t *points = quads.cells + cell * n;
        if (cell % every) memmove(quads.cells + quads.n_cells++ * n, points, n * sizeof *points);
        for (int upper = 0; cell % every == 0 && upper < 2; upper++, triangles.n_cells++)
            for (int i = 0; i < e->n_dofs; i++) {
                const int node = e->lattice[i][0] + (p + 1) * e->lattice[i][1];
                triangles.cells[triangles.n_cells * e->n_dofs + i] = points[upper ? n - 1 - node : node];
            }
    }
    element_destroy(e);
    raw.n_cell_tags = 0;
    raw.n_blocks = 2;
    raw.blocks[0] = quads;
    raw.blocks[1] = triangles;
    return mesh_build_strictly(&raw, mesh);
}

/** The unit square with n by n cells before they are split, and sides that are tagged as a box's are. At
 * degree 2 its grid lines are waves, and opposite sides are still translations of each other. */
static inline sumac_mesh *split_square(int n, int degree, int every)
{
    enum {
        MOST = 8
    };
    double points[(2 * MOST + 1) * (2 * MOST + 1)][2];
    int64_t cells[MOST * MOST * 9], faces[4 * MOST][2];
    int32_t tags[4 * MOST];
    const int steps = n * degree, row = steps + 1, nodes = (degree + 1) * (degree + 1);
    assert_true(n <= MOST && degree <= 2);
    for (int i = 0; i < row * row; i++) {
        const int ix = i % row, iy = i / row;
        const double x = (double)ix / steps, y = (double)iy / steps, wave = 0.3 * (degree - 1);
        points[i][0] = x + wave * y * (1 - y);
        points[i][1] = y + wave * x * (1 - x);
    }
    for (int i = 0; i < n * n * nodes; i++) {
        const int cell = i / nodes, node = i % nodes;
        cells[i] = cell % n * degree + node % (degree + 1) + row * (cell / n * degree + node / (degree + 1));
    }
    for (int i = 0; i < 4 * n; i++) {
        const int side = i / n, along = side < 2 ? row : 1, across = side < 2 ? 1 : row;
        for (int end = 0; end < 2; end++)
            faces[i][end] = (i % n + end) * degree * along + side % 2 * steps * across;
        tags[i] = 1 + side;
    }
    sumac_mesh *mesh = NULL;
    assert_ok(create_with_triangles(SUMAC_MESH(.cell_type = SUMAC_QUADRILATERAL, .nodes_per_cell = nodes,
                                               .node_order = SUMAC_ORDER_TENSOR, .n_points = row * row,
                                               .points = points[0], .n_cells = n * n, .cells = cells,
                                               .n_tagged_faces = 4 * n, .tagged_faces = faces[0],
                                               .face_tags = tags),
                                    every, &mesh));
    return mesh;
}

#include "formats/vtk_types.h"

#include <inttypes.h>
#include <string.h>

/* The first row that fits counts, and the first of its types is the one that is written. */
static const struct {
    file_shape shape;
    int nodes; /* 0 for any number */
    uint8_t types[8];
} rows[] = {{SHAPE_HEXAHEDRON, 8, {12, 11}},
            {SHAPE_HEXAHEDRON, 20, {25}},
            {SHAPE_HEXAHEDRON, 27, {29}},
            {SHAPE_HEXAHEDRON, 0, {72, 33}},
            {SHAPE_TETRAHEDRON, 4, {10, 78}},
            {SHAPE_TETRAHEDRON, 10, {24}},
            {SHAPE_TETRAHEDRON, 0, {71}},
            {SHAPE_PRISM, 6, {13, 80}},
            {SHAPE_PRISM, 15, {26}},
            {SHAPE_PRISM, 18, {32}},
            {SHAPE_PRISM, 0, {73, 31}},
            {SHAPE_PYRAMID, 5, {14, 74, 81}},
            {SHAPE_PYRAMID, 13, {27}},
            {SHAPE_PYRAMID, 19, {37}},
            {SHAPE_QUADRILATERAL, 4, {9, 7, 8}},
            {SHAPE_QUADRILATERAL, 8, {23}},
            {SHAPE_QUADRILATERAL, 9, {28}},
            {SHAPE_QUADRILATERAL, 0, {70, 30}},
            {SHAPE_TRIANGLE, 3, {5, 6, 7, 76}},
            {SHAPE_TRIANGLE, 6, {22}},
            {SHAPE_TRIANGLE, 7, {34}},
            {SHAPE_TRIANGLE, 0, {69}},
            {SHAPE_LINE, 2, {4}},
            {SHAPE_LINE, 0, {3, 21, 35, 68, 75}},
            {SHAPE_POINT, 0, {1, 2}},
            {SHAPE_POLYLINE, 0, {4}},
            {SHAPE_STRIP, 0, {6, 76}},
            {SHAPE_POLYGON, 0, {7, 36}},
            {SHAPE_POLYHEDRON, 0, {15, 16, 41, 42}}};

sumac_status vtk_kind(int64_t type, int64_t nodes, entity_kind *kind)
{
    /* Pixels and voxels count their corners x fastest. Type 0 is an empty cell. */
    *kind = (entity_kind){.nodes = nodes, .order = type == 8 || type == 11 ? ORDER_LOCAL : ORDER_VTK};
    if (type == 0) return SUMAC_OK;
    for (size_t r = 0; type > 0 && type <= UINT8_MAX && r < sizeof rows / sizeof *rows; r++) {
        kind->shape = rows[r].shape;
        if (memchr(rows[r].types, (int)type, sizeof rows[r].types) &&
            (!rows[r].nodes || rows[r].nodes == nodes))
            return SUMAC_OK;
    }
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "cells of VTK's type %" PRId64 " with %" PRId64 " nodes are not supported%s", type, nodes,
                type >= 77 && type <= 81 ? ": save these Bezier cells as Lagrange cells" : "");
}

uint8_t vtk_type(const reference_cell *shape, int nodes, bool has_fields)
{
    if (has_fields && shape->dim == 3 && !shape->tensor && nodes > shape_corners(shape)) nodes = 0;
    int r = 0;
    while (file_shapes[rows[r].shape].cell != shape || (rows[r].nodes && rows[r].nodes != nodes)) r++;
    return rows[r].types[0];
}

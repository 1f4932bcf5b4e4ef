/* The unit cube. Coordinate a of corner k is bit a of k, and side 2a + s lies where coordinate a is s. Edge
 * 4a + k runs along axis a, and the bits of k give its place on the two other axes, the lower axis first. */
#include "element/reference_cell.h"

#define POINT &reference_vertex
#define EDGE &reference_segment
#define FACE &reference_quadrilateral

static const reference_entity vertices[] = {{POINT, {0}}, {POINT, {1}}, {POINT, {2}}, {POINT, {3}},
                                            {POINT, {4}}, {POINT, {5}}, {POINT, {6}}, {POINT, {7}}};
static const reference_entity edges[] = {{EDGE, {0, 1}}, {EDGE, {2, 3}}, {EDGE, {4, 5}}, {EDGE, {6, 7}},
                                         {EDGE, {0, 2}}, {EDGE, {1, 3}}, {EDGE, {4, 6}}, {EDGE, {5, 7}},
                                         {EDGE, {0, 4}}, {EDGE, {1, 5}}, {EDGE, {2, 6}}, {EDGE, {3, 7}}};
static const reference_entity faces[] = {{FACE, {0, 2, 4, 6}}, {FACE, {1, 3, 5, 7}}, {FACE, {0, 1, 4, 5}},
                                         {FACE, {2, 3, 6, 7}}, {FACE, {0, 1, 2, 3}}, {FACE, {4, 5, 6, 7}}};
static const reference_entity interior = {&reference_hexahedron, {0, 1, 2, 3, 4, 5, 6, 7}};
static const double corners[][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0},
                                    {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}};
static const double normals[][3] = {{-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};

const reference_cell reference_hexahedron = {.name = "hexahedron",
                                             .plural = "hexahedra",
                                             .type = SUMAC_HEXAHEDRON,
                                             .dim = 3,
                                             .tensor = true,
                                             .n_entities = {8, 12, 6, 1},
                                             .entities = {vertices, edges, faces, &interior},
                                             .corners = corners,
                                             .axis_corners = {1, 2, 4},
                                             .mirror = {0, 2, 1, 3, 4, 6, 5, 7},
                                             .normals = normals,
                                             .n_orientations = 1,
                                             .orientations = &interior.corners};

/* The unit square. Coordinate a of corner k is bit a of k, and side 2a + s lies where coordinate a is s. */
#include "element/reference_cell.h"

#define POINT &reference_vertex
#define EDGE &reference_segment

static const reference_entity vertices[] = {{POINT, {0}}, {POINT, {1}}, {POINT, {2}}, {POINT, {3}}},
                              edges[] = {{EDGE, {0, 2}}, {EDGE, {1, 3}}, {EDGE, {0, 1}}, {EDGE, {2, 3}}},
                              interior = {&reference_quadrilateral, {0, 1, 2, 3}};

/* Bit 0 of an orientation reverses x, bit 1 reverses y, and bit 2 then swaps the two. */
static const uint8_t orientations[][MAX_CORNERS] = {{0, 1, 2, 3}, {1, 0, 3, 2}, {2, 3, 0, 1}, {3, 2, 1, 0},
                                                    {0, 2, 1, 3}, {2, 0, 3, 1}, {1, 3, 0, 2}, {3, 1, 2, 0}};

const reference_cell reference_quadrilateral = {
    .name = "quadrilateral",
    .plural = "quadrilaterals",
    .type = SUMAC_QUADRILATERAL,
    .dim = 2,
    .tensor = true,
    .n_entities = {4, 4, 1},
    .entities = {vertices, edges, &interior},
    .corners = (const double[][3]){{0, 0}, {1, 0}, {0, 1}, {1, 1}},
    .axis_corners = {1, 2},
    .mirror = {0, 2, 1, 3},
    .normals = (const double[][3]){{-1, 0}, {1, 0}, {0, -1}, {0, 1}},
    .n_orientations = 8,
    .orientations = orientations};

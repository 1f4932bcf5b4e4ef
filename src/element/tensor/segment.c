/* The point, and the segment [0, 1]. */
#include "element/reference_cell.h"

static const double corners[][3] = {{0}, {1}};
static const uint8_t orientations[][MAX_CORNERS] = {{0, 1}, {1, 0}};
static const reference_entity ends[] = {{&reference_vertex, {0}}, {&reference_vertex, {1}}};

const reference_cell reference_vertex = {.name = "point",
                                         .plural = "points",
                                         .tensor = true,
                                         .n_entities = {1},
                                         .entities = {ends},
                                         .corners = corners,
                                         .n_orientations = 1,
                                         .orientations = orientations};

const reference_cell reference_segment = {
    .name = "segment",
    .plural = "segments",
    .dim = 1,
    .tensor = true,
    .n_entities = {2, 1},
    .entities = {ends, &(const reference_entity){&reference_segment, {0, 1}}},
    .corners = corners,
    .axis_corners = {1},
    .normals = (const double[][3]){{-1}, {1}},
    .n_orientations = 2,
    .orientations = orientations};

/* Gmsh's types of elements. */
#include <inttypes.h>

#include "formats/gmsh.h"

enum {
    MOST_TYPES = 10 /* of one family */
};

static const struct {
    file_shape shape;
    bool serendipity;
    int16_t types[MOST_TYPES];
    int16_t nodes[MOST_TYPES];
} families[] = {
    {SHAPE_HEXAHEDRON,
     false,
     {5, 12, 92, 93, 94, 95, 96, 97, 98},
     {8, 27, 64, 125, 216, 343, 512, 729, 1000}},
    {SHAPE_QUADRILATERAL,
     false,
     {3, 10, 36, 37, 38, 47, 48, 49, 50, 51},
     {4, 9, 16, 25, 36, 49, 64, 81, 100, 121}},
    {SHAPE_LINE, false, {1, 8, 26, 27, 28, 62, 63, 64, 65, 66}, {2, 3, 4, 5, 6, 7, 8, 9, 10, 11}},
    {SHAPE_POINT, false, {15}, {1}},
    {SHAPE_HEXAHEDRON, true, {17, 99, 100, 101, 102, 103, 104, 105}, {20, 32, 44, 56, 68, 80, 92, 104}},
    {SHAPE_QUADRILATERAL, true, {16, 39, 40, 41, 57, 58, 59, 60, 61}, {8, 12, 16, 20, 24, 28, 32, 36, 40}},
    {SHAPE_TRIANGLE, false, {2, 9, 21, 23, 25, 42, 43, 44, 45, 46}, {3, 6, 10, 15, 21, 28, 36, 45, 55, 66}},
    {SHAPE_TRIANGLE, true, {20, 22, 24, 52, 53, 54, 55, 56}, {9, 12, 15, 18, 21, 24, 27, 30}},
    {SHAPE_TETRAHEDRON,
     false,
     {4, 11, 29, 30, 31, 71, 72, 73, 74, 75},
     {4, 10, 20, 35, 56, 84, 120, 165, 220, 286}},
    {SHAPE_TETRAHEDRON, true, {137, 32, 33, 79, 80, 81, 82, 83}, {16, 22, 28, 34, 40, 46, 52, 58}},
    {SHAPE_PRISM, false, {6, 13, 90, 91, 106, 107, 108, 109, 110}, {6, 18, 40, 75, 126, 196, 288, 405, 550}},
    {SHAPE_PRISM, true, {18, 111, 112, 113, 114, 115, 116, 117}, {15, 24, 33, 42, 51, 60, 69, 78}},
    {SHAPE_PYRAMID,
     false,
     {7, 14, 118, 119, 120, 121, 122, 123, 124},
     {5, 14, 30, 55, 91, 140, 204, 285, 385}},
    {SHAPE_PYRAMID, true, {19, 125, 126, 127, 128, 129, 130, 131}, {13, 21, 29, 37, 45, 53, 61, 69}},
};

entity_kind gmsh_kind(input *in, int64_t type)
{
    for (size_t f = 0; f < sizeof families / sizeof *families; f++)
        for (int i = 0; i < MOST_TYPES && families[f].types[i]; i++)
            if (families[f].types[i] == type)
                return (entity_kind){.shape = families[f].shape,
                                     .nodes = families[f].nodes[i],
                                     .order = ORDER_GMSH,
                                     .serendipity = families[f].serendipity};
    input_fail(in, "the element type %" PRId64 " is not supported", type);
    return (entity_kind){0};
}

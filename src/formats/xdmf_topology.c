/* XDMF's types of topology, by name and by code. */
#include <inttypes.h>
#include <string.h>

#include "formats/xdmf.h"

sumac_status xdmf_kind(const char *type, entity_kind *kind)
{
    /* A name may be shortened, and may end in its number of nodes: Hexahedron_27 or Hex_27. */
    static const struct {
        const char *start;
        file_shape shape;
        int nodes;
    } names[] = {
        {"Polyvertex", SHAPE_POINT, 0}, {"Polyline", SHAPE_LINE, 0},        {"Edge", SHAPE_LINE, 2},
        {"Polygon", SHAPE_POLYGON, 0},  {"Tri", SHAPE_TRIANGLE, 3},         {"Quad", SHAPE_QUADRILATERAL, 4},
        {"Tet", SHAPE_TETRAHEDRON, 4},  {"Pyramid", SHAPE_PYRAMID, 5},      {"Wedge", SHAPE_PRISM, 6},
        {"Hex", SHAPE_HEXAHEDRON, 8},   {"Polyhedron", SHAPE_POLYHEDRON, 1}};
    const char *suffix = strchr(type, '_');
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char *end = NULL;
        const int64_t nodes = suffix ? strtol(suffix + 1, &end, 10) : names[i].nodes;
        if (!name_starts_with(type, names[i].start) || (suffix && (*end || nodes < 1))) continue;
        *kind = (entity_kind){.shape = names[i].shape, .nodes = nodes, .order = ORDER_XDMF};
        return SUMAC_OK;
    }
    return FAIL(
        SUMAC_ERROR_UNSUPPORTED,
        "the topology type \"%s\" is not supported: save an unstructured grid of quadrilaterals or hexahedra",
        type);
}

static sumac_status kind_of_code(int64_t code, entity_kind *kind)
{
    static const struct {
        file_shape shape;
        int nodes; /* -1 if their number follows the code */
    } codes[] = {
        [1] = {SHAPE_POINT, -1},         [2] = {SHAPE_LINE, -1},          [3] = {SHAPE_POLYGON, -1},
        [4] = {SHAPE_TRIANGLE, 3},       [5] = {SHAPE_QUADRILATERAL, 4},  [6] = {SHAPE_TETRAHEDRON, 4},
        [7] = {SHAPE_PYRAMID, 5},        [8] = {SHAPE_PRISM, 6},          [9] = {SHAPE_HEXAHEDRON, 8},
        [34] = {SHAPE_LINE, 3},          [35] = {SHAPE_QUADRILATERAL, 9}, [36] = {SHAPE_TRIANGLE, 6},
        [37] = {SHAPE_QUADRILATERAL, 8}, [38] = {SHAPE_TETRAHEDRON, 10},  [39] = {SHAPE_PYRAMID, 13},
        [40] = {SHAPE_PRISM, 15},        [41] = {SHAPE_PRISM, 18},        [48] = {SHAPE_HEXAHEDRON, 20},
        [49] = {SHAPE_HEXAHEDRON, 24},   [50] = {SHAPE_HEXAHEDRON, 27},   [51] = {SHAPE_HEXAHEDRON, 64},
        [52] = {SHAPE_HEXAHEDRON, 125},  [53] = {SHAPE_HEXAHEDRON, 216},  [54] = {SHAPE_HEXAHEDRON, 343},
        [55] = {SHAPE_HEXAHEDRON, 512},  [56] = {SHAPE_HEXAHEDRON, 729},  [57] = {SHAPE_HEXAHEDRON, 1000},
        [64] = {SHAPE_HEXAHEDRON, 1331}};
    if (code < 0 || code >= (int64_t)(sizeof codes / sizeof *codes) || !codes[code].nodes)
        return FAIL(SUMAC_ERROR_UNSUPPORTED, "the mixed topology has %s (type code %" PRId64 ")",
                    code == 16 ? "polyhedra, which are not supported" : "an element of unknown type", code);
    *kind = (entity_kind){.shape = codes[code].shape, .nodes = codes[code].nodes, .order = ORDER_XDMF};
    return SUMAC_OK;
}

sumac_status xdmf_add_mixed(entity_list *list, const number_array *stream, const tag_arrays *tags,
                            bool repeats, int64_t *count)
{
    const int64_t *next = stream->integers, *end = next + stream->count;
    for (*count = 0; next < end; ++*count) {
        entity_kind kind;
        sumac_status status = kind_of_code(*next++, &kind);
        if (status) return status;
        if (kind.nodes < 0 && next < end) {
            kind.nodes = *next++;
            if (kind.shape == SHAPE_LINE && kind.nodes != 2) kind.shape = SHAPE_POLYLINE;
        }
        if (kind.nodes < 0 || kind.nodes > end - next)
            return FAIL(SUMAC_ERROR_FILE, "the mixed topology ends early, in element %" PRId64, *count);
        kind.repeats = repeats;
        status = tag_arrays_add_entities(tags, *count, list, kind, 1, next);
        if (status) return status;
        next += kind.nodes;
    }
    return tag_arrays_check_rows(tags, *count);
}

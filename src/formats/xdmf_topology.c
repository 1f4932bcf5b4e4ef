/* XDMF's types of topology, by name and by code. */
#include <inttypes.h>
#include <string.h>

#include "formats/xdmf.h"

/* A name may be shortened to its start, and may end in its number of nodes: Hexahedron_27 or Hex_27. */
static const struct {
    const char *start, *name;
    int nodes; /* without such an end; 0 if an attribute gives them */
} names[SHAPE_COUNT] = {
    [SHAPE_POINT] = {"Polyvertex", NULL, 0},       [SHAPE_LINE] = {"Edge", NULL, 2},
    [SHAPE_POLYLINE] = {"Polyline", NULL, 0},      [SHAPE_QUADRILATERAL] = {"Quad", "Quadrilateral", 4},
    [SHAPE_TRIANGLE] = {"Tri", "Triangle", 3},     [SHAPE_POLYGON] = {"Polygon", NULL, 0},
    [SHAPE_HEXAHEDRON] = {"Hex", "Hexahedron", 8}, [SHAPE_TETRAHEDRON] = {"Tet", "Tetrahedron", 4},
    [SHAPE_PYRAMID] = {"Pyramid", "Pyramid", 5},   [SHAPE_PRISM] = {"Wedge", "Wedge", 6},
    [SHAPE_POLYHEDRON] = {"Polyhedron", NULL, 1}};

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

const char *xdmf_type_name(const reference_cell *shape)
{
    return names[codes[xdmf_type_code(shape)].shape].name;
}

int xdmf_type_code(const reference_cell *shape)
{
    int code = 1;
    while (file_shapes[codes[code].shape].cell != shape) code++;
    return code;
}

sumac_status xdmf_kind(const char *type, entity_kind *kind)
{
    const char *suffix = strchr(type, '_');
    for (file_shape i = 0; i < SHAPE_COUNT; i++) {
        char *end = NULL;
        const int64_t nodes = suffix ? strtol(suffix + 1, &end, 10) : names[i].nodes;
        if (!names[i].start || !name_starts_with(type, names[i].start) || (suffix && (*end || nodes < 1)))
            continue;
        *kind =
            (entity_kind){.shape = i == SHAPE_POLYLINE ? SHAPE_LINE : i, .nodes = nodes, .order = ORDER_XDMF};
        return SUMAC_OK;
    }
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "the topology type \"%s\" is not supported: save an unstructured grid", type);
}

static sumac_status kind_of_code(int64_t code, entity_kind *kind)
{
    if (code < 0 || code >= (int64_t)(sizeof codes / sizeof *codes) || !codes[code].nodes)
        return FAIL(SUMAC_ERROR_UNSUPPORTED, "the mixed topology has %s (type code %" PRId64 ")",
                    code == 16 ? "polyhedra, which are not supported" : "an element of unknown type", code);
    *kind = (entity_kind){.shape = codes[code].shape, .nodes = codes[code].nodes, .order = ORDER_XDMF};
    return SUMAC_OK;
}

sumac_status xdmf_add_mixed(entity_list *list, const number_array *stream, const number_array *curved,
                            tag_arrays *tags, bool repeats, int64_t *count)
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
        const int64_t *nodes = next;
        next += kind.nodes;
        if (curved && *count >= numbers_rows(curved))
            return FAIL(SUMAC_ERROR_FILE, CURVED_NODES_ARRAY " has too few rows");
        if (curved) {
            nodes = curved->integers + *count * curved->columns;
            for (kind.nodes = curved->columns; kind.nodes && nodes[kind.nodes - 1] == NO_NODE;) kind.nodes--;
        }
        kind.repeats = repeats;
        status = tag_arrays_add_entities(tags, *count, list, kind, 1, nodes);
        if (status) return status;
    }
    return tag_arrays_check_rows(tags, *count);
}

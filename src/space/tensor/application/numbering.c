/* A host code's own map and masks. An index out of range would end a GPU's whole context, so all are checked.
 */
#include <inttypes.h>
#include <string.h>

#include "space/tensor/application/checks.h"
#include "space/numbering.h"

/* The edges that lie in the mask's hanging faces. */
static unsigned edges_in_faces(unsigned mask)
{
    unsigned edges = 0;
    for (int a = 0; a < 3; a++)
        if (mask & SUMAC_MASK_FACE(a)) edges |= SUMAC_MASK_EDGE((a + 1) % 3) | SUMAC_MASK_EDGE((a + 2) % 3);
    return edges;
}

/* NULL for a valid mask. */
static const char *mask_fault(unsigned mask, int dim)
{
    unsigned places = 0, hanging = 0;
    for (int a = 0; a < dim; a++) {
        places |= SUMAC_MASK_UPPER(a);
        hanging |= SUMAC_MASK_FACE(a) | (dim == 3 ? SUMAC_MASK_EDGE(a) : 0);
    }
    if (mask & ~(places | hanging)) return "it has bits that mean nothing in this dimension";
    if (mask && !(mask & hanging)) return "it names no hanging face or edge, so it must be 0";
    if (mask & edges_in_faces(mask)) return "it names an edge that lies in one of its hanging faces";
    return NULL;
}

sumac_status sumac_mask_from_p4est(int dim, int face_code, uint16_t *mask)
{
    const sumac_status status = REQUIRE(mask);
    if (status) return status;
    *mask = 0;
    if (dim != 2 && dim != 3) return FAIL(SUMAC_ERROR_ARGUMENT, "the dimension must be 2 or 3, not %d", dim);
    if (face_code < 0 || face_code >= (dim == 3 ? 1 << 9 : 1 << 4))
        return FAIL(SUMAC_ERROR_ARGUMENT, "%d is not a face_code of p4est in %dD", face_code, dim);
    /* From the lowest bit, `dim` bits each: the child's number, its faces, and in 3D its edges, among them
     * those that lie in hanging faces. */
    const unsigned code = (unsigned)face_code, axes = (1U << dim) - 1;
    const unsigned faces = (code >> dim & axes) * SUMAC_MASK_FACE(0);
    const unsigned edges = (code >> 2 * dim) * SUMAC_MASK_EDGE(0) & ~edges_in_faces(faces);
    if (faces | edges) *mask = (uint16_t)((code & axes) | faces | edges);
    return SUMAC_OK;
}

static sumac_status fail_at_cell(const sumac_mesh *mesh, sumac_index cell)
{
    double x[3];
    mesh_cell_centre(mesh, cell, x);
    return FAIL(SUMAC_ERROR_ARGUMENT, "cell %d near (%g, %g, %g) %s", cell, x[0], x[1], x[2],
                sumac_last_error());
}

static sumac_status check_masks(const sumac_mesh *mesh, const uint16_t *masks)
{
    for (sumac_index cell = 0; masks && cell < mesh->n_cells; cell++) {
        const char *fault = mask_fault(masks[cell], mesh->dim);
        if (!fault) continue;
        error_set("has the mask %#x, which is not a valid state: %s", masks[cell], fault);
        return fail_at_cell(mesh, cell);
    }
    return SUMAC_OK;
}

static sumac_status check_map(const sumac_space *space, const sumac_index *map, int64_t length)
{
    for (int64_t i = 0; i < length; i++) {
        if (map[i] >= 0 && map[i] < space->n_unknowns) continue;
        const int64_t row = i / space->nodes_per_cell;
        error_set("has the index %d at node %" PRId64 " of component %" PRId64
                  ", which is out of range: there are %d unknowns",
                  map[i], i % space->nodes_per_cell, row % space->components, space->n_unknowns);
        return fail_at_cell(space->mesh, (sumac_index)(row / space->components));
    }
    return SUMAC_OK;
}

/* The host describes a cell in the axes that it gave it, but the mesh swaps x and y in one that is inside
 * out. */
static void swap_axes(sumac_space *space, sumac_index cell, bool with_mask)
{
    const int64_t n = space->degree + 1, length = (int64_t)space->components * space->nodes_per_cell;
    sumac_index *row = space->host_map + cell * length;
    for (sumac_index *plane = row; plane < row + length; plane += n * n)
        for (int j = 0; j < n; j++)
            for (int i = 0; i < j; i++) {
                const sumac_index unknown = plane[j * n + i];
                plane[j * n + i] = plane[i * n + j];
                plane[i * n + j] = unknown;
            }
    if (!space->masks || !with_mask) return;
    const unsigned mask = space->masks[cell],
                   x = SUMAC_MASK_UPPER(0) | SUMAC_MASK_FACE(0) | SUMAC_MASK_EDGE(0);
    space->masks[cell] = (uint16_t)((mask & x) << 1 | (mask >> 1 & x) | (mask & x << 2));
}

sumac_status numbering_from_host(sumac_space *space, const sumac_numbering *numbering)
{
    const bool plain = numbering->masks == space->mesh->masks; /* see plain_map.c */
    const int64_t length =
        size_product((int64_t)space->mesh->n_cells * space->nodes_per_cell, space->components);
    sumac_status status = index_narrow(numbering->unknowns, "unknowns", &space->n_unknowns);
    if (!status) status = space_check_array(numbering->map, "the host's map", numbering->map_length, length);
    if (!status) status = check_map(space, numbering->map, length);
    if (!status) status = check_masks(space->mesh, space->masks);
    if (!status) status = ALLOCATE(space->host_map, length);
    if (!status && length) memcpy(space->host_map, numbering->map, (size_t)length * sizeof *space->host_map);
    for (sumac_index cell = 0; !status && space->mesh->turned && cell < space->mesh->n_cells; cell++)
        if (space->mesh->turned[cell]) swap_axes(space, cell, !plain);
    if (!status) status = host_match_topology(space, plain);
    if (!status) status = host_check_nodes(space);
    return status ? status : host_check_corners(space);
}

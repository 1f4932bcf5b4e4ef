/* An application's own map and masks. An index out of range would end a GPU's whole context, so all are
 * checked. */
#include <string.h>

#include "core/options.h"
#include "space/tensor/application/checks.h"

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

static sumac_status check_masks(const sumac_mesh *mesh, const uint16_t *masks)
{
    for (sumac_index cell = 0; masks && cell < mesh->n_cells; cell++) {
        const char *fault = mask_fault(masks[cell], mesh->dim);
        if (fault)
            return FAIL(SUMAC_ERROR_ARGUMENT, "%s has the mask %#x, which is not a valid state: %s",
                        cell_phrase(mesh, cell).text, masks[cell], fault);
    }
    return SUMAC_OK;
}

static sumac_status check_map(const sumac_space *space, const sumac_index *map, int64_t length)
{
    const int n = application_nodes(space);
    for (int64_t i = 0; i < length; i++) {
        if (map[i] >= 0 && map[i] < space->n_unknowns) continue;
        return FAIL(
            SUMAC_ERROR_ARGUMENT,
            "%s has the index %d at node %d of component %d, which is out of range: there are %d unknowns",
            cell_phrase(space->mesh, i / n / space->components).text, map[i], (int)(i % n),
            (int)(i / n % space->components), space->n_unknowns);
    }
    return SUMAC_OK;
}

/* The application describes a cell in the axes that it gave it, but the mesh swaps x and y in one that is
 * inside out. */
static void swap_axes(sumac_space *space, sumac_index cell, bool with_mask)
{
    const int64_t n = space->degree + 1, length = (int64_t)space->components * application_nodes(space);
    sumac_index *row = space->application_map + cell * length;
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

/* The hanging nodes of a face hold the coarse unknowns, so its corners agree with its source's in any case.
 */
static sumac_status check_joined(const sumac_space *space, const mesh_link *link, const uint16_t *masks)
{
    const int p = space->degree;
    bool joined = !masks || space_cell_mask(space, link->cell) == masks[link->cell];
    for (int k = 0; k < 1 << link->dim; k++)
        joined &= space_unknown(space, link->cell, 0, corner_node(p, link->corners[k])) ==
                  space_unknown(space, link->source, 0, corner_node(p, link->source_corners[k]));
    if (joined) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT,
                "the mesh has a periodic pair between %s and %s, but the application's map gives the two "
                "different unknowns there, or its masks lack what hangs across. Join them or, to leave them "
                "apart, " PERIODIC_WAY_OUT,
                cell_phrase(space->mesh, link->cell).text, cell_phrase(space->mesh, link->source).text);
}

/* Refuses a map that does not join the mesh's own periodic pairs, and notes their sides. */
static sumac_status check_mesh_pairs(sumac_space *space)
{
    periodic_seam seam = {0};
    sumac_status status = seam_create(space->mesh, (named_pairs){0}, false, &seam);
    seam.n_named = seam.faces.count; /* the application has joined them on purpose */
    for (int64_t i = 0; !status && i < seam.faces.count; i++)
        status = check_joined(space, &seam.faces.items[i], NULL);
    for (int64_t i = 0; !status && i < seam.hanging.count; i++)
        status = check_joined(space, &seam.hanging.items[i], seam.masks);
    if (!status) status = periodic_note_sides(space, &seam);
    seam_free(&seam);
    return status;
}

static sumac_status check_request(const sumac_mesh *mesh, const sumac_numbering *given, bool plain)
{
    if (mesh->part)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "an application's numbering does not go with a partitioned mesh: an "
                    "application that numbers its unknowns passes its cells to sumac_mesh_create");
    if (plain && given->masks)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "a plain map has no masks: pass them to sumac_space_create_numbered");
    if (plain && mesh->n_cells > 1 && mesh->n_vertices == (int64_t)mesh->n_cells << mesh->dim)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the cells share no points, so the mesh cannot show which nodes hang: "
                    "merge its points, or call sumac_space_create_numbered");
    return SUMAC_OK;
}

sumac_status numbering_from_application(sumac_space *space, const sumac_numbering *numbering, bool plain)
{
    const sumac_mesh *mesh = space->mesh;
    const int64_t length = size_product((int64_t)mesh->n_cells * application_nodes(space), space->components);
    sumac_numbering given = {0};
    sumac_status status = mesh_require_tensor(mesh, "an application's own numbering");
    if (!status) status = OPTIONS_READ(given, numbering);
    if (!status) status = check_request(mesh, &given, plain);
    if (!status) status = space_copy_masks(space, plain ? mesh->masks : given.masks, NULL);
    if (!status) status = index_narrow(given.unknowns, "unknowns", &space->n_unknowns);
    if (!status) status = space_check_array(given.map, "the application's map", given.map_length, length);
    if (!status) status = check_map(space, given.map, length);
    if (!status) status = check_masks(mesh, space->masks);
    if (!status) status = ALLOCATE(space->application_map, length);
    if (!status && length) memcpy(space->application_map, given.map, (size_t)length * sizeof *given.map);
    for (sumac_index cell = 0; !status && mesh->mirrored && cell < mesh->n_cells; cell++)
        if (mesh->mirrored[cell]) swap_axes(space, cell, !plain);
    if (!status) status = application_match_topology(space, plain);
    if (!status) status = application_check_nodes(space);
    if (!status) status = application_check_corners(space);
    return status || !mesh->periodic ? status : check_mesh_pairs(space);
}

/* A coarse node is identified by the least unknown among the fine nodes next to it, counting nodes as equally
 * spaced. That is the same from every cell, in any orientation, and no two coarse nodes have a fine one in
 * common. */
static sumac_index identify_node(const sumac_space *fine, int degree, const sumac_index *unknowns, int local)
{
    const int dim = fine->mesh->dim, p = fine->degree;
    sumac_index least = SUMAC_INDEX_MAX;
    for (int corner = 0; corner < 1 << dim; corner++) {
        int fine_node = 0;
        for (int a = 0, rest = local; a < dim; a++, rest /= degree + 1)
            fine_node +=
                (rest % (degree + 1) * p + (corner >> a & 1) * (degree - 1)) / degree * int_power(p + 1, a);
        if (unknowns[fine_node] < least) least = unknowns[fine_node];
    }
    return least;
}

sumac_status numbering_from_finer_application(sumac_space *coarse, const sumac_space *fine)
{
    const int components = fine->components, n = application_nodes(coarse);
    sumac_index *numbers = NULL; /* from 1, in the order in which the curve meets the nodes */
    sumac_status status = space_copy_masks(coarse, fine->masks, NULL);
    if (!status) status = ALLOCATE(numbers, fine->n_unknowns);
    if (!status) status = ALLOCATE(coarse->application_map, (int64_t)fine->mesh->n_cells * components * n);
    for (int64_t k = 0; k < (int64_t)fine->mesh->n_cells * components && !status; k++) {
        const int64_t row = (int64_t)fine->cell_order[k / components] * components + k % components;
        for (int local = 0; local < n; local++) {
            sumac_index *number = &numbers[identify_node(
                fine, coarse->degree, fine->application_map + row * application_nodes(fine), local)];
            if (!*number) *number = ++coarse->n_unknowns;
            coarse->application_map[row * n + local] = *number - 1;
        }
    }
    free(numbers);
    return status;
}

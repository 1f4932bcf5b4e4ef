/* Each corner unknown gets a random integer, and each node the multilinear interpolation of those of its
 * cell, with the node's indices as weights. That signature depends only on the vertex, edge or face in which
 * the node lies, and on where it lies there, so it is the same from each cell in any orientation. */
#include "core/integers.h"
#include "space/tensor/application/checks.h"

/* A hanging vertex has the mean over the coarse face or edge in whose middle it lies. */
static void sign_corners(const sumac_space *space, sumac_index cell, int component, uint64_t *listed,
                         uint64_t *own)
{
    const int dim = space->mesh->dim;
    const unsigned mask = space_cell_mask(space, cell);
    for (int corner = 0; corner < 1 << dim; corner++) {
        const uint64_t unknown =
            (uint64_t)space_unknown(space, cell, component, corner_node(space->degree, corner));
        own[corner] = listed[corner] = bits_mix(((uint64_t)component << 32 | unknown) + 1) << 2;
    }
    for (int corner = 0; mask && corner < 1 << dim; corner++) {
        if (!local_node_hangs(mask, 1, dim, corner)) continue;
        const cell_span coarse = span_between(corner, parent_corner_of(mask));
        own[corner] = 0;
        for (int k = 0; k < 1 << span_dim(coarse); k++)
            own[corner] += listed[span_corner(coarse, k)] >> span_dim(coarse);
    }
}

static uint64_t weigh(uint64_t lower, uint64_t upper, int degree, int index)
{
    return lower * (uint64_t)(degree - index) + upper * (uint64_t)index;
}

/* The last term tells vertices, edges and faces apart where a periodic cell has one unknown at several
 * corners. */
static void sign_nodes(int dim, int degree, const uint64_t *corners, uint64_t *signatures)
{
    for (int k = 0; k <= (dim == 3 ? degree : 0); k++) {
        uint64_t plane[4];
        for (int c = 0; c < 4; c++)
            plane[c] = dim == 3 ? weigh(corners[c], corners[c + 4], degree, k) : corners[c];
        for (int j = 0; j <= degree; j++) {
            const uint64_t lower = weigh(plane[0], plane[2], degree, j),
                           upper = weigh(plane[1], plane[3], degree, j);
            const int inner = (j > 0 && j < degree) + (k > 0 && k < degree);
            for (int i = 0; i <= degree; i++)
                *signatures++ = weigh(lower, upper, degree, i) + (uint64_t)(inner + (i > 0 && i < degree));
        }
    }
}

static sumac_status refuse(const sumac_space *space, sumac_index cell, int component, int node)
{
    const sumac_index unknown = space_unknown(space, cell, component, node);
    int64_t first = 0;
    while (space->application_map[first] != unknown) first++;
    const int64_t row = first / application_nodes(space);
    const int first_component = (int)(row % space->components);
    error_set("%s has the unknown %d at node %d of component %d, and %s has it at node %d of component %d",
              cell_phrase(space->mesh, cell).text, unknown, node, component,
              cell_phrase(space->mesh, row / space->components).text, (int)(first % application_nodes(space)),
              first_component);
    if (component != first_component)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s: each component needs unknowns of its own", sumac_last_error());
    return FAIL(
        SUMAC_ERROR_ARGUMENT,
        "%s, but the unknowns at their corners%s show that these are different nodes: " TENSOR_ORDER_ADVICE,
        sumac_last_error(), space->masks ? " and their masks" : "");
}

/* `known` has the signature of each unknown, or 0. */
static sumac_status check_cell(const sumac_space *space, sumac_index cell, int component, uint64_t *known)
{
    const int dim = space->mesh->dim;
    const unsigned mask = space_cell_mask(space, cell);
    uint64_t listed[8] = {0}, own[8] = {0}, signatures[ELEMENT_MAX_DOFS];
    sign_corners(space, cell, component, listed, own);
    for (int hanging = 0; hanging <= (mask != 0); hanging++) {
        sign_nodes(dim, space->degree, hanging ? listed : own, signatures);
        for (int node = 0; node < application_nodes(space); node++) {
            if (space_node_hangs(space, cell, node) != hanging) continue;
            uint64_t *first = &known[space_unknown(space, cell, component, node)];
            if (*first && *first != signatures[node]) return refuse(space, cell, component, node);
            *first = signatures[node];
        }
    }
    return SUMAC_OK;
}

sumac_status application_check_nodes(const sumac_space *space)
{
    uint64_t *known = NULL;
    sumac_status status = ALLOCATE(known, space->n_unknowns);
    for (sumac_index cell = 0; !status && cell < space->mesh->n_cells; cell++)
        for (int c = 0; !status && c < space->components; c++) status = check_cell(space, cell, c, known);
    free(known);
    return status;
}

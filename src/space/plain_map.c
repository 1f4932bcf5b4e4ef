/* A host's map in which hanging nodes are unknowns like any other.
 *
 * Our own numbering of the same mesh has the masks, and the coarse nodes in the hanging slots. The slots that
 * do not hang say what the host calls each of its nodes, and the host's space becomes ours under those names.
 */
#include "core/options.h"
#include "mesh/cell.h"
#include "space/slots.h"
#include "space/space.h"

static sumac_status check_request(const sumac_mesh *mesh, const sumac_numbering *numbering)
{
    sumac_numbering given = {0};
    const sumac_status status = OPTIONS_READ(given, numbering);
    if (status) return status;
    if (given.masks)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "a plain map has no masks: pass them to sumac_space_create_numbered");
    if (mesh->n_cells > 1 && mesh->n_vertices == (int64_t)mesh->n_cells << mesh->dim)
        return FAIL(
            SUMAC_ERROR_ARGUMENT,
            "the cells share no points, so the mesh cannot show which nodes hang: merge its points, or "
            "call sumac_space_create_numbered");
    return SUMAC_OK;
}

/* `names` is [our nodes][components], and holds the host's unknowns counted from 1. */
static sumac_status learn_names(const sumac_space *ours, const sumac_space *theirs, sumac_index cell,
                                sumac_index *names)
{
    const unsigned mask = space_cell_mask(ours, cell);
    for (int slot = 0; slot < ours->nodes_per_cell; slot++) {
        if (mask && slot_hangs(mask, ours->degree, ours->mesh->dim, slot)) continue;
        for (int c = 0; c < theirs->components; c++) {
            sumac_index *name = &names[(int64_t)space_unknown(ours, cell, 0, slot) * theirs->components + c];
            const sumac_index unknown = space_unknown(theirs, cell, c, slot);
            if (*name && *name != unknown + 1)
                return FAIL(SUMAC_ERROR_ARGUMENT,
                            "%s has the unknown %d at a node where an earlier cell has %d: the map must list "
                            "a cell's nodes in tensor order, along the axes of its corners",
                            cell_phrase(ours->mesh, cell).text, unknown, *name - 1);
            *name = unknown + 1;
        }
    }
    return SUMAC_OK;
}

static void take_map_and_masks(sumac_space *ours, const sumac_index *names, sumac_space *theirs)
{
    sumac_index *entry = theirs->host_map;
    for (sumac_index cell = 0; cell < ours->mesh->n_cells; cell++)
        for (int c = 0; c < theirs->components; c++)
            for (int slot = 0; slot < ours->nodes_per_cell; slot++)
                *entry++ = names[(int64_t)space_unknown(ours, cell, 0, slot) * theirs->components + c] - 1;
    theirs->masks = ours->masks;
    ours->masks = NULL;
}

static sumac_status resolve_hanging_nodes(sumac_space *theirs)
{
    sumac_space *ours = NULL;
    sumac_index *names = NULL;
    sumac_status status = sumac_space_create(theirs->mesh, SUMAC_SPACE(.degree = theirs->degree), &ours);
    if (!status) status = ALLOCATE(names, (int64_t)ours->n_unknowns * theirs->components);
    for (sumac_index cell = 0; !status && cell < theirs->mesh->n_cells; cell++)
        status = learn_names(ours, theirs, cell, names);
    if (!status) take_map_and_masks(ours, names, theirs);
    free(names);
    sumac_space_destroy(ours);
    return status;
}

sumac_status sumac_space_create_from_plain_map(const sumac_mesh *mesh, const sumac_space_options *options,
                                               const sumac_numbering *numbering, sumac_space **space)
{
    sumac_space *made = NULL;
    sumac_status status = REQUIRE(space);
    if (!status) status = REQUIRE(mesh);
    if (!status) status = REQUIRE(numbering);
    if (!status) status = check_request(mesh, numbering);
    if (!status) status = sumac_space_create_numbered(mesh, options, numbering, &made);
    if (!status) status = resolve_hanging_nodes(made);
    if (status) sumac_space_destroy(made);
    if (space) *space = status ? NULL : made;
    return status;
}

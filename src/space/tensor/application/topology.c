/* Our own numbering of the same mesh says which nodes are one, and has the coarse nodes in the hanging faces
 * and edges. The nodes that do not hang show what the application calls each of ours. */
#include "space/tensor/application/checks.h"

/* What the application calls a node: one of these, or its unknown counted from 1. */
enum {
    NAME_UNSEEN = 0,
    NAME_HANGING = -1 /* on a cell that the mesh lacks */
};

typedef struct {
    sumac_space *theirs;
    sumac_space ours;   /* borrows all but its map */
    sumac_index *names; /* [our nodes][components], owned */
} comparison;

/* More may hang than the mesh shows, on cells of another process or across a periodic side. */
static sumac_status check_mask(const sumac_space *theirs, sumac_index cell)
{
    const sumac_mesh *mesh = theirs->mesh;
    const unsigned given = space_cell_mask(theirs, cell), seen = mesh->masks ? mesh->masks[cell] : 0;
    if (seen && !given)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "%s hangs on a coarser cell, but has no mask: pass the masks, or call "
                    "sumac_space_create_from_plain_map if hanging nodes have unknowns of their own",
                    cell_phrase(mesh, cell).text);
    bool fits = !seen || parent_corner_of(seen) == parent_corner_of(given);
    for (int node = 0; seen && node < 1 << mesh->dim; node++)
        fits &= !local_node_hangs(seen, 1, mesh->dim, node) || local_node_hangs(given, 1, mesh->dim, node);
    for (int a = 0; a < mesh->dim; a++) {
        const mesh_side side = {cell, 2 * a + (parent_corner_of(given) >> a & 1)};
        fits &= !(given & ~seen & SUMAC_MASK_FACE(a)) || side_is_boundary(mesh, side);
    }
    return fits ? SUMAC_OK
                : FAIL(SUMAC_ERROR_ARGUMENT,
                       "%s has the mask %#x, but its neighbours in the mesh give it %#x%s",
                       cell_phrase(mesh, cell).text, given, seen,
                       mesh->mirrored && mesh->mirrored[cell] ? ", both with x and y swapped" : "");
}

static sumac_status refuse_name(const sumac_mesh *mesh, sumac_index cell, sumac_index name, sumac_index known)
{
    if (name == NAME_HANGING || known == NAME_HANGING)
        return FAIL(
            SUMAC_ERROR_ARGUMENT,
            "%s shares a node with an earlier cell, but the mask of only one of them says that it hangs",
            cell_phrase(mesh, cell).text);
    return FAIL(SUMAC_ERROR_ARGUMENT,
                "%s has the unknown %d at a node where an earlier cell has %d: " TENSOR_ORDER_ADVICE
                ". If a crack is meant, give its two sides points of their own in the mesh",
                cell_phrase(mesh, cell).text, name - 1, known - 1);
}

static sumac_status learn_names(comparison *work, sumac_index cell)
{
    const sumac_space *theirs = work->theirs;
    sumac_index nodes[ELEMENT_MAX_DOFS];
    space_cell_unknowns(&work->ours, cell, 0, nodes);
    for (int node = 0; node < application_nodes(theirs); node++) {
        if (space_node_hangs(&work->ours, cell, node)) continue;
        const bool hangs = space_node_hangs(theirs, cell, node);
        sumac_index *known = &work->names[(int64_t)nodes[node] * theirs->components];
        for (int c = 0; c < theirs->components; c++) {
            const sumac_index name = hangs ? NAME_HANGING : space_unknown(theirs, cell, c, node) + 1;
            if (known[c] != NAME_UNSEEN && known[c] != name)
                return refuse_name(theirs->mesh, cell, name, known[c]);
            known[c] = name;
        }
    }
    return SUMAC_OK;
}

static sumac_status match_hanging_nodes(const comparison *work, sumac_index cell, bool plain)
{
    const sumac_space *theirs = work->theirs;
    sumac_index *entry =
        theirs->application_map + (int64_t)cell * theirs->components * application_nodes(theirs);
    for (int c = 0; c < theirs->components; c++)
        for (int node = 0; node < application_nodes(theirs); node++, entry++) {
            if (!space_node_hangs(&work->ours, cell, node)) continue;
            const sumac_index name =
                work->names[(int64_t)space_unknown(&work->ours, cell, 0, node) * theirs->components + c];
            if (name == NAME_HANGING)
                return FAIL(SUMAC_ERROR_ARGUMENT,
                            "%s hangs on a face or edge that the masks say hangs itself",
                            cell_phrase(theirs->mesh, cell).text);
            if (plain) *entry = name - 1;
            if (*entry != name - 1)
                return FAIL(
                    SUMAC_ERROR_ARGUMENT,
                    "%s has the unknown %d at a hanging node where the coarse cell has %d: a hanging face or "
                    "edge must hold the unknowns of the whole coarse one, along this cell's axes",
                    cell_phrase(theirs->mesh, cell).text, *entry, name - 1);
        }
    return SUMAC_OK;
}

sumac_status application_match_topology(sumac_space *space, bool plain)
{
    const sumac_mesh *mesh = space->mesh;
    comparison work = {.theirs = space,
                       .ours = {.mesh = space->mesh,
                                .degree = space->degree,
                                .components = 1,
                                .blocks = {{.element = space->blocks[0].element}},
                                .cell_order = space->cell_order,
                                .masks = mesh->masks}};
    sumac_status status = numbering_in_order(&work.ours);
    if (!status) status = ALLOCATE(work.names, (int64_t)work.ours.n_unknowns * space->components);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) status = check_mask(space, cell);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) status = learn_names(&work, cell);
    for (sumac_index cell = 0; !status && mesh->masks && cell < mesh->n_cells; cell++)
        if (mesh->masks[cell]) status = match_hanging_nodes(&work, cell, plain);
    space_free_maps(&work.ours);
    free(work.names);
    return status;
}

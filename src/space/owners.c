/* Numbers the nodes of a rank's part. First the ghosted mesh is numbered as if it were a whole one. A node
 * then belongs to the owner of the first cell, in the whole mesh, in which it does not hang. Other ranks ask
 * that owner for the node's global number, naming it by that cell and its local index there. */
#include "comm/mail.h"
#include "core/integers.h"
#include "core/threads.h"
#include "space/numbering.h"

/* The first cell in which a node does not hang, and its local index there. */
typedef struct {
    sumac_index cell, local;
} first_use;

typedef struct {
    sumac_space *space;
    sumac_comm *comm;
    const ghosted_mesh *ghosted;
    sumac_space *all;               /* on the ghosted mesh, with one component */
    sumac_index *own;               /* [own cells]: where each is in the ghosted mesh */
    first_use *firsts;              /* [nodes of `all`] */
    sumac_index *ours;              /* [nodes of `all`]: 1 + its number here, or 0 if no own cell has it */
    sumac_index n_owned, n_foreign; /* nodes of own cells: this rank's, and other ranks' */
    int64_t *globals;               /* [n_foreign]: for the nodes from n_owned on; -1 while unknown */
} numberer;

/* The own cells come first, so that their nodes keep the order of the part. */
static sumac_status start_ghosted_space(numberer *n)
{
    const sumac_space *space = n->space;
    const sumac_mesh *mesh = n->ghosted->mesh;
    sumac_status status = space_start(
        mesh, SUMAC_SPACE(.family = space->family, .degree = space->degree, .components = 1), &n->all);
    if (!status) status = ALLOCATE(n->own, space->mesh->n_cells);
    if (status) return status;
    n->all->unjoined = space->unjoined;
    for (sumac_index cell = 0, n_own = 0, next = space->mesh->n_cells; cell < mesh->n_cells; cell++) {
        if (n->ghosted->ranks[cell] == comm_rank(n->comm))
            n->own[n_own++] = cell;
        else
            n->all->cell_order[next++] = cell;
    }
    for (sumac_index k = 0; k < space->mesh->n_cells; k++)
        n->all->cell_order[k] = n->own[space->cell_order[k]];
    return SUMAC_OK;
}

static sumac_status find_owners(numberer *n)
{
    const sumac_space *all = n->all;
    const int *ranks = n->ghosted->ranks, rank = comm_rank(n->comm);
    sumac_status status = ALLOCATE(n->firsts, all->n_unknowns);
    if (!status) status = ALLOCATE(n->ours, all->n_unknowns);
    if (status) return status;
    for (sumac_index cell = all->mesh->n_cells - 1; cell >= 0; cell--) {
        sumac_index nodes[ELEMENT_MAX_DOFS];
        space_cell_unknowns(all, cell, 0, nodes);
        for (int local = 0, count = space_element(all, cell)->n_dofs; local < count; local++) {
            if (ranks[cell] == rank) n->ours[nodes[local]] = -1;
            if (!space_node_hangs(all, cell, local)) n->firsts[nodes[local]] = (first_use){cell, local};
        }
    }
    for (sumac_index node = 0; node < all->n_unknowns; node++)
        if (n->ours[node] && ranks[n->firsts[node].cell] == rank) n->ours[node] = ++n->n_owned;
    for (sumac_index node = 0; node < all->n_unknowns; node++)
        if (n->ours[node] < 0) n->ours[node] = n->n_owned + ++n->n_foreign;
    const int64_t n_local = size_product((int64_t)n->n_owned + n->n_foreign, n->space->components);
    status = index_narrow(n_local, "unknowns", &(sumac_index){0});
    if (!status) n->space->n_unknowns = n->n_owned * n->space->components;
    if (!status) status = ALLOCATE(n->globals, n->n_foreign);
    for (sumac_index k = 0; k < n->n_foreign && !status; k++) n->globals[k] = -1;
    return status;
}

typedef struct {
    int64_t number; /* of a cell, and in the answer of the node */
    sumac_index local, foreign;
} question;

static sumac_status ask_for_nodes(numberer *n, sumac_status status)
{
    const int64_t first_owned = ghost_plan_first(&n->space->ghosts) / n->space->components;
    comm_mail asking = MAIL_OF(question), asked = {0};
    for (sumac_index node = 0; !status && node < n->all->n_unknowns; node++) {
        const sumac_index foreign = n->ours[node] - 1 - n->n_owned;
        if (foreign < 0 || n->globals[foreign] >= 0) continue;
        const first_use use = n->firsts[node];
        status = mail_add(&asking, n->ghosted->ranks[use.cell],
                          &(question){n->ghosted->numbers[use.cell], use.local, foreign});
    }
    if (!status) status = mail_deliver(n->comm, status, &asking, &asked);
    for (int64_t i = 0; !status && i < asked.count; i++) {
        question *item = mail_item(&asked, i);
        const sumac_index cell = ghosted_find(n->ghosted, item->number);
        const sumac_index node = n->ours[space_unknown(n->all, cell, 0, item->local)] - 1;
        item->number = node < n->n_owned ? first_owned + node : n->globals[node - n->n_owned];
    }
    if (!status) status = mail_return(n->comm, status, &asked, &asking);
    for (int64_t i = 0; !status && i < asking.count; i++) {
        const question *item = mail_item(&asking, i);
        n->globals[item->foreign] = item->number;
    }
    mail_free(&asking);
    mail_free(&asked);
    return status;
}

/* Ghosts count in their owners' order, in which the nodes of each edge and face are still consecutive. */
static sumac_status list_ghosts(numberer *n)
{
    const int components = n->space->components;
    int64_t *ghosts = NULL;
    const sumac_status status = ALLOCATE(ghosts, (int64_t)n->n_foreign * components);
    if (status) return status;
    for (sumac_index k = 0; k < n->n_foreign; k++) ghosts[k] = n->globals[k];
    const int64_t count = rising_make(ghosts, n->n_foreign);
    for (sumac_index node = 0; node < n->all->n_unknowns; node++) {
        const sumac_index foreign = --n->ours[node] - n->n_owned;
        if (foreign >= 0)
            n->ours[node] = n->n_owned + (sumac_index)rising_find(ghosts, count, n->globals[foreign]);
    }
    for (int64_t k = count * components - 1; k >= 0; k--)
        ghosts[k] = ghosts[k / components] * components + k % components;
    return ghost_plan_finish(&n->space->ghosts, status, (sumac_index)count * components, ghosts);
}

/* The masks of the ghosted space include what hangs across periodic pairs. */
static sumac_status fill_own_map(const numberer *n)
{
    sumac_space *space = n->space;
    const sumac_index n_cells = space->mesh->n_cells;
    sumac_status status = space_create_maps(space);
    if (!status) status = space_copy_masks(space, n->all->masks, n->own);
    if (!status && n->all->periodic_sides) status = ALLOCATE(space->periodic_sides, n_cells);
    if (status) return status;
#pragma omp parallel for num_threads(threads_if(n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < n_cells; cell++) {
        numbering_translate(n->all, n->own[cell], n->ours, space, cell);
        if (n->all->periodic_sides) space->periodic_sides[cell] = n->all->periodic_sides[n->own[cell]];
    }
    return SUMAC_OK;
}

sumac_status numbering_of_part(sumac_space *space)
{
    const named_pairs named = space->named;
    const mesh_part *part = space->mesh->part;
    ghosted_mesh with_seam = {0};
    const bool periodic = !space->unjoined && mesh_has_seam(space->mesh, named);
    numberer n = {.space = space, .comm = part->comm, .ghosted = periodic ? &with_seam : &part->ghosted};
    sumac_status status = comm_check_same(n.comm, SUMAC_OK, space->degree, "the degrees");
    status = comm_check_same(n.comm, status, space->family, "the families");
    status = comm_check_same(n.comm, status, space->components, "the numbers of components");
    status = comm_check_same(n.comm, status, named.count, "the numbers of periodic pairs");
    if (periodic) status = ghosted_add_seam(n.comm, status, &part->ghosted, named, &with_seam);
    if (!status) status = start_ghosted_space(&n);
    if (!status) status = numbering_of_whole(n.all, named);
    if (!status) status = find_owners(&n);
    if (!status) status = ghost_plan_start(n.comm, status, space->n_unknowns, &space->ghosts);
    /* The node of a coarse face or edge may have an earlier cell than the ghosted mesh shows. The rank that
     * is asked must then ask another one first, so there are two rounds. */
    for (int round = 0; round < 2 && !status; round++) status = ask_for_nodes(&n, status);
    if (!status) status = list_ghosts(&n);
    if (!status) status = fill_own_map(&n);
    sumac_space_destroy(n.all);
    ghosted_free(&with_seam);
    free(n.own);
    free(n.firsts);
    free(n.ours);
    free(n.globals);
    return status;
}

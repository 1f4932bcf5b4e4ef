/* Numbers the nodes of a rank's part. The wide mesh is numbered as any other. A node then belongs to the
 * owner of the first cell, in the whole mesh, in which it does not hang, and other ranks ask for it by that
 * cell and slot. */
#include "comm/mail.h"
#include "core/integers.h"
#include "core/threads.h"
#include "partition/periodic_balance.h"
#include "space/numbering.h"
#include "space/tensor/nodes.h"

typedef struct {
    sumac_space *space;
    sumac_comm *comm;
    const ghosted_mesh *wide;
    sumac_space *all;  /* on the wide mesh, with one component */
    sumac_index *own;  /* [own cells]: where each is in the wide mesh */
    int64_t *firsts;   /* [nodes of `all`]: 1 + CELL_NODES_MAX * its first cell + its slot there */
    sumac_index *ours; /* [nodes of `all`]: 1 + its number here, or 0 if no own cell has it */
    sumac_index n_owned, n_foreign;
    int64_t *globals; /* [n_foreign]: for the nodes from n_owned on; -1 while unknown */
} numberer;

/* The own cells come first on the curve, so that their nodes keep its order. */
static sumac_status start_wide_space(numberer *n)
{
    const sumac_space *space = n->space;
    const sumac_mesh *mesh = n->wide->mesh;
    sumac_status status = ALLOCATE(n->all, 1);
    if (!status) status = ALLOCATE(n->all->cell_order, mesh->n_cells);
    if (!status) status = ALLOCATE(n->own, space->mesh->n_cells);
    if (status) return status;
    n->all->mesh = mesh_retain(mesh);
    n->all->degree = space->degree;
    n->all->components = 1;
    n->all->unjoined = space->unjoined;
    n->all->nodes_per_cell = space->nodes_per_cell;
    for (sumac_index cell = 0, n_own = 0, next = space->mesh->n_cells; cell < mesh->n_cells; cell++) {
        if (n->wide->ranks[cell] == comm_rank(n->comm))
            n->own[n_own++] = cell;
        else
            n->all->cell_order[next++] = cell;
    }
    for (sumac_index k = 0; k < space->mesh->n_cells; k++)
        n->all->cell_order[k] = n->own[space->cell_order[k]];
    return SUMAC_OK;
}

static sumac_index first_cell(const numberer *n, sumac_index node)
{
    return (sumac_index)((n->firsts[node] - 1) / CELL_NODES_MAX);
}

static sumac_status find_owners(numberer *n)
{
    const sumac_space *all = n->all;
    const int *ranks = n->wide->ranks, rank = comm_rank(n->comm);
    sumac_status status = ALLOCATE(n->firsts, all->n_unknowns);
    if (!status) status = ALLOCATE(n->ours, all->n_unknowns);
    if (status) return status;
    for (sumac_index cell = all->mesh->n_cells - 1; cell >= 0; cell--) {
        const unsigned mask = space_cell_mask(all, cell);
        sumac_index nodes[CELL_NODES_MAX];
        node_map_load(&all->nodes, cell, nodes);
        for (int slot = 0; slot < all->nodes_per_cell; slot++) {
            if (ranks[cell] == rank) n->ours[nodes[slot]] = -1;
            if (!mask || !local_node_hangs(mask, all->degree, all->mesh->dim, slot))
                n->firsts[nodes[slot]] = 1 + (int64_t)cell * CELL_NODES_MAX + slot;
        }
    }
    for (sumac_index node = 0; node < all->n_unknowns; node++)
        if (n->ours[node] && ranks[first_cell(n, node)] == rank) n->ours[node] = ++n->n_owned;
    for (sumac_index node = 0; node < all->n_unknowns; node++)
        if (n->ours[node] < 0) n->ours[node] = n->n_owned + ++n->n_foreign;
    status = ALLOCATE(n->globals, n->n_foreign);
    for (sumac_index k = 0; k < n->n_foreign && !status; k++) n->globals[k] = -1;
    return status;
}

typedef struct {
    int64_t number; /* of a cell, and in the answer of the node */
    sumac_index slot, foreign;
} question;

static int64_t global_node(const numberer *n, const question *asked)
{
    const sumac_index node =
        n->ours[node_map_get(&n->all->nodes, ghosted_find(n->wide, asked->number), asked->slot)] - 1;
    return node < n->n_owned ? ghost_plan_first(&n->space->ghosts) / n->space->components + node
                             : n->globals[node - n->n_owned];
}

static sumac_status ask_for_nodes(numberer *n, sumac_status status)
{
    comm_mail asking = MAIL_OF(question), asked = {0};
    for (sumac_index node = 0; !status && node < n->all->n_unknowns; node++) {
        const sumac_index foreign = n->ours[node] - 1 - n->n_owned;
        if (foreign < 0 || n->globals[foreign] >= 0) continue;
        const sumac_index cell = first_cell(n, node),
                          slot = (sumac_index)((n->firsts[node] - 1) % CELL_NODES_MAX);
        status = mail_add(&asking, n->wide->ranks[cell], &(question){n->wide->numbers[cell], slot, foreign});
    }
    if (!status) status = mail_deliver(n->comm, status, &asking, &asked);
    for (int64_t i = 0; !status && i < asked.count; i++) {
        question *item = mail_item(&asked, i);
        item->number = global_node(n, item);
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

/* Ghosts count in their owners' order, in which the nodes of each edge and face are still a row. */
static sumac_status order_ghosts(numberer *n, int64_t **ghosts, sumac_index *n_ghosts)
{
    const int components = n->space->components;
    const sumac_status status = ALLOCATE(*ghosts, (int64_t)n->n_foreign * components);
    if (status) return status;
    for (sumac_index k = 0; k < n->n_foreign; k++) (*ghosts)[k] = n->globals[k];
    const int64_t count = rising_make(*ghosts, n->n_foreign);
    for (sumac_index node = 0; node < n->all->n_unknowns; node++) {
        const sumac_index foreign = --n->ours[node] - n->n_owned;
        if (foreign >= 0)
            n->ours[node] = n->n_owned + (sumac_index)rising_find(*ghosts, count, n->globals[foreign]);
    }
    *n_ghosts = (sumac_index)count * components;
    for (int64_t k = *n_ghosts - 1; k >= 0; k--)
        (*ghosts)[k] = (*ghosts)[k / components] * components + k % components;
    return SUMAC_OK;
}

/* Those of the wide space include what hangs across periodic pairs. */
static sumac_status take_own_masks(const numberer *n)
{
    sumac_space *space = n->space;
    sumac_status status = SUMAC_OK;
    for (sumac_index cell = 0; !status && n->all->masks && cell < space->mesh->n_cells; cell++) {
        const uint16_t mask = n->all->masks[n->own[cell]];
        if (mask && !space->masks) status = ALLOCATE(space->masks, space->mesh->n_cells);
        if (space->masks) space->masks[cell] = mask;
    }
    return status;
}

static sumac_status fill_own_map(const numberer *n)
{
    sumac_space *space = n->space;
    const sumac_index n_cells = space->mesh->n_cells;
    sumac_status status = node_map_create(space->mesh, space->degree, &space->nodes);
    if (!status) status = take_own_masks(n);
    if (!status && n->all->periodic_sides) status = ALLOCATE(space->periodic_sides, n_cells);
    if (!status && n->all->periodic_sides) status = ALLOCATE(space->named_sides, n_cells);
    if (status) return status;
#pragma omp parallel for num_threads(threads_if(n_cells > THREADED_CELLS))
    for (sumac_index cell = 0; cell < n_cells; cell++) {
        node_map_translate(&n->all->nodes, n->own[cell], n->ours, &space->nodes, cell);
        if (!n->all->periodic_sides) continue;
        space->periodic_sides[cell] = n->all->periodic_sides[n->own[cell]];
        space->named_sides[cell] = n->all->named_sides[n->own[cell]];
    }
    return SUMAC_OK;
}

/* A node in a hanging slot may have an earlier cell than the wide mesh shows. The rank that is asked then has
 * to ask in its turn, so there are two rounds. */
static sumac_status number_part(numberer *n, const sumac_space_options *options)
{
    sumac_space *space = n->space;
    int64_t *ghosts = NULL;
    sumac_index n_ghosts = 0;
    sumac_status status = start_wide_space(n);
    if (!status) status = numbering_of_whole(n->all, options);
    if (!status) status = find_owners(n);
    if (!status)
        status = index_narrow(size_product((int64_t)n->n_owned + n->n_foreign, space->components), "unknowns",
                              &n_ghosts);
    if (!status) space->n_unknowns = n->n_owned * space->components;
    if (!status) status = ghost_plan_start(n->comm, status, space->n_unknowns, &space->ghosts);
    for (int round = 0; round < 2 && !status; round++) status = ask_for_nodes(n, status);
    if (!status) status = order_ghosts(n, &ghosts, &n_ghosts);
    if (!status) status = ghost_plan_finish(&space->ghosts, status, n_ghosts, ghosts);
    return status ? status : fill_own_map(n);
}

sumac_status numbering_of_part(sumac_space *space, const sumac_space_options *options)
{
    const mesh_part *part = space->mesh->part;
    ghosted_mesh widened = {0};
    const bool periodic = !space->unjoined && mesh_has_seam(space->mesh, named_pairs_of(options));
    numberer n = {.space = space, .comm = part->comm, .wide = periodic ? &widened : &part->wide};
    sumac_status status = comm_check_same(n.comm, SUMAC_OK, space->degree, "the degrees");
    status = comm_check_same(n.comm, status, space->components, "the numbers of components");
    status = comm_check_same(n.comm, status, options->n_periodic, "the numbers of periodic pairs");
    if (periodic) status = ghosted_add_seam(n.comm, status, &part->wide, named_pairs_of(options), &widened);
    if (!status) status = number_part(&n, options);
    sumac_space_destroy(n.all);
    ghosted_free(&widened);
    free(n.own);
    free(n.firsts);
    free(n.ours);
    free(n.globals);
    return status;
}

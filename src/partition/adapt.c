/* Refines and coarsens. Each rank adapts its ghosted mesh, once the ranks agree on the marks. A whole mesh is
 * taken as the ghosted mesh of a single rank, which has no communicator. */
#include <inttypes.h>

#include "partition/steps.h"
#include "refine/closure.h"

/* Sets the marks of other ranks' cells to their owners', and counts those that rise on all ranks. */
static sumac_status share_marks(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                int64_t *n_raised)
{
    int64_t *values = NULL, count = 0;
    if (!status) status = ALLOCATE(values, ghosted->mesh->n_cells);
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        values[cell] = (int64_t)ghosted->marks[cell];
    if (!status) status = ghosted_share(comm, status, ghosted, values);
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++) {
        count += values[cell] > ghosted->marks[cell];
        ghosted->marks[cell] = (int8_t)values[cell];
    }
    free(values);
    return comm_count(comm, status, count, NULL, n_raised);
}

/* Counts the marks that have the sign of `mark`. */
static sumac_status count_marks(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                sumac_mark mark, int64_t *total)
{
    int64_t count = 0;
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        count += (ghosted->marks[cell] < 0 ? SUMAC_COARSEN : ghosted->marks[cell]) == mark &&
                 (!comm || ghosted->ranks[cell] == comm_rank(comm));
    return comm_count(comm, status, count, NULL, total);
}

/* Each family that may be coarsened goes to the owner of its first cell or, `in_place`, is kept if it spans
 * ranks. A rank sees the whole family of each own cell, since its cells share vertices. */
static sumac_status unite_families(sumac_comm *comm, sumac_status status, ghosted_mesh *ghosted,
                                   bool in_place)
{
    int64_t *owners_of = NULL, n_moving = 0;
    family_list families = {0};
    status = share_marks(comm, status, ghosted, &(int64_t){0});
    if (!status) status = ALLOCATE(owners_of, ghosted->mesh->n_cells);
    if (!status)
        status = families_find(ghosted->mesh, in_place ? ghosted->ranks : NULL, ghosted->marks, &families);
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++) {
        owners_of[cell] = ghosted->ranks[family_leader(&families, cell)];
        n_moving += owners_of[cell] != ghosted->ranks[cell];
    }
    families_free(&families);
    status = comm_count(comm, status, n_moving, NULL, &n_moving);
    if (n_moving) status = ghosted_share(comm, status, ghosted, owners_of);
    if (n_moving) status = ghosted_send(comm, status, ghosted, owners_of, NULL, ghosted);
    free(owners_of);
    return status;
}

/* A cell_descendant, with the number that its cell has in the whole mesh. */
typedef struct {
    int64_t number, path;
} bisection_item;

/* Sends a rank the bisections of an own cell or descendant, and of all that descend from it. */
static sumac_status tell_bisections(const ghosted_mesh *ghosted, const bisection_closure *closure,
                                    cell_descendant which, int rank, comm_mail *mail)
{
    if (!closure_has(closure, which)) return SUMAC_OK;
    sumac_status status = mail_add(mail, rank, &(bisection_item){ghosted->numbers[which.cell], which.path});
    for (int child = 0; !status && child < 2; child++)
        status = tell_bisections(ghosted, closure, (cell_descendant){which.cell, 2 * which.path + child},
                                 rank, mail);
    return status;
}

/* Gives other ranks' cells the bisections that their owners have found. */
static sumac_status share_bisections(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                     bisection_closure *closure)
{
    comm_mail asking, asked, telling = MAIL_OF(bisection_item), told;
    status = ghosted_ask_owners(comm, status, ghosted, &asking, &asked);
    for (int64_t i = 0; !status && i < asked.count; i++) {
        const cell_descendant cell = {ghosted_find(ghosted, *(const int64_t *)mail_item(&asked, i)), 1};
        status = tell_bisections(ghosted, closure, cell, asked.ranks[i], &telling);
    }
    status = mail_deliver(comm, status, &telling, &told);
    for (int64_t i = 0; !status && i < told.count; i++) {
        const bisection_item *item = mail_item(&told, i);
        status =
            closure_add(closure, (cell_descendant){ghosted_find(ghosted, item->number), (int32_t)item->path});
    }
    mail_free(&asking);
    mail_free(&asked);
    mail_free(&telling);
    mail_free(&told);
    return status;
}

/* The ranks share their bisections until none learns of a halved edge that it did not have. */
static sumac_status plan_bisections(sumac_comm *comm, const ghosted_mesh *ghosted, const periodic_seam *seam,
                                    adapt_plan *plan)
{
    bisection_closure *closure = NULL;
    int64_t n_learnt = 0;
    sumac_status status = plan_start_bisections(ghosted->mesh, seam, plan);
    if (!status) status = closure_create(ghosted->mesh, plan, &closure);
    for (bool more = true; !status && more; more = n_learnt > 0) {
        status = closure_complete(closure, seam);
        const int64_t known = plan->halved.count;
        if (comm) status = share_bisections(comm, status, ghosted, closure);
        status = comm_count(comm, status, plan->halved.count - known, NULL, &n_learnt);
    }
    closure_destroy(closure);
    return status;
}

/* Bisections are only added and marks only rise, and no rank goes past what the whole mesh needs. */
static sumac_status complete_plan(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                  const periodic_seam *seam, bool refines, adapt_plan *plan)
{
    const sumac_mesh *mesh = ghosted->mesh;
    int64_t n_changed = 0;
    if (!status && refines && !mesh_is_tensor(mesh)) status = plan_bisections(comm, ghosted, seam, plan);
    for (bool more = true; !status && more; more = n_changed > 0) {
        status = (mesh_is_tensor(mesh) ? marks_balance : marks_conform)(mesh, seam, plan->marks);
        if (comm) status = share_marks(comm, status, ghosted, &n_changed);
    }
    return status;
}

/* Gives the cells of one new block their ranks and numbers. `total` counts those of the blocks so far. */
static sumac_status number_block(const mesh_part *part, const ghosted_mesh *ghosted, const adapt_plan *plan,
                                 const cell_block *block, ghosted_mesh *made, int64_t *total)
{
    const sumac_mesh *mesh = ghosted->mesh;
    int64_t *firsts = NULL, in_block = 0;
    sumac_status status = ALLOCATE(firsts, mesh->n_cells);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        firsts[cell] = plan_count_made(mesh, plan, cell, block->geometry->cell);
    status = ghosted_scan(part->comm, status, ghosted, part->n_cells, firsts, &in_block);
    status = ghosted_share(part->comm, status, ghosted, firsts);
    for (sumac_index cell = 0, next = block->first_cell; !status && cell < mesh->n_cells; cell++)
        for (int k = 0, n = plan_count_made(mesh, plan, cell, block->geometry->cell); k < n; k++, next++) {
            made->numbers[next] = *total + firsts[cell] + k;
            made->ranks[next] = ghosted->ranks[cell];
        }
    *total += in_block;
    free(firsts);
    return status;
}

/* The last block is that of the tetrahedra if they were all cut from pyramids, and ends empty when those are
 * joined again. */
static void drop_last_block(sumac_mesh *mesh)
{
    cell_block *last = &mesh->blocks[--mesh->n_blocks];
    element_destroy(last->geometry);
    for (int d = 0; d < 3; d++) free(last->entities[d]);
    free(last->nodes);
    *last = (cell_block){0};
}

static sumac_status adapt_part(const mesh_part *part, const ghosted_mesh *ghosted, const adapt_plan *plan,
                               sumac_mesh **adapted)
{
    ghosted_mesh made = {0};
    int64_t total = 0, before_last = 0;
    sumac_status status = plan_apply(ghosted->mesh, plan, &made.mesh);
    if (!status) status = ghosted_allocate(&made);
    for (int b = 0; !status && b < made.mesh->n_blocks; b++) {
        before_last = total;
        status = number_block(part, ghosted, plan, &made.mesh->blocks[b], &made, &total);
    }
    if (!status && total == before_last) drop_last_block(made.mesh);
    /* The lengths of edges choose later splits, so ghosts need their owners' very bits. On a curved cell a
     * new vertex depends on the cell that made it, which on the far side of the ghost layer may be missing.
     */
    if (!status && mesh_is_curved(made.mesh) && !mesh_is_tensor(made.mesh))
        status = ghosted_send(part->comm, status, &made, NULL, NULL, &made);
    if (!status) status = part_create(part->comm, &made, total, adapted);
    ghosted_free(&made);
    return status;
}

static sumac_status adapt_whole(const sumac_mesh *mesh, const adapt_plan *plan, sumac_mesh **adapted)
{
    const sumac_status status = plan_apply(mesh, plan, adapted);
    if (!status && !(*adapted)->blocks[(*adapted)->n_blocks - 1].n_cells) drop_last_block(*adapted);
    return status;
}

/** Takes the `given` marks or, without any, `everywhere` for all cells. If that is SUMAC_REFINE the splits
 * are red, and if it is SUMAC_COARSEN each rank's cells still cover the same region. If no cell changes, the
 * result is the mesh itself with one more owner. */
static sumac_status adapt(const sumac_mesh *mesh, const int8_t *given, sumac_mark everywhere,
                          named_pairs named, sumac_mesh **adapted)
{
    const mesh_part *part = mesh->part;
    sumac_comm *comm = mesh_comm(mesh);
    ghosted_mesh ghosted = {.mesh = mesh_retain(part ? part->ghosted.mesh : mesh)};
    periodic_seam seam = {0};
    sumac_mesh *made = NULL;
    int64_t n_refined = 0, n_coarsened = 0, n_kept = 0;
    sumac_status status = ghosted_allocate(&ghosted);
    for (sumac_index cell = 0; !status && part && cell < ghosted.mesh->n_cells; cell++) {
        ghosted.numbers[cell] = part->ghosted.numbers[cell];
        ghosted.ranks[cell] = part->ghosted.ranks[cell];
    }
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        const int mark = given ? given[cell] : everywhere;
        ghosted.marks[part ? part->own[cell] : cell] = (int8_t)(mark == SUMAC_COARSEN ? -mesh->dim : mark);
    }
    status = count_marks(comm, status, &ghosted, SUMAC_REFINE, &n_refined);
    const bool uniform = n_refined == mesh_global_cells(mesh) && (!given || mesh_is_tensor(mesh)),
               periodic = mesh_has_seam(mesh, named) && !uniform;
    if (part) status = unite_families(comm, status, &ghosted, !given);
    if (part) status = count_marks(comm, status, &ghosted, SUMAC_COARSEN, &n_coarsened);
    /* This also completes each family in the ghost layer that is marked for coarsening. */
    if (part && (periodic || n_coarsened)) status = ghosted_add_seam(comm, status, &ghosted, named, &ghosted);
    if (!status && periodic) status = seam_create(ghosted.mesh, named, mesh_is_tensor(mesh), &seam);
    adapt_plan plan = {.marks = ghosted.marks, .uniform = uniform};
    if (!uniform) status = complete_plan(comm, status, &ghosted, &seam, n_refined > 0, &plan);
    seam_free(&seam);
    status = count_marks(comm, status, &ghosted, SUMAC_KEEP, &n_kept);
    if (!status && n_kept == mesh_global_cells(mesh)) made = mesh_retain(mesh);
    if (!status && !made)
        status = part ? adapt_part(part, &ghosted, &plan, &made) : adapt_whole(mesh, &plan, &made);
    plan_free(&plan);
    ghosted_free(&ghosted);
    return mesh_hand_over(comm, status, made, adapted);
}

sumac_status sumac_mesh_adapt(const sumac_mesh *mesh, int64_t n_cells, const int8_t *marks,
                              sumac_mesh **adapted)
{
    comm_enter(mesh_comm(mesh));
    sumac_status status = REQUIRE(adapted);
    if (!status) *adapted = NULL;
    if (!status) status = REQUIRE(mesh);
    if (!status) status = mesh_check_cell_array(mesh, n_cells, marks, "marks");
    for (int64_t cell = 0; !status && cell < n_cells; cell++)
        if (marks[cell] < SUMAC_COARSEN || marks[cell] > SUMAC_REFINE)
            status = FAIL(SUMAC_ERROR_ARGUMENT,
                          "cell %" PRId64
                          " has the unknown mark %d: use SUMAC_COARSEN, SUMAC_KEEP or SUMAC_REFINE",
                          cell, marks[cell]);
    return status ? comm_agree(mesh_comm(mesh), status)
                  : adapt(mesh, marks, SUMAC_KEEP, (named_pairs){0}, adapted);
}

/** Refuses before the first refinement what the last one would for any one block. */
static sumac_status check_times(const sumac_mesh *mesh, int times)
{
    if (times < 0) return FAIL(SUMAC_ERROR_ARGUMENT, "the number of refinements is negative: %d", times);
    sumac_status status = SUMAC_OK;
    for (const cell_block *block = mesh->blocks; !status && block < mesh->blocks + mesh->n_blocks; block++) {
        const reference_cell *shape = block->geometry->cell;
        int64_t n_cells = block->n_cells;
        for (int i = 0; i < times && n_cells > 0 && n_cells < INT64_MAX; i++)
            n_cells = size_product(n_cells, split_count((cell_split){.shape = shape}, shape));
        status = mesh_check_cell_count(shape, n_cells);
    }
    return status;
}

sumac_status sumac_mesh_refine(const sumac_mesh *mesh, int times, sumac_mesh **fine)
{
    comm_enter(mesh_comm(mesh));
    sumac_status status = REQUIRE(fine);
    if (!status) *fine = NULL;
    if (!status) status = REQUIRE(mesh);
    if (!status) status = check_times(mesh, times);
    status = comm_check_same(mesh_comm(mesh), status, times, "the numbers of refinements");
    if (!status) *fine = mesh_retain(mesh);
    for (int i = 0; !status && i < times && mesh_global_cells(mesh) > 0; i++) {
        sumac_mesh *coarse = *fine;
        status = adapt(coarse, NULL, SUMAC_REFINE, (named_pairs){0}, fine);
        sumac_mesh_destroy(coarse);
    }
    return status;
}

sumac_status mesh_coarsen_across(const sumac_mesh *mesh, named_pairs named, sumac_mesh **coarse)
{
    *coarse = NULL;
    if (!mesh->origins) return SUMAC_OK;
    const sumac_status status = adapt(mesh, NULL, SUMAC_COARSEN, named, coarse);
    if (*coarse == mesh) {
        sumac_mesh_destroy(*coarse);
        *coarse = NULL;
    }
    return status;
}

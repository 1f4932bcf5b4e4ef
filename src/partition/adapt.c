/* Refines and coarsens. Each rank adapts its ghosted mesh, once the ranks agree on the marks. A whole mesh is
 * taken as the ghosted mesh of a single rank, which has no communicator. */
#include <inttypes.h>

#include "partition/steps.h"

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

static sumac_status count_marks(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                sumac_mark mark, int64_t *total)
{
    int64_t count = 0;
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        count += ghosted->marks[cell] == mark && ghosted->ranks[cell] == comm_rank(comm);
    return comm_count(comm, status, count, NULL, total);
}

static bool family_spans_ranks(const ghosted_mesh *ghosted, sumac_index cell)
{
    const sumac_index first = family_start(ghosted->mesh, cell);
    bool split = false;
    for (int child = 1; child < family_size(ghosted->mesh); child++)
        split |= ghosted->ranks[first + child] != ghosted->ranks[first];
    return split;
}

/* Each family that may be coarsened goes to the owner of its first cell or, `in_place`, is kept if it spans
 * ranks. A rank sees the whole family of each own cell, since siblings share a vertex. */
static sumac_status unite_families(sumac_comm *comm, sumac_status status, ghosted_mesh *ghosted,
                                   bool in_place)
{
    int64_t *owners_of = NULL, n_moving = 0;
    status = share_marks(comm, status, ghosted, &(int64_t){0});
    if (!status) status = ALLOCATE(owners_of, ghosted->mesh->n_cells);
    if (!status) marks_keep_incomplete_families(ghosted->mesh, ghosted->marks);
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++) {
        int8_t *mark = &ghosted->marks[cell];
        if (in_place && *mark == SUMAC_COARSEN && family_spans_ranks(ghosted, cell)) *mark = SUMAC_KEEP;
        owners_of[cell] = ghosted->ranks[*mark == SUMAC_COARSEN ? family_start(ghosted->mesh, cell) : cell];
        n_moving += owners_of[cell] != ghosted->ranks[cell];
    }
    status = comm_count(comm, status, n_moving, NULL, &n_moving);
    if (n_moving) status = ghosted_share(comm, status, ghosted, owners_of);
    if (n_moving) status = ghosted_send(comm, status, ghosted, owners_of, NULL, ghosted);
    free(owners_of);
    return status;
}

static sumac_status adapt_part(const mesh_part *part, const ghosted_mesh *ghosted, sumac_mesh **adapted)
{
    const sumac_mesh *mesh = ghosted->mesh;
    ghosted_mesh made = {0};
    int64_t *firsts = NULL, total = 0;
    sumac_status status = ALLOCATE(firsts, mesh->n_cells);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        firsts[cell] = cells_made_from(mesh, ghosted->marks, cell);
    status = ghosted_scan(part->comm, status, ghosted, part->n_cells, firsts, &total);
    status = ghosted_share(part->comm, status, ghosted, firsts);
    if (!status) status = marks_apply(mesh, ghosted->marks, &made.mesh);
    if (!status) status = ghosted_allocate(&made);
    for (sumac_index cell = 0, next = 0; !status && cell < mesh->n_cells; cell++)
        for (int k = 0; k < cells_made_from(mesh, ghosted->marks, cell); k++, next++) {
            made.numbers[next] = firsts[cell] + k;
            made.ranks[next] = ghosted->ranks[cell];
        }
    free(firsts);
    if (!status) status = part_create(part->comm, &made, total, adapted);
    ghosted_free(&made);
    return status;
}

/** Takes the `given` marks or, without any, `everywhere` for all cells. If that is SUMAC_COARSEN, each rank's
 *  cells still cover the same region. If no cell changes, the result is the mesh itself with one more owner.
 */
static sumac_status adapt(const sumac_mesh *mesh, const int8_t *given, sumac_mark everywhere,
                          named_pairs named, sumac_mesh **adapted)
{
    const mesh_part *part = mesh->part;
    sumac_comm *comm = mesh_comm(mesh);
    ghosted_mesh ghosted = {.mesh = mesh_retain(part ? part->ghosted.mesh : mesh)};
    periodic_seam seam = {0};
    sumac_mesh *made = NULL;
    int64_t n_refined = 0, n_coarsened = 0, n_raised = 0, n_kept = 0;
    sumac_status status = ghosted_allocate(&ghosted);
    for (sumac_index cell = 0; !status && part && cell < ghosted.mesh->n_cells; cell++) {
        ghosted.numbers[cell] = part->ghosted.numbers[cell];
        ghosted.ranks[cell] = part->ghosted.ranks[cell];
    }
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        ghosted.marks[part ? part->own[cell] : cell] = (int8_t)(given ? given[cell] : everywhere);
    status = count_marks(comm, status, &ghosted, SUMAC_REFINE, &n_refined);
    const bool periodic = mesh_has_seam(mesh, named) && n_refined < mesh_global_cells(mesh);
    if (part) status = unite_families(comm, status, &ghosted, everywhere == SUMAC_COARSEN);
    if (part) status = count_marks(comm, status, &ghosted, SUMAC_COARSEN, &n_coarsened);
    /* This also completes each family in the ghost layer that is marked for coarsening. */
    if (part && (periodic || n_coarsened)) status = ghosted_add_seam(comm, status, &ghosted, named, &ghosted);
    if (!status && periodic) status = seam_create(ghosted.mesh, named, true, &seam);
    do { /* marks only rise, and no rank raises one past what the whole mesh needs */
        if (!status) status = marks_balance(ghosted.mesh, &seam, ghosted.marks);
        if (part) status = share_marks(comm, status, &ghosted, &n_raised);
    } while (!status && n_raised);
    seam_free(&seam);
    status = count_marks(comm, status, &ghosted, SUMAC_KEEP, &n_kept);
    if (!status && n_kept == mesh_global_cells(mesh)) made = mesh_retain(mesh);
    if (!status && !made)
        status = part ? adapt_part(part, &ghosted, &made) : marks_apply(mesh, ghosted.marks, &made);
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
    if (!status) status = mesh_require_tensor(mesh, "refinement");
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

/** Refuses before the first refinement what the last one would. */
static sumac_status check_times(const sumac_mesh *mesh, int times)
{
    if (times < 0) return FAIL(SUMAC_ERROR_ARGUMENT, "the number of refinements is negative: %d", times);
    int64_t n_cells = mesh->n_cells;
    for (int i = 0; i < times && n_cells > 0 && n_cells < INT64_MAX; i++)
        n_cells = size_product(n_cells, family_size(mesh));
    const sumac_status status = times ? mesh_require_tensor(mesh, "refinement") : SUMAC_OK;
    return status ? status : mesh_check_cell_count(mesh->blocks->geometry->cell, n_cells);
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
    if (!mesh_is_tensor(mesh)) return SUMAC_OK; /* it was never refined */
    const sumac_status status = adapt(mesh, NULL, SUMAC_COARSEN, named, coarse);
    if (*coarse == mesh) {
        sumac_mesh_destroy(*coarse);
        *coarse = NULL;
    }
    return status;
}

/* Refines and coarsens a part. Each rank adapts its ghosted mesh, once the ranks agree on the marks. */
#include "partition/steps.h"

typedef struct {
    sumac_comm *comm;
    ghosted_mesh ghosted;
    midpoint *hanging;
    ghosted_mesh with_seam; /* from ghosted_add_seam; stays zeroed without periodic pairs */
    periodic_seam seam;
} adapter;

/* Sets the marks of other ranks' cells to their owners', and sets `raised` if any rises. */
static sumac_status share_marks(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                bool *raised)
{
    int64_t *values = NULL;
    if (!status) status = ALLOCATE(values, ghosted->mesh->n_cells);
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        values[cell] = (int64_t)ghosted->marks[cell];
    if (!status) status = ghosted_share(comm, status, ghosted, values);
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++) {
        *raised |= values[cell] > ghosted->marks[cell];
        ghosted->marks[cell] = (int8_t)values[cell];
    }
    free(values);
    return status;
}

static bool family_spans_ranks(const ghosted_mesh *ghosted, sumac_index cell)
{
    const sumac_index first = family_start(ghosted->mesh, cell);
    bool split = false;
    for (int child = 1; child < family_size(ghosted->mesh); child++)
        split |= ghosted->ranks[first + child] != ghosted->ranks[first];
    return split;
}

/* A rank sees the whole family of each own cell, since siblings share a vertex. */
static void keep_what_cannot_coarsen(adapter *a, bool in_place)
{
    marks_keep_incomplete_families(a->ghosted.mesh, a->ghosted.marks);
    for (sumac_index cell = 0; in_place && cell < a->ghosted.mesh->n_cells; cell++)
        if (a->ghosted.marks[cell] == SUMAC_COARSEN && family_spans_ranks(&a->ghosted, cell))
            a->ghosted.marks[cell] = SUMAC_KEEP;
}

static sumac_status move_cells(adapter *a, sumac_status status, ghosted_route route)
{
    ghosted_mesh moved;
    status = ghosted_send(a->comm, status, &a->ghosted, route, &moved);
    ghosted_free(&a->ghosted);
    a->ghosted = moved;
    return status;
}

/* Each family that may be coarsened goes to the owner of its first cell. */
static sumac_status unite_families(adapter *a, sumac_status status)
{
    int64_t *owners_of = NULL, n_moving = 0;
    const ghosted_mesh *ghosted = &a->ghosted;
    if (!status) status = ALLOCATE(owners_of, ghosted->mesh->n_cells);
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++) {
        if (ghosted->ranks[cell] != comm_rank(a->comm)) continue;
        const bool joins = ghosted->marks[cell] == SUMAC_COARSEN;
        owners_of[cell] = ghosted->ranks[joins ? family_start(ghosted->mesh, cell) : cell];
        n_moving += owners_of[cell] != ghosted->ranks[cell];
    }
    if (!status) status = comm_count(a->comm, status, n_moving, NULL, &n_moving);
    if (!status && n_moving) status = ghosted_share(a->comm, status, ghosted, owners_of);
    if (n_moving) status = move_cells(a, status, (ghosted_route){.ranks = owners_of});
    free(owners_of);
    return status;
}

static sumac_status count_marks(const adapter *a, sumac_status status, sumac_mark mark, int64_t *total)
{
    int64_t count = 0;
    for (sumac_index cell = 0; !status && cell < a->ghosted.mesh->n_cells; cell++)
        count += a->ghosted.ranks[cell] == comm_rank(a->comm) && a->ghosted.marks[cell] == mark;
    return comm_count(a->comm, status, count, NULL, total);
}

/* Afterwards a rank has all of a family that is marked for coarsening, or none of it. */
static sumac_status complete_families(adapter *a, sumac_status status, bool in_place)
{
    bool raised = false;
    int64_t n_coarsened = 0;
    status = share_marks(a->comm, status, &a->ghosted, &raised);
    if (!status) keep_what_cannot_coarsen(a, in_place);
    status = count_marks(a, status, SUMAC_COARSEN, &n_coarsened);
    if (!n_coarsened) return status;
    status = unite_families(a, status);
    return move_cells(a, status, (ghosted_route){.families = true});
}

/* Raises the marks once across the periodic pairs, and sets `raised` if that of an own cell rises. */
static sumac_status raise_across_seam(adapter *a, bool *raised)
{
    const ghosted_mesh *all = &a->with_seam;
    bool unused = false;
    for (sumac_index cell = 0; cell < all->mesh->n_cells; cell++)
        if (all->ranks[cell] == comm_rank(a->comm))
            all->marks[cell] = a->ghosted.marks[ghosted_find(&a->ghosted, all->numbers[cell])];
    sumac_status status = share_marks(a->comm, SUMAC_OK, all, &unused);
    if (!status) status = marks_raise_across(all->mesh, &a->seam, all->marks, &unused);
    for (sumac_index cell = 0; !status && cell < all->mesh->n_cells; cell++) {
        if (all->ranks[cell] != comm_rank(a->comm)) continue;
        int8_t *mark = &a->ghosted.marks[ghosted_find(&a->ghosted, all->numbers[cell])];
        *raised |= all->marks[cell] != *mark;
        *mark = all->marks[cell];
    }
    return status;
}

/* Marks only rise, and no rank raises one past what the whole mesh needs. */
static sumac_status balance(adapter *a, sumac_status status)
{
    if (!status) status = hanging_table_create(a->ghosted.mesh, &a->hanging);
    for (int64_t n_raised = 1; !status && n_raised;) {
        bool raised = false;
        status = marks_balance(a->ghosted.mesh, a->hanging, a->ghosted.marks);
        if (!status && a->with_seam.mesh) status = raise_across_seam(a, &raised);
        status = share_marks(a->comm, status, &a->ghosted, &raised);
        status = comm_count(a->comm, status, raised, NULL, &n_raised);
    }
    return status;
}

static int cells_made_from(const ghosted_mesh *ghosted, sumac_index cell)
{
    if (ghosted->marks[cell] == SUMAC_REFINE) return family_size(ghosted->mesh);
    return ghosted->marks[cell] == SUMAC_KEEP || child_number(origin_of(ghosted->mesh, cell)) == 0;
}

static sumac_status apply_marks(const adapter *a, sumac_status status, int64_t n_cells, sumac_mesh **adapted)
{
    const ghosted_mesh *ghosted = &a->ghosted;
    ghosted_mesh made = {0};
    int64_t *firsts = NULL, total = 0;
    if (!status) status = ALLOCATE(firsts, ghosted->mesh->n_cells);
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        firsts[cell] = cells_made_from(ghosted, cell);
    status = ghosted_scan(a->comm, status, ghosted, n_cells, firsts, &total);
    status = ghosted_share(a->comm, status, ghosted, firsts);
    if (!status) status = marks_apply(ghosted->mesh, a->hanging, ghosted->marks, &made.mesh);
    if (!status) status = ghosted_allocate(&made);
    for (sumac_index cell = 0, next = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        for (int k = 0; k < cells_made_from(ghosted, cell); k++, next++) {
            made.numbers[next] = firsts[cell] + k;
            made.ranks[next] = ghosted->ranks[cell];
        }
    free(firsts);
    if (!status) status = part_create(a->comm, &made, total, adapted);
    ghosted_free(&made);
    return status;
}

sumac_status part_adapt(const sumac_mesh *mesh, const int8_t *marks, sumac_mark everywhere, named_pairs named,
                        sumac_mesh **adapted)
{
    const mesh_part *part = mesh->part;
    adapter a = {.comm = part->comm, .ghosted.mesh = mesh_retain(part->ghosted.mesh)};
    sumac_mesh *made = NULL;
    int64_t n_kept = 0;
    sumac_status status = ghosted_allocate(&a.ghosted);
    for (sumac_index cell = 0; !status && cell < a.ghosted.mesh->n_cells; cell++) {
        a.ghosted.numbers[cell] = part->ghosted.numbers[cell];
        a.ghosted.ranks[cell] = part->ghosted.ranks[cell];
    }
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        a.ghosted.marks[part->own[cell]] = (int8_t)(marks ? marks[cell] : everywhere);
    status = complete_families(&a, status, everywhere == SUMAC_COARSEN);
    if (everywhere != SUMAC_REFINE && mesh_has_seam(mesh, named))
        status = ghosted_add_seam(a.comm, status, &a.ghosted, named, &a.with_seam);
    if (!status && a.with_seam.mesh) status = seam_create(a.with_seam.mesh, named, true, &a.seam);
    status = balance(&a, status);
    status = count_marks(&a, status, SUMAC_KEEP, &n_kept);
    if (!status && n_kept == part->n_cells) made = mesh_retain(mesh);
    if (!status && !made) status = apply_marks(&a, status, part->n_cells, &made);
    ghosted_free(&a.ghosted);
    free(a.hanging);
    ghosted_free(&a.with_seam);
    seam_free(&a.seam);
    return mesh_hand_over(part->comm, status, made, adapted);
}

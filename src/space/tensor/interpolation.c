/* Interpolates between spaces whose meshes descend from one mesh. The values of each old cell set those of
 * the new cells in or around it. On parts they are first sent to the ranks that have such cells. */
#include <math.h>
#include <string.h>

#include "comm/mail.h"
#include "mesh/origins.h"
#include "space/space.h"

typedef struct {
    mesh_origin origin;
    double values[]; /* [components][n_dofs] */
} old_cell;

typedef struct {
    const sumac_space *from, *to;
    int64_t n_dofs, cell_bytes; /* of an old cell */
    old_cell *cell;             /* owned */
    element_tables tables;
    double values[ELEMENT_MAX_DOFS], scratch[2 * ELEMENT_MAX_DOFS];
} interpolation;

/* Along one axis, the nodes of the new cell that lie in the old one, as coordinates in the old one. Returns
 * the index of the first. Scaling by a power of two is exact, so no node falls between two old cells. */
static int nodes_in_overlap(const rule *nodes, const mesh_overlap *overlap, int axis, rule *points)
{
    int first = 0;
    points->n = 0;
    for (int i = 0; i < nodes->n; i++) {
        const double x = nodes->x[i], offset = overlap->offset[axis];
        const double point =
            overlap->levels >= 0 ? ldexp(x + offset, -overlap->levels) : ldexp(x, -overlap->levels) - offset;
        if (point < 0) first++;
        if (point >= 0 && point <= 1) points->x[points->n++] = point;
    }
    return first;
}

static void interpolate_overlap(interpolation *work, const mesh_overlap *overlap, const double *cell_values,
                                double *to_values)
{
    const sumac_space *to = work->to;
    const int n = to->degree + 1;
    rule axes[3] = {[2] = {.n = 1}};
    int first[3] = {0};
    for (int a = 0; a < to->mesh->dim; a++)
        first[a] = nodes_in_overlap(to->blocks[0].element->tensor, overlap, a, &axes[a]);
    element_tables_on_grid(work->from->blocks[0].element, axes, &work->tables);
    for (int c = 0; c < to->components; c++) {
        const double *value = work->values;
        element_evaluate(&work->tables, ELEMENT_VALUES, 1, cell_values + c * work->n_dofs, work->values,
                         work->scratch);
        for (int k = first[2]; k < first[2] + axes[2].n; k++)
            for (int j = first[1]; j < first[1] + axes[1].n; j++)
                for (int i = first[0]; i < first[0] + axes[0].n; i++, value++) {
                    const int local = (k * n + j) * n + i;
                    if (!space_node_hangs(to, overlap->to_cell, local))
                        to_values[space_unknown(to, overlap->to_cell, c, local)] = *value;
                }
    }
}

static void load_cell(interpolation *work, const double *from_values, sumac_index cell)
{
    work->cell->origin = origin_of(work->from->mesh, cell);
    for (int c = 0; c < work->from->components; c++)
        space_gather_cell(work->from, from_values, cell, c, work->cell->values + c * work->n_dofs);
}

static void interpolate_cell(interpolation *work, const old_cell *old, double *to_values)
{
    const sumac_mesh *mesh = work->to->mesh;
    sumac_index cell = 0;
    for (sumac_index end = mesh->n_cells; cell < end;) {
        const sumac_index middle = cell + (end - cell) / 2;
        if (origin_compare(origin_of(mesh, middle), old->origin) < 0)
            cell = middle + 1;
        else
            end = middle;
    }
    for (; cell < mesh->n_cells && origin_compare(origin_of(mesh, cell), old->origin) == 0; cell++) {
        mesh_overlap overlap = {.to_cell = cell};
        overlap_describe(mesh->dim, old->origin, origin_of(mesh, cell), &overlap);
        interpolate_overlap(work, &overlap, old->values, to_values);
    }
}

/* Where a run of one rank's consecutive cells starts. */
typedef struct {
    mesh_origin origin;
    int rank;
} run_start;

static int compare_runs(const void *a, const void *b)
{
    return origin_compare(((const run_start *)a)->origin, ((const run_start *)b)->origin);
}

static sumac_status list_runs(const sumac_mesh *mesh, sumac_status status, comm_mail *runs)
{
    comm_mail ours = MAIL_OF(run_start);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        if (cell == 0 || mesh_global_cell(mesh, cell) != mesh_global_cell(mesh, cell - 1) + 1)
            status =
                mail_add(&ours, MAIL_TO_ALL, &(run_start){origin_of(mesh, cell), comm_rank(mesh_comm(mesh))});
    status = mail_deliver(mesh_comm(mesh), status, &ours, runs);
    if (runs->count) qsort(runs->items, (size_t)runs->count, sizeof(run_start), compare_runs);
    mail_free(&ours);
    return status;
}

static sumac_status pack_cells(interpolation *work, const double *values, const comm_mail *runs,
                               comm_mail *out)
{
    const run_start *starts = (const run_start *)runs->items;
    sumac_status status = SUMAC_OK;
    for (int64_t cell = 0, first = 0; !status && cell < work->from->mesh->n_cells; cell++) {
        load_cell(work, values, (sumac_index)cell);
        const mesh_origin origin = work->cell->origin;
        while (first + 1 < runs->count && origin_compare(starts[first + 1].origin, origin) < 0) first++;
        for (int64_t run = first;
             !status && run < runs->count && origin_compare(starts[run].origin, origin) <= 0; run++)
            status = mail_add(out, starts[run].rank, work->cell);
    }
    return status;
}

static sumac_status interpolate_between_parts(interpolation *work, const double *from_values,
                                              double *to_values)
{
    const sumac_space *from = work->from, *to = work->to;
    comm_mail runs = {0}, cells = {0}, sent = {.item_bytes = work->cell_bytes};
    double *known = NULL, *found = NULL; /* with the ghosts */
    sumac_status status = ALLOCATE(known, space_local_unknowns(from));
    if (!status) status = ALLOCATE(found, space_local_unknowns(to));
    if (!status && from->n_unknowns) memcpy(known, from_values, from->n_unknowns * sizeof *known);
    if (!status) status = sumac_space_fetch_ghosts(from, known, space_local_unknowns(from));
    if (!status) status = list_runs(to->mesh, status, &runs);
    if (!status) status = pack_cells(work, known, &runs, &sent);
    if (!status) status = mail_deliver(space_comm(to), status, &sent, &cells);
    for (int64_t i = 0; !status && i < cells.count; i++) interpolate_cell(work, mail_item(&cells, i), found);
    if (!status && to->n_unknowns) memcpy(to_values, found, to->n_unknowns * sizeof *found);
    mail_free(&runs);
    mail_free(&sent);
    mail_free(&cells);
    free(known);
    free(found);
    return status;
}

static sumac_status interpolate(interpolation *work, const sumac_space *from, const double *from_values,
                                const sumac_space *to, double *to_values)
{
    work->from = from;
    work->to = to;
    work->n_dofs = from->blocks[0].element->n_dofs;
    work->cell_bytes = (int64_t)(sizeof(old_cell) + from->components * work->n_dofs * sizeof(double));
    work->cell = memory_allocate(1, (size_t)work->cell_bytes);
    if (!work->cell) return SUMAC_ERROR_MEMORY;
    if (space_comm(to)) return interpolate_between_parts(work, from_values, to_values);
    for (sumac_index u = 0; u < to->n_unknowns; u++) to_values[u] = 0;
    for (sumac_index cell = 0; cell < from->mesh->n_cells; cell++) {
        load_cell(work, from_values, cell);
        interpolate_cell(work, work->cell, to_values);
    }
    return SUMAC_OK;
}

static sumac_status check_request(const sumac_space *from, const double *from_values, int64_t from_length,
                                  const sumac_space *to, const double *to_values, int64_t to_length)
{
    if (space_comm(from) != space_comm(to))
        return FAIL(SUMAC_ERROR_ARGUMENT, "both meshes must be whole, or both parts on one communicator");
    if (from->components != to->components)
        return FAIL(SUMAC_ERROR_ARGUMENT, "values cannot move from a space of %d components to one of %d",
                    from->components, to->components);
    sumac_status status = mesh_require_tensor(from->mesh, "interpolation between spaces");
    if (!status) status = mesh_require_tensor(to->mesh, "interpolation between spaces");
    if (!status) status = space_check_array(from_values, "the old vector", from_length, from->n_unknowns);
    if (!status) status = space_check_array(to_values, "the new vector", to_length, to->n_unknowns);
    if (status || !from_length || !to_length) return status;
    if ((uintptr_t)from_values < (uintptr_t)(to_values + to_length) &&
        (uintptr_t)to_values < (uintptr_t)(from_values + from_length))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the old and the new vector overlap");
    return SUMAC_OK;
}

sumac_status sumac_space_transfer(const sumac_space *from, const double *from_values, int64_t from_length,
                                  const sumac_space *to, double *to_values, int64_t to_length)
{
    sumac_comm *comm = space_comm(from) ? space_comm(from) : space_comm(to);
    interpolation *work = NULL;
    comm_enter(comm);
    sumac_status status = REQUIRE(from);
    if (!status) status = REQUIRE(to);
    if (!status) status = check_request(from, from_values, from_length, to, to_values, to_length);
    if (!status) status = mesh_check_one_root(from->mesh, to->mesh);
    if (!status) status = ALLOCATE(work, 1);
    if (!status) status = interpolate(work, from, from_values, to, to_values);
    if (work) free(work->cell);
    free(work);
    return comm_agree(comm, status);
}

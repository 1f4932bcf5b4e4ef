/* The public calls that refine and coarsen, for a whole mesh and for a part. */
#include <inttypes.h>
#include <string.h>

#include "partition/steps.h"

/** Takes the `given` marks or, without any, `everywhere` for all cells. If no cell changes, the result is the
 *  mesh itself with one more owner. */
static sumac_status adapt(const sumac_mesh *mesh, const int8_t *given, sumac_mark everywhere,
                          named_pairs named, sumac_mesh **adapted)
{
    int8_t *marks = NULL;
    midpoint *hanging = NULL;
    *adapted = NULL;
    if (mesh->part) return part_adapt(mesh, given, everywhere, named, adapted);
    sumac_status status = ALLOCATE(marks, mesh->n_cells);
    if (!status && given) memcpy(marks, given, mesh->n_cells);
    if (!status && !given) memset(marks, everywhere, mesh->n_cells);
    if (!status) status = hanging_table_create(mesh, &hanging);
    if (!status) status = marks_balance_across(mesh, named, hanging, marks);
    if (!status && !memchr(marks, SUMAC_REFINE, mesh->n_cells) &&
        !memchr(marks, SUMAC_COARSEN, mesh->n_cells))
        *adapted = mesh_retain(mesh);
    if (!status && !*adapted) status = marks_apply(mesh, hanging, marks, adapted);
    free(marks);
    free(hanging);
    return status;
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

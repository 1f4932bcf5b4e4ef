/* Carrying out a plan, by the code for its kind of mesh. */
#include <string.h>

#include "core/threads.h"
#include "mesh/tags.h"
#include "refine/generation.h"

void plan_free(adapt_plan *plan)
{
    free(plan->splits);
    free(plan->n_bisections);
    key_table_free(&plan->halved);
}

int plan_count_made(const sumac_mesh *mesh, const adapt_plan *plan, sumac_index cell,
                    const reference_cell *shape)
{
    const reference_cell *own = mesh_shape_of(mesh, cell);
    if (plan->marks[cell] == SUMAC_REFINE && !plan->splits)
        return split_count((cell_split){.shape = own}, shape);
    if (own != shape) return 0;
    if (plan->marks[cell] >= 0) return 1 + (plan->splits ? plan->n_bisections[cell] : 0);
    const mesh_origin origin = mesh->origins[cell];
    origin_step steps[ORIGIN_MAX_STEPS];
    origin_trace(origin, steps);
    for (int level = origin.level + plan->marks[cell]; level < origin.level; level++)
        if (steps[level].child) return 0;
    return 1;
}

/** Cells that share a vertex agree on it to the bit. */
static void move_corners_to_vertices(sumac_mesh *mesh, const cell_block *block)
{
    const int dim = mesh->dim;
#pragma omp parallel for num_threads(threads_if(block->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = block->first_cell; cell < block->first_cell + block->n_cells; cell++)
        for (int corner = 0; corner < shape_corners(block->geometry->cell); corner++)
            memcpy(curved_nodes_of(mesh, cell) + element_corner_node(block->geometry, corner) * dim,
                   mesh->vertices + (int64_t)vertices_of(mesh, cell)[corner] * dim, dim * sizeof(double));
}

/** A pyramid's children only interpolate its map, unless that is a polynomial. */
static sumac_status check_children_of_pyramids(sumac_mesh *made)
{
    int64_t n_mirrored = 0;
    sumac_status status = SUMAC_OK;
    for (int b = 0; b < made->n_blocks; b++)
        if (made->blocks[b].geometry->cell == &reference_pyramid)
            status = mesh_orient_cells(made, &n_mirrored);
    if (status == SUMAC_ERROR_MESH) /* keeps the cell and its fault, without the advice for a file */
        return FAIL(status, "a pyramid is too distorted to be split: in the refined mesh, %.*s",
                    (int)strcspn(sumac_last_error(), ":"), sumac_last_error());
    for (sumac_index cell = 0; !status && made->mirrored && cell < made->n_cells; cell++)
        if (made->mirrored[cell])
            return FAIL(SUMAC_ERROR_MESH,
                        "a pyramid is too distorted to be split: in the refined mesh, %s is inside out",
                        cell_phrase(made, cell).text);
    return status;
}

sumac_status plan_apply(const sumac_mesh *mesh, const adapt_plan *plan, sumac_mesh **made)
{
    sumac_status status = mesh_is_tensor(mesh) ? rebuild_tensor(mesh, plan, made)
                          : plan->uniform      ? rebuild_uniformly(mesh, plan, made)
                                               : rebuild_locally(mesh, plan, made);
    for (int b = 0; !status && b < (*made)->n_blocks; b++)
        if ((*made)->blocks[b].nodes) move_corners_to_vertices(*made, &(*made)->blocks[b]);
    if (!status && plan->uniform) status = check_children_of_pyramids(*made);
    return status ? status : mesh_settle_tags(*made);
}

#include "space/coarser.h"

#include <string.h>

#include "partition/periodic_balance.h"

static sumac_status create_alike(const sumac_space *fine, const sumac_mesh *mesh, int degree,
                                 sumac_space **coarse)
{
    return sumac_space_create(mesh,
                              SUMAC_SPACE(.degree = degree, .components = fine->components,
                                          .n_periodic = fine->n_periodic, .periodic = fine->periodic),
                              coarse);
}

/* A coarse node goes by the least unknown among the fine nodes next to it, counting nodes as equally spaced.
 * That is the same from every cell, however it is turned, and no two coarse nodes have a fine one in common.
 */
static sumac_index name_node(const sumac_space *fine, int degree, const sumac_index *unknowns, int slot)
{
    const int dim = fine->mesh->dim, p = fine->degree;
    sumac_index least = SUMAC_INDEX_MAX;
    for (int corner = 0; corner < 1 << dim; corner++) {
        int fine_node = 0;
        for (int a = 0, rest = slot; a < dim; a++, rest /= degree + 1)
            fine_node +=
                (rest % (degree + 1) * p + (corner >> a & 1) * (degree - 1)) / degree * int_power(p + 1, a);
        if (unknowns[fine_node] < least) least = unknowns[fine_node];
    }
    return least;
}

/* Numbers the names in the order in which the curve meets them. */
static sumac_status number_from_host(const sumac_space *fine, sumac_space *coarse)
{
    const int components = fine->components, n = coarse->nodes_per_cell;
    sumac_index *numbers = NULL; /* from 1 */
    sumac_status status = ALLOCATE(numbers, fine->n_unknowns);
    if (!status) status = ALLOCATE(coarse->host_map, (int64_t)fine->mesh->n_cells * components * n);
    for (int64_t k = 0; k < (int64_t)fine->mesh->n_cells * components && !status; k++) {
        const int64_t row = (int64_t)fine->cell_order[k / components] * components + k % components;
        for (int slot = 0; slot < n; slot++) {
            sumac_index *number =
                &numbers[name_node(fine, coarse->degree, fine->host_map + row * fine->nodes_per_cell, slot)];
            if (!*number) *number = ++coarse->n_unknowns;
            coarse->host_map[row * n + slot] = *number - 1;
        }
    }
    free(numbers);
    return status;
}

static sumac_status copy_cell_arrays(const sumac_space *fine, sumac_space *coarse)
{
    const size_t n_cells = (size_t)fine->mesh->n_cells;
    sumac_status status = ALLOCATE(coarse->cell_order, fine->mesh->n_cells);
    if (!status) status = ALLOCATE(coarse->cell_parity, fine->mesh->n_cells);
    if (!status && fine->masks) status = ALLOCATE(coarse->masks, fine->mesh->n_cells);
    if (status) return status;
    memcpy(coarse->cell_order, fine->cell_order, n_cells * sizeof *fine->cell_order);
    memcpy(coarse->cell_parity, fine->cell_parity, n_cells * sizeof *fine->cell_parity);
    if (fine->masks) memcpy(coarse->masks, fine->masks, n_cells * sizeof *fine->masks);
    return SUMAC_OK;
}

sumac_status space_create_of_half_degree(const sumac_space *fine, sumac_space **coarse)
{
    if (!fine->host_map) return create_alike(fine, fine->mesh, fine->degree / 2, coarse);
    sumac_space *made = NULL;
    sumac_status status = ALLOCATE(made, 1);
    if (status) return status;
    made->mesh = mesh_retain(fine->mesh);
    made->degree = fine->degree / 2;
    made->components = fine->components;
    made->nodes_per_cell = int_power(made->degree + 1, fine->mesh->dim);
    status = copy_cell_arrays(fine, made);
    if (!status) status = number_from_host(fine, made);
    if (status)
        sumac_space_destroy(made);
    else
        *coarse = made;
    return status;
}

sumac_status space_coarsen_mesh(const sumac_space *space, sumac_mesh **coarse)
{
    return mesh_coarsen_across(space->mesh, (named_pairs){space->n_periodic, space->periodic}, coarse);
}

sumac_status space_create_on_coarser_mesh(const sumac_space *fine, const sumac_mesh *mesh,
                                          sumac_space **coarse)
{
    *coarse = NULL;
    /* A failure that a rank brings from earlier must not be taken for one of this space. */
    sumac_status status = comm_agree(space_comm(fine), SUMAC_OK);
    if (status || fine->host_map) return status;
    status = create_alike(fine, mesh, 1, coarse);
    if (!fine->n_periodic || status == SUMAC_ERROR_MEMORY) return status;
    comm_enter(space_comm(fine));
    return SUMAC_OK;
}

#include "space/coarser.h"

#include <string.h>

#include "space/numbering.h"

static sumac_status create_alike(const sumac_space *fine, const sumac_mesh *mesh, int degree,
                                 sumac_space **coarse)
{
    return sumac_space_create(mesh,
                              SUMAC_SPACE(.family = fine->family, .degree = degree,
                                          .components = fine->components, .n_periodic = fine->n_periodic,
                                          .periodic = fine->periodic),
                              coarse);
}

sumac_status space_create_of_half_degree(const sumac_space *fine, sumac_space **coarse)
{
    if (!fine->application_map) return create_alike(fine, fine->mesh, fine->degree / 2, coarse);
    const size_t n_cells = (size_t)fine->mesh->n_cells;
    sumac_space *made = NULL;
    sumac_status status = space_start(
        fine->mesh,
        SUMAC_SPACE(.family = fine->family, .degree = fine->degree / 2, .components = fine->components),
        &made);
    if (!status) memcpy(made->cell_order, fine->cell_order, n_cells * sizeof *fine->cell_order);
    if (!status) memcpy(made->cell_parity, fine->cell_parity, n_cells * sizeof *fine->cell_parity);
    if (!status) status = space_copy_masks(made, fine->masks, NULL);
    if (!status) status = numbering_from_finer_application(made, fine);
    if (status) sumac_space_destroy(made);
    *coarse = status ? NULL : made;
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
    if (status || fine->application_map) return status;
    status = create_alike(fine, mesh, 1, coarse);
    if (!fine->n_periodic || status == SUMAC_ERROR_MEMORY) return status;
    comm_enter(space_comm(fine));
    return SUMAC_OK;
}

/* The spaces of multigrid's coarser levels. */
#include "space/numbering.h"

static sumac_status create_alike(const sumac_space *fine, const sumac_mesh *mesh, int degree,
                                 sumac_space **coarse)
{
    const sumac_space_options *options =
        SUMAC_SPACE(.family = fine->family, .degree = degree, .components = fine->components,
                    .n_periodic = fine->named.count, .periodic = fine->named.pairs);
    return space_create(SUMAC_OK, mesh, options,
                        (numbering_request){.finer = mesh == fine->mesh ? fine : NULL}, coarse);
}

sumac_status space_create_of_half_degree(const sumac_space *fine, sumac_space **coarse)
{
    return create_alike(fine, fine->mesh, fine->degree / 2, coarse);
}

sumac_status space_create_on_coarser_mesh(const sumac_space *fine, const sumac_mesh *mesh,
                                          sumac_space **coarse)
{
    *coarse = NULL;
    /* A failure that a rank brings from earlier must not be taken for one of this space. */
    sumac_status status = comm_agree(space_comm(fine), SUMAC_OK);
    if (status || fine->application_map) return status;
    status = create_alike(fine, mesh, 1, coarse);
    if (!fine->named.count || status == SUMAC_ERROR_MEMORY) return status;
    comm_enter(space_comm(fine));
    return SUMAC_OK;
}

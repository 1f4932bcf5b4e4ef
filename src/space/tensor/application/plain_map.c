/* A host's map in which hanging nodes are unknowns like any other.
 *
 * Its masks are those of the mesh. No host has that array, so passing it tells numbering_from_host to fill
 * the hanging faces and edges with the coarse unknowns. Where nothing hangs, the two kinds of map are the
 * same.
 */
#include "core/options.h"
#include "space/space.h"

static sumac_status check_request(const sumac_mesh *mesh, const sumac_numbering *given)
{
    if (given->masks)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "a plain map has no masks: pass them to sumac_space_create_numbered");
    if (mesh->n_cells > 1 && mesh->n_vertices == (int64_t)mesh->n_cells << mesh->dim)
        return FAIL(
            SUMAC_ERROR_ARGUMENT,
            "the cells share no points, so the mesh cannot show which nodes hang: merge its points, or "
            "call sumac_space_create_numbered");
    return SUMAC_OK;
}

sumac_status sumac_space_create_from_plain_map(const sumac_mesh *mesh, const sumac_space_options *options,
                                               const sumac_numbering *numbering, sumac_space **space)
{
    if (space) *space = NULL;
    sumac_numbering given = {0};
    sumac_status status = REQUIRE(space);
    if (!status) status = REQUIRE(mesh);
    if (!status) status = REQUIRE(numbering);
    if (!status) status = OPTIONS_READ(given, numbering);
    if (!status) status = check_request(mesh, &given);
    if (status) return status;
    given.size = sizeof given;
    given.masks = mesh->masks;
    return sumac_space_create_numbered(mesh, options, &given, space);
}

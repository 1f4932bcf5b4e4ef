#include "space/space.h"

#include <inttypes.h>
#include <string.h>

#include "core/options.h"
#include "core/text.h"
#include "space/curve.h"
#include "space/numbering.h"

static sumac_status read_options(const sumac_space_options *theirs, sumac_space_options *options)
{
    sumac_status status = OPTIONS_READ(*options, theirs);
    if (!status) status = options_check_enum((int)options->family, SUMAC_LAGRANGE, "family");
    if (status) return status;
    if (!options->degree) options->degree = 1;
    if (!options->components) options->components = 1;
    if (options->degree < 1 || options->degree > SUMAC_MAX_DEGREE)
        return FAIL(SUMAC_ERROR_ARGUMENT, "degree %d is out of range: it must be 1 to %d", options->degree,
                    SUMAC_MAX_DEGREE);
    if (options->components < 1)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%d components are out of range: there must be at least 1",
                    options->components);
    return periodic_check_names(named_pairs_of(options));
}

static sumac_status copy_masks(sumac_space *space, const uint16_t *masks)
{
    const sumac_index n_cells = space->mesh->n_cells;
    bool any = false;
    for (sumac_index cell = 0; masks && cell < n_cells && !any; cell++) any = masks[cell] != 0;
    if (!any) return SUMAC_OK;
    const sumac_status status = ALLOCATE(space->masks, n_cells);
    if (!status) memcpy(space->masks, masks, (size_t)n_cells * sizeof *masks);
    return status;
}

static sumac_status copy_pairs(sumac_space *space, const sumac_space_options *options)
{
    sumac_status status = ALLOCATE(space->periodic, options->n_periodic);
    while (!status && space->n_periodic < options->n_periodic) {
        const sumac_periodic_pair *pair = &options->periodic[space->n_periodic];
        char *tag = NULL, *partner = NULL;
        status = text_copy(pair->tag, &tag);
        if (!status) status = text_copy(pair->partner, &partner);
        space->periodic[space->n_periodic++] = (sumac_periodic_pair){tag, partner};
    }
    return status;
}

sumac_status numbering_of_whole(sumac_space *space, const sumac_space_options *options)
{
    const sumac_mesh *mesh = space->mesh;
    const bool periodic = !space->unjoined && mesh_has_seam(mesh, named_pairs_of(options));
    periodic_seam seam = {0};
    sumac_status status = periodic ? seam_create(mesh, named_pairs_of(options), false, &seam) : SUMAC_OK;
    if (!status) status = copy_masks(space, seam.masks ? seam.masks : mesh->masks);
    if (!status) status = numbering_along_curve(space);
    if (!status && periodic) status = numbering_join_periodic(space, &seam);
    if (!status && periodic) status = periodic_note_sides(space, &seam);
    seam_free(&seam);
    return status;
}

static sumac_status number_ourselves(sumac_space *space, const sumac_space_options *options)
{
    const sumac_mesh *mesh = space->mesh;
    space->color_by_vertices = true;
    sumac_status status = periodic_check_components(mesh, space->components);
    if (!status) status = mesh->part ? numbering_of_part(space, options) : numbering_of_whole(space, options);
    if (!status && mesh->periodic && !space->unjoined) status = periodic_note_boundary(space);
    if (!status && options->n_periodic) status = copy_pairs(space, options);
    return status;
}

static sumac_status number_as_host(sumac_space *space, const sumac_space_options *options,
                                   const sumac_numbering *numbering)
{
    if (space->mesh->part)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "a host's numbering does not go with a partitioned mesh: a host that "
                    "numbers its unknowns passes its cells to sumac_mesh_create");
    if (options->n_periodic)
        return FAIL(SUMAC_ERROR_ARGUMENT, "periodic pairs do not go with a host's numbering: give both sides "
                                          "the same unknowns in its map");
    sumac_status status = periodic_check_components(space->mesh, space->components);
    if (!status) status = copy_masks(space, numbering->masks);
    if (!status) status = numbering_from_host(space, numbering);
    return status ? status : periodic_check_host(space);
}

/* `numbering` is NULL for our own. */
static sumac_status build(sumac_space *space, const sumac_mesh *mesh, const sumac_space_options *options,
                          const sumac_numbering *numbering)
{
    space->mesh = mesh_retain(mesh);
    space->family = options->family;
    space->degree = options->degree;
    space->components = options->components;
    space->nodes_per_cell = int_power(options->degree + 1, mesh->dim);
    sumac_status status = ALLOCATE(space->cell_order, mesh->n_cells);
    if (!status) status = ALLOCATE(space->cell_parity, mesh->n_cells);
    if (!status) status = curve_order_cells(mesh, space->cell_order);
    if (!status)
        status = numbering ? number_as_host(space, options, numbering) : number_ourselves(space, options);
    if (!status) status = parity_find(mesh, space->cell_order, space->cell_parity);
    return status;
}

static sumac_status create(sumac_status status, const sumac_mesh *mesh, const sumac_space_options *options,
                           const sumac_numbering *numbering, bool unjoined, sumac_space **space)
{
    sumac_space_options ours = {0};
    sumac_space *made = NULL;
    comm_enter(mesh_comm(mesh));
    if (!status) status = read_options(options, &ours);
    if (!status) status = ALLOCATE(made, 1);
    if (!status) made->unjoined = unjoined;
    if (!status) status = build(made, mesh, &ours, numbering);
    status = comm_agree(mesh_comm(mesh), status);
    if (status) sumac_space_destroy(made);
    if (space) *space = status ? NULL : made;
    return status;
}

sumac_status sumac_space_create(const sumac_mesh *mesh, const sumac_space_options *options,
                                sumac_space **space)
{
    sumac_status status = REQUIRE(space);
    if (!status) status = REQUIRE(mesh);
    return create(status, mesh, options, NULL, false, space);
}

sumac_status space_create_unjoined(const sumac_mesh *mesh, int degree, sumac_space **space)
{
    return create(SUMAC_OK, mesh, SUMAC_SPACE(.degree = degree), NULL, true, space);
}

sumac_status sumac_space_create_numbered(const sumac_mesh *mesh, const sumac_space_options *options,
                                         const sumac_numbering *numbering, sumac_space **space)
{
    sumac_numbering ours = {0};
    sumac_status status = REQUIRE(space);
    if (!status) status = REQUIRE(mesh);
    if (!status) status = REQUIRE(numbering);
    if (!status) status = OPTIONS_READ(ours, numbering);
    return create(status, mesh, options, &ours, false, space);
}

sumac_space *space_retain(const sumac_space *space)
{
    owners_add(&space->owners);
    return (sumac_space *)space;
}

void sumac_space_destroy(sumac_space *space)
{
    if (!space || !owners_remove(&space->owners)) return;
    sumac_mesh_destroy(space->mesh);
    ghost_plan_free(&space->ghosts);
    free(space->cell_order);
    free(space->cell_parity);
    free(space->masks);
    node_map_free(&space->nodes);
    free(space->host_map);
    for (int64_t k = 0; k < space->n_periodic; k++) {
        free((char *)space->periodic[k].tag);
        free((char *)space->periodic[k].partner);
    }
    free(space->periodic);
    free(space->periodic_sides);
    free(space->named_sides);
    free(space);
}

sumac_status sumac_space_get_info(const sumac_space *space, sumac_space_info *info)
{
    if (!space) return info_refuse(info, REQUIRE(space));
    const sumac_space_info ours = {.mesh = space->mesh,
                                   .degree = space->degree,
                                   .components = space->components,
                                   .nodes_per_cell = space->nodes_per_cell,
                                   .unknowns = space->n_unknowns,
                                   .ghosts = space->ghosts.n_ghosts,
                                   .first_unknown = ghost_plan_first(&space->ghosts),
                                   .global_unknowns = space_global_unknowns(space),
                                   .family = space->family};
    return INFO_WRITE(info, ours);
}

void space_cell_unknowns(const sumac_space *space, sumac_index cell, int component, sumac_index *unknowns)
{
    const int count = space->nodes_per_cell, components = space->components;
    if (space->host_map) {
        memcpy(unknowns, space->host_map + ((int64_t)cell * components + component) * count,
               (size_t)count * sizeof *unknowns);
        return;
    }
    node_map_load(&space->nodes, cell, unknowns);
    if (components == 1) return;
    for (int slot = 0; slot < count; slot++) unknowns[slot] = unknowns[slot] * components + component;
}

int space_key_count(const sumac_space *space, int block)
{
    (void)block;
    return space->host_map ? space->components * space->nodes_per_cell : 1 << space->mesh->dim;
}

void space_cell_keys(const sumac_space *space, sumac_index cell, sumac_index *keys)
{
    const int n = space->nodes_per_cell;
    for (int k = 0, count = space_key_count(space, 0); k < count; k++)
        keys[k] = space->host_map ? space_unknown(space, cell, k / n, k % n)
                                  : space_unknown(space, cell, 0, corner_node(space->degree, k));
}

sumac_status space_check_array(const void *array, const char *what, int64_t length, int64_t wanted)
{
    if (length != wanted)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s has %" PRId64 " entries, but %" PRId64 " are needed", what,
                    length, wanted);
    return array || !wanted ? SUMAC_OK : FAIL(SUMAC_ERROR_ARGUMENT, "%s is NULL", what);
}

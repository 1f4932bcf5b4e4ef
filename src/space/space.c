#include "space/space.h"

#include <inttypes.h>
#include <string.h>

#include "core/options.h"
#include "core/text.h"
#include "space/cell_order.h"
#include "space/numbering.h"

static sumac_status read_options(const sumac_space_options *theirs, sumac_space_options *options)
{
    sumac_status status = OPTIONS_READ(*options, theirs);
    if (!status) status = element_check_options(options->family, &options->degree);
    if (status) return status;
    if (!options->components) options->components = 1;
    if (options->components < 1)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%d components are out of range: there must be at least 1",
                    options->components);
    return periodic_check_names((named_pairs){options->n_periodic, options->periodic});
}

sumac_status space_start(const sumac_mesh *mesh, const sumac_space_options *options, sumac_space **space)
{
    sumac_status status = ALLOCATE(*space, 1);
    if (status) return status;
    sumac_space *made = *space;
    made->mesh = mesh_retain(mesh);
    made->family = (sumac_family)options->family;
    made->degree = options->degree;
    made->components = options->components;
    for (int b = 0; b < mesh->n_blocks && !status; b++)
        status = element_create(mesh->blocks[b].geometry->cell, (int)made->family, made->degree,
                                &made->blocks[b].element);
    if (!status) status = ALLOCATE(made->cell_order, mesh->n_cells);
    return status ? status : ALLOCATE(made->cell_parity, mesh->n_cells);
}

sumac_status space_create_maps(sumac_space *space)
{
    sumac_status status = SUMAC_OK;
    for (int b = 0; b < space->mesh->n_blocks; b++) {
        dof_block *block = &space->blocks[b];
        block->map = (entity_map){0};
        if (!status) status = entity_map_create(block->element, &space->mesh->blocks[b], &block->map);
    }
    return status;
}

void space_free_maps(sumac_space *space)
{
    for (int b = 0; b < MESH_MAX_BLOCKS; b++) entity_map_free(&space->blocks[b].map);
}

sumac_status space_copy_masks(sumac_space *space, const uint16_t *masks, const sumac_index *cells)
{
    sumac_status status = SUMAC_OK;
    for (sumac_index k = 0; masks && k < space->mesh->n_cells && !status; k++) {
        const uint16_t mask = masks[cells ? cells[k] : k];
        if (mask && !space->masks) status = ALLOCATE(space->masks, space->mesh->n_cells);
        if (space->masks) space->masks[k] = mask;
    }
    return status;
}

static sumac_status number_ourselves(sumac_space *space, const sumac_space_options *options)
{
    const sumac_mesh *mesh = space->mesh;
    sumac_periodic_pair *copies = NULL;
    sumac_status status = ALLOCATE(copies, options->n_periodic);
    if (!status) space->named = (named_pairs){options->n_periodic, copies};
    for (int64_t k = 0; k < options->n_periodic && !status; k++) {
        status = text_copy(options->periodic[k].tag, (char **)&copies[k].tag);
        if (!status) status = text_copy(options->periodic[k].partner, (char **)&copies[k].partner);
    }
    if (!status) status = mesh->part ? numbering_of_part(space) : numbering_of_whole(space, space->named);
    if (!status && mesh->periodic && !space->unjoined) status = periodic_note_boundary(space);
    return status;
}

/* What a space is made from, besides its mesh and options. All zero asks for our own numbering. */
typedef struct {
    const sumac_numbering *numbering; /* an application's */
    bool plain;                       /* which has unknowns at the hanging nodes */
    bool unjoined;                    /* see sumac_space */
    const sumac_space *finer;         /* of a higher degree on the same mesh, to be numbered alike */
} numbering_request;

static sumac_status build(sumac_space *space, const sumac_space_options *options, numbering_request request)
{
    const sumac_mesh *mesh = space->mesh;
    const sumac_space *finer = request.finer;
    space->unjoined = request.unjoined;
    if (request.numbering && options->n_periodic)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "periodic pairs do not go with an application's numbering: give both "
                    "sides the same unknowns in its map");
    if (finer) {
        memcpy(space->cell_order, finer->cell_order, (size_t)mesh->n_cells * sizeof *finer->cell_order);
        memcpy(space->cell_parity, finer->cell_parity, (size_t)mesh->n_cells * sizeof *finer->cell_parity);
        return finer->application_map ? numbering_from_finer_application(space, finer)
                                      : number_ourselves(space, options);
    }
    sumac_status status = periodic_check_components(mesh, space->components);
    if (!status) status = cell_order_find(mesh, space->cell_order);
    for (const cell_block *block = mesh->blocks; !status && block < mesh->blocks + mesh->n_blocks; block++)
        if (block->geometry->cell->tensor)
            status = parity_find(mesh, block, space->cell_order + block->first_cell, space->cell_parity);
    if (status) return status;
    return request.numbering ? numbering_from_application(space, request.numbering, request.plain)
                             : number_ourselves(space, options);
}

/* Collective. `status` is that of the caller's own checks: after a failure the ranks only agree on it. */
static sumac_status create(sumac_status status, const sumac_mesh *mesh, const sumac_space_options *options,
                           numbering_request request, sumac_space **space)
{
    sumac_space_options ours = {0};
    sumac_space *made = NULL;
    comm_enter(mesh_comm(mesh));
    if (!status) status = read_options(options, &ours);
    if (!status) status = space_start(mesh, &ours, &made);
    if (!status) status = build(made, &ours, request);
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
    return create(status, mesh, options, (numbering_request){0}, space);
}

sumac_status space_create_unjoined(const sumac_mesh *mesh, int degree, sumac_space **space)
{
    return create(SUMAC_OK, mesh, SUMAC_SPACE(.degree = degree), (numbering_request){.unjoined = true},
                  space);
}

sumac_status sumac_space_create_numbered(const sumac_mesh *mesh, const sumac_space_options *options,
                                         const sumac_numbering *numbering, sumac_space **space)
{
    sumac_status status = REQUIRE(space);
    if (!status) status = REQUIRE(mesh);
    if (!status) status = REQUIRE(numbering);
    return create(status, mesh, options, (numbering_request){.numbering = numbering}, space);
}

sumac_status sumac_space_create_from_plain_map(const sumac_mesh *mesh, const sumac_space_options *options,
                                               const sumac_numbering *numbering, sumac_space **space)
{
    sumac_status status = REQUIRE(space);
    if (!status) status = REQUIRE(mesh);
    if (!status) status = REQUIRE(numbering);
    return create(status, mesh, options, (numbering_request){.numbering = numbering, .plain = true}, space);
}

sumac_status space_create_coarser(const sumac_space *fine, const sumac_mesh *mesh, sumac_space **coarse)
{
    const sumac_space_options *options =
        SUMAC_SPACE(.family = fine->family, .degree = mesh == fine->mesh ? fine->degree / 2 : 1,
                    .components = fine->components, .n_periodic = fine->named.count,
                    .periodic = fine->named.pairs);
    if (mesh == fine->mesh)
        return create(SUMAC_OK, mesh, options, (numbering_request){.finer = fine}, coarse);
    *coarse = NULL;
    /* A failure that a rank brings from earlier must not be taken for one of this space. */
    sumac_status status = comm_agree(space_comm(fine), SUMAC_OK);
    if (status || fine->application_map) return status;
    status = create(status, mesh, options, (numbering_request){0}, coarse);
    if (!fine->named.count || status == SUMAC_ERROR_MEMORY) return status;
    comm_enter(space_comm(fine));
    return SUMAC_OK;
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
    free(space->application_map);
    space_free_maps(space);
    for (int b = 0; b < MESH_MAX_BLOCKS; b++) element_destroy(space->blocks[b].element);
    for (int64_t k = 0; k < space->named.count; k++) {
        free((char *)space->named.pairs[k].tag);
        free((char *)space->named.pairs[k].partner);
    }
    free((void *)space->named.pairs);
    free(space->periodic_sides);
    free(space);
}

sumac_status sumac_space_get_info(const sumac_space *space, sumac_space_info *info)
{
    if (!space) return info_refuse(info, REQUIRE(space));
    sumac_space_info ours = {.mesh = space->mesh,
                             .degree = space->degree,
                             .components = space->components,
                             .unknowns = space->n_unknowns,
                             .ghosts = space->ghosts.n_ghosts,
                             .first_unknown = ghost_plan_first(&space->ghosts),
                             .global_unknowns = space_global_unknowns(space),
                             .family = space->family};
    for (const dof_block *block = space->blocks; block < space->blocks + space->mesh->n_blocks; block++)
        if (block->element->n_dofs > ours.nodes_per_cell) ours.nodes_per_cell = block->element->n_dofs;
    return INFO_WRITE(info, ours);
}

void space_cell_unknowns(const sumac_space *space, sumac_index cell, int component, sumac_index *unknowns)
{
    const dof_block *block = space_block_of(space, cell);
    const int count = block->element->n_dofs, components = space->components;
    if (space->application_map) {
        memcpy(unknowns, space->application_map + ((int64_t)cell * components + component) * count,
               (size_t)count * sizeof *unknowns);
        return;
    }
    entity_map_load(&block->map, cell, unknowns);
    for (int k = 0; components > 1 && k < count; k++) unknowns[k] = unknowns[k] * components + component;
}

/* An application's map may join any two nodes, so all its unknowns are keys. */
int space_key_count(const sumac_space *space, int block)
{
    return space->application_map ? space->components * space->blocks[block].element->n_dofs
                                  : space->blocks[block].map.n_keys;
}

void space_cell_keys(const sumac_space *space, sumac_index cell, sumac_index *keys)
{
    const dof_block *block = space_block_of(space, cell);
    const entity_map *map = &block->map;
    for (int c = 0; space->application_map && c < space->components; c++)
        space_cell_unknowns(space, cell, c, keys + (ptrdiff_t)c * block->element->n_dofs);
    for (int k = 0; k < map->n_keys; k++)
        keys[k] = map->first[entity_map_row(map, cell) + map->keys[k]] * space->components;
}

sumac_status space_check_array(const void *array, const char *what, int64_t length, int64_t wanted)
{
    if (length != wanted)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s has %" PRId64 " entries, but %" PRId64 " are needed", what,
                    length, wanted);
    return array || !wanted ? SUMAC_OK : FAIL(SUMAC_ERROR_ARGUMENT, "%s is NULL", what);
}

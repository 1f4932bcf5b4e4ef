/* Our own numbering, for any shape and element. The first cell along the curve that has a vertex, edge or
 * face numbers the nodes inside it. Their order starts at the entity's least vertex and runs toward the
 * lesser of its neighbours, so all cells agree on it without looking at each other. Saved vectors depend on
 * all this. */
#include "space/numbering.h"

#include "core/threads.h"
#include "mesh/side.h"

/* known[d] has, for each of the mesh's entities of dimension d, its first node counted from 1. Hanging
 * entities get no nodes. Numbers that overflow are wrong, but then the count that this returns is refused. */
static int64_t number_entities(sumac_space *space, sumac_index *const known[3])
{
    const sumac_mesh *mesh = space->mesh;
    const int dim = mesh->dim;
    int64_t n_nodes = 0;
    for (sumac_index i = 0; i < mesh->n_cells; i++) {
        const sumac_index cell = space->cell_order[i], *numbers[3] = {0};
        const entity_map *map = &space_block_of(space, cell)->map;
        const bool masked = space_cell_mask(space, cell);
        for (int d = 0; d < dim; d++) numbers[d] = entities_of(mesh, d, cell);
        sumac_index *row = map->first + entity_map_row(map, cell), interior = 0;
        for (const map_entity *at = map->entities, *end = at + map->n_entities; at < end; at++, row++) {
            if (masked && space_node_hangs(space, cell, at->inner.dofs[0])) continue;
            sumac_index *first = at->dim < dim ? &known[at->dim][numbers[at->dim][at->index]] : &interior;
            if (!*first) {
                *first = (sumac_index)(n_nodes < SUMAC_INDEX_MAX ? n_nodes + 1 : 1);
                n_nodes += at->inner.count;
            }
            *row = *first - 1;
        }
    }
    return n_nodes;
}

/* The one that starts at the least vertex and, on a face, goes on to the lesser of that one's neighbours. */
static int orientation_of(const map_entity *entity, const sumac_index *vertices)
{
    const uint8_t *corners = entity->corners;
    if (entity->n_orientations == 2) return vertices[corners[1]] < vertices[corners[0]];
    int least = 0;
    for (int k = 1; k < entity->n_orientations / 2; k++)
        least = vertices[corners[k]] < vertices[corners[least]] ? k : least;
    const uint8_t *pair = entity->starting_at[least];
    return pair[vertices[entity->leading[pair[1]][1]] < vertices[entity->leading[pair[0]][1]]];
}

static void orient_entities(const sumac_mesh *mesh, const cell_block *cells, const entity_map *map)
{
    const map_entity *entities = map->entities;
#pragma omp parallel for num_threads(threads_if(cells->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = cells->first_cell; cell < cells->first_cell + cells->n_cells; cell++) {
        const sumac_index *vertices = vertices_of(mesh, cell);
        uint8_t *row = map->orientations + entity_map_row(map, cell);
        for (int k = 0, n = map->n_entities; k < n; k++)
            if (entities[k].n_orientations > 1) row[k] = (uint8_t)orientation_of(&entities[k], vertices);
    }
}

/* A link between faces has as many corners as the side; any other joins two vertices or two edges. */
static int count_corners(const sumac_mesh *mesh, const mesh_link *link)
{
    if (link->dim < 2) return link->dim + 1;
    const mesh_side side = {link->cell, link_side(mesh, link->cell, link->corners)};
    return shape_corners(side_entity(mesh, side)->shape);
}

void numbering_follow_link(sumac_space *space, const mesh_link *link, sumac_index *sets)
{
    const entity_map *map = &space_block_of(space, link->cell)->map;
    const entity_map *source = &space_block_of(space, link->source)->map;
    const int n_corners = count_corners(space->mesh, link);
    unsigned outside = ~0U;
    uint8_t ours[MAX_CORNERS] = {0}; /* for each of the source's corners in the link, the cell's */
    for (int i = 0; i < n_corners; i++) {
        outside &= ~(1U << link->corners[i]);
        ours[link->source_corners[i]] = link->corners[i];
    }

    for (int k = 0, n = map->n_entities; k < n; k++) {
        const map_entity *entity = &map->entities[k];
        if (entity->corner_bits & outside) continue;
        unsigned bits = 0;
        for (int i = 0; i < n_corners; i++)
            bits |= (entity->corner_bits >> link->corners[i] & 1) << link->source_corners[i];
        const map_entity *partner = &source->entities[source->by_corners[bits]];
        const int64_t from = entity_map_row(source, link->source) + source->by_corners[bits];

        /* The orientation in which the cell meets the source's nodes. */
        int o = entity->n_orientations - 1;
        const uint8_t *leading = partner->leading[source->orientations ? source->orientations[from] : 0];
        while (o && (entity->leading[o][0] != ours[leading[0]] || entity->leading[o][1] != ours[leading[1]]))
            o--;

        for (int m = 0, count = entity->inner.count; sets && m < count; m++)
            disjoint_sets_join(sets, entity_map_get(map, link->cell, entity->inner.dofs[o * count + m]),
                               source->first[from] + m);
        if (sets) continue;
        const int64_t to = entity_map_row(map, link->cell) + k;
        map->first[to] = source->first[from];
        if (map->orientations) map->orientations[to] = (uint8_t)o;
    }
}

/* The orientation in which an entity's nodes count up from `first`, if its m-th in orientation `old` now has
 * the number numbers[m]. */
static int find_orientation(const entity_map *map, const map_entity *entity, int old,
                            const sumac_index *numbers, sumac_index first)
{
    const int count = entity->inner.count, *locals = entity->inner.dofs + (ptrdiff_t)old * count;
    for (int k = 0; k < entity->n_orientations; k++) {
        const int o = k == 0 ? old : k == old ? 0 : k; /* most entities keep theirs */
        int m = 0;
        while (m < count && numbers[m] == first + map->dofs[locals[m]].offsets[o]) m++;
        if (m == count) return o;
    }
    return old;
}

void numbering_translate(const sumac_space *space, sumac_index cell, const sumac_index *numbers,
                         sumac_space *to_space, sumac_index to_cell)
{
    const entity_map *from = &space_block_of(space, cell)->map, *to = &space_block_of(to_space, to_cell)->map;
    const int64_t row = entity_map_row(from, cell), to_row = entity_map_row(to, to_cell);
    for (int k = 0, n = from->n_entities; k < n; k++) {
        const map_entity *entity = &from->entities[k];
        const sumac_index *inner = numbers + from->first[row + k];
        sumac_index first = inner[0];
        if (entity->n_orientations > 1) {
            for (int m = 1; m < entity->inner.count; m++) first = inner[m] < first ? inner[m] : first;
            to->orientations[to_row + k] =
                (uint8_t)find_orientation(from, entity, from->orientations[row + k], inner, first);
        }
        to->first[to_row + k] = first;
    }
}

sumac_status numbering_along_curve(sumac_space *space)
{
    const sumac_mesh *mesh = space->mesh;
    sumac_index *known[3] = {0};
    sumac_status status = space_create_maps(space);
    for (int d = 0; d < mesh->dim && !status; d++) status = ALLOCATE(known[d], mesh->n_entities[d]);
    if (!status)
        status = index_narrow(size_product(number_entities(space, known), space->components), "unknowns",
                              &space->n_unknowns);
    for (int b = 0; b < mesh->n_blocks && !status; b++)
        if (space->blocks[b].map.orientations) orient_entities(mesh, &mesh->blocks[b], &space->blocks[b].map);
    for (int64_t i = 0; i < mesh->n_hanging_links && !status; i++)
        numbering_follow_link(space, &mesh->hanging_links[i], NULL);
    for (int d = 0; d < 3; d++) free(known[d]);
    return status;
}

sumac_status numbering_of_whole(sumac_space *space, named_pairs named)
{
    const sumac_mesh *mesh = space->mesh;
    const bool periodic = !space->unjoined && mesh_has_seam(mesh, named);
    periodic_seam seam = {0};
    sumac_status status = periodic ? seam_create(mesh, named, false, &seam) : SUMAC_OK;
    if (!status) status = space_copy_masks(space, seam.masks ? seam.masks : mesh->masks, NULL);
    if (!status) status = numbering_along_curve(space);
    if (!status && periodic) status = numbering_join_periodic(space, &seam);
    if (!status && periodic) status = periodic_note_sides(space, &seam);
    seam_free(&seam);
    return status;
}

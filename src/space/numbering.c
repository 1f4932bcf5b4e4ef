/* Our own numbering. The first cell along the curve that has a vertex, edge or face numbers the nodes inside
 * it. They start at the end with the least vertex, so all cells agree on their order without looking at each
 * other. */
#include "space/numbering.h"

#include "core/threads.h"
#include "space/tensor/nodes.h"

/* Where the mesh has its number for one part of a cell, and what is known about the parts of that kind. */
typedef struct {
    const sumac_index *numbers; /* of a cell's part: numbers[cell * stride] */
    int stride;
    sumac_index *least; /* by that number: its least node, counted from 1; NULL for the interior */
} part_lookup;

/* `least` holds the vertices, then the faces, then the edges. */
static part_lookup look_up_part(const sumac_mesh *mesh, const cell_part *part, sumac_index *least)
{
    int normal = 0, n_ends = 0, ends = 0;
    for (int a = 0; a < mesh->dim; a++) {
        if (part->place[a] == 1) continue;
        normal = a;
        ends |= part->place[a] / 2 << n_ends++;
    }
    if (part->dim == mesh->dim) return (part_lookup){0};
    if (part->dim == 0) return (part_lookup){&mesh->cell_vertices[ends], 1 << mesh->dim, least};
    least += mesh->n_vertices;
    if (n_ends == 1) return (part_lookup){&mesh->cell_faces[2 * normal + ends], 2 * mesh->dim, least};
    return (part_lookup){&mesh->cell_edges[4 * part->axes[0] + ends], 12, least + mesh->n_faces};
}

/* Leaves out the parts that hang. The numbers wrap around if they overflow, but then the count is refused. */
static int64_t number_parts(sumac_space *space, sumac_index *least)
{
    const sumac_mesh *mesh = space->mesh;
    const node_map *map = &space->nodes;
    part_lookup lookups[PARTS_MAX];
    for (int p = 0; p < map->n_parts; p++) lookups[p] = look_up_part(mesh, &map->parts[p], least);
    int64_t n_nodes = 0;
    for (sumac_index i = 0; i < mesh->n_cells; i++) {
        const sumac_index cell = space->cell_order[i];
        const unsigned mask = space_cell_mask(space, cell);
        sumac_index *row = map->least + (int64_t)cell * map->n_parts;
        for (int p = 0; p < map->n_parts; p++) {
            if (mask && local_node_hangs(mask, space->degree, mesh->dim, map->parts[p].slot)) continue;
            const part_lookup *lookup = &lookups[p];
            sumac_index interior = 0;
            sumac_index *known =
                lookup->least ? &lookup->least[lookup->numbers[(int64_t)cell * lookup->stride]] : &interior;
            if (!*known) {
                *known = (sumac_index)(n_nodes % SUMAC_INDEX_MAX + 1);
                n_nodes += map->parts[p].n_nodes;
            }
            row[p] = *known - 1;
        }
    }
    return n_nodes;
}

/* A face's numbers run fastest toward the lesser neighbour of its least vertex. */
static int turn_of_part(const cell_part *part, const sumac_index *vertices)
{
    const sumac_index *own = vertices + part->corner;
    const int first = 1 << part->axes[0], second = 1 << part->axes[1];
    if (part->dim == 1) return own[first] < own[0];
    const sumac_index face[4] = {own[0], own[first], own[second], own[first + second]};
    int start = 0;
    for (int k = 1; k < 4; k++) start = face[k] < face[start] ? k : start;
    return start | (face[start ^ 2] < face[start ^ 1] ? TURN_SWAPPED : 0);
}

static void turn_parts(const sumac_mesh *mesh, node_map *map)
{
#pragma omp parallel for num_threads(threads_if(mesh->n_cells > THREADED_CELLS))
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        const sumac_index *vertices = mesh->cell_vertices + ((int64_t)cell << mesh->dim);
        uint8_t *turns = map->turns + (int64_t)cell * map->n_parts;
        for (int p = 0; p < map->n_parts; p++)
            if (map->parts[p].dim > 0 && map->parts[p].dim < mesh->dim)
                turns[p] = (uint8_t)turn_of_part(&map->parts[p], vertices);
    }
}

void numbering_take_coarse_nodes(node_map *map, const mesh_link *link)
{
    int to[FACE_SLOTS_MAX], from[FACE_SLOTS_MAX];
    const int count = slots_between(map->degree, link->dim, link->corners, to);
    slots_between(map->degree, link->dim, link->source_corners, from);
    sumac_index nodes[CELL_NODES_MAX];
    node_map_load(map, link->cell, nodes);
    for (int i = 0; i < count; i++) nodes[to[i]] = node_map_get(map, link->source, from[i]);
    node_map_store(map, link->cell, nodes);
}

sumac_status numbering_along_curve(sumac_space *space)
{
    const sumac_mesh *mesh = space->mesh;
    if (!mesh->n_cells) return SUMAC_OK;
    sumac_index *least = NULL;
    sumac_status status = node_map_create(mesh, space->degree, &space->nodes);
    if (!status) status = ALLOCATE(least, (int64_t)mesh->n_vertices + mesh->n_faces + mesh->n_edges);
    if (!status)
        status = index_narrow(size_product(number_parts(space, least), space->components), "unknowns",
                              &space->n_unknowns);
    if (!status && space->nodes.turns) turn_parts(mesh, &space->nodes);
    for (int64_t i = 0; i < mesh->n_hanging_links && !status; i++)
        numbering_take_coarse_nodes(&space->nodes, &mesh->hanging_links[i]);
    free(least);
    return status;
}

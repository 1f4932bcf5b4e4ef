#include "space/map.h"

#include <string.h>

#include "space/tensor/nodes.h"

static cell_part describe_part(int dim, int degree, int code)
{
    cell_part part = {.n_nodes = 1};
    for (int a = 0; a < dim; a++, code /= 3) {
        const int place = part.place[a] = code % 3;
        part.corner |= (place == 2) << a;
        part.slot += (place == 2 ? degree : place) * int_power(degree + 1, a);
        if (place != 1) continue;
        part.axes[part.dim++] = a;
        part.n_nodes *= degree - 1;
    }
    return part;
}

static void fill_tables(node_map *map, int p)
{
    const cell_part *part = &map->parts[p];
    const int inner = map->degree - 1;
    for (int node = 0; node < part->n_nodes; node++) {
        int at[3] = {0}, slot = part->slot;
        for (int k = 0, rest = node; k < part->dim; k++, rest /= inner) {
            at[k] = rest % inner;
            slot += at[k] * int_power(map->degree + 1, part->axes[k]);
        }
        map->slot_parts[slot] = (uint8_t)p;
        for (int turn = 0; turn < TURN_COUNT; turn++) {
            const int i = turn & TURN_FIRST_FALLS ? inner - 1 - at[0] : at[0];
            const int j = turn & TURN_SECOND_FALLS ? inner - 1 - at[1] : at[1];
            const int in_plane = turn & TURN_SWAPPED ? i * inner + j : j * inner + i;
            map->offsets[slot * TURN_COUNT + turn] = (int16_t)(at[2] * inner * inner + in_plane);
        }
    }
}

sumac_status node_map_create(const sumac_mesh *mesh, int degree, node_map *map)
{
    *map = (node_map){.degree = degree, .n_slots = int_power(degree + 1, mesh->dim)};
    for (int code = 0; code < int_power(3, mesh->dim); code++) {
        const cell_part part = describe_part(mesh->dim, degree, code);
        if (part.n_nodes) map->parts[map->n_parts++] = part;
    }
    const int64_t n_entries = (int64_t)mesh->n_cells * map->n_parts;
    sumac_status status = ALLOCATE(map->slot_parts, map->n_slots);
    if (!status) status = ALLOCATE(map->offsets, (int64_t)map->n_slots * TURN_COUNT);
    if (!status) status = ALLOCATE(map->least, n_entries);
    if (!status && degree > 2) status = ALLOCATE(map->turns, n_entries);
    for (int p = 0; p < map->n_parts && !status; p++) fill_tables(map, p);
    return status;
}

void node_map_free(node_map *map)
{
    free(map->slot_parts);
    free(map->offsets);
    free(map->least);
    free(map->turns);
}

void node_map_load(const node_map *map, sumac_index cell, sumac_index *nodes)
{
    const sumac_index *least = map->least + (int64_t)cell * map->n_parts;
    if (!map->turns) {
        memcpy(nodes, least, (size_t)map->n_slots * sizeof *nodes);
        return;
    }
    const uint8_t *turns = map->turns + (int64_t)cell * map->n_parts, *parts = map->slot_parts;
    const int16_t *offsets = map->offsets;
    for (int slot = 0, n_slots = map->n_slots; slot < n_slots; slot++, offsets += TURN_COUNT)
        nodes[slot] = least[parts[slot]] + offsets[turns[parts[slot]]];
}

static int turn_of_nodes(const node_map *map, const cell_part *part, const sumac_index *nodes)
{
    int turn = 0;
    for (int k = 0; k < part->dim && k < 2; k++) {
        const int step = nodes[part->slot + int_power(map->degree + 1, part->axes[k])] - nodes[part->slot];
        if (step < 0) turn |= TURN_FIRST_FALLS << k;
        if (k == 0 && abs(step) > 1) turn |= TURN_SWAPPED;
    }
    return turn;
}

void node_map_store(node_map *map, sumac_index cell, const sumac_index *nodes)
{
    for (int p = 0; p < map->n_parts; p++) {
        const cell_part *part = &map->parts[p];
        const int64_t entry = (int64_t)cell * map->n_parts + p;
        const int turn = map->turns ? turn_of_nodes(map, part, nodes) : 0;
        map->least[entry] = nodes[part->slot] - map->offsets[part->slot * TURN_COUNT + turn];
        if (map->turns) map->turns[entry] = (uint8_t)turn;
    }
}

void node_map_translate(const node_map *from, sumac_index cell, const sumac_index *numbers, node_map *to,
                        sumac_index to_cell)
{
    sumac_index nodes[CELL_NODES_MAX];
    node_map_load(from, cell, nodes);
    for (int slot = 0; slot < from->n_slots; slot++) nodes[slot] = numbers[nodes[slot]];
    node_map_store(to, to_cell, nodes);
}

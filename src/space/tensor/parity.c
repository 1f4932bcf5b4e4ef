/* A breadth-first walk across faces that carries a lattice's directions from cell to cell. A front that
 * spread freely would outgrow the caches, so the walk goes on only from cells that the curve has passed. */
#include "space/numbering.h"

typedef struct {
    bool passed;
    bool reached;
    uint8_t bits[3]; /* the bit of the parity that flips along each of the cell's axes */
} cell_state;

typedef struct {
    const sumac_mesh *mesh;
    const cell_block *block;
    cell_state *cells;  /* [n_cells] */
    sumac_index *queue; /* [n_cells] */
    uint8_t *parity;
} walk;

/* Unlike corner_of, this relies on the vertex being there, which the walk's speed depends on. */
static int find_corner(const sumac_index *vertices, sumac_index vertex)
{
    int corner = 0;
    while (vertices[corner] != vertex) corner++;
    return corner;
}

/* The two edges of the face at its first corner tell which axes agree; the one left over crosses it. */
static void carry_directions(walk *state, sumac_index cell, int side, sumac_index neighbour)
{
    const sumac_mesh *mesh = state->mesh;
    const cell_block *block = state->block;
    const cell_state *known = &state->cells[cell];
    const int normal = side / 2, corner = (side & 1) << normal;
    const uint8_t crossing = known->bits[normal];
    cell_state result = {state->cells[neighbour].passed, true, {crossing, crossing, crossing}};
    const sumac_index *vertices = block->entities[0] + ((int64_t)(cell - block->first_cell) << mesh->dim);
    const sumac_index *theirs = block->entities[0] + ((int64_t)(neighbour - block->first_cell) << mesh->dim);
    const int origin = find_corner(theirs, vertices[corner]);
    for (int a = 0; a < mesh->dim; a++) {
        if (a == normal) continue;
        const int end = find_corner(theirs, vertices[corner | 1 << a]);
        result.bits[((origin ^ end) >> 1) % 3] = known->bits[a];
    }
    state->cells[neighbour] = result;
    state->parity[neighbour] = state->parity[cell] ^ crossing;
}

/* A cell that no walk has reached starts a region, with the parity 0. */
static void walk_from(walk *state, sumac_index start)
{
    const int n_sides = 2 * state->mesh->dim;
    const sumac_index first = state->block->first_cell, end = first + state->block->n_cells;
    if (!state->cells[start].reached) state->cells[start] = (cell_state){true, true, {1, 2, 4}};
    state->queue[0] = start;
    for (sumac_index head = 0, tail = 1; head < tail; head++) {
        const sumac_index cell = state->queue[head];
        for (int side = 0; side < n_sides; side++) {
            const sumac_index neighbour = mesh_neighbour(state->mesh, (mesh_side){cell, side});
            if (neighbour < first || neighbour >= end || state->cells[neighbour].reached) continue;
            carry_directions(state, cell, side, neighbour);
            if (state->cells[neighbour].passed) state->queue[tail++] = neighbour;
        }
    }
}

sumac_status parity_find(const sumac_mesh *mesh, const cell_block *block, const sumac_index *order,
                         uint8_t *parity)
{
    walk state = {.mesh = mesh, .block = block, .parity = parity};
    sumac_status status = ALLOCATE(state.cells, mesh->n_cells);
    if (!status) status = ALLOCATE(state.queue, block->n_cells);
    for (sumac_index i = 0; i < block->n_cells && !status; i++) {
        state.cells[order[i]].passed = true;
        if (i == 0 || state.cells[order[i]].reached) walk_from(&state, order[i]);
    }
    for (sumac_index i = 0; i < block->n_cells && !status; i++)
        if (!state.cells[order[i]].reached) walk_from(&state, order[i]);
    free(state.cells);
    free(state.queue);
    return status;
}

/* A walk through faces that carries a lattice's directions from cell to cell. A front that spread freely
 * would outgrow the caches, so the walk goes on only from cells that the curve has passed. */
#include "space/curve.h"

typedef struct {
    bool passed;
    bool reached;
    uint8_t bits[3]; /* the bit of the parity that flips along each of the cell's axes */
} frame;

typedef struct {
    const sumac_mesh *mesh;
    uint32_t *face_cells; /* [n_faces]: the exclusive or of its cells, each counted from 1 */
    frame *frames;        /* [n_cells] */
    sumac_index *queue;   /* [n_cells] */
    uint8_t *parity;
} walk;

/* The corner of `neighbour` that is the same vertex as `corner` of `cell`. There must be one. */
static int corner_in_neighbour(const sumac_mesh *mesh, sumac_index cell, int corner, sumac_index neighbour)
{
    const sumac_index vertex = mesh->cell_vertices[((int64_t)cell << mesh->dim) + corner];
    const sumac_index *theirs = mesh->cell_vertices + ((int64_t)neighbour << mesh->dim);
    int k = 0;
    while (theirs[k] != vertex) k++;
    return k;
}

static int axis_between(int corner, int other)
{
    return (corner ^ other) >> 1;
}

/* The two edges of the face at its first corner tell which axes agree; the one left over crosses it. */
static void carry_frame(walk *state, sumac_index cell, int side, sumac_index neighbour)
{
    const sumac_mesh *mesh = state->mesh;
    const frame *known = &state->frames[cell];
    const int normal = side / 2, corner = (side & 1) << normal;
    const uint8_t crossing = known->bits[normal];
    frame result = {state->frames[neighbour].passed, true, {crossing, crossing, crossing}};
    const int origin = corner_in_neighbour(mesh, cell, corner, neighbour);
    for (int a = 0; a < mesh->dim; a++) {
        if (a == normal) continue;
        const int end = corner_in_neighbour(mesh, cell, corner | 1 << a, neighbour);
        result.bits[axis_between(origin, end) % 3] = known->bits[a];
    }
    state->frames[neighbour] = result;
    state->parity[neighbour] = state->parity[cell] ^ crossing;
}

static void walk_from(walk *state, sumac_index start)
{
    const sumac_mesh *mesh = state->mesh;
    const int n_sides = 2 * mesh->dim;
    state->queue[0] = start;
    for (sumac_index head = 0, tail = 1; head < tail; head++) {
        const sumac_index cell = state->queue[head];
        for (int side = 0; side < n_sides; side++) {
            const sumac_index face = mesh->cell_faces[(int64_t)cell * n_sides + side];
            const sumac_index neighbour = (sumac_index)(state->face_cells[face] ^ ((uint32_t)cell + 1)) - 1;
            if (neighbour < 0 || state->frames[neighbour].reached) continue;
            carry_frame(state, cell, side, neighbour);
            if (state->frames[neighbour].passed) state->queue[tail++] = neighbour;
        }
    }
}

static void start_patch(walk *state, sumac_index seed)
{
    state->frames[seed] = (frame){true, true, {1, 2, 4}};
    state->parity[seed] = 0;
    walk_from(state, seed);
}

static void walk_all(walk *state, const sumac_index *order)
{
    const sumac_index n_cells = state->mesh->n_cells;
    if (n_cells) start_patch(state, order[0]);
    for (sumac_index i = 1; i < n_cells; i++) {
        state->frames[order[i]].passed = true;
        if (state->frames[order[i]].reached) walk_from(state, order[i]);
    }
    for (sumac_index i = 1; i < n_cells; i++)
        if (!state->frames[order[i]].reached) start_patch(state, order[i]);
}

sumac_status parity_find(const sumac_mesh *mesh, const sumac_index *order, uint8_t *parity)
{
    walk state = {.mesh = mesh, .parity = parity};
    sumac_status status = ALLOCATE(state.face_cells, mesh->n_faces);
    if (!status) status = ALLOCATE(state.frames, mesh->n_cells);
    if (!status) status = ALLOCATE(state.queue, mesh->n_cells);
    if (!status) {
        const sumac_index *face = mesh->cell_faces;
        for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
            for (int side = 0; side < 2 * mesh->dim; side++) state.face_cells[*face++] ^= (uint32_t)cell + 1;
        walk_all(&state, order);
    }
    free(state.face_cells);
    free(state.frames);
    free(state.queue);
    return status;
}

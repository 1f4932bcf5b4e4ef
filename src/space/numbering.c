/* Our own numbering. A cell has 3^dim parts: vertices, edges, faces and its interior. The first cell along
 * the curve that has a part owns it, and numbers its nodes in a row. The others copy them. */
#include "space/numbering.h"

#include "space/slots.h"

enum {
    PARTS_MAX = 27,
    THREADED_SLOTS = 1 << 16 /* fewer are not worth a team of threads */
};

/* The same in every cell. */
typedef struct {
    int place[3]; /* on each axis: 0 at the lower end, 1 between the ends, 2 at the upper end */
    int code;     /* its slot at degree 2, where each part has one node */
    int dim;
    uint8_t corners[8];
    int n_slots;
    const int *slots;
    const sumac_index *numbers; /* the mesh's number of this part of a cell is numbers[cell * stride] */
    int stride;
    sumac_index *owners; /* by that number, counted from 1; NULL for the interior */
} cell_part;

typedef struct {
    sumac_space *space;
    int n_parts; /* those that have nodes */
    cell_part parts[PARTS_MAX];
    int slots[SLOTS_MAX];
    sumac_index *owners;     /* of the vertices, then of the edges, then of the faces */
    uint32_t *owned_parts;   /* [n_cells], a bit for each part */
    sumac_index *first_node; /* [n_cells] */
} numbering;

/* Finds the part's dimension and corners from its place. */
static void describe_part(int dim, cell_part *part)
{
    int along = 0, origin = 0, count = 0;
    for (int a = 0; a < dim; a++) {
        along |= (part->place[a] == 1) << a;
        origin |= (part->place[a] == 2) << a;
        part->dim += part->place[a] == 1;
    }
    for (int corner = 0; corner < 8; corner++)
        if ((corner & ~along) == origin) part->corners[count++] = (uint8_t)corner;
}

static int list_interior(int degree, int dim, int *slots)
{
    const int n = degree + 1, first_plane = dim == 3, end_plane = dim == 3 ? degree : 1;
    int count = 0;
    for (int k = first_plane; k < end_plane; k++)
        for (int j = 1; j < degree; j++)
            for (int i = 1; i < degree; i++) slots[count++] = (k * n + j) * n + i;
    return count;
}

static void find_part_in_mesh(const sumac_mesh *mesh, sumac_index *owner_table, cell_part *part)
{
    int along = 0, normal = 0, n_ends = 0, ends = 0;
    for (int a = 0; a < mesh->dim; a++) {
        if (part->place[a] == 1) {
            along = a;
        } else {
            normal = a;
            ends |= part->place[a] / 2 << n_ends++;
        }
    }
    if (part->dim == 0) {
        part->numbers = mesh->cell_vertices + ends;
        part->stride = 1 << mesh->dim;
        part->owners = owner_table;
    } else if (part->dim == mesh->dim - 1) {
        part->numbers = &mesh->cell_faces[2 * normal + ends];
        part->stride = 2 * mesh->dim;
        part->owners = owner_table + mesh->n_vertices + mesh->n_edges;
    } else {
        part->numbers = &mesh->cell_edges[4 * along + ends];
        part->stride = 12;
        part->owners = owner_table + mesh->n_vertices;
    }
}

static void list_parts(numbering *state)
{
    const sumac_mesh *mesh = state->space->mesh;
    const int degree = state->space->degree;
    int *slots = state->slots;
    for (int code = 0; code < int_power(3, mesh->dim); code++) {
        cell_part part = {.place = {code % 3, code / 3 % 3, code / 9}, .code = code, .slots = slots};
        describe_part(mesh->dim, &part);
        if (part.dim == mesh->dim) {
            part.n_slots = list_interior(degree, mesh->dim, slots);
        } else {
            part.n_slots = slots_between(degree, part.dim, part.corners, true, slots);
            find_part_in_mesh(mesh, state->owners, &part);
        }
        slots += part.n_slots;
        if (part.n_slots) state->parts[state->n_parts++] = part;
    }
}

static bool part_hangs(const sumac_space *space, sumac_index cell, const cell_part *part)
{
    const unsigned mask = space_cell_mask(space, cell);
    return mask && slot_hangs(mask, 2, space->mesh->dim, part->code);
}

static sumac_index *owner_of(const cell_part *part, sumac_index cell)
{
    return &part->owners[part->numbers[(int64_t)cell * part->stride]];
}

static sumac_status claim_parts(numbering *state)
{
    sumac_space *space = state->space;
    int64_t n_nodes = 0;
    for (sumac_index i = 0; i < space->mesh->n_cells; i++) {
        const sumac_index cell = space->cell_order[i];
        state->first_node[cell] = (sumac_index)n_nodes; /* unused if it overflows: the total is refused */
        uint32_t owned = 0;
        for (int p = 0; p < state->n_parts; p++) {
            const cell_part *part = &state->parts[p];
            if (part->owners) {
                if (*owner_of(part, cell) || part_hangs(space, cell, part)) continue;
                *owner_of(part, cell) = cell + 1;
            }
            owned |= 1U << p;
            n_nodes += part->n_slots;
        }
        state->owned_parts[cell] = owned;
    }
    return index_narrow(size_product(n_nodes, space->components), "unknowns", &space->n_unknowns);
}

static void number_owned_parts(const numbering *state, sumac_index cell)
{
    sumac_index *nodes = space_cell_map(state->space, cell), next = state->first_node[cell];
    for (int p = 0; p < state->n_parts; p++) {
        const cell_part *part = &state->parts[p];
        if (!(state->owned_parts[cell] >> p & 1)) continue;
        for (int i = 0; i < part->n_slots; i++) nodes[part->slots[i]] = next++;
    }
}

static void copy_along_link(const sumac_space *space, const mesh_link *link, bool inner)
{
    int to[FACE_SLOTS_MAX], from[FACE_SLOTS_MAX];
    const int count = slots_between(space->degree, link->dim, link->corners, inner, to);
    slots_between(space->degree, link->dim, link->source_corners, inner, from);
    sumac_index *nodes = space_cell_map(space, link->cell);
    const sumac_index *source = space_cell_map(space, link->source);
    for (int i = 0; i < count; i++) nodes[to[i]] = source[from[i]];
}

static void copy_other_parts(const numbering *state, sumac_index cell)
{
    const sumac_space *space = state->space;
    for (int p = 0; p < state->n_parts; p++) {
        const cell_part *part = &state->parts[p];
        if (state->owned_parts[cell] >> p & 1 || part_hangs(space, cell, part)) continue;
        mesh_link link = {.cell = cell, .source = *owner_of(part, cell) - 1, .dim = (uint8_t)part->dim};
        for (int k = 0; k < 1 << part->dim; k++) {
            link.corners[k] = part->corners[k];
            link.source_corners[k] =
                (uint8_t)corner_in_neighbour(space->mesh, cell, part->corners[k], link.source);
        }
        copy_along_link(space, &link, true);
    }
}

static void fill_map(const numbering *state)
{
    const sumac_space *space = state->space;
    const sumac_mesh *mesh = space->mesh;
#pragma omp parallel if ((int64_t)mesh->n_cells * space->nodes_per_cell > THREADED_SLOTS)
    {
#pragma omp for
        for (sumac_index cell = 0; cell < mesh->n_cells; cell++) number_owned_parts(state, cell);
#pragma omp for
        for (sumac_index i = 0; i < mesh->n_cells; i++) copy_other_parts(state, space->cell_order[i]);
    }
    for (int64_t i = 0; i < mesh->n_hanging_links; i++)
        copy_along_link(space, &mesh->hanging_links[i], false);
}

sumac_status numbering_along_curve(sumac_space *space)
{
    const sumac_mesh *mesh = space->mesh;
    space->map_components = 1;
    if (!mesh->n_cells) return SUMAC_OK;
    numbering state = {.space = space};
    sumac_status status = ALLOCATE(state.owners, (int64_t)mesh->n_vertices + mesh->n_edges + mesh->n_faces);
    if (!status) status = ALLOCATE(state.owned_parts, mesh->n_cells);
    if (!status) status = ALLOCATE(state.first_node, mesh->n_cells);
    if (!status) list_parts(&state);
    if (!status) status = claim_parts(&state);
    if (!status) status = ALLOCATE(space->map, (int64_t)mesh->n_cells * space->nodes_per_cell);
    if (!status) fill_map(&state);
    free(state.owners);
    free(state.owned_parts);
    free(state.first_node);
    return status;
}

/* The vertices, cells and topology of a conforming mesh after a red split of every cell.
 *
 * Each vertex, edge and face of the new mesh is a *piece* of the least entity of the old mesh that holds it,
 * its *host*. Pieces are numbered by the dimension of their hosts, and then host after host. So every cell
 * computes its children's numbers by itself, and nothing is searched or sorted.
 */
#include "core/threads.h"
#include "mesh/tags.h"
#include "refine/generation.h"

enum {
    MOST_PIECES = 54 /* of one dimension: the edges in a hexahedron */
};

/** The cells that share a host must agree on the order of its pieces. So a piece stands for one corner or
 * edge of its host, its key, and ranks as the mesh's number of that does among the host's. */
typedef struct {
    cell_entity host;
    uint32_t corners; /* a bit for each corner, which is a piece of dimension 0 */
    int8_t rank;      /* to which the rivals with a lower number than the key's add */
    uint8_t key_dim, key, n_rivals, rivals[MAX_SIDE_CORNERS];
} piece;

/** The pieces of one split. */
typedef struct {
    int counts[3], inner[3]; /* by dimension: all, and those that the cell's interior hosts */
    piece pieces[3][MOST_PIECES];
    uint8_t of_children[3][MAX_CHILDREN][MAX_EDGES]; /* the piece that each entity of a child is */
} pattern;

typedef struct {
    generation g;
    pattern patterns[MESH_MAX_BLOCKS][SPLIT_BISECTS];
    /* [faces + 1]: the quadrilaterals before each, which host a vertex and an edge more than triangles do;
     * NULL unless a 3D mesh has some. */
    sumac_index *squares;
    int64_t starts[3][3];              /* [piece's dimension][host's] */
    int64_t inner[3][MESH_MAX_BLOCKS]; /* where the pieces in the cells of a block start */
    sumac_index *makers; /* for each new vertex in an edge or face, the first cell that has it */
} refiner;

/** `corners` are the pieces at a piece's corners. A corner of the host is the key if there is one. Otherwise
 * an edge in a quadrilateral has the side on which it ends, and one in a triangle the side on which it does
 * not. */
static void choose_key(const reference_cell *shape, const pattern *p, piece *own)
{
    const unsigned held = corners_of_entity(shape, own->host);
    unsigned touched[4] = {0}; /* by dimension, a bit for each host of a corner */
    for (int k = 0; k < p->counts[0]; k++)
        if (own->corners >> k & 1) touched[p->pieces[0][k].host.dim] |= 1U << p->pieces[0][k].host.index;
    if (__builtin_popcount(own->corners) == 3 && !touched[0]) {
        own->rank = 3; /* the middle of a triangle */
        return;
    }
    own->key_dim = !touched[0];
    for (int i = 0; i < shape->n_entities[own->key_dim]; i++) {
        if (corners_of_entity(shape, (cell_entity){own->key_dim, i}) & ~held) continue;
        if ((touched[own->key_dim] >> i & 1) == (touched[0] || touched[2]))
            own->key = (uint8_t)i;
        else
            own->rivals[own->n_rivals++] = (uint8_t)i;
    }
}

static uint8_t find_piece(cell_split split, int child, cell_entity entity, pattern *p)
{
    const int d = entity.dim;
    const unsigned corners = corners_of_entity(split_child_shape(split, child), entity);
    piece own = {.host = split_host(split, child, corners)};
    for (int k = 0; d > 0 && k < MAX_CORNERS; k++)
        if (corners >> k & 1) own.corners |= 1U << p->of_children[0][child][k];
    for (int known = 0; known < p->counts[d]; known++) {
        const piece *other = &p->pieces[d][known];
        if (other->corners == own.corners && other->host.dim == own.host.dim &&
            other->host.index == own.host.index)
            return (uint8_t)known;
    }
    if (own.host.dim == split.shape->dim)
        own.rank = (int8_t)p->inner[d]++;
    else if (d > 0)
        choose_key(split.shape, p, &own);
    p->pieces[d][p->counts[d]] = own;
    return (uint8_t)p->counts[d]++;
}

static void find_pattern(cell_split split, pattern *p)
{
    for (int d = 0; d < split.shape->dim; d++)
        for (int child = 0; child < split_size(split); child++)
            for (int i = 0; i < split_child_shape(split, child)->n_entities[d]; i++)
                p->of_children[d][child][i] = find_piece(split, child, (cell_entity){d, i}, p);
}

/** How many pieces of dimension d the vertices, edges or faces before `host` have. */
static inline int64_t pieces_before(const refiner *r, int d, int host_dim, int64_t host)
{
    static const int hosted[3][3] = {{1, 1, 0}, {0, 2, 3}, {0, 0, 4}};
    return hosted[d][host_dim] * host + (host_dim == 2 && d < 2 && r->squares ? r->squares[host] : 0);
}

static sumac_status count_squares(refiner *r)
{
    const sumac_mesh *old = r->g.old;
    if (old->dim == 2 || (old->n_blocks == 1 && shape_is_simplex(old->blocks->geometry->cell)))
        return SUMAC_OK;
    const sumac_status status = ALLOCATE(r->squares, (int64_t)old->n_faces + 1);
    for (sumac_index cell = 0; !status && cell < old->n_cells; cell++) {
        const reference_cell *shape = mesh_shape_of(old, cell);
        for (int side = 0; side < shape_sides(shape); side++)
            if (shape_side(shape, side)->shape->tensor)
                r->squares[1 + face_of(old, (mesh_side){cell, side})] = 1;
    }
    for (sumac_index face = 0; !status && face < old->n_faces; face++)
        r->squares[face + 1] += r->squares[face];
    return status;
}

static sumac_status count_pieces(refiner *r, int d)
{
    const sumac_mesh *old = r->g.old;
    sumac_mesh *made = r->g.made;
    int64_t total = 0;
    for (int host = 0; host < old->dim; host++) {
        r->starts[d][host] = total;
        total += pieces_before(r, d, host, old->n_entities[host]);
    }
    for (int b = 0; b < old->n_blocks; b++) {
        r->inner[d][b] = total;
        total += (int64_t)old->blocks[b].n_cells * r->patterns[b]->inner[d];
    }
    sumac_status status = index_narrow(total,
                                       d == 0              ? "vertices"
                                       : d == old->dim - 1 ? "faces"
                                                           : "edges",
                                       &made->n_entities[d]);
    for (cell_block *block = made->blocks; !status && d > 0 && block < made->blocks + made->n_blocks; block++)
        status = ALLOCATE(block->entities[d], (int64_t)block->n_cells * block->geometry->cell->n_entities[d]);
    return status;
}

static sumac_status find_makers(refiner *r)
{
    const sumac_mesh *old = r->g.old;
    const sumac_status status = ALLOCATE(r->makers, r->inner[0][0]);
    for (const cell_block *block = old->blocks + old->n_blocks; !status && block-- > old->blocks;)
        for (int d = 1; d < old->dim; d++) {
            const reference_cell *shape = block->geometry->cell;
            const int n = shape->n_entities[d];
            for (int64_t row = block->n_cells - 1; (d == 1 || r->squares) && row >= 0; row--)
                for (int i = 0; i < n; i++)
                    if (d == 1 || shape->entities[d][i].shape->tensor)
                        r->makers[r->starts[0][d] + pieces_before(r, 0, d, block->entities[d][row * n + i])] =
                            (sumac_index)(block->first_cell + row);
        }
    return status;
}

static sumac_status prepare(refiner *r)
{
    const sumac_mesh *old = r->g.old;
    sumac_mesh *made = r->g.made;
    for (int b = 0; b < old->n_blocks; b++) {
        cell_split split = {.shape = old->blocks[b].geometry->cell};
        for (; split.way < (split.shape == &reference_tetrahedron ? SPLIT_BISECTS : 1); split.way++)
            find_pattern(split, &r->patterns[b][split.way]);
    }
    sumac_status status = count_squares(r);
    for (int d = 0; !status && d < old->dim; d++) status = count_pieces(r, d);
    made->n_faces = made->n_entities[made->dim - 1];
    if (!status) status = ALLOCATE(made->vertices, (int64_t)made->n_vertices * made->dim);
    if (!status) status = ALLOCATE(made->face_cells, made->n_faces);
    if (!status) status = ALLOCATE(made->boundary_sides, made->n_cells);
    return status ? status : find_makers(r);
}

static void number_pieces(const refiner *r, sumac_index cell, int b, const pattern *p,
                          sumac_index numbers[3][MOST_PIECES])
{
    const sumac_mesh *old = r->g.old;
    const int dim = old->dim;
    const sumac_index *entities[3] = {0};
    for (int d = 0; d < dim; d++) entities[d] = entities_of(old, d, cell);
    for (int d = 0; d < dim; d++) {
        const int64_t inner = r->inner[d][b] + (int64_t)(cell - old->blocks[b].first_cell) * p->inner[d];
        for (int k = 0; k < p->counts[d]; k++) {
            const piece *own = &p->pieces[d][k];
            const int host = own->host.dim;
            int64_t number =
                own->rank + (host == dim ? inner
                                         : r->starts[d][host] +
                                               pieces_before(r, d, host, entities[host][own->host.index]));
            for (int i = 0; i < own->n_rivals; i++)
                number += entities[own->key_dim][own->rivals[i]] < entities[own->key_dim][own->key];
            numbers[d][k] = (sumac_index)number;
        }
    }
}

static void make_vertices(const refiner *r, sumac_index cell, const pattern *p, const sumac_index *numbers)
{
    const sumac_mesh *made = r->g.made;
    for (int k = 0; k < p->counts[0]; k++) {
        const cell_entity host = p->pieces[0][k].host;
        if (host.dim == 0 || (host.dim < made->dim && r->makers[numbers[k]] != cell)) continue;
        const vec3 middle = generation_middle(&r->g, cell, host);
        for (int a = 0; a < made->dim; a++) made->vertices[(int64_t)numbers[k] * made->dim + a] = middle.x[a];
    }
}

static void split_cell(const refiner *r, sumac_index cell)
{
    const sumac_mesh *old = r->g.old, *made = r->g.made;
    const cell_split split = r->g.steps[cell].split;
    const int b = (int)(mesh_block_of(old, cell) - old->blocks), top = old->dim - 1;
    const pattern *p = &r->patterns[b][split.way];
    sumac_index numbers[3][MOST_PIECES] = {0};
    uint32_t face_cells[MOST_PIECES] = {0};
    number_pieces(r, cell, b, p, numbers);
    for (int k = 0; k < p->counts[top]; k++) __builtin_prefetch(&made->face_cells[numbers[top][k]], 1);
    make_vertices(r, cell, p, numbers[0]);
    for (int child = 0, n_children = split_size(split); child < n_children; child++) {
        const sumac_index own = generation_child(&r->g, cell, child);
        const cell_block *block = mesh_block_of(made, own);
        const int *n = block->geometry->cell->n_entities;
        for (int d = 0; d <= top; d++) {
            sumac_index *entities = block->entities[d] + (int64_t)(own - block->first_cell) * n[d];
            for (int i = n[d] - 1; i >= 0; i--) entities[i] = numbers[d][p->of_children[d][child][i]];
        }
        for (int side = 0; side < n[top]; side++)
            face_cells[p->of_children[top][child][side]] += (uint32_t)own + 1;
        for (int side = 0; old->boundary_sides[cell] && side < n[top]; side++) {
            const cell_entity host = p->pieces[top][p->of_children[top][child][side]].host;
            if (host.dim == top && side_is_boundary(old, (mesh_side){cell, host.index}))
                made->boundary_sides[own] |= 1U << side;
        }
    }
    for (int k = 0; k < p->counts[top]; k++) {
        if (p->pieces[top][k].host.dim > top) {
            made->face_cells[numbers[top][k]] = face_cells[k];
        } else {
#pragma omp atomic
            made->face_cells[numbers[top][k]] += face_cells[k];
        }
    }
}

sumac_status rebuild_uniformly(const sumac_mesh *mesh, const adapt_plan *plan, sumac_mesh **made)
{
    refiner *r = NULL;
    sumac_status status = ALLOCATE(r, 1);
    if (status) return status;
    r->g = (generation){.old = mesh, .marks = plan->marks, .uniform = true};
    status = generation_start(&r->g, NULL);
    if (!status) status = prepare(r);
    if (!status) {
        threads_copy(r->g.made->vertices, mesh->vertices,
                     (int64_t)sizeof(double) * mesh->n_vertices * mesh->dim);
#pragma omp parallel for num_threads(threads_if(r->g.made->n_cells > MESH_PARALLEL_MINIMUM))
        for (sumac_index cell = 0; cell < mesh->n_cells; cell++) split_cell(r, cell);
        status = generation_inherit(&r->g);
    }
    *made = generation_end(&r->g);
    free(r->squares);
    free(r->makers);
    free(r);
    return status;
}

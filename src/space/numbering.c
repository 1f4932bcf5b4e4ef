/* Our own numbering, for any shape and element. The first cell in the space's order that has a vertex, edge
 * or face numbers the nodes inside it. Their order starts at the entity's least vertex and runs toward the
 * lesser of its neighbours, so all cells agree on it without looking at each other. Vectors that were saved
 * on quadrilaterals or hexahedra depend on all this. */
#include "space/numbering.h"

#include "core/threads.h"
#include "mesh/side.h"

/* Each thread takes a run of the cells. The runs first claim their entities, and the earliest keeps each.
 * That tells where each run's numbers start, so they are the same for any number of runs. */
typedef struct {
    sumac_space *space;
    int n_runs;
    _Atomic int64_t *counts; /* [n_runs]: the nodes that each has claimed */
    /* [dimension][the mesh's entity, or cell]: its first node counted from 1, or before that the claim of its
     * run. Claims count up to 0, so what no other run claims is the last one's. */
    _Atomic sumac_index *marks[4];
} entity_numbers;

/* The cell at a place in the order. */
static inline sumac_index next_cell(const sumac_space *space, int64_t place)
{
    const sumac_mesh *mesh = space->mesh;
    for (int d = 0; d < mesh->dim && place + ORDER_LOOKAHEAD < mesh->n_cells; d++)
        __builtin_prefetch(entities_of(mesh, d, space->cell_order[place + ORDER_LOOKAHEAD]));
    return space->cell_order[place];
}

/* The marks of a cell's entities, in the order of its map. Those that hang get no nodes, and have NULL. */
static inline const entity_map *find_marks(const entity_numbers *numbers, sumac_index cell,
                                           _Atomic sumac_index **marks)
{
    const sumac_space *space = numbers->space;
    const entity_map *map = &space_block_of(space, cell)->map;
    const bool masked = space_cell_mask(space, cell);
    const sumac_index *entities[4] = {&cell, &cell, &cell, &cell};
    for (int d = 0; d < space->mesh->dim; d++) entities[d] = entities_of(space->mesh, d, cell);
    for (const map_entity *at = map->entities, *end = at + map->n_entities; at < end; at++)
        *marks++ = masked && space_node_hangs(space, cell, at->inner.dofs[0])
                       ? NULL
                       : &numbers->marks[at->dim][entities[at->dim][at->index]];
    return map;
}

static int64_t run_start(const entity_numbers *numbers, int run)
{
    return (int64_t)numbers->space->mesh->n_cells * run / numbers->n_runs;
}

static void claim_entities(const entity_numbers *numbers, int run)
{
    const sumac_index last = numbers->n_runs - 1, claim = run - last;
    int64_t count = 0;
    for (int64_t i = run_start(numbers, run), end = run_start(numbers, run + 1); i < end; i++) {
        _Atomic sumac_index *marks[MAX_ENTITIES];
        const entity_map *map = find_marks(numbers, next_cell(numbers->space, i), marks);
        for (int k = 0; k < map->n_entities; k++) {
            sumac_index before = marks[k] ? atomic_load_explicit(marks[k], memory_order_relaxed) : claim;
            while (before > claim && !atomic_compare_exchange_weak(marks[k], &before, claim)) continue;
            if (before <= claim) continue;
            count += map->entities[k].inner.count;
            if (before) numbers->counts[before + last] -= map->entities[k].inner.count;
        }
    }
    numbers->counts[run] += count;
}

/* Returns the number after the run's last. Numbers that overflow are wrong, but then that is refused. */
static int64_t number_entities(const entity_numbers *numbers, int run)
{
    const sumac_index claim = run - (numbers->n_runs - 1);
    int64_t next = 0;
    for (int earlier = 0; earlier < run; earlier++) next += numbers->counts[earlier];
    for (int64_t i = run_start(numbers, run), end = run_start(numbers, run + 1); i < end; i++) {
        _Atomic sumac_index *marks[MAX_ENTITIES];
        const entity_map *map = find_marks(numbers, next_cell(numbers->space, i), marks);
        for (int k = 0; k < map->n_entities; k++) {
            if (!marks[k] || atomic_load_explicit(marks[k], memory_order_relaxed) != claim) continue;
            atomic_store_explicit(marks[k], (sumac_index)(next < SUMAC_INDEX_MAX ? next + 1 : 1),
                                  memory_order_relaxed);
            next += map->entities[k].inner.count;
        }
    }
    return next;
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

static void fill_row(const entity_numbers *numbers, sumac_index cell)
{
    _Atomic sumac_index *marks[MAX_ENTITIES];
    const entity_map *map = find_marks(numbers, cell, marks);
    const sumac_index *vertices = vertices_of(numbers->space->mesh, cell);
    const int64_t row = entity_map_row(map, cell);
    for (int k = 0, n = map->n_entities; k < n; k++) {
        if (marks[k]) map->first[row + k] = atomic_load_explicit(marks[k], memory_order_relaxed) - 1;
        if (map->entities[k].n_orientations > 1)
            map->orientations[row + k] = (uint8_t)orientation_of(&map->entities[k], vertices);
    }
}

/* Returns the number of nodes. */
static int64_t fill_maps(const entity_numbers *numbers)
{
    int64_t n_nodes = 0;
#pragma omp parallel num_threads(numbers->n_runs)
    {
#pragma omp for
        for (int run = 0; run < numbers->n_runs - 1; run++) claim_entities(numbers, run);
#pragma omp for reduction(max : n_nodes)
        for (int run = 0; run < numbers->n_runs; run++) n_nodes = number_entities(numbers, run);
#pragma omp for
        for (sumac_index cell = 0; cell < numbers->space->mesh->n_cells; cell++) fill_row(numbers, cell);
    }
    return n_nodes;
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

sumac_status numbering_in_order(sumac_space *space)
{
    const sumac_mesh *mesh = space->mesh;
    entity_numbers numbers = {space, .n_runs = threads_if(mesh->n_cells > MESH_PARALLEL_MINIMUM)};
    sumac_status status = space_create_maps(space);
    if (!status) status = ALLOCATE(numbers.counts, numbers.n_runs);
    for (int d = 0; d <= mesh->dim && !status; d++)
        status = ALLOCATE(numbers.marks[d], d < mesh->dim ? mesh->n_entities[d] : mesh->n_cells);
    if (!status)
        status = index_narrow(size_product(fill_maps(&numbers), space->components), "unknowns",
                              &space->n_unknowns);
    for (int64_t i = 0; i < mesh->n_hanging_links && !status; i++)
        numbering_follow_link(space, &mesh->hanging_links[i], NULL);
    for (int d = 0; d < 4; d++) free((void *)numbers.marks[d]);
    free((void *)numbers.counts);
    return status;
}

sumac_status numbering_of_whole(sumac_space *space, named_pairs named)
{
    const sumac_mesh *mesh = space->mesh;
    const bool periodic = !space->unjoined && mesh_has_seam(mesh, named);
    periodic_seam seam = {0};
    sumac_status status = periodic ? seam_create(mesh, named, false, &seam) : SUMAC_OK;
    if (!status) status = space_copy_masks(space, seam.masks ? seam.masks : mesh->masks, NULL);
    if (!status) status = numbering_in_order(space);
    if (!status && periodic) status = numbering_join_periodic(space, &seam);
    if (!status && periodic) status = periodic_note_sides(space, &seam);
    seam_free(&seam);
    return status;
}

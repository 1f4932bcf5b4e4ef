#include "mesh/bodies/overlap.h"

#include "core/disjoint_sets.h"
#include "core/threads.h"

typedef struct {
    const open_faces *all;
    const vertex_cells *around;
    overlap_probe *probes; /* in the order of the tree of centres; not every face has one */
    face_tree probe_tree;
    const face_tree *inner_tree; /* the probes for inner cells, which have no vertex on an open face */
    sumac_index *outer_vertices; /* those of the open faces, with neighbours in space close together */
    int64_t n_outer_vertices;
    bool *on_surface; /* [n_vertices]: whether each is on an open face */

    /* These are empty until a point is found in two cells, which most meshes do not have. */
    double *skins; /* [faces] */
    face_tree skin_tree;
} searcher;

static void list_vertices(searcher *s, mesh_side side)
{
    sumac_index vertices[MAX_SIDE_CORNERS];
    for (int k = 0, n = side_vertices(s->all->mesh, side, vertices); k < n; k++) {
        if (!s->on_surface[vertices[k]]) s->outer_vertices[s->n_outer_vertices++] = vertices[k];
        s->on_surface[vertices[k]] = true;
    }
}

/** In the order of the tree of centres, so that each search finds the nodes of the last one in the cache. */
static sumac_status list_outer_vertices(searcher *s)
{
    const open_faces *all = s->all;
    sumac_status status = ALLOCATE(s->on_surface, all->mesh->n_vertices);
    if (!status) status = ALLOCATE(s->outer_vertices, all->mesh->n_vertices);
    for (int64_t i = 0; !status && i < all->centres.n_points; i++)
        list_vertices(s, all->faces[all->centres.points[i].id].side);
    for (int64_t i = 0; !status && all->centres.n_points < all->count && i < all->count; i++)
        list_vertices(s, all->faces[i].side);
    return status;
}

static sumac_status build_probe_tree(searcher *s)
{
    const open_faces *all = s->all;
    const int64_t count = all->centres.n_points;
    face_tree *tree = &s->probe_tree;
    face_tree_free(tree);
    const sumac_status status = ALLOCATE(tree->faces, count);
    if (status) return status;
#pragma omp parallel for schedule(dynamic, 1024) num_threads(threads_if(count > MESH_PARALLEL_MINIMUM))
    for (int64_t i = 0; i < count; i++) {
        const int64_t index = all->centres.points[i].id;
        const open_face *face = &all->faces[index];
        const double skin = s->skins ? s->skins[index] : skin_of_flat_face(all, face);
        /* The number of cells that cover a point is the same on both sides of a pair. */
        const bool wanted = face->pairing == FACE_ALONE &&
                            probe_place(all->mesh, face->side, skin, &s->probes[i], &tree->faces[i].hull);
        tree->faces[i].id = wanted ? i : -1;
        tree->faces[i].margin = wanted ? side_bulge(all->mesh, face->side) : 0;
    }
    for (int64_t i = 0; i < count; i++)
        if (tree->faces[i].id >= 0) tree->faces[tree->n_faces++] = tree->faces[i];
    return face_tree_build(tree);
}

/** One probe of each connected surface. A surface that gets among the inner cells either crosses an outer
 * cell on its way, or lies among them entirely. */
static sumac_status build_sample_tree(const searcher *s, face_tree *samples)
{
    const sumac_mesh *mesh = s->all->mesh;
    const tree_face *faces = s->probe_tree.faces, *end = faces + s->probe_tree.n_faces;
    sumac_index *surfaces = NULL;
    bool *sampled = NULL;
    int64_t capacity = 0;
    sumac_status status = disjoint_sets_create(mesh->n_vertices, &surfaces);
    if (!status) status = ALLOCATE(sampled, mesh->n_vertices);
    sumac_index vertices[MAX_SIDE_CORNERS] = {0};
    for (const tree_face *face = faces; !status && face < end; face++)
        for (int k = 1, n = side_vertices(mesh, s->probes[face->id].side, vertices); k < n; k++)
            disjoint_sets_join(surfaces, vertices[0], vertices[k]);
    for (const tree_face *face = faces; !status && face < end; face++) {
        side_vertices(mesh, s->probes[face->id].side, vertices);
        const sumac_index surface = disjoint_sets_find(surfaces, vertices[0]);
        if (sampled[surface]) continue;
        sampled[surface] = true;
        status = RESERVE(samples->faces, capacity, samples->n_faces + 1);
        if (!status) samples->faces[samples->n_faces++] = *face;
    }
    free(surfaces);
    free(sampled);
    if (samples->n_faces == 1) samples->n_faces = 0; /* the only surface is the outermost */
    return status ? status : face_tree_build(samples);
}

/** In the tree each face gets a margin of `reach` times its skin. */
static sumac_status build_skin_tree(searcher *s, double reach)
{
    const sumac_mesh *mesh = s->all->mesh;
    face_tree *tree = &s->skin_tree;
    face_tree_free(tree);
    tree->n_faces = s->all->centres.n_points;
    const sumac_status status = ALLOCATE(tree->faces, tree->n_faces);
    for (int64_t i = 0; !status && i < tree->n_faces; i++) {
        const int64_t index = s->all->centres.points[i].id;
        const mesh_side side = s->all->faces[index].side;
        tree->faces[i] =
            (tree_face){side_facet(mesh, side), reach * s->skins[index] + 2 * side_bulge(mesh, side), index};
    }
    return status ? status : face_tree_build(tree);
}

static sumac_status deepen_skins_of_chords(searcher *s)
{
    const open_faces *all = s->all;
    const int64_t count = all->centres.n_points;
    double *deeper = NULL;
    sumac_status status = build_skin_tree(s, CHORD_REACH);
    if (!status) status = ALLOCATE(deeper, all->count);
    if (status) return status;
#pragma omp parallel for schedule(dynamic, 1024) num_threads(threads_if(count > MESH_PARALLEL_MINIMUM))
    for (int64_t i = 0; i < count; i++) {
        const int64_t face = all->centres.points[i].id;
        deeper[face] = fmax(s->skins[face], skin_of_chord(all, s->skins, &s->skin_tree, face));
    }
    free(s->skins);
    s->skins = deeper;
    return build_skin_tree(s, 1);
}

/** The search from one cell, and what it finds. */
typedef struct {
    const searcher *search;
    sumac_index cell;
    bool ends_fan; /* see visit_probe */
    sumac_index other;
    vec3 position;
} cell_search;

static bool visit_skin(int64_t face, void *context)
{
    const cell_search *c = context;
    const open_faces *all = c->search->all;
    return side_distance(all->mesh, all->faces[face].side, c->position) <= c->search->skins[face];
}

static bool has_adjacent_open_sides(const sumac_mesh *mesh, sumac_index cell)
{
    const unsigned open = mesh->boundary_sides[cell];
    unsigned seen = 0;
    for (mesh_side side = {cell, 0}; (open & (open - 1)) && open >> side.side; side.side++) {
        const unsigned corners =
            side_is_boundary(mesh, side) ? entity_corner_bits(side_entity(mesh, side)) : 0;
        if (seen & corners) return true;
        seen |= corners;
    }
    return false;
}

static inline bool cells_share_vertex(const sumac_mesh *mesh, sumac_index a, sumac_index b)
{
    const sumac_index *ours = vertices_of(mesh, a), *theirs = vertices_of(mesh, b);
    const int n = shape_corners(mesh_shape_of(mesh, a)), m = shape_corners(mesh_shape_of(mesh, b));
    bool shared = false;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) shared |= ours[i] == theirs[j];
    return shared;
}

static bool visit_probe(int64_t face, void *context)
{
    cell_search *c = context;
    const sumac_mesh *mesh = c->search->all->mesh;
    const overlap_probe *probe = &c->search->probes[face];
    c->other = probe->side.cell;
    if (c->other == c->cell) return false;
    /* Cells with a common vertex overlap only where a body winds round that vertex more than once. Then the
     * cells beyond them overlap too, and are found. If there are none beyond, the fan ends in a cell with two
     * adjacent open sides, so only such a cell must be compared with its neighbours. */
    if (!c->ends_fan && cells_share_vertex(mesh, c->cell, c->other)) return false;
    vec3 points[PROBE_MAX_POINTS];
    for (int i = 0, count = probe_intersect(mesh, probe, c->cell, points); i < count; i++) {
        c->position = points[i];
        if (!face_tree_search_point(&c->search->skin_tree, c->position, visit_skin, c)) return true;
    }
    return false;
}

/** The first of a cell's vertices that is on an open face, or -1 for an inner cell. */
static inline sumac_index outer_vertex_of(const searcher *s, sumac_index cell)
{
    const sumac_index *vertices = vertices_of(s->all->mesh, cell);
    sumac_index found = -1;
    for (int k = shape_corners(mesh_shape_of(s->all->mesh, cell)) - 1; k >= 0; k--)
        found = s->on_surface[vertices[k]] ? vertices[k] : found;
    return found;
}

static bool search_from(const searcher *s, const face_tree *tree, sumac_index cell, cell_search *found)
{
    const sumac_mesh *mesh = s->all->mesh;
    cell_map map;
    cell_map_load(mesh, cell, &map);
    *found = (cell_search){.search = s, .cell = cell, .ends_fan = has_adjacent_open_sides(mesh, cell)};
    return face_tree_search(tree, &map, visit_probe, found);
}

/** The first cell that a probe runs through, whichever thread meets it. */
static bool search_cells(const searcher *s, cell_search *found)
{
    const sumac_mesh *mesh = s->all->mesh;
    const vertex_cells *around = s->around;
    const sumac_index n_inner_tried = s->inner_tree->n_faces ? mesh->n_cells : 0;
    sumac_index first = SUMAC_INDEX_MAX;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it does not see the use in the pragma
    const bool large = mesh->n_cells > MESH_PARALLEL_MINIMUM;
    if (!s->probe_tree.n_faces) return false;
#pragma omp parallel reduction(min : first) num_threads(threads_if(large))
    {
        cell_search own;
#pragma omp for schedule(dynamic, 128) nowait
        for (int64_t k = 0; k < s->n_outer_vertices; k++) {
            const sumac_index vertex = s->outer_vertices[k];
            for (int64_t i = around->start[vertex]; i < around->start[vertex + 1]; i++) {
                const sumac_index cell = around->cells[i];
                if (cell < first && outer_vertex_of(s, cell) == vertex &&
                    search_from(s, &s->probe_tree, cell, &own))
                    first = cell;
            }
        }
#pragma omp for schedule(dynamic, 4096)
        for (sumac_index cell = 0; cell < n_inner_tried; cell++) {
            cell_prefetch(mesh, (int64_t)cell + 4);
            if (cell < first && outer_vertex_of(s, cell) < 0 && search_from(s, s->inner_tree, cell, &own))
                first = cell;
        }
    }
    return first < SUMAC_INDEX_MAX &&
           search_from(s, outer_vertex_of(s, first) < 0 ? s->inner_tree : &s->probe_tree, first, found);
}

static sumac_status refuse(const sumac_mesh *mesh, sumac_index a, sumac_index b, vec3 position)
{
    return FAIL(SUMAC_ERROR_MESH,
                "%s and %s overlap: both cover %s. If that is a mistake, remove the cells that are there "
                "twice, or move the bodies apart. If both are meant to count, as in overset grids or an "
                "interference fit, set the option overlap to allow (--overlap allow, or SUMAC_OVERLAP_ALLOW)",
                cell_phrase(mesh, a < b ? a : b).text, cell_phrase(mesh, a < b ? b : a).text,
                point_phrase(mesh->dim, position).text);
}

/** A skin can be deeper than the outer cells, so this search takes all probes to all cells. */
static sumac_status search_below_curved_skins(searcher *s)
{
    cell_search found;
    s->inner_tree = &s->probe_tree;
    sumac_status status = skins_find(s->all, s->around, &s->skins);
    if (!status) status = build_skin_tree(s, 1);
    if (!status) status = build_probe_tree(s);
    if (status || !search_cells(s, &found)) return status;
    status = deepen_skins_of_chords(s); /* few meshes need this */
    if (!status) status = build_probe_tree(s);
    if (!status && search_cells(s, &found))
        status = refuse(s->all->mesh, found.cell, found.other, found.position);
    return status;
}

sumac_status open_faces_check_overlap(const open_faces *all, const vertex_cells *around)
{
    if (all->copies[0] >= 0) {
        const mesh_side side = all->faces[all->copies[0]].side;
        return refuse(all->mesh, side.cell, all->faces[all->copies[1]].side.cell,
                      side_middle(all->mesh, side));
    }
    face_tree samples = {0};
    searcher s = {.all = all, .around = around, .inner_tree = &samples};
    cell_search found;
    sumac_status status = ALLOCATE(s.probes, all->centres.n_points);
    if (!status) status = list_outer_vertices(&s);
    if (!status) status = build_probe_tree(&s);
    if (!status) status = build_sample_tree(&s, &samples);
    if (!status && search_cells(&s, &found)) status = search_below_curved_skins(&s);
    face_tree_free(&samples);
    free(s.on_surface);
    free(s.outer_vertices);
    free(s.skins);
    free(s.probes);
    face_tree_free(&s.probe_tree);
    face_tree_free(&s.skin_tree);
    return status;
}

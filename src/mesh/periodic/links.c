/* A face lies in a pair if the map takes each of its corners to a node that links join it to. That may take
 * several links, since a corner of the domain is the copy of only one other. */
#include "mesh/periodic/links.h"

#include <inttypes.h>

#include "core/disjoint_sets.h"
#include "core/key_table.h"
#include "mesh/periodic/fit.h"
#include "mesh/periodic/match.h"

typedef struct {
    int32_t pair;  /* -1 for a link between anything but faces */
    bool reversed; /* its sources lie on the pair's image */
    bool used;
    double tolerance;
} link_state;

typedef struct {
    const sumac_mesh *mesh;
    const node_links *given;
    periodic_table *table;
    link_state *states;   /* [n_links] */
    int64_t *node_links;  /* [n_nodes]: the link that lists each */
    sumac_index *classes; /* [n_nodes]: the same for those that links join */
    point_tree nodes;
    sumac_status status;
} link_reader;

static void drop_z(node_links *links)
{
    for (int64_t i = 0; i < links->n_nodes; i++) links->nodes[i].position.x[2] = 0;
    for (int64_t i = 0; i < links->n_links; i++)
        for (int a = 0; a < 3; a++) links->links[i].rows[a].x[2] = links->links[i].rows[2].x[a] = a == 2;
}

static sumac_status join_nodes(link_reader *r)
{
    const node_links *given = r->given;
    key_table ids = {.width = 1};
    sumac_index count = 0, *parents = NULL;
    sumac_status status = index_narrow(given->n_nodes, "periodic nodes", &count);
    if (!status) status = disjoint_sets_create(count, &parents);
    if (!status) status = ALLOCATE(r->classes, count);
    if (!status) status = ALLOCATE(r->nodes.points, count);
    for (sumac_index i = 0; !status && i < count; i++) {
        int64_t number = 0;
        status = key_table_insert(&ids, &given->nodes[i].id, &number);
        r->classes[i] = (sumac_index)number;
        if (i % 2) disjoint_sets_join(parents, r->classes[i - 1], r->classes[i]);
        r->nodes.points[r->nodes.n_points++] = (tree_point){given->nodes[i].position, i};
    }
    for (sumac_index i = 0; !status && i < count; i++)
        r->classes[i] = disjoint_sets_find(parents, r->classes[i]);
    key_table_free(&ids);
    free(parents);
    return status ? status : point_tree_build(&r->nodes);
}

static sumac_status refuse_link(const node_link *link, const char *cause)
{
    return FAIL(SUMAC_ERROR_MESH, "the periodic link of %s %" PRId64 " to %" PRId64 " %s",
                link->dim == 1 ? "curve" : "surface", link->number, link->source_number, cause);
}

static sumac_status choose_pair(const link_reader *r, const node_link *link, double noise, link_state *state)
{
    periodic_table *table = r->table;
    const link_nodes nodes = link_nodes_of(r->given->nodes + link->first, link->count, noise);
    rigid_map map;
    state->tolerance = nodes.tolerance;
    if (!link_nodes_fit(&nodes, r->mesh->dim, link->has_matrix ? link->rows : NULL, &map))
        return refuse_link(link, "is no translation, rotation or mirror image of its nodes");
    for (state->pair = 0; state->pair < table->n_pairs; state->pair++) {
        const rigid_map *known = &table->maps[state->pair], inverse = rigid_inverse(known);
        if (rigid_is_translation(known, 0) != rigid_is_translation(&map, 0)) continue;
        if (rigid_is_mirror(known) != rigid_is_mirror(&map)) continue;
        if (link_nodes_follow(&nodes, known)) return SUMAC_OK;
        state->reversed = link_nodes_follow(&nodes, &inverse);
        if (state->reversed) return SUMAC_OK;
    }
    return periodic_table_add_pair(table, map);
}

static sumac_status choose_pairs(link_reader *r)
{
    const node_links *given = r->given;
    point_rounding rounding = ROUNDING_START;
    for (int64_t i = 0; i < given->n_nodes; i++) rounding_include(&rounding, given->nodes[i].position);
    sumac_status status = ALLOCATE(r->states, given->n_links);
    if (!status) status = ALLOCATE(r->node_links, given->n_nodes);
    for (int64_t i = 0; !status && i < given->n_links; i++) {
        const node_link *link = &given->links[i];
        r->states[i].pair = -1;
        for (int64_t k = 0; k < link->count; k++) r->node_links[link->first + k] = i;
        if (link->dim != r->mesh->dim - 1) continue;
        if (link->is_unknown)
            status = refuse_link(link, "lists no nodes, and the file lacks its faces: give both a physical "
                                       "group, or save in version 4.1");
        if (link->count) status = choose_pair(r, link, rounding_noise(&rounding, r->mesh), &r->states[i]);
    }
    return status;
}

static void visit_at_corner(const link_reader *r, const facet *face, int k, point_visitor *visit,
                            void *context)
{
    point_tree_search_near(&r->nodes, face->corners[k], 1e-3 * facet_shortest_edge(face), visit, context);
}

static void visit_at_corners(const link_reader *r, mesh_side side, point_visitor *visit, void *context)
{
    const facet face = side_facet(r->mesh, side);
    for (int k = 0; k < face.count; k++) visit_at_corner(r, &face, k, visit, context);
}

/** Whether a node at a corner is joined to one at `target`. */
typedef struct {
    const link_reader *r;
    vec3 target;
    double tolerance;
    sumac_index class;
    bool found;
} partner_search;

static void compare_class(const tree_point *point, void *context)
{
    partner_search *search = context;
    search->found |= search->r->classes[point->id] == search->class;
}

static void search_partner(const tree_point *point, void *context)
{
    partner_search *search = context;
    search->class = search->r->classes[point->id];
    if (!search->found)
        point_tree_search_near(&search->r->nodes, search->target, search->tolerance, compare_class, search);
}

/* A corner on the axis of a rotation is its own partner, and need not be listed. */
static bool corners_have_partners(const link_reader *r, periodic_face face, double tolerance)
{
    const rigid_map *forward = &r->table->maps[face.pair],
                    map = face.is_image ? rigid_inverse(forward) : *forward;
    const facet straight = side_facet(r->mesh, face.place);
    for (int k = 0; k < straight.count; k++) {
        const vec3 x = straight.corners[k];
        partner_search search = {r, rigid_apply(&map, x), tolerance, 0, false};
        visit_at_corner(r, &straight, k, search_partner, &search);
        if (!search.found && vec3_distance(x, search.target) > tolerance) return false;
    }
    return true;
}

typedef struct {
    link_reader *r;
    periodic_face tried; /* the latest */
} face_trial;

static void try_link(const tree_point *point, void *context)
{
    face_trial *trial = context;
    link_reader *r = trial->r;
    const link_state *state = &r->states[r->node_links[point->id]];
    const periodic_face face = {trial->tried.place, state->pair, (point->id % 2 == 0) != state->reversed};
    if (r->status || face.pair < 0 ||
        (face.pair == trial->tried.pair && face.is_image == trial->tried.is_image))
        return;
    trial->tried = face;
    if (corners_have_partners(r, face, state->tolerance)) r->status = periodic_table_add_face(r->table, face);
}

static void find_faces(link_reader *r)
{
    const sumac_mesh *mesh = r->mesh;
    for (sumac_index cell = 0; !r->status && cell < mesh->n_cells; cell++)
        for (int side = 0; mesh->boundary_sides[cell] >> side; side++) {
            face_trial trial = {r, {{cell, side}, -1, 0}};
            if (side_is_boundary(mesh, trial.tried.place))
                visit_at_corners(r, trial.tried.place, try_link, &trial);
        }
}

/** A link to faces inside the mesh, or to a surface that was not saved, leaves a set of its pair empty. */
static sumac_status drop_empty_pairs(const link_reader *r)
{
    periodic_table *table = r->table;
    int32_t *numbers = NULL; /* first a bit for each set that has faces, then the pair's new number or -1 */
    const sumac_status status = ALLOCATE(numbers, table->n_pairs);
    if (status) return status;
    int64_t n_pairs = 0, n_faces = 0;
    for (int64_t i = 0; i < table->n_faces; i++)
        numbers[table->faces[i].pair] |= 1 << table->faces[i].is_image;
    for (int64_t pair = 0; pair < table->n_pairs; pair++) {
        table->maps[n_pairs] = table->maps[pair];
        numbers[pair] = numbers[pair] == 3 ? (int32_t)n_pairs++ : -1;
    }
    for (int64_t i = 0; i < table->n_faces; i++) {
        periodic_face face = table->faces[i];
        face.pair = numbers[face.pair];
        if (face.pair >= 0) table->faces[n_faces++] = face;
    }
    for (int64_t i = 0; i < r->given->n_links; i++)
        if (r->states[i].pair >= 0) r->states[i].pair = numbers[r->states[i].pair];
    table->n_pairs = n_pairs;
    table->n_faces = n_faces;
    free(numbers);
    return SUMAC_OK;
}

static void note_use(const tree_point *point, void *context)
{
    const link_reader *r = context;
    const int64_t link = r->node_links[point->id];
    r->states[link].used |= r->states[link].pair >= 0 || r->given->links[link].dim < r->mesh->dim - 1;
}

sumac_status periodic_table_from_links(const sumac_mesh *mesh, node_links *links, periodic_table *table,
                                       int64_t *dropped)
{
    link_reader r = {.mesh = mesh, .given = links, .table = table};
    if (mesh->dim == 2) drop_z(links);
    r.status = join_nodes(&r);
    if (!r.status) r.status = choose_pairs(&r);
    if (!r.status && table->n_pairs) find_faces(&r);
    if (!r.status) r.status = drop_empty_pairs(&r);
    if (!r.status) periodic_table_settle(table);
    for (int64_t i = 0; !r.status && i < table->n_faces; i++)
        visit_at_corners(&r, table->faces[i].place, note_use, &r);
    *dropped = 0;
    for (int64_t i = 0; !r.status && i < links->n_links; i++) *dropped += !r.states[i].used;
    free(r.states);
    free(r.node_links);
    free(r.classes);
    point_tree_free(&r.nodes);
    return r.status;
}

/* Each face is moved onto the other set of its pair. A face that coincides with it has its centre at the
 * moved centre, and one that is a half or a quarter of it has a corner there. */
#include "mesh/periodic/match.h"

#include "mesh/origins.h"

/* The trees hold the corners and the centre of each face. Place p of face f has the id PLACES f + p. */
enum {
    CENTRE = MAX_SIDE_CORNERS,
    PLACES
};

typedef struct {
    const sumac_mesh *mesh;
    const face_pair *pair;
    rigid_map maps[2]; /* from each set to the other */
    point_tree places[2];
    int *covered[2]; /* for each face: at how many of its corners a partner covers it */
    double noise;
    link_list *links;
    sumac_status status;
} matcher;

/** Only the root's vertices were ever stored, so only they show the digits. */
static sumac_status load_set(matcher *m, int set, point_rounding *rounding)
{
    const sumac_mesh *mesh = m->mesh;
    point_tree *tree = &m->places[set];
    sumac_status status = ALLOCATE(tree->points, m->pair->counts[set] * PLACES);
    if (!status) status = ALLOCATE(m->covered[set], m->pair->counts[set]);
    for (int64_t f = 0; !status && f < m->pair->counts[set]; f++) {
        const mesh_side face = m->pair->faces[set][f];
        if (!side_is_boundary(mesh, face))
            return FAIL(SUMAC_ERROR_ARGUMENT, "%s include a face of %s that does not lie in the boundary",
                        m->pair->name.text, cell_phrase(mesh, face.cell).text);
        const facet straight = side_facet(mesh, face);
        for (int k = 0; k < straight.count; k++) {
            tree->points[tree->n_points++] = (tree_point){straight.corners[k], PLACES * f + k};
            if (corner_is_of_root(mesh, face.cell, side_entity(mesh, face)->corners[k]))
                rounding_include(rounding, straight.corners[k]);
        }
        tree->points[tree->n_points++] = (tree_point){side_middle(mesh, face), PLACES * f + CENTRE};
    }
    return status ? status : point_tree_build(tree);
}

/** A face of one set, for which partners are sought in the other. */
typedef struct {
    matcher *m;
    int set;
    int64_t index;
    mesh_side face;
    facet straight; /* before it is moved */
    double tolerance;
    sumac_index much_finer; /* a cell with a corner at the centre that is too small to hang there, or -1 */
} moved_face;

/** Compares two faces at the nodes of the higher degree. `within` has the corners of `face` in the moved
 * face's reference cell. */
static bool curved_nodes_land(const moved_face *moved, mesh_side face, const facet *within)
{
    const sumac_mesh *mesh = moved->m->mesh;
    if (!curved_nodes_of(mesh, face.cell) && !curved_nodes_of(mesh, moved->face.cell)) return true;
    side_map ours, theirs;
    side_map_load(mesh, moved->face, &ours);
    side_map_load(mesh, face, &theirs);
    const side_map *higher = ours.cell.geometry->degree > theirs.cell.geometry->degree ? &ours : &theirs;
    vec3 at;
    for (int node = 0; node < higher->cell.geometry->n_dofs; node++) {
        if (!side_map_has_node(higher, node, &at)) continue;
        const vec3 here =
            vec3_add(ours.cell.origin, 1, side_map_evaluate(&ours, facet_point(within, at), NULL));
        const vec3 offset =
            higher == &theirs ? theirs.cell.nodes[node] : side_map_evaluate(&theirs, at, NULL);
        const vec3 there = vec3_add(theirs.cell.origin, 1, offset);
        if (vec3_distance(rigid_apply(&moved->m->maps[moved->set], here), there) > moved->tolerance)
            return false;
    }
    return true;
}

/** Whether a piece of the moved face (see side_piece) lands on `face`, and if so the link between the two. */
static bool piece_lands(const moved_face *moved, int piece, mesh_side face, mesh_link *link)
{
    const sumac_mesh *mesh = moved->m->mesh;
    const facet theirs = side_facet(mesh, face), unordered = side_piece(moved->straight.shape, piece);
    facet image = side_piece_facet(mesh, moved->face, piece), within = unordered;
    for (int k = 0; k < image.count; k++)
        image.corners[k] = rigid_apply(&moved->m->maps[moved->set], image.corners[k]);
    sumac_index order[MAX_SIDE_CORNERS] = {0};
    if (!facets_coincide(&theirs, &image, moved->tolerance, order) ||
        shape_orientation(theirs.shape, order, (const sumac_index[]){0, 1, 2, 3}) < 0)
        return false;
    *link = (mesh_link){.cell = face.cell, .source = moved->face.cell, .dim = (uint8_t)theirs.shape->dim};
    for (int k = 0; k < theirs.count; k++) {
        link->corners[k] = side_entity(mesh, face)->corners[k];
        link->source_corners[k] = side_entity(mesh, moved->face)->corners[order[k]];
        if (order[k] == piece) link->anchor = (uint8_t)(1 + link->corners[k]);
        within.corners[k] = unordered.corners[order[k]];
    }
    return curved_nodes_land(moved, face, &within);
}

static sumac_status check_facing(const moved_face *moved, mesh_side face)
{
    const matcher *m = moved->m;
    const sumac_mesh *mesh = m->mesh;
    if (face_of(mesh, face) == face_of(mesh, moved->face))
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s are on the same face of %s", m->pair->name.text,
                    cell_phrase(mesh, face.cell).text);
    const vec3 moved_normal = vec3_along(m->maps[moved->set].rows, side_outward_normal(mesh, moved->face));
    if (vec3_dot(moved_normal, side_outward_normal(mesh, face)) < 0) return SUMAC_OK;
    const bool translation = rigid_is_translation(&m->pair->map, 0);
    return FAIL(
        SUMAC_ERROR_MESH,
        "%s do not face each other: the %s puts %s on top of %s instead of beside it, since their normals "
        "then point the same way%s",
        m->pair->name.text, translation ? "translation" : "rotation or mirror image",
        cell_phrase(mesh, moved->face.cell).text, cell_phrase(mesh, face.cell).text,
        translation
            ? ". The cut faces of a sector need a rotation, which only a Gmsh file's $Periodic can give"
            : "");
}

/** Visits the other set's places at the moved face's centre. Faces that coincide are linked from set 1. */
static void try_place(const tree_point *point, void *context)
{
    moved_face *moved = context;
    matcher *m = moved->m;
    const int64_t index = point->id / PLACES;
    const mesh_side face = m->pair->faces[!moved->set][index];
    const bool whole = point->id % PLACES == CENTRE;
    const int n = moved->straight.count;
    if (m->status || (whole && moved->set == 0)) return;
    mesh_link link = {0};
    bool lands = whole && piece_lands(moved, WHOLE_FACE, face, &link);
    for (int piece = 0; !whole && !lands && piece < n; piece++)
        lands = piece_lands(moved, piece, face, &link);
    if (!lands) {
        const facet theirs = side_facet(m->mesh, face);
        if (!whole && mesh_is_tensor(m->mesh) &&
            facet_shortest_edge(&theirs) < 0.3 * facet_shortest_edge(&moved->straight))
            moved->much_finer = face.cell;
        return;
    }
    m->status = check_facing(moved, face);
    if (!m->status && !whole)
        m->status = mesh_require_tensor(m->mesh, "hanging nodes across a periodic pair");
    if (!m->status) m->status = link_list_add(m->links, link);
    m->covered[!moved->set][index] += n;
    m->covered[moved->set][moved->index] += whole ? n : 1;
}

static void match_face(matcher *m, int set, int64_t index)
{
    const sumac_mesh *mesh = m->mesh;
    const mesh_side face = m->pair->faces[set][index];
    const facet straight = side_facet(mesh, face);
    /* Refining does not bring the two sets closer, so the share of the thickness is the root's. Whatever the
     * noise, no point may be near two corners of a piece. */
    const double thickness =
                     ldexp(cell_thickness(mesh, face.cell), origin_halvings(origin_of(mesh, face.cell))),
                 tolerance = fmin(1e-4 * thickness + m->noise, 0.2 * facet_shortest_edge(&straight));
    moved_face moved = {m, set, index, face, straight, tolerance, -1};
    point_tree_search_near(&m->places[!set], rigid_apply(&m->maps[set], side_middle(mesh, face)),
                           moved.tolerance, try_place, &moved);
    if (m->status || moved.much_finer < 0 || m->covered[set][index] == straight.count) return;
    m->status =
        FAIL(SUMAC_ERROR_UNSUPPORTED,
             "%s do not match: there is a jump of two levels or more between %s and %s. Refine the coarse "
             "side, or give the mesh the pair before adapting it (sumac_mesh_make_periodic), which keeps "
             "the two sides within one level",
             m->pair->name.text, cell_phrase(mesh, face.cell).text, cell_phrase(mesh, moved.much_finer).text);
}

static sumac_status check_covered(const matcher *m, int set)
{
    const sumac_mesh *mesh = m->mesh;
    const bool translation = rigid_is_translation(&m->pair->map, 0);
    for (int64_t f = 0; f < m->pair->counts[set]; f++)
        if (m->covered[set][f] != shape_corners(side_entity(mesh, m->pair->faces[set][f])->shape))
            return FAIL(SUMAC_ERROR_MESH,
                        "%s do not match: the face of %s has no partner of its own under the %s%s",
                        m->pair->name.text, cell_phrase(mesh, m->pair->faces[set][f].cell).text,
                        translation ? "translation by " : "rotation or mirror image",
                        translation ? point_phrase(mesh->dim, m->maps[set].shift).text : "");
    return SUMAC_OK;
}

sumac_status periodic_match(const sumac_mesh *mesh, const face_pair *pair, link_list *links)
{
    matcher m = {mesh, pair, {pair->map, rigid_inverse(&pair->map)}, .links = links};
    point_rounding rounding = ROUNDING_START;
    for (int set = 0; !m.status && set < 2; set++) m.status = load_set(&m, set, &rounding);
    m.noise = rounding_noise(&rounding, mesh);
    for (int set = 1; set >= 0; set--)
        for (int64_t f = 0; !m.status && f < pair->counts[set]; f++)
            if (!m.covered[set][f]) match_face(&m, set, f);
    for (int set = 1; !m.status && set >= 0; set--) m.status = check_covered(&m, set);
    for (int set = 0; set < 2; set++) {
        point_tree_free(&m.places[set]);
        free(m.covered[set]);
    }
    return m.status;
}

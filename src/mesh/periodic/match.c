/* Each face is moved to the other side of its pair. A face that coincides with it has its centre at the moved
 * centre, and one that is a half or a quarter of it has a corner there. */
#include "mesh/periodic/match.h"

#include "mesh/origins.h"

enum {
    CENTRE = 4, /* a face's places are its corners and this; place p of face f has the id PLACES f + p */
    PLACES = 5
};

typedef struct {
    const sumac_mesh *mesh;
    const face_pair *pair;
    rigid_map maps[2]; /* from each side to the other */
    point_tree places[2];
    int *covered[2]; /* for each face: how much of it has a partner, where its number of corners means all */
    double noise;
    link_list *links;
    sumac_status status;
} matcher;

static int face_corners(const sumac_mesh *mesh)
{
    return 1 << (mesh->dim - 1);
}

static vec3 place_position(const sumac_mesh *mesh, mesh_side face, int place)
{
    if (place == CENTRE) return cell_span_middle(mesh, face.cell, span_of_side(mesh->dim, face.side));
    return side_corner_position(mesh, face, place);
}

double periodic_shortest_edge(const sumac_mesh *mesh, mesh_side face)
{
    double least = INFINITY;
    for (int k = 0; k < face_corners(mesh); k++)
        for (int step = 1; step <= k; step *= 2)
            if (k & step)
                least = fmin(least, vec3_distance(place_position(mesh, face, k),
                                                  place_position(mesh, face, k - step)));
    return least;
}

bool periodic_corner_is_of_root(const sumac_mesh *mesh, mesh_side face, int k)
{
    const mesh_origin origin = origin_of(mesh, face.cell);
    bool of_root = true;
    for (int a = 0; a < mesh->dim; a++)
        of_root &= (origin.offset[a] + (side_corner(face.side, k) >> a & 1)) % (1 << origin.level) == 0;
    return of_root;
}

/** Only the root's vertices were ever stored, so only they show the digits. */
static sumac_status load_side(matcher *m, int side, point_rounding *rounding)
{
    const sumac_mesh *mesh = m->mesh;
    const int n = face_corners(mesh);
    point_tree *tree = &m->places[side];
    sumac_status status = ALLOCATE(tree->points, m->pair->counts[side] * (n + 1));
    if (!status) status = ALLOCATE(m->covered[side], m->pair->counts[side]);
    for (int64_t f = 0; !status && f < m->pair->counts[side]; f++) {
        const mesh_side face = m->pair->faces[side][f];
        if (!side_is_boundary(mesh, face))
            return FAIL(SUMAC_ERROR_ARGUMENT, "%s include a face of %s that does not lie in the boundary",
                        m->pair->name.text, cell_phrase(mesh, face.cell).text);
        for (int k = 0; k <= n; k++) {
            const int place = k < n ? k : CENTRE;
            const vec3 position = place_position(mesh, face, place);
            tree->points[tree->n_points++] = (tree_point){position, PLACES * f + place};
            if (k < n && periodic_corner_is_of_root(mesh, face, k)) rounding_include(rounding, position);
        }
    }
    return status ? status : point_tree_build(tree);
}

/** A face of one side, seen at the other. Its grid has the points (i, j) / 2 of the face, for i and j to 2.
 */
typedef struct {
    matcher *m;
    int side;
    int64_t index;
    mesh_side face;
    double tolerance;
    bool has_middles; /* or only the corners of the grid are filled */
    vec3 grid[3][3];
    sumac_index much_finer; /* a cell with a corner at the centre that is too small to hang there, or -1 */
} moved_face;

typedef struct {
    int i, j;
} grid_point;

static void fill_grid(moved_face *moved, bool middles)
{
    const sumac_mesh *mesh = moved->m->mesh;
    const mesh_side face = moved->face;
    for (int j = 0; j <= (mesh->dim == 3 ? 2 : 0); j++)
        for (int i = 0; i <= 2; i++) {
            if (((i | j) & 1) != middles) continue;
            const int low = i / 2 + j / 2 * 2, high = (i + 1) / 2 + (j + 1) / 2 * 2;
            const cell_span span = span_between(side_corner(face.side, low), side_corner(face.side, high));
            const vec3 x =
                middles ? cell_span_middle(mesh, face.cell, span) : place_position(mesh, face, low);
            moved->grid[j][i] = rigid_apply(&moved->m->maps[moved->side], x);
        }
    moved->has_middles = middles;
}

/** Looks at every `step`-th point of the grid. */
static bool find_on_grid(const moved_face *moved, vec3 x, int step, grid_point *found)
{
    for (int j = 0; j <= (moved->m->mesh->dim == 3 ? 2 : 0); j += step)
        for (int i = 0; i <= 2; i += step) {
            *found = (grid_point){i, j};
            if (vec3_distance(moved->grid[j][i], x) <= moved->tolerance) return true;
        }
    return false;
}

/** Whether the corners of a face lie, in their order, on a square or a line of the grid that is `step` long.
 */
static bool corners_land(const moved_face *moved, mesh_side face, int step, grid_point *at)
{
    const sumac_mesh *mesh = moved->m->mesh;
    for (int k = 0; k < face_corners(mesh); k++) {
        if (!find_on_grid(moved, place_position(mesh, face, k), step, &at[k])) return false;
        for (int other = 0; other < k; other++)
            if (abs(at[k].i - at[other].i) + abs(at[k].j - at[other].j) !=
                ((k ^ other) == 3 ? 2 * step : step))
                return false;
    }
    return true;
}

/** The point (s, t) of a side, in the reference cell. */
static vec3 point_on_side(int side, double s, double t)
{
    const int normal = side / 2;
    vec3 point = {{0}};
    point.x[normal] = side & 1;
    point.x[normal == 0] = s;
    point.x[normal == 2 ? 1 : 2] = t;
    return point;
}

static bool curved_nodes_land(const moved_face *moved, mesh_side face, const grid_point *at)
{
    const sumac_mesh *mesh = moved->m->mesh;
    const int p = mesh->geometry_degree, first = corner_node(p, side_corner(face.side, 0));
    const int along_i = (corner_node(p, side_corner(face.side, 1)) - first) / p;
    const int along_j = (corner_node(p, side_corner(face.side, 2)) - first) / p;
    const double *nodes = mesh->curved_nodes + (int64_t)face.cell * nodes_per_cell(mesh) * mesh->dim;
    cell_map shape;
    cell_map_load(mesh, moved->face.cell, &shape);
    for (int j = 0; j <= (mesh->dim == 3 ? p : 0); j++)
        for (int i = 0; i <= p; i++) {
            const double s = p * at[0].i + i * (at[1].i - at[0].i) + j * (at[2].i - at[0].i);
            const double t = p * at[0].j + i * (at[1].j - at[0].j) + j * (at[2].j - at[0].j);
            const vec3 reference = point_on_side(moved->face.side, s / (2 * p), t / (2 * p));
            const vec3 here = vec3_add(shape.origin, 1, cell_map_evaluate(&shape, reference, NULL));
            const vec3 there = vec3_load(mesh->dim, nodes + (first + i * along_i + j * along_j) * mesh->dim);
            if (vec3_distance(rigid_apply(&moved->m->maps[moved->side], here), there) > moved->tolerance)
                return false;
        }
    return true;
}

static mesh_link link_from_grid(const moved_face *moved, mesh_side face, int step, const grid_point *at)
{
    const int n = face_corners(moved->m->mesh);
    mesh_link link = {.cell = face.cell, .source = moved->face.cell, .dim = (uint8_t)(n / 2)};
    for (int k = 0; k < n; k++) {
        const grid_point across = at[k ^ (n - 1)];
        const int source_k = (at[k].i > across.i) + 2 * (at[k].j > across.j);
        link.corners[k] = (uint8_t)side_corner(face.side, k);
        link.source_corners[k] = (uint8_t)side_corner(moved->face.side, source_k);
        if (step == 1 && !((at[k].i | at[k].j) & 1)) link.anchor = (uint8_t)(1 + link.corners[k]);
    }
    return link;
}

static vec3 reference_corner(int corner)
{
    return (vec3){{corner & 1, corner >> 1 & 1, corner >> 2}};
}

/** Whether the corners of a side run counterclockwise, seen from outside their cell. */
static bool runs_counterclockwise(int dim, int side, const uint8_t *corners)
{
    const vec3 origin = reference_corner(corners[0]);
    const vec3 first = vec3_minus(reference_corner(corners[1]), origin);
    const vec3 second = dim == 3 ? vec3_minus(reference_corner(corners[2]), origin) : reference_corner(4);
    return (vec3_cross(first, second).x[side / 2] > 0) == (side & 1);
}

/* No cell is inside out, so two faces that face each other run in opposite senses. */
static sumac_status check_facing(const moved_face *moved, mesh_side face, const mesh_link *link)
{
    const matcher *m = moved->m;
    const sumac_mesh *mesh = m->mesh;
    if (face_of(mesh, face) == face_of(mesh, moved->face))
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s are on the same face of %s", m->pair->name.text,
                    cell_phrase(mesh, face.cell).text);
    const bool opposite = runs_counterclockwise(mesh->dim, face.side, link->corners) !=
                          runs_counterclockwise(mesh->dim, moved->face.side, link->source_corners);
    if (opposite != rigid_is_mirror(&m->pair->map)) return SUMAC_OK;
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

/** Visits the other side's places at the moved face's centre. Faces that coincide are linked from side 1. */
static void try_place(const tree_point *point, void *context)
{
    moved_face *moved = context;
    matcher *m = moved->m;
    const int64_t index = point->id / PLACES;
    const mesh_side face = m->pair->faces[!moved->side][index];
    const int step = point->id % PLACES == CENTRE ? 2 : 1, n = face_corners(m->mesh);
    if (m->status || (step == 2 && moved->side == 0)) return;
    if (step == 1 && !moved->has_middles) fill_grid(moved, true);
    grid_point at[4] = {{0}};
    if (!corners_land(moved, face, step, at)) {
        if (step == 1 &&
            periodic_shortest_edge(m->mesh, face) < 0.3 * periodic_shortest_edge(m->mesh, moved->face))
            moved->much_finer = face.cell;
        return;
    }
    if (m->mesh->curved_nodes && !curved_nodes_land(moved, face, at)) return;
    const mesh_link link = link_from_grid(moved, face, step, at);
    m->status = check_facing(moved, face, &link);
    if (!m->status) m->status = link_list_add(m->links, link);
    m->covered[!moved->side][index] += n;
    m->covered[moved->side][moved->index] += step == 2 ? n : 1;
}

/* Refining does not bring the two sides closer, so the share of the thickness is the root's. Whatever the
 * noise, no point may be near two points of the grid. */
static double tolerance_of(const matcher *m, mesh_side face)
{
    const double thickness = ldexp(cell_thickness(m->mesh, face.cell), origin_of(m->mesh, face.cell).level);
    return fmin(1e-4 * thickness + m->noise, 0.2 * periodic_shortest_edge(m->mesh, face));
}

static void match_face(matcher *m, int side, int64_t index)
{
    const sumac_mesh *mesh = m->mesh;
    const mesh_side face = m->pair->faces[side][index];
    moved_face moved = {m, side, index, face, tolerance_of(m, face), .much_finer = -1};
    fill_grid(&moved, false);
    const vec3 centre = rigid_apply(&m->maps[side], place_position(mesh, face, CENTRE));
    tree_region region = {.box = {centre, centre}};
    bounds_widen(&region.box, 0, moved.tolerance);
    point_tree_search(&m->places[!side], &region, try_place, &moved);
    if (m->status || moved.much_finer < 0 || m->covered[side][index] == face_corners(mesh)) return;
    m->status =
        FAIL(SUMAC_ERROR_UNSUPPORTED,
             "%s do not match: there is a jump of two levels or more between %s and %s. Refine the coarse "
             "side, or give the mesh the pair before adapting it (sumac_mesh_make_periodic), which keeps "
             "the two sides within one level",
             m->pair->name.text, cell_phrase(mesh, face.cell).text, cell_phrase(mesh, moved.much_finer).text);
}

static sumac_status check_covered(const matcher *m, int side)
{
    const sumac_mesh *mesh = m->mesh;
    const bool translation = rigid_is_translation(&m->pair->map, 0);
    for (int64_t f = 0; f < m->pair->counts[side]; f++)
        if (m->covered[side][f] != face_corners(mesh))
            return FAIL(SUMAC_ERROR_MESH,
                        "%s do not match: the face of %s has no partner of its own under the %s%s",
                        m->pair->name.text, cell_phrase(mesh, m->pair->faces[side][f].cell).text,
                        translation ? "translation by " : "rotation or mirror image",
                        translation ? point_phrase(mesh->dim, m->maps[side].shift).text : "");
    return SUMAC_OK;
}

sumac_status periodic_match(const sumac_mesh *mesh, const face_pair *pair, link_list *links)
{
    matcher m = {mesh, pair, {pair->map, rigid_inverse(&pair->map)}, .links = links};
    point_rounding rounding = rounding_start();
    for (int side = 0; !m.status && side < 2; side++) m.status = load_side(&m, side, &rounding);
    m.noise = rounding_noise(&rounding, mesh);
    for (int side = 1; side >= 0; side--)
        for (int64_t f = 0; !m.status && f < pair->counts[side]; f++)
            if (!m.covered[side][f]) match_face(&m, side, f);
    for (int side = 1; !m.status && side >= 0; side--) m.status = check_covered(&m, side);
    for (int side = 0; side < 2; side++) {
        point_tree_free(&m.places[side]);
        free(m.covered[side]);
    }
    return m.status;
}

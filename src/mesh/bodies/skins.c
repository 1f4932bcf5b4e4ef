/* How far the true surface may lie from each open face.
 *
 * The facets of a hole are chords, which cut off a part of the hole. A shaft that fills the hole with other
 * facets therefore reaches into the cells around it. A chord of width w whose neighbours bend away by the
 * angle t lies w t / 8 from its arc, and up to w t / 4 if they are narrower. The chords of a convex surface
 * lie inside it, and need a skin only because the surface may become concave within one.
 */
#include "core/disjoint_sets.h"
#include "core/threads.h"
#include "mesh/bodies/overlap.h"

/* In radians. A hole has at least four facets. The bends of one with six or more are gentle. */
static const double SHARPEST_BEND = 1.7, GENTLE_BEND = 1.1, FAINTEST_BEND = 1e-4;

/* Shares of a cell's thickness, of a curved face's bulge, and of the width of a face among loose cells. */
static const double OF_THICKNESS = 1e-3, OF_BULGE = 0.25, OF_LOOSE_WIDTH = 0.25;

/* Of a cell's thickness. Coordinates whose last digit is worth more are likelier to be exact than rounded. */
static const double MOST_ROUNDING = 1e-2;

/** The longest edge that leads away from one rim of a face or, with -1, the longest of all. */
static double width_across(const facet *face, int rim)
{
    const unsigned on_rim = rim < 0 ? 0 : entity_corner_bits(shape_side(face->shape, rim));
    double width = 0;
    for (int edge = 0; edge < face->shape->n_entities[1]; edge++)
        if (rim < 0 || __builtin_popcount(on_rim & entity_corner_bits(&face->shape->entities[1][edge])) == 1)
            width = fmax(width, facet_edge_length(face, edge));
    return width;
}

/** Rounding moves all points of a plane alike if the plane is perpendicular to an axis. */
static bool is_slanted(const facet *face)
{
    bounds box = bounds_empty();
    for (int k = 0; k < face->count; k++) bounds_include(&box, face->corners[k]);
    bool slanted = true;
    for (int a = 0; a <= face->shape->dim; a++) slanted &= box.lower.x[a] < box.upper.x[a];
    return slanted;
}

double skin_of_flat_face(const open_faces *all, const open_face *face)
{
    const facet corners = side_facet(all->mesh, face->side);
    double noise = open_face_noise(all, &corners);
    const double rounded = fmin(all->short_noise, MOST_ROUNDING * face->thickness);
    if (rounded > noise && is_slanted(&corners)) noise = rounded;
    return OF_THICKNESS * face->thickness + same_place_tolerance(width_across(&corners, -1), noise);
}

double skin_among_loose_cells(const sumac_mesh *mesh, mesh_side side)
{
    const facet corners = side_facet(mesh, side);
    return OF_LOOSE_WIDTH * width_across(&corners, -1);
}

double side_distance(const sumac_mesh *mesh, mesh_side side, vec3 position)
{
    side_map map;
    vec3 at, tangents[2];
    side_map_load(mesh, side, &map);
    return side_map_project(&map, position, &at, tangents);
}

double side_bulge(const sumac_mesh *mesh, mesh_side side)
{
    if (!mesh_block_of(mesh, side.cell)->nodes) return 0;
    side_map map;
    side_map_load(mesh, side, &map);
    facet straight = side_facet(mesh, side);
    for (int k = 0; k < straight.count; k++)
        straight.corners[k] = vec3_minus(straight.corners[k], map.cell.origin);
    double bulge = 0;
    vec3 at;
    for (int node = 0; node < map.cell.geometry->n_dofs; node++)
        if (side_map_has_node(&map, node, &at))
            bulge = fmax(bulge, vec3_distance(map.cell.nodes[node], facet_point(&straight, at)));
    return bulge;
}

enum {
    RIMS = MAX_SIDE_CORNERS /* rim r of the open face f has the index RIMS f + r */
};

typedef struct {
    int64_t next; /* the rim of the face that the surface goes on with, or -1 */
    double bend;  /* the angle between the two faces; positive if the surface is concave */
} rim;

typedef struct {
    const open_faces *all;
    const vertex_cells *around;
    int64_t *first_faces; /* [n_cells] */
    rim *rims;            /* [faces][RIMS] */
    double *sags;         /* [faces][RIMS]: the distance from the arc that leads away from each rim */
} surface;

static const reference_cell *shape_at_rim(const open_faces *all, int64_t index)
{
    return side_entity(all->mesh, all->faces[index / RIMS].side)->shape;
}

static bool is_lone_rim(const open_faces *all, int64_t index)
{
    return all->faces[index / RIMS].pairing == FACE_ALONE &&
           index % RIMS < shape_sides(shape_at_rim(all, index));
}

/** The lesser and the greater vertex of a rim. In 2D they are the same. */
static void rim_ends(const open_faces *all, int64_t index, sumac_index ends[2])
{
    const reference_entity *entity = shape_side(shape_at_rim(all, index), (int)(index % RIMS));
    sumac_index vertices[MAX_SIDE_CORNERS];
    side_vertices(all->mesh, all->faces[index / RIMS].side, vertices);
    const sumac_index a = vertices[entity->corners[0]], b = vertices[entity->corners[entity->shape->dim]];
    ends[0] = a < b ? a : b;
    ends[1] = a < b ? b : a;
}

/** At the middle of a rim: the face's outward normal, and the direction out of the face over the rim. */
static void rim_directions(const open_faces *all, int64_t index, vec3 *normal, vec3 *onward)
{
    const mesh_side side = all->faces[index / RIMS].side;
    const reference_cell *shape = shape_at_rim(all, index);
    const double *out = shape->normals[index % RIMS];
    side_map map;
    vec3 middle, tangents[2];
    side_map_load(all->mesh, side, &map);
    shape_entity_centre(shape, shape_side(shape, (int)(index % RIMS)), middle.x);
    side_map_evaluate(&map, middle, tangents);
    const vec3 across = vec3_unit(vec3_cross(tangents[0], tangents[1]));
    const vec3 along_rim = vec3_add(vec3_scale(out[0], tangents[1]), -out[1], tangents[0]);
    *onward = vec3_unit(vec3_cross(along_rim, across));
    *normal = vec3_scale(side_sense(mesh_shape_of(all->mesh, side.cell), side.side), across);
}

/** Of the faces on a rim that have nothing on their outer side, the one that goes on most smoothly. */
static rim follow_rim(const surface *s, int64_t own)
{
    const open_faces *all = s->all;
    const sumac_mesh *mesh = all->mesh;
    sumac_index ends[2], theirs[2];
    rim_ends(all, own, ends);
    const sumac_index pivot = ends[valence(s->around, ends[0]) >= valence(s->around, ends[1])];
    vec3 normal, onward, next_normal, back;
    rim_directions(all, own, &normal, &onward);
    rim best = {-1, SHARPEST_BEND};
    for (int64_t i = s->around->start[pivot]; i < s->around->start[pivot + 1]; i++) {
        const sumac_index cell = s->around->cells[i];
        const int64_t first = RIMS * s->first_faces[cell],
                      end = first + RIMS * (int64_t)__builtin_popcount(mesh->boundary_sides[cell]);
        for (int64_t other = first; other < end; other++) {
            if (other == own || !is_lone_rim(all, other)) continue;
            rim_ends(all, other, theirs);
            if (theirs[0] != ends[0] || theirs[1] != ends[1]) continue;
            rim_directions(all, other, &next_normal, &back);
            const double bend = atan2(-vec3_dot(onward, next_normal), vec3_dot(normal, next_normal));
            if (fabs(bend) < fabs(best.bend)) best = (rim){other, bend};
        }
    }
    return best.next < 0 ? (rim){-1, 0} : best;
}

static facet facet_of(const surface *s, int64_t face)
{
    return side_facet(s->all->mesh, s->all->faces[face].side);
}

static double chord_width(const facet *face, int own_rim)
{
    if (face->shape->tensor) return width_across(face, own_rim);
    /* The edges of a thin triangle may run almost along the rim. */
    return fmin(width_across(face, own_rim), 2 * facet_edge_distance(face, own_rim, face->corners[own_rim]));
}

static double width_from(const surface *s, int64_t index)
{
    const facet corners = facet_of(s, index / RIMS);
    return chord_width(&corners, (int)(index % RIMS));
}

/** The rim across the face. A triangle has none, and gives its unused entry, where the surface ends. */
static int64_t opposite_rim(const surface *s, int64_t index)
{
    if (!shape_at_rim(s->all, index)->tensor) return index / RIMS * RIMS + RIMS - 1;
    return index % 2 ? index - 1 : index + 1;
}

/** A facet that was refined is a flat row of faces. For the face that such a row enters at the rim `index`,
 * this is where it enters the next one, or -1 if it bends there by more than a tenth of `bend`. */
static int64_t next_in_row(const surface *s, int64_t index, double bend)
{
    const int64_t far = opposite_rim(s, index), next = s->rims[far].next;
    return next >= 0 && s->rims[next].next == far && fabs(s->rims[far].bend) < bend / 10 ? next : -1;
}

typedef struct {
    double width;
    bool is_chord; /* it ends in another concave bend */
} flat_row;

static flat_row measure_row(const surface *s, int64_t start, double bend)
{
    flat_row row = {0};
    for (int64_t index = start; index >= 0;) {
        row.width += width_from(s, index);
        row.is_chord = s->rims[opposite_rim(s, index)].bend >= bend / 10;
        index = next_in_row(s, index, bend);
        if (index == start) break;
    }
    return row;
}

/** A lone bend between two flat rows is a corner. Only two in a row make an arc. */
static void spread_bend(surface *s, int64_t start)
{
    const rim at = s->rims[start];
    double width = width_from(s, start);
    if (at.bend < GENTLE_BEND) {
        const flat_row own = measure_row(s, start, at.bend), other = measure_row(s, at.next, at.bend);
        if (own.is_chord || other.is_chord) width = fmax(width, fmin(own.width, 2 * other.width));
    }
    double reached = 0;
    for (int64_t index = start; index >= 0 && reached < 0.999 * width;
         index = next_in_row(s, index, at.bend)) {
        s->sags[index] = fmax(s->sags[index], width * at.bend / 4);
        reached += width_from(s, index);
    }
}

/** A facet that was cut into triangles has no rows, but is a patch in one plane. */
typedef struct {
    int64_t rim;    /* the concave one of its outline that gives its triangle the deepest sag */
    double deepest; /* that sag, or 0 if it has no such rim */
    double width;   /* across that rim */
    bool is_chord;  /* its outline has another gentle bend */
} flat_patch;

static bool has_gentle_bend(const surface *s, int64_t index)
{
    return !shape_at_rim(s->all, index)->tensor && s->rims[index].next >= 0 &&
           fabs(s->rims[index].bend) < GENTLE_BEND;
}

/** Joins the triangles that lie in one plane, as far as rounding shows. Returns the number of patches. */
static sumac_index number_patches(const surface *s, sumac_index *numbers)
{
    for (int64_t index = 0; index < RIMS * s->all->count; index++) {
        const rim at = s->rims[index];
        if (has_gentle_bend(s, index) && has_gentle_bend(s, at.next) &&
            fabs(at.bend) * width_from(s, index) <
                4 * skin_of_flat_face(s->all, &s->all->faces[index / RIMS]))
            disjoint_sets_join(numbers, (sumac_index)(index / RIMS), (sumac_index)(at.next / RIMS));
    }
    return disjoint_sets_number(numbers, (sumac_index)s->all->count);
}

static bool bends_to_other_patch(const surface *s, const sumac_index *numbers, int64_t index)
{
    return has_gentle_bend(s, index) && numbers[s->rims[index].next / RIMS] != numbers[index / RIMS];
}

static void widen_patch(const surface *s, const sumac_index *numbers, int64_t face, flat_patch *patch)
{
    const facet own = facet_of(s, face), first = facet_of(s, patch->rim / RIMS);
    double distances[3];
    for (int k = 0; k < 3; k++) {
        distances[k] = facet_edge_distance(&first, (int)(patch->rim % RIMS), own.corners[k]);
        patch->width = fmax(patch->width, distances[k]);
    }
    for (int k = 0; k < 3; k++)
        patch->is_chord |= bends_to_other_patch(s, numbers, RIMS * face + k) &&
                           distances[(k + 1) % 3] + distances[(k + 2) % 3] > width_from(s, patch->rim) / 4;
}

/** Sets `sags`, [faces], as spread_bend does for rows. A patch may have any outline, so one bend stands for
 * those in all directions. */
static sumac_status spread_over_patches(const surface *s, const sumac_index *numbers, sumac_index n_patches,
                                        double *sags)
{
    const int64_t count = s->all->count;
    flat_patch *patches = NULL;
    const sumac_status status = ALLOCATE(patches, n_patches);
    for (int64_t index = 0; !status && index < RIMS * count; index++) {
        flat_patch *patch = &patches[numbers[index / RIMS]];
        const double sag =
            bends_to_other_patch(s, numbers, index) ? s->rims[index].bend * width_from(s, index) : 0;
        if (sag > patch->deepest) *patch = (flat_patch){.rim = index, .deepest = sag};
    }
    for (int64_t face = 0; !status && face < count; face++)
        if (patches[numbers[face]].deepest > 0) widen_patch(s, numbers, face, &patches[numbers[face]]);
    for (int64_t face = 0; !status && face < count; face++) {
        const flat_patch *own = &patches[numbers[face]];
        if (own->deepest == 0) continue;
        const rim at = s->rims[own->rim];
        const flat_patch *other = &patches[numbers[at.next / RIMS]];
        if (own->is_chord || other->is_chord)
            sags[face] = fmin(own->width, 2 * fmax(other->width, width_from(s, at.next))) * at.bend / 2;
    }
    free(patches);
    return status;
}

/** The triangle that a patch was before it was refined, if their areas agree. */
typedef struct {
    facet outline;
    double reaches[3]; /* how far each corner lies from those that were found before it */
    double area;       /* of the patch */
    double sags[MAX_SIDE_CORNERS];
} coarse_facet;

static double triangle_area(const facet *face)
{
    const vec3 *x = face->corners;
    return vec3_length(vec3_cross(vec3_minus(x[1], x[0]), vec3_minus(x[2], x[0]))) / 2;
}

/** The point of a triangle that is farthest from a point or a line is a corner. So corner 0 is the farthest
 * from any vertex, corner 1 from corner 0, and corner 2 from the line through both. */
static void seek_corner(const facet *face, int corner, coarse_facet *coarse)
{
    if (!coarse->outline.count) coarse->outline = *face;
    if (corner == 0) coarse->area += triangle_area(face);
    for (const vec3 *x = face->corners; x < face->corners + 3; x++) {
        const double reach = corner == 2 ? facet_edge_distance(&coarse->outline, 2, *x)
                                         : vec3_distance(coarse->outline.corners[1 - corner], *x);
        if (reach <= coarse->reaches[corner]) continue;
        coarse->reaches[corner] = reach;
        coarse->outline.corners[corner] = *x;
    }
}

/** Gives the bend at a rim in a patch's outline to the edge of the coarse facet that it lies in. */
static void add_bend(const surface *s, int64_t index, coarse_facet *coarse)
{
    const facet own = facet_of(s, index / RIMS);
    const vec3 middle = vec3_scale(
        0.5, vec3_add(own.corners[(index % RIMS + 1) % 3], 1, own.corners[(index % RIMS + 2) % 3]));
    int edge = 0;
    for (int k = 1; k < 3; k++)
        if (facet_edge_distance(&coarse->outline, k, middle) <
            facet_edge_distance(&coarse->outline, edge, middle))
            edge = k;
    coarse->sags[edge] =
        fmax(coarse->sags[edge], chord_width(&coarse->outline, edge) * s->rims[index].bend / 4);
}

/** Raises `sags`, [faces], in each triangular patch to what its concave bends gave it as a single face, so
 * that refining a mesh does not make it overlap. */
static sumac_status restore_coarse_facets(const surface *s, const sumac_index *numbers, sumac_index n_patches,
                                          double *sags)
{
    coarse_facet *facets = NULL;
    const sumac_status status = ALLOCATE(facets, n_patches);
    const int64_t count = status ? 0 : s->all->count;
    for (int corner = 0; corner < 3; corner++)
        for (int64_t face = 0; face < count; face++) {
            const facet own = facet_of(s, face);
            if (own.shape == &reference_triangle) seek_corner(&own, corner, &facets[numbers[face]]);
        }
    for (int64_t index = 0; index < RIMS * count; index++) {
        const rim at = s->rims[index];
        coarse_facet *coarse = &facets[numbers[index / RIMS]];
        if (at.bend > FAINTEST_BEND && numbers[at.next / RIMS] != numbers[index / RIMS] &&
            fabs(triangle_area(&coarse->outline) - coarse->area) < 0.01 * coarse->area)
            add_bend(s, index, coarse);
    }
    for (int64_t face = 0; face < count; face++)
        sags[face] = fmax(sags[face], bulges_combine(&reference_triangle, facets[numbers[face]].sags));
    free(facets);
    return status;
}

static sumac_status find_sags_of_patches(const surface *s, double *sags)
{
    sumac_index *numbers = NULL; /* of each face's patch */
    sumac_status status = disjoint_sets_create((sumac_index)s->all->count, &numbers);
    const sumac_index n_patches = status ? 0 : number_patches(s, numbers);
    if (!status) status = spread_over_patches(s, numbers, n_patches, sags);
    if (!status) status = restore_coarse_facets(s, numbers, n_patches, sags);
    free(numbers);
    return status;
}

/** Loose cells that fit each other elsewhere are an application's mesh. They have no neighbours to show
 * the curvature, and the application may have moved hanging vertices onto a curved surface. */
static bool is_rim_of_loose_cells(const surface *s, int64_t face)
{
    const open_faces *all = s->all;
    const sumac_index cell = all->faces[face].side.cell;
    if (!cells_are_loose(all->mesh) || all->faces[face].pairing != FACE_ALONE) return false;
    for (int side = 0; side < shape_sides(mesh_shape_of(all->mesh, cell)); side++)
        if (all->faces[s->first_faces[cell] + side].pairing != FACE_ALONE) return true;
    return false;
}

static double skin_of(const surface *s, int64_t index, double patch_sag)
{
    const open_face *face = &s->all->faces[index];
    /* Near a point of inflection a face has no bulge of its own, but its neighbours do. */
    double bulge = side_bulge(s->all->mesh, face->side);
    for (const rim *r = &s->rims[RIMS * index]; r < &s->rims[RIMS * (index + 1)]; r++)
        if (r->next >= 0) bulge = fmax(bulge, side_bulge(s->all->mesh, s->all->faces[r->next / RIMS].side));
    const double loose =
        is_rim_of_loose_cells(s, index) ? skin_among_loose_cells(s->all->mesh, face->side) : 0;
    return skin_of_flat_face(s->all, face) +
           fmax(patch_sag, bulges_combine(shape_at_rim(s->all, RIMS * index), s->sags + RIMS * index)) +
           OF_BULGE * bulge + loose;
}

sumac_status skins_find(const open_faces *all, const vertex_cells *around, double **skins)
{
    surface s = {.all = all, .around = around};
    sumac_status status = ALLOCATE(s.first_faces, all->mesh->n_cells);
    if (!status) status = ALLOCATE(s.rims, RIMS * all->count);
    if (!status) status = ALLOCATE(s.sags, RIMS * all->count);
    if (!status) status = ALLOCATE(*skins, all->count);
    const int64_t count = status ? 0 : all->count;
    for (int64_t face = count - 1; face >= 0; face--) s.first_faces[all->faces[face].side.cell] = face;
#pragma omp parallel for schedule(dynamic, 1024) num_threads(threads_if(count > MESH_PARALLEL_MINIMUM))
    for (int64_t index = 0; index < RIMS * count; index++)
        s.rims[index] = is_lone_rim(all, index) ? follow_rim(&s, index) : (rim){-1, 0};
    for (int64_t index = 0; index < RIMS * count; index++) {
        const double bend = s.rims[index].bend;
        if (bend > FAINTEST_BEND) spread_bend(&s, index);
        if (bend < 0 && bend > -GENTLE_BEND)
            s.sags[index] = fmax(s.sags[index], width_from(&s, index) * -bend / 16);
    }
    if (!status) status = find_sags_of_patches(&s, *skins);
#pragma omp parallel for num_threads(threads_if(count > MESH_PARALLEL_MINIMUM))
    for (int64_t face = 0; face < count; face++) (*skins)[face] = skin_of(&s, face, (*skins)[face]);
    free(s.first_faces);
    free(s.rims);
    free(s.sags);
    return status;
}

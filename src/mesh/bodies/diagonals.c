/* Finds cells that share all the corners of a quadrilateral, but disagree on its diagonal: one side has none,
 * or each side has another. No vertex is out of place, and the quadrilateral may be warped, so only the
 * numbers of the vertices show it. It would act as a crack. */
#include "core/threads.h"
#include "mesh/bodies/bodies.h"
#include "mesh/digits.h"
#include "mesh/side.h"

typedef struct {
    const sumac_mesh *mesh;
    const vertex_cells *around;
    double decimal_noise;
} diagonal_search;

/** The cell that has an open triangle with these corners, or -1. */
static sumac_index find_triangle(const diagonal_search *s, sumac_index a, sumac_index b, sumac_index c)
{
    const mesh_side found = vertex_cells_find(s->around, s->mesh, 3, (sumac_index[]){a, b, c});
    return found.cell >= 0 && side_is_boundary(s->mesh, found) ? found.cell : -1;
}

static sumac_index find_half(const diagonal_search *s, const sumac_index corners[4])
{
    sumac_index cell = -1;
    for (int half = FIRST_HALF; cell < 0 && half < END_OF_HALVES; half++)
        cell = find_triangle(s, corners[half_corner(half, 0)], corners[half_corner(half, 1)],
                             corners[half_corner(half, 2)]);
    return cell;
}

/** Whether a triangle and a point in its plane are the corners of a convex quadrilateral. */
static bool lies_beyond_one_edge(const facet *face, vec3 x)
{
    vec3 areas[3], sum = {{0}};
    for (int k = 0; k < 3; k++) {
        areas[k] = vec3_cross(vec3_minus(face->corners[k], x), vec3_minus(face->corners[(k + 1) % 3], x));
        sum = vec3_add(sum, 1, areas[k]);
    }
    return (vec3_dot(areas[0], sum) < 0) + (vec3_dot(areas[1], sum) < 0) + (vec3_dot(areas[2], sum) < 0) == 1;
}

/** For four open triangles that close a tetrahedron: `side`, and those that lead from it to `apex`. If the
 * apex lies outside the side, that is a hole. If it lies as deep as the side's cell reaches, it is a body. */
static bool diagonals_cross(const diagonal_search *s, mesh_side side, sumac_index apex)
{
    const sumac_mesh *mesh = s->mesh;
    const facet face = side_facet(mesh, side);
    const vec3 normal = vec3_unit(side_outward_normal(mesh, side)), x = vertex_position(mesh, apex);
    const double height = vec3_dot(vec3_minus(x, face.corners[0]), normal);
    double depth = 0;
    for (int k = 0; k < shape_corners(mesh_shape_of(mesh, side.cell)); k++) {
        const vec3 corner = vertex_position(mesh, vertices_of(mesh, side.cell)[k]);
        depth = fmax(depth, vec3_dot(vec3_minus(face.corners[0], corner), normal));
    }
    const double noise = s->decimal_noise + mesh->rounding * vec3_length(x);
    return height > -0.5 * depth && height <= same_place_tolerance(depth, noise) &&
           lies_beyond_one_edge(&face, x);
}

/** Another cell of four open triangles, `side` among them, that cover a quadrilateral from both sides. */
static sumac_index find_crossing(const diagonal_search *s, mesh_side side, const sumac_index corners[3])
{
    const sumac_mesh *mesh = s->mesh;
    int least = 0;
    for (int k = 1; k < 3; k++)
        if (valence(s->around, corners[k]) < valence(s->around, corners[least])) least = k;
    const sumac_index a = corners[least], b = corners[(least + 1) % 3], c = corners[(least + 2) % 3];
    for (int64_t i = s->around->start[a]; i < s->around->start[a + 1]; i++)
        for (mesh_side next = {s->around->cells[i], 0}; mesh->boundary_sides[next.cell] >> next.side;
             next.side++) {
            sumac_index v[MAX_SIDE_CORNERS], apex = -1;
            if (!side_is_boundary(mesh, next) || side_vertices(mesh, next, v) != 3) continue;
            int others = 0;
            for (int k = 0; k < 3; k++) {
                if (v[k] == a || v[k] == b) continue;
                apex = v[k];
                others++;
            }
            if (others != 1 || corner_of(mesh, side.cell, apex) >= 0) continue;
            if (find_triangle(s, a, c, apex) >= 0 && find_triangle(s, b, c, apex) >= 0 &&
                diagonals_cross(s, side, apex))
                return next.cell;
        }
    return -1;
}

/** A cell that disagrees with an open side, or -1. */
static sumac_index find_misfit(const diagonal_search *s, mesh_side side)
{
    sumac_index corners[MAX_SIDE_CORNERS] = {0};
    return side_vertices(s->mesh, side, corners) == 4 ? find_half(s, corners)
                                                      : find_crossing(s, side, corners);
}

static sumac_status refuse(const diagonal_search *s, mesh_side side)
{
    const phrase place = point_phrase(3, side_middle(s->mesh, side)), own = cell_phrase(s->mesh, side.cell);
    if (side_entity(s->mesh, side)->shape == &reference_quadrilateral)
        return FAIL(SUMAC_ERROR_MESH,
                    "the quadrilateral face at %s of %s meets triangles, one of them of cell %d, "
                    "so the mesh does not conform: two triangles cannot stand for a quadrilateral. Put a "
                    "pyramid on that face, or split its cell",
                    place.text, own.text, find_misfit(s, side));
    return FAIL(SUMAC_ERROR_MESH,
                "the two sides of a quadrilateral cut it along different diagonals, so the mesh does not "
                "conform: it has the face at %s of %s, and one of cell %d. Cut both sides alike",
                place.text, own.text, find_misfit(s, side));
}

sumac_status mesh_check_diagonals(const sumac_mesh *mesh, const vertex_cells *around)
{
    if (mesh->dim < 3 || mesh_is_tensor(mesh)) return SUMAC_OK;
    const diagonal_search s = {mesh, around, mesh_decimal_noise(mesh, ROUND_DIGITS)};
    int64_t first = INT64_MAX;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it does not see the use in the pragma
    const bool large = mesh->n_cells > MESH_PARALLEL_MINIMUM;
#pragma omp parallel for schedule(dynamic, 1024) reduction(min : first) num_threads(threads_if(large))
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (mesh_side side = {cell, 0}; mesh->boundary_sides[cell] >> side.side; side.side++) {
            const int64_t key = MAX_SIDES * (int64_t)cell + side.side;
            if (key < first && side_is_boundary(mesh, side) && find_misfit(&s, side) >= 0) first = key;
        }
    if (first == INT64_MAX) return SUMAC_OK;
    return refuse(&s, (mesh_side){(sumac_index)(first / MAX_SIDES), (int)(first % MAX_SIDES)});
}

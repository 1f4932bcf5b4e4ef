/* From a raw mesh to a valid one. */
#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "core/threads.h"
#include "mesh/bodies/bodies.h"
#include "mesh/node_order.h"
#include "mesh/side.h"
#include "mesh/tags.h"

static void drop_raw_cells(raw_mesh *raw)
{
    for (raw_block *block = raw->blocks; block < raw->blocks + raw->n_blocks; block++) {
        free(block->cells);
        block->cells = NULL;
    }
}

void raw_mesh_free(raw_mesh *raw)
{
    free(raw->points);
    drop_raw_cells(raw);
    free(raw->cell_tags);
    free(raw->face_tags);
    free(raw->node_tags);
    for (int64_t i = 0; raw->names && i < raw->n_names; i++) free(raw->names[i].name);
    free(raw->names);
    *raw = (raw_mesh){0};
}

typedef struct {
    raw_mesh *raw;
    sumac_mesh *mesh;
    mesh_changes changes;
    uint32_t *roles; /* [n_points] */
    vertex_cells around;
} builder;

/** Also drops the empty blocks, but for one in a mesh without cells. */
static sumac_status check_blocks(raw_mesh *raw)
{
    for (int b = raw->n_blocks - 1; b >= 0; b--) {
        raw_block *block = &raw->blocks[b];
        if (block->geometry_degree < 1 || block->geometry_degree > MESH_MAX_DEGREE)
            return FAIL(SUMAC_ERROR_LIMIT, "the geometry's degree %d is out of range: it goes from 1 to %d",
                        block->geometry_degree, MESH_MAX_DEGREE);
        if (block->n_cells || raw->n_blocks == 1) continue;
        free(block->cells);
        memmove(block, block + 1, (--raw->n_blocks - b) * sizeof *block);
    }
    sumac_index n_points = 0;
    return index_narrow(raw->n_points, "points", &n_points);
}

static bool point_is_finite(const raw_mesh *raw, int64_t point)
{
    bool finite = true;
    for (int a = 0; a < raw->dim; a++) finite = finite && isfinite(raw->points[point * raw->dim + a]);
    return finite;
}

/** Places a cell by its first sound point, since it has no centre. */
static phrase broken_cell_phrase(const raw_mesh *raw, const int64_t *points, int n)
{
    for (int i = 0; i < n; i++)
        if (points[i] >= 0 && points[i] < raw->n_points && point_is_finite(raw, points[i]))
            return point_phrase(raw->dim, vec3_load(raw->dim, raw->points + points[i] * raw->dim));
    return (phrase){"no known point"};
}

static sumac_status check_points(const builder *b, const cell_block *block, const int64_t *points)
{
    const int64_t n = block->geometry->n_dofs, count = block->n_cells * n, n_points = b->raw->n_points;
    int64_t first = count;
#pragma omp parallel for reduction(min                                                                       \
                                   : first) num_threads(threads_if(block->n_cells > MESH_PARALLEL_MINIMUM))
    for (int64_t i = 0; i < count; i++)
        if ((points[i] < 0 || points[i] >= n_points) && i < first) first = i;
    if (first == count) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_MESH,
                "cell %" PRId64 " near %s has the point index %" PRId64
                " (from 0), which is out of range: there are %" PRId64 " points",
                block->first_cell + first / n,
                broken_cell_phrase(b->raw, points + first / n * n, (int)n).text, points[first], n_points);
}

/** Raises the roles of all of a block's points to POINT_NODE, or those of its corners to POINT_VERTEX. */
static void mark_points(uint32_t *roles, const cell_block *block, const int64_t *points, uint32_t role)
{
    const element *geometry = block->geometry;
    const int n = role == POINT_NODE ? geometry->n_dofs : shape_corners(geometry->cell);
#pragma omp parallel for num_threads(threads_if(block->n_cells > MESH_PARALLEL_MINIMUM))
    for (int64_t row = 0; row < block->n_cells; row++)
        for (int k = 0; k < n; k++) {
            const int node = role == POINT_NODE ? k : element_corner_node(geometry, k);
            uint32_t *own = &roles[points[row * geometry->n_dofs + node]];
            if (__atomic_load_n(own, __ATOMIC_RELAXED) < role) __atomic_store_n(own, role, __ATOMIC_RELAXED);
        }
}

/** For a point that is not finite, and that some cell uses. */
static sumac_status refuse_point(const builder *b, int64_t point)
{
    const raw_mesh *raw = b->raw;
    for (int64_t cell = 0;; cell++) {
        const int64_t *points = raw_points_of(raw, b->mesh, cell);
        for (int i = 0, n = mesh_block_of(b->mesh, cell)->geometry->n_dofs; i < n; i++)
            if (points[i] == point)
                return FAIL(SUMAC_ERROR_MESH,
                            "cell %" PRId64 " near %s has a NaN or infinite coordinate: point %" PRId64
                            " is %s",
                            cell, broken_cell_phrase(raw, points, n).text, point,
                            point_phrase(raw->dim, vec3_load(raw->dim, raw->points + point * raw->dim)).text);
    }
}

/** Vertices keep the order of their points. */
static sumac_status number_vertices(builder *b)
{
    const raw_mesh *raw = b->raw;
    sumac_mesh *mesh = b->mesh;
    for (int64_t point = 0; point < raw->n_points; point++) {
        if (b->roles[point] == POINT_UNUSED)
            b->changes.unused_points++;
        else if (!point_is_finite(raw, point))
            return refuse_point(b, point);
        if (b->roles[point] == POINT_VERTEX) b->roles[point] += mesh->n_vertices++;
    }
    const int dim = raw->dim;
    const sumac_status status = ALLOCATE(mesh->vertices, (int64_t)mesh->n_vertices * dim);
    for (int64_t point = 0; !status && point < raw->n_points; point++)
        if (b->roles[point] >= POINT_VERTEX)
            memcpy(mesh->vertices + (int64_t)(b->roles[point] - POINT_VERTEX) * dim,
                   raw->points + point * dim, dim * sizeof(double));
    return status;
}

/** That of float32 if every vertex fits one, since the mesh may have been stored so. */
static double find_rounding(const sumac_mesh *mesh)
{
    for (int64_t i = 0; i < (int64_t)mesh->n_vertices * mesh->dim; i++)
        if (fabs(mesh->vertices[i]) > FLT_MAX || (float)mesh->vertices[i] != mesh->vertices[i])
            return 8 * DBL_EPSILON;
    return 2 * FLT_EPSILON;
}

/** False if the cell repeats a vertex. */
static bool copy_cell(const builder *b, int64_t cell)
{
    const cell_block *block = mesh_block_of(b->mesh, cell);
    const int64_t dim = b->mesh->dim, n = block->geometry->n_dofs,
                  *points = raw_points_of(b->raw, b->mesh, cell);
    const int n_corners = shape_corners(block->geometry->cell);
    for (int i = 0; i < n && cell + 4 - block->first_cell < block->n_cells; i++)
        __builtin_prefetch(&b->roles[points[4 * n + i]]);
    double *nodes = curved_nodes_of(b->mesh, cell);
    for (int i = 0; nodes && i < n; i++)
        memcpy(nodes + i * dim, b->raw->points + points[i] * dim, dim * sizeof(double));
    sumac_index *vertices = vertices_of(b->mesh, cell);
    for (int k = 0; k < n_corners; k++)
        vertices[k] = (sumac_index)(b->roles[points[element_corner_node(block->geometry, k)]] - POINT_VERTEX);
    bool distinct = true;
    for (int k = 1; k < n_corners; k++)
        for (int other = 0; other < k; other++) distinct &= vertices[k] != vertices[other];
    return distinct;
}

static sumac_status copy_cells(builder *b)
{
    int64_t collapsed = INT64_MAX;
    const int64_t n = b->mesh->n_cells;
#pragma omp parallel for reduction(min : collapsed) num_threads(threads_if(n > MESH_PARALLEL_MINIMUM))
    for (int64_t cell = 0; cell < n; cell++)
        if (!copy_cell(b, cell) && cell < collapsed) collapsed = cell;
    free(b->raw->points);
    b->raw->points = NULL;
    if (!b->raw->n_node_tags) drop_raw_cells(b->raw);
    if (collapsed == INT64_MAX) return SUMAC_OK;
    const reference_cell *shape = mesh_shape_of(b->mesh, collapsed);
    const char *advice = shape->dim == 2 ? "Give such cells as triangles"
                                         : "Give such cells as prisms, pyramids or tetrahedra";
    return FAIL(SUMAC_ERROR_MESH, "%s repeats a vertex: collapsed %s are not supported. %s",
                cell_phrase(b->mesh, collapsed).text, shape->plural,
                shape_corners(shape) > shape->dim + 1 ? advice : "Leave the cell out");
}

static sumac_status check_tagged_cell(const sumac_mesh *mesh, int64_t cell, int32_t tag)
{
    if (cell >= 0 && cell < mesh->n_cells) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_MESH,
                "tag %d names cell %" PRId64 " (from 0), which is out of range: there are %d cells", tag,
                cell, mesh->n_cells);
}

static sumac_status take_cell_tags(builder *b)
{
    raw_mesh *raw = b->raw;
    tag_list *list = &b->mesh->tags->lists[SUMAC_CELL_TAGS];
    sumac_status status = RESERVE(list->members, list->capacity, raw->n_cell_tags);
    for (int64_t i = 0; !status && i < raw->n_cell_tags; i++) {
        const raw_cell_tag given = raw->cell_tags[i];
        status = check_tagged_cell(b->mesh, given.cell, given.tag);
        list->members[list->n_members++] = (tag_member){given.tag, {(sumac_index)given.cell, 0}};
    }
    free(raw->cell_tags);
    raw->cell_tags = NULL;
    return status;
}

static sumac_status check_tagged_face(const builder *b, const raw_face_tag *given)
{
    if (given->corners[0] < 0) {
        const sumac_status status = check_tagged_cell(b->mesh, given->cell, given->tag);
        if (status || (given->side >= 0 && given->side < shape_sides(mesh_shape_of(b->mesh, given->cell))))
            return status;
        return FAIL(SUMAC_ERROR_MESH, "tag %d names side %d (from 0) of %s, which is out of range",
                    given->tag, given->side, cell_phrase(b->mesh, given->cell).text);
    }
    for (int k = 0; k < raw_face_corners(b->raw, given); k++)
        if (given->corners[k] < 0 || given->corners[k] >= b->raw->n_points)
            return FAIL(SUMAC_ERROR_MESH,
                        "a face with tag %d has the point index %" PRId64
                        " (from 0), which is out of range: there are %" PRId64 " points",
                        given->tag, given->corners[k], b->raw->n_points);
    return SUMAC_OK;
}

static mesh_side locate_by_side(const sumac_mesh *mesh, const raw_face_tag *given)
{
    mesh_side place = {(sumac_index)given->cell, given->side};
    if (mesh->mirrored && mesh->mirrored[place.cell])
        place.side = side_mirrored(mesh_shape_of(mesh, place.cell), place.side);
    if (given->inward && !side_is_boundary(mesh, place)) place.side |= SIDE_INWARD;
    return place;
}

/** Whether the normal that a face's first vertices give points out of a cell. Every Jacobian is positive, so
 * the reference cell tells. */
static bool points_out_of(const sumac_mesh *mesh, mesh_side side, const sumac_index *vertices)
{
    const reference_cell *shape = mesh_shape_of(mesh, side.cell);
    vec3 at[3] = {0};
    for (int k = 0; k < mesh->dim; k++)
        at[k] = vec3_load(3, shape->corners[corner_of(mesh, side.cell, vertices[k])]);
    const vec3 second = mesh->dim == 3 ? vec3_minus(at[2], at[0]) : (vec3){{0, 0, 1}};
    return vec3_dot(vec3_cross(vec3_minus(at[1], at[0]), second), vec3_load(3, shape->normals[side.side])) >
           0;
}

/** The same face as a side of its other cell, which is -1 if it has none. */
static mesh_side side_across(const sumac_mesh *mesh, mesh_side side)
{
    mesh_side other = {mesh_neighbour(mesh, side), 0};
    while (other.cell >= 0 && face_of(mesh, other) != face_of(mesh, side)) other.side++;
    return other;
}

/** An interior face becomes the side of the cell out of which its normal points. The cell is -1 if none has
 * the face. */
static mesh_side locate_by_corners(const builder *b, const raw_face_tag *given)
{
    const int n = raw_face_corners(b->raw, given);
    sumac_index vertices[MAX_SIDE_CORNERS] = {0};
    for (int k = 0; k < n; k++) {
        if (b->roles[given->corners[k]] < POINT_VERTEX) return (mesh_side){-1, 0};
        vertices[k] = (sumac_index)(b->roles[given->corners[k]] - POINT_VERTEX);
    }
    const mesh_side place = vertex_cells_find(&b->around, b->mesh, n, vertices);
    if (place.cell < 0 || side_is_boundary(b->mesh, place) || points_out_of(b->mesh, place, vertices))
        return place;
    const mesh_side other = side_across(b->mesh, place);
    return other.cell >= 0 ? other : (mesh_side){place.cell, place.side | SIDE_INWARD};
}

static sumac_status take_face_tags(builder *b)
{
    const raw_face_tag *given = b->raw->face_tags;
    const int64_t n = b->raw->n_face_tags;
    tag_list *list = &b->mesh->tags->lists[SUMAC_FACE_TAGS];
    sumac_status status = RESERVE(list->members, list->capacity, n);
    for (int64_t i = 0; !status && i < n; i++) status = check_tagged_face(b, &given[i]);
    if (status) return status;
#pragma omp parallel for num_threads(threads_if(n > MESH_PARALLEL_MINIMUM))
    for (int64_t i = 0; i < n; i++)
        list->members[i] =
            (tag_member){given[i].tag, given[i].corners[0] < 0 ? locate_by_side(b->mesh, &given[i])
                                                               : locate_by_corners(b, &given[i])};
    for (int64_t i = 0; i < n; i++)
        if (list->members[i].place.cell >= 0) list->members[list->n_members++] = list->members[i];
    b->changes.unmatched_faces = n - list->n_members;
    return SUMAC_OK;
}

static sumac_status take_geometry(builder *b)
{
    sumac_status status = ALLOCATE(b->roles, b->raw->n_points);
    for (int k = 0; !status && k < b->mesh->n_blocks; k++) {
        const cell_block *block = &b->mesh->blocks[k];
        status = check_points(b, block, b->raw->blocks[k].cells);
        if (!status && block->nodes) mark_points(b->roles, block, b->raw->blocks[k].cells, POINT_NODE);
        if (!status) mark_points(b->roles, block, b->raw->blocks[k].cells, POINT_VERTEX);
    }
    if (!status) status = number_vertices(b);
    if (!status) b->mesh->rounding = find_rounding(b->mesh);
    if (!status) status = copy_cells(b);
    return status ? status : mesh_orient_cells(b->mesh, &b->changes.mirrored_cells);
}

/** Cells of different degrees cannot share the nodes on their common face, so only the nodes' places tell
 *  whether it closes. Those of the higher degree must lie on the other cell's side. */
static sumac_status check_face_closes(const sumac_mesh *mesh, mesh_side side)
{
    const mesh_side other = side_across(mesh, side);
    const element *geometry = mesh_block_of(mesh, side.cell)->geometry;
    if (other.cell < 0 || mesh_block_of(mesh, other.cell)->geometry->degree >= geometry->degree)
        return SUMAC_OK;
    side_map higher, lower;
    side_map_load(mesh, side, &higher);
    side_map_load(mesh, other, &lower);
    const facet face = side_facet(mesh, side);
    const double noise = mesh->rounding * vec3_length(higher.cell.origin);
    for (int node = 0; node < geometry->n_dofs; node++) {
        vec3 at, tangents[2], x = vec3_add(higher.cell.origin, 1, higher.cell.nodes[node]);
        const double gap =
            side_map_has_node(&higher, node, NULL) ? side_map_project(&lower, x, &at, tangents) : 0;
        if (gap > same_place_tolerance(facet_shortest_edge(&face), noise))
            return FAIL(SUMAC_ERROR_MESH,
                        "%s bends its face with cell %d, which has a lower degree, and so leaves a gap or an "
                        "overlap of %.3g: give all cells one degree",
                        cell_phrase(mesh, side.cell).text, other.cell, gap);
    }
    return SUMAC_OK;
}

static sumac_status check_blocks_meet(const sumac_mesh *mesh)
{
    sumac_status status = SUMAC_OK;
    int lowest = MESH_MAX_DEGREE;
    for (int k = 0; k < mesh->n_blocks; k++)
        if (mesh->blocks[k].geometry->degree < lowest) lowest = mesh->blocks[k].geometry->degree;
    for (const cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++)
        for (sumac_index row = 0; block->geometry->degree > lowest && row < block->n_cells; row++)
            for (int side = 0; !status && side < shape_sides(block->geometry->cell); side++)
                status = check_face_closes(mesh, (mesh_side){block->first_cell + row, side});
    return status;
}

static sumac_status merge_vertices(builder *b)
{
    sumac_index *numbers = NULL;
    const sumac_status status = mesh_merge_coincident(b->mesh, &numbers);
    for (int64_t point = 0; !status && point < b->raw->n_points; point++)
        if (b->roles[point] >= POINT_VERTEX)
            b->roles[point] = POINT_VERTEX + (uint32_t)numbers[b->roles[point] - POINT_VERTEX];
    free(numbers);
    return status;
}

sumac_status mesh_build(raw_mesh *raw, sumac_mesh **mesh, mesh_changes *changes)
{
    builder b = {.raw = raw};
    sumac_status status = check_blocks(raw);
    if (!status) status = mesh_allocate(raw->n_blocks, raw->blocks, &b.mesh);
    if (!status) status = mesh_tags_create(raw->n_names, raw->names, &b.mesh->tags);
    if (!status) status = take_geometry(&b);
    if (!status) b.mesh->choices = raw->choices;
    if (!status && raw->choices.coincident == SUMAC_COINCIDENT_MERGE) status = merge_vertices(&b);
    if (!status) status = node_sets_locate(raw, b.roles, b.mesh, &b.changes.unmatched_nodes);
    drop_raw_cells(raw);
    if (!status) status = vertex_cells_create(b.mesh, &b.around);
    if (!status) status = mesh_number_topology(b.mesh, &b.around);
    if (!status) status = check_blocks_meet(b.mesh);
    if (!status) status = mesh_fit_cells(b.mesh, &b.around, raw->conforming);
    if (!status) status = take_cell_tags(&b);
    if (!status) status = take_face_tags(&b);
    if (!status) status = node_sets_finish(b.mesh, &b.around);
    if (!status) status = mesh_settle_tags(b.mesh);
    raw_mesh_free(raw);
    free(b.roles);
    vertex_cells_free(&b.around);
    if (status) sumac_mesh_destroy(b.mesh);
    *mesh = status ? NULL : b.mesh;
    if (changes) *changes = status ? (mesh_changes){0} : b.changes;
    return status;
}

#include "mesh/simplex.h"

/* VTK lists the corners, then the edges counterclockwise from corner 0, and then the inner nodes as a smaller
 * triangle of their own. */
void triangle_vtk_order(const element *geometry, int *local)
{
    static const int steps[3][2] = {{1, 0}, {-1, 1}, {0, -1}};
    for (int low = 0, width = geometry->degree; width >= 0; low++, width -= 3) {
        const int corners[3][3] = {{low, low}, {low + width, low}, {low, low + width}};
        for (int k = 0; k < (width ? 3 : 1); k++) *local++ = element_node_at(geometry, corners[k]);
        for (int k = 0; k < 3; k++)
            for (int i = 1; i < width; i++)
                *local++ = element_node_at(
                    geometry, (int[3]){corners[k][0] + i * steps[k][0], corners[k][1] + i * steps[k][1]});
    }
}

sumac_status simplex_tables_on_grid(const element *geometry, int n, element_tables *tables)
{
    const int dim = geometry->cell->dim;
    quadrature grid = {
        .shape = geometry->cell, .side = WHOLE_CELL, .n_points = bernstein_size_of(dim, n - 1)};
    sumac_status status = ALLOCATE(grid.points, 3 * (int64_t)grid.n_points);
    for (int q = 0; !status && n > 1 && q < grid.n_points; q++) {
        double left = 1;
        for (int a = dim - 1; a >= 0; a--) {
            const int step = q / int_power(n, a) % n;
            left -= grid.points[3 * q + a] = left * step / (n - 1);
        }
    }
    if (!status) status = element_tables_at_rule(geometry, &grid, tables);
    quadrature_free(&grid);
    return status;
}

jacobian simplex_differentiate(const element_tables *tables, const bernstein_grid *grid, const vec3 *nodes,
                               bernstein slopes[3][3])
{
    const int n = grid->n;
    jacobian sums = {.column[2].x[2] = grid->dim == 2};
    vec3 column[MESH_MAX_NODES];
    for (int a = 0; a < grid->dim; a++) {
        element_evaluate(tables, a, 3, (const double *)nodes, (double *)column, NULL);
        bernstein_interpolate(grid, column);
        for (int x = 0; x < 3; x++) {
            slopes[a][x] = (bernstein){{n, n, grid->dim == 3 ? n : 1}, slopes[a][x].c};
            for (int term = 0; term < tables->n_points; term++)
                sums.column[a].x[x] += slopes[a][x].c[term] = column[term].x[x] / n;
        }
    }
    return sums;
}

double simplex_scaled_jacobian(int dim, const jacobian *j)
{
    const vec3 corners[4] = {{{0}}, j->column[0], j->column[1], j->column[2]};
    double largest = 0; /* product of the lengths of the edges at a corner */
    for (int k = 0; k <= dim; k++) {
        double product = 1;
        for (int other = 0; other <= dim; other++)
            if (other != k) product *= vec3_distance(corners[k], corners[other]);
        largest = fmax(largest, product);
    }
    return jacobian_determinant(j) / largest / sqrt(dim == 2 ? 0.75 : 0.5);
}

/** Settles a member that is a side in the boundary, and stamps its vertices. */
static void take_boundary_side(const sumac_mesh *mesh, tag_member *member, int64_t stamp, int64_t *stamps)
{
    const node_place place = member_place(mesh, *member);
    const mesh_side side = {member->place.cell, place.entity.index};
    if (place.entity.dim != mesh->dim - 1 || place.extent == HOLDS_MIDDLE || !side_is_boundary(mesh, side))
        return;
    member_set_extent(member, HOLDS_ALL);
    sumac_index vertices[MAX_SIDE_CORNERS];
    for (int k = 0, n = side_vertices(mesh, side, vertices); k < n; k++) stamps[vertices[k]] = stamp;
}

static bool is_chord(const sumac_mesh *mesh, tag_member member, int64_t stamp, const int64_t *stamps)
{
    const node_place place = member_place(mesh, member);
    const reference_entity *own =
        &mesh_shape_of(mesh, member.place.cell)->entities[place.entity.dim][place.entity.index];
    bool chord = place.extent == HOLDS_CORNERS;
    for (int k = 0; chord && k < shape_corners(own->shape); k++)
        chord = stamps[vertices_of(mesh, member.place.cell)[own->corners[k]]] == stamp;
    return chord;
}

sumac_status node_list_find_chords(const sumac_mesh *mesh, tag_list *list)
{
    int64_t *stamps =
        NULL; /* [n_vertices]: 1 + the first member of the last tag with a boundary side there */
    tag_member *members = list->members;
    const sumac_status status = ALLOCATE(stamps, mesh->n_vertices);
    for (int64_t first = 0, end = 0; !status && first < list->n_members; first = end) {
        for (; end < list->n_members && members[end].tag == members[first].tag; end++)
            take_boundary_side(mesh, &members[end], first + 1, stamps);
        for (int64_t i = first; i < end; i++)
            if (is_chord(mesh, members[i], first + 1, stamps)) member_set_extent(&members[i], HOLDS_CHORD);
    }
    free(stamps);
    return status;
}

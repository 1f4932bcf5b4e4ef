/* A function of a space, sampled at the equally spaced nodes of VTK's Lagrange cells. */
#include <string.h>
#include <sumac/solution.h>

#include "core/options.h"
#include "core/threads.h"
#include "formats/tag_arrays.h"
#include "formats/writers.h"
#include "io/grid_pieces.h"
#include "linalg/vector.h"
#include "mesh/cell.h"
#include "space/space.h"
#include "space/tensor/nodes.h"

/* All arrays are owned. */
typedef struct {
    const sumac_space *space;
    int degree, nodes; /* of the written cells */
    int columns;       /* of the values */
    int vtk_order[CELL_NODES_MAX];
    half_tables halves;
    double of_space[BASIS_MAX * BASIS_MAX], of_geometry[BASIS_MAX * BASIS_MAX]; /* [point][node] */

    double *unknowns;
    int64_t n_points;
    int64_t *cells;       /* [cell][node], in VTK's order */
    int64_t *first_point; /* [cell]: it is the first to have the points from here on that it has */
    double *points, *values;
} sampled_function;

/* Cells share a point where they share a vertex, or where a space of that degree shares a node. Other hanging
 * nodes are points of their own. In a host's numbering the function may jump anywhere, so nothing is shared.
 */
static sumac_status number_points(sampled_function *out)
{
    const sumac_mesh *mesh = out->space->mesh;
    sumac_space *nodes = NULL;
    int64_t *numbers = NULL, *of_vertices = NULL; /* from 1 */
    sumac_status status = ALLOCATE(out->cells, (int64_t)mesh->n_cells * out->nodes);
    if (!status) status = ALLOCATE(out->first_point, mesh->n_cells);
    if (!status && !out->space->host_map) status = space_create_unjoined(mesh, out->degree, &nodes);
    if (nodes) status = ALLOCATE(numbers, space_local_unknowns(nodes));
    if (nodes && !status) status = ALLOCATE(of_vertices, mesh->n_vertices);
    for (sumac_index cell = 0; cell < mesh->n_cells && !status; cell++) {
        const unsigned mask = nodes ? space_cell_mask(nodes, cell) : 0;
        out->first_point[cell] = out->n_points;
        for (int k = 0; k < out->nodes; k++) {
            const int slot = out->vtk_order[k];
            int64_t own = 0, *number = &own;
            if (nodes && k < 1 << mesh->dim) /* VTK has the corners first, and goes round each face */
                number = &of_vertices[vertices_of(mesh, cell)[k ^ (k >> 1 & 1)]];
            else if (nodes && !(mask && local_node_hangs(mask, out->degree, mesh->dim, slot)))
                number = &numbers[space_unknown(nodes, cell, 0, slot)];
            if (!*number) *number = ++out->n_points;
            out->cells[(int64_t)cell * out->nodes + k] = *number - 1;
        }
    }
    free(numbers);
    free(of_vertices);
    sumac_space_destroy(nodes);
    return status;
}

/* buffers[0] holds the values at a cell's nodes, n in each direction. Stores those at its new points. */
static void sample_cell(const sampled_function *out, sumac_index cell, const double *table, int n,
                        double buffers[2][CELL_NODES_MAX], double *to, int stride)
{
    const int dim = out->space->mesh->dim, m = out->degree + 1;
    for (int a = 0; a < dim; a++)
        basis_contract(table, m, n, int_power(m, a), int_power(n, dim - 1 - a), buffers[a & 1],
                       buffers[~a & 1]);
    for (int k = 0; k < out->nodes; k++) {
        const int64_t point = out->cells[(int64_t)cell * out->nodes + k];
        if (point >= out->first_point[cell]) to[point * stride] = buffers[dim & 1][out->vtk_order[k]];
    }
}

static void sample_cells(const sampled_function *out)
{
    const sumac_space *space = out->space;
    const int dim = space->mesh->dim, n = space->mesh->geometry_degree + 1;
#pragma omp parallel for num_threads(threads_available())
    for (sumac_index cell = 0; cell < space->mesh->n_cells; cell++) {
        double buffers[2][CELL_NODES_MAX], nodes[MESH_MAX_NODES * 3];
        mesh_cell_nodes(space->mesh, cell, nodes);
        for (int i = 0; i < dim; i++) {
            for (int k = 0; k < int_power(n, dim); k++) buffers[0][k] = nodes[k * dim + i];
            sample_cell(out, cell, out->of_geometry, n, buffers, out->points + i, dim);
        }
        for (int c = 0; c < space->components; c++) {
            space_cell_values(space, &out->halves, out->unknowns, cell, c, buffers[0]);
            sample_cell(out, cell, out->of_space, space->degree + 1, buffers, out->values + c, out->columns);
        }
    }
}

static sumac_status sample(const sumac_space *space, const sumac_vector *values, sampled_function *out)
{
    const sumac_mesh *mesh = space->mesh;
    out->space = space;
    out->degree = space->degree > mesh->geometry_degree ? space->degree : mesh->geometry_degree;
    out->nodes = int_power(out->degree + 1, mesh->dim);
    out->columns = mesh->dim == 2 && space->components == 2 ? 3 : space->components;
    const rule places = rule_equispaced(out->degree + 1),
               geometry = rule_equispaced(mesh->geometry_degree + 1);
    const rule lobatto = rule_create(SUMAC_LOBATTO, space->degree + 1);
    basis_tabulate(&lobatto, places.n, places.x, out->of_space, NULL);
    basis_tabulate(&geometry, places.n, places.x, out->of_geometry, NULL);
    half_tables_fill(space->degree, &out->halves);
    mesh_vtk_order(mesh->dim, out->degree, out->vtk_order);

    sumac_status status =
        vector_check(values, "the solution", values->device, values->precision, space->n_unknowns);
    if (!status) status = ALLOCATE(out->unknowns, space_local_unknowns(space));
    if (!status) status = sumac_vector_get_values(values, out->unknowns, values->length);
    if (!status) status = sumac_space_fetch_ghosts(space, out->unknowns, space_local_unknowns(space));
    if (!status) status = number_points(out);
    if (!status) status = ALLOCATE(out->points, out->n_points * mesh->dim);
    if (!status) status = ALLOCATE(out->values, size_product(out->n_points, out->columns));
    if (!status) sample_cells(out);
    return status;
}

static void free_sampled(sampled_function *sampled)
{
    if (!sampled) return;
    free(sampled->unknowns);
    free(sampled->cells);
    free(sampled->first_point);
    free(sampled->points);
    free(sampled->values);
    free(sampled);
}

/* The mesh's own grid brings the tags and their names, so that the file can also be read as a mesh. */
static sumac_status write_grid(const sampled_function *sampled, const sumac_solution_options *options,
                               const char *path)
{
    const sumac_mesh *mesh = sampled->space->mesh;
    mesh_grid of_mesh;
    grid_array *arrays = NULL;
    int32_t *no_tags = NULL;
    sumac_status status = mesh_grid_create(mesh, &of_mesh);
    output_grid grid = of_mesh.grid;
    if (!status) status = ALLOCATE(arrays, grid.n_arrays + 3);
    for (int k = 0; k < grid.n_arrays && !status; k++) arrays[k] = grid.arrays[k];
    if (!status && (!grid.n_arrays || strcmp(arrays[0].name, CELL_TAGS_ARRAY) != 0)) {
        status = ALLOCATE(no_tags, mesh->n_cells);
        arrays[grid.n_arrays++] =
            (grid_array){CELL_TAGS_ARRAY, true, {VALUES_INT32, mesh->n_cells, 0, no_tags}};
    }
    if (!status) {
        const int columns = sampled->columns > 1 ? sampled->columns : 0;
        if (options->colors)
            arrays[grid.n_arrays++] =
                (grid_array){"color", true, {VALUES_INT32, mesh->n_cells, 0, options->colors}};
        arrays[grid.n_arrays++] =
            (grid_array){options->name, false, {VALUES_FLOAT64, sampled->n_points, columns, sampled->values}};
        grid.degree = sampled->degree;
        grid.n_points = sampled->n_points;
        grid.points = sampled->points;
        grid.cells = sampled->cells;
        grid.arrays = arrays;
        const sumac_write_options *how = SUMAC_WRITE(.format = SUMAC_FORMAT_VTKHDF, .keep = options->keep);
        status = mesh->part ? grid_write_pieces(mesh_comm(mesh), status, &grid, path, how)
                            : grid_write(&grid, path, how);
    }
    free(no_tags);
    free(arrays);
    mesh_grid_free(&of_mesh);
    return status;
}

static sumac_status check_suffix(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (name_equals(dot, ".vtkhdf") || name_equals(dot, ".hdf"))
               ? SUMAC_OK
               : FAIL(SUMAC_ERROR_ARGUMENT,
                      "a solution is written as VTKHDF, so the name must end in .vtkhdf");
}

static sumac_status check_name(const char *name)
{
    char printable[256] = {0};
    strncpy(printable, name, sizeof printable - 1);
    name_make_printable(printable);
    return *name && !strcmp(name, printable) && !strpbrk(name, "/:") && strcmp(name, ".") != 0
               ? SUMAC_OK
               : FAIL(SUMAC_ERROR_ARGUMENT,
                      "the array's name must be 1 to 255 bytes of text, without '/' or ':'");
}

sumac_status sumac_solution_write(const sumac_space *space, const sumac_vector *values, const char *path,
                                  const sumac_solution_options *options)
{
    if (REQUIRE(space) || REQUIRE(values) || REQUIRE(path))
        return comm_refuse(space_comm(space), SUMAC_ERROR_ARGUMENT);
    comm_enter(space_comm(space));
    sumac_solution_options given = {0};
    sampled_function *sampled = NULL;
    sumac_status status = OPTIONS_READ(given, options);
    if (!given.name) given.name = "u";
    if (!status) status = check_suffix(path);
    if (!status) status = check_name(given.name);
    if (!status && (given.colors || given.n_colors))
        status = space_check_array(given.colors, "the array of colors", given.n_colors, space->mesh->n_cells);
    if (!status) status = ALLOCATE(sampled, 1);
    if (!status) status = sample(space, values, sampled);
    if (!status) status = write_grid(sampled, &given, path);
    free_sampled(sampled);
    status = comm_agree(space_comm(space), status);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

sumac_status sumac_solution_check_path(const char *path)
{
    if (REQUIRE(path)) return SUMAC_ERROR_ARGUMENT;
    sumac_status status = check_suffix(path);
    if (!status) status = output_check(path);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}

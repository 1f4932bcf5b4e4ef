/* The volume of a mesh and its worst cell. */
#include <string.h>

#include "core/options.h"
#include "core/threads.h"
#include "mesh/cell.h"
#include "mesh/tensor/hexahedron.h"

enum {
    CHUNK = 1024 /* cells whose volumes are summed together, whatever the number of threads */
};

/** A block's geometry element at the points that give the volume, and at those that sample the quality. */
typedef struct {
    quadrature gauss;
    element_tables at_gauss, at_samples;
} measure_tables;

typedef struct {
    double volume;
    double quality;
    int64_t cell;
} tally;

static sumac_status tables_create(const element *geometry, measure_tables *tables)
{
    const reference_cell *shape = geometry->cell;
    const int degree = geometry->degree;
    const int exact_degree = shape->dim * degree - (shape_is_simplex(shape) ? shape->dim : 1); /* of det J */
    sumac_status status = quadrature_create(shape, SUMAC_GAUSS, exact_degree, &tables->gauss);
    if (!status) status = element_tables_at_rule(geometry, &tables->gauss, &tables->at_gauss);
    if (status) return status;
    if (exact_degree == 0) return element_tables_at_rule(geometry, &tables->gauss, &tables->at_samples);
    const bool is_costly = !shape->tensor && shape->dim == 3 && degree > 4;
    return cell_tables_on_cube(geometry, is_costly ? degree + 1 : 2 * degree, &tables->at_samples);
}

/** Of the cell onto which J maps the reference cell: the least determinant of the unit edges at a corner,
 * over that of a cell with equal edges. A pyramid's apex, which has four edges, does not count. */
static double least_corner(const reference_cell *shape, const jacobian *j)
{
    double products[MAX_CORNERS] = {1, 1, 1, 1, 1, 1, 1, 1}; /* of the squared lengths at each corner */
    for (int edge = 0; edge < shape->n_entities[1]; edge++) {
        const uint8_t *ends = shape->entities[1][edge].corners;
        vec3 image = {{0}};
        for (int a = 0; a < 3; a++)
            image = vec3_add(image, shape->corners[ends[1]][a] - shape->corners[ends[0]][a], j->column[a]);
        for (int k = 0; k < 2; k++) products[ends[k]] *= vec3_dot(image, image);
    }
    double largest = 0;
    for (int k = 0; k < shape_corners(shape) - (shape == &reference_pyramid); k++)
        largest = fmax(largest, products[k]);
    const bool has_apex = shape == &reference_tetrahedron || shape == &reference_pyramid;
    const double regular = has_apex ? 0.5 : 0.75; /* the square of that determinant, if all edges are equal */
    return jacobian_determinant(j) / sqrt(largest * regular);
}

static inline double scaled_jacobian(const reference_cell *shape, const jacobian *j)
{
    if (!shape->tensor) return least_corner(shape, j);
    return jacobian_determinant(j) /
           (vec3_length(j->column[0]) * vec3_length(j->column[1]) * vec3_length(j->column[2]));
}

/** With `weights` the integral of det J over the tables' points, and without them the least scaled Jacobian.
 *  `work` has room for three columns at each point, and then for the evaluator's scratch space. */
static double sweep(const cell_map *map, const element_tables *tables, const double *weights, vec3 *work)
{
    const reference_cell *shape = map->geometry->cell;
    const int64_t n = tables->n_points;
    for (int a = 0; a < shape->dim; a++)
        element_evaluate(tables, a, 3, (const double *)map->nodes, (double *)(work + a * n),
                         (double *)(work + 3 * n));
    double result = weights ? 0 : 1;
    for (int q = 0; q < n; q++) {
        const jacobian j = {{work[q], work[n + q], shape->dim == 3 ? work[2 * n + q] : (vec3){{0, 0, 1}}}};
        result = weights ? result + weights[q] * jacobian_determinant(&j)
                         : fmin(result, fmax(0, scaled_jacobian(shape, &j)));
    }
    return result;
}

static void tally_add(tally *total, tally more)
{
    total->volume += more.volume;
    if (total->cell >= 0 && more.quality >= total->quality) return;
    total->quality = more.quality;
    total->cell = more.cell;
}

/** The sum has a cell of -1 if memory is short. */
static tally measure_chunk(const sumac_mesh *mesh, int64_t first, int64_t end, const measure_tables *tables)
{
    tally sum = {.cell = -1};
    const int64_t n_points = (int64_t)tables->at_gauss.n_points + tables->at_samples.n_points;
    vec3 *work = memory_allocate(3 * n_points + element_scratch_size(&tables->at_samples, 1), sizeof *work);
    for (int64_t cell = first; work && cell < end && cell < first + CHUNK; cell++) {
        cell_map map;
        cell_prefetch(mesh, cell + 4);
        cell_map_load(mesh, cell, &map);
        if (map.geometry->cell == &reference_hexahedron && map.geometry->degree == 1)
            tally_add(&sum, (tally){hexahedron_volume(map.nodes), hexahedron_quality(map.nodes), cell});
        else
            tally_add(&sum, (tally){sweep(&map, &tables->at_gauss, tables->gauss.weights, work),
                                    sweep(&map, &tables->at_samples, NULL, work), cell});
    }
    free(work);
    return sum;
}

static sumac_status measure_block(const sumac_mesh *mesh, const cell_block *block, tally *total)
{
    const int64_t n_chunks = divide_up(block->n_cells, CHUNK), first = block->first_cell;
    measure_tables tables = {0};
    tally *chunks = NULL;
    sumac_status status = tables_create(block->geometry, &tables);
    if (!status) status = ALLOCATE(chunks, n_chunks);
#pragma omp parallel for num_threads(threads_if(block->n_cells > MESH_PARALLEL_MINIMUM))
    for (int64_t k = 0; k < n_chunks; k++)
        if (chunks) chunks[k] = measure_chunk(mesh, first + k * CHUNK, first + block->n_cells, &tables);
    for (int64_t k = 0; !status && k < n_chunks; k++) {
        if (chunks[k].cell < 0)
            status = FAIL(SUMAC_ERROR_MEMORY, "out of host memory while measuring the cells");
        tally_add(total, chunks[k]);
    }
    quadrature_free(&tables.gauss);
    element_tables_free(&tables.at_gauss);
    element_tables_free(&tables.at_samples);
    free(chunks);
    return status;
}

sumac_status sumac_mesh_measure(const sumac_mesh *mesh, sumac_mesh_measures *measures)
{
    tally total = {.quality = 1, .cell = -1};
    sumac_status status = REQUIRE(mesh);
    for (int b = 0; !status && b < mesh->n_blocks; b++)
        status = measure_block(mesh, &mesh->blocks[b], &total);
    if (status) return info_refuse(measures, status);
    sumac_mesh_measures ours = {
        .volume = total.volume, .worst_quality = total.quality, .worst_cell = total.cell};
    if (total.cell >= 0)
        memcpy(ours.worst_position, cell_centre(mesh, total.cell).x, sizeof ours.worst_position);
    return INFO_WRITE(measures, ours);
}

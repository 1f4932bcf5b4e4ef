/* Averages data at cells and at quadrature points onto a coarser level of multigrid. Each fine point shares
 * its weight among the points of its coarse row, and each of those gets the mean of what reaches it. Data by
 * cell has one point. */
#include <math.h>

#include "core/threads.h"
#include "mesh/origins.h"
#include "precondition/level.h"
#include "precondition/tensor/halves.h"

enum {
    BALANCING_ROUNDS = 60
};

typedef struct {
    const operator_form *fine, *coarse;
    bool by_point;
    int entries;            /* at a point */
    sumac_index *ancestors; /* [fine cell], owned */
    int64_t *face_rows;     /* [coarse cell][side], owned: 1 + the form's row, or 0; NULL for cells */
    double *sums;           /* [coarse row][entry][point] */
    double *weights;        /* [coarse row][point], owned */
    double *means;          /* [entry], owned: over all fine rows, unless those reach every coarse point */

    /* For the region at hand. */
    interval_shares intervals; /* on tensor cells */
    double *shares;            /* on others, if the mesh stays: [coarse point][fine point]; owned */
} averaging;

/* A row of a form. */
typedef struct {
    int64_t first_point; /* among those of the form */
    int n_points;        /* 0 if there is no such row */
} row_points;

static row_points points_of(const averaging *work, const form_region *region, sumac_index row)
{
    return work->by_point ? (row_points){region_point(region, row), region->quadrature.n_points}
                          : (row_points){region->first_row + row, 1};
}

/* Scales each line of a matrix, so that its entries have the given sum. */
static void scale_lines(double *matrix, int n_lines, int line_step, int length, int step, const double *sums)
{
    for (int i = 0; i < n_lines; i++) {
        double *line = matrix + (int64_t)i * line_step, sum = 0;
        for (int64_t j = 0; j < length; j++) sum += line[j * step];
        for (int64_t j = 0; j < length; j++) line[j * step] *= sums[i] / sum;
    }
}

/* Shares that fall with the distance. Sinkhorn's iteration makes them sum to the weights of both rules, so
 * that the integral over a row is kept. */
static sumac_status share_by_distance(const quadrature *fine, const quadrature *coarse, double **shares)
{
    const int n = fine->n_points, m = coarse->n_points;
    const sumac_status status = ALLOCATE(*shares, (int64_t)n * m);
    for (int64_t k = 0; k < (int64_t)n * m && !status; k++) {
        const double distance = vec3_distance(vec3_load(3, coarse->points + 3 * (k / n)),
                                              vec3_load(3, fine->points + 3 * (k % n)));
        (*shares)[k] = exp(-pow(distance * coarse->line.n, 2) * 2);
    }
    for (int round = 0; round < BALANCING_ROUNDS && !status; round++) {
        scale_lines(*shares, m, n, n, 1, coarse->weights);
        scale_lines(*shares, n, 1, m, n, fine->weights);
    }
    return status;
}

static sumac_status plan_region(averaging *work, int r)
{
    const form_region *fine = &work->fine->regions[r];
    const rule one_point = rule_create(SUMAC_GAUSS, 1);
    free(work->shares);
    work->shares = NULL;
    if (domain_shape(&fine->domain)->tensor)
        interval_shares_fill(work->by_point ? &fine->quadrature.line : &one_point,
                             work->by_point ? &work->coarse->regions->quadrature.line : &one_point,
                             &work->intervals);
    else if (work->by_point && fine->domain.mesh == work->coarse->space->mesh)
        return share_by_distance(&fine->quadrature, &work->coarse->regions[r].quadrature, &work->shares);
    return SUMAC_OK;
}

/* A fine row, and where it lies on the coarse level. */
typedef struct {
    const form_region *region;
    sumac_index row;
    cell_placement where; /* of its cell */
    row_points coarse;
} placed_row;

static placed_row place_row(const averaging *work, const form_region *region, sumac_index row)
{
    const cell_domain *domain = &region->domain;
    const sumac_mesh *mesh = work->coarse->space->mesh;
    const sumac_index cell = domain_cell(domain, row), ancestor = work->ancestors[cell];
    placed_row placed = {region, row, .where = mesh_placement(mesh, ancestor, domain->mesh, cell)};
    int64_t found = ancestor;
    if (domain->faces) {
        const int side = placement_side(&placed.where, domain_shape(domain), domain->faces[row].side,
                                        mesh_shape_of(mesh, ancestor));
        found = side < 0 ? -1 : work->face_rows[found * MAX_SIDES + side] - 1;
    }
    const form_region *coarse = work->coarse->regions;
    while (found >= coarse->first_row + coarse->domain.n_rows) coarse++;
    if (found >= 0) placed.coarse = points_of(work, coarse, (sumac_index)(found - coarse->first_row));
    return placed;
}

/* The measure of a row in its coarse cell's coordinates, over that of its own reference cell. */
static double measure_in_coarse(const placed_row *placed)
{
    const cell_domain *domain = &placed->region->domain;
    const double volume = jacobian_determinant(&placed->where.axes);
    if (!domain->faces) return volume;
    const jacobian dual = jacobian_dual(&placed->where.axes);
    return volume *
           vec3_length(jacobian_apply(&dual, vec3_load(3, domain_shape(domain)->normals[domain->side])));
}

/* Adds `values`, or with NULL ones, of a fine row to the points of its coarse row. A coarser mesh has degree
 * 1, where little but the mean counts, so there the points of a cell with dense tables get equal shares. */
static void add_values(averaging *work, const placed_row *placed, const double *values, double *sums)
{
    const cell_domain *domain = &placed->region->domain;
    const quadrature *fine = &placed->region->quadrature;
    if (domain_shape(domain)->tensor) {
        interval_shares_add(&work->intervals, domain, placed->row, &placed->where, values, sums);
    } else if (work->shares) {
        for (int i = 0; i < placed->coarse.n_points; i++)
            for (int j = 0; j < fine->n_points; j++)
                sums[i] += work->shares[i * fine->n_points + j] * (values ? values[j] : 1);
    } else {
        double integral = 0;
        for (int j = 0; j < fine->n_points; j++)
            integral += fine->weights[j] * (values ? values[work->by_point ? j : 0] : 1);
        integral *= measure_in_coarse(placed);
        for (int i = 0; i < placed->coarse.n_points; i++) sums[i] += integral;
    }
}

/* Threads serve only with `shares`. Otherwise several rows may add to one coarse row, and tensor cells use
 * one buffer. */
static void add_region(averaging *work, const form_region *region, const double *values)
{
    const sumac_index count = region->domain.n_active;
#pragma omp parallel for num_threads(threads_if(count > MESH_PARALLEL_MINIMUM && work->shares))
    for (sumac_index k = 0; k < count; k++) {
        const placed_row placed = place_row(work, region, region->domain.active[k]);
        const row_points from = points_of(work, region, placed.row), to = placed.coarse;
        if (!to.n_points) continue;
        add_values(work, &placed, NULL, work->weights + to.first_point);
        for (int64_t entry = 0; entry < work->entries; entry++)
            add_values(work, &placed, values + from.first_point * work->entries + entry * from.n_points,
                       work->sums + to.first_point * work->entries + entry * to.n_points);
    }
}

static void find_means(const averaging *work, const double *values)
{
    const form_region *regions = work->fine->regions, *end = regions + work->fine->n_regions;
    double n_active = 0;
    for (const form_region *region = regions; region < end; region++) n_active += region->domain.n_active;
    for (const form_region *region = regions; region < end; region++)
        for (sumac_index k = 0; k < region->domain.n_active; k++) {
            const row_points own = points_of(work, region, region->domain.active[k]);
            const double *value = values + own.first_point * work->entries;
            for (int entry = 0; entry < work->entries; entry++)
                for (int q = 0; q < own.n_points; q++)
                    work->means[entry] += *value++ / own.n_points / n_active;
        }
}

/* A face between two cells may be listed from one on the fine mesh and from the other on the coarse one.
 * Points that nothing reaches get the mean over all. */
static void divide_by_weights(const averaging *work, const form_region *region)
{
    for (sumac_index row = 0; row < region->domain.n_rows; row++) {
        const row_points own = points_of(work, region, row);
        const double *weights = work->weights + own.first_point;
        double *sum = work->sums + own.first_point * work->entries;
        for (int entry = 0; entry < work->entries; entry++)
            for (int q = 0; q < own.n_points; q++, sum++)
                *sum = weights[q] > 1e-13 ? *sum / weights[q] : work->means[entry];
    }
}

static sumac_status average(averaging *work, const double *values)
{
    const operator_form *fine = work->fine, *coarse = work->coarse;
    sumac_status status = mesh_find_ancestors(coarse->space->mesh, fine->space->mesh, &work->ancestors);
    if (!status) status = ALLOCATE(work->weights, work->by_point ? coarse->n_points : coarse->n_rows);
    if (!status) status = ALLOCATE(work->means, work->entries);
    if (!status && coarse->on_faces)
        status = ALLOCATE(work->face_rows, (int64_t)coarse->space->mesh->n_cells * MAX_SIDES);
    for (const form_region *region = coarse->regions; region < coarse->regions + coarse->n_regions; region++)
        for (sumac_index row = 0; row < region->domain.n_rows && work->face_rows; row++) {
            const mesh_side face = region->domain.faces[row];
            work->face_rows[(int64_t)face.cell * MAX_SIDES + face.side] = region->first_row + row + 1;
        }
    for (int r = 0; r < fine->n_regions && !status; r++) {
        if (!fine->regions[r].domain.n_active) continue;
        status = plan_region(work, r);
        if (!status) add_region(work, &fine->regions[r], values);
    }
    if (!status && (fine->on_faces || fine->tag)) find_means(work, values);
    for (int r = 0; r < coarse->n_regions && !status; r++) divide_by_weights(work, &coarse->regions[r]);
    return status;
}

sumac_status average_onto_level(const operator_form *fine, const form_data *data, const double *values,
                                const operator_form *coarse, double *averaged)
{
    averaging *work = NULL;
    sumac_status status = ALLOCATE(work, 1);
    if (status) return status;
    work->fine = fine;
    work->coarse = coarse;
    work->by_point = data->varies == VARIES_BY_POINT;
    work->entries = data->size * (data->by_instance ? fine->instances : 1);
    work->sums = averaged;
    status = average(work, values);
    free(work->ancestors);
    free(work->face_rows);
    free(work->weights);
    free(work->means);
    free(work->shares);
    free(work);
    return status;
}

/* Averages data at cells and at quadrature points onto a coarser level of multigrid. */
#include <math.h>

#include "mesh/origins.h"
#include "precondition/prolongation.h"

enum {
    MOST_POINTS = SUMAC_MAX_POINTS * SUMAC_MAX_POINTS * SUMAC_MAX_POINTS
};

/* Along an axis, each quadrature point stands for an interval as long as its weight. A coarse point gets the
 * mean of the fine points, each by the length that their intervals share. Data by cell has one point. */
typedef struct {
    const operator_form *fine, *coarse;
    int dim;                                 /* of a row's points */
    int entries;                             /* at a point */
    int fine_points, coarse_points;          /* in each direction */
    double shares[3][BASIS_MAX * BASIS_MAX]; /* [coarse][fine], for the whole cell and for its two halves */
    double buffers[2][MOST_POINTS];
    mesh_overlap *overlaps; /* [fine cell], owned */
    sumac_index *face_rows; /* [coarse cell][side], owned: 1 + the row, or 0; NULL for cells */
    double *sums, *weights; /* [coarse row][entry][point]; the weights are owned */
} averaging;

static void fill_shares(const rule *fine, const rule *coarse, double start, double length, double *shares)
{
    double lower = 0;
    for (int i = 0; i < coarse->n; i++) {
        const double upper = lower + coarse->w[i];
        double from = start;
        for (int j = 0; j < fine->n; j++) {
            const double to = from + length * fine->w[j];
            shares[i * fine->n + j] = fmax(0, fmin(upper, to) - fmax(lower, from));
            from = to;
        }
        lower = upper;
    }
}

static sumac_status plan_averaging(const form_data *data, averaging *work)
{
    const cell_domain *domain = &work->coarse->regions->domain;
    const bool by_point = data->varies == VARIES_BY_POINT;
    const rule fine = by_point ? work->fine->regions->quadrature.line : rule_create(SUMAC_GAUSS, 1);
    const rule coarse = by_point ? work->coarse->regions->quadrature.line : fine;
    work->dim = domain->mesh->dim - (domain->faces != NULL);
    work->entries = data->size * (data->by_instance ? work->fine->instances : 1);
    work->fine_points = fine.n;
    work->coarse_points = coarse.n;
    for (int k = 0; k < 3; k++) fill_shares(&fine, &coarse, k == 2 ? 0.5 : 0, k ? 0.5 : 1, work->shares[k]);

    int64_t count = 0;
    sumac_status status =
        mesh_relate(domain->mesh, work->fine->regions->domain.mesh, &work->overlaps, &count);
    if (!status) status = ALLOCATE(work->weights, form_data_length(work->coarse, data));
    if (!status && domain->faces)
        status = ALLOCATE(work->face_rows, (int64_t)domain->mesh->n_cells * MAX_SIDES);
    for (sumac_index row = 0; row < domain->n_rows && domain->faces && !status; row++)
        work->face_rows[(int64_t)domain->faces[row].cell * MAX_SIDES + domain->faces[row].side] = row + 1;
    return status;
}

/* Adds `values`, or with NULL ones, of one fine row to the points of its coarse row. */
static void add_row(averaging *work, sumac_index row, const double *values, double *sums)
{
    const cell_domain *domain = &work->fine->regions->domain;
    const mesh_overlap *overlap = &work->overlaps[domain_cell(domain, row)];
    const int n = work->fine_points, m = work->coarse_points;
    for (int q = 0; q < int_power(n, work->dim); q++) work->buffers[0][q] = values ? values[q] : 1;
    for (int a = 0; a < work->dim; a++) {
        /* A face's cell has its axes permuted, so that the last one takes the place of the normal's. */
        const int axis = domain->faces && a == domain->faces[row].side / 2 ? work->dim : a;
        basis_contract(work->shares[overlap->levels ? 1 + overlap->offset[axis] : 0], m, n, int_power(m, a),
                       int_power(n, work->dim - 1 - a), work->buffers[a & 1], work->buffers[~a & 1]);
    }
    for (int q = 0; q < int_power(m, work->dim); q++) sums[q] += work->buffers[work->dim & 1][q];
}

static sumac_index coarse_row_of(const averaging *work, sumac_index row)
{
    const cell_domain *domain = &work->fine->regions->domain;
    const sumac_index cell = work->overlaps[domain_cell(domain, row)].from_cell;
    return domain->faces ? work->face_rows[(int64_t)cell * MAX_SIDES + domain->faces[row].side] - 1 : cell;
}

/* A face between two cells may be listed from one on the fine mesh and from the other on the coarse one.
 * Points that nothing reaches get the mean over all. The result is left in `sums`. */
static void average_entry(averaging *work, int entry, const double *values)
{
    const cell_domain *domain = &work->fine->regions->domain;
    const int n = int_power(work->fine_points, work->dim), m = int_power(work->coarse_points, work->dim);
    double mean = 0;
    for (sumac_index k = 0; k < domain->n_active; k++) {
        const sumac_index row = domain->active[k], coarse_row = coarse_row_of(work, row);
        const double *own = values + ((int64_t)row * work->entries + entry) * n;
        for (int q = 0; q < n; q++) mean += own[q] / n / domain->n_active;
        if (coarse_row < 0) continue;
        const int64_t first = ((int64_t)coarse_row * work->entries + entry) * m;
        add_row(work, row, own, work->sums + first);
        add_row(work, row, NULL, work->weights + first);
    }
    for (int64_t row = 0; row < work->coarse->regions->domain.n_rows; row++)
        for (int64_t q = 0, at = (row * work->entries + entry) * m; q < m; q++, at++)
            work->sums[at] = work->weights[at] > 1e-9 ? work->sums[at] / work->weights[at] : mean;
}

sumac_status average_onto_level(const operator_form *fine, const form_data *data, const double *values,
                                const operator_form *coarse, double *averaged)
{
    averaging *work = NULL;
    sumac_status status = ALLOCATE(work, 1);
    if (status) return status;
    work->fine = fine;
    work->coarse = coarse;
    work->sums = averaged;
    status = plan_averaging(data, work);
    for (int entry = 0; entry < work->entries && !status; entry++) average_entry(work, entry, values);
    free(work->overlaps);
    free(work->face_rows);
    free(work->weights);
    free(work);
    return status;
}

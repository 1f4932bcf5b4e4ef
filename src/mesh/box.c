/* A box of cells, straight or perturbed. */
#include <inttypes.h>

#include "core/integers.h"
#include "core/options.h"
#include "core/threads.h"
#include "mesh/stages.h"

/** Also fills in the defaults, and makes a 2D box one cell high. */
static sumac_status check_options(sumac_box_options *box)
{
    if (box->dim != 2 && box->dim != 3)
        return FAIL(SUMAC_ERROR_ARGUMENT, "a box's dim is %d: set it to 2 or 3", box->dim);
    if (!(box->perturb >= 0 && box->perturb < 1))
        return FAIL(SUMAC_ERROR_ARGUMENT, "a box's perturb is %g: it must be at least 0 and less than 1",
                    box->perturb);
    if (box->dim == 2) box->cells[2] = 1;
    bool unit = true;
    for (int a = 0; a < 3; a++) unit &= box->lower[a] == 0 && box->upper[a] == 0;
    for (int a = 0; a < box->dim; a++) {
        if (unit) box->upper[a] = 1;
        if (box->cells[a] < 0)
            return FAIL(SUMAC_ERROR_ARGUMENT, "a box's number of cells along %c is negative: %" PRId64,
                        'x' + a, box->cells[a]);
        if (!(box->lower[a] < box->upper[a]) || !isfinite(box->upper[a] - box->lower[a]))
            return FAIL(SUMAC_ERROR_ARGUMENT,
                        "a box reaches from %g to %g along %c: both must be finite, and lower below upper",
                        box->lower[a], box->upper[a], 'x' + a);
    }
    return SUMAC_OK;
}

/** No kind of part outnumbers the edges of a box that has cells. */
static sumac_status count_parts(const sumac_box_options *box, raw_mesh *raw)
{
    const int64_t *n = box->cells;
    raw->n_cells = size_product(size_product(n[0], n[1]), n[2]);
    const sumac_status status = mesh_check_size(box->dim, raw->n_cells);
    if (status || raw->n_cells == 0) return status;
    raw->n_points = (n[0] + 1) * (n[1] + 1) * (box->dim == 3 ? n[2] + 1 : 1);
    int64_t edges = 0;
    for (int a = 0; a < box->dim; a++) {
        edges += raw->n_points / (n[a] + 1) * n[a];
        raw->n_face_tags += 2 * (raw->n_cells / n[a]);
    }
    sumac_index narrow = 0;
    return index_narrow(edges, "edges", &narrow);
}

/** In [-1/2, 1/2), and a function of its arguments alone. */
static double jitter(uint64_t seed, uint64_t counter)
{
    return (double)(bits_mix(bits_mix(seed) + (counter + 1) * 0x9e3779b97f4a7c15U) >> 11) * 0x1p-53 - 0.5;
}

static void fill_point(const sumac_box_options *box, int64_t point, double *x)
{
    const int64_t *n = box->cells;
    const int64_t at[3] = {point % (n[0] + 1), point / (n[0] + 1) % (n[1] + 1),
                           point / (n[0] + 1) / (n[1] + 1)};
    bool inner = true;
    for (int a = 0; a < box->dim; a++) inner = inner && at[a] > 0 && at[a] < n[a];
    for (int a = 0; a < box->dim; a++) {
        /* Fused by hand, or compilers that fuse on their own would give other bits. */
        const double steps = fma(inner ? box->perturb : 0, jitter(box->seed, 3 * point + a), (double)at[a]);
        x[a] = at[a] == n[a] ? box->upper[a]
                             : fma(steps / (double)n[a], box->upper[a] - box->lower[a], box->lower[a]);
    }
}

static void fill_cells(const sumac_box_options *box, raw_mesh *raw)
{
    const int64_t *n = box->cells;
    int64_t *corners = raw->cells;
    raw_face_tag *tag = raw->face_tags;
    for (int64_t cell = 0; cell < raw->n_cells; cell++) {
        const int64_t at[3] = {cell % n[0], cell / n[0] % n[1], cell / n[0] / n[1]};
        for (int k = 0; k < 1 << box->dim; k++)
            *corners++ =
                ((at[2] + (k >> 2)) * (n[1] + 1) + at[1] + (k >> 1 & 1)) * (n[0] + 1) + at[0] + (k & 1);
        for (int side = 0; side < 2 * box->dim; side++)
            if (at[side / 2] == (side & 1 ? n[side / 2] - 1 : 0))
                *tag++ = (raw_face_tag){.corners = {-1}, .cell = cell, .side = side, .tag = side + 1};
    }
}

static sumac_status fill_box(const sumac_box_options *box, raw_mesh *raw)
{
    raw->dim = box->dim;
    raw->geometry_degree = 1;
    raw->conforming = true;
    sumac_status status = count_parts(box, raw);
    if (!status) status = ALLOCATE(raw->points, raw->n_points * box->dim);
    if (!status) status = ALLOCATE(raw->cells, size_product(raw->n_cells, 1 << box->dim));
    if (!status) status = ALLOCATE(raw->face_tags, raw->n_face_tags);
    if (status) return status;
#pragma omp parallel for num_threads(threads_if(raw->n_points > MESH_PARALLEL_MINIMUM))
    for (int64_t point = 0; point < raw->n_points; point++)
        fill_point(box, point, raw->points + point * box->dim);
    fill_cells(box, raw);
    return SUMAC_OK;
}

sumac_status sumac_mesh_create_box(const sumac_box_options *options, sumac_mesh **mesh)
{
    sumac_status status = REQUIRE(mesh);
    if (status) return status;
    *mesh = NULL;
    sumac_box_options box;
    raw_mesh raw = {0};
    status = OPTIONS_READ(box, options);
    if (!status) status = check_options(&box);
    if (!status) status = fill_box(&box, &raw);
    if (!status) status = mesh_build(&raw, mesh, NULL);
    raw_mesh_free(&raw);
    return status;
}

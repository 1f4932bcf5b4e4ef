/* An application's map is compared with the mesh. The right maps here come from our own numbering, and from
 * positions. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "space/meshes.h"
#include "support/support.h"

#define ARGUMENT SUMAC_ERROR_ARGUMENT

typedef struct {
    int dim, degree, components, nodes;
    int64_t n_cells, unknowns;
    sumac_index *map;
    uint16_t *masks;
    double *corners; /* [cell][corner][dim] */
} application;

static application application_of(const sumac_mesh *mesh, int dim, const sumac_space_options *options)
{
    sumac_space *space = NULL;
    sumac_space_info info = {.size = sizeof info};
    assert_ok(sumac_space_create(mesh, options, &space));
    assert_ok(sumac_space_get_info(space, &info));
    application h = {
        dim,  info.degree, info.components, info.nodes_per_cell, cell_count(mesh), info.unknowns, NULL,
        NULL, NULL};
    const int64_t row = (int64_t)h.components * h.nodes;
    h.map = calloc((size_t)(h.n_cells * row), sizeof *h.map);
    h.masks = calloc((size_t)h.n_cells, sizeof *h.masks);
    h.corners = calloc((size_t)h.n_cells * 24, sizeof *h.corners);
    double reference[24];
    for (int i = 0; i < dim << dim; i++) reference[i] = i / dim >> i % dim & 1;
    for (int64_t cell = 0; cell < h.n_cells; cell++) {
        assert_ok(sumac_space_get_cell_unknowns(space, cell, h.map + cell * row, row, h.masks + cell));
        assert_ok(sumac_mesh_map_points(mesh, cell, 1 << dim, reference, h.corners + (cell * dim << dim)));
    }
    sumac_space_destroy(space);
    return h;
}

static void application_free(application *h)
{
    free(h->map);
    free(h->masks);
    free(h->corners);
}

/* The application's cells, with points of their own or with equal points merged. */
static sumac_status create_mesh(const application *h, bool merge, sumac_mesh **mesh)
{
    const int64_t n = h->n_cells << h->dim;
    int64_t *cells = calloc((size_t)n, sizeof *cells);
    for (int64_t i = 0; i < n; i++) {
        for (cells[i] = merge ? 0 : i; cells[i] < i; cells[i]++) {
            double distance = 0;
            for (int a = 0; a < h->dim; a++)
                distance += fabs(h->corners[i * h->dim + a] - h->corners[cells[i] * h->dim + a]);
            if (distance < 1e-9) break;
        }
    }
    const sumac_status status =
        sumac_mesh_create(SUMAC_MESH(.cell_type = h->dim == 2 ? SUMAC_QUADRILATERAL : SUMAC_HEXAHEDRON,
                                     .node_order = SUMAC_ORDER_TENSOR, .n_points = n, .points = h->corners,
                                     .n_cells = h->n_cells, .cells = cells),
                          mesh);
    free(cells);
    return status;
}

static sumac_mesh *apart(const application *h)
{
    sumac_mesh *mesh = NULL;
    assert_ok(create_mesh(h, false, &mesh));
    return mesh;
}

static sumac_status try_on(const sumac_mesh *mesh, const application *h)
{
    sumac_space *space = NULL;
    const sumac_status status = sumac_space_create_numbered(
        mesh, SUMAC_SPACE(.degree = h->degree, .components = h->components),
        SUMAC_NUMBERING(.unknowns = h->unknowns, .map = h->map,
                        .map_length = h->n_cells * h->components * h->nodes, .masks = h->masks),
        &space);
    sumac_space_destroy(space);
    return status;
}

static sumac_status try_and_destroy(sumac_mesh *mesh, const application *h)
{
    const sumac_status status = try_on(mesh, h);
    sumac_mesh_destroy(mesh);
    return status;
}

/* Keeps each cell with this probability, as a process has only some. */
static void keep_some(application *h, double share, uint64_t seed)
{
    const size_t row = (size_t)h->components * (size_t)h->nodes, numbers = (size_t)h->dim << h->dim;
    size_t n = 0;
    for (size_t cell = 0; cell < (size_t)h->n_cells; cell++) {
        if (cell && fabs(test_random(&seed)) > share) continue;
        memmove(h->map + n * row, h->map + cell * row, row * sizeof *h->map);
        memmove(h->corners + n * numbers, h->corners + cell * numbers, numbers * sizeof *h->corners);
        h->masks[n++] = h->masks[cell];
    }
    h->n_cells = (int64_t)n;
}

static int64_t below(int64_t count, uint64_t *seed)
{
    return (int64_t)((test_random(seed) + 1) / 2 * (double)count);
}

static int64_t count_uses(const application *h, sumac_index unknown)
{
    int64_t count = 0;
    for (int64_t i = 0; i < h->n_cells * h->components * h->nodes; i++) count += h->map[i] == unknown;
    return count;
}

static void rename_unknown(application *h, sumac_index from, sumac_index to)
{
    for (int64_t i = 0; i < h->n_cells * h->components * h->nodes; i++)
        if (h->map[i] == from) h->map[i] = to;
}

static void swap(sumac_index *a, sumac_index *b)
{
    const sumac_index kept = *a;
    *a = *b;
    *b = kept;
}

/* With `estimated`, nothing but the estimated corners of a parent shows the nodes of a hanging face. */
static void check_mistakes(const sumac_mesh *mesh, application *h, bool estimated, uint64_t seed)
{
    assert_ok(try_on(mesh, h));
    for (int trial = 0; trial < (test_is_full() ? 400 : 12); trial++) {
        const int64_t cell = below(h->n_cells, &seed);
        sumac_index *row = h->map + (cell * h->components + below(h->components, &seed)) * h->nodes;
        sumac_index *a = row + below(h->nodes, &seed), *b = row + below(h->nodes, &seed);
        if (a != b && count_uses(h, *a) > 1 && !(estimated && h->masks[cell])) {
            swap(a, b);
            assert_refused(try_on(mesh, h), ARGUMENT, "has the unknown");
            swap(a, b);
        }
        const uint16_t mask = h->masks[cell];
        h->masks[cell] = trial % 2 ? 0 : (uint16_t)(mask ^ SUMAC_MASK_UPPER(below(h->dim, &seed)));
        if (mask) assert_refused(try_on(mesh, h), ARGUMENT, "mask");
        h->masks[cell] = mask;
    }
}

static void two_swapped_nodes_or_a_wrong_mask_are_refused_with_or_without_shared_points(void **state)
{
    for (int k = 0; k < 6; k++) {
        const int dim = 2 + k % 2, degree = 1 + k / 2;
        sumac_mesh *mesh =
            adapted_at_random(unstructured_mesh(dim, 4 - dim, (uint64_t)k), 4 - dim, 0.2, (uint64_t)k);
        application h = application_of(mesh, dim, SUMAC_SPACE(.degree = degree, .components = 1 + (k == 2)));
        sumac_mesh *separate = apart(&h);
        check_mistakes(mesh, &h, false, 1);
        check_mistakes(separate, &h, dim == 3 && degree == 1, 2);
        sumac_mesh_destroy(separate);
        sumac_mesh_destroy(mesh);
        application_free(&h);
    }
}

static sumac_mesh *box(int dim, int n)
{
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = dim, .cells = {n, n, dim == 3 ? n : 0}), &mesh));
    return mesh;
}

/* The unknown of a box at degree 1 at (i, j) / n. */
static sumac_index unknown_at(const application *h, int n, int i, int j)
{
    int64_t corner = 0;
    while (fabs(h->corners[2 * corner] * n - i) + fabs(h->corners[2 * corner + 1] * n - j) > 1e-9) corner++;
    return h->map[corner];
}

static void an_unknown_at_two_unrelated_places_is_refused(void **state)
{
    static const int places[][4] = {{1, 1, 3, 2}, {0, 1, 2, 2}, {0, 1, 0, 4}, {0, 1, 4, 3},
                                    {0, 2, 4, 2}, {0, 0, 1, 0}, {0, 1, 3, 4}, {0, 0, 4, 0}};
    for (size_t k = 0; k < sizeof places / sizeof *places; k++) {
        sumac_mesh *mesh = box(2, 4);
        application h = application_of(mesh, 2, NULL);
        const int *at = places[k];
        rename_unknown(&h, unknown_at(&h, 4, at[0], at[1]), unknown_at(&h, 4, at[2], at[3]));
        assert_refused(try_and_destroy(mesh, &h), ARGUMENT, "not matching nodes of periodic sides");
        assert_refused(try_and_destroy(apart(&h), &h), ARGUMENT, "not matching nodes of periodic sides");
        application_free(&h);
    }
}

static void a_map_that_is_wrong_throughout_is_refused(void **state)
{
    sumac_mesh *mesh = box(2, 4);
    application h = application_of(mesh, 2, SUMAC_SPACE(.degree = 2, .components = 2));
    sumac_mesh *separate = apart(&h);
    for (int i = 0; i < 2 * 9; i++) swap(&h.map[5 * 18 + i], &h.map[10 * 18 + i]);
    assert_refused(try_on(mesh, &h), ARGUMENT, "where an earlier cell has");
    assert_refused(try_on(separate, &h), ARGUMENT, "not matching nodes");
    for (int i = 0; i < 2 * 9; i++) swap(&h.map[5 * 18 + i], &h.map[10 * 18 + i]);
    for (int i = 0; i < 16 * 18; i++) h.map[i] /= 2;
    assert_refused(try_on(mesh, &h), ARGUMENT, "each component needs unknowns of its own");
    memset(h.map, 0, sizeof(sumac_index[16 * 18]));
    assert_refused(try_on(mesh, &h), ARGUMENT, "different nodes");
    sumac_mesh_destroy(separate);
    sumac_mesh_destroy(mesh);
    application_free(&h);
}

static void a_crack_needs_points_of_its_own(void **state)
{
    sumac_mesh *mesh = box(2, 2);
    application h = application_of(mesh, 2, NULL);
    h.map[1] = (sumac_index)h.unknowns++;
    assert_refused(try_and_destroy(mesh, &h), ARGUMENT, "If a crack is meant");
    assert_ok(try_and_destroy(apart(&h), &h));
    application_free(&h);
}

static void any_share_of_a_periodic_or_an_adapted_mesh_passes(void **state)
{
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"3", "4"}, {"5", "6"}};
    for (int k = 0; k < (test_is_full() ? 2000 : 40); k++) {
        const int dim = 2 + k % 2, n = 1 + k / 2 % (6 - dim);
        const bool periodic = k % 5 < 3;
        sumac_mesh *mesh =
            periodic ? shuffled_lattice(dim, n, (uint64_t)k)
                     : adapted_at_random(unstructured_mesh(dim, 1, (uint64_t)k), 4 - dim, 0.2, (uint64_t)k);
        application h = application_of(
            mesh, dim, SUMAC_SPACE(.degree = 1 + k % 3, .n_periodic = periodic ? dim : 0, .periodic = pairs));
        assert_ok(try_and_destroy(mesh, &h));
        for (int round = 0; round < 3; round++) {
            assert_ok(try_and_destroy(apart(&h), &h));
            /* A mesh cannot have just some of the cells that hang on a face. */
            if (create_mesh(&h, true, &mesh))
                assert_true(round && !periodic);
            else
                assert_ok(try_and_destroy(mesh, &h));
            keep_some(&h, 0.5, (uint64_t)k);
        }
        application_free(&h);
    }
}

static void sides_may_be_periodic_by_a_rotation(void **state)
{
    const sumac_periodic_pair pair = {"3", "4"};
    for (int k = 1; k < 12; k++) {
        sumac_mesh *mesh = box(2, 8);
        application h = application_of(mesh, 2, SUMAC_SPACE(.degree = 2, .n_periodic = 1, .periodic = &pair));
        for (double *x = h.corners; x < h.corners + 8 * h.n_cells; x += 2) {
            const double radius = 1 + x[0], angle = x[1] * k * M_PI / 6;
            x[0] = radius * cos(angle);
            x[1] = radius * sin(angle);
        }
        sumac_mesh_destroy(mesh);
        for (int round = 0; round < 3; round++) {
            assert_ok(create_mesh(&h, true, &mesh));
            assert_ok(try_and_destroy(mesh, &h));
            assert_ok(try_and_destroy(apart(&h), &h));
            keep_some(&h, 0.6, (uint64_t)k);
        }
        application_free(&h);
    }
}

/* Two cells of a square that is periodic along x and y, which meet at just a corner. Neither has a periodic
 * face. */
static void cells_of_one_process_may_meet_at_a_periodic_corner_alone(void **state)
{
    const application h = {2,
                           1,
                           1,
                           4,
                           2,
                           7,
                           (sumac_index[]){0, 1, 2, 3, 4, 0, 5, 6},
                           NULL,
                           (double[]){0, 0, 2, 1, 1, 2, 2, 2, 4, 1, 6, 0, 4, 2, 5, 2}};
    assert_ok(try_and_destroy(apart(&h), &h));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_swapped_nodes_or_a_wrong_mask_are_refused_with_or_without_shared_points),
        cmocka_unit_test(an_unknown_at_two_unrelated_places_is_refused),
        cmocka_unit_test(a_map_that_is_wrong_throughout_is_refused),
        cmocka_unit_test(a_crack_needs_points_of_its_own),
        cmocka_unit_test(any_share_of_a_periodic_or_an_adapted_mesh_passes),
        cmocka_unit_test(sides_may_be_periodic_by_a_rotation),
        cmocka_unit_test(cells_of_one_process_may_meet_at_a_periodic_corner_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

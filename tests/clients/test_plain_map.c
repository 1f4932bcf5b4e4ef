#include <math.h>

#include "space/fields.h"
#include "space/meshes.h"
#include "support/support.h"

/* A host that knows nothing of hanging: it gives one number to the nodes that lie in one place, and counts
 * one component after the other. */
typedef struct {
    sumac_mesh *mesh;
    int dim, degree, components, nodes_per_cell;
    int64_t n_cells, n_places;
    double *places;   /* [n_places][dim] */
    sumac_index *map; /* [n_cells][components][nodes_per_cell] */
} host;

static int64_t find_or_add(double *places, int64_t *n_places, int dim, const double *x)
{
    for (int64_t i = *n_places - 1; i >= 0; i--) {
        int a = 0;
        while (a < dim && fabs(places[i * dim + a] - x[a]) < 1e-9) a++;
        if (a == dim) return i;
    }
    for (int a = 0; a < dim; a++) places[*n_places * dim + a] = x[a];
    return (*n_places)++;
}

/* Numbers the Gauss-Lobatto nodes of all cells. Every third cell has x and y swapped, so it is inside out. */
static int64_t number_by_place(const sumac_mesh *mesh, int dim, int degree, double *places, int64_t *numbers)
{
    const double lobatto[4][5] = {{0, 1},
                                  {0, 0.5, 1},
                                  {0, 0.5 - sqrt(0.05), 0.5 + sqrt(0.05), 1},
                                  {0, 0.5 - sqrt(3.0 / 28), 0.5, 0.5 + sqrt(3.0 / 28), 1}};
    const int n = degree + 1, per_cell = dim == 2 ? n * n : n * n * n;
    int64_t n_places = 0;
    for (int64_t cell = 0; cell < cell_count(mesh); cell++)
        for (int node = 0; node < per_cell; node++) {
            const int swap = cell % 3 == 1;
            double reference[3], x[3];
            reference[swap] = lobatto[degree - 1][node % n];
            reference[!swap] = lobatto[degree - 1][node / n % n];
            reference[2] = lobatto[degree - 1][node / n / n];
            assert_ok(sumac_mesh_map_points(mesh, cell, 1, reference, x));
            *numbers++ = find_or_add(places, &n_places, dim, x);
        }
    return n_places;
}

static host host_of(const sumac_mesh *mesh, int dim, int degree, int components)
{
    const int n = degree + 1, per_cell = dim == 2 ? n * n : n * n * n;
    host h = {.dim = dim, .degree = degree, .components = components, .nodes_per_cell = per_cell};
    h.n_cells = cell_count(mesh);
    int64_t *numbers = calloc((size_t)h.n_cells * per_cell, sizeof *numbers);
    h.places = calloc((size_t)h.n_cells * per_cell * dim, sizeof *h.places);
    h.map = calloc((size_t)h.n_cells * per_cell * components, sizeof *h.map);
    const int64_t n_points = number_by_place(mesh, dim, 1, h.places, numbers);
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = dim == 2 ? SUMAC_QUADRILATERAL : SUMAC_HEXAHEDRON,
                                           .node_order = SUMAC_ORDER_TENSOR, .n_points = n_points,
                                           .points = h.places, .n_cells = h.n_cells, .cells = numbers),
                                &h.mesh));
    h.n_places = number_by_place(mesh, dim, degree, h.places, numbers);
    for (int64_t row = 0; row < h.n_cells * components; row++)
        for (int node = 0; node < per_cell; node++)
            h.map[row * per_cell + node] =
                (sumac_index)(row % components * h.n_places + numbers[row / components * per_cell + node]);
    free(numbers);
    return h;
}

static void host_free(host *h)
{
    sumac_mesh_destroy(h->mesh);
    free(h->places);
    free(h->map);
}

static sumac_status create_space(const host *h, sumac_space **space)
{
    return sumac_space_create_from_plain_map(
        h->mesh, SUMAC_SPACE(.degree = h->degree, .components = h->components),
        SUMAC_NUMBERING(.unknowns = h->n_places * h->components, .map = h->map,
                        .map_length = h->n_cells * h->components * h->nodes_per_cell),
        space);
}

/* The unknowns that remain lie where the host has them, and are as many as in our own numbering. */
static void assert_keeps_the_hosts_places(const host *h, const sumac_space *space)
{
    sumac_space *ours = space_of(h->mesh, h->degree, h->components);
    double *positions = positions_of(space);
    int64_t n_kept = 0;
    for (int64_t u = 0; u < h->n_places * h->components; u++) {
        if (isnan(positions[u * h->dim])) continue;
        n_kept++;
        for (int a = 0; a < h->dim; a++)
            assert_near(positions[u * h->dim + a], h->places[u % h->n_places * h->dim + a], 1e-14);
    }
    assert_int_equal(n_kept, info_of(ours).unknowns);
    assert_true(n_kept < h->n_places * h->components);
    free(positions);
    sumac_space_destroy(ours);
}

static unsigned union_of_masks(const host *h, const sumac_space *space)
{
    unsigned all = 0;
    for (int64_t cell = 0; cell < h->n_cells; cell++) {
        sumac_index row[2 * 125];
        uint16_t mask = 0;
        assert_ok(sumac_space_get_cell_unknowns(space, cell, row, (int64_t)h->components * h->nodes_per_cell,
                                                &mask));
        all |= mask;
    }
    return all;
}

static void a_plain_map_gives_a_continuous_space_on_the_hosts_unknowns(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = adapted_at_random(unstructured_mesh(dim, 4 - dim, 1), 2, 0.3, 3);
        for (int degree = 1; degree <= 4; degree++) {
            host h = host_of(mesh, dim, degree, degree < 4 ? 2 : 1);
            sumac_space *space = NULL;
            assert_ok(create_space(&h, &space));
            assert_int_equal(union_of_masks(&h, space), dim == 2 ? 033 : 0777);
            assert_keeps_the_hosts_places(&h, space);
            assert_reproduces_polynomials(space);
            assert_continuous(space, 0);
            sumac_space_destroy(space);
            host_free(&h);
        }
        sumac_mesh_destroy(mesh);
    }
}

static void an_apply_gives_hanging_unknowns_zero_unless_they_are_fixed(void **state)
{
    sumac_mesh *mesh = adapted(two_rotated_cells(3, 5, 11), (int8_t[]){SUMAC_REFINE, SUMAC_KEEP});
    host h = host_of(mesh, 3, 3, 1);
    sumac_space *space = NULL;
    assert_ok(create_space(&h, &space));
    sumac_constraints *fixed = constraints_of(space);
    double *positions = positions_of(space), *x = random_values(space, 1), volume = 0;
    for (sumac_index u = 0; u < h.n_places; u++) {
        const bool hangs = isnan(positions[(int64_t)3 * u]);
        x[u] = hangs ? 1e9 : 1;
        if (hangs) assert_ok(sumac_constraints_fix_unknowns(fixed, 1, &u, NULL));
    }
    double *y = helmholtz_times(space, NULL, x), *with_fixed = helmholtz_times(space, fixed, x);
    for (int64_t u = 0; u < h.n_places; u++) {
        volume += y[u];
        if (x[u] != 1) assert_near(y[u], 0, 0);
        assert_near(with_fixed[u], x[u] != 1 ? x[u] : y[u], 1e-14);
    }
    assert_near(volume, 2, 1e-12);
    free(positions);
    free(x);
    free(y);
    free(with_fixed);
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    host_free(&h);
    sumac_mesh_destroy(mesh);
}

static void a_map_that_does_not_fit_the_mesh_is_refused(void **state)
{
    const sumac_status argument = SUMAC_ERROR_ARGUMENT;
    sumac_mesh *mesh = two_rotated_cells(2, 0, 0), *apart = NULL;
    sumac_space *space = NULL;
    /* The second cell lists its corners round its boundary. */
    const sumac_index map[8] = {0, 1, 3, 4, 1, 2, 5, 4};
    sumac_numbering *numbering = SUMAC_NUMBERING(.unknowns = 6, .map = map, .map_length = 8);
    assert_refused(sumac_space_create_from_plain_map(mesh, NULL, numbering, &space), argument,
                   "has the unknown 5 at a node where an earlier cell has 4");
    assert_null(space);
    assert_ok(
        sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_QUADRILATERAL, .n_points = 8,
                                     .points = (double[]){0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 2, 0, 2, 1, 1, 1},
                                     .n_cells = 2, .cells = (int64_t[]){0, 1, 2, 3, 4, 5, 6, 7}),
                          &apart));
    assert_refused(sumac_space_create_from_plain_map(apart, NULL, numbering, &space), argument,
                   "share no points");
    numbering->unknowns = 5;
    assert_refused(sumac_space_create_from_plain_map(mesh, NULL, numbering, &space), argument,
                   "out of range");
    numbering->masks = (uint16_t[]){0, 0};
    assert_refused(sumac_space_create_from_plain_map(mesh, NULL, numbering, &space), argument,
                   "has no masks");
    assert_refused(sumac_space_create_from_plain_map(NULL, NULL, numbering, &space), argument,
                   "mesh is NULL");
    assert_refused(sumac_space_create_from_plain_map(mesh, NULL, NULL, &space), argument,
                   "numbering is NULL");
    assert_refused(sumac_space_create_from_plain_map(mesh, NULL, numbering, NULL), argument, "space is NULL");
    sumac_mesh_destroy(mesh);
    sumac_mesh_destroy(apart);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_map_gives_a_continuous_space_on_the_hosts_unknowns),
        cmocka_unit_test(an_apply_gives_hanging_unknowns_zero_unless_they_are_fixed),
        cmocka_unit_test(a_map_that_does_not_fit_the_mesh_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

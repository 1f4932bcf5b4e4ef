#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comm/comm.h"
#include "device/device.h"
#include "ranks/twins.h"
#include "space/lattices.h"

typedef struct {
    twin_space space;
    sumac_constraints *fixed[2];
    sumac_operator *op[2];
    twin_vector x, y;
    double tolerance;
} twin_operator;

/* Fixes the faces with the tag `fixed`, or with "" the boundary, or with NULL none. */
static twin_operator twin_operator_create(twin_mesh mesh, const sumac_space_options *space,
                                          const sumac_physics *physics, sumac_operator_options options,
                                          const char *fixed)
{
    twin_operator t = {.space = twin_space_create(mesh, space),
                       .tolerance = options.precision == SUMAC_FLOAT32 ? 1e-5 : 1e-12};
    options.size = sizeof options;
    FOR_TWINS (k) {
        assert_ok(sumac_constraints_create(t.space.of[k], &t.fixed[k]));
        if (fixed) assert_ok(sumac_constraints_fix_boundary(t.fixed[k], *fixed ? fixed : NULL));
        options.constraints = t.fixed[k];
        assert_ok(sumac_operator_create(world.devices[k], t.space.of[k], physics, &options, &t.op[k]));
    }
    t.x = twin_vector_create(&t.space, options.precision, 1);
    t.y = twin_vector_create(&t.space, options.precision, 0);
    return t;
}

static void twin_operator_destroy(twin_operator t)
{
    FOR_TWINS (k) {
        sumac_operator_destroy(t.op[k]);
        sumac_constraints_destroy(t.fixed[k]);
    }
    twin_vector_destroy(t.x);
    twin_vector_destroy(t.y);
    twin_space_destroy(t.space);
}

static void assert_applies_agree(const twin_operator *t, sumac_operator *const *op)
{
    FOR_TWINS (k) assert_ok(sumac_vector_fill(t->y.of[k], NAN));
    FOR_TWINS (k) assert_ok(sumac_operator_apply(op[k], t->x.of[k], t->y.of[k]));
    assert_twins_agree(&t->space, t->y, t->tolerance);
    FOR_TWINS (k) assert_ok(sumac_operator_apply_scaled(op[k], 3, t->x.of[k], -0.5, t->y.of[k]));
    assert_twins_agree(&t->space, t->y, t->tolerance);
}

/* Destroys the operators. */
static void check_linear(twin_operator t)
{
    assert_applies_agree(&t, t.op);
    FOR_TWINS (k) assert_ok(sumac_operator_lift(t.op[k], t.x.of[k], t.y.of[k]));
    assert_twins_agree(&t.space, t.y, t.tolerance);
    FOR_TWINS (k) assert_ok(sumac_operator_diagonal(t.op[k], t.y.of[k]));
    assert_twins_agree(&t.space, t.y, t.tolerance);
    twin_operator_destroy(t);
}

static sumac_physics *read_physics(const char *path)
{
    sumac_physics *physics = NULL;
    assert_ok(sumac_physics_read(test_path(path), &physics));
    return physics;
}

static const sumac_operator_options usual = {0};

static void hanging_nodes_and_fixed_unknowns_work_across_ranks(void **state)
{
    twin_mesh mesh = twin_box(3, 3, 3, 2);
    twin_adapt(&mesh, 5, 0.3, 0);
    check_linear(twin_operator_create(mesh, SUMAC_SPACE(.degree = 2, .components = 3), sumac_elasticity(),
                                      usual, "3"));
    twin_scatter(&mesh, 6);
    for (int degree = test_is_full() ? 1 : 3; degree <= (test_is_full() ? 5 : 3); degree++)
        check_linear(twin_operator_create(mesh, SUMAC_SPACE(.degree = degree), sumac_laplace(), usual, ""));
    twin_mesh_destroy(mesh);
}

static void curved_cells_in_any_orientation_work_in_float32(void **state)
{
    twin_mesh mesh = twin_read("data/plate.xdmf");
    twin_adapt(&mesh, 1, 0.1, 0);
    check_linear(twin_operator_create(mesh, SUMAC_SPACE(.degree = 3, .components = 2), sumac_helmholtz(),
                                      (sumac_operator_options){.precision = SUMAC_FLOAT32}, "hole"));
    twin_mesh_destroy(mesh);
}

static void every_shape_works_across_ranks_straight_curved_and_periodic(void **state)
{
    const sumac_periodic_pair pair = {"1", "2"};
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        if (!test_is_full() && kind != LATTICE_MIXED_2D && kind != LATTICE_MIXED_3D) continue;
        twin_mesh mesh =
            twin_partition(lattice_create(kind, lattice_dim(kind) == 2 ? 5 : 3, LATTICE_CURVED_AT_WALL, 1));
        check_linear(
            twin_operator_create(mesh, SUMAC_SPACE(.degree = 3), sumac_laplace(), usual, "filled:9"));
        twin_scatter(&mesh, kind);
        check_linear(twin_operator_create(mesh, SUMAC_SPACE(.degree = 4, .n_periodic = 1, .periodic = &pair),
                                          sumac_laplace(), usual, ""));
        twin_mesh_destroy(mesh);
    }
}

static void periodic_partners_may_lie_on_other_ranks(void **state)
{
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"3", "4"}, {"5", "6"}};
    for (int n_pairs = 2; n_pairs <= 3; n_pairs++) {
        twin_mesh mesh = twin_box(3, 6, n_pairs == 2 ? 1 : 5, 4);
        if (n_pairs == 3) twin_scatter(&mesh, 1);
        check_linear(twin_operator_create(mesh,
                                          SUMAC_SPACE(.degree = 3, .n_periodic = n_pairs, .periodic = pairs),
                                          sumac_laplace(), usual, ""));
        twin_mesh_destroy(mesh);
    }
}

static void periodic_faces_may_have_hanging_edges(void **state)
{
    sumac_mesh *box = NULL, *adapted = NULL;
    int8_t marks[36];
    for (int cell = 0; cell < 36; cell++) marks[cell] = (int8_t)(cell / 4 % 4 == 0);
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {4, 3, 3}), &box));
    assert_ok(sumac_mesh_adapt(box, 36, marks, &adapted));
    twin_mesh mesh = twin_partition(adapted);
    twin_scatter(&mesh, 2);
    const sumac_periodic_pair pair = {"1", "2"};
    check_linear(twin_operator_create(mesh, SUMAC_SPACE(.degree = 3, .n_periodic = 1, .periodic = &pair),
                                      sumac_laplace(), usual, ""));
    twin_mesh_destroy(mesh);
    sumac_mesh_destroy(box);
}

/* The whole mesh and the parts must choose the same cells to keep the balance across the pairs. */
static void cells_may_hang_across_a_meshs_own_periodic_pairs(void **state)
{
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"3", "4"}, {"5", "6"}};
    for (int round = 0; round < (test_is_full() ? 24 : 2); round++) {
        const int dim = 2 + round % 2;
        sumac_mesh *box = NULL, *paired = NULL;
        assert_ok(sumac_mesh_create_box(
            SUMAC_BOX(.dim = dim, .cells = {8 - dim - round % 3, 3, dim == 3 ? 2 : 0}), &box));
        assert_ok(sumac_mesh_make_periodic(box, dim - round / 2 % 2, pairs, &paired));
        twin_mesh mesh = twin_partition(paired);
        twin_adapt(&mesh, 3 * round + 1, 0.15, 0);
        if (round % 3) twin_scatter(&mesh, round);
        twin_adapt(&mesh, 3 * round + 2, 0.03, 0);
        twin_adapt(&mesh, 3 * round + 3, 0.01, 0.97);
        check_linear(twin_operator_create(mesh, SUMAC_SPACE(.degree = 5 - dim + round / 4 % 2),
                                          sumac_laplace(), usual, ""));
        twin_mesh_destroy(mesh);
        sumac_mesh_destroy(box);
    }
}

static void ranks_may_have_no_cells_and_so_may_all(void **state)
{
    for (int cells = 0; cells <= 3; cells++) {
        twin_mesh mesh = twin_box(2, cells, 1, 0);
        twin_refine(&mesh, 1);
        check_linear(twin_operator_create(mesh, SUMAC_SPACE(.degree = 2), sumac_laplace(), usual, "1"));
        twin_mesh_destroy(mesh);
    }
}

static void sums_of_cell_and_face_terms_and_their_transposes_agree(void **state)
{
    twin_mesh mesh = twin_box(2, 7, 5, 0);
    twin_adapt(&mesh, 1, 0.2, 0);
    twin_operator t =
        twin_operator_create(mesh, SUMAC_SPACE(.degree = 2), sumac_advection_diffusion(), usual, "1");
    sumac_operator *sums[2], *transposes[2];
    FOR_TWINS (k) {
        sumac_operator *robin = NULL;
        assert_ok(sumac_operator_set_parameter(t.op[k], "velocity", (double[]){3, -2}, 2));
        assert_ok(sumac_operator_create(
            world.devices[k], t.space.of[k], sumac_mass(),
            SUMAC_OPERATOR(.constraints = t.fixed[k], .domain = SUMAC_ON_FACES, .tag = "4"), &robin));
        assert_ok(
            sumac_operator_create_sum(2, (sumac_operator *[]){t.op[k], robin}, (double[]){1, 7}, &sums[k]));
        assert_ok(sumac_operator_create_transpose(sums[k], &transposes[k]));
        sumac_operator_destroy(robin);
    }
    assert_applies_agree(&t, sums);
    assert_applies_agree(&t, transposes);
    FOR_TWINS (k) {
        sumac_operator_destroy(sums[k]);
        sumac_operator_destroy(transposes[k]);
    }
    twin_operator_destroy(t);
    twin_mesh_destroy(mesh);
}

static void residuals_and_their_jacobians_read_ghosts_of_the_state(void **state)
{
    twin_mesh mesh = twin_box(2, 6, 5, 0);
    sumac_physics *physics = read_physics("tests/operator/physics/minimal_surface.c");
    twin_operator t = twin_operator_create(mesh, SUMAC_SPACE(.degree = 2), physics, usual, "");
    const twin_vector at = twin_vector_create(&t.space, SUMAC_FLOAT64, 9);
    sumac_operator *jacobians[2];
    assert_applies_agree(&t, t.op);
    FOR_TWINS (k) assert_ok(sumac_operator_create_jacobian(t.op[k], at.of[k], NULL, &jacobians[k]));
    t.tolerance = 1e-8;
    assert_applies_agree(&t, jacobians);
    FOR_TWINS (k) assert_ok(sumac_operator_diagonal(jacobians[k], t.y.of[k]));
    assert_twins_agree(&t.space, t.y, t.tolerance);
    sumac_jacobian_check check = {.size = sizeof check};
    assert_ok(sumac_operator_check_jacobian(jacobians[PART], t.op[PART], t.x.of[PART], NULL, &check));
    assert_true(check.error > 1e-3);
    assert_int_equal(sum_over_ranks(check.row >= 0), 1);
    FOR_TWINS (k) sumac_operator_destroy(jacobians[k]);
    twin_vector_destroy(at);
    twin_operator_destroy(t);
    sumac_physics_destroy(physics);
    twin_mesh_destroy(mesh);
}

/* The unknowns of two spaces, one block after the other. It has no spaces of its own. */
static twin_space join_spaces(const twin_space *a, const twin_space *b)
{
    twin_space both = {
        .lengths = {a->lengths[WHOLE] + b->lengths[WHOLE], a->lengths[PART] + b->lengths[PART]}};
    both.in_whole = calloc(both.lengths[PART] + 1, sizeof *both.in_whole);
    for (int64_t u = 0; u < both.lengths[PART]; u++)
        both.in_whole[u] = u < a->lengths[PART]
                               ? a->in_whole[u]
                               : (sumac_index)a->lengths[WHOLE] + b->in_whole[u - a->lengths[PART]];
    return both;
}

static void assert_matrices_agree(const twin_operator *t)
{
    sumac_matrix *matrices[2];
    double norms[2][3];
    FOR_TWINS (k) {
        assert_ok(sumac_matrix_create(world.devices[k], NULL, &matrices[k]));
        assert_ok(sumac_operator_assemble(t->op[k], matrices[k]));
        for (int kind = 0; kind < 3; kind++) assert_ok(sumac_matrix_norm(matrices[k], kind, &norms[k][kind]));
        assert_ok(sumac_matrix_apply(matrices[k], t->x.of[k], t->y.of[k]));
    }
    for (int kind = 0; kind < 3; kind++)
        assert_near(norms[PART][kind], norms[WHOLE][kind], 1e-12 * norms[WHOLE][kind]);
    assert_twins_agree(&t->space, t->y, t->tolerance);
    FOR_TWINS (k) assert_ok(sumac_matrix_apply_transposed_scaled(matrices[k], 2, t->x.of[k], 3, t->y.of[k]));
    assert_twins_agree(&t->space, t->y, t->tolerance);
    FOR_TWINS (k) assert_ok(sumac_matrix_diagonal(matrices[k], t->y.of[k]));
    assert_twins_agree(&t->space, t->y, t->tolerance);
    sumac_matrix_info infos[2] = {{.size = sizeof *infos}, {.size = sizeof *infos}};
    FOR_TWINS (k) assert_ok(sumac_matrix_get_info(matrices[k], &infos[k]));
    assert_int_equal(infos[PART].columns, infos[WHOLE].columns);
    assert_int_equal(sum_over_ranks(infos[PART].entries), infos[WHOLE].entries);
    FOR_TWINS (k) sumac_matrix_destroy(matrices[k]);
}

static void a_rank_may_have_no_cell_of_a_shape(void **state)
{
    twin_mesh mesh = twin_by_shapes(lattice_create(LATTICE_MIXED_3D, 2, LATTICE_STRAIGHT, 1));
    twin_operator t =
        twin_operator_create(mesh, SUMAC_SPACE(.degree = 2, .components = 3), sumac_elasticity(), usual, "1");
    assert_matrices_agree(&t);
    check_linear(t);
    check_linear(twin_operator_create(mesh, SUMAC_SPACE(.degree = 3), sumac_mass(),
                                      (sumac_operator_options){.domain = SUMAC_ON_FACES, .tag = "6"}, "1"));
    twin_mesh_destroy(mesh);
}

/* Velocities of degree 2 and pressures of degree 1. Destroys the mesh. */
static void check_stokes(twin_mesh mesh)
{
    sumac_physics *stokes = read_physics("tests/operator/physics/stokes.c");
    const twin_space u =
        twin_space_create(mesh, SUMAC_SPACE(.degree = 2, .components = info_of_mesh(mesh.of[WHOLE]).dim));
    const twin_space p = twin_space_create(mesh, SUMAC_SPACE(.degree = 1));
    twin_operator t = {.space = join_spaces(&u, &p), .tolerance = 1e-12};
    FOR_TWINS (k) {
        assert_ok(sumac_constraints_create(u.of[k], &t.fixed[k]));
        assert_ok(sumac_constraints_fix_boundary(t.fixed[k], "2"));
        const sumac_field pressure = {"p", p.of[k], NULL};
        assert_ok(sumac_operator_create(
            world.devices[k], u.of[k], stokes,
            SUMAC_OPERATOR(.constraints = t.fixed[k], .fields = &pressure, .n_fields = 1), &t.op[k]));
    }
    t.x = twin_vector_create(&t.space, SUMAC_FLOAT64, 1);
    t.y = twin_vector_create(&t.space, SUMAC_FLOAT64, 0);
    assert_matrices_agree(&t);
    check_linear(t);
    twin_space_destroy(u);
    twin_space_destroy(p);
    sumac_physics_destroy(stokes);
    twin_mesh_destroy(mesh);
}

static void fields_on_two_spaces_exchange_block_by_block(void **state)
{
    twin_mesh mesh = twin_box(2, 6, 5, 0);
    twin_adapt(&mesh, 4, 0.2, 0);
    check_stokes(mesh);
    check_stokes(twin_partition(lattice_create(LATTICE_TETRAHEDRA, 2, LATTICE_STRAIGHT, 1)));
}

static void a_matrix_has_own_rows_and_global_columns(void **state)
{
    twin_mesh mesh = twin_box(2, 5, 4, 0);
    twin_adapt(&mesh, 2, 0.3, 0);
    twin_operator t =
        twin_operator_create(mesh, SUMAC_SPACE(.degree = 2), sumac_advection_diffusion(), usual, "1");
    FOR_TWINS (k) assert_ok(sumac_operator_set_parameter(t.op[k], "velocity", (double[]){30, -20}, 2));
    assert_matrices_agree(&t);

    /* By hand on the lent arrays, with each unknown's global number as its value. */
    const int64_t n = t.space.lengths[PART];
    int64_t *numbers = calloc(n + t.space.n_ghosts + 1, sizeof *numbers);
    double *x = values_of(t.x.of[PART], 0);
    assert_ok(sumac_space_get_global_unknowns(t.space.of[PART], numbers, n + t.space.n_ghosts));
    for (int64_t u = 0; u < n; u++) x[u] = (double)numbers[u];
    assert_ok(sumac_vector_set_values(t.x.of[PART], x, n));
    assert_ok(sumac_operator_apply(t.op[PART], t.x.of[PART], t.y.of[PART]));
    double *y = values_of(t.y.of[PART], 0);
    sumac_device *host = NULL;
    sumac_matrix *matrix = NULL;
    sumac_csr csr = {.size = sizeof csr};
    assert_ok(sumac_device_open_on(world.comm, "cpu", &host));
    assert_ok(sumac_matrix_create(host, SUMAC_MATRIX(.wide_indices = 1), &matrix));
    assert_ok(sumac_operator_assemble(t.op[PART], matrix));
    assert_ok(sumac_matrix_get_arrays(matrix, &csr));
    const int64_t *offsets = csr.offsets, *columns = csr.indices;
    for (int64_t row = 0; row < n; row++) {
        double sum = 0;
        for (int64_t at = offsets[row]; at < offsets[row + 1]; at++) {
            assert_true(at == offsets[row] || columns[at] > columns[at - 1]);
            sum += ((const double *)csr.values)[at] * (double)columns[at];
        }
        assert_near(sum, y[row], 1e-10);
    }
    free(numbers);
    free(x);
    free(y);
    sumac_matrix_destroy(matrix);
    sumac_device_destroy(host);
    twin_operator_destroy(t);
    twin_mesh_destroy(mesh);
}

static void reductions_and_integrals_cover_all_ranks(void **state)
{
    twin_mesh mesh = twin_box(2, 9, 7, 0);
    const twin_space space = twin_space_create(mesh, SUMAC_SPACE(.degree = 2));
    const twin_vector x = twin_vector_create(&space, SUMAC_FLOAT64, 1),
                      y = twin_vector_create(&space, SUMAC_FLOAT64, 2);
    double found[2][6];
    FOR_TWINS (k) {
        sumac_operator *error = NULL;
        for (int kind = 0; kind < 3; kind++) assert_ok(sumac_vector_norm(x.of[k], kind, &found[k][kind]));
        assert_ok(sumac_vector_dot(x.of[k], y.of[k], &found[k][3]));
        assert_ok(sumac_vector_sum(x.of[k], &found[k][4]));
        assert_ok(sumac_operator_create(world.devices[k], space.of[k], sumac_squared_error(), NULL, &error));
        assert_ok(sumac_operator_integrate(error, x.of[k], "squared_error", &found[k][5], 1));
        sumac_operator_destroy(error);
    }
    for (int i = 0; i < 6; i++) assert_near(found[PART][i], found[WHOLE][i], 1e-12);
    int has_nan = 0;
    if (world.rank == world.ranks - 1) assert_ok(sumac_vector_fill(x.of[PART], NAN));
    assert_ok(sumac_vector_has_nan(x.of[PART], &has_nan));
    assert_ok(sumac_vector_norm(x.of[PART], SUMAC_NORM_MAX, &found[PART][0]));
    assert_true(has_nan && isnan(found[PART][0]));
    twin_vector_destroy(x);
    twin_vector_destroy(y);
    twin_space_destroy(space);
    twin_mesh_destroy(mesh);
}

/* Stands between the library and MPI. At each exchange's start and end it counts the entries of y that cells
 * have written, and it can hold a rank back so that messages come in another order. */
static struct {
    const mpi_calls *mpi;
    const sumac_vector *y;
    int64_t length;
    int n_waits;
    int64_t at_start[2], at_end[2];
    int delay;
} spy;

static int64_t count_written(void)
{
    double *values = values_of(spy.y, 0);
    int64_t count = 0;
    for (int64_t u = 0; u < spy.length; u++) count += !isnan(values[u]);
    free(values);
    return count;
}

static const char *spy_post(mpi_link *link, bool sending, void *data, int64_t bytes, int rank)
{
    usleep(spy.delay);
    spy.at_start[spy.n_waits] = count_written();
    return spy.mpi->post(link, sending, data, bytes, rank);
}

static const char *spy_wait(mpi_link *link)
{
    assert_in_range(spy.n_waits, 0, 1);
    spy.at_end[spy.n_waits++] = count_written();
    return spy.mpi->wait(link);
}

static double *apply_spied(const twin_operator *t, int delay)
{
    mpi_calls calls = *world.comm->mpi;
    calls.post = spy_post;
    calls.wait = spy_wait;
    spy.mpi = world.comm->mpi;
    spy.y = t->y.of[PART];
    spy.length = t->space.lengths[PART];
    spy.n_waits = 0;
    spy.delay = delay;
    spy.at_start[0] = spy.at_start[1] = INT64_MAX;
    assert_ok(sumac_vector_fill(t->y.of[PART], NAN));
    world.comm->mpi = &calls;
    assert_ok(sumac_operator_apply(t->op[PART], t->x.of[PART], t->y.of[PART]));
    world.comm->mpi = spy.mpi;
    return values_of(t->y.of[PART], 0);
}

static void interior_cells_run_within_each_exchange_and_bits_repeat(void **state)
{
    twin_mesh mesh = twin_box(2, 24, 24, 0);
    twin_operator t = twin_operator_create(mesh, SUMAC_SPACE(.degree = 2), sumac_laplace(), usual, NULL);
    double *first = apply_spied(&t, 1000 * world.rank);
    assert_int_equal(spy.n_waits, 2);
    for (int exchange = 0; exchange < 2 && world.ranks > 1; exchange++)
        assert_true(spy.at_end[exchange] - spy.at_start[exchange] > spy.length / 5);
    double *second = apply_spied(&t, 1000 * (world.ranks - world.rank));
    assert_memory_equal(first, second, spy.length * sizeof *first);
    free(first);
    free(second);
    twin_operator_destroy(t);
    twin_mesh_destroy(mesh);
}

/* An MPI that takes device memory, made of one that does not. */
static struct {
    int count;
    struct {
        void *on_device, *on_host;
        int64_t bytes;
        bool sending;
    } messages[64];
} relay;

static const char *relay_post(mpi_link *link, bool sending, void *data, int64_t bytes, int rank)
{
    void *copy = malloc(bytes + 1);
    assert_ok(device_check_pointer(world.devices[PART], data, bytes, 1, "the message"));
    if (sending) assert_ok(device_download(world.devices[PART], copy, data, bytes));
    assert_in_range(relay.count, 0, 63);
    relay.messages[relay.count].on_device = data;
    relay.messages[relay.count].on_host = copy;
    relay.messages[relay.count].bytes = bytes;
    relay.messages[relay.count++].sending = sending;
    return spy.mpi->post(link, sending, copy, bytes, rank);
}

static const char *relay_wait(mpi_link *link)
{
    const char *fault = spy.mpi->wait(link);
    for (; relay.count > 0; free(relay.messages[relay.count].on_host))
        if (!relay.messages[--relay.count].sending)
            assert_ok(device_upload(world.devices[PART], relay.messages[relay.count].on_device,
                                    relay.messages[relay.count].on_host, relay.messages[relay.count].bytes));
    return fault;
}

static void an_mpi_that_takes_device_memory_gets_it(void **state)
{
    const bool before = world.comm->facts.takes_device_buffers;
    world.comm->facts.takes_device_buffers = true;
    twin_mesh mesh = twin_box(2, 8, 8, 0);
    twin_operator t = twin_operator_create(mesh, SUMAC_SPACE(.degree = 2), sumac_laplace(), usual, NULL);
    mpi_calls calls = *world.comm->mpi;
    calls.post = relay_post;
    calls.wait = relay_wait;
    spy.mpi = world.comm->mpi;
    world.comm->mpi = &calls;
    assert_applies_agree(&t, t.op);
    world.comm->mpi = spy.mpi;
    world.comm->facts.takes_device_buffers = before;
    twin_operator_destroy(t);
    twin_mesh_destroy(mesh);
}

static void each_rank_takes_the_gpu_of_its_place_on_the_node(void **state)
{
    sumac_device_info device = {.size = sizeof device};
    sumac_comm_info comm = {.size = sizeof comm};
    int n_gpus = 0;
    assert_ok(sumac_device_get_info(world.devices[PART], &device));
    assert_ok(sumac_comm_get_info(world.comm, &comm));
    if (strncmp(device.name, "cuda:", 5) != 0) skip();
    assert_ok(sumac_device_count_gpus(&n_gpus));
    assert_int_equal(strtol(device.name + 5, NULL, 10), comm.node_rank % n_gpus);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(hanging_nodes_and_fixed_unknowns_work_across_ranks),
    cmocka_unit_test(curved_cells_in_any_orientation_work_in_float32),
    cmocka_unit_test(every_shape_works_across_ranks_straight_curved_and_periodic),
    cmocka_unit_test(a_rank_may_have_no_cell_of_a_shape),
    cmocka_unit_test(periodic_partners_may_lie_on_other_ranks),
    cmocka_unit_test(periodic_faces_may_have_hanging_edges),
    cmocka_unit_test(cells_may_hang_across_a_meshs_own_periodic_pairs),
    cmocka_unit_test(ranks_may_have_no_cells_and_so_may_all),
    cmocka_unit_test(sums_of_cell_and_face_terms_and_their_transposes_agree),
    cmocka_unit_test(residuals_and_their_jacobians_read_ghosts_of_the_state),
    cmocka_unit_test(fields_on_two_spaces_exchange_block_by_block),
    cmocka_unit_test(a_matrix_has_own_rows_and_global_columns),
    cmocka_unit_test(reductions_and_integrals_cover_all_ranks),
    cmocka_unit_test(interior_cells_run_within_each_exchange_and_bits_repeat),
    cmocka_unit_test(an_mpi_that_takes_device_memory_gets_it),
    cmocka_unit_test(each_rank_takes_the_gpu_of_its_place_on_the_node),
};
const test_group operator_tests = TEST_GROUP(tests);

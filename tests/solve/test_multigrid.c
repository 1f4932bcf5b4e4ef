#include <math.h>
#include <stdlib.h>

#include "partition/part.h"
#include "precondition/level.h"
#include "precondition/prolongation.h"
#include "solve/problems.h"

#define MULTIGRID(...) SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID, .coarse_size = 1, __VA_ARGS__)

static sumac_mesh *refined(sumac_mesh *mesh, int times)
{
    sumac_mesh *fine = NULL;
    assert_ok(sumac_mesh_refine(mesh, times, &fine));
    sumac_mesh_destroy(mesh);
    return fine;
}

/* Takes over the mesh. */
static sumac_operator *laplace_on(sumac_mesh *mesh, int degree, sumac_precision precision)
{
    sumac_space *space = space_on(mesh, degree, 1);
    sumac_constraints *fixed = boundary_of(space, NULL);
    sumac_operator *op =
        operator_of(space, sumac_laplace(), SUMAC_OPERATOR(.constraints = fixed, .precision = precision));
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    return op;
}

/* Only the spaces and the constraints of an operator matter to a prolongation, so no cell kernel is compiled.
 */
static void assert_prolongs_to(const sumac_space *fine, const sumac_space *coarse, const double *u,
                               const double *image)
{
    const int64_t n = unknowns_of(fine), m = unknowns_of(coarse);
    vector_layout layouts[2] = {0};
    assert_ok(layout_add_field(&layouts[0], fine, NULL));
    assert_ok(layout_add_field(&layouts[1], coarse, NULL));
    prolongation p = {0};
    assert_ok(prolongation_create(&(sumac_operator){.device = the_device, .output = &layouts[0]},
                                  &(sumac_operator){.device = the_device, .output = &layouts[1]}, &p));
    double *f = random_values(n, 2), *g = random_values(n, 3), *want = random_values(n, 3);
    for (int64_t i = 0; i < n; i++) want[i] = f[i] + image[i];

    sumac_vector *small = vector_of(u, m, SUMAC_FLOAT64), *restricted = vector_of(u, m, SUMAC_FLOAT64);
    sumac_vector *sum = vector_of(f, n, SUMAC_FLOAT64), *other = vector_of(g, n, SUMAC_FLOAT64);
    assert_ok(prolongation_add(&p, small->data, sum->data));
    assert_ok(prolongation_restrict(&p, sum->data, other->data, restricted->data));
    double *got = values_of(sum), *back = values_of(restricted);
    assert_values_agree(got, want, n, SUMAC_FLOAT64, "f + P u");
    assert_near(dot_values(back, u, m), dot_values(want, image, n) - dot_values(g, image, n),
                1e-12 * dot_values(image, image, n));

    double *arrays[] = {f, g, want, got, back};
    sumac_vector *vectors[] = {small, restricted, sum, other};
    for (int k = 0; k < 5; k++) free(arrays[k]);
    for (int k = 0; k < 4; k++) sumac_vector_destroy(vectors[k]);
    for (int k = 0; k < 2; k++) layout_free(&layouts[k]);
    prolongation_free(&p);
}

static void assert_prolongation_interpolates(const sumac_space *fine, const sumac_space *coarse)
{
    const int64_t n = unknowns_of(fine), m = unknowns_of(coarse);
    double *u = random_values(m, 1), *image = random_values(n, 1);
    assert_ok(sumac_space_transfer(coarse, u, m, fine, image, n));
    assert_prolongs_to(fine, coarse, u, image);
    free(u);
    free(image);
}

static void prolongation_interpolates_and_restriction_is_its_transpose(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = unstructured_mesh(dim, dim == 2 ? 3 : 2, 0.15, 4), *coarser = NULL;
        assert_ok(mesh_coarsen_across(mesh, (named_pairs){0}, &coarser));
        assert_true(info_of_mesh(coarser).hanging_cells > 0);
        for (int degree = 1; degree <= 10; degree++) {
            if (!is_wanted(dim == 3 ? degree == 1 || degree == 4 : degree == 7)) continue;
            sumac_space *fine = space_on(mesh, degree, 1 + degree % 2);
            sumac_space *coarse =
                space_on(degree > 1 ? mesh : coarser, degree > 1 ? degree / 2 : 1, 1 + degree % 2);
            assert_prolongation_interpolates(fine, coarse);
            sumac_space_destroy(fine);
            sumac_space_destroy(coarse);
        }
        sumac_mesh_destroy(coarser);
        sumac_mesh_destroy(mesh);
    }
}

/* Another one in each component. */
static double *polynomial_on(const sumac_space *space, int degree)
{
    const int64_t n = unknowns_of(space), dim = space->mesh->dim;
    double *values = random_values(n, 1), *x = random_values(dim * n, 1);
    assert_ok(sumac_space_get_positions(space, x, dim * n));
    for (int64_t i = 0; i < n; i++) {
        const double *at = x + dim * i;
        values[i] =
            pow(0.3 + 0.6 * at[0] - 0.7 * at[1] + 0.4 * at[dim - 1], degree) + at[i % space->components];
    }
    free(x);
    return values;
}

static void assert_prolongation_keeps_polynomials(const sumac_mesh *mesh, int degree,
                                                  const sumac_mesh *coarser)
{
    const int lower = degree > 1 ? degree / 2 : 1, components = 1 + degree % 2;
    sumac_space *fine = space_on(mesh, degree, components), *coarse = space_on(coarser, lower, components);
    double *u = polynomial_on(coarse, lower), *image = polynomial_on(fine, lower);
    assert_prolongs_to(fine, coarse, u, image);
    assert_prolongation_interpolates(fine, coarse);
    free(u);
    free(image);
    sumac_space_destroy(fine);
    sumac_space_destroy(coarse);
}

/* Takes over the mesh. Each round marks about a third of the cells. */
static sumac_mesh *bisected(sumac_mesh *mesh, int rounds)
{
    for (uint64_t random = 1; rounds > 0; rounds--) {
        const int64_t n = info_of_mesh(mesh).cells;
        int8_t *marks = reference_allocate(n, sizeof *marks);
        for (int64_t cell = 0; cell < n; cell++)
            marks[cell] = test_random(&random) > 0.33 ? SUMAC_REFINE : SUMAC_KEEP;
        sumac_mesh *coarse = mesh;
        assert_ok(sumac_mesh_adapt(coarse, n, marks, &mesh));
        sumac_mesh_destroy(coarse);
        free(marks);
    }
    return mesh;
}

static bool has_only_simplices(shape_set shapes)
{
    return shapes == TRIANGLES || shapes == TETRAHEDRA;
}

static void prolongation_keeps_polynomials_on_each_shape(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++) {
        sumac_mesh *mesh = shape_mesh(shapes, 2, CELLS_AFFINE);
        for (int degree = 2; degree <= (has_only_simplices(shapes) ? 8 : 5); degree++)
            if (is_wanted(shapes == MIXED_3D ? degree == 2 : shapes == TETRAHEDRA && degree == 5))
                assert_prolongation_keeps_polynomials(mesh, degree, mesh);
        for (int bisects = 0; bisects <= has_only_simplices(shapes); bisects++) {
            sumac_mesh *coarser = NULL;
            mesh = bisects ? bisected(mesh, 3) : refined(mesh, 1);
            assert_ok(mesh_coarsen_across(mesh, (named_pairs){0}, &coarser));
            if (is_wanted(shapes == PYRAMIDS || (shapes == TETRAHEDRA && bisects)))
                assert_prolongation_keeps_polynomials(mesh, 1, coarser);
            sumac_mesh_destroy(coarser);
        }
        sumac_mesh_destroy(mesh);
    }
}

static void iterations_stay_few_with_hanging_nodes_in_each_precision(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int variant = 0; variant < 3; variant++) {
            if (!is_wanted(dim == 2 && variant == 0)) continue;
            const bool single = variant == 2;
            sumac_operator *op = laplace_on(unstructured_mesh(dim, 2, 0.2, 1), 2 + variant, single);
            assert_in_range(
                assert_recovers(op, MULTIGRID(.float64_levels = variant == 1), single ? 2e-3 : 1e-8), 2, 16);
            sumac_operator_destroy(op);
        }
}

/* Takes over the operator. Returns the iterations. */
static int assert_has_levels(sumac_operator *op, int levels)
{
    sumac_solver *solver = NULL;
    sumac_solver_info info = {.size = sizeof info};
    assert_ok(sumac_solver_create(op, MULTIGRID(), &solver));
    assert_ok(sumac_solver_get_info(solver, &info));
    assert_int_equal(info.levels, levels);
    const int iterations = assert_solver_recovers(solver, op, 1e-7).iterations;
    assert_in_range(iterations, 2, 20);
    sumac_solver_destroy(solver);
    sumac_operator_destroy(op);
    return iterations;
}

static void iterations_do_not_grow_with_refinement_on_any_shape(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++) {
        if (!is_wanted(shapes == MIXED_2D)) continue;
        const int times = shape_set_dim(shapes) == 2 && !test_device_is_emulated() ? 4 : 2;
        int iterations[2];
        for (int k = 0; k < 2; k++) {
            sumac_mesh *mesh = refined(shape_mesh(shapes, 2, CELLS_STRAIGHT), k ? times : 1);
            iterations[k] = assert_has_levels(laplace_on(mesh, 2, SUMAC_FLOAT64), 2 + (k ? times : 1));
        }
        assert_in_range(iterations[1], 2, iterations[0] + 3);
    }
}

static void iterations_stay_few_at_high_degrees_and_on_bisected_meshes(void **state)
{
    if (!is_wanted(false)) skip();
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++) {
        assert_in_range(assert_has_levels(laplace_on(shape_mesh(shapes, 2, CELLS_CURVED),
                                                     has_only_simplices(shapes) ? 7 : 5, SUMAC_FLOAT64),
                                          3),
                        2, 14);
        if (!has_only_simplices(shapes)) continue;
        sumac_operator *op = laplace_on(bisected(shape_mesh(shapes, 2, CELLS_STRAIGHT), 4), 2, SUMAC_FLOAT32);
        assert_in_range(assert_recovers(op, MULTIGRID(), 2e-3), 2, 10);
        sumac_operator_destroy(op);
    }
}

typedef struct {
    sumac_solver *solver;
    int setups;
} own_coarse;

static sumac_status set_up_coarse(sumac_matrix *matrix, void *context)
{
    own_coarse *own = context;
    own->setups++;
    sumac_solver_destroy(own->solver);
    return sumac_solver_create_for_matrix(matrix, NULL, &own->solver);
}

static sumac_status solve_coarse(const sumac_vector *b, sumac_vector *x, void *context)
{
    return sumac_solver_solve(((own_coarse *)context)->solver, b, x, NULL);
}

static void every_coarse_solver_copes_with_a_mesh_that_has_no_coarser_level(void **state)
{
    sumac_operator *op = laplace_on(box_mesh(2, test_device_is_emulated() ? 6 : 60, 0.2), 2, SUMAC_FLOAT64);
    own_coarse own = {0};
    const sumac_solver_options *choices[] = {
        MULTIGRID(.coarse_method = SUMAC_COARSE_ITERATIVE), MULTIGRID(.coarse_method = SUMAC_COARSE_CHOLESKY),
        MULTIGRID(.coarse_setup = set_up_coarse, .coarse_solve = solve_coarse, .context = &own)};
    const char *names[] = {"chebyshev", "cholesky", "callback"};
    for (int k = 0; k < 3; k++) {
        sumac_solver *solver = NULL;
        sumac_solver_info info = {.size = sizeof info};
        const sumac_status status = sumac_solver_create(op, choices[k], &solver);
        if (k == 1 && status == SUMAC_ERROR_UNSUPPORTED) {
            print_message("left out: %s\n", sumac_last_error());
            continue;
        }
        assert_ok(status);
        assert_ok(sumac_solver_get_info(solver, &info));
        assert_string_equal(info.coarse, names[k]);
        assert_int_equal(info.levels, 2);
        assert_in_range(assert_solver_recovers(solver, op, 1e-7).iterations, 2, 10);
        sumac_solver_destroy(solver);
    }
    assert_int_equal(own.setups, 1);
    sumac_solver_destroy(own.solver);
    sumac_operator_destroy(op);
}

static void jump(const double *x, double *value, void *context)
{
    *value = (x[0] < 0.5 ? 1000 : 1) * (1 + x[1] + 3 * x[2]);
}

/* The integrals of c and of c z, for a mass matrix with the density c. */
static void integrate_density(sumac_operator *mass, double integrals[2])
{
    const int64_t n = mass->output->length;
    double *ones = random_values(n, 1), *heights = random_values(3 * n, 1);
    assert_ok(sumac_space_get_positions(mass->output->spaces[0], heights, 3 * n));
    for (int64_t i = 0; i < n; i++) {
        ones[i] = 1;
        heights[i] = heights[3 * i + 2];
    }
    double *product = product_of(mass, ones);
    integrals[0] = dot_values(ones, product, n);
    integrals[1] = dot_values(heights, product, n);
    free(ones);
    free(heights);
    free(product);
}

/* On a refined cube, which it takes over, and on its side x = 0. The shares are the errors that the integrals
 * of c and of c z may have, the latter on each of two levels. */
static void assert_levels_keep_integrals(sumac_mesh *mesh, double share, const double moment_shares[2])
{
    sumac_mesh *coarser = NULL;
    sumac_space *space = space_on(mesh, 2, 1);
    assert_ok(mesh_coarsen_across(mesh, (named_pairs){0}, &coarser));
    for (sumac_domain domain = SUMAC_ON_CELLS; domain <= SUMAC_ON_FACES; domain++) {
        sumac_operator *levels[3] = {
            operator_of(space, sumac_mass(), SUMAC_OPERATOR(.domain = domain, .tag = domain ? "1" : NULL))};
        assert_ok(sumac_operator_set_function(levels[0], "c", jump, NULL, 1));
        for (int k = 1; k < 3; k++) {
            assert_ok(operator_create_level(
                levels[k - 1], (level_step){k == 1 ? mesh : coarser, k == 1, SUMAC_FLOAT64}, &levels[k]));
            assert_ok(operator_carry_data(levels[k - 1], levels[k]));
            const double factor = domain ? 1000 : 500.5;
            double integrals[2];
            integrate_density(levels[k], integrals);
            assert_near(integrals[0], 3 * factor, share * factor);
            assert_near(integrals[1], 1.75 * factor, moment_shares[k - 1] * factor);
        }
        for (int k = 0; k < 3; k++) sumac_operator_destroy(levels[k]);
    }
    sumac_space_destroy(space);
    sumac_mesh_destroy(coarser);
    sumac_mesh_destroy(mesh);
}

/* A coarser cell with dense tables gets only the mean, which loses up to 3 / 48 of the integral of c z. */
static void levels_keep_the_integral_of_data_on_cells_and_faces(void **state)
{
    if (!is_wanted(false)) skip();
    assert_levels_keep_integrals(refined(box_mesh(3, 2, 0), 1), 1e-12, (double[]){0.01, 0.01});
    for (shape_set shapes = TETRAHEDRA; shapes < SHAPE_SETS; shapes++)
        assert_levels_keep_integrals(refined(shape_mesh(shapes, 2, CELLS_AFFINE), 1), 1e-12,
                                     (double[]){0.01, 0.065});
    assert_levels_keep_integrals(bisected(shape_mesh(TETRAHEDRA, 2, CELLS_AFFINE), 1), 1e-12,
                                 (double[]){0.02, 0.065});
}

static void an_update_follows_a_coefficient_that_jumps(void **state)
{
    sumac_operator *op = laplace_on(refined(box_mesh(2, 2, 0), 2), 2, SUMAC_FLOAT64);
    sumac_solver *solver = NULL;
    assert_ok(sumac_solver_create(op, MULTIGRID(), &solver));
    assert_ok(sumac_operator_set_function(op, "c", jump, NULL, 1));
    assert_ok(sumac_solver_update(solver));
    assert_in_range(assert_solver_recovers(solver, op, 1e-6).iterations, 2, 10);
    sumac_solver_destroy(solver);
    sumac_operator_destroy(op);
}

static void an_update_leaves_float32_when_its_range_ends(void **state)
{
    sumac_operator *op = laplace_on(refined(box_mesh(2, 2, 0), 2), 2, SUMAC_FLOAT64);
    sumac_solver *solver = NULL;
    sumac_solver_info info = {.size = sizeof info};
    assert_ok(sumac_solver_create(op, MULTIGRID(), &solver));
    const int usual = assert_solver_recovers(solver, op, 1e-8).iterations;
    const double coefficients[] = {2e11, 1e-12, 1e60, 1e-60};
    for (int k = 0; k < 4 && is_wanted(k < 3); k++) {
        set_scalar(op, "c", coefficients[k]);
        assert_ok(sumac_solver_update(solver));
        assert_ok(sumac_solver_get_info(solver, &info));
        assert_int_equal(info.precision, k < 2 ? SUMAC_FLOAT32 : SUMAC_FLOAT64);
        assert_int_equal(assert_solver_recovers(solver, op, 1e-8).iterations, usual);
    }
    sumac_solver_destroy(solver);
    sumac_operator_destroy(op);
}

/* A mass matrix whose density is a read-only field on a space of its own. */
static sumac_operator *weighted_mass(const sumac_space *space, const sumac_space *of_density)
{
    const char *text =
        "#include <sumac/pointwise.h>\n"
        "SUMAC_TRIAL(u, scalar, value)\nSUMAC_TEST(v, scalar, value)\nSUMAC_FIELD(w, scalar, value)\n"
        "SUMAC_PROPERTIES(linear, only_2d)\nSUMAC_POINTWISE(in, out) { out->v = in->w * in->u; }\n";
    sumac_physics *physics = NULL;
    assert_ok(sumac_physics_create("test.c", text, &physics));
    sumac_operator *op = operator_of(
        space, physics, SUMAC_OPERATOR(.n_fields = 1, .fields = &(sumac_field){"w", of_density, NULL}));
    sumac_vector *density = vector_of(NULL, unknowns_of(of_density), SUMAC_FLOAT64);
    assert_ok(sumac_vector_fill(density, 2));
    assert_ok(sumac_operator_set_field(op, "w", density));
    sumac_vector_destroy(density);
    sumac_physics_destroy(physics);
    return op;
}

static void periodic_spaces_and_an_applications_numbering_have_levels(void **state)
{
    if (!is_wanted(false)) skip();
    sumac_mesh *mesh = refined(box_mesh(2, 1, 0), 3);
    sumac_space *space = NULL;
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"3", "4"}};
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = 2, .n_periodic = 2, .periodic = pairs), &space));
    assert_has_levels(operator_of(space, sumac_helmholtz(), NULL), 5);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);

    mesh = unstructured_mesh(2, 2, 0.2, 3);
    sumac_space *ours = space_on(mesh, 5, 1);
    const int64_t cells = info_of_mesh(mesh).cells;
    sumac_index *map = reference_allocate(cells * 36, sizeof *map);
    uint16_t *masks = reference_allocate(cells, sizeof *masks);
    for (int64_t k = 0; k < cells; k++)
        assert_ok(sumac_space_get_cell_unknowns(ours, k, map + 36 * k, 36, masks + k));
    assert_ok(sumac_space_create_numbered(
        mesh, SUMAC_SPACE(.degree = 5),
        SUMAC_NUMBERING(.unknowns = unknowns_of(ours), .map = map, .map_length = cells * 36, .masks = masks),
        &space));
    assert_has_levels(operator_of(space, sumac_helmholtz(), NULL), 3);
    sumac_space_destroy(space);
    free(map);
    free(masks);
    sumac_space_destroy(ours);
    sumac_mesh_destroy(mesh);
}

static void the_levels_end_where_a_read_only_field_has_no_coarser_space(void **state)
{
    if (!is_wanted(false)) skip();
    sumac_mesh *mesh = refined(box_mesh(2, 2, 0), 1);
    sumac_space *space = space_on(mesh, 2, 1), *ours = space_on(mesh, 1, 1), *numbered = NULL;
    sumac_index map[16 * 4];
    uint16_t masks[16];
    for (int k = 0; k < 16; k++) assert_ok(sumac_space_get_cell_unknowns(ours, k, map + 4 * k, 4, masks + k));
    assert_ok(sumac_space_create_numbered(
        mesh, SUMAC_SPACE(.degree = 1),
        SUMAC_NUMBERING(.unknowns = 25, .map = map, .map_length = 16 * 4, .masks = masks), &numbered));
    assert_has_levels(weighted_mass(space, ours), 3);
    assert_has_levels(weighted_mass(space, numbered), 2);
    sumac_space_destroy(numbered);
    sumac_space_destroy(ours);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void advection_with_a_robin_boundary_is_solved_by_gmres(void **state)
{
    if (!is_wanted(false)) skip();
    sumac_mesh *mesh = refined(box_mesh(2, 4, 0.2), 2);
    sumac_space *space = space_on(mesh, 3, 1);
    sumac_operator *sum = NULL,
                   *terms[] = {operator_of(space, sumac_advection_diffusion(), NULL),
                               operator_of(space, sumac_mass(), SUMAC_OPERATOR(.domain = SUMAC_ON_FACES))};
    assert_ok(sumac_operator_set_parameter(terms[0], "velocity", (double[]){3, 1}, 2));
    assert_ok(sumac_operator_create_sum(2, terms, (double[]){1, 4}, &sum));
    assert_in_range(assert_recovers(sum, MULTIGRID(.method = SUMAC_GMRES), 1e-7), 2, 12);
    sumac_operator_destroy(sum);
    for (int k = 0; k < 2; k++) sumac_operator_destroy(terms[k]);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void meshes_without_a_free_unknown_are_solved(void **state)
{
    for (int cells = 0; cells < 2; cells++) {
        sumac_mesh *mesh = NULL;
        assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {cells, cells}), &mesh));
        sumac_operator *op = laplace_on(mesh, 1, SUMAC_FLOAT64);
        assert_int_equal(assert_recovers(op, MULTIGRID(), 0), 0);
        sumac_operator_destroy(op);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prolongation_interpolates_and_restriction_is_its_transpose),
        cmocka_unit_test(prolongation_keeps_polynomials_on_each_shape),
        cmocka_unit_test(iterations_stay_few_with_hanging_nodes_in_each_precision),
        cmocka_unit_test(iterations_do_not_grow_with_refinement_on_any_shape),
        cmocka_unit_test(iterations_stay_few_at_high_degrees_and_on_bisected_meshes),
        cmocka_unit_test(every_coarse_solver_copes_with_a_mesh_that_has_no_coarser_level),
        cmocka_unit_test(levels_keep_the_integral_of_data_on_cells_and_faces),
        cmocka_unit_test(an_update_follows_a_coefficient_that_jumps),
        cmocka_unit_test(an_update_leaves_float32_when_its_range_ends),
        cmocka_unit_test(periodic_spaces_and_an_applications_numbering_have_levels),
        cmocka_unit_test(the_levels_end_where_a_read_only_field_has_no_coarser_space),
        cmocka_unit_test(advection_with_a_robin_boundary_is_solved_by_gmres),
        cmocka_unit_test(meshes_without_a_free_unknown_are_solved),
    };
    return RUN_ON_DEVICE(tests);
}

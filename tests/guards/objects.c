#include "guards/objects.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guards/allocations.h"
#include "guards/one_rank.h"
#include "support/support.h"

bool on_ranks;
struct made_objects made;

const char square_text[] = "#include <sumac/pointwise.h>\n"
                           "SUMAC_TRIAL(t, scalar, value) SUMAC_TEST(f, scalar, value)\n"
                           "SUMAC_POINTWISE(in, out) { out->f = in->t * in->t; }\n";
static const char probe_text[] = "#include <sumac/pointwise.h>\n"
                                 "SUMAC_FIELD(w, scalar, value) SUMAC_OUTPUT(o, scalar)\n"
                                 "SUMAC_POINTWISE(in, out) { out->o = in->w; }\n";

/* Keeps a GPU's context, which takes long to make. */
static sumac_device *held_open;

/* Objects may be destroyed in any order, so those of one kind are simply spread over several sets. */
enum {
    MAIN,
    OTHER,
    SPARE,
    LOAD,
    RESIDUAL,
    ERROR,
    PROBE,
    SUM,
    SOLIDS,
    BISECTED,
    N_SETS
};
static struct made_objects sets[N_SETS];

static sumac_device_info backend_info(void)
{
    sumac_device_info info = {.size = sizeof info};
    assert_ok(sumac_device_get_info(held_open, &info));
    return info;
}

bool is_on_gpu(void)
{
    return !strcmp(backend_info().backend, "cuda");
}

int objects_start(void **state)
{
    held_open = test_device_open();
    if (is_on_gpu()) allocations_watch_gpu();
    return 0;
}

int objects_end(void **state)
{
    destroy_objects();
    sumac_device_destroy(held_open);
    return 0;
}

/* From what others refer to, to what refers to them. */
static void destroy_set(struct made_objects *set)
{
    sumac_comm_destroy(set->comm);
    sumac_device_destroy(set->device);
    sumac_mesh_destroy(set->mesh);
    sumac_space_destroy(set->space);
    sumac_constraints_destroy(set->constraints);
    sumac_physics_destroy(set->physics);
    sumac_vector_destroy(set->vector);
    sumac_operator_destroy(set->op);
    sumac_cell_data_destroy(set->cell_data);
    sumac_matrix_destroy(set->matrix);
    sumac_solver_destroy(set->solver);
    sumac_newton_destroy(set->newton);
    sumac_writer_destroy(set->writer);
    memset(set, 0, sizeof *set);
}

void destroy_made(void)
{
    destroy_set(&made);
}

void destroy_objects(void)
{
    for (int k = 0; k < N_SETS; k++) destroy_set(&sets[k]);
}

sumac_comm *the_comm(void)
{
    if (!sets[MAIN].comm) sets[MAIN].comm = one_rank_create();
    return sets[MAIN].comm;
}

sumac_device *the_device(void)
{
    sumac_device **device = &sets[MAIN].device;
    const char *name = backend_info().name;
    if (!*device)
        assert_ok(on_ranks ? sumac_device_open_on(the_comm(), name, device)
                           : sumac_device_open(name, device));
    return *device;
}

sumac_device *the_cpu(void)
{
    if (!sets[OTHER].device) assert_ok(sumac_device_open("cpu", &sets[OTHER].device));
    return sets[OTHER].device;
}

static sumac_mesh *adapted_box(double width, sumac_mesh **mesh)
{
    if (*mesh) return *mesh;
    sumac_mesh *box = NULL, *fine = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {2, 1}, .upper = {width, 1}), &box));
    assert_ok(sumac_mesh_refine(box, 1, &fine));
    assert_ok(sumac_mesh_adapt(fine, 8, (int8_t[8]){SUMAC_REFINE}, mesh));
    sumac_mesh_destroy(box);
    sumac_mesh_destroy(fine);
    return *mesh;
}

static sumac_mesh *on_the_ranks(sumac_mesh *whole, sumac_mesh **part)
{
    if (on_ranks && !*part) assert_ok(sumac_mesh_partition(the_comm(), whole, NULL, part));
    return on_ranks ? *part : whole;
}

sumac_mesh *the_whole_mesh(void)
{
    return adapted_box(2, &sets[MAIN].mesh);
}

sumac_mesh *the_mesh(void)
{
    return on_the_ranks(the_whole_mesh(), &sets[SPARE].mesh);
}

static sumac_space *space_on(const sumac_mesh *mesh, int set)
{
    if (!sets[set].space) assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = 2), &sets[set].space));
    return sets[set].space;
}

sumac_space *the_space(void)
{
    return space_on(the_mesh(), MAIN);
}

sumac_space *other_space(void)
{
    return space_on(on_the_ranks(adapted_box(3, &sets[OTHER].mesh), &sets[LOAD].mesh), OTHER);
}

const double solid_points[N_SOLID_POINTS][3] = {
    {0, 0, 0},         {1, 0, 0},          {1, 1, 0},          {0, 1, 0},        {0.5, 0.5, 1},
    {0.5, -1, 0.5},    {0.5, 0, -1},       {0.5, 1, -1},       {0.5, 0, 0},      {0.75, 0.25, 0.5},
    {0.25, 0.25, 0.5}, {0.25, -0.5, 0.25}, {0.75, -0.5, 0.25}, {0.5, -0.25, 0.8}};
const sumac_cell_block solid_blocks[3] = {
    {sizeof *solid_blocks, SUMAC_PYRAMID, 5, 1, (int64_t[]){0, 1, 2, 3, 4}, NULL},
    {sizeof *solid_blocks, SUMAC_PRISM, 6, 1, (int64_t[]){0, 1, 6, 3, 2, 7}, NULL},
    {sizeof *solid_blocks, SUMAC_TETRAHEDRON, 10, 1, (int64_t[]){0, 1, 4, 5, 8, 9, 10, 11, 12, 13}, NULL}};

/* These whole meshes are made once, and never destroyed. */
sumac_mesh *the_solids(void)
{
    static sumac_mesh *whole;
    if (!whole)
        assert_ok(sumac_mesh_create_mixed(SUMAC_MESH(.n_points = N_SOLID_POINTS, .points = *solid_points), 3,
                                          solid_blocks, &whole));
    return on_the_ranks(whole, &sets[SOLIDS].mesh);
}

sumac_mesh *the_bisected_mesh(void)
{
    static sumac_mesh *whole;
    sumac_mesh *box = NULL, *paired = NULL;
    if (!whole) {
        assert_ok(sumac_mesh_create_box(
            SUMAC_BOX(.dim = 3, .cells = {1, 1, 1}, .cell_type = SUMAC_TETRAHEDRON), &box));
        assert_ok(sumac_mesh_make_periodic(box, 1, &(sumac_periodic_pair){"1", "2"}, &paired));
        assert_ok(sumac_mesh_adapt(paired, 6, (int8_t[6]){SUMAC_REFINE}, &whole));
    }
    sumac_mesh_destroy(box);
    sumac_mesh_destroy(paired);
    return on_the_ranks(whole, &sets[BISECTED].mesh);
}

sumac_space *solid_space(void)
{
    return space_on(the_solids(), SOLIDS);
}

sumac_space *bisected_space(void)
{
    return space_on(the_bisected_mesh(), BISECTED);
}

int64_t unknowns_of(const sumac_space *space)
{
    sumac_space_info info = {.size = sizeof info};
    assert_ok(sumac_space_get_info(space, &info));
    return info.unknowns;
}

static sumac_constraints *constraints_on(const sumac_space *space, int set)
{
    if (sets[set].constraints) return sets[set].constraints;
    assert_ok(sumac_constraints_create(space, &sets[set].constraints));
    assert_ok(sumac_constraints_fix_boundary(sets[set].constraints, NULL));
    return sets[set].constraints;
}

sumac_constraints *the_constraints(void)
{
    return constraints_on(the_space(), MAIN);
}

sumac_constraints *other_constraints(void)
{
    return constraints_on(other_space(), OTHER);
}

static sumac_operator *operator_of(const sumac_physics *physics, int set)
{
    if (sets[set].op) return sets[set].op;
    const sumac_constraints *fixed = set == OTHER ? other_constraints() : the_constraints();
    assert_ok(sumac_operator_create(the_device(), set == OTHER ? other_space() : the_space(), physics,
                                    SUMAC_OPERATOR(.constraints = fixed), &sets[set].op));
    return sets[set].op;
}

sumac_operator *the_operator(void)
{
    return operator_of(sumac_laplace(), MAIN);
}

sumac_operator *other_operator(void)
{
    return operator_of(sumac_laplace(), OTHER);
}

sumac_operator *solid_operator(void)
{
    if (!sets[SOLIDS].op)
        assert_ok(sumac_operator_create(the_device(), solid_space(), sumac_laplace(),
                                        SUMAC_OPERATOR(.constraints = constraints_on(solid_space(), SOLIDS)),
                                        &sets[SOLIDS].op));
    return sets[SOLIDS].op;
}

sumac_operator *the_load(void)
{
    return operator_of(sumac_load(), LOAD);
}

sumac_operator *the_error(void)
{
    return operator_of(sumac_squared_error(), ERROR);
}

sumac_operator *the_residual(void)
{
    if (!sets[RESIDUAL].op)
        assert_ok(sumac_operator_create_sum(2, (sumac_operator *[]){the_operator(), the_load()},
                                            (double[]){1, -1}, &sets[RESIDUAL].op));
    return sets[RESIDUAL].op;
}

sumac_operator *the_probe(void)
{
    if (!sets[PROBE].physics) assert_ok(sumac_physics_create("probe", probe_text, &sets[PROBE].physics));
    return operator_of(sets[PROBE].physics, PROBE);
}

sumac_operator *the_sum(void)
{
    if (sets[SUM].op) return sets[SUM].op;
    sumac_operator *terms[2] = {operator_of(sumac_laplace(), SPARE)};
    assert_ok(sumac_operator_set_point_data(terms[0], "c", by_point()));
    assert_ok(sumac_operator_create(
        the_device(), the_space(), sumac_mass(),
        SUMAC_OPERATOR(.constraints = the_constraints(), .domain = SUMAC_ON_FACES, .tag = "1"), &terms[1]));
    assert_ok(sumac_operator_create_sum(2, terms, NULL, &sets[SUM].op));
    sumac_operator_destroy(terms[1]);
    return sets[SUM].op;
}

sumac_physics *the_square(void)
{
    if (!sets[MAIN].physics) assert_ok(sumac_physics_create("square", square_text, &sets[MAIN].physics));
    return sets[MAIN].physics;
}

sumac_cell_data *the_cell_data(void)
{
    sumac_cell_data **data = &sets[MAIN].cell_data;
    if (!*data) assert_ok(sumac_cell_data_create(the_device(), the_space(), NULL, data));
    return *data;
}

sumac_matrix *empty_matrix(void)
{
    if (!sets[OTHER].matrix) assert_ok(sumac_matrix_create(the_device(), NULL, &sets[OTHER].matrix));
    return sets[OTHER].matrix;
}

sumac_writer *the_writer(void)
{
    sumac_writer **writer = &sets[MAIN].writer;
    if (*writer) return *writer;
    assert_ok(sumac_writer_create(the_mesh(), test_temporary_path("results.vtkhdf"), NULL, writer));
    assert_ok(sumac_writer_add_field(*writer, "u", the_space(), the_x()));
    assert_ok(sumac_writer_add_cell_data(*writer, "error", 2, host_array(0), 2 * N_CELLS));
    return *writer;
}

sumac_matrix *the_matrix(void)
{
    if (sets[MAIN].matrix) return sets[MAIN].matrix;
    assert_ok(sumac_matrix_create(the_device(), NULL, &sets[MAIN].matrix));
    assert_ok(sumac_operator_assemble(the_operator(), sets[MAIN].matrix));
    return sets[MAIN].matrix;
}

sumac_solver *the_solver(void)
{
    const sumac_solver_options *options =
        SUMAC_SOLVER(.method = SUMAC_GMRES, .preconditioner = SUMAC_MULTIGRID, .tolerance = 1e-3);
    if (!sets[MAIN].solver) assert_ok(sumac_solver_create(the_operator(), options, &sets[MAIN].solver));
    return sets[MAIN].solver;
}

sumac_newton *the_newton(void)
{
    const sumac_newton_options *options =
        SUMAC_NEWTON(.tolerance = 0.1, .linear = SUMAC_SOLVER(.preconditioner = SUMAC_JACOBI));
    if (!sets[MAIN].newton)
        assert_ok(sumac_newton_create(the_residual(), the_z(), options, &sets[MAIN].newton));
    assert_ok(sumac_vector_set_values(the_z(), host_array(0), N_UNKNOWNS));
    return sets[MAIN].newton;
}

/* Without a kernel, so that a GPU's first one is loaded in the call under test. */
static sumac_vector *vector_of_ones(int64_t length, int set)
{
    if (sets[set].vector) return sets[set].vector;
    double values[N_POINTS];
    for (int k = 0; k < N_POINTS; k++) values[k] = 1;
    assert_ok(sumac_vector_create(the_device(), length, SUMAC_FLOAT64, &sets[set].vector));
    assert_ok(sumac_vector_set_values(sets[set].vector, values, length));
    return sets[set].vector;
}

sumac_vector *the_x(void)
{
    return vector_of_ones(N_UNKNOWNS, MAIN);
}

sumac_vector *the_y(void)
{
    return vector_of_ones(N_UNKNOWNS, LOAD);
}

sumac_vector *the_z(void)
{
    return vector_of_ones(N_UNKNOWNS, RESIDUAL);
}

sumac_vector *solid_vector(void)
{
    return vector_of_ones(unknowns_of(solid_space()), SOLIDS);
}

sumac_vector *by_cell(void)
{
    return vector_of_ones(N_CELLS, SPARE);
}

sumac_vector *by_point(void)
{
    return vector_of_ones(N_POINTS, SUM);
}

void *data_of(sumac_vector *vector)
{
    sumac_vector_info info = {.size = sizeof info};
    assert_ok(sumac_vector_get_info(vector, &info));
    return info.data;
}

sumac_vector *odd_vector(sumac_device *device, int64_t length, sumac_precision precision)
{
    sumac_vector_info old = {.size = sizeof old};
    if (sets[OTHER].vector) assert_ok(sumac_vector_get_info(sets[OTHER].vector, &old));
    if (old.device == device && old.length == length && old.precision == precision) return sets[OTHER].vector;
    sumac_vector_destroy(sets[OTHER].vector);
    assert_ok(sumac_vector_create(device, length, precision, &sets[OTHER].vector));
    return sets[OTHER].vector;
}

const char *mesh_file(const char *name)
{
    const char *path = test_temporary_path(name);
    if (access(path, F_OK)) assert_ok(sumac_mesh_write(the_whole_mesh(), path, NULL));
    return path;
}

const char *vector_file(void)
{
    const char *path = test_temporary_path(on_ranks ? "part.h5" : "whole.h5");
    if (access(path, F_OK)) assert_ok(sumac_vector_save(the_x(), the_space(), path));
    return path;
}

void ones(const double *x, double *values, void *context)
{
    *values = 1;
}

void *host_array(int which)
{
    static double arrays[2][2 * N_POINTS];
    return arrays[which];
}

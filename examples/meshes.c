/* A mesh from arrays, a periodic space, and a function that follows its mesh through a refinement. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <sumac/sumac.h>

static void check(sumac_status status)
{
    if (status == SUMAC_OK) return;
    fprintf(stderr, "meshes: %s\n", sumac_last_error());
    exit(EXIT_FAILURE);
}

/* Two squares side by side. The left side has the tag 7, and the right one 8. */
static sumac_mesh *create_strip(void)
{
    const double points[] = {0, 0, 1, 0, 2, 0, 0, 1, 1, 1, 2, 1};
    const int64_t cells[] = {0, 1, 4, 3, 1, 2, 5, 4}, ends[] = {0, 3, 2, 5};
    const int32_t tags[] = {7, 8};
    sumac_mesh *mesh = NULL;
    check(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_QUADRILATERAL, .n_points = 6, .points = points,
                                       .n_cells = 2, .cells = cells, .n_tagged_faces = 2,
                                       .tagged_faces = ends, .face_tags = tags),
                            &mesh));
    return mesh;
}

static int64_t count_unknowns(const sumac_space *space)
{
    sumac_space_info info = {.size = sizeof info};
    check(sumac_space_get_info(space, &info));
    return info.unknowns;
}

static int64_t count_periodic_unknowns(const sumac_mesh *mesh)
{
    sumac_space *space = NULL;
    const sumac_periodic_pair pair = {"7", "8"};
    check(sumac_space_create(mesh, SUMAC_SPACE(.degree = 4, .n_periodic = 1, .periodic = &pair), &space));
    const int64_t n = count_unknowns(space);
    sumac_space_destroy(space);
    return n;
}

static sumac_mesh *refine_left(const sumac_mesh *mesh)
{
    enum {
        N_CELLS = 2
    };
    double centres[N_CELLS][2];
    int8_t marks[N_CELLS];
    sumac_mesh *adapted = NULL;
    check(sumac_mesh_get_centres(mesh, N_CELLS, centres[0]));
    for (int cell = 0; cell < N_CELLS; cell++) marks[cell] = centres[cell][0] < 1 ? SUMAC_REFINE : SUMAC_KEEP;
    check(sumac_mesh_adapt(mesh, N_CELLS, marks, &adapted));
    return adapted;
}

static void cubic(const double *x, double *value, void *context)
{
    (void)context;
    *value = x[0] * x[1] * x[1];
}

/* The space holds the function, so the transfer must give what interpolating it again gives. */
static double transfer_error(const sumac_mesh *mesh, const sumac_mesh *adapted)
{
    sumac_space *space = NULL, *new_space = NULL;
    check(sumac_space_create(mesh, SUMAC_SPACE(.degree = 3), &space));
    check(sumac_space_create(adapted, SUMAC_SPACE(.degree = 3), &new_space));
    const int64_t n = count_unknowns(space), new_n = count_unknowns(new_space);
    double *values = calloc((size_t)(n + 2 * new_n), sizeof *values), error = 0;
    if (!values) abort();
    double *new_values = values + n, *expected = new_values + new_n;
    check(sumac_space_interpolate(space, cubic, NULL, values, n));
    check(sumac_space_transfer(space, values, n, new_space, new_values, new_n));
    check(sumac_space_interpolate(new_space, cubic, NULL, expected, new_n));
    for (int64_t i = 0; i < new_n; i++) error += fabs(new_values[i] - expected[i]);
    free(values);
    sumac_space_destroy(new_space);
    sumac_space_destroy(space);
    return error;
}

int main(void)
{
    sumac_mesh *mesh = create_strip(), *adapted = refine_left(mesh);
    const int64_t periodic = count_periodic_unknowns(mesh);
    const double error = transfer_error(mesh, adapted);
    printf("%lld periodic unknowns; the transfer is off by %.1e\n", (long long)periodic, error);
    sumac_mesh_destroy(adapted);
    sumac_mesh_destroy(mesh);
    /* 8 nodes round the ring, and 5 across it. */
    return periodic == 40 && error < 1e-13 ? EXIT_SUCCESS : EXIT_FAILURE;
}

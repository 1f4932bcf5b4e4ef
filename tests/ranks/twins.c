#include "ranks/twins.h"

#include <math.h>
#include <stdlib.h>

#include "core/integers.h"
#include "mesh/mesh.h"

sumac_mesh_info info_of_mesh(const sumac_mesh *mesh)
{
    sumac_mesh_info info = {.size = sizeof info};
    assert_ok(sumac_mesh_get_info(mesh, &info));
    return info;
}

int64_t *global_cells_of(const sumac_mesh *mesh)
{
    int64_t *numbers = calloc(mesh->n_cells + 1, sizeof *numbers);
    assert_ok(sumac_mesh_get_global_cells(mesh, mesh->n_cells, numbers));
    return numbers;
}

twin_mesh twin_partition(sumac_mesh *whole)
{
    twin_mesh mesh = {{whole}};
    assert_ok(sumac_mesh_partition(world.comm, whole, NULL, &mesh.of[PART]));
    return mesh;
}

twin_mesh twin_by_shapes(sumac_mesh *whole)
{
    twin_mesh mesh = {{whole}};
    int32_t *ranks = calloc(whole->n_cells + 1, sizeof *ranks);
    for (int64_t cell = 0; cell < whole->n_cells; cell++)
        ranks[cell] = (int32_t)(mesh_block_of(whole, cell) - whole->blocks + 1) % world.ranks;
    assert_ok(sumac_mesh_partition(
        world.comm, whole, SUMAC_PARTITION(.ranks = ranks, .n_cells = whole->n_cells), &mesh.of[PART]));
    free(ranks);
    return mesh;
}

twin_mesh twin_box(int dim, int nx, int ny, int nz)
{
    sumac_mesh *whole = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = dim, .cells = {nx, ny, nz}, .perturb = 0.2), &whole));
    return twin_partition(whole);
}

twin_mesh twin_read(const char *path)
{
    sumac_mesh *whole = NULL;
    assert_ok(sumac_mesh_read(test_path(path), &whole));
    return twin_partition(whole);
}

void twin_mesh_destroy(twin_mesh mesh)
{
    FOR_TWINS (k) sumac_mesh_destroy(mesh.of[k]);
}

/* In [0, 1), and the same on every rank. */
static double draw(uint64_t seed, int64_t number)
{
    return (double)(bits_mix(bits_mix(seed) + (uint64_t)number) >> 11) * 0x1p-53;
}

void twin_scatter(twin_mesh *mesh, uint64_t seed)
{
    sumac_mesh *old = mesh->of[PART];
    int64_t *numbers = global_cells_of(old);
    int32_t *ranks = calloc(old->n_cells + 1, sizeof *ranks);
    for (int64_t cell = 0; cell < old->n_cells; cell++)
        ranks[cell] = (int32_t)(draw(seed, numbers[cell]) * world.ranks);
    assert_ok(sumac_mesh_partition(world.comm, old, SUMAC_PARTITION(.ranks = ranks, .n_cells = old->n_cells),
                                   &mesh->of[PART]));
    sumac_mesh_destroy(old);
    free(numbers);
    free(ranks);
}

void twin_refine(twin_mesh *mesh, int times)
{
    const twin_mesh old = *mesh;
    FOR_TWINS (k) assert_ok(sumac_mesh_refine(old.of[k], times, &mesh->of[k]));
    twin_mesh_destroy(old);
}

void twin_adapt(twin_mesh *mesh, uint64_t seed, double refined, double coarsened)
{
    const twin_mesh old = *mesh;
    FOR_TWINS (k) {
        const int64_t n_cells = old.of[k]->n_cells;
        int64_t *numbers = global_cells_of(old.of[k]);
        int8_t *marks = calloc(n_cells + 1, 1);
        for (int64_t cell = 0; cell < n_cells; cell++) {
            const double share = draw(seed, numbers[cell]);
            marks[cell] = (int8_t)((share < refined) - (share >= 1 - coarsened));
        }
        assert_ok(sumac_mesh_adapt(old.of[k], n_cells, marks, &mesh->of[k]));
        free(numbers);
        free(marks);
    }
    twin_mesh_destroy(old);
}

static void match_cells(twin_mesh mesh, const sumac_space_info *info, twin_space *space)
{
    int64_t *numbers = global_cells_of(mesh.of[PART]);
    sumac_index *ours = calloc(2 * (size_t)info->components * ELEMENT_MAX_DOFS, sizeof *ours);
    for (int64_t cell = 0; cell < mesh.of[PART]->n_cells; cell++) {
        const int length = info->components * lagrange_size(mesh_shape_of(mesh.of[PART], cell), info->degree);
        sumac_index *theirs = ours + length;
        uint16_t masks[2];
        assert_ok(sumac_space_get_cell_unknowns(space->of[PART], cell, ours, length, &masks[PART]));
        assert_ok(
            sumac_space_get_cell_unknowns(space->of[WHOLE], numbers[cell], theirs, length, &masks[WHOLE]));
        assert_int_equal(masks[PART], masks[WHOLE]);
        for (int k = 0; k < length; k++) {
            if (space->in_whole[ours[k]] < 0) space->in_whole[ours[k]] = theirs[k];
            assert_int_equal(space->in_whole[ours[k]], theirs[k]);
        }
    }
    free(numbers);
    free(ours);
}

/* Each rank's own unknowns are distinct, their count is right, and a ghost gets its twin from its owner. */
static void check_owners(const twin_space *space)
{
    const int64_t n_owned = space->lengths[PART], n_local = n_owned + space->n_ghosts;
    double *values = calloc(n_local + 1, sizeof *values);
    uint64_t hash = 0;
    for (int64_t u = 0; u < n_owned; u++) {
        values[u] = space->in_whole[u];
        hash += bits_mix(space->in_whole[u] + 1) >> 32;
    }
    for (int64_t u = 0; u < space->lengths[WHOLE] && world.rank == 0; u++) hash -= bits_mix(u + 1) >> 32;
    assert_int_equal(sum_over_ranks((int64_t)hash), 0);
    assert_int_equal(sum_over_ranks(n_owned), space->lengths[WHOLE]);
    assert_ok(sumac_space_fetch_ghosts(space->of[PART], values, n_local));
    for (int64_t u = n_owned; u < n_local; u++) assert_near(values[u], space->in_whole[u], 0);
    free(values);
}

twin_space twin_space_create(twin_mesh mesh, const sumac_space_options *options)
{
    twin_space space = {0};
    sumac_space_info info = {.size = sizeof info};
    FOR_TWINS (k) {
        assert_ok(sumac_space_create(mesh.of[k], options, &space.of[k]));
        assert_ok(sumac_space_get_info(space.of[k], &info));
        space.lengths[k] = info.unknowns;
    }
    assert_int_equal(info.global_unknowns, space.lengths[WHOLE]);
    space.n_ghosts = info.ghosts;
    space.in_whole = calloc(info.unknowns + info.ghosts + 1, sizeof *space.in_whole);
    for (int64_t u = 0; u < info.unknowns + info.ghosts; u++) space.in_whole[u] = -1;
    match_cells(mesh, &info, &space);
    check_owners(&space);
    return space;
}

void twin_space_destroy(twin_space space)
{
    FOR_TWINS (k) sumac_space_destroy(space.of[k]);
    free(space.in_whole);
}

twin_vector twin_vector_create(const twin_space *space, sumac_precision precision, uint64_t seed)
{
    twin_vector vector;
    FOR_TWINS (k) {
        double *values = calloc(space->lengths[k] + 1, sizeof *values);
        for (int64_t u = 0; u < space->lengths[k]; u++)
            values[u] = seed ? draw(seed, k == PART ? space->in_whole[u] : u) - 0.5 : NAN;
        assert_ok(sumac_vector_create(world.devices[k], space->lengths[k], precision, &vector.of[k]));
        assert_ok(sumac_vector_set_values(vector.of[k], values, space->lengths[k]));
        free(values);
    }
    return vector;
}

void twin_vector_destroy(twin_vector vector)
{
    FOR_TWINS (k) sumac_vector_destroy(vector.of[k]);
}

double *values_of(const sumac_vector *vector, int64_t spare)
{
    sumac_vector_info info = {.size = sizeof info};
    assert_ok(sumac_vector_get_info(vector, &info));
    double *values = calloc(info.length + spare + 1, sizeof *values);
    assert_ok(sumac_vector_get_values(vector, values, info.length));
    return values;
}

void assert_twins_agree(const twin_space *space, twin_vector vector, double tolerance)
{
    double *whole = values_of(vector.of[WHOLE], 0), *part = values_of(vector.of[PART], 0), largest = 0;
    assert_ok(sumac_vector_norm(vector.of[WHOLE], SUMAC_NORM_MAX, &largest));
    assert_true(largest > 0 || !space->lengths[WHOLE]);
    for (int64_t u = 0; u < space->lengths[PART]; u++)
        assert_near(part[u], whole[space->in_whole[u]], tolerance * largest);
    free(whole);
    free(part);
}

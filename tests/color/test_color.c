#include "color/color.h"
#include "space/fields.h"
#include "space/meshes.h"
#include "space/space.h"
#include "support/support.h"

/* Every unit has one color, the units of a color rise, and no two of them write one unknown. */
static void assert_valid(const color_request *request, const coloring *colors)
{
    sumac_index *writers = calloc((size_t)request->n_unknowns + 1, sizeof *writers); /* places, from 1 */
    bool *listed = calloc((size_t)request->n_units + 1, sizeof *listed);
    assert_int_equal(colors->start[0], 0);
    assert_int_equal(colors->start[colors->n_colors], request->n_units);
    for (sumac_index color = 0; color < colors->n_colors; color++)
        for (sumac_index k = colors->start[color]; k < colors->start[color + 1]; k++) {
            const sumac_index unit = colors->units[k];
            assert_false(listed[unit]);
            listed[unit] = true;
            assert_true(k == colors->start[color] || colors->units[k - 1] < unit);
            const int64_t first = (int64_t)unit * request->per_unit;
            for (int64_t i = first; i < first + request->per_unit && i < request->n_listed; i++) {
                sumac_index *writer = &writers[request->unknowns[i]];
                assert_true(*writer <= colors->start[color] || *writer == k + 1);
                *writer = k + 1;
            }
        }
    free(writers);
    free(listed);
}

/* Colors groups of cells by their keys, checks the result against all the unknowns that
 * they write, and returns the number of colors. Single cells come with their parities. */
static sumac_index color_groups(const sumac_space *space, int group, sumac_index tile_units)
{
    const int n_cells = space->mesh->n_cells, n_units = (int)divide_up(n_cells, group);
    const int n = space->blocks[0].element->n_dofs, n_keys = space_key_count(space, 0);
    sumac_index *all = calloc((size_t)n_cells * n, sizeof *all);
    sumac_index *keys = calloc((size_t)n_cells * n_keys, sizeof *keys);
    uint8_t *hints = calloc((size_t)n_cells, sizeof *hints);
    for (int i = 0; i < n_cells; i++) {
        space_cell_unknowns(space, space->cell_order[i], 0, &all[i * n]);
        space_cell_keys(space, space->cell_order[i], &keys[i * n_keys]);
        hints[i] = space->cell_parity[space->cell_order[i]];
    }
    color_request request = {.n_units = n_units,
                             .n_unknowns = space->n_unknowns,
                             .per_unit = group * n_keys,
                             .n_listed = (int64_t)n_cells * n_keys,
                             .unknowns = keys,
                             .hints = group == 1 ? hints : NULL,
                             .tile_units = tile_units};
    coloring colors = {0};
    assert_ok(coloring_create(&request, &colors));
    request.per_unit = group * n;
    request.n_listed = (int64_t)n_cells * n;
    request.unknowns = all;
    assert_valid(&request, &colors);
    const sumac_index n_colors = colors.n_colors;
    coloring_free(&colors);
    free(all);
    free(keys);
    free(hints);
    return n_colors;
}

static void a_perturbed_box_has_the_fewest_colors_in_every_tile(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = NULL;
        assert_ok(sumac_mesh_create_box(
            SUMAC_BOX(.dim = dim, .cells = {dim == 2 ? 21 * 17 : 21, 20, dim == 2 ? 0 : 17}, .perturb = 0.2),
            &mesh));
        sumac_space *space = space_of(mesh, 2, 1);
        assert_int_equal(color_groups(space, 1, 1000000), 1 << dim);
        assert_in_range(color_groups(space, 1, 1000), 1 << dim, 7 << dim);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

static void no_two_units_of_a_color_write_one_unknown(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = adapted_at_random(unstructured_mesh(dim, dim == 2 ? 12 : 2, 1), 2, 0.15, 1);
        sumac_space *space = space_of(mesh, 3, 2);
        for (int group = 1; group <= 49; group *= 7)
            for (sumac_index tile = 1; tile <= 10000; tile *= 10)
                assert_true(color_groups(space, group, tile) > 1);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

/* Unit u writes the one unknown that `unknowns` gives it. */
static sumac_index color_singles(const sumac_index *unknowns, sumac_index n_units, sumac_index tile_units)
{
    uint8_t hints[1000];
    for (int i = 0; i < 1000; i++) hints[i] = (uint8_t)i;
    const color_request request = {n_units, 1000, 1, n_units, unknowns, hints, tile_units};
    coloring colors = {0};
    assert_ok(coloring_create(&request, &colors));
    assert_valid(&request, &colors);
    const sumac_index n_colors = colors.n_colors;
    coloring_free(&colors);
    return n_colors;
}

static void a_valence_of_hundreds_takes_as_many_colors(void **state)
{
    const sumac_index unknowns[1000] = {0};
    assert_int_equal(color_singles(unknowns, 333, 1000), 333);
    assert_int_equal(color_singles(unknowns, 333, 100), 333);
    assert_int_equal(color_singles(unknowns, 0, 100), 0);
}

static void the_units_of_tiny_colors_join_other_tiles(void **state)
{
    sumac_index unknowns[1000];
    for (int i = 0; i < 1000; i++) unknowns[i] = i % 100 < 5 ? i - i % 100 : i;
    /* In each of ten tiles, five units collide. */
    assert_int_equal(color_singles(unknowns, 1000, 100), 10);
}

static void a_high_valence_is_not_paid_for_in_every_tile(void **state)
{
    sumac_mesh *mesh = unstructured_mesh(3, 8, 1);
    sumac_space *space = space_of(mesh, 1, 1);
    /* 24 cells meet at each point of the lattice. */
    assert_in_range(color_groups(space, 1, mesh->n_cells), 24, 30);
    assert_in_range(color_groups(space, 1, mesh->n_cells / 6), 24, 6 * 13);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_perturbed_box_has_the_fewest_colors_in_every_tile),
        cmocka_unit_test(no_two_units_of_a_color_write_one_unknown),
        cmocka_unit_test(a_valence_of_hundreds_takes_as_many_colors),
        cmocka_unit_test(the_units_of_tiny_colors_join_other_tiles),
        cmocka_unit_test(a_high_valence_is_not_paid_for_in_every_tile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The packed map, as the kernels will see it, for each back end's packing. */
#include "setup/setup.h"
#include "space/meshes.h"
#include "support/support.h"

typedef struct {
    sumac_device *device;
    sumac_space *space;
    cell_domain *domain;
    quadrature points;
    vector_layout layout;
    cell_setup setup;
} packed;

static void pack(setup_packing packing, packed *out)
{
    sumac_mesh *mesh = adapted_at_random(unstructured_mesh(3, 2, 5), 1, 0.2, 7);
    sumac_constraints *fixed = NULL;
    *out = (packed){0};
    assert_ok(sumac_device_open("cpu", &out->device));
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = 2, .components = 2), &out->space));
    assert_ok(sumac_constraints_create(out->space, &fixed));
    assert_ok(sumac_constraints_fix_boundary(fixed, "1"));
    assert_ok(layout_add_field(&out->layout, out->space, fixed));
    assert_ok(domains_of_cells(out->space, NULL, &out->domain, &(int){0}));
    assert_ok(domain_quadrature(out->domain, SUMAC_GAUSS, 5, &out->points));
    assert_ok(setup_create(&(setup_request){.device = out->device,
                                            .domain = out->domain,
                                            .quadrature = &out->points,
                                            .packing = packing,
                                            .n_layouts = 1,
                                            .layouts = {&out->layout},
                                            .masks = out->space->masks},
                           &out->setup));
    sumac_constraints_destroy(fixed);
    sumac_mesh_destroy(mesh);
}

static void unpack(packed *all)
{
    setup_free(all->device, &all->setup);
    layout_free(&all->layout);
    domain_free(all->domain);
    free(all->domain);
    quadrature_free(&all->points);
    sumac_space_destroy(all->space);
    sumac_device_destroy(all->device);
}

/* A unit is what one worker takes: a task on the CPU, a cell or a patch on a GPU. */
static void check_colors(setup_packing packing)
{
    packed all;
    pack(packing, &all);
    const cell_schedule *schedule = &all.setup.schedule;
    const int64_t per_batch = (int64_t)layout_cell_dofs(&all.layout, 0) * packing.batch_cells;
    struct {
        int64_t color, unit; /* both from 1 */
    } *writers = NULL;
    assert_ok(ALLOCATE(writers, all.layout.length));
    assert_true(schedule->n_colors > 8);
    for (sumac_index color = 0; color < schedule->n_colors; color++)
        for (sumac_index task = schedule->color_start[color]; task < schedule->color_start[color + 1]; task++)
            for (int64_t k = schedule->task_start[task] * per_batch;
                 k < schedule->task_start[task + 1] * per_batch; k++) {
                const uint32_t dof = all.setup.arrays.map[k], index = dof & ~DOF_FIRST_WRITE;
                const int64_t unit =
                    1 + (packing.unit_cells == 1 ? k / layout_cell_dofs(&all.layout, 0) : task);
                if (index >= (uint32_t)all.layout.length) continue;
                assert_int_equal(dof != index, writers[index].color == 0);
                assert_true(writers[index].color != color + 1 || writers[index].unit == unit);
                writers[index].color = color + 1;
                writers[index].unit = unit;
            }
    int64_t unwritten = 0;
    for (sumac_index i = 0; i < all.layout.length; i++) unwritten += !writers[i].color;
    assert_int_equal(unwritten, all.layout.n_fixed);
    assert_int_equal(unwritten, all.setup.n_unwritten);
    free(writers);
    unpack(&all);
}

static void no_two_units_of_a_color_write_one_unknown_and_the_first_is_marked(void **state)
{
    check_colors((setup_packing){.lanes = 8, .batch_cells = 8, .unit_cells = 16});
    check_colors((setup_packing){.lanes = 1, .batch_cells = 5, .unit_cells = 1, .tile_unknowns = 2000});
    check_colors((setup_packing){.lanes = 1, .batch_cells = 16, .unit_cells = 16, .sums = SUM_PATCHES});
}

/* Fills in which batches end before `batch` adds: those that it waits for, and those before them. */
static void follow_waits(const wait_arrays *waits, sumac_index batch, int64_t n_batches, bool *before)
{
    for (int32_t k = waits->starts[batch]; k < waits->starts[batch + 1]; k++) {
        const sumac_index other = waits->batches[k];
        assert_in_range(other, 0, batch - 1);
        before[batch * n_batches + other] = true;
        for (sumac_index b = 0; b < other; b++)
            before[batch * n_batches + b] |= before[other * n_batches + b];
    }
}

static void check_waits(setup_packing packing)
{
    packed all;
    pack(packing, &all);
    const int64_t n_batches = all.setup.schedule.n_batches;
    const int64_t per_batch = (int64_t)layout_cell_dofs(&all.layout, 0) * packing.batch_cells;
    bool *before = NULL;
    sumac_index *writers = NULL;
    assert_ok(ALLOCATE(before, n_batches * n_batches));
    assert_ok(ALLOCATE(writers, all.layout.length));
    int64_t n_ordered = 0;
    for (sumac_index batch = 0; batch < n_batches; batch++) {
        follow_waits(&all.setup.arrays.waits, batch, n_batches, before);
        for (int64_t k = batch * per_batch; k < (batch + 1) * per_batch; k++) {
            const uint32_t dof = all.setup.arrays.map[k], index = dof & ~DOF_FIRST_WRITE;
            if (index >= (uint32_t)all.layout.length) continue;
            if (dof == index && writers[index] != batch) {
                assert_true(before[batch * n_batches + writers[index]]);
                n_ordered++;
            }
            writers[index] = batch;
        }
    }
    assert_true(n_ordered > n_batches);
    for (int64_t block = 0; block < n_batches * packing.thread_blocks; block++)
        assert_int_equal(all.setup.arrays.waits.counts[block * COUNT_STEP], 0);
    free(writers);
    free(before);
    unpack(&all);
}

static void a_batch_adds_after_all_earlier_ones_that_write_its_unknowns(void **state)
{
    check_waits((setup_packing){
        .lanes = 1, .batch_cells = 5, .unit_cells = 1, .tile_unknowns = 2000, .thread_blocks = 2});
    check_waits((setup_packing){.lanes = 1,
                                .batch_cells = 16,
                                .unit_cells = 16,
                                .tile_unknowns = 4000,
                                .sums = SUM_PATCHES,
                                .thread_blocks = 1});
}

/* Returns how many sources the target has. */
static int check_sources(const packed *all, const uint32_t *dofs, int64_t target)
{
    const sum_arrays *sums = &all->setup.arrays.sums;
    const uint32_t *start = sums->slice_start + target / SUM_SLICE;
    int64_t before = -1;
    int count = 0;
    for (int64_t round = start[0]; round < start[1]; round++) {
        const uint32_t source = sums->sources[round * SUM_SLICE + target % SUM_SLICE];
        if (source == NO_SOURCE) continue;
        assert_true(source > before);
        assert_int_equal(dofs[source], sums->targets[target] & ~DOF_FIRST_WRITE);
        before = source;
        count++;
    }
    return count;
}

static void deferred_sums_take_each_entry_once_and_in_order(void **state)
{
    packed all;
    pack(
        (setup_packing){
            .lanes = 1, .batch_cells = 5, .unit_cells = 1, .tile_unknowns = 2000, .sums = SUM_DEFERRED},
        &all);
    const cell_schedule *schedule = &all.setup.schedule;
    const int64_t per_batch = 5 * (int64_t)layout_cell_dofs(&all.layout, 0);
    int *last_color = NULL;
    assert_ok(ALLOCATE(last_color, all.layout.length));
    assert_true(schedule->n_colors > 1);
    for (sumac_index color = 0; color < schedule->n_colors; color++) {
        const uint32_t *dofs = all.setup.arrays.map + schedule_first_batch(schedule, color) * per_batch;
        const uint32_t *end = all.setup.arrays.map + schedule_first_batch(schedule, color + 1) * per_batch;
        int64_t left = 0;
        for (const uint32_t *dof = dofs; dof < end; dof++) left += *dof < (uint32_t)all.layout.length;
        for (int64_t k = schedule->color_slices[color] * SUM_SLICE;
             k < schedule->color_slices[color + 1] * SUM_SLICE; k++) {
            const uint32_t dof = all.setup.arrays.sums.targets[k], index = dof & ~DOF_FIRST_WRITE;
            left -= check_sources(&all, dofs, k);
            if (dof == DOF_PADDING) continue;
            assert_int_equal(dof != index, last_color[index] == 0);
            assert_int_not_equal(last_color[index], color + 1);
            last_color[index] = color + 1;
        }
        assert_int_equal(left, 0);
    }
    free(last_color);
    unpack(&all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_two_units_of_a_color_write_one_unknown_and_the_first_is_marked),
        cmocka_unit_test(a_batch_adds_after_all_earlier_ones_that_write_its_unknowns),
        cmocka_unit_test(deferred_sums_take_each_entry_once_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

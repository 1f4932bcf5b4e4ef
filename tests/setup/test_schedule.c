/* The packed map, as the kernels will see it, for each back end's packing. */
#include "setup/setup.h"
#include "space/fields.h"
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

/* A patch's buffer has one place for each entry of its map, in the row of that entry's DoF. */
static void check_patch(const cell_arrays *arrays, int64_t patch, int n_cells, int per_cell)
{
    const int64_t count = (int64_t)n_cells * per_cell;
    const patch_arrays *lists = &arrays->patches;
    uint32_t *buffer = NULL; /* each place's DoF, from 1 */
    assert_ok(ALLOCATE(buffer, count + count / PATCH_GAP));
    for (int64_t t = lists->first_target[patch]; t < lists->first_target[patch + 1]; t++)
        for (int k = 0; k < PATCH_COUNT(lists->targets[t]); k++)
            buffer[PATCH_START(lists->targets[t]) + k] =
                1 + (PATCH_DOF(lists->targets[t]) & ~DOF_FIRST_WRITE);
    for (int64_t k = 0; k < count; k++) {
        uint32_t *place = &buffer[lists->places[patch * count + k % per_cell * n_cells + k / per_cell]];
        assert_int_equal(*place, 1 + (arrays->map[patch * count + k] & ~DOF_FIRST_WRITE));
        *place = 0;
    }
    free(buffer);
}

static void each_entry_of_a_patch_has_its_own_place_in_the_buffer(void **state)
{
    packed all;
    pack((setup_packing){.lanes = 1, .batch_cells = 15, .unit_cells = 15, .sums = SUM_PATCHES}, &all);
    assert_true(all.setup.schedule.n_batches > 1);
    for (int64_t patch = 0; patch < all.setup.schedule.n_batches; patch++)
        check_patch(&all.setup.arrays, patch, 15, layout_cell_dofs(&all.layout, 0));
    unpack(&all);
}

/* Returns the number of colors, after checking them against all the unknowns that each cell has. */
static sumac_index color_domain(sumac_space *space, const cell_domain *domain)
{
    const vector_layout layout = {.n_fields = 1, .spaces = {space}, .length = space->n_unknowns};
    const schedule_request request = {domain, &layout, .packing = {.batch_cells = 1, .unit_cells = 1}};
    cell_schedule schedule;
    sumac_index *last_color = NULL; /* from 1 */
    assert_ok(schedule_create(&request, &schedule));
    assert_ok(ALLOCATE(last_color, layout.length));
    assert_true(schedule.n_batches == domain->n_active && !schedule.repeated_dofs);
    const sumac_index n_colors = schedule.n_colors;
    for (sumac_index color = 0; color < n_colors; color++)
        for (sumac_index k = schedule.color_start[color]; k < schedule.color_start[color + 1]; k++)
            for (int local = 0; local < layout_cell_dofs(&layout, domain->block); local++) {
                const sumac_index unknown =
                    space_unknown(space, domain_cell(domain, schedule.rows[k]), 0, local);
                assert_int_not_equal(last_color[unknown], color + 1);
                last_color[unknown] = color + 1;
            }
    free(last_color);
    schedule_free(&schedule);
    return n_colors;
}

/* The most colors that any domain of cells or of boundary faces needs. */
static sumac_index color_domains(sumac_space *space, bool on_faces)
{
    cell_domain *domains = NULL;
    int count = 0;
    sumac_index most = 0;
    assert_ok(on_faces ? domains_of_faces(space, NULL, false, &domains, &count)
                       : domains_of_cells(space, NULL, &domains, &count));
    for (int k = 0; k < count; k++) {
        const sumac_index n_colors = color_domain(space, &domains[k]);
        if (n_colors > most) most = n_colors;
        domain_free(&domains[k]);
    }
    free(domains);
    return most;
}

static void each_block_of_a_mixed_mesh_is_colored(void **state)
{
    sumac_mesh *mesh = lattice_create(LATTICE_MIXED_2D, 9, LATTICE_STRAIGHT, 2);
    sumac_space *space = space_of(mesh, 4, 1);
    assert_in_range(color_domains(space, false), 4, 8);
    assert_in_range(color_domains(space, true), 1, 3);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

/* Colors by a made-up element that has one DoF in each entity of dimension d, and no others. */
static sumac_index color_by_entities(const sumac_mesh *mesh, int d)
{
    const reference_cell *shape = mesh->blocks[0].geometry->cell;
    element made_up = {.cell = shape, .n_dofs = shape->n_entities[d]};
    int locals[MAX_EDGES];
    for (int i = 0; i < made_up.n_dofs; i++) {
        locals[i] = i;
        made_up.entity_dofs[d][i] = (entity_dofs){1, &locals[i]};
    }
    sumac_space *lagrange = space_of(mesh, 1, 1);
    sumac_space space = {.mesh = lagrange->mesh,
                         .components = 1,
                         .n_unknowns = d < mesh->dim ? mesh->n_entities[d] : mesh->n_cells,
                         .blocks = {{.element = &made_up}},
                         .cell_order = lagrange->cell_order};
    entity_map *map = &space.blocks[0].map;
    assert_ok(ALLOCATE(space.cell_parity, mesh->n_cells));
    assert_ok(entity_map_create(&made_up, &mesh->blocks[0], map));
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (int i = 0; i < made_up.n_dofs; i++)
            map->first[entity_map_row(map, cell) + i] = d < mesh->dim ? entities_of(mesh, d, cell)[i] : cell;
    const sumac_index n_colors = color_domains(&space, false);
    entity_map_free(map);
    free(space.cell_parity);
    sumac_space_destroy(lagrange);
    return n_colors;
}

/* A cell with n neighbours across its faces finds a free color among n + 1. Vertices would take more. */
static void elements_without_vertex_unknowns_are_colored_by_what_they_write(void **state)
{
    sumac_mesh *triangles = lattice_create(LATTICE_TRIANGLES, 9, LATTICE_STRAIGHT, 1),
               *hexahedra = unstructured_mesh(3, 2, 5);
    assert_in_range(color_by_entities(triangles, 0), 6, 16);
    assert_in_range(color_by_entities(triangles, 1), 2, 4);
    assert_int_equal(color_by_entities(triangles, 2), 1);
    assert_in_range(color_by_entities(hexahedra, 1), 6, 23);
    assert_in_range(color_by_entities(hexahedra, 2), 2, 7);
    assert_int_equal(color_by_entities(hexahedra, 3), 1);
    sumac_mesh_destroy(triangles);
    sumac_mesh_destroy(hexahedra);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_two_units_of_a_color_write_one_unknown_and_the_first_is_marked),
        cmocka_unit_test(a_batch_adds_after_all_earlier_ones_that_write_its_unknowns),
        cmocka_unit_test(deferred_sums_take_each_entry_once_and_in_order),
        cmocka_unit_test(each_entry_of_a_patch_has_its_own_place_in_the_buffer),
        cmocka_unit_test(each_block_of_a_mixed_mesh_is_colored),
        cmocka_unit_test(elements_without_vertex_unknowns_are_colored_by_what_they_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

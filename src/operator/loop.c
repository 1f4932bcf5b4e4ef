#include "operator/loop.h"

/* Where a layout's section starts in a cell's record of the map. */
static int section_start(const cell_loop *loop, int layout)
{
    int start = 0;
    for (int l = 0; l < layout; l++) start += layout_cell_dofs(loop->layouts->list[l], loop->domain->block);
    return start;
}

static void describe_fields(const cell_loop *loop, int place, plan_field *fields)
{
    const vector_layout *layout = loop->layouts->list[place];
    int map_offset = section_start(loop, place);
    for (int f = 0; f < layout->n_fields; f++) {
        const sumac_space *space = layout->spaces[f];
        fields[f] = (plan_field){space->blocks[loop->domain->block].element, space->components, map_offset};
        map_offset += space->components * fields[f].element->n_dofs;
    }
}

static sumac_status create_plan(cell_loop *loop, const term_mode *mode)
{
    const operator_form *form = loop->form;
    const int *of_source = loop->layouts->of_source;
    plan_request request = {.declaration = &form->source.declaration,
                            .quadrature = &loop->region->quadrature,
                            .face = form->on_faces,
                            .transposed = mode->transposed,
                            .difference = mode->state != NULL,
                            .instances = form->instances,
                            .map_size = section_start(loop, loop->layouts->count)};
    describe_fields(loop, of_source[SOURCE_X], mode->transposed ? request.test : request.trial);
    describe_fields(loop, 0, mode->transposed ? request.trial : request.test);
    for (int f = 0; f < form_count(form, ROLE_FIELD); f++)
        describe_fields(loop, of_source[SOURCE_FIELDS + f], &request.read_only[f]);
    return plan_create(&request, &loop->kernels.plan, &loop->kernels.tables);
}

static sumac_status create_setup(cell_loop *loop, bool *written)
{
    const operator_form *form = loop->form;
    const physics_declaration *declaration = &form->source.declaration;
    const int least_in_cells = declaration->position ? GEOMETRY_MULTILINEAR : GEOMETRY_AFFINE;
    const bool is_stored = form->geometry == SUMAC_GEOMETRY_STORED || form->on_faces;
    setup_request request = {.device = form->device,
                             .domain = loop->domain,
                             .sequence = {written, .continued = !loop->completes},
                             .quadrature = &loop->region->quadrature,
                             .precision = form->precision,
                             .packing = loop->kernels.packing,
                             .n_layouts = loop->layouts->count,
                             .masks = form->space->masks,
                             .least_storage = is_stored ? GEOMETRY_STORED : least_in_cells,
                             .inverse_kind = loop->kernels.plan.inverse_kind,
                             .position = declaration->position,
                             .normal = declaration->normal,
                             .tags = declaration->tag};
    for (int l = 0; l < request.n_layouts; l++) request.layouts[l] = loop->layouts->list[l];
    return setup_create(&request, &loop->setup);
}

sumac_status loop_set_up(cell_loop *loop, const term_mode *mode, bool *written)
{
    const operator_form *form = loop->form;
    loop->kernels = (cell_kernels){.device = form->device,
                                   .precision = form->precision,
                                   .physics = &form->source,
                                   .ranks = comm_size(form_comm(form))};
    sumac_status status = create_plan(loop, mode);
    if (!status) status = kernels_choose(&loop->kernels, loop->domain->n_active);
    if (!status) status = create_setup(loop, written);
    return status ? status : kernels_prepare(&loop->kernels, &loop->setup.schedule);
}

void loop_free(cell_loop *loop)
{
    kernels_free(&loop->kernels);
    setup_free(loop->form->device, &loop->setup);
}

sumac_status loop_collect(cell_loop *loop, cell_arguments *args, int64_t bytes, void *results)
{
    sumac_device *device = loop->form->device;
    const int64_t positions = (int64_t)args->n_batches * loop->setup.schedule.batch_cells;
    device_array array = {0};
    sumac_status status = device_allocate(device, size_product(positions, bytes), &array);
    args->results = array.data;
    if (!status) status = kernels_run(&loop->kernels, &loop->setup.schedule, &loop->setup.arrays, args, NULL);
    if (!status) status = device_download(device, results, array.data, array.bytes);
    device_free(device, &array);
    return status;
}

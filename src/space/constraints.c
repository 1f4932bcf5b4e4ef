/* Each change builds a list of its own, and merges it into the constraints once nothing can fail. */
#include "space/constraints.h"

#include <inttypes.h>
#include <math.h>

#include "core/integers.h"
#include "core/options.h"

static sumac_status list_allocate(fixed_list *list, int64_t room)
{
    const sumac_status status = ALLOCATE(list->unknowns, room);
    return status ? status : ALLOCATE(list->values, room);
}

static void list_append(fixed_list *list, sumac_index unknown, double value)
{
    list->unknowns[list->count] = unknown;
    list->values[list->count++] = value;
}

static void list_free(fixed_list *list)
{
    free(list->unknowns);
    free(list->values);
}

static void replace_list(sumac_constraints *constraints, fixed_list list)
{
    if (constraints->cache) constraints->discard(constraints->cache);
    constraints->cache = NULL;
    list_free(&constraints->fixed);
    constraints->fixed = list;
}

sumac_status sumac_constraints_create(const sumac_space *space, sumac_constraints **constraints)
{
    sumac_status status = REQUIRE(constraints);
    if (status) return status;
    *constraints = NULL;
    status = REQUIRE(space);
    if (!status) status = ALLOCATE(*constraints, 1);
    if (!status) (*constraints)->space = space_retain(space);
    return status;
}

void sumac_constraints_destroy(sumac_constraints *constraints)
{
    if (!constraints) return;
    replace_list(constraints, (fixed_list){0});
    sumac_space_destroy(constraints->space);
    free(constraints);
}

sumac_status sumac_constraints_get(const sumac_constraints *constraints, int64_t *count,
                                   const sumac_index **unknowns, const double **values)
{
    const fixed_list fixed = constraints ? constraints->fixed : (fixed_list){0};
    if (count) *count = fixed.count;
    if (unknowns) *unknowns = fixed.unknowns;
    if (values) *values = fixed.values;
    return REQUIRE(constraints);
}

static sumac_status check_finite(const fixed_list *list)
{
    for (sumac_index i = 0; i < list->count; i++)
        if (!isfinite(list->values[i]))
            return FAIL(SUMAC_ERROR_ARGUMENT, "unknown %d cannot be fixed to %g: the value must be finite",
                        list->unknowns[i], list->values[i]);
    return SUMAC_OK;
}

/* No rank of `comm` changes its list unless all can. */
static sumac_status merge(sumac_constraints *constraints, sumac_comm *comm, sumac_status status,
                          const fixed_list *added)
{
    const fixed_list *old = &constraints->fixed;
    fixed_list merged = {0};
    if (!status) status = check_finite(added);
    if (!status) status = list_allocate(&merged, (int64_t)old->count + added->count);
    status = comm_agree(comm, status);
    if (status) {
        list_free(&merged);
        return status;
    }
    sumac_index i = 0;
    for (sumac_index k = 0; k < added->count; k++) {
        for (; i < old->count && old->unknowns[i] <= added->unknowns[k]; i++)
            if (old->unknowns[i] < added->unknowns[k]) list_append(&merged, old->unknowns[i], old->values[i]);
        list_append(&merged, added->unknowns[k], added->values[k]);
    }
    for (; i < old->count; i++) list_append(&merged, old->unknowns[i], old->values[i]);
    replace_list(constraints, merged);
    return SUMAC_OK;
}

typedef struct {
    const sumac_space *space;
    fixed_list *list;
    sumac_function *function;
    void *context;
    double *values;      /* [components] */
    sumac_status status; /* of the first value that is not finite */
} list_sampler;

static void sample_node(const double x[3], const sumac_index *unknowns, void *context)
{
    list_sampler *sampler = context;
    const fixed_list *list = sampler->list;
    if (!sampler->status) sampler->function(x, sampler->values, sampler->context);
    for (int c = 0; c < sampler->space->components && !sampler->status; c++) {
        const sumac_index *entry =
            bsearch(&unknowns[c], list->unknowns, (size_t)list->count, sizeof *entry, compare_indices);
        if (!entry) continue;
        list->values[entry - list->unknowns] = sampler->values[c];
        if (!isfinite(sampler->values[c]))
            sampler->status = FAIL(SUMAC_ERROR_ARGUMENT,
                                   "the function is %g in component %d at (%g, %g, %g): a fixed value must "
                                   "be finite",
                                   sampler->values[c], c, x[0], x[1], x[2]);
    }
}

static sumac_status sample_list(const sumac_space *space, sumac_function *function, void *context,
                                fixed_list *list)
{
    list_sampler sampler = {.space = space, .list = list, .function = function, .context = context};
    bool *pending = NULL;
    sumac_status status = ALLOCATE(pending, space_local_unknowns(space));
    if (!status) status = ALLOCATE(sampler.values, space->components);
    for (sumac_index i = 0; i < list->count && !status; i++) pending[list->unknowns[i]] = true;
    if (!status) status = space_visit_nodes(space, pending, sample_node, &sampler);
    free(pending);
    free(sampler.values);
    return status ? status : sampler.status;
}

sumac_status sumac_constraints_interpolate(sumac_constraints *constraints, sumac_function *function,
                                           void *context)
{
    fixed_list list = {0};
    sumac_status status = REQUIRE(constraints);
    if (!status) status = REQUIRE(function);
    if (!status) status = list_allocate(&list, constraints->fixed.count);
    while (!status && list.count < constraints->fixed.count)
        list_append(&list, constraints->fixed.unknowns[list.count], 0);
    if (!status) status = sample_list(constraints->space, function, context, &list);
    if (!status) status = merge(constraints, NULL, status, &list);
    list_free(&list);
    return status;
}

static sumac_status read_options(const sumac_space *space, const sumac_fix_options *theirs,
                                 sumac_fix_options *options)
{
    const sumac_status status = OPTIONS_READ(*options, theirs);
    if (status) return status;
    if (space->components < 64 && options->components >> space->components)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the bits %#" PRIx64 " select a component that the space lacks: it has %d",
                    options->components, space->components);
    if (!options->values && !options->length) return SUMAC_OK;
    if (options->function)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "fixed values come from a function or from an array, not from both");
    return space_check_array(options->values, "the array of values", options->length, space->n_unknowns);
}

/* An entity that reaches the corner which a masked cell shares with its parent lies in the parent's entity,
 * and fixes the whole coarse edges and faces that it hangs on. At the hanging nodes of any other entity the
 * map has unknowns that lie elsewhere. */
static void choose_nodes(const sumac_space *space, mesh_nodes nodes, uint64_t components, bool *chosen)
{
    const element *e = space_element(space, nodes.cell);
    const cell_entity at = nodes.entity;
    const unsigned corners = entity_corner_bits(&e->cell->entities[at.dim][at.index]);
    const bool in_parent = corners >> parent_corner_of(space_cell_mask(space, nodes.cell)) & 1;
    const entity_dofs *inner = &e->entity_dofs[at.dim][at.index];
    int locals[ELEMENT_MAX_DOFS];
    const int count = nodes.only_middle ? 1 : element_closure(e, at.dim, at.index, locals);
    if (nodes.only_middle) locals[0] = inner->dofs[inner->count / 2];
    for (int i = 0; i < count; i++) {
        if (!in_parent && space_node_hangs(space, nodes.cell, locals[i])) continue;
        for (int c = 0; c < space->components; c++)
            if (!components || (c < 64 && components >> c & 1))
                chosen[space_unknown(space, nodes.cell, c, locals[i])] = true;
    }
}

static sumac_status choose_unknowns(const sumac_space *space, const sumac_fix_options *options, bool *chosen)
{
    const sumac_mesh *mesh = space->mesh;
    mesh_nodes *nodes = NULL;
    mesh_side *sides = NULL;
    int64_t count = 0;
    bool on_nodes = false;
    sumac_status status = mesh_tag_means_nodes(mesh, options->tag, &on_nodes);
    if (!status)
        status = on_nodes ? mesh_select_nodes(mesh, options->tag, space->degree, &nodes, &count)
                          : mesh_select_sides(mesh, options->tag, &sides, &count);
    if (!status && !options->tag && (options->function || options->values))
        status = space_check_whole_boundary(space);
    if (!status && !on_nodes) status = space_screen_sides(space, options->tag, sides, &count);
    for (int64_t i = 0; i < count && !status; i++)
        choose_nodes(space,
                     on_nodes ? nodes[i]
                              : (mesh_nodes){.cell = sides[i].cell, .entity = {mesh->dim - 1, sides[i].side}},
                     options->components, chosen);
    free(nodes);
    free(sides);
    return status;
}

static sumac_status list_chosen(const sumac_space *space, const bool *chosen, const double *values,
                                fixed_list *list)
{
    int64_t count = 0;
    for (sumac_index u = 0; u < space->n_unknowns; u++) count += chosen[u];
    const sumac_status status = list_allocate(list, count);
    for (sumac_index u = 0; u < space->n_unknowns && !status; u++)
        if (chosen[u]) list_append(list, u, values ? values[u] : 0);
    return status;
}

sumac_status sumac_constraints_fix(sumac_constraints *constraints, const sumac_fix_options *options)
{
    sumac_status status = REQUIRE(constraints);
    if (status) return status;
    const sumac_space *space = constraints->space;
    sumac_fix_options ours = {0};
    fixed_list list = {0};
    bool *chosen = NULL;
    comm_enter(space_comm(space));
    status = read_options(space, options, &ours);
    if (!status) status = ALLOCATE(chosen, space_local_unknowns(space));
    if (!status) status = choose_unknowns(space, &ours, chosen);
    if (!status) status = ghost_plan_join_flags(&space->ghosts, status, chosen);
    if (!status) status = list_chosen(space, chosen, ours.values, &list);
    if (!status && ours.function) status = sample_list(space, ours.function, ours.context, &list);
    status = merge(constraints, space_comm(space), status, &list);
    free(chosen);
    list_free(&list);
    return status;
}

sumac_status sumac_constraints_fix_boundary(sumac_constraints *constraints, const char *tag)
{
    const sumac_status status = REQUIRE(constraints);
    return status ? status : sumac_constraints_fix(constraints, SUMAC_FIX(.tag = tag));
}

/* Each entry gets an unknown in its upper 32 bits, and its index in the caller's list in the lower ones. */
static sumac_status sort_entries(const sumac_space *space, sumac_index count, const sumac_index *unknowns,
                                 int64_t *entries)
{
    for (sumac_index i = 0; i < count; i++) {
        if (unknowns[i] < 0 || unknowns[i] >= space->n_unknowns)
            return FAIL(SUMAC_ERROR_ARGUMENT,
                        "entry %d of the list to fix is %d, which is out of range: there are %d unknowns", i,
                        unknowns[i], space->n_unknowns);
        entries[i] = (int64_t)unknowns[i] << 32 | i;
    }
    rising_sort(entries, count);
    return SUMAC_OK;
}

sumac_status sumac_constraints_fix_unknowns(sumac_constraints *constraints, int64_t count,
                                            const sumac_index *unknowns, const double *values)
{
    fixed_list list = {0};
    int64_t *entries = NULL;
    sumac_index n = 0;
    sumac_status status = REQUIRE(constraints);
    if (!status) status = index_narrow(count, "unknowns to fix", &n);
    if (!status && n) status = REQUIRE(unknowns);
    if (!status) status = ALLOCATE(entries, n);
    if (!status) status = sort_entries(constraints->space, n, unknowns, entries);
    if (!status) status = list_allocate(&list, n);
    for (sumac_index i = 0; i < n && !status; i++)
        if (i + 1 == n || entries[i + 1] >> 32 != entries[i] >> 32)
            list_append(&list, (sumac_index)(entries[i] >> 32), values ? values[(uint32_t)entries[i]] : 0);
    if (!status) status = merge(constraints, NULL, status, &list);
    free(entries);
    list_free(&list);
    return status;
}

/* Each change builds a list of its own, and merges it into the constraints once nothing can fail. */
#include "space/constraints.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/integers.h"
#include "core/options.h"

static sumac_status list_allocate(fixed_list *list, int64_t room)
{
    list->values = memory_allocate(room, sizeof *list->values + sizeof *list->unknowns);
    if (!list->values) return SUMAC_ERROR_MEMORY;
    list->unknowns = (sumac_index *)(list->values + room);
    return SUMAC_OK;
}

static void list_append(fixed_list *list, sumac_index unknown, double value)
{
    list->unknowns[list->count] = unknown;
    list->values[list->count++] = value;
}

static void replace_list(sumac_constraints *constraints, fixed_list list)
{
    if (constraints->cache) constraints->discard(constraints->cache);
    constraints->cache = NULL;
    free(constraints->fixed.values);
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

/* Frees `added`. No rank of `comm` changes its list unless all can. */
static sumac_status merge(sumac_constraints *constraints, sumac_comm *comm, sumac_status status,
                          fixed_list added)
{
    const fixed_list *old = &constraints->fixed;
    fixed_list merged = {0};
    if (!status) status = list_allocate(&merged, (int64_t)old->count + added.count);
    sumac_index i = 0;
    for (sumac_index k = 0; k < added.count && !status; k++) {
        for (; i < old->count && old->unknowns[i] <= added.unknowns[k]; i++)
            if (old->unknowns[i] < added.unknowns[k]) list_append(&merged, old->unknowns[i], old->values[i]);
        list_append(&merged, added.unknowns[k], added.values[k]);
        if (!isfinite(added.values[k]))
            status = FAIL(SUMAC_ERROR_ARGUMENT, "unknown %d cannot be fixed to %g: the value must be finite",
                          added.unknowns[k], added.values[k]);
    }
    for (; i < old->count && !status; i++) list_append(&merged, old->unknowns[i], old->values[i]);
    status = comm_agree(comm, status);
    if (status) free(merged.values);
    if (!status) replace_list(constraints, merged);
    free(added.values);
    return status;
}

static sumac_status store_value(const unknown_sample *at, void *target)
{
    const fixed_list *list = target;
    const sumac_index *entry =
        bsearch(&at->unknown, list->unknowns, (size_t)list->count, sizeof *entry, compare_indices);
    list->values[entry - list->unknowns] = at->value;
    if (isfinite(at->value)) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT,
                "the function is %g in component %d at (%g, %g, %g): a fixed value must be finite", at->value,
                at->component, at->x[0], at->x[1], at->x[2]);
}

/* Lists the chosen unknowns with the values that the options give them. It uses up `chosen`, which has room
 * for the ghosts. */
static sumac_status list_chosen(const sumac_space *space, bool *chosen, const sumac_fix_options *options,
                                fixed_list *list)
{
    int64_t count = 0;
    for (sumac_index u = 0; u < space->n_unknowns; u++) count += chosen[u];
    const sumac_status status = list_allocate(list, count);
    for (sumac_index u = 0; u < space->n_unknowns && !status; u++)
        if (chosen[u]) list_append(list, u, options->values ? options->values[u] : 0);
    if (status || !options->function) return status;
    memset(chosen + space->n_unknowns, false, (size_t)space->ghosts.n_ghosts);
    return space_sample(space, chosen, options->function, options->context, store_value, list);
}

sumac_status sumac_constraints_interpolate(sumac_constraints *constraints, sumac_function *function,
                                           void *context)
{
    if (REQUIRE(constraints) || REQUIRE(function)) return SUMAC_ERROR_ARGUMENT;
    fixed_list list = {0};
    bool *chosen = NULL;
    sumac_status status = ALLOCATE(chosen, space_local_unknowns(constraints->space));
    for (sumac_index i = 0; i < constraints->fixed.count && !status; i++)
        chosen[constraints->fixed.unknowns[i]] = true;
    if (!status)
        status = list_chosen(constraints->space, chosen, SUMAC_FIX(.function = function, .context = context),
                             &list);
    free(chosen);
    return merge(constraints, NULL, status, list);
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

sumac_status sumac_constraints_fix(sumac_constraints *constraints, const sumac_fix_options *options)
{
    if (!constraints) return REQUIRE(constraints);
    const sumac_space *space = constraints->space;
    sumac_fix_options ours = {0};
    fixed_list list = {0};
    bool *chosen = NULL;
    comm_enter(space_comm(space));
    sumac_status status = read_options(space, options, &ours);
    if (!status) status = ALLOCATE(chosen, space_local_unknowns(space));
    if (!status) status = choose_unknowns(space, &ours, chosen);
    if (!status) status = ghost_plan_join_flags(&space->ghosts, status, chosen);
    if (!status) status = list_chosen(space, chosen, &ours, &list);
    free(chosen);
    return merge(constraints, space_comm(space), status, list);
}

sumac_status sumac_constraints_fix_boundary(sumac_constraints *constraints, const char *tag)
{
    return constraints ? sumac_constraints_fix(constraints, SUMAC_FIX(.tag = tag)) : REQUIRE(constraints);
}

sumac_status sumac_constraints_fix_unknowns(sumac_constraints *constraints, int64_t count,
                                            const sumac_index *unknowns, const double *values)
{
    if (!constraints) return REQUIRE(constraints);
    const sumac_index n_unknowns = constraints->space->n_unknowns;
    fixed_list list = {0};
    int64_t *entries =
        NULL; /* an unknown in the upper 32 bits, and its index in the caller's list in the lower */
    sumac_index n = 0;
    sumac_status status = index_narrow(count, "unknowns to fix", &n);
    if (!status && n) status = REQUIRE(unknowns);
    if (!status) status = ALLOCATE(entries, n);
    for (sumac_index i = 0; i < n && !status; i++)
        if (unknowns[i] >= 0 && unknowns[i] < n_unknowns)
            entries[i] = (int64_t)unknowns[i] << 32 | i;
        else
            status = FAIL(SUMAC_ERROR_ARGUMENT,
                          "entry %d of the list to fix is %d, which is out of range: there are %d unknowns",
                          i, unknowns[i], n_unknowns);
    if (!status) rising_sort(entries, n);
    if (!status) status = list_allocate(&list, n);
    for (sumac_index i = 0; i < n && !status; i++)
        if (i + 1 == n || entries[i + 1] >> 32 != entries[i] >> 32)
            list_append(&list, (sumac_index)(entries[i] >> 32), values ? values[(uint32_t)entries[i]] : 0);
    free(entries);
    return merge(constraints, NULL, status, list);
}

#include "setup/vector_layout.h"

#include <string.h>

#include "core/integers.h"
#include "space/constraints.h"

sumac_status layout_add_field(vector_layout *layout, const sumac_space *space,
                              const sumac_constraints *constraints)
{
    if (constraints && constraints->space != space)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the constraints belong to another space");
    int64_t n_fixed = 0, capacity = layout->n_fixed;
    const sumac_index *fixed = NULL;
    sumac_status status = constraints ? sumac_constraints_get(constraints, &n_fixed, &fixed, NULL) : SUMAC_OK;
    if (!status)
        status = index_narrow(n_fixed + layout->n_fixed + layout_local_length(layout) +
                                  space_local_unknowns(space),
                              "unknowns, with the fixed ones counted twice,", &(sumac_index){0});
    if (!status) status = RESERVE(layout->fixed, capacity, layout->n_fixed + n_fixed);
    if (status) return status;

    for (int64_t k = 0; k < n_fixed; k++) layout->fixed[layout->n_fixed++] = layout->length + fixed[k];
    layout->spaces[layout->n_fields] = space_retain(space);
    layout->offsets[layout->n_fields++] = layout->length;
    layout->length += space->n_unknowns;
    return SUMAC_OK;
}

sumac_status layout_sign(sumac_comm *comm, sumac_status status, vector_layout *layout)
{
    uint64_t sum = 0;
    for (sumac_index k = 0; comm && k < layout->n_fixed; k++)
        sum += bits_mix(((uint64_t)comm_rank(comm) << 32 | (uint64_t)layout->fixed[k]) + 1);
    return comm_count(comm, status, (int64_t)sum, NULL, &layout->signature);
}

void layout_free(vector_layout *layout)
{
    for (int f = 0; f < layout->n_fields; f++) sumac_space_destroy(layout->spaces[f]);
    free(layout->fixed);
    *layout = (vector_layout){0};
}

int layout_cell_dofs(const vector_layout *layout, int block)
{
    int count = 0;
    for (int f = 0; f < layout->n_fields; f++)
        count += layout->spaces[f]->components * layout->spaces[f]->blocks[block].element->n_dofs;
    return count;
}

int64_t layout_global_length(const vector_layout *layout)
{
    int64_t length = 0;
    for (int f = 0; f < layout->n_fields; f++) length += space_global_unknowns(layout->spaces[f]);
    return length;
}

sumac_index layout_local_length(const vector_layout *layout)
{
    sumac_index length = 0;
    for (int f = 0; f < layout->n_fields; f++) length += space_local_unknowns(layout->spaces[f]);
    return length;
}

bool layout_same_spaces(const vector_layout *a, const vector_layout *b)
{
    bool same = a->n_fields == b->n_fields;
    for (int k = 0; k < a->n_fields && same; k++) same = a->spaces[k] == b->spaces[k];
    return same;
}

bool layout_equal(const vector_layout *a, const vector_layout *b)
{
    return layout_same_spaces(a, b) && a->signature == b->signature && a->n_fixed == b->n_fixed &&
           (!a->n_fixed || !memcmp(a->fixed, b->fixed, (size_t)a->n_fixed * sizeof *a->fixed));
}

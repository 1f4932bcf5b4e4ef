/* A vector that an operator reads or writes: the unknowns of some spaces, one field after another. */
#pragma once

#include <sumac/constraints.h>

#include "space/space.h"

enum {
    LAYOUT_MAX_FIELDS = 8
};

/** Starts zeroed. */
typedef struct {
    int n_fields;
    sumac_space *spaces[LAYOUT_MAX_FIELDS]; /* kept alive */
    sumac_index offsets[LAYOUT_MAX_FIELDS];
    sumac_index length;
    sumac_index n_fixed;
    sumac_index *fixed; /* owned, rising */
    int64_t signature; /* a hash of all ranks' fixed unknowns, so that all agree on which layouts are equal */
} vector_layout;

/** Appends a field. `constraints` may be NULL. */
sumac_status layout_add_field(vector_layout *layout, const sumac_space *space,
                              const sumac_constraints *constraints);
/** Collective. Sets the signature, once the layout has its fields. */
sumac_status layout_sign(sumac_comm *comm, sumac_status status, vector_layout *layout);
void layout_free(vector_layout *layout);

/** The DoFs of one cell of a block of the mesh, over all fields and components. */
int layout_cell_dofs(const vector_layout *layout, int block);

/** On all ranks together. */
int64_t layout_global_length(const vector_layout *layout);
/** With the ghosts, which follow the own entries, field by field. */
sumac_index layout_local_length(const vector_layout *layout);

/** Whether any rank has a fixed unknown. */
static inline bool layout_has_fixed(const vector_layout *layout)
{
    return layout->n_fixed || layout->signature;
}

/** Whether both have the same spaces, and the same fixed unknowns. */
bool layout_equal(const vector_layout *a, const vector_layout *b);
bool layout_same_spaces(const vector_layout *a, const vector_layout *b);

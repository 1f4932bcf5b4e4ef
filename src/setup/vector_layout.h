/* A vector that an operator reads or writes: the unknowns of some spaces, one block after another. */
#pragma once

#include <sumac/constraints.h>

#include "space/space.h"

enum {
    LAYOUT_MAX_BLOCKS = 8,
    LAYOUT_MAX_FIELDS = 8,
    MAX_CELL_NODES = (SUMAC_MAX_DEGREE + 1) * (SUMAC_MAX_DEGREE + 1) * (SUMAC_MAX_DEGREE + 1)
};

/** Starts zeroed. */
typedef struct {
    union {
        int n_fields, n_blocks;
    };
    sumac_space *spaces[LAYOUT_MAX_BLOCKS]; /* kept alive */
    sumac_index offsets[LAYOUT_MAX_BLOCKS];
    sumac_index length;
    int dofs_per_cell; /* over all blocks and components */
    sumac_index n_fixed;
    sumac_index *fixed; /* owned, rising */
    int64_t signature;  /* of the fixed unknowns of all ranks, so that all agree on which layouts are equal */
} vector_layout;

/** Appends a block. `constraints` may be NULL. */
sumac_status layout_add_block(vector_layout *layout, const sumac_space *space,
                              const sumac_constraints *constraints);
#define layout_add_field layout_add_block
/** Collective. Sets the signature, once the layout has its blocks. */
sumac_status layout_sign(sumac_comm *comm, sumac_status status, vector_layout *layout);
void layout_free(vector_layout *layout);

/** On all ranks together. */
int64_t layout_global_length(const vector_layout *layout);
/** With the ghosts, which follow the own entries, block by block. */
sumac_index layout_local_length(const vector_layout *layout);

/** Whether any rank has a fixed unknown. */
static inline bool layout_has_fixed(const vector_layout *layout)
{
    return layout->n_fixed || layout->signature;
}

/** Whether both have the same spaces, and the same fixed unknowns. */
bool layout_equal(const vector_layout *a, const vector_layout *b);
bool layout_same_spaces(const vector_layout *a, const vector_layout *b);

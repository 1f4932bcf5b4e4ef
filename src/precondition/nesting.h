/* How the cells of a space lie in those of a coarser one, and the tables that interpolate onto them. */
#pragma once

#include "core/key_table.h"
#include "kernels/prolongation/arguments.h"
#include "space/space.h"

enum {
    MOST_BLOCK_PAIRS = MESH_MAX_BLOCKS * MESH_MAX_BLOCKS
};

/** For the cells of one fine block that lie in cells of one coarse block. The shapes may differ, since a
 * pyramid has tetrahedra among its children. */
typedef struct {
    const element *fine, *coarse; /* borrowed */
    prolongation_sizes sizes;
    int64_t n_numbers, capacity;
    double *tables;       /* [n_numbers], owned; see kernels/prolongation/arguments.h */
    key_table placements; /* numbers the dense tables by where the fine cell lies in the coarse one */
} block_pair;

typedef struct {
    const sumac_space *fine, *coarse; /* borrowed */
    sumac_index *ancestors;           /* [fine cell], owned: the coarse cell that it lies in */
    int n_pairs;
    block_pair pairs[MOST_BLOCK_PAIRS]; /* [fine block][coarse block] */
} nesting;

/** Free `out` also after a failure. */
sumac_status nesting_create(const sumac_space *fine, const sumac_space *coarse, nesting *out);
void nesting_free(nesting *nest);

/** Which of the pairs a fine cell belongs to. */
int nesting_pair_of(const nesting *nest, sumac_index cell);

/** A fine cell's placement, as the kernels take it. Dense tables are made when theirs is first met. */
sumac_status nesting_place(nesting *nest, sumac_index cell, uint16_t *placement);

/** Whether the value at a fine node depends on that at a coarse one. */
bool block_pair_couples(const block_pair *pair, unsigned placement, int fine_node, int coarse_node);

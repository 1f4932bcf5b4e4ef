/* A family is the cells that negative marks join into one ancestor. Any two of them share a vertex. */
#pragma once

#include "mesh/origins.h"

/** Both arrays are owned, and NULL if no mark is negative. */
typedef struct {
    sumac_index *leaders; /* [n_cells]: the first of its family in the order of origins, or itself */
    sumac_index *next;    /* [n_cells]: the next of its family, or -1 */
} family_list;

/** First raises the negative marks by as little as leaves whole families. With `ranks`, [n_cells], a family
 *  must also lie on one rank. Free the list also after a failure. */
sumac_status families_find(const sumac_mesh *mesh, const int *ranks, int8_t *marks, family_list *families);
void families_free(family_list *families);

static inline sumac_index family_leader(const family_list *families, sumac_index cell)
{
    return families->leaders ? families->leaders[cell] : cell;
}

static inline sumac_index family_next(const family_list *families, sumac_index cell)
{
    return families->next ? families->next[cell] : -1;
}

/** Raises the marks of a cell's family by one, which leaves a family or a cell for each child of its
 *  ancestor. */
void family_divide(const sumac_mesh *mesh, sumac_index cell, int8_t *marks, family_list *families);

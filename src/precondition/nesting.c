#include "precondition/nesting.h"

#include <math.h>
#include <string.h>

#include "mesh/origins.h"
#include "precondition/tensor/halves.h"

enum {
    KEY_WIDTH = sizeof(cell_placement) / sizeof(int64_t) /* its numbers are exact, so their bits make a key */
};

/* An entry below this is a zero that rounding has spoilt. */
static const double least_entry = 1e-12;

/* Appends `count` zeros to the tables. */
static sumac_status grow_tables(block_pair *pair, int count)
{
    const sumac_status status = RESERVE(pair->tables, pair->capacity, pair->n_numbers + count);
    if (status) return status;
    memset(pair->tables + pair->n_numbers, 0, count * sizeof *pair->tables);
    pair->n_numbers += count;
    return SUMAC_OK;
}

static sumac_status start_pair(const element *fine, const element *coarse, block_pair *pair)
{
    *pair = (block_pair){fine, coarse, {1, fine->n_dofs, coarse->n_dofs}, .placements.width = KEY_WIDTH};
    if (!fine->tensor || !coarse->tensor) return SUMAC_OK;
    pair->sizes = (prolongation_sizes){fine->cell->dim, fine->tensor->n, coarse->tensor->n};
    const sumac_status status = grow_tables(pair, prolongation_half_table(pair->sizes, 2));
    if (!status) halves_tabulate(fine->tensor, coarse->tensor, pair->tables);
    return status;
}

sumac_status nesting_create(const sumac_space *fine, const sumac_space *coarse, nesting *out)
{
    *out = (nesting){.fine = fine, .coarse = coarse};
    sumac_status status = mesh_find_ancestors(coarse->mesh, fine->mesh, &out->ancestors);
    for (int f = 0; f < fine->mesh->n_blocks; f++)
        for (int c = 0; c < coarse->mesh->n_blocks && !status; c++)
            status =
                start_pair(fine->blocks[f].element, coarse->blocks[c].element, &out->pairs[out->n_pairs++]);
    return status;
}

void nesting_free(nesting *nest)
{
    for (block_pair *pair = nest->pairs; pair < nest->pairs + nest->n_pairs; pair++) {
        free(pair->tables);
        key_table_free(&pair->placements);
    }
    free(nest->ancestors);
}

int nesting_pair_of(const nesting *nest, sumac_index cell)
{
    const sumac_mesh *fine = nest->fine->mesh, *coarse = nest->coarse->mesh;
    return (int)(mesh_block_of(fine, cell) - fine->blocks) * coarse->n_blocks +
           (int)(mesh_block_of(coarse, nest->ancestors[cell]) - coarse->blocks);
}

static sumac_status add_dense_tables(block_pair *pair, int placement, const cell_placement *where)
{
    const prolongation_sizes sizes = pair->sizes;
    const sumac_status status = grow_tables(pair, prolongation_dense_table(sizes, 1, false));
    for (int i = 0; i < sizes.fine && !status; i++) {
        double *column = pair->tables + prolongation_dense_table(sizes, placement, false) + i;
        double *row = pair->tables + prolongation_dense_table(sizes, placement, true) +
                      i * prolongation_pitch(sizes.coarse);
        const vec3 node = placement_apply(where, vec3_load(3, pair->fine->nodes[i]));
        element_tabulate(pair->coarse, 1, node.x, row, NULL);
        for (int j = 0; j < sizes.coarse; j++) {
            if (fabs(row[j]) < least_entry) row[j] = 0;
            column[j * prolongation_pitch(sizes.fine)] = row[j];
        }
    }
    return status;
}

sumac_status nesting_place(nesting *nest, sumac_index cell, uint16_t *placement)
{
    block_pair *pair = &nest->pairs[nesting_pair_of(nest, cell)];
    *placement = 0;
    /* On one mesh each cell is its own ancestor, so the first dense tables serve all. */
    if (nest->fine->mesh == nest->coarse->mesh && pair->placements.count) return SUMAC_OK;
    const sumac_index ancestor = nest->ancestors[cell];
    const cell_placement where = mesh_placement(nest->coarse->mesh, ancestor, nest->fine->mesh, cell);
    if (!SIZES_ARE_DENSE(pair->sizes)) {
        *placement = halves_placement(&where, pair->sizes.axes, space_cell_mask(nest->coarse, ancestor));
        return SUMAC_OK;
    }
    const int64_t known = pair->placements.count;
    int64_t number = 0, key[KEY_WIDTH];
    memcpy(key, &where, sizeof key);
    sumac_status status = key_table_insert(&pair->placements, key, &number);
    if (!status && number > UINT16_MAX)
        status = FAIL(SUMAC_ERROR_LIMIT, "cells lie in those of multigrid's next level in more than %d ways",
                      UINT16_MAX);
    *placement = (uint16_t)number;
    return status || number < known ? status : add_dense_tables(pair, (int)number, &where);
}

bool block_pair_couples(const block_pair *pair, unsigned placement, int fine_node, int coarse_node)
{
    const prolongation_sizes sizes = pair->sizes;
    if (!SIZES_ARE_DENSE(sizes)) return halves_couple(sizes, pair->tables, placement, fine_node, coarse_node);
    const double *table = pair->tables + prolongation_dense_table(sizes, (int)placement, true);
    return table[fine_node * prolongation_pitch(sizes.coarse) + coarse_node] != 0;
}

/* The tables of a dense plan, packed for quads of threads. See batch.cuh and products.cuh. */
#pragma once

#include "kernels/cuda/config.h"
#include "kernels/tables.h"

/** Appends the matrices of all components for the rule's points, and for the plan's modes if it has any, in
 * the chunks that `config` names. Sets config->matrices. */
void pack_tables_for_quads(const cell_plan *plan, plan_tables *tables, dense_config *config);

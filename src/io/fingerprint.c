#include "io/vector_file.h"

#include <math.h>
#include <string.h>

#include "core/integers.h"
#include "core/threads.h"

/* The output of SplitMix64 for the seed `value` after `place` + 1 steps. It is one to one in `value`. */
static uint64_t mix(uint64_t value, int64_t place)
{
    return bits_mix(value + ((uint64_t)place + 1) * UINT64_C(0x9e3779b97f4a7c15));
}

static uint64_t bits_of(const sumac_vector *entries, int64_t i)
{
    uint64_t of_double = 0;
    uint32_t of_float = 0;
    if (entries->precision == SUMAC_FLOAT32)
        memcpy(&of_float, (const float *)entries->data + i, sizeof of_float);
    else
        memcpy(&of_double, (const double *)entries->data + i, sizeof of_double);
    return of_double | of_float;
}

uint64_t entries_checksum(const sumac_vector *entries, int64_t first)
{
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(threads_if(entries->length > 1 << 16))
    for (int64_t i = 0; i < entries->length; i++) sum += mix(bits_of(entries, i), first + i);
    return sum;
}

static uint64_t cell_key(const sumac_space *space, sumac_index cell)
{
    const int count = space_element(space, cell)->n_dofs;
    uint64_t sum = 0;
    for (int component = 0, place = 0; component < space->components; component++)
        for (int local = 0; local < count; local++)
            sum += mix((uint64_t)space_unknown(space, cell, component, local), place++);
    return mix(sum, space_cell_mask(space, cell));
}

sumac_status space_fingerprint_of(const sumac_space *space, const int64_t *counts, space_fingerprint *print)
{
    const sumac_mesh *mesh = space->mesh;
    *print =
        (space_fingerprint){.family = space->family,
                            .sizes = {mesh->dim, space->degree, space->components, mesh_global_cells(mesh)}};
    double nodes[3 * MESH_MAX_NODES];
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        const element *geometry = mesh_block_of(mesh, cell)->geometry;
        uint64_t key = counts ? mix((uint64_t)counts[cell] << 16 | space_cell_mask(space, cell),
                                    mesh_global_cell(mesh, cell))
                              : cell_key(space, cell);
        if (!geometry->cell->tensor) key = mix(key, geometry->cell->type);
        print->numbering += key;
        mesh_cell_nodes(mesh, cell, nodes);
        for (int node = 0; node < geometry->n_dofs; node++) {
            const double weight = (double)(mix(key, node) >> 11) * 0x1p-52 - 1;
            for (int axis = 0; axis < mesh->dim; axis++) {
                print->moments[axis] += weight * nodes[node * mesh->dim + axis];
                print->size += fabs(nodes[node * mesh->dim + axis]);
            }
        }
    }
    int64_t numbering = 0;
    sumac_status status = comm_count(mesh_comm(mesh), SUMAC_OK, (int64_t)print->numbering, NULL, &numbering);
    print->numbering = (uint64_t)numbering;
    status = comm_reduce(mesh_comm(mesh), status, false, print->moments, 3);
    return comm_reduce(mesh_comm(mesh), status, false, &print->size, 1);
}

/* Recognizes meshes with one root, and finds which of their cells overlap. Both list the descendants of each
 * root cell in Morton order, so one walk through the two finds all pairs. */
#include "mesh/origins.h"

#include <string.h>

#include "core/integers.h"
#include "core/threads.h"

uint64_t mesh_root_fingerprint(const sumac_mesh *mesh)
{
    if (mesh->origins) return mesh->root_fingerprint;
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(threads_if(mesh->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        double nodes[MESH_MAX_NODES * 3];
        mesh_cell_nodes(mesh, cell, nodes);
        uint64_t hash = bits_mix(cell), bits = 0;
        for (int i = 0, n = mesh_block_of(mesh, cell)->geometry->n_dofs * mesh->dim; i < n; i++) {
            memcpy(&bits, &nodes[i], sizeof bits);
            hash = bits_mix(hash + bits + 1);
        }
        sum += hash;
    }
    return sum;
}

static sumac_index root_count(const sumac_mesh *mesh)
{
    return mesh->n_cells > 0 ? origin_of(mesh, mesh->n_cells - 1).root + 1 : 0;
}

sumac_status mesh_check_one_root(const sumac_mesh *a, const sumac_mesh *b)
{
    if (a == b || (a->dim == b->dim && (a->part || root_count(a) == root_count(b)) &&
                   mesh_root_fingerprint(a) == mesh_root_fingerprint(b)))
        return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "the two meshes do not come from one mesh by refining and coarsening");
}

int origin_compare(mesh_origin a, mesh_origin b)
{
    if (a.root != b.root) return a.root < b.root ? -1 : 1;
    for (int level = 1; level <= a.level && level <= b.level; level++)
        for (int axis = 2; axis >= 0; axis--) {
            const int order = (a.offset[axis] >> (a.level - level)) - (b.offset[axis] >> (b.level - level));
            if (order) return order;
        }
    return 0;
}

bool overlap_describe(int dim, mesh_origin from, mesh_origin to, mesh_overlap *overlap)
{
    overlap->levels = to.level - from.level;
    const mesh_origin *smaller = overlap->levels > 0 ? &to : &from;
    const int32_t last = (1 << abs(overlap->levels)) - 1;
    bool is_last = true;
    for (int a = 0; a < dim; a++) {
        overlap->offset[a] = smaller->offset[a] & last;
        is_last = is_last && overlap->offset[a] == last;
    }
    return is_last;
}

sumac_status mesh_relate(const sumac_mesh *from, const sumac_mesh *to, mesh_overlap **overlaps,
                         int64_t *count)
{
    *overlaps = NULL;
    *count = 0;
    sumac_status status = mesh_check_one_root(from, to);
    if (!status) status = ALLOCATE(*overlaps, (int64_t)from->n_cells + to->n_cells);
    for (sumac_index i = 0, j = 0; !status && i < from->n_cells && j < to->n_cells;) {
        mesh_overlap *overlap = &(*overlaps)[(*count)++];
        *overlap = (mesh_overlap){.from_cell = i, .to_cell = j};
        const bool is_last = overlap_describe(from->dim, origin_of(from, i), origin_of(to, j), overlap);
        i += is_last || overlap->levels < 0;
        j += is_last || overlap->levels > 0;
    }
    return status;
}

#include "mesh/bodies/bodies.h"

#include <inttypes.h>
#include <string.h>

#include "core/disjoint_sets.h"
#include "core/options.h"
#include "core/threads.h"
#include "mesh/bodies/overlap.h"

sumac_status mesh_choose(sumac_coincident coincident, sumac_overlap overlap, mesh_choices *choices)
{
    *choices = (mesh_choices){coincident, overlap};
    const sumac_status status =
        options_check_enum((int)coincident, SUMAC_COINCIDENT_CRACK, "choice for coincident faces");
    return status ? status : options_check_enum((int)overlap, SUMAC_OVERLAP_ALLOW, "choice for overlaps");
}

/** As disjoint_sets_find, while other threads join sets. A parent only ever moves toward the root. */
static inline sumac_index find_root(sumac_index *parents, sumac_index member)
{
    for (;;) {
        const sumac_index parent = __atomic_load_n(&parents[member], __ATOMIC_RELAXED),
                          above = __atomic_load_n(&parents[parent], __ATOMIC_RELAXED);
        if (above == parent) return parent;
        __atomic_store_n(&parents[member], above, __ATOMIC_RELAXED);
        member = above;
    }
}

/** The root is the least member, so the sets do not depend on the order in which threads join them. */
static void join_vertices(sumac_index *parents, const sumac_index *vertices, int n)
{
    sumac_index a = find_root(parents, vertices[0]);
    for (int k = 1; k < n; k++)
        for (sumac_index b = find_root(parents, vertices[k]); a != b; b = find_root(parents, b)) {
            sumac_index root = a > b ? a : b;
            __atomic_compare_exchange_n(&parents[root], &root, a > b ? b : a, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED);
            a = find_root(parents, a);
        }
}

/** `bodies` has the body of each vertex, and is the caller's to free. */
static sumac_status find_bodies(sumac_mesh *mesh, sumac_index **bodies)
{
    const sumac_status status = disjoint_sets_create(mesh->n_vertices, bodies);
    if (status) return status;
#pragma omp parallel for num_threads(threads_if(mesh->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        join_vertices(*bodies, vertices_of(mesh, cell), shape_corners(mesh_shape_of(mesh, cell)));
    mesh->bodies.bodies = disjoint_sets_number(*bodies, mesh->n_vertices);
    return SUMAC_OK;
}

static sumac_status search_open_faces(sumac_mesh *mesh, const vertex_cells *around)
{
    open_faces all = {0};
    sumac_status status = open_faces_create(mesh, &all);
    if (!status && all.n_pairs) {
        const open_face *first = &all.faces[all.first_pair], *second = &all.faces[first->partner];
        mesh->bodies.coincident_faces = all.n_pairs;
        mesh->bodies.cells[0] = first->side.cell;
        mesh->bodies.cells[1] = second->side.cell;
        memcpy(mesh->bodies.position, side_middle(mesh, second->side).x, sizeof mesh->bodies.position);
    }
    if (!status && mesh->choices.overlap == SUMAC_OVERLAP_REFUSE)
        status = open_faces_check_overlap(&all, around);
    open_faces_free(&all);
    return status;
}

/** The checks go from cause to effect, so that the message names the cause: a misplaced hanging vertex can
 *  make cells overlap, and an overlap can put a vertex on another cell's face. */
sumac_status mesh_fit_cells(sumac_mesh *mesh, const vertex_cells *around, bool conforming)
{
    mesh->bodies.bodies = mesh->n_cells > 0;
    if (conforming) return SUMAC_OK;
    const bool connected = !cells_are_loose(mesh);
    sumac_index *bodies = NULL;
    midpoint *table = NULL;
    bool any_hangs = false;
    sumac_status status = mesh_check_diagonals(mesh, around);
    if (!status) status = find_bodies(mesh, &bodies);
    if (!status && connected && mesh_is_tensor(mesh)) status = ALLOCATE(table, mesh->n_vertices);
    if (table) status = hanging_find_midpoints(mesh, around, table, &any_hangs);
    if (!status) status = search_open_faces(mesh, around);
    if (!status && any_hangs) hanging_find_sources(mesh, around, table);
    if (!status && connected) status = mesh_check_contacts(mesh, around, table, bodies);
    if (!status && any_hangs) status = hanging_link_cells(mesh, table);
    free(bodies);
    free(table);
    if (status == SUMAC_ERROR_MESH && mesh->bodies.merged_faces)
        error_set("once its coincident faces are merged, %s", sumac_last_error());
    return status;
}

sumac_status mesh_check_coincident(const sumac_mesh *mesh)
{
    const sumac_bodies_info *found = &mesh->bodies;
    if (!found->coincident_faces || mesh->choices.coincident != SUMAC_COINCIDENT_DEFAULT) return SUMAC_OK;
    return FAIL(
        SUMAC_ERROR_MESH,
        "the mesh has faces that coincide without sharing their points: %" PRId64
        " %s, the first at %s between "
        "cells %" PRId64 " and %" PRId64 " of its file. That is either a crack that keeps the two sides "
        "separate, or blocks whose points were not merged. To choose, read the mesh with .coincident = "
        "SUMAC_COINCIDENT_CRACK or SUMAC_COINCIDENT_MERGE (in Python, coincident=\"crack\" or \"merge\")",
        found->coincident_faces, found->coincident_faces == 1 ? "pair" : "pairs",
        point_phrase(mesh->dim, vec3_load(3, found->position)).text, found->cells[0], found->cells[1]);
}

sumac_status sumac_mesh_get_bodies(const sumac_mesh *mesh, sumac_bodies_info *info)
{
    return mesh ? INFO_WRITE(info, mesh->bodies) : info_refuse(info, REQUIRE(mesh));
}

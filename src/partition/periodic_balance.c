/* The first two rules of refine/balance.c, for the edges that a seam joins. They alternate with the rules
 * inside the mesh until no mark rises. */
#include "partition/periodic_balance.h"

#include <string.h>

#include "partition/steps.h"

static void raise_to(int8_t *mark, int8_t least)
{
    if (*mark < least) *mark = least;
}

/** `least` has one for each class of edges: first the highest mark of its cells, then the lowest they may
 * have. */
static sumac_status find_least_marks(const sumac_mesh *mesh, const periodic_seam *seam, const int8_t *marks,
                                     int8_t *least)
{
    int8_t *highest = NULL;
    const sumac_status status = ALLOCATE(highest, edge_count(mesh));
    if (status) return status;
    memset(highest, SUMAC_COARSEN, (size_t)edge_count(mesh));
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (int k = 0; k < edges_per_cell(mesh->dim); k++)
            raise_to(&highest[seam_edge_class(seam, edges_of(mesh, cell)[k])], marks[cell]);
    for (sumac_index edge = 0; edge < edge_count(mesh); edge++)
        least[edge] = highest[edge] == SUMAC_REFINE ? SUMAC_KEEP : SUMAC_COARSEN;
    for (int64_t i = 0; i < seam->halves.count; i++) {
        const mesh_link *half = &seam->halves.items[i];
        raise_to(&least[seam_edge_class(seam, edge_between(mesh, half->source, half->source_corners))],
                 highest[seam_edge_class(seam, edge_between(mesh, half->cell, half->corners))]);
    }
    free(highest);
    return SUMAC_OK;
}

static sumac_status raise_marks(const sumac_mesh *mesh, const periodic_seam *seam, int8_t *marks,
                                bool *raised)
{
    int8_t *least = NULL;
    sumac_status status = ALLOCATE(least, edge_count(mesh));
    if (!status) status = find_least_marks(mesh, seam, marks, least);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (int k = 0; k < edges_per_cell(mesh->dim); k++) {
            const int8_t mark = least[seam_edge_class(seam, edges_of(mesh, cell)[k])];
            *raised |= mark > marks[cell];
            raise_to(&marks[cell], mark);
        }
    free(least);
    return status;
}

static bool refines_all(const sumac_mesh *mesh, const int8_t *marks)
{
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        if (marks[cell] != SUMAC_REFINE) return false;
    return true;
}

sumac_status marks_balance_across(const sumac_mesh *mesh, named_pairs named, const midpoint *hanging,
                                  int8_t *marks)
{
    sumac_status status = marks_balance(mesh, hanging, marks);
    if (status || !mesh_has_seam(mesh, named) || refines_all(mesh, marks)) return status;
    periodic_seam seam = {0};
    status = seam_create(mesh, named, true, &seam);
    for (bool raised = true; !status && raised;) {
        raised = false;
        status = raise_marks(mesh, &seam, marks, &raised);
        if (!status && raised) status = marks_balance(mesh, hanging, marks);
    }
    seam_free(&seam);
    return status;
}

static void touch_face(const sumac_mesh *mesh, mesh_side face, bool *touched)
{
    for (int k = 0; k < 1 << (mesh->dim - 1); k++)
        touched[vertices_of(mesh, face.cell)[side_corner(face.side, k)]] = true;
}

static sumac_status touch_periodic_faces(const sumac_mesh *mesh, named_pairs named, bool *touched)
{
    periodic_face *own = NULL;
    int64_t count = 0;
    sumac_status status = periodic_list_faces(mesh, &own, &count);
    for (int64_t i = 0; i < count; i++) touch_face(mesh, own[i].place, touched);
    free(own);
    for (int64_t k = 0; !status && k < 2 * named.count; k++) {
        const sumac_periodic_pair *pair = &named.pairs[k / 2];
        mesh_side *faces = NULL;
        status = mesh_select_sides(mesh, k % 2 ? pair->partner : pair->tag, &faces, &count);
        for (int64_t i = 0; !status && i < count; i++) touch_face(mesh, faces[i], touched);
        free(faces);
    }
    return status;
}

sumac_status ghosted_add_seam(sumac_comm *comm, sumac_status status, const ghosted_mesh *wide,
                              named_pairs named, ghosted_mesh *out)
{
    bool *touched = NULL, *everywhere = NULL;
    if (!status) status = ALLOCATE(touched, wide->mesh->n_vertices);
    if (!status) status = ALLOCATE(everywhere, wide->mesh->n_cells);
    if (!status) status = touch_periodic_faces(wide->mesh, named, touched);
    for (sumac_index cell = 0; !status && cell < wide->mesh->n_cells; cell++)
        for (int k = 0; k < 1 << wide->mesh->dim; k++)
            everywhere[cell] |= touched[vertices_of(wide->mesh, cell)[k]];
    status = ghosted_send(comm, status, wide, (ghosted_route){wide->ranks, false, everywhere}, out);
    free(touched);
    free(everywhere);
    return status;
}

sumac_status part_seam_create(sumac_comm *comm, sumac_status status, const ghosted_mesh *wide,
                              named_pairs named, part_seam *out)
{
    if (status || !mesh_has_seam(wide->mesh, named)) return status;
    status = ghosted_add_seam(comm, status, wide, named, &out->wide);
    return status ? status : seam_create(out->wide.mesh, named, true, &out->seam);
}

void part_seam_free(part_seam *part)
{
    ghosted_free(&part->wide);
    seam_free(&part->seam);
}

sumac_status part_seam_raise(sumac_comm *comm, sumac_status status, const part_seam *part,
                             const ghosted_mesh *wide, bool *raised)
{
    const ghosted_mesh *all = &part->wide;
    if (status || !all->mesh) return status;
    int64_t *shared = NULL;
    bool any = false;
    status = ALLOCATE(shared, all->mesh->n_cells);
    for (sumac_index cell = 0; !status && cell < all->mesh->n_cells; cell++)
        if (all->ranks[cell] == comm_rank(comm))
            shared[cell] = (int64_t)wide->marks[ghosted_find(wide, all->numbers[cell])];
    status = ghosted_share(comm, status, all, shared);
    for (sumac_index cell = 0; !status && cell < all->mesh->n_cells; cell++)
        all->marks[cell] = (int8_t)shared[cell];
    if (!status) status = raise_marks(all->mesh, &part->seam, all->marks, &any);
    for (sumac_index cell = 0; !status && any && cell < all->mesh->n_cells; cell++) {
        if (all->ranks[cell] != comm_rank(comm) || all->marks[cell] == shared[cell]) continue;
        wide->marks[ghosted_find(wide, all->numbers[cell])] = all->marks[cell];
        *raised = true;
    }
    free(shared);
    return status;
}

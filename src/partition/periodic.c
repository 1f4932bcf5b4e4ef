/* The cells along periodic faces, which every rank needs since a partner may lie anywhere. */
#include "partition/steps.h"

static void touch_face(const sumac_mesh *mesh, mesh_side face, bool *touched)
{
    sumac_index vertices[MAX_SIDE_CORNERS];
    for (int k = 0, n = side_vertices(mesh, face, vertices); k < n; k++) touched[vertices[k]] = true;
}

sumac_status ghosted_add_seam(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                              named_pairs named, ghosted_mesh *out)
{
    const sumac_mesh *mesh = ghosted->mesh;
    bool *touched = NULL;
    periodic_face *own = NULL;
    int64_t count = 0;
    if (!status) status = ALLOCATE(touched, mesh->n_vertices);
    if (!status) status = periodic_list_faces(mesh, &own, &count);
    for (int64_t i = 0; i < count; i++) touch_face(mesh, own[i].place, touched);
    free(own);
    for (int64_t k = 0; !status && k < 2 * named.count; k++) {
        const sumac_periodic_pair *pair = &named.pairs[k / 2];
        mesh_side *faces = NULL;
        status = mesh_select_sides(mesh, k % 2 ? pair->partner : pair->tag, &faces, &count);
        for (int64_t i = 0; !status && i < count; i++) touch_face(mesh, faces[i], touched);
        free(faces);
    }
    status = ghosted_send(comm, status, ghosted, NULL, touched, out);
    free(touched);
    return status;
}

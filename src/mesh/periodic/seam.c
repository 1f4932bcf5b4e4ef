#include "mesh/periodic/seam.h"

#include <stdio.h>

#include "mesh/periodic/tensor/hanging_seam.h"

static sumac_status match_own_pairs(const sumac_mesh *mesh, link_list *links)
{
    periodic_face *faces = NULL;
    mesh_side *places = NULL;
    int64_t count = 0;
    sumac_status status = periodic_list_faces(mesh, &faces, &count);
    if (!status) status = ALLOCATE(places, count);
    for (int64_t next = 0; !status && next < count;) {
        const int32_t number = faces[next].pair;
        face_pair pair = {.map = mesh->periodic->maps[number]};
        (void)snprintf(pair.name.text, sizeof pair.name.text, "the faces of the mesh's periodic pair %d",
                       number + 1);
        for (int set = 0; set < 2; set++) {
            pair.faces[set] = places + next;
            for (; next < count && faces[next].pair == number && faces[next].is_image == set; next++)
                pair.faces[set][pair.counts[set]++] = faces[next].place;
        }
        status = periodic_match(mesh, &pair, links);
    }
    free(faces);
    free(places);
    return status;
}

sumac_status seam_create(const sumac_mesh *mesh, named_pairs named, bool classes, periodic_seam *seam)
{
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < named.count; i++) {
        face_pair pair = {0};
        status = periodic_match_tags(mesh, named.pairs[i], &pair, &seam->faces);
        for (int set = 0; set < 2; set++) free(pair.faces[set]);
    }
    seam->n_named = seam->faces.count;
    if (!status) status = match_own_pairs(mesh, &seam->faces);
    bool any_hangs = mesh->n_hanging_links > 0;
    for (int64_t i = 0; i < seam->faces.count; i++) any_hangs |= seam->faces.items[i].anchor != 0;
    return !status && (classes || any_hangs) ? seam_join_edges(mesh, seam) : status;
}

void seam_free(periodic_seam *seam)
{
    free(seam->faces.items);
    free(seam->masks);
    free(seam->hanging.items);
    free(seam->coarse.items);
    free(seam->ends);
    *seam = (periodic_seam){0};
}

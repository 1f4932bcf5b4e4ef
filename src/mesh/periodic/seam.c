#include "mesh/periodic/seam.h"

#include "mesh/periodic/tensor/hanging_seam.h"

sumac_status seam_create(const sumac_mesh *mesh, named_pairs named, bool classes, periodic_seam *seam)
{
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < named.count; i++) {
        face_pair pair = {0};
        status = periodic_match_tags(mesh, named.pairs[i], &pair, &seam->faces);
        for (int set = 0; set < 2; set++) free(pair.faces[set]);
    }
    seam->n_named = seam->faces.count;
    if (!status) status = periodic_match_own(mesh, &seam->faces);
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
    free(seam->halves.items);
    free(seam->ends);
    *seam = (periodic_seam){0};
}

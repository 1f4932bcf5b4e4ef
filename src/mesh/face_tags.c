/* The faces that a tag selects, each once and with its normal. */
#include "mesh/origins.h"
#include "mesh/part.h"
#include "mesh/periodic/seam.h"
#include "mesh/tags.h"

/** Finds the members that repeat a face, in time proportional to their number. */
typedef struct {
    const sumac_mesh *mesh;
    const tag_member *members;
    bool *repeats;         /* for each member */
    int64_t *kept;         /* [n_faces]: 1 + the member that stands for the face; all 0 between calls */
    sumac_index *coarse;   /* [n_faces]: 1 + the face that it hangs on, or 0; NULL if nothing hangs */
    sumac_index two_sided; /* a cell at a face whose members disagree on the normal, or -1 */
} repeat_finder;

static sumac_status finder_create(const sumac_mesh *mesh, const tag_member *members, int64_t count,
                                  repeat_finder *finder)
{
    *finder = (repeat_finder){.mesh = mesh, .members = members, .two_sided = -1};
    bool any_inner = false;
    for (int64_t i = 0; i < count; i++) any_inner |= !side_is_boundary(mesh, member_side(members[i]));
    sumac_status status = ALLOCATE(finder->repeats, count);
    if (!status) status = ALLOCATE(finder->kept, count ? mesh->n_faces : 0);
    if (!status && any_inner && mesh->n_hanging_links) status = ALLOCATE(finder->coarse, mesh->n_faces);
    for (int64_t i = 0; finder->coarse && i < mesh->n_hanging_links; i++) {
        const mesh_link *link = &mesh->hanging_links[i];
        if (link->dim != mesh->dim - 1) continue;
        const mesh_side fine = {link->cell, link_side(mesh, link->cell, link->corners)},
                        coarse = {link->source, link_side(mesh, link->source, link->source_corners)};
        finder->coarse[face_of(mesh, fine)] = 1 + face_of(mesh, coarse);
    }
    return status;
}

static void finder_free(repeat_finder *finder)
{
    free(finder->repeats);
    free(finder->kept);
    free(finder->coarse);
}

/** Marks one of two members on a face as a repeat, and returns the other. The face of `earlier` is 2^finer
 * times as long as that of `later`. The member with the larger root cell is kept, and among equals the first.
 * That choice is the same on every level of refinement, and the root face of the one that is kept covers the
 * other's. */
static int64_t keep_one(repeat_finder *finder, int64_t earlier, int64_t later, int finer)
{
    const mesh_side a = finder->members[earlier].place, b = finder->members[later].place;
    const bool same_sense = (a.side & SIDE_INWARD) == (b.side & SIDE_INWARD);
    if (same_sense != (a.cell == b.cell) && finder->two_sided < 0) finder->two_sided = b.cell;
    const mesh_origin of_a = origin_of(finder->mesh, a.cell), of_b = origin_of(finder->mesh, b.cell);
    const int larger = of_a.level + finer - of_b.level;
    const bool keeps_earlier = larger ? larger > 0 : of_a.root <= of_b.root;
    finder->repeats[keeps_earlier ? later : earlier] = true;
    return keeps_earlier ? earlier : later;
}

static sumac_index face_of_member(const repeat_finder *finder, int64_t i)
{
    return face_of(finder->mesh, member_side(finder->members[i]));
}

static void find_repeats(repeat_finder *finder, int64_t first, int64_t end)
{
    for (int64_t i = first; i < end; i++) {
        int64_t *kept = &finder->kept[face_of_member(finder, i)];
        *kept = 1 + (*kept ? keep_one(finder, *kept - 1, i, 0) : i);
    }
    for (int64_t i = first; finder->coarse && i < end; i++) {
        const sumac_index coarse = finder->coarse[face_of_member(finder, i)] - 1;
        if (coarse >= 0 && finder->kept[coarse]) keep_one(finder, finder->kept[coarse] - 1, i, 1);
    }
    for (int64_t i = first; i < end; i++) finder->kept[face_of_member(finder, i)] = 0;
}

sumac_status face_members_count(const sumac_mesh *mesh, const tag_member *members, int n_ranges,
                                const int64_t *start, int64_t *counts)
{
    repeat_finder finder;
    const sumac_status status = finder_create(mesh, members, start[n_ranges], &finder);
    for (int k = 0; !status && k < n_ranges; k++) {
        find_repeats(&finder, start[k], start[k + 1]);
        counts[k] = 0;
        for (int64_t i = start[k]; i < start[k + 1]; i++) counts[k] += !finder.repeats[i];
    }
    finder_free(&finder);
    return status;
}

/** Sets bit `place.side` of marks[cell] for one member on each face. */
static sumac_status mark_faces(const sumac_mesh *mesh, const char *tag, uint16_t *marks, phrase *two_sided)
{
    tag_choice choice = {0};
    repeat_finder finder = {.two_sided = -1};
    sumac_status status = tags_require(mesh, SUMAC_FACE_TAGS, tag, &choice);
    if (!status) status = finder_create(mesh, choice.members, choice.n_members, &finder);
    if (!status) find_repeats(&finder, 0, choice.n_members);
    for (int64_t i = 0; !status && i < choice.n_members; i++)
        if (!finder.repeats[i]) marks[choice.members[i].place.cell] |= 1U << choice.members[i].place.side;
    if (finder.two_sided >= 0) *two_sided = cell_phrase(mesh, finder.two_sided);
    finder_free(&finder);
    free(choice.members);
    return status;
}

static unsigned marks_of(const sumac_mesh *mesh, const uint16_t *marks, sumac_index cell)
{
    if (!marks) return mesh->boundary_sides[cell];
    return marks[mesh->part ? mesh->part->own[cell] : cell];
}

static sumac_status list_faces(const sumac_mesh *mesh, const uint16_t *marks, face_selection *faces)
{
    int64_t count = 0;
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        count += __builtin_popcount(marks_of(mesh, marks, cell));
    sumac_status status = ALLOCATE(faces->sides, count);
    if (!status) status = ALLOCATE(faces->inward, count);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        const unsigned all = marks_of(mesh, marks, cell), inward = all >> SIDE_INWARD;
        for (int side = 0; all && side < MAX_SIDES; side++) {
            if (!((all | inward) >> side & 1)) continue;
            faces->inward[faces->count] = inward >> side & 1;
            faces->sides[faces->count++] = (mesh_side){cell, side};
        }
    }
    return status;
}

sumac_status mesh_select_faces(const sumac_mesh *mesh, const char *tag, bool needs_side,
                               face_selection *faces)
{
    *faces = (face_selection){0};
    /* The other side of a face may be another rank's. */
    const sumac_mesh *with_neighbours = mesh->part ? mesh->part->ghosted.mesh : mesh;
    uint16_t *marks = NULL;
    phrase two_sided = {""};
    sumac_status status = tag ? ALLOCATE(marks, with_neighbours->n_cells) : SUMAC_OK;
    if (marks) status = mark_faces(with_neighbours, tag, marks, &two_sided);
    if (!status && needs_side && *two_sided.text)
        status =
            FAIL(SUMAC_ERROR_ARGUMENT,
                 "the tag \"%s\" names an interior face of %s from both sides, so its normal could point "
                 "either way, and the physics depends on the side. Keep one side in the side set, or one "
                 "orientation of the surface elements: the normal points out of that side's cell",
                 tag_as_shown(tag), two_sided.text);
    if (!status) status = list_faces(mesh, marks, faces);
    free(marks);
    return status;
}

sumac_status mesh_select_sides(const sumac_mesh *mesh, const char *tag, mesh_side **sides, int64_t *count)
{
    face_selection faces;
    const sumac_status status = mesh_select_faces(mesh, tag, false, &faces);
    free(faces.inward);
    if (status) free(faces.sides);
    *sides = status ? NULL : faces.sides;
    *count = faces.count;
    return status;
}

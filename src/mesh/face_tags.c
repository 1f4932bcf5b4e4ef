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
    sumac_index two_sided; /* a cell at a face whose members disagree on the normal, or -1 */
} repeat_finder;

/** Sets `coarse`, [n_faces], to 1 + the face that each hangs on, or 0. */
static sumac_status list_coarse_faces(const sumac_mesh *mesh, sumac_index **coarse)
{
    const sumac_status status = ALLOCATE(*coarse, mesh->n_faces);
    for (int64_t i = 0; !status && i < mesh->n_hanging_links; i++) {
        const mesh_link *link = &mesh->hanging_links[i];
        if (link->dim != mesh->dim - 1) continue;
        const mesh_side fine = {link->cell, link_side(mesh, link->cell, link->corners)},
                        source = {link->source, link_side(mesh, link->source, link->source_corners)};
        (*coarse)[face_of(mesh, fine)] = 1 + face_of(mesh, source);
    }
    return status;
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
    const int larger = mesh_is_tensor(finder->mesh) ? of_a.level + finer - of_b.level : 0;
    const bool keeps_earlier = larger ? larger > 0 : of_a.root <= of_b.root;
    finder->repeats[keeps_earlier ? later : earlier] = true;
    return keeps_earlier ? earlier : later;
}

static sumac_index face_of_member(const repeat_finder *finder, int64_t i)
{
    return face_of(finder->mesh, member_side(finder->members[i]));
}

/** Treats the members of each entry apart, and takes the repeats from its count. The caller frees
 * finder->repeats. */
static sumac_status find_repeats(repeat_finder *finder, int64_t n_members, int n_entries, tag_entry *entries)
{
    const sumac_mesh *mesh = finder->mesh;
    int64_t *kept = NULL; /* [n_faces]: 1 + the member that stands for the face, or 0 */
    sumac_index *coarse = NULL;
    bool any_inner = false;
    for (int64_t i = 0; i < n_members; i++)
        any_inner |= !side_is_boundary(mesh, member_side(finder->members[i]));
    sumac_status status = ALLOCATE(finder->repeats, n_members);
    if (!any_inner) return status; /* a face of the boundary has one side, so its members are all the same */
    if (!status) status = ALLOCATE(kept, mesh->n_faces);
    if (!status && mesh->n_hanging_links) status = list_coarse_faces(mesh, &coarse);
    for (tag_entry *entry = entries; !status && entry < entries + n_entries; entry++) {
        for (int64_t i = entry->first; i < entry->end; i++) {
            int64_t *own = &kept[face_of_member(finder, i)];
            *own = 1 + (*own ? keep_one(finder, *own - 1, i, 0) : i);
        }
        for (int64_t i = entry->first; coarse && i < entry->end; i++) {
            const sumac_index under = coarse[face_of_member(finder, i)] - 1;
            if (under >= 0 && kept[under]) keep_one(finder, kept[under] - 1, i, 1);
        }
        for (int64_t i = entry->first; i < entry->end; i++) {
            kept[face_of_member(finder, i)] = 0;
            entry->count -= finder->repeats[i];
        }
    }
    free(kept);
    free(coarse);
    return status;
}

sumac_status face_list_count(const sumac_mesh *mesh, tag_list *list)
{
    repeat_finder finder = {mesh, list->members, NULL, -1};
    const sumac_status status = find_repeats(&finder, list->n_members, list->n_tags, list->entries);
    free(finder.repeats);
    return status;
}

/** Sets bit `place.side` of marks[cell] for one member on each face. */
static sumac_status mark_faces(const sumac_mesh *mesh, const char *tag, bool needs_side, uint16_t *marks)
{
    tag_choice choice;
    sumac_status status = tags_require(mesh, SUMAC_FACE_TAGS, tag, &choice);
    repeat_finder finder = {mesh, choice.members, NULL, -1};
    if (!status) status = find_repeats(&finder, choice.n_members, 1, &(tag_entry){.end = choice.n_members});
    for (int64_t i = 0; !status && i < choice.n_members; i++)
        if (!finder.repeats[i]) marks[choice.members[i].place.cell] |= 1U << choice.members[i].place.side;
    free(finder.repeats);
    free(choice.members);
    if (status || !needs_side || finder.two_sided < 0) return status;
    return FAIL(SUMAC_ERROR_ARGUMENT,
                "the tag \"%s\" names an interior face of %s from both sides, so its normal could point "
                "either way, and the physics depends on the side. Keep one side in the side set, or one "
                "orientation of the surface elements: the normal points out of that side's cell",
                tag_as_shown(tag), cell_phrase(mesh, finder.two_sided).text);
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
    sumac_status status = tag ? ALLOCATE(marks, with_neighbours->n_cells) : SUMAC_OK;
    if (marks) status = mark_faces(with_neighbours, tag, needs_side, marks);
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

#include "refine/families.h"

enum {
    WHOLE = 8 /* an ancestor, in units of its smallest descendants after three bisections */
};

typedef struct {
    const sumac_mesh *mesh;
    const int *ranks;
    int8_t *marks;
    sumac_index *order;
} family_search;

/** Bisections are undone back to a multiple of `dim` at most. The descendants of such a cell share the middle
 *  of its edge for that long. */
static int most_undone(const family_search *search, sumac_index cell)
{
    const mesh_origin origin = origin_of(search->mesh, cell);
    const int most = origin.bisections ? 1 + (origin.bisections - 1) % search->mesh->dim : origin.level > 0;
    return -search->marks[cell] < most ? -search->marks[cell] : most;
}

/** The size of the family that starts at a place in the order and undoes `levels` splits of the cell there,
 *  or 0 if the marks allow none. */
static int family_size(const family_search *search, sumac_index place, int levels)
{
    const sumac_mesh *mesh = search->mesh;
    const sumac_index *cells = search->order + place;
    const mesh_origin first = mesh->origins[*cells], ancestor = origin_ancestor(first, first.level - levels);
    int lacking = first.bisections ? WHOLE : split_size(origin_last_step(first).split), size = 0;
    for (; lacking > 0 && size < mesh->n_cells - place; size++) {
        const mesh_origin origin = mesh->origins[cells[size]];
        const int undone = origin.level - ancestor.level;
        if (!origin_contains(ancestor, origin) || undone > most_undone(search, cells[size]) ||
            (search->ranks && search->ranks[cells[size]] != search->ranks[*cells]))
            return 0;
        lacking -= first.bisections ? WHOLE >> undone : 1;
    }
    return lacking ? 0 : size;
}

/** Settles the cell at a place, with the largest family that it leads. Returns their number. */
static int take_family(const family_search *search, sumac_index place, family_list *families)
{
    const sumac_index *cells = search->order + place;
    int levels = most_undone(search, *cells), size = 0;
    for (; levels > 0; levels--) {
        size = family_size(search, place, levels);
        if (size) break;
    }
    if (!size && search->marks[*cells] < 0) search->marks[*cells] = SUMAC_KEEP;
    const int count = size ? size : 1, level = origin_of(search->mesh, *cells).level - levels;
    for (int k = 0; k < count; k++) {
        if (size) search->marks[cells[k]] = (int8_t)(level - search->mesh->origins[cells[k]].level);
        families->leaders[cells[k]] = *cells;
        families->next[cells[k]] = k + 1 < count ? cells[k + 1] : -1;
    }
    return count;
}

sumac_status families_find(const sumac_mesh *mesh, const int *ranks, int8_t *marks, family_list *families)
{
    family_search search = {.mesh = mesh, .ranks = ranks, .marks = marks};
    bool any = false;
    *families = (family_list){0};
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) any |= marks[cell] < 0;
    if (!any) return SUMAC_OK;
    sumac_status status = mesh_order_by_origin(mesh, &search.order);
    if (!status) status = ALLOCATE(families->leaders, mesh->n_cells);
    if (!status) status = ALLOCATE(families->next, mesh->n_cells);
    for (sumac_index place = 0; !status && place < mesh->n_cells;)
        place += take_family(&search, place, families);
    free(search.order);
    return status;
}

void families_free(family_list *families)
{
    free(families->leaders);
    free(families->next);
    *families = (family_list){0};
}

void family_divide(const sumac_mesh *mesh, sumac_index cell, int8_t *marks, family_list *families)
{
    const int level = mesh->origins[cell].level + marks[cell] + 1;
    for (sumac_index leader = families->leaders[cell], member = leader, next = 0; member >= 0;
         member = next) {
        next = families->next[member];
        marks[member]++;
        families->leaders[member] = leader;
        if (next >= 0 && share_ancestor(mesh->origins[member], mesh->origins[next], level)) continue;
        families->next[member] = -1;
        leader = next;
    }
}

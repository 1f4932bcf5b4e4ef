/* Finds the corner unknowns that have more than one position. A wrong unknown is off by a whole edge, so the
 * tolerances can be large enough for any rounding, and for hanging vertices that an application has moved. */
#include "space/tensor/application/checks.h"

/* An entry numbers the corners of all cells and components: [cell][component][corner]. */
static corner_use use_at(const sumac_space *space, int64_t entry)
{
    const int64_t row = entry >> space->mesh->dim;
    corner_use use = {.cell = (sumac_index)(row / space->components),
                      .component = (int)(row % space->components),
                      .corner = (int)(entry - (row << space->mesh->dim))};
    const int local = corner_node(space->degree, use.corner);
    use.unknown = space_unknown(space, use.cell, use.component, local);
    use.hangs = space_node_hangs(space, use.cell, local);
    return use;
}

/* Extrapolates the cell's face or edge. The tolerance admits a coarse edge that is a quarter of a circle. A
 * face that is curved too much for it does not seem to cover the cell, which then passes as hanging on one of
 * another process. */
static corner_use located_in_parent(const sumac_space *space, corner_use use)
{
    const sumac_mesh *mesh = space->mesh;
    const sumac_index *vertices = vertices_of(mesh, use.cell);
    const int shared = parent_corner_of(space->masks[use.cell]);
    const vec3 origin = vertex_position(mesh, vertices[shared]), reach = vec3_minus(use.position, origin);
    const cell_span span = span_between(use.corner, shared);
    use.position = vec3_add(origin, 2 * span_dim(span), reach);
    use.tolerance = INFINITY;
    for (int a = 0; a < mesh->dim; a++) {
        if (!(span.axes >> a & 1)) continue;
        const vec3 edge = vec3_minus(vertex_position(mesh, vertices[shared ^ 1 << a]), origin);
        if (span_dim(span) == 2) use.position = vec3_add(use.position, -2, edge);
        use.tolerance = fmin(use.tolerance, 0.8 * vec3_length(edge));
    }
    return use;
}

static corner_use located(const sumac_space *space, corner_use use)
{
    const sumac_mesh *mesh = space->mesh;
    const sumac_index *vertices = vertices_of(mesh, use.cell);
    use.position = vertex_position(mesh, vertices[use.corner]);
    if (use.hangs) return located_in_parent(space, use);
    use.tolerance = INFINITY;
    for (int a = 0; a < mesh->dim; a++) {
        const double edge = vec3_distance(use.position, vertex_position(mesh, vertices[use.corner ^ 1 << a]));
        if (edge > 0) use.tolerance = fmin(use.tolerance, edge / 8);
    }
    return use;
}

static bool same_position(const sumac_space *space, corner_use a, corner_use b)
{
    if (!a.hangs && !b.hangs &&
        vertices_of(space->mesh, a.cell)[a.corner] == vertices_of(space->mesh, b.cell)[b.corner])
        return true;
    a = located(space, a);
    b = located(space, b);
    return corner_uses_coincide(&a, &b);
}

enum {
    SEVERAL_POSITIONS = -1
};

/* `first` becomes, for each unknown, SEVERAL_POSITIONS or its first entry counted from 1. The hanging corners
 * come last, since their positions are only estimates. Returns whether some unknown has several. */
static bool compare_positions(const sumac_space *space, int64_t n_entries, int64_t *first)
{
    bool any = false;
    for (int hanging = 0; hanging <= (space->masks != NULL); hanging++)
        for (int64_t entry = 0; entry < n_entries; entry++) {
            const corner_use use = use_at(space, entry);
            int64_t *known = &first[use.unknown];
            if (use.hangs != hanging || *known == SEVERAL_POSITIONS) continue;
            if (!*known)
                *known = entry + 1;
            else if (!same_position(space, use, use_at(space, *known - 1)))
                *known = SEVERAL_POSITIONS;
            any |= *known == SEVERAL_POSITIONS;
        }
    return any;
}

static int compare_uses(const void *left, const void *right)
{
    const corner_use *a = left, *b = right;
    if (a->unknown != b->unknown) return a->unknown < b->unknown ? -1 : 1;
    if (a->hangs != b->hangs) return a->hangs - b->hangs;
    return a->cell != b->cell ? a->cell - b->cell : a->corner - b->corner;
}

sumac_status application_check_corners(const sumac_space *space)
{
    const int64_t n_entries = (int64_t)space->mesh->n_cells * space->components << space->mesh->dim;
    corner_use *uses = NULL; /* of the unknowns that have several positions */
    int64_t *first = NULL, count = 0, capacity = 0;
    sumac_status status = ALLOCATE(first, space->n_unknowns);
    const bool any = !status && compare_positions(space, n_entries, first);
    for (int64_t entry = 0; any && entry < n_entries && !status; entry++) {
        const corner_use use = use_at(space, entry);
        if (first[use.unknown] != SEVERAL_POSITIONS) continue;
        status = RESERVE(uses, capacity, count + 1);
        if (!status) uses[count++] = located(space, use);
    }
    if (!status && uses) qsort(uses, (size_t)count, sizeof *uses, compare_uses);
    if (!status && uses) status = application_check_periodic(space, uses, count);
    free(uses);
    free(first);
    return status;
}

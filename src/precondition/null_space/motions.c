/* The motions of a group of components, and whether fixed unknowns bar them. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "operator/operator.h"
#include "precondition/null_space/rigid_modes.h"

enum {
    MOST_SWEEPS = 30
};

/* Points count as lying on a line if they are off it by less than the root of this, which allows for
 * coordinates that were stored in float32. */
static const double least_eigenvalue = 1e-11;

/* A scalar physics acts on each component by itself, so rotations mean nothing to it. */
static bool is_vector(const sumac_operator *op, int field)
{
    const sumac_space *space = op->output->spaces[field];
    bool is_declared = false;
    for (int k = 0; k < op->n_terms; k++)
        is_declared |=
            op->terms[k].term->form->source.declaration.items[ROLE_TEST][field].type != ITEM_SCALAR;
    return is_declared && space->components == space->mesh->dim;
}

bool motion_group_next(const sumac_operator *op, motion_group *group)
{
    group->first_component += group->components;
    if (group->first_component == op->output->spaces[group->field]->components)
        *group = (motion_group){.field = group->field + 1};
    if (group->field == op->output->n_fields) return false;
    group->components = is_vector(op, group->field) ? op->output->spaces[group->field]->components : 1;
    group->motions = group->components * (group->components + 1) / 2;
    return true;
}

void motions_at(const motion_group *group, int component, const double *x, double *values)
{
    for (int c = 0; c < group->components; c++) values[c] = c == component;
    for (int a = 0, k = group->components; a < group->components; a++)
        for (int b = a + 1; b < group->components; b++)
            values[k++] = component == a ? -x[b] : component == b ? x[a] : 0;
}

void motions_add_products(const motion_group *group, int component, const double *x, double *gram)
{
    const int n = group->motions;
    double values[MOST_MOTIONS] = {0};
    motions_at(group, component, x, values);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n && values[i] != 0; j++) gram[i * n + j] += values[i] * values[j];
}

static void rotate_pair(double *a, double *b, double cosine, double sine)
{
    const double first = cosine * *a - sine * *b;
    *b = sine * *a + cosine * *b;
    *a = first;
}

/* Jacobi's method. */
void symmetric_diagonalize(int n, double *matrix, double *vectors)
{
    for (int i = 0; i < n * n; i++) vectors[i] = i % (n + 1) == 0;
    bool has_rotated = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && has_rotated; sweep++) {
        has_rotated = false;
        for (int p = 0; p < n; p++)
            for (int q = p + 1; q < n; q++) {
                const double off = matrix[p * n + q], first = matrix[p * n + p], second = matrix[q * n + q];
                if (!(fabs(off) > DBL_EPSILON * sqrt(fabs(first)) * sqrt(fabs(second)))) continue;
                const double angle = atan(2 * off / (second - first)) / 2, cosine = cos(angle),
                             sine = sin(angle);
                for (int k = 0; k < n; k++) rotate_pair(&matrix[k * n + p], &matrix[k * n + q], cosine, sine);
                for (int k = 0; k < n; k++) rotate_pair(&matrix[p * n + k], &matrix[q * n + k], cosine, sine);
                for (int k = 0; k < n; k++)
                    rotate_pair(&vectors[p * n + k], &vectors[q * n + k], cosine, sine);
                matrix[p * n + q] = matrix[q * n + p] = 0;
                has_rotated = true;
            }
    }
}

int motions_left_free(int motions, double *gram, double *basis)
{
    double trace = 0;
    int count = 0;
    for (int i = 0; i < motions; i++) trace += gram[i * motions + i];
    symmetric_diagonalize(motions, gram, basis);
    for (int i = 0; i < motions; i++)
        if (gram[i * motions + i] <= least_eigenvalue * trace)
            memmove(basis + count++ * motions, basis + i * motions, motions * sizeof *basis);
    return count;
}

/* A piece's fixed corners on this rank. Their positions count from the first, over its cell's size. */
typedef struct {
    int64_t count;
    double origin[3], size;
    double gram[MOST_MOTIONS * MOST_MOTIONS];
} fixed_corners;

static bool corners_hold(const motion_group *group, fixed_corners corners)
{
    double basis[MOST_MOTIONS * MOST_MOTIONS];
    return !motions_left_free(group->motions, corners.gram, basis);
}

static void add_corner(const sumac_mesh *mesh, sumac_index cell, int corner, const motion_group *group,
                       int component, fixed_corners *seen)
{
    const sumac_index *vertices = vertices_of(mesh, cell);
    const double *here = &mesh->vertices[(int64_t)vertices[corner] * mesh->dim];
    double x[3] = {0};
    if (!seen->count) memcpy(seen->origin, here, mesh->dim * sizeof *here);
    for (int k = 0; !seen->count && k < shape_corners(mesh_shape_of(mesh, cell)); k++)
        for (int a = 0; a < mesh->dim; a++)
            seen->size =
                fmax(seen->size, fabs(mesh->vertices[(int64_t)vertices[k] * mesh->dim + a] - here[a]));
    for (int a = 0; a < mesh->dim; a++) x[a] = (here[a] - seen->origin[a]) / seen->size;
    motions_add_products(group, component, x, seen->gram);
    seen->count++;
}

/* Returns whether the piece is now seen to be held. That is tested when the count has passed a power of two.
 */
static bool add_cell(const sumac_space *space, sumac_index cell, const motion_group *group,
                     const bool *is_fixed, fixed_corners *seen)
{
    const int64_t before = seen->count;
    const element *e = space_element(space, cell);
    for (int corner = 0; corner < shape_corners(e->cell); corner++) {
        const int node = element_corner_node(e, corner);
        for (int c = 0; c < group->components; c++) {
            const sumac_index unknown = space_unknown(space, cell, group->first_component + c, node);
            if (unknown < space->n_unknowns && is_fixed[unknown])
                add_corner(space->mesh, cell, corner, group, c, seen);
        }
    }
    return (before ^ seen->count) > before && corners_hold(group, *seen);
}

sumac_status motions_are_clearly_held(const sumac_operator *op, const motion_group *group,
                                      const labeling *pieces, bool *is_held)
{
    const vector_layout *layout = op->output;
    const sumac_space *space = layout->spaces[group->field];
    fixed_corners *seen = NULL;
    double *holds = NULL;
    bool *is_fixed = NULL;
    sumac_status status = ALLOCATE(seen, pieces->count);
    if (!status) status = ALLOCATE(holds, pieces->count);
    if (!status) status = ALLOCATE(is_fixed, layout->length);
    for (sumac_index k = 0; k < layout->n_fixed && !status; k++) is_fixed[layout->fixed[k]] = true;
    for (sumac_index cell = 0; cell < space->mesh->n_cells && layout->n_fixed && !status; cell++) {
        const sumac_index piece = pieces->labels[cell];
        /* The corners of a cell that hangs have the unknowns of other points. */
        if (piece >= 0 && holds[piece] == 0 && !space_cell_mask(space, cell))
            holds[piece] =
                add_cell(space, cell, group, is_fixed + layout->offsets[group->field], &seen[piece]);
    }
    for (sumac_index piece = 0; piece < pieces->count && !status; piece++)
        if (holds[piece] == 0) holds[piece] = corners_hold(group, seen[piece]);
    if (!status) status = comm_reduce(operator_comm(op), status, true, holds, pieces->count);
    *is_held = true;
    for (sumac_index piece = 0; piece < pieces->count && !status; piece++) *is_held &= holds[piece] > 0;
    free(seen);
    free(holds);
    free(is_fixed);
    return status;
}

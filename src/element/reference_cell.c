#include "element/reference_cell.h"

#include <math.h>

const reference_cell *reference_cell_of(sumac_cell_type type)
{
#define SHAPE_ADDRESS(shape) &(shape),
    static const reference_cell *const shapes[] = {SHAPE_TABLE(SHAPE_ADDRESS) NULL};
    for (int k = 0; type && shapes[k]; k++)
        if (shapes[k]->type == type) return shapes[k];
    return NULL;
}

unsigned entity_corner_bits(const reference_entity *entity)
{
    unsigned bits = 0;
    for (int k = 0; k < shape_corners(entity->shape); k++) bits |= 1U << entity->corners[k];
    return bits;
}

int shape_find_entity(const reference_cell *shape, int d, unsigned corner_bits)
{
    for (int i = 0; i < shape->n_entities[d]; i++)
        if (entity_corner_bits(&shape->entities[d][i]) == corner_bits) return i;
    return -1;
}

int shape_orientation(const reference_cell *shape, const sumac_index *own, const sumac_index *shared)
{
    for (int o = 0; o < shape->n_orientations; o++) {
        int k = 0;
        while (k < shape_corners(shape) && own[k] == shared[shape->orientations[o][k]]) k++;
        if (k == shape_corners(shape)) return o;
    }
    return -1;
}

void shape_entity_point(const reference_cell *shape, const reference_entity *entity, const double own[3],
                        double x[3])
{
    const double *origin = shape->corners[entity->corners[0]];
    for (int i = 0; i < 3; i++) x[i] = origin[i];
    for (int a = 0; a < entity->shape->dim; a++) {
        const double *end = shape->corners[entity->corners[entity->shape->axis_corners[a]]];
        for (int i = 0; i < 3; i++) x[i] += own[a] * (end[i] - origin[i]);
    }
}

void shape_collapse(const reference_cell *shape, double x[3])
{
    for (int a = 0; a < 3; a++)
        for (int b = a + 1; b < 3; b++)
            if (shape->shrinks[a][b]) x[a] *= 1 - x[b];
}

void shape_entity_centre(const reference_cell *shape, const reference_entity *entity, double x[3])
{
    const int n = shape_corners(entity->shape);
    x[0] = x[1] = x[2] = 0;
    for (int k = 0; k < n; k++)
        for (int i = 0; i < 3; i++) x[i] += shape->corners[entity->corners[k]][i] / n;
}

double shape_beyond(const reference_cell *shape, const double x[3])
{
    double most = -INFINITY;
    for (int side = 0; shape->dim && side < shape_sides(shape); side++)
        most = fmax(most, shape_beyond_side(shape, side, x));
    return most;
}

#include "mesh/simplex.h"

/* VTK lists the corners, then the edges counterclockwise from corner 0, and then the inner nodes as a smaller
 * triangle of their own. */
void triangle_vtk_order(const element *geometry, int *local)
{
    static const int steps[3][2] = {{1, 0}, {-1, 1}, {0, -1}};
    for (int low = 0, width = geometry->degree; width >= 0; low++, width -= 3) {
        const int corners[3][3] = {{low, low}, {low + width, low}, {low, low + width}};
        for (int k = 0; k < (width ? 3 : 1); k++) *local++ = element_node_at(geometry, corners[k]);
        for (int k = 0; k < 3; k++)
            for (int i = 1; i < width; i++)
                *local++ = element_node_at(
                    geometry, (int[3]){corners[k][0] + i * steps[k][0], corners[k][1] + i * steps[k][1]});
    }
}

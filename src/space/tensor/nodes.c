#include "space/tensor/nodes.h"

/* The slot one step from slot 0 toward the corner. */
static int step_toward(int degree, int corner)
{
    const int n = degree + 1;
    return (corner & 1) + (corner >> 1 & 1) * n + (corner >> 2) * n * n;
}

int slots_between(int degree, int dim, const uint8_t *corners, int *slots)
{
    const int origin = step_toward(degree, corners[0]);
    int step[2] = {0};
    for (int a = 0; a < dim; a++) step[a] = step_toward(degree, corners[1 << a]) - origin;
    int count = 0;
    for (int j = 0; j <= (dim == 2 ? degree : 0); j++)
        for (int i = 0; i <= degree; i++) slots[count++] = degree * origin + i * step[0] + j * step[1];
    return count;
}

int slots_of_side(int degree, int dim, int side, int *slots)
{
    uint8_t corners[4] = {0};
    int count = 0;
    for (int corner = 0; corner < 1 << dim; corner++)
        if ((corner >> side / 2 & 1) == (side & 1)) corners[count++] = (uint8_t)corner;
    return slots_between(degree, dim - 1, corners, slots);
}

bool local_node_hangs(unsigned mask, int degree, int dim, int slot)
{
    const unsigned all = (1U << dim) - 1;
    unsigned outer = 0; /* the axes on which the node lies in the parent's face */
    for (int a = 0; a < dim; a++, slot /= degree + 1)
        if (slot % (degree + 1) == (mask & SUMAC_MASK_UPPER(a) ? degree : 0)) outer |= 1U << a;
    if (outer == all) return false;
    for (int a = 0; a < dim; a++) {
        if (mask & SUMAC_MASK_FACE(a) && outer >> a & 1) return true;
        if (mask & SUMAC_MASK_EDGE(a) && (outer | 1U << a) == all) return true;
    }
    return false;
}

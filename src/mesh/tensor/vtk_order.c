#include "mesh/raw.h"

void mesh_vtk_order(int dim, int degree, int *places)
{
    /* The entities of a hexahedron in VTK's order. On each axis an entity lies at the low or the high end, or
     * runs through the inner nodes, the lower axis fastest. A quadrilateral has those at the low end of z. */
    static const char entities[27][4] = {"LLL", "HLL", "HHL", "LHL", "LLH", "HLH", "HHH", "LHH", "iLL",
                                         "HiL", "iHL", "LiL", "iLH", "HiH", "iHH", "LiH", "LLi", "HLi",
                                         "HHi", "LHi", "Lii", "Hii", "iLi", "iHi", "iiL", "iiH", "iii"};
    for (int entity = 0; entity < 27; entity++) {
        if (dim == 2 && entities[entity][2] != 'L') continue;
        int first[3], last[3];
        for (int a = 0; a < 3; a++) {
            const char at = entities[entity][a];
            first[a] = at == 'i' ? 1 : (at == 'H') * degree;
            last[a] = at == 'i' ? degree - 1 : first[a];
        }
        for (int k = first[2]; k <= last[2]; k++)
            for (int j = first[1]; j <= last[1]; j++)
                for (int i = first[0]; i <= last[0]; i++)
                    *places++ = (k * (degree + 1) + j) * (degree + 1) + i;
    }
}

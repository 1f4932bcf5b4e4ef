/* The formats' orders of nodes on quadrilaterals and hexahedra, where they differ from VTK's. */
#pragma once

/* Each takes VTK's order in `local`, and changes it into the format's. */
void gmsh_quadrilateral_order(int degree, int *local);
void gmsh_hexahedron_order(int degree, int *local);
void exodus_hexahedron_order(int degree, int *local);
void med_hexahedron_order(int degree, int *local);
void petsc_hexahedron_order(int degree, int *local);

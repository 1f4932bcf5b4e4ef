#pragma once

#include <petscsys.h>

/** Collective. Solves -div grad u = 1 in the unit cube, with u = 0 on its boundary, by PETSc's own Q_degree
 *  elements on cells^3 cells, and gives the integral of u. */
PetscErrorCode reference_integral(PetscInt cells, PetscInt degree, PetscReal *integral);

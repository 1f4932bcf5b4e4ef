/* The host's own result, by DMPlex and PetscFE. Nothing here uses sumac. */
#include "reference.h"

#include <petscdmplex.h>
#include <petscds.h>
#include <petscsnes.h>

/* What PETSc hands to each function of a point. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define FIELDS                                                                                               \
    PetscInt dim, PetscInt n_fields, PetscInt n_data, const PetscInt u_start[], const PetscInt du_start[],   \
        const PetscScalar u[], const PetscScalar u_t[], const PetscScalar du[], const PetscInt a_start[],    \
        const PetscInt da_start[], const PetscScalar a[], const PetscScalar a_t[], const PetscScalar da[],   \
        PetscReal time
#define PLACE const PetscReal x[], PetscInt n_constants, const PetscScalar constants[]

static void source(FIELDS, PLACE, PetscScalar f[])
{
    f[0] = 1;
}

static void conductivity(FIELDS, PetscReal shift, PLACE, PetscScalar g[])
{
    for (PetscInt i = 0; i < dim; i++) g[i * dim + i] = 1;
}

static PetscErrorCode create_problem(PetscInt cells, PetscInt degree, DM *dm)
{
    char options[200];
    PetscCall(PetscSNPrintf(options, sizeof options,
                            "-dm_plex_dim 3 -dm_plex_simplex 0 -dm_plex_box_faces %d,%d,%d", (int)cells,
                            (int)cells, (int)cells));
    PetscCall(PetscOptionsInsertString(NULL, options));
    PetscCall(DMCreate(PETSC_COMM_WORLD, dm));
    PetscCall(DMSetType(*dm, DMPLEX));
    PetscCall(DMSetFromOptions(*dm));

    PetscFE element = NULL;
    PetscCall(PetscFECreateLagrange(PETSC_COMM_SELF, 3, 1, PETSC_FALSE, degree, degree, &element));
    PetscCall(DMSetField(*dm, 0, NULL, (PetscObject)element));
    PetscCall(PetscFEDestroy(&element));

    PetscDS forms = NULL;
    DMLabel boundary = NULL;
    const PetscInt marked = 1;
    PetscCall(DMCreateDS(*dm));
    PetscCall(DMGetDS(*dm, &forms));
    PetscCall(PetscDSSetResidual(forms, 0, source, NULL));
    PetscCall(PetscDSSetJacobian(forms, 0, 0, NULL, NULL, NULL, conductivity));
    PetscCall(DMGetLabel(*dm, "marker", &boundary));
    return DMAddBoundary(*dm, DM_BC_ESSENTIAL, "wall", boundary, 1, &marked, 0, 0, NULL, NULL, NULL, NULL,
                         NULL);
}

static PetscErrorCode assemble(DM dm, Mat matrix, Vec b)
{
    Vec zero = NULL, own_cells = NULL;
    PetscCall(DMCreateLocalVector(dm, &zero));
    PetscCall(DMCreateLocalVector(dm, &own_cells));
    PetscCall(DMPlexSNESComputeJacobianFEM(dm, zero, matrix, matrix, NULL));
    PetscCall(DMPlexSNESComputeResidualFEM(dm, zero, own_cells, NULL));
    PetscCall(DMLocalToGlobal(dm, own_cells, ADD_VALUES, b));
    PetscCall(VecDestroy(&zero));
    return VecDestroy(&own_cells);
}

PetscErrorCode reference_integral(PetscInt cells, PetscInt degree, PetscReal *integral)
{
    DM dm = NULL;
    Mat matrix = NULL;
    Vec u = NULL, b = NULL;
    KSP ksp = NULL;
    PetscCall(create_problem(cells, degree, &dm));
    PetscCall(DMCreateMatrix(dm, &matrix));
    PetscCall(DMCreateGlobalVector(dm, &u));
    PetscCall(DMCreateGlobalVector(dm, &b));
    PetscCall(assemble(dm, matrix, b));

    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, matrix, matrix));
    PetscCall(KSPSetType(ksp, KSPCG));
    PetscCall(KSPSetTolerances(ksp, 1e-12, 0, PETSC_DEFAULT, PETSC_DEFAULT));
    PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
    PetscCall(KSPSolve(ksp, b, u));
    PetscCall(VecDot(b, u, integral));

    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&u));
    PetscCall(VecDestroy(&b));
    PetscCall(MatDestroy(&matrix));
    return DMDestroy(&dm);
}

/* sumac's operator under PETSc's KSP: mpirun -n 3 petsc_client [-cells N] [-degree P]
 *
 * It solves -div grad u = 1 in the unit cube, with u = 0 on the boundary, on PETSc's vectors. The operator is
 * a MatShell. Jacobi takes its diagonal from the shell, and algebraic multigrid works on sumac's CSR matrix.
 * The integral of u must be what PETSc's own finite elements give.
 */
#include <petscksp.h>
#include <sumac/mpi.h>
#include <sumac/sumac.h>

#include "reference.h"

/* Turns a status into an error of PETSc's. */
#define SUMAC_CALL(call) PetscCheck(!(call), PETSC_COMM_SELF, PETSC_ERR_LIB, "%s", sumac_last_error())

static PetscErrorCode shell_multiply(Mat shell, Vec x, Vec y)
{
    sumac_operator *op = NULL;
    const PetscScalar *from = NULL;
    PetscScalar *to = NULL;
    PetscCall(MatShellGetContext(shell, &op));
    PetscCall(VecGetArrayRead(x, &from));
    PetscCall(VecGetArrayWrite(y, &to));
    SUMAC_CALL(sumac_operator_apply_arrays(op, 1, from, 0, to));
    PetscCall(VecRestoreArrayWrite(y, &to));
    return VecRestoreArrayRead(x, &from);
}

static PetscErrorCode shell_diagonal(Mat shell, Vec diagonal)
{
    sumac_operator *op = NULL;
    sumac_operator_info info = {.size = sizeof info};
    sumac_vector *wrapped = NULL;
    PetscScalar *entries = NULL;
    PetscCall(MatShellGetContext(shell, &op));
    PetscCall(VecGetArrayWrite(diagonal, &entries));
    SUMAC_CALL(sumac_operator_get_info(op, &info));
    SUMAC_CALL(sumac_vector_wrap(info.device, entries, info.rows, SUMAC_FLOAT64, &wrapped));
    SUMAC_CALL(sumac_operator_diagonal(op, wrapped));
    sumac_vector_destroy(wrapped);
    return VecRestoreArrayWrite(diagonal, &entries);
}

/* Both libraries count the unknowns rank after rank, so a rank's own count is all that PETSc needs. */
static PetscErrorCode create_shell(sumac_operator *op, Mat *shell)
{
    sumac_operator_info info = {.size = sizeof info};
    SUMAC_CALL(sumac_operator_get_info(op, &info));
    PetscCall(MatCreateShell(PETSC_COMM_WORLD, (PetscInt)info.rows, (PetscInt)info.columns, PETSC_DETERMINE,
                             PETSC_DETERMINE, op, shell));
    PetscCall(MatShellSetOperation(*shell, MATOP_MULT, (void (*)(void))shell_multiply));
    return MatShellSetOperation(*shell, MATOP_GET_DIAGONAL, (void (*)(void))shell_diagonal);
}

/* A rank's rows have global columns, as PETSc wants them. It copies the arrays. */
static PetscErrorCode create_assembled(sumac_device *cpu, sumac_operator *op, Mat *assembled)
{
    sumac_matrix *matrix = NULL;
    sumac_csr csr = {.size = sizeof csr};
    SUMAC_CALL(sumac_matrix_create(cpu, SUMAC_MATRIX(.wide_indices = sizeof(PetscInt) == 8), &matrix));
    SUMAC_CALL(sumac_operator_assemble(op, matrix));
    SUMAC_CALL(sumac_matrix_get_arrays(matrix, &csr));
    PetscCheck(csr.index_bytes == sizeof(PetscInt), PETSC_COMM_SELF, PETSC_ERR_SUP,
               "it needs 64-bit indices");
    PetscCall(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, (PetscInt)csr.rows, (PetscInt)csr.rows,
                                        PETSC_DETERMINE, PETSC_DETERMINE, csr.offsets, csr.indices,
                                        csr.values, assembled));
    sumac_matrix_destroy(matrix);
    return 0;
}

/* With the same constraints as the operator, the load is zero in the fixed rows. */
static PetscErrorCode create_operators(sumac_comm *comm, sumac_device *cpu, PetscInt cells, PetscInt degree,
                                       sumac_operator **laplace, sumac_operator **load)
{
    sumac_mesh *whole = NULL, *part = NULL;
    sumac_space *space = NULL;
    sumac_constraints *fixed = NULL;
    SUMAC_CALL(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {cells, cells, cells}), &whole));
    SUMAC_CALL(sumac_mesh_partition(comm, whole, NULL, &part));
    SUMAC_CALL(sumac_space_create(part, SUMAC_SPACE(.degree = (int)degree), &space));
    SUMAC_CALL(sumac_constraints_create(space, &fixed));
    SUMAC_CALL(sumac_constraints_fix_boundary(fixed, NULL));
    const sumac_operator_options *options = SUMAC_OPERATOR(.constraints = fixed);
    SUMAC_CALL(sumac_operator_create(cpu, space, sumac_laplace(), options, laplace));
    SUMAC_CALL(sumac_operator_create(cpu, space, sumac_load(), options, load));
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    sumac_mesh_destroy(part);
    sumac_mesh_destroy(whole);
    return 0;
}

static PetscErrorCode create_right_side(Mat shell, sumac_operator *load, Vec *b)
{
    PetscScalar *entries = NULL;
    PetscCall(MatCreateVecs(shell, NULL, b));
    PetscCall(VecGetArrayWrite(*b, &entries));
    SUMAC_CALL(sumac_operator_apply_arrays(load, 1, NULL, 0, entries));
    return VecRestoreArrayWrite(*b, &entries);
}

static PetscErrorCode check(const char *what, PetscReal difference, PetscReal scale)
{
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s: differs by %.1e\n", what, difference / scale));
    PetscCheck(difference <= 1e-11 * scale, PETSC_COMM_WORLD, PETSC_ERR_PLIB, "%s is wrong", what);
    return 0;
}

static PetscErrorCode check_vectors(const char *what, Vec got, Vec want)
{
    PetscReal difference = 0, scale = 0;
    PetscCall(VecAXPY(got, -1, want));
    PetscCall(VecNorm(got, NORM_2, &difference));
    PetscCall(VecNorm(want, NORM_2, &scale));
    return check(what, difference, scale);
}

static PetscErrorCode compare_matrices(Mat shell, Mat assembled)
{
    Vec x = NULL, got = NULL, want = NULL;
    PetscCall(MatCreateVecs(shell, &x, &got));
    PetscCall(VecDuplicate(got, &want));
    PetscCall(VecSetRandom(x, NULL));
    PetscCall(MatMult(shell, x, got));
    PetscCall(MatMult(assembled, x, want));
    PetscCall(check_vectors("product", got, want));
    PetscCall(MatGetDiagonal(shell, got));
    PetscCall(MatGetDiagonal(assembled, want));
    PetscCall(check_vectors("diagonal", got, want));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&got));
    return VecDestroy(&want);
}

/* CG applies the shell, and the preconditioner is built from `preconditioning`. */
static PetscErrorCode solve(Mat shell, Mat preconditioning, PCType type, Vec b, PetscReal expected)
{
    KSP ksp = NULL;
    PC pc = NULL;
    Vec u = NULL;
    PetscCall(VecDuplicate(b, &u));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, shell, preconditioning));
    PetscCall(KSPSetType(ksp, KSPCG));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, type));
    PetscCall(KSPSetTolerances(ksp, 1e-12, 0, PETSC_DEFAULT, PETSC_DEFAULT));
    PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(KSPSolve(ksp, b, u));

    PetscInt iterations = 0;
    PetscScalar integral = 0;
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(VecDot(b, u, &integral));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s: %d iterations, and the integral of u is %.15g\n", type,
                          (int)iterations, integral));
    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&u));
    return check("integral", PetscAbsReal(integral - expected), expected);
}

int main(int argc, char **argv)
{
    PetscInt cells = 5, degree = 3;
    PetscReal expected = 0;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-cells", &cells, NULL));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-degree", &degree, NULL));
    PetscCall(reference_integral(cells, degree, &expected));

    sumac_comm *comm = NULL;
    sumac_device *cpu = NULL;
    sumac_operator *laplace = NULL, *load = NULL;
    SUMAC_CALL(sumac_comm_create(PETSC_COMM_WORLD, &comm));
    SUMAC_CALL(sumac_device_open_on(comm, "cpu", &cpu));
    PetscCall(create_operators(comm, cpu, cells, degree, &laplace, &load));

    Mat shell = NULL, assembled = NULL;
    Vec b = NULL;
    PetscCall(create_shell(laplace, &shell));
    PetscCall(create_assembled(cpu, laplace, &assembled));
    PetscCall(create_right_side(shell, load, &b));
    PetscCall(compare_matrices(shell, assembled));
    PetscCall(solve(shell, shell, PCJACOBI, b, expected));
    PetscCall(solve(shell, assembled, PCGAMG, b, expected));

    PetscCall(VecDestroy(&b));
    PetscCall(MatDestroy(&assembled));
    PetscCall(MatDestroy(&shell));
    sumac_operator_destroy(load);
    sumac_operator_destroy(laplace);
    sumac_device_destroy(cpu);
    sumac_comm_destroy(comm);
    return PetscFinalize();
}

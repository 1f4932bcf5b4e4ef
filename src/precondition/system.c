#include "precondition/system.h"

#include <string.h>

#include "linalg/matrix.h"
#include "linalg/scatter.h"
#include "operator/operator.h"

static sumac_status apply_operator(const sumac_vector *x, sumac_vector *y, void *op)
{
    return sumac_operator_apply(op, x, y);
}

static sumac_status apply_matrix(const sumac_vector *x, sumac_vector *y, void *matrix)
{
    return sumac_matrix_apply(matrix, x, y);
}

linear_system system_of_operator(sumac_operator *op)
{
    return (linear_system){op->device, op->precision, op->output->length, {apply_operator, op}, .op = op};
}

linear_system system_of_matrix(sumac_matrix *matrix)
{
    return (linear_system){matrix->device,
                           matrix->options.precision,
                           matrix->plain.csr.rows,
                           {apply_matrix, matrix},
                           .matrix = matrix};
}

sumac_status system_vector(const linear_system *system, sumac_vector **vector)
{
    return *vector ? SUMAC_OK
                   : sumac_vector_create(system->device, system->length, system->precision, vector);
}

sumac_status system_check_vector(const linear_system *system, const sumac_vector *vector, const char *what)
{
    return vector_check(vector, what, system->device, system->precision, system->length);
}

bool system_has_fixed(const linear_system *system)
{
    return system->op && layout_has_fixed(system->op->output);
}

sumac_status system_zero_fixed(const linear_system *system, sumac_vector *x)
{
    const sumac_index count = system->op ? system->op->output->n_fixed : 0;
    return count ? vector_scatter(count, system->op->terms[0].term->setup.fixed[0], NULL, x) : SUMAC_OK;
}

typedef struct {
    int components;
    double *positions;
} position_sink;

static void store_position(const double x[3], const sumac_index *unknowns, void *context)
{
    const position_sink *sink = context;
    for (int c = 0; c < sink->components; c++)
        if (unknowns[c] >= 0) memcpy(&sink->positions[3 * (int64_t)unknowns[c]], x, 3 * sizeof *x);
}

sumac_status system_locate(const linear_system *system, double **positions)
{
    const vector_layout *layout = system->op->output;
    sumac_status status = ALLOCATE(*positions, 3 * system->length);
    for (int b = 0; b < layout->n_blocks && !status; b++) {
        const sumac_space *space = layout->spaces[b];
        position_sink sink = {space->components, *positions + 3 * (int64_t)layout->offsets[b]};
        bool *pending = NULL;
        status = ALLOCATE(pending, space_local_unknowns(space));
        if (!status) memset(pending, true, (size_t)space->n_unknowns);
        if (!status) status = space_visit_nodes(space, pending, store_position, &sink);
        free(pending);
    }
    return status;
}

sumac_status system_noise(const linear_system *system, int seed, sumac_vector *x)
{
    const sumac_status status = pass_run(
        PASS_RANDOM,
        &(pass_call){.vectors = {x},
                     .coefficients = {{.factor = seed * 0x1p40 + comm_rank(system_comm(system)) * 0x1p42}}});
    return status ? status : system_zero_fixed(system, x);
}

sumac_status system_invert_diagonal(const linear_system *system, bool positive, sumac_vector *inverse)
{
    sumac_status status = system->op       ? sumac_operator_diagonal(system->op, inverse)
                          : system->matrix ? sumac_matrix_diagonal(system->matrix, inverse)
                                           : sumac_vector_copy_async(system->diagonal, inverse);
    double counts[2] = {0};
    if (!status) status = pass_run_to_host(PASS_JACOBI, &(pass_call){.vectors = {inverse}}, counts);
    if (!status && counts[1] > 0)
        status =
            FAIL(SUMAC_ERROR_SOLVE, "%.0f entries of the diagonal are not finite, or out of the range of %s",
                 counts[1], precision_name(system->precision));
    if (!status && positive && counts[0] > 0)
        status = FAIL(SUMAC_ERROR_SOLVE,
                      "the operator is not positive definite: %.0f entries of its diagonal are negative",
                      counts[0]);
    return status;
}

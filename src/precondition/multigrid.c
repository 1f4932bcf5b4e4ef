#include "precondition/multigrid.h"

#include <math.h>

#include "linalg/halo.h"
#include "precondition/level.h"
#include "precondition/tensor/prolongation.h"
#include "precondition/coarse.h"
#include "precondition/float32_range.h"
#include "space/coarser.h"

enum {
    MOST_LEVELS = 4 + MESH_MAX_LEVEL
};

/* A smoother damps the eigenvalues from the largest down to that over this ratio. */
static const double smoothing_ratio = 15;

/* It owns all that it points to. The coarsest has no smoother and no transfer. */
typedef struct {
    sumac_operator *op;
    sumac_vector *f, *x; /* NULL on a finest level that works on the caller's vectors */
    chebyshev smoother;
    cell_transfer transfer;                   /* between this level and the next */
    vector_halo x_with_ghosts, f_with_ghosts; /* on many ranks, what the level above transfers from and to */
} level;

struct multigrid {
    sumac_operator *op;
    const sumac_solver_options *options;
    sumac_precision precision; /* of the levels */
    double scale;              /* of a residual on its way to levels of another precision */
    int n_levels;              /* 0 until an update has built them */
    level levels[MOST_LEVELS];
    coarse_solver coarse;
};

/* Makes the operator of the level under `fine`, or leaves it NULL if there is none of any use. */
static sumac_status make_coarser(const multigrid *cycle, const sumac_operator *fine, sumac_operator **coarse)
{
    const sumac_space *space = fine->output->spaces[0];
    sumac_mesh *mesh = NULL;
    sumac_status status = SUMAC_OK;
    if (space->degree > 1) {
        status = operator_create_level(fine, (level_step){space->mesh, true, fine->precision}, coarse);
    } else if (layout_global_length(fine->output) > cycle->options->coarse_size) {
        status = space_coarsen_mesh(space, &mesh);
        if (mesh) status = operator_create_level(fine, (level_step){mesh, false, fine->precision}, coarse);
        sumac_mesh_destroy(mesh);
    }
    return status;
}

static sumac_status create_halos(level *own)
{
    const sumac_operator *op = own->op;
    const ghost_plan *plan = &op->output->spaces[0]->ghosts;
    if (!plan->comm) return SUMAC_OK;
    const sumac_status status =
        halo_create_whole(op->device, op->precision, false, plan, &own->x_with_ghosts);
    return status ? status : halo_create_whole(op->device, op->precision, true, plan, &own->f_with_ghosts);
}

static sumac_status build_levels(multigrid *cycle)
{
    sumac_operator *op = cycle->op;
    const sumac_precision precision = cycle->precision;
    sumac_status status =
        precision == op->precision
            ? sumac_operator_create_sum(1, &op, NULL, &cycle->levels[0].op)
            : operator_create_level(op, (level_step){op->output->spaces[0]->mesh, false, precision},
                                    &cycle->levels[0].op);
    for (level *own = cycle->levels; !status && own < cycle->levels + MOST_LEVELS && own->op; own++) {
        const linear_system system = system_of_operator(own->op);
        const bool has_vectors = cycle->n_levels++ || precision != op->precision;
        own->smoother = (chebyshev){.system = system, .degree = cycle->options->degree};
        if (has_vectors) status = system_vector(&system, &own->f);
        if (!status && has_vectors) status = system_vector(&system, &own->x);
        if (status || cycle->n_levels == MOST_LEVELS) break;
        status = make_coarser(cycle, own->op, &own[1].op);
        if (!status && own[1].op) status = transfer_between(own->op, own[1].op, &own->transfer);
        if (!status && own[1].op) status = create_halos(own + 1);
    }
    return status;
}

static void free_levels(multigrid *cycle)
{
    coarse_free(&cycle->coarse);
    for (level *own = cycle->levels; own < cycle->levels + MOST_LEVELS; own++) {
        transfer_free(&own->transfer);
        halo_free(&own->x_with_ghosts);
        halo_free(&own->f_with_ghosts);
        chebyshev_free(&own->smoother);
        sumac_vector_destroy(own->f);
        sumac_vector_destroy(own->x);
        sumac_operator_destroy(own->op);
        *own = (level){0};
    }
    cycle->n_levels = 0;
}

/* The step of a difference in float32 is 800 times longer, and jumps over what a physics does at a small
 * scale, such as yielding. */
static bool takes_differences(const sumac_operator *op)
{
    for (int t = 0; t < op->n_terms; t++)
        if (op->terms[t].term->mode.state) return true;
    return false;
}

sumac_status multigrid_create(sumac_operator *op, const sumac_solver_options *options, multigrid **out)
{
    if (op->output->n_blocks != 1)
        return FAIL(SUMAC_ERROR_UNSUPPORTED, "multigrid needs an operator with one trial field, not %d",
                    op->output->n_blocks);
    const sumac_status status = ALLOCATE(*out, 1);
    if (status) return status;
    (*out)->op = op;
    (*out)->options = options;
    (*out)->precision = options->float64_levels || takes_differences(op) ? op->precision : SUMAC_FLOAT32;
    return SUMAC_OK;
}

void multigrid_destroy(multigrid *cycle)
{
    if (!cycle) return;
    free_levels(cycle);
    free(cycle);
}

static bool has_mixed_precision(const multigrid *cycle)
{
    return cycle->precision != cycle->op->precision;
}

/* The check leaves the diagonal in x, where the smoother's update finds it. */
static sumac_status carry_to_float32(multigrid *cycle)
{
    level *finest = cycle->levels;
    const linear_system exact = system_of_operator(cycle->op);
    finest->smoother.diagonal = finest->x;
    const sumac_status status = operator_carry_data(cycle->op, finest->op);
    return status ? status : float32_check_range(&exact, &finest->smoother.system, finest->x, &cycle->scale);
}

/* Rounding shifts each eigenvalue of the coarsest D^-1 A by about epsilon. It also roughens a correction,
 * which CG bears. GMRES judges by the residual, and so needs the lowest eigenvalue of the finest level, about
 * 4 times smaller for each level, to be a few epsilon. */
static double least_eigenvalue_in_float32(const multigrid *cycle)
{
    const double for_gmres = cycle->options->method == SUMAC_GMRES ? pow(4, cycle->n_levels) : 0;
    return fmax(8, for_gmres) * precision_epsilon(SUMAC_FLOAT32);
}

static sumac_status update_levels(multigrid *cycle)
{
    sumac_status status =
        cycle->n_levels ? SUMAC_OK : comm_agree(operator_comm(cycle->op), build_levels(cycle));
    if (status) {
        free_levels(cycle);
        return status;
    }
    level *last = &cycle->levels[cycle->n_levels - 1];
    if (has_mixed_precision(cycle)) status = carry_to_float32(cycle);
    for (level *own = cycle->levels; own < last && !status; own++) {
        status = chebyshev_update(&own->smoother, CHEBYSHEV_QUICK_STEPS, NULL);
        own->smoother.range.lower = own->smoother.range.upper / smoothing_ratio;
        if (!status) status = operator_carry_data(own->op, own[1].op);
    }
    cycle->coarse.least_eigenvalue = has_mixed_precision(cycle) ? least_eigenvalue_in_float32(cycle) : 0;
    return status ? status : coarse_update(&cycle->coarse, last->op, cycle->options);
}

/* Whatever fails in float32 is tried again in float64, so only that can blame the operator. The first
 * agreement keeps out a failure that a rank brings from earlier. */
sumac_status multigrid_update(multigrid *cycle)
{
    sumac_comm *comm = operator_comm(cycle->op);
    sumac_status status = comm_agree(comm, SUMAC_OK);
    if (status) return status;
    status = comm_agree(comm, update_levels(cycle));
    if (!has_mixed_precision(cycle) || (status != SUMAC_ERROR_SOLVE && status != SUMAC_ERROR_LIMIT))
        return status;
    comm_enter(comm);
    free_levels(cycle);
    cycle->precision = cycle->op->precision;
    return update_levels(cycle);
}

static sumac_status restrict_residual(level *own, const sumac_vector *f, const sumac_vector *product)
{
    level *next = own + 1;
    vector_halo *halo = &next->f_with_ghosts;
    sumac_status status = transfer_restrict(&own->transfer, f->data, product->data,
                                            halo->device ? halo->entries.data : next->f->data);
    if (!status && halo->device) status = sumac_vector_fill(next->f, 0);
    return halo->device ? halo_exchange(halo, status, next->f->data) : status;
}

static sumac_status add_correction(level *own, sumac_vector *x)
{
    level *next = own + 1;
    vector_halo *halo = &next->x_with_ghosts;
    const sumac_status status = halo->device ? halo_exchange(halo, SUMAC_OK, next->x->data) : SUMAC_OK;
    return status
               ? status
               : transfer_prolong(&own->transfer, halo->device ? halo->entries.data : next->x->data, x->data);
}

static sumac_status run_cycle(multigrid *cycle, int depth, const sumac_vector *f, sumac_vector *x)
{
    if (depth == cycle->n_levels - 1) return cycle->coarse.solve.apply(f, x, cycle->coarse.solve.context);
    level *own = &cycle->levels[depth], *next = own + 1;
    sumac_vector *product = own->smoother.product;
    sumac_status status = chebyshev_run(&own->smoother, f, true, x);
    if (!status) status = sumac_operator_apply(own->op, x, product);
    if (!status) status = restrict_residual(own, f, product);
    if (!status) status = run_cycle(cycle, depth + 1, next->f, next->x);
    if (!status) status = add_correction(own, x);
    return status ? status : chebyshev_run(&own->smoother, f, false, x);
}

static sumac_status run_in_float32(multigrid *cycle, double scale, const sumac_vector *r, sumac_vector *z)
{
    const level *finest = cycle->levels;
    sumac_status status =
        pass_run(PASS_NARROW, &(pass_call){.vectors = {finest->f, r}, .coefficients = {{.factor = scale}}});
    if (!status) status = run_cycle(cycle, 0, finest->f, finest->x);
    return status ? status
                  : pass_run(PASS_WIDEN, &(pass_call){.vectors = {z, finest->x},
                                                      .coefficients = {{.factor = 1 / scale}}});
}

sumac_status multigrid_apply(const sumac_vector *r, sumac_vector *z, void *context)
{
    multigrid *cycle = context;
    return has_mixed_precision(cycle) ? run_in_float32(cycle, cycle->scale, r, z) : run_cycle(cycle, 0, r, z);
}

sumac_status multigrid_apply_to_any(multigrid *cycle, const sumac_vector *r, sumac_vector *z)
{
    if (!has_mixed_precision(cycle)) return run_cycle(cycle, 0, r, z);
    double largest = 0;
    const sumac_status status = sumac_vector_norm(r, SUMAC_NORM_MAX, &largest);
    const double scale = isnormal(largest) ? ldexp(cycle->scale, -ilogb(largest)) : 1;
    return status ? status : run_in_float32(cycle, isnormal(scale) ? scale : 1, r, z);
}

sumac_solver_info multigrid_describe(const multigrid *cycle)
{
    if (!cycle->coarse.name) return (sumac_solver_info){.coarse = ""};
    return (sumac_solver_info){.levels = cycle->n_levels,
                               .coarse_unknowns =
                                   layout_global_length(cycle->levels[cycle->n_levels - 1].op->output),
                               .coarse = cycle->coarse.name,
                               .precision = cycle->precision};
}

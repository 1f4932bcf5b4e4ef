/* A V-cycle whose levels halve the degree down to 1, and then undo the refinement of the mesh. Each level
 * covers the whole domain, and has the operator's physics with its data carried over. */
#include <math.h>

#include "linalg/halo.h"
#include "precondition/level.h"
#include "precondition/prolongation.h"

enum {
    MOST_LEVELS = 4 + MESH_MAX_LEVEL
};

/* It owns all that it points to. */
typedef struct {
    sumac_operator *op;
    sumac_vector *f, *x;                      /* NULL on a finest level that works on the caller's vectors */
    preconditioner solver;                    /* the smoother, or on the last level the coarse solver */
    prolongation prolongation;                /* from the next level to this one */
    vector_halo x_with_ghosts, f_with_ghosts; /* on many ranks, for the prolongation and the restriction */
} level;

typedef struct {
    sumac_precision precision; /* of the levels */
    bool needs_float64;        /* float32 has proved not to suffice */
    double scale;              /* of a residual on its way to levels of another precision */
    int n_levels;              /* 0 until an update has built them */
    level levels[MOST_LEVELS];
} multigrid;

/* Makes the operator of the level under `fine`, or leaves it NULL if there is none of any use. */
static sumac_status make_coarser(const preconditioner *self, const sumac_operator *fine,
                                 sumac_operator **coarse)
{
    const sumac_space *space = fine->output->spaces[0];
    sumac_mesh *mesh = NULL;
    sumac_status status = SUMAC_OK;
    if (space->degree > 1) {
        status = operator_create_level(fine, (level_step){space->mesh, true, fine->precision}, coarse);
    } else if (layout_global_length(fine->output) > self->options->coarse_size) {
        status = mesh_coarsen_across(space->mesh, space->named, &mesh);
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

static sumac_status build_levels(const preconditioner *self)
{
    multigrid *cycle = self->data;
    sumac_operator *op = self->system.op;
    const sumac_precision precision = cycle->precision;
    sumac_status status =
        precision == op->precision
            ? sumac_operator_create_sum(1, &op, NULL, &cycle->levels[0].op)
            : operator_create_level(op, (level_step){op->output->spaces[0]->mesh, false, precision},
                                    &cycle->levels[0].op);
    for (level *own = cycle->levels; !status && own < cycle->levels + MOST_LEVELS && own->op; own++) {
        const linear_system system = system_of_operator(own->op);
        const bool has_vectors = cycle->n_levels++ || precision != op->precision;
        own->solver =
            (preconditioner){&chebyshev_ops, system, self->options, self->krylov, .role = AS_SMOOTHER};
        if (has_vectors) status = system_vector(&system, &own->f);
        if (!status && has_vectors) status = system_vector(&system, &own->x);
        if (status || cycle->n_levels == MOST_LEVELS) break;
        status = make_coarser(self, own->op, &own[1].op);
        if (!status && own[1].op) status = prolongation_create(own->op, own[1].op, &own->prolongation);
        if (!status && own[1].op) status = create_halos(own + 1);
    }
    return status;
}

static void free_levels(void *data)
{
    multigrid *cycle = data;
    for (level *own = cycle->levels; own < cycle->levels + MOST_LEVELS; own++) {
        prolongation_free(&own->prolongation);
        halo_free(&own->x_with_ghosts);
        halo_free(&own->f_with_ghosts);
        preconditioner_free(&own->solver);
        sumac_vector_destroy(own->f);
        sumac_vector_destroy(own->x);
        sumac_operator_destroy(own->op);
        *own = (level){0};
    }
    cycle->n_levels = 0;
}

/* The step of a difference in float32 is 800 times longer, and jumps over what a physics does at a small
 * scale, such as yielding. A GPU's quads of threads have tensor cores only in float64. */
static bool rules_out_float32(const sumac_operator *op)
{
    for (int t = 0; t < op->n_terms; t++) {
        const operator_term *term = op->terms[t].term;
        if (term->mode.state) return true;
        for (int k = 0; k < term->n_loops && !term->form->on_faces; k++)
            if (term->loops[k].kernels.packing.quads) return true;
    }
    return false;
}

static bool has_mixed_precision(const preconditioner *self)
{
    return ((const multigrid *)self->data)->precision != self->system.precision;
}

/* The check leaves the diagonal in x, where the smoother's update finds it. */
static sumac_status carry_to_float32(const preconditioner *self)
{
    multigrid *cycle = self->data;
    level *finest = cycle->levels;
    finest->solver.system.diagonal = finest->x;
    const sumac_status status = operator_carry_data(self->system.op, finest->op);
    return status ? status
                  : float32_check_range(&self->system, &finest->solver.system, finest->x, &cycle->scale);
}

/* Rounding shifts each eigenvalue of the coarsest D^-1 A by about epsilon. It also roughens a correction,
 * which CG tolerates. GMRES judges by the residual, and so needs the lowest eigenvalue of the finest level,
 * about 4 times smaller for each level, to be a few epsilon. */
static double least_eigenvalue_in_float32(sumac_method method, int n_levels)
{
    const double for_gmres = method == SUMAC_GMRES ? pow(4, n_levels) : 0;
    return fmax(8, for_gmres) * precision_epsilon(SUMAC_FLOAT32);
}

static sumac_status update_levels(const preconditioner *self)
{
    multigrid *cycle = self->data;
    sumac_status status =
        cycle->n_levels ? SUMAC_OK : comm_agree(system_comm(&self->system), build_levels(self));
    if (status) {
        free_levels(cycle);
        return status;
    }
    level *last = &cycle->levels[cycle->n_levels - 1];
    if (has_mixed_precision(self)) status = carry_to_float32(self);
    for (level *own = cycle->levels; own < last && !status; own++) {
        status = system_vector(&own->solver.system, &own->solver.work);
        if (!status) status = preconditioner_update(&own->solver);
        if (!status) status = operator_carry_data(own->op, own[1].op);
    }
    last->solver.role = AS_COARSE_SOLVER;
    if (has_mixed_precision(self))
        last->solver.least_eigenvalue = least_eigenvalue_in_float32(self->options->method, cycle->n_levels);
    return status ? status : coarse_solver_update(&last->solver, self->modes->count > 0);
}

/* Whatever fails in float32 is tried again in float64, so only that can blame the operator. The first
 * agreement keeps out a failure that a rank brings from earlier. */
static sumac_status update(preconditioner *self)
{
    multigrid *cycle = self->data;
    const sumac_operator *op = self->system.op;
    sumac_comm *comm = system_comm(&self->system);
    if (!op) return FAIL(SUMAC_ERROR_ARGUMENT, "multigrid needs an operator, not a matrix or a callback");
    if (op->output->n_fields != 1)
        return FAIL(SUMAC_ERROR_UNSUPPORTED, "multigrid needs an operator with one trial field, not %d",
                    op->output->n_fields);
    sumac_status status = comm_agree(comm, SUMAC_OK);
    if (status) return status;
    const bool keeps_precision =
        cycle->needs_float64 || self->options->float64_levels || rules_out_float32(op);
    cycle->precision = keeps_precision ? op->precision : SUMAC_FLOAT32;
    status = comm_agree(comm, update_levels(self));
    if (!has_mixed_precision(self) || (status != SUMAC_ERROR_SOLVE && status != SUMAC_ERROR_LIMIT))
        return status;
    comm_enter(comm);
    free_levels(cycle);
    cycle->needs_float64 = true;
    return update(self);
}

static sumac_status restrict_residual(level *own, const sumac_vector *f, const sumac_vector *product)
{
    level *next = own + 1;
    vector_halo *halo = &next->f_with_ghosts;
    sumac_status status = prolongation_restrict(&own->prolongation, f->data, product->data,
                                                halo->device ? halo->entries.data : next->f->data);
    if (!status && halo->device) status = sumac_vector_fill(next->f, 0);
    return halo->device ? halo_exchange(halo, status, next->f->data) : status;
}

static sumac_status add_correction(level *own, sumac_vector *x)
{
    level *next = own + 1;
    vector_halo *halo = &next->x_with_ghosts;
    const sumac_status status = halo->device ? halo_exchange(halo, SUMAC_OK, next->x->data) : SUMAC_OK;
    return status ? status
                  : prolongation_add(&own->prolongation, halo->device ? halo->entries.data : next->x->data,
                                     x->data);
}

static sumac_status run_cycle(multigrid *cycle, int depth, const sumac_vector *f, sumac_vector *x)
{
    level *own = &cycle->levels[depth], *next = own + 1;
    sumac_status status = preconditioner_apply(&own->solver, f, x);
    if (depth == cycle->n_levels - 1) return status;
    if (!status) status = sumac_operator_apply(own->op, x, own->solver.work);
    if (!status) status = restrict_residual(own, f, own->solver.work);
    if (!status) status = run_cycle(cycle, depth + 1, next->f, next->x);
    if (!status) status = add_correction(own, x);
    return status ? status : own->solver.ops->smooth(&own->solver, f, x);
}

static sumac_status run_in_float32(multigrid *cycle, double scale, const sumac_vector *r, sumac_vector *z)
{
    const level *finest = cycle->levels;
    sumac_status status = vector_convert(scale, r, finest->f);
    if (!status) status = run_cycle(cycle, 0, finest->f, finest->x);
    return status ? status : vector_convert(1 / scale, finest->x, z);
}

static sumac_status apply(const preconditioner *self, const sumac_vector *r, sumac_vector *z)
{
    multigrid *cycle = self->data;
    return has_mixed_precision(self) ? run_in_float32(cycle, cycle->scale, r, z) : run_cycle(cycle, 0, r, z);
}

static sumac_status apply_any_size(const preconditioner *self, const sumac_vector *r, sumac_vector *z)
{
    multigrid *cycle = self->data;
    if (!has_mixed_precision(self)) return run_cycle(cycle, 0, r, z);
    double largest = 0;
    const sumac_status status = sumac_vector_norm(r, SUMAC_NORM_MAX, &largest);
    const double scale = isnormal(largest) ? ldexp(cycle->scale, -ilogb(largest)) : 1;
    return status ? status : run_in_float32(cycle, isnormal(scale) ? scale : 1, r, z);
}

static void describe(const preconditioner *self, sumac_solver_info *info)
{
    const multigrid *cycle = self->data;
    if (!cycle->n_levels) return;
    const level *last = &cycle->levels[cycle->n_levels - 1];
    info->levels = cycle->n_levels;
    info->coarse_unknowns = layout_global_length(last->op->output);
    info->coarse = last->solver.ops->name;
    info->precision = cycle->precision;
}

const preconditioner_ops multigrid_ops = {"multigrid",
                                          sizeof(multigrid),
                                          update,
                                          apply,
                                          free_levels,
                                          apply_any_size,
                                          .describe = describe,
                                          .needs_positive_definite = true,
                                          .is_costly = true};

/* The point stage of the kernels that keep their points in memory: geometry, parameters, the physics and its
 * outputs, for a flat run of points. It is the same for every shape and basis. */
#pragma once

#include "kernels/point/inverse_jacobian.h"
#include "kernels/point/physics.h"
#include "kernels/sum/cells.h"

/* The points first .. first + n of a cell. Number k of the run's i-th point is at [k * stride + i] of each
 * array, and its stored geometry is that of point first_stored + i * stored_step of the record. */
typedef struct {
    int first, n, stride, first_stored, stored_step;
    simd *in, *out, *work, *geometry;
} point_run;

/* A component's k-th number at a point is the derivative along axis k - component->value, where -1 is
 * THE_VALUE. */
CELL_INLINE int component_numbers(const plan_component *component, int dim)
{
    return component->value + component->gradient * dim;
}

/* A run of the first n points, in n * POINT_NUMBERS numbers of `scratch`. */
CELL_INLINE point_run run_create(const point_layout *point, int n, simd *scratch)
{
    simd *out = scratch + point->in_size * n, *work = out + point->out_size * n;
    const point_run run = {0, n, n, 0, 1, scratch, out, work, work + point->work_size * n};
    return run;
}

/* Entry e of the inverse Jacobian at the run's i-th point is at[e * entry_step + i * point_step]. */
typedef struct {
    const simd *at;
    int entry_step, point_step;
    bool triangular;
} inverse_array;

CELL_INLINE inverse_array run_inverses(const cell_view *cell, const point_run *run)
{
    const bool triangular = cell->plan->inverse_kind == INVERSE_TRIANGULAR;
    const inverse_array affine = {cell->geometry, 1, 0, triangular},
                        computed = {run->geometry + run->stride, run->stride, 1, false},
                        stored = {cell->geometry + run->first_stored, cell->plan->n_points, run->stored_step,
                                  triangular};
    return cell->storage == GEOMETRY_AFFINE ? affine : cell->storage == GEOMETRY_STORED ? stored : computed;
}

CELL_INLINE void copy_stored(const inverse_array *stored, int entry, int entries, int n, simd *to, int stride)
{
    for (int e = 0; e < entries; e++)
        for (int q = 0; q < n; q++)
            to[e * stride + q] = stored->at[(entry + e) * stored->entry_step + q * stored->point_step];
}

/* From affine or stored geometry, sets JxW, the position and the normal at n points of the run from `start`
 * on. Their quadrature weights are factor * weights[q]. */
CELL_INLINE void load_geometry(const cell_view *cell, const point_run *run, int dim, int start, int n,
                               real factor, const real *weights)
{
    const cell_plan *plan = cell->plan;
    const int position = plan->point.position, normal = plan->point.normal, stride = run->stride;
    simd *jxw = run->geometry + start;
    if (cell->storage == GEOMETRY_AFFINE) {
        const simd scaled = factor * cell->geometry[INVERSE_ENTRIES(plan->inverse_kind, dim)];
        for (int q = 0; q < n; q++) jxw[q] = weights[q] * scaled;
        return;
    }
    inverse_array stored = run_inverses(cell, run);
    stored.at += start * stored.point_step;
    const int entry = STORED_POSITION(plan->inverse_kind, dim);
    for (int q = 0; q < n && stored.triangular; q++) {
        const simd_matrix k = load_inverse(stored.at + q * stored.point_step, stored.entry_step, dim, true);
        jxw[q] = triangular_jxw(&k, dim, factor * weights[q]);
    }
    if (!stored.triangular) copy_stored(&stored, entry - 1, 1, n, jxw, stride);
    if (position >= 0) copy_stored(&stored, entry, dim, n, run->in + position * stride + start, stride);
    if (normal >= 0)
        copy_stored(&stored, plan->stored_size - dim, dim, n, run->in + normal * stride + start, stride);
}

/* Calls a function with the dimension and the kind of K as constants, so that K stays in registers. */
#define WITH_INVERSE_KIND(function, dim, triangular, ...)                                                    \
    ((dim) == 3 ? ((triangular) ? function(3, true, __VA_ARGS__) : function(3, false, __VA_ARGS__))          \
                : ((triangular) ? function(2, true, __VA_ARGS__) : function(2, false, __VA_ARGS__)))

CELL_INLINE void map_gradients(int dim, bool triangular, inverse_array inverses, int n, simd *const *from,
                               simd *to, int stride)
{
    const simd *const rows[3] = {from[0], from[1], from[dim - 1]};
    for (int q = 0; q < n; q++) {
        const simd_matrix k =
            load_inverse(inverses.at + q * inverses.point_step, inverses.entry_step, dim, triangular);
        simd reference[3], physical[3];
        UNROLL
        for (int a = 0; a < dim; a++) reference[a] = rows[a][q];
        gradient_to_physical(&k, dim, triangular, reference, physical);
        UNROLL
        for (int i = 0; i < dim; i++) to[i * stride + q] = physical[i];
    }
}

/* Sets a component's gradient in the run's input from its reference derivatives, which may stand there. */
CELL_FUNCTION void take_gradient(const cell_view *cell, const point_run *run, const plan_component *component,
                                 simd *const *derivatives)
{
    const inverse_array inverses = run_inverses(cell, run);
    simd *to = run->in + (component->point_offset + component->value) * run->stride;
    WITH_INVERSE_KIND(map_gradients, cell->plan->dim, inverses.triangular, inverses, run->n, derivatives, to,
                      run->stride);
}

CELL_INLINE void take_gradient_in_place(const cell_view *cell, const point_run *run, const plan_component *in)
{
    simd *first = run->in + (in->point_offset + in->value) * run->stride;
    simd *const derivatives[3] = {first, first + run->stride, first + 2 * run->stride};
    take_gradient(cell, run, in, derivatives);
}

CELL_INLINE void map_fluxes(int dim, bool triangular, inverse_array inverses, int n, const simd *jxw,
                            const simd *from, int stride, simd *const *to)
{
    simd *const rows[3] = {to[0], to[1], to[dim - 1]};
    for (int q = 0; q < n; q++) {
        const simd_matrix k =
            load_inverse(inverses.at + q * inverses.point_step, inverses.entry_step, dim, triangular);
        simd physical[3], reference[3];
        UNROLL
        for (int i = 0; i < dim; i++) physical[i] = from[i * stride + q];
        flux_to_reference(&k, dim, triangular, jxw[q], physical, reference);
        UNROLL
        for (int a = 0; a < dim; a++) rows[a][q] = reference[a];
    }
}

/* From the run's output, what multiplies a test function's value and its reference derivatives, times JxW.
 * The results may stand in the output's place. */
CELL_FUNCTION void give_fluxes(const cell_view *cell, const point_run *run, const plan_component *component,
                               simd *values, simd *const *derivatives)
{
    const int n = run->n, stride = run->stride;
    const simd *from = run->out + component->point_offset * stride, *jxw = run->geometry;
    if (component->value) {
        for (int q = 0; q < n; q++) values[q] = jxw[q] * from[q];
        from += stride;
    }
    if (!component->gradient) return;
    const inverse_array inverses = run_inverses(cell, run);
    WITH_INVERSE_KIND(map_fluxes, cell->plan->dim, inverses.triangular, inverses, n, jxw, from, stride,
                      derivatives);
}

CELL_INLINE void give_fluxes_in_place(const cell_view *cell, const point_run *run, const plan_component *out)
{
    simd *values = run->out + out->point_offset * run->stride, *first = values + out->value * run->stride;
    simd *const derivatives[3] = {first, first + run->stride, first + 2 * run->stride};
    give_fluxes(cell, run, out, values, derivatives);
}

/* One entry of a parameter, at the run's points if it is `varying`, and else once for all of them. */
CELL_INLINE void load_entry(const cell_view *cell, const point_run *run, const cell_binding *binding,
                            int entry, bool varying, simd *to)
{
    const int n = run->n;
    const real *start = bound_entry(binding, 0, cell->instance, entry, run->first), *from[LANES];
    EACH_LANE (l) from[l] = start;
    if (binding->row_step)
        EACH_LANE (l) {
            const int64_t row = cell->args->arrays.rows[cell->position + l];
            from[l] += (row < 0 ? 0 : row) * binding->row_step;
        }
    for (int q = 0; q < (varying ? n : 1); q++) {
        simd entries = spread(0);
        EACH_LANE (l) LANE(entries, l) = from[l][q];
        to[q] = entries;
    }
    for (int q = 1; q < n && !varying; q++) to[q] = to[0];
}

/* Loads the parameters that vary from point to point, or the others. */
CELL_FUNCTION void load_parameters(const cell_view *cell, const point_run *run, bool varying)
{
    const point_layout *point = &cell->plan->point;
    for (int p = 0; p < point->n_parameters; p++) {
        const cell_binding *binding = &cell->args->parameters[p];
        if ((binding->point_step != 0) != varying) continue;
        for (int e = 0; e < point->parameters[p].size; e++)
            load_entry(cell, run, binding, e, varying,
                       run->in + (point->parameters[p].point_offset + e) * run->stride);
    }
}

CELL_FUNCTION void store_outputs(const cell_view *cell, const point_run *run)
{
    const point_layout *point = &cell->plan->point;
    for (int o = 0; o < point->n_outputs; o++) {
        const cell_binding *binding = &cell->args->outputs[o];
        for (int e = 0; e < point->outputs[o].size && binding->data; e++) {
            simd *from = run->out + (point->outputs[o].point_offset + e) * run->stride;
            EACH_LANE (l) {
                const int32_t row = cell->args->arrays.rows[cell->position + l];
                for (int q = 0; q < run->n && row >= 0; q++)
                    *bound_entry(binding, row, cell->instance, e, run->first + q) = LANE(from[q], l);
            }
        }
    }
}

/* From the run's input to its output, in the plan's mode. Also stores what the physics declares as outputs.
 */
CELL_FUNCTION void apply_physics(const cell_view *cell, const point_run *run, const point_physics *physics)
{
    const point_set set = {*physics, (real)cell->args->typical, (real)cell->args->typical_gradient, run->n,
                           run->stride};
    work_at_points(&set, cell->plan->point.mode, run->in, run->out, run->work);
    if (cell->plan->point.n_outputs) store_outputs(cell, run);
}

#include "operator/promises/promises.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sumac/physics.h>

#include "kernels/kernels.h"
#include "operator/promises/probe.h"
#include "operator/promises/samples.h"

enum {
    BATCH_PROBES = 32,
    BATCH_POINTS = BATCH_PROBES * PROBE_MAX_ROWS,
    GUESSES = 32 /* at parameters for which a false promise would hold */
};

/* Runs batches of probes. The staged and the device's numbers are laid out as | in | out | tags |. */
typedef struct {
    const operator_form *form;
    promise_probe first; /* of a batch; its `in` owns the rows of all, in and out */
    char *staged;        /* owned */
    device_array array;
} prober;

typedef struct {
    const promise_test *broken; /* NULL if all hold; otherwise the thread's message says how it is */
    bool responds;              /* some result is a number other than zero */
} finding;

static sumac_status prober_create(const operator_form *form, prober *work)
{
    const physics_declaration *declaration = &form->source.declaration;
    const int dim = form_dim(form);
    promise_probe probe = {.declaration = declaration, .dim = dim, .precision = form->precision};
    probe.n_in = dim * (declaration->position + declaration->normal);
    for (physics_role role = 0; role < ROLE_COUNT; role++)
        *(role < ROLE_TEST ? &probe.n_in : &probe.n_out) += physics_numbers(declaration, role, dim);
    *work = (prober){.form = form, .first = probe};
    const int64_t bytes =
        BATCH_POINTS * (int64_t)precision_size(form->precision) * (probe.n_in + probe.n_out + 1);
    sumac_status status = ALLOCATE(work->first.in, (int64_t)BATCH_POINTS * (probe.n_in + probe.n_out));
    if (!status) work->first.out = probe_input(&work->first, BATCH_POINTS);
    if (!status) status = ALLOCATE(work->staged, bytes);
    return status ? status : device_allocate(form->device, bytes, &work->array);
}

static promise_probe probe_of(const prober *work, const promise_test *test, int64_t first_sample, int k)
{
    promise_probe probe = work->first;
    probe.seed = (uint64_t)(first_sample + k);
    probe.in += (int64_t)k * test->n_rows * probe.n_in;
    probe.out += (int64_t)k * test->n_rows * probe.n_out;
    return probe;
}

/* `tags` has one for each probe. */
static sumac_status evaluate(const prober *work, int n_probes, int n_rows, const int32_t *tags)
{
    const operator_form *form = work->form;
    const promise_probe *all = &work->first;
    const int n = n_probes * n_rows;
    const int64_t column = n * (int64_t)precision_size(form->precision);
    const int64_t out = column * all->n_in, tags_start = out + column * all->n_out;
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < all->n_in; k++)
            store_number(work->staged, form->precision, (int64_t)k * n + i, probe_input(all, i)[k]);
        memcpy(work->staged + tags_start + i * sizeof *tags, &tags[i / n_rows], sizeof *tags);
    }
    memset(work->staged + out, 0, (size_t)(tags_start - out));
    char *data = work->array.data;
    const evaluation_arguments args = {all->dim, n, data, data + out,
                                       .tags = (const int32_t *)(data + tags_start)};
    sumac_status status =
        device_upload(form->device, data, work->staged, tags_start + n * (int64_t)sizeof *tags);
    if (!status) status = kernels_evaluate(form->device, form->precision, &form->source, &args);
    if (!status) status = device_download(form->device, work->staged + out, data + out, tags_start - out);
    for (int i = 0; i < n && !status; i++)
        for (int k = 0; k < all->n_out; k++)
            all->out[(int64_t)i * all->n_out + k] =
                load_number(work->staged + out, form->precision, (int64_t)k * n + i);
    return status;
}

static sumac_status run_batch(const prober *work, const promise_test *test, const sample_set *samples,
                              int64_t first, finding *found)
{
    const int count = (int)(samples->count - first < BATCH_PROBES ? samples->count - first : BATCH_PROBES);
    for (int k = 0; k < count; k++) {
        const promise_probe probe = probe_of(work, test, first, k);
        test->fill(&probe);
        for (int row = 0; row < test->n_rows; row++)
            memcpy(probe_input(&probe, row) + probe.n_in - samples->width,
                   samples->numbers + (first + k) * samples->width,
                   (size_t)samples->width * sizeof *probe.in);
    }
    probe_member members[PROBE_MAX_MEMBERS];
    const int n_members = probe_list_members(&work->first, ROLE_TEST, test->last_role, members);
    const sumac_status status = evaluate(work, count, test->n_rows, samples->tags + first);
    for (int k = 0; k < count && !status && !found->broken; k++) {
        const promise_probe probe = probe_of(work, test, first, k);
        for (int m = 0; m < n_members && !found->broken; m++)
            if (!test->holds(&probe, &members[m])) found->broken = test;
        for (int number = 0; number < probe.n_out; number++)
            found->responds |= fabs(probe_result(&probe, 1, number)) > 0;
    }
    return status;
}

/* On cells, setup rotates the axes for an isotropic physics; on faces it does not. */
static bool relies_on_isotropy(const operator_form *form)
{
    return form->source.declaration.isotropic && !form->on_faces;
}

static sumac_status run_probes(const prober *work, const sample_set *samples, finding *found)
{
    const promise_test *const tests[] = {work->form->source.declaration.linear ? &test_of_linear : NULL,
                                         relies_on_isotropy(work->form) ? &test_of_isotropic : NULL};
    *found = (finding){0};
    sumac_status status = SUMAC_OK;
    for (int t = 0; t < 2; t++)
        for (int64_t first = 0; tests[t] && first < samples->count && !status && !found->broken;
             first += BATCH_PROBES)
            status = run_batch(work, tests[t], samples, first, found);
    return status;
}

static void record_verdict(operator_form *form, sumac_status status, const promise_test *broken,
                           const char *unfilled)
{
    form_promises *record = &form->promises;
    record->verdict = status ? status : broken ? SUMAC_ERROR_ARGUMENT : SUMAC_OK;
    if (!status && broken) {
        error_set("%s is not %s%s: %s. Remove '%s' from its SUMAC_PROPERTIES; %s", form->source.physics.file,
                  broken->name, form_count(form, ROLE_PARAMETER) ? " with the parameters that it has" : "",
                  sumac_last_error(), broken->name, broken->advice);
        if (unfilled)
            error_set(
                "%s. The vector for '%s' held only zeros when it was set, so it counts as holding anything: "
                "if it stays zero, set the constant 0",
                sumac_last_error(), unfilled);
    }
    if (record->verdict) (void)snprintf(record->message, sizeof record->message, "%s", sumac_last_error());
}

/* Looks for parameters with which the promises hold and the physics does not vanish. A parameter with several
 * entries has too many values to try. */
static sumac_status may_hold_later(const prober *work, sample_set *samples, bool *may)
{
    const operator_form *form = work->form;
    const int n_parameters = form_count(form, ROLE_PARAMETER);
    *may = false;
    for (int p = 0; p < n_parameters; p++) *may |= form->parameters[p].size > 1;
    sumac_status status = SUMAC_OK;
    for (int guess = 0; guess < GUESSES * n_parameters && !*may && !status; guess++) {
        for (int p = 0; p < n_parameters; p++) {
            const double choices[] = {form->source.declaration.items[ROLE_PARAMETER][p].initial, 0, 1, 2};
            for (int64_t k = 0; k < samples->count; k++)
                samples->numbers[k * samples->width + samples->starts[p]] =
                    choices[probe_choice((uint64_t)guess, p, 4)];
        }
        finding found;
        status = run_probes(work, samples, &found);
        *may = !found.broken && found.responds;
    }
    return status;
}

/* Finds out whether the verdict depends on the parameters. It overwrites the samples' parameters. */
static sumac_status find_dependence(const prober *work, sample_set *samples, form_promises *record)
{
    const int n_parameters = form_count(work->form, ROLE_PARAMETER);
    if (record->verdict) return may_hold_later(work, samples, &record->conditional);
    finding found = {0};
    for (int p = 0; p < n_parameters; p++) samples_scramble(work->form, p, samples);
    const sumac_status status = n_parameters ? run_probes(work, samples, &found) : SUMAC_OK;
    record->conditional = found.broken != NULL;
    return status;
}

static sumac_status renew_verdict(operator_form *form, bool is_new)
{
    prober work;
    sample_set samples = {0};
    finding found = {0};
    sumac_status status = prober_create(form, &work);
    if (!status) status = samples_create(form, form->promises.conditional, &samples);
    if (!status) status = run_probes(&work, &samples, &found);
    record_verdict(form, status, found.broken, samples.unfilled);
    if (!status && is_new) status = find_dependence(&work, &samples, &form->promises);
    samples_free(&samples);
    free(work.first.in);
    free(work.staged);
    device_free(form->device, &work.array);
    return status;
}

/* The library's own tests check the promises of these. */
static bool is_built_in(const sumac_physics *physics)
{
    return physics == sumac_mass() || physics == sumac_laplace() || physics == sumac_helmholtz() ||
           physics == sumac_elasticity() || physics == sumac_advection_diffusion();
}

sumac_status promises_check(operator_form *form, const sumac_physics *physics)
{
    if (is_built_in(physics) || !(form->source.declaration.linear || relies_on_isotropy(form)))
        return SUMAC_OK;
    form->promises.checked = true;
    const sumac_status status = renew_verdict(form, true);
    return status || form->promises.conditional ? status : promises_verdict(form);
}

/* A time loop sets its parameters at every step, and must not pay for that unless a promise depends on them.
 */
sumac_status promises_check_again(operator_form *form, int parameter)
{
    form_promises *record = &form->promises;
    if (!record->checked || (record->was_set[parameter] && !record->conditional)) return SUMAC_OK;
    record->was_set[parameter] = true;
    const sumac_status status = renew_verdict(form, false);
    record->conditional |= record->verdict != SUMAC_OK;
    return status;
}

/* Making a term's list of loops. */
#include "operator/term.h"

#include <stdio.h>
#include <string.h>

/* Returns the layout's place. A read-only field reads its fixed unknowns too, so any constraints will do. */
static int add_layout(loop_layouts *layouts, const vector_layout *layout, bool any_constraints)
{
    for (int l = 0; l < layouts->count; l++)
        if (any_constraints ? layout_same_spaces(layouts->list[l], layout)
                            : layout_equal(layouts->list[l], layout))
            return l;
    layouts->list[layouts->count] = layout;
    return layouts->count++;
}

static loop_layouts list_layouts(const operator_term *term)
{
    loop_layouts layouts = {0};
    for (int source = 0; source < SOURCE_COUNT; source++) layouts.of_source[source] = -1;
    add_layout(&layouts, term_output(term), false);
    layouts.of_source[SOURCE_X] = add_layout(&layouts, term_input(term), false);
    if (term->mode.state) layouts.of_source[SOURCE_STATE] = add_layout(&layouts, &term->form->trial, false);
    for (int f = 0; f < form_count(term->form, ROLE_FIELD); f++)
        layouts.of_source[SOURCE_FIELDS + f] = add_layout(&layouts, &term->form->read_only[f], true);
    return layouts;
}

/* Appends a loop for each region that has cells in the stage. Some late loop must set the entries of y that
 * no cell writes, so there is one even without cells. */
static void list_loops(operator_term *term, loop_stage stage)
{
    const operator_form *form = term->form;
    const int first = term->n_loops;
    for (int r = 0; r < form->n_regions; r++) {
        const form_region *region = &form->regions[r];
        const cell_domain *domain = term->border ? &term->border->domains[r][stage] : &region->domain;
        const bool is_needed = stage == STAGE_LATE && r == form->n_regions - 1 && term->n_loops == first;
        if (!domain->n_active && !is_needed) continue;
        const loop_layouts *layouts = stage == STAGE_BORDER ? &term->border->layouts : &term->layouts;
        term->loops[term->n_loops++] =
            (cell_loop){.form = form, .region = region, .domain = domain, .layouts = layouts, .stage = stage};
    }
    if (stage != STAGE_EARLY && term->n_loops > first) term->loops[term->n_loops - 1].completes = true;
}

/* Sets up, in their order, the loops that write one vector: y, or the halo of its sums. */
static sumac_status set_up_writers(operator_term *term, const loop_layouts *layouts)
{
    bool *written = NULL;
    sumac_status status = ALLOCATE(written, layouts->list[0]->length);
    for (cell_loop *loop = term->loops; loop < term->loops + term->n_loops && !status; loop++)
        if (loop->layouts == layouts) status = loop_set_up(loop, &term->mode, written);
    free(written);
    return status;
}

static void name_kernels(operator_term *term)
{
    for (const cell_loop *loop = term->loops; loop < term->loops + term->n_loops; loop++) {
        const size_t used = strlen(term->kernels);
        if (loop->stage == STAGE_LATE && !strstr(term->kernels, loop->kernels.name))
            (void)snprintf(term->kernels + used, sizeof term->kernels - used, "%s%s", used ? "; " : "",
                           loop->kernels.name);
    }
}

sumac_status term_create(operator_form *form, term_mode mode, operator_term **out)
{
    operator_term *term = NULL;
    sumac_status status = ALLOCATE(term, 1);
    if (status) return status;
    owners_add(&form->owners);
    term->form = form;
    term->mode = mode;
    if (mode.state) vector_retain(mode.state);
    term->layouts = list_layouts(term);
    if (form_comm(form)) status = border_create(form, &term->layouts, &term->border);
    if (!status) status = ALLOCATE(term->loops, (term->border ? STAGE_COUNT : 1) * form->n_regions);
    for (loop_stage stage = term->border ? STAGE_EARLY : STAGE_LATE; stage < STAGE_COUNT && !status; stage++)
        list_loops(term, stage);
    if (!status && term->border) status = set_up_writers(term, &term->border->layouts);
    if (term->border) border_drop_excerpts(term->border);
    if (!status) status = set_up_writers(term, &term->layouts);
    if (!status) name_kernels(term);
    if (status) term_release(term);
    *out = status ? NULL : term;
    return status;
}

operator_term *term_retain(operator_term *term)
{
    owners_add(&term->owners);
    return term;
}

void term_release(operator_term *term)
{
    if (!term || !owners_remove(&term->owners)) return;
    for (int k = 0; k < term->n_loops; k++) loop_free(&term->loops[k]);
    free(term->loops);
    border_free(term->border);
    sumac_vector_destroy((sumac_vector *)term->mode.state);
    form_release(term->form);
    free(term);
}

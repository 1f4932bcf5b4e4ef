/* The view of one field in a vector of an operator. */
#include "operator/operator.h"

sumac_status sumac_operator_view_field(const sumac_operator *op, const char *name, const sumac_vector *vector,
                                       sumac_vector **view)
{
    if (view) *view = NULL;
    if (REQUIRE(view) || REQUIRE(op) || REQUIRE(name)) return SUMAC_ERROR_ARGUMENT;
    for (int t = 0; t < op->n_terms; t++) {
        const operator_form *form = op->terms[t].term->form;
        const int trial = physics_find(&form->source.declaration, ROLE_TRIAL, name);
        const int f = trial >= 0 ? trial : physics_find(&form->source.declaration, ROLE_TEST, name);
        if (f < 0) continue;
        const vector_layout *layout = trial >= 0 ? &form->trial : &form->test;
        const sumac_status status =
            vector_check(vector, "the vector", op->device, op->precision, layout->length);
        return status ? status
                      : sumac_vector_view(vector, layout->offsets[f], layout->spaces[f]->n_unknowns, view);
    }
    return FAIL(SUMAC_ERROR_ARGUMENT, "the operator has no trial or test field '%s'", name);
}

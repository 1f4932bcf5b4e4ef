/* The reference's integrals. At each point of each cell it evaluates every basis function that lives there,
 * as the sum of the cell's shape functions that a column of C gives. No matrix is stored. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "operator/reference.h"
#include "support/support.h"

/* The basis functions that do not vanish on one cell. */
typedef struct {
    const reference_space *space;
    int64_t cell;
    int count;
    int64_t *nodes;        /* [count] */
    reference_jet *jets;   /* [count], at the current point; gradients in the reference cell */
    reference_jet *shapes; /* [nodes_per_cell] */
    int *place_of_node;    /* [n_nodes]: 1 + its place in `nodes`, or 0 */
    bool has_hanging_nodes;
} cell_basis;

static cell_basis basis_create(const reference_space *space)
{
    return (cell_basis){.space = space,
                        .nodes = reference_allocate(space->n_nodes, sizeof(int64_t)),
                        .jets = reference_allocate(space->n_nodes, sizeof(reference_jet)),
                        .shapes = reference_allocate(space->nodes_per_cell, sizeof(reference_jet)),
                        .place_of_node = reference_allocate(space->n_nodes, sizeof(int))};
}

static void basis_destroy(cell_basis *basis)
{
    free(basis->nodes);
    free(basis->jets);
    free(basis->shapes);
    free(basis->place_of_node);
}

static void basis_move_to_cell(cell_basis *basis, int64_t cell)
{
    const reference_space *space = basis->space;
    const int64_t *rows = space->row_start + cell * space->nodes_per_cell;
    while (basis->count > 0) basis->place_of_node[basis->nodes[--basis->count]] = 0;
    basis->cell = cell;
    basis->has_hanging_nodes = rows[space->nodes_per_cell] - rows[0] > space->nodes_per_cell;
    for (int64_t t = rows[0]; t < rows[space->nodes_per_cell]; t++) {
        const int64_t node = space->terms[t].node;
        if (basis->place_of_node[node]) continue;
        basis->nodes[basis->count++] = node;
        basis->place_of_node[node] = basis->count;
    }
}

static void add_scaled(reference_jet *sum, double factor, const reference_jet *jet)
{
    sum->value += factor * jet->value;
    for (int a = 0; a < 3; a++) sum->gradient[a] += factor * jet->gradient[a];
}

static double dot(const reference_jet *a, const reference_jet *b)
{
    return a->value * b->value + a->gradient[0] * b->gradient[0] + a->gradient[1] * b->gradient[1] +
           a->gradient[2] * b->gradient[2];
}

static void shapes_in_cell(const reference_space *space, int64_t cell, const double xi[3],
                           reference_jet *shapes)
{
    const reference_block *block = reference_block_of(space, cell);
    if (block->element)
        memcpy(shapes, reference_element_shapes(block->element, xi), block->n_nodes * sizeof *shapes);
    else
        reference_shapes(&space->nodes, space->dim, xi, shapes);
}

static void basis_evaluate(cell_basis *basis, const double xi[3])
{
    const reference_space *space = basis->space;
    shapes_in_cell(space, basis->cell, xi, basis->has_hanging_nodes ? basis->shapes : basis->jets);
    if (!basis->has_hanging_nodes) return;

    const int64_t *rows = space->row_start + basis->cell * space->nodes_per_cell;
    memset(basis->jets, 0, basis->count * sizeof *basis->jets);
    for (int i = 0; i < space->nodes_per_cell; i++)
        for (int64_t t = rows[i]; t < rows[i + 1]; t++)
            add_scaled(&basis->jets[basis->place_of_node[space->terms[t].node] - 1], space->terms[t].weight,
                       &basis->shapes[i]);
}

/* Everything at one quadrature point. */
typedef struct {
    const reference_form *form;
    cell_basis *trial, *test;
    reference_point at;
    double jxw;
} point_state;

/* From a gradient in the reference cell to one in space. */
static reference_jet in_space(const reference_point *at, const reference_jet *jet)
{
    reference_jet result = {.value = jet->value};
    for (int a = 0; a < 3; a++)
        for (int i = 0; i < 3; i++) result.gradient[i] += at->inverse_jacobian[a][i] * jet->gradient[a];
    return result;
}

/* Component c of a vector, at the basis' current point. */
static reference_jet combine(const cell_basis *basis, const double *x, int c)
{
    reference_jet sum = {0};
    for (int j = 0; j < basis->count; j++)
        add_scaled(&sum, x[basis->nodes[j] * basis->space->components + c], &basis->jets[j]);
    return sum;
}

void reference_evaluate(const reference_space *space, const double *x, const reference_point *at,
                        reference_jet *jets)
{
    const int64_t *rows = space->row_start + at->cell * space->nodes_per_cell;
    reference_jet *shapes = reference_allocate(space->nodes_per_cell, sizeof *shapes);
    shapes_in_cell(space, at->cell, at->xi, shapes);
    for (int c = 0; c < space->components; c++) {
        reference_jet sum = {0};
        for (int i = 0; i < space->nodes_per_cell; i++)
            for (const reference_term *t = space->terms + rows[i]; t < space->terms + rows[i + 1]; t++)
                add_scaled(&sum, t->weight * x[t->node * space->components + c], &shapes[i]);
        jets[c] = in_space(at, &sum);
    }
    free(shapes);
}

/* The weighted integrand, with gradients in the reference cell on both sides. */
static void integrate(const point_state *state, const reference_jet *trial, reference_jet *test)
{
    reference_jet in[REFERENCE_MAX_COMPONENTS] = {0};
    reference_jet out[REFERENCE_MAX_COMPONENTS] = {0};
    for (int c = 0; c < state->form->trial->components; c++) in[c] = in_space(&state->at, &trial[c]);
    state->form->integrand(&state->at, in, out, state->form->context);
    for (int c = 0; c < state->form->test->components; c++) {
        test[c] = (reference_jet){.value = state->jxw * out[c].value};
        for (int a = 0; a < 3; a++)
            for (int i = 0; i < 3; i++)
                test[c].gradient[a] += state->jxw * state->at.inverse_jacobian[a][i] * out[c].gradient[i];
    }
}

typedef void point_work(const point_state *state, const double *x, double *y);

/* In the cells of a block, or with side >= 0 on that side of them. */
static reference_points rule_on(const reference_form *form, const reference_block *block, int side)
{
    if (block->element) return reference_element_points(block->element, side, form->points);
    const int dim = form->trial->dim, axis = side / 2;
    const reference_rule line = reference_rule_create(form->quadrature, form->points);
    reference_points rule = {.n = reference_tensor_size(&line, dim) / (side < 0 ? 1 : line.n)};
    rule.of = reference_allocate(rule.n, sizeof *rule.of);
    for (int q = 0; q < rule.n; q++) {
        double *xi = rule.of[q].xi;
        rule.of[q].weight = reference_tensor_point(&line, side < 0 ? dim : dim - 1, q, xi);
        if (side < 0) continue;
        xi[dim - 1] = xi[axis];
        xi[axis] = side % 2;
        rule.normal[axis] = side % 2 ? 1 : -1;
    }
    return rule;
}

static bool is_included(const reference_form *form, const reference_points *rule, int64_t cell)
{
    if (!form->includes) return true;
    double centre[3] = {0}, measure = 0;
    for (int q = 0; q < rule->n; q++) measure += rule->of[q].weight;
    for (int q = 0; q < rule->n; q++)
        for (int a = 0; a < 3; a++) centre[a] += rule->of[q].weight / measure * rule->of[q].xi[a];
    return form->includes(reference_map(form->trial, cell, centre).x);
}

static void move_to_point(point_state *state, const reference_points *rule, int64_t cell, int q)
{
    state->at = reference_map(state->form->trial, cell, rule->of[q].xi);
    state->jxw = rule->of[q].weight * fabs(state->at.determinant);
    basis_evaluate(state->trial, state->at.xi);
    if (state->test != state->trial) basis_evaluate(state->test, state->at.xi);
    if (!state->form->on_faces) return;

    /* Nanson's formula. */
    const reference_jet across = in_space(
        &state->at, &(reference_jet){.gradient = {rule->normal[0], rule->normal[1], rule->normal[2]}});
    const double length = sqrt(dot(&across, &across));
    state->jxw *= length;
    for (int i = 0; i < 3; i++) state->at.normal[i] = across.gradient[i] / length;
}

static void sum_over_points(const reference_form *form, point_work *work, const double *x, double *y)
{
    const reference_space *space = form->trial;
    cell_basis trial = basis_create(form->trial);
    cell_basis test = basis_create(form->test);
    point_state state = {form, .trial = &trial, .test = form->trial == form->test ? &trial : &test};
    memset(y, 0, form->test->n_unknowns * sizeof *y);
    for (const reference_block *block = space->blocks; block < space->blocks + space->n_blocks; block++) {
        const int sides = block->element ? reference_element_sides(block->element) : 2 * space->dim;
        for (int side = form->on_faces ? 0 : -1; side < (form->on_faces ? sides : 0); side++) {
            const reference_points rule = rule_on(form, block, side);
            for (int64_t cell = block->first_cell; cell < block->first_cell + block->n_cells; cell++) {
                if (!is_included(form, &rule, cell)) continue;
                basis_move_to_cell(&trial, cell);
                basis_move_to_cell(&test, cell);
                for (int q = 0; q < rule.n; q++) {
                    move_to_point(&state, &rule, cell, q);
                    work(&state, x, y);
                }
            }
            free(rule.of);
        }
    }
    basis_destroy(&trial);
    basis_destroy(&test);
}

static void add_product(const point_state *state, const double *x, double *y)
{
    const int n_in = state->form->trial->components;
    const int n_out = state->form->test->components;
    reference_jet in[REFERENCE_MAX_COMPONENTS] = {0};
    reference_jet out[REFERENCE_MAX_COMPONENTS] = {0};
    for (int c = 0; c < n_in; c++) in[c] = combine(state->trial, x, c);
    integrate(state, in, out);
    for (int c = 0; c < n_out; c++)
        for (int j = 0; j < state->test->count; j++)
            y[state->test->nodes[j] * n_out + c] += dot(&state->test->jets[j], &out[c]);
}

/* What component c of the test function gets from a unit value (entry 0) or unit derivative (1 to 3) of
 * component c of the trial function. */
static reference_jet unit_response(const point_state *state, int c, int entry)
{
    reference_jet in[REFERENCE_MAX_COMPONENTS] = {0};
    reference_jet out[REFERENCE_MAX_COMPONENTS] = {0};
    *(entry == 0 ? &in[c].value : &in[c].gradient[entry - 1]) = 1;
    integrate(state, in, out);
    return out[c];
}

static void add_diagonal(const point_state *state, const double *unused, double *diagonal)
{
    const int components = state->form->trial->components;
    for (int c = 0; c < components; c++) {
        reference_jet responses[4];
        for (int entry = 0; entry < 4; entry++) responses[entry] = unit_response(state, c, entry);
        for (int j = 0; j < state->trial->count; j++) {
            const reference_jet *jet = &state->trial->jets[j];
            double sum = jet->value * dot(jet, &responses[0]);
            for (int a = 0; a < 3; a++) sum += jet->gradient[a] * dot(jet, &responses[1 + a]);
            diagonal[state->trial->nodes[j] * components + c] += sum;
        }
    }
}

void reference_apply(const reference_form *form, const double *x, double *y)
{
    sum_over_points(form, add_product, x, y);
}

void reference_diagonal(const reference_form *form, double *diagonal)
{
    assert_ptr_equal(form->trial, form->test);
    sum_over_points(form, add_diagonal, NULL, diagonal);
}

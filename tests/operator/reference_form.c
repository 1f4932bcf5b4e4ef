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

static void basis_evaluate(cell_basis *basis, const double xi[3])
{
    const reference_space *space = basis->space;
    reference_shapes(&space->nodes, space->dim, xi, basis->has_hanging_nodes ? basis->shapes : basis->jets);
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
    const cell_basis *trial, *test;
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
    cell_basis basis = basis_create(space);
    basis_move_to_cell(&basis, at->cell);
    basis_evaluate(&basis, at->xi);
    for (int c = 0; c < space->components; c++) {
        const reference_jet jet = combine(&basis, x, c);
        jets[c] = in_space(at, &jet);
    }
    basis_destroy(&basis);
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

/* Entry `index` of the rule in a cell, or with side >= 0 on that side of it. */
static void move_to_point(point_state *state, const reference_rule *rule, int64_t cell, int side, int index)
{
    const int dim = state->form->trial->dim;
    const int axis = side / 2;
    double xi[3] = {0};
    const double weight = reference_tensor_point(rule, side < 0 ? dim : dim - 1, index, xi);
    if (side >= 0) {
        xi[dim - 1] = xi[axis];
        xi[axis] = side % 2;
    }
    state->at = reference_map(state->form->trial, cell, xi);
    state->jxw = weight * fabs(state->at.determinant);
    if (side < 0) return;

    /* Nanson's formula. */
    const double *across = state->at.inverse_jacobian[axis];
    const double length = sqrt(across[0] * across[0] + across[1] * across[1] + across[2] * across[2]);
    state->jxw *= length;
    for (int i = 0; i < 3; i++) state->at.normal[i] = (side % 2 ? 1 : -1) * across[i] / length;
}

static void sum_over_points(const reference_form *form, point_work *work, const double *x, double *y)
{
    const int dim = form->trial->dim;
    const reference_rule centre = reference_rule_create(SUMAC_GAUSS, 1);
    const reference_rule rule = reference_rule_create(form->quadrature, form->points);
    const int n_points = reference_tensor_size(&rule, dim) / (form->on_faces ? rule.n : 1);
    const bool is_square = form->trial == form->test;
    cell_basis trial = basis_create(form->trial);
    cell_basis test = basis_create(form->test);
    point_state state = {form, .trial = &trial, .test = is_square ? &trial : &test};
    memset(y, 0, form->test->n_unknowns * sizeof *y);
    for (int64_t cell = 0; cell < form->trial->n_cells; cell++) {
        basis_move_to_cell(&trial, cell);
        basis_move_to_cell(&test, cell);
        for (int side = form->on_faces ? 0 : -1; side < (form->on_faces ? 2 * dim : 0); side++) {
            move_to_point(&state, &centre, cell, side, 0);
            if (form->includes && !form->includes(state.at.x)) continue;
            for (int q = 0; q < n_points; q++) {
                move_to_point(&state, &rule, cell, side, q);
                basis_evaluate(&trial, state.at.xi);
                if (!is_square) basis_evaluate(&test, state.at.xi);
                work(&state, x, y);
            }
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

/* A plain finite-element code to compare the library with. It shares no code with it, factorizes no sums, and
 * knows nothing of maps or masks: all that it takes from the library is the position of each unknown and of
 * each cell's geometry nodes, and on shapes that are no tensor products their nodes and rules. A fault fails
 * the running test.
 *
 * Its operator is C^T A_cells C, where C takes the unknowns to the nodes of all cells. */
#pragma once

#include <stdbool.h>
#include <sumac/mesh.h>

enum {
    REFERENCE_MAX_1D = 24,
    REFERENCE_MAX_COMPONENTS = 9
};

/* ---- One dimension, on [0, 1] ---- */

typedef struct {
    int n;
    double points[REFERENCE_MAX_1D]; /* rising */
    double weights[REFERENCE_MAX_1D];
} reference_rule;

reference_rule reference_rule_create(sumac_quadrature quadrature, int n);

/** The Lagrange polynomials through a rule's points, and their derivatives, at one place. */
typedef struct {
    double value[REFERENCE_MAX_1D];
    double slope[REFERENCE_MAX_1D];
} reference_lagrange;

reference_lagrange reference_lagrange_at(const reference_rule *nodes, double t);

/* ---- A space ---- */

/** A function's value and gradient at a point. */
typedef struct {
    double value;
    double gradient[3];
} reference_jet;

/** Sets the jets of the n^dim tensor products at `xi`, x fastest, with gradients in the reference cell. */
void reference_shapes(const reference_rule *nodes, int dim, const double xi[3], reference_jet *shapes);

/** The shape functions on any other shape. It remembers them at each place, so no call is for threads. */
typedef struct reference_element reference_element;

reference_element *reference_element_create(sumac_cell_type type, int degree);
void reference_element_destroy(reference_element *e);
int reference_element_size(const reference_element *e);
int reference_element_sides(const reference_element *e);
const double *reference_element_node(const reference_element *e, int i);
/** As reference_shapes. The element owns them. */
const reference_jet *reference_element_shapes(reference_element *e, const double xi[3]);

/** A rule in a reference cell, or on a side of it. */
typedef struct {
    int n;
    struct {
        double xi[3], weight;
    } * of;           /* for free() */
    double normal[3]; /* of a side: outward, and as long as its measure over the sum of the weights */
} reference_points;

/** On a side, or with -1 in the cell: exact to degree 2 points - 1. */
reference_points reference_element_points(const reference_element *e, int side, int points);

/** The cells of one shape. Quadrilaterals and hexahedra have no elements. */
typedef struct {
    int64_t first_cell, n_cells;
    int n_nodes, n_geometry_nodes;
    reference_element *element, *geometry;
} reference_block;

/** A term of a row of C. */
typedef struct {
    int64_t node; /* its component c is the unknown node * components + c */
    double weight;
} reference_term;

typedef struct {
    int dim;
    int components;
    int64_t n_cells;
    int64_t n_nodes; /* those that are unknowns */
    int64_t n_unknowns;
    int n_blocks;
    reference_block blocks[4];
    int nodes_per_cell; /* the most of any block; a cell with fewer has empty rows of C */
    int geometry_nodes_per_cell;
    reference_rule nodes;          /* of a tensor element */
    reference_rule geometry_nodes; /* equally spaced; without weights */
    double (*geometry)[3];         /* [n_cells][geometry_nodes_per_cell] */
    double (*positions)[3];        /* [n_nodes] */

    /* Node i of cell k is the sum of terms[row_start[r] .. row_start[r + 1]), with r = k * nodes_per_cell +
     * i. */
    int64_t *row_start;
    reference_term *terms;
    int64_t n_hanging; /* rows that are not an unknown themselves */
} reference_space;

/** For spaces in which no two nodes lie at one place, so neither slits nor periodic pairs. */
reference_space *reference_space_create(const sumac_space *source);
void reference_space_destroy(reference_space *space);

static inline const reference_block *reference_block_of(const reference_space *space, int64_t cell)
{
    const reference_block *block = space->blocks;
    while (cell >= block->first_cell + block->n_cells) block++;
    return block;
}

/** A place in a cell. */
typedef struct {
    int dim;
    int64_t cell;
    double xi[3];
    double x[3];
    double inverse_jacobian[3][3]; /* [a][i]: d xi_a / d x_i */
    double determinant;
    double normal[3]; /* outward; only in an integrand on faces */
} reference_point;

reference_point reference_map(const reference_space *space, int64_t cell, const double xi[3]);

/** The place in the reference cell of entry `index` of a rule's tensor product, x fastest. Returns its
 * weight. */
double reference_tensor_point(const reference_rule *rule, int dim, int index, double xi[3]);
int reference_tensor_size(const reference_rule *rule, int dim);

/** The largest jump of a vector's first component between a cell's node and any other cell that touches it
 * there. It is zero if the space has made no unknown of a node that should hang. For tensor cells only. */
double reference_largest_jump(const reference_space *space, const double *x);

/* ---- An operator ---- */

/** From the trial function's jets, one for each component, sets what multiplies the test function's values
 * and gradients. `test` starts as zeros. */
typedef void reference_integrand(const reference_point *at, const reference_jet *trial, reference_jet *test,
                                 void *context);

typedef struct {
    const reference_space *trial;
    const reference_space *test; /* on the same mesh */
    sumac_quadrature quadrature;
    int points;
    reference_integrand *integrand;
    void *context;
    bool on_faces;
    /* Says by its centre whether a cell, or a side of a cell, is integrated over. Default: all are. */
    bool (*includes)(const double centre[3]);
} reference_form;

/** The jets of a vector's components at a place, with gradients in space. */
void reference_evaluate(const reference_space *space, const double *x, const reference_point *at,
                        reference_jet *jets);

/** y = A x, with nothing fixed. The integrand need not be linear. */
void reference_apply(const reference_form *form, const double *x, double *y);

/** For a linear integrand, and a test space that is the trial space. */
void reference_diagonal(const reference_form *form, double *diagonal);

/** Zeroed memory, for free(). */
void *reference_allocate(int64_t count, size_t size);

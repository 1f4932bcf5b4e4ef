/* The plan of sum factorization. Each table is named by its offset in the plan's tables. */
#pragma once

/** The numbers in a record of multilinear geometry. */
#define MULTILINEAR_SIZE(dim) ((dim) << (dim))

/** The 1D quadrature rule. Its points start the tables. */
typedef struct {
    int points;
    int face;       /* the cell is permuted so that the face lies at 0 on its last axis */
    int collocated; /* the nodes of all fields are the points */
    int x_slowest;  /* see setup_packing */
    int weights;
    int derivative, derivative_back; /* even-odd: from points to points, and its transpose */
} tensor_rule;

/** The 1D basis of an element. */
typedef struct {
    int nodes;
    int values, derivatives; /* [point][node], with one more point at 0 for faces */
    int to_points, to_nodes; /* even-odd: `values`, and its transpose */
    int half, half_back;     /* [fine node][node]: interpolation onto the lower half, and its transpose */
    /* W, L and the even-odd M of separable.h; only with at least as many points as nodes. */
    int to_modes, eigenvalues, mass;
} tensor_basis;

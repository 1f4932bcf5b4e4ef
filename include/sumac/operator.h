/** @file
 * Operators: a physics on spaces of one mesh, set up on a device.
 *
 * x holds the unknowns of the physics' trial fields, one field after another, and y those of its test fields.
 *
 * A linear operator reads fixed unknowns as zero. If its trial and test fields have the same spaces and
 * constraints it is square, and has 1 (or, by option, 0) on their diagonal. Any other physics gives a
 * residual, which reads the stored values of fixed unknowns and is zero in their rows.
 *
 * For a given device and build a result repeats bit for bit, whatever the number of threads.
 *
 * An operator serves one call at a time. On a GPU an apply only enqueues work on the device's stream: it does
 * not allocate, compile or wait, so it can be captured in a graph.
 *
 * On a rank's part of a mesh, x and y hold the rank's own unknowns and the counts of the info are its own.
 * The bits then also depend on the partition, and an apply waits for the device before each of its two
 * exchanges.
 */
#ifndef SUMAC_OPERATOR_H
#define SUMAC_OPERATOR_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** What an operator stores of the mesh. */
typedef enum {
    SUMAC_GEOMETRY_AUTO = 0,  /**< the cheapest exact storage for each cell */
    SUMAC_GEOMETRY_STORED = 1 /**< numbers at every point of every cell */
} sumac_geometry;

/** What a square operator has on the diagonal of fixed unknowns. */
typedef enum {
    SUMAC_FIXED_ONE = 0,
    SUMAC_FIXED_ZERO = 1
} sumac_fixed_diagonal;

/** What an operator integrates over. */
typedef enum {
    SUMAC_ON_CELLS = 0,
    SUMAC_ON_FACES = 1
} sumac_domain;

/** Puts the trial, test or read-only field `name` on a space of its own. These stand in arrays, so this
 * struct has no size and will never grow.  */
typedef struct {
    const char *name;
    const sumac_space *space;
    const sumac_constraints *constraints; /**< optional */
} sumac_field;

/** For sumac_operator_create. The constraints and spaces are on the operator's mesh. */
typedef struct {
    size_t size;
    const sumac_constraints *constraints; /**< of the operator's space; default: nothing is fixed */
    sumac_quadrature quadrature;          /**< only quadrilaterals and hexahedra have Lobatto rules */
    /** In each direction, up to SUMAC_MAX_POINTS; default: the highest degree + 1. On other shapes it asks
     * for a rule that is as exact, to degree 2 * points - 1. */
    int points;
    sumac_precision precision;
    sumac_geometry geometry;
    sumac_fixed_diagonal fixed_diagonal;
    sumac_domain domain;
    const char *tag; /**< of the cells or faces to take; default: all cells, or the whole boundary */
    /** A test field that is not listed follows the trial field in the same place of the declarations. Any
     * other field that is not listed has the operator's space and constraints. */
    const sumac_field *fields;
    int64_t n_fields;
    /** In place of `points`: the rule is exact for polynomials of this degree on the reference cell. On
     * quadrilaterals and hexahedra that is the degree in each direction. */
    int64_t quadrature_degree;
} sumac_operator_options;
#define SUMAC_OPERATOR(...) SUMAC_OPTIONS(sumac_operator_options, __VA_ARGS__)

/** Collective. Colors the cells, fills the arrays, copies each to the device once, and compiles what an apply
 * needs. */
SUMAC_API sumac_status sumac_operator_create(sumac_device *device, const sumac_space *space,
                                             const sumac_physics *physics,
                                             const sumac_operator_options *options, sumac_operator **op);

/** The sum of `count` operators times their `weights`, or with NULL times 1. The terms agree in device,
 *  precision, spaces and constraints, but some may have no trial field. The sum is linear if all are, and
 * then has the first one's fixed diagonal, once. It shares the terms' setup, and follows their parameters. */
SUMAC_API sumac_status sumac_operator_create_sum(int count, sumac_operator *const *terms,
                                                 const double *weights, sumac_operator **sum);

/** Collective. The transpose of a linear operator. It has a setup of its own, and shares the parameters of
 * `op`. */
SUMAC_API sumac_status sumac_operator_create_transpose(sumac_operator *op, sumac_operator **transpose);

/** Sums, transposes, Jacobians and solvers keep alive what they need of an operator. */
SUMAC_API void sumac_operator_destroy(sumac_operator *op);

/** What sumac_operator_get_info fills. The counts of a sum are those of its terms together; the points and
 *  the kernel are its first term's. */
typedef struct {
    size_t size;
    sumac_device *device; /**< borrowed */
    sumac_precision precision;
    int linear;
    int64_t rows;
    int64_t columns;
    int64_t data_rows; /**< of per-cell and per-point data: all cells of the mesh, or the operator's faces */
    int64_t points_per_cell; /**< in each row; 0 if the rows differ, see sumac_operator_get_row_offsets */
    int64_t colors;          /**< over all cache tiles */
    int64_t setup_copies;    /**< arrays handed to the device; on the CPU the mirror becomes the array */
    int64_t setup_bytes;     /**< of those that an apply may read */
    int64_t affine_cells;    /**< cells by the storage of their geometry */
    int64_t multilinear_cells;
    int64_t stored_cells;
    int64_t masked_cells;
    const char *kernel; /**< the kernels that run, for people, such as "avx2, tuned"; lives as long as `op` */
    /** The least that one apply moves: what it reads of the setup, each vector once for each term, and
     * the parameters and outputs that are data at present. */
    int64_t apply_bytes;
} sumac_operator_info;

/** The sizes of an operator, and what its setup holds. */
SUMAC_API sumac_status sumac_operator_get_info(const sumac_operator *op, sumac_operator_info *info);

/** The color in which each cell or face runs, or -1 if it takes no part; for a sum, in its first term.
 * `length` is the operator's data_rows. On a CPU, and at degrees 1 and 2 on a GPU, whole groups of
 * neighbouring cells can have one color. */
SUMAC_API sumac_status sumac_operator_get_colors(const sumac_operator *op, int32_t *colors, int64_t length);

/** The unknowns of the trial or test field `name` in a vector of all trial or all test fields, as
 * sumac_vector_view gives them. It is a vector of that field's space. */
SUMAC_API sumac_status sumac_operator_view_field(const sumac_operator *op, const char *name,
                                                 const sumac_vector *vector, sumac_vector **view);

/** Collective. y = A x, and stores the physics' outputs. The vectors must not overlap, and what y holds
 * before is not read. x is NULL if there is no trial field, and y if there is no test field. */
SUMAC_API sumac_status sumac_operator_apply(sumac_operator *op, const sumac_vector *x, sumac_vector *y);

/** Collective. y = alpha A x + beta y. With beta = 0, y is not read. */
SUMAC_API sumac_status sumac_operator_apply_scaled(sumac_operator *op, double alpha, const sumac_vector *x,
                                                   double beta, sumac_vector *y);

/** Collective. The same on the caller's arrays, which are memory of the operator's device, in its precision.
 */
SUMAC_API sumac_status sumac_operator_apply_arrays(sumac_operator *op, double alpha, const void *x,
                                                   double beta, void *y);

/** Collective. Moves boundary values into the right-hand side of a linear operator, so that the solution of A
 * u = b has them. `values` holds them at its fixed unknowns; its other entries are not read. The free entries
 * of b lose what these values contribute, and for a square operator the fixed entries of b become the values.
 */
SUMAC_API sumac_status sumac_operator_lift(sumac_operator *op, const sumac_vector *values, sumac_vector *b);

/** Collective. The diagonal of a square linear operator. On a GPU the first call compiles a kernel. */
SUMAC_API sumac_status sumac_operator_diagonal(sumac_operator *op, sumac_vector *diagonal);

/** Collective. The physics' integral `name` at x, with the stored values of fixed unknowns, summed over the
 * components that a scalar physics acts on. `values` is host memory for its `count` entries. It waits for the
 * device. */
SUMAC_API sumac_status sumac_operator_integrate(sumac_operator *op, const sumac_vector *x, const char *name,
                                                double *values, int count);

SUMAC_END_C

#endif

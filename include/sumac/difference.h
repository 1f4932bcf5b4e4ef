/** @file
 * Derivatives by central differences, (F(t + e) - F(t - e)) / 2e, taken on the device.
 *
 * No argument t moves by more than h (|t| + typical), where h is the cube root of the precision's epsilon:
 * 6e-6 in float64 and 5e-3 in float32.
 */
#ifndef SUMAC_DIFFERENCE_H
#define SUMAC_DIFFERENCE_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** For all calls that take differences. */
typedef struct {
    size_t size;
    double typical; /**< the size below which an argument counts as small; default 1 */
} sumac_difference_options;
#define SUMAC_DIFFERENCE(...) SUMAC_OPTIONS(sumac_difference_options, __VA_ARGS__)

/** Collective. The Jacobian of a residual at `state`: a linear operator that differentiates the pointwise
 * function inside the kernel. It keeps `state` alive, reads what that holds at each apply, and shares the
 * residual's parameters. Linear terms of a sum are taken as they are. */
SUMAC_API sumac_status sumac_operator_create_jacobian(sumac_operator *residual, const sumac_vector *state,
                                                      const sumac_difference_options *options,
                                                      sumac_operator **jacobian);

/** What sumac_operator_check_jacobian fills. */
typedef struct {
    size_t size;
    double error;       /**< the largest difference in an entry, over the largest entry of either product */
    int64_t row;        /**< that entry; -1 if there are none, or it is another rank's */
    double given;       /**< its value by the operator that is checked */
    double expected;    /**< and by differences */
    const char *field;  /**< its test field; lives as long as the residual */
    int component;      /**< within that field */
    double position[3]; /**< of its node */
} sumac_jacobian_check;

/** Collective. Applies `jacobian`, which the caller has set up for `state`, and the Jacobian by differences
 * to one seeded random vector, and reports where the results disagree most. Disagreement is no failure of the
 * call. */
SUMAC_API sumac_status sumac_operator_check_jacobian(sumac_operator *jacobian, sumac_operator *residual,
                                                     const sumac_vector *state,
                                                     const sumac_difference_options *options,
                                                     sumac_jacobian_check *check);

/** derivative[i] = F'(t[i]). F is a physics with the value of one scalar trial field and of one scalar test
 * field, and nothing else. The vectors may be the same one. On a GPU the first call for a function compiles
 * it; later ones only enqueue, and can be captured in a graph. On the CPU each call compiles a function that
 * is text. */
SUMAC_API sumac_status sumac_vector_differentiate(const sumac_physics *function, const sumac_vector *t,
                                                  const sumac_difference_options *options,
                                                  sumac_vector *derivative);

SUMAC_END_C

#endif

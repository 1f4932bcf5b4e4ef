/** @file
 * What the source file of a physics includes. It declares its fields, then says what happens at one point:
 *
 *     #include <sumac/pointwise.h>
 *
 *     SUMAC_TRIAL(u, scalar, gradient)
 *     SUMAC_TEST(v, scalar, gradient)
 *     SUMAC_PARAMETER(c, scalar, 1)
 *     SUMAC_PROPERTIES(linear, isotropic)
 *
 *     SUMAC_POINTWISE(in, out)
 *     {
 *         out->grad_v = sumac_vec_scale(in->c, in->grad_u);
 *     }
 *
 * sumac reads the declarations from the text, so they cannot come from macros or stand under #if. It compiles
 * the file for each dimension and precision, as C for the CPU and as C++ for the GPU.
 *
 * A type is `scalar` (sumac_real), `vector` (sumac_vec), `matrix` (sumac_mat) or a count (an array of
 * sumac_real). The gradient of these is a sumac_vec, a sumac_mat, not offered, and an array of sumac_vec.
 */
#ifndef SUMAC_POINTWISE_H
#define SUMAC_POINTWISE_H

#include <sumac/tensor.h>

/** (name, type, value and/or gradient): a field of x, as in->name and in->grad_name. */
#define SUMAC_TRIAL(...)
/** (name, type, value and/or gradient): a field of y. out->name multiplies the test function's value, and
 *  out->grad_name its gradient. */
#define SUMAC_TEST(...)
/** (name, type, value and/or gradient): a finite-element field that is only read, from a vector of its own.
 */
#define SUMAC_FIELD(...)
/** (name, type, optionally a number that all entries have at first): in->name. The caller makes it a
 * constant, or data for each cell or each point. */
#define SUMAC_PARAMETER(...)
/** (name, type): an apply stores out->name for each point. */
#define SUMAC_OUTPUT(...)
/** (name, type): sumac_operator_integrate gives the integral of out->name. */
#define SUMAC_INTEGRAL(...)
/** Any of: position (in->x), normal (in->normal, on faces only; see sumac/mesh.h), tag (in->tag, the cell's
 * least). */
#define SUMAC_USES(...)
/** Any of these promises. An operator checks them on random values, and refuses a false one:
 *  - linear: what multiplies the test functions is linear in the trial fields. Without it the operator is a
 *    residual, which reads the stored values of fixed unknowns and has no diagonal.
 *  - isotropic: rotating all gradients together only rotates the result. The kernels may then work in
 *    rotated axes, which cuts the stored geometry from 10 numbers a point to 6. Only for scalars and counts.
 *  - only_2d, only_3d: the file is not compiled for the other dimension. */
#define SUMAC_PROPERTIES(...)

/** Starts the function. All of `*out` is zero on entry. */
#define SUMAC_POINTWISE(in, out)                                                                             \
    SUMAC_INLINE void sumac_pointwise(__attribute__((unused)) const sumac_input *in, sumac_output *out)

#endif

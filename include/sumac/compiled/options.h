/** @file
 * Starts each file of CPU loops that sumac-physics writes, so that the loops vectorize whatever the flags of
 * the build that compiles them. None of these options reorders arithmetic.
 */
#ifndef SUMAC_COMPILED_OPTIONS_H
#define SUMAC_COMPILED_OPTIONS_H

/* For M_PI, which strict C hides. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif

#if defined(__clang__)
#pragma clang fp contract(fast)
#pragma clang diagnostic ignored "-Wpass-failed"
#elif defined(__OPTIMIZE__)
#pragma GCC optimize("O3", "fp-contract=fast", "no-math-errno", "no-trapping-math")
#endif

#endif

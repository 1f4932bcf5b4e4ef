// What device code gets for <float.h>, <math.h>, <stdbool.h>, <stddef.h>, <stdint.h> and <tgmath.h>: their
// types and constants. NVRTC has the functions built in, with overloads for float.
#pragma once

#include "device/cuda/prelude.cuh"

typedef signed char int8_t;
typedef short int16_t;
typedef long intptr_t;
typedef unsigned long uintptr_t;

#define INT8_MAX 127
#define INT8_MIN (-128)
#define INT16_MAX 32767
#define INT16_MIN (-32768)
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MAX 9223372036854775807L
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 255
#define UINT16_MAX 65535
#define UINT32_MAX 4294967295U
#define UINT64_MAX 18446744073709551615UL
#define SIZE_MAX UINT64_MAX
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##L
#define UINT64_C(value) value##UL

// C's spellings of keywords.
#define _Bool bool
#define _Static_assert static_assert

#ifndef offsetof
#define offsetof(type, member) ((size_t) & ((type *)0)->member)
#endif
#ifndef NULL
#define NULL nullptr
#endif
#ifndef INFINITY
#define INFINITY ((float)(1e300 * 1e300))
#endif
#ifndef NAN
#define NAN (INFINITY * 0.0F)
#endif
#ifndef HUGE_VAL
#define HUGE_VAL ((double)INFINITY)
#endif

#define DBL_EPSILON 2.2204460492503131e-16
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define FLT_EPSILON 1.19209290e-07F
#define FLT_MAX 3.40282347e+38F
#define FLT_MIN 1.17549435e-38F

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

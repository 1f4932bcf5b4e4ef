/* A kernel that uses C's headers as users' physics does. */
#pragma once

enum {
    C_KERNEL_VALUES = 9
};

static const char c_kernel[] =
    "#include <float.h>\n#include <math.h>\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n"
    "typedef struct { double *out; double x; } use;\n"
    "static inline void fill(double *restrict out, double x)\n"
    "{\n"
    "    const bool odd = isnan(NAN * x) && isinf(INFINITY * x) && !isfinite(HUGE_VAL) && out != NULL;\n"
    "    out[0] = sqrt(x) + pow(x, 3) + fmax(x, 1.0) + fabs(-x);\n"
    "    out[1] = sinf((float)x) + cos(M_PI * x) + exp(x) + log(x);\n"
    "    out[2] = DBL_EPSILON;\n"
    "    out[3] = FLT_MAX;\n"
    "    out[4] = (double)(INT32_MAX + INT64_C(1));\n"
    "    out[5] = sizeof(size_t) + sizeof(ptrdiff_t) + sizeof(int16_t) + sizeof(uint64_t);\n"
    "    out[6] = offsetof(use, x);\n"
    "    out[7] = odd;\n"
    "    const float f = (float)x;\n"
    "    out[8] = pow(f, 2.0) + pow(2, f + f + f + f) + fmax(f, 0) + fmin(f, 2.0) + fmax(0, x) + atan2(0, f) "
    "+ hypot(f, 1) +\n"
    "             fmod(f, 2) + copysign(1, f) + fma(f, 2, 1.0) + sqrt(4) + fabs(-1) + exp(0) + fdim(f, 1);\n"
    "}\n"
    "KERNEL(use_c, use, 1, 1) { fill(args.out, args.x); }\n";

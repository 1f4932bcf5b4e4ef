#include "mesh/digits.h"

#include <float.h>
#include <math.h>

#include "core/integers.h"

/* Smaller numbers count as 0, since their last places would underflow. */
static const double TINY = 1e-200;

static const int64_t SAMPLES = 1024;

double digits_last_place(double x, int digits)
{
    return fabs(x) < TINY || digits >= FULL_DIGITS ? 0 : pow(10, floor(log10(fabs(x))) + 1 - digits);
}

int digits_shown(double x, int fewest)
{
    int digits = fewest;
    for (; digits < FULL_DIGITS && fabs(x) >= TINY; digits++) {
        const double units = fabs(x) / digits_last_place(x, digits);
        if (fabs(units - round(units)) <= 4 * DBL_EPSILON * units) break;
    }
    return digits;
}

double mesh_decimal_noise(const sumac_mesh *mesh, int fewest_digits)
{
    const int64_t count = (int64_t)mesh->n_vertices * mesh->dim;
    int digits = fewest_digits;
    double largest = 0;
    for (int64_t i = 0; i < count && i < SAMPLES && digits < FULL_DIGITS; i++) {
        const double x = mesh->vertices[count > SAMPLES ? (int64_t)(bits_mix(i) % count) : i];
        largest = fmax(largest, fabs(x));
        digits = digits_shown(x, digits);
    }
    /* A box that ends at a power of ten has the digits of the decade below. */
    return 2 * digits_last_place(0.999999 * largest, digits);
}

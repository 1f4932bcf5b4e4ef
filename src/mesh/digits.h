/* Infers how many decimal digits coordinates were printed with, and from that how far rounding moved them. */
#pragma once

#include "mesh/mesh.h"

enum {
    ROUND_DIGITS = 6, /* those of printf's %g; coordinates with fewer may be round numbers, and exact */
    FULL_DIGITS = 13  /* from here on the rounding of a double could pass for digits */
};

/** The fewest significant digits that x fits, from `fewest` up to FULL_DIGITS. */
int digits_shown(double x, int fewest);

/** The value of the last of so many significant digits of x; 0 if x is 0, or if they are FULL_DIGITS. */
double digits_last_place(double x, int digits);

/** How far apart two copies of a point can be, by the digits that a sample of the vertices shows. */
double mesh_decimal_noise(const sumac_mesh *mesh, int fewest_digits);

/** @file
 * The one header that most programs need.
 */
#ifndef SUMAC_SUMAC_H
#define SUMAC_SUMAC_H

#include <sumac/assemble.h>
#include <sumac/base.h>
#include <sumac/bodies.h>
#include <sumac/cell_data.h>
#include <sumac/comm.h>
#include <sumac/constraints.h>
#include <sumac/device.h>
#include <sumac/difference.h>
#include <sumac/matrix.h>
#include <sumac/mesh.h>
#include <sumac/mesh_file.h>
#include <sumac/newton.h>
#include <sumac/operator.h>
#include <sumac/parameters.h>
#include <sumac/physics.h>
#include <sumac/solution.h>
#include <sumac/solver.h>
#include <sumac/space.h>
#include <sumac/vector.h>
#include <sumac/vector_file.h>

#endif

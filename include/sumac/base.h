/** @file
 * Statuses, handles and the rules that every call follows.
 *
 * - A call that can fail returns a status. It then leaves its outputs empty, and sumac_last_error() names the
 *   cause. The library never prints, exits or aborts.
 *   Empty is a NULL handle, a zero number, or a struct of zeros but for its size; arrays and vectors are
 *   unspecified.
 * - Objects keep alive what they refer to, so they can be destroyed in any order. Destroy accepts NULL.
 * - Arrays and strings that are passed in are copied, unless the call says that it borrows them.
 * - A struct of options starts with its own size, and zero in a field means the default. NULL in place of the
 *   struct means all defaults. A struct that a call fills also starts with its size, which the caller sets.
 *   A longer struct, from a newer header, is accepted if its extra options are zero, and is filled with
 * zeros.
 * - Separate objects can be used from separate threads. Meshes, spaces and physics never change, and can be
 *   shared freely.
 * - A call is local to its rank unless it is marked collective; see sumac/comm.h.
 */
#ifndef SUMAC_BASE_H
#define SUMAC_BASE_H

#include <stddef.h>
#include <stdint.h>

#define SUMAC_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define SUMAC_BEGIN_C extern "C" {
#define SUMAC_END_C }
#else
#define SUMAC_BEGIN_C
#define SUMAC_END_C
#endif

/** In C, a pointer to a struct of options with the given fields set. C++ has sumac::sized. */
#define SUMAC_OPTIONS(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})

#ifdef __cplusplus
namespace sumac
{
/** In C++, a struct of options or one to fill, with its size set and all else zero:
 *  `auto options = sumac::sized<sumac_space_options>(); options.degree = 4;` */
extern "C++" template <class Struct>
Struct sized()
{
    Struct made = Struct();
    made.size = sizeof made;
    return made;
}
} // namespace sumac
#endif

SUMAC_BEGIN_C

/** What a call returns. Only success is zero. */
typedef enum {
    SUMAC_OK = 0,
    SUMAC_ERROR_ARGUMENT = 1,    /**< a value out of range, or objects that do not belong together */
    SUMAC_ERROR_FILE = 2,        /**< a file that is missing, damaged or cannot be written */
    SUMAC_ERROR_MESH = 3,        /**< cells that do not form a valid mesh */
    SUMAC_ERROR_MEMORY = 4,      /**< too little host or device memory */
    SUMAC_ERROR_LIMIT = 5,       /**< a size past a stated limit */
    SUMAC_ERROR_DEVICE = 6,      /**< a device that is missing or has failed */
    SUMAC_ERROR_UNSUPPORTED = 7, /**< valid input that this build cannot handle */
    SUMAC_ERROR_COMPILE = 8,     /**< physics or a kernel that does not compile */
    SUMAC_ERROR_SOLVE = 9        /**< an iteration that did not converge */
} sumac_status;

/** Of an operator, a vector or a matrix: double or float. */
typedef enum {
    SUMAC_FLOAT64 = 0,
    SUMAC_FLOAT32 = 1
} sumac_precision;

/** The rule in each direction. Lobatto's points include the ends. */
typedef enum {
    SUMAC_GAUSS = 0,
    SUMAC_LOBATTO = 1
} sumac_quadrature;

/** A local index of a cell, node or unknown. Sizes, offsets and global ids are int64_t. */
typedef int32_t sumac_index;
#define SUMAC_INDEX_MAX INT32_MAX

/** The highest degree of a space. */
#define SUMAC_MAX_DEGREE 15
/** The most quadrature points in one direction. */
#define SUMAC_MAX_POINTS 20

/** The handles that several headers share. */
typedef struct sumac_comm sumac_comm;
typedef struct sumac_device sumac_device;
typedef struct sumac_mesh sumac_mesh;
typedef struct sumac_space sumac_space;
typedef struct sumac_constraints sumac_constraints;
typedef struct sumac_vector sumac_vector;
typedef struct sumac_matrix sumac_matrix;
typedef struct sumac_physics sumac_physics;
typedef struct sumac_operator sumac_operator;

/** A function of position. `x` has three entries, the last zero in 2D; it sets one of `values` for each
 *  component. It is called from the caller's thread only. */
typedef void sumac_function(const double *x, double *values, void *context);

/** The message of this thread's latest failure, valid until its next one. */
SUMAC_API const char *sumac_last_error(void);
/** A few words for the kind of a status, such as "invalid mesh". */
SUMAC_API const char *sumac_status_name(sumac_status status);
/** The library's version, as "major.minor.patch". */
SUMAC_API const char *sumac_version(void);

/** For an application's handler of a signal that ends the process, where it is safe. Removes the `.part`
 * files of the writes that are under way, which then fail. Only file systems without unnamed files, such as
 * NFS, need it.
 */
SUMAC_API void sumac_remove_partial_files(void);

SUMAC_END_C

#endif

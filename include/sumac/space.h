/** @file
 * Finite-element spaces: continuous Lagrange elements on Gauss-Lobatto nodes. They are Q_p on quadrilaterals
 * and hexahedra, and P_p on triangles and tetrahedra. A prism has the product of a triangle's P_p and a
 * line's, and a pyramid has rational functions that include P_p. A space never changes.
 *
 * A quadrilateral or hexahedron lists its nodes in tensor order, with x fastest. Other shapes list their
 * corners, then the nodes inside each edge, those inside each face, and those of the interior.
 *
 * Nodes that lie close together get close numbers, and component c of node n is unknown n * components + c.
 * The numbering depends on the mesh and the options alone, so a vector means the same on every device. On
 * shapes other than quadrilaterals and hexahedra it may change between releases; saved vectors still load.
 *
 * On a rank's part of a mesh, "the unknowns" are those that the rank owns. A cell may also have ghosts, which
 * count on from there. The calls that take a cell and `values` need them too: see sumac_space_fetch_ghosts.
 */
#ifndef SUMAC_SPACE_H
#define SUMAC_SPACE_H

#include <sumac/base.h>
#include <sumac/mask.h>

SUMAC_BEGIN_C

/** Two tagged pieces of the boundary, of which one is the other moved by a translation. Callers pass arrays
 *  of these, so this struct has no size and will never grow. */
typedef struct {
    const char *tag;
    const char *partner;
} sumac_periodic_pair;

/** A copy of a whole mesh that has these pairs as its own, beside those that it had. Every space on it, and
 * on the meshes and parts that come from it, has them. sumac_mesh_adapt keeps its balance across them, and
 *  sumac_mesh_write saves them. A mesh also gets such pairs from the $Periodic section of a Gmsh file. */
SUMAC_API sumac_status sumac_mesh_make_periodic(const sumac_mesh *mesh, int64_t n_periodic,
                                                const sumac_periodic_pair *periodic, sumac_mesh **paired);

/** What sumac_mesh_get_periodic fills. A point x of the faces has its partner at matrix x + shift. */
typedef struct {
    size_t size;
    int64_t faces;
    int64_t partner_faces; /**< another number where the two sides are not refined alike */
    double matrix[9];      /**< row by row */
    double shift[3];
    int64_t is_translation; /**< if not, only spaces of one component can be created */
} sumac_periodic_info;

/** Describes one of a mesh's own pairs. sumac_mesh_info has their number. */
SUMAC_API sumac_status sumac_mesh_get_periodic(const sumac_mesh *mesh, int64_t position,
                                               sumac_periodic_info *info);

/** The kind of finite element. */
typedef enum {
    SUMAC_LAGRANGE = 0 /**< continuous, with the values at the nodes as unknowns */
} sumac_family;

/** For all calls that create a space. A degree of 0 asks for the family's lowest. That is 1 for
 *  SUMAC_LAGRANGE, and will be 0 itself for a family that has constant elements. */
typedef struct {
    size_t size;
    int degree;     /**< 1 to SUMAC_MAX_DEGREE, or to 10 on tetrahedra, prisms and pyramids; default 1 */
    int components; /**< default 1 */
    int64_t n_periodic;
    const sumac_periodic_pair *periodic; /**< these share their unknowns, as the mesh's own pairs do */
    int64_t family;                      /**< a sumac_family; default SUMAC_LAGRANGE */
} sumac_space_options;
#define SUMAC_SPACE(...) SUMAC_OPTIONS(sumac_space_options, __VA_ARGS__)

/** Collective. A space in sumac's own numbering. */
SUMAC_API sumac_status sumac_space_create(const sumac_mesh *mesh, const sumac_space_options *options,
                                          sumac_space **space);

/** An application's map from cells to its unknowns, for quadrilaterals and hexahedra only. The arrays are
 *  host memory. */
typedef struct {
    size_t size;
    int64_t unknowns;       /**< the length of the application's vectors; some may belong to no cell */
    const sumac_index *map; /**< [cells][components][nodes_per_cell], the nodes in tensor order */
    int64_t map_length;
    const uint16_t *masks; /**< [cells], see sumac/mask.h; default: nothing hangs */
} sumac_numbering;
#define SUMAC_NUMBERING(...) SUMAC_OPTIONS(sumac_numbering, __VA_ARGS__)

/** A space in an application's own numbering. A map or mask that does not fit the mesh is refused, but its
 *  cells need not share vertices. At a hanging face or edge the map lists the unknowns of the whole coarse
 *  one, along the fine cell's axes, as p4est's lnodes do. Map and masks follow the axes in which the cells
 *  were given, also those that are inside out, for which all other calls count with x and y swapped. The mesh
 *  must not be partitioned: such an application exchanges its ghosts itself. */
SUMAC_API sumac_status sumac_space_create_numbered(const sumac_mesh *mesh, const sumac_space_options *options,
                                                   const sumac_numbering *numbering, sumac_space **space);

/** The same for an application that gives hanging nodes unknowns of their own, as deal.II does. The map holds
 * each cell's own unknowns, and there are no masks: the mesh shows what hangs, so its cells must share their
 *  points. The hanging unknowns then belong to no cell. An apply does not read them and gives them 0; fix
 *  them if the operator is to have 1 on their diagonal. Cells that disagree on a node's unknown are refused.
 */
SUMAC_API sumac_status sumac_space_create_from_plain_map(const sumac_mesh *mesh,
                                                         const sumac_space_options *options,
                                                         const sumac_numbering *numbering,
                                                         sumac_space **space);

/** The mask for a face_code of p4est_lnodes (`dim` 2) or p8est_lnodes (3). */
SUMAC_API sumac_status sumac_mask_from_p4est(int dim, int face_code, uint16_t *mask);

/** The operators and constraints on a space keep it alive. */
SUMAC_API void sumac_space_destroy(sumac_space *space);

/** What sumac_space_get_info fills. */
typedef struct {
    size_t size;
    const sumac_mesh *mesh; /**< borrowed */
    int degree;
    int components;
    int nodes_per_cell;      /**< where the cells differ, the most: see sumac_space_count_cell_nodes */
    int64_t unknowns;        /**< the length of a vector; fixed ones count, hanging nodes do not */
    int64_t ghosts;          /**< other ranks' unknowns that this rank's cells have */
    int64_t first_unknown;   /**< the global number of this rank's first */
    int64_t global_unknowns; /**< on all ranks */
    sumac_family family;
} sumac_space_info;

/** The degree of a space, and the length of its vectors. */
SUMAC_API sumac_status sumac_space_get_info(const sumac_space *space, sumac_space_info *info);

/** The position of every unknown: `positions` is [unknowns][dim], and `length` its number of entries. A
 *  periodic unknown gets one of its places, and one that no cell has gets NaN. */
SUMAC_API sumac_status sumac_space_get_positions(const sumac_space *space, double *positions, int64_t length);

/** Sets `values`, one for each unknown in host memory, to the function at the unknowns' positions. An
 *  unknown that no cell has gets 0. */
SUMAC_API sumac_status sumac_space_interpolate(const sumac_space *space, sumac_function *function,
                                               void *context, double *values, int64_t length);

/** How many nodes the element of one cell has. */
SUMAC_API sumac_status sumac_space_count_cell_nodes(const sumac_space *space, int64_t cell, int *nodes);

/** A cell's row of the map, [components][its nodes], and its mask, as sumac_numbering has them. `mask`
 *  may be NULL. */
SUMAC_API sumac_status sumac_space_get_cell_unknowns(const sumac_space *space, int64_t cell,
                                                     sumac_index *unknowns, int64_t length, uint16_t *mask);

/** From `values`, one for each unknown in host memory, to those at all of a cell's nodes, the hanging ones
 *  included: `cell_values` is [components][its nodes]. */
SUMAC_API sumac_status sumac_space_get_cell_values(const sumac_space *space, const double *values,
                                                   int64_t length, int64_t cell, double *cell_values,
                                                   int64_t cell_length);

/** The same at `n` points of the reference cell, [n][dim]: `results` is [n][components]. */
SUMAC_API sumac_status sumac_space_evaluate(const sumac_space *space, const double *values, int64_t length,
                                            int64_t cell, int64_t n, const double *reference,
                                            double *results);

/** Collective. Interpolates the function of `from_values` at the unknowns of `to`, both in host memory. The
 * two meshes must come from one mesh by refining and coarsening; the degrees may differ. If each new cell
 * lies in an old one and the degree does not fall, the function stays the same, except in a pyramid that was
 * split. */
SUMAC_API sumac_status sumac_space_transfer(const sumac_space *from, const double *from_values,
                                            int64_t from_length, const sumac_space *to, double *to_values,
                                            int64_t to_length);

SUMAC_END_C

#endif

/** @file
 * Meshes of triangles and quadrilaterals, or of tetrahedra, prisms, pyramids and hexahedra, in any mix that
 * conforms. A mesh never changes. The cells of one shape are a block, in which they keep the order of their
 * source. Cells are numbered block after block.
 *
 * A quadrilateral or a hexahedron is the image of [0, 1]^dim. Its corners and nodes count in tensor order, x
 * fastest, and its sides count x-, x+, y-, y+, z-, z+ from 0. A triangle or a tetrahedron has corner 0 at the
 * origin and the others at 1 on each axis, and its side k lies opposite corner k. A prism is that triangle
 * from z = 0 to z = 1, with the sides z-, y-, x-, the slanted one, z+. A pyramid has the square [0, 1]^2 for
 * its base and its apex at (0, 0, 1), with the sides z-, y-, x-, x+, y+.
 *
 * Cells, faces and nodes carry any number of tags. A tag is a number, and may have a name. Calls take a tag
 * as text: its name, or its number in decimal. A text that is the name of one tag and the number of another
 * is refused: "name:1" and "number:1" choose. Node tags come from files, and serve to fix unknowns.
 *
 * The normal of a boundary face points outward. That of a tagged face inside the mesh follows its source: the
 * order of its corners, or the cell that a side set names.
 *
 * A rank's part of a mesh (sumac/comm.h) is a mesh of its own cells, with the tags of the whole. Calls that
 * are not marked collective describe those cells alone.
 */
#ifndef SUMAC_MESH_H
#define SUMAC_MESH_H

#include <sumac/base.h>
#include <sumac/bodies.h>

SUMAC_BEGIN_C

/** The shape of a cell. */
typedef enum {
    SUMAC_MIXED = -1, /**< only in reports: the mesh has cells of several shapes */
    SUMAC_QUADRILATERAL = 1,
    SUMAC_HEXAHEDRON = 2,
    SUMAC_TRIANGLE = 3,
    SUMAC_TETRAHEDRON = 4,
    SUMAC_PRISM = 5,
    SUMAC_PYRAMID = 6
} sumac_cell_type;

/** The order in which a caller lists the nodes of a cell. */
typedef enum {
    /** Corners round one face, then the others; then edges, faces, interior. It ends at degree 2 for
     * pyramids, whose last node is then the middle of the base. */
    SUMAC_ORDER_VTK = 0,
    SUMAC_ORDER_TENSOR = 1 /**< x fastest, then y, then z, on every shape */
} sumac_node_order;

/** A mesh in the caller's arrays. Cells are joined by the indices of their corners. */
typedef struct {
    size_t size;
    sumac_cell_type cell_type;
    /** Equally spaced in the reference cell. At degree 2 a triangle has 6, a quadrilateral 9, a tetrahedron
     * 10, a pyramid 14, a prism 18 and a hexahedron 27. Default: the corners. */
    int nodes_per_cell;
    sumac_node_order node_order;
    int64_t n_points;
    const double *points; /**< [n_points][dim] */
    int64_t n_cells;
    const int64_t *cells;     /**< [n_cells][nodes_per_cell], from 0 */
    const int32_t *cell_tags; /**< optional, [n_cells]; 0 is no tag */
    int64_t n_tagged_faces;
    /** A row of corners for each face, in any order; a face may repeat. A row has 2 entries in 2D, and 3 if
     * all blocks are of tetrahedra. Otherwise it has 4, and that of a triangle ends in -1. Inside the mesh
     * the normal follows the first three by the right-hand rule. In 2D it points to the right of the way from
     * the first corner. */
    const int64_t *tagged_faces;
    const int32_t *face_tags;    /**< [n_tagged_faces]; 0 is no tag */
    sumac_coincident coincident; /**< of faces at one place with different points; default: a crack */
    sumac_overlap overlap;       /**< of cells that cover the same place; default: refused */
} sumac_mesh_arrays;
#define SUMAC_MESH(...) SUMAC_OPTIONS(sumac_mesh_arrays, __VA_ARGS__)

/** Builds and validates a mesh from the caller's arrays. */
SUMAC_API sumac_status sumac_mesh_create(const sumac_mesh_arrays *arrays, sumac_mesh **mesh);

/** Cells of one shape, for sumac_mesh_create_mixed. The fields mean what they do in sumac_mesh_arrays. */
typedef struct {
    size_t size;
    sumac_cell_type cell_type;
    int nodes_per_cell;
    int64_t n_cells;
    const int64_t *cells;
    const int32_t *cell_tags;
} sumac_cell_block;

/** The same for cells of several shapes. `blocks` has the cells, and `arrays` all the rest: leave those of
 * its fields unset that a block has too. Blocks of one shape need the same `nodes_per_cell`, and are joined
 * in the place of the first. The mesh has no block for a shape without cells, unless it has no cells at all.
 */
SUMAC_API sumac_status sumac_mesh_create_mixed(const sumac_mesh_arrays *arrays, int n_blocks,
                                               const sumac_cell_block *blocks, sumac_mesh **mesh);

/** For sumac_mesh_create_box. `dim` and `cells` have no default. */
typedef struct {
    size_t size;
    int dim;          /**< 2 or 3 */
    int64_t cells[3]; /**< along each axis; a zero gives an empty mesh */
    double lower[3];
    double upper[3]; /**< ones, if both corners are zero */
    double perturb;  /**< moves inner vertices at random by up to perturb / 2 cell widths on each axis */
    uint64_t seed;
    /** A sumac_cell_type. Default: quadrilaterals or hexahedra. Another shape cuts each of those: into 2
     * triangles or prisms along the rising diagonal in x and y, with the lower one first, into 6 tetrahedra
     * round the diagonal from its lowest corner to its highest, or into 6 pyramids round its centre. */
    int64_t cell_type;
} sumac_box_options;
#define SUMAC_BOX(...) SUMAC_OPTIONS(sumac_box_options, __VA_ARGS__)

/** A box whose cells count x fastest, and whose sides are tagged 1 to 6: x-, x+, y-, y+, z-, z+. */
SUMAC_API sumac_status sumac_mesh_create_box(const sumac_box_options *options, sumac_mesh **mesh);

/** Collective. Splits every cell into 2^dim, and a pyramid into 6 pyramids and 4 tetrahedra, `times` over.
 * Children keep their parent's tags and are restrictions of its map; those of a pyramid interpolate it. Each
 * block lists its cells in the order of their parents. */
SUMAC_API sumac_status sumac_mesh_refine(const sumac_mesh *mesh, int times, sumac_mesh **fine);

/** What sumac_mesh_adapt does with a cell. */
typedef enum {
    SUMAC_COARSEN = -1,
    SUMAC_KEEP = 0,
    SUMAC_REFINE = 1
} sumac_mark;

/** Collective. Refines and coarsens. `marks` holds a sumac_mark for each of the mesh's `n_cells` cells.
 *
 *  In a mesh of quadrilaterals or of hexahedra, a marked cell is split into 2^dim, and more are split where
 *  neighbours across a face or an edge would differ by two levels. In any other mesh a marked triangle or
 *  tetrahedron is bisected, and more are until no vertex hangs. If that would cut another shape, the call
 *  fails with SUMAC_ERROR_UNSUPPORTED.
 *
 *  A family is coarsened if all its cells are so marked and their neighbours allow it. That undoes one split,
 *  or up to `dim` bisections. Cells of level 0 are never coarsened. Children take their parent's place in the
 *  order of cells. A parent goes to its first child's rank. */
SUMAC_API sumac_status sumac_mesh_adapt(const sumac_mesh *mesh, int64_t n_cells, const int8_t *marks,
                                        sumac_mesh **adapted);

/** The spaces on a mesh keep it alive. */
SUMAC_API void sumac_mesh_destroy(sumac_mesh *mesh);

/** What sumac_mesh_get_info fills. */
typedef struct {
    size_t size;
    int dim;
    sumac_cell_type cell_type; /**< SUMAC_MIXED if it has several blocks */
    int geometry_degree;       /**< the highest of any block */
    int64_t cells;
    int64_t vertices;
    int64_t boundary_faces;
    int64_t hanging_cells; /**< those with a constraint mask */
    int cell_tags;         /**< how many distinct ones */
    int face_tags;
    double lower[3]; /**< of the box around the nodes */
    double upper[3];
    int64_t global_cells;   /**< on all ranks */
    int64_t periodic_pairs; /**< its own, which every space on it has; see sumac_mesh_get_periodic */
    int64_t node_tags;      /**< how many distinct ones */
    int64_t blocks;         /**< one for each shape; see sumac_mesh_get_block */
} sumac_mesh_info;

/** The counts of a mesh, and the box around it. */
SUMAC_API sumac_status sumac_mesh_get_info(const sumac_mesh *mesh, sumac_mesh_info *info);

/** What sumac_mesh_get_block fills. */
typedef struct {
    size_t size;
    sumac_cell_type cell_type;
    int geometry_degree;
    const char *name; /**< of the shape, such as "triangle"; it is never freed */
    int64_t first_cell;
    int64_t cells; /**< a rank's part has all blocks of the whole mesh, and may have no cell of some */
} sumac_block_info;

/** Describes the block at `position`, from 0. */
SUMAC_API sumac_status sumac_mesh_get_block(const sumac_mesh *mesh, int position, sumac_block_info *info);

/** Cells, faces and nodes have separate tags. */
typedef enum {
    SUMAC_CELL_TAGS = 0,
    SUMAC_FACE_TAGS = 1,
    SUMAC_NODE_TAGS = 2 /**< node sets, and tagged points and, in 3D, edges */
} sumac_tag_kind;

/** What sumac_mesh_get_tag fills. */
typedef struct {
    size_t size;
    int32_t number;
    const char *name;       /**< empty if it has none; lives as long as the mesh */
    int64_t count;          /**< of cells, faces, or nodes of the geometry */
    int64_t boundary_count; /**< of those faces that lie in the boundary */
} sumac_tag_info;

/** Describes the tag at `position` among those of its kind, in the order of their numbers. */
SUMAC_API sumac_status sumac_mesh_get_tag(const sumac_mesh *mesh, sumac_tag_kind kind, int position,
                                          sumac_tag_info *info);

/** What sumac_mesh_find_tag fills. */
typedef struct {
    size_t size;
    int tags;        /**< how many the text stands for; if none, the other fields are 0 */
    int hides_nodes; /**< for faces: the text also stands for node tags, which have other vertices */
    int64_t boundary_difference; /**< for faces: those selected or in the boundary, but not both */
} sumac_tag_match;

/** Looks up a tag's text among the tags of one kind. Finding none is no failure, but a text with two meanings
 *  is. It takes a pass over the mesh. */
SUMAC_API sumac_status sumac_mesh_find_tag(const sumac_mesh *mesh, sumac_tag_kind kind, const char *tag,
                                           sumac_tag_match *match);

/** What sumac_mesh_measure fills. */
typedef struct {
    size_t size;
    double volume;
    /** The least scaled Jacobian: 1 for a brick or a cell with equal edges, and 0 for a flat one. */
    double worst_quality;
    int64_t worst_cell; /**< -1 in an empty mesh */
    double worst_position[3];
} sumac_mesh_measures;

/** The volume and the worst cell, from one pass over the cells. */
SUMAC_API sumac_status sumac_mesh_measure(const sumac_mesh *mesh, sumac_mesh_measures *measures);

/** Where `n` points of its reference cell, [n][dim], lie in `cell`: `positions` is [n][dim]. */
SUMAC_API sumac_status sumac_mesh_map_points(const sumac_mesh *mesh, int64_t cell, int64_t n,
                                             const double *reference, double *positions);

/** Where the mean of the reference cell's corners lies in each cell: `centres` is [n_cells][dim]. */
SUMAC_API sumac_status sumac_mesh_get_centres(const sumac_mesh *mesh, int64_t n_cells, double *centres);

/** How often each of the mesh's cells was split or bisected since the mesh was read or created: `levels` is
 * [n_cells]. */
SUMAC_API sumac_status sumac_mesh_get_levels(const sumac_mesh *mesh, int64_t n_cells, int32_t *levels);

SUMAC_END_C

#endif

/** @file
 * Meshes in files: XDMF, plain HDF5, PETSc DMPlex, VTKHDF, MED, Exodus II and Gmsh.
 *
 * These calls run one at a time, under a lock, since HDF5 and netCDF need not be thread-safe.
 */
#ifndef SUMAC_MESH_FILE_H
#define SUMAC_MESH_FILE_H

#include <sumac/base.h>
#include <sumac/bodies.h>

SUMAC_BEGIN_C

/** Reads and validates a mesh, in the format that the file's content shows. A message about it starts with
 *  `path`. */
SUMAC_API sumac_status sumac_mesh_read(const char *path, sumac_mesh **mesh);

/** Chooses among what a file holds. A file with one mesh needs none of these. */
typedef struct {
    size_t size;
    const char *name;   /**< of the mesh, in a file that holds several */
    const char *points; /**< in an HDF5 file, the dataset of coordinates, [points][2 or 3] */
    const char *cells;  /**< in an HDF5 file, the dataset of nodes, [cells][nodes], in VTK order */
    const char *tags;   /**< the array of tags: on cells in XDMF or VTKHDF, a dataset, or a DMPlex label */
    int64_t ignore_periodic;     /**< nonzero: the mesh does not get the file's periodic pairs */
    sumac_coincident coincident; /**< of faces at one place with different points; a solver needs a choice */
    sumac_overlap overlap;       /**< of cells that cover the same place; default: refused */
} sumac_read_options;
#define SUMAC_READ(...) SUMAC_OPTIONS(sumac_read_options, __VA_ARGS__)

/** What was found in a file, and what was changed or left out. */
typedef struct {
    size_t size;
    const char *format;       /**< a constant, such as "XDMF" */
    int64_t unused_points;    /**< dropped, since no cell has them */
    int64_t merged_points;    /**< repeated where partitions meet */
    int64_t dropped_elements; /**< neither cells nor tagged faces, edges or points */
    int64_t unmatched_faces;  /**< tagged, but the face of no cell */
    int64_t turned_cells;     /**< mirrored, since they were inside out everywhere */
    int64_t completed_cells;  /**< serendipity cells, given nodes inside their faces and volume */
    int64_t dropped_links;    /**< periodic links that join no faces of the boundary */
    int64_t unmatched_nodes;  /**< tagged points and ends of tagged edges that have no place in a cell */
    int64_t hidden_cells;     /**< left out, since the file hides them or has finer ones in their place */
    int64_t ghost_cells;      /**< left out, since they are copies of another partition's */
    int64_t skipped_sets;     /**< sets, labels and blocks of a kind that is not read */
    int64_t skipped_arrays;   /**< of values on points or cells that are not taken as tags, such as results */
} sumac_read_report;

/** sumac_mesh_read with options. `report` may be NULL. */
SUMAC_API sumac_status sumac_mesh_read_with(const char *path, const sumac_read_options *options,
                                            sumac_mesh **mesh, sumac_read_report *report);

/** The formats that sumac writes. */
typedef enum {
    SUMAC_FORMAT_BY_SUFFIX = 0, /**< .xdmf or .xmf; .vtkhdf or .hdf */
    SUMAC_FORMAT_XDMF = 1,      /**< NAME.xdmf has its data in NAME.h5 or, if that is taken, NAME_2.h5 */
    SUMAC_FORMAT_VTKHDF = 2
} sumac_file_format;

/** For sumac_mesh_write. */
typedef struct {
    size_t size;
    sumac_file_format format;
    const char *keep; /**< a mesh file that must not be overwritten, nor the data files that it names */
} sumac_write_options;
#define SUMAC_WRITE(...) SUMAC_OPTIONS(sumac_write_options, __VA_ARGS__)

/** Writes a mesh with its tags, their names and its curved geometry, so that reading gives the same bits. A
 * file takes the place of an older one only once it is complete. A message starts with `path`. */
SUMAC_API sumac_status sumac_mesh_write(const sumac_mesh *mesh, const char *path,
                                        const sumac_write_options *options);

/** Refuses, ahead of long work, a `path` that sumac_mesh_write would refuse with these options, and writes
 *  nothing. A `keep` that cannot be read is left for sumac_mesh_read to report. */
SUMAC_API sumac_status sumac_mesh_check_path(const char *path, const sumac_write_options *options);

SUMAC_END_C

#endif

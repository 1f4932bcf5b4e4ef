/* What an operator integrates over: cells, or faces. Each has a row in per-cell and per-point data.
 *
 * A face is handled as its cell, turned so that the face lies at xi_last = 0: the face's axis changes places
 * with the last one, which is then reversed for an upper side. Kernels thus see one kind of face.
 */
#pragma once

#include "space/space.h"

/** Starts zeroed. The row of a cell is its number in the mesh; that of a face is its place in `faces`. */
typedef struct {
    const sumac_mesh *mesh; /* borrowed */
    mesh_side *faces;       /* [n_rows], owned; NULL for cells */
    bool *inward;           /* [n_rows], owned: the normal points into the cell; NULL for cells */
    sumac_index n_rows;
    sumac_index n_active;
    sumac_index *active; /* owned: the rows that take part, along the curve */
} cell_domain;

/** The cells that carry `tag`, or with NULL all. */
sumac_status domain_of_cells(const sumac_space *space, const char *tag, cell_domain *out);
/** The faces that carry `tag`, or with NULL the boundary. */
sumac_status domain_of_faces(const sumac_space *space, const char *tag, cell_domain *out);
/** For a physics that depends on the side of a face: refuses a `tag` that names one from both sides. */
sumac_status domain_check_sides(const sumac_space *space, const char *tag);
void domain_free(cell_domain *domain);

static inline sumac_index domain_cell(const cell_domain *domain, sumac_index row)
{
    return domain->faces ? domain->faces[row].cell : row;
}

/** Which node of the mesh's cell, with n in each direction, is node `node` of the turned one. */
int domain_turn_node(const cell_domain *domain, sumac_index row, int n, int node);

/** The mask of the turned cell. `masks` has one for each cell of the mesh, or is NULL. */
uint16_t domain_mask(const cell_domain *domain, const uint16_t *masks, sumac_index row);

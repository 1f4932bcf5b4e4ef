/* What one loop integrates over: cells of one block, or faces of them. Each has a row in the loop's per-cell
 * and per-point data.
 *
 * A face is integrated in its cell, with a rule whose points lie on one side. Tensor-product cells are
 * permuted so that this is the same side for all faces (see tensor/faces.h). The faces of other shapes are
 * split into one domain for each side number.
 */
#pragma once

#include "setup/tensor/faces.h"
#include "space/space.h"

/** Starts zeroed. A cell's row is its number within the block, and a face's is its index in `faces`. */
typedef struct {
    const sumac_mesh *mesh; /* borrowed */
    int block;
    int side;         /* on which the rule lies, or WHOLE_CELL */
    mesh_side *faces; /* [n_rows], owned; NULL for cells */
    bool *inward;     /* [n_rows], owned: the face's normal points into the cell; NULL for cells */
    sumac_index n_rows;
    sumac_index n_active;
    sumac_index *active; /* owned: the rows that take part, in the space's order of cells */
} cell_domain;

/** The cells of a block for which selected[cell] is set, or with NULL all. Free it whatever the status. */
sumac_status domain_of_block(const sumac_space *space, int block, const bool *selected, cell_domain *domain);
/** The cells that carry `tag`, or with NULL all, as a domain for each block. Some may have no active row.
 *  Whatever the status, the caller frees each domain and the list. */
sumac_status domains_of_cells(const sumac_space *space, const char *tag, cell_domain **list, int *count);
/** The same for the faces that carry `tag`, or with NULL for the boundary: block by block, and where a block
 *  has several domains, side by side. With `needs_side`, refuses a `tag` that names a face from both sides.
 */
sumac_status domains_of_faces(const sumac_space *space, const char *tag, bool needs_side, cell_domain **list,
                              int *count);
void domain_free(cell_domain *domain);

static inline const reference_cell *domain_shape(const cell_domain *domain)
{
    return domain->mesh->blocks[domain->block].geometry->cell;
}

static inline sumac_index domain_cell(const cell_domain *domain, sumac_index row)
{
    return domain->faces ? domain->faces[row].cell : domain->mesh->blocks[domain->block].first_cell + row;
}

static inline sumac_status domain_quadrature(const cell_domain *domain, sumac_quadrature kind, int degree,
                                             quadrature *out)
{
    return quadrature_on_side(domain_shape(domain), domain->side, kind, degree, out);
}

/** The local index in the mesh's cell of what kernels take for the DoF `local` of a row. */
static inline int domain_local_index(const cell_domain *domain, sumac_index row, const element *e, int local)
{
    return domain->faces && e->tensor ? permuted_local_index(e, domain->faces[row].side, local) : local;
}

/** The mask that kernels see. `masks` has one for each cell of the mesh, or is NULL. */
static inline uint16_t domain_mask(const cell_domain *domain, const uint16_t *masks, sumac_index row)
{
    const uint16_t mask = masks ? masks[domain_cell(domain, row)] : 0;
    return mask && domain->faces ? permuted_mask(domain->mesh->dim, domain->faces[row].side, mask) : mask;
}

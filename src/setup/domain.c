#include "setup/domain.h"

sumac_status domain_of_cells(const sumac_space *space, const char *tag, cell_domain *out)
{
    const sumac_mesh *mesh = space->mesh;
    *out = (cell_domain){.mesh = mesh, .n_rows = mesh->n_cells};
    bool *selected = NULL;
    sumac_status status = ALLOCATE(selected, mesh->n_cells);
    if (!status) status = mesh_select_cells(mesh, tag, selected);
    if (!status) status = ALLOCATE(out->active, mesh->n_cells);
    for (sumac_index k = 0; k < mesh->n_cells && !status; k++)
        if (selected[space->cell_order[k]]) out->active[out->n_active++] = space->cell_order[k];
    free(selected);
    return status;
}

/* A counting sort of the faces by their cells' places on the curve. */
static sumac_status order_faces(const sumac_space *space, cell_domain *domain)
{
    sumac_index *next = NULL;
    sumac_status status = ALLOCATE(next, space->mesh->n_cells);
    if (!status) status = ALLOCATE(domain->active, domain->n_rows);
    if (!status) {
        for (sumac_index row = 0; row < domain->n_rows; row++) next[domain->faces[row].cell]++;
        for (sumac_index k = 0; k < space->mesh->n_cells; k++) {
            const sumac_index count = next[space->cell_order[k]];
            next[space->cell_order[k]] = domain->n_active;
            domain->n_active += count;
        }
        for (sumac_index row = 0; row < domain->n_rows; row++)
            domain->active[next[domain->faces[row].cell]++] = row;
    }
    free(next);
    return status;
}

sumac_status domain_of_faces(const sumac_space *space, const char *tag, cell_domain *out)
{
    *out = (cell_domain){.mesh = space->mesh};
    face_selection faces;
    sumac_status status = mesh_select_faces(space->mesh, tag, false, &faces);
    out->faces = faces.sides;
    out->inward = faces.inward;
    if (!status && !tag) status = space_check_whole_boundary(space);
    if (!status) status = space_screen_sides(space, tag, faces.sides, &faces.count);
    if (!status) status = index_narrow(faces.count, "faces", &out->n_rows);
    if (!status) status = order_faces(space, out);
    if (status) domain_free(out);
    return status;
}

sumac_status domain_check_sides(const sumac_space *space, const char *tag)
{
    face_selection faces = {0};
    const sumac_status status = tag ? mesh_select_faces(space->mesh, tag, true, &faces) : SUMAC_OK;
    free(faces.sides);
    free(faces.inward);
    return status;
}

void domain_free(cell_domain *domain)
{
    free(domain->inward);
    free(domain->faces);
    free(domain->active);
    *domain = (cell_domain){0};
}

int domain_turn_node(const cell_domain *domain, sumac_index row, int n, int node)
{
    if (!domain->faces) return node;
    const int side = domain->faces[row].side, last = domain->mesh->dim - 1;
    int at[3] = {node % n, node / n % n, node / (n * n)};
    const int depth = side % 2 ? n - 1 - at[last] : at[last];
    at[last] = at[side / 2];
    at[side / 2] = depth;
    return at[0] + n * (at[1] + n * at[2]);
}

uint16_t domain_mask(const cell_domain *domain, const uint16_t *masks, sumac_index row)
{
    const unsigned mask = masks ? masks[domain_cell(domain, row)] : 0;
    if (!mask || !domain->faces) return (uint16_t)mask;
    const int side = domain->faces[row].side, axis = side / 2, last = domain->mesh->dim - 1;
    const unsigned of_axis_0 = SUMAC_MASK_UPPER(0) | SUMAC_MASK_FACE(0) | SUMAC_MASK_EDGE(0);
    const unsigned differing = ((mask >> axis) ^ (mask >> last)) & of_axis_0;
    const unsigned swapped = mask ^ (differing << axis) ^ (differing << last);
    return (uint16_t)(side % 2 ? swapped ^ SUMAC_MASK_UPPER(last) : swapped);
}

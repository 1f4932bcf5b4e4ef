/* Which families of a conforming mesh can be joined: those whose inner vertices no cell of the new mesh
 * needs. A family that stays needs more vertices, and so may keep others. Red splits leave every face of the
 * parent divided, so in a connected mesh they are undone everywhere or nowhere. */
#include "core/threads.h"
#include "mesh/stages.h"
#include "refine/adapt.h"

typedef struct {
    const sumac_mesh *mesh;
    int8_t *marks;
    family_list families;
    uint8_t *kept;        /* [n_cells]: a bit for each corner that its ancestor has too */
    bool *needed;         /* [n_vertices] */
    sumac_index *pending; /* needed vertices whose cells may still drop them; each comes once */
    sumac_index n_pending;
    vertex_cells around; /* made when first used */
} conformer;

static uint8_t kept_corners(const conformer *c, sumac_index cell)
{
    if (c->marks[cell] >= 0) return UINT8_MAX;
    const mesh_origin origin = c->mesh->origins[cell];
    return (uint8_t)origin_kept_corners(origin, origin.level + c->marks[cell]);
}

static void need(conformer *c, sumac_index vertex)
{
    if (!c->needed[vertex]) c->pending[c->n_pending++] = vertex;
    c->needed[vertex] = true;
}

/** Divides a cell's family until the corner stays. */
static void keep_corner(conformer *c, sumac_index cell, int corner)
{
    while (!(c->kept[cell] >> corner & 1)) {
        sumac_index members[MAX_CHILDREN];
        int count = 0;
        for (sumac_index m = c->families.leaders[cell]; m >= 0; m = c->families.next[m]) members[count++] = m;
        family_divide(c->mesh, cell, c->marks, &c->families);
        for (const sumac_index *m = members; m < members + count; m++) {
            c->kept[*m] = kept_corners(c, *m);
            for (int k = 0; k < shape_corners(mesh_shape_of(c->mesh, *m)); k++)
                if (c->kept[*m] >> k & 1) need(c, vertices_of(c->mesh, *m)[k]);
        }
    }
}

static void start(conformer *c)
{
    const sumac_mesh *mesh = c->mesh;
#pragma omp parallel for num_threads(threads_if(mesh->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) c->kept[cell] = kept_corners(c, cell);
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        const sumac_index *vertices = vertices_of(mesh, cell);
        for (int k = shape_corners(mesh_shape_of(mesh, cell)) - 1; k >= 0; k--)
            c->needed[vertices[k]] |= c->kept[cell] >> k & 1;
    }
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        const sumac_index *vertices = vertices_of(mesh, cell);
        for (int k = shape_corners(mesh_shape_of(mesh, cell)) - 1; k >= 0; k--)
            if (c->needed[vertices[k]]) keep_corner(c, cell, k);
    }
}

static sumac_status spread(conformer *c)
{
    const sumac_status status =
        c->n_pending && !c->around.start ? vertex_cells_create(c->mesh, &c->around) : SUMAC_OK;
    while (!status && c->n_pending) {
        const sumac_index vertex = c->pending[--c->n_pending];
        for (int64_t i = c->around.start[vertex]; i < c->around.start[vertex + 1]; i++)
            keep_corner(c, c->around.cells[i], corner_of(c->mesh, c->around.cells[i], vertex));
    }
    return status;
}

static void cross_seam(conformer *c, const periodic_seam *seam)
{
    const sumac_mesh *mesh = c->mesh;
    for (const mesh_link *link = seam->faces.items; link < seam->faces.items + seam->faces.count; link++)
        for (int k = 0, n = link_corner_count(mesh, link); k < n; k++) {
            const sumac_index ours = vertices_of(mesh, link->cell)[link->corners[k]],
                              theirs = vertices_of(mesh, link->source)[link->source_corners[k]];
            if (c->needed[ours]) need(c, theirs);
            if (c->needed[theirs]) need(c, ours);
        }
}

sumac_status marks_conform(const sumac_mesh *mesh, const periodic_seam *seam, int8_t *marks)
{
    conformer c = {.mesh = mesh, .marks = marks};
    sumac_status status = families_find(mesh, NULL, marks, &c.families);
    if (!status && !c.families.leaders) return SUMAC_OK;
    if (!status) status = ALLOCATE(c.kept, mesh->n_cells);
    if (!status) status = ALLOCATE(c.needed, mesh->n_vertices);
    if (!status) status = ALLOCATE(c.pending, mesh->n_vertices);
    if (!status) start(&c);
    do {
        if (!status) status = spread(&c);
        if (!status) cross_seam(&c, seam);
    } while (!status && c.n_pending);
    families_free(&c.families);
    vertex_cells_free(&c.around);
    free(c.kept);
    free(c.needed);
    free(c.pending);
    return status;
}

#include "mesh/samples.h"
#include "mesh/tensor/corners.h"

static const double CLOSE = 1e-12;

typedef struct {
    double key;
    sumac_index vertex;
    bool hangs;
} sorted_vertex;

static double key_of(vec3 point)
{
    return point.x[0] + 0.6180339887 * point.x[1] + 0.4142135623 * point.x[2];
}

static int compare_keys(const void *left, const void *right)
{
    const double a = ((const sorted_vertex *)left)->key, b = ((const sorted_vertex *)right)->key;
    return (a > b + CLOSE) - (a < b - CLOSE);
}

static sorted_vertex *vertex_at(const sumac_mesh *mesh, sorted_vertex *sorted, vec3 point)
{
    sorted_vertex *found = bsearch(&(sorted_vertex){.key = key_of(point)}, sorted, mesh->n_vertices,
                                   sizeof *sorted, compare_keys);
    return found && vec3_distance(point, vertex_position(mesh, found->vertex)) < CLOSE ? found : NULL;
}

static vec3 reference_corner(int corner)
{
    return (vec3){{corner & 1, corner >> 1 & 1, corner >> 2}};
}

/** Tries the points of each cell whose coordinates are multiples of a quarter. */
static void find_hanging(const sumac_mesh *mesh, sorted_vertex *sorted)
{
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (int i = 0; i < int_power(5, mesh->dim); i++) {
            const int at[3] = {i % 5, i / 5 % 5, i / 25}, bits = at[0] | at[1] | at[2];
            sorted_vertex *found =
                vertex_at(mesh, sorted, mapped(mesh, cell, (vec3){{at[0] / 4.0, at[1] / 4.0, at[2] / 4.0}}));
            assert_false(found && bits & 1);
            if (found && bits & 2) found->hangs = true;
        }
}

static bool mask_covers(int dim, unsigned mask, int corner)
{
    const unsigned steps = corner ^ (mask & 7);
    bool covered = false;
    for (int a = 0; a < dim; a++)
        covered |= (mask & SUMAC_MASK_FACE(a) && !(steps >> a & 1)) ||
                   (mask & SUMAC_MASK_EDGE(a) && steps == 1U << a);
    return covered && steps != 0;
}

/** A point off the middle of the fine edge or face is where the mask says on the coarse one. */
static void check_link(const sumac_mesh *mesh, const mesh_link *link)
{
    const unsigned mask = mesh->masks[link->cell];
    vec3 fine = reference_corner(link->corners[0]), coarse = reference_corner(link->source_corners[0]);
    for (int k = 0; k < link->dim; k++) {
        const int axis = __builtin_ctz(link->corners[0] ^ link->corners[1 << k]);
        const double t = k ? 0.2 : 0.7;
        fine.x[axis] = t;
        coarse = vec3_add(coarse, (t + (mask >> axis & 1)) / 2,
                          vec3_minus(reference_corner(link->source_corners[1 << k]),
                                     reference_corner(link->source_corners[0])));
    }
    assert_near(vec3_distance(mapped(mesh, link->cell, fine), mapped(mesh, link->source, coarse)), 0, CLOSE);
}

static void check_boundary(const sumac_mesh *mesh, sumac_index cell, const sumac_mesh_info *info)
{
    for (int side = 0; side < 2 * mesh->dim; side++) {
        vec3 middle = {{0.5, 0.5, 0.5}};
        middle.x[side / 2] = side & 1;
        middle = mapped(mesh, cell, middle);
        bool outside = false;
        for (int a = 0; a < mesh->dim; a++)
            outside |= middle.x[a] < info->lower[a] + CLOSE || middle.x[a] > info->upper[a] - CLOSE;
        assert_int_equal(side_is_boundary(mesh, (mesh_side){cell, side}), outside);
    }
}

void assert_hanging_fits_geometry(const sumac_mesh *mesh)
{
    sorted_vertex *sorted = test_calloc(mesh->n_vertices, sizeof *sorted);
    for (sumac_index v = 0; v < mesh->n_vertices; v++)
        sorted[v] = (sorted_vertex){.key = key_of(vertex_position(mesh, v)), .vertex = v};
    qsort(sorted, mesh->n_vertices, sizeof *sorted, compare_keys);
    find_hanging(mesh, sorted);
    const sumac_mesh_info info = info_of(mesh);
    int64_t link = 0;
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        const unsigned mask = mesh->masks ? mesh->masks[cell] : 0;
        for (int corner = 0; corner < 1 << mesh->dim; corner++) {
            const sorted_vertex *found =
                vertex_at(mesh, sorted, mapped(mesh, cell, reference_corner(corner)));
            assert_true(found && found->vertex == vertices_of(mesh, cell)[corner]);
            assert_true(found && found->hangs == mask_covers(mesh->dim, mask, corner));
        }
        for (int bit = 0; bit < __builtin_popcount(mask >> 3); bit++, link++) {
            assert_int_equal(mesh->hanging_links[link].cell, cell);
            check_link(mesh, &mesh->hanging_links[link]);
        }
        check_boundary(mesh, cell, &info);
    }
    assert_int_equal(link, mesh->n_hanging_links);
    test_free(sorted);
}

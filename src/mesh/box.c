/* A box, straight or perturbed: a grid of squares or cubes, each of which is one cell or several. */
#include <inttypes.h>

#include "core/integers.h"
#include "core/options.h"
#include "core/threads.h"
#include "mesh/stages.h"

/** Also fills in the defaults, and makes a 2D box one cell high. */
static sumac_status check_options(sumac_box_options *box)
{
    if (box->dim != 2 && box->dim != 3)
        return FAIL(SUMAC_ERROR_ARGUMENT, "a box's dim is %d: set it to 2 or 3", box->dim);
    if (!(box->perturb >= 0 && box->perturb < 1))
        return FAIL(SUMAC_ERROR_ARGUMENT, "a box's perturb is %g: it must be at least 0 and less than 1",
                    box->perturb);
    if (box->dim == 2) box->cells[2] = 1;
    bool unit = true;
    for (int a = 0; a < 3; a++) unit &= box->lower[a] == 0 && box->upper[a] == 0;
    for (int a = 0; a < box->dim; a++) {
        if (unit) box->upper[a] = 1;
        if (box->cells[a] < 0)
            return FAIL(SUMAC_ERROR_ARGUMENT, "a box's number of cells along %c is negative: %" PRId64,
                        'x' + a, box->cells[a]);
        if (!(box->lower[a] < box->upper[a]) || !isfinite(box->upper[a] - box->lower[a]))
            return FAIL(SUMAC_ERROR_ARGUMENT,
                        "a box reaches from %g to %g along %c: both must be finite, and lower below upper",
                        box->lower[a], box->upper[a], 'x' + a);
    }
    return SUMAC_OK;
}

enum {
    CENTRE = MAX_CORNERS /* in place of a cube's corner: a vertex that is added at the mean of them */
};

/** How each cube of the grid is cut into cells. The first cut of each dimension is the default. Opposite
 * sides of a cube are cut alike, so cubes fit each other, also across a periodic pair. */
typedef struct {
    const reference_cell *cube, *shape;
    double safe_perturb; /* up to this, every Jacobian stays diagonally dominant in the cube's axes */
    int n_cells;
    uint8_t corners[6][MAX_CORNERS]; /* [cell]: the cube's corner for each of its own */
} cube_cut;

// clang-format off
static const cube_cut CUTS[] = {
    {&reference_quadrilateral, &reference_quadrilateral, 0.5, 1, {{0, 1, 2, 3}}},
    {&reference_quadrilateral, &reference_triangle, 0.5, 2, {{0, 1, 3}, {0, 3, 2}}},
    {&reference_hexahedron, &reference_hexahedron, 0.33, 1, {{0, 1, 2, 3, 4, 5, 6, 7}}},
    {&reference_hexahedron, &reference_prism, 0.33, 2, {{0, 1, 3, 4, 5, 7}, {0, 3, 2, 4, 7, 6}}},
    {&reference_hexahedron, &reference_tetrahedron, 0.33, 6,
     {{0, 1, 3, 7}, {0, 3, 2, 7}, {0, 2, 6, 7}, {0, 6, 4, 7}, {0, 4, 5, 7}, {0, 5, 1, 7}}},
    {&reference_hexahedron, &reference_pyramid, 0.25, 6,
     {{0, 2, 4, 6, CENTRE}, {1, 5, 3, 7, CENTRE}, {0, 4, 1, 5, CENTRE},
      {2, 3, 6, 7, CENTRE}, {0, 1, 2, 3, CENTRE}, {4, 6, 5, 7, CENTRE}}}};
// clang-format on

static bool adds_centres(const cube_cut *cut)
{
    return cut->corners[0][shape_corners(cut->shape) - 1] == CENTRE;
}

static sumac_status choose_cut(const sumac_box_options *box, const cube_cut **cut)
{
    const sumac_cell_type type = (sumac_cell_type)box->cell_type;
    const reference_cell *shape = type == box->cell_type ? reference_cell_of(type) : NULL;
    for (*cut = CUTS; *cut < CUTS + sizeof CUTS / sizeof *CUTS; ++*cut)
        if ((*cut)->cube->dim == box->dim && (!box->cell_type || (*cut)->shape == shape)) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_UNSUPPORTED, "a box in %dD cannot be made of %s", box->dim,
                shape ? shape->plural : "an unknown cell type");
}

/** Refuses a box that is too large before anything is allocated. Edges outnumber the cubes' faces. */
static sumac_status count_entities(const sumac_box_options *box, const cube_cut *cut, raw_mesh *raw,
                                   int64_t *most_face_tags)
{
    const int64_t *n = box->cells, n_cubes = size_product(size_product(n[0], n[1]), n[2]);
    raw->blocks[0] = (raw_block){cut->shape, 1, size_product(n_cubes, cut->n_cells), NULL};
    const sumac_status status = mesh_check_cell_count(cut->shape, raw->blocks[0].n_cells);
    if (status || n_cubes == 0) return status;
    raw->n_points = (n[0] + 1) * (n[1] + 1) * (box->dim == 3 ? n[2] + 1 : 1);
    int64_t edges = 0;
    for (int a = 0; a < box->dim; a++) {
        edges += raw->n_points / (n[a] + 1) * n[a];
        *most_face_tags += 4 * (n_cubes / n[a]); /* no cut makes more than two faces of a cube's side */
    }
    if (adds_centres(cut)) raw->n_points += n_cubes;
    sumac_index narrow = 0;
    return index_narrow(edges, "edges", &narrow);
}

/** In [-1/2, 1/2), and a function of its arguments alone. */
static double jitter(uint64_t seed, uint64_t counter)
{
    return (double)(bits_mix(bits_mix(seed) + (counter + 1) * 0x9e3779b97f4a7c15U) >> 11) * 0x1p-53 - 0.5;
}

static void fill_point(const sumac_box_options *box, int64_t point, double *x)
{
    const int64_t *n = box->cells;
    const int64_t at[3] = {point % (n[0] + 1), point / (n[0] + 1) % (n[1] + 1),
                           point / (n[0] + 1) / (n[1] + 1)};
    bool inner = true;
    for (int a = 0; a < box->dim; a++) inner = inner && at[a] > 0 && at[a] < n[a];
    for (int a = 0; a < box->dim; a++) {
        /* Fused by hand, or compilers that fuse on their own would give other bits. */
        const double steps = fma(inner ? box->perturb : 0, jitter(box->seed, 3 * point + a), (double)at[a]);
        x[a] = at[a] == n[a] ? box->upper[a]
                             : fma(steps / (double)n[a], box->upper[a] - box->lower[a], box->lower[a]);
    }
}

/** Tags the sides of a cube's cells that lie in one of its own sides. */
static void tag_sides(const cube_cut *cut, int cube_side, int64_t first_cell, raw_mesh *raw)
{
    const unsigned in_side = entity_corner_bits(shape_side(cut->cube, cube_side));
    for (int64_t cell = 0; cell < cut->n_cells; cell++) {
        unsigned corners = 0;
        for (int k = 0; k < shape_corners(cut->shape); k++)
            corners |= (in_side >> cut->corners[cell][k] & 1) << k;
        const int side = shape_find_entity(cut->shape, raw->dim - 1, corners);
        if (side >= 0)
            raw->face_tags[raw->n_face_tags++] = (raw_face_tag){
                .corners = {-1}, .cell = first_cell + cell, .side = side, .tag = cube_side + 1};
    }
}

/** The cube's centre, if it has one, is the point `first_centre + cube`. */
static void fill_cube(const sumac_box_options *box, const cube_cut *cut, int64_t cube, int64_t first_centre,
                      raw_mesh *raw)
{
    const int64_t *n = box->cells, at[3] = {cube % n[0], cube / n[0] % n[1], cube / n[0] / n[1]};
    int64_t points[CENTRE + 1] = {[CENTRE] = first_centre + cube};
    for (int k = 0; k < shape_corners(cut->cube); k++) {
        points[k] = ((at[2] + (k >> 2)) * (n[1] + 1) + at[1] + (k >> 1 & 1)) * (n[0] + 1) + at[0] + (k & 1);
        for (int a = 0; adds_centres(cut) && a < 3; a++)
            raw->points[3 * points[CENTRE] + a] += raw->points[3 * points[k] + a] / 8;
    }
    int64_t *next = raw->blocks[0].cells + cube * cut->n_cells * shape_corners(cut->shape);
    for (int cell = 0; cell < cut->n_cells; cell++)
        for (int k = 0; k < shape_corners(cut->shape); k++) *next++ = points[cut->corners[cell][k]];
}

static void fill_grid(const sumac_box_options *box, const cube_cut *cut, raw_mesh *raw)
{
    const int64_t *n = box->cells, n_cubes = raw->blocks[0].n_cells / cut->n_cells,
                  n_corners = raw->n_points - (adds_centres(cut) ? n_cubes : 0);
#pragma omp parallel num_threads(threads_if(raw->n_points > MESH_PARALLEL_MINIMUM))
    {
#pragma omp for
        for (int64_t point = 0; point < n_corners; point++)
            fill_point(box, point, raw->points + point * box->dim);
#pragma omp for
        for (int64_t cube = 0; cube < n_cubes; cube++) fill_cube(box, cut, cube, n_corners, raw);
    }
    for (int64_t cube = 0; cube < n_cubes; cube++) {
        const int64_t at[3] = {cube % n[0], cube / n[0] % n[1], cube / n[0] / n[1]};
        for (int side = 0; side < shape_sides(cut->cube); side++)
            if (at[side / 2] == (side & 1 ? n[side / 2] - 1 : 0))
                tag_sides(cut, side, cube * cut->n_cells, raw);
    }
}

sumac_status sumac_mesh_create_box(const sumac_box_options *options, sumac_mesh **mesh)
{
    if (!mesh) return REQUIRE(mesh);
    *mesh = NULL;
    sumac_box_options box;
    const cube_cut *cut = NULL;
    int64_t most_face_tags = 0;
    sumac_status status = OPTIONS_READ(box, options);
    raw_mesh raw = {.dim = box.dim, .conforming = true, .n_blocks = 1};
    if (!status) status = check_options(&box);
    if (!status) status = choose_cut(&box, &cut);
    if (!status) status = count_entities(&box, cut, &raw, &most_face_tags);
    if (!status) status = ALLOCATE(raw.points, raw.n_points * box.dim);
    if (!status) status = ALLOCATE(raw.blocks[0].cells, raw.blocks[0].n_cells * shape_corners(cut->shape));
    if (!status) status = ALLOCATE(raw.face_tags, most_face_tags);
    if (!status) fill_grid(&box, cut, &raw);
    if (!status) status = mesh_build(&raw, mesh, NULL);
    if (status == SUMAC_ERROR_MESH && cut && box.perturb > cut->safe_perturb)
        error_set(
            "a box's perturb of %g is too large for %s: it leaves a cell tangled or inverted. Lower it: "
            "up to %g, that cannot happen",
            box.perturb, cut->shape->plural, cut->safe_perturb);
    raw_mesh_free(&raw);
    return status;
}

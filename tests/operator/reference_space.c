/* The matrix C, from positions alone. A cell's node is the unknown that lies at its place. If there is none,
 * the node hangs, and takes the value that a neighbour's shape functions give there. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sumac/sumac.h>

#include "operator/reference.h"
#include "support/support.h"

/* Test meshes have cells and coordinates within a few powers of ten of 1. */
static const double same_place = 1e-9;

static void read_block(const sumac_mesh *mesh, reference_space *space)
{
    sumac_block_info info = {.size = sizeof info};
    assert_ok(sumac_mesh_get_block(mesh, space->n_blocks, &info));
    reference_block *block = &space->blocks[space->n_blocks++];
    *block = (reference_block){info.first_cell, info.cells, reference_tensor_size(&space->nodes, space->dim),
                               .n_geometry_nodes = space->geometry_nodes_per_cell};
    if (info.cell_type != SUMAC_QUADRILATERAL && info.cell_type != SUMAC_HEXAHEDRON) {
        block->element = reference_element_create(info.cell_type, space->nodes.n - 1);
        block->geometry = reference_element_create(info.cell_type, space->geometry_nodes.n - 1);
        block->n_nodes = reference_element_size(block->element);
        block->n_geometry_nodes = reference_element_size(block->geometry);
    }
    if (block->n_nodes > space->nodes_per_cell) space->nodes_per_cell = block->n_nodes;
}

/* Of the element, or without one of the tensor product. */
static void find_node(const reference_element *e, const reference_rule *line, int dim, int node, double xi[3])
{
    if (e)
        memcpy(xi, reference_element_node(e, node), 3 * sizeof *xi);
    else
        reference_tensor_point(line, dim, node, xi);
}

static void read_mesh(const sumac_mesh *mesh, const sumac_mesh_info *info, reference_space *space)
{
    const int degree = info->geometry_degree;
    space->geometry_nodes.n = degree + 1;
    for (int i = 0; i <= degree; i++) space->geometry_nodes.points[i] = (double)i / degree;
    const int per_cell = reference_tensor_size(&space->geometry_nodes, space->dim);
    space->geometry_nodes_per_cell = per_cell;
    while (space->n_blocks < info->blocks) read_block(mesh, space);
    space->geometry = reference_allocate(space->n_cells * per_cell, sizeof *space->geometry);
    for (int64_t cell = 0; cell < space->n_cells; cell++) {
        const reference_block *block = reference_block_of(space, cell);
        for (int node = 0; node < block->n_geometry_nodes; node++) {
            double xi[3];
            find_node(block->geometry, &space->geometry_nodes, space->dim, node, xi);
            assert_ok(sumac_mesh_map_points(mesh, cell, 1, xi, space->geometry[cell * per_cell + node]));
        }
    }
}

static void read_positions(const sumac_space *source, reference_space *space)
{
    const int64_t length = space->n_unknowns * space->dim;
    double *flat = reference_allocate(length, sizeof *flat);
    assert_ok(sumac_space_get_positions(source, flat, length));
    space->positions = reference_allocate(space->n_nodes, sizeof *space->positions);
    for (int64_t node = 0; node < space->n_nodes; node++)
        memcpy(space->positions[node], flat + node * space->components * space->dim,
               space->dim * sizeof *flat);
    free(flat);
}

static bool has_node(const reference_space *space, int64_t row)
{
    return row % space->nodes_per_cell < reference_block_of(space, row / space->nodes_per_cell)->n_nodes;
}

/* The place of a row's node. */
static reference_point row_point(const reference_space *space, int64_t row)
{
    const int64_t cell = row / space->nodes_per_cell;
    double xi[3];
    find_node(reference_block_of(space, cell)->element, &space->nodes, space->dim,
              (int)(row % space->nodes_per_cell), xi);
    return reference_map(space, cell, xi);
}

static double distance(const double a[3], const double b[3])
{
    return fmax(fabs(a[0] - b[0]), fmax(fabs(a[1] - b[1]), fabs(a[2] - b[2])));
}

/* ---- Nodes that are unknowns: a search among the positions, sorted along a direction that no mesh favours
 * ---- */

typedef struct {
    double key;
    int64_t node;
} sorted_node;

static double sort_key(const double x[3])
{
    return 0.5 * x[0] + 0.1 * M_PI * x[1] + 0.1 * M_SQRT2 * x[2];
}

static int compare_keys(const void *a, const void *b)
{
    const double difference = ((const sorted_node *)a)->key - ((const sorted_node *)b)->key;
    return (difference > 0) - (difference < 0);
}

/* -1 if there is none. */
static int64_t node_at(const reference_space *space, const sorted_node *sorted, const double x[3])
{
    const double key = sort_key(x);
    int64_t low = 0;
    for (int64_t step = (int64_t)1 << 32; step > 0; step /= 2)
        if (low + step <= space->n_nodes && sorted[low + step - 1].key < key - same_place) low += step;
    for (; low < space->n_nodes && sorted[low].key <= key + same_place; low++)
        if (distance(space->positions[sorted[low].node], x) <= same_place) return sorted[low].node;
    return -1;
}

/* For each row, its node or -1. Every unknown must be met, so none is there twice. */
static int64_t *match_rows(const reference_space *space)
{
    sorted_node *sorted = reference_allocate(space->n_nodes, sizeof *sorted);
    for (int64_t node = 0; node < space->n_nodes; node++)
        sorted[node] = (sorted_node){sort_key(space->positions[node]), node};
    qsort(sorted, space->n_nodes, sizeof *sorted, compare_keys);

    const int64_t n_rows = space->n_cells * space->nodes_per_cell;
    int64_t *matches = reference_allocate(n_rows, sizeof *matches);
    bool *is_met = reference_allocate(space->n_nodes, sizeof *is_met);
    for (int64_t row = 0; row < n_rows; row++) {
        if (!has_node(space, row)) continue;
        matches[row] = node_at(space, sorted, row_point(space, row).x);
        if (matches[row] >= 0) is_met[matches[row]] = true;
    }
    for (int64_t node = 0; node < space->n_nodes; node++) assert_true(is_met[node]);
    free(is_met);
    free(sorted);
    return matches;
}

/* ---- The cells that touch a place ---- */

typedef struct {
    double lower[3], upper[3];
} bounds;

typedef struct {
    const reference_space *space;
    bounds *boxes; /* [n_cells] */
    int64_t cell;  /* whose neighbours these are */
    int64_t count; /* of `nearby` */
    int64_t *nearby;
    reference_jet *shapes; /* of the cell in which the last place was found */
} neighbours;

/* A curved cell bulges past its nodes. */
static bounds bounds_of(const reference_space *space, int64_t cell)
{
    bounds box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int i = 0; i < 3; i++) {
        for (int node = 0; node < space->geometry_nodes_per_cell; node++) {
            const double x = space->geometry[cell * space->geometry_nodes_per_cell + node][i];
            box.lower[i] = fmin(box.lower[i], x);
            box.upper[i] = fmax(box.upper[i], x);
        }
        const double margin =
            same_place + (space->geometry_nodes.n > 2 ? (box.upper[i] - box.lower[i]) / 8 : 0);
        box.lower[i] -= margin;
        box.upper[i] += margin;
    }
    return box;
}

static bool overlaps(const bounds *box, const double lower[3], const double upper[3])
{
    for (int i = 0; i < 3; i++)
        if (upper[i] < box->lower[i] || lower[i] > box->upper[i]) return false;
    return true;
}

static neighbours neighbours_create(const reference_space *space)
{
    neighbours search = {space,
                         reference_allocate(space->n_cells, sizeof(bounds)),
                         -1,
                         0,
                         reference_allocate(space->n_cells, sizeof(int64_t)),
                         reference_allocate(space->nodes_per_cell, sizeof(reference_jet))};
    for (int64_t cell = 0; cell < space->n_cells; cell++) search.boxes[cell] = bounds_of(space, cell);
    return search;
}

static void neighbours_destroy(neighbours *search)
{
    free(search->boxes);
    free(search->nearby);
    free(search->shapes);
}

static void neighbours_move_to(neighbours *search, int64_t cell)
{
    if (search->cell == cell) return;
    search->cell = cell;
    search->count = 0;
    for (int64_t other = 0; other < search->space->n_cells; other++)
        if (other != cell &&
            overlaps(&search->boxes[other], search->boxes[cell].lower, search->boxes[cell].upper))
            search->nearby[search->count++] = other;
}

/* Whether the cell holds x, by Newton's method; if so, sets the shapes there. */
static bool find_in_cell(neighbours *search, int64_t cell, const double x[3])
{
    const reference_space *space = search->space;
    if (!overlaps(&search->boxes[cell], x, x)) return false;
    double xi[3] = {0.5, 0.5, 0.5};
    double miss = INFINITY;
    for (int step = 0; step < 20 && miss > same_place; step++) {
        const reference_point at = reference_map(space, cell, xi);
        miss = distance(at.x, x);
        for (int a = 0; a < space->dim; a++)
            for (int i = 0; i < space->dim; i++) xi[a] += at.inverse_jacobian[a][i] * (x[i] - at.x[i]);
    }
    for (int a = 0; a < space->dim; a++) {
        if (!(miss <= same_place && xi[a] >= -same_place && xi[a] <= 1 + same_place)) return false;
        if (fabs(xi[a] - round(xi[a])) <= same_place) xi[a] = round(xi[a]);
    }
    reference_shapes(&space->nodes, space->dim, xi, search->shapes);
    return true;
}

/* ---- Rows of C ---- */

/* The terms of the value at x in the first neighbour whose shape functions there all belong to unknowns. */
static int hanging_terms(neighbours *search, const int64_t *matches, const double x[3], reference_term *terms)
{
    const int per_cell = search->space->nodes_per_cell;
    for (int64_t k = 0; k < search->count; k++) {
        if (!find_in_cell(search, search->nearby[k], x)) continue;
        int count = 0;
        bool all_are_unknowns = true;
        for (int i = 0; i < per_cell; i++) {
            if (search->shapes[i].value == 0) continue;
            terms[count] =
                (reference_term){matches[search->nearby[k] * per_cell + i], search->shapes[i].value};
            all_are_unknowns &= terms[count++].node >= 0;
        }
        if (all_are_unknowns) return count;
    }
    fail_msg("the node at (%g, %g, %g) is no unknown, and hangs on none", x[0], x[1], x[2]);
    return 0;
}

static void fill_rows(reference_space *space, const int64_t *matches)
{
    const int64_t n_rows = space->n_cells * space->nodes_per_cell;
    for (int64_t row = 0; row < n_rows; row++) space->n_hanging += matches[row] < 0;
    const int per_face = space->nodes_per_cell / space->nodes.n;
    space->row_start = reference_allocate(n_rows + 1, sizeof *space->row_start);
    space->terms = reference_allocate(n_rows + space->n_hanging * per_face + space->nodes_per_cell,
                                      sizeof *space->terms);

    neighbours search = neighbours_create(space);
    for (int64_t row = 0; row < n_rows; row++) {
        reference_term *terms = space->terms + space->row_start[row];
        int count = has_node(space, row);
        terms[0] = (reference_term){matches[row], 1};
        if (matches[row] < 0) {
            assert_true(space->n_blocks == 1 && !space->blocks->element); /* only tensor cells hang */
            neighbours_move_to(&search, row / space->nodes_per_cell);
            count = hanging_terms(&search, matches, row_point(space, row).x, terms);
            assert_in_range(count, 1, per_face);
        }
        space->row_start[row + 1] = space->row_start[row] + count;
    }
    neighbours_destroy(&search);
}

reference_space *reference_space_create(const sumac_space *source)
{
    sumac_space_info info = {.size = sizeof info};
    sumac_mesh_info mesh = {.size = sizeof mesh};
    assert_ok(sumac_space_get_info(source, &info));
    assert_ok(sumac_mesh_get_info(info.mesh, &mesh));
    assert_in_range(info.components, 1, REFERENCE_MAX_COMPONENTS);

    reference_space *space = reference_allocate(1, sizeof *space);
    *space = (reference_space){.dim = mesh.dim,
                               .components = info.components,
                               .n_cells = mesh.cells,
                               .n_nodes = info.unknowns / info.components,
                               .n_unknowns = info.unknowns,
                               .nodes = reference_rule_create(SUMAC_LOBATTO, info.degree + 1)};
    read_mesh(info.mesh, &mesh, space);
    read_positions(source, space);
    int64_t *matches = match_rows(space);
    fill_rows(space, matches);
    free(matches);
    return space;
}

void reference_space_destroy(reference_space *space)
{
    for (int b = 0; b < space->n_blocks; b++) {
        reference_element_destroy(space->blocks[b].element);
        reference_element_destroy(space->blocks[b].geometry);
    }
    free(space->geometry);
    free(space->positions);
    free(space->row_start);
    free(space->terms);
    free(space);
}

/* Of the first component. */
static double row_value(const reference_space *space, int64_t row, const double *x)
{
    double value = 0;
    for (int64_t t = space->row_start[row]; t < space->row_start[row + 1]; t++)
        value += space->terms[t].weight * x[space->terms[t].node * space->components];
    return value;
}

double reference_largest_jump(const reference_space *space, const double *x)
{
    const int per_cell = space->nodes_per_cell;
    neighbours search = neighbours_create(space);
    double largest = 0;
    for (int64_t row = 0; row < space->n_cells * per_cell; row++) {
        const reference_point at = row_point(space, row);
        neighbours_move_to(&search, at.cell);
        for (int64_t k = 0; k < search.count; k++) {
            if (!find_in_cell(&search, search.nearby[k], at.x)) continue;
            double jump = row_value(space, row, x);
            for (int i = 0; i < per_cell; i++)
                jump -= search.shapes[i].value * row_value(space, search.nearby[k] * per_cell + i, x);
            largest = fmax(largest, fabs(jump));
        }
    }
    neighbours_destroy(&search);
    return largest;
}

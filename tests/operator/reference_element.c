/* The reference's shape functions on triangles, tetrahedra, prisms and pyramids. Each side of such a cell is
 * where an affine function vanishes, and the Bernstein basis consists of products of powers of those. Only
 * the places of the nodes and the quadrature rules come from the library. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "element/element.h"
#include "operator/reference.h"
#include "support/support.h"

enum {
    MOST_FACTORS = 6
};

/* A factor is f[0] + f[1] x + f[2] y + f[3] z. The first belong to the sides, in their order. */
static const struct {
    int n_sides;
    double factors[MOST_FACTORS][4];
} shapes[] = {
    [SUMAC_TRIANGLE] = {3, {{1, -1, -1}, {0, 1}, {0, 0, 1}}},
    [SUMAC_TETRAHEDRON] = {4, {{1, -1, -1, -1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}},
    [SUMAC_PRISM] = {5, {{0, 0, 0, 1}, {0, 0, 1}, {0, 1}, {1, -1, -1}, {1, 0, 0, -1}}},
    [SUMAC_PYRAMID] = {5, {{0, 0, 0, 1}, {0, 0, 1}, {0, 1}, {1, -1, 0, -1}, {1, 0, -1, -1}, {1, 0, 0, -1}}},
};

/* All cells ask for the shape functions at the same places, in the same order. */
typedef struct known_place {
    struct known_place *next; /* in a ring */
    double xi[3];
    reference_jet jets[];
} known_place;

struct reference_element {
    sumac_cell_type type;
    int n;
    double (*nodes)[3];
    int (*powers)[MOST_FACTORS]; /* [n] */
    long double *coefficients;   /* [Bernstein function][shape function] */
    known_place *latest;
};

/* Whether these powers of the sides' factors make a Bernstein function. A pyramid's is divided by a power of
 * 1 - z, which this sets. */
static bool is_bernstein(sumac_cell_type type, int degree, int *e)
{
    if (type == SUMAC_PRISM) return e[0] + e[4] == degree && e[1] + e[2] + e[3] == degree;
    if (type != SUMAC_PYRAMID) return e[0] + e[1] + e[2] + e[3] == degree;
    e[5] = e[0] - degree;
    return e[0] + e[1] + e[4] == degree && e[0] + e[2] + e[3] == degree;
}

static void list_powers(reference_element *e, int degree)
{
    const int n_sides = shapes[e->type].n_sides;
    int count = 0;
    for (int code = 0; code < (int)pow(degree + 1, n_sides); code++) {
        int powers[MOST_FACTORS] = {0};
        for (int k = 0, rest = code; k < n_sides; k++, rest /= degree + 1) powers[k] = rest % (degree + 1);
        if (!is_bernstein(e->type, degree, powers)) continue;
        assert_true(count < e->n);
        memcpy(e->powers[count++], powers, sizeof powers);
    }
    assert_int_equal(count, e->n);
}

/* Sets the value and the gradient. At a pyramid's apex only the value has a meaning. */
static void bernstein(const reference_element *e, int m, const double xi[3], long double jet[4])
{
    jet[0] = 1;
    jet[1] = jet[2] = jet[3] = 0;
    for (int k = 0; k < MOST_FACTORS; k++) {
        const double *f = shapes[e->type].factors[k];
        const long double t =
            f[0] + (long double)f[1] * xi[0] + (long double)f[2] * xi[1] + (long double)f[3] * xi[2];
        for (int times = 0; times < e->powers[m][k]; times++)
            for (int a = 3; a >= 0; a--) jet[a] = jet[a] * t + (a ? jet[0] * f[a] : 0);
        for (int times = 0; times > e->powers[m][k] && t != 0; times--)
            for (int a = 0; a < 4; a++) jet[a] = (jet[a] - (a ? jet[0] * f[a] : 0)) / t;
    }
}

/* Inverts the matrix [node][Bernstein function] by Gauss-Jordan elimination. */
static void find_coefficients(reference_element *e)
{
    const ptrdiff_t n = e->n, width = 2 * n;
    long double *rows = reference_allocate(n * width, sizeof *rows), *end = rows + n * width, jet[4];
    for (int i = 0; i < n; i++) {
        for (int m = 0; m < n; m++) {
            bernstein(e, m, e->nodes[i], jet);
            rows[i * width + m] = jet[0];
        }
        rows[i * width + n + i] = 1;
    }
    for (int p = 0; p < n; p++) {
        long double *own = rows + p * width, *pivot = own;
        for (long double *row = own; row < end; row += width)
            pivot = fabsl(row[p]) > fabsl(pivot[p]) ? row : pivot;
        for (ptrdiff_t k = width - 1; k >= p; k--) {
            const long double scaled = pivot[k] / pivot[p];
            for (long double *row = rows; row < end && scaled != 0; row += width)
                if (row != pivot) row[k] -= scaled * row[p];
            pivot[k] = own[k];
            own[k] = scaled;
        }
    }
    for (int m = 0; m < n; m++) memcpy(e->coefficients + m * n, rows + m * width + n, n * sizeof *rows);
    free(rows);
}

reference_element *reference_element_create(sumac_cell_type type, int degree)
{
    const element *theirs = NULL;
    assert_ok(element_create(reference_cell_of(type), SUMAC_LAGRANGE, degree, &theirs));
    const int n = theirs->n_dofs;
    reference_element *e = reference_allocate(1, sizeof *e);
    *e = (reference_element){.type = type,
                             .n = n,
                             .nodes = reference_allocate(n, sizeof *e->nodes),
                             .powers = reference_allocate(n, sizeof *e->powers),
                             .coefficients = reference_allocate((int64_t)n * n, sizeof *e->coefficients)};
    memcpy(e->nodes, theirs->nodes, n * sizeof *e->nodes);
    element_destroy(theirs);
    list_powers(e, degree);
    find_coefficients(e);
    return e;
}

void reference_element_destroy(reference_element *e)
{
    if (!e) return;
    for (known_place *place = e->latest, *next = NULL; place; place = next) {
        next = place->next == e->latest ? NULL : place->next;
        free(place);
    }
    free(e->nodes);
    free(e->powers);
    free(e->coefficients);
    free(e);
}

int reference_element_size(const reference_element *e)
{
    return e->n;
}

const double *reference_element_node(const reference_element *e, int i)
{
    return e->nodes[i];
}

static known_place *tabulate(const reference_element *e, const double xi[3])
{
    known_place *place = reference_allocate(1, sizeof *place + e->n * sizeof *place->jets);
    long double(*jets)[4] = reference_allocate(e->n, sizeof *jets);
    memcpy(place->xi, xi, sizeof place->xi);
    for (int m = 0; m < e->n; m++) bernstein(e, m, xi, jets[m]);
    for (int i = 0; i < e->n; i++)
        for (int a = 0; a < 4; a++) {
            long double sum = 0;
            for (int m = 0; m < e->n; m++) sum += jets[m][a] * e->coefficients[(ptrdiff_t)m * e->n + i];
            *(a ? &place->jets[i].gradient[a - 1] : &place->jets[i].value) = (double)sum;
        }
    free(jets);
    return place;
}

const reference_jet *reference_element_shapes(reference_element *e, const double xi[3])
{
    known_place *place = e->latest;
    while (place && (place->xi[0] != xi[0] || place->xi[1] != xi[1] || place->xi[2] != xi[2]))
        place = place->next == e->latest ? NULL : place->next;
    if (!place) {
        place = tabulate(e, xi);
        place->next = e->latest ? e->latest->next : place;
        if (e->latest) e->latest->next = place;
    }
    e->latest = place;
    return place->jets;
}

int reference_element_sides(const reference_element *e)
{
    return shapes[e->type].n_sides;
}

reference_points reference_element_points(const reference_element *e, int side, int points)
{
    quadrature theirs;
    assert_ok(quadrature_on_side(reference_cell_of(e->type), side < 0 ? WHOLE_CELL : side, SUMAC_GAUSS,
                                 2 * points - 1, &theirs));
    reference_points ours = {theirs.n_points, .of = reference_allocate(theirs.n_points, sizeof *ours.of)};
    for (int q = 0; q < ours.n; q++) {
        memcpy(ours.of[q].xi, theirs.points + (ptrdiff_t)3 * q, sizeof ours.of[q].xi);
        ours.of[q].weight = theirs.weights[q];
    }
    for (int a = 0; a < 3 && side >= 0; a++) ours.normal[a] = -shapes[e->type].factors[side][1 + a];
    quadrature_free(&theirs);
    return ours;
}

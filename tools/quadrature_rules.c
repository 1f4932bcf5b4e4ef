/* Searches for a small symmetric quadrature rule on the triangle or the tetrahedron, with positive weights
 * and inner points, and prints it as rows for src/element/orbits.c:
 *
 *     cc -O3 -march=native tools/quadrature_rules.c -lm -o rules && ./rules DIM DEGREE TRIALS [SEED]
 *
 * A rule is a set of orbits, each of which has all permutations of one point's barycentric coordinates. It is
 * exact if it is so for the symmetric polynomials, of which there are few. The search is a random walk among
 * exact rules: a trial removes, adds, merges or splits orbits, and restores exactness by the method of
 * Levenberg and Marquardt.
 */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEGREE = 21,
    MOST_EQUATIONS = 128,
    MOST_ORBITS = 96,
    MOST_UNKNOWNS = 5 * MOST_ORBITS,
    PATIENCE = 4000 /* trials without a smaller rule, after which a walk starts anew */
};

typedef long double precise;

/** The unknowns are square roots, which keeps the weights positive and the points inside. */
typedef struct {
    int n;           /* distinct coordinates */
    int repeats[4];  /* of each */
    double roots[4]; /* the coordinates are in proportion to their squares */
    double share;    /* its square is the orbit's share of the volume */
} orbit;

typedef struct {
    int n;
    orbit orbits[MOST_ORBITS];
} candidate;

/** An orthonormal basis of the symmetric polynomials, which the power sums of degree 2 to dim + 1 generate.
 * Function k is the sum number generator[k] times function parent[k], less recurrence[k][j] times each
 * earlier function j, over recurrence[k][k]. */
typedef struct {
    int dim, degree, n;
    int generator[MOST_EQUATIONS], parent[MOST_EQUATIONS];
    double recurrence[MOST_EQUATIONS][MOST_EQUATIONS];
    precise means[MOST_EQUATIONS]; /* 1, 0, 0, ... but for the rounding of the recurrence */
} equations;

/** A rule's errors, and their derivatives by each orbit's share and roots. */
typedef struct {
    int n_unknowns;
    double norm, errors[MOST_EQUATIONS], slopes[MOST_UNKNOWNS][MOST_EQUATIONS];
} linearization;

static uint64_t random_state;

static double uniform(void)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return ((double)(random_state >> 12) + 0.5) / 0x1p52;
}

static int pick(int n)
{
    return (int)(n * uniform());
}

static int orbit_size(int dim, const orbit *o)
{
    static const int factorial[] = {1, 1, 2, 6, 24};
    int size = factorial[dim + 1];
    for (int i = 0; i < o->n; i++) size /= factorial[o->repeats[i]];
    return size;
}

static int count_points(int dim, const candidate *rule)
{
    int count = 0;
    for (int k = 0; k < rule->n; k++) count += orbit_size(dim, &rule->orbits[k]);
    return count;
}

static int count_freedom(const candidate *rule)
{
    int count = 0;
    for (int k = 0; k < rule->n; k++) count += rule->orbits[k].n;
    return count;
}

/** Lists all dim + 1 coordinates. */
static void orbit_point(const orbit *o, precise *point)
{
    precise total = 0;
    for (int i = 0; i < o->n; i++) total += (precise)o->repeats[i] * o->roots[i] * o->roots[i];
    for (int i = 0; i < o->n; i++)
        for (int r = 0; r < o->repeats[i]; r++) *point++ = (precise)o->roots[i] * o->roots[i] / total;
}

static precise power_sum(int dim, int generator, const precise *point)
{
    precise sum = 0;
    for (int i = 0; i <= dim; i++) {
        const precise x = point[i] - 1.0L / (dim + 1);
        sum += x * x * (generator > 0 ? x : 1) * (generator > 1 ? x : 1);
    }
    return sum;
}

/** Function k at a point, from the earlier `values` there. */
static precise next_value(const equations *e, int k, const precise *point, const precise *values)
{
    precise value = k ? power_sum(e->dim, e->generator[k], point) * values[e->parent[k]] : 1;
    for (int j = 0; j < k; j++) value -= e->recurrence[k][j] * values[j];
    return value / e->recurrence[k][k];
}

/** Point i of the Gauss rule on [0, 1]. */
static precise gauss_point(int n, int i, precise *weight)
{
    precise z = cos(M_PI * (i + 0.75) / (n + 0.5)), slope = 1;
    for (int step = 0; step < 6; step++) {
        precise value = 1, before = 0;
        for (int k = 0; k < n; k++) {
            const precise next = ((2 * k + 1) * z * value - k * before) / (k + 1);
            before = value;
            value = next;
        }
        slope = n * (before - z * value) / (1 - z * z);
        z -= value / slope;
    }
    *weight = 1 / ((1 - z * z) * slope * slope);
    return (1 + z) / 2;
}

typedef struct {
    precise point[4], weight, values[MOST_EQUATIONS];
} sample;

/** Sample q of a collapsed Gauss rule with n points on each axis. The weights sum to 1. */
static void place_sample(int dim, int n, int q, sample *at)
{
    precise left = 1, weight = 0;
    at->weight = 1;
    for (int a = 0; a < dim; a++, q /= n) {
        at->point[a] = left * gauss_point(n, q % n, &weight);
        at->weight *= (a + 1) * left * weight;
        left -= at->point[a];
    }
    at->point[dim] = left;
}

/** Lists the products of power sums by their degree. */
static void list_functions(equations *e)
{
    int numbers[MOST_DEGREE][MOST_DEGREE][MOST_DEGREE] = {0};
    for (int degree = 0; degree <= e->degree; degree++)
        for (int k = 0; 4 * k <= (e->dim == 3 ? degree : 0); k++)
            for (int j = 0; 3 * j + 4 * k <= degree; j++) {
                if ((degree - 3 * j) % 2) continue;
                const int i = (degree - 3 * j - 4 * k) / 2, g = i ? 0 : j ? 1 : 2;
                e->generator[e->n] = g;
                e->parent[e->n] = degree ? numbers[i - (g == 0)][j - (g == 1)][k - (g == 2)] : 0;
                numbers[i][j][k] = e->n++;
            }
}

/** Gram and Schmidt's method. The passes find the overlaps, the norm and the mean. Returns false if memory is
 * short. */
static bool orthonormalize(equations *e)
{
    const int n = e->degree + 2, count = n * n * (e->dim == 3 ? n : 1);
    sample *samples = calloc(count, sizeof *samples);
    if (!samples) return false;
    for (int q = 0; q < count; q++) place_sample(e->dim, n, q, &samples[q]);
    for (int k = 0; k < e->n; k++) {
        double *row = e->recurrence[k];
        row[k] = 1;
        for (int pass = 0; pass < 3; pass++) {
            precise products[MOST_EQUATIONS] = {0};
            for (sample *at = samples; at < samples + count; at++) {
                at->values[k] = next_value(e, k, at->point, at->values);
                for (int j = 0; j <= (pass < 2 ? k : 0); j++)
                    products[j] += at->weight * at->values[k] * at->values[j];
            }
            for (int j = 0; pass == 0 && j < k; j++) row[j] = (double)products[j];
            if (pass == 1) row[k] = (double)sqrtl(products[k]);
            e->means[k] = products[0];
        }
    }
    free(samples);
    return true;
}

/** The power sums at an orbit, and their derivatives by its roots. */
static void differentiate_sums(int dim, const orbit *o, double sums[3], double slopes[4][3])
{
    double total = 0, mean[3] = {0};
    for (int i = 0; i < o->n; i++) total += o->repeats[i] * o->roots[i] * o->roots[i];
    sums[0] = sums[1] = sums[2] = 0;
    for (int i = 0; i < o->n; i++) {
        const double coordinate = o->roots[i] * o->roots[i] / total, x = coordinate - 1.0 / (dim + 1);
        double power = x;
        for (int g = 0; g < 3; g++) {
            sums[g] += o->repeats[i] * power * x;
            slopes[i][g] = (g + 2) * power;
            mean[g] += o->repeats[i] * coordinate * slopes[i][g];
            power *= x;
        }
    }
    for (int i = 0; i < o->n; i++)
        for (int g = 0; g < 3; g++)
            slopes[i][g] = 2 * o->repeats[i] * o->roots[i] / total * (slopes[i][g] - mean[g]);
}

static void linearize(const equations *e, const candidate *rule, linearization *out)
{
    /* [function][orbit]: the value, and the derivative by each power sum */
    static double jets[MOST_EQUATIONS][4 * MOST_ORBITS];
    double sums[MOST_ORBITS][3], chain[MOST_ORBITS][4][3];
    const int width = 4 * rule->n;
    for (int o = 0; o < rule->n; o++) differentiate_sums(e->dim, &rule->orbits[o], sums[o], chain[o]);
    out->norm = 0;
    for (int k = 0; k < e->n; k++) {
        const double *parent = jets[e->parent[k]], *row = e->recurrence[k];
        double own[4 * MOST_ORBITS];
        for (int i = 0; i < width; i++) own[i] = k ? sums[i / 4][e->generator[k]] * parent[i] : i % 4 == 0;
        for (int i = 0; k && i < width; i += 4) own[i + 1 + e->generator[k]] += parent[i];
        for (int j = 0; j < k; j++)
            for (int i = 0; i < width; i++) own[i] -= row[j] * jets[j][i];
        for (int i = 0; i < width; i++) jets[k][i] = own[i] * (1 / row[k]);
        out->errors[k] = -(double)e->means[k];
        out->n_unknowns = 0;
        for (int64_t o = 0; o < rule->n; o++) {
            const double share = rule->orbits[o].share, *jet = &jets[k][4 * o];
            out->errors[k] += share * share * jet[0];
            out->slopes[out->n_unknowns++][k] = 2 * share * jet[0];
            for (int i = 0; i < rule->orbits[o].n; i++)
                out->slopes[out->n_unknowns++][k] =
                    share * share *
                    (jet[1] * chain[o][i][0] + jet[2] * chain[o][i][1] + jet[3] * chain[o][i][2]);
        }
        out->norm += out->errors[k] * out->errors[k];
    }
    out->norm = sqrt(out->norm);
}

/** Solves (J J^T + damping) y = errors by elimination in the upper triangle, and moves the rule by -J^T y. */
static void take_step(int n, const linearization *at, double damping, candidate *rule)
{
    static double matrix[MOST_EQUATIONS][MOST_EQUATIONS];
    double y[MOST_EQUATIONS] = {0};
    for (int i = 0; i < n; i++) {
        double row[MOST_EQUATIONS] = {0};
        row[i] = damping;
        y[i] = at->errors[i];
        for (int u = 0; u < at->n_unknowns; u++)
            for (int j = i; j < n; j++) row[j] += at->slopes[u][i] * at->slopes[u][j];
        for (int k = 0; k < i; k++) {
            const double factor = matrix[k][i] / matrix[k][k];
            for (int j = i; j < n; j++) row[j] -= factor * matrix[k][j];
            y[i] -= factor * y[k];
        }
        memcpy(matrix[i], row, n * sizeof *row);
    }
    for (int i = n - 1; i >= 0; i--) {
        for (int j = i + 1; j < n; j++) y[i] -= matrix[i][j] * y[j];
        y[i] /= matrix[i][i];
    }
    int u = 0;
    for (orbit *o = rule->orbits; o < rule->orbits + rule->n; o++)
        for (int i = -1; i < o->n; i++, u++) {
            double step = 0;
            for (int k = 0; k < n; k++) step += at->slopes[u][k] * y[k];
            *(i < 0 ? &o->share : &o->roots[i]) -= step;
        }
}

/** Gives up when ten steps gain little. */
static bool make_exact(const equations *e, candidate *rule)
{
    static linearization both[2];
    linearization *now = both, *next = both + 1;
    linearize(e, rule, now);
    double damping = 1, earlier = INFINITY;
    for (int step = 0; step < 300 && now->norm > 1e-10; step++) {
        if (step % 10 == 0 && !(now->norm < 0.85 * earlier)) break;
        if (step % 10 == 0) earlier = now->norm;
        candidate moved = *rule;
        take_step(e->n, now, damping * now->norm + 1e-13, &moved);
        linearize(e, &moved, next);
        const bool better = next->norm < now->norm;
        damping *= better ? 0.4 : 5;
        if (!better) continue;
        *rule = moved;
        next = now;
        now = both + (now == both);
    }
    return now->norm <= 1e-10;
}

/** Newton's steps with errors in extended precision. Returns the largest error that remains. */
static double polish(const equations *e, candidate *rule)
{
    static linearization at;
    double largest = 0;
    for (int step = 0; step < 4; step++) {
        if (step) take_step(e->n, &at, 1e-13, rule);
        linearize(e, rule, &at);
        precise sums[MOST_EQUATIONS] = {0}, values[MOST_EQUATIONS] = {0}, point[4] = {0};
        for (const orbit *o = rule->orbits; o < rule->orbits + rule->n; o++) {
            orbit_point(o, point);
            for (int k = 0; k < e->n; k++)
                sums[k] += (values[k] = next_value(e, k, point, values)) * o->share * o->share;
        }
        largest = 0;
        for (int k = 0; k < e->n; k++)
            largest = fmax(largest, fabs(at.errors[k] = (double)(sums[k] - e->means[k])));
    }
    return largest;
}

/** Joins two of an orbit's coordinates, most often close ones. */
static void merge(orbit *o)
{
    int a = 0, b = 0;
    double least = INFINITY;
    for (int i = 0; i < o->n; i++)
        for (int j = i + 1; j < o->n; j++) {
            const double gap = fabs(fabs(o->roots[i]) - fabs(o->roots[j])) * uniform();
            if (gap >= least) continue;
            least = gap;
            a = i;
            b = j;
        }
    if (a == b) return;
    o->roots[a] = (fabs(o->roots[a]) + fabs(o->roots[b])) / 2;
    o->repeats[a] += o->repeats[b];
    o->roots[b] = o->roots[--o->n];
    o->repeats[b] = o->repeats[o->n];
}

static void split(orbit *o)
{
    const int i = pick(o->n);
    if (o->repeats[i] == 1) return;
    o->repeats[i] -= o->repeats[o->n] = 1 + pick(o->repeats[i] - 1);
    o->roots[o->n++] = o->roots[i] + 0.2 * (uniform() - 0.5);
}

static void add_orbit(int dim, double share, candidate *rule)
{
    if (rule->n == MOST_ORBITS) return;
    orbit *o = &rule->orbits[rule->n++];
    *o = (orbit){.n = dim + 1, .repeats = {1, 1, 1, 1}, .share = share};
    for (int i = 0; i <= dim; i++) o->roots[i] = 0.05 + 0.8 * uniform();
    for (int i = 0; i < dim; i++)
        if (uniform() < 0.45) merge(o);
}

static void mutate(int dim, candidate *rule)
{
    orbit *o = &rule->orbits[pick(rule->n)], *other = &rule->orbits[pick(rule->n)];
    const double choice = uniform();
    if (choice < 0.3 && rule->n > 1)
        *(fabs(o->share) < fabs(other->share) ? o : other) = rule->orbits[--rule->n];
    else if (choice < 0.6)
        merge(o);
    else if (choice < 0.7)
        split(o);
    else
        add_orbit(dim, 0.3 / sqrt(rule->n), rule);
}

/** The least coordinate, or the least weight over the mean if that is less. */
static double margin(int dim, const candidate *rule)
{
    double least = 1;
    for (const orbit *o = rule->orbits; o < rule->orbits + rule->n; o++) {
        precise point[4] = {0};
        orbit_point(o, point);
        for (int i = 0; i <= dim; i++) least = fmin(least, (double)point[i]);
        least = fmin(least, o->share * o->share / orbit_size(dim, o) * count_points(dim, rule));
    }
    return least;
}

/** Of two rules with as many points, that with the wider margin is better. */
static double cost(int dim, const candidate *rule)
{
    const double least = margin(dim, rule);
    return least > 1e-4 ? count_points(dim, rule) - least : INFINITY;
}

static candidate first_rule(const equations *e)
{
    candidate rule;
    do {
        rule.n = 0;
        while (count_freedom(&rule) < 2 * e->n + 2 && rule.n < MOST_ORBITS)
            add_orbit(e->dim, sqrt(1.0 / e->n), &rule);
    } while (!make_exact(e, &rule));
    return rule;
}

/** A neighbour with no fewer unknowns than there are equations, and seldom with many more points. */
static candidate propose(const equations *e, const candidate *rule)
{
    for (;;) {
        candidate next = *rule;
        for (int edits = 1 + pick(4); edits > 0; edits--) mutate(e->dim, &next);
        const double growth = count_points(e->dim, &next) - count_points(e->dim, rule);
        if (count_freedom(&next) >= e->n && (growth < 0 || uniform() < 0.1 * exp(-growth / (3 * e->dim - 4))))
            return next;
    }
}

static candidate search(const equations *e, long trials)
{
    candidate rule = first_rule(e), best = rule;
    int fewest = count_points(e->dim, &rule); /* in this walk */
    for (long trial = 0, last_gain = 0; trial < trials; trial++) {
        const bool anew = trial - last_gain > PATIENCE;
        candidate next = anew ? first_rule(e) : propose(e, &rule);
        if (!make_exact(e, &next)) continue;
        rule = next;
        if (anew || count_points(e->dim, &rule) < fewest) {
            fewest = count_points(e->dim, &rule);
            last_gain = trial;
        }
        if (cost(e->dim, &rule) < cost(e->dim, &best)) best = rule;
    }
    return best;
}

static void print_rule(const equations *e, const candidate *rule)
{
    for (const orbit *o = rule->orbits; o < rule->orbits + rule->n; o++) {
        precise point[4] = {0};
        orbit_point(o, point);
        const precise weight = (precise)o->share * o->share / orbit_size(e->dim, o) / (e->dim == 3 ? 6 : 2);
        printf("    {%d, %.17g, {", e->degree, (double)weight);
        for (int i = 0; i <= e->dim; i++) printf("%.17g%s", (double)point[i], i < e->dim ? ", " : "}},\n");
    }
}

int main(int argc, char **argv)
{
    static equations e;
    long numbers[4] = {0};
    for (int k = 1; k < argc && k <= 4; k++) numbers[k - 1] = strtol(argv[k], NULL, 10);
    if (argc > 5 || numbers[0] < 2 || numbers[0] > 3 || numbers[1] < 1 || numbers[1] > MOST_DEGREE ||
        numbers[2] < 1) {
        fprintf(stderr, "usage: %s DIM DEGREE TRIALS [SEED], with DIM 2 or 3 and DEGREE 1 to %d\n", argv[0],
                MOST_DEGREE);
        return 2;
    }
    e.dim = (int)numbers[0];
    e.degree = (int)numbers[1];
    random_state = numbers[3];
    list_functions(&e);
    if (!orthonormalize(&e)) {
        fprintf(stderr, "out of memory\n");
        return 1;
    }
    candidate best = search(&e, numbers[2]);
    const double error = polish(&e, &best);
    if (!(error < 1e-13) || isinf(cost(e.dim, &best))) {
        fprintf(stderr, "no rule was found (error %.1e): give more trials or another seed\n", error);
        return 1;
    }
    printf("    /* points: %d, trials: %ld, seed: %ld */\n", count_points(e.dim, &best), numbers[2],
           numbers[3]);
    print_rule(&e, &best);
    fprintf(stderr, "%d points, error %.1e, margin %.1e\n", count_points(e.dim, &best), error,
            margin(e.dim, &best));
    return 0;
}

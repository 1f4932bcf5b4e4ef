#include <math.h>

#include "linalg/fused.h"
#include "linalg/vectors.h"

enum {
    LENGTH = 25013,
    ITERATIONS = 12
};

static const double a = 0.75;
static const double b = -1.5;
static const double c = 0.25;

/* From the old entries `v`, the new first two and the terms of the sums. */
static void expect(fused_kind kind, const double *v, double *out, double *terms)
{
    const bool adds = kind == FUSED_ADD_SQUARE || kind == FUSED_ADD_DOT || kind == FUSED_JACOBI_RESIDUAL;
    out[0] = adds || kind == FUSED_DIRECTION || kind == FUSED_JACOBI_DIRECTION ? v[0] + a * v[1] : v[0];
    out[1] = v[1];
    if (kind == FUSED_DIRECTION) out[1] = v[2] + b * v[1];
    if (kind == FUSED_JACOBI_DIRECTION) out[1] = v[3] * v[2] + b * v[1];
    if (kind == FUSED_RELAX || kind == FUSED_CHEBYSHEV) out[0] = a * v[1] + b * v[2] * (v[3] - v[4]);
    if (kind == FUSED_CHEBYSHEV) out[0] += c * v[5];
    terms[0] = out[0] * (kind == FUSED_TWO_DOTS ? v[1] : kind == FUSED_ADD_DOT ? v[2] : out[0]);
    terms[1] = out[0] * v[2] * (kind == FUSED_TWO_DOTS ? 1 : out[0]);
}

static void assert_kernel(fused_kind kind, sumac_precision precision)
{
    sumac_vector *scalars = vector_of((double[]){3, 4}, 2, SUMAC_FLOAT64);
    const double *on_device = scalars->data;
    fused_call call = {
        .coefficients = {{1, on_device, on_device + 1}, {-0.5, on_device, NULL}, {1, NULL, on_device + 1}},
        .sums = scalars->data};
    double *before[FUSED_VECTORS];
    for (int k = 0; k < FUSED_VECTORS; k++) {
        call.vectors[k] = random_vector(device, LENGTH, precision, (uint64_t)k + 1);
        before[k] = values_of(call.vectors[k]);
    }
    assert_ok(fused_run(kind, &call));
    double *after[] = {values_of(call.vectors[0]), values_of(call.vectors[1]), values_of(scalars)};
    long double sums[2] = {0};
    for (int i = 0; i < LENGTH; i++) {
        double v[FUSED_VECTORS], out[2], terms[2];
        for (int k = 0; k < FUSED_VECTORS; k++) v[k] = before[k][i];
        expect(kind, v, out, terms);
        for (int k = 0; k < 2; k++) {
            assert_near(after[k][i], out[k], 8 * epsilon_of(precision) * (1 + fabs(out[k])));
            sums[k] += terms[k];
        }
    }
    for (int k = 0; k < 2 && k < fused_signature_of(kind).sums; k++)
        assert_near(after[2][k], (double)sums[k], 8 * epsilon_of(precision) * LENGTH);
    for (int k = 0; k < FUSED_VECTORS; k++) {
        free(before[k]);
        sumac_vector_destroy((sumac_vector *)call.vectors[k]);
    }
    for (int k = 0; k < 3; k++) free(after[k]);
    sumac_vector_destroy(scalars);
}

static void fused_kernels_follow_their_formulas(void **state)
{
    const fused_kind kinds[] = {FUSED_TWO_DOTS,  FUSED_ADD_SQUARE,       FUSED_ADD_DOT, FUSED_JACOBI_RESIDUAL,
                                FUSED_DIRECTION, FUSED_JACOBI_DIRECTION, FUSED_RELAX,   FUSED_CHEBYSHEV};
    FOR_PRECISIONS (precision)
        for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) assert_kernel(kinds[i], precision);
}

static void random_entries_are_uniform_and_depend_on_the_index_alone(void **state)
{
    sumac_vector *whole = random_vector(device, LENGTH, SUMAC_FLOAT64, 1);
    sumac_vector *part = random_vector(device, 100, SUMAC_FLOAT32, 1);
    assert_ok(fused_run(FUSED_RANDOM, &(fused_call){.vectors = {whole}}));
    assert_ok(fused_run(FUSED_RANDOM, &(fused_call){.vectors = {part}, .coefficients = {{.factor = 5000}}}));
    double *values = values_of(whole);
    assert_holds(part, values + 5000, 100);
    double sum = 0, squares = 0;
    assert_ok(sumac_vector_sum(whole, &sum));
    assert_ok(sumac_vector_dot(whole, whole, &squares));
    assert_near(sum / LENGTH, 0, 0.02);
    assert_near(squares / LENGTH, 1.0 / 3, 0.01);
    free(values);
    sumac_vector_destroy(whole);
    sumac_vector_destroy(part);
}

typedef struct {
    sumac_vector *diagonal, *x, *r, *p, *q, *scalars;
} problem;

static void enqueue_cg(const problem *cg)
{
    double *rr = cg->scalars->data;
    double *pq = rr + ITERATIONS + 1;
    assert_ok(sumac_vector_fill(cg->x, 0));
    assert_ok(sumac_vector_fill(cg->r, 1));
    assert_ok(sumac_vector_copy_async(cg->r, cg->p));
    assert_ok(fused_run(FUSED_DOT, &(fused_call){.vectors = {cg->r, cg->r}, .sums = rr}));
    for (int k = 0; k < ITERATIONS; k++, rr++, pq++) {
        assert_ok(sumac_vector_multiply(cg->diagonal, cg->p, cg->q));
        assert_ok(fused_run(FUSED_DOT,
                            &(fused_call){.vectors = {cg->p, cg->q}, .predicate = {rr, 1e-20}, .sums = pq}));
        assert_ok(
            fused_run(FUSED_ADD_SQUARE, &(fused_call){{cg->r, cg->q}, {{-1, rr, pq}}, {pq, 0}, rr + 1}));
        assert_ok(
            fused_run(FUSED_DIRECTION,
                      &(fused_call){{cg->x, cg->p, cg->r}, {{1, rr, pq}, {1, rr + 1, rr}}, {pq, 0}, NULL}));
    }
}

/* A GPU runs it as a graph, which shows that nothing waits. With 5 eigenvalues, CG needs 5 iterations. */
static void cg_stops_at_convergence_without_the_host(void **state)
{
    static double diagonal[LENGTH];
    for (int i = 0; i < LENGTH; i++) diagonal[i] = 1 + i % 5;
    sumac_vector *all[6];
    for (int k = 0; k < 6; k++)
        all[k] = vector_of(diagonal, k < 5 ? LENGTH : 2 * ITERATIONS + 1, SUMAC_FLOAT64);
    const problem cg = {all[0], all[1], all[2], all[3], all[4], all[5]};
    void *stream = test_stream_create(device);
    assert_ok(sumac_vector_fill(cg.x, NAN));
    if (stream) test_graph_begin(device);
    enqueue_cg(&cg);
    void *graph = stream ? test_graph_end(device) : NULL;
    if (graph) test_graph_launch(device, graph);
    double *x = values_of(cg.x);
    double *scalars = values_of(cg.scalars);
    for (int i = 0; i < LENGTH; i++) assert_near(x[i], 1 / diagonal[i], 1e-13);
    for (int k = 0; k < ITERATIONS; k++) assert_int_equal(scalars[ITERATIONS + 1 + k] != 0, k < 5);
    free(x);
    free(scalars);
    if (graph) test_graph_destroy(device, graph);
    test_stream_destroy(device, stream);
    for (int k = 0; k < 6; k++) sumac_vector_destroy(all[k]);
}

static void a_nan_fails_a_predicate_and_a_zero_denominator_gives_zero(void **state)
{
    sumac_vector *scalars = vector_of((double[]){NAN, 0}, 2, SUMAC_FLOAT64);
    sumac_vector *y = vector_of((double[]){1, 2}, 2, SUMAC_FLOAT64);
    const double *on_device = scalars->data;
    double sum = 1;
    assert_ok(fused_run_to_host(FUSED_ADD_SQUARE,
                                &(fused_call){{y, y}, {{.factor = 1}}, {on_device, -1}, NULL}, &sum));
    assert_near(sum, 0, 0);
    assert_ok(fused_run_to_host(FUSED_ADD_SQUARE,
                                &(fused_call){.vectors = {y, y}, .coefficients = {{1, NULL, on_device + 1}}},
                                &sum));
    assert_near(sum, 5, 0);
    assert_holds(y, (double[]){1, 2}, 2);
    sumac_vector_destroy(scalars);
    sumac_vector_destroy(y);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fused_kernels_follow_their_formulas),
        cmocka_unit_test(random_entries_are_uniform_and_depend_on_the_index_alone),
        cmocka_unit_test(cg_stops_at_convergence_without_the_host),
        cmocka_unit_test(a_nan_fails_a_predicate_and_a_zero_denominator_gives_zero),
    };
    return RUN_ON_DEVICE(tests);
}

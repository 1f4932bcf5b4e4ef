/* The library's only call of METIS, whose integers may be wider than ours. */
#include <metis.h>
#include <pthread.h>
#include <stdlib.h>

#include "comm/module.h"

static idx_t *append(idx_t **next, const int32_t *numbers, int64_t count)
{
    idx_t *first = *next;
    for (int64_t i = 0; i < count; i++) first[i] = numbers[i];
    *next += count;
    return first;
}

/* Recursive bisection balances the parts more closely than the k-way method, and the largest sets the pace.
 */
const char *module_partition(const weighted_graph *graph, int n_parts, int32_t *parts)
{
    idx_t n = graph->n_vertices, n_weights = 1, wanted = n_parts, cut = 0, options[METIS_NOPTIONS];
    const int64_t n_edges = graph->start[n];
    idx_t *all = malloc((size_t)(3 * (int64_t)n + 1 + 2 * n_edges) * sizeof *all), *next = all;
    if (!all) return "out of host memory";
    idx_t *start = append(&next, graph->start, n + 1), *weights = append(&next, graph->weights, n);
    idx_t *neighbours = append(&next, graph->neighbours, n_edges);
    idx_t *edge_weights = append(&next, graph->edge_weights, n_edges);
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = 1;

    /* METIS seeds and draws from the C library's generator, whose sequence belongs to the host. The
     * process has only one, so threads take turns. */
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    _Alignas(int32_t) char state[128];
    char *hosts_state = initstate(1, state, sizeof state);
    const int result = METIS_PartGraphRecursive(&n, &n_weights, start, neighbours, weights, NULL,
                                                edge_weights, &wanted, NULL, NULL, options, &cut, next);
    setstate(hosts_state);
    pthread_mutex_unlock(&turn);
    for (idx_t v = 0; v < n && result == METIS_OK; v++) parts[v] = (int32_t)next[v];
    free(all);
    return result == METIS_OK ? NULL : result == METIS_ERROR_MEMORY ? "out of host memory" : "an error";
}

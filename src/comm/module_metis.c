/* The module sumac_metis: the library's only call of METIS.
 *
 * METIS is built with integers of 32 or of 64 bits under one file name, so the library that the application
 * has loaded need not be the one whose header we saw. Its width is found when it runs. */
#include <metis.h>
#include <stdlib.h>
#include <string.h>

#include "comm/module.h"

/* Integers as METIS takes them. */
typedef struct {
    size_t width;
    char *next;
} integer_writer;

static void *append(integer_writer *writer, const int32_t *numbers, int64_t count)
{
    void *first = writer->next;
    if (writer->width == sizeof *numbers)
        memcpy(first, numbers, (size_t)count * sizeof *numbers);
    else
        for (int64_t i = 0; i < count; i++) ((int64_t *)first)[i] = numbers[i];
    writer->next += (size_t)count * writer->width;
    return first;
}

/* The default of every option is -1. */
static size_t find_width(void)
{
    int64_t options[METIS_NOPTIONS] = {0};
    METIS_SetDefaultOptions((idx_t *)options);
    return options[METIS_NOPTIONS - 1] ? sizeof(int64_t) : sizeof(int32_t);
}

/* The largest part sets the pace, and recursive bisection balances them better than the k-way method. */
static const char *partition(const weighted_graph *graph, int n_parts, int32_t *parts)
{
    const int64_t n = graph->n_vertices, n_edges = graph->start[n];
    int32_t chosen[METIS_NOPTIONS];
    for (int k = 0; k < METIS_NOPTIONS; k++) chosen[k] = k == METIS_OPTION_SEED ? 1 : -1;
    const size_t width = find_width();
    char *all = malloc((size_t)(3 * n + 2 * n_edges + METIS_NOPTIONS + 5) * width);
    if (!all) return "out of host memory";
    integer_writer writer = {width, all};
    void *n_vertices = append(&writer, &graph->n_vertices, 1), *n_weights = append(&writer, &(int32_t){1}, 1);
    void *wanted = append(&writer, &n_parts, 1), *cut = append(&writer, &(int32_t){0}, 1);
    void *options = append(&writer, chosen, METIS_NOPTIONS);
    void *start = append(&writer, graph->start, n + 1), *weights = append(&writer, graph->weights, n);
    void *neighbours = append(&writer, graph->neighbours, n_edges);
    void *edge_weights = append(&writer, graph->edge_weights, n_edges), *found = writer.next;
    const int result = METIS_PartGraphRecursive(n_vertices, n_weights, start, neighbours, weights, NULL,
                                                edge_weights, wanted, NULL, NULL, options, cut, found);
    for (int64_t v = 0; v < n && result == METIS_OK; v++)
        parts[v] = width == sizeof *parts ? ((int32_t *)found)[v] : (int32_t)((int64_t *)found)[v];
    free(all);
    return result == METIS_OK ? NULL : result == METIS_ERROR_MEMORY ? "out of host memory" : "an error";
}

__attribute__((visibility("default"))) graph_partitioner *const sumac_metis_partition_1 = partition;

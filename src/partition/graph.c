/* Chooses the ranks of cells with METIS, on rank 0.
 *
 * The graph's vertices are clusters: one rank's cells that come from one ancestor. In a mesh that was
 * never refined they are the cells. In any other, the graph stays near the size of the coarse mesh, and
 * families stay together, which multigrid needs.
 */
#include "comm/mail.h"
#include "core/integers.h"
#include "core/lock.h"
#include "partition/steps.h"

enum {
    CLUSTERS_PER_RANK = 32, /* at least, so that the parts can balance within a few per cent */
    FEWEST_PER_RANK = 4     /* with fewer, a bisection may come out empty, and METIS then prints */
};

/* The count of faces between two clusters or, if `other` is the cluster itself, the weight of its cells. */
typedef struct {
    int32_t cluster, other, count;
} graph_item;

/* `order` has the cells in the order of origins, in which the descendants of any cell follow each other. */
static bool is_own_relative(const ghosted_mesh *ghosted, const sumac_index *order, sumac_index first,
                            int64_t place, int level)
{
    const sumac_mesh *mesh = ghosted->mesh;
    return place >= 0 && place < mesh->n_cells &&
           ghosted->ranks[order[place]] == ghosted->ranks[order[first]] &&
           share_ancestor(origin_of(mesh, order[first]), origin_of(mesh, order[place]), level);
}

/* The length, up to `most`, of the largest run of cells with one ancestor that starts at the place `first`.
 */
static sumac_index cluster_size(const ghosted_mesh *ghosted, const sumac_index *order, sumac_index first,
                                int64_t most)
{
    sumac_index size = 1;
    for (int level = origin_of(ghosted->mesh, order[first]).level - 1; level >= 0; level--) {
        if (is_own_relative(ghosted, order, first, first - 1, level)) break;
        sumac_index grown = size;
        while (grown <= most && is_own_relative(ghosted, order, first, (int64_t)first + grown, level))
            grown++;
        if (grown > most) break;
        size = grown;
    }
    return size;
}

/* Gives each own cell the global number of its cluster. This rank's clusters count from `*before`. */
static sumac_status find_clusters(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                  int64_t *clusters, int64_t *before, int64_t *total)
{
    sumac_index *order = NULL;
    int64_t n_own = 0, count = 0;
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        n_own += ghosted->ranks[cell] == comm_rank(comm);
    status = comm_count(comm, status, n_own, NULL, total);
    if (!status) status = mesh_order_by_origin(ghosted->mesh, &order);
    const int64_t most = *total / ((int64_t)CLUSTERS_PER_RANK * comm_size(comm));
    for (sumac_index place = 0, size = 1; !status && place < ghosted->mesh->n_cells; place += size) {
        const bool is_own = ghosted->ranks[order[place]] == comm_rank(comm);
        size = is_own ? cluster_size(ghosted, order, place, most) : 1;
        for (sumac_index k = 0; k < size; k++) clusters[order[place + k]] = count;
        count += is_own;
    }
    free(order);
    status = comm_count(comm, status, count, before, total);
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++) clusters[cell] += *before;
    return status ? status : index_narrow(*total, "cells to partition", &(sumac_index){0});
}

typedef struct {
    const ghosted_mesh *ghosted;
    int rank;
    const int64_t *clusters;
    int64_t *pairs; /* a cluster times 2^32, plus the other */
    int64_t count, capacity;
} pair_list;

static sumac_status add_pair(pair_list *list, sumac_index cell, sumac_index other)
{
    if (list->ghosted->ranks[cell] != list->rank ||
        (cell != other && list->clusters[cell] == list->clusters[other]))
        return SUMAC_OK;
    const sumac_status status = RESERVE(list->pairs, list->capacity, list->count + 1);
    if (!status) list->pairs[list->count++] = list->clusters[cell] << 32 | list->clusters[other];
    return status;
}

/* In a mixed mesh a cell counts as the fewest simplices that it can be cut into, so that the ranks get about
 * as many unknowns. */
static int weight_of(const sumac_mesh *mesh, sumac_index cell)
{
    return mesh->n_blocks > 1 ? shape_corners(mesh_shape_of(mesh, cell)) - mesh->dim : 1;
}

/* The items are sorted by cluster, and stay so when those of all ranks are put one after another. */
static sumac_status describe_clusters(pair_list *list, comm_mail *items)
{
    const sumac_mesh *mesh = list->ghosted->mesh;
    sumac_status status = SUMAC_OK;
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        for (int k = 0; !status && k < weight_of(mesh, cell); k++) status = add_pair(list, cell, cell);
        for (int side = 0; !status && side < shape_sides(mesh_shape_of(mesh, cell)); side++) {
            const sumac_index other = mesh_neighbour(mesh, (mesh_side){cell, side});
            if (other >= 0) status = add_pair(list, cell, other);
        }
    }
    for (int64_t i = 0; !status && i < mesh->n_hanging_links; i++) {
        const mesh_link *link = &mesh->hanging_links[i];
        if (link->dim != mesh->dim - 1) continue;
        status = add_pair(list, link->cell, link->source);
        if (!status) status = add_pair(list, link->source, link->cell);
    }
    if (!status) rising_sort(list->pairs, list->count);
    for (int64_t i = 0, end = 0; !status && i < list->count; i = end) {
        while (end < list->count && list->pairs[end] == list->pairs[i]) end++;
        const graph_item item = {(int32_t)(list->pairs[i] >> 32), (int32_t)(list->pairs[i] & INT32_MAX),
                                 (int32_t)(end - i)};
        status = mail_add(items, 0, &item);
    }
    free(list->pairs);
    return status;
}

static void fill_graph(const comm_mail *items, const weighted_graph *graph)
{
    int32_t n_edges = 0;
    int64_t n_cells = 0;
    for (int64_t i = 0; i < items->count; i++) {
        const graph_item *item = mail_item(items, i);
        if (item->other == item->cluster) {
            graph->weights[item->cluster] = item->count;
            n_cells += item->count;
        } else {
            graph->neighbours[n_edges] = item->other;
            graph->edge_weights[n_edges++] = item->count;
        }
        graph->start[item->cluster + 1] = n_edges;
    }
    /* METIS sums the weights in 32 bits. */
    for (int32_t v = 0; v < graph->n_vertices; v++)
        graph->weights[v] = (int32_t)divide_up(graph->weights[v], (n_cells >> 28) + 1);
}

static sumac_status cut_graph(const sumac_comm *comm, const weighted_graph *graph, int32_t *parts)
{
    const int size = comm_size(comm);
    if (size > 1 && !comm->mpi->partition)
        return FAIL(SUMAC_ERROR_UNSUPPORTED, "this build of sumac has no METIS: configure it with "
                                             "-Dmetis=enabled, or give the rank of each cell");
    if (size > 1 && graph->n_vertices >= (int64_t)FEWEST_PER_RANK * size) {
        lock_acquire(LOCK_METIS);
        const char *fault = comm->mpi->partition(graph, size, parts);
        lock_release(LOCK_METIS);
        return fault ? FAIL(SUMAC_ERROR_MEMORY, "METIS failed: %s", fault) : SUMAC_OK;
    }
    for (int64_t v = 0; v < graph->n_vertices; v++) parts[v] = (int32_t)(v * size / graph->n_vertices);
    return SUMAC_OK;
}

/* Answers each item that weighs a cluster's cells with the cluster's rank. */
static sumac_status answer(const sumac_comm *comm, const comm_mail *items, int32_t n_clusters, comm_mail *out)
{
    const int64_t n = n_clusters;
    int32_t *parts = NULL; /* and after them the arrays of the graph */
    sumac_status status = index_narrow(items->count, "faces to partition", &(sumac_index){0});
    if (!status) status = ALLOCATE(parts, 3 * n + 1 + 2 * items->count);
    if (status) return status;
    weighted_graph graph = {n_clusters, .weights = parts + n, .start = parts + 2 * n,
                            .neighbours = parts + 3 * n + 1};
    graph.edge_weights = graph.neighbours + items->count;
    fill_graph(items, &graph);
    status = cut_graph(comm, &graph, parts);
    for (int64_t i = 0; !status && i < items->count; i++) {
        const graph_item *item = mail_item(items, i);
        if (item->other == item->cluster) status = mail_add(out, items->ranks[i], &parts[item->cluster]);
    }
    free(parts);
    return status;
}

sumac_status ghosted_choose_ranks(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                  bool is_whole, int64_t *ranks)
{
    int64_t *clusters = ranks, before = 0, total = 0;
    comm_mail ours = MAIL_OF(graph_item), all, answers = MAIL_OF(int32_t), chosen;
    status = find_clusters(comm, status, ghosted, clusters, &before, &total);
    if (!is_whole) status = ghosted_share(comm, status, ghosted, clusters);
    if (!status)
        status = describe_clusters(&(pair_list){ghosted, comm_rank(comm), clusters, NULL, 0, 0}, &ours);
    status = mail_deliver(comm, status, &ours, &all);
    mail_free(&ours);
    if (!status && comm_rank(comm) == 0) status = answer(comm, &all, (int32_t)total, &answers);
    mail_free(&all);
    status = mail_deliver(comm, status, &answers, &chosen);
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        if (ghosted->ranks[cell] == comm_rank(comm))
            ranks[cell] = *(const int32_t *)mail_item(&chosen, clusters[cell] - before);
    mail_free(&answers);
    mail_free(&chosen);
    return status;
}

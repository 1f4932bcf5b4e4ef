#include "io/vector_file.h"

#include "comm/mail.h"
#include "linalg/kernels/row.h"

static sumac_status start_order(sumac_comm *comm, int64_t count, file_order *order)
{
    *order = (file_order){.comm = comm, .count = count};
    const sumac_status status = ALLOCATE(order->places, count);
    return status ? status : ALLOCATE(order->values, count);
}

sumac_status order_by_ranks(sumac_comm *comm, sumac_status status, int64_t count, file_order *order)
{
    int64_t before = 0;
    if (!status) status = start_order(comm, count, order);
    if (!status) status = comm_count(comm, status, count, &before, &order->total);
    for (int64_t k = 0; !status && k < count; k++) order->places[k] = before + k;
    return status;
}

/* A node's owner is the rank of its first cell, so the own unknowns are just those that the own cells
 * contribute to the file. */
static sumac_status list_unknowns(const sumac_space *space, sumac_index *unknowns, int64_t *counts)
{
    bool *seen = NULL;
    const sumac_status status = ALLOCATE(seen, space->n_unknowns);
    for (sumac_index cell = 0; !status && cell < space->mesh->n_cells; cell++) {
        for (int local = 0; local < space_element(space, cell)->n_dofs; local++) {
            const sumac_index first = space_unknown(space, cell, 0, local);
            if (first >= space->n_unknowns || seen[first] || space_node_hangs(space, cell, local)) continue;
            seen[first] = true;
            for (int c = 0; c < space->components; c++) *unknowns++ = first + c;
            counts[cell] += space->components;
        }
    }
    free(seen);
    return status;
}

static sumac_status place_cells(const sumac_mesh *mesh, sumac_status status, const int64_t *counts,
                                file_order *order)
{
    const mesh_part *part = mesh->part;
    int64_t *firsts = NULL;
    order->total = order->count;
    if (!status && part) status = ALLOCATE(firsts, part->ghosted.mesh->n_cells);
    for (sumac_index cell = 0; firsts && cell < mesh->n_cells; cell++) firsts[part->own[cell]] = counts[cell];
    if (!status && part)
        status = ghosted_scan(part->comm, status, &part->ghosted, part->n_cells, firsts, &order->total);
    for (int64_t cell = 0, at = 0; !status && cell < mesh->n_cells; cell++)
        for (int64_t k = 0; k < counts[cell]; k++, at++)
            order->places[at] = part ? firsts[part->own[cell]] + k : at;
    free(firsts);
    return status;
}

sumac_status order_by_cells(const sumac_space *space, sumac_status status, file_order *order,
                            space_fingerprint *print)
{
    int64_t *counts = NULL;
    if (!status) status = start_order(space_comm(space), space->n_unknowns, order);
    if (!status) status = ALLOCATE(order->unknowns, order->count);
    if (!status) status = ALLOCATE(counts, space->mesh->n_cells);
    if (!status) status = list_unknowns(space, order->unknowns, counts);
    if (!status) status = place_cells(space->mesh, status, counts, order);
    if (!status) status = space_fingerprint_of(space, counts, print);
    free(counts);
    return status;
}

void order_free(file_order *order)
{
    free(order->places);
    free(order->unknowns);
    free(order->values);
    *order = (file_order){0};
}

static double *next_value(file_order *order)
{
    const int64_t k = order->next++;
    return &order->values[order->unknowns ? order->unknowns[k] : k];
}

typedef struct {
    int64_t place;
    double value;
} placed_value;

sumac_status order_gather(file_order *order, sumac_status status, int64_t first, int64_t length,
                          const sumac_vector *piece)
{
    comm_mail ours = MAIL_OF(placed_value), all;
    while (!status && order->next < order->count && order->places[order->next] < first + length) {
        const int64_t place = order->places[order->next] - first;
        status = mail_add(&ours, 0, &(placed_value){place, *next_value(order)});
    }
    status = mail_deliver(order->comm, status, &ours, &all);
    for (int64_t i = 0; piece && i < all.count; i++) {
        const placed_value *item = mail_item(&all, i);
        set_real_at(piece->data, piece->precision == SUMAC_FLOAT32, item->place, item->value);
    }
    mail_free(&ours);
    mail_free(&all);
    return status;
}

void order_pick(file_order *order, int64_t first, const sumac_vector *piece)
{
    while (order->next < order->count && order->places[order->next] < first + piece->length) {
        const int64_t place = order->places[order->next] - first;
        *next_value(order) = real_at(piece->data, piece->precision == SUMAC_FLOAT32, place);
    }
}

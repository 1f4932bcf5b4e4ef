#include "io/vector_file.h"

#include "comm/mail.h"
#include "linalg/kernels/row.h"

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

static sumac_status order_by_cells(const sumac_space *space, file_order *order)
{
    const mesh_part *part = space->mesh->part;
    const sumac_index n_cells = space->mesh->n_cells;
    int64_t *counts = NULL, *firsts = NULL; /* each cell's entries, and on a part where they start */
    sumac_status status = ALLOCATE(order->unknowns, order->count);
    if (!status) status = ALLOCATE(counts, n_cells);
    if (!status) status = list_unknowns(space, order->unknowns, counts);
    if (!status && part) status = ALLOCATE(firsts, part->ghosted.mesh->n_cells);
    for (sumac_index cell = 0; firsts && cell < n_cells; cell++) firsts[part->own[cell]] = counts[cell];
    if (firsts)
        status = ghosted_scan(part->comm, status, &part->ghosted, part->n_cells, firsts, &order->total);
    for (int64_t cell = 0, at = 0; !status && cell < n_cells; cell++)
        for (int64_t k = 0; k < counts[cell]; k++, at++)
            order->places[at] = firsts ? firsts[part->own[cell]] + k : at;
    if (!status) status = space_fingerprint_of(space, counts, &order->print);
    free(counts);
    free(firsts);
    return status;
}

sumac_status order_create(const sumac_vector *vector, const sumac_space *space, int64_t version,
                          file_order *order)
{
    const int64_t count = space ? space->n_unknowns : vector->length;
    *order = (file_order){.comm = vector_comm(vector), .total = count, .count = count};
    if (space && version == IN_OWN_ORDER) return space_fingerprint_of(space, NULL, &order->print);
    if (!space && !order->comm) return SUMAC_OK;
    sumac_status status = ALLOCATE(order->places, count);
    if (!status) status = ALLOCATE(order->values, count);
    if (space) return status ? status : order_by_cells(space, order);
    int64_t before = 0;
    if (!status) status = comm_count(order->comm, status, count, &before, &order->total);
    for (int64_t k = 0; !status && k < count; k++) order->places[k] = before + k;
    return status;
}

void order_free(file_order *order)
{
    free(order->places);
    free(order->unknowns);
    free(order->values);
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

sumac_status order_gather(file_order *order, int64_t first, int64_t length, const sumac_vector *piece)
{
    sumac_status status = SUMAC_OK;
    comm_mail ours = MAIL_OF(placed_value), all = {0};
    while (!status && order->next < order->count && order->places[order->next] < first + length) {
        const int64_t place = order->places[order->next] - first;
        if (piece)
            set_real_at(piece->data, piece->precision == SUMAC_FLOAT32, place, *next_value(order));
        else
            status = mail_add(&ours, 0, &(placed_value){place, *next_value(order)});
    }
    if (order->comm) status = mail_deliver(order->comm, status, &ours, &all);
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

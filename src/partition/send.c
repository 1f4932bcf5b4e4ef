/* Cells on their way between ranks.
 *
 * A vertex is identified by the first cell of the whole mesh that has it, and by its corner there. The owner
 * of a cell has all the cells around its vertices, so all ranks find the same one, whatever the partition.
 */
#include <string.h>

#include "comm/mail.h"
#include "core/integers.h"
#include "core/key_table.h"
#include "mesh/tags.h"
#include "partition/steps.h"

typedef struct {
    int64_t number;
    int64_t vertices[MAX_CORNERS];
    mesh_origin origin;
    int rank;
    int8_t mark;
    uint8_t block;
    double nodes[]; /* as mesh_cell_nodes gives them, with room for the largest element */
} cell_item;

typedef struct {
    int64_t cell, source;
    mesh_link link;
} link_item;

typedef struct {
    int64_t cell;
    int kind, side;
    int32_t tag;
} tag_item;

enum {
    CELLS,
    LINKS,
    TAGS,
    KINDS
};

typedef struct {
    sumac_comm *comm;
    const ghosted_mesh *ghosted;
    const int64_t *ranks;
    const bool *everywhere;
    vertex_cells around;
    family_list families;
    int64_t n_items; /* so far, of all kinds */
    int64_t *latest; /* [ranks]: n_items when the rank last got one */
    comm_mail mail[KINDS];
    sumac_status status;
} sender;

static int next_owner(const sender *s, sumac_index cell)
{
    return s->ranks ? (int)s->ranks[cell] : s->ghosted->ranks[cell];
}

static void send_once(sender *s, int rank, int kind, const void *item)
{
    if (s->latest[rank] == s->n_items || s->status) return;
    s->latest[rank] = s->n_items;
    s->status = mail_add(&s->mail[kind], rank, item);
}

/* Sends an item that belongs to a cell wherever that goes, if it is this rank's. */
static void send_with_cell(sender *s, sumac_index cell, int kind, const void *item)
{
    const sumac_mesh *mesh = s->ghosted->mesh;
    if (s->ghosted->ranks[cell] != comm_rank(s->comm)) return;
    bool to_all = false;
    s->n_items++;
    for (sumac_index member = family_leader(&s->families, cell); member >= 0;
         member = family_next(&s->families, member))
        for (int k = 0; k < shape_corners(mesh_shape_of(mesh, member)); k++) {
            const sumac_index vertex = vertices_of(mesh, member)[k];
            to_all |= s->everywhere && s->everywhere[vertex];
            for (int64_t i = s->around.start[vertex]; i < s->around.start[vertex + 1]; i++)
                send_once(s, next_owner(s, s->around.cells[i]), kind, item);
        }
    for (int rank = 0; to_all && rank < comm_size(s->comm); rank++) send_once(s, rank, kind, item);
}

static void pack_cell(sender *s, sumac_index cell, cell_item *item)
{
    const ghosted_mesh *ghosted = s->ghosted;
    const sumac_mesh *mesh = ghosted->mesh;
    item->number = ghosted->numbers[cell];
    item->origin = origin_of(mesh, cell);
    item->rank = next_owner(s, cell);
    item->block = (uint8_t)(mesh_block_of(mesh, cell) - mesh->blocks);
    item->mark = ghosted->marks[cell];
    for (int k = 0; k < shape_corners(mesh_shape_of(mesh, cell)); k++) {
        const sumac_index vertex = vertices_of(mesh, cell)[k],
                          first = s->around.cells[s->around.start[vertex]];
        item->vertices[k] = MAX_CORNERS * ghosted->numbers[first] + corner_of(mesh, first, vertex);
    }
    mesh_cell_nodes(mesh, cell, item->nodes);
    send_with_cell(s, cell, CELLS, item);
}

static sumac_status pack(sender *s)
{
    const sumac_mesh *mesh = s->ghosted->mesh;
    const int64_t *numbers = s->ghosted->numbers;
    cell_item *item = memory_allocate(1, (size_t)s->mail[CELLS].item_bytes);
    s->status = item ? vertex_cells_create(mesh, &s->around) : SUMAC_ERROR_MEMORY;
    if (!s->status) s->status = families_find(mesh, NULL, s->ghosted->marks, &s->families);
    if (!s->status) s->status = ALLOCATE(s->latest, comm_size(s->comm));
    for (sumac_index cell = 0; !s->status && cell < mesh->n_cells; cell++) pack_cell(s, cell, item);
    for (int64_t i = 0; !s->status && i < mesh->n_hanging_links; i++) {
        const mesh_link link = mesh->hanging_links[i];
        send_with_cell(s, link.cell, LINKS, &(link_item){numbers[link.cell], numbers[link.source], link});
    }
    for (int kind = 0; kind < TAG_KINDS; kind++)
        for (int64_t i = 0; !s->status && i < mesh->tags->lists[kind].n_members; i++) {
            const tag_member member = mesh->tags->lists[kind].members[i];
            send_with_cell(s, member.place.cell, TAGS,
                           &(tag_item){numbers[member.place.cell], kind, member.place.side, member.tag});
        }
    vertex_cells_free(&s->around);
    families_free(&s->families);
    free(s->latest);
    free(item);
    return s->status;
}

static sumac_status unpack_cell(const cell_item *item, key_table *vertices, int64_t *capacity,
                                ghosted_mesh *out)
{
    sumac_mesh *mesh = out->mesh;
    const int dim = mesh->dim;
    const int64_t cell = ghosted_find(out, item->number);
    const element *geometry = mesh->blocks[item->block].geometry;
    out->ranks[cell] = item->rank;
    out->marks[cell] = item->mark;
    mesh->origins[cell] = item->origin;
    if (geometry->degree > 1)
        memcpy(curved_nodes_of(mesh, cell), item->nodes, sizeof(double) * geometry->n_dofs * dim);
    sumac_status status = RESERVE(mesh->vertices, *capacity, (vertices->count + MAX_CORNERS) * dim);
    for (int k = 0; !status && k < shape_corners(geometry->cell); k++) {
        int64_t vertex = 0;
        status = key_table_insert(vertices, &item->vertices[k], &vertex);
        if (!status) status = index_narrow(vertex, "vertices", &vertices_of(mesh, cell)[k]);
        if (!status)
            memcpy(mesh->vertices + vertex * dim, item->nodes + element_corner_node(geometry, k) * dim,
                   dim * sizeof(double));
    }
    return status;
}

static sumac_status unpack_cells(const comm_mail *cells, ghosted_mesh *out)
{
    key_table vertices = {.width = 1};
    int64_t capacity = 0;
    sumac_status status = ghosted_allocate(out);
    for (int64_t i = 0; !status && i < cells->count; i++)
        out->numbers[i] = ((const cell_item *)mail_item(cells, i))->number;
    if (!status) rising_make(out->numbers, cells->count);
    for (int64_t i = 0; !status && i < cells->count; i++)
        status = unpack_cell(mail_item(cells, i), &vertices, &capacity, out);
    out->mesh->n_vertices = (sumac_index)vertices.count;
    key_table_free(&vertices);
    return status;
}

static sumac_status unpack(const sumac_mesh *model, comm_mail *mail, ghosted_mesh *out)
{
    int64_t counts[MESH_MAX_BLOCKS] = {0};
    for (int64_t i = 0; i < mail[CELLS].count; i++)
        counts[((const cell_item *)mail_item(&mail[CELLS], i))->block]++;
    sumac_status status = mesh_start_like(model, counts, &out->mesh);
    if (!status) status = unpack_cells(&mail[CELLS], out);
    mail_free(&mail[CELLS]);
    if (!status) status = ALLOCATE(out->mesh->hanging_links, mail[LINKS].count);
    for (int64_t i = 0; !status && i < mail[LINKS].count; i++) {
        link_item *item = mail_item(&mail[LINKS], i);
        item->link.cell = ghosted_find(out, item->cell);
        item->link.source = ghosted_find(out, item->source);
        if (item->link.source < out->mesh->n_cells && out->numbers[item->link.source] == item->source)
            out->mesh->hanging_links[out->mesh->n_hanging_links++] = item->link;
    }
    for (int64_t i = 0; !status && i < mail[TAGS].count; i++) {
        const tag_item *item = mail_item(&mail[TAGS], i);
        status = tag_list_add(&out->mesh->tags->lists[item->kind], item->tag,
                              (mesh_side){ghosted_find(out, item->cell), item->side});
    }
    return status ? status : mesh_finish_from_links(out->mesh);
}

sumac_status ghosted_send(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                          const int64_t *ranks, const bool *everywhere, ghosted_mesh *out)
{
    if (status) return status;
    sender s = {comm, ghosted, ranks, everywhere,
                .mail = {MAIL_OF(cell_item), MAIL_OF(link_item), MAIL_OF(tag_item)}};
    ghosted_mesh made = {0};
    int most_nodes = 0;
    for (int b = 0; b < ghosted->mesh->n_blocks; b++)
        if (ghosted->mesh->blocks[b].geometry->n_dofs > most_nodes)
            most_nodes = ghosted->mesh->blocks[b].geometry->n_dofs;
    s.mail[CELLS].item_bytes += (int64_t)sizeof(double) * most_nodes * ghosted->mesh->dim;
    comm_mail received[KINDS];
    status = pack(&s);
    for (int kind = 0; kind < KINDS; kind++) {
        status = mail_deliver(comm, status, &s.mail[kind], &received[kind]);
        mail_free(&s.mail[kind]);
    }
    if (!status) status = unpack(ghosted->mesh, received, &made);
    for (int kind = 0; kind < KINDS; kind++) mail_free(&received[kind]);
    ghosted_free(out);
    *out = made;
    return status;
}

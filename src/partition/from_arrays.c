/* A part from the cells that an application has on this rank. All ranks build the whole mesh, so that it is
 * validated as any other is, and vertices are found that hang on another rank's cell. */
#include <inttypes.h>
#include <string.h>

#include "comm/mail.h"
#include "core/integers.h"
#include "core/options.h"
#include "partition/steps.h"

/* Points are given by their global ids throughout. */
typedef struct {
    int64_t id;
    double x[3];
} point_item;

typedef struct {
    int64_t id, tag;
    int64_t points[];
} cell_item;

typedef struct {
    int32_t tag, n_points;
    int64_t points[MAX_SIDE_CORNERS];
} face_item;

enum {
    POINTS,
    FACES,
    CELLS, /* plus the block */
    KINDS = CELLS + MESH_MAX_BLOCKS
};

static sumac_status name_points(const raw_mesh *raw, const int64_t *ids, const int64_t *points, int count,
                                int64_t *named, bool *used)
{
    for (int k = 0; k < count; k++) {
        if (points[k] < 0 || points[k] >= raw->n_points)
            return FAIL(SUMAC_ERROR_MESH,
                        "the point index %" PRId64 " (from 0) is out of range: there are %" PRId64 " points",
                        points[k], raw->n_points);
        named[k] = ids[points[k]];
        used[points[k]] = true;
    }
    return SUMAC_OK;
}

static sumac_status pack(const raw_mesh *raw, const sumac_global_ids *ids, int64_t first_id, comm_mail *mail)
{
    bool *used = NULL;
    cell_item *item = memory_allocate(1, sizeof *item + MESH_MAX_NODES * sizeof *item->points);
    sumac_status status = item ? ALLOCATE(used, raw->n_points) : SUMAC_ERROR_MEMORY;
    int64_t cell = 0, tagged = 0;
    for (int b = 0; b < raw->n_blocks; b++) {
        const raw_block *block = &raw->blocks[b];
        const int n = lagrange_size(block->shape, block->geometry_degree);
        mail[CELLS + b].item_bytes = (int64_t)(sizeof *item + n * sizeof *item->points);
        for (int64_t i = 0; !status && i < block->n_cells; i++, cell++) {
            item->id = ids->cells ? ids->cells[cell] : first_id + cell;
            const bool has_tag = tagged < raw->n_cell_tags && raw->cell_tags[tagged].cell == cell;
            item->tag = has_tag ? raw->cell_tags[tagged++].tag : 0;
            status = name_points(raw, ids->points, block->cells + i * n, n, item->points, used);
            if (!status) status = mail_add(&mail[CELLS + b], MAIL_TO_ALL, item);
        }
    }
    for (int64_t i = 0; !status && i < raw->n_face_tags; i++) {
        face_item face = {raw->face_tags[i].tag, raw_face_corners(raw, &raw->face_tags[i]), {0}};
        status = name_points(raw, ids->points, raw->face_tags[i].corners, face.n_points, face.points, used);
        if (!status) status = mail_add(&mail[FACES], MAIL_TO_ALL, &face);
    }
    for (int64_t i = 0; !status && i < raw->n_points; i++) {
        point_item point = {.id = ids->points[i]};
        memcpy(point.x, raw->points + i * raw->dim, raw->dim * sizeof *point.x);
        if (used[i]) status = mail_add(&mail[POINTS], MAIL_TO_ALL, &point);
    }
    free(item);
    free(used);
    return status;
}

/* The distinct ids with which the items start, rising. */
static sumac_status list_ids(const comm_mail *mail, int64_t **ids, int64_t *count)
{
    const sumac_status status = ALLOCATE(*ids, mail->count);
    for (int64_t i = 0; !status && i < mail->count; i++) (*ids)[i] = *(const int64_t *)mail_item(mail, i);
    if (!status) *count = rising_make(*ids, mail->count);
    return status;
}

/* Copies of one point may differ by rounding, and the lowest rank's counts. */
static sumac_status unpack_points(const comm_mail *points, const int64_t *ids, raw_mesh *raw)
{
    bool *seen = NULL;
    double scale = 0;
    for (int64_t i = 0; i < points->count; i++)
        scale = fmax(scale, vec3_length(vec3_load(3, ((const point_item *)mail_item(points, i))->x)));
    sumac_status status = ALLOCATE(raw->points, raw->n_points * raw->dim);
    if (!status) status = ALLOCATE(seen, raw->n_points);
    for (int64_t i = 0; !status && i < points->count; i++) {
        const point_item *item = mail_item(points, i);
        const int64_t point = rising_find(ids, raw->n_points, item->id);
        double *x = raw->points + point * raw->dim;
        if (!seen[point]) memcpy(x, item->x, raw->dim * sizeof *x);
        seen[point] = true;
        const vec3 first = vec3_load(raw->dim, x), copy = vec3_load(raw->dim, item->x);
        if (vec3_distance(first, copy) > 1e-6 * scale)
            status =
                FAIL(SUMAC_ERROR_MESH, "the point with the id %" PRId64 " lies at %s, but on rank %d at %s",
                     item->id, point_phrase(raw->dim, first).text, points->ranks[i],
                     point_phrase(raw->dim, copy).text);
    }
    free(seen);
    return status;
}

/* `first` is the number of the block's first cell. */
static sumac_status unpack_block(const comm_mail *cells, const int64_t *point_ids, int64_t first,
                                 raw_block *block, raw_mesh *raw, int32_t *ranks)
{
    const int n = lagrange_size(block->shape, block->geometry_degree);
    int64_t *ids = NULL;
    sumac_status status = list_ids(cells, &ids, &block->n_cells);
    if (!status && block->n_cells < cells->count)
        status =
            FAIL(SUMAC_ERROR_MESH, "%" PRId64 " cells repeat the id of another: give each cell on one rank",
                 cells->count - block->n_cells);
    if (!status) status = ALLOCATE(block->cells, block->n_cells * n);
    for (int64_t i = 0; !status && i < cells->count; i++) {
        const cell_item *item = mail_item(cells, i);
        const int64_t cell = rising_find(ids, block->n_cells, item->id);
        ranks[first + cell] = cells->ranks[i];
        if (item->tag) raw->cell_tags[raw->n_cell_tags++] = (raw_cell_tag){first + cell, (int32_t)item->tag};
        for (int k = 0; k < n; k++)
            block->cells[cell * n + k] = rising_find(point_ids, raw->n_points, item->points[k]);
    }
    free(ids);
    return status;
}

static sumac_status unpack(const comm_mail *mail, raw_mesh *raw, int32_t *ranks)
{
    int64_t *ids = NULL;
    sumac_status status = list_ids(&mail[POINTS], &ids, &raw->n_points);
    if (!status) status = unpack_points(&mail[POINTS], ids, raw);
    for (int64_t b = 0, first = 0; !status && b < raw->n_blocks; first += raw->blocks[b++].n_cells)
        status = unpack_block(&mail[CELLS + b], ids, first, &raw->blocks[b], raw, ranks);
    if (!status) status = ALLOCATE(raw->face_tags, mail[FACES].count);
    for (int64_t i = 0; !status && i < mail[FACES].count; i++) {
        const face_item *item = mail_item(&mail[FACES], i);
        raw_face_tag *face = &raw->face_tags[raw->n_face_tags++];
        face->tag = item->tag;
        for (int k = 0; k < MAX_SIDE_CORNERS; k++)
            face->corners[k] = k < item->n_points ? rising_find(ids, raw->n_points, item->points[k]) : -1;
    }
    free(ids);
    return status;
}

static sumac_status build_part(sumac_comm *comm, const raw_mesh *own, const sumac_global_ids *ids,
                               sumac_mesh **part)
{
    sumac_mesh *whole = NULL;
    int32_t *ranks = NULL;
    comm_mail ours[KINDS] = {MAIL_OF(point_item), MAIL_OF(face_item)}, all[KINDS] = {0};
    raw_mesh raw = {.dim = own->dim, .n_blocks = own->n_blocks, .choices = own->choices};
    int64_t n_own = 0, first_id = 0, n_cells = 0;
    uint64_t kinds = 0;
    for (int b = 0; b < own->n_blocks; b++) {
        raw.blocks[b] = (raw_block){own->blocks[b].shape, .geometry_degree = own->blocks[b].geometry_degree};
        kinds = bits_mix(bits_mix(kinds + raw.blocks[b].shape->type) + raw.blocks[b].geometry_degree);
        n_own += own->blocks[b].n_cells;
    }
    sumac_status status = comm_check_same(comm, SUMAC_OK, (int64_t)kinds, "the kinds of cell");
    status = comm_check_same(comm, status, 2 * own->choices.coincident + own->choices.overlap,
                             "the choices for coincident faces and overlaps");
    status = comm_count(comm, status, n_own, &first_id, &n_cells);
    if (!status) status = pack(own, ids, first_id, ours);
    for (int kind = 0; kind < CELLS + own->n_blocks; kind++)
        status = mail_deliver(comm, status, &ours[kind], &all[kind]);
    if (!status) status = ALLOCATE(ranks, n_cells);
    if (!status) status = ALLOCATE(raw.cell_tags, n_cells);
    if (!status) status = unpack(all, &raw, ranks);
    for (int kind = 0; kind < KINDS; kind++) {
        mail_free(&ours[kind]);
        mail_free(&all[kind]);
    }
    if (!status) status = mesh_build_strictly(&raw, &whole);
    if (!status) status = part_of_whole(comm, whole, ranks, part);
    raw_mesh_free(&raw);
    sumac_mesh_destroy(whole);
    free(ranks);
    return status;
}

/* Collective. `status` is that of filling `own`, which it frees. */
static sumac_status part_of_raw(sumac_comm *comm, sumac_status status, raw_mesh *own,
                                const sumac_global_ids *ids, sumac_mesh **part)
{
    sumac_global_ids ours = {0};
    sumac_mesh *made = NULL;
    comm_enter(comm);
    if (!status) status = OPTIONS_READ(ours, ids);
    if (!status && own->n_points && !ours.points)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "the global ids of the points are NULL");
    if (!status) status = build_part(comm, own, &ours, &made);
    raw_mesh_free(own);
    return mesh_hand_over(comm, status, made, part);
}

sumac_status sumac_mesh_create_part(sumac_comm *comm, const sumac_mesh_arrays *arrays,
                                    const sumac_global_ids *ids, sumac_mesh **part)
{
    raw_mesh own = {0};
    if (part) *part = NULL;
    if (!comm) return REQUIRE(comm);
    sumac_status status = REQUIRE(part);
    if (!status) status = REQUIRE(arrays);
    if (!status) status = raw_mesh_from_arrays(arrays, &own);
    return part_of_raw(comm, status, &own, ids, part);
}

sumac_status sumac_mesh_create_mixed_part(sumac_comm *comm, const sumac_mesh_arrays *arrays, int n_blocks,
                                          const sumac_cell_block *blocks, const sumac_global_ids *ids,
                                          sumac_mesh **part)
{
    raw_mesh own = {0};
    if (part) *part = NULL;
    if (!comm) return REQUIRE(comm);
    sumac_status status = REQUIRE(part);
    if (!status) status = raw_mesh_from_blocks(arrays, n_blocks, blocks, &own);
    if (!status && own.n_blocks != n_blocks)
        status =
            FAIL(SUMAC_ERROR_ARGUMENT, "two blocks have the same shape: a part needs one block for each");
    return part_of_raw(comm, status, &own, ids, part);
}

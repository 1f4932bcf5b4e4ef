#include "precondition/null_space/bodies.h"

#include <math.h>
#include <string.h>

#include "comm/mail.h"
#include "core/disjoint_sets.h"
#include "core/integers.h"
#include "linalg/matrix.h"
#include "operator/operator.h"

static sumac_status labels_create(int64_t count, sumac_index **labels)
{
    const sumac_status status = ALLOCATE(*labels, count);
    if (!status) memset(*labels, 0xff, (size_t)count * sizeof **labels);
    return status;
}

/* Replaces the parents of disjoint sets by the sets' numbers, which go on from those of the lower ranks. An
 * item that is in no set has -1. */
static sumac_status number_sets(sumac_comm *comm, sumac_status status, int64_t n_items, labeling *sets)
{
    sumac_index count = 0, *labels = sets->labels;
    int64_t before = 0, total = 0;
    for (int64_t i = 0; i < n_items && !status; i++)
        if (labels[i] >= 0) labels[i] = labels[i] == i ? count++ : labels[labels[i]];
    const sumac_status agreed = comm_count(comm, status, count, &before, &total);
    if (agreed) status = agreed;
    if (!status) status = index_narrow(total, "separate pieces", &sets->count);
    for (int64_t i = 0; i < n_items && before && !status; i++)
        if (labels[i] >= 0) labels[i] += (sumac_index)before;
    return status;
}

/* Pairs of labels that belong to one connected component, each packed into 64 bits. */
typedef struct {
    int64_t count, capacity, *pairs;
} label_pairs;

static sumac_status add_pair(label_pairs *list, int64_t a, int64_t b)
{
    const int64_t pair = a << 32 | b;
    if (list->count && list->pairs[list->count - 1] == pair) return SUMAC_OK;
    const sumac_status status = RESERVE(list->pairs, list->capacity, list->count + 1);
    if (!status) list->pairs[list->count++] = pair;
    return status;
}

/* Gives one label to all that the pairs of any rank connect, and frees the pairs. An optional `map` gets
 * the new label of each old one, and is the caller's to free. */
static sumac_status merge_labels(sumac_comm *comm, sumac_status status, label_pairs *list, int64_t n_items,
                                 labeling *items, sumac_index **map)
{
    labeling merged = {0};
    void *all = NULL;
    int64_t bytes = list->count ? rising_make(list->pairs, list->count) * (int64_t)sizeof(int64_t) : 0;
    if (comm) status = comm_collect(comm, status, true, list->pairs, bytes, &all, &bytes);
    const int64_t *pairs = comm ? all : list->pairs;
    if (!status) status = disjoint_sets_create(items->count, &merged.labels);
    for (int64_t k = 0; k < bytes / (int64_t)sizeof *pairs && !status; k++)
        disjoint_sets_join(merged.labels, (sumac_index)(pairs[k] >> 32), (sumac_index)(pairs[k] & INT32_MAX));
    if (!status) merged.count = disjoint_sets_number(merged.labels, items->count);
    for (int64_t i = 0; i < n_items && !status && merged.count < items->count; i++)
        if (items->labels[i] >= 0) items->labels[i] = merged.labels[items->labels[i]];
    items->count = merged.count;
    if (map) *map = merged.labels;
    if (!map) free(merged.labels);
    free(all);
    free(list->pairs);
    return status;
}

/* Starts a set for each cell of the operator, which on a part is numbered among the cells with their ghost
 * layer. */
static void add_own_cells(const sumac_operator *op, const mesh_part *part, sumac_index *parents)
{
    for (int k = 0; k < op->n_terms; k++) {
        const operator_form *form = op->terms[k].term->form;
        for (int r = 0; r < form->n_regions && !form->on_faces; r++) {
            const cell_domain *domain = &form->regions[r].domain;
            for (sumac_index i = 0; i < domain->n_active; i++) {
                const sumac_index own = domain_cell(domain, domain->active[i]);
                const sumac_index cell = part ? part->own[own] : own;
                parents[cell] = cell;
            }
        }
    }
}

static void join_across_faces(const sumac_mesh *mesh, sumac_index *parents)
{
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        const int n_sides = parents[cell] < 0 ? 0 : shape_sides(mesh_shape_of(mesh, cell));
        for (int side = 0; side < n_sides; side++) {
            const sumac_index other = mesh_neighbour(mesh, (mesh_side){cell, side});
            if (other > cell && parents[other] >= 0) disjoint_sets_join(parents, cell, other);
        }
    }
    for (int64_t k = 0; k < mesh->n_hanging_links; k++) {
        const mesh_link *link = &mesh->hanging_links[k];
        if (link->dim == mesh->dim - 1 && parents[link->cell] >= 0 && parents[link->source] >= 0)
            disjoint_sets_join(parents, link->cell, link->source);
    }
}

/* For each own and ghost cell, the label that its owner has. */
static sumac_status fetch_labels(const mesh_part *part, sumac_status status, const sumac_index *labels,
                                 int64_t *theirs)
{
    for (sumac_index cell = 0; cell < part->ghosted.mesh->n_cells && !status; cell++)
        theirs[cell] = labels[cell];
    const sumac_status agreed = ghosted_share(part->comm, status, &part->ghosted, theirs);
    return agreed ? agreed : status;
}

/* `pieces` comes with a set for each own cell, among the cells with their ghost layer. */
static sumac_status join_on_ranks(const sumac_mesh *mesh, sumac_status status, labeling *pieces)
{
    const mesh_part *part = mesh->part;
    const sumac_index n_cells = part->ghosted.mesh->n_cells;
    label_pairs same = {0};
    int64_t *theirs = NULL;
    if (!status) status = ALLOCATE(theirs, n_cells);
    status = fetch_labels(part, status, pieces->labels, theirs);
    for (sumac_index cell = 0; cell < n_cells && !status; cell++)
        pieces->labels[cell] = theirs[cell] < 0 ? -1 : cell;
    if (!status) join_across_faces(part->ghosted.mesh, pieces->labels);
    if (!status) status = number_sets(part->comm, status, n_cells, pieces);
    if (!status) status = fetch_labels(part, status, pieces->labels, theirs);
    for (sumac_index cell = 0; cell < n_cells && !status; cell++)
        if (theirs[cell] != pieces->labels[cell])
            status = add_pair(&same, theirs[cell], pieces->labels[cell]);
    /* Both meshes have the cells in the same order, so this never reads what it has overwritten. */
    for (sumac_index cell = 0; cell < mesh->n_cells && !status; cell++)
        pieces->labels[cell] = pieces->labels[part->own[cell]];
    free(theirs);
    return merge_labels(part->comm, status, &same, mesh->n_cells, pieces, NULL);
}

sumac_status pieces_of_cells(const sumac_operator *op, labeling *pieces)
{
    const sumac_mesh *mesh = op->output->spaces[0]->mesh;
    sumac_status status =
        labels_create((mesh->part ? mesh->part->ghosted.mesh : mesh)->n_cells, &pieces->labels);
    if (!status) add_own_cells(op, mesh->part, pieces->labels);
    if (mesh->part) return join_on_ranks(mesh, status, pieces);
    if (!status) join_across_faces(mesh, pieces->labels);
    return number_sets(NULL, status, mesh->n_cells, pieces);
}

/* Each cell, or row, claims the unknowns that it touches for its label. An unknown keeps the first label, and
 * any other is connected to that. */
typedef struct {
    sumac_index *labels;
    bool *is_joint; /* optional: set for an unknown with two labels */
    label_pairs same;
} label_claims;

typedef struct {
    sumac_index unknown, label; /* by the owner's numbers */
} ghost_claim;

static sumac_status claim(label_claims *claims, sumac_index unknown, sumac_index label)
{
    sumac_index *first = &claims->labels[unknown];
    if (*first < 0) *first = label;
    if (*first == label) return SUMAC_OK;
    if (claims->is_joint) claims->is_joint[unknown] = true;
    return add_pair(&claims->same, *first, label);
}

static sumac_status claim_ghost(const ghost_plan *plan, sumac_index ghost, sumac_index label, comm_mail *mail)
{
    const int64_t global = ghost_plan_global(plan, ghost);
    const int owner = ghost_plan_owner(plan, global);
    return mail_add(mail, owner, &(ghost_claim){(sumac_index)(global - plan->starts[owner]), label});
}

/* Sends the claims on ghosts to their owners, and frees the mail. The plan's entries start at `offset`. */
static sumac_status deliver_claims(const ghost_plan *plan, sumac_status status, comm_mail *mail,
                                   sumac_index offset, label_claims *claims)
{
    comm_mail in = {0};
    if (plan->comm) status = mail_deliver(plan->comm, status, mail, &in);
    for (int64_t k = 0; k < in.count && !status; k++) {
        const ghost_claim *item = mail_item(&in, k);
        status = claim(claims, offset + item->unknown, item->label);
    }
    mail_free(&in);
    mail_free(mail);
    return status;
}

static sumac_status claim_field(const sumac_space *space, sumac_index offset, const labeling *pieces,
                                label_claims *claims)
{
    comm_mail mail = MAIL_OF(ghost_claim);
    sumac_index unknowns[ELEMENT_MAX_DOFS];
    sumac_status status = SUMAC_OK;
    for (sumac_index cell = 0; cell < space->mesh->n_cells && !status; cell++)
        for (int c = 0; c < space->components && pieces->labels[cell] >= 0; c++) {
            space_cell_unknowns(space, cell, c, unknowns);
            for (int node = 0, n = space_element(space, cell)->n_dofs; node < n && !status; node++)
                status = unknowns[node] < space->n_unknowns
                             ? claim(claims, offset + unknowns[node], pieces->labels[cell])
                             : claim_ghost(&space->ghosts, unknowns[node], pieces->labels[cell], &mail);
        }
    return deliver_claims(&space->ghosts, status, &mail, offset, claims);
}

/* A piece that is a whole body has no hinge, so its unknowns lose their label. `bodies` has each piece's. */
static sumac_status drop_lone_pieces(const sumac_index *bodies, sumac_index length, labeling *interiors)
{
    sumac_index *counts = NULL;
    const sumac_status status = ALLOCATE(counts, interiors->count);
    for (sumac_index piece = 0; piece < interiors->count && !status; piece++) counts[bodies[piece]]++;
    for (sumac_index i = 0; i < length && !status; i++)
        if (interiors->labels[i] >= 0 && counts[bodies[interiors->labels[i]]] == 1) interiors->labels[i] = -1;
    free(counts);
    return status;
}

sumac_status bodies_of_operator(const sumac_operator *op, const labeling *pieces, labeling *bodies,
                                labeling *interiors)
{
    const vector_layout *layout = op->output;
    bodies->count = interiors->count = pieces->count;
    sumac_status status = labels_create(layout->length, &bodies->labels);
    label_claims claims = {.labels = bodies->labels};
    if (!status) status = ALLOCATE(claims.is_joint, layout->length);
    if (!status) status = ALLOCATE(interiors->labels, layout->length);
    for (int b = 0; b < layout->n_fields && !status; b++)
        status = claim_field(layout->spaces[b], layout->offsets[b], pieces, &claims);
    for (sumac_index i = 0; i < layout->length && !status && pieces->count > 1; i++)
        interiors->labels[i] = claims.is_joint[i] ? -1 : bodies->labels[i];
    free(claims.is_joint);
    sumac_index *map = NULL;
    status = merge_labels(operator_comm(op), status, &claims.same, layout->length, bodies, &map);
    if (!status && bodies->count < pieces->count) status = drop_lone_pieces(map, layout->length, interiors);
    free(map);
    return status;
}

sumac_status bodies_of_matrix(const sumac_matrix *matrix, labeling *bodies)
{
    const ghost_plan *plan = matrix->distribution ? &matrix->distribution->columns : &(const ghost_plan){0};
    const int64_t rows = matrix->plain.csr.rows, columns = rows + plan->n_ghosts;
    host_csr arrays = {0};
    comm_mail mail = MAIL_OF(ghost_claim);
    sumac_status status = matrix_download_arrays(matrix, matrix->plain.csr, &arrays);
    if (!status) status = labels_create(columns, &bodies->labels);
    const sumac_csr *csr = &arrays.csr;
    for (sumac_index row = 0; row < rows && !status; row++)
        for (int64_t at = csr_offset(csr, row); at < csr_offset(csr, row + 1); at++) {
            const sumac_index column = (sumac_index)csr_index(csr, at);
            if (column == row || csr_value(csr, at) == 0) continue;
            if (bodies->labels[row] < 0) bodies->labels[row] = row;
            if (bodies->labels[column] < 0) bodies->labels[column] = column;
            disjoint_sets_join(bodies->labels, row, column);
        }
    csr_free(&arrays);
    status = number_sets(matrix_comm(matrix), status, columns, bodies);
    for (sumac_index ghost = (sumac_index)rows; ghost < columns && !status; ghost++)
        if (bodies->labels[ghost] >= 0) status = claim_ghost(plan, ghost, bodies->labels[ghost], &mail);
    label_claims claims = {.labels = bodies->labels};
    status = deliver_claims(plan, status, &mail, 0, &claims);
    return merge_labels(matrix_comm(matrix), status, &claims.same, rows, bodies, NULL);
}

static sumac_status locate_unknowns(const linear_system *system, double **positions)
{
    const vector_layout *layout = system->op ? system->op->output : NULL;
    const int64_t dim = system_dim(system);
    int64_t before = 0, total = 0;
    sumac_status status = ALLOCATE(*positions, dim * system->length);
    if (!status) status = comm_count(system_comm(system), status, system->length, &before, &total);
    for (int64_t i = 0; !layout && i < system->length && !status; i++) (*positions)[i] = (double)(before + i);
    for (int f = 0; layout && f < layout->n_fields && !status; f++)
        status = sumac_space_get_positions(layout->spaces[f], *positions + dim * layout->offsets[f],
                                           dim * layout->spaces[f]->n_unknowns);
    return status;
}

sumac_status bodies_measure(const linear_system *system, const labeling *bodies, const int8_t *components,
                            double **positions, bounding_box **boxes)
{
    const int dim = system_dim(system);
    sumac_status status = locate_unknowns(system, positions);
    if (!status) status = ALLOCATE(*boxes, bodies->count);
    if (status) return status;
    for (int64_t k = 0; k < 6 * (int64_t)bodies->count; k++) ((double *)*boxes)[k] = -INFINITY;
    for (int64_t i = 0; i < system->length; i++)
        for (int a = 0; a < dim && bodies->labels[i] >= 0 && (!components || components[i] >= 0); a++) {
            bounding_box *box = &(*boxes)[bodies->labels[i]];
            box->upper[a] = fmax(box->upper[a], (*positions)[dim * i + a]);
            box->minus_lower[a] = fmax(box->minus_lower[a], -(*positions)[dim * i + a]);
        }
    return comm_reduce(system_comm(system), status, true, (double *)*boxes, 6 * bodies->count);
}

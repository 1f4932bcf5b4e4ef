/* The calls that give each rank its part. */
#include "comm/mail.h"
#include "core/integers.h"
#include "core/options.h"
#include "partition/steps.h"

static sumac_status check_ranks(const sumac_comm *comm, const sumac_mesh *mesh,
                                const sumac_partition_options *options)
{
    if (!options->ranks && !options->n_cells) return SUMAC_OK;
    const sumac_status status = mesh_check_cell_array(mesh, options->n_cells, options->ranks, "ranks");
    for (sumac_index cell = 0; !status && options->ranks && cell < mesh->n_cells; cell++)
        if (options->ranks[cell] < 0 || options->ranks[cell] >= comm_size(comm))
            return FAIL(SUMAC_ERROR_ARGUMENT, "cell %d is given to rank %d, but there are %d ranks", cell,
                        options->ranks[cell], comm_size(comm));
    return status;
}

/* A rank without cells has nothing to give, so it goes along with the others. */
static sumac_status find_who_chooses(sumac_comm *comm, sumac_status status, const sumac_mesh *mesh,
                                     const int32_t *given, bool *by_application)
{
    double counts[2] = {!status && mesh->n_cells && given, !status && mesh->n_cells && !given};
    status = comm_reduce(comm, status, false, counts, 2);
    *by_application = counts[1] == 0;
    if (!status && counts[0] > 0 && counts[1] > 0)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "the ranks of the cells are given on some ranks, but not on all");
    return status;
}

static int64_t hash_of_cells(const sumac_mesh *mesh, const int32_t *ranks)
{
    uint64_t hash = mesh_root_fingerprint(mesh);
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        hash =
            bits_mix(hash + (uint64_t)origin_of(mesh, cell).level + (ranks ? (uint64_t)ranks[cell] << 8 : 0));
    return (int64_t)hash;
}

/* At first rank 0 owns all cells. */
static sumac_status choose_for_whole(sumac_comm *comm, ghosted_mesh *whole)
{
    const int64_t n_own = comm_rank(comm) == 0 ? whole->mesh->n_cells : 0;
    int64_t *chosen = NULL, bytes = n_own * (int64_t)sizeof *whole->ranks;
    void *known = NULL;
    sumac_status status = ALLOCATE(chosen, whole->mesh->n_cells);
    status = ghosted_choose_ranks(comm, status, whole, true, chosen);
    for (int64_t cell = 0; !status && cell < n_own; cell++) whole->ranks[cell] = (int)chosen[cell];
    status = comm_collect(comm, status, true, whole->ranks, bytes, &known, &bytes);
    free(chosen);
    free(whole->ranks);
    whole->ranks = known;
    return status;
}

sumac_status part_of_whole(sumac_comm *comm, const sumac_mesh *mesh, const int32_t *ranks, sumac_mesh **part)
{
    ghosted_mesh whole = {.mesh = mesh_retain(mesh)};
    sumac_status status =
        comm_check_same(comm, SUMAC_OK, hash_of_cells(mesh, ranks),
                        ranks ? "the whole meshes or their partitions" : "the whole meshes");
    if (!status) status = ghosted_allocate(&whole);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        whole.numbers[cell] = cell;
        whole.ranks[cell] = ranks ? ranks[cell] : 0;
    }
    if (!status && !ranks && mesh->n_cells) status = choose_for_whole(comm, &whole);
    if (!status) status = part_create(comm, &whole, mesh->n_cells, part);
    ghosted_free(&whole);
    return status;
}

static sumac_status part_of_parts(const sumac_mesh *mesh, bool by_application, const int32_t *given,
                                  sumac_mesh **made)
{
    const mesh_part *part = mesh->part;
    ghosted_mesh moved = {0};
    int64_t *chosen = NULL;
    sumac_status status = ALLOCATE(chosen, part->ghosted.mesh->n_cells);
    if (!by_application) status = ghosted_choose_ranks(part->comm, status, &part->ghosted, false, chosen);
    for (sumac_index cell = 0; !status && given && cell < mesh->n_cells; cell++)
        chosen[part->own[cell]] = given[cell];
    status = ghosted_share(part->comm, status, &part->ghosted, chosen);
    status = ghosted_send(part->comm, status, &part->ghosted, chosen, NULL, &moved);
    if (!status) status = part_create(part->comm, &moved, part->n_cells, made);
    ghosted_free(&moved);
    free(chosen);
    return status;
}

sumac_status sumac_mesh_partition(sumac_comm *comm, const sumac_mesh *mesh,
                                  const sumac_partition_options *options, sumac_mesh **part)
{
    sumac_partition_options ours = {0};
    sumac_mesh *made = NULL;
    bool by_application = false;
    if (part) *part = NULL;
    if (!comm) return REQUIRE(comm);
    comm_enter(comm);
    sumac_status status = REQUIRE(part);
    if (!status) status = REQUIRE(mesh);
    if (!status && mesh->part && mesh->part->comm != comm)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "the mesh is a part on another communicator");
    if (!status) status = OPTIONS_READ(ours, options);
    if (!status) status = check_ranks(comm, mesh, &ours);
    status = comm_check_same(comm, status, mesh_comm(mesh) != NULL, "the kinds of mesh, whole or part,");
    status = find_who_chooses(comm, status, mesh, ours.ranks, &by_application);
    if (!status)
        status = mesh->part ? part_of_parts(mesh, by_application, ours.ranks, &made)
                            : part_of_whole(comm, mesh, ours.ranks, &made);
    return mesh_hand_over(comm, status, made, part);
}

sumac_status mesh_hand_over(sumac_comm *comm, sumac_status status, sumac_mesh *made, sumac_mesh **out)
{
    status = comm_agree(comm, status);
    if (status) sumac_mesh_destroy(made);
    if (out) *out = status ? NULL : made;
    return status;
}

sumac_status sumac_mesh_get_global_cells(const sumac_mesh *mesh, int64_t n_cells, int64_t *numbers)
{
    sumac_status status = REQUIRE(mesh);
    if (!status) status = mesh_check_cell_array(mesh, n_cells, numbers, "numbers");
    for (sumac_index cell = 0; !status && cell < n_cells; cell++)
        numbers[cell] = mesh_global_cell(mesh, cell);
    return status;
}

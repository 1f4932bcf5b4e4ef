#include "setup/pairs.h"

/* What is known of an unknown while the patches are taken in their order. */
typedef struct {
    uint32_t left; /* patches that have it, and are yet to come */
    uint32_t next; /* 1 + the slot at which the next of them enters, or 0 before the first */
} chain;

/* Returns the number of slots. */
static int64_t count_patches(const patch_lists *patches, uint32_t length, chain *chains)
{
    int64_t n_slots = 0;
    for (int64_t patch = 0; patch < patches->n_patches; patch++) {
        const uint64_t *targets = patches->targets + patch * patches->n_entries;
        for (int64_t k = 0, count = patch_target_count(patches, patch); k < count; k++)
            if (PATCH_DOF(targets[k]) < length) n_slots += chains[PATCH_DOF(targets[k])].left++ > 0;
    }
    return n_slots;
}

/* The first two patches of an unknown enter at the same slot, and each later one at the next. */
static uint32_t enter_chain(chain *own, uint32_t *n_slots, uint32_t *last_slots)
{
    own->left--;
    if (own->next) return own->next++ - 1;
    if (!own->left) return NO_SLOT;
    own->next = *n_slots + 1;
    *n_slots += own->left;
    last_slots[(*n_slots - 1) / 32] |= 1U << (*n_slots - 1) % 32;
    return own->next - 1;
}

static void link_targets(patch_lists *patches, uint32_t length, chain *chains, bool *written, pair_lists *out)
{
    uint32_t n_slots = 0, *first_slot = out->first_slots;
    for (int64_t patch = 0; patch < patches->n_patches; patch++) {
        uint64_t *targets = patches->targets + patch * patches->n_entries;
        for (int64_t k = 0, count = patch_target_count(patches, patch); k < count; k++) {
            const uint32_t dof = PATCH_DOF(targets[k]);
            *first_slot++ = dof < length ? enter_chain(&chains[dof], &n_slots, out->last_slots) : NO_SLOT;
            if (dof >= length || written[dof]) continue;
            targets[k] |= DOF_FIRST_WRITE;
            written[dof] = !chains[dof].left;
        }
        out->new_slots[patch + 1] = n_slots;
    }
}

sumac_status pair_lists_create(patch_lists *patches, uint32_t length, bool *written, pair_lists *out)
{
    *out = (pair_lists){0};
    chain *chains = NULL;
    sumac_status status = ALLOCATE(chains, length);
    if (!status) out->n_slots = count_patches(patches, length, chains);
    if (!status) status = index_narrow(out->n_slots, "sums between patches", &(sumac_index){0});
    if (!status) status = ALLOCATE(out->first_slots, patches->first_target[patches->n_patches]);
    if (!status) status = ALLOCATE(out->last_slots, divide_up(out->n_slots, 32));
    if (!status) status = ALLOCATE(out->new_slots, (int64_t)patches->n_patches + 1);
    if (!status) link_targets(patches, length, chains, written, out);
    free(chains);
    return status;
}

void pair_lists_free(pair_lists *lists)
{
    free(lists->first_slots);
    free(lists->last_slots);
    free(lists->new_slots);
}

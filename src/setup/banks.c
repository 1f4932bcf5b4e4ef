#include "setup/banks.h"

#include "core/memory.h"

/* A thread with a cell of its own reads one DoF of it, beside the batch's other cells. A quad reads 4 DoFs of
 * one of its two cells, beside the 3 other quads in its half of the batch. */
void number_accesses(const setup_request *request, int n_places, uint16_t *accesses)
{
    const vector_layout *layout = request->layouts[0];
    const int cells = request->packing.batch_cells, share = request->packing.quads ? 4 : 1;
    for (int place = 0, first = 0; place < n_places;)
        for (int f = 0; f < layout->n_fields; f++) {
            const int n_dofs = layout->spaces[f]->blocks[request->domain->block].element->n_dofs;
            for (int c = 0; c < layout->spaces[f]->components;
                 c++, first += (int)divide_up(n_dofs, share) * share)
                for (int i = 0; i < n_dofs; i++)
                    for (int cell = 0; cell < cells; cell++)
                        accesses[place++] =
                            (uint16_t)(first + i / share * share + (share > 1 ? cell / 8 * 2 + cell % 2 : 0));
        }
}

int choose_row_start(int least, int most, bank_use *access)
{
    int start = least;
    while (start <= most && access->once >> start % BANKS & 1) start++;
    if (start > most) start = least;
    access->once |= (uint16_t)(1U << start % BANKS);
    return start;
}

/* For a row of at most BANKS entries, whose places thus have different banks. */
static void choose_in_short_row(const map_entry *entries, int start, int length, const uint16_t *accesses,
                                bank_use *uses, uint16_t *places)
{
    const unsigned span = ((1U << length) - 1) << start % BANKS;
    unsigned left = (span | span >> BANKS) & ((1U << BANKS) - 1);
    for (int j = 0; j < length; j++) {
        bank_use *use = &uses[accesses[entries[j].number]];
        const unsigned unused = left & ~use->once, used_once = left & ~use->twice;
        const int bank = __builtin_ctz(unused ? unused : used_once ? used_once : left);
        left &= ~(1U << bank);
        use->twice |= use->once & 1U << bank;
        use->once |= (uint16_t)(1U << bank);
        places[entries[j].number] = (uint16_t)(start + (unsigned)(bank - start) % BANKS);
    }
}

void choose_places(const map_entry *entries, int start, int length, const uint16_t *accesses, bank_use *uses,
                   uint16_t *places)
{
    for (int done = 0; done < length; done += BANKS)
        choose_in_short_row(entries + done, start + done, length - done < BANKS ? length - done : BANKS,
                            accesses, uses, places);
}

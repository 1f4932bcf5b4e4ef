/* In a file with three coordinates, Exodus II and Cubit take a TRI for a shell: its sides 1 and 2 are its two
 * faces, and 3 to 5 its edges. Other programs number the edges from 1 all the same. A file does not say which
 * it means, so a flat one is refused unless its side sets show that. */
#include "core/key_table.h"
#include "formats/exodus.h"

/* The number that the file gave a triangle's side; 0 for any other tag. */
static int given_side(const entity_tag *tag)
{
    return tag->side > UNSETTLED_SIDES ? tag->side - UNSETTLED_SIDES : 0;
}

static void edge_key(const entity_block *block, int64_t cell, int side, int64_t key[2])
{
    for (int k = 0; k < 2; k++)
        key[k] = block_corner(block, cell, shape_side(block->geometry->cell, side)->corners[k]);
    key_sort(key, 2);
}

/* Whether each of the sides, if it is an edge that is counted from 1, belongs to one cell only. */
static sumac_status lie_on_boundary(const entity_list *list, const entity_block *triangles, bool *all)
{
    key_table named = {.width = 2};
    int64_t key[2], number = 0, n_cells = 0;
    sumac_status status = SUMAC_OK;
    for (const entity_tag *tag = triangles->tags; !status && tag < triangles->tags + triangles->n_tags;
         tag++) {
        if (!given_side(tag)) continue;
        edge_key(triangles, tag->entity, file_shapes[SHAPE_TRIANGLE].exodus_sides[given_side(tag) - 1], key);
        status = key_table_insert(&named, key, &number);
    }
    for (const entity_block *block = list->blocks; block < list->blocks + list->n_blocks; block++)
        for (int64_t cell = 0; block->dim == 2 && cell < block->count; cell++)
            for (int side = 0; side < shape_sides(block->geometry->cell); side++) {
                edge_key(block, cell, side, key);
                n_cells += key_table_find(&named, key) >= 0;
            }
    *all = n_cells == named.count;
    key_table_free(&named);
    return status;
}

/* Only a shell has the sides 4 and 5. The sides 1 and 2 are edges if one set has them beside side 3, since no
 * set mixes a shell's faces with its edges, or if all sides then lie on the boundary. */
static sumac_status find_first_edge(const entity_list *list, const entity_block *triangles, int *first_edge)
{
    const unsigned low = 1U << 1 | 1U << 2, three = 1U << 3;
    unsigned in_file = 0, in_set = 0; /* a bit for each side that is used */
    bool from_one = false;
    for (int64_t i = 0; i < triangles->n_tags; i++) {
        const entity_tag *tag = &triangles->tags[i];
        if (!given_side(tag)) continue;
        if (i && tag->tag != tag[-1].tag) in_set = 0;
        in_set |= 1U << given_side(tag);
        in_file |= in_set;
        from_one |= in_set & low && in_set & three;
    }
    *first_edge = 3;
    if (!in_file || in_file & ~(low | three) || !points_are_flat(list, true)) return SUMAC_OK;
    const sumac_status status =
        !from_one && in_file & low ? lie_on_boundary(list, triangles, &from_one) : SUMAC_OK;
    *first_edge = 1;
    if (status || from_one) return status;
    return FAIL(
        SUMAC_ERROR_FILE,
        "its side sets are ambiguous: in a file with three coordinates, the edges of a TRI are the sides 3 "
        "to 5 for Cubit but 1 to 3 for other programs, and these sets fit both. Give the blocks the "
        "element type TRISHELL if it is 3 to 5, or save the mesh with two coordinates");
}

sumac_status exodus_settle_triangles(entity_list *list)
{
    for (entity_block *block = list->blocks; block < list->blocks + list->n_blocks; block++) {
        if (block->kind.shape != SHAPE_TRIANGLE) continue;
        int first_edge = 0;
        const sumac_status status = find_first_edge(list, block, &first_edge);
        if (status) return status;
        int64_t kept = 0;
        for (int64_t i = 0; i < block->n_tags; i++) {
            entity_tag tag = block->tags[i];
            const int side = given_side(&tag);
            if (side && side < first_edge) continue;
            if (side) tag.side = file_shapes[SHAPE_TRIANGLE].exodus_sides[side - first_edge];
            block->tags[kept++] = tag;
        }
        list->report.unmatched_faces += block->n_tags - kept;
        block->n_tags = kept;
    }
    return SUMAC_OK;
}

/* From the entities of a file to a mesh: which are its cells, and what the others tag. */
#include <inttypes.h>

#include "core/key_table.h"
#include "formats/entities.h"
#include "mesh/tags.h"

static sumac_status refuse_shape(const entity_list *list, file_shape refused)
{
    static const char *const advice[] = {
        "mesh the surfaces or volumes, and save them too",
        "mesh the surfaces or volumes, and save them too (in Gmsh, give them a physical group)",
        "split them into triangles or quadrilaterals",
        "split them into tetrahedra, prisms, pyramids or hexahedra"};
    const int dim = file_shapes[refused].dim;
    int listed = 0;
    error_set("the cells are");
    for (file_shape shape = SHAPE_POINT; shape < SHAPE_COUNT; shape++)
        if (list->counts[shape] && file_shapes[shape].dim == dim)
            error_set("%s%s %" PRId64 " %s", sumac_last_error(), listed++ ? " and" : "", list->counts[shape],
                      file_shapes[shape].plural);
    return FAIL(SUMAC_ERROR_UNSUPPORTED, "%s, but %s are not supported as cells: %s", sumac_last_error(),
                file_shapes[refused].plural, advice[dim]);
}

/* Cells keep the file's order within each shape, and shapes come in the order of their first cells. */
static sumac_status find_cells(entity_list *list, raw_mesh *raw)
{
    int last = SHAPE_COUNT - 1;
    while (last >= 0 && !list->counts[last]) last--;
    if (last < 0 && list->report.hidden_cells + list->report.ghost_cells)
        return FAIL(SUMAC_ERROR_MESH, "the mesh is empty: all its cells are marked as hidden or as ghosts");
    if (last < 0) return FAIL(SUMAC_ERROR_MESH, "the mesh is empty: it has no cells");
    raw->dim = file_shapes[last].dim;
    for (int shape = last; shape >= 0 && file_shapes[shape].dim == raw->dim; shape--)
        if (list->counts[shape] && (raw->dim < 2 || !file_shapes[shape].cell))
            return refuse_shape(list, shape);
    int64_t n_cells = 0;
    for (entity_block *block = list->blocks; block < list->blocks + list->n_blocks; block++) {
        if (block->dim != raw->dim || block->kind.repeats) continue;
        const int degree = block->geometry->degree;
        for (const raw_block *other = raw->blocks; other < raw->blocks + raw->n_blocks; other++)
            if (other->shape == block->geometry->cell)
                return FAIL(SUMAC_ERROR_UNSUPPORTED,
                            "%s of degrees %d and %d are mixed: save all with one degree",
                            other->shape->plural, other->geometry_degree, degree);
        raw->blocks[raw->n_blocks++] = (raw_block){block->geometry->cell, degree, block->count, NULL};
        block->has_cells = true;
        block->first_cell = n_cells;
        n_cells += block->count;
    }
    return n_cells
               ? SUMAC_OK
               : FAIL(SUMAC_ERROR_MESH, "the file tags %s, but its mesh has none", file_shapes[last].plural);
}

static void sorted_corners(const entity_block *block, int64_t entity, int64_t *corners)
{
    const int n = shape_corners(block->geometry->cell);
    for (int k = 0; k < n; k++) corners[k] = block_corner(block, entity, k);
    key_sort(corners, n);
}

/* Points the tags of repeated cells at the cells that have the same corners. Where hidden cells or ghosts
 * were left out, tags without a cell go with those. */
static sumac_status match_repeats(const entity_list *list, entity_block *repeats)
{
    key_table wanted = {.width = shape_corners(repeats->geometry->cell)};
    int64_t corners[MAX_CORNERS], *found = NULL; /* for each key, its cell plus 1 */
    sumac_status status = ALLOCATE(found, repeats->n_tags);
    for (entity_tag *tag = repeats->tags; !status && tag < repeats->tags + repeats->n_tags; tag++) {
        sorted_corners(repeats, tag->entity, corners);
        status = key_table_insert(&wanted, corners, &tag->entity);
    }
    for (const entity_block *cells = list->blocks; !status && cells < list->blocks + list->n_blocks;
         cells++) {
        if (!cells->has_cells || cells->kind.shape != repeats->kind.shape) continue;
        for (int64_t cell = 0; cell < cells->count; cell++) {
            sorted_corners(cells, cell, corners);
            const int64_t key = key_table_find(&wanted, corners);
            if (key >= 0) found[key] = cell + 1;
        }
        repeats->first_cell = cells->first_cell;
    }
    int64_t kept = 0;
    for (entity_tag *tag = repeats->tags; !status && tag < repeats->tags + repeats->n_tags; tag++) {
        tag->entity = found[tag->entity] - 1;
        if (tag->entity >= 0)
            repeats->tags[kept++] = *tag;
        else if (!list->report.hidden_cells && !list->report.ghost_cells)
            status = FAIL(SUMAC_ERROR_MESH, "the tag %d is given to a cell that the mesh lacks", tag->tag);
    }
    repeats->n_tags = kept;
    free(found);
    key_table_free(&wanted);
    return status;
}

static bool is_shape_of_a_side(const raw_mesh *raw, const reference_cell *shape)
{
    for (const raw_block *cells = raw->blocks; cells < raw->blocks + raw->n_blocks; cells++)
        for (int side = 0; side < shape_sides(cells->shape); side++)
            if (shape_side(cells->shape, side)->shape == shape) return true;
    return false;
}

/* Swapping the first two corners reverses the normal. */
static raw_face_tag face_by_corners(const entity_block *block, const entity_tag *tag)
{
    raw_face_tag face = {.corners = {-1, -1, -1, -1}, .tag = tag->tag};
    for (int k = 0; k < shape_corners(block->geometry->cell); k++)
        face.corners[tag->side == REVERSED_ENTITY && k < 2 ? 1 - k : k] = block_corner(block, tag->entity, k);
    return face;
}

static void copy_tags(const entity_block *block, raw_mesh *raw, int64_t *unmatched)
{
    const bool can_be_faces = is_shape_of_a_side(raw, block->geometry->cell);
    for (int64_t i = 0; i < block->n_tags; i++) {
        const entity_tag *tag = &block->tags[i];
        const int64_t cell = block->first_cell + tag->entity;
        if (!tags_whole_entity(tag)) {
            if (block->has_cells && tag->side >= 0 && tag->side < NODE_PLACES)
                raw->face_tags[raw->n_face_tags++] =
                    (raw_face_tag){{-1}, cell, tag->side & ~SIDE_INWARD, tag->tag, tag->side & SIDE_INWARD};
        } else if (block->dim == raw->dim) {
            raw->cell_tags[raw->n_cell_tags++] = (raw_cell_tag){cell, tag->tag};
        } else if (can_be_faces) {
            raw->face_tags[raw->n_face_tags++] = face_by_corners(block, tag);
        } else {
            *unmatched += block->dim == raw->dim - 1;
        }
    }
}

static sumac_status collect_tags(entity_list *list, raw_mesh *raw)
{
    int64_t on_cells = 0, others = 0;
    for (const entity_block *block = list->blocks; block < list->blocks + list->n_blocks; block++)
        for (int64_t i = 0; block->dim >= raw->dim - 1 && i < block->n_tags; i++)
            ++*(block->dim == raw->dim && tags_whole_entity(&block->tags[i]) ? &on_cells : &others);
    sumac_status status = ALLOCATE(raw->cell_tags, on_cells);
    if (!status) status = ALLOCATE(raw->face_tags, others);
    for (entity_block *block = list->blocks; !status && block < list->blocks + list->n_blocks; block++) {
        if (block->dim == raw->dim && !block->has_cells && block->n_tags) status = match_repeats(list, block);
        if (!status) copy_tags(block, raw, &list->report.unmatched_faces);
    }
    return status;
}

static sumac_status count_dropped(const entity_list *list, int dim, int64_t *dropped)
{
    for (file_shape shape = SHAPE_POINT; file_shapes[shape].dim < dim; shape++)
        *dropped += list->counts[shape];
    for (const entity_block *block = list->blocks; block < list->blocks + list->n_blocks; block++) {
        if (block->dim >= dim) continue;
        bool *kept = NULL;
        const sumac_status status = ALLOCATE(kept, block->count);
        if (status) return status;
        for (int64_t i = 0; i < block->n_tags; i++)
            kept[block->tags[i].entity] |= tags_whole_entity(&block->tags[i]);
        for (int64_t i = 0; i < block->count; i++) *dropped -= kept[i];
        free(kept);
    }
    return SUMAC_OK;
}

static sumac_status fill_raw_mesh(entity_list *list, raw_mesh *raw)
{
    sumac_status status = find_cells(list, raw);
    if (!status) status = points_merge_pieces(list);
    if (!status) status = points_fit_dimension(list, raw->dim);
    const int64_t n_given_points = list->n_points;
    for (int b = 0; !status && b < list->n_blocks; b++) {
        if (!list->blocks[b].has_cells) continue;
        status = points_complete_cells(list, &list->blocks[b]);
        if (!status) status = points_keep_bulges(list, &list->blocks[b]);
    }
    if (!status) status = count_dropped(list, raw->dim, &list->report.dropped_elements);
    if (!status) status = collect_tags(list, raw);
    if (!status) status = entities_collect_nodes_and_names(list, raw);
    raw->n_points = list->n_points;
    raw->n_added_points = list->n_points - n_given_points;
    raw->points = list->points;
    list->points = NULL;
    for (int b = 0, taken = 0; b < list->n_blocks; b++) {
        if (!list->blocks[b].has_cells) continue;
        raw->blocks[taken].geometry_degree = list->blocks[b].geometry->degree;
        raw->blocks[taken++].cells = list->blocks[b].nodes;
        list->blocks[b].nodes = NULL;
    }
    return status;
}

sumac_status entities_build_mesh(entity_list *list, mesh_choices choices, sumac_mesh **mesh)
{
    raw_mesh raw = {.choices = choices};
    mesh_changes changes = {0};
    sumac_status status = fill_raw_mesh(list, &raw);
    const char *hint = list->hint;
    entities_free(list);
    if (status)
        raw_mesh_free(&raw);
    else
        status = mesh_build(&raw, mesh, &changes);
    if (status == SUMAC_ERROR_MESH && hint) error_set("%s (%s)", sumac_last_error(), hint);
    list->report.unused_points = changes.unused_points - list->report.merged_points;
    list->report.turned_cells = changes.mirrored_cells;
    list->report.unmatched_faces += changes.unmatched_faces;
    list->report.unmatched_nodes = changes.unmatched_nodes;
    return status;
}

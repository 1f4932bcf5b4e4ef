/* From the elements of a file to a mesh: which are its cells, and what the others tag. */
#include <inttypes.h>

#include "core/key_table.h"
#include "core/text.h"
#include "formats/entities.h"
#include "formats/points.h"
#include "formats/to_node_tags.h"
#include "mesh/cell.h"
#include "mesh/tags.h"

static const char *const plurals[SHAPE_COUNT] = {
    [SHAPE_POINT] = "points",         [SHAPE_LINE] = "lines",
    [SHAPE_POLYLINE] = "polylines",   [SHAPE_QUADRILATERAL] = "quadrilaterals",
    [SHAPE_TRIANGLE] = "triangles",   [SHAPE_POLYGON] = "polygons",
    [SHAPE_HEXAHEDRON] = "hexahedra", [SHAPE_TETRAHEDRON] = "tetrahedra",
    [SHAPE_PYRAMID] = "pyramids",     [SHAPE_PRISM] = "prisms (wedges)",
    [SHAPE_POLYHEDRON] = "polyhedra"};

static sumac_status refuse_shapes(const entity_list *list, int dim)
{
    static const char *const advice[] = {
        "mesh the surfaces or volumes, and save them too",
        "mesh the surfaces or volumes, and save them too (in Gmsh, give them a physical group)",
        "recombine the surfaces (in Gmsh, Mesh.RecombineAll = 1 with Mesh.SubdivisionAlgorithm = 1)",
        "mesh with hexahedra alone (in Gmsh, Mesh.SubdivisionAlgorithm = 2 splits every cell into them)"};
    text_buffer found = {0};
    for (file_shape shape = SHAPE_POINT; shape < SHAPE_COUNT; shape++)
        if (list->counts[shape] && shape_dimension(shape) == dim)
            text_append(&found, "%s%" PRId64 " %s", found.length ? " and " : "", list->counts[shape],
                        plurals[shape]);
    sumac_status status = found.status;
    if (!status)
        status = FAIL(SUMAC_ERROR_UNSUPPORTED,
                      "the cells are %s, but must all be quadrilaterals or all hexahedra: %s", found.chars,
                      advice[dim]);
    text_free(&found);
    return status;
}

static sumac_status find_cells(entity_list *list, entity_block **cells)
{
    int last = SHAPE_COUNT - 1;
    while (last >= 0 && !list->counts[last]) last--;
    if (last < 0 && list->left_out.hidden_cells + list->left_out.ghost_cells)
        return FAIL(SUMAC_ERROR_MESH, "the mesh is empty: all its cells are marked as hidden or as ghosts");
    if (last < 0) return FAIL(SUMAC_ERROR_MESH, "the mesh is empty: it has no cells");
    /* Quadrilaterals and hexahedra come first among the shapes of their dimension. */
    const int dim = shape_dimension(last);
    if (last != SHAPE_QUADRILATERAL && last != SHAPE_HEXAHEDRON) return refuse_shapes(list, dim);
    for (entity_block *block = list->blocks; block < list->blocks + list->n_blocks; block++) {
        if (block->dim != dim || block->kind.repeats) continue;
        if (*cells)
            return FAIL(SUMAC_ERROR_UNSUPPORTED,
                        "cells of degrees %d and %d are mixed: save all with one degree", (*cells)->degree,
                        block->degree);
        *cells = block;
    }
    return *cells ? SUMAC_OK
                  : FAIL(SUMAC_ERROR_MESH, "the file tags %s, but its mesh has none", plurals[last]);
}

/* In tensor order, or mirrored along x. */
static void copy_corners(const entity_block *block, int64_t entity, bool reversed, int64_t *corners)
{
    for (int k = 0; k < 1 << block->dim; k++)
        corners[k] = block->nodes[entity * block->width + corner_node(block->degree, k ^ reversed)];
}

static void sorted_corners(const entity_block *block, int64_t entity, int64_t *corners)
{
    copy_corners(block, entity, false, corners);
    key_sort(corners, 1 << block->dim);
}

/* Points the tags of repeated cells at the cells that have the same corners. If the mesh has `gaps`, where
 * hidden cells or ghosts were left out, tags without a cell go with those. */
static sumac_status match_repeats(entity_block *repeats, const entity_block *cells, bool gaps)
{
    key_table wanted = {.width = 1 << cells->dim};
    int64_t corners[8], *found = NULL; /* for each key, its cell plus 1 */
    sumac_status status = ALLOCATE(found, repeats->n_tags);
    for (entity_tag *tag = repeats->tags; !status && tag < repeats->tags + repeats->n_tags; tag++) {
        sorted_corners(repeats, tag->entity, corners);
        status = key_table_insert(&wanted, corners, &tag->entity);
    }
    for (int64_t cell = 0; !status && cell < cells->count; cell++) {
        sorted_corners(cells, cell, corners);
        const int64_t key = key_table_find(&wanted, corners);
        if (key >= 0) found[key] = cell + 1;
    }
    int64_t kept = 0;
    for (entity_tag *tag = repeats->tags; !status && tag < repeats->tags + repeats->n_tags; tag++) {
        tag->entity = found[tag->entity] - 1;
        if (tag->entity >= 0)
            repeats->tags[kept++] = *tag;
        else if (!gaps)
            status = FAIL(SUMAC_ERROR_MESH, "the tag %d is given to a cell that the mesh lacks", tag->tag);
    }
    repeats->n_tags = kept;
    free(found);
    key_table_free(&wanted);
    return status;
}

static bool tags_a_face(const entity_block *block, const entity_tag *tag, int dim)
{
    if (tags_whole_entity(tag)) return block->dim == dim - 1;
    return tag->side >= 0 && tag->side < NODE_PLACES && block->dim == dim && !block->kind.repeats;
}

static bool tags_a_cell(const entity_block *block, const entity_tag *tag, int dim)
{
    return tags_whole_entity(tag) && block->dim == dim;
}

static sumac_status allocate_tags(const entity_list *list, raw_mesh *raw)
{
    int64_t on_cells = 0, on_faces = 0;
    for (const entity_block *block = list->blocks; block < list->blocks + list->n_blocks; block++)
        for (int64_t i = 0; i < block->n_tags; i++) {
            on_cells += tags_a_cell(block, &block->tags[i], raw->dim);
            on_faces += tags_a_face(block, &block->tags[i], raw->dim);
        }
    const sumac_status status = ALLOCATE(raw->cell_tags, on_cells);
    return status ? status : ALLOCATE(raw->face_tags, on_faces);
}

static void copy_tags(const entity_block *block, raw_mesh *raw)
{
    for (int64_t i = 0; i < block->n_tags; i++) {
        const entity_tag *tag = &block->tags[i];
        if (tags_a_cell(block, tag, raw->dim))
            raw->cell_tags[raw->n_cell_tags++] = (raw_cell_tag){tag->entity, tag->tag};
        if (!tags_a_face(block, tag, raw->dim)) continue;
        raw_face_tag *face = &raw->face_tags[raw->n_face_tags++];
        *face = (raw_face_tag){.corners = {-1},
                               .cell = tag->entity,
                               .side = tag->side & ~SIDE_INWARD,
                               .tag = tag->tag,
                               .inward = tag->side & SIDE_INWARD};
        if (tags_whole_entity(tag))
            copy_corners(block, tag->entity, tag->side == REVERSED_ENTITY, face->corners);
    }
}

static sumac_status collect_tags(entity_list *list, const entity_block *cells, raw_mesh *raw)
{
    const bool gaps = list->left_out.hidden_cells + list->left_out.ghost_cells > 0;
    sumac_status status = allocate_tags(list, raw);
    for (entity_block *block = list->blocks; !status && block < list->blocks + list->n_blocks; block++) {
        if (block->dim == cells->dim && block != cells && block->n_tags)
            status = match_repeats(block, cells, gaps);
        if (!status) copy_tags(block, raw);
    }
    return status;
}

static sumac_status collect_names(const entity_list *list, raw_mesh *raw)
{
    sumac_status status = ALLOCATE(raw->names, 2 * list->n_names);
    for (int64_t i = 0; !status && i < list->n_names; i++)
        for (int dim = raw->dim - 1; !status && dim <= raw->dim; dim++) {
            const entity_tag_name *name = &list->names[i];
            if (name->dim != dim && name->dim != ANY_DIMENSION) continue;
            raw_tag_name *copy = &raw->names[raw->n_names++];
            *copy = (raw_tag_name){dim == raw->dim ? SUMAC_CELL_TAGS : SUMAC_FACE_TAGS, name->tag, NULL};
            status = text_copy(name->name, &copy->name);
        }
    return status;
}

static sumac_status count_dropped(const entity_list *list, int dim, int64_t *dropped)
{
    for (file_shape shape = SHAPE_POINT; shape < SHAPE_COUNT; shape++)
        if (shape_dimension(shape) < dim) *dropped += list->counts[shape];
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

static sumac_status fill_raw_mesh(entity_list *list, raw_mesh *raw, sumac_read_report *report)
{
    entity_block *cells = NULL;
    sumac_status status = find_cells(list, &cells);
    if (status) return status;
    *raw = (raw_mesh){.dim = cells->dim, .geometry_degree = cells->degree, .n_cells = cells->count};
    status = points_merge_parts(list, cells, &report->merged_points);
    if (!status) status = points_fit_dimension(list, cells);
    const int64_t n_given_points = list->n_points;
    if (!status) status = points_complete_cells(list, cells, &report->completed_cells);
    if (!status) status = count_dropped(list, cells->dim, &report->dropped_elements);
    if (!status) status = collect_tags(list, cells, raw);
    if (!status) status = collect_names(list, raw);
    if (!status) status = entities_collect_node_tags(list, raw);
    raw->n_points = list->n_points;
    raw->n_added_points = list->n_points - n_given_points;
    raw->points = list->points;
    raw->cells = cells->nodes;
    list->points = NULL;
    cells->nodes = NULL;
    return status;
}

sumac_status entities_build_mesh(entity_list *list, mesh_choices choices, sumac_mesh **mesh,
                                 sumac_read_report *report)
{
    raw_mesh raw = {0};
    mesh_changes changes = {0};
    sumac_status status = fill_raw_mesh(list, &raw, report);
    raw.choices = choices;
    const char *hint = list->hint;
    const left_out_counts left_out = list->left_out;
    entities_free(list);
    if (status)
        raw_mesh_free(&raw);
    else
        status = mesh_build(&raw, mesh, &changes);
    if (status == SUMAC_ERROR_MESH && hint) error_set("%s (%s)", sumac_last_error(), hint);
    report->unused_points = changes.unused_points - report->merged_points;
    report->turned_cells = changes.turned_cells;
    report->unmatched_faces = changes.unmatched_faces + left_out.faces;
    report->unmatched_nodes = changes.unmatched_nodes;
    report->hidden_cells = left_out.hidden_cells;
    report->ghost_cells = left_out.ghost_cells;
    report->skipped_sets = left_out.sets;
    report->skipped_arrays = left_out.arrays;
    return status;
}

/* sumac info: what a mesh holds, and what reading it changed. */
#include <inttypes.h>
#include <sumac/sumac.h>

#include "command.h"
#include "mesh_source.h"
#include "progress.h"

/* How the report names the tags of a kind. Those of faces count only the boundary's. */
static const struct {
    const char *counts, *names, *label, *unit;
} tag_words[] = {[SUMAC_CELL_TAGS] = {"cell_tags", "cell_tag_names", "cell tag", "cells"},
                 [SUMAC_FACE_TAGS] = {"boundary_tags", "face_tag_names", "boundary tag", "faces"},
                 [SUMAC_NODE_TAGS] = {"node_tags", "node_tag_names", "node set", "nodes"}};

/* In JSON these are objects from each tag's number to its name, and to its count. */
static outcome report_tags(const sumac_mesh *mesh, sumac_tag_kind kind, int64_t n_tags, report *out)
{
    json_t *names = json_object(), *counts = json_object(), *inner_counts = json_object();
    outcome result = OUTCOME_OK;
    for (int position = 0; position < n_tags; position++) {
        sumac_tag_info tag = {.size = sizeof tag};
        result = check(sumac_mesh_get_tag(mesh, kind, position, &tag));
        if (result) break;
        const int64_t count = kind == SUMAC_FACE_TAGS ? tag.boundary_count : tag.count,
                      inner = tag.count - count;
        const char *gap = *tag.name ? " " : "";
        char number[16];
        snprintf(number, sizeof number, "%" PRId32, tag.number);
        if (*tag.name) report_insert(out, names, number, json_of_text(tag.name));
        if (count || kind == SUMAC_NODE_TAGS) {
            report_insert(out, counts, number, json_integer(count));
            report_line(out, tag_words[kind].label, "%s%s%s: %" PRId64 " %s", number, gap, tag.name, count,
                        tag_words[kind].unit);
        }
        if (inner) {
            report_insert(out, inner_counts, number, json_integer(inner));
            report_line(out, "interior tag", "%s%s%s: %" PRId64 " faces", number, gap, tag.name, inner);
        }
    }
    report_json(out, tag_words[kind].counts, counts);
    report_json(out, kind == SUMAC_FACE_TAGS ? "interior_face_tags" : NULL, inner_counts);
    report_json(out, tag_words[kind].names, names);
    return result;
}

static json_t *json_of_point(int dim, const double *x)
{
    return json_pack(dim == 3 ? "[fff]" : "[ff]", x[0], x[1], x[2]);
}

static void report_extent(const sumac_mesh_info *info, const sumac_mesh_measures *measures, report *out)
{
    const int dim = info->dim;
    if (!info->cells) {
        report_json(out, "bounding_box", json_null());
        report_json(out, "worst_cell", json_null());
        return;
    }
    report_json(out, "bounding_box",
                json_pack("{soso}", "lower", json_of_point(dim, info->lower), "upper",
                          json_of_point(dim, info->upper)));
    report_line(out, "bounding box", "%s to %s", words_of_point(dim, info->lower).text,
                words_of_point(dim, info->upper).text);
    report_json(out, "worst_cell",
                json_pack("{sIsfso}", "cell", (json_int_t)measures->worst_cell, "quality",
                          measures->worst_quality, "position", json_of_point(dim, measures->worst_position)));
    report_line(out, "worst cell", "%" PRId64 " near %s: scaled Jacobian %.3g", measures->worst_cell,
                words_of_point(dim, measures->worst_position).text, measures->worst_quality);
}

static void report_bodies(int dim, const sumac_bodies_info *found, report *out)
{
    report_integer(out, "bodies", "bodies", found->bodies);
    report_integer(out, "coincident_faces", NULL, found->coincident_faces);
    report_json(out, "coincident_position",
                found->coincident_faces ? json_of_point(dim, found->position) : json_null());
    if (found->coincident_faces)
        report_line(out, "coincident faces",
                    "%" PRId64 " pairs, the first at %s: a crack, or points that were not merged",
                    found->coincident_faces, words_of_point(dim, found->position).text);
    report_integer(out, "merged_faces", NULL, found->merged_faces);
    if (found->merged_faces)
        report_line(out, "merged", "%" PRId64 " pairs of coincident faces", found->merged_faces);
}

static json_t *report_pair(int dim, const sumac_periodic_info *pair, report *out)
{
    const double *m = pair->matrix;
    report_line(
        out, "periodic pair", "%" PRId64 " faces onto %" PRId64 ", by %s%s", pair->faces, pair->partner_faces,
        pair->is_translation ? "the translation " : "a rotation or mirror image: for scalar fields only",
        pair->is_translation ? words_of_point(dim, pair->shift).text : "");
    json_t *rows =
        dim == 3 ? json_pack("[ooo]", json_of_point(3, m), json_of_point(3, m + 3), json_of_point(3, m + 6))
                 : json_pack("[oo]", json_of_point(2, m), json_of_point(2, m + 3));
    return json_pack("{sIsIsoso}", "faces", (json_int_t)pair->faces, "partner_faces",
                     (json_int_t)pair->partner_faces, "matrix", rows, "shift",
                     json_of_point(dim, pair->shift));
}

static outcome report_pairs(const sumac_mesh *mesh, const sumac_mesh_info *info, report *out)
{
    json_t *pairs = json_array();
    outcome result = OUTCOME_OK;
    for (int64_t position = 0; position < info->periodic_pairs && !result; position++) {
        sumac_periodic_info pair = {.size = sizeof pair};
        result = check(sumac_mesh_get_periodic(mesh, position, &pair));
        if (!result) report_insert(out, pairs, NULL, report_pair(info->dim, &pair, out));
    }
    report_json(out, "periodic_pairs", pairs);
    return result;
}

static outcome report_cell_types(const sumac_mesh *mesh, int64_t n_blocks, report *out)
{
    json_t *counts = json_object();
    outcome result = OUTCOME_OK;
    for (int position = 0; position < n_blocks && !result; position++) {
        sumac_block_info block = {.size = sizeof block};
        result = check(sumac_mesh_get_block(mesh, position, &block));
        if (!result) report_insert(out, counts, block.name, json_integer(block.cells));
        if (!result) report_line(out, "shape", "%s: %" PRId64 " cells", block.name, block.cells);
    }
    report_json(out, "cell_types", counts);
    return result;
}

static outcome report_mesh(const sumac_mesh *mesh, report *out)
{
    sumac_mesh_info info = {.size = sizeof info};
    sumac_mesh_measures measures = {.size = sizeof measures};
    sumac_bodies_info bodies = {.size = sizeof bodies};
    progress_stage("measuring the cells");
    outcome result = check(sumac_mesh_get_info(mesh, &info));
    if (!result) result = check(sumac_mesh_measure(mesh, &measures));
    if (!result) result = check(sumac_mesh_get_bodies(mesh, &bodies));
    if (result) return result;

    report_integer(out, "dim", "dimension", info.dim);
    report_integer(out, "cells", "cells", info.cells);
    result = report_cell_types(mesh, info.blocks, out);
    report_integer(out, "vertices", "vertices", info.vertices);
    report_integer(out, "geometry_degree", "geometry degree", info.geometry_degree);
    report_real(out, "volume", info.dim == 2 ? "area" : "volume", measures.volume);
    report_extent(&info, &measures, out);
    report_integer(out, "hanging_cells", "hanging cells", info.hanging_cells);
    report_integer(out, "boundary_faces", "boundary faces", info.boundary_faces);
    report_bodies(info.dim, &bodies, out);
    if (!result) result = report_pairs(mesh, &info, out);
    if (!result) result = report_tags(mesh, SUMAC_FACE_TAGS, info.face_tags, out);
    if (!result) result = report_tags(mesh, SUMAC_CELL_TAGS, info.cell_tags, out);
    if (!result) result = report_tags(mesh, SUMAC_NODE_TAGS, info.node_tags, out);
    return result;
}

static void report_changes(const sumac_read_report *found, report *out)
{
    const struct {
        const char *key, *label, *what;
        int64_t count;
    } changes[] = {
        {"unused_points", "dropped", "points that no cell has", found->unused_points},
        {"dropped_elements", "dropped", "elements that are neither cells nor tagged",
         found->dropped_elements},
        {"unmatched_faces", "dropped", "tagged faces that no cell has", found->unmatched_faces},
        {"unmatched_nodes", "dropped", "tagged nodes that have no place in a cell", found->unmatched_nodes},
        {"dropped_links", "dropped", "periodic links that join no faces of the boundary",
         found->dropped_links},
        {"hidden_cells", "dropped", "cells that the file hides", found->hidden_cells},
        {"ghost_cells", "dropped", "ghost cells, which other partitions own", found->ghost_cells},
        {"skipped_sets", "skipped", "sets, labels or blocks of a kind that is not read", found->skipped_sets},
        {"skipped_arrays", "skipped", "arrays of values that are not tags", found->skipped_arrays},
        {"merged_points", "merged", "points repeated where partitions meet", found->merged_points},
        {"turned_cells", "mirrored", "cells that were inside out", found->turned_cells},
        {"completed_cells", "completed", "serendipity cells", found->completed_cells}};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        report_integer(out, changes[i].key, NULL, changes[i].count);
        if (changes[i].count)
            report_line(out, changes[i].label, "%" PRId64 " %s", changes[i].count, changes[i].what);
    }
}

static outcome run_info(report *out)
{
    sumac_mesh *mesh = NULL;
    sumac_read_report found = {.size = sizeof found};
    outcome result = mesh_load(MESH_WHOLE, &mesh, &found);
    if (!result && found.format) report_text(out, "format", "format", found.format);
    if (!result) result = report_mesh(mesh, out);
    if (!result && found.format) report_changes(&found, out);
    sumac_mesh_destroy(mesh);
    return result;
}

const command info_command = {
    "info", "Describe a mesh: its cells, volume, quality and tags", {mesh_options}, run_info, false};

/* sumac info: what a mesh holds. */
#include <inttypes.h>
#include <sumac/sumac.h>

#include "command.h"
#include "mesh_source.h"
#include "progress.h"

/* In JSON, an object from each tag's number to its cells, or to its faces in the boundary. */
static outcome report_tags(const sumac_mesh *mesh, sumac_tag_kind kind, int n_tags, report *out)
{
    const bool of_cells = kind == SUMAC_CELL_TAGS;
    json_t *counts = json_object();
    outcome result = OUTCOME_OK;
    for (int position = 0; position < n_tags && !result; position++) {
        sumac_tag_info tag = {.size = sizeof tag};
        result = check(sumac_mesh_get_tag(mesh, kind, position, &tag));
        const int64_t count = of_cells ? tag.count : tag.boundary_count;
        if (result || count == 0) continue;

        char number[16];
        snprintf(number, sizeof number, "%" PRId32, tag.number);
        if (json_object_set_new(counts, number, json_integer(count)) != 0) out->incomplete = true;
        report_line(out, of_cells ? "cell tag" : "boundary tag", "%s%s%s: %" PRId64 " %s", number,
                    *tag.name ? " " : "", tag.name, count, of_cells ? "cells" : "faces");
    }
    report_json(out, of_cells ? "cell_tags" : "boundary_tags", counts);
    return result;
}

static outcome report_mesh(const sumac_mesh *mesh, report *out)
{
    sumac_mesh_info info = {.size = sizeof info};
    sumac_mesh_measures measures = {.size = sizeof measures};
    progress_stage("measuring the cells");
    outcome result = check(sumac_mesh_get_info(mesh, &info));
    if (!result) result = check(sumac_mesh_measure(mesh, &measures));
    if (result) return result;

    report_integer(out, "dim", "dimension", info.dim);
    report_integer(out, "cells", "cells", info.cells);
    report_integer(out, "vertices", "vertices", info.vertices);
    report_integer(out, "geometry_degree", "geometry degree", info.geometry_degree);
    report_real(out, "volume", info.dim == 2 ? "area" : "volume", measures.volume);
    report_integer(out, "hanging_cells", "hanging cells", info.hanging_cells);
    report_integer(out, "boundary_faces", "boundary faces", info.boundary_faces);
    result = report_tags(mesh, SUMAC_FACE_TAGS, info.face_tags, out);
    if (!result) result = report_tags(mesh, SUMAC_CELL_TAGS, info.cell_tags, out);
    return result;
}

static outcome run_info(const void *settings, report *out)
{
    sumac_mesh *mesh = NULL;
    outcome result = mesh_load(settings, &mesh);
    if (!result) result = report_mesh(mesh, out);
    sumac_mesh_destroy(mesh);
    return result;
}

const command info_command = {"info", "Describe a mesh: its cells, volume and tags",
                              (const placed_group[]){{&mesh_options, 0}, {0}}, sizeof(mesh_settings),
                              run_info};

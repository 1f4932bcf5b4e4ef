/* XDMF 2 and 3: which of a file's grids make up the mesh, and which only tag it. */
#include <string.h>

#include "formats/periodic.h"
#include "formats/writers.h"
#include "formats/xdmf.h"

enum {
    MOST_GRIDS = 100000
};

typedef struct {
    xdmf_file file;
    int64_t count, capacity;
    xdmf_grid *entries;
} grid_list;

static sumac_status add_uniform_grid(grid_list *grids, xdmf_grid grid)
{
    sumac_status status = xdmf_child(&grids->file, grid.node, "Topology", 0, &grid.topology);
    if (!status) status = xdmf_child(&grids->file, grid.node, "Geometry", 0, &grid.geometry);
    if (status || !grid.topology) return status;
    if (grid.geometry) status = xdmf_child(&grids->file, grid.geometry, "DataItem", 0, &grid.points);
    if (!status && grids->count == MOST_GRIDS)
        status = FAIL(SUMAC_ERROR_LIMIT, "there are more grids than the limit of %d", MOST_GRIDS);
    if (!status) status = RESERVE(grids->entries, grids->capacity, grids->count + 1);
    if (!status) grids->entries[grids->count++] = grid;
    return status;
}

/* Of a series in time, only the first step counts. It recurses as deep as the document, whose depth is
 * limited. */
static sumac_status collect_grids(grid_list *grids, const xml_node *parent, xdmf_grid entry)
{
    const bool series = name_equals(xml_attribute(parent, "CollectionType", ""), "Temporal");
    entry.in_time |= series;
    sumac_status status = SUMAC_OK;
    for (const xml_node *node = parent->children; !status && node; node = node->next) {
        /* Beside a mesh, another file can only add results. Anywhere else it may hold some of the mesh. */
        if (!grids->count || !xml_is(parent, "Domain")) status = xdmf_check_include(node);
        if (!xml_is(node, "Grid")) continue;
        if (xml_is(parent, "Domain")) entry.group = node;
        entry.node = node;
        const char *type = xml_attribute(node, "GridType", xml_attribute(node, "Type", "Uniform"));
        if (name_equals(type, "Collection") || name_equals(type, "Tree"))
            status = collect_grids(grids, node, entry);
        else if (name_equals(type, "Subset"))
            grids->file.list->report.skipped_sets++;
        else
            status = add_uniform_grid(grids, entry);
        if (series) break;
    }
    return status;
}

static bool same_item(const xml_node *item, const xml_node *other)
{
    return item && other && (item == other || !strcmp(xml_text(item), xml_text(other)));
}

static bool belongs_to_another(const grid_list *grids, const xdmf_grid *entry, bool any_outside_time)
{
    if (!entry->points) return true;
    if (entry->in_time) return any_outside_time;
    /* Tags follow their mesh, so a bounded look back finds it or another of its tag grids. */
    for (const xdmf_grid *other = entry; other > grids->entries && entry - other < 64;)
        if (!(--other)->in_time && same_item(other->points, entry->points)) return true;
    return false;
}

/* Every group that brings points of its own is a mesh. Series in time hold results, and count only where
 * there is nothing else. */
static sumac_status choose_mesh(const grid_list *grids, const char *wanted, const xdmf_grid **first)
{
    bool any_outside_time = false;
    for (int64_t i = 0; i < grids->count; i++)
        any_outside_time |= !grids->entries[i].in_time && grids->entries[i].points;
    name_list names = {0};
    int64_t *starts = NULL, chosen = 0;
    sumac_status status = ALLOCATE(starts, grids->count);
    for (int64_t i = 0; !status && i < grids->count; i++) {
        const xdmf_grid *entry = &grids->entries[i];
        if ((i && entry->group == entry[-1].group) || belongs_to_another(grids, entry, any_outside_time))
            continue;
        if (entry->in_time && names.count && !wanted) continue;
        starts[names.count] = i;
        status = name_list_add(&names, xml_attribute(entry->group, "Name", ""));
    }
    if (!status && !names.count)
        status = FAIL(SUMAC_ERROR_FILE, "the file holds no mesh: no Grid has both a Topology and a Geometry");
    if (!status) status = name_choose_mesh(&names, wanted, &chosen);
    if (!status) *first = &grids->entries[starts[chosen]];
    free(starts);
    name_list_free(&names);
    return status;
}

static sumac_status add_pieces(grid_list *grids, const xdmf_grid *first, const char *tags)
{
    sumac_status status = SUMAC_OK;
    const xdmf_grid *end = grids->entries + grids->count;
    for (const xdmf_grid *piece = first; !status && piece < end && piece->group == first->group; piece++) {
        if (!piece->points) return FAIL(SUMAC_ERROR_FILE, "a Grid of the collection has no Geometry");
        if (piece == first || !same_item(piece->points, piece[-1].points))
            status = xdmf_add_points(&grids->file, piece);
        if (!status) status = xdmf_add_grid(&grids->file, piece, tags, false);
    }
    return status;
}

/* DOLFINx lists tagged cells and faces in further grids, on the mesh's points. */
static sumac_status add_tag_grids(grid_list *grids, const xdmf_grid *mesh, entity_list *list)
{
    sumac_status status = SUMAC_OK;
    for (const xdmf_grid *entry = mesh; !status && entry < grids->entries + grids->count; entry++) {
        if (entry->group == mesh->group || entry->in_time) continue;
        const bool on_mesh = same_item(entry->points, mesh->points);
        if (on_mesh && list->n_pieces == 1)
            status = xdmf_add_grid(&grids->file, entry, NULL, true);
        else
            list->report.skipped_sets += on_mesh || !entry->points;
    }
    return status;
}

static sumac_status collect_domains(grid_list *grids, const xml_node *root)
{
    if (!xml_is(root, "Xdmf"))
        return FAIL(SUMAC_ERROR_UNSUPPORTED, "it is XML with the root <%s>, not XDMF%s", xml_name(root),
                    xml_is(root, "VTKFile") ? ": save it from ParaView as VTKHDF, or convert it with meshio"
                                            : "");
    sumac_status status = SUMAC_OK;
    for (const xml_node *node = root->children; !status && node; node = node->next)
        if (xml_is(node, "Domain")) status = collect_grids(grids, node, (xdmf_grid){0});
    return status;
}

static sumac_status xdmf_read(const mesh_source *source, entity_list *list)
{
    grid_list grids = {.file = {.path = source->path, .list = list}};
    const xdmf_grid *mesh = NULL;
    hdf_file data = {0}; /* that of the points, which may have periodic pairs too */
    sumac_status status = xml_parse(source->bytes, &grids.file.xml);
    if (!status) status = collect_domains(&grids, xml_root(&grids.file.xml));
    if (!status) status = choose_mesh(&grids, source->options.name, &mesh);
    if (!status) status = add_pieces(&grids, mesh, source->options.tags);
    if (!status) status = add_tag_grids(&grids, mesh, list);
    if (!status) status = xdmf_number_sets(&grids.file);
    if (!status && source->periodic && name_equals(xml_attribute(mesh->points, "Format", ""), "HDF"))
        status = hdf_open(xdmf_item_file(&grids.file, mesh->points).chars, &data);
    if (!status) status = periodic_read_hdf(&data, source->periodic);
    hdf_close(&data);
    name_list_free(&grids.file.set_names);
    free(grids.file.members);
    free(grids.entries);
    xml_free(&grids.file.xml);
    return status;
}

sumac_status xdmf_list_data(const char *path, bool as_written, name_list *data)
{
    xdmf_file file = {.path = path};
    input in = {0};
    sumac_status status = input_open(path, &in);
    if (!status && !hdf_has_signature(&in) && input_skip_to_text(&in) && xml_starts_here(&in))
        status = xml_parse(&in, &file.xml);
    for (const xml_node *node = xml_root(&file.xml); !status && node; node = xml_following(node)) {
        if (!xml_is(node, "DataItem")) continue;
        const file_path found = xdmf_item_file(&file, node);
        if (*found.chars) status = name_list_add(data, as_written ? xml_text(node) : found.chars);
    }
    xml_free(&file.xml);
    input_close(&in);
    return status;
}

static bool xdmf_probe(const mesh_source *source)
{
    return xml_starts_here(source->bytes);
}

const mesh_format xdmf_format = {.name = "XDMF",
                                 .abilities = CHOOSES_MESH | CHOOSES_TAGS | WRITES_DATA_FILE,
                                 .probe = xdmf_probe,
                                 .read = xdmf_read,
                                 .number = SUMAC_FORMAT_XDMF,
                                 .suffixes = {".xdmf", ".xmf"},
                                 .write = xdmf_write};

#include "formats/periodic.h"

#include <string.h>

#include "mesh/node_order.h"
#include "mesh/part.h"
#include "mesh/periodic/seam.h"

#define GROUP "/sumac/periodic"

enum {
    MAP_COLUMNS = 12,
    FACE_COLUMNS = 4
};

void file_periodicity_free(file_periodicity *found)
{
    free(found->links.links);
    free(found->links.nodes);
    numbers_free(&found->maps);
    numbers_free(&found->faces);
}

sumac_status periodic_read_hdf(const hdf_file *file, file_periodicity *found)
{
    if (!found || !hdf_exists(file, GROUP)) return SUMAC_OK;
    const sumac_status status = hdf_read(file, GROUP "/maps", AS_REALS, &found->maps);
    return status ? status : hdf_read(file, GROUP "/faces", AS_INTEGERS, &found->faces);
}

static sumac_status refuse_group(void)
{
    return FAIL(SUMAC_ERROR_FILE, "the periodic pairs in " GROUP " are damaged, or belong to another mesh");
}

static sumac_status take_face(const sumac_mesh *mesh, const int64_t *row, periodic_table *table)
{
    const int64_t ends[FACE_COLUMNS] = {mesh->n_cells, MAX_SIDES, table->n_pairs, 2};
    for (int k = 0; k < FACE_COLUMNS; k++)
        if (row[k] < 0 || row[k] >= ends[k]) return refuse_group();
    const reference_cell *shape = mesh_shape_of(mesh, row[0]);
    if (row[1] >= shape_sides(shape)) return refuse_group();
    const bool mirrored = mesh->mirrored && mesh->mirrored[row[0]];
    const mesh_side place = {(sumac_index)row[0], mirrored ? side_mirrored(shape, (int)row[1]) : (int)row[1]};
    return periodic_table_add_face(table, (periodic_face){place, (int32_t)row[2], (int32_t)row[3]});
}

static sumac_status take_group(const sumac_mesh *mesh, const file_periodicity *found, periodic_table *table)
{
    const number_array *maps = &found->maps, *faces = &found->faces;
    sumac_status status =
        maps->columns == MAP_COLUMNS && faces->columns == FACE_COLUMNS ? SUMAC_OK : refuse_group();
    for (int64_t i = 0; !status && i < maps->count; i += MAP_COLUMNS) {
        rigid_map map;
        memcpy(&map, maps->reals + i, sizeof map);
        status = rigid_is_valid(&map) ? periodic_table_add_pair(table, map) : refuse_group();
    }
    for (int64_t i = 0; !status && i < faces->count; i += FACE_COLUMNS)
        status = take_face(mesh, faces->integers + i, table);
    periodic_table_settle(table);
    return status;
}

static sumac_status give_pairs(file_periodicity *found, sumac_mesh *mesh, int64_t *dropped_links)
{
    periodic_table *table = NULL;
    periodic_seam seam = {0};
    sumac_status status = ALLOCATE(table, 1);
    if (!status)
        status = found->maps.count ? take_group(mesh, found, table)
                                   : periodic_table_from_links(mesh, &found->links, table, dropped_links);
    if (!status && table->n_pairs) {
        mesh->periodic = periodic_table_retain(table);
        status = seam_create(mesh, (named_pairs){0}, false, &seam);
    }
    seam_free(&seam);
    periodic_table_release(table);
    return status;
}

sumac_status periodic_apply(file_periodicity *found, sumac_mesh **mesh, int64_t *dropped_links)
{
    const sumac_status status =
        found->links.n_links || found->maps.count ? give_pairs(found, *mesh, dropped_links) : SUMAC_OK;
    if (!status) return status;
    sumac_mesh_destroy(*mesh);
    *mesh = NULL;
    if (status == SUMAC_ERROR_MEMORY) return status;
    return FAIL(status == SUMAC_ERROR_ARGUMENT ? SUMAC_ERROR_MESH : status,
                "%s. To leave the faces unjoined, as where periodicity only served to get matching "
                "meshes, " PERIODIC_WAY_OUT,
                sumac_last_error());
}

void periodic_write(const sumac_mesh *mesh, hdf_output *out)
{
    _Static_assert(sizeof(rigid_map) == MAP_COLUMNS * sizeof(double), "a map is a row of the dataset");
    _Static_assert(sizeof(periodic_face) == FACE_COLUMNS * sizeof(int32_t), "so is a face");
    if (out->status || !mesh->periodic || mesh->n_cells < mesh_global_cells(mesh)) return;
    periodic_face *faces = NULL;
    int64_t count = 0;
    out->status = periodic_list_faces(mesh, &faces, &count);
    hdf_write(out, GROUP "/maps",
              (value_table){VALUES_FLOAT64, mesh->periodic->n_pairs, MAP_COLUMNS, mesh->periodic->maps});
    hdf_write(out, GROUP "/faces", (value_table){VALUES_INT32, count, FACE_COLUMNS, faces});
    free(faces);
}

#include "mesh/periodic/table.h"

#include "mesh/origins.h"

periodic_table *periodic_table_retain(periodic_table *table)
{
    if (table) owners_add(&table->owners);
    return table;
}

void periodic_table_release(periodic_table *table)
{
    if (!table || !owners_remove(&table->owners)) return;
    free(table->maps);
    free(table->faces);
    free(table);
}

sumac_status periodic_table_add_pair(periodic_table *table, rigid_map map)
{
    sumac_index count = 0;
    sumac_status status = index_narrow(table->n_pairs + 1, "periodic pairs", &count);
    if (!status) status = RESERVE(table->maps, table->pair_capacity, count);
    if (!status) table->maps[table->n_pairs++] = map;
    return status;
}

sumac_status periodic_table_add_face(periodic_table *table, periodic_face face)
{
    const sumac_status status = RESERVE(table->faces, table->face_capacity, table->n_faces + 1);
    if (!status) table->faces[table->n_faces++] = face;
    return status;
}

static int compare_by_place(const void *left, const void *right)
{
    const periodic_face *a = left, *b = right;
    if (a->place.cell != b->place.cell) return a->place.cell - b->place.cell;
    if (a->place.side != b->place.side) return a->place.side - b->place.side;
    return a->pair != b->pair ? a->pair - b->pair : a->is_image - b->is_image;
}

static int compare_by_pair(const void *left, const void *right)
{
    const periodic_face *a = left, *b = right;
    if (a->pair != b->pair) return a->pair - b->pair;
    return a->is_image != b->is_image ? a->is_image - b->is_image : compare_by_place(a, b);
}

void periodic_table_settle(periodic_table *table)
{
    if (!table->n_faces) return;
    qsort(table->faces, (size_t)table->n_faces, sizeof *table->faces, compare_by_place);
    int64_t kept = 1;
    for (int64_t i = 1; i < table->n_faces; i++)
        if (compare_by_place(&table->faces[kept - 1], &table->faces[i]))
            table->faces[kept++] = table->faces[i];
    table->n_faces = kept;
}

/* Cells come in a few runs in the order of their roots, so a walk through the table for each finds all. */
sumac_status periodic_list_faces(const sumac_mesh *mesh, periodic_face **faces, int64_t *count)
{
    const periodic_table *table = mesh->periodic;
    periodic_table found = {0};
    sumac_status status = SUMAC_OK;
    int64_t first = 0;
    for (sumac_index cell = 0; table && !status && cell < mesh->n_cells; cell++) {
        const sumac_index root = origin_of(mesh, cell).root;
        while (first > 0 && table->faces[first - 1].place.cell >= root) first--;
        while (first < table->n_faces && table->faces[first].place.cell < root) first++;
        for (int64_t i = first; i < table->n_faces && table->faces[i].place.cell == root; i++) {
            periodic_face face = table->faces[i];
            for (face.place = (mesh_side){cell, 0}; !status && mesh->boundary_sides[cell] >> face.place.side;
                 face.place.side++)
                if (side_is_boundary(mesh, face.place) &&
                    side_in_root(mesh, face.place) == table->faces[i].place.side)
                    status = periodic_table_add_face(&found, face);
        }
    }
    if (found.n_faces) qsort(found.faces, (size_t)found.n_faces, sizeof *found.faces, compare_by_pair);
    *faces = found.faces;
    *count = status ? 0 : found.n_faces;
    return status;
}

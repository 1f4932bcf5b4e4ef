#include "fuzz.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sumac/sumac.h>

void fuzz_write(const char *start, const uint8_t *data, size_t size)
{
    FILE *file = fopen(FUZZ_FILE, "wb");
    if (!file || fputs(start, file) < 0 || fwrite(data, 1, size, file) != size || fclose(file)) abort();
}

/** Returns whether faces coincide. */
static bool read_with(const char *path, sumac_coincident coincident)
{
    sumac_mesh *mesh = NULL;
    sumac_mesh_measures measures = {.size = sizeof measures};
    sumac_bodies_info bodies = {.size = sizeof bodies};
    if (sumac_mesh_read_with(path, SUMAC_READ(.coincident = coincident), &mesh, NULL)) {
        if (mesh || strncmp(sumac_last_error(), path, strlen(path)) != 0) abort();
    } else if (sumac_mesh_measure(mesh, &measures) || sumac_mesh_get_bodies(mesh, &bodies)) {
        abort();
    }
    sumac_mesh_destroy(mesh);
    return bodies.coincident_faces > 0;
}

void fuzz_read(const char *path)
{
    if (read_with(path, SUMAC_COINCIDENT_DEFAULT)) read_with(path, SUMAC_COINCIDENT_MERGE);
}
